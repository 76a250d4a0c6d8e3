"""How the Jaccard similarity of neighbours is spread over the vocabulary."""

import math
from collections.abc import Sequence

import polars as pl

from wordtide.charts.layout import print_width, spec, text, theme
from wordtide.charts.layout.spec import Chart, Spec, layer, tooltip
from wordtide.runtime.wording import counted

_HEIGHT = 300
_TAIL = 0.01


def distribution(
    table: pl.DataFrame, start: str, end: str, k: int, *, caption: Sequence[str] = ()
) -> Chart:
    """A bar for each value of `jaccard`, unbinned: K neighbours allow only K + 1 values."""
    table = spec.drawable(table.drop_nulls("jaccard"), "words")
    bars = (
        table.group_by("jaccard")
        .agg(words=pl.len(), examples=pl.col("word").head(6).str.join(", "))
        .with_columns(share=pl.col("words") / len(table))
        .sort("jaccard")
    )
    top = _axis_end(bars)
    # The values lie closest at the low end: 0, then 1 / (2K - 1).
    thickness = min(28, max(1, 0.8 * print_width.width() / (2 * k - 1) / top))
    chart = layer(
        bars,
        {"type": "bar", "color": theme.BLUE, "size": thickness},
        x=_similarity(top, padding=thickness / 2 + 6),
        y={
            "field": "share",
            "type": "quantitative",
            "title": "Share of words",
            "axis": _percents(),
        },
        tooltip=tooltip(
            jaccard=("Jaccard similarity", ".3f"),
            words=("Words", ","),
            share=("Share", ".1%"),
            examples="Such as",
        ),
    )
    ties = int((table["jaccard"] == 0).sum())
    note = (
        f"{counted(len(table), 'word')}, each with its {k} nearest neighbours in both slices. "
        f"Tied at 0, with no neighbour in common: {ties:,} ({text.percent(ties / len(table))})."
    )
    title = f"How far words kept their neighbours, {start} to {end}"
    return spec.finish(
        spec.panel([chart], print_width.width(), print_width.height(_HEIGHT)),
        title,
        [note, *caption],
    )


def k_sensitivity(
    table: pl.DataFrame, start: str, end: str, *, caption: Sequence[str] = ()
) -> Chart:
    """A cumulative curve for each K. Shares of single values would shrink as K allows more."""
    table = spec.drawable(table, "words").select(
        "k", pl.col("jaccard").cast(float), "words", "share"
    )
    # A few very stable words would squeeze the curves against the left edge.
    below = (pl.col("share").cum_sum() - pl.col("share")).over("k")
    top = _axis_end(table.sort("jaccard").filter(below < 1 - _TAIL))
    ends = table.unique("k").with_columns(jaccard=top, words=0, share=0)
    cut, table = (table["jaccard"] > top).any(), table.filter(pl.col("jaccard") <= top)
    curves = (
        pl.concat([table, ends], how="vertical_relaxed")
        .sort("k", "jaccard", maintain_order=True)
        .with_columns(
            cumulative=pl.col("share").cum_sum().over("k").clip(0, 1),
            series=pl.format("K = {}", "k"),
        )
    )
    names = spec.in_order(curves["series"])
    color, _, dash = spec.series(
        "series",
        names,
        "Neighbours",
        symbolType="stroke",
        symbolSize=400 if print_width.narrow() else 700,
    )
    shared = {
        "x": _similarity(top, padding=6),
        "y": {
            "field": "cumulative",
            "type": "quantitative",
            "title": "Share of words at or below this similarity",
            "scale": {"domain": [0, 1]},
            "axis": _percents(),
        },
    }
    tips = tooltip(
        k=("K", "d"),
        jaccard=("Jaccard similarity", ".3f"),
        words=("Words", ","),
        cumulative=("At or below", ".1%"),
    )
    steps = {"type": "line", "interpolate": "step-after", "strokeWidth": 1.8}
    layers = [
        layer(curves, steps, **shared, color=color, strokeDash=dash),
        layer(
            curves.filter(pl.col("words") > 0),
            {"type": "point", "opacity": 0},
            **shared,
            tooltip=tips,
        ),
    ]
    title = f"How the number of neighbours affects similarity, {start} to {end}"
    note = "Where the curves lie together, the choice of K matters little."
    if cut:
        note += f" Up to {_TAIL:.0%} of words lie beyond the axis."
    return spec.finish(
        spec.panel(layers, print_width.width(), print_width.height(_HEIGHT)),
        title,
        [note, *caption],
    )


def _axis_end(table: pl.DataFrame) -> float:
    return max(2, math.ceil(table["jaccard"].to_numpy().max() * 10)) / 10


def _similarity(top: float, padding: float) -> Spec:
    return {
        "field": "jaccard",
        "type": "quantitative",
        "title": "Jaccard similarity of neighbours (0 = none shared, 1 = all shared)",
        "scale": {"domain": [0, top], "padding": padding, "nice": False},
        "axis": {"values": [n / 10 for n in range(round(top * 10) + 1)], "format": ".1f"},
    }


def _percents() -> Spec:
    return {"format": "~%", "tickCount": 6}
