"""The mathematics of the context test, on fold sums [word, slice, fold, dimension].

A fold's sum is about its mass times the word's mean context. The dot product of two *different*
folds therefore estimates a product of means without bias, however rare the word, and the squared
distance between the means of two groups of folds is a weighted sum of such products.

If nothing changed, each fold's departure from the common mean is as likely to point one way as
the opposite way, so flipping their signs at random gives the null distribution. Unlike
permuting folds, that stays right when one slice is much smaller, and so noisier, than the other.
"""

import numpy as np

Array = np.ndarray
Sums = tuple[Array, Array]  # and their masses

FOLDS = 16
_TINY = 1e-20


def random_signs(folds: int, flips: int, seed: int) -> Array:
    """[fold, flip], for the folds of two slices."""
    return np.random.default_rng(seed).choice(np.array([-1, 1], np.float32), (2 * folds, flips))


def strengths(sums: Array, mass: Array, signs: Array) -> tuple[Array, Array]:
    """The squared distance between two slices, in standard deviations of what chance would give.

    It comes for each word as it is, and for each [word, flip] with the signs flipped.
    """
    words, _, folds, _ = sums.shape
    mean = sums.sum(axis=(1, 2)) / mass.sum(axis=(1, 2))[:, None]
    departures = (sums - mass[..., None] * mean[:, None, None]).reshape(words, 2 * folds, -1)
    first, second = np.triu_indices(2 * folds, 1)
    kind = first // folds + second // folds  # 0: both in the first slice; 1: across; 2: the second

    total = mass.sum(axis=2, dtype=np.float64)
    within = total**2 - np.square(mass, dtype=np.float64).sum(axis=2)
    divisors = np.c_[within[:, 0], -total.prod(axis=1), within[:, 1]]
    parts = products(departures)[:, first, second] / divisors.astype(np.float32)[:, kind]
    parts /= np.linalg.norm(parts, axis=1, keepdims=True) + _TINY
    return parts.sum(axis=1), parts @ (signs[first] * signs[second])


def squared_length(sums: Array, mass: Array) -> Array:
    """|mean context|², without bias, from sums [..., fold, dimension] and mass [..., fold]."""
    total = sums.sum(axis=-2)
    across = np.vecdot(total, total) - np.vecdot(sums, sums).sum(axis=-1)
    return across / np.maximum(mass.sum(axis=-1) ** 2 - np.square(mass).sum(axis=-1), _TINY)


def squared_distance(sums: Array, mass: Array) -> Array:
    """|a - b|², without bias, from sums [..., 2, fold, dimension]."""
    means = sums.sum(axis=-2) / np.maximum(mass.sum(axis=-1), _TINY)[..., None]
    product = np.vecdot(means[..., 0, :], means[..., 1, :])
    return squared_length(sums, mass).sum(axis=-1) - 2 * product


def products(vectors: Array) -> Array:
    """Dot products between different folds; the diagonal is zero."""
    dots = vectors @ vectors.transpose(0, 2, 1)
    np.einsum("wff->wf", dots)[:] = 0
    return dots
