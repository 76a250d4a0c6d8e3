"""Thin slices pooled with their neighbours, in a window that slides through them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view

from wordtide.compare.comparison import Comparison
from wordtide.compare.options import Measuring
from wordtide.compare.thresholds import LEAST_USES
from wordtide.compare.units import ENOUGH_UNITS
from wordtide.private_columns import TIME

_MOVES = 5  # that take a window past itself. Each text is read that many times
_LEAST_APART = 4  # windows of a chosen size that must fit side by side
# Of the windows in which a term occurs, the share that must have enough uses of it:
_NOT_THIN = 0.75  # over all the terms, for slices to be left single
_WELL_FILLED = 0.9  # and otherwise, for each term
_PLENTY = 2 * LEAST_USES  # in a window. With the bare least, most intervals span the whole scale


@dataclass(frozen=True)
class Window:
    """Some slices that follow one another; perhaps only one."""

    slices: tuple[str, ...]
    place: int  # of the first among all

    @property
    def label(self) -> str:
        return label_of(self.slices[0], self.slices[-1])

    @property
    def middle(self) -> str:
        return self.slices[len(self.slices) // 2]

    def overlaps(self, other: Self) -> bool:
        return abs(self.place - other.place) < len(self.slices)


@dataclass(frozen=True, eq=False, kw_only=True)
class Pooled(Comparison):
    """A comparison whose labels are those of windows."""

    source: Comparison
    windows: list[Window]  # all that hold a slice of the source

    @cached_property
    def documents(self) -> pl.DataFrame:
        return self.source.documents

    def window(self, label: str) -> Window:
        return next(window for window in self.windows if window.label == label)

    def of(self, label: str) -> pl.DataFrame:
        held = self.documents.filter(pl.col("slice").is_in(self.window(label).slices))
        return held.with_columns(slice=pl.lit(label))

    @cached_property
    def in_slices(self) -> pl.DataFrame:
        """A document comes once for each window that holds it."""
        rows = [
            (held, time)
            for time, label in enumerate(self.labels)
            for held in self.window(label).slices
        ]
        times = pl.DataFrame(rows, {"slice": pl.String, TIME: pl.Int32}, orient="row")
        table = self.documents.join(times, on="slice", maintain_order="left")
        table = table.sort(TIME, maintain_order=True)
        return table.with_columns(slice=pl.Series(self.labels).gather(table[TIME]))

    def spanned(self) -> Self:
        labels = [window.label for window in self.windows]
        first, last = sorted(map(labels.index, self.labels))
        options: Measuring = {**self.options, "unit": self.unit}
        return replace(self, labels=labels[first : last + 1], options=options)


def label_of(first: str, last: str) -> str:
    """The name of the window from one slice to another."""
    return first if first == last else f"{first}–{last}"


def pooled(comparison: Comparison, windows: list[Window]) -> Comparison:
    """The comparison of those windows in which it has any slice."""
    if len(windows[0].slices) == 1:
        return comparison
    held = [window for window in windows if set(window.slices) & set(comparison.labels)]
    return Pooled(
        comparison.corpus,
        [window.label for window in held],
        comparison.options,
        comparison.group,
        source=comparison,
        windows=held,
    )


def slide(labels: list[str], size: int) -> list[Window]:
    """Windows of `size` slices, from the first slice to the last."""
    last = len(labels) - size
    places = {min(move * size // _MOVES, last) for move in range(_MOVES * len(labels) // size + 1)}
    return [Window(tuple(labels[place : place + size]), place) for place in sorted(places)]


def around(windows: list[Window], label: str) -> Window | None:
    """The window that has a slice nearest to its middle."""
    holding = [window for window in windows if label in window.slices]
    middle = (len(windows[0].slices) - 1) / 2
    return min(holding, key=lambda window: abs(window.slices.index(label) - middle), default=None)


def size_for(uses: np.ndarray, documents: np.ndarray) -> int:
    """The smallest window that is not thin, given `uses` [term, slice] and `documents` [slice]."""

    def totals(values: np.ndarray, size: int) -> np.ndarray:
        return sliding_window_view(values, size, axis=-1).sum(axis=-1)

    largest = max(1, len(documents) // _LEAST_APART)
    sizes = [size for size in (1, 3, *range(_MOVES, largest + 1, _MOVES)) if size <= largest]
    # Where no window would have enough documents, each is probably a long collection.
    sizes = [size for size in sizes if np.median(totals(documents, size)) >= ENOUGH_UNITS] or sizes
    if sizes[0] == 1 and (uses >= LEAST_USES).sum() >= _NOT_THIN * (uses > 0).sum():
        return 1
    for size in sizes:
        found = totals(uses, size)
        if ((found >= _PLENTY).sum(axis=1) >= _WELL_FILLED * (found > 0).sum(axis=1)).all():
            return size
    return sizes[-1]
