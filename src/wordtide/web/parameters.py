"""The texts in an address, as the values that the study takes."""

from collections.abc import Iterable, Mapping
from typing import Any

from wordtide import WordtideError
from wordtide.concepts.names import name_and_seeds
from wordtide.options import Measuring, declared
from wordtide.runtime.errors import choice

Query = dict[str, list[str]]


def _declared(kind: object) -> list[str]:
    return [name for name, option in declared(Measuring).items() if option.kind == kind]


_READING = ("join_pages", "footnotes", "drop_repeated", "drop_duplicates")
SWITCHES = {
    "all",
    "bom",
    "stable",
    "wide",
    "per_slice",
    "only_significant",
    *_READING,
    *_declared(bool),
}
SWITCHES |= {"texts"}
CONCEPT = {"concept", "threshold", "exclude", "include"}
LEXICON = [*sorted(CONCEPT), "size"]  # all that decides the words of a page's concepts
_LISTS = {"words", "slices", "where", "by", *CONCEPT, *_declared(list[str])}
_COUNTS = {
    "top",
    "width",
    "size",
    "page",
    "offset",
    "length",
    "window",
    "min_count",
    *_declared(int),
}
_MOST_VALUES = 200


def gathered(pairs: Iterable[tuple[str, str]]) -> Query:
    """An address's parameters. An empty one, as a form sends for a blank field, is not given."""
    query: Query = {}
    for name, text in pairs:
        if text.strip():
            query.setdefault(name, []).append(text)
    return query


def written(values: Mapping[str, Any]) -> Query:
    """Values as an address would have them."""
    return gathered(
        (name, "true" if item is True else str(item))
        for name, given in values.items()
        for item in (given if isinstance(given, list | tuple) else [given])
        if item is not None and item is not False
    )


def value(name: str, texts: list[str], figure: bool = False) -> Any:
    most = _MOST_VALUES if name in _LISTS else 1
    if len(texts) > most:
        raise WordtideError(f'"{name}" is given {len(texts)} times.\nGive at most {most}.')
    if name in _LISTS:
        return texts
    text = texts[0]
    if name in SWITCHES:
        return choice(f'"{name}"', text.lower(), ("true", "false")) == "true"
    if name not in _COUNTS or (figure and name == "width"):  # a length there, such as 85mm
        return text
    if not text.isdecimal() or len(text) > 9:
        raise WordtideError(f'"{name}" is "{text}".\nGive a whole number from 0 to 999,999,999.')
    return int(text)


def concepts(query: Query) -> dict[str, dict[str, Any]]:
    """Always a mapping, since the study would take a text for the name of a file."""
    found: dict[str, dict[str, Any]] = {}
    for text in query.get("concept", []):
        name, seeds = name_and_seeds(text)
        if name in found:
            raise WordtideError(f'The concept "{name}" is given twice.\nRename one: NAME=SEED.')
        found[name] = {"seeds": seeds}
    for key in ("threshold", "exclude", "include"):
        for text in query.get(key, []):
            name, equals, setting = text.partition("=")
            if not equals or name.strip() not in found:
                raise WordtideError(
                    f'"{key}" is "{text}", which names no concept.\n'
                    f"Write concept=NAME=SEED,SEED and then {key}=NAME=VALUE."
                )
            concept = found[name.strip()]
            if key == "threshold":
                concept[key] = _cosine(setting)
            else:
                concept.setdefault(key, []).extend(setting.split(","))
    return found


def _cosine(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise WordtideError(f'The threshold is "{text}".\nGive a cosine, such as 0.6.') from None
