"""What the user says a concept is: on the command line, in a TOML file or in Python."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from wordtide.argument_types import Concepts, Threshold
from wordtide.concepts.names import name_and_seeds
from wordtide.runtime.errors import NotFoundError, WordtideError, closest
from wordtide.runtime.messages import Command, FileName, Message, Option
from wordtide.runtime.notes_and_progress import warn
from wordtide.runtime.wording import listing
from wordtide.sources import decode

LISTS = ("seeds", "include", "exclude", "examples")
_EXAMPLE = 'such as:\n  [money]\n  seeds = ["money", "cash"]'


@dataclass(frozen=True)
class Concept:
    """A concept as it was defined, before its seeds are expanded."""

    name: str
    seeds: tuple[str, ...]
    threshold: float | None = None
    size: int | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    # Those of a frozen concept: pairs of a slice, or None for all, and its words.
    words: tuple[tuple[str | None, tuple[str, ...]], ...] | None = None

    @property
    def slices(self) -> list[str]:
        """The slices that have frozen words of their own."""
        return [label for label, _ in self.words or () if label is not None]

    def listed(self, label: str | None) -> tuple[str, ...] | None:
        """Its frozen words in a slice, or None if it is not frozen."""
        lists = dict(self.words or ())
        return lists.get(label, lists.get(None))

    def __post_init__(self) -> None:
        where = f'of the concept "{self.name}" is'
        if not self.name or not self.seeds:
            raise WordtideError(
                f'The concept "{self.name}" lacks a name or seeds.',
                advice="Write it as money=money,cash.",
            )
        if self.threshold is not None and not (
            _is_number(self.threshold) and -1 <= self.threshold <= 1
        ):
            raise WordtideError(
                f"The threshold {where} {self.threshold!r}.",
                advice="Give a cosine, such as 0.6, without quotes.",
            )
        if self.size is not None and not (
            _is_number(self.size) and self.size >= 1 and self.size % 1 == 0
        ):
            raise WordtideError(
                f"The size {where} {self.size!r}.", advice="Give a number of words, such as 100."
            )
        if self.words is not None and (self.threshold, self.size) != (None, None):
            raise WordtideError(
                f'The concept "{self.name}" is frozen, so it takes no threshold or size.',
                advice="Edit its words, or take them out to expand its seeds again.",
            )


_SETTINGS = [field.name for field in fields(Concept)][1:]


def parse(
    concepts: Concepts, threshold: Threshold = None, size: int | None = None
) -> list[Concept]:
    """A concept's own threshold or size goes before those given for all."""
    found: list[Concept] = []
    if isinstance(concepts, Mapping):
        found = [_concept(str(name).strip(), value) for name, value in concepts.items()]
    for item in items(concepts):
        found += [_from_text(item)] if isinstance(item, str) else _read(item)
    names = [concept.name for concept in found]
    if not names:
        raise WordtideError(
            "No concept was given.",
            advice=Message(
                "Name one with ",
                Command("-c money=money,cash"),
                ", or give ",
                Option("concepts", "FILE.toml"),
                ".",
            ),
        )
    if twice := [name for name in names if names.count(name) > 1]:
        raise WordtideError(
            f'The concept "{twice[0]}" is given twice.', advice="Give it once, with all its seeds."
        )
    for_all = size is not None or isinstance(threshold, int | float)
    frozen = [concept.name for concept in found if concept.words is not None]
    if for_all and frozen:
        warn(
            Message(
                Option("size"),
                " and ",
                Option("threshold"),
                f" do not change frozen concepts: {listing(frozen)}.",
            )
        )
    if not isinstance(threshold, Mapping):
        return _with_defaults(found, threshold, size)
    for name in threshold.keys() - set(names):
        raise NotFoundError(
            f'There is a threshold for "{name}", but no such concept.{closest(name, names)}'
        )
    return _with_defaults(
        [replace(c, threshold=threshold.get(c.name, c.threshold)) for c in found], None, size
    )


def items(concepts: Concepts) -> list[str | Path]:
    """The files, and the texts such as "money=money,cash", among the concepts."""
    if isinstance(concepts, str | os.PathLike):
        typed = isinstance(concepts, str) and "=" in concepts and not concepts.endswith(".toml")
        concepts = [concepts if typed else Path(concepts)]
    given = [] if isinstance(concepts, Mapping) else concepts
    return [x if isinstance(x, str) else Path(x).expanduser() for x in given]


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _with_defaults(
    found: list[Concept], threshold: float | None, size: int | None
) -> list[Concept]:
    unset = [(c.threshold, c.size, c.words) == (None, None, None) for c in found]
    return [
        replace(c, threshold=threshold, size=size) if free else c
        for c, free in zip(found, unset, strict=True)
    ]


def _from_text(text: str) -> Concept:
    name = text.partition("=")[0]
    if name.endswith(".toml"):
        raise WordtideError(
            Message(FileName(name), " was given in place of seed words."),
            advice=Message("For a file, give ", Command(Option("concepts"), FileName(name)), "."),
        )
    return _concept(*name_and_seeds(text))


def _concept(name: str, value: Any) -> Concept:
    given = (
        {str(k).lower(): v for k, v in value.items()}
        if isinstance(value, Mapping)
        else {"seeds": value}
    )
    for key in given.keys() - set(_SETTINGS):
        raise WordtideError(
            f'The concept "{name}" has an unknown setting "{key}".{closest(key, _SETTINGS)}',
            advice=f"The settings are {listing(_SETTINGS)}.",
        )
    given.setdefault("seeds", [name])
    for key in given.keys() & set(LISTS):
        texts = [given[key]] if isinstance(given[key], str) else given[key]
        if not isinstance(texts, list | tuple | set) or not all(isinstance(i, str) for i in texts):
            raise WordtideError(
                f'The {key} of the concept "{name}" must be a list of texts, {_EXAMPLE}'
            )
        texts = texts if key == "examples" else ",".join(texts).split(",")
        given[key] = tuple(dict.fromkeys(item.strip() for item in texts if item.strip()))
    if "words" in given:
        given["words"] = _frozen(name, given["words"])
    return Concept(name, **given)


def _frozen(name: str, words: Any) -> tuple[tuple[str | None, tuple[str, ...]], ...]:
    """Unlike seeds, these are not divided at commas, which a ready-made token may hold."""
    lists = {str(k): v for k, v in words.items()} if isinstance(words, Mapping) else {None: words}
    if not lists or not all(
        isinstance(texts, list | tuple) and all(isinstance(text, str) for text in texts)
        for texts in lists.values()
    ):
        raise WordtideError(
            f'The words of the concept "{name}" must be a list of texts, such as:\n'
            '  words = ["money", "cash"]'
        )
    return tuple((label, tuple(texts)) for label, texts in lists.items())


def unwrapped(table: Any) -> Any:
    """A file may put all its concepts under [concepts]. It may also give one concept that name."""
    inner = table.get("concepts")
    others = [key for key in table if key != "concepts" and not _is_number(table[key])]
    if others or not isinstance(inner, Mapping):
        return table
    own = all(key.lower() in _SETTINGS and not isinstance(inner[key], Mapping) for key in inner)
    return table if own else inner


def _read(path: Path) -> list[Concept]:
    if not path.is_file():
        raise NotFoundError(
            Message("There is no concepts file at ", FileName(path), "."), advice="Check the path."
        )
    try:
        text = decode(path.read_bytes())
        table = tomllib.loads(text)
        threshold = table.pop("threshold") if _is_number(table.get("threshold")) else None
        size = table.pop("size") if _is_number(table.get("size")) else None
        found = [_concept(name, value) for name, value in unwrapped(table).items()]
        return _with_defaults(found, threshold, size)
    except WordtideError as error:
        cause = Message(FileName(path), ": ", error.cause)
        raise WordtideError(cause, advice=error.advice, about=error.about) from error
    except (ValueError, RecursionError) as error:  # tomllib raises more than its own error
        hints = ""
        if set(text) & set("“”‘’"):
            hints += " It has curly quotes; TOML needs straight ones."
        if "']'" in str(error):
            hints += ' A name with spaces or accents needs quotes: ["civil war"].'
        raise WordtideError(
            Message(FileName(path), f" is not valid TOML: {error}.{hints}"),
            advice=f"Write each concept {_EXAMPLE}",
        ) from error
