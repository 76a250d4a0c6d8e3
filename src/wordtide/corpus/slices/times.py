"""Where slices lie in time, as years with fractions."""

import polars as pl

from wordtide.corpus.slices.order import has_days
from wordtide.private_columns import TIME_FROM, TIME_TO


def times(slices: pl.DataFrame) -> pl.DataFrame | None:
    """slice, TIME_FROM and TIME_TO for slices in order, or None if they are no dated periods.

    Slices by a column may share a year or a day, which then goes to the later one.
    """
    if has_days(slices):
        start, end = in_years(_day_number("first_day")), in_years(_day_number("last_day") + 1)
    else:
        start, end = pl.col("start").cast(pl.Float64), pl.col("end").cast(pl.Float64)
    until_next = pl.when(end.is_not_null()).then(pl.min_horizontal(end, start.shift(-1)))
    table = slices.select("slice", start.alias(TIME_FROM), until_next.alias(TIME_TO))
    return table if (table[TIME_FROM] < table[TIME_TO]).fill_null(False).all() else None


def with_times(table: pl.DataFrame, spans: pl.DataFrame | None) -> pl.DataFrame:
    """A table that has a column `slice`, with the `times` of those slices if they have any."""
    if spans is None:
        return table
    return table.join(spans, on="slice", how="left", maintain_order="left")


def in_years(number: pl.Expr) -> pl.Expr:
    """A day's number, such as 20200315, as a year and a fraction, of twelve equal months."""
    year, month, day = number // 10_000, number // 100 % 100, number % 100
    days_in_month = pl.date(year.clip(1), month, 1).dt.days_in_month()
    return year + (month - 1 + (day - 1) / days_in_month) / 12


def _day_number(column: str) -> pl.Expr:
    """2020-03-15 as 20200315."""
    return pl.col(column).str.replace_all(r"(\d)-", "${1}").cast(pl.Int64)
