"""How two slices differ in kind, and what balancing does about it."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from wordtide.questions.article import Article
from wordtide.questions.options import Comparing, TwoSlices
from wordtide.questions.question import Figure, Question, Table, View

if TYPE_CHECKING:
    import polars as pl

    from wordtide.charts import Chart
    from wordtide.embed.models import Models


@dataclass(frozen=True, kw_only=True)
class Balance(Table, Comparing, TwoSlices):
    """Show how two slices differ in kind, and what balancing does."""

    name = "balance"
    purpose = "Find what changed"
    columns = ("axis", "gap", "gap_balanced", "follows", "words_low", "words_high")

    def answer(self, models: "Models") -> "pl.DataFrame":
        from wordtide.compare import balance_summary

        return balance_summary.table(self.between(models, self.comparing))

    def view(self, table: "pl.DataFrame") -> View:
        """Two rows for each axis, one for each of its ends."""
        import polars as pl

        if table.is_empty():
            return View(table, "Within each slice the texts are all alike, so there is no axis")
        ends = []
        for end in ("low", "high"):
            titles = pl.col(f"documents_{end}").str.replace_all(r"([^;]{28})[^;]{3,}", "${1}…")
            ends.append(table.with_columns(end=pl.lit(end), words=f"words_{end}", documents=titles))
        once = pl.when(pl.col("axis").is_first_distinct()).then(
            pl.col("axis", "gap", "gap_balanced", "follows")
        )
        rows = pl.concat(ends).sort("axis", maintain_order=True)
        start, end = table["slice_from"][0], table["slice_to"][0]
        return View(
            rows.select(once.name.replace("_", " "), "end", "words", "documents"),
            f"How far {end} lies above {start} on each axis of style, in standard deviations",
        )

    @classmethod
    def in_bundle(cls, article: Article) -> dict[str, Question]:
        return {} if article.balance == "none" else super().in_bundle(article)


@dataclass(frozen=True, kw_only=True)
class BalanceFigure(Figure, Comparing, TwoSlices):
    """Where two slices lie on each axis of style, before and after balancing."""

    name = "balance"

    def answer(self, models: "Models") -> "Chart":
        from wordtide import charts
        from wordtide.compare import balance_summary
        from wordtide.questions import captions, drawing

        comparison = self.between(models, self.comparing)
        table = balance_summary.places(comparison)
        draw = partial(charts.balance, table, comparison.balance.by, comparison.unit)
        notes = captions.filtering(self.where) + captions.dating(models.corpus)
        return drawing.drawn(draw, table, self.width, notes)

    @classmethod
    def in_bundle(cls, article: Article) -> dict[str, Question]:
        return {} if article.balance == "none" else super().in_bundle(article)
