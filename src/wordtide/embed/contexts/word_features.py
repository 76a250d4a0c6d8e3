"""What a word's surroundings are made of: the pooled model's vectors, whitened and weighted."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import polars as pl

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.tokens import Tokens, token_places
from wordtide.embed.contexts.window_sums import SHORTEST, ContextVectors, Windows
from wordtide.embed.models import Models
from wordtide.embed.vectors import Vectors, unit

REACH = 5  # tokens on each side of a use
_SIDE_DIM = 32
_FRAMES, _PAIRS = 2000, 8_000_000  # common words that tell a word's grammar, and pairs to count
_GRAMMAR_WEIGHT = 1.1
WINDOW_LENGTH = 2.5 * _GRAMMAR_WEIGHT  # that the context test gives every use's window


@dataclass(frozen=True, eq=False)
class WordFeatures:
    """Two views of a use, after "à la carte" embeddings (Khodak and others 2018).

    `topic` vectors are summed over the window, and say what is being talked about. Those of
    `sides` stand for the word just before and the word just after, frequent ones too, and say
    how the word is construed.
    """

    pooled: Vectors
    tokens: Tokens
    documents: pl.DataFrame  # that the pooled model learnt from

    @cached_property
    def row_of(self) -> np.ndarray:
        """The pooled model's row for each word id, or -1; also at index -1."""
        return self.tokens.row_of(self.tokens.ids(self.pooled.words))

    @cached_property
    def topic(self) -> np.ndarray:
        """Not until it is needed: a ranking that comes from the cache needs only `row_of`."""
        centred = self.pooled.values - self.pooled.values.mean(axis=0, dtype=np.float64)
        variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
        white = centred @ axes / np.sqrt(variances + 0.01 * variances.mean())
        white /= np.linalg.norm(white, axis=1).mean() + 1e-30
        return (white * self.pooled.weights[:, None]).astype(np.float32)

    @property
    def sides(self) -> np.ndarray:
        """[2, word, dimension]: what a word stands for just before a use, and just after one.

        The pooled vectors know topics better than grammar, so these are learnt from pairs of words.
        """
        return self.tokens.store.cached_array(_grammar, self)

    def windows(self, corpus: Corpus, uses: pl.DataFrame) -> Windows:
        """The pooled model's rows around each use."""
        return Windows.of_uses(corpus, uses, REACH).renumbered(self.row_of, len(self.pooled.words))

    def of_uses(self, corpus: Corpus, uses: pl.DataFrame) -> ContextVectors:
        """Each use's topic, then the word before it, then the word after it."""
        return self._of_windows(self.windows(corpus, uses))

    def as_tested(self, corpus: Corpus, uses: pl.DataFrame) -> np.ndarray:
        """[use, dimension]: each use as the context test takes it, and `vocabulary_sums` adds it.

        A word that has no vector takes no place. Every window has one length, so that a use among
        many rare words counts for no more than any other.
        """
        ids = Windows.of_uses(corpus, uses, 3 * REACH)
        windows = ids.renumbered(self.row_of, len(self.pooled.words)).nearest(REACH)
        vectors = self._of_windows(windows).array()
        topics = vectors[:, : self.topic.shape[1]]
        topics *= WINDOW_LENGTH / np.linalg.norm(topics, axis=1, keepdims=True).clip(SHORTEST)
        return vectors

    def _of_windows(self, windows: Windows) -> ContextVectors:
        views = zip((windows, *windows.adjacent()), (self.topic, *self.sides), strict=True)
        return ContextVectors([(view.counts(), vectors) for view, vectors in views])


@lru_cache(maxsize=1)
def features_of(models: Models) -> WordFeatures:
    pooled = models.get(None)
    return WordFeatures(pooled, models.corpus.tokens, token_places(models.plan(None).documents))


def _grammar(features: WordFeatures) -> np.ndarray:
    from scipy import sparse

    documents = features.documents
    size, dim = len(features.pooled.words), min(_SIDE_DIM, features.pooled.values.shape[1])
    step = -(-int(documents["tokens"].sum()) // _PAIRS)
    pairs = sparse.csr_array((size, size), dtype=np.float32)
    for some, tokens in features.tokens.scan(documents):
        lengths = some["tokens"].to_numpy()
        taken = (lengths + step - 2) // step  # pairs begin at every step-th word but the last
        first = lengths.cumsum() - lengths - step * (taken.cumsum() - taken)
        at = np.repeat(first, taken) + step * np.arange(taken.sum())
        a, b = features.row_of[tokens[at]], features.row_of[tokens[at + 1]]
        known = (a >= 0) & (b >= 0)
        found = np.ones(known.sum(), np.float32), (a[known], b[known])
        pairs += sparse.csr_array(found, (size, size))
    sides = [_correspondence(x[:, :_FRAMES], dim) for x in (pairs, pairs.T.tocsr())]
    return np.array(sides, np.float32) * _GRAMMAR_WEIGHT


def _correspondence(counts: Any, dim: int) -> np.ndarray:
    """Correspondence analysis of a sparse table: rows with like profiles get like directions."""
    rows, columns = counts.sum(axis=1) + 5, counts.sum(axis=0) + 5
    scaled = (counts * rows[:, None] ** -0.5 * columns**-0.5).tocsr()
    basis = np.random.default_rng(0).normal(size=(counts.shape[1], dim + 20)).astype(np.float32)
    for _ in range(4):
        basis = np.linalg.qr(scaled.T @ (scaled @ basis))[0]
    places = scaled @ basis
    axes = np.linalg.eigh((places.T @ places).astype(float))[1][:, ::-1]
    places = places @ axes[:, 1 : dim + 1]  # the first axis is only frequency
    return np.pad(unit(places), [(0, 0), (0, dim - places.shape[1])])
