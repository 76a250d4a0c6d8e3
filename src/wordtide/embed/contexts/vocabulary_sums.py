"""The context vectors of a whole vocabulary, summed for each word in one pass over the text.

A word that the model lacks takes no place in a window, as with `Windows.nearest`.
"""

from functools import lru_cache, partial

import numpy as np
import polars as pl

from wordtide.corpus.tokens import Tokens
from wordtide.embed.contexts.window_sums import SHORTEST
from wordtide.embed.contexts.word_features import REACH, WINDOW_LENGTH, WordFeatures
from wordtide.private_columns import FIRST_TOKEN, SHARD, UNIT, WEIGHT
from wordtide.runtime.notes_and_progress import progress
from wordtide.runtime.recent_results import keeps_recent
from wordtide.runtime.threads import workers

_MAPPED = 64  # shards at one time


class WeightedSums:
    """Adds up `features.as_tested` for many words at once. Threads may share one."""

    def __init__(self, features: WordFeatures) -> None:
        with workers() as pool:  # The vectors are made while Numba loads.
            vectors = pool.executor.submit(_as_matrices, features)
            from wordtide.embed.contexts import kernel

            self._vectors = vectors.result()  # Leaving the pool cancels a task that has not begun.
        self._kernel = kernel
        self._row_of = features.row_of
        self._shard = lru_cache(_MAPPED)(features.tokens.shard)

    def of(
        self, documents: pl.DataFrame, words: np.ndarray, others: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The sums [word, dimension], and the weight of the uses of each row of the pooled model.

        `words` are such rows. After their sums comes one for all the `others` together.
        The documents are in the order of their units. A unit's n uses count as √n.
        """
        from wordtide.embed.word2vec.kernel import append_known
        from wordtide.embed.word2vec.simd import matrix

        slots = np.full(len(self._vectors[0]), -1, np.int32)
        if others is not None:
            slots[others] = len(words)
        slots[words] = np.arange(len(words))
        rows = np.empty(int(documents["tokens"].sum()), np.int32)
        ends = [0]
        places = (documents[name].to_list() for name in (SHARD, FIRST_TOKEN, "tokens"))
        for name, start, n in zip(*places, strict=True):
            ids = self._shard(name, "entries")[start : start + n]
            ends.append(append_known(ids, self._row_of, rows, ends[-1]))
        spans = np.array([ends[:-1], ends[1:], documents[UNIT].to_numpy()], np.int64).T.copy()
        weights = documents[WEIGHT].to_numpy().astype(np.float32)

        widths = [one["values"].shape[1] for one in self._vectors]
        parts = [matrix(len(words) + 1, width) for width in widths]
        mass = np.zeros(len(slots))
        self._kernel.add_units(
            rows, spans, weights, slots, REACH, SHORTEST, *self._vectors, mass, *parts
        )
        sums = np.hstack([part["values"] for part in parts])
        sums[:, : widths[0]] *= WINDOW_LENGTH
        return sums, mass


@keeps_recent(1)
def _as_matrices(features: WordFeatures) -> list[np.ndarray]:
    views = [features.topic, *features.sides]
    return [_matrix_of(vectors) for vectors in views]


def _matrix_of(vectors: np.ndarray) -> np.ndarray:
    from wordtide.embed.word2vec.simd import matrix

    aligned = matrix(*vectors.shape)
    aligned["values"] = vectors
    return aligned


def unweighted_sums(
    tokens: Tokens,
    documents: pl.DataFrame,
    words: pl.Series,
    vectors: np.ndarray,
    reach: int,
    folds: int,
) -> np.ndarray:
    """[fold, word, dimension]: the sums of any `vectors` of the `words`, with units dealt out."""
    from wordtide.embed.contexts.kernel import add_windows
    from wordtide.embed.word2vec.simd import matrix

    table, sums = _matrix_of(vectors), matrix(folds * len(vectors), vectors.shape[1])
    row_of = tokens.row_of(tokens.ids(words))
    total = int(documents["tokens"].sum())
    with progress("Reading each word's contexts", total) as advance, workers() as pool:
        for some, ids in tokens.scan(documents):
            rows = row_of[ids]
            edges = np.append(0, some["tokens"].cum_sum())
            edges -= np.searchsorted(np.flatnonzero(rows < 0), edges)
            spans, fold = np.c_[edges[:-1], edges[1:]], some[UNIT].to_numpy() % folds
            add = partial(add_windows, rows[rows >= 0], table, reach)
            spans_by_fold = [spans[fold == i] for i in range(folds)]
            list(pool.executor.map(add, spans_by_fold, np.split(sums, folds)))
            advance(len(ids))
    return sums["values"].reshape(folds, *vectors.shape)
