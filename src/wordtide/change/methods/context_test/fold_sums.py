"""Fold sums: each slice's contexts, added up once so that any two slices compare quickly."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np
import polars as pl

from wordtide.compare.balance import NONE
from wordtide.compare.comparison import Comparison
from wordtide.compare.units import in_order, units_key
from wordtide.embed.contexts.word_features import REACH, contexts_of, sides_of
from wordtide.embed.models import Models
from wordtide.runtime.feedback import progress
from wordtide.runtime.threads import workers
from wordtide.store import fingerprint

FOLDS = 16
_MAPPED = 64  # shards at one time
LEAST_USES, LEAST_FOLDS = 20, 4  # for a word to be tested in a slice


@dataclass(frozen=True, eq=False)
class Folds:
    """A slice's units dealt into folds, with each word's contexts summed in each fold."""

    key: str
    units: int
    rows: np.ndarray  # in the pooled model, of the words that are the columns of `cells`
    cells: np.ndarray  # [fold, word]: mass, and a sum stored as one byte a number and a scale
    sides: np.ndarray  # the vectors that stood for the words just before and after

    @property
    def style(self) -> np.ndarray:
        """[fold, dimension]: the mean context that was taken out, which follows the last word."""
        return self.cells["sum"][:, -1] * self.cells["scale"][:, -1:]

    @cached_property
    def _spread(self) -> np.ndarray:
        return np.flatnonzero((self.cells["mass"][:, :-1] > 0).sum(axis=0) >= LEAST_FOLDS)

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
    plain = comparison.balance.by == NONE
    sides = sides_of(models, plain)  # once, before the threads need it
    units = {label: comparison.units(label) for label in comparison.labels}

    def folds(label: str) -> Folds:
        documents, rows = units[label], _frequent(models, comparison.counts(label))
        key = fingerprint(models.get(None).key, plain, units_key(documents))
        build = partial(_sum, models, plain, documents, rows)
        cells = models.store.keyed_stack("folds", key, FOLDS, build)
        return Folds(key, documents["_unit"].n_unique(), rows, cells, sides)

    found = []
    with workers() as pool, progress("Reading contexts", len(units)) as advance:
        for one in pool.map(folds, comparison.labels):
            found.append(one)
            advance(1)
    return found


def _frequent(models: Models, uses: np.ndarray) -> np.ndarray:
    rows = contexts_of(models).row_of[np.flatnonzero(uses >= LEAST_USES)]
    return np.sort(rows[rows >= 0])


@lru_cache(maxsize=1)
def _views(models: Models, plain: bool) -> list[np.ndarray]:
    """The vectors of a use's topic and of its two sides, as the kernel takes them."""
    from wordtide.embed.word2vec.simd import matrix

    vectors = [contexts_of(models).topic, *sides_of(models, plain)]
    views = [matrix(*x.shape) for x in vectors]
    for view, values in zip(views, vectors, strict=True):
        view["values"] = values
    return views


def _sum(
    models: Models, plain: bool, documents: pl.DataFrame, words: np.ndarray
) -> Iterator[np.ndarray]:
    from wordtide.change.methods.context_test.kernel import add_units, known, pack
    from wordtide.embed.word2vec.simd import matrix

    contexts, views, size = contexts_of(models), _views(models, plain), len(words) + 1
    slots = np.full(len(contexts.topic), -1, np.int32)
    slots[words] = np.arange(len(words))
    parts = [matrix(size, view["values"].shape[1]) for view in views]
    sums = np.empty((size, sum(part["values"].shape[1] for part in parts)), np.float32)
    cells = np.empty(size, [("mass", "f4"), ("scale", "f4"), ("sum", "i1", sums.shape[1])])
    ordered = in_order(documents)
    shard = lru_cache(_MAPPED)(partial(models.corpus.shard, part="entries"))
    for fold in range(FOLDS):
        some = ordered.filter(pl.col("_unit") % FOLDS == fold)
        rows, ends = np.empty(int(some["tokens"].sum()), np.int32), [0]
        for name, start, n in some.select("_shard", "_start", "tokens").iter_rows():
            ends.append(known(shard(name)[start : start + n], contexts.row_of, rows, ends[-1]))
        spans = np.c_[ends[:-1], ends[1:], some["_unit"]].astype(np.int64, order="C")
        weights, mass = np.array(some["_weight"], np.float32), np.zeros(size)
        for part in parts:
            part.view(np.uint8).fill(0)
        add_units(rows, spans, weights, slots, REACH, *views, mass, *parts)
        np.concatenate([part["values"] for part in parts], axis=1, out=sums)
        cells["mass"] = mass
        pack(sums, mass, cells["sum"], cells["scale"])
        yield cells
