"""The distance that a timeline draws, from fold sums [..., 2, fold, dimension].

For mean contexts a and b it is |a − b|² / (|a|² + |b|²), held between 0, the same company, and 1,
company with nothing in common. Both parts come from products of different folds, without bias.
"""

import numpy as np

from wordtide.change.methods.context_test import statistics
from wordtide.compare.intervals import student

Array = np.ndarray
_CANDIDATES = np.linspace(0, 1, 501)
_TINY = 1e-20


def estimates(sums: Array, mass: Array) -> Array:
    """Each word's distance, or NaN where it shows no company of its own."""
    return _ratio(*_parts(sums, mass))


def _ratio(apart: Array, lengths: Array) -> Array:
    return np.where(lengths > 0, (apart / lengths.clip(_TINY)).clip(0, 1), np.nan)


def with_intervals(sums: Array, mass: Array) -> Array:
    """[pair, 3]: a distance and its 95% interval; all NaN if the uses allow any distance at all.

    The interval is Fieller's for a ratio: it holds each d for which |a − b|² − d (|a|² + |b|²) is
    within its error of 0.
    """
    sums, mass = sums.astype(float), mass.astype(float)
    apart, lengths = _parts(sums, mass)
    folds = np.count_nonzero(mass, axis=2).min(axis=1)
    margin = student(folds - 1)[:, None] * np.sqrt(_variances(sums, mass))
    allowed = np.abs(apart[:, None] - _CANDIDATES * lengths[:, None]) <= margin
    value = _ratio(apart, lengths)
    low = np.minimum(value, np.where(allowed, _CANDIDATES, 1).min(axis=1))
    high = np.maximum(value, np.where(allowed, _CANDIDATES, 0).max(axis=1))
    found = np.c_[value, low, high]
    found[(low == 0) & (high == 1)] = np.nan
    return found


def _variances(sums: Array, mass: Array) -> Array:
    """[pair, candidate]: of |a − b|² − d (|a|² + |b|²) for each d, were that the true distance.

    At the observed distance instead, a plain change of a rare word could not be told from none.
    """
    d, totals = _CANDIDATES, mass.sum(axis=2, keepdims=True)
    means = sums.sum(axis=2) / totals
    # What each fold adds to the error of its slice's mean.
    errors = sums - mass[..., None] * means[:, :, None]
    errors /= np.sqrt(totals**2 - np.square(mass).sum(axis=2, keepdims=True))[..., None]
    # The errors multiply one another, within the slices and across them.
    within = sum(np.square(statistics.products(errors[:, n])).sum(axis=(1, 2)) for n in (0, 1))
    across = np.square(errors[:, 0] @ errors[:, 1].mT).sum(axis=(1, 2))
    variances = 2 * np.outer(within, (1 - d) ** 2) + 4 * across[:, None]
    # Those of a also multiply (1 − d) a − b, whose squared length would be d (2 − d) |b|².
    lengths = statistics.squared_length(sums, mass).clip(0)
    for own, other in ((0, 1), (1, 0)):
        ends = np.stack([means[:, own], -means[:, other]], axis=1)
        along = _squared_lengths(ends @ errors[:, own].mT, 1 - d)
        along /= _squared_lengths(ends, 1 - d) + _TINY
        variances += np.outer(lengths[:, other], 4 * d * (2 - d)) * along
    return variances


def _squared_lengths(pairs: Array, factors: Array) -> Array:
    """[pair, factor]: |f x + y|² for pairs of vectors x and y, without writing out each sum."""
    (xx, xy), (_, yy) = (pairs @ pairs.mT).transpose(1, 2, 0)[..., None]
    return np.maximum((xx * factors + 2 * xy) * factors + yy, 0)


def _parts(sums: Array, mass: Array) -> tuple[Array, Array]:
    """|a − b|², and |a|² + |b|²."""
    lengths = statistics.squared_length(sums, mass).sum(axis=-1)
    return statistics.squared_distance(sums, mass), lengths
