"""Timelines small enough for a table's row."""

import polars as pl

from wordtide.runtime.wording import number

_WIDTH, _HEIGHT = 96, 26
_COLUMN = "score_from_first"


def sparklines(timeline: pl.DataFrame | None) -> dict[str, dict[str, str]]:
    """Each word's line and dots as SVG paths, on one scale from 0. Only time joins dots."""
    if timeline is None:
        return {}
    top = max([1e-9, *timeline[_COLUMN].drop_nulls()])
    is_sequence = bool(timeline["score"].count())
    lines = {}
    for (word,), rows in timeline.group_by("word"):
        step = _WIDTH / max(len(rows) - 1, 1)
        line, dots, pen = "", "", "M"
        for i, value in enumerate(rows[_COLUMN]):
            if value is not None:
                point = f"{i * step:.1f} {_HEIGHT * (1 - max(value, 0) / top):.1f}"
                line += f"{pen}{point}"
                dots += f"M{point}h0"
            pen = "L" if value is not None and is_sequence else "M"
        values = (
            f"{label}: {number(value, _COLUMN) or 'none'}"
            for label, value in rows.select("slice", _COLUMN).iter_rows()
        )
        lines[word] = {"line": line, "dots": dots, "label": "; ".join(values)}
    return lines
