"""Where two slices lie on each axis of style, before and after balancing."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from wordtide.charts.layout import print_width, spec, text, theme
from wordtide.charts.layout.spec import Chart, Spec, at, layer
from wordtide.runtime.wording import plural

# In pixels:
_WIDTH = 660
_GAP = 24  # between the views before and after balancing
_HEIGHT = 84  # of the highest curve
_ROW = 166  # from one axis to the next
_TOP = 26

_BINS = 120
_BANDWIDTH = 0.25  # of the smoothing, in standard deviations


def balance(table: pl.DataFrame, by: str, unit: str, *, caption: Sequence[str] = ()) -> Chart:
    """`table` has a row for each unit and axis, with its place, its mass and its weight."""
    table = spec.drawable(table, "units")
    slices = spec.in_order(table["slice"])
    views = {"As they are": table["mass"]}
    if by != "none":
        views[f"Balanced on {'style' if by == 'auto' else by}"] = table["mass"] * table["weight"]
    table = table.with_columns(mass.alias(f"mass_{n}") for n, mass in enumerate(views.values()))
    across = (print_width.width(_WIDTH) + _GAP) / len(views) - _GAP
    lefts = [n * (across + _GAP) for n in range(len(views))]
    heads = [
        {"x": x, "y": 4, "text": text.shorten(v, across - 16)}
        for x, v in zip(lefts, views, strict=True)
    ]
    curves: list[Spec] = []
    rules: list[Spec] = []
    lows: list[Spec] = []
    highs: list[Spec] = []
    gaps: list[Spec] = []
    for row, part in enumerate(table.partition_by("axis")):
        low, high = np.quantile(part["place"], [0.002, 0.998]) + np.array([-3, 3]) * _BANDWIDTH
        sides = part.partition_by("slice")
        floor = _TOP + row * _ROW + 18 + _HEIGHT
        shapes = [[_density(x, f"mass_{n}", low, high) for x in sides] for n in range(len(views))]
        for n, left in enumerate(lefts):
            for name, shape in zip(slices, shapes[n], strict=True):
                xs = left + np.linspace(0, across, _BINS)
                ys = floor - shape / np.max(shapes) * _HEIGHT
                curve = {"slice": name, "curve": f"{row} {n}", "floor": floor}
                curves += [{"x": x, "y": y, **curve} for x, y in np.c_[xs, ys].round(1).tolist()]
            first, last = (np.average(x["place"], weights=x[f"mass_{n}"]) for x in sides)
            gap = f"Axis {row + 1}: a gap of {abs(last - first):.2f}"
            gaps.append({"x": left, "y": floor - _HEIGHT - 12, "text": gap})
            rules.append(spec.segment((left, floor), (left + across, floor)))
            for labels, x, end in ((lows, left, "words_low"), (highs, left + across, "words_high")):
                lines = text.wrap(part[end][0], across / 2 - 8)[:2]
                labels += [
                    {"x": x, "y": floor + 11 + 14 * i, "text": line.rstrip(",")}
                    for i, line in enumerate(lines)
                ]
    color, _, dash = spec.series("slice", slices, None, orient="bottom", columns=2, symbolSize=600)
    along = {**at(), "color": color, "detail": {"field": "curve", "type": "nominal"}}
    ends: Spec = {"fontStyle": "italic", "color": theme.MUTED}
    layers = [
        layer(
            curves,
            {"type": "line", "strokeWidth": 2},
            **along,
            strokeDash=dash,
            tooltip=spec.tooltip(slice="Slice"),
        ),
        layer(rules, {"type": "rule", "color": theme.FAINT}, **spec.span()),
        spec.words(heads, align="left", fontWeight="bold", fontSize=theme.TEXT_SIZE + 1),
        spec.words(gaps, align="left"),
        spec.words(lows, align="left", **ends),
        spec.words(highs, align="right", **ends),
    ]
    width, height = lefts[-1] + across, _TOP + table["axis"].n_unique() * _ROW - 26
    note = (
        f"How each slice’s {plural(unit)} are spread along the main axes of style. The words "
        "grow commoner towards each end. The gap between the slices’ means is in standard "
        "deviations."
    )
    title = f"How {slices[0]} and {slices[1]} differ in kind"
    return spec.finish(spec.panel(layers, width, height), title, [note, *caption], 0.85 * width)


def _density(units: pl.DataFrame, mass: str, low: float, high: float) -> np.ndarray:
    places = units["place"].clip(low, high)
    shares, _ = np.histogram(places, _BINS, (low, high), weights=units[mass])
    grid = np.linspace(low, high, _BINS)
    return np.exp(-(((grid[:, None] - grid) / _BANDWIDTH) ** 2) / 2) @ shares / shares.sum()
