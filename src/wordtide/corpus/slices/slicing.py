"""Slicings: rules that put documents into periods or other groups."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from wordtide.corpus.columns.selection import column, matching, natural
from wordtide.corpus.slices import periods as named
from wordtide.corpus.slices.periods import PAPER, Breaks, Period, Periods
from wordtide.dates import spans
from wordtide.dates.month_names import ENGLISH_ABBREVIATIONS
from wordtide.runtime.errors import NotFoundError, WordtideError, closest

DAYS = ["first_day", "last_day"]  # columns of slices that years do not describe


@dataclass(frozen=True)
class Slicing:
    """The rule is stored, not its outcome, so documents added later find their slices."""

    every: int | str | None = None  # years, or one of `spans.UNITS`
    periods: Sequence[Period] = field(default_factory=list)
    by: str | None = None
    where: Sequence[str] = field(default_factory=list)
    preset: str | None = None
    automatic: bool = False

    @property
    def groups(self) -> bool:
        return bool(self.every or self.periods or self.by)

    @property
    def too_rough(self) -> pl.Expr:
        """Whether a document that has a date needs a fuller one to be placed."""
        if isinstance(self.every, str):
            return spans.start_of(self.every).is_null() & pl.col("year").is_not_null()
        return pl.any_horizontal(False, *(spans.too_rough(a, b) for _, a, b in self.periods))

    def apply(self, documents: pl.DataFrame) -> pl.DataFrame:
        """Add `slice`, and `_kept` for the documents that the filters let through."""
        kept = matching(documents, self.where, check=False)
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
        return documents.with_columns(slice=pl.when(kept).then(label), _kept=kept)

    def table(self, documents: pl.DataFrame) -> pl.DataFrame:
        """The slices in order, with their years and sizes, from the outcome of `apply`."""
        year, has_month = pl.col("year"), pl.col("_when").is_not_null()
        # One document dated only 2020 does not stretch a month over the year.
        counts = has_month | ~has_month.any().over("slice", "year")
        sizes = (
            documents.drop_nulls("slice")
            .with_columns(_counts=counts)
            .group_by("slice")
            .agg(
                start=year.min().cast(pl.Int64),
                end=year.max().cast(pl.Int64) + 1,
                documents=pl.len().cast(pl.Int64),
                authors=pl.col("_author").drop_nulls().n_unique().cast(pl.Int64),
                tokens=pl.col("tokens").sum(),
                first_day=spans.iso(spans.FIRST.filter("_counts").min()),
                last_day=spans.iso(spans.last_day(spans.LAST.filter("_counts").max())),
            )
        )
        if isinstance(self.every, str):
            first = pl.col("first_day").str.to_date("%F").dt.truncate(spans.length(self.every))
            last = first.dt.offset_by(spans.length(self.every)).dt.offset_by("-1d")
            return _with_days(sizes, first.dt.to_string("%F"), last.dt.to_string("%F")).sort(DAYS)
        if self.every:
            start = pl.col("start") // self.every * self.every
            return sizes.with_columns(start=start, end=start + self.every).drop(DAYS).sort("start")
        if self.periods:
            return self._listed(sizes)
        by_day = sizes.sort("start", *DAYS)
        if documents["_when"].count() and _follow(by_day):
            return by_day
        by_name = sizes.drop(DAYS).sort(_month(), natural("slice"), "slice")
        by_year = by_name.sort("start", "end", maintain_order=True)
        return by_year if is_sequence(by_year) else by_name

    def _listed(self, sizes: pl.DataFrame) -> pl.DataFrame:
        """Every period, empty or not. An open end is where its documents end."""
        rows = [(name, *spans.years(a, b), *spans.days(a, b)) for name, a, b in self.periods]
        schema = {"slice": pl.String, "start": pl.Int64, "end": pl.Int64}
        listed = pl.DataFrame(rows, schema | dict.fromkeys(DAYS, pl.String), orient="row")
        is_fine = any(isinstance(edge, str) for _, *ends in self.periods for edge in ends)
        return listed.join(sizes, on="slice", how="left", maintain_order="left").select(
            "slice",
            *(pl.coalesce(side, f"{side}_right") for side in ("start", "end")),
            pl.col("documents", "authors", "tokens").fill_null(0),
            *(pl.coalesce(side, f"{side}_right") for side in DAYS * is_fine),
        )


def _with_days(slices: pl.DataFrame, first: pl.Expr, last: pl.Expr) -> pl.DataFrame:
    start, end = (day.str.head(4).cast(pl.Int64) for day in (first, last))
    return slices.with_columns(start=start, end=end + 1, first_day=first, last_day=last)


def _month() -> pl.Expr:
    any_month = "|".join(ENGLISH_ABBREVIATIONS)
    name = pl.col("slice").str.to_lowercase().str.extract(rf"^({any_month})[a-z]*\b")
    return pl.when(name.is_not_null().all()).then(name.cast(pl.Enum(ENGLISH_ABBREVIATIONS)))


def _follow(slices: pl.DataFrame) -> bool:
    """Whether each slice's days come after those of the one before. One day may be in both."""
    first, last = map(pl.col, DAYS)
    later = (first >= last.shift()) & (first > first.shift()) & (last > last.shift())
    return slices.select(
        later.slice(1).fill_null(False).all() & (pl.col("start") > 0).fill_null(False).all()
    ).item()


def is_sequence(slices: pl.DataFrame) -> bool:
    """Whether groups follow one another: by their dates or, where those tie or lack, by name."""
    if DAYS[0] in slices.columns:
        return _follow(slices)
    start, end = pl.col("start"), pl.col("end")
    timed = _month().is_not_null().all() | pl.col("slice").str.contains(r"^\d{4}").all()
    later = start.is_not_null() & ((start.diff() > 0) & (end.diff() > 0)).fill_null(True)
    return slices.select((start >= end.shift() - 1).all() & (timed | later.all())).item()


def make_slicing(
    current: Slicing, documents: pl.DataFrame, where: list[str], every: int | str | None,
    breaks: Breaks | None, periods: Periods | None, by: str | None, preset: str | None,
) -> Slicing:  # fmt: skip
    """The slicing that the user's options describe; with none, their last or round periods."""
    options = {"every": every, "breaks": breaks, "periods": periods, "by": by, "preset": preset}
    given = [f"--{name}" for name, value in options.items() if value is not None]
    if len(given) > 1:
        raise WordtideError(f"{' and '.join(given)} each set the slices. Give only one of them.")
    documents = documents.drop("slice")
    kept = documents.filter(matching(documents, where))
    if by is not None:
        return Slicing(by=column(documents, by), where=where)
    if not given and current.groups and not current.automatic:
        return replace(current, where=where or current.where)
    if not given:
        found = named.round_periods(kept)
        unit = named.round_unit(kept) if kept["year"].drop_nulls().n_unique() == 1 else None
        return Slicing(every=unit, periods=found, where=where, automatic=True)
    if preset not in (None, "paper"):
        hint = closest(str(preset), ["paper"])
        raise NotFoundError(f'There is no preset "{preset}".{hint} The only one is "paper".')
    every = None if every is None else _length(every)
    if kept["year"].is_null().all():
        raise WordtideError(
            "No document has a date, so no period can hold any.",
            advice="Add them again with "
            "--metadata, --date-column or --catalog, or group them with --by COLUMN.",
            about="columns",
        )
    listed = PAPER if preset else named.named_periods(periods)
    listed = listed if breaks is None else named.between(breaks)
    slicing = Slicing(every=every, periods=listed, where=where, preset=preset)
    if kept.drop_nulls("year").select(slicing.too_rough.all()).item():
        lack = "day" if kept["_when"].count() else "month"
        raise WordtideError(
            f"No document's date gives its {lack}, so these periods cannot hold any.",
            advice="Add them again with --date-column or --date-order, or annotate their dates.",
            about="slices",
        )
    return slicing


def _length(every: int | str) -> int | str:
    text = str(every).strip().lower().removesuffix("s").removesuffix("ly")
    text = {"year": "1", "decade": "10"}.get(text, text).removesuffix(".0")
    if text in spans.UNITS:
        return text
    if not (text.isdecimal() and len(text) < 7 and 1 <= int(text) <= 100_000):
        raise WordtideError(
            f"--every is {every}. Give the length of a period in years, such as 20, "
            "or quarter, month or week."
        )
    return int(text)
