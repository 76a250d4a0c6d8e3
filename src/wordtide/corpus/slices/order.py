"""The order of slices, and whether they follow one another in time."""

import polars as pl

from wordtide.corpus.columns.selection import natural
from wordtide.dates.month_names import ENGLISH_ABBREVIATIONS

DAY_COLUMNS = ["first_day", "last_day"]  # of slices that years do not describe


def has_days(slices: pl.DataFrame) -> bool:
    """Whether the slices have DAY_COLUMNS."""
    return "first_day" in slices.columns


def ordered_groups(groups: pl.DataFrame, have_months: bool) -> pl.DataFrame:
    """Slices by a column: in order of their days or years if they follow one another, else by name.

    They keep their DAY_COLUMNS only if those gave the order.
    """
    by_day = groups.sort("start", *DAY_COLUMNS)
    if have_months and _days_follow(by_day):
        return by_day
    by_name = groups.drop(DAY_COLUMNS).sort(_month_in_label(), natural("slice"), "slice")
    by_year = by_name.sort("start", "end", maintain_order=True)
    return by_year if is_sequence(by_year) else by_name


def is_sequence(slices: pl.DataFrame) -> bool:
    """Whether groups follow one another: by their dates or, where those tie or lack, by name."""
    if has_days(slices):
        return _days_follow(slices)
    start, end = pl.col("start"), pl.col("end")
    share_a_year_at_most = (start >= end.shift() - 1).all()
    named_for_months = _month_in_label().is_not_null().all()
    named_for_years = pl.col("slice").str.contains(r"^\d{4}").all()
    later = start.is_not_null() & ((start.diff() > 0) & (end.diff() > 0)).fill_null(True)
    in_order = named_for_months | named_for_years | later.all()
    return slices.select(share_a_year_at_most & in_order).item()


def _month_in_label() -> pl.Expr:
    """A sort key for labels that all begin with the name of a month. Otherwise it is null."""
    any_month = "|".join(ENGLISH_ABBREVIATIONS)
    name = pl.col("slice").str.to_lowercase().str.extract(rf"^({any_month})[a-z]*\b")
    return pl.when(name.is_not_null().all()).then(name.cast(pl.Enum(ENGLISH_ABBREVIATIONS)))


def _days_follow(slices: pl.DataFrame) -> bool:
    """Whether each slice's days come after those of the one before. One day may be in both."""
    first, last = pl.col("first_day"), pl.col("last_day")
    later = (first >= last.shift()) & (first > first.shift()) & (last > last.shift())
    in_common_era = (pl.col("start") > 0).fill_null(False)  # Earlier days do not sort as text.
    return slices.select(later.slice(1).fill_null(False).all() & in_common_era.all()).item()
