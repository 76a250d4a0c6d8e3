"""The distance that a timeline draws, from fold sums [..., 2, fold, dimension].

For mean contexts a and b it is |a − b|² / (|a|² + |b|²), held between 0, the same company, and 1,
company with nothing in common. Both parts come from products of different folds, without bias.
"""

import math

import numpy as np

from wordtide.change.methods.context_test import statistics

Array = np.ndarray
_CANDIDATES = np.linspace(0, 1, 1001)
_TINY = 1e-20


def estimates(sums: Array, mass: Array) -> Array:
    """Each word's distance, or NaN where it shows no company of its own."""
    apart, lengths = _parts(sums, mass)
    return np.where(lengths > 0, (apart / lengths.clip(_TINY)).clip(0, 1), np.nan)


def with_interval(sums: Array, mass: Array) -> tuple[float, float, float]:
    """One word's distance and its 95% interval; all NaN if the uses allow any distance at all.

    The interval is Fieller's for a ratio: it holds each d for which |a − b|² − d (|a|² + |b|²) is
    within its error of 0. That error comes from leaving out each fold in turn.
    """
    from scipy.special import stdtrit

    sums, mass = sums.astype(float), mass.astype(float)
    variance = np.zeros(len(_CANDIDATES))
    for side in range(2):
        held = np.flatnonzero(mass[side])
        keep = np.ones((len(held), *mass.shape))
        keep[np.arange(len(held)), side, held] = 0
        apart, lengths = _parts(sums * keep[..., None], mass * keep)
        variance += (len(held) - 1) * (apart - _CANDIDATES[:, None] * lengths).var(axis=1)
    apart, lengths = _parts(sums, mass)
    margin = stdtrit(np.count_nonzero(mass) - 2, 0.975) * np.sqrt(variance)
    value = float(estimates(sums, mass))
    allowed = np.append(_CANDIDATES[np.abs(apart - _CANDIDATES * lengths) <= margin], value)
    low, high = float(allowed.min()), float(allowed.max())
    if math.isnan(value) or (low, high) == (0, 1):
        return math.nan, math.nan, math.nan
    return value, low, high


def _parts(sums: Array, mass: Array) -> tuple[Array, Array]:
    """|a − b|², and |a|² + |b|²."""
    lengths = statistics.squared_length(sums, mass).sum(axis=-1)
    return statistics.squared_distance(sums, mass), lengths
