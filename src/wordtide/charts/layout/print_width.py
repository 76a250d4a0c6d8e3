"""Figures of a given width.

A chart is always drawn in pixels, with text of `theme.TEXT_SIZE`. A printed width is as many pixels
as make that text 7 or 8 points. Only Vega knows how much of them the axes and legends take, so
`fit` draws the chart, measures it, and draws it again with the plot narrower or wider.
"""

import math
import re
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from wordtide.charts import vega
from wordtide.charts.chart import Chart
from wordtide.charts.layout import theme
from wordtide.runtime.errors import WordtideError

PADDING = 4  # the journal's page has the margins
_POINTS = {"mm": 72 / 25.4, "cm": 72 / 2.54, "in": 72.0, "pt": 1.0, "px": 0.75}
_LEAST_MM = 60
_MOST_MM = 400
_DEFAULT_PLOT_PIXELS = 560
_NARROW_PIXELS = 520
_MOST_TRIES = 8
_SPARE_PIXELS = 4  # a figure that leaves no more than this is wide enough
_MEASURED_POINTS = 2000


@dataclass(frozen=True)
class Width:
    """A figure's printed width, such as 85 mm."""

    amount: float
    unit: str

    @classmethod
    def parse(cls, given: object) -> Self:
        found = re.fullmatch(rf"(\d*[.,]?\d+) *({'|'.join(_POINTS)})", str(given).strip().lower())
        if not found:
            raise WordtideError(
                f'The width is "{given}".',
                advice="Give a number with mm, cm, in, pt or px after it, such as 85mm.",
            )
        width = cls(float(found[1].replace(",", ".")), found[2])
        if not _LEAST_MM <= round(width.points / _POINTS["mm"], 6) <= _MOST_MM:
            raise WordtideError(
                f"The width is {width}.",
                advice=f"Give {_LEAST_MM}mm to {_MOST_MM}mm, which is 227px to 1511px.",
            )
        return width

    @classmethod
    def of(cls, spec: dict[str, Any]) -> Self | None:
        """The width that a chart was laid out for. It is in the spec, so that copies have it."""
        kept = spec.get("usermeta", {}).get("wordtide_width")
        return cls(**kept) if kept else None

    def __str__(self) -> str:
        return f"{self.amount:g}{self.unit}"

    @property
    def points(self) -> float:
        return self.amount * _POINTS[self.unit]

    @property
    def pixels(self) -> int:
        """Text is 7 points in one column of a journal, and 8 across two."""
        if self.unit == "px":
            return math.floor(self.amount)
        size = np.interp(self.points / _POINTS["mm"], (85, 170), (7.01, 8))
        return math.floor(self.points * theme.TEXT_SIZE / size)


@dataclass
class _Page:
    room: int  # pixels across the whole figure
    plot: int  # and inside its axes
    is_plot_used: bool = False  # A figure with no axes lays itself out in the room.


_page: ContextVar[_Page | None] = ContextVar("page", default=None)


def width(natural: float = _DEFAULT_PLOT_PIXELS) -> float:
    """The pixels across the plot, inside its axes. With no width given, `natural`."""
    page = _page.get()
    if page is None:
        return natural
    page.is_plot_used = True
    return page.plot


def height(natural: float) -> float:
    """A plot's height, less in a column and more on a poster."""
    return round(natural * min(max(0.75, width() / _DEFAULT_PLOT_PIXELS), max(1, room(0) / 660)))


def room(natural: float = math.inf) -> float:
    """The pixels across the whole figure. With no width given, `natural`."""
    page = _page.get()
    return page.room if page else natural


def given() -> bool:
    """Whether the figure has a width to keep to."""
    return _page.get() is not None


def narrow() -> bool:
    """Whether the figure is for a column or a phone, where nothing fits beside the plot."""
    return room() < _NARROW_PIXELS


def fit(draw: Callable[[], Chart], asked: str | None) -> Chart:
    """What `draw` makes, with the widest plot that keeps the whole figure within `asked`."""
    if asked is None:
        return draw()
    wanted = Width.parse(asked)
    inside = wanted.pixels - 2 * PADDING
    plot = inside - 60
    tried: dict[int, tuple[int, Chart]] = {}  # for each plot's width: spare pixels, and the chart
    while plot not in tried and len(tried) < _MOST_TRIES:
        page = _Page(inside, plot)
        token = _page.set(page)
        try:
            chart = draw()
        finally:
            _page.reset(token)
        chart.spec["usermeta"] = {"wordtide_width": asdict(wanted)}
        if not page.is_plot_used and _across(chart.svg) <= wanted.pixels:
            return chart  # which is now drawn already
        spare = wanted.pixels - _measured(chart)
        stuck = any(spare == before for before, _ in tried.values())
        tried[plot] = spare, chart
        if 0 <= spare <= _SPARE_PIXELS or (stuck and spare > 0):
            break
        # Overhanging labels give way more slowly than the plot, so each try aims further inside.
        plot = min(inside, max(inside // 4, plot + spare - len(tried)))
    spare, chart = min(tried.values(), key=lambda found: (found[0] < 0, abs(found[0])))
    if spare < 0:
        raise WordtideError(
            f"This figure does not fit in {wanted} with text that can be read.",
            advice="Give a greater width, or draw fewer words, slices or concepts.",
        )
    return chart


def _measured(chart: Chart) -> int:
    """The pixels across the figure. Its title is wrapped to fit, and would hide room to spare."""
    spec = chart.to_dict()
    spec.pop("title", None)
    # A cloud of points lies inside its plot, and a sample of it measures the same.
    spec["datasets"] = {
        name: rows[:: 1 + len(rows) // _MEASURED_POINTS] for name, rows in spec["datasets"].items()
    }
    return _across(vega.to_svg(spec))


def _across(svg: str) -> int:
    return math.ceil(float(svg.partition(' width="')[2].partition('"')[0]))
