"""The pieces that figures are assembled from.

The user's text reaches a chart only as rows, scale domains and titles, never as code.
"""

import math
import re
from collections.abc import Iterable, Sequence
from copy import deepcopy
from itertools import cycle, islice
from typing import Any

import polars as pl
import polars.selectors as cs

from wordtide.charts.chart import Chart as Chart
from wordtide.charts.chart import Spec as Spec
from wordtide.charts.layout import print_width, text, theme
from wordtide.runtime.errors import WordtideError

# Several legends go one under another. Vega-Lite takes this setting only as an expression.
_STACKED = "{direction: 'vertical', margin: 8, offset: 16, bottom: {margin: 4, offset: 10}}"
_TEXT_COLUMNS = (
    "word",
    "series",
    "collocate",
    "slice",
    "neighbor",
    "label",
    "name",
    "concept",
    "color",
    "changed_in",
    "changed_earliest",
    "changed_latest",
)


def drawable(table: pl.DataFrame, what: str) -> pl.DataFrame:
    """`table` with all its text printable, and null for every number that is not finite."""
    if table.is_empty():
        raise WordtideError(f"There is nothing to plot: the table has no {what}.")
    names = cs.by_name(*_TEXT_COLUMNS, require_all=False) | (cs.string() - cs.ends_with("_id"))
    return table.with_columns(
        names.cast(pl.String).str.replace_all(text.UNPRINTABLE, " ")
    ).with_columns(pl.when(cs.float().is_finite()).then(cs.float()).name.keep())


def in_order(column: pl.Series) -> list[Any]:
    """The distinct values, in order of first appearance."""
    return column.drop_nulls().unique(maintain_order=True).to_list()


def slices_of(table: pl.DataFrame) -> list[str]:
    """The slices in order. Where a line lacks some, the column `place` has the order."""
    return in_order((table.sort("place") if "place" in table.columns else table)["slice"])


def layer(rows: pl.DataFrame | list[Spec], mark: Spec, **encoding: Any) -> Spec:
    """One kind of mark."""
    values = rows.to_dicts() if isinstance(rows, pl.DataFrame) else rows
    if print_width.given() and "fontSize" in mark:
        mark = mark | {"fontSize": max(mark["fontSize"], theme.TEXT_SIZE)}
    # Vega-Lite would describe each mark with an expression that it builds from the titles.
    return {"data": {"values": values}, "mark": {"aria": False, **mark}, "encoding": encoding}


def raw(field: str) -> Spec:
    """A channel that takes the field's value as it is: pixels, degrees or a colour."""
    return {"field": field, "type": "quantitative", "scale": None}


def at() -> Spec:
    """A position in pixels from the plot's top left corner."""
    return {"x": raw("x"), "y": raw("y")}


def span() -> Spec:
    """The ends of a line, or the corners of a box, in pixels."""
    return {**at(), "x2": {"field": "x2"}, "y2": {"field": "y2"}}


def segment(start: Iterable[float], end: Iterable[float]) -> Spec:
    """A row for `span`."""
    return dict(zip(("x", "y", "x2", "y2"), map(float, (*start, *end)), strict=True))


def words(rows: pl.DataFrame | list[Spec], tips: Sequence[Spec] = (), **style: Any) -> Spec:
    """Each row's `text` at its `x` and `y`."""
    shown: Spec = {"text": {"field": "text", "type": "nominal"}}
    if tips:
        shown["tooltip"] = list(tips)
    return layer(rows, {"type": "text", **style}, **at(), **shown)


def tooltip(**fields: str | tuple[str, str]) -> list[Spec]:
    """From each field to its heading, with a format if it is a number."""
    return [
        {"field": field, "type": "nominal", "title": shown}
        if isinstance(shown, str)
        else {"field": field, "type": "quantitative", "title": shown[0], "format": shown[1]}
        for field, shown in fields.items()
    ]


def series(
    field: str,
    names: Sequence[str],
    title: str | None,
    colors: Sequence[str] = theme.SERIES,
    **legend: Any,
) -> tuple[Spec, Spec, Spec]:
    """The colour, shape and dash channels that tell `names` apart. They share one legend."""
    key = {"title": title, "columns": 1 + (len(names) - 1) // 25, "labelLimit": 260, **legend}
    if print_width.given():
        key |= _fitted_legend(names, key)

    def channel(styles: Sequence[Any]) -> Spec:
        scale = {"domain": list(names), "range": list(islice(cycle(styles), len(names)))}
        return {"field": field, "type": "nominal", "scale": scale, "legend": key}

    return channel(colors), channel(theme.SHAPES), channel([list(d) for d in theme.DASHES])


def _fitted_legend(names: Sequence[str], key: Spec) -> Spec:
    """A legend stays beside the plot only if it is small. Below, it has the columns that fit."""
    symbol = math.sqrt(key.get("symbolSize", 70)) + 8
    widest = max(map(text.width, names), default=0) + symbol
    small = (
        max(widest, text.width(key["title"] or "")) < print_width.room() / 4 and len(names) <= 12
    )
    if small and not print_width.narrow() and "orient" not in key:
        return {}
    most = max(1, int((print_width.width() + 10) / (widest + 10)))
    lines = math.ceil(len(names) / most) or 1
    below: Spec = {"orient": "bottom", "direction": "horizontal", "columnPadding": 10}
    below["labelLimit"] = 0
    titles = text.wrap_evenly(key["title"] or "", print_width.width(), theme.TEXT_SIZE + 1)
    if len(titles) > 1:
        below["title"] = list(map(heading, titles))
    row = sum(text.width(name) + symbol + 10 for name in names)
    if row + text.width(key["title"] or "", theme.TEXT_SIZE + 1) < print_width.width():
        return below | {"columns": len(names), "titleOrient": "left", "titlePadding": 10}
    if widest > print_width.width():
        # Lines of so many letters. The expression holds the number, and none of the user's text.
        letters = int(
            min((print_width.width() - symbol) * len(n) / (text.width(n) or 1) for n in names if n)
        )
        line = rf"regexp('(.{{1,{letters - 2}}})(?: +|$)|(.{{{letters - 2}}})', 'g')"
        below["labelExpr"] = rf"split(trim(replace(datum.label, {line}, '$1$2\n')), '\n')"
    return below | {
        "columns": len(names) if row < print_width.width() else math.ceil(len(names) / lines)
    }


def panel(layers: Sequence[Spec], width: float, height: float) -> Spec:
    """Layers, the last on top."""
    if print_width.given():
        for drawn in layers:
            for name, length in (("x", width), ("y", height + 30)):
                channel = drawn["encoding"].get(name)
                if isinstance(channel, dict):
                    drawn["encoding"][name] = _wrapped(channel, length)
    return {"layer": list(layers), "width": round(width), "height": round(height)}


def _wrapped(channel: Spec, length: float) -> Spec:
    """The channel with its title, or its axis's, in lines no longer than the axis."""
    if channel.get("axis"):
        channel = channel | {"axis": _wrapped(channel["axis"], length)}
    title = channel.get("title")
    if not isinstance(title, str):
        return channel
    lines = text.wrap_evenly(title, length, theme.TEXT_SIZE + 1)
    return channel | {"title": list(map(heading, lines))} if len(lines) > 1 else channel


def heading(line: str) -> str:
    """A line of a title. Vega's parser takes a bare "if" or "constructor" there for its own."""
    line = re.sub(text.UNPRINTABLE, " ", line)
    return line + " " if line.isidentifier() else line


def finish(panels: Spec, title: str, notes: Sequence[str], room: float = 610) -> Chart:
    """Give a panel, or a stack of them, the theme, a title and notes, wrapped to `room` pixels."""
    config, room = deepcopy(theme.CONFIG), print_width.room(room)
    if print_width.given():
        config["padding"] = print_width.PADDING
        config["legend"]["layout"] = {"expr": _STACKED}
    if print_width.narrow():
        notes = [" ".join(notes)]  # short lines would leave many ragged ends
        config["title"] |= {"fontSize": theme.TEXT_SIZE + 2, "offset": 10, "subtitlePadding": 5}
        config["title"] |= {"subtitleLineHeight": theme.TEXT_SIZE + 2.5}
        config["legend"]["orient"] = "bottom"
    wrap = text.wrap_evenly if print_width.given() else text.wrap
    titles = wrap(title, room, config["title"]["fontSize"], bold=True)
    lines = [heading(line) for note in notes for line in text.wrap(note, room)]
    above = {"text": list(map(heading, titles))}
    if lines:
        above["subtitle"] = lines
    return Chart(panels | {"title": above, "description": heading(title).strip(), "config": config})


def quoted(names: Sequence[str], noun: str) -> str:
    """A few names for a title, or else their number."""
    if len(names) > 4:
        return f"{len(names)} {noun}s"
    *most, last = (f"“{name}”" for name in names)
    return f"{', '.join(most)} and {last}" if most else last
