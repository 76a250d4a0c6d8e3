"""Keeping an answer, and ordering, annotating and removing what is kept."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import polars as pl

from wordtide.corpus.labels.anchors import anchor_at
from wordtide.embed.models import Models
from wordtide.output.result import Result
from wordtide.questions.kept.items import Item, digest_of, plain_values, stored_items
from wordtide.questions.kept.options import KeptEdits
from wordtide.questions.notation.file_name import subject_of
from wordtide.questions.question import Figure, Question, Table
from wordtide.questions.registry import ROUTES
from wordtide.questions.usage.label import Labelling
from wordtide.questions.usage.quote import Quote
from wordtide.runtime.errors import NotFoundError, WordtideError, choice
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import note, watching
from wordtide.runtime.wording import listing
from wordtide.store import Store, kept_file

_SCHEMA = pl.Schema(
    {"id": pl.Int64, **dict.fromkeys(["kind", "title", "note", "settings", "link"], pl.String)}
)


def question_named(name: str, by_position: Sequence[Any], by_name: Mapping[str, Any]) -> Question:
    """What the method of that name, such as "plot.timeline", asks with these arguments."""
    kinds = {route.replace("/", "."): kind for route, kind in ROUTES.items()}
    names = [name for name, kind in kinds.items() if issubclass(kind, Table | Figure)]
    kind = kinds[choice("What to keep", name, names)]
    given = kind.signature().bind(None, *by_position, **by_name).arguments
    question = kind.from_values(given)
    if isinstance(question, Labelling) and (changes := question.edits | question.requests):
        raise WordtideError(
            Message("Labels can be kept as a list, but not with ", Option(min(changes)), "."),
            advice="Do that first, and keep the list afterwards.",
        )
    return question


def keep(
    models: Models, asked: Question, text: str, rows: Sequence[int] | None, link: str | None
) -> int:
    """Store the question as the last item, or give the note to the item that asks it already."""
    if rows is not None and (isinstance(asked, Figure) or len(rows) != 2 or min(rows) < 0):
        raise WordtideError(
            Message(Option("rows"), " must be the first row of a table, and how many."),
            advice="Give two numbers, such as (0, 20).",
        )
    item = Item(0, asked.route(), plain_values(asked), "", "", text.strip(), rows and [*rows], link)
    question = item.question
    with watching():  # its notes were shown with the answer
        answer = question.ask(models)
    if isinstance(question, Figure):
        from wordtide.questions.drawing import table_of

        item = replace(item, title=answer.description, digest=digest_of(table_of(answer)))
    else:
        item = replace(item, title=_title(question, answer), digest=digest_of(item.seen(answer)))
    if isinstance(question, Quote):
        anchor = anchor_at(models.corpus, question.id, question.offset, question.match)
        item = replace(item, anchor=list(anchor))

    with kept_file.editing(models.store) as content:
        items = stored_items(models.store)
        asks = (item.route, item.values, item.rows)
        same = next((old for old in items if (old.route, old.values, old.rows) == asks), None)
        if same:
            item = replace(item, id=same.id, note=item.note or same.note, link=link or same.link)
            items[items.index(same)] = item
        else:
            content["last_id"] += 1
            item = replace(item, id=content["last_id"])
            items.append(item)
        content["items"] = list(map(asdict, items))
    note(f"{'Kept again' if same else 'Kept'}, as item {item.id}: {item.title}")
    return item.id


def listed(store: Store, edits: KeptEdits) -> Result:
    """The items in their order, after any edits."""
    if edits.given():
        with kept_file.editing(store) as content:
            content["items"] = list(map(asdict, _edited(stored_items(store), edits)))
    rows = [(x.id, x.kind, x.title, x.note, x.settings, x.link) for x in stored_items(store)]
    return Result(pl.DataFrame(rows, _SCHEMA, orient="row"))


def _edited(items: list[Item], edits: KeptEdits) -> list[Item]:
    by_id = {str(item.id): item for item in items}
    first, removed, notes = edits.ids_in_order, edits.ids_to_remove, edits.notes
    for id_ in [*first, *removed, *notes]:
        if id_ not in by_id:
            known = f"The items are {listing(by_id)}." if by_id else "Nothing is kept."
            raise NotFoundError(f'There is no kept item "{id_}".', advice=known)
    for id_, text in notes.items():
        by_id[id_] = replace(by_id[id_], note=text.strip())
    return [by_id[id_] for id_ in dict.fromkeys([*first, *by_id]) if id_ not in removed]


def _title(question: Any, table: Result) -> str:
    if isinstance(question, Quote):
        row = table.row(0, named=True)
        return f"…{row['left']}{row['match']}{row['right']}… ({row['title'] or row['id']})"
    subject = listing(subject_of(question), most=5)
    return f"{question.heading()}: {subject}" if subject else question.heading()
