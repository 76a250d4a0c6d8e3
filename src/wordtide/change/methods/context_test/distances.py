"""The distance that a timeline draws, from fold sums [..., 2, fold, dimension].

For mean contexts a and b it is |a − b|² / (|a|² + |b|²), held between 0, the same company, and 1,
company with nothing in common. Both parts come from products of different folds, without bias.
"""

import math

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


def with_interval(sums: Array, mass: Array) -> tuple[float, float, float]:
    """One word's distance and its 95% interval; all NaN if the uses allow any distance at all.

    The interval is Fieller's for a ratio: it holds each d for which |a − b|² − d (|a|² + |b|²) is
    within its error of 0.
    """
    sums, mass = sums.astype(float), mass.astype(float)
    apart, lengths = _parts(sums, mass)
    folds = np.count_nonzero(mass, axis=1).min()
    margin = student(folds - 1) * np.sqrt(_variances(sums, mass))
    value = float(_ratio(apart, lengths))
    allowed = np.append(_CANDIDATES[np.abs(apart - _CANDIDATES * lengths) <= margin], value)
    low, high = float(allowed.min()), float(allowed.max())
    if math.isnan(value) or (low, high) == (0, 1):
        return math.nan, math.nan, math.nan
    return value, low, high


def _variances(sums: Array, mass: Array) -> Array:
    """Of |a − b|² − d (|a|² + |b|²) for each candidate d, were that the true distance.

    At the observed distance instead, a plain change of a rare word could not be told from none.
    """
    d, totals = _CANDIDATES, mass.sum(axis=1, keepdims=True)
    means = sums.sum(axis=1) / totals
    # What each fold adds to the error of its slice's mean.
    errors = sums - mass[..., None] * means[:, None]
    errors /= np.sqrt(totals**2 - np.square(mass).sum(axis=1, keepdims=True))[..., None]
    # The errors multiply one another, within the slices and across them.
    within = 2 * np.square(statistics.products(errors)).sum()
    variances = (1 - d) ** 2 * within + 4 * np.square(errors[0] @ errors[1].T).sum()
    # Those of a also multiply (1 − d) a − b, whose squared length would be d (2 − d) |b|².
    lengths = statistics.squared_length(sums, mass).clip(0)
    for own, other in ((0, 1), (1, 0)):
        # Both squared lengths are quadratic in 1 − d, so no direction need be written out.
        ends = np.array([means[own], -means[other]])
        along = _squared_lengths(ends @ errors[own].T, 1 - d)
        along /= _squared_lengths(ends, 1 - d) + _TINY
        variances += 4 * d * (2 - d) * lengths[other] * along
    return variances


def _squared_lengths(pair: Array, factors: Array) -> Array:
    """|f x + y|² for two vectors x and y, and each factor f."""
    (xx, xy), (_, yy) = pair @ pair.T
    return np.maximum((xx * factors + 2 * xy) * factors + yy, 0)


def _parts(sums: Array, mass: Array) -> tuple[Array, Array]:
    """|a − b|², and |a|² + |b|²."""
    lengths = statistics.squared_length(sums, mass).sum(axis=-1)
    return statistics.squared_distance(sums, mass), lengths
