"""Figures of how a term is used: its collocates, its associations, and who took it up."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from wordtide.charts.layout import print_width, spec, text, theme
from wordtide.charts.layout.opposed_bars import ROW_HEIGHT, opposed_bars, row_name
from wordtide.charts.layout.slice_axis import SliceAxis
from wordtide.charts.layout.spec import Chart, layer, span, tooltip
from wordtide.charts.layout.time_axis import (
    event_marks,
    lines,
    measure,
    positioned,
)
from wordtide.runtime.wording import counted, plural

_HEIGHT = 270
_MOST_ROWS = 36
_MOST_GROUPS = 6


def collocates(table: pl.DataFrame, top: int, *, caption: Sequence[str] = ()) -> Chart:
    """A row for each slice's strongest collocates, with a dot wherever it is one."""
    table = spec.drawable(table, "collocates").drop_nulls("logdice")
    axis = SliceAxis.of(table)
    ranked = table.with_columns(rank=pl.int_range(pl.len()).over("slice"))
    chosen = spec.in_order(
        ranked.filter(pl.col("rank") < top).sort("rank", maintain_order=True)["collocate"]
    )
    rows = positioned(
        table.filter(pl.col("collocate").is_in(chosen[:_MOST_ROWS])), axis, "word", apart=False
    )
    strength = 2 ** pl.col("logdice")
    centres = rows.group_by("collocate").agg(
        centre=(pl.col("position") * strength).sum() / strength.sum()
    )
    names = centres.sort("centre", "collocate").with_columns(
        y=(pl.int_range(pl.len()) + 0.5) * ROW_HEIGHT
    )
    rows = rows.join(names, on="collocate", maintain_order="left")
    low = np.floor(min(rows["logdice"]))
    high = np.ceil(max(rows["logdice"]))
    largest = min(ROW_HEIGHT - 2, max(axis.step, 5)) ** 2
    size = {
        "field": "logdice",
        "type": "quantitative",
        "scale": {
            "type": "pow",
            "exponent": 3,
            "domain": [low, max(high, low + 1)],
            "range": [6, largest],
        },
        "legend": {
            "title": "logDice",
            "orient": "bottom",
            "titleOrient": "left",
            "tickCount": 4,
            "symbolFillColor": theme.BLUE,
        },
    }
    tips = tooltip(
        collocate="Collocate", slice="Slice", count=("Count", ","), logdice=("logDice", ".1f")
    )
    guides = names.select("y", x=0, x2=print_width.width(), y2="y")
    labels = names.with_columns(x=-8, text=pl.Series(map(row_name, names["collocate"])))
    layers = [
        *axis.layers(),
        layer(guides, {"type": "rule", "color": theme.GRID}, **span()),
        layer(rows, {"type": "point", "color": theme.BLUE}, **spec.at(), size=size, tooltip=tips),
        spec.words(labels, tooltip(collocate="Collocate"), align="right"),
    ]
    cut = f" {_MOST_ROWS} of those {len(chosen)} are shown." if len(chosen) > _MOST_ROWS else ""
    notes = [f"The {top} strongest of each slice, from the earliest to the latest.{cut}"]
    title = f"Collocates of “{table['word'][0]}”, slice by slice"
    return spec.finish(
        spec.panel(layers, print_width.width(), ROW_HEIGHT * len(names)), title, [*notes, *caption]
    )


def collocate_changes(table: pl.DataFrame, *, caption: Sequence[str] = ()) -> Chart:
    """A bar for each collocate that is stronger in one slice, with its two counts."""
    table = spec.drawable(table, "collocates")
    start, end = spec.in_order(table["slice"])
    counts = pl.format("{} → {}", pl.col("count").first(), pl.col("count").last())
    rows = (
        table.group_by("collocate", "change")
        .agg(counts=counts)
        .sort(-pl.col("change"), "collocate")
    )
    tips = tooltip(collocate="Collocate", counts="Counts", change=("Difference", ".4f"))
    heading = "Difference in the Dice coefficient"
    chart = opposed_bars(rows, "collocate", "change", heading, (start, end), tips)
    title = f"Collocates of “{table['word'][0]}” that differ most between {start} and {end}"
    before, after = table["uses"][:2]
    notes = [
        f"On the right are the counts, beside {before:,} and {after:,} uses of the term. The bars "
        "take it to be as frequent in both slices. This is no test: every word has such a list."
    ]
    return spec.finish(chart, title, [*notes, *caption])


def _pole_name(words: Sequence[str]) -> str:
    if not words:
        return ""
    name = text.shorten(words[0], 80)
    return f"{name}…" if len(words) > 1 else name


def association(
    table: pl.DataFrame,
    poles: tuple[Sequence[str], Sequence[str]],
    events: pl.DataFrame | None = None,
    *,
    caption: Sequence[str] = (),
) -> Chart:
    """Each term's score through the slices. A column `series` names the lines."""
    table = spec.drawable(table, "words")
    axis = SliceAxis.of(table)
    words = spec.quoted(spec.in_order(table["word"]), "term")
    spec.drawable(table.drop_nulls("score"), "slice in which it is used enough")
    toward, against = (spec.quoted(pole, "word") if pole else "" for pole in poles)
    styles = spec.series("series", spec.in_order(table["series"]), None)
    tips = tooltip(series="Line", slice="Slice", count=("Uses", ","), score=("Score", ".3f"))
    ways = spec.heading(f"← {_pole_name(poles[1])}\u2003\u2003{_pole_name(poles[0])} →")
    y = measure("score", ["Association", ways] if against else "Association")
    marks, left_out = event_marks(events, axis, print_width.height(_HEIGHT))
    zero = layer([{"score": 0}], {"type": "rule", "color": theme.FAINT}, y=y)
    drawn = lines(positioned(table, axis, "series", apart=True), y, styles, tips, intervals=True)
    title = f"{words} between {toward} (above) and {against} (below)"
    units = table.group_by("unit", maintain_order=True).agg(pl.col("series").unique().sort())
    over = "; over ".join(
        f"{plural(unit)} for {spec.quoted(names, 'line')}" if len(units) > 1 else plural(unit)
        for unit, names in units.rows()
    )
    notes = (
        "0 is the slice’s language in general. Most words lie to one side of it, so compare the "
        "points with one another. This is no test of a change in meaning. "
        f"Vertical bars are 95% intervals over {over}."
    )
    chart = spec.panel(
        [*axis.layers(), zero, *marks, *drawn], print_width.width(), print_width.height(_HEIGHT)
    )
    return spec.finish(
        chart,
        title if against else f"Association of {words} with {toward}",
        [notes, *left_out, *caption],
    )


def spread(
    table: pl.DataFrame,
    by: str,
    follows: str | None,
    overall: Sequence[float],
    events: pl.DataFrame | None = None,
    *,
    caption: Sequence[str] = (),
) -> Chart:
    """A line for the groups that led, and for the largest of the rest.

    `follows` is "later use" or "sense", which draw a share; or "new term" or None, a frequency.
    `overall` is the same measure for all the texts, in each slice.
    """
    table = spec.drawable(table, "groups")
    axis = SliceAxis.of(table)
    word = f"“{table['word'][0]}”"
    is_share = follows in ("later use", "sense")
    if is_share:
        what = word if follows == "sense" else f"the later use of {word}"
        kind = "have this sense" if follows == "sense" else "are of the later kind"
        title = f"Who took up {what}, by {by}"
        y = measure("share", f"Share of uses that {kind}", format="%")
        y["scale"] = {"domain": [0, 1]}
        level_tip = tooltip(share=("Share", ".0%"))
    else:
        title = f"Who took up {word}, by {by}" if follows else f"Frequency of {word}, by {by}"
        table = table.with_columns(low="per_million_low", high="per_million_high")
        y = measure("per_million", "Uses per million words")
        level_tip = tooltip(per_million=("Per million", ",.1f"))

    rows = _leading_and_largest(table)
    # One wide interval of a frequency would flatten all the lines.
    ceiling = 1 if is_share else 1.5 * max(*rows["per_million"], *overall)
    styles = spec.series("series", spec.in_order(rows["series"]), spec.heading(by.capitalize()))
    tips = tooltip(series="Group", slice="Slice", uses=("Uses", ",")) + level_tip
    placed = positioned(rows, axis, "series", apart=True)
    drawn = lines(placed, y, styles, tips, intervals=True, limits=(0, ceiling))
    whole = pl.DataFrame({y["field"]: overall})
    position = pl.int_range(pl.len())
    whole = whole.with_columns(x=axis.x(position), stretch=axis.stretch(position))
    band_style = {"type": "line", "color": theme.GRID, "strokeWidth": 7}
    stretches = {"field": "stretch", "type": "nominal"}
    band = layer(whole, band_style, x=spec.raw("x"), y=y, detail=stretches)
    height = print_width.height(_HEIGHT)
    marks, left_out = event_marks(events, axis, height)
    chart = spec.panel([*axis.layers(), band, *marks, *drawn], print_width.width(), height)
    notes = _spread_notes(table, rows, by, follows, ceiling)
    return spec.finish(chart, title, [notes, *left_out, *caption])


def _leading_and_largest(table: pl.DataFrame) -> pl.DataFrame:
    """The rows of the groups to draw, with a leader marked in its `series`."""
    led = pl.col("role").eq_missing("led")
    groups = table.group_by("series", maintain_order=True).agg(led.any(), pl.col("uses").sum())
    ranked = groups.sort("role", "uses", descending=True, maintain_order=True)
    rows = table.filter(pl.col("series").is_in(ranked["series"].head(_MOST_GROUPS).implode()))
    name = pl.when(led).then(pl.col("series") + " (led)").otherwise("series")
    return rows.with_columns(group="series", series=name)


def _spread_notes(
    table: pl.DataFrame, shown: pl.DataFrame, by: str, follows: str | None, ceiling: float
) -> str:
    notes = []
    if follows is None:
        notes.append("No later use stands out clearly enough to follow.")
    elif "led" not in table["role"]:
        notes.append(f"No {by} can be shown to have led.")
    if follows == "later use":
        notes.append("Uses are sorted by the words around them, so some seem later by chance.")
    if follows == "sense":
        notes.append("A model gave most uses their sense, and the intervals leave out its error.")
    cut = ", cut off where long" if (shown["high"] > ceiling).any() else ""
    notes.append(f"The grey band is all the texts. Vertical bars are 95% intervals{cut}.")
    groups = table["series"].n_unique()
    if groups > _MOST_GROUPS:
        first = "any that led, then those" if follows else "those"
        notes.append(
            f"{_MOST_GROUPS} of {counted(groups, 'group')} are shown: {first} with most uses."
        )
    return " ".join(notes)
