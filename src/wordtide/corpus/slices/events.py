"""The user's historical events, and where they fall among the slices."""

from collections.abc import Mapping

import polars as pl

from wordtide import sources
from wordtide.argument_types import Events
from wordtide.corpus.slices.order import has_days
from wordtide.corpus.slices.times import in_years
from wordtide.dates import months, spans
from wordtide.private_columns import DAY, ORIGIN, WRITTEN_DATE
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, file_name_or
from wordtide.runtime.notes_and_progress import warn
from wordtide.runtime.wording import counted, listing

# The names of a table's columns, in small letters.
_DATE_NAMES = ("year", "date", "start", "when")
_LABEL_NAMES = ("label", "event", "name", "title")
_NEVER_LABELS = ("end", "year", "date", "month", "day")


def placed(events: Events, slices: pl.DataFrame) -> pl.DataFrame:
    """year, date, label, and the position on the time axis of the `slices`."""
    found = _read(events)
    rough = found.filter(pl.col(DAY).is_null())["year"].to_list()
    if rough and has_days(slices):
        warn(f"Events with no month are marked at the start of their year: {listing(rough)}.")
    position = in_years(spans.FIRST)
    return found.select("year", "label", date=spans.iso(pl.col(DAY)), position=position)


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
