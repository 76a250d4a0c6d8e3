"""Words by their mean contexts, which hardly move with the seed of the training.

A trained vector carries the luck of its start and its samples. The mean of the vectors around all
of a word's uses ("à la carte", Khodak and others 2018) averages that away. It is kept for each of
several folds of the text, so that halves of the text can show how sure a result is.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from wordtide.compare.units import units_key, with_units
from wordtide.corpus.corpus import Corpus
from wordtide.embed.vectors import Vectors, unit
from wordtide.runtime.feedback import progress
from wordtide.runtime.threads import workers

REACH, _FOLDS = 10, 8
_WHITENING = 0.1  # the power of each axis's variance that divides it, so that none rules alone
_TRAINED = 0.1  # the say of the trained vector itself
_DOUBT = 2  # a word's nearness shrinks by n / (n + this), since a few uses may be near by luck
_BLAND = 0.45  # and by half at this share of the median length: "the" keeps all company alike

Blend = tuple[np.ndarray, np.ndarray]  # rows of the vectors, and their weights in one seed


def nearness(directions: np.ndarray, seeds: list[Blend]) -> np.ndarray:
    """Each row's cosine to the nearest seed."""
    centers = unit(np.array([weights @ directions[rows] for rows, weights in seeds]))
    return (directions @ centers.T).max(axis=1)


@dataclass(frozen=True, eq=False)
class Company:
    vectors: Vectors
    layers: np.ndarray  # [the whole and then each fold, word, dimension]

    @cached_property
    def _trust(self) -> np.ndarray:
        lengths = np.linalg.norm(self.layers[0].astype(float), axis=1) + 1e-9
        counts = self.vectors.counts
        return counts / (counts + _DOUBT) / (1 + (_BLAND * np.median(lengths) / lengths) ** 4)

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


def contexts(corpus: Corpus, vectors: Vectors, documents: pl.DataFrame) -> Company:
    """Those of the words of `vectors`, in the documents that they were trained on."""
    units = with_units(documents, "document" if len(documents) >= 4 * _FOLDS else "block")
    key = [vectors.key, units_key(units), REACH, _WHITENING]
    layers = corpus.store.keyed_stack(
        "company", key, 1 + _FOLDS, lambda: _layers(_sums(corpus, vectors, units), vectors.counts)
    )
    return Company(vectors, layers)


def _sums(corpus: Corpus, vectors: Vectors, units: pl.DataFrame) -> np.ndarray:
    from wordtide.concepts.kernel import add_windows
    from wordtide.embed.word2vec.simd import matrix

    shares = vectors.counts / vectors.counts.sum()
    weighed = vectors.values * vectors.weights[:, None]
    table, sums = matrix(*weighed.shape), matrix(_FOLDS * len(weighed), weighed.shape[1])
    table["values"] = weighed - shares @ weighed
    row_of = corpus.row_of(corpus.ids(vectors.words))
    total = int(units["tokens"].sum())
    with progress("Reading each word's contexts", total) as advance, workers() as pool:
        for some, tokens in corpus.scan(units):
            rows = row_of[tokens]
            edges = np.append(0, some["tokens"].cum_sum())
            edges -= np.searchsorted(np.flatnonzero(rows < 0), edges)
            spans, fold = np.c_[edges[:-1], edges[1:]], some["_unit"].to_numpy() % _FOLDS
            add = partial(add_windows, rows[rows >= 0], table, REACH)
            folds = [spans[fold == i] for i in range(_FOLDS)]
            list(pool.executor.map(add, folds, np.split(sums, _FOLDS)))
            advance(len(tokens))
    return sums["values"].reshape(_FOLDS, *weighed.shape)


def _layers(sums: np.ndarray, counts: np.ndarray) -> Iterator[np.ndarray]:
    """Means, a little whitened. The folds add up to the whole."""
    sums /= counts[:, None].astype(np.float32)
    whole = sums.sum(axis=0)
    variances, axes = np.linalg.eigh(np.cov(whole.T))
    axes /= (variances.clip(0) + 1e-3 * variances[-1] + 1e-12) ** _WHITENING
    axes = axes.astype(np.float32)
    return ((layer @ axes).astype(np.float16) for layer in (whole, *sums))
