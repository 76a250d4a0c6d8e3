"""One word's path through the slices, among its neighbours."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl

from wordtide.charts.layout import print_width, spec, text, theme
from wordtide.charts.layout.label_placement import Array, set_apart
from wordtide.charts.layout.point_labels import label, route, xy
from wordtide.charts.layout.spec import Chart, at, layer, tooltip

_WIDTH, _HEIGHT = 620, 480
_SAME_SPOT = 26  # pixels: a shorter leg would be all marks and arrow
_SMALL, _LARGE, _RING = 6, 10, 14  # how far each kind of mark keeps others from its centre


def word_map(table: pl.DataFrame, joined: bool = True, *, caption: Sequence[str] = ()) -> Chart:
    """A word's path through the slices, among its neighbours, with one scale on both axes."""
    table = spec.drawable(spec.drawable(table, "words").drop_nulls(["x", "y"]), "positions")
    titles = ["First dimension of the map", "Second dimension"]
    if print_width.narrow() and np.ptp(xy(table), axis=0).argmax() == 0:  # a column has more height
        table, titles = table.with_columns(x="y", y="x"), titles[::-1]
    points, width, height = _in_pixels(xy(table))
    rows = table.with_columns(
        x=points[:, 0],
        y=points[:, 1],
        text="label",
        bold=pl.col("kind") == "target",
        neighbor=pl.when(kind="neighbor").then("label"),
        several=False,
    ).sort("bold", descending=True, maintain_order=True)
    slices = spec.in_order(rows["slice"])
    if joined:
        rows = pl.concat([_merged(rows.filter("bold")), rows.filter(~pl.col("bold"))])
    small = _SMALL + 3.5 if print_width.narrow() else _SMALL
    reach = np.select([rows["several"], rows["bold"]], [_RING, _LARGE], small)
    points = set_apart(xy(rows), reach, (8, 8, width - 8, height - 8))
    moved = not np.allclose(points, xy(rows), atol=1)
    rows = rows.with_columns(x=points[:, 0], y=points[:, 1])

    stops, others = rows.filter("bold"), rows.filter(~pl.col("bold"))
    color, shape, _ = spec.series("slice", slices, "Slice", theme.ramp(theme.ORDERED, len(slices)))
    tips = tooltip(label="Label", slice="Slice")
    path, trail, arrows = route(xy(stops if joined else stops.clear()), bowed=True)
    rings = stops.filter("several")
    arrows += [(x - 11, y - 11, x + 11, y + 11) for x, y in xy(rings)]
    area = (2, 2, width - 2, height - 2)
    avoided, furthest = np.vstack([points, trail]), min(200, print_width.room() / 4.6)
    names, named = label(rows, area, tips, points=avoided, blocked=arrows, reach=furthest)
    encoding = {**at(), "color": color, "shape": shape, "tooltip": tips}
    bare = {"ticks": False, "labels": False, "grid": False, "domain": True}
    axes = {
        channel: {"field": channel, "type": "quantitative", "axis": {"title": title, **bare}}
        for channel, title in zip("xy", titles, strict=True)
    }
    outlined = {"type": "point", "stroke": theme.INK, "strokeWidth": 1.2}
    # In grey, the palest marks need an edge.
    edge = {"stroke": theme.MUTED, "strokeWidth": 0.5} if print_width.given() else {}
    layers = [
        layer([{"x": 0, "y": 0}], {"type": "point", "opacity": 0}, **axes),
        *path,
        *names,
        layer(others, {"type": "point", "size": 45, **edge}, **encoding),
        layer(rings, outlined | {"size": 440, "color": theme.PAPER}, **at()),
        layer(stops, outlined | {"size": 130}, **encoding),
    ]
    in_order = ", joined in order" if joined else ""
    notes = [f"Large marks are the word in each slice{in_order}."]
    if len(rings):
        notes.append("A ring holds slices in a row that fall on one spot.")
    notes.append(
        "Small marks are its neighbours, each in the style of the slice where it is nearest."
    )
    apart = ", and marks that would touch are set apart" if moved else ""
    notes.append(f"Distances are approximate{apart}.")
    if len(named) < len(rows):
        notes.append(f"There is room to name {len(named)} of {len(rows)} points.")
    title = f"The path of “{rows['word'][0]}” among its neighbours"
    chart = spec.panel(layers, width, height)
    return spec.finish(chart, title, [" ".join(notes), *caption], width + 40)


def _in_pixels(points: Array) -> tuple[Array, float, float]:
    """The points in a plot that has room for them, and its width and height."""
    width, height = np.array([_WIDTH, _HEIGHT]) * max(1, math.sqrt(len(points) / 40))
    margins, extent = (110, 60), np.ptp(points, axis=0)
    if print_width.given():
        width = print_width.width()
        if print_width.narrow():
            margins = (70, 50)
        filled = extent[1] / (extent[0] or 1) * (width - margins[0]) + margins[1]
        height = np.clip(filled, 0.55 * width, (1.4 if print_width.narrow() else 0.9) * width)
    zoom = 1 / (max(extent / (width - margins[0], height - margins[1])) or 1)
    centre = (points.min(0) + points.max(0)) / 2
    return (points - centre) * (zoom, -zoom) + (width / 2, height / 2), width, height


def _merged(stops: pl.DataFrame) -> pl.DataFrame:
    """One stop for each run of slices that stay together. A slow drift is still several."""
    points, starts = xy(stops), [0]
    for i in range(1, len(points)):
        run = points[starts[-1] : i]
        apart = np.hypot(*(run - points[i]).T)
        if apart.min() >= _SAME_SPOT or apart.max() >= 1.5 * _SAME_SPOT:
            starts.append(i)
    runs = []
    for start, end in zip(starts, [*starts[1:], len(points)], strict=True):
        slices = stops[start:end]
        first, *later = slices["label"]
        name = ", ".join(slices["label"])
        brief = f"{first} to {later[-1]}" if later[1:] and text.width(name) > 100 else name
        runs.append(
            slices.with_columns(
                pl.col("x", "y").mean(), label=pl.lit(name), text=pl.lit(brief), several=bool(later)
            ).head(1)
        )
    return pl.concat(runs or [stops])
