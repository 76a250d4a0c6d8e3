"""Charts as files, made with no browser and no network."""

import html
import json
import re
import unicodedata
from functools import cache
from pathlib import Path
from typing import Literal, cast

from wordtide.charts import vega
from wordtide.charts.chart import Chart
from wordtide.charts.layout import theme
from wordtide.charts.layout.print_width import Width
from wordtide.runtime import notes_and_progress
from wordtide.runtime.errors import choice
from wordtide.runtime.output_files import writing_to

Format = Literal["svg", "png", "pdf"]

FORMATS = ("svg", "png", "pdf")
_DOTS_PER_INCH = 300
_FRAME = re.compile(r'width="([\d.]+)" height="([\d.]+)" viewBox="[^"]*"><rect width="[\d.]+"')
_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>#chart svg {{ {width}max-width: 100%; height: auto; }}</style>
<script>{vega}</script>
</head>
<body>
<div id="chart"></div>
<script type="application/json" id="spec">{spec}</script>
<script>
const spec = JSON.parse(document.getElementById("spec").textContent);
vegaEmbed("#chart", spec, {{renderer: "svg", actions: false}});
</script>
</body>
</html>
"""


def render(chart: Chart, format: Format) -> bytes:
    """The chart as SVG, as PNG at 300 dots per inch, or as PDF."""
    choice("The format", format, FORMATS)
    svg, width = chart.svg, Width.of(chart.spec)
    if format == "svg":  # its text is drawn with the fonts of whoever opens it
        return (_sized(svg, width, width.amount, width.unit) if width else svg).encode()
    import vl_convert

    _warn_of_missing_fonts(svg)
    # The converter takes a length with no unit for points.
    if format == "pdf":
        return vl_convert.svg_to_pdf(_sized(svg, width, width.points) if width else svg)
    if not width:
        return vl_convert.svg_to_png(svg, ppi=_DOTS_PER_INCH)
    ppi = 96 if width.unit == "px" else _DOTS_PER_INCH
    dots = round(width.points / 72 * ppi) + 0.01  # it drops a part of a dot
    return vl_convert.svg_to_png(_sized(svg, width, dots * 72 / ppi), ppi=ppi)


def _sized(svg: str, width: Width, amount: float, unit: str = "") -> str:
    """The picture with the margin that it lacks of `width`, and a size of `amount` across."""

    def frame(found: re.Match[str]) -> str:
        across, down = max(float(found[1]), width.pixels), float(found[2])
        size = f'width="{amount:g}{unit}" height="{amount * down / across:g}{unit}"'
        return f'{size} viewBox="0 0 {across:g} {down:g}"><rect width="{across:g}"'

    return _FRAME.sub(frame, svg, count=1)


def save(chart: Chart, path: str | Path) -> None:
    """Write the chart in the format that the file's name ends in."""
    path = Path(path)
    suffix = path.suffix.lower()
    content = (
        _page(chart).encode() if suffix == ".html" else render(chart, cast(Format, suffix[1:]))
    )
    with writing_to(path) as file:
        file.write_bytes(content)


def _page(chart: Chart) -> str:
    spec = chart.to_dict()
    width = Width.of(spec)
    return _PAGE.format(
        title=html.escape(chart.description),
        width=f"width: {width}; " if width else "",
        vega=vega.javascript(),
        spec=json.dumps(spec).replace("<", "\\u003c"),  # so that no label can end the script
    )


def _warn_of_missing_fonts(svg: str) -> None:
    """Try one letter of each script. Unicode's name for a letter begins with its script."""
    letters = sorted(letter for letter in set(svg) if letter.isalpha() and not letter.isascii())
    scripts = {unicodedata.name(letter, "CJK").split()[0]: letter for letter in letters}
    for script, letter in scripts.items():
        if _drawn(letter) == _drawn("\u0378"):  # unassigned, so in no font
            east_asian = unicodedata.east_asian_width(letter) in "WFH"
            font = "Noto Sans CJK" if east_asian else f"Noto Sans {script.title()}"
            notes_and_progress.warn(
                f'No installed font has "{letter}", so labels in its script show as boxes.',
                f"Install a font such as {font}, or save the figure as .svg or .html.",
            )


@cache
def _drawn(letter: str) -> bytes:
    import vl_convert

    return vl_convert.svg_to_png(
        '<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24">'
        f'<text y="18" font-size="16" font-family="{theme.FONT}">{letter}</text></svg>'
    )
