"""Words in rows, each with a bar toward one of two sides."""

import polars as pl

from wordtide.charts.layout import print_width, spec, text, theme
from wordtide.charts.layout.spec import Spec, layer, span

ROW_HEIGHT = 17  # pixels


def row_name(word: str) -> str:
    return text.shorten(word, min(190, print_width.room() / 3))


def opposed_bars(
    rows: pl.DataFrame, name: str, value: str, title: str, sides: tuple[str, str], tips: list[Spec]
) -> Spec:
    """The column `name` on the left, a bar for `value`, and the column `counts` on the right."""
    rows = rows.with_columns(
        y=(pl.int_range(pl.len()) + 0.5) * ROW_HEIGHT,
        side=pl.when(pl.col(value) > 0).then(pl.lit("end")).otherwise(pl.lit("start")),
    )
    width = print_width.width(440)
    start, end = (text.shorten(side, min(140, max(70, width / 3))) for side in sides)
    ways = spec.heading(f"← {start}\u2003\u2003{end} →")
    titles = [*text.wrap_evenly(title, width + 60, theme.TEXT_SIZE + 1), ways]
    x = {"field": value, "type": "quantitative", "axis": {"title": titles, "tickCount": 4}}
    color, _, _ = spec.series("side", ["end", "start"], None, (theme.BLUE, theme.ORANGE))
    color["legend"] = None
    bar = {"type": "rule", "strokeWidth": ROW_HEIGHT - 6}
    labels = rows.with_columns(x=-8, text=pl.Series(map(row_name, rows[name])))
    guides = rows.select("y", x=0, x2=width, y2="y")
    layers = [
        layer(guides, {"type": "rule", "color": theme.GRID}, **span()),
        layer([{value: 0}], {"type": "rule", "color": theme.MUTED}, x=x),
        layer(rows, bar, x=x, x2={"datum": 0}, y=spec.raw("y"), color=color, tooltip=tips),
        spec.words(labels, tips, align="right"),
        spec.words(rows.with_columns(x=width + 8, text="counts"), align="left", color=theme.MUTED),
    ]
    return spec.panel(layers, width, ROW_HEIGHT * len(rows))
