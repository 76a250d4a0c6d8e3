"""What a subject's stored changes add up to. docs/format.md describes each kind of change."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from wordtide.corpus.labels.anchors import Anchor
from wordtide.store.label_files import Change

UNCLEAR = "unclear"  # the label of a use that was read, and could not be given a sense


def sense_key(name: str) -> str:
    """What two spellings of one sense, or of one coder's name, have in common."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("’", "'").casefold().split())


@dataclass(frozen=True)
class Label:
    """What one coder said of one use. It may be only a note."""

    sense: str | None = None
    note: str = ""


@dataclass(frozen=True)
class Offer:
    """Why a use was put to the coders, if not by chance."""

    reason: str
    group: str | None = None


class History:
    """The state after some changes. It knows nothing of the corpus."""

    def __init__(self, changes: Iterable[Change], senses: Iterable[str] = ()) -> None:
        """`senses` are those that there are from the start."""
        self.changes = list(changes)
        self.senses = dict.fromkeys(senses, "")  # names and definitions, in order of first use
        self.former_names: dict[str, str] = {}  # the sense that each became, by its `sense_key`
        self.labels: dict[tuple[Anchor, str], Label] = {}  # by use and coder, in order of making
        self.draws: list[dict[str, Any]] = []
        self.asked: dict[Anchor, Offer | None] = {}  # the uses that were drawn or offered, in order

        undone = {x.content["undo"] for x in self.changes if x.content["change"] == "undo"}
        self.in_force = [x for x in self.changes if x.name not in undone]
        for change in self.in_force:
            self._apply(change.content)

    @property
    def coders(self) -> list[str]:
        """In the order in which they began. One who gave no name is ""."""
        return list(dict.fromkeys(coder for _, coder in self.labels))

    def sense_called(self, name: str) -> str | None:
        """The sense that has this name, in any letter case."""
        key = sense_key(name)
        return next((x for x in (UNCLEAR, *self.senses) if sense_key(x) == key), None)

    def coder_called(self, name: str | None) -> str:
        """A coder's name, as it was first spelt."""
        typed = " ".join((name or "").split())
        return next((x for x in self.coders if sense_key(x) == sense_key(typed)), typed)

    def _apply(self, content: dict[str, Any]) -> None:
        match content["change"]:
            case "draw":
                self.draws.append(content)
                self.asked |= dict.fromkeys(map(Anchor.stored_in, content["uses"]))
            case "offer":
                for use in content["uses"]:
                    offer = Offer(content["reason"], use.get("group"))
                    self.asked.setdefault(Anchor.stored_in(use), offer)
            case "label":
                for use in content["uses"]:
                    self._label(use)
            case "rename":
                for old, new in content["senses"]:
                    self._rename(old, new)
            case "define":
                for name, definition in content["senses"]:
                    self.senses[self._sense(name)] = definition

    def _sense(self, name: str) -> str:
        """The sense so called, which is added if it is new."""
        if name in self.senses:
            return name
        if known := self.sense_called(name):
            return known
        self.senses[name] = ""
        return name

    def _label(self, use: dict[str, Any]) -> None:
        """What it does not give, of the sense and the note, stays as it was."""
        key = Anchor.stored_in(use), use["coder"]
        label = self.labels.get(key, Label())
        if "sense" in use:
            label = replace(label, sense=self._sense(use["sense"]))
        self.labels[key] = replace(label, note=use.get("note", label.note))

    def _rename(self, old_name: str, new_name: str) -> None:
        """If the new name is another sense's, the two are merged."""
        old, other = self.sense_called(old_name), self.sense_called(new_name)
        if old not in self.senses:  # the change that made it was undone
            return
        if other and other != old:
            new, definition = other, self.senses.pop(old)
            if new != UNCLEAR:
                self.senses[new] = "; ".join(filter(None, [self.senses[new], definition]))
        else:
            new = new_name
            self.senses = {new if x == old else x: text for x, text in self.senses.items()}
        self.former_names = {x: new if to == old else to for x, to in self.former_names.items()}
        self.former_names[sense_key(old)] = new
        for key, label in self.labels.items():
            if label.sense == old:
                self.labels[key] = replace(label, sense=new)
