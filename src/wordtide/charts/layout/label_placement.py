"""Where labels go: around points that are scattered, or in a row over points on one line."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Box: TypeAlias = tuple[float, float, float, float]  # left, top, right, bottom, in pixels

# Beside a point reads best, then above or below it, then the angles between.
_DEGREES = np.array([0, 180, 270, 90, *(d for d in range(15, 360, 15) if d % 90)])
_NEAREST = 9  # pixels from a point to the first ring of places around it
_RING = 7  # pixels from one ring of places to the next
_DOT = 4  # how far a drawn point reaches from its centre
_FEW_LABELS = 25  # up to so many, random orders are tried too
_RANDOM_ORDERS = 15
_STRICT_RETRIES = 7
_LIKELIEST_PLACES = 32  # for a label, which are costed before the rest
_MOST_PUSHES = 150  # rounds of pushing points apart
# Costs, in pixels of leader line.
_PER_HIDDEN_POINT = 12
_PER_CROSSED_LEADER = 80
_PER_CROSSED_POINT = 80
_PER_CROSSED_LABEL = 400
_PER_LOST_LABEL = 1e6


@dataclass(frozen=True)
class Place:
    """A label's box, and the spot on its edge where a line from its point arrives."""

    box: Box
    joint: tuple[float, float]


def place(
    anchors: Array,
    sizes: Array,
    area: Box,
    *,
    points: Array | None = None,
    blocked: Sequence[Box] = (),
    reach: float = 200,
    tolerance: float = np.inf,
    strict: bool = False,
) -> list[Place | None]:
    """A place within `area` for each label of `sizes`, or None where there is no room.

    Each in turn takes the cheapest free place around its anchor. No label touches another, a
    `blocked` box or a labelled point. Labels keep clear of the other `points` and of leader lines
    where they can, and are given up if the harm done is over `tolerance`. When a few labels are
    all wanted, several orders are tried. If `strict`, no leader runs through a label or
    another labelled point.
    """
    counter = _PointCounter(anchors if points is None else points, area)
    n = len(anchors)
    all_wanted = bool(np.isinf(tolerance))
    orders = [np.arange(n)]
    if all_wanted and n <= _FEW_LABELS and not strict:
        rng = np.random.default_rng(0)
        orders += [rng.permutation(n) for _ in range(_RANDOM_ORDERS)]
    retries = _STRICT_RETRIES if strict and all_wanted else 0
    best: list[Place | None] = []
    least = np.inf
    trouble = np.zeros(n)
    for attempt in range(len(orders) + retries):
        # In a retry, the labels that have fared worst so far choose first.
        order = orders[attempt] if attempt < len(orders) else np.argsort(-trouble, kind="stable")
        places = []
        total = worst = 0.0
        turns = _in_turn(
            anchors[order], sizes[order], area, counter, blocked, reach, tolerance, strict
        )
        for i, (found, cost) in zip(order, turns, strict=True):
            places.append(found)
            worst = max(worst, cost)
            trouble[i] += min(cost, _PER_CROSSED_LABEL)
            total += cost * (1 + 9 / (1 + i)) if strict else cost  # earlier ones matter more
            if total >= least and not strict:
                break
        if total < least:
            best, least = [places[i] for i in order.argsort()], total
        if strict and worst < _PER_CROSSED_LEADER:
            break
    return best


def _in_turn(
    anchors: Array,
    sizes: Array,
    area: Box,
    counter: "_PointCounter",
    blocked: Sequence[Box],
    reach: float,
    tolerance: float,
    strict: bool,
) -> Iterator[tuple[Place | None, float]]:
    """Each label's place, and what it costs."""
    distance = np.repeat(np.arange(_NEAREST, reach + 1, _RING), len(_DEGREES))
    angle = np.radians(np.resize(_DEGREES, len(distance)))
    direction = np.column_stack([np.cos(angle), np.sin(angle)])
    # The box hangs from its joint by the side that faces the point.
    hang = np.clip(direction * (4, 1.5), -1, 1) / 2
    preference = distance + np.resize(np.minimum(np.arange(len(_DEGREES)), 4), len(distance))
    labels = np.array(blocked, float).reshape(-1, 4)
    dots = np.hstack([anchors - _DOT, anchors + _DOT])
    # When every label is wanted, every anchor is avoided from the start.
    avoided = np.full(len(anchors), np.isinf(tolerance))
    leaders = np.empty((0, 4))
    for i, (anchor, size) in enumerate(zip(anchors, sizes, strict=True)):
        joints = anchor + direction * distance[:, None]
        centres = joints + hang * size
        boxes = np.hstack([centres - size / 2, centres + size / 2])
        free = (boxes[:, :2] >= area[:2]).all(1) & (boxes[:, 2:] <= area[2:]).all(1)
        hiding = np.zeros(len(boxes))
        hiding[free] = _PER_HIDDEN_POINT * counter.within(boxes[free])
        free &= hiding <= tolerance
        free[free] = ~_overlap(boxes[free], np.vstack([labels, dots[avoided], dots[i]])).any(1)
        if not free.any() or _overlap(dots[[i]], labels[len(blocked) :]).any():
            yield None, _PER_LOST_LABEL
            continue
        lines = np.hstack([np.tile(anchor, (len(joints), 1)), joints])
        # A leader that runs over other points leaves in doubt which of them it names.
        halfway = (anchor + joints[free]) / 2
        passed = counter.within(np.tile(halfway, 2)).clip(0, 2) * (distance[free] > _NEAREST)
        least, cost = np.full((2, len(boxes)), np.inf)
        least[free] = hiding[free] + preference[free] + _PER_CROSSED_POINT * passed
        # Crossings take long to count, and only add: most places have lost without them.
        for some in np.split(least.argsort(kind="stable")[: free.sum()], [_LIKELIEST_PLACES]):
            some = some[least[some] <= cost.min()]
            if not len(some):
                break
            crossed_labels = _passes_through(lines[some], labels)
            crossing_leaders = _passes_through(leaders, boxes[some]).sum(0)
            harm = _PER_CROSSED_LEADER * _cross(lines[some], leaders).sum(1)
            harm += _PER_CROSSED_LABEL * (crossed_labels.sum(1) + crossing_leaders)
            allowed = hiding[some] + harm <= tolerance
            if strict:
                allowed &= ~crossed_labels[:, len(blocked) :].any(1) & (crossing_leaders == 0)
                elsewhere = avoided & ~_overlap(dots[[i]], dots)[0]
                allowed &= ~_passes_through(lines[some], dots[elsewhere] + (1, 1, -1, -1)).any(1)
            doubt = _PER_CROSSED_POINT * _passes_through(lines[some], dots[avoided]).sum(1)
            cost[some] = np.where(allowed, least[some] + harm + doubt, np.inf)
        best = cost.argmin()
        if np.isinf(cost[best]):
            yield None, _PER_LOST_LABEL
            continue
        yield Place(tuple(boxes[best].tolist()), tuple(lines[best, 2:].tolist())), cost[best]
        labels, leaders = np.vstack([labels, boxes[best]]), np.vstack([leaders, lines[best]])
        avoided[i] = True


def line_up(wanted: Array, gap: float, low: float, high: float) -> Array:
    """Positions from `low` to `high`, at least `gap` apart, nearest to the ascending `wanted`."""
    # With the gaps taken out, the positions need only keep their order. Neighbours that are out of
    # order share their mean, which is isotonic regression without the wait for SciPy to load.
    gaps = gap * np.arange(len(wanted))
    runs: list[list[float]] = []
    for position in (wanted - gaps).tolist():
        runs.append([position])
        while len(runs) > 1 and fmean(runs[-2]) > fmean(runs[-1]):
            last = runs.pop()
            runs[-1] += last
    ordered = np.repeat([fmean(run) for run in runs], np.array([len(run) for run in runs], int))
    return ordered.clip(low, high - gaps.max(initial=0)) + gaps


def set_apart(points: Array, reach: Array, area: Box) -> Array:
    """Points pushed apart, within `area`, until the circles of `reach` around them are clear.

    Of two that touch, the smaller gives way more.
    """
    # Points on the very same spot need a direction to part in.
    points = points + np.random.default_rng(0).uniform(-1e-7, 1e-7, points.shape)
    gaps = (reach[:, None] + reach) * (1 - np.eye(len(points)))
    share = reach**2 / (reach[:, None] ** 2 + reach**2)
    for _ in range(_MOST_PUSHES):
        away = points[:, None] - points
        distance = np.hypot(away[..., 0], away[..., 1]).clip(1e-12)
        lacking = (gaps - distance).clip(0)
        if lacking.max() < 0.2:
            break
        push = (away * (lacking * share / distance)[..., None]).sum(1)
        points = (points + push / 2).clip(area[:2], area[2:])
    return points


class _PointCounter:
    """Counts the points under a box in constant time, from a summed-area table of pixels."""

    def __init__(self, points: Array, area: Box) -> None:
        self.origin = np.array(area[:2]) - _DOT
        edges = [np.arange(area[i] - _DOT, area[i + 2] + _DOT + 2) for i in (0, 1)]
        # Points on one pixel are seen, and so hidden, as one.
        inked = np.histogram2d(points[:, 0], points[:, 1], bins=edges)[0] > 0
        self.sums = np.pad(inked.cumsum(0).cumsum(1), (1, 0))

    def within(self, boxes: Array) -> Array:
        left, top = (boxes[:, :2] - self.origin - _DOT + 1).astype(int).T
        right, bottom = (boxes[:, 2:] - self.origin + _DOT).astype(int).T
        sums = self.sums
        return sums[right, bottom] - sums[left, bottom] - sums[right, top] + sums[left, top]


def _overlap(boxes: Array, others: Array) -> NDArray[np.bool_]:
    left, top, right, bottom = boxes.T[:, :, None]
    across = (left < others[:, 2]) & (others[:, 0] < right)
    return across & (top < others[:, 3]) & (others[:, 1] < bottom)


def _cross(lines: Array, others: Array) -> NDArray[np.bool_]:
    """Whether each line crosses each other: both have their ends on opposite sides of the other."""

    def straddled(first: Array, second: Array) -> NDArray[np.bool_]:
        x, y, x2, y2 = first.T[:, :, None]
        one, two = (
            (x2 - x) * (second[:, i + 1] - y) - (y2 - y) * (second[:, i] - x) for i in (0, 2)
        )
        return one * two < 0

    return straddled(lines, others) & straddled(others, lines).T


def _passes_through(lines: Array, boxes: Array) -> NDArray[np.bool_]:
    """Whether each line runs through each box, and so across one of its diagonals."""
    both = _cross(lines, np.vstack([boxes, boxes[:, [0, 3, 2, 1]]]))
    return both[:, : len(boxes)] | both[:, len(boxes) :]
