"""Choosing, searching and ordering documents by their columns."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import polars as pl

from wordtide.argument_types import Where
from wordtide.corpus.columns.value_variants import folded, without_accents
from wordtide.dates import spans
from wordtide.runtime.errors import NotFoundError, WordtideError, closest
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import warn
from wordtide.runtime.wording import bare, counted, listing

_CONDITION = re.compile(r"\s*(.+?)\s*(!?=)\s*(.*?)\s*", re.DOTALL)
_DATE_COLUMNS = ("year", "date", "iso_date")  # which all stand for a document's date in a range


def natural(name: str) -> pl.Expr:
    """A sort key that puts "part 9" before "part 10"."""
    padded = pl.col(name).cast(pl.String).str.replace_all("[0-9]+", "0" * 12 + "${0}")
    return padded.str.replace_all("0*([0-9]{12})", "${1}")


def public(documents: pl.DataFrame) -> list[str]:
    """The names of the columns that users see."""
    return [name for name in documents.columns if not name.startswith("_")]


def column(documents: pl.DataFrame, name: str) -> str:
    """The column that the user means by `name`, whatever its case and punctuation."""
    names = public(documents)
    if name in names:
        return name
    for other in names:
        if bare(other) == bare(name):
            return other
    raise NotFoundError(
        f'There is no column "{name}".{closest(name, names)}',
        advice=f"The columns are {listing(names, most=40)}.",
    )


def ordered(table: pl.DataFrame, sort: str | None) -> pl.DataFrame:
    """Sorted by COLUMN or COLUMN:desc. Blanks come last, and ties keep their order."""
    if sort is None:
        return table
    name = column(table, sort.removesuffix(":desc"))
    key = table[name]
    if key.dtype == pl.String:
        key = folded(key).to_frame(name).select(natural(name)).to_series()
    return table.sort(
        pl.lit(key), descending=sort.endswith(":desc"), nulls_last=True, maintain_order=True
    )


def searched(table: pl.DataFrame, search: str | None) -> pl.DataFrame:
    """The rows that have each word of `search` in some column, whatever its case and accents."""
    if not search or not search.split():
        return table
    cells = pl.concat_str(pl.all().cast(pl.String), separator=" ", ignore_nulls=True)
    rows = without_accents(folded(table.select(cells).to_series()))
    words = set(without_accents(folded(pl.Series([search]))).item().split())
    return table.filter(True, *(rows.str.contains(word, literal=True) for word in words))


def shown(
    documents: pl.DataFrame, where: Where, search: str | None, sort: str | None
) -> pl.DataFrame:
    """The documents that the user asks for, without the study's private columns."""
    table = documents.filter(matching(documents, where)).select(public(documents))
    return ordered(searched(table, search), sort)


def names(given: str | Iterable[str] | None) -> list[str]:
    """One name or several, as a list. A bare string is never a list of characters."""
    return [given] if isinstance(given, str) else list(given or [])


def conditions(where: Where) -> list[str]:
    """Any way of giving `where`, as a list of COLUMN=VALUE."""
    if isinstance(where, Mapping):
        return [
            f"{name}={value}"
            for name, values in where.items()
            for value in (values if isinstance(values, list | tuple | set) else [values])
        ]
    return names(where)


class Condition(NamedTuple):
    """COLUMN=VALUE or COLUMN!=VALUE. `years` is the value as a range of dates, if it is one."""

    name: str
    negated: bool
    value: str
    years: spans.Span | None

    @property
    def is_of_dates(self) -> bool:
        return self.name.lower() in _DATE_COLUMNS


def condition(column: str, value: object, negated: bool = False) -> str:
    """COLUMN=VALUE. A column is found without its punctuation, which might read as an operator."""
    name = re.sub("[=!<>]", " ", column).strip()
    return f"{name}{'!=' if negated else '='}{'' if value is None else value}"


def parsed(condition: str) -> Condition:
    parts = _CONDITION.fullmatch(condition)
    if not parts or parts[1].endswith(("<", ">")):
        raise WordtideError(
            Message(Option("where"), f' cannot read "{condition}".'),
            advice="Write COLUMN=VALUE, COLUMN!=VALUE, year=1800..1850, year=1900.. or "
            "date=2020-03..2020-06.",
        )
    name, operator, value = parts.groups()
    span = spans.span(value) if name.lower() in _DATE_COLUMNS else None
    return Condition(name, operator == "!=", value, span)


def narrowed(where: Where, *further: str) -> list[str]:
    """The conditions for those of the documents that also meet one of `further`.

    These are for one column, and name values that `where` allows. Several values for one column
    mean any of them, so they take the place of its others. A range of dates is cut to fit.
    """
    new = parsed(further[0])
    span = (new.years or spans.whole(new.value)) if new.is_of_dates else None
    kept, cut = [], []
    for text in conditions(where):
        old = parsed(text)
        old_span = (old.years or spans.whole(old.value)) if old.is_of_dates else None
        if span and old_span and not old.negated:
            part = spans.overlap(span, old_span)
            if part:
                cut.append(condition(old.name, spans.written(part)))
        elif old.negated or bare(old.name) != bare(new.name):
            kept.append(text)
    return [*kept, *(cut or further)]


def described(where: Where) -> str:
    """The conditions for a reader: party=Whig or Federalist, dates from 1800 to 1849."""
    values: dict[str, list[str]] = defaultdict(list)
    for one in map(parsed, conditions(where)):
        if one.years:
            start, end = one.years
            since = [] if start is None else [f"from {start}"]
            until = [] if end is None else [f"{'to' if since else 'up to'} {spans.last_of(end)}"]
            values["dates not " if one.negated else "dates "].append(" ".join(since + until))
        else:
            values[f"{one.name} other than " if one.negated else f"{one.name}="].append(one.value)
    return ", ".join(
        start + " or ".join(text or "(blank)" for text in texts) for start, texts in values.items()
    )


def matching(documents: pl.DataFrame, where: Where, check: bool = True) -> pl.Series:
    """Which documents meet the conditions. Several values for one column mean any of them.

    With `check`, a condition that no document meets is an error.
    """
    alternatives: dict[str, list[pl.Series]] = defaultdict(list)
    keep = pl.repeat(True, len(documents), eager=True)
    for one in map(parsed, conditions(where)):
        name = _column_of(documents, one)
        has_value = _has_value(documents, name, one, check)
        if one.negated:
            keep &= ~has_value
        else:
            alternatives[name].append(has_value)
    for masks in alternatives.values():
        keep &= pl.select(pl.any_horizontal(masks)).to_series()
    if check and alternatives and not keep.any():
        raise NotFoundError(
            f"No document meets all of {listing(conditions(where))}.", advice="Drop one."
        )
    return keep


def warn_of_rough_dates(documents: pl.DataFrame, where: Where) -> None:
    """Give the warnings of `matching` again, where its result was remembered."""
    matching(documents, [text for text in conditions(where) if parsed(text).is_of_dates])


def _column_of(documents: pl.DataFrame, condition: Condition) -> str:
    """A condition may speak of "date" though the documents have no such column."""
    name = condition.name.lower()
    if name in _DATE_COLUMNS and name not in map(str.lower, documents.columns):
        return "year"
    return column(documents, condition.name)


def _has_value(documents: pl.DataFrame, name: str, condition: Condition, check: bool) -> pl.Series:
    value = condition.value
    cells = documents[name].cast(pl.String).fill_null("")
    found = folded(cells) == folded(pl.Series([value])).item()
    # A user's own column of dates is first matched as it is written.
    if condition.is_of_dates and (name == "iso_date" or not found.any()):
        span = condition.years or spans.whole(value)
        if span:
            found = _within(documents, span, value, check)
    if check and not found.any():
        values = cells.unique().sort()
        hint = closest(value, values) or f" It holds {listing(values)}."
        raise NotFoundError(f'No document has "{value}" in the column "{name}".{hint}')
    return found


def _within(documents: pl.DataFrame, span: spans.Span, typed: str, check: bool) -> pl.Series:
    rough = documents.select(spans.too_rough(*span).sum()).item() if check else 0
    if rough:
        warn(f"Counted as outside {typed}: {counted(rough, 'document')} dated too roughly to tell.")
    return documents.select(spans.within(*span).fill_null(False)).to_series()
