"""The account of a reading: everything that was left out, changed or guessed."""

import hashlib
import textwrap
from collections import defaultdict

import polars as pl

from wordtide.runtime.feedback import Note
from wordtide.runtime.messages import Message
from wordtide.runtime.wording import counted

# For each kind: what is counted, what happened to it, and the remedy.
_WORDING = {
    "skipped": ("file", "not read", ""),
    "not a document": ("file", "passed over", ""),
    "bad row": ("row", "not read", ""),
    "stray quotes": ("row", "read with quotation marks inside a cell", ""),
    "empty": ("document", "left out for having no text", ""),
    "part unread": ("file", "read only in part", ""),
    "cp1252": ("file", "read as cp1252", "If accents look wrong, give --encoding."),
    "other language": ("document", "left out by --language", ""),
    "same book": ("file", "left out as another copy of a book", ""),
    "mostly boilerplate": ("file", "more than half boilerplate", "Check what is left."),
    "not in catalog": ("file", "not in the catalog", "Date them with --metadata."),
    "undated": ("document", "left undated", "Date them with --metadata."),
    "vague date": ("date", "too vague to use", "Write a year, such as 1851 or c. 1850."),
    "day or month": ("date", "read only as a year", "Give --date-order dmy or mdy."),
    "no match": ("document", "not matched by --pattern", ""),
    "no row": ("value", "not in the table", ""),
    "unused row": ("row", "of the table not used", ""),
    "no metadata": ("document", "not in the metadata table", ""),
    "unused metadata": ("metadata row", "not used", ""),
    "shared metadata": ("document", "matched to another's metadata row", "Give whole paths."),
    "repeated id": ("repeated id", "given a suffix", ""),
    "renamed column": ("column", "renamed", ""),
    "unused option": ("option", "without effect", ""),
    "many documents": ("file", "read as one document that may be many", ""),
    "table as text": ("file", "read as text that may be a table", "If so, give --text-column."),
    "cleaned": ("file", "read without what is not its writers' words", ""),
    "running heads": ("file", "read without running heads", ""),
    "divided tokens": (
        "source",
        "with tokens that count as several words",
        "--tokenized keeps them.",
    ),
    "no words": ("document", "without a word", "Check --text-column."),
    "no lemmas": ("file", "without lemmas for --lemmas", "--lemmatize makes them for any text."),
    "repeated line": ("line", "repeated across documents", "--drop-repeated leaves them out."),
    "dropped line": ("line", "left out as repeated across documents", ""),
    "replaced": ("document", "replaced by a newer text", ""),
    "gone": ("document", "no longer found in its source", "`wordtide remove` takes one out."),
    "respelt": ("value", "merged with one that differs only in case or spacing", ""),
    "unsplit": ("document", "partly without spaces between words", ""),
    "duplicate": ("document", "with the same text as another", ""),
}


class Account:
    """Collects what happened to files, rows and columns that were not simply read."""

    def __init__(self) -> None:
        self._entries: list[tuple[str, str, str, str | None]] = []
        self.origins: list[str | None] = [None]
        """A digest of the path of each source begun. The last is the one being read."""

    def record(self, kind: str, item: str, reason: str) -> None:
        """Note that something of this `kind` happened to `item`, and why."""
        self._entries.append((kind, item, reason, self.origins[-1]))

    def ends_with(self, kind: str, item: str) -> bool:
        """Whether the latest entry says this of this item."""
        return any(entry[:2] == (kind, item) for entry in self._entries[-1:])

    def table(self) -> pl.DataFrame:
        """Every entry, in the order of events."""
        schema = dict.fromkeys(("kind", "item", "reason", "_origin"), pl.String)
        return pl.DataFrame(self._entries, schema=schema, orient="row")

    def notes(self) -> list[Note]:
        """A line for each kind, with its count, examples of different causes and the remedy."""
        kinds: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for kind, item, reason, _ in self._entries:
            kinds[kind].append((item, reason))
        return [_line(kind, entries) for kind, entries in kinds.items()]


def _line(kind: str, entries: list[tuple[str, str]]) -> Note:
    noun, outcome, remedy = _WORDING.get(kind, ("item", f'noted as "{kind}"', ""))
    first = entries[0]
    shown = [first, *([e for e in entries if e[1] != first[1]] or entries[1:])[:1]]
    examples = [f"{_plain(item)} ({_reason(reason)})" for item, reason in shown]
    more = f" and {len(entries) - 2:,} more" if len(entries) > 2 else ""
    if shown[1:] and shown[1][1] == first[1]:  # They all have one reason, which is said once.
        examples, more = [_plain(item) for item, _ in shown], f"{more} ({_reason(first[1])})"
    text = f"{counted(len(entries), noun)} {outcome}: {', '.join(examples)}{more}."
    return Note(Message(text), True, Message(remedy))


def _reason(text: str) -> str:
    return _plain(text).rstrip(".")


def _plain(text: str) -> str:
    """One short line that cannot steer a terminal."""
    printable = "".join(c if c.isprintable() else " " for c in text[:1000])
    return textwrap.shorten(printable, 240, placeholder="…")


def digest(origin: str | None) -> str | None:
    """What a study keeps of the path of a source."""
    return origin and hashlib.sha256(origin.encode()).hexdigest()[:32]
