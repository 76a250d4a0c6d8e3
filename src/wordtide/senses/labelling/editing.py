"""Giving uses their senses, and renaming, merging and defining those."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from wordtide.corpus.labels.anchors import Anchor
from wordtide.corpus.labels.history import UNCLEAR, Label, sense_key
from wordtide.corpus.labels.reading import RIGHT, WRONG, Labels
from wordtide.runtime.errors import NotFoundError, WordtideError, closest
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import note, warn
from wordtide.runtime.wording import bare, counted, listing
from wordtide.store.label_files import Change

Pairs = str | Iterable[str] | Mapping[str, str] | None  # such as "old=new"

_VERDICTS = dict.fromkeys(["yes", "y", "true", "1", "correct"], RIGHT)
_VERDICTS |= dict.fromkeys(["no", "n", "false", "0", "incorrect"], WRONG)
_UNDOABLE = ("label", "rename", "define")


class Entry(NamedTuple):
    """What a coder says of a use. A sense or a note that is None stays as it was."""

    anchor: Anchor
    coder: str
    sense: str | None
    note: str | None = None


def sense_meant(labels: Labels, typed: str, is_new: bool = False) -> str:
    """The sense that a coder means, which may be a new one.

    A sheet that was made before a sense was renamed still has its former name. Only a sense that
    `is_new` takes such a name back into use.
    """
    history, key = labels.history, sense_key(typed)
    if key == "?":
        return UNCLEAR
    if labels.subject.kind == "concept" and key in _VERDICTS:
        return _VERDICTS[key]
    renamed = None if is_new else history.former_names.get(key)
    return history.sense_called(typed) or renamed or " ".join(typed.split())


def keys_of(typed: str) -> set[str]:
    """The `sense_key` of each sense that a cell may stand for, whatever its subject."""
    key = sense_key(typed)
    return {UNCLEAR} if key == "?" else {key, _VERDICTS.get(key, key)}


def give(labels: Labels, entries: Iterable[Entry]) -> Change | None:
    """Store the entries as one change, unless they say nothing new."""
    uses = []
    for entry in entries:
        stored = labels.history.labels.get((entry.anchor, entry.coder), Label())
        news: dict[str, Any] = {}
        if entry.sense not in (None, stored.sense):
            news["sense"] = entry.sense
        if entry.note not in (None, stored.note):
            news["note"] = entry.note
        if news:
            uses.append(entry.anchor._asdict() | {"coder": entry.coder} | news)
    return labels.save("label", uses=uses) if uses else None


def rename(labels: Labels, pairs: Sequence[tuple[str, str]]) -> Change:
    """Give senses new names, one after another. To give one the name of another merges them."""
    names = {sense_key(name): name for name in labels.senses}
    senses, said = [], []
    for typed, wanted in pairs:
        old, new = names.get(sense_key(typed)), " ".join(wanted.split())
        if old is None:
            raise _no_such_sense(labels, typed)
        if labels.subject.kind == "concept" and old in (RIGHT, WRONG):
            raise WordtideError(f'A concept\'s hits are "{RIGHT}" or "{WRONG}", under those names.')
        if not new:
            raise WordtideError(f'The new name of "{old}" is blank.', advice="Give it one.")
        del names[sense_key(old)]
        if sense_key(new) in names or sense_key(new) == UNCLEAR:
            said.append(f'Merged "{old}" into "{names.get(sense_key(new), UNCLEAR)}".')
        else:
            names[sense_key(new)] = new
            said.append(f'Renamed "{old}" as "{new}".')
        senses.append([old, new])
    change = labels.save("rename", senses=senses)
    note(" ".join(said))
    return change


def define(labels: Labels, pairs: Sequence[tuple[str, str]]) -> Change:
    """Give senses their definitions. A sense that is not there yet is added."""
    senses = []
    for typed, definition in pairs:
        name = labels.history.sense_called(typed) or " ".join(typed.split())
        if not name:
            raise WordtideError("A sense needs a name.", advice="Give it a word or two.")
        if name in (UNCLEAR, "?"):
            raise WordtideError(
                f'"{name}" is kept for the uses that can be given no sense.',
                advice="Give the sense another name.",
            )
        senses.append([name, " ".join(definition.split())])
    return labels.save("define", senses=senses)


def undo(labels: Labels, name: str | None = None) -> Change:
    """Take back the change so named, or the latest. A draw stays, or it would not be random."""
    candidates = [x for x in labels.history.in_force if x.content["change"] in _UNDOABLE]
    candidates = [change for change in candidates if name in (None, change.name)]
    if not candidates:
        raise WordtideError(f'There is nothing to undo for "{labels.subject.name}".')
    content = candidates[-1].content
    change = labels.save("undo", undo=candidates[-1].name)
    if content["change"] == "label":
        note(f"Took back {counted(len(content['uses']), 'label')}.")
    else:
        what = "renaming" if content["change"] == "rename" else "definition"
        note(f"Took back the {what} of {listing(sense for sense, _ in content['senses'])}.")
    return change


def as_pairs(option: str, given: Pairs, example: str) -> list[tuple[str, str]]:
    """A dict, or texts such as the `example`."""
    if isinstance(given, Mapping):
        return [(str(name), str(value)) for name, value in given.items()]
    pairs = []
    for text in [given] if isinstance(given, str) else given or []:
        name, equals, value = text.partition("=")
        if not equals:
            raise WordtideError(
                Message(Option(option), f' is "{text}", which has no "=".'),
                advice=Message("Write it as ", Option(option, example), "."),
            )
        pairs.append((name, value))
    return pairs


def query_typos(labels: Labels, among: Iterable[str]) -> None:
    """Ask about those of some senses that look like a slip for a commoner one. They stay."""
    counts = Counter(label.sense for label in labels.history.labels.values())
    is_concept = labels.subject.kind == "concept"
    ranked = [UNCLEAR, *sorted(labels.senses, key=lambda sense: -counts[sense])]
    for sense in dict.fromkeys(among):
        if sense == UNCLEAR or (is_concept and sense in (RIGHT, WRONG)):
            continue
        rivals = [RIGHT, WRONG, UNCLEAR] if is_concept else ranked[: ranked.index(sense)]
        meant = next((rival for rival in rivals if looks_like(sense, rival)), None)
        described = f'"{sense}" ({counted(counts[sense], "label")})'
        if meant:
            warn(
                f'Is {described} a slip for "{meant}"? It is stored as it was written.',
                Message("If so, merge them with ", Option("rename", f"{sense}={meant}"), "."),
            )
        elif is_concept:
            warn(
                f'{described} is not "{RIGHT}", "{WRONG}" or "{UNCLEAR}". It is stored as written.',
                Message("Say which it is with ", Option("rename", f"{sense}={WRONG}"), "."),
            )


def looks_like(name: str, other: str) -> bool:
    """Whether two names differ by a slip of the hand. "sense 1" and "sense 2" do not."""
    first, second = bare(name), bare(other)
    if re.findall(r"\d+", name) != re.findall(r"\d+", other):
        return False
    if first == second:
        return True
    if max(len(first), len(second)) < 3:
        return False
    blocks = difflib.SequenceMatcher(None, first, second).get_matching_blocks()
    unmatched = max(len(first), len(second)) - sum(block.size for block in blocks)
    return unmatched <= (1 if len(second) < 8 else 2)


def _no_such_sense(labels: Labels, name: str) -> NotFoundError:
    known = f"Its senses are {listing(labels.senses)}." if labels.senses else "It has none yet."
    hint = closest(name, labels.senses)
    return NotFoundError(f'"{labels.subject.name}" has no sense "{name}".{hint}', advice=known)
