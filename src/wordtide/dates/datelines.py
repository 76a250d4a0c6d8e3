"""Telling a line that begins with a date, as a newspaper article has, from prose."""

import re
from functools import cache

from wordtide.dates import written
from wordtide.dates.month_names import unmistakable_names

_LONGEST_LINE = 200  # characters


def date_in(line: str) -> str | None:
    """The date with which a short line begins, as 1998-03-04, 1998-03 or 1998."""
    match = _dateline().match(line.strip()) if len(line) < _LONGEST_LINE else None
    if not match:
        return None
    year, month, day, _ = written.read(match["words"] or re.sub(r"\s", "", match["numbers"]))
    return "-".join(f"{part:02}" for part in (year, month, day) if part) or None


@cache
def _dateline() -> re.Pattern[str]:
    month = rf"(?:{'|'.join(map(re.escape, sorted(unmistakable_names())))})\.?"
    return re.compile(
        rf"""(?:[^\W\d]{{3,10}},?\s)??  # perhaps the day of the week
        (?:
            (?P<words>
                \d\d?(?:\.|er)?\s(?:de\s)?{month}\s(?:de\s)?\d{{4}}  # 4 de marzo de 1998
                | {month}(?:\s\d\d?)?,?\s\d{{4}}  # March 4, 1998
                | \d\d?\s[^\W\d]{{3,12}}\s\d{{4}}  # any word between a day and a year
                | (?:spring|summer|autumn|fall|winter),?\s\d{{4}}
            )
            | (?P<numbers>\d{{4}}\s?[年년-]\s?\d\d?\s?[月월-]\s?\d\d?)
        )(?!\d)""",
        re.VERBOSE | re.IGNORECASE,
    )
