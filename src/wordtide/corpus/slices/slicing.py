"""Slicings: rules that put documents into periods or other groups."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from wordtide.corpus.columns.selection import matching
from wordtide.corpus.slices.order import DAY_COLUMNS, ordered_groups
from wordtide.corpus.slices.periods import Period, true_name
from wordtide.dates import spans
from wordtide.private_columns import DAY, KEPT, NAMED_AUTHOR, SET_ASIDE


@dataclass(frozen=True)
class Slicing:
    """The rule is stored, not its outcome, so documents added later find their slices."""

    every: int | str | None = None  # years, or one of `spans.UNITS`
    periods: Sequence[Period] = field(default_factory=list)
    by: str | None = None
    where: Sequence[str] = field(default_factory=list)
    preset: str | None = None
    automatic: bool = False  # whether the periods were chosen for the user

    @property
    def groups(self) -> bool:
        """Whether it makes any slices."""
        return bool(self.every or self.periods or self.by)

    @property
    def too_rough(self) -> pl.Expr:
        """Whether a document that has a date needs a fuller one to be placed."""
        if isinstance(self.every, str):
            return spans.start_of(self.every).is_null() & pl.col("year").is_not_null()
        by_period = [spans.too_rough(start, end) for _, start, end in self.periods]
        return pl.any_horizontal(False, *by_period)

    def apply(self, documents: pl.DataFrame) -> pl.DataFrame:
        """Add `slice`, and KEPT for the documents that the filters let through."""
        kept = matching(documents, self.where, check=False) & ~documents[SET_ASIDE]
        if self.preset == "paper" and "language" in documents.columns:
            kept &= documents["language"].str.contains("(^|; )en(;|$)").fill_null(True)
        label = pl.lit(None, pl.String)
        if self.by:
            label = pl.lit(documents[self.by].cast(pl.String).replace("", None))
        elif isinstance(self.every, str):
            label = spans.label(self.every)
        elif self.every:
            first = pl.col("year") // self.every * self.every
            label = pl.when(first < 0).then(pl.format("{}BCE", -first)).otherwise(first)
        for name, start, end in self.periods:
            label = pl.when(spans.within(start, end)).then(pl.lit(name)).otherwise(label)
        return documents.with_columns(pl.when(kept).then(label).alias("slice"), kept.alias(KEPT))

    def truly_named(self, documents: pl.DataFrame) -> "Slicing":
        """With names that are true of the documents, though some came after the names were given.

        No document changes its period, so every model still holds.
        """
        year = pl.col("year")
        held = self.apply(documents).group_by("slice").agg(first=year.min(), last=year.max())
        years = {name: (first, last) for name, first, last in held.iter_rows()}
        periods = []
        for name, start, end in self.periods:
            if name in years:
                name = true_name((name, start, end), *years[name], self.automatic)
            periods.append((name, start, end))
        return replace(self, periods=periods)

    def outside(self, documents: pl.DataFrame) -> pl.DataFrame:
        """Of the outcome of `apply`, the documents whose dates lie outside every period."""
        if not self.periods:
            return documents.clear()
        return documents.filter(KEPT, pl.col("slice").is_null(), ~self.too_rough).drop_nulls("year")

    def table(self, documents: pl.DataFrame) -> pl.DataFrame:
        """The slices in order, with their years and sizes, from the outcome of `apply`."""
        sizes = _sizes(documents)
        if isinstance(self.every, str):
            return _whole_units(sizes, self.every)
        if self.every:
            start = pl.col("start") // self.every * self.every
            periods = sizes.with_columns(start=start, end=start + self.every)
            return periods.drop(DAY_COLUMNS).sort("start")
        if self.periods:
            return _listed(sizes, self.periods)
        return ordered_groups(sizes, have_months=documents[DAY].count() > 0)


def _sizes(documents: pl.DataFrame) -> pl.DataFrame:
    """For each slice that has documents: how much it holds, and the years and days of those."""
    year, has_month = pl.col("year"), pl.col(DAY).is_not_null()
    # One document dated only 2020 does not stretch a month over the year.
    sets_days = has_month | ~has_month.any().over("slice", "year")
    return (
        documents.drop_nulls("slice")
        .select("slice", "year", "tokens", DAY, NAMED_AUTHOR, sets_days=sets_days)
        .group_by("slice")
        .agg(
            start=year.min().cast(pl.Int64),
            end=year.max().cast(pl.Int64) + 1,
            documents=pl.len().cast(pl.Int64),
            authors=pl.col(NAMED_AUTHOR).drop_nulls().n_unique().cast(pl.Int64),
            tokens=pl.col("tokens").sum(),
            first_day=spans.iso(spans.FIRST.filter("sets_days").min()),
            last_day=spans.iso(spans.last_day(spans.LAST.filter("sets_days").max())),
        )
    )


def _whole_units(sizes: pl.DataFrame, unit: str) -> pl.DataFrame:
    """Slices that run from the first day of their week, month or quarter to its last."""
    first = pl.col("first_day").str.to_date("%F").dt.truncate(spans.length(unit))
    last = first.dt.offset_by(spans.length(unit)).dt.offset_by("-1d")
    return sizes.with_columns(
        start=first.dt.year().cast(pl.Int64),
        end=last.dt.year().cast(pl.Int64) + 1,
        first_day=first.dt.to_string("%F"),
        last_day=last.dt.to_string("%F"),
    ).sort(DAY_COLUMNS)


def _listed(sizes: pl.DataFrame, periods: Sequence[Period]) -> pl.DataFrame:
    """Every period, empty or not. An open end is where its documents end."""
    rows = [
        (name, *spans.years(start, end), *spans.days(start, end)) for name, start, end in periods
    ]
    schema = {
        "slice": pl.String,
        "start": pl.Int64,
        "end": pl.Int64,
        "first_day": pl.String,
        "last_day": pl.String,
    }
    listed = pl.DataFrame(rows, schema, orient="row")
    both = listed.join(sizes, on="slice", how="left", suffix="_held", maintain_order="left")
    table = both.select(
        "slice",
        *(pl.coalesce(name, f"{name}_held") for name in ("start", "end")),
        pl.col("documents", "authors", "tokens").fill_null(0),
        *(pl.coalesce(name, f"{name}_held") for name in DAY_COLUMNS),
    )
    by_date = any(isinstance(start, str) or isinstance(end, str) for _, start, end in periods)
    return table if by_date else table.drop(DAY_COLUMNS)
