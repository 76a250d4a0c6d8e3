"""The periods that a frequency is counted in: the study's slices, or those of the calendar."""

import datetime
from dataclasses import dataclass

import polars as pl

from wordtide.compare.comparison import WHOLE
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.slices.choose_slicing import make_slicing
from wordtide.corpus.slices.periods import round_unit
from wordtide.corpus.slices.slicing import Slicing
from wordtide.dates import spans
from wordtide.runtime.errors import NotFoundError
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import note
from wordtide.runtime.wording import counted

_FEW_YEARS = 3  # are too few points for a curve, if the dates allow months


@dataclass(frozen=True, eq=False)
class Periods:
    """Some documents, each with its period in the column `slice`."""

    documents: pl.DataFrame
    table: pl.DataFrame  # those that have documents, in order, as `Corpus.slices` has them
    every: int | str | None  # their length, if they follow the calendar
    are_slices: bool
    in_sequence: bool

    @property
    def noun(self) -> str:
        if self.are_slices:
            return "slice"
        if isinstance(self.every, str):
            return self.every
        return "year" if self.every == 1 else "period"

    @property
    def numbers(self) -> pl.Series:
        """Neighbours have numbers in a row. A period of the calendar has one even with no texts."""
        if isinstance(self.every, str):
            day = pl.col("first_day").str.to_date("%F")
            months = day.dt.year() * 12 + day.dt.month() - 1
            number = {"week": day.cast(pl.Int32) // 7, "month": months, "quarter": months // 3}
            return self.table.select(number[self.every].cast(pl.Int64)).to_series()
        if self.every:
            return self.table["start"] // self.every
        return pl.int_range(len(self.table), eager=True)

    @property
    def dates(self) -> dict[str, str]:
        """Each period that is no slice as a range of dates, which `where` takes."""
        if self.are_slices or not self.every:
            return {}
        if isinstance(self.every, int):
            rows = self.table.select("slice", "start", "end").rows()
            return {label: f"{start}..{end}" for label, start, end in rows}
        one_day = datetime.timedelta(1)
        return {
            label: f"{first}..{spans.as_date(spans.number(last)) + one_day}"
            for label, first, last in self.table.select("slice", "first_day", "last_day").rows()
        }


def periods_of(corpus: Corpus, documents: pl.DataFrame, every: int | str | None) -> Periods:
    """By default the slices; with none, years or months; with no dates either, one for all."""
    if every == "slice" or (every is None and len(corpus.slices)):
        corpus.require_slices(0)
        table = corpus.slices.filter(pl.col("slice").is_in(documents["slice"].implode()))
        placed = _with_a_period(documents, "in no slice")
        return Periods(placed, table, corpus.slicing.every, True, corpus.in_sequence)
    years = documents["year"].drop_nulls().n_unique()
    if every is None and not years:
        whole = documents.with_columns(slice=pl.lit(WHOLE))
        return Periods(whole, pl.DataFrame({"slice": [WHOLE]}), None, False, False)
    if every is None:
        every = (round_unit(documents) if years <= _FEW_YEARS else None) or 1
    slicing = make_slicing(Slicing(), documents, [], every, None, None, None, None)
    why = "undated or dated too roughly" if isinstance(slicing.every, str) else "undated"
    placed = _with_a_period(slicing.apply(documents), why)
    return Periods(placed, slicing.table(placed), slicing.every, False, True)


def _with_a_period(documents: pl.DataFrame, why_not: str) -> pl.DataFrame:
    placed = documents.drop_nulls("slice")
    if placed.is_empty():
        raise NotFoundError(
            f"All those documents are {why_not}.",
            advice=Message("Keep others, or count by ", Option("every", "year"), "."),
        )
    if len(placed) < len(documents):
        note(f"Not counted: {counted(len(documents) - len(placed), 'document')} {why_not}.")
    return placed
