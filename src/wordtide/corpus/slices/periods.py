"""Named periods: between breaks, as the user lists them, or round ones that suit the corpus."""

import itertools
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from wordtide.dates import spans
from wordtide.dates.spans import Bound
from wordtide.runtime.errors import WordtideError

Period = tuple[str, Bound | None, Bound | None]  # label, start, and the end that is left out
Breaks = str | Sequence[object]  # years or dates
Periods = str | Mapping[str, tuple[object, object]]
# The periods of the "paper" preset: twenty years around each of these.
PAPER: list[Period] = [
    (str(year), year - 10, year + 10) for year in (1800, 1830, 1850, 1870, 1890, 1910, 1930, 1950)
]
_SPAN_NAME = re.compile(r"(?P<first>[0-9]{1,6}(?:B?CE)?)(?:[-–](?P<last>[0-9]{1,6}(?:B?CE)?))?")
_ROUND_WIDTHS = (1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000)  # years
_NEAR = 100  # years from a period's edge, within which a number in its name is taken for a year
_ENOUGH_TOKENS = 200_000
_MOST_SLICES = 10
_STRAY_SHARE = 0.1  # of an end period's text


def span_name(*ends: int) -> str:
    """1850, 1914-1944, 300BCE-101BCE or 100BCE-99CE."""
    era = "CE" if ends[0] < 0 else ""
    return "-".join(f"{-y}BCE" if y < 0 else f"{y}{era}" for y in ends)


def true_name(period: Period, first: int, last: int, automatic: bool) -> str:
    """A period's name, widened if it states years and its documents run from `first` to `last`.

    A single year states them only in `automatic` periods: the paper's "1800" is a middle.
    """
    name, start, end = period
    parts = _SPAN_NAME.fullmatch(name)
    if not parts or not (parts["last"] or automatic):
        return name
    low, high = (_year_named(text) for text in (parts["first"], parts["last"] or parts["first"]))
    edges = [year for year in spans.years(start, end) if year is not None]
    near = any(abs(edge - year) <= _NEAR for edge in edges for year in (low, high))
    if low > high or not (near or automatic):  # Names such as 1914-18 or 1-2 state no years.
        return name
    if low <= first and last <= high:
        return name
    return span_name(min(low, first), max(high, last))


def _year_named(text: str) -> int:
    return -int(text.removesuffix("BCE")) if text.endswith("BCE") else int(text.removesuffix("CE"))


def label_key(label: str) -> str:
    """What a slice's name is matched by, so that 100BCE may be typed as -100."""
    without_ce = re.sub(r"(?<=\d)ce", "", label.lower())
    return re.sub(r"(?:^|(?<=-))-(\d+)", r"\1bce", without_ce)


def between(breaks: Breaks) -> list[Period]:
    """The periods before, between and after some years or dates."""
    try:
        given = map(spans.bound, breaks.split(",") if isinstance(breaks, str) else breaks)
        by_day = {spans.number(cut): cut for cut in given}
        cuts = [by_day[day] for day in sorted(by_day)]
        first, last = cuts[0], cuts[-1]
    except (ValueError, IndexError):
        raise WordtideError(
            f'The cuts are "{breaks}".',
            advice="Give years or dates, as in 1914,1945 or 2020-03,2020-06-15.",
        ) from None
    middle: list[Period] = [(_name(a, b), a, b) for a, b in itertools.pairwise(cuts)]
    low, high = (span_name(cut) if isinstance(cut, int) else cut for cut in (first, last))
    return [(f"before-{low}", None, first), *middle, (f"from-{high}", last, None)]


def _name(start: Bound, end: Bound) -> str:
    """1914-1944, 2020-03 or 2020-03-to-2020-05: the first and the last that are in a period."""
    if isinstance(start, int) and isinstance(end, int):
        return span_name(start, end - 1)
    whole_months = all(spans.number(cut) % 100 == 1 for cut in (start, end))
    width = len("2020-03") if whole_months else len("2020-03-15")
    first = span_name(start) if isinstance(start, int) else spans.first_day(start)[:width]
    last = spans.day_before(end)[:width]
    return first if first == last else f"{first}-to-{last}"


def named_periods(periods: Periods) -> list[Period]:
    """The user's periods in order of time. They may not overlap."""
    if isinstance(periods, str):
        texts = [text for text in periods.split(",") if text.strip()]
    else:
        texts = [f"{name}={_as_range(ends)}" for name, ends in periods.items()]
    named = [_period(text) for text in texts or [""]]  # An empty list gets the error for "".
    named.sort(key=lambda period: _day_number(period[1], -np.inf))
    for (first, _, end), (second, start, _) in itertools.pairwise(named):
        if _day_number(end, np.inf) > _day_number(start, -np.inf):
            raise WordtideError(
                f'The periods "{first}" and "{second}" overlap, but a document has one slice.',
                advice="End the first where the second starts; the END is not included.",
            )
    if len({name for name, _, _ in named}) < len(named):
        raise WordtideError("Two periods have the same name.", advice="Give each its own.")
    return named


def _as_range(ends: tuple[object, object]) -> str:
    return "..".join("" if end is None else str(end) for end in ends)


def _period(text: str) -> Period:
    """From NAME=FIRST..END. Without a name, the range is its name."""
    name, _, dates = text.rpartition("=")
    span = spans.span(dates)
    if not span or _day_number(span[0], -np.inf) >= _day_number(span[1], np.inf):
        raise WordtideError(
            f'"{text}" is not a period.',
            advice='Write NAME=FIRST..END, such as "early=1790..1850,late=1900..1960" or '
            '"spring=2020-03..2020-06". The END is not included.',
        )
    return name.strip() or dates.strip(), *span


def _day_number(edge: Bound | None, if_open: float) -> float:
    return if_open if edge is None else spans.number(edge)


def round_unit(documents: pl.DataFrame) -> str | None:
    """Months or weeks, for a corpus that lies within one year and is mostly dated so finely."""
    for unit in ("month", "week"):
        starts = documents.select(spans.start_of(unit)).to_series().drop_nulls()
        if starts.n_unique() > 1 and 2 * len(starts) > documents["year"].count():
            return unit
    return None


class _Bin(NamedTuple):
    start: int
    end: int
    tokens: int


def round_periods(documents: pl.DataFrame) -> list[Period]:
    """The narrowest round periods that hold enough text. Thin ones join their neighbours."""
    dated = documents.drop_nulls("year")
    total = int(dated["tokens"].sum())
    if not total or dated["year"].n_unique() < 2:
        return []
    enough = min(max(_ENOUGH_TOKENS, total / 30), total / 4)
    by_width = {width: _bins(dated, width, enough) for width in _ROUND_WIDTHS}
    widths = [width for width, bins in by_width.items() if 2 <= len(bins) <= _MOST_SLICES]
    if not widths:
        return []

    def preference(width: int) -> tuple[bool, bool, int, int]:
        """No period of strays alone; then even ones, though the ends may be wider; then most."""
        has_text = by_width[width][-1].tokens >= _STRAY_SHARE * enough
        unjoined = [end - start == width for start, end, _ in by_width[width]]
        return has_text, all(unjoined[1:-1]) and any(unjoined), len(unjoined), width

    width = max(widths, key=preference)
    bounds = [(start, end) for start, end, _ in by_width[width]]
    bounds[0] = _without_strays(dated, *bounds[0], width)[0], bounds[0][1]
    bounds[-1] = bounds[-1][0], _without_strays(dated, *bounds[-1], width)[1]
    if len(bounds) > 2 and _is_stub(dated, bounds[0], bounds[1]):
        bounds[:2] = [(bounds[0][0], bounds[1][1])]
    if len(bounds) > 2 and _is_stub(dated, bounds[-1], bounds[-2]):
        bounds[-2:] = [(bounds[-2][0], bounds[-1][1])]
    held = _within(dated, bounds[0][0], bounds[-1][1])
    earliest, latest = min(held["year"]), max(held["year"])
    periods: list[Period] = []
    for start, end in bounds:
        first, last = max(start, earliest), min(end - 1, latest)
        periods.append((span_name(first) if first == last else span_name(first, last), start, end))
    return periods


def _without_strays(dated: pl.DataFrame, start: int, end: int, width: int) -> tuple[int, int]:
    """A period's start and end, less the few texts that stretch either by over `width` years.

    One play of Aeschylus among books of the 1790s would name their period, and set its place on
    every time axis. Strays hold under a tenth of its text, and lie in round periods of their own.
    """
    inside = _within(dated, start, end).sort("year")
    years, tokens = inside["year"], inside["tokens"]
    few = _STRAY_SHARE * int(tokens.sum())
    first = years.filter(tokens.cum_sum() >= few)[0] // width * width
    after = years.filter(tokens.cum_sum(reverse=True) >= few)[-1] // width * width + width
    if years[0] < first - width:
        start = first
    if years[-1] >= after + width:
        end = after
    return start, end


def _is_stub(dated: pl.DataFrame, period: tuple[int, int], neighbor: tuple[int, int]) -> bool:
    """Whether an end period has under half the years and the text of the next, as 2020-2022 may."""
    own, other = _within(dated, *period), _within(dated, *neighbor)
    years, other_years = (max(x["year"]) - min(x["year"]) + 1 for x in (own, other))
    return 2 * years < other_years and 2 * own["tokens"].sum() < other["tokens"].sum()


def _within(dated: pl.DataFrame, start: int, end: int) -> pl.DataFrame:
    return dated.filter(pl.col("year").is_between(start, end, closed="left"))


def _bins(dated: pl.DataFrame, width: int, enough: float) -> list[_Bin]:
    """Periods of `width` years, each joined to the next until it holds `enough` tokens."""
    sizes = dated.group_by(start=pl.col("year") // width * width).agg(pl.col("tokens").sum())
    bins: list[_Bin] = []
    for start, tokens in sizes.sort("start").iter_rows():
        bins.append(_Bin(start, start + width, tokens))
        if len(bins) > 1 and bins[-2].tokens < enough:
            _join_last_two(bins)
    if len(bins) > 2 and bins[-1].tokens < enough:
        _join_last_two(bins)
    return bins


def _join_last_two(bins: list[_Bin]) -> None:
    earlier, later = bins[-2:]
    bins[-2:] = [_Bin(earlier.start, later.end, earlier.tokens + later.tokens)]
