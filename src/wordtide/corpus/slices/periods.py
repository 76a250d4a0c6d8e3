"""Named periods: between breaks, as the user lists them, or round ones that suit the corpus."""

import itertools
import re
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from wordtide.dates import spans
from wordtide.dates.spans import Bound
from wordtide.runtime.errors import WordtideError

Period = tuple[str, Bound | None, Bound | None]  # label, start, and the end that is left out
Breaks = str | Sequence[object]  # years or dates
Periods = str | Mapping[str, tuple[object, object]]
PAPER: list[Period] = [(str(y), y - 10, y + 10) for y in (1800, *range(1830, 1951, 20))]
_ROUND_WIDTHS = (1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000)
_ENOUGH_TOKENS, _MOST_SLICES = 200_000, 10


def span_name(*ends: int) -> str:
    """1850, 1914-1944, 300BCE-101BCE or 100BCE-99CE."""
    era = "CE" if ends[0] < 0 else ""
    return "-".join(f"{-y}BCE" if y < 0 else f"{y}{era}" for y in ends)


def unsigned(label: str) -> str:
    """What a slice's name is matched by, so that 100BCE may be typed as -100."""
    return re.sub(r"(?:^|(?<=-))-(\d+)", r"\1bce", re.sub(r"(?<=\d)ce", "", label.lower()))


def between(breaks: Breaks) -> list[Period]:
    try:
        given = map(spans.bound, breaks.split(",") if isinstance(breaks, str) else breaks)
        cuts = [cut for _, cut in sorted({spans.number(cut): cut for cut in given}.items())]
        first, last = cuts[0], cuts[-1]
    except (ValueError, IndexError):
        raise WordtideError(
            f'The cuts are "{breaks}". Give years or dates, as in 1914,1945 or 2020-03,2020-06-15.'
        ) from None
    middle: list[Period] = [(_name(a, b), a, b) for a, b in itertools.pairwise(cuts)]
    low, high = (span_name(cut) if isinstance(cut, int) else cut for cut in (first, last))
    return [(f"before-{low}", None, first), *middle, (f"from-{high}", last, None)]


def _name(start: Bound, end: Bound) -> str:
    """1914-1944, 2020-03 or 2020-03-to-2020-05: the first and the last that are in a period."""
    if isinstance(start, int) and isinstance(end, int):
        return span_name(start, end - 1)
    width = 10 if any(spans.number(cut) % 100 > 1 for cut in (start, end)) else 7
    first = span_name(start) if isinstance(start, int) else f"{start}-01"[:width]
    return "-to-".join(dict.fromkeys([first, spans.day_before(end)[:width]]))


def named_periods(periods: Periods | None) -> list[Period]:
    if periods is None:
        return []
    if isinstance(periods, str):
        parts = [part for part in periods.split(",") if part.strip()]
    else:
        parts = [
            f"{name}={'..'.join(str(x) * (x is not None) for x in ends)}"
            for name, ends in periods.items()
        ]
    named: list[Period] = []
    for part in parts or [""]:
        name, _, text = part.rpartition("=")
        span = spans.span(text)
        if not span or _place(span[0], -np.inf) >= _place(span[1], np.inf):
            raise WordtideError(
                f'"{part}" is not a period.\nWrite NAME=FIRST..END, such as '
                '"early=1790..1850,late=1900..1960" or "spring=2020-03..2020-06". '
                "The END is not included."
            )
        named.append((name.strip() or text.strip(), *span))
    named.sort(key=lambda period: _place(period[1], -np.inf))
    for (first, _, end), (second, start, _) in itertools.pairwise(named):
        if _place(end, np.inf) > _place(start, -np.inf):
            raise WordtideError(
                f'The periods "{first}" and "{second}" overlap, but a document has one slice.\n'
                "End the first where the second starts; the END is not included."
            )
    if len({name for name, _, _ in named}) < len(named):
        raise WordtideError("Two periods have the same name. Give each its own.")
    return named


def _place(edge: Bound | None, if_open: float) -> float:
    return if_open if edge is None else spans.number(edge)


def round_unit(documents: pl.DataFrame) -> str | None:
    """Months or weeks, for a corpus that lies within one year and is mostly dated so finely."""
    for unit in ("month", "week"):
        starts = documents.select(spans.start_of(unit)).to_series().drop_nulls()
        if starts.n_unique() > 1 and 2 * len(starts) > documents["year"].count():
            return unit
    return None


def round_periods(documents: pl.DataFrame) -> list[Period]:
    """The narrowest round periods that hold enough text. Thin ones join their neighbours."""
    dated = documents.drop_nulls("year")
    total = int(dated["tokens"].sum())
    if not total or dated["year"].n_unique() < 2:
        return []
    enough = min(max(_ENOUGH_TOKENS, total / 30), total / 4)
    attempts = []
    for width in _ROUND_WIDTHS:
        bins = dated.group_by(start=pl.col("year") // width * width).agg(pl.col("tokens").sum())
        runs: list[list[int]] = []  # start, end, tokens
        for start, tokens in bins.sort("start").iter_rows():
            if not runs or runs[-1][2] >= enough:
                runs.append([start, start, 0])
            runs[-1][1:] = start + width, runs[-1][2] + tokens
        if len(runs) > 2 and runs[-1][2] < enough:
            runs[-2:] = [[runs[-2][0], runs[-1][1], 0]]
        if 2 <= len(runs) <= _MOST_SLICES:
            inner = [end - start for start, end, _ in runs[1:-1]]
            plain = [end - start == width for start, end, _ in runs]
            attempts.append((all(w == width for w in inner) and any(plain), len(runs), width, runs))
    if not attempts:
        return []
    *_, width, runs = max(attempts)
    low, high = min(dated["year"]), max(dated["year"])
    held = [(max(a, low), min(b - 1, high), a, b) for a, b, _ in runs]
    return [(span_name(*sorted({x, y})), a, b) for x, y, a, b in held]
