"""One thing that was kept: a question in plain values, with the scholar's note."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import polars as pl

from wordtide import sources
from wordtide.concepts import definition
from wordtide.corpus.columns.selection import conditions
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.labels.anchors import Anchor, characters_of
from wordtide.questions.question import Question
from wordtide.questions.registry import ROUTES
from wordtide.questions.usage.quote import Quote
from wordtide.runtime.errors import NotFoundError, WordtideError
from wordtide.runtime.messages import Message, Option, flag
from wordtide.store import Store, fingerprint, kept_file

_DIGITS = 6  # beyond which processors differ


@dataclass(frozen=True)
class Item:
    id: int  # never given to another, so a stale page cannot remove the wrong one
    route: str
    values: Mapping[str, Any]
    title: str
    digest: str  # of the numbers as they were when it was kept
    note: str = ""
    rows: Sequence[int] | None = None  # of a long table: the first that was seen, and how many
    link: str | None = None  # the explorer's page on which it was seen
    anchor: Sequence[Any] | None = None  # of a passage, to find it again after an edit

    @property
    def kind(self) -> str:
        if self.anchor:
            return "passage"
        return "figure" if self.route.startswith("plot/") else "table"

    @property
    def question(self) -> Question:
        return ROUTES[self.route](**self.values)

    def question_for(self, corpus: Corpus) -> Question:
        """The question, with a passage at the place that it now has."""
        if not self.anchor:
            return self.question
        anchor = Anchor(*self.anchor)
        found = characters_of(corpus, [anchor])[anchor]
        if isinstance(found, str):
            raise NotFoundError(f'The passage in "{anchor.id}" cannot be found: {found}.')
        row, offset = found
        return Quote(**{**self.values, "id": corpus.documents["id"][row], "offset": offset})

    def seen(self, table: pl.DataFrame) -> pl.DataFrame:
        """The part of its answer's table that was kept."""
        if self.route == "info":  # Where the study lies is private, and may change.
            table = table.filter(pl.col("setting") != "path")
        return table.slice(*self.rows) if self.rows else table

    def differs(self, table: pl.DataFrame) -> bool:
        """Whether its answer's table is no longer what was kept."""
        return digest_of(self.seen(table)) != self.digest

    @property
    def warning_of_change(self) -> str:
        return f"The study has changed, and kept item {self.id} is no longer what you saw."

    @property
    def settings(self) -> str:
        """All that was chosen for it, in words."""
        if self.anchor:
            return ""
        parts = [
            f"{flag(name).strip('-').replace('-', ' ')} = {_worded(value)}"
            for name, value in self.values.items()
            if not (self.rows and name == "top")
        ]
        if self.rows:
            parts.append(f"rows {self.rows[0] + 1:,} to {sum(self.rows):,}")
        return "; ".join(parts)


def stored_items(store: Store) -> list[Item]:
    try:
        return [Item(**item) for item in kept_file.read(store)["items"]]
    except TypeError as error:
        raise store.damaged(kept_file.NAME) from error


def required_items(store: Store) -> list[Item]:
    if items := stored_items(store):
        return items
    advice = Message("Give ", Option("keep", "NOTE"), " to the command of a table or a figure.")
    raise WordtideError(Message(store.name, " has nothing kept."), advice=advice)


def digest_of(table: pl.DataFrame) -> str:
    """It leaves out where a passage stands, which an edit elsewhere may change."""
    numbers = table.drop("offset", "remedy", strict=False)
    return fingerprint(numbers.with_columns(pl.selectors.float().round(_DIGITS)).write_json())


def plain_values(question: Question) -> dict[str, Any]:
    """What was given, as JSON can hold it. Files are read, so the study needs nothing outside."""
    values = question.given()
    if "where" in values:
        values["where"] = conditions(values["where"])
    if "concepts" in values:
        values["concepts"] = {c.name: _settings_of(c) for c in definition.parse(values["concepts"])}
    if "events" in values and not isinstance(values["events"], Mapping):
        values["events"] = sources.read_table(values["events"]).cast(pl.String).to_dicts()
    if "encoder" in values:
        values["encoder"] = os.fspath(values["encoder"])
    if "vectors" in values:
        raise WordtideError(
            Message("What needs a file of ", Option("vectors"), " cannot be kept in the study."),
            advice=Message("Freeze the concepts first, with ", Option("freeze"), "."),
        )
    return dict(json.loads(json.dumps(values, default=list)))


def _settings_of(concept: definition.Concept) -> dict[str, Any]:
    given = {name: x for name, x in asdict(concept).items() if x not in (None, ())}
    del given["name"]
    if concept.words is not None:
        given["words"] = dict(concept.words) if concept.slices else concept.listed(None)
    return given


def _worded(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{name} ({_inner(inner)})" for name, inner in value.items())
    if isinstance(value, list):
        return ", ".join(map(_worded, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)


def _inner(value: Any) -> str:
    """A concept's settings, or any other value."""
    if isinstance(value, Mapping):
        return "; ".join(f"{name} {_worded(inner)}" for name, inner in value.items())
    return _worded(value)
