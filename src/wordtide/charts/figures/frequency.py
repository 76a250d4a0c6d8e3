"""Figures of frequency: terms through time, and the keywords of two sets of texts."""

import math
from collections.abc import Sequence

import polars as pl

from wordtide.charts.layout import print_width, spec, text, theme
from wordtide.charts.layout.opposed_bars import opposed_bars
from wordtide.charts.layout.slice_axis import SliceAxis
from wordtide.charts.layout.spec import Chart, Spec, layer, raw, tooltip
from wordtide.charts.layout.time_axis import (
    bands,
    event_marks,
    has_intervals,
    lines,
    measure,
    positioned,
    unoutlined,
)
from wordtide.runtime.wording import counted, plural

_HEIGHT, _HEIGHT_OF_SIZES = 270, 62
_MANY_POINTS = 12  # on a line, beyond which intervals are bands
_HEADROOM = 1.6  # times the highest rate. One wide interval would flatten all the lines


def frequency(
    table: pl.DataFrame,
    period: str,
    unit: str,
    events: pl.DataFrame | None = None,
    smooth: int = 1,
    *,
    caption: Sequence[str] = (),
) -> Chart:
    """A line for each `series`, over the amount of text in each period.

    A point is always a period's own rate. With `smooth`, the line is the pooled one.
    """
    table = spec.drawable(table, "words")
    axis, words = SliceAxis.of(table, smooth), spec.in_order(table["word"])
    is_banded = smooth > 1 or (len(axis) > _MANY_POINTS and axis.is_time)
    rows = positioned(table, axis, "series", apart=not is_banded)
    rows = rows.with_columns(own=1e6 * pl.col("count") / pl.col("tokens"))
    ceiling = max(_HEADROOM * max(rows["per_million"]), *rows["own"]) or math.inf
    styles = spec.series("series", spec.in_order(table["series"]), None)
    if table["series"].n_unique() == 1 and table["series"][0] == words[0]:  # the title names it
        color, shape, dash = (channel | {"legend": None} for channel in styles)
        styles = color, shape, dash
    y, height = measure("per_million", "Uses per million words"), print_width.height(_HEIGHT)
    is_cut = (rows["high"] > ceiling).any()
    if is_cut:  # so that the interval is seen to run off the top
        y["scale"] = {"domain": [0, ceiling], "nice": False}
    tips = tooltip(
        series="Line",
        slice=period.capitalize(),
        count=("Uses", ","),
        own=("Per million", ",.1f"),
        documents=("In documents", ","),
        all_documents=("Of", ","),
    )
    size = min(55, max(12, 4 * axis.step))
    if is_banded:
        cut = rows.with_columns(pl.col("low", "high").clip(0, ceiling))
        drawn = [*bands(cut, y, styles[0]), *_pooled(rows, y, styles, tips, size, smooth)]
    else:
        drawn = lines(rows, y, styles, tips, intervals=True, limits=(0, ceiling))
    marks, left_out = event_marks(events, axis, height)
    rates = spec.panel([*axis.layers(named=False), *marks, *drawn], print_width.width(), height)
    chart = {"vconcat": [rates, _sizes(rows, axis)], "spacing": 14}

    key = []
    if smooth > 1:
        key.append(f"Points are single {plural(period)}, and lines pool {smooth} of them.")
    if has_intervals(rows):
        shapes = "Tinted bands" if is_banded else "Vertical bars"
        cut_off = ", cut off where long" if is_cut else ""
        key.append(f"{shapes} are 95% intervals over {plural(unit)}{cut_off}.")
    if rows["low"].has_nulls():
        alone = counted(rows["low"].null_count(), "rate")
        key.append(f"No interval, for want of a second {unit}: {alone} of {len(rows):,}.")
    title = f"Frequency of {spec.quoted(words, 'term')}"
    return spec.finish(chart, title, [" ".join(key), *left_out, *caption])


def _pooled(
    rows: pl.DataFrame,
    y: Spec,
    styles: tuple[Spec, Spec, Spec],
    tips: list[Spec],
    size: float,
    smooth: int,
) -> list[Spec]:
    """Lines through the pooled rates, among points for the periods' own."""
    line, _ = lines(rows, y, styles, tips)
    color, shape, _ = map(unoutlined, styles)
    point = {"type": "point", "size": size, "opacity": 1 if smooth == 1 else 0.5}
    own = y | {"field": "own"}
    return [line, layer(rows, point, x=raw("x"), y=own, color=color, shape=shape, tooltip=tips)]


def _sizes(rows: pl.DataFrame, axis: SliceAxis) -> Spec:
    """A bar for each period, as wide as it lasts and as high as it has documents."""
    position = pl.col("position")
    sizes = (
        rows.filter(word=rows["word"][0])
        .group_by("position", maintain_order=True)
        .agg(pl.col("all_documents").sum())
        .with_columns(x=axis.left(position), x2=axis.right(position))
    )
    margin = ((pl.col("x2") - pl.col("x")) / 10).clip(0, 1 if axis.is_time else 30)
    sizes = sizes.with_columns(x=pl.col("x") + margin, x2=pl.col("x2") - margin)
    most = max(sizes["all_documents"])
    y = measure("all_documents", "Documents", values=[0, most], format=",d")
    y["scale"] = {"domain": [0, most], "nice": False}
    bar = {"type": "rect", "color": theme.FAINT, "opacity": 0.5}
    bars = layer(sizes, bar, x=raw("x"), x2={"field": "x2"}, y=y, y2={"datum": 0})
    return spec.panel([*axis.layers(), bars], print_width.width(), _HEIGHT_OF_SIZES)


def keywords(table: pl.DataFrame, start: str, end: str, *, caption: Sequence[str] = ()) -> Chart:
    """A bar for each word, toward the side in which it is commoner, with its two counts."""
    rows = spec.drawable(table, "keywords").sort(-pl.col("log_ratio"), "word")
    counts = [f"{old:,} → {new:,}" for old, new in rows.select("count_from", "count_to").rows()]
    tips = tooltip(
        word="Word",
        log_ratio=("Log ratio", ".2f"),
        q=("q", ".2~g"),
        per_million_from=("Per million, first", ",.1f"),
        per_million_to=("Per million, second", ",.1f"),
    )
    chart = opposed_bars(
        rows.with_columns(counts=pl.Series(counts)),
        "word",
        "log_ratio",
        "Log ratio: each step of 1 is twice as common",
        (start, end),
        tips,
    )
    title = f"Keywords of {text.shorten(start)} and of {text.shorten(end)}"
    key = "On the right are the counts."
    if 0 in rows["count_from"] or 0 in rows["count_to"]:
        key += " A count of 0 is taken as ½."
    return spec.finish(chart, title, [" ".join([*caption, key])])
