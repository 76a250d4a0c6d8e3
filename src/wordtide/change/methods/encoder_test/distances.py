"""How far a word's uses moved between two slices, from one contextual vector for each use."""

from dataclasses import dataclass

import numpy as np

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
) -> UsageChange:
    """Compare one word's uses in two slices. Units are codes for their authors or documents.

        score = (distance between the slices − distance within them) × (distance overall)²

    Each is a mean cosine distance over pairs of uses from different units, so that one author's
    habits are no change. The first factor is what is tested. Topics and style move it a little
    for every word; the second factor favours words whose uses lie as far apart as senses do.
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
    distances = cosine_distances(np.concatenate([before, after])) * pairs

    b = np.vstack([later, _deal(units, later, np.random.default_rng(seed))]).astype(np.float64)
    a = 1 - b

    def mean(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.vecdot(x @ distances, y) / np.vecdot(x @ pairs, y)

    between = mean(a, b)
    excess = between - (mean(a, a) + mean(b, b)) / 2
    return UsageChange(
        score=float(excess[0] * (distances.sum() / pairs.sum()) ** 2),
        pairwise_distance=float(between[0]),
        p=float(np.mean(excess >= excess[0] - 1e-12)),
    )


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
