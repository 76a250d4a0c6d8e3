"""A sense's share of each slice, from a random sample of labels and a classifier's scores.

1. The labelled share is corrected by how the sample's scores differ from the whole slice's. This is
   the regression estimator of surveys, or prediction-powered inference. A poor classifier corrects
   nothing, and the labels stand alone.
2. The slices lend one another strength, as in small-area estimation. Their shares are taken to lie
   about a line in their mean scores, and the labels say how closely. Time plays no part.
3. The interval is widened for the chance of which authors a slice holds.
"""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

# The shares that an end of the line may have, and the edges between them. They crowd near 0 and 1.
_ENDS = np.sin(np.pi / 2 * (np.arange(20) + 0.5) / 20) ** 2
_EDGES = np.sin(np.pi / 2 * np.arange(21) / 20) ** 2
# How many labels the line is worth in each slice. All are equally likely beforehand.
_STRENGTHS = 2.0 ** np.arange(8)
_CERTAIN = 1e6  # the effective size of a slice whose uses are all labelled
_SCORES_WORTH = 10  # labels, as evidence of how far an author keeps to one sense
_USUAL_LIKENESS = 0.3
_REDEALS = 9999
_MULTIPLES = (1.5, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100, 300, 1000)  # of the labels so far


@dataclass(frozen=True, eq=False)
class Evidence:
    """What is known of one sense. Each array has a value for each use, and each slice a label."""

    slice: np.ndarray  # numbered from 0
    unit: np.ndarray  # such as its author, numbered from 0. No unit is in two slices
    score: np.ndarray  # its probability, found without its label; NaN if it was not read
    weight: np.ndarray  # 1 / its chance of being drawn; 0 unless it was drawn and labelled
    has_sense: np.ndarray  # by its label
    senses: int = 2  # how many the labels show in all, if more than two

    def total(self, values: np.ndarray) -> np.ndarray:
        """The sum in each slice."""
        return np.bincount(self.slice, values)

    def labelled_mean(self, values: np.ndarray) -> np.ndarray:
        return self.total(self.weight * np.nan_to_num(values)) / self.total(self.weight)

    @cached_property
    def mean_score(self) -> np.ndarray:
        return self.total(np.nan_to_num(self.score)) / self.total(np.isfinite(self.score))


@dataclass(frozen=True, eq=False)
class Shares:
    """One sense's shares. The arrays have a value for each slice."""

    corrected: np.ndarray  # the share after step 1
    labels_worth: np.ndarray  # the number of plain random labels that would be as exact
    units_worth: np.ndarray  # the number of independent uses that the slice's units amount to
    mean_score: np.ndarray
    usual_score: np.ndarray  # that of the slice's usual unit, however much each wrote
    labelled_share: np.ndarray
    labelled_part: np.ndarray  # of the uses
    uses: np.ndarray
    senses: int

    @cached_property
    def share(self) -> np.ndarray:
        return _pooled(self.corrected, self.labels_worth, self.mean_score, self.senses)[0]

    def interval(self, times: float = 1) -> tuple[np.ndarray, np.ndarray]:
        """The 95% interval: as it is, or as it would be with so many `times` the labels."""
        from scipy.special import betaincinv

        part = self.labelled_part
        error = (1 / times - part) / (1 - part).clip(1 / _CERTAIN) / self.labels_worth
        worth = 1 / error.clip(1 / _CERTAIN)
        mean, variance = _pooled(self.corrected, worth, self.mean_score, self.senses)
        # Other units would give another share. Its prior is worth one use of the usual unit's.
        kept = self.units_worth / (self.units_worth + 1)
        wider_mean, variance = kept * mean + (1 - kept) * self.usual_score, kept**2 * variance
        variance += (wider_mean * (1 - wider_mean) - variance) / (self.units_worth + 2)
        size = wider_mean * (1 - wider_mean) / variance - 1
        low, high = betaincinv(size * wider_mean, size * (1 - wider_mean), [[0.025], [0.975]])
        # A sense that no label shows may be absent.
        low = np.where(self.labelled_share > 0, np.minimum(low, mean), 0)
        return low, np.where(self.labelled_share < 1, np.maximum(high, mean), 1)

    def change_p(self, seed: int) -> float:
        """The p of the hypothesis that the share is the same in every slice.

        Each slice counts as so many independent uses, and the senses are dealt among these again
        at random. The statistic is the more extreme of a trend and a difference of any shape.
        """
        from scipy.special import chdtrc

        sizes = np.rint(1 / (1 / self.labels_worth + 1 / self.units_worth)).clip(1).astype(int)
        hits = self.corrected * sizes
        total = round(hits.sum())
        if len(sizes) < 2 or total in (0, sizes.sum()):
            return 1.0
        dealt = np.random.default_rng(seed).multivariate_hypergeometric(sizes, total, _REDEALS)
        tables = np.vstack([hits, dealt])
        common = total / sizes.sum()
        excess = tables - sizes * tables.sum(axis=1, keepdims=True) / sizes.sum()
        excess /= np.sqrt(common * (1 - common))
        place = np.arange(len(sizes)) - np.average(np.arange(len(sizes)), weights=sizes)
        trend = (excess @ place) ** 2 / (sizes @ place**2)
        any_shape = (excess**2 / sizes).sum(axis=1)
        extreme = np.minimum(chdtrc(1, trend), chdtrc(len(sizes) - 1, any_shape))
        return float(np.mean(extreme <= extreme[0] * (1 + 1e-9)))


def estimate(evidence: Evidence) -> Shares:
    """The shares of one sense."""
    weight, mean_score = evidence.weight, evidence.mean_score
    uses = np.bincount(evidence.slice)
    unlabelled = 1 - evidence.total(weight > 0) / uses
    # Unequal chances make a sample worth less (Kish).
    error_by_hand = unlabelled * evidence.total(weight**2) / evidence.total(weight) ** 2
    labelled_share = evidence.labelled_mean(evidence.has_sense)

    # The scores help most where the senses are most evenly mixed, so a rough share comes first.
    worth_by_hand = 1 / error_by_hand.clip(1 / _CERTAIN)
    rough = _pooled(labelled_share, worth_by_hand, mean_score, evidence.senses)[0]
    gap, noise = _separation(evidence, labelled_share)
    mixture = rough * (1 - rough)
    slope = mixture * gap / (noise + mixture * gap**2)
    corrected = labelled_share + slope * (mean_score - evidence.labelled_mean(evidence.score))
    explained = slope * gap
    error_of_mean_score = 1 / evidence.total(np.isfinite(evidence.score)) - 1 / uses
    error = (1 - explained) * error_by_hand + explained * error_of_mean_score

    alike = _likeness_within_units(evidence)
    unit_share = np.bincount(evidence.unit)[evidence.unit] / uses[evidence.slice]
    same_unit = evidence.total(unit_share) / uses  # the chance that two uses have one unit
    return Shares(
        corrected=corrected.clip(0, 1),
        labels_worth=1 / error.clip(1 / _CERTAIN),
        units_worth=1 / (alike * same_unit + (1 - alike) / uses),
        mean_score=mean_score,
        usual_score=_usual_score(evidence, alike),
        labelled_share=labelled_share,
        labelled_part=1 - unlabelled,
        uses=uses,
        senses=evidence.senses,
    )


class Outlook(NamedTuple):
    """What more labels would do to the mean width of some intervals."""

    to_halve: int | None  # None if the units alone leave more than half
    if_doubled: float  # the part of the width that twice the labels would leave
    narrowest: float  # and that would be left if every use were labelled


def outlook(estimates: list[Shares], labelled: int) -> Outlook:
    def width(times: float) -> float:
        return sum(float(np.ptp(x.interval(times), axis=0).sum()) for x in estimates)

    if not estimates:
        return Outlook(None, 1, 1)
    now = width(1)
    if_doubled, narrowest = width(2) / now, width(np.inf) / now
    if narrowest > 0.5:
        return Outlook(None, if_doubled, narrowest)
    enough = bisect_left(_MULTIPLES[:-1], True, key=lambda times: width(times) <= now / 2)
    uses = np.concatenate([x.uses for x in estimates])
    labels = np.concatenate([x.uses * x.labelled_part for x in estimates])
    wanted = np.minimum(_MULTIPLES[enough] * labels, uses)  # a slice may run out of uses
    more = labelled * (wanted.sum() / labels.sum() - 1)
    return Outlook(round(float(f"{more:.2g}")), if_doubled, narrowest)


def _separation(evidence: Evidence, labelled_share: np.ndarray) -> tuple[float, float]:
    """How much higher the sense scores than the rest of its slice, and the variance left."""
    drawn = evidence.weight > 0
    slices = evidence.slice[drawn]
    weight = evidence.weight[drawn] / evidence.labelled_mean(evidence.weight)[slices]
    label = evidence.has_sense[drawn] - labelled_share[slices]
    score = evidence.score[drawn] - evidence.labelled_mean(evidence.score)[slices]
    mixture, freedom = weight @ label**2, weight.sum() - len(labelled_share) - 1
    if mixture < 1e-9 or freedom < 1:
        return 0.0, 1.0
    gap = (weight * label) @ score / mixture
    # Half a mistake is added, since a classifier that has made none so far will yet make some.
    noise = (weight @ (score - gap * label) ** 2 + gap**2 / 2) / freedom
    beyond_chance = gap**2 - noise / mixture
    if gap <= 0 or beyond_chance <= 0:
        return 0.0, 1.0
    return float(beyond_chance / gap), float(noise)


def _pooled(
    shares: np.ndarray, worth: np.ndarray, mean_score: np.ndarray, senses: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each share's posterior mean and variance, in a beta-binomial regression on the mean score."""
    from scipy.special import betainc, betaln, softmax

    along = (mean_score - mean_score.min()) / max(np.ptp(mean_score), 1e-9)
    first, last, strength = (x.reshape(-1, 1) for x in np.meshgrid(_ENDS, _ENDS, _STRENGTHS))
    line = first + (last - first) * along  # [model, slice]
    prior_for, prior_against = strength * line, strength * (1 - line)
    after_for, after_against = prior_for + worth * shares, prior_against + worth * (1 - shares)
    fit = betaln(after_for, after_against) - betaln(prior_for, prior_against)
    # Beforehand, the senses have one label to share among them at each end (Perks).
    of_end = np.log(np.diff(betainc(1 / senses, 1 - 1 / senses, _EDGES)))
    of_first, of_last, _ = np.meshgrid(of_end, of_end, _STRENGTHS)
    chance = softmax(fit.sum(axis=1) + of_first.ravel() + of_last.ravel())
    means = after_for / (strength + worth)
    variances = means * (1 - means) / (strength + worth + 1)
    mean = chance @ means
    return mean, chance @ (variances + (means - mean) ** 2)


def _usual_score(evidence: Evidence, likeness: float) -> np.ndarray:
    """Each slice's mean score, where a unit counts for as many independent uses as it has."""
    is_read = np.isfinite(evidence.score)
    of_unit = np.bincount(evidence.unit, is_read)[evidence.unit].clip(1)
    weight = is_read / (1 + likeness * (of_unit - 1))
    total = evidence.total(weight * np.nan_to_num(evidence.score))
    return (total + 1) / (evidence.total(weight) + 2)  # Laplace's rule


def _likeness_within_units(evidence: Evidence) -> float:
    """The correlation between the senses of two uses by one unit.

    Few units may have two labels, so that of the scores stands in for the labels that are lacking.
    A poor classifier hides it, so it is never taken from them to be small.
    """
    by_scores, _ = _correlation(evidence, evidence.score, np.isfinite(evidence.score))
    by_labels, worth = _correlation(evidence, evidence.has_sense, evidence.weight > 0)
    both = max(by_labels, 0) * worth + max(by_scores, _USUAL_LIKENESS) * _SCORES_WORTH
    return both / (worth + _SCORES_WORTH)


def _correlation(evidence: Evidence, values: np.ndarray, known: np.ndarray) -> tuple[float, float]:
    """1 − variance within units / variance between them in a slice, and its degrees of freedom."""
    slices, values = evidence.slice[known], values[known].astype(float)
    _, first, units = np.unique(evidence.unit[known], return_index=True, return_inverse=True)
    sizes, unit_slice = np.bincount(units), slices[first]
    means = np.bincount(units, values) / sizes
    within = np.bincount(units, (values - means[units]) ** 2)

    # Half the mean squared difference between the uses of two units, with every unit alike.
    count = np.bincount(unit_slice)
    centres = np.bincount(unit_slice, means) / count
    between = np.bincount(unit_slice, (means - centres[unit_slice]) ** 2) / (count - 1).clip(1)
    between += np.bincount(unit_slice, within / sizes) / count
    repeats = np.where(count[unit_slice] > 1, sizes - 1, 0)
    expected = repeats @ between[unit_slice]
    if expected < 1e-12:
        return 0.0, 0.0
    is_mixed = between > 1e-12
    freedom = 1 / (1 / (repeats @ is_mixed[unit_slice]) + 1 / ((count - 1) @ is_mixed))
    return float(1 - within[repeats > 0].sum() / expected), float(freedom)
