"""The names of the months, which come from Unicode's CLDR."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Literal

from wordtide.runtime.wording import MONTHS

ENGLISH_ABBREVIATIONS = [name[:3].lower() for name in MONTHS]
WORD = re.compile(r"[^\W\d_][^\s\d_.,;:/()\[\]?-]+")

# Locales, with spaces between them. The western ones are those of the news databases.
_WESTERN = "en de de_AT es es_PE fr it nl pt"
_ALL = (
    f"{_WESTERN} ar bg ca cs cy da el et eu fi ga gl he hi hr hu id is la lt lv nb pl ro ru sk sl "
    "sr sr_Latn sv tr uk"
)
_MARCH = 3


def month_among(words: list[str], locales: str | None = None) -> int | None:
    """The month that some of these words name, if they name just one. They are in small letters.

    English is tried first, since the names of all the languages are slow to load.
    """
    # "mar" is also Tuesday, in French and Spanish, so it counts only if nothing else is a month.
    others = [word for word in words if word != "mar"]
    months = _months(others, "en") or _months(words, "en")
    if words and months <= {_MARCH}:
        months = _months(others, locales or _ALL) or months
    return min(months) if len(months) == 1 else None


def has_shared_name(words: list[str]) -> bool:
    """Whether one of the words is one month in one language, and another in another."""
    return any(len(_months([word], _ALL)) > 1 for word in words)


def likeliest_locales(words: set[str]) -> str:
    """The locales in which most of these words are months, with spaces between them."""
    known = {locale: len(words & _months_by_name(locale).keys()) for locale in _ALL.split()}
    return " ".join(locale for locale, count in known.items() if count == max(known.values()))


def unmistakable_names() -> set[str]:
    """Words that are a month even with no day beside them, unlike Czech's "pro" and "led"."""
    full_names = {word for locale in _ALL.split() for word, _ in _names(locale, "wide")}
    return full_names | set(_months_by_name(_WESTERN))


def _months(words: list[str], locales: str) -> set[int]:
    return {month for word in words for month in _months_by_name(locales).get(word, ())}


@cache
def _months_by_name(locales: str) -> dict[str, set[int]]:
    """The months that a word can name: "listopad" is October in Croatia, November in Poland."""
    months: dict[str, set[int]] = defaultdict(set, sept={9}, febr={2})
    for locale in locales.split():
        for word, month in [*_names(locale, "wide"), *_names(locale, "abbreviated")]:
            months[word].add(month)
            if locale in _WESTERN.split():
                months[_unaccented(word)].add(month)
    return dict(months)


def _names(locale: str, width: Literal["wide", "abbreviated"]) -> Iterator[tuple[str, int]]:
    from babel.dates import get_month_names

    for context in ("format", "stand-alone"):
        for month, name in get_month_names(width, context, locale).items():
            if words := WORD.findall(name.lower()):
                yield words[-1], month  # Catalan has "de març".


def _unaccented(word: str) -> str:
    return unicodedata.normalize("NFD", word).encode("ascii", "ignore").decode()
