"""`study.plot`: each figure as a table of the study's, handed to its chart."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from wordtide import charts
from wordtide.argument_types import Concepts, Events, Label, Where, Words
from wordtide.change import ranking, timeline
from wordtide.change.methods import jaccard
from wordtide.change.methods.scorer import Scorer, scorer_of
from wordtide.compare import balance_summary
from wordtide.compare.comparison import Comparison
from wordtide.concepts import cfidf
from wordtide.concepts.lexicon import ConceptOptions, Lexicon
from wordtide.corpus.columns.selection import column, names
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search.terms import term
from wordtide.corpus.slices.events import placed
from wordtide.corpus.slices.periods import span_name
from wordtide.embed.encoder.use_vectors import UseEncoder
from wordtide.embed.models import Models
from wordtide.embed.term_vectors import vectors_with
from wordtide.options import FIGURE_ENDINGS, Comparing, Measuring, taking
from wordtide.output import table_files
from wordtide.questions import captions
from wordtide.runtime.blas_threads import repeatable
from wordtide.runtime.errors import NotFoundError, WordtideError, choice
from wordtide.runtime.wording import counted, listing
from wordtide.senses import sense_shares
from wordtide.usage import association, collocates, neighbors, spread, word_map


@repeatable
class Plots:
    """Every method returns an Altair chart, which shows in a notebook and has `.save(path)`.

    `width`, such as "85mm", lays a figure out for print at that width.
    """

    def __init__(self, current: Callable[[], Models]) -> None:
        self._current = current

    @property
    def _models(self) -> Models:
        return self._current()

    @property
    def _corpus(self) -> Corpus:
        return self._models.corpus

    def distribution(
        self, start: Label = None, end: Label = None, *, k: int = 20, width: str | None = None
    ) -> charts.Chart:
        """How Jaccard similarity is distributed over the vocabulary."""
        scorer = self._scorer(start, end, {"method": "jaccard", "k": k})
        return self._draw(
            charts.distribution, ranking.ranking(scorer), *scorer.labels, k, width=width
        )

    def k_sensitivity(
        self, start: Label = None, end: Label = None, *, width: str | None = None
    ) -> charts.Chart:
        """The same for 20, 30, 60 and 100 neighbours."""
        pair = self._corpus.pair(start, end)
        table = jaccard.sensitivity(self._models, *pair)
        return self._draw(charts.k_sensitivity, table, *pair, width=width)

    @taking(Measuring)
    def timeline(
        self,
        *words: str,
        by: str | None = None,
        events: Events = None,
        width: str | None = None,
        **options: Unpack[Measuring],
    ) -> charts.Chart:
        """Change and frequency through the slices. `events` is a table of years and labels."""
        table = timeline.timeline(self._models, words, by, options)
        return self._over_time(
            charts.timeline,
            table,
            table.facts["method"],
            events,
            captions.kept(options, table.facts["by"]),
            width,
        )

    def neighbors(
        self, word: str, *slices: Label, k: int = 20, width: str | None = None
    ) -> charts.Chart:
        """The word's neighbours in two slices; given more, the first against each later one."""
        labels = self._labels(slices)
        word = term(self._corpus, word).name
        for label in labels:
            if word not in vectors_with(self._models, label, word).words:
                raise self._models.too_rare(word, label)
        table = neighbors.neighbors(self._models, word, [*labels], k)
        return self._draw(
            charts.neighbors, table, notes=["Some differ even where nothing changed."], width=width
        )

    @taking(Measuring)
    def drift(
        self, start: Label = None, end: Label = None, *, top: int = 15, all: bool = False,
        min_count: int = 0, only_significant: bool = False, width: str | None = None,
        **options: Unpack[Measuring],
    ) -> charts.Chart:  # fmt: skip
        """Every word's score against its frequency, with the `top` words labelled."""
        scorer = self._scorer(start, end, options)
        table = ranking.sifted(ranking.ranking(scorer, everything=all), min_count, only_significant)
        hidden = ["Names and other flagged words are left out."] * (scorer.method.flags and not all)
        hidden += captions.kept(options)
        hidden += [f"Only words with {min_count:,} uses or more in each slice."] * bool(min_count)
        hidden += ["Only changes that are more than chance."] * only_significant
        return self._draw(
            charts.drift, table, *scorer.labels, scorer.name, top, notes=hidden, width=width
        )

    @taking(Comparing)
    def balance(
        self, start: Label = None, end: Label = None, *, width: str | None = None,
        **options: Unpack[Comparing],
    ) -> charts.Chart:  # fmt: skip
        """Where two slices lie on each axis of style, before and after balancing."""
        comparison = Comparison.between(self._corpus, start, end, options)
        table = balance_summary.places(comparison)
        return self._draw(
            charts.balance, table, comparison.balance.by, comparison.unit, width=width
        )

    def map(self, word: str, *slices: Label, k: int = 6, width: str | None = None) -> charts.Chart:
        """The word's path among its `k` nearest neighbours in each slice."""
        labels = self._labels(slices) if slices else self._models.slices()
        table = word_map.word_map(self._models, term(self._corpus, word).name, labels, k)
        return self._draw(charts.word_map, table, self._corpus.in_sequence, width=width)

    def senses(
        self,
        word: str,
        *,
        encoder: str | None = None,
        device: str = "auto",
        width: str | None = None,
    ) -> charts.Chart:
        """The share of each sense in each slice."""
        self._corpus.require_slices(1)
        reader, seed = UseEncoder(self._corpus, encoder, device), self._models.settings.seed
        table = sense_shares.senses(reader, term(self._corpus, word), seed)
        return self._draw(charts.senses, table, self._corpus.in_sequence, width=width)

    @taking(Comparing)
    def collocates(
        self, word: str, start: Label = None, end: Label = None, *, window: int = 5,
        side: str = "both", min_count: int = 3, top: int | None = None, width: str | None = None,
        **options: Unpack[Comparing],
    ) -> charts.Chart:  # fmt: skip
        """The `top` collocates of each slice or, given `start` or `end`, that rose and fell."""
        near, two = collocates.Window(window, side), start is not None or end is not None
        top = top or (10 if two else max(2, min(20, 30 // max(1, len(self._corpus.slices)))))
        table = collocates.collocates(
            self._corpus, word, start, end, near, min_count, top if two else None, options
        )
        if table.is_empty():
            raise NotFoundError(f'No word stands beside "{word}" {counted(min_count, "time")}.')
        draw = partial(self._draw, notes=[f"Within {near}.", *captions.kept(options)], width=width)
        return draw(charts.collocate_changes, table) if two else draw(charts.collocates, table, top)

    @taking(Comparing)
    def associate(
        self, *words: str, toward: Words, against: Words = None, by: str | None = None,
        events: Events = None, width: str | None = None, **options: Unpack[Comparing],
    ) -> charts.Chart:  # fmt: skip
        """Each term's association through the slices, with 95% intervals."""
        table = association.associate(self._models, words, toward, against, by, options)
        poles = table.facts["poles"]
        return self._over_time(
            charts.association,
            table,
            poles,
            events,
            captions.kept(options, table.facts["by"]),
            width,
        )

    @taking(Comparing)
    def spread(
        self, word: str, start: Label = None, end: Label = None, *, by: str = "author",
        events: Events = None, width: str | None = None, **options: Unpack[Comparing],
    ) -> charts.Chart:  # fmt: skip
        """The share of the later use through the slices, in the groups that led and others."""
        table = spread.spread(self._models, word, by, start, end, options)
        about = table.facts["by"], table.facts["new"], list(table.facts["overall"].values())
        return self._over_time(charts.spread, table, about, events, captions.kept(options), width)

    def ternary(
        self, concepts: Concepts, *, by: str | Sequence[str] | None = None,
        color: str | None = None, where: Where = None, idf: str = "auto",
        width: str | None = None, **options: Unpack[ConceptOptions],
    ) -> charts.Chart:  # fmt: skip
        """Each document or group among three concepts. By slice, it is a path through time."""
        lexicon = Lexicon(self._models, concepts, options)
        if len(lexicon.concepts) != 3:
            raise WordtideError(
                f"A ternary plot takes three concepts, not {len(lexicon.concepts)}.\n"
                "For any other number, draw a heat map: plot concepts."
            )
        tally = cfidf.tally(lexicon, where, idf)
        if low := [
            name for name, weight in zip(tally.names, tally.idf, strict=True) if weight <= 0
        ]:
            raise WordtideError(
                f"The idf of {listing(low)} is zero or less, so points cannot be placed.",
                advice=cfidf.remedy(tally.basis),
                about="concepts",
            )
        color = color and column(tally.documents, color)
        table, unit = cfidf.points(tally, names(by), color)
        order = self._corpus.slices["slice"].to_list() if color == "slice" else None
        path = unit == "slice" and self._corpus.in_sequence
        notes = captions.thin(table, unit) + captions.scoring(tally, lexicon, where)
        draw = partial(self._draw, notes=notes, dated="slice" in (unit, color), width=width)
        return draw(charts.ternary, table, unit, color, order, path)

    def concepts(
        self, concepts: Concepts, *, by: str | Sequence[str] | None = None, where: Where = None,
        idf: str = "auto", width: str | None = None, **options: Unpack[ConceptOptions],
    ) -> charts.Chart:  # fmt: skip
        """A heat map of documents or groups against any number of concepts."""
        lexicon = Lexicon(self._models, concepts, options)
        tally = cfidf.tally(lexicon, where, idf)
        table, unit = cfidf.points(tally, names(by), None)
        notes = captions.thin(table, unit) + captions.scoring(tally, lexicon, where)
        return self._draw(
            charts.concept_heatmap, table, unit, notes=notes, dated=unit == "slice", width=width
        )

    def trend(
        self, concepts: Concepts, *, by: str | None = None, where: Where = None, idf: str = "auto",
        unit: str | None = None, events: Events = None, width: str | None = None,
        **options: Unpack[ConceptOptions],
    ) -> charts.Chart:  # fmt: skip
        """Each concept by slice, with 95% intervals. With `by`, it has a line for each group."""
        lexicon = Lexicon(self._models, concepts, options)
        tally = cfidf.tally(lexicon, where, idf)
        groups = [column(tally.documents, name) for name in names(by)]
        if len(groups := [name for name in groups if name != "slice"]) > 1:
            raise WordtideError(f"A trend follows one column, not {listing(groups)}.\nGive one.")
        by = groups[0] if groups else None
        table = cfidf.trend(tally, by, unit)
        notes = captions.scoring(tally, lexicon, where)
        draw = partial(charts.trend, by=by)
        return self._over_time(draw, table, table.facts["unit"], events, notes, width)

    def table(self, chart: charts.Chart) -> pl.DataFrame:
        """The numbers that one of these charts was drawn from."""
        if "_table" not in chart.__dict__:
            raise WordtideError(
                "A changed copy of a chart has no table.\nGive the chart as study.plot made it."
            )
        return chart.__dict__["_table"]

    def save(self, chart: charts.Chart, path: str | os.PathLike[str]) -> None:
        """Write .svg, .png, .pdf, an .html page that works offline, or numbers: .csv, .xlsx."""
        path = Path(path).expanduser()
        ending = choice(f"The ending of {path.name}", path.suffix.lower(), FIGURE_ENDINGS)
        if ending in (".csv", ".xlsx"):
            return table_files.save(self.table(chart), path)
        return charts.save(chart, path)

    def _scorer(self, start: Label, end: Label, options: Measuring) -> Scorer:
        return scorer_of(self._models, Comparison.between(self._corpus, start, end, options))

    def _labels(self, slices: Sequence[Label]) -> list[str]:
        """At least two slices. The first and the last stand in for any that are missing."""
        if len(slices) > 2:
            return list(dict.fromkeys(self._corpus.label(str(name)) for name in slices))
        return list(self._corpus.pair(*[*slices, None, None][:2]))

    def _over_time(
        self, draw: Callable[..., charts.Chart], table: pl.DataFrame, kind: object, events: Events,
        notes: Sequence[str], width: str | None,
    ) -> charts.Chart:  # fmt: skip
        """Slices that are not periods are not joined, and 1925 is named 1925–1949 if it is that."""
        slices = self._corpus.slices.filter(pl.col("slice").is_in(table["slice"].implode()))
        marks = None if events is None else placed(events, slices)
        shown = _in_series(table, slices["slice"])
        shown = shown.with_columns(joined=pl.lit(self._corpus.in_sequence), slice_id="slice")
        if isinstance(every := self._corpus.slicing.every, int) and every > 1:
            spans = {x: span_name(a, b - 1).replace("-", "–") for x, a, b, *_ in slices.rows()}
            shown = shown.with_columns(pl.col("^(slice|changed_in)$").replace(spans))
        return self._draw(
            lambda _, **more: draw(shown, kind, marks, **more), table, notes=notes, width=width
        )

    def _draw(
        self, draw: Callable[..., charts.Chart], table: pl.DataFrame, *arguments: Any,
        width: str | None, notes: Sequence[str] = (), dated: bool = True,
    ) -> charts.Chart:  # fmt: skip
        if dated and self._corpus.estimated and not self._corpus.slicing.by:
            notes = [*notes, "Years are estimated from the authors’ lives."]
        caption = [" ".join(notes)] if notes else []
        chart = charts.fit(lambda: draw(table, *arguments, caption=caption), width)
        chart = charts.keeping_its_width(chart) if width else chart
        # Through __dict__, since Altair would take an attribute for part of the chart.
        chart.__dict__.update(_table=table, _repr_mimebundle_=partial(charts.for_notebook, chart))
        return chart


def _in_series(table: pl.DataFrame, slices: pl.Series) -> pl.DataFrame:
    """Add `series`, which names a term's or a group's line, and `place`, its slice's."""
    if "word" not in table.columns or "cfidf" in table.columns:
        return table
    names = [table.columns[1]] if getattr(table, "facts", {}).get("by") else []
    names = ["word", *names] if not names or table["word"].n_unique() > 1 else names
    place = pl.col("slice").replace_strict(
        slices, range(len(slices)), default=0, return_dtype=pl.Int64
    )
    return table.with_columns(series=pl.concat_str(names, separator=", "), place=place)
