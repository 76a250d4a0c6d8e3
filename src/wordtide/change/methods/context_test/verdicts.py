"""From a word's fold sums to its size of change, and from all words' sizes to verdicts.

`measure` needs only the sums of the words in hand. A `Baseline` is what the whole vocabulary
says about chance, and about how far an ordinary word moved. It can judge any further measures.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from wordtide.change.methods.context_test import statistics
from wordtide.compare.thresholds import SIGNIFICANT
from wordtide.private_columns import LARGEST_CHANGE

Array = np.ndarray
Sizes = tuple[Array, Array]  # and their standard errors
_MARGIN = 2  # standard deviations of noise that are added to a size's denominator
_BEYOND = 2  # standard deviations of ordinary words' sizes, that a word must pass to stand out
_CHANCE_POWER = 3  # the power of the chance that a word changed at all, which weighs its size
_RIDGE = 0.3
_FAINTEST = 0.1  # of the median word's length, which is added to a size's denominator too
_TINY = 1e-20


class Size(NamedTuple):
    """Of the mean contexts a and b."""

    distance: Array  # |a − b|², without bias
    length: Array  # |a|² + |b|², without bias
    noise: Array  # the distance's standard deviation, were it 0
    sampling: Array  # what noise alone would add to the plain |a − b|²


def measure(sums: Array, mass: Array, dim: int, signs: Array) -> tuple[Array, Array]:
    """A record for each word, from sums [word, 2, fold, dimension]; and its flipped strengths.

    Both views decide whether a word changed. The topic, the first `dim` numbers, alone says how
    much, since a new construction moves the words beside it as far as a new meaning does.
    """
    test = statistics.compare_cuts(sums, mass, signs)
    vectors = [("middle", "f4", dim), ("change", "f4", dim)]
    fields = [("strength", "f4"), ("p", "f8"), ("topic", "f4", 4), *vectors]
    measures = np.zeros(len(sums), fields)
    totals, weights = sums[..., :dim].sum(axis=2), mass.sum(axis=2, keepdims=True)
    measures["strength"] = test.largest
    measures["topic"] = np.transpose(_size(sums[..., :dim], mass))
    measures["middle"] = totals.sum(axis=1) / weights.sum(axis=1)
    measures["change"] = np.diff(totals / weights, axis=1)[:, 0]
    return measures, test.null


def _size(sums: Array, mass: Array) -> Size:
    """Noise comes from each slice's departures from its own mean, so a change adds none."""
    mass = mass.astype(float)
    total = mass.sum(axis=2)
    pairs = (total**2 - np.square(mass).sum(axis=2)).clip(_TINY)
    means = sums.sum(axis=2) / total[..., None].astype(np.float32)
    departures = sums - mass[..., None].astype(np.float32) * means[:, :, None]
    departures /= np.sqrt(pairs[..., None, None], dtype=np.float32)
    departures = departures.reshape(len(sums), -1, sums.shape[-1])
    noise = np.sqrt(2 * np.square(statistics.products(departures)).sum(axis=(1, 2)))
    length = statistics.squared_length(sums, mass).sum(axis=1)
    distance = length - 2 * means.prod(axis=1).sum(axis=1)
    return Size(distance, length.clip(0), noise + _TINY, np.square(departures).sum(axis=(1, 2)))


class Baseline:
    """The measures of a whole vocabulary, with their p-values."""

    def __init__(self, measures: Array) -> None:
        from scipy.stats import false_discovery_control

        self.measures, self.q = measures, false_discovery_control(measures["p"])
        self.changed, self.shape = _mixture(measures["p"])
        topic = Size(*measures["topic"].T.astype(float))
        self.floor = _FAINTEST * np.median(topic.length)

        # The language's own drift: how a word's contexts moved, as a linear function of them.
        self.constant = np.abs(measures["middle"]).mean()
        x, change = self._predictors(measures), measures["change"].astype(float)
        weighed = x / (topic.sampling + topic.length / 5 + _TINY)[:, None]
        normal = weighed.T @ x
        normal += (_RIDGE * np.trace(normal) / len(normal) + _TINY) * np.eye(len(normal))
        solved = np.linalg.solve(normal, weighed.T)
        self.drift = solved @ change
        # Each word is left out of its own prediction.
        leverage = np.einsum("wd,dw->w", x, solved)[:, None]
        self.expected = (x @ self.drift - leverage * change) / (1 - leverage)

    def vocabulary(self, moved: Array, uses: Array, trust: float) -> pl.DataFrame:
        """The verdict on each of the vocabulary's own words, with a second opinion on its size.

        `moved` is how far its vector moved between the slices' own models, or NaN. That depends on
        its `uses`, which is taken out. Where few words changed it is only noise from training.
        """
        size, error = self._sizes(self.measures, self.expected)
        known = ~np.isnan(moved)
        terms = np.vander(np.log(uses[known]), 3)
        second = size.copy()
        second[known] = moved[known] - terms @ np.linalg.lstsq(terms, moved[known])[0]
        second[known] += np.median(size)
        share = trust * self.changed / (1 + trust * self.changed) * known
        both = size + share * (second - size), (1 - share) * error
        return self._verdicts(self.measures, both, both, self.measures["p"], self.q)

    def judge(self, measures: Array) -> pl.DataFrame:
        """Verdicts on other measures. Each gets the p and q of a word of the same strength."""
        order = np.argsort(self.measures["strength"])
        p, q = (
            np.interp(measures["strength"], self.measures["strength"][order], values[order])
            for values in (self.measures["p"], self.q)
        )
        sizes = self._sizes(measures, self._predictors(measures) @ self.drift)
        return self._verdicts(measures, sizes, self._sizes(self.measures, self.expected), p, q)

    def _verdicts(
        self, measures: Array, sizes: Sizes, ordinary: Sizes, p: Array, q: Array
    ) -> pl.DataFrame:
        """`_stability` is the largest change that the uses allow: small only if they are many."""
        # Efron's (2004) empirical null: the middle half of the words shows what is ordinary.
        low, typical, high = np.quantile(ordinary[0], [0.25, 0.5, 0.75])
        variance = max(0, ((high - low) / 1.349) ** 2 - np.median(ordinary[1]) ** 2)
        size, error = sizes
        beyond = (size - typical) / np.sqrt(variance + error**2)
        topic = Size(*measures["topic"].T.astype(float))
        margin = _MARGIN * topic.noise
        return pl.DataFrame(
            {
                "score": size * _chance_of_change(p, self.changed, self.shape) ** _CHANCE_POWER,
                "p": p,
                "q": q,
                "stands_out": (q < SIGNIFICANT) & (beyond > _BEYOND),
                LARGEST_CHANGE: (topic.distance.clip(0) + margin) / (topic.length + margin),
            }
        )

    def _predictors(self, measures: Array) -> Array:
        return np.c_[measures["middle"].astype(float), np.full(len(measures), self.constant)]

    def _sizes(self, measures: Array, expected: Array) -> Sizes:
        """Sizes and their errors, less as much of the expected drift as each word went along."""
        topic = Size(*measures["topic"].T.astype(float))
        along, whole = np.vecdot(measures["change"], expected), np.vecdot(expected, expected)
        share = (along / (whole + _TINY)).clip(0, 1)
        own = topic.distance - 2 * share * along + share**2 * whole
        scale = topic.length + _MARGIN * topic.noise + self.floor
        return own / scale, topic.noise / scale


def _chance_of_change(p: Array, changed: float, shape: float) -> Array:
    density = changed * shape * p ** (shape - 1)
    return density / (density + 1 - changed)


def _mixture(p: Array) -> tuple[float, float]:
    """The share of words that changed at all, and the shape of their p-values' beta distribution.

    The others' are uniform (Pounds and Morris 2003). Fitted by expectation-maximisation.
    """
    changed = shape = 0.2
    for _ in range(100):
        chance = _chance_of_change(p, changed, shape)
        changed = max(chance.mean(), 1 / (len(p) + 1))
        shape = min(0.5, chance.sum() / max(-chance @ np.log(p), _TINY))
    return changed, shape
