"""A term's senses, and their shares in each slice."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from wordtide.questions.options import Encoding, Term
from wordtide.questions.question import Figure, Table, View

if TYPE_CHECKING:
    import polars as pl

    from wordtide.charts import Chart
    from wordtide.embed.models import Models


@dataclass(frozen=True, kw_only=True)
class Senses(Table, Encoding):
    """Cluster a term's uses into senses, with their shares by slice."""

    name = "senses"
    purpose = "Follow a word or a phrase"
    example = "energy"
    columns = ("word", "sense", "label", "slice", "uses", "share")
    bundled = False

    word: Term

    @property
    def is_slow(self) -> bool:
        return True

    def answer(self, models: "Models") -> "pl.DataFrame":
        from wordtide.corpus.search.terms import term
        from wordtide.embed.encoder.use_vectors import UseEncoder
        from wordtide.output.result import Result
        from wordtide.senses.sense_shares import senses

        encoder = UseEncoder(models.corpus, self.encoder, self.device)
        return Result(senses(encoder, term(models.corpus, self.word), models.settings.seed))

    def view(self, table: "pl.DataFrame") -> View:
        passage = "left", "match", "right"
        return View(table.select("sense", "label", "slice", "uses", "share", *passage))


@dataclass(frozen=True, kw_only=True)
class SensesFigure(Figure, Encoding):
    """The share of each sense in each slice."""

    name = "senses"
    bundled = False

    word: Term

    @property
    def is_slow(self) -> bool:
        return True

    def answer(self, models: "Models") -> "Chart":
        from wordtide import charts
        from wordtide.questions import captions, drawing

        models.corpus.require_slices(1)
        table = self.related(Senses).answer(models)
        draw = partial(charts.senses, table, models.corpus.in_sequence)
        return drawing.drawn(draw, table, self.width, captions.dating(models.corpus))
