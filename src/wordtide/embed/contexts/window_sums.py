"""The words around some uses, and the context vectors that they add up to."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search import uses as search

Sparse = Any  # a SciPy array
SHORTEST = 0.01  # a sum of vectors that is shorter than this has no direction to speak of


@dataclass(frozen=True, eq=False)
class Windows:
    words: np.ndarray  # [use, place]: the places before it, then as many after; -1 for no word
    size: int  # of the vocabulary that numbers the words

    @classmethod
    def of_uses(cls, corpus: Corpus, uses: pl.DataFrame, reach: int) -> Self:
        """The ids within `reach` of the uses of any term."""
        return cls(search.windows(corpus, uses, reach), len(corpus.words))

    @classmethod
    def in_scan(
        cls, tokens: np.ndarray, lengths: np.ndarray, at: np.ndarray, reach: int, size: int
    ) -> Self:
        """Around some places `at` in the tokens of documents that lie end to end."""
        ends = lengths.cumsum()
        document = np.searchsorted(ends, at, "right")
        places = at[:, None] + np.delete(np.arange(-reach, reach + 1), reach)
        inside = (places >= (ends - lengths)[document, None]) & (places < ends[document, None])
        return cls(np.where(inside, tokens.take(places, mode="clip").astype(np.int32), -1), size)

    def renumbered(self, row_of: np.ndarray, size: int) -> Self:
        """With the rows of a model for ids. A word that the model lacks leaves a gap."""
        return replace(self, words=row_of[self.words], size=size)

    def nearest(self, reach: int) -> Self:
        """The `reach` nearest words on each side, passing over the gaps."""

        def first(side: np.ndarray) -> np.ndarray:
            order = np.argsort(side < 0, axis=1, kind="stable")
            return np.take_along_axis(side, order[:, :reach], axis=1)

        before, after = np.split(self.words, 2, axis=1)
        return replace(self, words=np.hstack([first(before[:, ::-1])[:, ::-1], first(after)]))

    def without(self, unwanted: np.ndarray) -> Self:
        """With gaps where `unwanted` [use, place] is true."""
        return replace(self, words=np.where(unwanted, -1, self.words))

    def distinct(self) -> Self:
        """With each word once in a window, and in no order."""
        ordered = replace(self, words=np.sort(self.words, axis=1))
        return ordered.without(np.diff(ordered.words, prepend=-1) == 0)

    def adjacent(self) -> tuple[Self, Self]:
        """The word just before each use, and the word just after."""
        before, after = np.split(self.words, 2, axis=1)
        return replace(self, words=before[:, -1:]), replace(self, words=after[:, :1])

    @property
    def lengths(self) -> np.ndarray:
        return np.count_nonzero(self.words >= 0, axis=1)

    def counts(self) -> Sparse:
        """[use, word]: how often each word stands in each window."""
        from scipy import sparse

        words = self.words[self.words >= 0]
        cells = np.ones(len(words), np.float32), words, np.append(0, self.lengths.cumsum())
        return sparse.csr_array(cells, (len(self.words), self.size))

    def sums(self, vectors: np.ndarray) -> np.ndarray:
        """`summed(vectors).array()` for a few thousand uses, without the wait for SciPy."""
        total = np.zeros((len(self.words), vectors.shape[1]), vectors.dtype)
        for words in self.words.T:
            found = vectors[words]
            found[words < 0] = 0
            total += found
        return total

    def summed(self, vectors: np.ndarray) -> "ContextVectors":
        """For each use, the sum of its words' `vectors`."""
        return ContextVectors([(self.counts(), vectors)])


@dataclass(frozen=True, eq=False)
class ContextVectors:
    """A matrix [use, dimension]. It is kept as factors, since a word may have millions of uses."""

    parts: list[tuple[Sparse, np.ndarray]]  # side by side: counts [use, word] @ [word, dimension]

    def array(self) -> np.ndarray:
        """A row for each use."""
        return np.hstack([counts @ vectors for counts, vectors in self.parts])

    def sums(self, weights: np.ndarray | Sparse) -> np.ndarray:
        """[group, dimension], given each use's weight in each group. See `by_group`."""
        return np.hstack([(weights @ counts) @ vectors for counts, vectors in self.parts])

    def along(self, directions: np.ndarray) -> np.ndarray:
        """Each use's dot product with one direction, or with each column of [dimension, n]."""
        edges = np.cumsum([vectors.shape[1] for _, vectors in self.parts])[:-1]
        pieces = zip(self.parts, np.split(directions, edges), strict=True)
        return np.sum([counts @ (vectors @ piece) for (counts, vectors), piece in pieces], axis=0)


def by_group(group: np.ndarray, weights: np.ndarray, groups: int) -> Sparse:
    """[group, use], where each use has its weight in one group."""
    from scipy import sparse

    return sparse.csr_array((weights, (group, np.arange(len(group)))), (groups, len(group)))
