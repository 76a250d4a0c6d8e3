"""How much text each stretch of time has, as bars at which a period can be made to begin."""

import math
from bisect import bisect
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from wordtide.dates import spans

_LEAST_BARS, _MOST_BARS = 8, 50
_YEARS = (1, 2, 5, 10, 20, 25, 50, 100, 200, 500, 1000, 10_000, 100_000)
_FINE = {"1mo": "a month", "1w": "a week", "1d": "a day"}


@dataclass(frozen=True)
class Bar:
    start: spans.Bound
    documents: int
    tokens: int
    outside: int  # those of the tokens that no period holds
    period: int  # how many cuts come before it
    is_cut: bool
    breaks: str  # the cuts as they would be after a click on it


@dataclass(frozen=True)
class Histogram:
    bars: list[Bar]
    each: str  # the length of a bar
    cuts: dict[spans.Bound, float]  # each one's place, in bars from the left
    ticks: list[spans.Bound]  # the starts that are written on the axis


def cuts_of(slices: pl.DataFrame) -> list[spans.Bound]:
    """Where each period but the first begins."""
    if "first_day" in slices.columns:
        return [day.removesuffix("-01") for day in slices["first_day"][1:].drop_nulls()]
    return slices["start"][1:].drop_nulls().to_list()


def histogram(
    documents: pl.DataFrame, cuts: list[spans.Bound], outside: pl.DataFrame | None
) -> Histogram | None:
    """None if there is only one date. `outside` are the documents that no period holds."""
    dated = documents.drop_nulls("year")
    if dated.is_empty():
        return None
    every, own, each = _by_days(dated) or _by_years(dated)
    if len(every) < 2:
        return None
    is_outside = pl.col("id").is_in([] if outside is None else outside["id"].implode())
    sums = dated.group_by(start=own).agg(
        documents=pl.len(),
        tokens=pl.sum("tokens"),
        outside=pl.when(is_outside).then("tokens").sum(),
    )
    rows = every.to_frame("start").join(sums, on="start", how="left", maintain_order="left")
    by_day = {spans.number(cut): cut for cut in cuts}
    days, bars = sorted(by_day), []
    edges = [spans.number(start) for start in every]
    for i, (start, count, tokens, loose) in enumerate(rows.fill_null(0).iter_rows()):
        within = {day for day in days if bisect(edges, day) == i + 1}  # which a click takes away
        after = sorted({*days} ^ (within or {edges[i]}))
        breaks = ",".join(str(by_day.get(day, start)) for day in after)
        period = bisect(days, edges[i])
        bars.append(Bar(start, count, tokens, loose, period, bool(within), breaks))
    places = np.interp(days, edges, range(len(edges)), left=0, right=0)
    drawn = {by_day[day]: float(x) for day, x in zip(days, places, strict=True) if x}
    return Histogram(bars, each, drawn, _ticks(every.to_list()))


def _ticks(starts: list[Any]) -> list[spans.Bound]:
    """Few enough for a phone, and years are round ones."""
    if isinstance(starts[0], str):
        return starts[:: math.ceil(len(starts) / 4)]
    rounded = ([year for year in starts if year % step == 0] for step in _YEARS)
    return next((years for years in rounded if len(years) <= 7), [])


def _by_years(dated: pl.DataFrame) -> tuple[pl.Series, pl.Expr, str]:
    """Every bar's start, each document's bar, and what to call their length."""
    first, last = dated.select(pl.min("year").alias("first"), pl.max("year")).row(0)
    width = next(w for w in _YEARS if last // w - first // w < _MOST_BARS)
    every = pl.int_range(first // width * width, last + 1, width, eager=True)
    own = pl.col("year").cast(pl.Int64) // width * width
    return every, own, f"{width} years" if width > 1 else "a year"


def _by_days(dated: pl.DataFrame) -> tuple[pl.Series, pl.Expr, str] | None:
    """Bars of months, weeks or days for a corpus of a few years, if nearly all have months."""
    if "iso_date" not in dated.columns:
        return None
    text, found = pl.col("iso_date"), None
    for unit, each in _FINE.items():
        form = "%Y-%m" if unit == "1mo" else "%F"
        day = (text + "-01" if unit == "1mo" else text).str.head(10).str.to_date("%F", strict=False)
        start = day.dt.truncate(unit)
        known = dated.select(start).to_series().drop_nulls().sort()
        if len(known) <= 0.9 * len(dated):
            break
        every = pl.date_range(known[0], known[-1], unit, eager=True)
        if len(every) <= _MOST_BARS:
            found = every.dt.to_string(form), start.dt.to_string(form), each
        if len(every) >= _LEAST_BARS:
            break
    return found
