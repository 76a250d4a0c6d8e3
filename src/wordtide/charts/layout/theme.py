"""How every figure looks. Each chart carries the theme; Altair's own settings are left alone."""

from typing import Any

import numpy as np

# These three share their metrics, and vl-convert carries the first, so a label is as wide on
# every machine as it was when its place was chosen.
FONT = "Liberation Sans, Arial, Helvetica, sans-serif"
TITLE_SIZE = 15
TEXT_SIZE = 11

PAPER = "#ffffff"
INK = "#1f2328"
MUTED = "#59616b"
FAINT = "#a3aab3"
GRID = "#e4e7eb"
WASH = "#f1f3f5"

# After Okabe and Ito's colours for colour-blind readers, with dark and light in turn.
BLUE = "#0b62a4"
ORANGE = "#e69f00"
GREEN = "#00875f"
VERMILION = "#c84b00"
SKY = "#56b4e9"
PLUM = "#cc79a7"
INDIGO = "#332266"
SERIES = (BLUE, ORANGE, GREEN, VERMILION, SKY, PLUM, INDIGO)
# Lightness runs one way along each ramp, so that order survives greyscale.
ORDERED = ("#440154", "#3b528b", "#21918c", "#5ec962", "#e3c800")
POSITIVE = (PAPER, "#c6dbef", "#6baed6", "#2171b5", "#08306b")
NEGATIVE = (PAPER, "#fdd0a2", "#fd8d3c", "#d94801", "#7f2704")

# 7 colours, 8 shapes and 5 dashes: no two of the first 56 series have the same points.
SHAPES = (
    "circle",
    "square",
    "triangle-up",
    "diamond",
    "triangle-down",
    "cross",
    "triangle-right",
    "triangle-left",
)
DASHES = ((1, 0), (7, 3), (2, 2), (9, 3, 2, 3), (4, 4))

_TEXT = {
    "labelColor": INK,
    "labelFontSize": TEXT_SIZE,
    "titleColor": INK,
    "titleFontSize": TEXT_SIZE + 1,
    "titleFontWeight": "normal",
    "labelLimit": 0,
}
CONFIG: dict[str, Any] = {
    "font": FONT,
    "background": PAPER,
    "padding": 14,
    "view": {"stroke": None},
    "title": {
        "anchor": "start",
        "color": INK,
        "fontSize": TITLE_SIZE,
        "offset": 16,
        "subtitleColor": MUTED,
        "subtitleFontSize": TEXT_SIZE,
        "subtitleLineHeight": TEXT_SIZE + 4,
        "subtitlePadding": 7,
    },
    "axis": {**_TEXT, "domainColor": FAINT, "tickColor": FAINT, "gridColor": GRID},
    "axisX": {"grid": False, "titlePadding": 8},
    "axisY": {"domain": False, "ticks": False, "labelPadding": 6, "titlePadding": 10},
    "legend": {
        **_TEXT,
        "titleLimit": 0,
        "symbolLimit": 0,
        "symbolOpacity": 1,
        "symbolSize": 70,
        "rowPadding": 4,
    },
    "text": {"color": INK, "fontSize": TEXT_SIZE, "baseline": "middle"},
    "point": {"filled": True, "opacity": 1},
}


def ramp(stops: tuple[str, ...], n: int) -> list[str]:
    """`n` colours, evenly spaced from the first stop to the last."""
    rgb = np.array([list(bytes.fromhex(stop[1:])) for stop in stops])
    at, known = np.linspace(0, 1, n), np.linspace(0, 1, len(stops))
    mixed = np.column_stack([np.interp(at, known, channel) for channel in rgb.T])
    return ["#" + bytes(row).hex() for row in mixed.round().astype(int).tolist()]
