"""Fold sums: each slice's units are dealt into folds, and a word's contexts are summed in each.

Those of every word would be larger than the corpus. So one pass stores what takes the whole text
to find: each fold's style, which words can be tested, and the sums of the commonest words. The
sums of other words are made when they are asked for: of a few from their uses, of many in a pass.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import polars as pl

from wordtide.change.methods.context_test import rounding
from wordtide.change.methods.context_test.statistics import FOLDS, Sums
from wordtide.change.methods.context_test.term_sums import sums_of_uses
from wordtide.compare.comparison import Comparison
from wordtide.compare.thresholds import LEAST_UNITS, LEAST_USES
from wordtide.compare.units import by_slice, in_order
from wordtide.corpus.search.terms import Term, parse
from wordtide.corpus.tokens import token_places
from wordtide.embed.contexts.vocabulary_sums import WeightedSums
from wordtide.embed.contexts.word_features import WordFeatures
from wordtide.private_columns import TIME, UNIT, WEIGHT
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.notes_and_progress import progress
from wordtide.runtime.threads import workers
from wordtide.store.cache_keys import digest

Array = np.ndarray
T = TypeVar("T")

# A word's sums in a slice are stored if it has this many uses there, and this share of all tokens.
_COMMON_USES = 500
_COMMON_SHARE = 1e-5
_FROM_USES = 5  # words, whose uses are found sooner than Numba loads
_KEPT = 50  # words, whose sums are small enough to cache
_HELD = 80_000  # words times slices, whose sums are in memory at one time: about 200 MB
_BLOCK = 200  # words times slices, whose sums are unpacked at one time


@dataclass(frozen=True, eq=False)
class Folds:
    """The folds of a comparison's slices. A slice goes by its number, and a word by its row."""

    features: WordFeatures
    comparison: Comparison

    @cached_property
    def cache_key(self) -> str:
        return digest(self.features, self._units, self.comparison.places, self.slices)

    @cached_property
    def _units(self) -> pl.DataFrame:
        return token_places(self.comparison.weighted, TIME, UNIT, WEIGHT)

    @property
    def slices(self) -> int:
        return len(self.comparison.labels)

    @cached_property
    def _record(self) -> Array:
        return self.features.tokens.store.cached_array(_folds, self)

    @property
    def style(self) -> Array:
        """[slice, fold, dimension]: the mean context of all words, which is taken out of each."""
        return self._record["style"][0]

    @cached_property
    def testable(self) -> Array:
        """[slice, word]: whether it has enough uses, in enough folds."""
        words = len(self.features.pooled.words)
        return np.unpackbits(self._record["testable"][0], axis=1, count=words).view(bool)

    def shared(self, first: int, second: int) -> Array:
        """The words that two slices can both test, the commonest first."""
        return np.flatnonzero(self.testable[first] & self.testable[second])

    def of_term(self, term: Term) -> Sums:
        """Sums [slice, fold, dimension] and masses of a term that is no entry of the vocabulary."""
        sums, mass = sums_of_uses(self.features, self.comparison, term, self.comparison.weighted)
        sums -= mass[..., None] * self.style
        is_rare = self.comparison.uses_of(term) < LEAST_USES
        untestable = is_rare | (np.count_nonzero(mass, axis=1) < LEAST_UNITS)
        sums[untestable] = 0
        mass[untestable] = 0
        return sums.astype(np.float32), mass.astype(np.float32)

    def of_words(self, rows: Array) -> Sums:
        """Sums [word, slice, fold, dimension] and masses; 0 where a word cannot be tested."""
        return rounding.unpacked(self._cells(rows))

    def in_blocks(self, rows: Array, task: Callable[[Array, Array], T]) -> list[T]:
        """Run a task on the sums and masses of a few of the words at a time, in their order."""
        results: list[T] = []
        for some in _pieces(rows, _HELD // self.slices):
            blocks = _pieces(self._cells(some), _BLOCK // self.slices)
            with workers() as pool:
                results += pool.map(lambda cells: task(*rounding.unpacked(cells)), blocks)
        return results

    def _cells(self, rows: Array) -> Array:
        if len(rows) > _KEPT:
            return _word_sums(self, rows)
        return self.features.tokens.store.cached_array(_word_sums, self, rows)

    def read(self, wanted: list[Array], cells: list[Array]) -> None:
        """Fill each slice's `cells` [word, fold] for those `wanted` words that it can test."""
        lacking = self.copy_stored(wanted, cells)
        rows = [own[places] for own, places in zip(wanted, lacking, strict=True)]
        for time, fold, sums, mass in self.summed(rows, None):
            found = rounding.packed(sums[:-1], mass[rows[time]], self.style[time, fold])
            cells[time][lacking[time], fold] = found

    def copy_stored(self, wanted: list[Array], cells: list[Array]) -> list[Array]:
        """Fill in the commonest words. Returns, for each slice, the places that are left."""
        record = self._record
        lacking = []
        for time, rows in enumerate(wanted):
            start, end = record["edges"][0, time : time + 2]
            common = record["common"][0, start:end]
            is_testable = self.testable[time, rows]
            is_stored = is_testable & np.isin(rows, common)
            places = start + np.searchsorted(common, rows[is_stored])
            cells[time][is_stored] = record["cells"][0, places]
            lacking.append(np.flatnonzero(is_testable & ~is_stored))
        return lacking

    def summed(
        self, words: list[Array], others: list[Array] | None
    ) -> Iterator[tuple[int, int, Array, Array]]:
        """One pass over the text: each slice and fold, with what `WeightedSums` gives for it.

        Both lists have an array of rows for each slice. A slice that has none is not read.
        """
        times = [time for time, rows in enumerate(others or words) if len(rows)]
        if not times:
            return
        summing = WeightedSums(self.features)
        ordered = in_order(self._units).with_columns(fold=pl.col(UNIT) % FOLDS)
        dealt = ordered.partition_by(TIME, "fold", as_dict=True)
        folds = [(time, fold) for time in times for fold in range(FOLDS) if (time, fold) in dealt]

        def read(place: tuple[int, int]) -> tuple[int, int, Array, Array]:
            time, fold = place
            rest = others[time] if others else None
            return time, fold, *summing.of(dealt[place], words[time], rest)

        with workers() as pool, progress("Reading contexts", len(folds)) as advance:
            for found in pool.map(read, folds):
                yield found
                advance(1)


def _pieces(items: Array, most: int) -> list[Array]:
    return np.array_split(items, -(-len(items) // max(1, most)))


def _folds(folds: Folds) -> Array:
    """What is stored, as one record. `edges` say which of the `common` words are each slice's."""
    features = folds.features
    places = folds.comparison.places
    least = max(_COMMON_USES, _COMMON_SHARE * int(places["tokens"].sum()))
    frequent = []
    common = []
    for side in by_slice(places, folds.slices):
        uses = features.tokens.counts(side)[features.ids]
        frequent.append(np.flatnonzero(uses >= LEAST_USES))
        common.append(np.flatnonzero(uses >= least))
    edges = np.cumsum([0, *map(len, common)])
    words = len(features.ids)
    fields = [
        ("style", "f4", (folds.slices, FOLDS, features.width)),
        ("edges", "i8", (len(edges),)),
        ("common", "i8", (int(edges[-1]),)),
        ("cells", rounding.cell_type(features.width), (int(edges[-1]), FOLDS)),
        ("testable", "u1", (folds.slices, -(-words // 8))),
    ]
    record = np.zeros(1, fields)
    record["edges"] = edges
    record["common"] = np.concatenate(common)
    folds_with_uses = np.zeros((folds.slices, words), np.uint8)
    for time, fold, sums, mass in folds.summed(common, frequent):
        # What surrounds every word in a fold is its authors' style, not any word's meaning.
        style = (sums.sum(axis=0, dtype=float) / max(mass.sum(), 1)).astype(np.float32)
        record["style"][0, time, fold] = style
        cells = rounding.packed(sums[:-1], mass[common[time]], style)
        record["cells"][0, edges[time] : edges[time + 1], fold] = cells
        folds_with_uses[time] += mass > 0
    record["testable"] = np.packbits(folds_with_uses >= LEAST_UNITS, axis=1)
    return record


def _word_sums(folds: Folds, rows: Array) -> Array:
    """Cells [word, slice, fold]."""
    features, comparison = folds.features, folds.comparison
    cells = np.zeros((len(rows), folds.slices, FOLDS), rounding.cell_type(features.width))
    wanted = [rows] * folds.slices
    of_slices = [cells[:, time] for time in range(folds.slices)]
    terms = _as_terms(folds, rows)
    if terms is None:
        folds.read(wanted, of_slices)
        return cells
    lacking = folds.copy_stored(wanted, of_slices)
    for word, term in enumerate(terms):
        times = [time for time, places in enumerate(lacking) if word in places]
        if times:
            units = comparison.weighted.filter(pl.col(TIME).is_in(times))
            sums, mass = sums_of_uses(features, comparison, term, units)
            cells[word, times] = rounding.packed(sums[times], mass[times], folds.style[times])
    return cells


def _as_terms(folds: Folds, rows: Array) -> list[Term] | None:
    """The words as terms, if they are few and a search for each finds just that word."""
    if len(rows) > _FROM_USES:
        return None
    terms = []
    for word in folds.features.pooled.words.gather(rows):
        try:
            term = parse(folds.comparison.corpus, word)
        except WordtideError:
            return None
        if term.name != word or term.is_unspaced:
            return None
        terms.append(term)
    return terms
