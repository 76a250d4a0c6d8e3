"""When a word changed: the likeliest slice, and the range of those that are about as likely.

A word's mean context is taken to move from one place to another, in one step or in several even
ones. Every such course is fitted by least squares. The range spans all that the best one does not
refute, so it is wide both where the uses are few and where the change was slow.
"""

from typing import NamedTuple

import numpy as np

Array = np.ndarray
_Z = 1.96  # standard errors
_MOST_LENGTHS = 16  # of courses, that are tried
_TINY = 1e-20


class Date(NamedTuple):
    """Each is the number of a slice that follows a step of the change."""

    likeliest: int
    earliest: int
    latest: int


def find(sums: Array, mass: Array) -> Date | None:
    """From one word's sums [slice, fold, dimension] and masses. A slice without mass is a gap."""
    held = np.flatnonzero(mass.any(axis=1))
    if len(held) < 2:
        return None
    sums, mass = sums[held].astype(float), mass[held].astype(float)
    totals = mass.sum(axis=1, keepdims=True)
    means = sums.sum(axis=1) / totals
    # What each fold adds to the error of its slice's mean. Their squares sum to its variance.
    errors = (sums - mass[..., None] * means[:, None]) / totals[..., None]
    errors /= np.sqrt(1 - np.square(mass / totals).sum(axis=1))[:, None, None]
    variances = np.square(errors).sum(axis=(1, 2)) + _TINY

    before, after = _courses(len(held))
    progress = ((held - held[before, None]) / (held[after] - held[before])[:, None]).clip(0, 1)
    centred = progress - np.average(progress, axis=1, weights=1 / variances)[:, None]
    contrasts = centred / variances / np.sqrt((centred**2 / variances).sum(axis=1, keepdims=True))
    moves = contrasts @ means
    fits = np.square(moves).sum(axis=1) - np.square(contrasts) @ variances  # without bias

    best = fits.argmax()
    variance = np.zeros(len(fits))  # of the difference between each fit and the best
    for contrast, folds in zip(contrasts.T, errors, strict=True):
        influence = 2 * contrast[:, None] * (moves @ folds.T)
        variance += np.square(influence - influence[best]).sum(axis=1)
    # Were a course the true one, it would lead the best by this much (Cox's test of rival models).
    correlations = contrasts @ (contrasts[best] * variances)
    lead = fits.clip(0) * (1 - correlations**2)
    likely = lead + fits[best] - fits <= _Z * np.sqrt(variance)
    likely[best] = True

    first, last = before[likely].min(), after[likely].max()
    single_steps = (after - before == 1) & (before >= first) & (after <= last)
    step = np.where(single_steps, fits, -np.inf).argmax()
    return Date(int(held[after[step]]), int(held[first]) + 1, int(held[last]))


def _courses(slices: int) -> tuple[Array, Array]:
    """For each course, the last slice before it begins and the first in which it is complete."""
    lengths = np.arange(1, slices)
    if len(lengths) > _MOST_LENGTHS:
        lengths = np.unique(np.geomspace(1, slices - 1, _MOST_LENGTHS).round().astype(int))
    before = np.concatenate([np.arange(slices - length) for length in lengths])
    return before, before + np.repeat(lengths, slices - lengths)
