"""The user's historical events, and where they fall among the slices."""

import os
from collections.abc import Mapping

import numpy as np
import polars as pl

from wordtide import sources
from wordtide.argument_types import Events
from wordtide.corpus.slices.slicing import DAYS
from wordtide.dates import months, spans
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.feedback import warn
from wordtide.runtime.wording import counted, listing


def placed(events: Events, slices: pl.DataFrame) -> pl.DataFrame:
    """year, date, label and position, on an axis where the `slices` stand at 0, 1, 2..."""
    found = _read(events)
    ends = [pl.col("start") * 10_000 + 101, pl.col("end") * 10_000 + 101]
    start, end = map(_time, ends)
    if DAYS[0] in slices.columns:
        first, last = (pl.col(x).str.replace_all(r"(\d)-", "${1}").cast(pl.Int64) for x in DAYS)
        start, end = _time(first), _time(last + 1)
        if rough := found.filter(pl.col("_when").is_null())["year"].to_list():
            warn(f"Events with no month are marked at the start of their year: {listing(rough)}.")
    edges = slices.select(start=start, end=end - 1e-6).to_numpy().ravel()
    if not (np.diff(edges) > 0).all():
        raise WordtideError(
            "Events need slices that are periods.\nSlice with --every, --breaks or --periods."
        )
    places = (np.arange(len(slices))[:, None] + [-0.5, 0.5]).ravel()
    times = found.select(_time(spans.FIRST)).to_series()
    position = np.interp(times, edges, places, -1, len(slices))
    return found.select("year", "label", date=spans.iso(pl.col("_when")), position=position)


def _time(day: pl.Expr) -> pl.Expr:
    """A day as a year and a fraction, of twelve equal months."""
    month = pl.date((day // 10_000).clip(1), day // 100 % 100, 1)
    return day // 10_000 + (day // 100 % 100 - 1 + (day % 100 - 1) / month.dt.days_in_month()) / 12


def _read(events: Events) -> pl.DataFrame:
    name = str(events) if isinstance(events, str | os.PathLike) else "The events table"
    if isinstance(events, Mapping):
        events = [{"year": year, "label": label} for year, label in events.items()]
    given = sources.read_table(events)
    when = next((c for c in given.columns if c.lower() in ("year", "date", "start", "when")), None)
    dates = ("end", "year", "date", "month", "day")
    texts = [c for c in given.columns if c != when and c.lower() not in dates]
    if not when or not texts:
        raise WordtideError(
            f'{name} has the columns {listing(given.columns)}.\nGive it "year" and "label".'
        )
    what = next((c for c in texts if c.lower() in ("label", "event", "name", "title")), texts[0])
    years = pl.Series(map(sources.parse_year, given[when]), dtype=pl.Int64)
    if vague := given[when].filter(years.is_null()).to_list():
        warn(
            f"{name}: {counted(len(vague), 'event')} left off with no clear year: {listing(vague)}."
        )
    dated = given.drop(texts).with_columns(_date=given[when], year=years, _origin=pl.lit(name))
    found = months.found(dated, None).with_columns(year=years, label=given[what])
    if doubts := found["doubt"].drop_nulls().to_list():
        warn(
            f"{name}: {counted(len(doubts), 'event')} placed by year alone, since the day or the "
            f"month may be first: {listing(doubts)}. Write such dates as 2024-02-01."
        )
    return found.drop_nulls("year")
