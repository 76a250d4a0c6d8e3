"""The user's historical events, and where they fall among the slices."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from wordtide import sources
from wordtide.argument_types import Events
from wordtide.corpus.slices.order import has_days
from wordtide.dates import months, spans
from wordtide.private_columns import DAY, ORIGIN, WRITTEN_DATE
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option, file_name_or
from wordtide.runtime.notes_and_progress import warn
from wordtide.runtime.wording import counted, listing

# The names of a table's columns, in small letters.
_DATE_NAMES = ("year", "date", "start", "when")
_LABEL_NAMES = ("label", "event", "name", "title")
_NEVER_LABELS = ("end", "year", "date", "month", "day")


def placed(events: Events, slices: pl.DataFrame) -> pl.DataFrame:
    """year, date, label and position, on an axis where the `slices` stand at 0, 1, 2..."""
    found = _read(events)
    if has_days(slices):
        start, end = _day_number("first_day"), _day_number("last_day") + 1
        rough = found.filter(pl.col(DAY).is_null())["year"].to_list()
        if rough:
            warn(f"Events with no month are marked at the start of their year: {listing(rough)}.")
    else:
        start, end = pl.col("start") * 10_000 + 101, pl.col("end") * 10_000 + 101
    edges = slices.select(start=_in_years(start), end=_in_years(end) - 1e-6).to_numpy().ravel()
    if not (np.diff(edges) > 0).all():
        advice = Message(
            "Slice with ", Option("every"), ", ", Option("breaks"), " or ", Option("periods"), "."
        )
        raise WordtideError("Events need slices that are periods.", advice=advice, about="slices")
    edges_on_axis = (np.arange(len(slices))[:, None] + [-0.5, 0.5]).ravel()
    times = found.select(_in_years(spans.FIRST)).to_series()
    position = np.interp(times, edges, edges_on_axis, left=-1, right=len(slices))
    return found.select("year", "label", date=spans.iso(pl.col(DAY)), position=position)


def _day_number(column: str) -> pl.Expr:
    """2020-03-15 as 20200315."""
    return pl.col(column).str.replace_all(r"(\d)-", "${1}").cast(pl.Int64)


def _in_years(number: pl.Expr) -> pl.Expr:
    """A day's number as a year and a fraction, of twelve equal months."""
    year, month, day = number // 10_000, number // 100 % 100, number % 100
    days_in_month = pl.date(year.clip(1), month, 1).dt.days_in_month()
    return year + (month - 1 + (day - 1) / days_in_month) / 12


def _read(events: Events) -> pl.DataFrame:
    """The year, DAY and label of each event that has a clear year."""
    name = file_name_or(events, "The events table")
    if isinstance(events, Mapping):
        events = [{"year": year, "label": label} for year, label in events.items()]
    table = sources.read_table(events)
    date_column = next((c for c in table.columns if c.lower() in _DATE_NAMES), None)
    others = [c for c in table.columns if c != date_column and c.lower() not in _NEVER_LABELS]
    if not date_column or not others:
        raise WordtideError(
            Message(name, f" has the columns {listing(table.columns)}."),
            advice='Give it "year" and "label".',
        )
    label_column = next((c for c in others if c.lower() in _LABEL_NAMES), others[0])

    dates = table[date_column]
    years = pl.Series(map(sources.parse_year, dates), dtype=pl.Int64)
    if vague := dates.filter(years.is_null()).to_list():
        how_many = counted(len(vague), "event")
        warn(Message(name, f": {how_many} left off with no clear year: {listing(vague)}."))
    dated = table.drop(others).with_columns(
        dates.alias(WRITTEN_DATE), pl.lit("events").alias(ORIGIN), year=years
    )
    found = months.found(dated, None).with_columns(year=years, label=table[label_column])
    if doubts := found["doubt"].drop_nulls().to_list():
        text = (
            f": {counted(len(doubts), 'event')} placed by year alone, since the day or the "
            f"month may be first: {listing(doubts)}."
        )
        warn(Message(name, text), "Write such dates as 2024-02-01.")
    return found.drop_nulls("year")
