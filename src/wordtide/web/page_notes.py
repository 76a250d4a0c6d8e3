"""Which notes a page has shown, so that none is missed and none is pressed on the reader twice."""

from collections.abc import Iterable

from wordtide.runtime.notes_and_progress import Note, NoteKind, foremost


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
        self, notes: Iterable[Note], only_warnings: bool = False
    ) -> tuple[list[Note], list[Note]]:
        """One result's notes: those to show, and those to fold away.

        Every warning is shown, the first time that the page meets it.
        """
        notes = [note for note in dict.fromkeys(notes) if note not in self._worded]
        new = [note for note in notes if note not in self._shown]
        shown = [note for note in new if note.warning]
        if not only_warnings:
            shown += [note for note in foremost(new)[0] if not note.warning]
        self._shown.update(notes)
        return shown, [note for note in notes if note not in shown]

    def take_kind(self, notes: Iterable[Note], kind: NoteKind) -> list[Note]:
        """Those that the page words in a place of its own, and so are in no list of notes."""
        taken = [note for note in notes if note.kind == kind]
        self._worded.update(taken)
        self._shown.update(taken)
        return taken

    def left_over(self) -> list[Note]:
        return [note for note in self._given if note not in self._shown]
