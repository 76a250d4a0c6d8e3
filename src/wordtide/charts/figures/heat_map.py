"""CF-IDF scores as a matrix, and that matrix as a heat map."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import polars as pl

from wordtide.charts.layout import print_width, spec, text, theme
from wordtide.charts.layout.label_placement import Array
from wordtide.charts.layout.spec import Chart, Spec, at, layer, span, tooltip
from wordtide.runtime.wording import plural

_MOST_ROWS = 50
_LEAST_STEP = theme.TEXT_SIZE + 2


@dataclass(frozen=True)
class _Grid:
    """A heat map's sizes in pixels."""

    step: float  # from one concept to the next
    row: float
    names: float  # the most that a row's name may take
    angle: int  # of the headings
    across: int  # concepts side by side: the rest go in bands below
    gap: float = 0  # between bands
    numbered: bool = True


def score_matrix(table: pl.DataFrame) -> tuple[pl.DataFrame, list[str], Array]:
    """The labels, the concepts, and the scores (NaN if missing).

    Each label has the `name` to show, and its strongest `concept` among those that it has hits of.
    """
    table = table.with_columns(group_id=pl.col("label").cast(pl.String))
    table = spec.drawable(table, "scores").with_columns(pl.col("label").fill_null("(not given)"))
    name = pl.col("name").replace("", None) if "name" in table.columns else pl.lit(None)
    kept = ["label", "group_id", "^color(_mix)?$"]
    rows = table.unique("label", keep="first", maintain_order=True).select(
        *kept, name=pl.coalesce(name, "label")
    )
    concepts = spec.in_order(table["concept"])
    scores = np.full((len(rows), len(concepts)), np.nan)
    down = table["label"].cast(pl.Enum(rows["label"])).to_physical().to_numpy()
    along = table["concept"].cast(pl.Enum(concepts)).to_physical().to_numpy()
    scores[down, along] = table["cfidf"].cast(float).to_numpy()
    strongest = np.where(np.nan_to_num(scores) == 0, -np.inf, scores).argmax(axis=1)
    return rows.with_columns(concept=pl.Series(concepts).gather(strongest)), concepts, scores


def concept_heatmap(table: pl.DataFrame, unit: str, *, caption: Sequence[str] = ()) -> Chart:
    """A row for each label and a column for each concept, with the score written in each cell."""
    rows, concepts, scores = score_matrix(table)
    notes = []
    if len(rows) > _MOST_ROWS:
        chosen = _highest_scoring(scores)
        notes.append(
            f"{len(chosen)} of {len(rows):,} {plural(unit)} are shown: "
            "the highest scoring for each concept in turn."
        )
        rows, scores = rows[chosen], scores[chosen]
    peak = float(np.abs(np.nan_to_num(scores)).max()) or 1
    factor = 1000 ** max(0, math.ceil(-math.log10(peak) / 3))
    digits = max(0, 2 - math.floor(math.log10(peak * factor)))
    headings = [text.shorten(concept, 150) for concept in concepts]
    written = [[_written(score * factor, digits) for score in row] for row in scores.tolist()]
    grid = _grid(rows["name"].to_list(), headings, max(map(text.width, chain(*written))))

    hits = {}
    if "hits" in table.columns:
        keyed = table.select(pl.col("label", "concept").cast(pl.String), "hits").iter_rows()
        hits = {(label, concept): count for label, concept, count in keyed}
    cells: list[Spec] = []
    values: list[Spec] = []
    names: list[Spec] = []
    above: list[Spec] = []
    for j, concept in enumerate(concepts):
        band, place = divmod(j, grid.across)
        x, top = place * grid.step, band * (len(rows) * grid.row + grid.gap)
        above.append(
            {
                "x": x + grid.step / 2,
                "y": top - (6 if grid.angle == 270 else 10),
                "text": headings[j],
            }
        )
        for i, row in enumerate(rows.to_dicts()):
            score, y = float(scores[i, j]), top + i * grid.row
            if place == 0:
                name = text.shorten(row["name"], grid.names)
                names.append(row | {"x": -8, "y": y + grid.row / 2, "text": name})
            if math.isnan(score):
                continue
            cell = row | {"concept": concept, "cfidf": score, "shown": score * factor, "row": i}
            cell["hits"] = hits.get((row["group_id"], concept))
            cells.append(cell | {"x": x, "x2": x + grid.step, "y": y, "y2": y + grid.row})
            ink = theme.PAPER if abs(score) > 0.65 * peak else theme.INK
            # With no room for numbers, the sign still tells the two ramps apart in grey.
            sign = "−" if score < 0 else ""
            cell_text = written[i][j] if grid.numbered else sign
            values.append(
                cell
                | {"x": x + grid.step / 2, "y": y + grid.row / 2, "text": cell_text, "ink": ink}
            )
    values.sort(key=lambda cell: cell["row"])  # in the order that they are read

    signed = bool((scores < 0).any())
    colors = [*theme.NEGATIVE[:0:-1], *theme.POSITIVE] if signed else list(theme.POSITIVE)
    stops = np.linspace(-peak if signed else 0, peak, len(colors)) * factor
    key = "CF-IDF" if factor == 1 else f"CF-IDF × {factor:,}"
    color: Spec = {
        "field": "shown",
        "type": "quantitative",
        "scale": {"domain": stops.tolist(), "range": colors, "interpolate": "rgb"},
        "legend": {"title": key, "gradientLength": 130, "gradientThickness": 12, "tickCount": 4},
    }
    if print_width.given():
        color["legend"] |= {"orient": "bottom", "gradientLength": min(130, grid.step * grid.across)}
    tips = tooltip(name="Name", concept="Concept", cfidf=("CF-IDF", ".3~r"))
    if hits:
        tips += tooltip(hits=("Uses", ",.0f"))
    shown = {**at(), "text": {"field": "text", "type": "nominal"}}
    ink_color = {"field": "ink", "type": "nominal", "scale": None}
    layers = [
        layer(
            cells,
            {"type": "rect", "stroke": theme.GRID, "strokeWidth": 0.5},
            **span(),
            fill=color,
            tooltip=tips,
        ),
        layer(values, {"type": "text", "fontSize": 10}, **shown, color=ink_color, tooltip=tips),
        spec.words(names, tooltip(name="Name"), align="right"),
        spec.words(above, angle=grid.angle, align="left") if grid.angle else spec.words(above),
    ]
    what = "numbers" if grid.numbered else "shades"
    notes.insert(0, f"Rows are {plural(unit)}, columns are concepts, and {what} are {key}.")
    chart = spec.panel(layers, grid.step * grid.across, top + grid.row * len(rows))
    return spec.finish(chart, f"How much each {unit} is about each concept", [*notes, *caption])


def _written(score: float, digits: int) -> str:
    return f"{score:z.{digits}f}".replace("-", "−") if score else "0"


def _grid(names: list[str], headings: list[str], number: float) -> _Grid:
    """With less room the headings slant, then the numbers go, and last the columns break."""
    n, widest = len(headings), max(map(text.width, headings)) + 10
    if not print_width.given():
        if widest * n <= 640:
            return _Grid(round(max(widest, min(90, 480 / n))), 18, 260, 0, n)
        return _Grid(42, 18, 260, 315, n)
    number += 5
    # Names have what the numbers leave, but never less than a third.
    spare = max(print_width.room() / 3, print_width.room() - 10 - n * max(number, min(widest, 60)))
    longest = min(max(map(text.width, names)), spare)
    room = print_width.room() - longest - 10
    across = math.ceil(n / math.ceil(n / (room // _LEAST_STEP)))
    step = room / across
    angle = 0 if widest - 4 <= step else 315
    if angle:
        overhang = max(
            text.width(h) / math.sqrt(2) + 4 - (across - j % across - 0.5) * step
            for j, h in enumerate(headings)
        )
        slanted = (room - 1.5 * max(0, overhang)) / across
        step, angle = (slanted, 315) if slanted >= number else (step, 270)
    return _Grid(step, 14, longest, angle, across, widest + 12, step >= number)


def _highest_scoring(scores: Array) -> list[int]:
    """The concepts take turns to pick their best row. The picks are then grouped by concept."""
    ranked = np.argsort(-scores, axis=0, kind="stable")[:_MOST_ROWS]
    picked: dict[int, tuple[int, int]] = {}
    turns = [(rank, concept, row) for (rank, concept), row in np.ndenumerate(ranked)]
    # A concept with no positive score left picks only after all the others have done.
    for rank, concept, row in sorted(turns, key=lambda turn: not scores[turn[2], turn[1]] > 0):
        if len(picked) < _MOST_ROWS:
            picked.setdefault(int(row), (concept, rank))
    return sorted(picked, key=picked.__getitem__)
