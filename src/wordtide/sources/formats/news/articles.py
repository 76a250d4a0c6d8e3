"""What the exports of news databases share: paragraphs, dates, bylines and rights lines."""

import re
from collections.abc import Iterable

from wordtide.dates import written

_MONTHS = (
    "jan|ene|gen|jän",
    "feb|fév|fev",
    "mar|mär|maa|mrt",
    "apr|avr|abr",
    "may|mai|mag|mei",
    "jun|juin|giu",
    "jul|juil|lug",
    "aug|aoû|aou|ago",
    "sep|set",
    "oct|okt|ott|out",
    "nov",
    "dec|dez|déc|dic",
)
_MONTH = rf"(?:{'|'.join(_MONTHS)})[^\W\d]{{0,7}}\.?"
_DATE = re.compile(
    rf"""(?:[^\W\d]{{3,10}},?\s)??(?:
    (?P<d>\d\d?)(?:\.|er)?\s(?:de\s)?(?P<m>{_MONTH})\s(?:de\s)?(?P<y>\d{{4}})
    | (?P<m2>{_MONTH})(?:\s(?P<d2>\d\d?))?,?\s(?P<y2>\d{{4}})
    | (?P<y3>\d{{4}})\s?[年년-]\s?(?P<m3>\d\d?)\s?[月월-]\s?(?P<d3>\d\d?)
    | \d\d?\s[^\W\d]{{3,12}}\s(?P<y4>\d{{4}})
    | (?:spring|summer|autumn|fall|winter),?\s(?P<y5>\d{{4}})
    )(?!\d)""",
    re.VERBOSE | re.IGNORECASE,
)
_RIGHTS = re.compile(
    r"\W{0,2}(?:copyright\b|©|\(c\) ?(?:\d{4}|copyright)|all rights reserved"
    r"|alle rechte vorbehalten|tous droits réservés|todos los derechos|tutti i diritti"
    r"|alle rechten voorbehouden)",
    re.IGNORECASE,
)
_LINK = re.compile(r"\[(?:https?|javascript):[^\]\s]{0,999}\]|https?://[^\s)\]]*")
BY = re.compile(r"^(?:by|von|par|por|door|di)\s+(?=\S)", re.IGNORECASE)


def paragraphs(text: str, starts: re.Pattern[str]) -> list[str]:
    """An article's paragraphs. A line begins one if `starts` matches it, or it holds a date."""
    found: list[list[str]] = [[]]
    is_spaced = len(re.findall(r"\S[^\S\n]*\n[^\S\n]*\n", text[:5000].strip())) > 2
    for line in text.split("\n"):
        if not line.strip() or not is_spaced or starts.match(line.lstrip()) or date_in(line):
            found.append([])
        found[-1].append(line.lstrip().rstrip(" \t"))
    return [paragraph for lines in found if (paragraph := "\n".join(lines).strip("\n"))]


def date_in(line: str) -> str | None:
    """The date with which a short line begins, as 1998-03-04."""
    match = _DATE.match(line.strip()) if len(line) < 200 else None
    if not match:
        return None
    parts = {name[0]: value for name, value in match.groupdict().items() if value}
    month = parts.get("m", "").lower()
    numbers = (str(n) for n, names in enumerate(_MONTHS, 1) if re.match(names, month))
    given = parts["y"], next(numbers, month), parts.get("d")
    known = written.read(match[0])[:3] if match["y4"] else given  # a month in another language
    return "-".join(str(part).zfill(2) for part in known if part)


def is_rights(paragraph: str) -> bool:
    """Whether a paragraph is a notice of copyright, and not prose that begins with that word."""
    if len(paragraph) > 400 or not _RIGHTS.match(paragraph):
        return False
    return not re.match(r"Copyright [a-z]", paragraph) or "©" in paragraph or "(c)" in paragraph


def body(parts: Iterable[str | None]) -> str:
    """An article's text, without rights lines and links."""
    kept = (_LINK.sub("", part).strip() for part in parts if part and not is_rights(part))
    return "\n\n".join(filter(None, kept))


def byline(text: str | None) -> str:
    """The names in a byline."""
    return BY.sub("", (text or "").strip())
