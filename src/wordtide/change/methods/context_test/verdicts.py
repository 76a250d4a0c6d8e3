"""From a term's fold sums to its measures, and from those to its score and verdicts.

`measure` needs only the sums in hand. A `Baseline` is what the whole vocabulary says about chance,
and about how far an ordinary word moved. It judges words, phrases and families alike.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from wordtide.change.methods.context_test import statistics
from wordtide.compare.thresholds import SIGNIFICANT
from wordtide.private_columns import LARGEST_CHANGE

Array = np.ndarray

# Of the mean contexts a and b in the two slices.
MEASURES = np.dtype(
    [
        ("strength", "f8"),  # |a − b|², in standard deviations of what chance would give
        ("distance", "f8"),  # |a − b|², without bias, in the window alone
        ("length", "f8"),  # |a|² + |b|², likewise
        ("noise", "f8"),  # the standard deviation that sampling gives that distance
    ]
)
_ORDINARY = 0.9  # the share of the vocabulary that a word must pass to stand out
_SLIGHT = 0.02  # a size too small to stand out: a new neighbour alone moves a word by less
_LUCK = 2  # standard deviations of a strength that luck often gives
_LEAST_KEPT = 1 / 3  # of a size, so that weak changes still have an order
_KEPT_FLIPS = 4000  # of millions: enough to give any p to three figures
_TINY = 1e-20


def measure(sums: Array, mass: Array, dim: int, signs: Array) -> tuple[Array, Array]:
    """MEASURES for each term, from sums [term, 2, fold, dimension]; and its flipped strengths.

    Both views decide whether a word changed. The window, the first `dim` numbers, alone says how
    much, since a new construction moves the words beside it as far as a new meaning does.
    """
    strength, flipped = statistics.strengths(sums, mass, signs)
    windows, mass = sums[..., :dim], mass.astype(float)
    measures = np.zeros(len(sums), MEASURES)
    measures["strength"] = strength
    measures["distance"] = statistics.squared_distance(windows, mass)
    measures["length"] = statistics.squared_length(windows, mass).sum(axis=1).clip(0)
    measures["noise"] = _noise(windows, mass)
    return measures, flipped


def _noise(sums: Array, mass: Array) -> Array:
    """From each slice's departures from its own mean, so that a change adds none."""
    total = mass.sum(axis=2)
    pairs = (total**2 - np.square(mass).sum(axis=2)).clip(_TINY)
    means = sums.sum(axis=2) / total[..., None].astype(np.float32)
    departures = sums - mass[..., None].astype(np.float32) * means[:, :, None]
    departures /= np.sqrt(pairs[..., None, None], dtype=np.float32)
    departures = departures.reshape(len(sums), -1, sums.shape[-1])
    return np.sqrt(2 * np.square(statistics.products(departures)).sum(axis=(1, 2))) + _TINY


def size(measures: Array) -> Array:
    """How far the mean context moved: 0 for the same company, and about 1 for unrelated company.

    The noise keeps a rare word, whose length may come out near 0 by luck, from a huge size.
    """
    return measures["distance"].clip(0) / (measures["length"] + measures["noise"])


def shrunk(measures: Array) -> Array:
    """The size, less the part that luck is likely to have added, as James and Stein would shrink.

    Among thousands of words, the largest sizes are mostly those of rare words that were lucky.
    """
    kept = 1 - (_LUCK / measures["strength"].clip(_LUCK)) ** 2
    return size(measures) * kept.clip(_LEAST_KEPT)


def summarized(measures: Array, flipped: Array) -> Array:
    """A vocabulary's measures and its flipped strengths, as one record to store.

    Flips are kept at ranks that grow by a constant ratio, so small p-values lose nothing.
    """
    ranks = np.unique(np.geomspace(1, flipped.size, _KEPT_FLIPS).round().astype(int))[::-1]
    fields = [
        ("measures", MEASURES, measures.shape),
        ("flipped", "f8", ranks.shape),
        ("p", "f8", ranks.shape),
    ]
    record = np.zeros(1, fields)
    record["measures"] = measures
    record["flipped"] = np.sort(flipped, axis=None)[-ranks]
    record["p"] = (1 + ranks) / (1 + flipped.size)
    return record


@dataclass(frozen=True, eq=False)
class Baseline:
    """What all the testable words of two slices show. No term is treated apart from them."""

    record: Array  # from `summarized`

    @property
    def vocabulary(self) -> Array:
        return self.record["measures"][0]

    def judge(self, measures: Array) -> pl.DataFrame:
        """score, p, q and stands_out; and the largest change that the uses allow."""
        p, scores = self.p(measures), shrunk(measures)
        q = self.q(p)
        margin = 2 * measures["noise"]
        largest = (measures["distance"].clip(0) + margin) / (measures["length"] + margin)
        return pl.DataFrame(
            {
                "score": np.where(q < SIGNIFICANT, scores, self.marked_down(scores, q)),
                "p": p,
                "q": q,
                "stands_out": self._stands_out(scores, q),
                LARGEST_CHANGE: largest,
            }
        )

    def p(self, measures: Array) -> Array:
        """Against every word's flips together, so it can be far below one over a word's flips."""
        flipped, p = self.record["flipped"][0], self.record["p"][0]
        return np.interp(measures["strength"], flipped, p, right=p[-1] / 2)

    def q(self, p: Array) -> Array:
        """Benjamini and Hochberg's (1995), for a word at that place among the vocabulary's."""
        known = np.sort(self.p(self.vocabulary))
        steps = known * len(known) / np.arange(1, len(known) + 1)
        least_from = np.append(np.minimum.accumulate(steps[::-1])[::-1], 1).clip(max=1)
        rank = np.searchsorted(known, p, "right")
        return np.minimum(p * len(known) / rank.clip(1), least_from[rank])

    def marked_down(self, scores: Array, q: Array) -> Array:
        """The scores of changes that chance can explain. All are below those that stand out."""
        own = shrunk(self.vocabulary)
        lowest_standing = np.min(own[self._stands_out(own, self._own_q)], initial=np.inf)
        return np.minimum(scores, lowest_standing) * SIGNIFICANT / q

    @cached_property
    def ordinary(self) -> float:
        """The size that nine words in ten do not pass. One that chance explains counts as 0.

        These sizes are not shrunk. Where few words have the uses to be sure, nearly every common
        one would otherwise stand out.
        """
        sizes = np.where(self._own_q < SIGNIFICANT, size(self.vocabulary), 0)
        return float(np.quantile(sizes, _ORDINARY))

    def _stands_out(self, scores: Array, q: Array) -> Array:
        return (q < SIGNIFICANT) & (scores > max(self.ordinary, _SLIGHT))

    @cached_property
    def _own_q(self) -> Array:
        return self.q(self.p(self.vocabulary))
