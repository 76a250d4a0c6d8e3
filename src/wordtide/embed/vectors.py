"""Word vectors and their nearest neighbours."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from wordtide.corpus.tokenizing.tokenizer import places
from wordtide.runtime.threads import workers
from wordtide.store import StoredFile

_BLOCK_CELLS = 4_000_000  # similarities that a thread holds at one time
_GROUP = 16
_COMMON = 1e-3  # a word that is this share of the text weighs half as much as a rare one


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1; a row of zeros stays as it is."""
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors))[..., None], 1e-30)


@dataclass(frozen=True)
class StoredValues:
    """A model's vectors on disk. Many answers need only its words, and what is in the cache."""

    file: StoredFile
    shape: tuple[int, int]


@dataclass(frozen=True, eq=False)
class Vectors:
    words: pl.Series  # most frequent first
    source: np.ndarray | StoredValues
    counts: np.ndarray
    stored_as: str | None = None  # a digest of their model's recipe and of its file's checksum

    @property
    def cache_key(self) -> object:
        return self.stored_as or [self.words, self.values, self.counts]

    @property
    def dim(self) -> int:
        return self.source.shape[1]

    @cached_property
    def values(self) -> np.ndarray:
        """A copy of stored ones, since Windows cannot replace a file while it is mapped."""
        if isinstance(self.source, StoredValues):
            return np.array(self.source.file.array())
        return self.source

    @cached_property
    def directions(self) -> np.ndarray:
        return unit(np.asarray(self.values, np.float32))

    @cached_property
    def exact_directions(self) -> np.ndarray:
        """In double precision, for cosines that are compared with a user's threshold."""
        return unit(self.values.astype(np.float64))

    @property
    def weights(self) -> np.ndarray:
        """What each word counts for in the context of another: the commoner, the less."""
        return _COMMON / (_COMMON + self.counts / self.counts.sum())

    def rows(self, words: list[str] | pl.Series) -> np.ndarray:
        """Each word's row, or -1."""
        return places(words, self.words)

    def nearest(self, rows: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """The k nearest other rows to each of `rows`, nearest first, and their cosines."""
        return nearest(self.directions[rows], self.directions, k, exclude=rows)

    def nearest_to_one(self, row: int, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Like `nearest`. To copy and scale all the vectors would take longer than the search."""
        values = self._mapped()
        cosines = values @ (values[row] / self._lengths[row]) / self._lengths
        cosines[row] = -np.inf
        k = min(k, len(cosines) - 1)
        best = np.sort(np.argpartition(-cosines, k)[:k])
        best = best[np.argsort(-cosines[best], kind="stable")]
        return best, cosines[best]

    def _mapped(self) -> np.ndarray:
        return self.source.file.array() if isinstance(self.source, StoredValues) else self.source

    @cached_property
    def _lengths(self) -> np.ndarray:
        values = self._mapped()
        return np.maximum(np.sqrt(np.vecdot(values, values)), 1e-30)


def nearest(
    queries: np.ndarray, candidates: np.ndarray, k: int, exclude: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The k candidates with the largest dot product with each query, and those products.

    Products come a block at a time. Take the maximum of each group of columns: the k best products
    are no less than the kth largest of those, and the few that reach it are all that is sorted.
    """
    size = len(candidates)
    k = min(k, size - (exclude is not None))
    groups = max(-(-size // _GROUP), k)
    step = max(64, _BLOCK_CELLS // size)
    found, products = np.empty((len(queries), k), np.int32), np.empty((len(queries), k), np.float32)

    def search(start: int) -> None:
        part = slice(start, start + step)
        block = np.empty((len(queries[part]), _GROUP * groups), np.float32)
        block[:, size:] = -np.inf
        np.matmul(queries[part], candidates.T, out=block[:, :size])
        if exclude is not None:
            block[np.arange(len(block)), exclude[part]] = -np.inf
        tops = block.reshape(len(block), _GROUP, groups).max(axis=1)
        least = np.partition(tops, -k, axis=1)[:, -k, None]
        # Each query's products that reach it are moved to the start of its row in `values`.
        cells = np.flatnonzero(block >= least)
        rows, columns = np.divmod(cells, block.shape[1])
        firsts = np.searchsorted(rows, np.arange(len(block)))
        slots = np.arange(len(cells)) - firsts[rows]
        values = np.full((len(block), slots.max() + 1), -np.inf, np.float32)
        values[rows, slots] = block.ravel()[cells]
        order = np.argsort(-values, axis=1)[:, :k]
        found[part] = columns[firsts[:, None] + order]
        products[part] = np.take_along_axis(values, order, axis=1)

    with workers() as pool:
        list(pool.map(search, range(0, len(queries), step)))
    return found, products


def shared(
    before: Vectors, after: Vectors, words: pl.Series | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The rows, in each model, of the words that both have."""
    words = before.words if words is None else words
    first, second = before.rows(words), after.rows(words)
    both = (first >= 0) & (second >= 0)
    return first[both], second[both]


def cosine_distances(vectors: np.ndarray) -> np.ndarray:
    """One minus the cosine, for every pair of rows."""
    rows = unit(vectors.astype(np.float64))
    distances = (1 - rows @ rows.T).round(12).clip(0)  # rounded, so that copies are at zero
    np.fill_diagonal(distances, 0)
    return distances
