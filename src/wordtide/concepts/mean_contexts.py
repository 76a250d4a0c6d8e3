"""Words by their mean contexts, which hardly move with the seed of the training.

A trained vector carries the luck of its start and its samples. The mean of the vectors around all
of a word's uses ("à la carte", Khodak and others 2018) averages that away. It is kept for each of
several folds of the text, so that halves of the text can show how sure a result is.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from wordtide.compare.units import with_units
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.tokens import Tokens, token_places
from wordtide.embed.contexts.vocabulary_sums import unweighted_sums
from wordtide.embed.vectors import Vectors, unit
from wordtide.private_columns import UNIT

REACH, _FOLDS = 10, 8
_WHITENING = 0.1  # the power of each axis's variance that divides it, so that none rules alone
_TRAINED = 0.1  # the weight of the trained vector itself
_DOUBT = 2  # a word's nearness shrinks by n / (n + this), since a few uses may be near by luck
_UNSPECIFIC = (
    0.45  # and by half at this share of the median length: "the" stands beside all words alike
)

Blend = tuple[np.ndarray, np.ndarray]  # rows of the vectors, and their weights in one seed


def nearness(directions: np.ndarray, seeds: list[Blend]) -> np.ndarray:
    """Each row's cosine to the nearest seed."""
    centers = unit(np.array([weights @ directions[rows] for rows, weights in seeds]))
    return (directions @ centers.T).max(axis=1)


@dataclass(frozen=True, eq=False)
class MeanContexts:
    vectors: Vectors
    layers: np.ndarray  # [the whole and then each fold, word, dimension]

    @cached_property
    def _trust(self) -> np.ndarray:
        lengths = np.linalg.norm(self.layers[0].astype(float), axis=1) + 1e-9
        counts = self.vectors.counts
        return counts / (counts + _DOUBT) / (1 + (_UNSPECIFIC * np.median(lengths) / lengths) ** 4)

    def scores(self, seeds: list[Blend]) -> np.ndarray:
        """How near each word is to the seeds."""
        return _scores(self.layers[0], self.vectors.directions, self._trust, seeds)

    def sureness(
        self, seeds: list[Blend], named: np.ndarray, rows: np.ndarray, size: int
    ) -> np.ndarray:
        """For each of `rows`, the share of halves of the text that put it among `size` words.

        The `named` rows, those of the seeds, always come first.
        """
        own = np.concatenate([some for some, _ in seeds])
        rivals = np.argsort(-self.scores(seeds), kind="stable")[: 4 * size + 500]
        rivals = np.unique(np.concatenate([own, named, rows, rivals]))
        seeds = [(np.searchsorted(rivals, some), weights) for some, weights in seeds]
        folds, trained = self.layers[1:, rivals].astype(np.float32), self.vectors.directions[rivals]
        halves, times = list(combinations(range(_FOLDS), _FOLDS // 2)), np.zeros(len(rivals))
        for half in halves:
            scores = _scores(sum(folds[i] for i in half), trained, self._trust[rivals], seeds)
            scores[np.searchsorted(rivals, named)] = 2
            first = np.argsort(-scores, kind="stable")[:size]
            times[first[scores[first] != 0]] += 1  # at 0, this half lacks the word or the seeds
        return times[np.searchsorted(rivals, rows)] / len(halves)


def _scores(
    means: ArrayLike, trained: np.ndarray, trust: np.ndarray, seeds: list[Blend]
) -> np.ndarray:
    """`nearness` of each mean's direction joined to the trained one, without joining them all."""
    means = np.asarray(means, np.float32)
    lengths = np.sqrt(np.vecdot(means, means))
    used, scale = lengths > 0, (1 - _TRAINED) ** 0.5 / lengths.clip(1e-30)

    def center(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        both = np.hstack([means[rows] * scale[rows, None], trained[rows] * _TRAINED**0.5])
        return unit((weights * trust[rows] * used[rows]).astype(np.float32) @ both)

    own, other = np.split(np.array([center(*seed) for seed in seeds]), 2, axis=1)
    cosines = own @ means.T * scale + other @ trained.T * _TRAINED**0.5
    for row, (parts, _) in zip(cosines, seeds, strict=True):
        row[parts] = -1  # "market" is near "labor market" only because it is half of it
    return cosines.max(axis=0) * used * trust


def contexts(corpus: Corpus, vectors: Vectors, documents: pl.DataFrame) -> MeanContexts:
    """Those of the words of `vectors`, in the documents that they were trained on."""
    units = with_units(documents, "document" if len(documents) >= 4 * _FOLDS else "block")
    layers = corpus.store.cached_stack(
        _mean_contexts, corpus.tokens, token_places(units, UNIT), vectors, layers=1 + _FOLDS
    )
    return MeanContexts(vectors, layers)


def _mean_contexts(tokens: Tokens, units: pl.DataFrame, vectors: Vectors) -> Iterator[np.ndarray]:
    """Of the whole and then of each fold, a little whitened. The folds add up to the whole."""
    counts = vectors.counts
    weighed = vectors.values * vectors.weights[:, None]
    centred = weighed - counts / counts.sum() @ weighed
    sums = unweighted_sums(tokens, units, vectors.words, centred, REACH, _FOLDS)
    sums /= counts[:, None].astype(np.float32)
    whole = sums.sum(axis=0)
    variances, axes = np.linalg.eigh(np.cov(whole.T))
    axes /= (variances.clip(0) + 1e-3 * variances[-1] + 1e-12) ** _WHITENING
    axes = axes.astype(np.float32)
    return ((layer @ axes).astype(np.float16) for layer in (whole, *sums))
