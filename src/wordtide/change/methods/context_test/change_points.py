"""When a word changed: the likeliest single cut between slices, and whether it is beyond chance.

The test costs the square of the folds, so it merges them, and of very many slices it takes runs.
The cut itself is then sought among all the slices.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordtide.change.methods.context_test import statistics

Array = np.ndarray
_MOST_FOLDS, _FEWEST = 96, 4  # in all, and to a run of slices


class ChangePoints(NamedTuple):
    """The likeliest change of each of some words."""

    cut: Array  # the last slice before the change
    strength: Array  # of the best tested cut; NaN for a word that has none
    null: Array  # [word, flip]: the same with signs flipped, so that the search is allowed for


def layout(slices: int) -> tuple[int, int]:
    """How many runs of slices are tested, and with how many folds each."""
    folds = next((n for n in (16, 8) if n * slices <= _MOST_FOLDS), _FEWEST)
    return min(slices, _MOST_FOLDS // folds), folds


def find(sums: Array, mass: Array, signs: Array) -> ChangePoints:
    """From sums [word, slice, fold, dimension], and signs [run, fold, flip]."""
    cut = statistics.best_cut(sums, mass)
    if len(signs) < mass.shape[1]:
        runs = np.arange(len(signs)) * mass.shape[1] // len(signs)
        sums, mass = (np.add.reduceat(x, runs, axis=1) for x in (sums, mass))
    test = statistics.compare_cuts(sums, mass, signs)
    return ChangePoints(cut, np.where(test.balance.any(axis=1), test.largest, np.nan), test.null)


def tested_together(parts: Sequence[ChangePoints]) -> tuple[ChangePoints, Array, Array]:
    """All the words' dates, with p and q. One with no cut gets NaN, and stays out of the null."""
    from scipy.stats import false_discovery_control

    found = ChangePoints(*map(np.concatenate, zip(*parts, strict=True)))
    tested = ~np.isnan(found.strength)
    p, q = np.full((2, len(tested)), np.nan)
    p[tested] = statistics.pooled_p(found.strength[tested], found.null[tested])
    q[tested] = false_discovery_control(p[tested])
    return found, p, q
