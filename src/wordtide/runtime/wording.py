"""Numbers and names as the terminal, the pages and the figures all write them."""

import calendar
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

MONTHS = (  # not the system's, which follow its language
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
)
_DIGITS = {"cf": 5, "cfidf": 5, "hits": 1, "threshold": 4, "sure": 2, "log_ratio": 2}


def number(value: object, column: str = "") -> str:
    """A table's cell, rounded as suits its column."""
    if isinstance(value, float):
        if column in ("p", "q", "change_p"):
            return f"{value:.3f}" if value >= 0.001 else "<0.001"
        digits = _DIGITS.get(column, 1 if "million" in column else 3)
        return f"{value:z,.{digits}f}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if type(value) is int and column not in ("year", "start", "end"):
        return f"{value:,}"
    return "" if value is None else str(value)


def listing(names: Iterable[object], last: str = "and", most: int = 12) -> str:
    """Quoted names as prose: "a", "b" and "c"."""
    quoted = [f'"{name}"' for name in names]
    if len(quoted) > most:
        quoted[most:] = [f"{len(quoted) - most:,} more"]
    if len(quoted) < 2:
        return "".join(quoted)
    return f"{', '.join(quoted[:-1])} {last} {quoted[-1]}"


def counted(n: int, noun: str) -> str:
    """A number with its noun: 1 word, 1,204 words."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def percent(share: float) -> str:
    """A share of the text, which is never rounded to nothing."""
    if share < 0.001:
        return "under 0.1%"
    return f"{share:.1%}" if share < 0.1 else f"{share:.0%}"


def plural(unit: str) -> str:
    """Documents, parties, speeches: the unit is often the name of one of the user's columns."""
    if re.search("[^aeiou]y$", unit):
        return unit[:-1] + "ies"
    if re.search("(ss|x|ch|sh)$", unit):
        return unit + "es"
    return unit if unit.endswith("s") else unit + "s"


@lru_cache(maxsize=100_000)
def bare(name: str) -> str:
    """A column's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name


def is_right_to_left(text: str) -> bool:
    """Whether its first letter is of such a script, as Hebrew and Arabic are."""
    directions = map(unicodedata.bidirectional, text)
    return next((x for x in directions if x in ("L", "R", "AL")), "L") != "L"


def year_name(year: int | str) -> str:
    """A year, or a date such as 2020-03."""
    return f"{-year} BCE" if isinstance(year, int) and year < 0 else str(year)


def days_name(first: str, last: str) -> str:
    """From one ISO date to another: March 2020, March to May 2020, 2 to 8 March 2020."""
    first_year, first_month, first_day = _year_month_day(first)
    last_year, last_month, last_day = _year_month_day(last)
    start = [str(first_day), MONTHS[first_month - 1], year_name(first_year)]
    end = [str(last_day), MONTHS[last_month - 1], year_name(last_year)]
    if first_day == 1 and last_day == calendar.monthrange(last_year, last_month)[1]:
        start, end = start[1:], end[1:]  # whole months need no days
        if first_month == 1 and last_month == 12:
            start, end = start[1:], end[1:]  # and whole years no months
    for part in reversed(end):  # What the two share is said once.
        if start[-1] != part:
            break
        start.pop()
    return " to ".join(" ".join(side) for side in (start, end) if side)


def _year_month_day(date: str) -> tuple[int, int, int]:
    year, month, day = date.rsplit("-", 2)  # the year may be negative
    return int(year), int(month), int(day)
