"""What is drawn over a plot's points: their labels, and a path through them."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from wordtide.charts.layout import print_width, text, theme
from wordtide.charts.layout.label_placement import Array, Box, line_up, place
from wordtide.charts.layout.spec import Spec, at, layer, raw, segment, span, words

_LEADER = {"type": "rule", "color": theme.MUTED, "strokeWidth": 0.6}


def xy(rows: pl.DataFrame) -> Array:
    """The rows' positions in pixels."""
    return rows.select("x", "y").to_numpy().astype(float)


def label(
    rows: pl.DataFrame, area: Box, tips: Sequence[Spec], **options: Any
) -> tuple[list[Spec], pl.DataFrame]:
    """Layers that put each row's `text` near its `x` and `y`, and the rows that found room.

    Earlier rows choose first, and those marked `bold` stand out. `options` are those of `place`.
    """
    records = [{"bold": False, **row, "text": text.shorten(row["text"])} for row in rows.to_dicts()]
    sizes = [(text.width(r["text"], bold=r["bold"]) + 4, theme.TEXT_SIZE + 3) for r in records]
    places = place(xy(rows), np.array(sizes), area, strict=print_width.given(), **options)
    leaders, boxes, labels = [], [], []
    for row, found in zip(records, places, strict=True):
        if found:
            left, top, right, bottom = found.box
            leaders.append(segment((row["x"], row["y"]), found.joint))
            boxes.append(segment((left, top + 1), (right, bottom - 1)))
            labels.append(row | {"x": (left + right) / 2, "y": (top + bottom) / 2})
    layers = [
        layer(
            boxes,
            {"type": "rect", "color": theme.PAPER, "opacity": 0.9 if print_width.given() else 0.8},
            **span(),
        ),
        layer(leaders, _LEADER, **span()),
    ]
    for bold in sorted({row["bold"] for row in labels}):
        alike = [row for row in labels if row["bold"] == bold]
        layers.append(words(alike, tips, fontWeight="bold" if bold else "normal"))
    return layers, rows.filter(pl.Series([found is not None for found in places], dtype=pl.Boolean))


def label_above(
    rows: pl.DataFrame, room: float, rise: float, tips: Sequence[Spec]
) -> tuple[list[Spec], pl.DataFrame]:
    """Like `label`, but slanted in a row, `rise` above the highest point. No leaders cross."""
    gap = (theme.TEXT_SIZE + 1) * math.sqrt(2)
    rows = rows.head(int(room / gap) + 1)
    records = rows.sort("x", maintain_order=True).to_dicts()
    label_xs = line_up(np.array([row["x"] for row in records], float), gap, 0, room).tolist()
    y = min((row["y"] for row in records), default=0) - rise
    if rows["y"].n_unique() > 1:
        from scipy.optimize import linear_sum_assignment

        # Two leaders that cross would be shorter with their labels swapped.
        lengths = [
            [math.hypot(row["x"] - x, row["y"] - y - 6) for x in label_xs] for row in records
        ]
        label_xs = [label_xs[i] for i in linear_sum_assignment(lengths)[1]]
    leaders, labels = [], []
    for row, x in zip(records, label_xs, strict=True):
        leaders.append(segment((row["x"], row["y"]), (x, y + 6)))
        labels.append(row | {"x": x, "y": y, "text": text.shorten(row["text"])})
    slanted = words(labels, tips, angle=315, align="left")
    return [layer(leaders, _LEADER, **span()), slanted], rows


def route(stops: Array, bowed: bool = False) -> tuple[list[Spec], Array, list[Box]]:
    """Layers that join `stops` with arrows; and, for labels to avoid, its line and its arrows.

    If `bowed`, a leg that turns back along the one before it curves away.
    """
    legs, arrows, trail = [], [], [stops]
    before = np.zeros(2)
    for start, end in pairwise(stops):
        dx, dy = (end - start).tolist()
        length, bow = np.hypot(dx, dy), np.zeros(2)
        if bowed and before @ (dx, dy) < -0.94 * length * np.hypot(*before):  # within 20 degrees
            bow = np.array([dy, -dx]) * min(0.2, 22 / length)
            bow *= math.copysign(1, bow @ before)
        before = end - start
        # Fractions of the way along the leg, and last the place of its arrow.
        t = np.append(np.linspace(0, 1, int(length / 4) + 2), 0.58)[:, None]
        *line, (x, y) = (start + t * (end - start) + 4 * t * (1 - t) * bow).tolist()
        legs += [segment(*ends) for ends in pairwise(line if bow.any() else (start, end))]
        trail.append(np.array(line))
        if length > 18:  # a shorter leg has no room for an arrow between its stops
            arrows.append({"x": x, "y": y, "angle": float(np.degrees(np.arctan2(dy, dx)) % 360)})
    head = {"type": "point", "shape": "M1,0L-1,.75L-.5,0L-1,-.75Z", "size": 110, "color": theme.INK}
    return (
        [
            layer(legs, {"type": "rule", "color": theme.INK, "strokeWidth": 1.3}, **span()),
            layer(arrows, head, **at(), angle=raw("angle")),
        ],
        np.vstack(trail),
        [(a["x"] - 5, a["y"] - 5, a["x"] + 5, a["y"] + 5) for a in arrows],
    )
