"""What figures through time share: lines with gaps, bands, and events."""

import math

import polars as pl

from wordtide.charts.layout import print_width, theme
from wordtide.charts.layout.point_labels import label_above
from wordtide.charts.layout.slice_axis import SliceAxis
from wordtide.charts.layout.spec import Spec, drawable, layer, raw, span, tooltip
from wordtide.runtime.wording import counted, year_name


def positioned(table: pl.DataFrame, axis: SliceAxis, by: str, apart: bool) -> pl.DataFrame:
    """Give each row its `x`. Series set `apart` stand side by side, so that intervals show."""
    names = table[by].unique(maintain_order=True)
    index = pl.col(by).replace_strict(names, range(len(names)), return_dtype=pl.Int64)
    gap = min(6, axis.step / len(names) / 2) if apart else 0
    return table.with_columns(position=axis.position(), index=index).with_columns(
        x=axis.x(pl.col("position")) + (pl.col("index") - (len(names) - 1) / 2) * gap,
        stretch=axis.stretch(pl.col("position")),
    )


def in_runs(rows: pl.DataFrame) -> pl.DataFrame:
    """Add `run`, which the rows share that one line joins. A missing slice or a gap ends it.

    A column `joined` that is false leaves all the rows apart.
    """
    jumps = pl.col("position").diff().over("index").fill_null(0) != 1
    jumps |= pl.col("stretch").diff().fill_null(0) != 0
    if "joined" in rows.columns:
        jumps |= ~pl.col("joined")
    return rows.sort("index", "position").with_columns(run=jumps.cum_sum())


def bands(rows: pl.DataFrame, y: Spec, color: Spec) -> list[Spec]:
    """Intervals that are too many, or overlap too much, to be read one by one."""
    rows = in_runs(rows.drop_nulls(["low", "high"]))
    ends = {"y": y | {"field": "low"}, "y2": {"field": "high"}}
    shared = {"x": raw("x"), "color": unoutlined(color), **ends}
    alone = rows.filter(pl.col("run").is_unique())  # a band of one point would have no width
    detail = {"field": "run", "type": "nominal"}
    return [
        layer(rows, {"type": "area", "opacity": 0.13}, **shared, detail=detail),
        layer(alone, {"type": "rule", "strokeWidth": 4, "opacity": 0.13}, **shared),
    ]


def has_intervals(table: pl.DataFrame) -> bool:
    """Whether any row has both `low` and `high`."""
    return {"low", "high"} <= set(table.columns) and len(table.drop_nulls(["low", "high"])) > 0


def unoutlined(channel: Spec) -> Spec:
    """A legend would outline its symbols with the lines' dashes. All layers must agree on this."""
    return channel | {"legend": channel["legend"] and channel["legend"] | {"symbolStrokeWidth": 0}}


def lines(
    rows: pl.DataFrame,
    y: Spec,
    styles: tuple[Spec, Spec, Spec],
    tips: list[Spec],
    intervals: bool = False,
    size: float = 55,
    limits: tuple[float, float] = (-math.inf, math.inf),
) -> list[Spec]:
    """A line with points for each series of the rows, broken wherever a slice has no value."""
    color, shape, dash = map(unoutlined, styles)
    rows = in_runs(rows.drop_nulls(y["field"]))
    shared = {"x": raw("x"), "y": y, "color": color}
    layers = [
        layer(
            rows,
            {"type": "line", "strokeWidth": 1.7},
            **shared,
            strokeDash=dash,
            detail={"field": "run", "type": "nominal"},
        )
    ]
    if intervals:
        ends = {"y": y | {"field": "low"}, "y2": {"field": "high"}}
        bar = {"type": "rule", "strokeWidth": 1.3, "opacity": 0.65}
        bars = rows.drop_nulls(["low", "high"]).with_columns(pl.col("low", "high").clip(*limits))
        layers.append(layer(bars, bar, **shared | ends))
        shown = [
            "none" if None in pair else "{:.3g} to {:.3g}".format(*pair)
            for pair in rows.select("low", "high").rows()
        ]
        rows = rows.with_columns(interval=pl.Series(shown, dtype=pl.String))
        tips = tips + tooltip(interval="Interval")
    points = layer(rows, {"type": "point", "size": size}, **shared, shape=shape, tooltip=tips)
    return [*layers, points]


def event_marks(
    events: pl.DataFrame | None, axis: SliceAxis, height: float
) -> tuple[list[Spec], list[str]]:
    """A dotted line for each event, named above the plot, and a note of any that is left out."""
    if events is None or events.is_empty():
        return [], []
    when = events["year"].map_elements(year_name, pl.String)
    when = events["date"].fill_null(when) if "date" in events.columns else when
    name = pl.concat_str(when, "label", separator=" ", ignore_nulls=True)
    rows = (
        drawable(events, "events")
        .with_columns(x=axis.pixels(events["position"].to_numpy()), y=0.0, text=name)
        .filter(pl.col("x").is_between(0, print_width.width()))
    )
    tips = tooltip(label="Event", year="Year")
    names, named = label_above(rows, print_width.width(), 20, tips)
    rule = {"type": "rule", "color": theme.MUTED, "strokeDash": [1, 3], "strokeWidth": 0.9}
    rules = layer(rows.with_columns(x2="x", y2=height), rule, **span(), tooltip=tips)
    missing = {
        "Outside these slices": len(events) - len(rows),
        "Marked, with no room for a name": len(rows) - len(named),
    }
    return [rules, *names], [f"{why}: {counted(n, 'event')}." for why, n in missing.items() if n]


def measure(field: str, title: str | list[str], **axis: object) -> Spec:
    """The channel for a quantity on the vertical axis."""
    return {
        "field": field,
        "type": "quantitative",
        "scale": {"nice": 6},
        "axis": {"title": title, "tickCount": 6, **axis},
    }
