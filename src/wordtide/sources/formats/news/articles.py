"""What the exports of news databases share: paragraphs, dates, bylines and rights lines."""

import re
from collections.abc import Iterable

from wordtide.dates.datelines import date_in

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
    joined = ("\n".join(lines).strip("\n") for lines in found)
    return [paragraph for paragraph in joined if paragraph]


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
