"""Choosing documents by their columns: `--where`, `--by` and natural order."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import polars as pl

from wordtide.argument_types import Where
from wordtide.corpus.columns.value_variants import folded
from wordtide.dates import spans
from wordtide.runtime.errors import NotFoundError, WordtideError, closest
from wordtide.runtime.feedback import warn
from wordtide.runtime.wording import bare, counted, listing

_CONDITION = re.compile(r"\s*(.+?)\s*(!?=)\s*(.*?)\s*", re.DOTALL)
_DATES = ("year", "date", "iso_date")  # which all stand for a document's date in a range


def natural(name: str) -> pl.Expr:
    """A sort key that puts "part 9" before "part 10"."""
    padded = pl.col(name).cast(pl.String).str.replace_all("[0-9]+", "0" * 12 + "${0}")
    return padded.str.replace_all("0*([0-9]{12})", "${1}")


def public(documents: pl.DataFrame) -> list[str]:
    return [name for name in documents.columns if not name.startswith("_")]


def column(documents: pl.DataFrame, name: str) -> str:
    """The column that the user means by `name`, whatever its case and punctuation."""
    names = public(documents)
    for candidate in (name, *(other for other in names if bare(other) == bare(name))):
        if candidate in names:
            return candidate
    raise NotFoundError(
        f'There is no column "{name}".{closest(name, names)}\n'
        f"The columns are {listing(names, most=40)}."
    )


def ordered(table: pl.DataFrame, sort: str | None) -> pl.DataFrame:
    """Sorted by COLUMN or COLUMN:desc. Blanks come last, and ties keep their order."""
    if sort is None:
        return table
    name = column(table, sort.removesuffix(":desc"))
    key = (
        folded(table[name]).to_frame(name).select(natural(name)).to_series()
        if table[name].dtype == pl.String
        else table[name]
    )
    return table.sort(
        pl.lit(key), descending=sort.endswith(":desc"), nulls_last=True, maintain_order=True
    )


def searched(table: pl.DataFrame, search: str | None) -> pl.DataFrame:
    """The rows that have each word of `search` in some column, whatever its case."""
    if not search or not search.split():
        return table
    cells = pl.concat_str(pl.all().cast(pl.String), separator=" ", ignore_nulls=True)
    row = cells.str.normalize("NFC").str.to_lowercase().str  # a Mac's file names are in NFD
    words = set(unicodedata.normalize("NFC", search).lower().split())
    return table.filter(row.contains(word, literal=True) for word in words)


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
    name: str
    negated: bool
    value: str
    years: spans.Span | None


def parsed(condition: str) -> Condition:
    parts = _CONDITION.fullmatch(condition)
    if not parts or parts[1].endswith(("<", ">")):
        raise WordtideError(
            f'--where cannot read "{condition}".\n'
            "Write COLUMN=VALUE, COLUMN!=VALUE, year=1800..1850, year=1900.. or "
            "date=2020-03..2020-06."
        )
    span = spans.span(parts[3]) if parts[1].lower() in _DATES else None
    return Condition(parts[1], parts[2] != "=", parts[3], span)


def _within(documents: pl.DataFrame, span: spans.Span, typed: str, check: bool) -> pl.Series:
    if check and (n := documents.select(spans.too_rough(*span).sum()).item()):
        warn(f"Counted as outside {typed}: {counted(n, 'document')} dated too roughly to tell.")
    return documents.select(spans.within(*span).fill_null(False)).to_series()


def matching(documents: pl.DataFrame, where: Where, check: bool = True) -> pl.Series:
    """Which documents meet the conditions. Several values for one column mean any of them."""
    wanted: dict[str, list[pl.Series]] = defaultdict(list)
    keep = pl.repeat(True, len(documents), eager=True)
    for typed, negated, value, span in map(parsed, conditions(where)):
        is_date = typed.lower() in _DATES
        own = not is_date or typed.lower() in map(str.lower, documents.columns)
        name = column(documents, typed if own else "year")
        cells = documents[name].cast(pl.String).fill_null("")
        equal = folded(cells) == folded(pl.Series([value])).item()
        # A user's own column of dates is first matched as it is written.
        if is_date and (name == "iso_date" or not equal.any()):
            span = span or spans.whole(value)
            equal = _within(documents, span, value, check) if span else equal
        if check and not equal.any():
            values = cells.unique().sort()
            hint = closest(value, values) or f" It holds {listing(values)}."
            raise NotFoundError(f'No document has "{value}" in the column "{name}".{hint}')
        if negated:
            keep &= ~equal
        else:
            wanted[name].append(equal)
    for options in wanted.values():
        keep &= pl.select(pl.any_horizontal(options)).to_series()
    if check and wanted and not keep.any():
        raise NotFoundError(f"No document meets all of {listing(conditions(where))}. Drop one.")
    return keep
