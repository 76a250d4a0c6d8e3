"""The shares of labelled senses: their curves, the labels behind them, and a quotation for each."""

import re
from collections.abc import Sequence
from typing import Any

import polars as pl

from wordtide.charts.layout import print_width, spec, text, theme
from wordtide.charts.layout.slice_axis import SliceAxis
from wordtide.charts.layout.spec import Chart, Spec, layer, tooltip
from wordtide.charts.layout.time_axis import (
    event_marks,
    lines,
    measure,
    positioned,
)
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.wording import year_name

_HEIGHT, _HEIGHT_OF_GROUP = 250, 150
_LINE = 14  # pixels
_SYMBOL = -13  # pixels left of the plot
_QUOTED = range(60, 20, -3)  # the characters on each side that are tried
_MOST_GROUPS = 8

Styles = tuple[Spec, Spec, Spec]


def sense_shares(
    table: pl.DataFrame,
    title: str,
    events: pl.DataFrame | None = None,
    *,
    by: str | None = None,
    quotations: bool = True,
    caption: Sequence[str] = (),
) -> Chart:
    """Each sense's share by slice. With `by`, the second column's groups have a panel each."""
    table = spec.drawable(table, "senses")
    axis, names = SliceAxis.of(table), spec.in_order(table["label"])
    groups = table.partition_by(table.columns[1]) if by else [table]
    if len(groups) > _MOST_GROUPS:
        raise WordtideError(
            f'The column "{by}" has {len(groups)} values, and {_MOST_GROUPS} panels fit a page.',
            advice=Message("Keep some with ", Option("where"), "."),
        )
    color, shape, dash = (x | {"legend": None} for x in spec.series("label", names, None))
    styles = color, shape, dash
    height = print_width.height(_HEIGHT_OF_GROUP if by else _HEIGHT)
    marks, left_out = event_marks(events, axis, height)
    y = measure("share", "Share of uses", format="%", values=[0, 0.25, 0.5, 0.75, 1])
    y["scale"] = {"domain": [0, 1]}
    tips = tooltip(label="Sense", slice="Slice", share=("Share", ".0%"), labelled=("Labels", ","))
    widest = max(text.width(f"{n:,}") for n in table["labelled"])
    counts_fit = widest + 3 < axis.step

    panels: list[Spec] = []
    for group in groups:
        numbers = group.select("label", "slice", "share", "low", "high", "labelled", "^joined$")
        numbers = numbers.hstack(group.select("^(slice|group)_id$", sense_id="label"))
        rows = positioned(numbers, axis, "label", apart=True)
        # Only the top panel has the names of the events.
        layers = [*axis.layers(titled=False), *(marks[:1] if panels else marks)]
        layers += lines(rows, y, styles, tips, True)
        unseen = rows.filter(pl.col("labelled") == 0, pl.col("share").is_not_null())
        if len(unseen):  # hollow, so that a share of a few percent is not read as an attestation
            hole = {"type": "point", "size": 18, "color": theme.PAPER, "opacity": 1}
            layers.append(layer(unseen, hole, x=spec.raw("x"), y=y, shape=shape, tooltip=tips))
        panel = spec.panel(layers, print_width.width(), height)
        if by:
            name = spec.heading(text.shorten(f"{by}: {group[0, 1]}", print_width.width() * 0.8))
            style = {"fontSize": theme.TEXT_SIZE + 1, "offset": 6, "frame": "group"}
            panel["title"] = {"text": name, **style}
        panels.append(panel)
        if counts_fit:
            panels.append(_counts(rows, axis, styles))
    panels.append(_key(table, styles, quotations))
    chart = {"vconcat": panels, "spacing": 8}
    return spec.finish(chart, title, [*caption, *left_out])


def _symbols(rows: pl.DataFrame | list[Spec], styles: Styles) -> Spec:
    color, shape, _ = styles
    return layer(rows, {"type": "point", "size": 55}, **spec.at(), color=color, shape=shape)


def _counts(rows: pl.DataFrame, axis: SliceAxis, styles: Styles) -> Spec:
    """Under each slice, the number of its labels that each sense has."""
    rows = rows.select(
        "label",
        x=axis.x(axis.position()),
        y=(pl.col("index") + 1.5) * _LINE,
        text=pl.col("labelled").cast(pl.String),
    )
    heading = [{"x": _SYMBOL - 4, "y": _LINE / 2, "text": "Uses labelled in the sample"}]
    senses = rows.unique("label", maintain_order=True).with_columns(x=_SYMBOL)
    layers = [
        spec.words(heading, align="left", color=theme.MUTED),
        spec.words(rows),
        _symbols(senses, styles),
    ]
    return spec.panel(layers, print_width.width(), (len(senses) + 1.3) * _LINE)


def _key(table: pl.DataFrame, styles: Styles, quotations: bool) -> Spec:
    """Each sense's symbol, name and definition, and a use from where it has most labels."""
    room = print_width.width()
    symbols: list[Spec] = []
    written: dict[str, list[Spec]] = {"name": [], "definition": [], "quotation": []}
    y = _LINE / 2
    for sense in table.partition_by("label"):
        row = sense.sort(pl.col("id").is_null(), -pl.col("labelled"), maintain_order=True)
        best = row.row(0, named=True)
        symbols.append({"x": _SYMBOL, "y": y, "label": best["label"]})
        # The definition starts on the line of a short name.
        definition = text.shorten(best["definition"] or "", 3 * room)
        indent = text.width(best["label"], bold=True) + 6
        if definition and indent < room / 2:
            start = text.wrap(definition, room - indent)[0]
            written["definition"].append({"x": indent, "y": y, "text": start})
            definition = definition.removeprefix(start)
        parts = {
            "name": text.wrap(best["label"], room, bold=True),
            "definition": text.wrap(definition, room),
            "quotation": _quotation(best, room) if quotations else [],
        }
        for part, its_lines in parts.items():
            for line in its_lines:
                written[part].append({"x": 0, "y": y, "text": line})
                y += _LINE
        y += 5
    layers = [
        _symbols(symbols, styles),
        spec.words(written["name"], align="left", fontWeight="bold"),
        spec.words(written["definition"], align="left"),
        spec.words(written["quotation"], align="left", color=theme.MUTED),
    ]
    return spec.panel(layers, room, y - _LINE)


def _quotation(row: dict[str, Any], room: float) -> list[str]:
    """With as much context as fits one line, or two in a column."""
    if row["match"] is None:
        return []
    author = re.split(r",| \(", row["author"] or "")[0]  # the surname, if a catalog gave it first
    source = text.shorten(author or row["title"] or row["id"], 130)
    if row["year"] is not None:
        source += f", {year_name(row['year'])}"
    for reach in _QUOTED:
        left = re.sub(r"^\S*\s", "", row["left"][-reach:])  # whole words, if it has spaces
        right = re.sub(r"\s\S*$", "", row["right"][:reach]).rstrip(" ,;:.")
        found = text.wrap(f"…{left}{text.shorten(row['match'])}{right}… ({source})", room)
        if len(found) <= (2 if print_width.narrow() else 1):
            break
    return found
