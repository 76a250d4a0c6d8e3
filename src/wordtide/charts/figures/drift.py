"""Words as labelled points: change against frequency."""

import math
from collections.abc import Sequence

import polars as pl

from wordtide.change.methods.catalog import METHODS
from wordtide.charts.layout import print_width, spec, text, theme
from wordtide.charts.layout.point_labels import label, label_above, xy
from wordtide.charts.layout.spec import Chart, Spec, layer, tooltip
from wordtide.compare.thresholds import SIGNIFICANT
from wordtide.runtime.wording import counted

_WIDTH, _HEIGHT = 620, 440
_RISE = 48  # pixels from tied points up to their labels
_STANDS_OUT = "Stands out"
_SIGNIFICANT = f"Changed more than chance (q < {SIGNIFICANT})"
_OTHERS = "Other words"


def drift(
    table: pl.DataFrame,
    start: str,
    end: str,
    method: str,
    labels: int = 20,
    *,
    caption: Sequence[str] = (),
) -> Chart:
    """Every word's score against its frequency, with the first `labels` rows named."""
    tested = "q" in table.columns and table["q"].is_not_null().any()
    standing = "stands_out" in table.columns
    if standing:
        changed, verdict = _STANDS_OUT, pl.col("stands_out")
    elif tested:
        changed, verdict = _SIGNIFICANT, pl.col("q") < SIGNIFICANT
    else:
        changed, verdict = _SIGNIFICANT, pl.lit(False)
    rows = spec.drawable(table, "words").select(
        "word",
        "score",
        "count_from",
        "count_to",
        *(["q"] if tested else []),
        uses=(pl.col("count_from") + pl.col("count_to")).clip(1),
        group=pl.when(verdict).then(pl.lit(changed)).otherwise(pl.lit(_OTHERS)),
    )
    rows = spec.drawable(rows.drop_nulls(["score", "uses"]), "scores")
    width = print_width.width(_WIDTH)
    height = max(340, width * _HEIGHT / _WIDTH)
    scores, uses = rows["score"].to_numpy(), rows["uses"].to_numpy()
    ties = int((scores == 1).sum()) if METHODS[method].similarity else 0
    top = rows.head(labels).with_columns(text="word")
    low, high = min(0.0, float(scores.min())), float(scores.max())
    in_a_row = len(top) > 1 and (
        (top["score"] == high).all() or (print_width.narrow() and len(top) > 8)
    )
    rise = _RISE if (top["score"] == high).all() else _RISE / 2
    # The pixels that labels need above the highest points.
    longest = max((text.width(text.shorten(word)) for word in top["word"]), default=0)
    headroom = rise + 8 + longest / math.sqrt(2) if in_a_row else 80
    extent = high - low or 1
    low, high = low - 0.02 * extent, high + extent * headroom / (height - headroom)
    fewest, most = float(uses.min()) / 1.5, float(uses.max()) * 1.5
    pixels = {
        "x": (pl.col("uses") / fewest).log() / math.log(most / fewest) * width,
        "y": (high - pl.col("score")) / (high - low) * height,
    }
    steps = (1,) if most / fewest > 300 else (1, 2, 5)
    ticks = [step * 10**n for n in range(12) for step in steps if fewest <= step * 10**n <= most]
    encoding: Spec = {
        "x": _axis("uses", "Uses in the two slices together (log scale)", fewest, most, "log"),
        "y": _axis("score", f"{METHODS[method].caption} (score)", low, high, "linear"),
    }
    if len(ticks) > 1:
        encoding["x"]["axis"] |= {"values": ticks, "format": ",d"}
    if METHODS[method].similarity:
        encoding["y"]["axis"]["values"] = [n / 5 for n in range(6)]
    elif in_a_row and print_width.given():  # no grid behind the names
        step = min(s for s in (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, extent) if s >= extent / 8)
        first, last = math.ceil(low / step), math.floor(scores.max() / step)
        encoding["y"]["axis"]["values"] = [n * step for n in range(first, last + 1)]
    tips = tooltip(
        word="Word",
        score=("Score", ".3f"),
        count_from=("Uses before", ","),
        count_to=("Uses after", ","),
    )
    notes = [f"{counted(len(rows), 'word')}; the higher a point, the more the word changed."]
    if tested:
        tips += tooltip(q=("q", ".2~g"))
        colors, key = (theme.VERMILION, theme.FAINT), {"orient": "bottom", "columns": 2}
        color, shape, _ = spec.series("group", [changed, _OTHERS], None, colors, **key)
        shape["scale"]["range"] = ["triangle-up", "circle"]
        encoding |= {"color": color, "shape": shape}
        marked = len(rows.filter(group=changed))
        if standing:
            verb = "stands" if marked == 1 else "stand"
            notes.append(f"{marked:,} {verb} out: beyond chance, and in the top tenth.")
        else:
            notes.append(f"The company of {marked:,} differs by more than chance.")
    if ties:
        share = text.percent(ties / len(rows))
        notes.append(f"Tied at 1, with no neighbour in common: {ties:,} ({share}).")

    top = top.with_columns(**pixels)
    if in_a_row:
        room = width - 24 if print_width.narrow() else width
        names, named = label_above(top, room, rise, tips)
    else:
        area = (2, 2, width - 2, height - 2)
        names, named = label(top, area, tips, points=xy(rows.select(**pixels)), reach=260)
    if len(named) < len(top):
        notes.append(f"There is room to name {len(named)} of the first {len(top)}.")
    dense = len(rows) > (300 if print_width.narrow() else 1000)
    opacity = 0.7 if print_width.given() and len(rows) < 3000 else 0.45
    dot = {"type": "point", "color": theme.BLUE, "size": 14 if dense else 36}
    rest = rows.slice(labels)
    scarce = print_width.given() and len(rest.filter(group=changed)) < 300  # in grey they must show
    faint = dot | {"opacity": opacity if dense else 0.8}
    strong = dot | ({"size": 20, "opacity": 1 if scarce else opacity} if dense else {"size": 44})
    outline = {"size": 36 if print_width.narrow() else 52, "stroke": theme.INK, "strokeWidth": 0.7}
    layers = [
        layer(rest.filter(group=_OTHERS), faint, **encoding, tooltip=tips),
        layer(rest.filter(group=changed), strong, **encoding, tooltip=tips),
        *names,
        layer(top, dot | outline, **encoding, tooltip=tips),
    ]
    title = f"Change against frequency, {start} to {end}"
    return spec.finish(
        spec.panel(layers, width, height), title, [" ".join(notes), *caption], _WIDTH + 40
    )


def _axis(field: str, title: str, low: float, high: float, kind: str) -> Spec:
    """An axis with exactly these ends, so that the labels' pixels agree with the points'."""
    scale = {"type": kind, "domain": [low, high], "nice": False}
    return {"field": field, "type": "quantitative", "scale": scale, "axis": {"title": title}}
