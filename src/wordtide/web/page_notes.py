"""Which notes a page has shown, so that none is missed."""

from collections.abc import Iterable
from typing import Literal

from wordtide.runtime.notes_and_progress import Note, NoteKind, foremost

Unfolded = Literal["foremost", "warnings", "none"]


class PageNotes:
    """The notes of every answer that one page was given."""

    def __init__(self) -> None:
        self._given: dict[Note, None] = {}
        self._shown: set[Note] = set()
        self._worded: set[Note] = set()
        self.more_to_come = False  # some answer is still being worked out

    def add(self, notes: Iterable[Note]) -> None:
        self._given |= dict.fromkeys(notes)

    def take(
        self, notes: Iterable[Note], unfolded: Unfolded = "foremost"
    ) -> tuple[list[Note], list[Note]]:
        """One result's notes: those to show, and those to fold away. Any warning is foremost."""
        notes = [note for note in dict.fromkeys(notes) if note not in self._worded]
        self._shown.update(notes)
        shown = [] if unfolded == "none" else [note for note in notes if note.warning]
        if unfolded == "foremost":
            shown += [note for note in foremost(notes)[0] if not note.warning]
        return shown, [note for note in notes if note not in shown]

    def take_kind(self, notes: Iterable[Note], kind: NoteKind) -> list[Note]:
        """Those that the page words in a place of its own, and so are in no list of notes."""
        taken = [note for note in notes if note.kind == kind]
        self._worded.update(taken)
        self._shown.update(taken)
        return taken

    def left_over(self) -> list[Note]:
        return [note for note in self._given if note not in self._shown]
