"""The month and day in one date as people write it, in any of the commoner languages."""

import calendar
import re
from typing import Literal, NamedTuple

from wordtide.dates.month_names import WORD, has_shared_name, month_among
from wordtide.dates.years import parse_year, tidy

_ROMAN_MONTHS = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii"]
_SEPARATOR = r"(?:[-/_ ]|\. ?)"

# What a date shows of the habits of its source, or leaves for the source's other dates to settle.
Layout = Literal[
    "plain",  # 2024-02-01 or 1 February 2024
    "day first",  # 25/02/2024
    "month first",  # 02/25/2024
    "either",  # 01/02/2024
    "dotted",  # 01.02.2024
    "month",  # 1908-10
    "month or years",  # 1908-09, which may be the winter of 1908 and 1909
    "shared name",  # 11 listopada 1918, which is November in Polish and October in Croatian
]


class Written(NamedTuple):
    """A date's parts, with 0 for a month or a day that is not given.

    Where the layout allows both orders, the first number is taken for the day.
    """

    year: int | None
    month: int = 0
    day: int = 0
    layout: Layout = "plain"


def read(value: object, locales: str | None = None) -> Written:
    """A date's parts. Of a range, those of its start. `locales` limit the names of months."""
    year, text = parse_year(value), tidy(value)
    is_bare_year = text.isdecimal() and len(text) < 6
    if year is None or year < 1 or is_bare_year:
        return Written(year)
    date = _in_numbers(text, year) or _in_words(text, year, locales)
    if date.layout == "shared name":
        return date
    if not 1 <= date.month <= 12:
        return Written(year)
    if date.day > calendar.monthrange(year, date.month)[1]:
        return date._replace(day=0)
    return date


def _in_numbers(text: str, year: int) -> Written | None:
    yyyy, sep = rf"(?<!\d){year:04}", _SEPARATOR
    if match := re.search(rf"{yyyy}(?:{sep}|年|년 ?)(\d\d?)(?:{sep}|月|월 ?)(\d\d?)(?!\d)", text):
        return Written(year, int(match[1]), int(match[2]))  # 2020-03-15
    if match := re.fullmatch(rf"{yyyy}(\d\d)(\d\d)?(?:t?\d{{4,6}}z?|\.0)?", text):
        return Written(year, int(match[1]), int(match[2] or 0))  # 20200315 or 202003
    if match := re.fullmatch(rf"{yyyy}(?:年|년 ?)(\d\d?)[月월]", text):
        return Written(year, int(match[1]))  # 2020年3月
    if match := re.fullmatch(rf"(\d\d?)[-/.]{yyyy}", text):
        return Written(year, int(match[1]))  # 03/2020
    if match := re.search(rf"(?<!\d)(\d\d?)({sep})(\d\d?)\2{yyyy}", text):
        return _in_either_order(year, int(match[1]), int(match[3]), separator=match[2])
    if match := re.search(rf"(?<!\d)(\d\d?){sep}([ivx]+){sep}{yyyy}", text):  # 15.iii.2020
        month = _ROMAN_MONTHS.index(match[2]) + 1 if match[2] in _ROMAN_MONTHS else 0
        return Written(year, month, int(match[1]))
    if match := re.fullmatch(rf"{yyyy}[-/](\d\d)", text):  # 2020-03
        month = int(match[1])
        may_be_next_year = month == (year + 1) % 100
        return Written(year, month, 0, "month or years" if may_be_next_year else "month")
    return None


def _in_either_order(year: int, first: int, second: int, separator: str) -> Written:
    """A date such as 01/02/2024, in which a number above 12 shows which is the day."""
    if second > 12 or first == 0:
        return Written(year, first, second, "month first")
    if first > 12:
        return Written(year, second, first, "day first")
    if first == second:
        return Written(year, second, first)
    return Written(year, second, first, "dotted" if "." in separator else "either")


def _in_words(text: str, year: int, locales: str | None) -> Written:
    words = WORD.findall(text)
    month = month_among(words, locales)
    if month is None:
        return Written(year, layout="shared name" if has_shared_name(words) else "plain")
    day = re.search(r"(?<!\d)\d\d?(?!\d)", text)
    return Written(year, month, int(day[0]) if day else 0)
