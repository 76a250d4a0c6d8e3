"""A word's distance from a baseline beside the language's, when it changed, and its frequency."""

import math
from collections.abc import Sequence

import polars as pl

from wordtide.change import timeline_wording as wording
from wordtide.change.methods.catalog import METHODS
from wordtide.charts.layout import print_width, spec, theme
from wordtide.charts.layout.slice_axis import SliceAxis
from wordtide.charts.layout.spec import Chart, Spec, layer, raw, tooltip
from wordtide.charts.layout.time_axis import (
    bands,
    event_marks,
    has_intervals,
    in_runs,
    lines,
    measure,
    positioned,
    unoutlined,
)

Styles = tuple[Spec, Spec, Spec]
_GREY_LINE = {"color": theme.FAINT, "strokeWidth": 3}
_HEIGHT = 250
_LONGEST_NAME = 30  # letters of a slice, in the title of an axis
_DATE_ROW = 13  # pixels for each dated line
_MANY_POINTS = 12  # on a line, beyond which they are drawn smaller


def timeline(
    table: pl.DataFrame,
    method: str,
    events: pl.DataFrame | None = None,
    smooth: int = 1,
    *,
    caption: Sequence[str] = (),
) -> Chart:
    """Each word's change slice by slice, over a smaller panel of its frequency.

    `smooth` is the number of slices that each distance pools.
    """
    table = spec.drawable(table, "words")
    table = table if "series" in table.columns else table.with_columns(series="word")
    axis, names = SliceAxis.of(table, smooth), spec.in_order(table["word"])
    joined = "joined" not in table.columns or table["joined"].all()
    similarity = METHODS[method].similarity
    if similarity and joined:
        field, heading = similarity, f"{METHODS[method].label} similarity to the previous slice"
        title = f"Stability of the neighbours of {spec.quoted(names, 'word')}"
        notes = ["The lower a point, the more the neighbours changed since the slice before."]
    else:
        field = "score_from_first"
        heading = f"{METHODS[method].caption} from {wording.baseline(table)[:_LONGEST_NAME]}"
        title = f"Change in the use of {spec.quoted(names, 'word')}"
        notes = wording.findings(table, dates=False)

    intervals = has_intervals(table)
    rows = positioned(table, axis, "series", apart=intervals and smooth == 1)
    points = (
        _one_for_each_window(rows, axis) if smooth > 1 else rows.with_columns(middle="position")
    )
    line_names = spec.in_order(table["series"])
    styles = spec.series("series", line_names, "Word" if line_names == names else None)
    y, height = measure(field, heading), print_width.height(_HEIGHT)
    if "language" in table.columns:
        y["scale"] = {"domain": [0, 1]}
    tips = tooltip(
        series="Line", slice="Slice", count=("Uses", ","), per_million=("Per million", ",.1f")
    )
    own_tips = tips if smooth == 1 else tooltip(series="Line", window_from="From", window_to="To")
    marks, left_out = event_marks(events, axis, height)
    own_tips = own_tips + tooltip(
        **{field: ("Similarity" if field == similarity else "Distance", ".3f")}
    )
    layers = [
        *axis.layers(named=False),
        *_language(points, axis, y, joined, with_band=smooth == 1),
        *marks,
    ]
    if smooth > 1:
        layers += [*bands(points, y, styles[0]), *lines(points, y, styles, own_tips, size=24)]
    else:
        size = 55 if len(axis) <= _MANY_POINTS else 24
        layers += lines(points, y, styles, own_tips, intervals, size)
    panels = [spec.panel(layers, print_width.width(), height)]
    dates = _dates(rows, axis, styles)
    panels += [*dates, _frequencies(rows, axis, styles, tips, smooth)]
    key = _key(points, field, smooth, is_dated=bool(dates))
    chart = {"vconcat": panels, "spacing": 12}
    paragraphs = [" ".join(sentences) for sentences in (notes, key) if sentences]
    return spec.finish(chart, title, [*paragraphs, *left_out, *caption])


def _key(points: pl.DataFrame, field: str, smooth: int, is_dated: bool) -> list[str]:
    """What the marks mean."""
    key = []
    if "language" in points.columns:
        key.append("0 is the same company, and 1 nothing in common.")
        if points["language"].count():
            band = ", and the middle half of words" if smooth == 1 else ""
            key.append(f"Grey is the language: its median word{band}.")
    if has_intervals(points):
        measured = points.drop_nulls("low")
        units = spec.in_order(measured["unit"]) if "unit" in points.columns else []
        by_unit = f", with the {' or '.join(units)} as the independent unit" if units else ""
        marks = "Tinted bands" if smooth > 1 else "Vertical bars"
        key.append(f"{marks} are 95% intervals{by_unit}.")
    if smooth > 1:
        key.append(f"Both panels pool a sliding window of {smooth} slices, drawn at its middle.")
    if is_dated:
        key.append("“When” spans the slices in which a change may lie, and marks the likeliest.")
    drawn = points.filter(pl.col(field).count().over("series") > 0)
    if drawn.filter(pl.col("position") > 0)[field].has_nulls():
        key.append("A missing point has too little text behind it, and is not 0.")
    return key


def _one_for_each_window(rows: pl.DataFrame, axis: SliceAxis) -> pl.DataFrame:
    """Several slices have the values of one window, which is drawn once."""
    middle = (axis.position("window_from") + axis.position("window_to")) / 2
    windows = rows.with_columns(middle=middle).drop_nulls("middle")
    return windows.unique(["series", "middle"], keep="first", maintain_order=True).with_columns(
        x=axis.x(pl.col("middle")),
        stretch=axis.stretch(pl.col("middle")),
        position=pl.col("middle").rank("dense").cast(pl.Int64) - 1,
        first_id="window_from",
        last_id="window_to",
    )


def _language(
    points: pl.DataFrame, axis: SliceAxis, y: Spec, joined: bool, with_band: bool
) -> list[Spec]:
    """The median word, on a band for the middle half. Groups' own values are averaged."""
    if "language" not in points.columns:
        return []
    band = (
        points.drop_nulls("language")
        .group_by("position")
        .agg(pl.col("middle", "language", "language_low", "language_high").mean())
        .sort("position")
        .with_columns(x=axis.x(pl.col("middle")), stretch=axis.stretch(pl.col("middle")), index=0)
    )
    ends = {"y": y | {"field": "language_low"}, "y2": {"field": "language_high"}}
    median = y | {"field": "language"}
    if not joined:
        band = band.with_columns(x=pl.col("x") - 16, x2=pl.col("x") + 16)
        wide = {"x": raw("x"), "x2": {"field": "x2"}}
        return [
            layer(band, {"type": "rect", "color": theme.GRID}, **wide, **ends),
            layer(band, {"type": "rule", **_GREY_LINE}, **wide, y=median),
        ]
    band = in_runs(band)
    along = {"x": raw("x"), "detail": {"field": "run", "type": "nominal"}}
    area = layer(band, {"type": "area", "color": theme.FAINT, "opacity": 0.22}, **along, **ends)
    line = layer(band, {"type": "line", **_GREY_LINE}, **along, y=median)
    return [area, line] if with_band else [line]


def _dates(rows: pl.DataFrame, axis: SliceAxis, styles: Styles) -> list[Spec]:
    """A panel with a bar for each dated line, if there is one."""
    if "changed_in" not in rows.columns or not rows["changed_in"].count():
        return []
    dated = rows.drop_nulls("changed_in").unique("series", keep="first", maintain_order=True)
    dated = dated.select(
        "series",
        "changed_in",
        "changed_earliest",
        "changed_latest",
        x=axis.left(axis.position("changed_earliest")),
        x2=axis.right(axis.position("changed_latest")),
        likeliest=axis.x(axis.position("changed_in")),
        y=(pl.int_range(pl.len()) + 0.5) * _DATE_ROW,
    )
    color, shape, _ = map(unoutlined, styles)
    tips = tooltip(
        series="Line", changed_in="Likeliest", changed_earliest="Earliest", changed_latest="Latest"
    )
    shared = {"y": raw("y"), "color": color, "tooltip": tips}
    bar = {"type": "rule", "strokeWidth": _DATE_ROW - 3, "opacity": 0.3}
    height = len(dated) * _DATE_ROW
    layers = [
        spec.words([{"x": -6, "y": height / 2, "text": "When"}], align="right"),
        layer(dated, bar, x=raw("x"), x2={"field": "x2"}, **shared),
        layer(dated, {"type": "point", "size": 45}, x=raw("likeliest"), shape=shape, **shared),
    ]
    return [spec.panel(layers, print_width.width(), height)]


def _frequencies(
    rows: pl.DataFrame, axis: SliceAxis, styles: Styles, tips: list[Spec], smooth: int
) -> Spec:
    bars = "per_million_low" in rows.columns and smooth == 1
    if bars:
        rows = rows.with_columns(low="per_million_low", high="per_million_high")
    if smooth > 1:
        mean = pl.col("per_million").rolling_mean(smooth, center=True).over("series")
        rows = rows.with_columns(
            mean,
            first_id=pl.col("slice").shift(smooth // 2).over("series"),
            last_id=pl.col("slice").shift(-((smooth - 1) // 2)).over("series"),
        )
        tips = tooltip(series="Line", slice="Around", per_million=("Per million", ",.1f"))
    size = 30 if len(axis) <= 4 * _MANY_POINTS else 1
    rates = lines(rows, _frequency_axis(rows["per_million"]), styles, tips, bars, size)
    height = print_width.height(150 if bars else 90)
    return spec.panel([*axis.layers(), *rates], print_width.width(), height)


def _frequency_axis(rates: pl.Series) -> Spec:
    """On a linear scale a common word would flatten a rare one; a plain logarithm would lose 0."""
    used = [rate for rate in rates.drop_nulls() if rate > 0]
    if not used or max(used) < 30 * max(1, min(used)):
        return measure("per_million", ["Uses per", "million words"], tickCount=3)
    ticks = [0] + [10**n for n in range(1, math.ceil(math.log10(max(used))) + 1)]
    lowest = max(tick for tick in ticks if tick <= min(rates.drop_nulls()))
    ticks = ticks[ticks.index(lowest) :]
    scale = "(log scale)" if lowest else "(log above 1)"
    y = measure("per_million", ["Uses per million", scale], values=ticks, format=",d")
    return y | {"scale": {"type": "symlog", "domain": [lowest, ticks[-1]]}}
