"""A term's senses, and their shares in each slice."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

from wordtide.questions.declaring import Parameter, declared
from wordtide.questions.question import Figure, Table, View
from wordtide.questions.shared_options import (
    TERM_HELP,
    Encoding,
    Events,
    Expanding,
    Groups,
    OptionalConcepts,
    Unit,
    Where,
    warn_if_given,
)
from wordtide.questions.usage.label import Labelling
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Command, Message, Option
from wordtide.runtime.notes_and_progress import note
from wordtide.runtime.wording import counted, plural

if TYPE_CHECKING:
    from wordtide.charts import Chart
    from wordtide.corpus.labels.reading import Labels
    from wordtide.embed.models import Models
    from wordtide.output.result import Result


@declared
class _OfSenses(Encoding, Expanding):
    """What the table and the figure both take."""

    word: Annotated[str, Parameter(f"{TERM_HELP} Or the name of a concept.", "TERM", argument=True)]
    by: Groups = None
    where: Where = None
    unit: Unit = None
    contextual: Annotated[
        bool,
        Parameter(
            "Learn the labels with an encoder too. It takes a minute or more.", in_routes=False
        ),
    ] = False
    concepts: OptionalConcepts = None


@declared
class Senses(Table, _OfSenses):
    """Measure each labelled sense, slice by slice."""

    name = "senses"
    counts_copies = True
    purpose = "Measure"
    example = "energy"
    columns = ("word", "sense", "label", "slice", "uses", "share")
    bundled = False

    @property
    def is_slow(self) -> bool:
        return True

    def answer(self, models: "Models") -> "Result":
        from wordtide.senses.suggestions import has_senses

        labels = self.labels(models)
        return self._shares(models, labels) if has_senses(labels) else self._groups(models, labels)

    def labels(self, models: "Models") -> "Labels":
        from wordtide.corpus.labels.reading import labels_of

        labelling = self.related(Expanding).related(
            Labelling, word=self.word, concepts=self.concepts
        )
        return labels_of(labelling.subject(models))

    def _shares(self, models: "Models", labels: "Labels") -> "Result":
        from wordtide.compare.comparison import Comparison
        from wordtide.embed.encoder.use_vectors import UseEncoder
        from wordtide.senses import sense_shares
        from wordtide.senses.precision import describe_errors
        from wordtide.senses.suggestions import suggest

        # Samples are drawn from every use, so the shares are of every use.
        comparison = Comparison.of_any(
            models.corpus, {"where": self.where, "unit": self.unit}, with_copies=True
        )
        encoder = UseEncoder(models.corpus, self.encoder, self.device) if self.contextual else None
        if not encoder:
            warn_if_given(self, ["encoder", "device"], Message("without ", Option("contextual")))
        found = suggest(models, labels, encoder)
        table = sense_shares.shares(found, comparison, self.by, models.settings.seed)
        sense_shares.describe(table, found)
        if labels.subject.kind == "concept":
            describe_errors(labels)
        if not encoder and not models.has(None):
            note("With no model of the whole corpus to learn from, the labels stand alone.")
        return table

    def _groups(self, models: "Models", labels: "Labels") -> "Result":
        from wordtide.corpus.search.terms import term
        from wordtide.embed.encoder.use_vectors import UseEncoder
        from wordtide.output.result import Result
        from wordtide.senses.like_uses import like_uses

        corpus, lacking = models.corpus, f'No use of "{labels.subject.name}" has a sense yet.'
        draw = Command("wordtide label", corpus.store.name, "TERM", Option("sample", 60))
        if self.by or labels.subject.kind == "concept":
            raise WordtideError(lacking, advice=Message("Label a sample: ", draw))
        warn_if_given(self, ["unit", "contextual"], "without labels")
        encoder = UseEncoder(corpus, self.encoder, self.device)
        try:
            table = like_uses(encoder, term(corpus, self.word), self.where, models.settings.seed)
        except WordtideError as error:
            if error.about != "extra":
                raise
            advice = Message(error.advice, "\nOr label a sample, which needs no extra: ", draw)
            cause = Message(lacking, " ", error.cause)
            raise WordtideError(cause, advice=advice, about="extra", extra=error.extra) from error
        return Result.of(table, encoder=encoder.model, lens=encoder.lens is not None)

    def view(self, table: "Result") -> View:
        import polars as pl

        passage = "left", "match", "right"
        if "labelled" not in table.columns:
            shown = table.select("sense", "label", "slice", "uses", "share", *passage)
            return View(shown.rename({"sense": "group"}), "Groups of like uses")
        percent = pl.col("share", "low", "high").map_elements("{:.0%}".format, pl.String)
        groups = [table.columns[1]] if table.facts["by"] else []
        shown = table.select(*groups, "label", "slice", percent, "labelled", *passage)
        return View(shown, _title(table))


@declared
class SensesFigure(Figure, _OfSenses):
    """The share of each sense in each slice."""

    name = "senses"
    counts_copies = True
    bundled = False

    events: Events = None
    unquoted: Annotated[bool, Parameter("Leave the quotations out of a figure of senses.")] = False

    @property
    def is_slow(self) -> bool:
        return True

    def answer(self, models: "Models") -> "Chart":
        from wordtide import charts
        from wordtide.questions import captions, drawing

        corpus = models.corpus
        corpus.require_slices(1)
        table = self.related(Senses).answer(models)
        notes = captions.filtering(self.where) + captions.dating(corpus)
        if "labelled" not in table.columns:
            warn_if_given(self, ["events", "unquoted"], "without labels")
            shown, _ = drawing.over_time(corpus, table, None)
            return drawing.drawn(partial(charts.senses, shown), table, self.width, notes)
        if not table.facts["sample"]:
            raise WordtideError(
                "There are no shares to draw.", advice="Label a random sample of the uses."
            )
        shown, events = drawing.over_time(corpus, table, self.events)
        draw = partial(
            charts.sense_shares,
            shown,
            _title(table),
            events,
            by=self.by,
            quotations=not self.unquoted,
        )
        return drawing.drawn(draw, table, self.width, [_method(table), *notes])


def _title(table: "Result") -> str:
    if table.facts["kind"] == "concept":
        return f"Right and wrong hits of the concept “{table['word'][0]}”"
    return f"Senses of “{table['word'][0]}”"


def _method(table: "Result") -> str:
    facts = table.facts
    text = f"From a random sample of {facts['sample']:,} of {counted(facts['uses'], 'use')}"
    if facts["accuracy"] is not None:
        text += f", and a classifier that is right on {facts['accuracy']:.0%} of unseen labels"
    text += f". Bars are 95% intervals, over labels and {plural(facts['unit'])}."
    if 0 in table.drop_nulls("share")["labelled"]:
        text += " A mark is hollow where no use in the sample has that sense."
    return text


class QuickSenses(Senses):
    """For a page that knows the term to have labels, so that no encoder is needed."""

    @property
    def is_slow(self) -> bool:
        return False


class QuickSensesFigure(SensesFigure):
    """The figure of `QuickSenses`."""

    @property
    def is_slow(self) -> bool:
        return False
