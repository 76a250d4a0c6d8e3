"""How two slices differ in kind, and what balancing does about it."""

from functools import partial
from typing import TYPE_CHECKING

from wordtide.questions.declaring import declared
from wordtide.questions.publishing_options import Article
from wordtide.questions.question import Figure, Question, Table, View
from wordtide.questions.shared_options import Comparing, TwoSlices

if TYPE_CHECKING:
    import polars as pl

    from wordtide.charts import Chart
    from wordtide.embed.models import Models

_SLIGHT_GAP = 0.2  # below which neither slice is said to have more of a kind


@declared
class Balance(Table, Comparing, TwoSlices):
    """Show how two slices differ in kind, and what balancing does."""

    name = "balance"
    purpose = "Find"
    columns = ("axis", "gap", "gap_balanced", "follows", "words_low", "words_high")

    def answer(self, models: "Models") -> "pl.DataFrame":
        from wordtide.compare import balance_tables

        return balance_tables.table(self.between(models, self.comparing))

    def view(self, table: "pl.DataFrame") -> View:
        """Two rows for each axis, one for each of its ends."""
        import polars as pl

        if table.is_empty():
            return View(table, "Within each slice the texts are all alike, so there is no axis")
        start, end = table.select("slice_from", "slice_to").row(0)
        ends = []
        for side in ("low", "high"):
            towards_start = pl.col("gap") >= 0 if side == "low" else pl.col("gap") < 0
            titles = pl.col(f"documents_{side}").str.replace_all(r"([^;]{28})[^;]{3,}", "${1}…")
            leaning = pl.when(towards_start).then("slice_from").otherwise("slice_to")
            ends.append(table.with_columns(leaning=leaning, words=f"words_{side}", titles=titles))
        rows = pl.concat(ends).sort("axis", maintain_order=True)
        once = pl.when(pl.col("axis").is_first_distinct())
        shown: dict[str, pl.Expr] = {
            "axis": once.then("axis"),
            "gap": once.then(pl.col("gap").abs()),
            "once balanced": once.then(pl.col("gap_balanced").abs()),
            "follows": once.then("follows"),
            "more in": pl.when(pl.col("gap").abs() >= _SLIGHT_GAP).then("leaning"),
            "texts full of": pl.col("words"),
            "such as": pl.col("titles"),
        }
        return View(
            rows.select(**shown),
            f"How {start} and {end} differ in kind (a gap above 0.5 is large)",
        )

    @classmethod
    def in_bundle(cls, article: Article) -> dict[str, Question]:
        return {} if article.balance == "none" else super().in_bundle(article)


@declared
class BalanceFigure(Figure, Comparing, TwoSlices):
    """The kinds of writing in two slices, before and after balancing."""

    name = "balance"

    def answer(self, models: "Models") -> "Chart":
        from wordtide import charts
        from wordtide.compare import balance_tables
        from wordtide.questions import captions, drawing

        comparison = self.between(models, self.comparing)
        table = balance_tables.places(comparison)
        draw = partial(charts.balance, table, comparison.balance.by, comparison.unit)
        notes = captions.filtering(self.where) + captions.dating(models.corpus)
        return drawing.drawn(draw, table, self.width, notes)

    @classmethod
    def in_bundle(cls, article: Article) -> dict[str, Question]:
        return {} if article.balance == "none" else super().in_bundle(article)
