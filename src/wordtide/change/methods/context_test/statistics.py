"""The mathematics of the context test, on fold sums [word, slice, fold, dimension].

A fold's sum is about its mass times the word's mean context. The dot product of two *different*
folds therefore estimates a product of means without bias, however rare the word, and the squared
distance between the means of two groups of folds is a weighted sum of such products.

If nothing changed, each fold's departure from the common mean is as likely to point one way as
the opposite way, so flipping their signs at random gives the null distribution. Unlike
permuting folds, that stays right when one slice is much smaller, and so noisier, than the other.
"""

import itertools
from dataclasses import dataclass

import numpy as np

Array = np.ndarray
_TINY = 1e-20


@dataclass(frozen=True)
class Cuts:
    """For each word and each cut between two successive slices: before against after."""

    distance: Array  # [word, cut]
    noise: Array  # its standard deviation if nothing changed
    balance: Array  # what turns a distance into a drop in squared error; 0 for no such cut
    null: Array  # [word, flip]: the largest standardised distance, with signs flipped

    @property
    def largest(self) -> Array:
        return (self.distance / self.noise).max(axis=1)


def random_signs(slices: int, folds: int, flips: int, seed: int) -> Array:
    return np.random.default_rng(seed).choice(np.array([-1, 1], np.float32), (slices, folds, flips))


def compare_cuts(sums: Array, mass: Array, signs: Array) -> Cuts:
    words, slices, folds, _ = sums.shape
    departures = _departures(sums, mass).reshape(words, slices * folds, -1)
    dots = products(departures).reshape(words, slices, folds, slices, folds)

    # Everything below is a sum over pairs of folds, taken for one pair of slices at a time.
    pairs = list(itertools.combinations_with_replacement(range(slices), 2))
    totals = np.empty((words, len(pairs), 1 + signs.shape[2]), np.float32)
    squares = np.empty((words, len(pairs), 1), np.float32)
    for i, (s, t) in enumerate(pairs):
        block = dots[:, s, :, t].reshape(words, -1)
        flipped = (signs[s][:, None] * signs[t]).reshape(folds * folds, -1)
        totals[:, i] = block @ np.c_[np.ones(len(flipped), np.float32), flipped]
        totals[:, i] *= 1 if s == t else 2
        squares[:, i, 0] = np.einsum("wp,wp->w", block, block) * (2 if s == t else 4)

    weights, balance = _sides(mass)
    cut = np.arange(slices - 1)[:, None]
    kind = (np.array(pairs) > cut[..., None]).sum(axis=2)  # 0: both before; 1: across; 2: after
    weights = weights[:, cut, kind].astype(np.float32)

    distances = weights @ totals
    noise = np.sqrt(np.square(weights) @ squares) + _TINY
    return Cuts(distances[..., 0], noise[..., 0], balance, (distances / noise)[..., 1:].max(axis=1))


def _departures(sums: Array, mass: Array) -> Array:
    mean = sums.sum(axis=(1, 2)) / np.maximum(mass.sum(axis=(1, 2)), _TINY)[:, None]
    return sums - mass[..., None] * mean[:, None, None]


def _sides(mass: Array) -> tuple[Array, Array]:
    """For each cut: the weights of pairs of folds before, across and after it; and its balance."""
    size, own = mass.sum(axis=2, dtype=np.float64), np.square(mass, dtype=np.float64).sum(axis=2)
    before, own_before = size.cumsum(axis=1)[:, :-1], own.cumsum(axis=1)[:, :-1]
    after, own_after = size.sum(1, keepdims=True) - before, own.sum(1, keepdims=True) - own_before
    # A side's own length takes two folds, and a word of few authors may have its folds merged.
    held = np.count_nonzero(mass, axis=2).cumsum(axis=1)
    possible = (held[:, :-1] > 1) & (held[:, -1:] - held[:, :-1] > 1) & (size[:, 1:] > 0)
    divisors = np.stack([before**2 - own_before, -before * after, after**2 - own_after], axis=2)
    weights = np.divide(1, divisors, out=np.zeros_like(divisors), where=possible[..., None])
    return weights, possible * before * after / np.maximum(before + after, _TINY)


def pooled_p(observed: Array, null: Array) -> Array:
    """p-values against every word's flips together, so they can be far below one over the flips."""
    null = np.sort(null, axis=None)
    return (1 + len(null) - np.searchsorted(null, observed)) / (1 + len(null))


def squared_length(sums: Array, mass: Array) -> Array:
    """|mean context|², without bias, from sums [..., fold, dimension] and mass [..., fold]."""
    across = np.square(sums.sum(axis=-2)).sum(axis=-1) - np.square(sums).sum(axis=(-2, -1))
    return across / np.maximum(mass.sum(axis=-1) ** 2 - np.square(mass).sum(axis=-1), _TINY)


def squared_distance(sums: Array, mass: Array) -> Array:
    """|a - b|², without bias, from sums [..., 2, fold, dimension]."""
    means = sums.sum(axis=-2) / np.maximum(mass.sum(axis=-1), _TINY)[..., None]
    return squared_length(sums, mass).sum(axis=-1) - 2 * means.prod(axis=-2).sum(axis=-1)


def products(vectors: Array) -> Array:
    """Dot products between different folds; the diagonal is zero."""
    dots = vectors @ vectors.transpose(0, 2, 1)
    np.einsum("wff->wf", dots)[:] = 0
    return dots
