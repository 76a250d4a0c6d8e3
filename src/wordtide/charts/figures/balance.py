"""The kinds of writing in two slices, before and after balancing."""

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
_ROW = 184  # from one axis to the next
_TOP = 26
_LINE = 16

_BINS = 120
_BANDWIDTH = 0.25  # of the smoothing, in standard deviations


def balance(table: pl.DataFrame, by: str, unit: str, *, caption: Sequence[str] = ()) -> Chart:
    """`table` has a row for each unit and axis, with its place, its mass and its weight."""
    table = spec.drawable(table, "units")
    slices = spec.in_order(table["slice"])
    views = {"As they are": table["mass"]}
    if by != "none":
        views["Balanced" if by == "auto" else f"Balanced by {by}"] = table["mass"] * table["weight"]
    table = table.with_columns(mass.alias(f"mass_{n}") for n, mass in enumerate(views.values()))
    width = print_width.width(_WIDTH)
    across = (width + _GAP) / len(views) - _GAP
    lefts = [n * (across + _GAP) for n in range(len(views))]
    heads = [
        {"x": x, "y": 4, "text": text.shorten(v, across - 16)}
        for x, v in zip(lefts, views, strict=True)
    ]
    curves: list[Spec] = []
    rules: list[Spec] = []
    names: list[Spec] = []
    lows: list[Spec] = []
    highs: list[Spec] = []
    gaps: list[Spec] = []
    for row, part in enumerate(table.partition_by("axis")):
        low, high = np.quantile(part["place"], [0.002, 0.998]) + np.array([-3, 3]) * _BANDWIDTH
        sides = part.partition_by("slice")
        top = _TOP + row * _ROW + 6
        floor = top + _LINE + 14 + _HEIGHT
        names.append({"x": 0, "y": top, "text": text.shorten(_name(row + 1, part), width)})
        shapes = [[_density(x, f"mass_{n}", low, high) for x in sides] for n in range(len(views))]
        for n, left in enumerate(lefts):
            for name, shape in zip(slices, shapes[n], strict=True):
                xs = left + np.linspace(0, across, _BINS)
                ys = floor - shape / np.max(shapes) * _HEIGHT
                curve = {"slice": name, "curve": f"{row} {n}", "floor": floor}
                curves += [{"x": x, "y": y, **curve} for x, y in np.c_[xs, ys].round(1).tolist()]
            first, last = (np.average(x["place"], weights=x[f"mass_{n}"]) for x in sides)
            gaps.append({"x": left, "y": top + _LINE, "text": _apart(abs(last - first))})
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
        spec.words(names, align="left"),
        spec.words(gaps, align="left", color=theme.MUTED),
        spec.words(lows, align="left", **ends),
        spec.words(highs, align="right", **ends),
    ]
    height = _TOP + table["axis"].n_unique() * _ROW - 30
    note = (
        f"Each row sorts the {plural(unit)} by their commonest words, from those that use the "
        "words on the left most to those that use the words on the right. The gap is between the "
        f"slices’ averages. A gap of 1 is how far a typical {unit} lies from that average."
    )
    title = f"How {slices[0]} and {slices[1]} differ in kind"
    return spec.finish(spec.panel(layers, width, height), title, [note, *caption], 0.85 * width)


def _name(number: int, axis: pl.DataFrame) -> str:
    if axis["is_time"][0]:
        return f"{number}. Time: this follows the year, and is not style"
    follows = axis["follows"][0]
    return f"{number}. Style, which follows {follows}" if follows else f"{number}. Style"


def _apart(gap: float) -> str:
    if gap <= 0.5:
        return f"Close: a gap of {gap:.1f}"
    return f"{'Apart' if gap <= 1 else 'Far apart'}: a gap of {gap:.1f}"


def _density(units: pl.DataFrame, mass: str, low: float, high: float) -> np.ndarray:
    places = units["place"].clip(low, high)
    shares, _ = np.histogram(places, _BINS, (low, high), weights=units[mass])
    grid = np.linspace(low, high, _BINS)
    return np.exp(-(((grid[:, None] - grid) / _BANDWIDTH) ** 2) / 2) @ shares / shares.sum()
