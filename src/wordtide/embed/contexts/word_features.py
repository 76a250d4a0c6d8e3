"""What a word's surroundings are made of: the pooled model's vectors, whitened and weighted."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from wordtide.embed.models import Models
from wordtide.embed.vectors import Vectors, unit

REACH = 5  # tokens on each side of a use
_SIDE_DIM, _PLAIN_WEIGHT = 32, 0.8
_FRAMES, _PAIRS = 2000, 8_000_000  # common words that tell a word's grammar, and pairs to count
_GRAMMAR_WEIGHT = 1.1


@dataclass(frozen=True, eq=False)
class Contexts:
    """Two views of a use, after "à la carte" embeddings (Khodak and others 2018).

    `topic` vectors are summed over the window, and say what is being talked about. Those of
    `sides_of` stand for the word just before and the word just after, frequent ones too, and say
    how the word is construed.
    """

    pooled: Vectors
    row_of: np.ndarray  # the pooled model's row for each word id, or -1; also at index -1

    @cached_property
    def _whitened(self) -> tuple[np.ndarray, np.ndarray]:
        """Not until they are needed: a ranking that comes from the cache needs only `row_of`."""
        values, weights = self.pooled.values, self.pooled.weights
        centred = values - values.mean(axis=0, dtype=np.float64)
        variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
        white = centred @ axes / np.sqrt(variances + 0.01 * variances.mean())
        topic, main = unit(white) * weights[:, None], unit(white[:, -_SIDE_DIM:]) * _PLAIN_WEIGHT
        return topic.astype(np.float32), main.astype(np.float32)

    @property
    def topic(self) -> np.ndarray:
        return self._whitened[0]

    @property
    def main(self) -> np.ndarray:
        """The pooled vectors, on their main axes."""
        return self._whitened[1]


@lru_cache(maxsize=1)
def contexts_of(models: Models) -> Contexts:
    pooled = models.get(None)
    return Contexts(pooled, models.corpus.row_of(models.corpus.ids(pooled.words)))


def sides_of(models: Models, plain: bool) -> np.ndarray:
    """[2, word, dimension]: what a word stands for just before a use, and just after one.

    The `plain` test takes the pooled vectors for both. Those know topics better than grammar, so
    the balanced test, which has less text to go on, learns sharper ones from pairs of words.
    """
    contexts = contexts_of(models)
    if plain:
        return np.array([contexts.main] * 2)
    return models.store.keyed_array("grammar", contexts.pooled.key, lambda: _grammar(models))


def _grammar(models: Models) -> np.ndarray:
    from scipy import sparse

    contexts, documents = contexts_of(models), models.plan(None).documents
    size, dim = contexts.main.shape
    step = -(-int(documents["tokens"].sum()) // _PAIRS)
    pairs = sparse.csr_array((size, size), dtype=np.float32)
    for some, tokens in models.corpus.scan(documents):
        lengths = some["tokens"].to_numpy()
        taken = (lengths + step - 2) // step  # pairs begin at every step-th word but the last
        first = lengths.cumsum() - lengths - step * (taken.cumsum() - taken)
        at = np.repeat(first, taken) + step * np.arange(taken.sum())
        a, b = contexts.row_of[tokens[at]], contexts.row_of[tokens[at + 1]]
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
