"""The uses that best show how one slice's contexts differ from another's."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

import numpy as np
import polars as pl

from wordtide.compare.units import root_weights
from wordtide.corpus.search.uses import turns
from wordtide.embed.contexts.window_sums import Windows
from wordtide.embed.contexts.word_features import features_of
from wordtide.embed.models import Models
from wordtide.private_columns import NAMED_AUTHOR, ROW

Key = TypeVar("Key", bound=Hashable)


def most_typical(
    models: Models,
    contrasts: Sequence[tuple[pl.DataFrame, Key]],
    others: Mapping[Key, pl.DataFrame],
) -> list[pl.DataFrame]:
    """Each set of uses by how far they lean away from the `others` named beside it.

    The authors take turns.
    """
    if not contrasts:
        return []
    corpus, features = models.corpus, features_of(models)
    sides = [*(uses for uses, _ in contrasts), *others.values()]
    # All at once, since it is opening each shard that takes the time.
    every = features.windows(corpus, pl.concat(sides, how="diagonal"))
    ends = np.cumsum([len(side) for side in sides])
    windows = [Windows(words, every.size) for words in np.split(every.words, ends[:-1])]
    authors = corpus.documents.select(pl.coalesce(NAMED_AUTHOR, "id"))
    means = [
        _mean_context(around, root_weights(authors[side[ROW]]), features.topic)
        for side, around in zip(sides, windows, strict=True)
    ]
    means_of_others = dict(zip(others, means[len(contrasts) :], strict=True))
    ordered = []
    for i, (uses, rival) in enumerate(contrasts):
        lean = _leanings(windows[i], means[i] - means_of_others[rival], features.topic)
        ranked = uses[np.argsort(-lean, kind="stable")]
        ordered.append(ranked[turns(corpus, ranked).arg_sort()])
    return ordered


def _mean_context(windows: Windows, weights: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    known = windows.words[windows.words >= 0]
    of_words = np.bincount(known, weights.repeat(windows.lengths))
    used = np.flatnonzero(of_words)
    return of_words[used] @ vectors[used] / max(float(weights.sum()), 1)


def _leanings(windows: Windows, direction: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """A word counts once in a window, or tables and refrains would always lead."""
    words = windows.distinct().words
    used = np.flatnonzero(np.bincount(words[words >= 0]))
    of_words = np.zeros(windows.size + 1)  # the last is for a gap
    of_words[used] = vectors[used] @ direction
    # In order, so that windows with the same words have exactly the same sum.
    return np.sort(of_words[words], axis=1).sum(axis=1)
