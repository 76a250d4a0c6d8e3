"""What a word's surroundings are made of: the pooled model's vectors, whitened and weighted."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.tokens import Tokens, token_places
from wordtide.embed.contexts.window_sums import SHORTEST, ContextVectors, Windows
from wordtide.embed.models import Models
from wordtide.embed.vectors import Vectors, unit
from wordtide.runtime.recent_results import keeps_recent
from wordtide.runtime.threads import workers
from wordtide.store.cache_keys import digest

REACH = 5  # tokens on each side of a use
_FURTHEST = 500  # tokens, beyond which no word with a vector is looked for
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
    def cache_key(self) -> str:
        return digest(self.pooled, self.tokens, self.documents)

    @property
    def dim(self) -> int:
        """Of `topic`."""
        return self.pooled.dim

    @property
    def width(self) -> int:
        """Of `topic` and both `sides`."""
        return self.dim + 2 * min(_SIDE_DIM, self.dim)

    @cached_property
    def ids(self) -> np.ndarray:
        """The word id of each row of the pooled model."""
        return self.tokens.store.cached_array(_ids, self.tokens, self.pooled)

    @cached_property
    def row_of(self) -> np.ndarray:
        """The pooled model's row for each word id, or -1; also at index -1."""
        return self.tokens.row_of(self.ids)

    @cached_property
    def topic(self) -> np.ndarray:
        """[word, dimension]: what a word adds to the window of another."""
        return self.tokens.store.cached_array(_whitened, self.pooled)

    @cached_property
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
        windows = Windows(self._nearest_known(corpus, uses, 2 * REACH), len(self.pooled.words))
        topics = windows.sums(self.topic)
        topics *= WINDOW_LENGTH / np.linalg.norm(topics, axis=1, keepdims=True).clip(SHORTEST)
        before, after = windows.adjacent()
        return np.hstack([topics, before.sums(self.sides[0]), after.sums(self.sides[1])])

    def _nearest_known(self, corpus: Corpus, uses: pl.DataFrame, reach: int) -> np.ndarray:
        """The REACH nearest rows on each side. Where `reach` holds too few, it looks further."""
        ids = Windows.of_uses(corpus, uses, reach)
        rows = ids.renumbered(self.row_of, len(self.pooled.words)).nearest(REACH).words
        outermost = [0, -1]
        lacking = ((rows[:, outermost] < 0) & (ids.words[:, outermost] >= 0)).any(axis=1)
        if lacking.any() and reach < _FURTHEST:
            rows[lacking] = self._nearest_known(corpus, uses[np.flatnonzero(lacking)], 8 * reach)
        return rows

    def _of_windows(self, windows: Windows) -> ContextVectors:
        views = zip((windows, *windows.adjacent()), (self.topic, *self.sides), strict=True)
        return ContextVectors([(view.counts(), vectors) for view, vectors in views])


@keeps_recent(1)
def features_of(models: Models) -> WordFeatures:
    pooled = models.get(None)
    return WordFeatures(pooled, models.corpus.tokens, token_places(models.plan(None).documents))


def _ids(tokens: Tokens, pooled: Vectors) -> np.ndarray:
    return tokens.ids(pooled.words)


def _whitened(pooled: Vectors) -> np.ndarray:
    centred = pooled.values - pooled.values.mean(axis=0, dtype=np.float64)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    white = centred @ (axes / np.sqrt(variances + 0.01 * variances.mean()))
    white *= pooled.weights[:, None] / (np.sqrt(np.vecdot(white, white)).mean() + 1e-30)
    return white.astype(np.float32)


def _grammar(features: WordFeatures) -> np.ndarray:
    from scipy import sparse

    documents = features.documents
    size, dim = len(features.pooled.words), min(_SIDE_DIM, features.pooled.dim)
    step = -(-int(documents["tokens"].sum()) // _PAIRS)
    row_of = features.row_of

    def pairs_in(part: tuple[pl.DataFrame, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        some, tokens = part
        lengths = some["tokens"].to_numpy()
        taken = (lengths + step - 2) // step  # pairs begin at every step-th word but the last
        first = lengths.cumsum() - lengths - step * (taken.cumsum() - taken)
        at = np.repeat(first, taken) + step * np.arange(taken.sum())
        return row_of[tokens[at]], row_of[tokens[at + 1]]

    def side(pairs: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        words, frames = pairs
        kept = (words >= 0) & (frames >= 0) & (frames < _FRAMES)
        shape = size, min(size, _FRAMES)
        keys = np.ravel_multi_index((words[kept], frames[kept]), shape)
        keys, counts = np.unique(
            keys.astype(np.min_scalar_type(size * _FRAMES)), return_counts=True
        )
        cells = counts.astype(np.float32), np.divmod(keys, shape[1])
        return _correspondence(sparse.csr_array(cells, shape), dim)

    with workers() as pool:
        found = pool.map(pairs_in, features.tokens.scan(documents))
        first, second = map(np.concatenate, zip(*found, strict=True))
        sides = list(pool.map(side, [(first, second), (second, first)]))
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
