"""Weights under which slices hold the same mix of kinds of writing.

They are overlap weights (Li, Morgan and Zaslavsky 2018; for more than two slices, Li and Li 2019).
The common mix favours the kinds that every slice has plenty of, which loses the least precision.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from wordtide.compare.style_axes import Style
from wordtide.compare.units import ENOUGH_UNITS

AUTO = "auto"
NONE = "none"
LARGE_GAP = 0.5  # standard deviations between slices, on an axis of style
_LEAST_SHARE = 0.2  # of each slice's sample and of its units, that automatic weights must leave
_LEAST_UNITS = 5  # that each slice must still be worth
_LEAST_WEIGHT = 0.01
_RIDGE = 0.1
_FIT_CELLS = 200_000  # units times slices


@dataclass(frozen=True, eq=False)
class Balance:
    """Weights for the documents of some slices. In each slice they average 1."""

    by: str  # AUTO, NONE or a column
    style: Style
    weights: np.ndarray  # for each row of `style.documents`
    axes: tuple[int, ...] = ()  # of style, that the weights balance
    possible: bool = True  # if not, no value of the column is in every slice, and all weigh 1

    def gaps(self, weighed: bool) -> np.ndarray:
        """For each axis, the distance between the slices that lie furthest apart."""
        means = self.style.means(self.mass(weighed))
        return np.ptp(means[_deciding(self.style)], axis=0)

    def furthest_apart(self, axis: int, weighed: bool) -> tuple[int, int]:
        """The slice that lies lowest on an axis, and the one that lies highest."""
        slices = np.flatnonzero(_deciding(self.style))
        means = self.style.means(self.mass(weighed))[slices, axis]
        return slices[means.argmin()], slices[means.argmax()]

    def differing(self, weighed: bool) -> np.ndarray:
        """The axes whose gap is large, and beyond the luck of few units, the largest first."""
        luck = np.sqrt(2 * np.mean(1 / self.units(weighed)[_deciding(self.style)]))
        gaps = self.gaps(weighed)
        order = np.argsort(-gaps)
        return order[gaps[order] > max(LARGE_GAP, 3 * luck)]

    def shares(self) -> np.ndarray:
        """How much of each slice's sample remains, by Kish's effective sample size."""
        plain = self._by_slice(self.mass(weighed=False))
        weighed = self._by_slice(self.mass(weighed=True))
        squared = self._by_slice(self._unit_mass(power=2))
        return weighed**2 / (plain * squared).clip(1e-30)

    def units(self, weighed: bool = True) -> np.ndarray:
        """How many units of equal weight each slice is worth."""
        mass = self.mass(weighed)
        return (self._by_slice(mass) ** 2 / self._by_slice(mass**2).clip(1e-30)).clip(1e-30)

    def mean_years(self, weighed: bool) -> np.ndarray:
        """The mean date of each slice's dated documents, or NaN if it has none."""
        mass = self.style.mass_of_row
        return self.style.mean_dates(
            self.style.slice_of_row, mass * self.weights if weighed else mass
        )

    def mass(self, weighed: bool) -> np.ndarray:
        """How much each unit counts in the test, with the weights or without."""
        return self._unit_mass(power=1 if weighed else 0)

    def _unit_mass(self, power: int) -> np.ndarray:
        return np.bincount(self.style.unit_of_row, self.style.mass_of_row * self.weights**power)

    def _by_slice(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.style.first)


def balanced(style: Style, by: str) -> Balance:
    even = Balance(by, style, np.ones(len(style.documents)))
    if by == NONE:
        return even
    return _by_style(even) if by == AUTO else _by_column(even)


def text_shares(sides: list[pl.DataFrame], name: str) -> tuple[list[str], np.ndarray]:
    """A column's values, and each one's share of each slice's words: [slice, value]."""
    values, codes = _coded(sides, name)
    tokens = np.array(
        [np.bincount(c, x["tokens"], len(values)) for c, x in zip(codes, sides, strict=True)]
    )
    return values.to_list(), tokens / tokens.sum(axis=1, keepdims=True)


def _coded(sides: list[pl.DataFrame], name: str) -> tuple[pl.Series, list[np.ndarray]]:
    """A column's values, of which a blank is one, and each document's place among them."""
    cells = [side[name].cast(pl.String).fill_null("") for side in sides]
    values = pl.concat(cells).unique().sort()
    return values, [x.cast(pl.Enum(values)).to_physical().to_numpy() for x in cells]


def _deciding(style: Style) -> np.ndarray:
    """The slices that decide the common mix. One with a handful of units only follows."""
    enough = np.bincount(style.slice) >= ENOUGH_UNITS
    return enough if enough.sum() >= 2 else np.ones_like(enough)


def _by_column(even: Balance) -> Balance:
    style = even.style
    values, (code,) = _coded([style.documents], even.by)
    mass = np.zeros((style.slices, len(values)))
    np.add.at(mass, (style.slice_of_row, code), style.mass_of_row)
    inverse = np.divide(1, mass, out=np.zeros_like(mass), where=mass > 0)
    deciding = _deciding(style)
    common = (mass[deciding] > 0).all(axis=0) / inverse[deciding].sum(axis=0).clip(1e-30)
    if not common.any():
        return Balance(even.by, style, even.weights, possible=False)
    weights = (common * inverse)[style.slice_of_row, code]
    return Balance(even.by, style, _scaled(style, weights))


def _by_style(even: Balance) -> Balance:
    """Balance each axis in turn, unless the slices overlap too little on it."""
    style = even.style
    deciding = _deciding(style)
    mass = even.mass(weighed=False)
    best = even
    for axis in range(style.places.shape[1]):
        axes = (*best.axes, axis)
        of_unit = style.corpus.store.cached_array(
            _overlap_weights, style.places[:, axes], style.slice, deciding, mass
        )
        weights = _scaled(style, _scaled(style, of_unit[style.unit_of_row]).clip(_LEAST_WEIGHT))
        tried = Balance(AUTO, style, weights, axes)
        # Where slices hardly overlap, a few odd authors would come to stand for a whole period.
        share_of_units = tried.units() / even.units()
        if (
            tried.shares()[deciding].min() >= _LEAST_SHARE
            and share_of_units[deciding].min() >= _LEAST_SHARE
            and tried.units()[deciding].min() >= _LEAST_UNITS
            and tried.gaps(weighed=True)[list(axes)].max() <= LARGE_GAP
        ):
            best = tried
    return best


def _overlap_weights(
    places: np.ndarray, slice_of: np.ndarray, deciding: np.ndarray, mass: np.ndarray
) -> np.ndarray:
    """A unit weighs the harmonic mean of its chances of being in each slice, over its own chance.

    With two slices, that is its chance of being in the other.
    """
    from scipy.special import log_softmax, logsumexp

    x = np.c_[np.ones(len(mass)), places]
    first = np.searchsorted(slice_of, range(len(deciding)))
    slopes = _slopes(x, slice_of, first, mass)
    weights = []
    for n, part in enumerate(np.split(x, first[1:])):
        chances = log_softmax(part @ slopes, axis=1)
        logs = -logsumexp(-chances[:, deciding], axis=1) - chances[:, n]
        weights.append(np.exp(logs - logs.max()))
    return np.concatenate(weights)


def _slopes(x: np.ndarray, slice_of: np.ndarray, first: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """Logistic regression of the slice on `x`. Of very many units, an even sample is enough."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    slices = len(first)
    most = max(100, _FIT_CELLS // slices**2)  # units of a slice
    step = np.ceil(np.bincount(slice_of) / most).astype(int)[slice_of]
    taken = (np.arange(len(x)) - first[slice_of]) % step == 0
    x = x[taken]
    mass = (mass * step)[taken]
    truth = (slice_of[taken, None] == np.arange(slices)) * (mass / mass.sum())[:, None]
    ridge = np.r_[0, np.full(x.shape[1] - 1, _RIDGE / len(x))][:, None]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        slopes = flat.reshape(-1, slices)
        chances = log_softmax(x @ slopes, axis=1)
        gradient = x.T @ (np.exp(chances) * truth.sum(axis=1, keepdims=True) - truth)
        value = (ridge * slopes**2).sum() / 2 - (truth * chances).sum()
        return value, (gradient + ridge * slopes).ravel()

    start = np.zeros(x.shape[1] * slices)
    precise = {"ftol": 1e-14, "gtol": 1e-9}
    return minimize(loss, start, jac=True, method="L-BFGS-B", options=precise).x.reshape(-1, slices)


def _scaled(style: Style, weights: np.ndarray) -> np.ndarray:
    """The documents' weights, scaled to average 1 in each slice."""
    plain = np.bincount(style.slice_of_row, style.mass_of_row)
    weighed = np.bincount(style.slice_of_row, style.mass_of_row * weights)
    return weights * (plain / weighed.clip(1e-30))[style.slice_of_row]
