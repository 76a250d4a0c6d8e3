"""How far a word's uses moved between two slices, from one contextual vector for each use."""

from dataclasses import dataclass

import numpy as np

from wordtide.embed.encoder.lens import squared_distances
from wordtide.embed.vectors import cosine_distances
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option

SAMPLE_USES = 100  # of a word in each slice
_PERMUTATIONS = 999


@dataclass(frozen=True)
class UsageChange:
    score: float
    """Zero on average without change, so it may be slightly negative."""
    pairwise_distance: float
    """The mean cosine distance between the slices. A word of many senses has a large one."""
    p: float


def compare_uses(
    before: np.ndarray,
    after: np.ndarray,
    units_before: np.ndarray,
    units_after: np.ndarray,
    seed: int,
    through_lens: bool = False,
) -> UsageChange:
    """Compare one word's uses in two slices. Units are codes for their authors or documents.

        score = (separation of the slices) × (mean distance between uses)²

    Only pairs of uses from different units count, so that one author's habits are no change. The
    first factor is what is tested. Topics and style move it a little for every word; the second
    favours words whose uses lie as far apart as senses do.

    Through a lens, distances are squared Euclidean ones of a known scale, which says how alike
    two uses are. Without one they are cosine distances, and the separation needs no scale.
    """
    if min(len(np.unique(units_before)), len(np.unique(units_after))) < 2:
        raise WordtideError(
            "Comparing a word's uses needs at least two authors or documents in each slice.",
            advice=Message("Try wider slices or another ", Option("unit"), "."),
            about="unit",
        )
    units = np.unique(np.concatenate([units_before, units_after]), return_inverse=True)[1]
    later = np.arange(len(units)) >= len(before)
    pairs = (units[:, None] != units).astype(np.float64)
    vectors = np.concatenate([before, after])
    cosine = cosine_distances(vectors) * pairs
    # The first row is the real one, and the rest are dealt at random.
    in_later = np.vstack([later, _deal(units, later, np.random.default_rng(seed))]).astype(float)
    if through_lens:
        distances = squared_distances(vectors, vectors) * pairs
        separation = _preference_for_own_slice(np.exp(-distances) * pairs, pairs, in_later)
    else:
        distances = cosine
        separation = _excess_distance(distances, pairs, in_later)
    return UsageChange(
        score=float(separation[0] * (distances.sum() / pairs.sum()) ** 2),
        pairwise_distance=float(cosine[~later][:, later].sum() / pairs[~later][:, later].sum()),
        p=float(np.mean(separation >= separation[0] - 1e-12)),
    )


def _preference_for_own_slice(
    likeness: np.ndarray, pairs: np.ndarray, in_later: np.ndarray
) -> np.ndarray:
    """The mean over uses of (likeness to its own slice − to the other) / their sum.

    If uses were alike just when they share a sense, whose shares of the slices are a and b, this
    would be ½ Σ (a − b)² / (a + b). That is close to the Jensen–Shannon divergence, and like it
    gives a new sense more weight than a shift between two old ones.
    """
    in_earlier = 1 - in_later
    to_later = in_later @ likeness / (in_later @ pairs)
    to_earlier = in_earlier @ likeness / (in_earlier @ pairs)
    leaning = (to_later - to_earlier) / (to_later + to_earlier).clip(1e-300)
    of_later = np.average(leaning, axis=1, weights=in_later)
    of_earlier = np.average(leaning, axis=1, weights=in_earlier)
    return (of_later - of_earlier) / 2


def _excess_distance(distances: np.ndarray, pairs: np.ndarray, in_later: np.ndarray) -> np.ndarray:
    """The mean distance between the slices, less that within them."""

    def mean(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.vecdot(x @ distances, y) / np.vecdot(x @ pairs, y)

    in_earlier = 1 - in_later
    within = (mean(in_earlier, in_earlier) + mean(in_later, in_later)) / 2
    return mean(in_earlier, in_later) - within


def _deal(units: np.ndarray, later: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Which uses fall in the later slice, for each of many random deals of whole units.

    Units of one slice are shuffled among themselves. A unit with uses in both slices has its two
    parts swapped, or not, at the toss of a coin.
    """
    share = np.bincount(units, later) / np.bincount(units)
    one_sided = (share == 0) | (share == 1)
    moved = rng.random((_PERMUTATIONS, len(share))) < 0.5
    sides = np.tile(share[one_sided] == 1, (_PERMUTATIONS, 1))
    moved[:, one_sided] = rng.permuted(sides, axis=1) != sides
    return later ^ moved[:, units]
