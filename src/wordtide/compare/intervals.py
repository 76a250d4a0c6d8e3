"""The 95% interval of a ratio of sums over independent units, such as hits over authors' words.

Where a few authors wrote most of the text, a bootstrap is too narrow and a jackknife too wide,
since each rests on those few. So the spread of the units' own ratios is learnt from all of them,
as in a random-effects model, and the jackknife has a small part, for a large unit that is unlike
the rest. The quantile is Student's, on the effective number of units.
"""

from collections.abc import Callable

import numpy as np

_JACKKNIFE = 0.2  # its share in the variance
_SPARE = 1.5  # degrees of freedom that the small units add, set by simulation
_HALVES = 4.0 ** np.arange(-4, 6)  # the values of h that are tried, in mean sizes of a unit
_UNSEEN = 3.689  # the Poisson mean at which a count of 0 has a chance of 2.5%
# A Chebyshev series for the logarithm of `student`, in 2 / freedom - 1, interpolated from SciPy's.
_STUDENT = (
    1.5338741831656,
    0.9401080094823,
    0.0741487520324,
    -0.0057194750814,
    -0.0005049495307,
    0.0001982094782,
    -1.04445755e-05,
    -4.6932999e-06,
    7.67907e-07,
    1.234999e-07,
    -4.73151e-08,
    -3.6052e-09,
    5.194e-09,
    -1.485e-09,
)

Total = Callable[[np.ndarray], np.ndarray]


def student(freedom: np.ndarray | float) -> np.ndarray:
    """The 97.5th percentile of Student's t, to nine figures. NaN for under 1 degree of freedom.

    SciPy takes longer to load than a timeline does to make.
    """
    freedom = np.where(np.less(freedom, 1), np.nan, freedom)
    return np.exp(np.polynomial.chebyshev.chebval(2 / freedom - 1, _STUDENT))


def ratio_interval(
    numerators: np.ndarray,
    denominators: np.ndarray,
    groups: np.ndarray | None = None,
    *,
    counts: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """The low and high ends for sum(numerators) / sum(denominators); NaN for under two units.

    `numerators` is [unit] or [unit, measure], and the ends have that shape without the units.
    Given `groups`, which numbers each unit's group from 0, they have a row for each group.
    With `counts`, the numerators are counts of events: the interval is skewed, and stays above 0.
    """
    group = np.zeros(len(denominators), int) if groups is None else np.asarray(groups, int)
    number = 1 if groups is None else group.max(initial=-1) + 1
    shape = ((number,) if groups is not None else ()) + numerators.shape[1:]
    used = np.flatnonzero(denominators > 0)
    used = used[np.argsort(group[used], kind="stable")]
    group = group[used]
    sizes = denominators[used].astype(float)[:, None]
    sums = numerators[used].reshape(len(group), *numerators.shape[1:] or [1]).astype(float)
    present, firsts = np.unique(group, return_index=True)

    def total(values: np.ndarray) -> np.ndarray:
        totals = np.zeros((number, values.shape[1]))
        totals[present] = np.add.reduceat(values, firsts)
        return totals

    with np.errstate(divide="ignore", invalid="ignore"):
        units = total(np.ones_like(sizes))
        size = total(sizes)
        ratio = total(sums) / size
        rates = sums / sizes
        shares = sizes / size[group]
        variance, effective = _by_model(rates, shares, units, group, total)
        jackknife = _by_jackknife(rates - ratio[group], shares, group, total)
        variance += _JACKKNIFE * (jackknife - variance)
        reach = student(np.minimum(units - 1, effective + _SPARE)) * np.sqrt(variance)
        ends = _skewed(ratio, reach, size) if counts else (ratio - reach, ratio + reach)
    low, high = (np.where(units > 1, end, np.nan).reshape(shape) for end in ends)
    return low, high


def _by_model(
    rates: np.ndarray, shares: np.ndarray, units: np.ndarray, group: np.ndarray, total: Total
) -> tuple[np.ndarray, np.ndarray]:
    """The ratio's variance, and the number of units that it in effect comes from.

    A unit of size n has a rate with variance θ(1 + h/n): its author's habits, and the chance of a
    short text. θ and h are fitted by restricted maximum likelihood.

    Two units give one difference, which every h fits equally well. They get the smallest h, which
    gives the widest interval.
    """
    misfits = []
    variances = []
    effective_units = []
    for h in _HALVES:
        spread = 1 + h / (shares * units[group])
        precision = total(1 / spread)
        mean = total(rates / spread) / precision
        theta = total((rates - mean[group]) ** 2 / spread) / (units - 1)
        misfit = total(np.log(spread)) + np.log(precision) + (units - 1) * np.log(theta)
        parts = shares**2 * spread
        misfits.append(np.where(units > 2, misfit, 0))
        variances.append(theta * total(parts))
        effective_units.append(total(parts) ** 2 / total(parts**2))
    best = np.argmin(misfits, axis=0)  # of equal fits, the first
    return np.choose(best, variances), np.choose(best, effective_units)


def _by_jackknife(
    residuals: np.ndarray, shares: np.ndarray, group: np.ndarray, total: Total
) -> np.ndarray:
    """The squared moves of the ratio as each unit is left out, unbiased if units vary alike."""
    pull = (shares / (1 - shares)) ** 2
    squares = total(shares**2)
    return total(pull * residuals**2) * squares / total(pull * (1 - 2 * shares + squares[group]))


def _skewed(
    ratio: np.ndarray, reach: np.ndarray, size: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Even on the scale of cube roots, where rates are nearly normal (Wilson and Hilferty)."""
    step = np.maximum(reach, np.sqrt(ratio / size)) / ratio / 3  # units may agree by luck
    low = ratio * np.maximum(1 - step, 0) ** 3
    high = ratio * (1 + step) ** 3
    return np.where(ratio > 0, low, 0), np.where(ratio > 0, high, _UNSEEN / size)
