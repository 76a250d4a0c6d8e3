"""The ternary plot: each point's three scores, divided by their sum, as a place in a triangle."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from wordtide.charts.figures.heat_map import score_matrix
from wordtide.charts.layout import print_width, spec, text, theme
from wordtide.charts.layout.label_placement import Array, Box
from wordtide.charts.layout.point_labels import label, route
from wordtide.charts.layout.spec import Chart, Spec, at, layer, span, tooltip
from wordtide.concepts.cfidf import MIXED
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.wording import counted, plural

_WIDTH = 680
_MOST_LABELS_TRIED = 300


@dataclass(frozen=True)
class _Triangle:
    """In pixels: the plot's width, and what the triangle leaves of it at each side and above."""

    width: float
    margin: float
    top: float

    @property
    def side(self) -> float:
        return self.width - 2 * self.margin

    @property
    def base(self) -> float:
        return self.top + self.side * math.sqrt(3) / 2

    @property
    def corners(self) -> Array:
        """The first concept is at the top, the second bottom left, the third bottom right."""
        left, right = self.margin, self.width - self.margin
        return np.array([(self.width / 2, self.top), (left, self.base), (right, self.base)])


def ternary(
    table: pl.DataFrame,
    unit: str,
    color_title: str | None = None,
    color_order: Sequence[str] | None = None,
    path: bool = False,
    *,
    caption: Sequence[str] = (),
) -> Chart:
    """A point for each label, the nearer to a concept’s corner the more it is about that one."""
    rows, concepts, scores = score_matrix(table)
    _check(concepts, scores)
    scores = np.nan_to_num(scores)
    hit = scores.sum(1) > 0
    rows, scores = rows.filter(pl.Series(hit)), scores[hit]
    shares = scores / scores.sum(1, keepdims=True)
    floor, side = _window(shares) if path else (np.zeros(3), 1.0)
    margin, top = (12, 28) if print_width.narrow() else (70, 44)
    shape = _Triangle(print_width.room(_WIDTH + 2) - 2, margin, top)
    points = (shares - floor) / side @ shape.corners
    mixes = [
        ", ".join(f"{c} {s:.0%}" for c, s in zip(concepts, row, strict=True)) for row in shares
    ]
    rows = rows.with_columns(x=points[:, 0], y=points[:, 1], shares=pl.Series(mixes), text="name")

    tips = tooltip(name="Name", shares="Shares")
    encoding: Spec = at()
    frame, blocked = _frame(shape, concepts, floor, side)
    if "color" in rows.columns:
        rows, encoding["color"], encoding["shape"], key = _colored(
            rows, color_title, color_order, shape.width
        )
        tips += tooltip(color="Group")
        blocked.append(key)
    joins, trail, arrows = route(points if path else points[:0])
    few = path or len(rows) <= 25
    # Where every point is to be named, there is a choice of places, and the sides can be spared.
    sides = range(3) if few and print_width.given() else [2]
    edges = [np.linspace(shape.corners[i - 1], shape.corners[i], 100) for i in sides]
    names, named = label(
        rows[_most_distinctive(points, scores)] if not path else rows,
        (0, 0, shape.width, shape.base + 8),
        tips,
        points=np.vstack([points, trail, *edges]),
        blocked=blocked + arrows,
        reach=140 if few else 44,
        tolerance=np.inf if few else 12 * (len(rows) // 1000),
    )
    size, opacity = _dot_size_and_opacity(len(rows), few)
    size = round(0.7 * size) if print_width.narrow() else size
    dot = {"type": "point", "color": theme.BLUE, "size": size, "opacity": opacity}
    outlined = dot | {
        "size": max(size, 30 if print_width.narrow() else 38),
        "opacity": 1,
        "stroke": theme.INK,
        "strokeWidth": 0.8,
    }
    rest = rows.join(named, on="label", how="anti", maintain_order="left")
    layers = [
        *frame,
        *joins,
        layer(rest, dot, **encoding, tooltip=tips),
        *names,
        layer(named, outlined, **encoding, tooltip=tips),
    ]

    notes = [
        f"Each point is one {unit}, placed by each concept’s share of its three CF-IDF scores."
    ]
    if path:
        notes.append("Arrows join the points in order.")
    if "group" in rows.columns and MIXED in rows["group"]:
        notes.append(f"A mixed point has texts of more than one {color_title or 'kind'}.")
    if side < 1:
        notes.append("Only part of the triangle is shown: see the percentages on its sides.")
    if len(named) < len(rows):
        notes.append(f"{len(named)} of {len(rows):,} are named, the most distinctive first.")
    if missed := int((~hit).sum()):
        which = f"{missed:,} {unit if missed == 1 else plural(unit)}"
        notes.append(f"Left off, with no hit for any of the three: {which}.")
    title = f"The mix of {spec.quoted(concepts, 'concept')}, by {unit}"
    return spec.finish(
        spec.panel(layers, shape.width, shape.base + (46 if print_width.narrow() else 52)),
        title,
        [" ".join(notes), *caption],
        _WIDTH,
    )


def _dot_size_and_opacity(points: int, few: bool) -> tuple[int, float]:
    if few:
        return 70, 1
    return (38, 0.85) if points <= 600 else (13, 0.55)


def _check(concepts: list[str], scores: Array) -> None:
    if len(concepts) != 3:
        raise WordtideError(
            f"A ternary plot has three corners, but was given {counted(len(concepts), 'concept')}.",
            advice='Give exactly three, or plot "concepts", a heat map of any number.',
        )
    if (scores < 0).any():
        raise WordtideError(
            f'"{concepts[(scores < 0).any(0).argmax()]}" has scores below 0, which a ternary plot '
            "cannot show: it is in every document.",
            advice=Message("Narrow the concept, or try ", Option("idf", "passage"), "."),
            about="concepts",
        )
    if not (scores > 0).any():
        raise WordtideError(
            "There is nothing to plot: every score is 0.",
            advice="Widen the concepts, or try other seeds.",
        )


def _window(shares: Array) -> tuple[Array, float]:
    """The least shares and the side of a smaller triangle that holds a path too short to read."""
    for side in (0.25, 0.5):
        spare = side - (1 - shares.min(0).sum())
        floor = np.maximum(0, np.round((shares.min(0) - spare / 3) * 20) / 20)
        floor[floor.argmax()] += 1 - side - floor.sum()
        if (shares >= floor).all() and (floor >= 0).all():
            return floor, side
    return np.zeros(3), 1.0


def _most_distinctive(points: Array, scores: Array) -> list[int]:
    """Points that score highly and lie far from the middle of the crowd and from earlier picks."""
    strength = np.sqrt(scores.sum(1))
    distance = np.hypot(*(points - np.median(points, axis=0)).T)
    order: list[int] = []
    for _ in range(min(len(points), _MOST_LABELS_TRIED)):
        worth = (distance + 1) * strength
        worth[order] = -1
        order.append(int(worth.argmax()))
        distance = np.minimum(distance, np.hypot(*(points - points[order[-1]]).T))
    return order


def _colored(
    rows: pl.DataFrame, title: str | None, order: Sequence[str] | None, width: float
) -> tuple[pl.DataFrame, Spec, Spec, Box]:
    """Ordered values take a ramp, and the commonest of others a colour each. The rest are grey.

    The box is the legend's. A short legend moves into the empty corner beside the triangle.
    """
    values = [value for value in spec.in_order(rows["color"]) if value != MIXED]
    if order:
        kept = [str(value) for value in order if str(value) in values]
        colors = theme.ramp(theme.ORDERED, len(kept))
    else:
        sizes = Counter(value for value in rows["color"].drop_nulls() if value != MIXED)
        kept = sorted(value for value, _ in sizes.most_common(len(theme.SERIES)))
        colors = list(theme.SERIES[: len(kept)])
    others = len(values) - len(kept)
    if MIXED in rows["color"]:
        kept, colors = [*kept, MIXED], [*colors, theme.MUTED]
    grey = counted(others, "other") if others else ""
    if rows["color"].has_nulls():
        grey = f"{grey}, or not given" if others else "(not given)"
    own = pl.col("color").is_in(pl.Series(kept, dtype=pl.String).implode()).fill_null(False)
    rows = rows.with_columns(
        group=pl.when(own).then("color").otherwise(pl.lit(grey)),
        color=pl.coalesce(pl.col("^color_mix$"), "color", pl.lit("(not given)")),
    )
    names = [*kept, grey] if grey else kept
    title = title and spec.heading(title)
    widest = max(text.width(name) for name in (*names, title or "")) + 20
    inset = min(round(widest), 150) if len(names) <= 9 else 0
    below: Spec = {"orient": "bottom"} if print_width.given() else {}
    color, shape, _ = spec.series(
        "group", names, title, [*colors, theme.FAINT], symbolStrokeWidth=0, **below
    )
    key, height = color["legend"], 24 + 17 * len(names)
    if not print_width.given():
        key["offset"] = -inset
    elif round(widest) < width / 2 - height / math.sqrt(3) - 30:
        inset = round(widest)
        key |= {"orient": "top-right", "offset": 0, "direction": "vertical", "columns": 1}
        key["titleOrient"] = "top"
    else:
        inset = height = 0
    return rows, color, shape, (width - inset - 6, 0, width, height)


def _frame(
    shape: _Triangle, concepts: list[str], floor: Array, side: float
) -> tuple[list[Spec], list[Box]]:
    """The triangle with its grid, ticks and names, and the boxes that its text takes up."""
    grid, edges, ticks, names, titles = [], [], [], [], []
    taken: list[Box] = []
    # Where the corners' names would meet the ticks, they go on the line of the base's title.
    size = 13 if print_width.narrow() else 14
    long = max(map(text.width, concepts)) > shape.side / 5
    below = 37 if print_width.narrow() or (long and print_width.given()) else 22

    def written(name: str, where: Array, size: float) -> Spec:
        x, y = where.tolist()
        half = text.width(name, size, bold=True) / 2 + 2
        taken.append((x - half, y - size / 2 - 2, x + half, y + size / 2 + 2))
        return {"x": x, "y": y, "text": name}

    for i, concept in enumerate(concepts):
        # A concept’s scale climbs one side to its corner; each tick continues its grid line.
        corner, origin, far = shape.corners[[i, i - 1, i - 2]]
        outward = (origin - far) / shape.side
        edges.append(spec.segment(origin, corner))
        for t in (0.2, 0.4, 0.6, 0.8):
            foot = origin + t * (corner - origin)
            grid.append(spec.segment(foot, far + t * (corner - far)))
            edges.append(spec.segment(foot, foot + 6 * outward))
            ticks.append(written(f"{floor[i] + t * side:.0%}", foot + outward * (21, 17), 10))
        name = text.shorten(concept, min(120, shape.width / 4))
        where = corner + np.array([0, below if i else -18])
        half = text.width(name, size, bold=True) / 2
        if print_width.given():
            where[0] = np.clip(where[0], half, shape.width - half)
        names.append(written(name, where, size) | {"concept": concept})
        middle = (origin + corner) / 2
        centre = middle + (middle - far) / np.hypot(*(middle - far)) * (44 if i < 2 else 38)
        along = (corner - origin) / shape.side
        share = f"Share of {text.shorten(concept, min(150, shape.width / 4.5))}"
        half = text.width(share) / 2
        taken += [
            (x - 8, y - 8, x + 8, y + 8)
            for x, y in np.linspace(centre - along * half, centre + along * half, 24)
        ]
        title = {"x": float(centre[0]), "y": float(centre[1]), "text": share}
        titles.append(spec.words([title], angle=(60, 300, 0)[i], color=theme.MUTED))
    return [
        layer(grid, {"type": "rule", "color": theme.GRID}, **span()),
        layer(edges, {"type": "rule", "color": theme.MUTED}, **span()),
        spec.words(ticks, color=theme.MUTED, fontSize=10),
        spec.words(names, fontSize=size, fontWeight="bold"),
        *titles,
    ], taken
