"""Languages: a code for each, however it is named, and the scripts that have no spaces."""

import re
from functools import cache, lru_cache

# For a class in a pattern. These scripts have no spaces, so \w+ or \S+ would take a whole sentence.
UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"

# Names that ISO 639 lacks. English is here so that most runs need not load its list.
_COMMON = {
    "deutsch": "de",
    "español": "es",
    "français": "fr",
    "italiano": "it",
    "português": "pt",
    "greek": "el",
    "english": "en",
    "en": "en",
}


def codes(languages: str) -> set[str]:
    """{"en", "fr"} for "English and French", "en-GB; fra" or "en,fr"."""
    return {_code(name) or name for name in _names(languages)}


def known(languages: str) -> str | None:
    """The codes of those of the languages that ISO 639 knows, as "en; fr"."""
    return "; ".join(sorted(filter(None, map(_code, _names(languages))))) or None


def _names(languages: str) -> set[str]:
    parts = re.split("[;,/]| and ", languages.lower())
    return {re.split("[-_(]", part)[0].strip() for part in parts} - {"", "und", "unknown"}


@lru_cache(maxsize=1000)
def _code(name: str) -> str | None:
    """ISO 639's shortest code, for any of its codes and English names."""
    if name in _COMMON:
        return _COMMON[name]
    from iso639 import Lang, is_language

    spelt = name.title() if len(name) > 3 else name
    if is_language(spelt):
        language = Lang(spelt)
        if language.pt2t:
            return language.pt1 or language.pt2t
    return _codes_by_short_name().get(name)


@cache
def _codes_by_short_name() -> dict[str, str]:
    """The codes for names such as "Middle English (1100-1500)", without their brackets."""
    from iso639 import iter_langs

    return {
        language.name.partition(" (")[0].lower(): language.pt1 or language.pt2t
        for language in iter_langs()
        if language.pt2t
    }
