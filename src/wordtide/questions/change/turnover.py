"""Which words appear or vanish between two slices."""

from typing import TYPE_CHECKING, Annotated

from wordtide.questions.declaring import Parameter, declared
from wordtide.questions.question import Table, View
from wordtide.questions.shared_options import Flagged, TwoSlices, Where, row_limit

if TYPE_CHECKING:
    from wordtide.embed.models import Models
    from wordtide.output.result import Result


@declared
class Turnover(Table, TwoSlices):
    """List words that appear or vanish between two slices. `keywords` does more, with a test."""

    name = "turnover"
    purpose = "Find"
    is_listed = False
    example = "--from 1946-1980"
    columns = ("word", "change", "count_from", "count_to", "per_million_from", "per_million_to")

    where: Where = None
    top: Annotated[
        int | None,
        Parameter("How many of each kind; 0 for all. Default: 20 on screen, all in files.", "N"),
    ] = None
    all: Flagged = False

    def answer(self, models: "Models") -> "Result":
        """Those that appear, then those that vanish, each with the most frequent first."""
        import polars as pl

        from wordtide.change.turnover import turnover
        from wordtide.output.result import Result

        top = row_limit(self.top)
        table = turnover(self.between(models, {"where": self.where}), self.all)
        appearing = (table["change"] == "appears").sum()
        first = table.filter(pl.int_range(pl.len()).over("change") < (top or len(table)))
        return Result.of(
            first.sort("change", maintain_order=True),
            appear=appearing,
            vanish=len(table) - appearing,
        )

    def view(self, table: "Result") -> View:
        return View(table, "{appear:,} words appear and {vanish:,} vanish".format(**table.facts))
