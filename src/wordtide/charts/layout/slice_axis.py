"""The axis of slices: time to scale where they are periods, and even steps where they are not."""

import calendar
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from wordtide.charts.layout import print_width, spec, text, theme
from wordtide.charts.layout.spec import Spec, layer, raw
from wordtide.private_columns import TIME_FROM, TIME_TO
from wordtide.runtime.wording import MONTHS, year_name

_TICK = 5  # pixels
_BETWEEN_NAMES = 8  # pixels, at the least
_BETWEEN_DATES = 26
_WIDE_GAP = 0.9  # of a slice's length, since weeks differ a little on a scale of equal months
_ROUND_YEARS = (1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 5000, 10**4, 10**5, 10**6)

Ticks = list[tuple[float, str]]  # times, and what is written at them


@dataclass(frozen=True, eq=False)
class SliceAxis:
    """Where each slice starts and ends. Without time, the slices stand at 0, 1, 2..."""

    slices: list[str]
    starts: np.ndarray
    ends: np.ndarray
    is_time: bool
    pooled: int  # the slices in a sliding window, which reaches over a shorter gap

    @classmethod
    def of(cls, table: pl.DataFrame, pooled: int = 1) -> Self:
        """For a table's slices. It is a time axis if the table has TIME_FROM and TIME_TO."""
        if TIME_FROM in table.columns:
            spans = table.select("slice", TIME_FROM, TIME_TO).drop_nulls().unique().sort(TIME_FROM)
            starts, ends = spans[TIME_FROM].to_numpy(), spans[TIME_TO].to_numpy()
            return cls(spans["slice"].to_list(), starts, ends, True, pooled)
        slices = spec.slices_of(table)
        places = np.arange(len(slices))
        return cls(slices, places - 0.5, places + 0.5, False, pooled)

    def __len__(self) -> int:
        return len(self.slices)

    def share(self, times: np.ndarray) -> np.ndarray:
        """How far along the axis some times lie, from 0 to 1."""
        return (times - self.starts[0]) / (self.ends[-1] - self.starts[0])

    def pixels(self, times: np.ndarray) -> np.ndarray:
        return self.share(times) * print_width.width()

    @property
    def middles(self) -> np.ndarray:
        return (self.starts + self.ends) / 2

    @property
    def step(self) -> float:
        """The pixels between the two slices that stand closest."""
        return float(np.diff(self.pixels(self.middles)).min(initial=print_width.width()))

    @property
    def stretches(self) -> np.ndarray:
        """For each slice, the gaps before it. A gap is wide enough to have held a slice."""
        lengths = self.ends - self.starts
        shorter = np.minimum(lengths[:-1], lengths[1:])
        is_gap = self.starts[1:] - self.ends[:-1] >= _WIDE_GAP * self.pooled * shorter
        return np.append(0, is_gap.cumsum())

    def position(self, column: str = "slice") -> pl.Expr:
        """The place among the slices of the one that a column names."""
        places = range(len(self))
        return pl.col(column).replace_strict(
            self.slices, places, default=None, return_dtype=pl.Int64
        )

    def x(self, position: pl.Expr) -> pl.Expr:
        """Pixels to the middle of a slice or, for a position such as 1.5, halfway between two."""
        middles = self.pixels(self.middles)
        return (_at(middles, position.floor()) + _at(middles, position.ceil())) / 2

    def left(self, position: pl.Expr) -> pl.Expr:
        return _at(self.pixels(self.starts), position)

    def right(self, position: pl.Expr) -> pl.Expr:
        return _at(self.pixels(self.ends), position)

    def stretch(self, position: pl.Expr) -> pl.Expr:
        """A number that slices share unless a gap parts them. No line joins two stretches."""
        return _at(self.stretches, position.floor())

    def layers(self, named: bool = True, titled: bool = True) -> list[Spec]:
        """What brings the axis to a panel, whichever slices have values. They go at the back."""
        if not self.is_time:
            return [self._even_axis(named, titled)]
        middles = self.pixels(self.middles)
        if _have_room(middles, self.slices, _BETWEEN_NAMES):
            ticks = self.pixels(np.unique(np.append(self.starts, self.ends).round(6)))
            places, names, title = middles, self.slices, "Slice, with time to scale"
        else:
            dates = self._round_dates()
            ticks = places = self.pixels(np.array([time for time, _ in dates]))
            names = [name for _, name in dates]
            title = "Year" if all(time % 1 == 0 for time, _ in dates) else "Date"
        # Vega's own labels only keep the room, since a user's text must not reach an expression.
        axis: Spec = {
            "title": title if named and titled else None,
            "values": ticks.tolist(),
            "tickSize": _TICK,
            "labels": named,
            "labelExpr": "' '",
            "labelOpacity": 0,
        }
        scale = {"domain": [0, print_width.width()], "nice": False}
        x = {"field": "pixel", "type": "quantitative", "scale": scale, "axis": axis}
        layers = [layer([{"pixel": 0}], {"type": "rule", "opacity": 0}, x=x), *self._gaps(named)]
        if named:
            rows = [{"x": x, "text": name} for x, name in zip(places.tolist(), names, strict=True)]
            layers.append(_at_foot(rows, baseline="top", dy=_TICK + 2))
        return layers

    def _even_axis(self, named: bool, titled: bool) -> Spec:
        step = self.step
        axis: Spec = {"title": "Slice" if titled else None, "labelAngle": 0, "labelLimit": 220}
        every = 1
        if max(map(text.width, self.slices)) > step - (4 if print_width.narrow() else 8):
            axis["labelAngle"], every = -45, 1 + int(20 // step)
        # Thinned in the domain, since Vega would turn an axis's own `values` into an expression.
        shown = self.slices[::every]
        ends = [step / 2, step / 2 + (len(shown) - 1) * every * step]
        x = {
            "field": "slice",
            "type": "ordinal",
            "scale": {"type": "point", "padding": 0, "domain": shown, "range": ends},
            "axis": axis if named else axis | {"title": None, "labels": False},
        }
        return layer([{"slice": self.slices[0]}], {"type": "rule", "opacity": 0}, x=x)

    def _gaps(self, named: bool) -> list[Spec]:
        """A tint over each gap, and its name if there is room."""
        before = np.flatnonzero(np.diff(self.stretches))
        if not len(before):
            return []
        gaps = pl.DataFrame(
            {"x": self.pixels(self.ends[before]), "x2": self.pixels(self.starts[before + 1])}
        )
        tint = layer(gaps, {"type": "rect", "color": theme.WASH}, x=raw("x"), x2={"field": "x2"})
        wide = gaps.filter(pl.col("x2") - pl.col("x") > text.width("no data") + _BETWEEN_NAMES)
        if not named or wide.is_empty():
            return [tint]
        names = wide.select(x=(pl.col("x") + pl.col("x2")) / 2, text=pl.lit("no data"))
        return [tint, _at_foot(names.to_dicts(), dy=-10, color=theme.MUTED, fontStyle="italic")]

    def _round_dates(self) -> Ticks:
        """The most frequent ones whose names have room."""
        first, last = self.starts[0], self.ends[-1]
        for dates in _calendars(first, last):
            inside = [date for date in dates if first - 1e-9 <= date[0] <= last + 1e-9]
            places = self.pixels(np.array([time for time, _ in inside]))
            if _have_room(places, [name for _, name in inside], _BETWEEN_DATES):
                return inside
        return []


def _at(values: np.ndarray, position: pl.Expr) -> pl.Expr:
    found = pl.Series(values)
    return position.cast(pl.Int64).replace_strict(range(len(found)), found, default=None)


def _have_room(places: np.ndarray, names: list[str], between: float) -> bool:
    """Whether names that are centred on their places keep apart, and overhang little."""
    halves = np.array([text.width(name) / 2 for name in names])
    are_apart = (np.diff(places) >= halves[:-1] + halves[1:] + between).all()
    return bool(are_apart and 2 * halves.sum() < print_width.width())


def _at_foot(rows: list[Spec], **style: object) -> Spec:
    shown = {"field": "text", "type": "nominal"}
    return layer(rows, {"type": "text", **style}, x=raw("x"), y={"value": "height"}, text=shown)


def _calendars(first: float, last: float) -> Iterator[Ticks]:
    """Round dates that cover a stretch of time, from the most frequent to the least."""
    years = range(math.floor(first), math.ceil(last) + 1)
    if last - first < 1 / 3:
        for days in ((1, 8, 15, 22), (1, 15)):
            yield [_day(year, month, day) for year in years for month in range(12) for day in days]
    if last - first < 4:
        for step in (1, 2, 3, 6):
            yield [
                (year + month / 12, f"{MONTHS[month][:3]} {year_name(year)}")
                for year in years
                for month in range(0, 12, step)
            ]
    for step in _ROUND_YEARS:
        if len(years) / step < 50:
            yield [(year, year_name(year)) for year in years[-years[0] % step :: step]]


def _day(year: int, month: int, day: int) -> tuple[float, str]:
    """`month` counts from 0."""
    days = calendar.monthrange(year, month + 1)[1]
    return year + (month + (day - 1) / days) / 12, f"{day} {MONTHS[month][:3]} {year_name(year)}"
