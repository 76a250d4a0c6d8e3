"""Labelling uses one at a time. The page holds the passages, and posts each change as it is made.

Nothing here waits for the queue of questions or for the study's lock, so a label is saved at once
even while a ranking is computed or a model trains.
"""

import threading
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl
from weakref import WeakKeyDictionary

import polars as pl
from fastapi import Request, Response
from fastapi.responses import JSONResponse, RedirectResponse

from wordtide import NotFoundError, Study, StudyError, WordtideError
from wordtide.corpus.labels.anchors import Anchor
from wordtide.corpus.labels.history import UNCLEAR
from wordtide.corpus.labels.reading import Labels, labels_of
from wordtide.corpus.labels.subjects import Subject
from wordtide.corpus.search.quoting import quote, with_sources
from wordtide.questions.answers import attempt
from wordtide.questions.notation.address import Query, gathered, values_in, whole_number
from wordtide.questions.usage.label import Labelling
from wordtide.runtime.errors import choice
from wordtide.runtime.messages import in_plain_words
from wordtide.runtime.notes_and_progress import watching
from wordtide.runtime.wording import year_name
from wordtide.senses.labelling import editing, tables
from wordtide.senses.labelling.agreement import agreement
from wordtide.store import fingerprint
from wordtide.store.label_files import Change
from wordtide.study import models_of
from wordtide.web.pages import which_term
from wordtide.web.pages.concepts import lexicon_in
from wordtide.web.studies import served_study
from wordtide.web.templating import address
from wordtide.web.visit import Sent, Visit

_WIDTH, _WIDEST = 220, 2000  # characters on each side of a use
_MOST_DRAWN = 1000  # at once
_HOW_MANY = f"Give 1 to {_MOST_DRAWN:,}."
_changing = threading.Lock()  # so that two tabs, or a double click, take turns
_KEPT_SUBJECTS = 4

Pairs = tuple[tuple[str, str], ...]  # the parameters of an address
_subjects: WeakKeyDictionary[Study, dict[Pairs, Subject]] = WeakKeyDictionary()


def labelling(request: Request) -> Response:
    visit = Visit(request)
    if "word" not in visit.query:
        return which_term.to_label(visit)
    with watching() as watch:
        labels, coder = _labels(request)
        labels.report()
    has_others = len(labels.history.coders) > 1 or labels.adrift
    return visit.show(
        "label.html",
        word=labels.subject.name,
        is_concept=labels.subject.kind == "concept",
        lexicon=lexicon_in(visit.query),
        coder=coder,
        coders=labels.history.coders,
        passages=_passages(labels),
        state=_state(labels, coder),
        notes=[note for note in watch.notes if note.warning],
        total=len(labels.subject.uses),
        most_drawn=_MOST_DRAWN,
        agreed=agreement(labels),
        stored=tables.stored(labels) if has_others else None,
        listing=visit.offer(replace(visit.read(Labelling), coder=None)),
    )


def context(request: Request) -> Response:
    """More of the text around one use, without its date."""
    query = gathered(request.query_params.multi_items())
    with watching():
        labels, _ = _labels(request)
    number = labels.numbers[_anchor(labels, _field(query, "use"))]
    if isinstance(number, str):
        raise NotFoundError(f"That passage is no longer there: {number}.")
    width = min(whole_number("width", _field(query, "width")), _WIDEST)
    text = quote(labels.subject.corpus, labels.subject.uses[number], width)
    return JSONResponse(text.select("left", "match", "right").row(0, named=True))


def draw(request: Request, sent: Sent) -> Response:
    """Ask for more uses, at random or of the model's choosing, and go back to the page."""
    query = gathered(request.query_params.multi_items())
    values = values_in(Labelling, query)
    if "earliest" in sent:
        values["earliest"] = _field(sent, "earliest")
    else:
        size = whole_number("size", _field(sent, "size"))
        if not 0 < size <= _MOST_DRAWN:
            raise WordtideError(f"{size:,} uses cannot be drawn.", advice=_HOW_MANY)
        values["doubtful" if "doubtful" in sent else "sample"] = size
    with _changing:
        sheet = attempt(served_study(request).study.label, **values)
    if sheet.required().is_empty():
        raise WordtideError(
            sheet.notes[-1].text if "sample" not in values else "Every use is drawn."
        )
    return RedirectResponse(address("/label", query), 303)


def save(request: Request, sent: Sent) -> Response:
    """Make one change. The answer, which is sent only once it is on disk, has the new state."""
    before = None
    try:
        with _changing, watching() as watch:
            before, coder = _labels(request)
            said_before = len(watch.notes)
            change = _change(before, coder, sent)
            after = labels_of(before.subject)
            if _field(sent, "do") != "rename":
                editing.query_typos(after, after.senses.keys() - before.senses.keys())
    except WordtideError as error:
        # The page keeps a change and sends it again, unless the change itself is the mistake.
        status = 409 if before is None or isinstance(error, StudyError) else 400
        return JSONResponse({"error": error.message.worded(in_plain_words)}, status)
    said = " ".join(note.text.worded(in_plain_words) for note in watch.notes[said_before:])
    return JSONResponse(_state(after, coder) | {"change": change and change.name, "said": said})


def _change(labels: Labels, coder: str, sent: Query) -> Change | None:
    what = choice("The change", _field(sent, "do"), ["label", "note", "rename", "define", "undo"])
    sense, text = _field(sent, "sense"), _field(sent, "text")
    if what == "rename":
        return editing.rename(labels, [(sense, text)])
    if what == "define":
        return editing.define(labels, [(sense, text)])
    if what == "undo":
        return editing.undo(labels, _field(sent, "change"))
    anchor = _anchor(labels, _field(sent, "use"))
    if what == "note":
        return editing.give(labels, [editing.Entry(anchor, coder, None, text)])
    if not sense:
        raise WordtideError("A sense needs a name.", advice="Give it a word or two.")
    meant = editing.sense_meant(labels, sense, is_new="new" in sent)
    return editing.give(labels, [editing.Entry(anchor, coder, meant)])


def _labels(request: Request) -> tuple[Labels, str]:
    """The labels that the address is about, and its coder."""
    pairs = parse_qsl(request.url.query)
    about = tuple(pair for pair in pairs if pair[0] not in ("coder", "use", "width"))
    labels = labels_of(_subject(served_study(request).study, about))
    return labels, labels.history.coder_called(request.query_params.get("coder"))


def _subject(study: Study, about: Pairs) -> Subject:
    """It is kept, since a concept's hits take too long to find again for each label.

    While a study is trained anew a concept has no words, so its labels go by those that it had.
    """
    models, kept = models_of(study), _subjects.setdefault(study, {})
    subject = kept.pop(about, None)
    counts_a_sense = any("#" in value for _, value in about)  # whose uses follow other labels
    if subject is None or subject.corpus is not models.corpus or counts_a_sense:
        try:
            subject = Labelling(**values_in(Labelling, gathered(about))).subject(models)
        except WordtideError:
            if subject is None:
                raise
    kept[about] = subject
    for oldest in list(kept)[:-_KEPT_SUBJECTS]:
        kept.pop(oldest, None)
    return subject


def _field(sent: Query, name: str) -> str:
    return sent.get(name, [""])[0].strip()


def _key(anchor: Anchor) -> str:
    """What the page calls a use. Unlike its number, it stays true if the study changes."""
    return fingerprint(anchor.id, anchor.digest, anchor.offset)[:16]


def _anchor(labels: Labels, key: str) -> Anchor:
    for anchor in labels.numbers:
        if _key(anchor) == key:
            return anchor
    raise NotFoundError("That use is not in the sample.", advice="Reload the page.")


def _state(labels: Labels, coder: str) -> dict[str, Any]:
    """The senses, and this coder's labels alone, so that no coder is led by another."""
    own = {
        _key(labels.anchors[number]): {"sense": label.sense, "note": label.note}
        for (number, who), label in labels.placed.items()
        if who == coder
    }
    senses = [{"name": name, "definition": text} for name, text in labels.senses.items()]
    return {"senses": senses, "labels": own, "unclear": UNCLEAR}


def _passages(labels: Labels) -> list[dict[str, Any]]:
    """The uses that were asked about, in that order, and then those that were picked."""
    subject, numbers = labels.subject, list(labels.anchors)
    table = with_sources(subject.corpus, subject.uses[pl.Series(numbers, dtype=pl.UInt32)], _WIDTH)
    groups, reasons = tables.groups_of(labels), tables.how_chosen(labels)
    found = []
    for number, row in zip(numbers, table.iter_rows(named=True), strict=True):
        place = address("/document", id=row["id"], offset=row["offset"], length=len(row["match"]))
        found.append(
            {
                "key": _key(labels.anchors[number]),
                "left": row["left"],
                "match": row["match"],
                "right": row["right"],
                "source": _source(row),
                "link": f"{place}#use",
                "chosen": reasons[number],
                "group": groups.get(number),
            }
        )
    return found


def _source(row: dict[str, Any]) -> str:
    """Author, title and date, less what the title says already."""
    title = row["title"] or row["id"]
    date = row.get("iso_date") or ("" if row["year"] is None else year_name(row["year"]))
    author, date = (text if text and text not in title else "" for text in (row["author"], date))
    return ", ".join(filter(None, [author, title, date]))
