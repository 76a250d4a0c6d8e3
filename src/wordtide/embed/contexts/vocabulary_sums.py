"""The context vectors of a whole vocabulary, summed for each word in one pass over the text.

A word that the model lacks takes no place in a window, as with `Windows.nearest`.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial

import numpy as np
import polars as pl

from wordtide.corpus.tokens import Tokens
from wordtide.embed.contexts.word_features import REACH, WINDOW_LENGTH, WordFeatures
from wordtide.private_columns import FIRST_TOKEN, SHARD, UNIT, WEIGHT
from wordtide.runtime.notes_and_progress import progress
from wordtide.runtime.threads import workers

_MAPPED = 64  # shards at one time


def weighted_sums(
    features: WordFeatures, words: np.ndarray, folds: Iterable[pl.DataFrame]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each fold, the sums [word, dimension] of `features.as_tested`, and their weights.

    `words` are rows of the pooled model, and one spare row follows them. A fold's documents are in
    the order of their units. A unit's n uses count as √n. Each fold overwrites the last one's sums.
    """
    from wordtide.embed.contexts.kernel import add_units, append_known
    from wordtide.embed.word2vec.simd import matrix

    vectors, size = _as_matrices(features), len(words) + 1
    slots = np.full(len(features.topic), -1, np.int32)
    slots[words] = np.arange(len(words))
    parts = [matrix(size, one["values"].shape[1]) for one in vectors]
    sums = np.empty((size, sum(part["values"].shape[1] for part in parts)), np.float32)
    spare = matrix(1, features.topic.shape[1])
    shard = lru_cache(_MAPPED)(features.tokens.shard)
    for documents in folds:
        rows, ends = np.empty(int(documents["tokens"].sum()), np.int32), [0]
        for name, start, n in documents.select(SHARD, FIRST_TOKEN, "tokens").iter_rows():
            ids = shard(name, "entries")[start : start + n]
            ends.append(append_known(ids, features.row_of, rows, ends[-1]))
        spans = np.c_[ends[:-1], ends[1:], documents[UNIT]].astype(np.int64, order="C")
        weights, mass = np.array(documents[WEIGHT], np.float32), np.zeros(size)
        for part in parts:
            part.view(np.uint8).fill(0)
        add_units(rows, spans, weights, slots, REACH, *vectors, spare, mass, *parts)
        np.concatenate([part["values"] for part in parts], axis=1, out=sums)
        sums[:, : features.topic.shape[1]] *= WINDOW_LENGTH
        yield sums, mass


@lru_cache(maxsize=1)
def _as_matrices(features: WordFeatures) -> list[np.ndarray]:
    return [_matrix_of(vectors) for vectors in (features.topic, *features.sides)]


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
