"""Tables to standard output or a file; everything else to standard error."""

import errno
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Protocol

from wordtide.questions.declaring import Options, Parameter, declared
from wordtide.questions.question import View
from wordtide.runtime.errors import WordtideError, choice
from wordtide.runtime.messages import WINDOWS, Message
from wordtide.runtime.notes_and_progress import Note, foremost, log, more_notes
from wordtide.runtime.wording import is_right_to_left, number

if TYPE_CHECKING:
    import polars as pl

_FORMATS = ("table", "csv", "json", "xlsx")
_ENDINGS = {
    ".txt": "table",
    ".csv": "csv",
    ".json": "json",
    ".xlsx": "xlsx",
    ".toml": "csv",  # refused when it is written, if it holds concepts
    "": "csv",
}
# Users' text must not steer the terminal, nor turn the direction of a line.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_ISOLATED = "\u2067{}\u2069"  # text that runs from right to left, and leaves its line as it is


def say(message: str) -> None:
    print(_CONTROLS.sub(" ", message), file=sys.stderr)


class _Notes(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.warned: set[str] = set()  # Several steps of a command may meet the same trouble.
        self.held: list[Note] | None = None  # those that wait for the end of a question

    def emit(self, record: logging.LogRecord) -> None:
        note = getattr(record, "note", None) or Note(Message(record.getMessage()))
        if self.held is None or note.kind == "cost":
            self.show(note)
        elif str(note) not in self.warned:
            self.held.append(note)

    def show(self, note: Note) -> None:
        if not note.warning:
            say(str(note))
        elif str(note) not in self.warned:
            self.warned.add(str(note))
            say(f"Warning: {note}")


_notes = _Notes()


def show_notes() -> None:
    log.setLevel(logging.INFO)
    log.addHandler(_notes)
    _notes.warned.clear()


@contextmanager
def few_notes(show_all: bool, remedy: str = "--notes") -> Iterator[None]:
    """Of the notes made within, show the foremost, and say that `remedy` shows them all."""
    held: list[Note] = []
    _notes.held = None if show_all else held
    try:
        yield
    finally:
        _notes.held = None
        shown, rest = foremost(held)
        for note in shown:
            _notes.show(note)
        if rest:
            say(f"({more_notes(rest)}: {remedy})")


AllNotes = Annotated[
    bool, Parameter("Show every note, not just the two foremost.", section="Output")
]


class Viewed(Protocol):
    """A question, or a step of building, whose table has a shorter form for the terminal."""

    def view(self, table: Any) -> View: ...


@dataclass(frozen=True)
class Destination:
    """Where a command's table goes, and in what form."""

    format: str = "table"
    path: Path | None = None

    def show_answer(self, question: Viewed, table: Any) -> None:
        """People get the question's view of its table, and programs the whole of it."""
        from wordtide.output.table_files import as_csv, as_file, as_json

        if self.format == "table":
            self.show(question.view(table))
        elif self.path is None:
            self.write(as_csv(table) if self.format == "csv" else as_json(table))
        else:
            self.write(as_file(table, self.format, bom=False))

    def show(self, view: View) -> None:
        if view.paragraphs is None:
            self.write("".join(_lines(view.table, view.title, on_screen=self.path is None)))
        else:
            texts = ["\n".join(lines) for lines in [[view.title], *view.paragraphs]]
            self.write(_CONTROLS.sub(" ", "\n\n".join(texts)) + "\n")

    def write(self, text: str | bytes, replace_concepts: bool = False) -> None:
        from wordtide.runtime.output_files import writing_to

        if self.path is None:
            try:
                print(text, end="", flush=True)
            except OSError as error:
                if WINDOWS and error.errno == errno.EINVAL:  # its word for a reader that has left
                    raise OSError(errno.EPIPE, "Broken pipe") from error
                raise
            return
        with writing_to(self.path, replace_concepts) as file:
            file.write_bytes(text.encode() if isinstance(text, str) else text)
        say(f"Wrote {self.path}")


@declared
class Output(Options):
    """The options of every command that gives a table."""

    format: Annotated[
        str | None,
        Parameter("table, csv, json or xlsx. Default: as -o implies.", "FORMAT", "Output"),
    ] = None
    output: Annotated[
        Path | None,
        Parameter("Write to an .xlsx, .csv, .json or .txt file.", "FILE", "Output", typed=Path),
    ] = None
    notes: AllNotes = False

    def destination(self) -> Destination:
        ending = self.output.suffix.lower() if self.output else ".txt"
        if self.format is None and ending not in _ENDINGS:
            raise WordtideError(
                f"A table cannot be written as {ending}.",
                advice="End the name in .xlsx or .csv, which spreadsheets open, or in .json or "
                ".txt.",
            )
        format = choice("--format", self.format or _ENDINGS[ending], _FORMATS)
        if format == "xlsx" and self.output is None:
            raise WordtideError("A workbook cannot go to the screen.", advice="Add -o FILE.xlsx.")
        return Destination(format, self.output)


def _lines(table: "pl.DataFrame", title: str, on_screen: bool) -> Iterator[str]:
    """Aligned columns. A terminal that is too narrow gets the widest text columns shortened."""
    from rich.cells import cell_len

    columns = [[_cell(c.name, c.name), *(_cell(c.name, value) for value in c)] for c in table]
    widths = [max(map(cell_len, column)) for column in columns]
    terminal = on_screen and sys.stdout.isatty()
    if terminal:
        import shutil

        room = shutil.get_terminal_size().columns - 2 * len(widths)
        while sum(widths) > room and max(widths) > 12:
            widths[widths.index(max(widths))] -= 1
    flush_right = [column.dtype.is_numeric() for column in table]
    if "match" in table.columns[1:]:
        flush_right[table.columns.index("match") - 1] = True

    bold = "\x1b[1m{}\x1b[0m\n" if terminal and not WINDOWS else "{}\n"
    if title:
        yield bold.format(_cell("", title))
    for i, row in enumerate(zip(*columns, strict=True)):
        line = "  ".join(map(_fitted, row, widths, flush_right)).rstrip()
        yield bold.format(line) if i == 0 else line + "\n"


def _fitted(text: str, width: int, flush_right: bool) -> str:
    """A cell that is too long keeps the end at which it is flush."""
    from rich.cells import cell_len, set_cell_size

    is_reversed = is_right_to_left(text)
    if cell_len(text) > width and flush_right != is_reversed:
        while cell_len(text) >= width:
            text = text[1:]
        text = f"…{text}"
    elif cell_len(text) > width:
        text = set_cell_size(text, width - 1).rstrip() + "…"
    padding = " " * (width - cell_len(text))
    if is_reversed:  # or a terminal would take neighbouring cells for one run, and reorder them
        text = _ISOLATED.format(text)
    return padding + text if flush_right else text + padding


def _cell(name: str, value: Any) -> str:
    return _CONTROLS.sub(" ", number(value, name)).replace("\n", " ").strip()
