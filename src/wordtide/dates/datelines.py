"""Telling a line that begins with a date, as a newspaper article has, from prose."""

import re
from functools import cache

from wordtide.dates import written
from wordtide.dates.month_names import unmistakable_names
from wordtide.dates.months import DATE_NAMES
from wordtide.dates.years import parse_year
from wordtide.runtime.wording import bare

_LONGEST_LINE = 200  # characters
_FIRST_LINES = 4
_MOST_WORDS = 9  # in a date line. A longer one is prose that mentions a day.
_LABELLED = re.compile(r"^[ \t]{0,9}(?P<label>\w[\w -]{2,24}):(?P<value>.{4,60})$", re.MULTILINE)
# The tags of bibliographies, and the labels of Chinese and Japanese.
_TAGGED = re.compile(
    r"^(?:(?:PY|DP|Y1) [ -]{0,4}|(?:日期|日付)[:：] ?)(\d{4}.{0,20})$", re.MULTILINE
)
_IN_NUMBERS = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d{4}")


def date_in(line: str) -> str | None:
    """The date with which a short line begins, as 1998-03-04, 1998-03 or 1998."""
    match = _dateline().match(line.strip()) if len(line) < _LONGEST_LINE else None
    return _iso(match) if match else None


def date_within(line: str) -> str | None:
    """The first date with a day in a short line, such as "Society, Monday 4 May 1998, p. 4"."""
    matches = _dateline().finditer(line) if len(line) < _LONGEST_LINE else ()
    return next((date for date in map(_iso, matches) if date and date.count("-") == 2), None)


def own_date(text: str) -> str | None:
    """The date that a text gives for itself: after a label anywhere, or in its first lines."""
    labelled = [
        found["value"].strip()
        for found in _LABELLED.finditer(text)
        if bare(found["label"]) in DATE_NAMES.split() and parse_year(found["value"])
    ]
    labelled += filter(parse_year, _TAGGED.findall(text))
    if labelled:
        return max(labelled, key=lambda date: written.read(date).month > 0)
    top = [line.strip() for line in text[:2000].split("\n") if line.strip()][:_FIRST_LINES]
    short = [line for line in top if len(line.split()) <= _MOST_WORDS]
    in_numbers = (line for line in short if _IN_NUMBERS.fullmatch(line))
    return next(filter(None, map(date_within, short)), None) or next(in_numbers, None)


def _iso(match: re.Match[str]) -> str | None:
    year, month, day, _ = written.read(match["words"] or re.sub(r"\s", "", match["numbers"]))
    return "-".join(f"{part:02}" for part in (year, month, day) if part) or None


@cache
def _dateline() -> re.Pattern[str]:
    month = rf"(?:{'|'.join(map(re.escape, sorted(unmistakable_names())))})\.?"
    day = r"\d\d?(?:\.|er|st|nd|rd|th)?"
    return re.compile(
        rf"""(?:[^\W\d]{{3,10}},?\s)??  # perhaps the day of the week
        (?:
            (?P<words>
                (?<!\d){day}\s(?:de\s)?{month}\s(?:de\s)?\d{{4}}  # 4 de marzo de 1998
                | \b{month}(?:\s{day})?,?\s\d{{4}}  # March 4, 1998
                | \d\d?\s[^\W\d]{{3,12}}\s\d{{4}}  # any word between a day and a year
                | (?:spring|summer|autumn|fall|winter),?\s\d{{4}}
            )
            | (?P<numbers>\d{{4}}\s?[年년-]\s?\d\d?\s?[月월-]\s?\d\d?)
        )(?!\d)""",
        re.VERBOSE | re.IGNORECASE,
    )
