"""Which columns of a vertical file hold the lemma and the part of speech. No rule says."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from wordtide.runtime.wording import listing
from wordtide.sources.formats.annotated.token_lines import Columns

_DECLARATION = re.compile(r"<!--\s*#vrt positional-attributes:([^>]*?)-->")
_NAMES = {
    "lemma": ("lemma", "baseform", "hw", "lempos"),
    "pos": ("upos", "upostag"),
    "tag": ("pos", "tag", "xpos", "xpostag", "c5", "c7"),
}
_UNIVERSAL = re.compile(
    r"(?:AD[JPV]|AUX|[CS]CONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|VERB|X)(?:\||$)"
)
_TAG = re.compile(r"[^\W\d][^=]{0,30}$")
_MOST_COLUMNS = 20
_ENOUGH_ROWS = 200  # to tell a lemma from the word in small letters


class Layout(NamedTuple):
    columns: Columns
    has_lempos: bool  # Sketch Engine adds a part of speech to the lemma, as in boat-n.
    has_sets: bool  # The Corpus Workbench writes several possible values as |saw|see|.


def layout_of(sample: str) -> Layout:
    """The columns that the file declares, or else those that its first words suggest."""
    rows = [line.split("\t") for line in sample.split("\n") if line[:1].isalpha()]
    width = min(_MOST_COLUMNS, max(map(len, rows), default=1))
    cells = [[row[place] if place < len(row) else "" for row in rows] for place in range(width)]
    if declared := _DECLARATION.search(sample):
        columns = _declared([name.strip("/").lower() for name in declared[1].split()])
    else:
        columns = _guessed(cells)
    lemmas = cells[columns.lemma] if 0 < columns.lemma < width else []
    return Layout(
        columns,
        has_lempos=_share([lemma[-2:-1] == "-" for lemma in lemmas]) > 0.5,
        has_sets=_share([lemma.startswith("|") for lemma in lemmas]) > 0.5,
    )


def described(layout: Layout, file: str) -> str:
    roles = ("lemmas", "parts of speech", "tags" if layout.columns.pos else "parts of speech")
    found = zip(roles, layout.columns, strict=True)
    parts = [f"{role} from column {place + 1}" for role, place in found if place]
    if not parts:
        return f"No column of {listing([file])} seems to hold lemmas or parts of speech."
    return f"Read {' and '.join(parts)} of {listing([file])}."


def _declared(names: list[str]) -> Columns:
    places = {
        role: next((names.index(name) for name in usual if name in names), 0)
        for role, usual in _NAMES.items()
    }
    return Columns(**places)


def _guessed(cells: list[list[str]]) -> Columns:
    words = [word.lower() for word in cells[0]]
    like_words = {}
    for place in range(1, len(cells)):
        values = [cell.lower().removeprefix("|") for cell in cells[place]]
        if (
            _share([value[:2] == word[:2] for value, word in zip(values, words, strict=True)])
            >= 0.5
        ):
            like_words[place] = values
    lemma = _lemma_column(like_words, words)

    others = [place for place in range(1, len(cells)) if place not in like_words]
    pos = next((place for place in others if _mostly(_UNIVERSAL, cells[place])), 0)
    # Columns further off hold relations and ids, which look like tags too.
    beside = [place for place in others if place != pos and place <= max(lemma, pos) + 1]
    beside = beside or [place for place in others[:1] if not pos]
    tag = next((place for place in beside if _mostly(_TAG, cells[place])), 0)
    return Columns(lemma, pos, tag)


def _lemma_column(like_words: dict[int, list[str]], words: list[str]) -> int:
    """Of the columns that begin as the words do, the lemmas vary least, and are not divided."""
    can_tell = len(words) > _ENOUGH_ROWS and any(word != word.upper() for word in words)
    ranks = {}
    for place, values in like_words.items():
        unchanged = sum(value == word for value, word in zip(values, words, strict=True))
        divided = sum(bool(re.search(r"\w[|#]\w+$", value)) for value in values)
        if unchanged < len(words) or not can_tell:
            ranks[place] = (len(set(values)), divided, unchanged)
    return min(ranks, key=ranks.__getitem__, default=0)


def _mostly(pattern: re.Pattern[str], cells: list[str]) -> bool:
    return _share([bool(pattern.match(cell)) for cell in cells]) > 0.9


def _share(answers: Sequence[bool]) -> float:
    return sum(answers) / max(1, len(answers))
