"""Which groups took up a term's later use, and when."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

from wordtide.questions.change.drift import Drift
from wordtide.questions.declaring import Parameter, declared
from wordtide.questions.publishing_options import Article
from wordtide.questions.question import Figure, Question, Table, View, without_blank_columns
from wordtide.questions.shared_options import Describing, Events, Term, TwoSlices, row_limit
from wordtide.runtime.notes_and_progress import watching

if TYPE_CHECKING:
    from wordtide.charts import Chart
    from wordtide.embed.models import Models
    from wordtide.output.result import Result

GroupColumn = Annotated[str, Parameter("The column that names the groups.", "COLUMN")]


@declared
class Spread(Table, Describing, TwoSlices):
    """Find who took up a term's later use, and when."""

    name = "spread"
    purpose = "Measure"
    example = "energy --by party"
    columns = ("word", "slice", "uses", "share", "low", "high", "lead", "p", "role", "adopted_in")

    word: Term
    by: GroupColumn = "author"
    top: Annotated[
        int | None,
        Parameter("How many groups; 0 for all. Default: 20 on screen, all in files.", "N"),
    ] = None

    def answer(self, models: "Models") -> "Result":
        import polars as pl

        from wordtide.corpus.search.terms import Sense, parse
        from wordtide.output.result import Result
        from wordtide.senses.lateness import by_sense
        from wordtide.usage.spread import spread
        from wordtide.usage.spread_lateness import by_context

        top = row_limit(self.top)
        verdict = partial(self._stands_out, models)
        term = parse(models.corpus, self.word)
        judge = partial(by_sense, term) if isinstance(term, Sense) else by_context
        table = spread(
            models, self.word, self.by, self.start, self.end, self.comparing, verdict, judge
        )
        groups = table[:, 1].n_unique()
        first = table.filter(pl.nth(1).rle_id() < (top or groups))
        return Result.of(first, **table.facts, groups=groups)

    def _stands_out(self, models: "Models", word: str) -> bool:
        """The verdict that `drift` gives with the same options, and so balanced by default."""
        from wordtide.change.methods.scorer import scorer_of
        from wordtide.change.timeline_verdicts import scores_of

        test = self.related(Drift, method="context")
        with watching():  # its notes are about a ranking, which is not shown
            row = scores_of(scorer_of(models, test.between(models, test.measuring)), [word])
        return row["stands_out"].any()

    def view(self, table: "Result") -> View:
        """One row for each group."""
        import polars as pl

        adopting = pl.col("slice") == pl.col("adopted_in")
        left = pl.col("left").str.replace(r"^.*?\s(.{0,30})$", "${1}")  # whole words
        right = pl.col("right").str.replace(r"^(.{0,30})\s.*", "${1}")
        shown = table.group_by(table.columns[1], maintain_order=True).agg(
            pl.col("uses").sum(),
            pl.col("lead", "p", "role", "adopted_in").first(),
            pl.col("year").filter(adopting).first(),
            pl.concat_str(left, "match", right).filter(adopting).first().alias("first later use"),
        )
        opening = {
            "later use": "Who took up the later use of",
            "new term": "Who took up",
            "sense": "Who took up",
        }
        title = f"{opening.get(table.facts['follows'], 'Who used')} {table['word'][0]}"
        if len(shown) < table.facts["groups"]:
            title += f" ({len(shown)} of {table.facts['groups']:,})"
        return View(without_blank_columns(shown), title)

    @classmethod
    def in_bundle(cls, article: Article) -> dict[str, Question]:
        return super().in_bundle(article) if article.by else {}


@declared
class SpreadFigure(Figure, Describing, TwoSlices):
    """The share of the later use, or else the frequency, in the groups that led and others."""

    name = "spread"

    word: Term
    by: GroupColumn = "author"
    events: Events = None

    def answer(self, models: "Models") -> "Chart":
        from wordtide import charts
        from wordtide.questions import captions, drawing

        table = self.related(Spread).answer(models)
        shown, events = drawing.over_time(models.corpus, table, self.events)
        draw = partial(
            charts.spread,
            shown,
            by=table.facts["by"],
            follows=table.facts["follows"],
            overall=table.facts["overall"],
            events=events,
        )
        return drawing.drawn(draw, table, self.width, captions.comparison(models.corpus, self))

    @classmethod
    def in_bundle(cls, article: Article) -> dict[str, Question]:
        return super().in_bundle(article) if article.by else {}
