"""A term's frequency and change, slice by slice."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

from wordtide.argument_types import Label
from wordtide.questions.declaring import Parameter, declared
from wordtide.questions.question import Figure, Table, View, without_blank_columns
from wordtide.questions.shared_options import Events, Groups, Measuring, Terms
from wordtide.runtime.wording import number

if TYPE_CHECKING:
    import polars as pl

    from wordtide.charts import Chart
    from wordtide.embed.models import Models
    from wordtide.output.result import Result


@declared
class OverTime(Measuring):
    """Which terms are followed, from where, and how thin slices are pooled."""

    words: Terms
    by: Groups = None
    start: Annotated[
        Label,
        Parameter(
            "Measure from this slice. Default: the first with enough uses.",
            "SLICE",
            label="From",
            offers="slices",
        ),
    ] = None
    end: Annotated[
        Label,
        Parameter(
            "Test and date the change up to this one. Default: the last with enough.",
            "SLICE",
            label="To",
            offers="slices",
        ),
    ] = None
    smooth: Annotated[
        int | None,
        Parameter(
            "Pool N neighbouring slices for each distance. Default: as many as thin ones need.",
            "N",
            label="Slices to pool",
            blank="automatic",
        ),
    ] = None


@declared
class Timeline(Table, OverTime):
    """Follow frequency and change, slice by slice."""

    name = "timeline"
    purpose = "Find"
    example = '"human rights" peace --by party'
    columns = ("word", "slice", "count", "per_million", "score", "score_from_first", "note")

    def answer(self, models: "Models") -> "Result":
        from wordtide.change.timeline import timeline

        table = timeline(
            models, self.words, self.by, self.start, self.end, self.smooth, self.measuring
        )
        self.warn_of_unused(table.facts["method"])
        return table

    def view(self, table: "pl.DataFrame") -> View:
        import polars as pl

        from wordtide.change.timeline_wording import baseline

        title = f"Distance from {baseline(table)}"
        shown = table[:, : table.columns.index("per_million") + 1].get_columns()
        if "per_million_low" in table.columns:
            shown.append(
                _intervals(table, "per_million_low", "per_million_high", "95% interval of rate")
            )
        if "language" in table.columns:
            if (table["window_from"] != table["window_to"]).any():
                pooled = pl.format("{}–{}", "window_from", "window_to").alias("window")
                shown += table.select(pooled).get_columns()
                title += ", with neighbouring slices pooled in a sliding window"
            shown.append(table["score_from_first"].alias("distance"))
            shown.append(_intervals(table, "low", "high", "95% interval"))
            shown += [table["language"], _dates(table)]
        else:
            shown += table.select("^(score|score_from_first|jaccard)$").get_columns()
        return View(without_blank_columns(pl.DataFrame([*shown, table["note"]])), title)


def _intervals(table: "pl.DataFrame", low: str, high: str, heading: str) -> "pl.Series":
    import polars as pl

    cells = [
        None if not end else f"{number(start, low)} to {number(end, high)}"
        for start, end in table.select(low, high).rows()
    ]
    return pl.Series(heading, cells, pl.String)


def _dates(table: "pl.DataFrame") -> "pl.Series":
    """Marks the slices in which each term's change may lie."""
    import polars as pl

    line = table.columns[: table.columns.index("slice")]
    here = pl.col("slice")
    begun = (here == pl.col("changed_earliest")).cum_max().over(line)
    not_over = (here == pl.col("changed_latest")).cum_max(reverse=True).over(line)
    likeliest = pl.when(here == pl.col("changed_in")).then(pl.lit("likeliest"))
    return table.select(
        changed=likeliest.when(begun & not_over).then(pl.lit("perhaps"))
    ).to_series()


@declared
class TimelineFigure(Figure, OverTime):
    """Change and frequency through the slices. `events` is a table of years and labels."""

    name = "timeline"

    events: Events = None

    def answer(self, models: "Models") -> "Chart":
        from wordtide import charts
        from wordtide.questions import captions, drawing

        table = self.related(Timeline).answer(models)
        shown, events = drawing.over_time(models.corpus, table, self.events)
        draw = partial(charts.timeline, shown, table.facts["method"], events, table.facts["smooth"])
        notes = captions.comparison(models.corpus, self, table.facts["by"])
        return drawing.drawn(draw, table, self.width, notes)
