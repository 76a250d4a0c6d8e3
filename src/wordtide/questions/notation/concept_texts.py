"""Concepts as lists of short texts, such as concept=money=money,cash and exclude=money=bank."""

from collections.abc import Mapping
from typing import Any

from wordtide.concepts.names import name_and_seeds
from wordtide.runtime.errors import WordtideError

# Each parameter, and the setting of a concept that it gives. Plain `size` is for all the concepts.
SETTINGS = {
    "threshold": "threshold",
    "own_size": "size",
    "exclude": "exclude",
    "include": "include",
}
NAMES = ("concept", *SETTINGS)

Concepts = dict[str, dict[str, Any]]


def from_texts(texts: Mapping[str, list[str]]) -> Concepts:
    """Always a mapping, since the study would take a text for the name of a file."""
    concepts: Concepts = {}
    for text in texts.get("concept", []):
        name, seeds = name_and_seeds(text)
        if name in concepts:
            raise WordtideError(
                f'The concept "{name}" is given twice.', advice="Rename one: NAME=SEED."
            )
        concepts[name] = {"seeds": seeds}
    for setting in SETTINGS:
        for text in texts.get(setting, []):
            name, equals, value = text.partition("=")
            if not equals or name.strip() not in concepts:
                raise WordtideError(
                    f'"{setting}" is "{text}", which names no concept.',
                    advice=f"Write concept=NAME=SEED,SEED and then {setting}=NAME=VALUE.",
                )
            concept = concepts[name.strip()]
            if setting == "threshold":
                concept[setting] = _cosine(value)
            elif setting == "own_size":
                concept["size"] = _size(value)
            else:
                concept.setdefault(setting, []).extend(value.split(","))
    return concepts


def as_texts(concepts: Concepts) -> dict[str, list[str]]:
    """The texts from which `from_texts` makes these concepts."""
    texts: dict[str, list[str]] = {}
    for name, concept in concepts.items():
        seeds = concept["seeds"]
        is_named_by_seed = name_and_seeds(seeds) == (name, seeds)
        texts.setdefault("concept", []).append(seeds if is_named_by_seed else f"{name}={seeds}")
        for parameter, setting in SETTINGS.items():
            if setting in concept:
                value = concept[setting]
                value = value if isinstance(value, int | float) else ",".join(value)
                texts.setdefault(parameter, []).append(f"{name}={value}")
    return texts


def _size(text: str) -> int:
    if not (text.strip().isdecimal() and len(text) < 10):
        raise WordtideError(f'The size is "{text}".', advice="Give a number of words, such as 100.")
    return int(text)


def _cosine(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise WordtideError(
            f'The threshold is "{text}".', advice="Give a cosine, such as 0.6."
        ) from None
