"""How often terms are used, through time."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

from wordtide.questions.declaring import Options, Parameter, declared
from wordtide.questions.question import Figure, Table, View, without_blank_columns
from wordtide.questions.shared_options import Events, Groups, Terms, Unit, Where
from wordtide.runtime.wording import number

if TYPE_CHECKING:
    import polars as pl

    from wordtide.charts import Chart
    from wordtide.embed.models import Models
    from wordtide.output.result import Result


@declared
class _Counting(Options):
    """What the table and the figure both take."""

    words: Terms
    every: Annotated[
        int | str | None,
        Parameter(
            "A number of years, or quarter, month, week or slice. Default: slice, or else year.",
            "LENGTH",
            label="Count by",
            blank="Automatic",
        ),
    ] = None
    smooth: Annotated[
        int | None,
        Parameter(
            "Pool N neighbouring periods for each rate.", "N", label="Periods to pool", blank="1"
        ),
    ] = None
    by: Groups = None
    where: Where = None
    unit: Unit = None


@declared
class Frequency(Table, _Counting):
    """Count terms through time, with no model."""

    name = "frequency"
    counts_copies = True
    purpose = "Measure"
    example = '"human rights" liberty --every 10'
    columns = ("word", "slice", "count", "per_million", "low", "high", "documents")

    def answer(self, models: "Models") -> "Result":
        from wordtide.usage.frequency.rates import frequency

        return frequency(
            models.corpus, self.words, self.every, self.smooth, self.by, self.where, self.unit
        )

    def view(self, table: "Result") -> View:
        import polars as pl

        intervals = [
            None if high is None else f"{number(low, 'million')} to {number(high, 'million')}"
            for low, high in table.select("low", "high").rows()
        ]
        shares = [f"{n:,} of {of:,}" for n, of in table.select("documents", "all_documents").rows()]
        shown = table[:, : table.columns.index("per_million") + 1].hstack(
            [pl.Series("95% interval", intervals, pl.String), pl.Series("in documents", shares)]
        )
        title = f"Uses in each {table.facts['periods'].noun}"
        return View(without_blank_columns(shown), title)


@declared
class FrequencyFigure(Figure, _Counting):
    """Uses per million words through time. `events` is a table of years and labels."""

    name = "frequency"
    counts_copies = True

    events: Events = None

    def answer(self, models: "Models") -> "Chart":
        from wordtide import charts
        from wordtide.questions import captions, drawing

        table = self.related(Frequency).answer(models)
        periods, by = table.facts["periods"], table.facts["by"]
        shown, events = drawing.over_periods(
            table, periods.table, periods.every, periods.in_sequence, self.events
        )
        draw = partial(
            charts.frequency,
            _with_links(shown, periods.dates, periods.are_slices),
            periods.noun,
            table.facts["unit"],
            events,
            table.facts["smooth"],
        )
        notes = [f"There is a line for each {by}."] if by else []
        notes += captions.filtering(self.where) + captions.dating(models.corpus)
        return drawing.drawn(draw, table, self.width, notes)


def _with_links(shown: "pl.DataFrame", dates: dict[str, str], are_slices: bool) -> "pl.DataFrame":
    """A period that is no slice names its passages by its dates."""
    import polars as pl

    if are_slices:
        return shown
    dates_id = pl.col("slice_id").replace_strict(dates, default=None, return_dtype=pl.String)
    return shown.with_columns(dates_id=dates_id)
