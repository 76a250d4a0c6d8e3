"""The words that are used like a term: as a table, a graph and a map."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated

from wordtide.argument_types import Label
from wordtide.questions.declaring import Parameter, declared
from wordtide.questions.publishing_options import Article
from wordtide.questions.question import Figure, Question, Table, View
from wordtide.questions.shared_options import Neighbours, Term

if TYPE_CHECKING:
    import polars as pl

    from wordtide.charts import Chart
    from wordtide.corpus.corpus import Corpus
    from wordtide.embed.models import Models

SomeSlices = Annotated[
    Sequence[Label], Parameter("The slices to show.", "SLICE...", typed=list[str], argument=True)
]


@declared
class Neighbors(Table):
    """List the words that are used like a term, in each slice."""

    name = "neighbors"
    called = "Neighbours"
    purpose = "Read"
    example = "energy --k 8"
    columns = ("word", "slice", "rank", "neighbor", "similarity")

    word: Term
    slice: Annotated[
        Label | Sequence[str | int], Parameter("Only this slice.", "SLICE", typed=list[str])
    ] = None
    k: Neighbours = 20

    def answer(self, models: "Models") -> "pl.DataFrame":
        from wordtide.usage import neighbors

        return neighbors.table(models, self.word, self.slice, self.k)

    def view(self, table: "pl.DataFrame") -> View:
        import polars as pl

        cosine = pl.col("similarity").map_elements("{:.2f}".format, pl.String)
        cells = table.select(
            pl.col("slice").fill_null("all"),
            pl.col("rank").alias(""),
            cell=pl.format("{} {}", "neighbor", cosine),
        )
        shown = cells.pivot("slice", index="", values="cell")
        return View(shown, f"Neighbours of {table['word'][0]}, with cosines")

    @classmethod
    def in_bundle(cls, article: Article) -> dict[str, Question]:
        return {cls.name: cls(word=article.term)}


@declared
class NeighborsFigure(Figure):
    """The word's neighbours in two slices; given more, the first against each later one."""

    name = "neighbors"

    word: Term
    slices: SomeSlices = ()
    k: Neighbours = 20

    def answer(self, models: "Models") -> "Chart":
        from wordtide import charts
        from wordtide.corpus.search.terms import term
        from wordtide.embed.term_vectors import vectors_with
        from wordtide.questions import captions, drawing
        from wordtide.usage.neighbors import neighbors

        labels = _two_or_more(models.corpus, self.slices)
        word = term(models.corpus, self.word).name
        for label in labels:
            if word not in vectors_with(models, label, word).words:
                raise models.too_rare(word, label)
        table = neighbors(models, word, [*labels], self.k)
        notes = ["Some differ even where nothing changed.", *captions.dating(models.corpus)]
        return drawing.drawn(partial(charts.neighbors, table), table, self.width, notes)

    @classmethod
    def in_bundle(cls, article: Article) -> dict[str, Question]:
        slices = [article.start, article.end]
        return {cls.name: cls(word=article.term, slices=slices, width=article.width)}


@declared
class MapFigure(Figure):
    """The word's path among its `k` nearest neighbours in each slice."""

    name = "map"
    bundled = False

    word: Term
    slices: SomeSlices = ()
    k: Neighbours = 6

    def answer(self, models: "Models") -> "Chart":
        from wordtide import charts
        from wordtide.corpus.search.terms import term
        from wordtide.questions import captions, drawing
        from wordtide.usage.word_map import word_map

        corpus = models.corpus
        labels = _two_or_more(corpus, self.slices) if self.slices else models.slices()
        table = word_map(models, term(corpus, self.word).name, labels, self.k)
        draw = partial(charts.word_map, table, corpus.in_sequence)
        return drawing.drawn(draw, table, self.width, captions.dating(corpus))


def _two_or_more(corpus: "Corpus", slices: Sequence[Label]) -> list[str]:
    """The first and the last slice stand in for any that are missing."""
    if len(slices) > 2:
        return list(dict.fromkeys(corpus.label(str(name)) for name in slices))
    start, end, *_ = *slices, None, None
    return list(corpus.pair(start, end))
