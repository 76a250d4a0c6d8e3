"""Where a mark of a figure or a count in a table leads: to exactly the passages behind it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self
from urllib.parse import urlencode

from wordtide.argument_types import Where
from wordtide.corpus.columns.selection import condition, conditions, names, narrowed
from wordtide.corpus.corpus import Corpus
from wordtide.questions.notation.address import Query, as_query, written
from wordtide.questions.question import Question
from wordtide.questions.usage.passages import Passages
from wordtide.runtime.errors import WordtideError, choice

# The fields of a mark's datum that say what it stands for. A later one overrides an earlier.
# Those that end in _id are kept exact, where the others may be reworded for the reader.
_MARK_FIELDS = {
    "word": "word",
    "concept": "word",
    "sense_id": "sense",
    "collocate": "collocate",
    "slice": "slice",
    "slice_id": "slice",
    "first_id": "first",
    "last_id": "last",
    "dates_id": "dates",
    "group_id": "group",
}


def address(path: str, given: Mapping[str, Any] | None = None, /, **changes: Any) -> str:
    """A link within a study. It is relative, since a study may be served below a prefix.

    Values that are blank, None or False are left out, and a list repeats its name.
    """
    query = urlencode(written({**(given or {}), **changes}), doseq=True, safe=",")
    return f"{path.removeprefix('/') or './'}?{query}".removesuffix("?")


@dataclass(frozen=True)
class Point:
    """The part of an answer that one mark or count stands for. Its question gives the rest."""

    word: str | None = None  # a term, or the name of a concept
    sense: str | None = None
    collocate: str | None = None
    slice: str | None = None
    first: str | None = None  # with `last`, a run of slices in the place of one
    last: str | None = None
    dates: str | None = None  # a range such as 1900..1910, in the place of a slice
    group: object = None  # a value of the column that the question groups by
    where: Where = None  # all the conditions, if the answer has worked them out itself

    @classmethod
    def of_row(cls, row: Mapping[str, Any], by: str | None) -> Self:
        """`by` is the table's column of groups."""
        return cls(
            word=row.get("concept") or row.get("word"),
            collocate=row.get("collocate"),
            slice=row.get("slice"),
            group=row.get(by) if by else None,
        )

    @classmethod
    def of_query(cls, query: Query) -> Self:
        parts = cls.parameters().items()
        return cls(**{name: query[key][0] for name, key in parts if key in query})

    @classmethod
    def parameters(cls) -> dict[str, str]:
        """What an address calls each part, so that it is not taken for one of the question's."""
        return {field.name: f"at_{field.name}" for field in fields(cls)}


@dataclass(frozen=True)
class MarkLinks:
    """A mark leads to `address`, with a parameter for each of the `fields` that its datum has."""

    address: str
    fields: Mapping[str, str]


def to_passages(question: Question) -> MarkLinks:
    """A figure may have thousands of marks, so /point works out where one leads when clicked."""
    link = address("/point", as_query(question), of=question.route())
    return MarkLinks(link, {field: Point.parameters()[x] for field, x in _MARK_FIELDS.items()})


def to_stories(onward: Mapping[str, Any], field: str) -> MarkLinks:
    return MarkLinks(address("/word", onward), {field: "word"})


def passages_address(corpus: Corpus, question: Question, point: Point) -> str:
    return address("/passages", as_query(passages_behind(corpus, question, point)))


def passages_behind(corpus: Corpus, question: Question, point: Point) -> Passages:
    """The question's filter, poles, window and concepts, narrowed to the point."""
    given = question.given()
    terms = names(point.word or given.get("word") or given.get("words") or given.get("term"))
    if not terms:
        raise WordtideError("That point stands for no word.")
    where = conditions(point.where or given.get("where"))
    if point.group is not None:
        where = narrowed(where, condition(_group_column(question), point.group))
    if point.dates:
        where = narrowed(where, condition("year", point.dates))
    labels = _slices_of(point, given, corpus.slices["slice"].to_list())
    if len(labels) > 1:
        where = narrowed(where, *(condition("slice", label) for label in labels))
    without_copies = corpus.has_copies and not question.counts_copies
    return question.related(
        Passages,
        word=f"{terms[0]}#{point.sense}" if point.sense else terms[0],
        slice=labels[0] if len(labels) == 1 else None,
        where=where,
        collocate=point.collocate,
        against=", ".join(names(given.get("against"))) or None,
        without_copies=without_copies,
        among=given.get("where") if without_copies else None,
        top=None,
        width=Passages.width,
    )


def _group_column(question: Question) -> str:
    """Scores that are not pooled are those of documents. A trend is by slice and one more."""
    columns = names(getattr(question, "by", None)) or ["id"]
    return next((name for name in columns if name != "slice"), "slice")


def _slices_of(point: Point, given: Mapping[str, Any], slices: Sequence[str]) -> list[str]:
    """None at all, if the point is not confined to any."""
    if point.dates or point.where or not slices:
        return []
    if point.first and point.last:
        first, last = (
            slices.index(choice("The slice", x, slices)) for x in (point.first, point.last)
        )
        return list(slices[first : last + 1])
    if point.slice:
        return [point.slice]
    if point.collocate and "start" in given and "end" in given:  # a bar for their difference
        return [given["start"], given["end"]]
    return []
