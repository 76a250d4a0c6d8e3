"""Timelines small enough for a table's row."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from wordtide.change.timeline_wording import baseline
from wordtide.charts.layout.slice_axis import SliceAxis
from wordtide.corpus.slices.times import with_times
from wordtide.runtime.wording import number

_WIDTH, _HEIGHT = 96, 26
_COLUMN = "score_from_first"
_Point = tuple[
    float, float | None, int
]  # pixels from the left, a distance, and its stretch of time


@dataclass(frozen=True)
class Sparkline:
    """SVG paths, their values in words, and why the line shows less than the verdict beside it."""

    line: str
    dots: str
    language: str
    label: str
    reason: str


@dataclass(frozen=True)
class Sparklines:
    by_word: dict[str, Sparkline]
    caption: str = ""

    def get(self, word: str) -> Sparkline | None:
        return self.by_word.get(word)


def sparklines(timeline: pl.DataFrame | None) -> Sparklines:
    """Each word's line, on one scale from 0. Only time joins dots."""
    if timeline is None:
        return Sparklines({})
    has_language = "language" in timeline.columns
    top = 1 if has_language else max([1e-9, *timeline[_COLUMN].drop_nulls()])
    is_sequence = bool(timeline["score"].count())
    facts = getattr(timeline, "facts", {})
    axis = SliceAxis.of(with_times(timeline, facts.get("times")), facts.get("smooth", 1))
    middles = axis.middles - axis.middles[0]
    places = pl.DataFrame(
        {
            "slice": axis.slices,
            "x": _WIDTH * middles / (middles[-1] or 1),
            "stretch": axis.stretches,
        }
    )
    by_word = {}
    for (word,), rows in timeline.group_by("word"):
        points = rows.join(places, on="slice", maintain_order="left")
        if has_language:  # The slices of one window make one point.
            window = pl.coalesce("window_from", "slice")
            points = points.with_columns(pl.col("x").mean().over(window))
            points = points.filter(window.is_first_distinct())
        own = points.select("x", _COLUMN, "stretch").rows()
        language = points.select("x", "language", "stretch").rows() if has_language else []
        values = (
            f"{label}: {number(value, _COLUMN) or 'none'}"
            for label, value in points.select("slice", _COLUMN).iter_rows()
        )
        by_word[word] = Sparkline(
            line=_path(own, top, is_sequence),
            dots=_path(own, top, joined=False),
            language=_path(language, top, is_sequence),
            label="; ".join(values),
            reason=_reason(rows),
        )
    return Sparklines(by_word, _caption(timeline))


def _path(points: Sequence[_Point], top: float, joined: bool) -> str:
    """A line that is broken at a gap or a missing value. A lone point is a stroke of no length."""
    path, last_stretch = "", None
    for x, value, stretch in points:
        if value is not None:
            pen = "L" if joined and stretch == last_stretch else "M"
            path += f"{pen}{x:.1f} {_HEIGHT * (1 - value / top):.1f}h0"
        last_stretch = None if value is None else stretch
    return path


def _reason(rows: pl.DataFrame) -> str:
    if rows[_COLUMN].count() < 2:
        return "too little text"
    if "stands_out" not in rows.columns or not rows["stands_out"][0]:
        return ""
    # A verdict between two windows is drawn by the last point.
    ends = rows.filter(pl.col("slice") == pl.col("slice_to"))
    end = (ends if len(ends) else rows).row(-1, named=True)
    if end[_COLUMN] is None:
        return "end too uncertain"
    if end[_COLUMN] <= (end["language"] or 0):
        return "flatter with all slices balanced"
    return ""


def _caption(timeline: pl.DataFrame) -> str:
    caption = f"Each timeline is the word’s distance from {baseline(timeline)}, on one scale"
    if "language" not in timeline.columns:
        return f"{caption}."
    caption += " from 0 to 1; the grey line is the language’s median word."
    if (size := getattr(timeline, "facts", {}).get("smooth", 1)) > 1:
        caption += f" Each point pools a sliding window of {size} slices."
    if timeline[_COLUMN].has_nulls():
        caption += " A slice has no point if it has too little text, or cannot be balanced."
    return caption
