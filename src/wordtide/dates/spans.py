"""Stretches of time. A day is the number YYYYMMDD, which sorts rightly in any era."""

import datetime
import re

import polars as pl

from wordtide.private_columns import DAY

Bound = int | str  # where a span starts or ends: a year, or 2020-03 or 2020-03-15
Span = tuple[Bound | None, Bound | None]  # the end is left out, and None is open
UNITS = ("week", "month", "quarter")

_YEAR = pl.col("year").cast(pl.Int64)
_DAY = pl.col(DAY).cast(pl.Int64)
_HAS_DAY = _DAY % 100 > 0
# The first and the last day that a document's date allows. Any month is taken to have 31.
FIRST = pl.when(_HAS_DAY).then(_DAY).otherwise(pl.coalesce(_DAY + 1, _YEAR * 10_000 + 101))
LAST = pl.when(_HAS_DAY).then(_DAY).otherwise(pl.coalesce(_DAY + 31, _YEAR * 10_000 + 1231))


def bound(value: object) -> Bound:
    """A year or an ISO 8601 date, as it is stored. Anything else is a ValueError."""
    text = str(value).strip().removesuffix(" 00:00:00")
    if re.fullmatch(r"[-+]?\d{1,6}(\.0)?", text):
        return int(float(text))
    parts = re.fullmatch(r"(\d{4})-(\d\d?)(?:-(\d\d?))?", text)
    if not parts:
        raise ValueError(text)
    day = datetime.date(int(parts[1]), int(parts[2]), int(parts[3] or 1)).isoformat()
    return day if parts[3] else day[:7]


def span(text: str) -> Span | None:
    """The two ends of a range such as 1790..1810 or 2020-03.., or None if `text` is no range."""
    try:
        start, end = (bound(part) if part.strip() else None for part in text.split(".."))
    except ValueError:
        return None
    return start, end


def written(span: Span) -> str:
    """The text that `span` reads as these two ends."""
    return "..".join("" if end is None else str(end) for end in span)


def overlap(one: Span, other: Span) -> Span | None:
    starts = [start for start, _ in (one, other) if start is not None]
    ends = [end for _, end in (one, other) if end is not None]
    start, end = max(starts, key=number, default=None), min(ends, key=number, default=None)
    is_empty = start is not None and end is not None and number(start) >= number(end)
    return None if is_empty else (start, end)


def last_of(end: Bound) -> str:
    """The last year, month or day of a span that stops before `end`."""
    return str(end - 1) if isinstance(end, int) else day_before(end)[: len(end)]


def whole(text: str) -> Span | None:
    """The year, the month or the day that `text` names, if it names one."""
    try:
        start = bound(text)
        if isinstance(start, int):
            return start, start + 1
        is_month = len(start) == len("2020-03")
        after = as_date(number(start)) + datetime.timedelta(31 if is_month else 1)
    except (ValueError, OverflowError):
        return None
    return start, after.isoformat()[: len(start)]


def number(start: Bound) -> int:
    """The first day of a year, a month or a day, as YYYYMMDD."""
    return (
        int(first_day(start).replace("-", "")) if isinstance(start, str) else start * 10_000 + 101
    )


def first_day(start: Bound) -> str:
    """The first day of a year, a month or a day, as ISO 8601 writes it."""
    if isinstance(start, int):
        return f"{start:04}-01-01"
    return f"{start}-01" if len(start) == len("2020-03") else start


def as_date(day: int) -> datetime.date:
    return datetime.date(day // 10_000, day // 100 % 100, day % 100)


def day_before(end: Bound) -> str:
    if isinstance(end, int):
        return f"{end - 1:04}-12-31"
    return (as_date(number(end)) - datetime.timedelta(1)).isoformat()


def years(start: Bound | None, end: Bound | None) -> tuple[int | None, int | None]:
    """The first year that a span touches, and the year after the last."""
    first = None if start is None else number(start) // 10_000
    if end is None:
        return first, None
    year, month_day = divmod(number(end), 10_000)
    return first, year if month_day == 101 else year + 1  # An end on 1 January leaves its year out.


def days(start: Bound | None, end: Bound | None) -> tuple[str | None, str | None]:
    """A span's first day and its last."""
    first = None if start is None else first_day(start)
    return first, None if end is None else day_before(end)


def last_day(day: pl.Expr) -> pl.Expr:
    """A day from `LAST` as one in the calendar: 31 April becomes 30 April."""
    month = pl.date((day // 10_000).clip(1), day // 100 % 100, 1)
    return day // 100 * 100 + pl.min_horizontal(day % 100, month.dt.days_in_month())


def iso(day: pl.Expr) -> pl.Expr:
    """Days as ISO 8601 writes them, without a month or a day that is 0."""
    year, rest = (day // 10_000).cast(pl.String), (day % 10_000).cast(pl.String).str.zfill(4)
    text = pl.format("{}-{}-{}", year.str.zfill(4), rest.str.head(2), rest.str.tail(2))
    return text.str.replace("(-00)+$", "")


def within(start: Bound | None, end: Bound | None) -> pl.Expr:
    """Whether all the days that a document's date allows are in a span."""
    after = FIRST.is_not_null() if start is None else number(start) <= FIRST
    return after if end is None else after & (number(end) > LAST)


def too_rough(start: Bound | None, end: Bound | None) -> pl.Expr:
    """Whether a document's date is too rough to say if it is in a span."""
    edges = [number(edge) for edge in (start, end) if edge is not None]
    return pl.any_horizontal(False, *((edge > FIRST) & (edge <= LAST) for edge in edges))


def start_of(unit: str) -> pl.Expr:
    """The day on which a document's week, month or quarter starts, if its date tells."""
    day = pl.when(_HAS_DAY if unit == "week" else _DAY.is_not_null()).then(FIRST)
    return pl.date(day // 10_000, day // 100 % 100, day % 100).dt.truncate(length(unit))


def length(unit: str) -> str:
    """One of UNITS as a duration for Polars."""
    return {"week": "1w", "month": "1mo", "quarter": "1q"}[unit]


def label(unit: str) -> pl.Expr:
    """2020-W10, 2020-03 or 2020-Q1. Weeks are those of ISO 8601, which start on Monday."""
    form = {"week": "%G-W%V", "month": "%Y-%m", "quarter": "%Y-Q%q"}[unit]
    return start_of(unit).dt.to_string(form)
