"""Whether a use of a word counts toward a concept, judged by the use's contextual vector.

Every threshold is placed by a sample of the corpus's own uses, because a cosine that is high for
one encoder is low for another.
"""

from dataclasses import dataclass

import numpy as np

from wordtide.embed.vectors import unit

_CONTRAST = 0.5  # how much of a pinned word's mean use is taken from its examples' mean
_REACH = 0.4  # where its threshold lies, from the median other word (0) to its best uses (1)
_BEST = 5  # how many uses count as its best


@dataclass(frozen=True)
class _Boundary:
    direction: np.ndarray
    threshold: float

    def holds(self, points: np.ndarray) -> np.ndarray:
        return np.vecdot(points, self.direction) >= self.threshold


@dataclass(frozen=True)
class Matcher:
    """One concept's rule. It judges each use alone, so a corpus can go through it in chunks."""

    related: _Boundary
    pinned: _Boundary

    def counts(self, vectors: np.ndarray, pinned: np.ndarray | bool = False) -> np.ndarray:
        """Which uses count. `pinned` marks the uses of the words that the examples show."""
        points = _on_sphere(vectors)
        return np.where(pinned, self.pinned.holds(points), self.related.holds(points))


def fit_matcher(
    anchors: np.ndarray, others: np.ndarray, pinned: np.ndarray | None = None
) -> Matcher:
    """Learn a concept's rule from vectors of uses.

    `anchors` are the example sentences or, without any, a sample of the seeds' uses. `others` is
    a sample of the uses of the other candidate words. A use counts if it is nearer to the anchors
    than half of those are, so the candidates should be about twice as many as are wanted.

    With examples, `pinned` is a sample of the corpus's uses of the words that they show. Those
    need a stricter rule, since a word in any sense is nearer to itself than to its synonyms. As
    in Rocchio's relevance feedback, it looks for what sets the examples apart from the sample.
    """
    center, others = _on_sphere(anchors).mean(axis=0), _on_sphere(others)
    related = _Boundary(center, float(np.median(others @ center)))
    if pinned is None or not len(pinned):
        return Matcher(related, related)
    own = _on_sphere(pinned)
    direction = center - _CONTRAST * own.mean(axis=0)
    low, high = np.median(others @ direction), np.sort(own @ direction)[-_BEST:].mean()
    return Matcher(related, _Boundary(direction, float(low + _REACH * (high - low))))


def _on_sphere(vectors: np.ndarray) -> np.ndarray:
    return unit(vectors.astype(np.float64))
