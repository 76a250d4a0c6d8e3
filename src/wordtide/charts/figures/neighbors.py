"""A word between its neighbours in two slices.

Every neighbour has a row of its own, in a fan on either side or in the column between, so labels
cannot collide however many there are. Where there is no room for fans, the lines branch from a stem
under each slice.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import polars as pl

from wordtide.charts.layout import print_width, spec, text, theme
from wordtide.charts.layout.spec import Chart, Spec, at, layer, span, tooltip
from wordtide.runtime.errors import WordtideError

_HEADING = 36  # pixels above a comparison's first row
_LEAST_WIDTH = 320  # the pixels that a comparison with stems needs
_WORD_WIDENING = 1.33  # the word, in large bold type, is so much wider than plain text
_LEAST_BRANCH = 7  # the least from a stem to a neighbour
_GAP = 30  # between comparisons
_COLORS = {-1: theme.BLUE, 1: theme.VERMILION}  # by side: the first slice is on the left


@dataclass(frozen=True)
class _Layout:
    """Sizes in pixels, the same for every comparison in a figure."""

    row: float  # from one neighbour to the next
    column: float  # half the width of the column of shared neighbours
    hub: float  # half the width of the box around the word
    fan: float  # from the word to its furthest neighbour
    offset: float  # from the middle to the word
    half: float  # from the middle to the end of the longest label
    longest: float = 190  # the most that a neighbour's name may take
    stems: bool = False

    @property
    def heading(self) -> float:
        return 66 if self.stems else _HEADING


def neighbors(table: pl.DataFrame, *, caption: Sequence[str] = ()) -> Chart:
    """The word in the first slice against each later one, with shared neighbours between."""
    table = spec.drawable(table.drop_nulls(["neighbor", "similarity"]), "neighbours")
    word = table["word"][0]
    first, *later = spec.in_order(table["slice"])
    if not later:
        raise WordtideError(
            f'This figure compares slices, but "{word}" has neighbours only in {first}.',
            advice="Choose two slices in which it has a vector, or try wider slices.",
        )
    near = {name: table.filter(slice=name).sort("rank").to_dicts() for name in (first, *later)}
    k = max(map(len, near.values()))
    shared = table.filter(pl.len().over("neighbor") > 1, slice=first)
    columns = 1 if len(later) <= 3 or print_width.room() < 2 * _LEAST_WIDTH else 2
    layout = _layout(
        table, k, shared["neighbor"].to_list(), (print_width.room() + _GAP) / columns - _GAP
    )
    parts: dict[str, list[Spec]] = defaultdict(list)
    rows = max(4, *(_tallest(near[first], near[name]) for name in later))
    height = layout.heading + rows * layout.row + _GAP
    width = 2 * layout.half + _GAP
    compare = _stems if layout.stems else _fans
    for n, name in enumerate(later):
        x, y = n % columns * width + layout.half, n // columns * height
        for kind, mark in compare(near[first], near[name], layout, rows):
            shift = {"x": x, "x2": x, "y": y, "y2": y}
            parts[kind].append(mark | {key: mark[key] + shift[key] for key in shift if key in mark})
    width, height = columns * width - _GAP, math.ceil(len(later) / columns) * height - _GAP
    others = later[0] if len(later) == 1 else f"each of {len(later)} later slices"
    title = f"Nearest neighbours of “{word}” in {first} and in {others}"
    note = f"The {k} nearest words in each slice, the nearest at the top."
    chart = spec.panel(_layers(parts, table["similarity"]), width, height)
    return spec.finish(chart, title, [note, *caption], room=width)


def _layout(table: pl.DataFrame, k: int, shared: list[str], room: float) -> _Layout:
    """The fans stand apart if lines to `shared` neighbours must pass between them."""
    apart = bool(shared)
    widest = max(text.width(text.shorten(name)) for name in table["neighbor"])
    names = [table["word"][0], *spec.in_order(table["slice"])]
    hub = max(text.width(text.shorten(name, 110), 13, bold=True) for name in names) / 2 + 8
    column = max(widest / 2 + 8, 40)
    fan = hub + 80 + k
    half = room / 2 - 1
    fixed = 2 * hub + (column if apart else 24) + widest + 8
    if print_width.given():
        fan = hub + min(160, (half - fixed) / (1.8 if apart else 1))
    offset = hub + (column + (fan - hub) * 0.8 if apart else 24)
    layout = _Layout(17 if k <= 30 else 13.5, column, hub, fan, offset, offset + fan + widest + 8)
    if not print_width.given():
        return layout
    if fan - hub >= 50 and not print_width.narrow():
        return replace(layout, row=min(layout.row, 15), half=half)
    middle = max([62, *map(text.width, shared)])
    lists = 2 * half - 4 * _LEAST_BRANCH - 22
    longest = min(190, max(lists / 3, (lists - middle) / 2))
    column = min(middle, longest) / 2 + 3
    branch = min(32, (half - column - min(widest, longest) - 8) / 2)
    hub = min(hub, column + branch - 2)
    return _Layout(13.5, column, hub, branch, column + branch, half, longest, stems=True)


def _tallest(before: list[Spec], after: list[Spec]) -> int:
    """How many rows the longest of a comparison's three lists takes."""
    one, two = ({row["neighbor"] for row in near} for near in (before, after))
    return max(len(one - two), len(one & two), len(two - one))


def _fans(
    before: list[Spec], after: list[Spec], layout: _Layout, rows: int
) -> Iterator[tuple[str, Spec]]:
    """The marks of one pair of slices, each with its kind. `x` is 0 in the middle."""
    middle = _HEADING + rows * layout.row / 2
    both = _shared(before + after)

    def level(i: int, n: int) -> float:
        return middle + (i - (n - 1) / 2) * layout.row

    yield "heading", {"x": 0, "y": 12, "text": f"In both ({len(both)})"}
    yield "rule", {"x": -layout.half, "x2": layout.half, "y": 24, "y2": 24}
    for i, name in enumerate(both):
        yield from _cell(
            [r for r in before + after if r["neighbor"] == name], level(i, len(both)), layout
        )

    for side, near in ((-1, before), (1, after)):
        x, color = side * layout.offset, _COLORS[side]
        own = [row["neighbor"] for row in near if row["neighbor"] not in both]
        heading = f"Only in {text.shorten(near[0]['slice'], 150)} ({len(own)})"
        yield "heading", {"x": x + side * layout.fan / 2, "y": 12, "text": heading}
        yield from _word_box(near[0], x, middle, layout.hub, color)
        for row in near:
            if row["neighbor"] in both:
                start = x - side * (layout.hub - 4)
                end = side * layout.column, level(both.index(row["neighbor"]), len(both))
            else:
                start, y = x + side * (layout.hub - 4), level(own.index(row["neighbor"]), len(own))
                # An ellipse is convex, so no line within it meets a label outside it.
                bulge = math.sqrt(1 - ((y - middle) / (rows * layout.row / 2 + 2)) ** 2)
                end = start + side * (layout.fan - layout.hub) * bulge, y
                yield "dot", row | {"x": end[0], "y": y, "color": color}
                align = "left" if side > 0 else "right"
                yield align, _name([row], end[0] + side * 7, y, layout)
            yield (
                "edge",
                row | {"x": start, "y": middle, "x2": end[0], "y2": end[1], "color": color},
            )


def _stems(
    before: list[Spec], after: list[Spec], layout: _Layout, rows: int
) -> Iterator[tuple[str, Spec]]:
    """The marks of one pair of slices as three lists, with a stem between each two."""
    both = _shared(before + after)
    levels = [layout.heading + (i + 0.5) * layout.row for i in range(rows)]
    # Half a row lower, or the lines would seem to join each word to those beside it.
    between = [y + layout.row / 2 for y in levels]
    yield "heading", {"x": 0, "y": 54, "text": f"In both ({len(both)})"}
    for name, y in zip(both, between, strict=False):
        yield from _cell([r for r in before + after if r["neighbor"] == name], y, layout)
    for side, near in ((-1, before), (1, after)):
        x, color = side * layout.offset, _COLORS[side]
        own = [row["neighbor"] for row in near if row["neighbor"] not in both]
        middle = x + side * (layout.half - layout.offset) / 2
        yield "heading", {"x": middle, "y": 54, "text": f"Only here ({len(own)})"}
        wide = max(text.width(near[0]["word"], 13, bold=True), text.width(near[0]["slice"])) / 2 + 8
        wide = min(max(wide, layout.hub), layout.half / 2 - 1)
        yield from _word_box(near[0], side * max(layout.offset, wide + 2), 19, wide, color)
        foot = max(levels[: len(own)] + between[: len(both)])
        yield "stem", {"x": x, "x2": x, "y": 30, "y2": foot, "color": color}
        for row in near:
            if row["neighbor"] in both:
                end, y = side * layout.column, between[both.index(row["neighbor"])]
            else:
                end, y = x + side * layout.fan, levels[own.index(row["neighbor"])]
                yield "dot", row | {"x": end, "y": y, "color": color}
                yield "left" if side > 0 else "right", _name([row], end + side * 7, y, layout)
            yield "edge", row | {"x": x, "y": y, "x2": end, "y2": y, "color": color}


def _shared(rows: list[Spec]) -> list[str]:
    """The neighbours in both slices, the nearest first."""
    closeness: dict[str, list[float]] = defaultdict(list)
    for row in rows:
        closeness[row["neighbor"]].append(row["similarity"])
    return sorted((n for n in closeness if len(closeness[n]) > 1), key=lambda n: -sum(closeness[n]))


def _cell(rows: list[Spec], y: float, layout: _Layout) -> Iterator[tuple[str, Spec]]:
    half = layout.row / 2 - 0.75
    yield "cell", {"x": -layout.column, "x2": layout.column, "y": y - half, "y2": y + half}
    yield "center", _name(rows, 0, y, layout)


def _word_box(row: Spec, x: float, y: float, half: float, color: str) -> Iterator[tuple[str, Spec]]:
    word = text.shorten(row["word"], min(110, (2 * half - 8) / _WORD_WIDENING))
    name = text.shorten(row["slice"], min(110, 2 * half - 8))
    box = {"x": x - half, "x2": x + half, "y": y - 19, "y2": y + 19}
    yield "hub", box | {"color": color, "word": row["word"], "slice": row["slice"]}
    yield "word", {"x": x, "y": y - 7, "text": word, "word": row["word"]}
    yield "slice", {"x": x, "y": y + 9, "text": name}


def _name(rows: list[Spec], x: float, y: float, layout: _Layout) -> Spec:
    neighbor, shown = rows[0]["neighbor"], text.shorten(rows[0]["neighbor"], layout.longest)
    detail = "; ".join(f"{r['similarity']:.3f} in {r['slice']} (rank {r['rank']})" for r in rows)
    return {"neighbor": neighbor, "text": shown, "x": x, "y": y, "detail": detail}


def _layers(parts: dict[str, list[Spec]], similarity: pl.Series) -> list[Spec]:
    cosines = similarity.to_numpy()
    low = min(math.floor(cosines.min() * 20), 19) / 20
    high = max(math.ceil(cosines.max() * 20) / 20, low + 0.05)
    thickness: Spec = {
        "field": "similarity",
        "type": "quantitative",
        "scale": {"domain": [low, high], "range": [0.6, 4], "zero": False},
        "legend": {
            "title": "Cosine similarity to the word",
            "orient": "bottom",
            "values": [low, (low + high) / 2, high],
            "format": ".3~f",
            "symbolType": "stroke",
            "symbolSize": 600,
            "symbolStrokeColor": theme.MUTED,
        },
    }
    color = {"field": "color", "type": "nominal", "scale": None}
    tips = tooltip(neighbor="Neighbour", slice="Slice", rank="Rank", similarity=("Cosine", ".3f"))
    edge = {"type": "rule", "opacity": 0.5}
    named = tooltip(neighbor="Neighbour", detail="Cosine")
    if print_width.given():
        thickness["legend"] |= {
            "titleOrient": "left",
            "symbolSize": 250,
            "title": "Cosine similarity",
        }
    return [
        layer(parts["rule"], {"type": "rule", "color": theme.GRID}, **span()),
        layer(parts["stem"], {"type": "rule", "strokeWidth": 1.2}, **span(), color=color),
        layer(parts["edge"], edge, **span(), color=color, strokeWidth=thickness, tooltip=tips),
        layer(parts["dot"], {"type": "point", "size": 28}, **at(), color=color, tooltip=tips),
        layer(parts["cell"], {"type": "rect", "color": theme.WASH, "cornerRadius": 3}, **span()),
        layer(parts["hub"], {"type": "rect", "cornerRadius": 8}, **span(), color=color),
        spec.words(parts["heading"], fontWeight="bold"),
        spec.words(parts["word"], color=theme.PAPER, fontWeight="bold", fontSize=13),
        spec.words(parts["slice"], color=theme.PAPER),
        *(spec.words(parts[align], named, align=align) for align in ("right", "center", "left")),
    ]
