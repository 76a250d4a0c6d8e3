"""The figures of Li, Tian and Wang (2021): Jaccard similarity over the whole vocabulary."""

from functools import partial
from typing import TYPE_CHECKING

from wordtide.questions.declaring import declared
from wordtide.questions.question import Figure
from wordtide.questions.shared_options import Measuring, Neighbours, TwoSlices

if TYPE_CHECKING:
    from wordtide.charts import Chart
    from wordtide.embed.models import Models


@declared
class DistributionFigure(Figure, TwoSlices):
    """How Jaccard similarity is distributed over the vocabulary."""

    name = "distribution"
    bundled = False

    k: Neighbours = 20

    def answer(self, models: "Models") -> "Chart":
        from wordtide import charts
        from wordtide.change import ranking
        from wordtide.change.methods.scorer import scorer_of
        from wordtide.questions import captions, drawing

        comparison = self.between(models, Measuring(method="jaccard", k=self.k).measuring)
        table = ranking.ranking(scorer_of(models, comparison))
        start, end = comparison.labels
        draw = partial(charts.distribution, table, start, end, self.k)
        return drawing.drawn(draw, table, self.width, captions.dating(models.corpus))


@declared
class KSensitivityFigure(Figure, TwoSlices):
    """How Jaccard similarity is distributed with 20, 30, 60 and 100 neighbours."""

    name = "k_sensitivity"
    bundled = False

    def answer(self, models: "Models") -> "Chart":
        from wordtide import charts
        from wordtide.change.methods import jaccard
        from wordtide.questions import captions, drawing

        start, end = models.corpus.pair(self.start, self.end)
        table = jaccard.sensitivity(models, start, end)
        draw = partial(charts.k_sensitivity, table, start, end)
        return drawing.drawn(draw, table, self.width, captions.dating(models.corpus))
