"""A term's frequency and change, slice by slice."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from wordtide.questions.options import Events, Groups, Measuring, Terms
from wordtide.questions.question import Figure, Table, View, without_blank_columns
from wordtide.runtime.wording import number

if TYPE_CHECKING:
    import polars as pl

    from wordtide.charts import Chart
    from wordtide.embed.models import Models
    from wordtide.output.result import Result


@dataclass(frozen=True, kw_only=True)
class Timeline(Table, Measuring):
    """Follow frequency and change, slice by slice."""

    name = "timeline"
    purpose = "Follow a word or a phrase"
    example = '"human rights" peace --by party'
    columns = ("word", "slice", "count", "per_million", "score", "score_from_first", "note")

    words: Terms
    by: Groups = None

    def answer(self, models: "Models") -> "Result":
        from wordtide.change.timeline import timeline

        table = timeline(models, self.words, self.by, self.measuring)
        self.warn_of_unused(table.facts["method"])
        return table

    def view(self, table: "pl.DataFrame") -> View:
        import polars as pl

        shown = table.drop("first_slice", "unit", strict=False)
        if "per_million_low" in shown.columns:  # beside the rate, where the heading can be short
            ends = shown.select("per_million_low", "per_million_high")
            intervals = pl.Series("95% interval", [_interval(*row) for row in ends.rows()])
            shown = shown.drop(ends.columns)
            shown.insert_column(shown.columns.index("per_million") + 1, intervals)
        return View(without_blank_columns(shown.select(pl.exclude("note"), "note")))


def _interval(low: float | None, high: float | None) -> str:
    if low is None:
        return ""
    return f"{number(low, 'per_million')} to {number(high, 'per_million')}"


@dataclass(frozen=True, kw_only=True)
class TimelineFigure(Figure, Measuring):
    """Change and frequency through the slices. `events` is a table of years and labels."""

    name = "timeline"

    words: Terms
    by: Groups = None
    events: Events = None

    def answer(self, models: "Models") -> "Chart":
        from wordtide import charts
        from wordtide.questions import captions, drawing

        table = self.related(Timeline).answer(models)
        shown, events = drawing.over_time(models.corpus, table, self.events)
        draw = partial(charts.timeline, shown, table.facts["method"], events)
        notes = captions.comparison(models.corpus, self, table.facts["by"])
        return drawing.drawn(draw, table, self.width, notes)
