"""Fold sums: each slice's contexts, added up once so that any two slices compare quickly."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import polars as pl

from wordtide.change.methods.context_test import statistics
from wordtide.compare.comparison import Comparison
from wordtide.compare.thresholds import LEAST_UNITS, LEAST_USES
from wordtide.compare.units import in_order
from wordtide.corpus.tokens import token_places
from wordtide.embed.contexts.vocabulary_sums import weighted_sums
from wordtide.embed.contexts.word_features import WordFeatures, features_of
from wordtide.embed.models import Models
from wordtide.embed.vectors import Vectors
from wordtide.private_columns import UNIT, WEIGHT
from wordtide.runtime.notes_and_progress import progress
from wordtide.runtime.threads import workers
from wordtide.store.cache_keys import key_of_call

T = TypeVar("T")
Sums = tuple[np.ndarray, np.ndarray]

FOLDS = 16
_BLOCK_CELLS = 2_000_000
_POOLED_FLIPS = 5_000_000


@dataclass(frozen=True, eq=False)
class Folds:
    """A slice's units dealt into folds, with each word's contexts summed in each fold."""

    cache_key: str  # that of `cells`, which are too large to read for it
    units: int
    rows: np.ndarray  # in the pooled model, of the words that are the columns of `cells`
    cells: np.ndarray  # [fold, word]: mass, and a sum stored as one byte a number and a scale

    @property
    def style(self) -> np.ndarray:
        """[fold, dimension]: the mean context that was taken out, which follows the last word."""
        return self.cells["sum"][:, -1] * self.cells["scale"][:, -1:]

    @cached_property
    def _spread(self) -> np.ndarray:
        return np.flatnonzero((self.cells["mass"][:, :-1] > 0).sum(axis=0) >= LEAST_UNITS)

    @cached_property
    def testable(self) -> np.ndarray:
        """The `rows` that have their uses in enough folds."""
        return self.rows[self._spread]

    def take(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Which `rows` are testable, and their sums [word, fold, dimension] and masses."""
        first, end = (np.searchsorted(self.testable, rows, side) for side in ("left", "right"))
        cells = self.cells[:, self._spread[first[first < end]]].T
        return first < end, cells["sum"] * cells["scale"][:, :, None], cells["mass"]


def folds_of(models: Models, comparison: Comparison) -> list[Folds]:
    features = features_of(models)
    _ = features.sides  # once, before the threads need it
    units = {label: comparison.units(label) for label in comparison.labels}

    def folds(label: str) -> Folds:
        documents = token_places(units[label], UNIT, WEIGHT)
        rows = _frequent(features, comparison.counts(label))
        cells = models.store.cached_stack(_folds, features, documents, rows, layers=FOLDS)
        key = key_of_call(_folds, features, documents, rows)
        return Folds(key, documents[UNIT].n_unique(), rows, cells)

    found = []
    with workers() as pool, progress("Reading contexts", len(units)) as advance:
        for one in pool.map(folds, comparison.labels):
            found.append(one)
            advance(1)
    return found


def _frequent(features: WordFeatures, uses: np.ndarray) -> np.ndarray:
    rows = features.row_of[np.flatnonzero(uses >= LEAST_USES)]
    return np.sort(rows[rows >= 0])


def _folds(
    features: WordFeatures, documents: pl.DataFrame, rows: np.ndarray
) -> Iterator[np.ndarray]:
    from wordtide.change.methods.context_test.compress_sums import pack

    ordered = in_order(documents)
    folds = (ordered.filter(pl.col(UNIT) % FOLDS == fold) for fold in range(FOLDS))
    for sums, mass in weighted_sums(features, rows, folds):
        cells = np.empty(len(sums), [("mass", "f4"), ("scale", "f4"), ("sum", "i1", sums.shape[1])])
        cells["mass"] = mass
        pack(sums, mass, cells["sum"], cells["scale"])
        yield cells


@dataclass(frozen=True, eq=False)
class SliceSums:
    """The fold sums of several slices, from which the test's cached results are computed."""

    folds: list[Folds]
    labels: list[str]
    pooled: Vectors
    seed: int

    @cached_property
    def rows(self) -> np.ndarray:
        """The words that are testable in at least two of the slices."""
        rows = np.concatenate([folds.testable for folds in self.folds])
        return np.flatnonzero(np.bincount(rows) >= 2)

    @property
    def words(self) -> pl.Series:
        return self.pooled.words.gather(self.rows).alias("word")

    def signs(self) -> np.ndarray:
        """The flips of all the words are pooled, so a large vocabulary needs fewer of each."""
        flips = int(np.clip(_POOLED_FLIPS // len(self.rows), 100, 2000))
        return statistics.random_signs(FOLDS, flips, self.seed)

    def in_blocks(self, task: Callable[[np.ndarray, np.ndarray], T]) -> list[T]:
        """Run a task on the sums and masses of a few of the `rows` at a time."""
        cells = len(self.folds) * FOLDS * self.folds[0].cells["sum"].shape[2]
        blocks = np.array_split(self.rows, -(-len(self.rows) // max(16, _BLOCK_CELLS // cells)))
        with workers() as pool:
            return list(pool.map(lambda some: task(*self.take(some)), blocks))

    def take(self, rows: np.ndarray) -> Sums:
        """Sums and masses [word, slice, fold]; 0 in a slice where a word cannot be tested."""
        shape = len(rows), len(self.folds), FOLDS
        sums = np.zeros((*shape, self.folds[0].cells["sum"].shape[2]), np.float32)
        mass = np.zeros(shape, np.float32)
        for n, one in enumerate(self.folds):
            held, found, weights = one.take(rows)
            sums[held, n], mass[held, n] = found, weights
        return sums, mass
