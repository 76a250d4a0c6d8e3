"""The control "Only where": its fields as conditions, and conditions as its fields."""

from dataclasses import dataclass
from itertools import groupby

import polars as pl

from wordtide import WordtideError
from wordtide.corpus.columns import selection
from wordtide.corpus.columns.selection import Condition, condition, parsed
from wordtide.corpus.columns.value_variants import folded
from wordtide.dates import spans
from wordtide.questions.answers import attempt
from wordtide.questions.notation.address import Query
from wordtide.runtime.messages import Message
from wordtide.runtime.wording import bare

DATES = "year"  # the column that stands for a document's date in a range
MOST_VALUES = 200  # that are listed at once. A search finds the others.
_NOT_OFFERED = {"tokens", "iso_date", "date_source", DATES}


@dataclass(frozen=True)
class Value:
    condition: str
    text: str
    documents: int
    ticked: bool


@dataclass(frozen=True)
class Ticks:
    """A column's values, of which some are kept or, if `negated`, left out."""

    column: str
    negated: bool
    values: list[Value]
    unlisted: int


@dataclass(frozen=True)
class Dates:
    """A range as people write it, with its `last` year, month or day included."""

    first: str = ""
    last: str = ""


@dataclass(frozen=True)
class Filter:
    """The conditions that are in effect, arranged for the control."""

    conditions: list[str]
    ticks: list[Ticks]
    dates: Dates | None
    others: list[str]  # which neither ticks nor one range can show
    columns: list[str]  # on which a condition can be added
    mistakes: list[WordtideError]


def take_fields(query: Query) -> list[WordtideError]:
    """Turn the control's own fields into values of `where`. Gives any mistake in the dates."""
    negated = query.pop("where_not", [])
    first, last = (query.pop(name, [""])[0] for name in ("where_from", "where_to"))
    where = [_negated_if_of(negated, text) for text in query.pop("where", [])]
    dates = attempt(_range_of, first, last)
    if dates.value:
        where.append(dates.value)
    if where:
        query["where"] = list(dict.fromkeys(where))
    return [dates.error] if dates.error else []


def _negated_if_of(columns: list[str], text: str) -> str:
    for name in columns:
        start = condition(name, "")
        if text.startswith(start):
            return condition(name, text.removeprefix(start), negated=True)
    return text


def _range_of(first: str, last: str) -> str | None:
    ends = [spans.whole(text) if text else (None, None) for text in (first, last)]
    for text, end in zip((first, last), ends, strict=True):
        if end is None:
            raise WordtideError(
                f'"{text}" is no date, so the dates were not applied.',
                advice="Write a year, or a date such as 2020-03 or 2020-03-15.",
            )
    assert ends[0] and ends[1]
    start, stop = ends[0][0], ends[1][1]
    if start is None and stop is None:
        return None
    if start is not None and stop is not None and spans.number(start) >= spans.number(stop):
        raise WordtideError(f"{first} is after {last}, so the dates were not applied.")
    return condition(DATES, spans.written((start, stop)))


def checked(documents: pl.DataFrame, where: list[str]) -> Filter:
    """Less the conditions that are mistaken, or with which no document would be left."""
    mistakes, sound = [], []
    for text in where:
        error = attempt(selection.matching, documents, text).error
        if error:
            mistakes.append(_not_applied(error, [text]))
        else:
            sound.append(text)
    kept: list[str] = []
    for texts in _by_column(sound):
        if selection.matching(documents, [*kept, *texts], check=False).any():
            kept += texts
        else:
            cause = f"No document would be left with {selection.described([*kept, *texts])}."
            mistakes.append(_not_applied(WordtideError(cause), texts))
    return _arranged(documents, [text for text in where if text in kept], mistakes)


def _not_applied(error: WordtideError, texts: list[str]) -> WordtideError:
    said = selection.described(texts) if len(texts) > 1 else texts[0]
    return WordtideError(Message(error.cause, f" So this was not applied: {said}."))


def _by_column(where: list[str]) -> list[list[str]]:
    found: dict[str, list[str]] = {}
    for text in where:
        found.setdefault(bare(parsed(text).name), []).append(text)
    return list(found.values())


def _arranged(documents: pl.DataFrame, where: list[str], mistakes: list[WordtideError]) -> Filter:
    ticks: list[Ticks] = []
    others: list[str] = []
    dates = None
    for texts in _by_column(where):
        for negated, same in groupby(sorted(texts, key=_is_negated), _is_negated):
            alike = list(same)
            first = parsed(alike[0])
            if not first.is_of_dates:
                if any(bare(x.column) == bare(first.name) for x in ticks):
                    others += alike
                else:
                    ticks.append(ticks_of(documents, first.name, alike))
            elif len(alike) == 1 and not negated and dates is None and _dates_of(first):
                dates = _dates_of(first)
            else:
                others += alike
    offered = [
        name
        for name in selection.public(documents)
        if name not in _NOT_OFFERED and name.lower() != "date" and documents[name].n_unique() > 1
    ]
    # The columns that make a few groups come before those that name each document.
    offered.sort(key=lambda name: documents[name].n_unique() == len(documents))
    if documents[DATES].count():
        offered.insert(0, DATES)
    return Filter(where, ticks, dates, others, offered, mistakes)


def _is_negated(text: str) -> bool:
    return parsed(text).negated


def _dates_of(one: Condition) -> Dates | None:
    span = one.years or (spans.whole(one.value) if one.name.lower() == DATES else None)
    if not span:
        return None
    start, end = span
    return Dates("" if start is None else str(start), "" if end is None else spans.last_of(end))


def ticks_of(documents: pl.DataFrame, name: str, where: list[str], search: str = "") -> Ticks:
    """The values that `where` names and the commonest others, of those that match the search."""
    name = selection.column(documents, name)
    given = [parsed(text) for text in where]
    cells = documents[name].cast(pl.String).fill_null("").alias("value")
    values = cells.value_counts(name="documents")
    named = folded(pl.Series([one.value for one in given], dtype=pl.String))
    values = values.with_columns(ticked=folded(values["value"]).is_in(named.implode()))
    found = selection.searched(values.select("value"), search)["value"]
    values = values.filter(pl.col("ticked") | pl.col("value").is_in(found.implode()))
    values = values.sort("ticked", "documents", "value", descending=[True, True, False])
    listed = selection.ordered(values.head(MOST_VALUES + len(given)), "value")
    return Ticks(
        name,
        any(one.negated for one in given),
        [Value(condition(name, text), text, n, ticked) for text, n, ticked in listed.iter_rows()],
        len(values) - len(listed),
    )
