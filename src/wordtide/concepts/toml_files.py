"""Concepts as a TOML file. One that the user has edited keeps its comments and its layout."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl
import tomlkit

from wordtide.argument_types import Concepts
from wordtide.concepts import named_terms
from wordtide.concepts.definition import LISTS, Concept, items, parse, unwrapped
from wordtide.concepts.lexicon import Lexicon
from wordtide.sources import decode

_ADVICE = """\
# To drop a word, put it in exclude; to add one, put it in include. A smaller size, or a
# higher threshold, takes fewer words. The words listed are comments: editing them does nothing.
"""
_FROZEN = """\
# Frozen concepts. Each counts exactly its words, in any study, and needs no model.
# The seeds are a record of where the words came from.
"""
_ROW = "# {:<24} {:>10} {:>8} {:>5}"
# The lines that `_ROW` wrote the last time, which are replaced.
_LISTED = re.compile(
    r"^# .{24,} (?:similarity| {10}|[ -]{5}\d\.\d{3}) +(?:count|\d+)(?: +sure| +\d\.\d\d)?\n", re.M
)


def as_toml(lexicon: Lexicon, given: Concepts) -> str:
    """A file that gives the same concepts again. The words that they cover follow as comments."""
    file = next((item for item in items(given) if isinstance(item, Path)), None)
    text = _ADVICE
    before = {}
    if file:
        text = decode(file.read_bytes()).replace("\r\n", "\n").rstrip("\n") + "\n"
        before = {concept.name: concept for concept in parse(file)}
    document = tomlkit.parse(_LISTED.sub("", text))
    tables = unwrapped(document)
    words = lexicon.table()
    lists = ""
    for concept in lexicon.concepts:
        name, own = concept.name, words.filter(concept=concept.name)
        if name not in tables:
            lists_of = {key: list(getattr(concept, key)) for key in LISTS}
            tables[name] = {key: v for key, v in lists_of.items() if v or key != "examples"}
            if concept.words is not None:
                tables[name]["words"] = _listed(concept)
        if concept.words is not None:
            continue
        if concept != before.get(name) or (concept.threshold is None and concept.size is None):
            if not isinstance(tables[name], Mapping):
                tables[name] = tomlkit.inline_table().add("seeds", list(concept.seeds))
            tables[name].update(_threshold_or_size(lexicon, concept, own))
        rows = own.select("word", "similarity", "count", "sure").rows()
        shown = [(word, _shown(cosine, 3), n, _shown(sure, 2)) for word, cosine, n, sure in rows]
        for word, *numbers in [(f"[{name}]", "similarity", "count", "sure"), *shown]:
            lists += _ROW.format("".join(filter(str.isprintable, word)), *numbers).rstrip() + "\n"
    return f"{tomlkit.dumps(document).rstrip()}\n\n{lists}".rstrip() + "\n"


def _shown(value: float | None, digits: int) -> str:
    return "" if value is None else f"{value:.{digits}f}"


def _threshold_or_size(lexicon: Lexicon, concept: Concept, own: pl.DataFrame) -> dict[str, Any]:
    """The threshold or the size that gives these words again."""
    space = lexicon.spaces[0]
    if concept.threshold is not None:
        return {"threshold": concept.threshold}
    if lexicon.per_slice or not own["threshold"].count():  # each slice finds its own
        return {"size": concept.size} if concept.size else {}
    return {"size": space.size(concept)} if space.plan else {"threshold": own["threshold"][0]}


def frozen(lexicon: Lexicon) -> str:
    """A file of the exact words, which gives the same scores whatever the model."""
    tables = {}
    for concept in lexicon.concepts:
        own = lexicon.words.filter(concept=concept.name)
        table: dict[str, Any] = {"seeds": concept.seeds, "examples": concept.examples}
        if concept.words is not None:  # with its words that this study lacks
            table |= {"include": concept.include, "exclude": concept.exclude}
            words = _listed(concept)
        else:
            table["exclude"] = [
                x.name for x in named_terms.excluded_phrases(lexicon.models.corpus, concept)
            ]
            labels = [space.label for space in lexicon.spaces if space.label is not None]
            words = {x: _array(own.filter(slice=x)["word"]) for x in labels} or _array(own["word"])
        tables[concept.name] = {key: list(v) for key, v in table.items() if v} | {"words": words}
    return f"{_FROZEN}\n{tomlkit.dumps(tables)}"


def _listed(concept: Concept) -> Any:
    return {x: _array(concept.listed(x)) for x in concept.slices} or _array(concept.listed(None))


def _array(words: Any) -> Any:
    """A word to a line, so that two files compare well."""
    return tomlkit.item(list(words)).multiline(True)
