"""Figures through the slices: a word's senses, and the weight of concepts."""

import math
from collections.abc import Sequence

import polars as pl

from wordtide.charts.layout import print_width, spec, text, theme
from wordtide.charts.layout.slice_axis import SliceAxis
from wordtide.charts.layout.spec import Chart, Spec, tooltip
from wordtide.charts.layout.time_axis import (
    event_marks,
    has_intervals,
    lines,
    measure,
    positioned,
)
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Command, Message, Option
from wordtide.runtime.wording import plural

_HEIGHT = 270


def trend(
    table: pl.DataFrame,
    unit: str,
    events: pl.DataFrame | None = None,
    *,
    by: str | None = None,
    caption: Sequence[str] = (),
) -> Chart:
    """Each concept's CF-IDF by slice, with intervals over each `unit`.

    With `by`, a concept has a panel, and each value of that column a line in it.
    """
    table = spec.drawable(table, "concepts")
    axis, names = SliceAxis.of(table), spec.in_order(table["concept"])
    table = table.with_columns(series=pl.col(by or "concept").cast(pl.String))
    table = table.with_columns(
        pl.col("^cfidf_(low|high)$").name.map(lambda name: name.removeprefix("cfidf_"))
    )
    series = sorted(set(table["series"])) if by else names
    if by and len(series) > len(theme.SERIES):
        raise WordtideError(
            f'The column "{by}" has {len(series):,} values, and {len(theme.SERIES)} lines can be '
            "told apart.",
            advice=Message(
                "Keep some with ",
                Option("where"),
                ", or draw a heat map: ",
                Command("plot concepts", Option("by", f"slice,{by}")),
                ".",
            ),
        )
    intervals = has_intervals(table)
    rows = positioned(table.sort("series") if by else table, axis, "series", apart=intervals)
    tips = tooltip(series="Group") if by else []
    tips += tooltip(concept="Concept", slice="Slice", cfidf=("CF-IDF", ".3~r"))
    if "hits" in table.columns:
        tips += tooltip(hits=("Uses", ",.0f"))
    styles = spec.series("series", series, spec.heading(by) if by else "Concept")
    stacked = bool(by) and len(names) > 1
    height = print_width.height(150 if stacked else _HEIGHT)
    cut = False
    panels: list[Spec] = []
    notes: list[str] = []
    for name in names if stacked else names[:1]:
        own = rows.filter(concept=name) if stacked else rows
        y = measure("cfidf", [spec.heading(name), "CF-IDF"] if stacked else "CF-IDF")
        marks, notes = event_marks(events, axis, height)
        # A group of two authors has an interval that would flatten the rest.
        values = own["cfidf"].to_numpy()
        ends = (2 * values.min(initial=0), 2 * values.max(initial=0) or math.inf)
        limits = ends if by else (-math.inf, math.inf)
        cut |= intervals and ((own["low"] < limits[0]) | (own["high"] > limits[1])).any()
        drawn = lines(own, y, styles, tips, intervals, limits=limits)
        if panels:
            marks = marks[:1]  # the events' lines: only the top panel has their names
        layers = [*axis.layers(named=not stacked or name == names[-1]), *marks, *drawn]
        panels.append(spec.panel(layers, print_width.width(), height))
    if intervals:
        alone = f" A point without one has a single {unit}." if table["low"].has_nulls() else ""
        over = f"{plural(unit)}, cut off at twice the largest score" if cut else plural(unit)
        notes.insert(0, f"Vertical bars are 95% intervals over {over}.{alone}")
    chart = {"vconcat": panels, "spacing": 18} if stacked else panels[0]
    title = f"How much each slice is about {spec.quoted(names, 'concept')}"
    return spec.finish(chart, f"{title}, by {by}" if by else title, [*notes, *caption])


def senses(table: pl.DataFrame, *, caption: Sequence[str] = ()) -> Chart:
    """The share of a word's uses that each group of like uses has, slice by slice."""
    table = spec.drawable(table, "senses")
    axis = SliceAxis.of(table)
    totals = table.group_by("slice", "^joined$", maintain_order=True).agg(
        total=pl.col("uses").sum()
    )
    # A sense that is missing from a slice has none of its uses; an unused word has no shares.
    rows = (
        table.select("word", "sense", "label")
        .unique("sense", keep="first")
        .sort("sense")
        .join(totals, how="cross", maintain_order="left_right")
        .join(
            table.select("sense", "slice", "uses", "share"),
            on=["sense", "slice"],
            how="left",
            maintain_order="left",
        )
        .with_columns(
            uses=pl.col("uses").fill_null(0),
            share=pl.when(pl.col("total") > 0).then(pl.col("share").fill_null(0)),
            series=pl.concat_str("sense", "label", separator=": ", ignore_nulls=True),
        )
    )
    key = {"orient": "bottom", "direction": "vertical", "labelLimit": print_width.width()}
    heading = "Group, with its distinctive context words"
    styles = spec.series("series", spec.in_order(rows["series"]), heading, theme.SERIES, **key)
    y = measure("share", "Share of uses", format="%") | {"scale": {"domain": [0, 1]}}
    tips = tooltip(series="Group", slice="Slice", uses=("Uses", ","), share=("Share", ".0%"))
    layers = [
        *axis.layers(),
        *lines(positioned(rows, axis, "sense", apart=False), y, styles, tips),
    ]
    sizes = [f"n = {total:,}" for total in totals["total"]]
    notes = []
    if max(map(text.width, sizes)) + 2 < axis.step:
        above = totals.select(x=axis.x(axis.position()), y=-14, text=pl.Series(sizes))
        layers.append(spec.words(above, color=theme.MUTED, fontSize=theme.TEXT_SIZE - 1))
        notes.append(
            "The groups are clusters, and need not be senses; n is the number of uses sampled."
        )
    title = f"Groups of like uses of “{table['word'][0]}”, slice by slice"
    return spec.finish(
        spec.panel(layers, print_width.width(), print_width.height(_HEIGHT)),
        title,
        [*notes, *caption],
    )
