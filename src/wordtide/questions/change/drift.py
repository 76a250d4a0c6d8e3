"""Which words changed most between two slices."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from wordtide.argument_types import Words
from wordtide.questions.declaring import Options, Parameter, declared
from wordtide.questions.publishing_options import Article
from wordtide.questions.question import Figure, Question, Table, View
from wordtide.questions.shared_options import (
    Encoding,
    Flagged,
    Measuring,
    Sort,
    Top,
    TwoSlices,
    row_limit,
)

if TYPE_CHECKING:
    import polars as pl

    from wordtide.charts import Chart
    from wordtide.embed.models import Models
    from wordtide.output.result import Result

_NEIGHBOURS_ON_SCREEN = 3


@declared
class RankingFilters(Options):
    """Which words a ranking shows."""

    min_count: Annotated[
        int,
        Parameter("Only words with N uses or more in each slice.", "N", label="Least uses in each"),
    ] = 0
    only_significant: Annotated[
        bool, Parameter("Only changes that are more than chance.", label="Only more than chance")
    ] = False
    only_standing_out: Annotated[
        bool, Parameter("Only the words that stand out.", label="Only those that stand out")
    ] = False
    all: Flagged = False


@declared
class Drift(Table, Encoding, RankingFilters, Measuring, TwoSlices):
    """Rank words by how much they changed between two slices."""

    name = "drift"
    called = "Changes"
    purpose = "Find"
    example = "--from 1900-1945 --to 1946-1980"
    columns = ("word", "score", "count_from", "count_to", "slice_from", "slice_to")

    words: Annotated[
        Words, Parameter("Only these words or terms.", "A,B", typed=list[str], commas=True)
    ] = None
    top: Top = None
    stable: Annotated[bool, Parameter("Put the most stable words first.")] = False
    sort: Sort = None

    @property
    def is_slow(self) -> bool:
        return self.has_slow_method

    def answer(self, models: "Models") -> "Result":
        from wordtide.change import ranking
        from wordtide.corpus.tagging.coverage import warn_if_counted_in_part
        from wordtide.embed.encoder.use_vectors import UseEncoder

        warn_if_counted_in_part(models.corpus)
        table = ranking.table(
            models,
            self.between(models, self.measuring),
            UseEncoder(models.corpus, self.encoder, self.device),
            words=self.words,
            top=row_limit(self.top),
            everything=self.all,
            stable=self.stable,
            min_count=self.min_count,
            only_significant=self.only_significant,
            only_standing_out=self.only_standing_out,
            sort=self.sort,
        )
        self.warn_of_unused(table.facts["method"])
        return table

    def screen_defaults(self) -> dict[str, Any]:
        return {} if self.words or self.all else super().screen_defaults()

    def view(self, table: "pl.DataFrame") -> View:
        import polars as pl

        from wordtide.change.timeline_wording import date_range

        if table.is_empty():
            return View(table, "No word is left to show")
        start, end = table["slice_from"][0], table["slice_to"][0]
        shown = [pl.col("word", "score")]
        if "stands_out" in table.columns and not self.stable:
            verdict = pl.col("stands_out").replace_strict({True: "yes", False: "no"})
            shown.append(verdict.alias("stands out"))
        if "q" in table.columns:
            shown.append(pl.col("q"))
        shown.append(pl.format("{} → {}", "count_from", "count_to").alias("uses"))
        if "changed_in" in table.columns and table["changed_in"].count():
            shown.append(pl.lit(pl.Series("changed in", map(date_range, table.to_dicts()))))
        headings = {"flag": "flag", "note": "note"}
        headings |= {"neighbors_from": f"near in {start}", "neighbors_to": f"near in {end}"}
        if self.words:
            headings["context_from"] = f"beside it in {start}"
            headings["context_to"] = f"beside it in {end}"
        for name, heading in headings.items():
            if name in table.columns and table[name].count():
                cells = pl.col(name)
                if name.startswith("neighbors"):
                    cells = cells.str.split(", ").list.head(_NEIGHBOURS_ON_SCREEN).list.join(", ")
                shown.append(cells.alias(heading))
        if self.words:
            title = "Changes"
        else:
            title = "Most stable words" if self.stable else "Largest changes"
        return View(table.select(shown), f"{title}, {start} to {end}")

    @classmethod
    def in_bundle(cls, article: Article) -> dict[str, Question]:
        asked: dict[str, Question] = {"drift": article.related(cls, words=None, all=True)}
        if article.words:
            asked["words"] = article.related(cls)
        return asked


@declared
class DriftFigure(Figure, RankingFilters, Measuring, TwoSlices):
    """Every word's score against its frequency, with the `top` words labelled."""

    name = "drift"

    top: Annotated[int, Parameter("How many words to label.", "N")] = 15

    @property
    def is_slow(self) -> bool:
        return self.has_slow_method

    def answer(self, models: "Models") -> "Chart":
        from wordtide import charts
        from wordtide.change import ranking
        from wordtide.change.methods.scorer import scorer_of
        from wordtide.questions import captions, drawing

        scorer = scorer_of(models, self.between(models, self.measuring))
        self.warn_of_unused(scorer.name)
        table = ranking.ranking(scorer, everything=self.all)
        table = ranking.sifted(table, self.min_count, self.only_significant, self.only_standing_out)
        ranking.say_if_small(scorer.comparison)
        notes = []
        if scorer.method.flags and not self.all:
            notes.append("Names and other flagged words are left out.")
        if self.min_count:
            notes.append(f"Only words with {self.min_count:,} uses or more in each slice.")
        if self.only_significant:
            notes.append("Only changes that are more than chance.")
        if self.only_standing_out:
            notes.append("Only the words that stand out.")
        notes += captions.comparison(models.corpus, self)
        start, end = scorer.labels
        draw = partial(charts.drift, table, start, end, scorer.name, self.top)
        return drawing.drawn(draw, table, self.width, notes)
