"""The log of problems: everything that was left out, changed or guessed in reading."""

import hashlib
import textwrap
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from wordtide.private_columns import ORIGIN
from wordtide.runtime.messages import Command, Message, Option, Text, joined
from wordtide.runtime.notes_and_progress import Note
from wordtide.runtime.wording import counted
from wordtide.sources import parts

_LONGEST_EXAMPLE = 240  # characters


class _Wording(NamedTuple):
    """How a kind of problem is summed up: "3 files not read"."""

    noun: str
    outcome: Text
    advice: Text = ""


_WORDING = {
    "skipped": _Wording("file", "not read"),
    "not a document": _Wording("file", "passed over"),
    "bad row": _Wording("row", "not read"),
    "stray quotes": _Wording("row", "read with quotation marks inside a cell"),
    "empty": _Wording("document", "left out for having no text"),
    "part unread": _Wording("file", "read only in part"),
    "parts left out": _Wording(
        "file",
        "read without",
        Message(Option("skip"), " chooses the parts, and ", Option("skip", "none"), " reads all."),
    ),
    "cp1252": _Wording(
        "file", "read as cp1252", Message("If accents look wrong, give ", Option("encoding"), ".")
    ),
    "other language": _Wording("document", Message("left out by ", Option("language"))),
    "twin page": _Wording("file", "left out for repeating a page in another format"),
    "same book": _Wording("file", "left out as another copy of a book"),
    "mostly boilerplate": _Wording("file", "more than half boilerplate", "Check what is left."),
    "not in catalog": _Wording(
        "file", "not in the catalog", Message("Date them with ", Option("metadata"), ".")
    ),
    "undated": _Wording(
        "document", "left undated", Message("Date them with ", Option("metadata"), ".")
    ),
    "vague date": _Wording("date", "too vague to use", "Write a year, such as 1851 or c. 1850."),
    "day or month": _Wording(
        "date", "read only as a year", Message("Give ", Option("date_order"), " dmy or mdy.")
    ),
    "month name": _Wording("date", "read only as a year", "Write the month as a number."),
    "century": _Wording(
        "file", "with years of two digits", "If the century is wrong, write the years in full."
    ),
    "repaired": _Wording("file", "read with its accents restored"),
    "no match": _Wording("document", Message("not matched by ", Option("pattern"))),
    "no row": _Wording("value", "not in the table"),
    "unused row": _Wording("row", "of the table not used"),
    "no metadata": _Wording("document", "not in the metadata table"),
    "unused metadata": _Wording("metadata row", "not used"),
    "shared metadata": _Wording(
        "document", "matched to another's metadata row", "Give whole paths."
    ),
    "repeated id": _Wording("repeated id", "given a suffix"),
    "renamed column": _Wording("column", "renamed"),
    "unused option": _Wording("option", "without effect"),
    "many documents": _Wording(
        "file",
        "read as one document that may be many",
        Message("`", Command("wordtide check"), "` looks for a pattern that divides it."),
    ),
    "table as text": _Wording(
        "file",
        "read as text that may be a table",
        Message("If so, give ", Option("text_column"), "."),
    ),
    "cleaned": _Wording("file", "read without what is not its writers' words"),
    "running heads": _Wording("file", "read without running heads"),
    "divided tokens": _Wording(
        "source",
        "with tokens that count as several words",
        Message(Option("tokenized"), " keeps them."),
    ),
    "no words": _Wording(
        "document", "without a word", Message("Check ", Option("text_column"), ".")
    ),
    "no lemmas": _Wording(
        "file",
        Message("without lemmas for ", Option("lemmas")),
        Message(Option("lemmatize"), " makes them for any text."),
    ),
    "repeated line": _Wording(
        "line", "repeated across documents", Message(Option("drop_repeated"), " leaves them out.")
    ),
    "dropped line": _Wording("line", "left out as repeated across documents"),
    "replaced": _Wording("document", "replaced by a newer text"),
    "gone": _Wording(
        "document",
        "no longer found in its source",
        Message("`", Command("wordtide remove"), "` takes one out."),
    ),
    "respelt": _Wording("value", "merged with one that differs only in case or spacing"),
    "unsplit": _Wording("document", "partly without spaces between words"),
    "duplicate": _Wording("document", "with the same text as another"),
}


KEPT, PARTLY_KEPT, LEFT_OUT, NOT_USED = "kept", "partly kept", "left out", "not used"
# The kinds after which an item is not simply kept, with commas between them
_OUTCOMES = {
    LEFT_OUT: "skipped, not a document, bad row, empty, other language, same book, twin page, "
    "dropped line",
    PARTLY_KEPT: "part unread, parts left out, mostly boilerplate, cleaned, running heads",
    NOT_USED: "unused row, unused metadata, unused option",
}
DROPPED = "It was dropped."  # how the reason ends, for a duplicate that is not kept


class _Problem(NamedTuple):
    kind: str
    item: Text
    reason: Text
    origin: str | None


class ProblemLog:
    """Collects what happened to files, rows and columns that were not simply read."""

    def __init__(self) -> None:
        self._problems: list[_Problem] = []
        self.superseded: set[tuple[str | None, str]] = set()
        """The origins and ids of files whose text is now that of a document with another id."""
        self._words_in_parts: Counter[str] = Counter()
        self.origins: list[str | None] = [None]
        """A digest of the path of each source begun. The last is the one being read."""

    def record(self, kind: str, item: Text, reason: Text) -> None:
        """Note that something of this `kind` happened to `item`, and why."""
        self._problems.append(_Problem(kind, item, reason, self.origins[-1]))

    def record_parts(self, file: str, words: Mapping[str, int]) -> None:
        """Note the parts that a file was read without, given the number of words in each."""
        with_words = {name: count for name, count in words.items() if count}
        if with_words:
            self._words_in_parts.update(with_words)
            self.record("parts left out", file, parts.with_sizes(with_words))

    def supersede(self, file: str) -> None:
        """Note that a study which holds this file as a document would now hold it twice."""
        self.superseded.add((self.origins[-1], file))

    def ends_with(self, kind: str, item: str) -> bool:
        """Whether the latest problem is of this kind and about this item."""
        return any(last.kind == kind and last.item == item for last in self._problems[-1:])

    def table(self) -> pl.DataFrame:
        """Every problem, in the order of events, worded as in a terminal."""
        schema = dict.fromkeys(("kind", "item", "reason", ORIGIN), pl.String)
        rows = [(p.kind, str(p.item), str(p.reason), p.origin) for p in self._problems]
        return pl.DataFrame(rows, schema=schema, orient="row")

    def notes(self) -> list[Note]:
        """A line for each kind, with its count, examples of different causes and the remedy."""
        by_kind: dict[str, list[_Problem]] = defaultdict(list)
        for problem in self._problems:
            by_kind[problem.kind].append(problem)
        return [self._note(kind, problems) for kind, problems in by_kind.items()]

    def _note(self, kind: str, problems: list[_Problem]) -> Note:
        wording = _WORDING.get(kind, _Wording("item", f'noted as "{kind}"'))
        if kind == "parts left out":
            details = Message(" ", parts.with_sizes(self._words_in_parts))
        else:
            details = Message(": ", _examples(problems))
        text = Message(counted(len(problems), wording.noun), " ", wording.outcome, details, ".")
        return Note(text, warning=True, advice=Message(wording.advice))


def with_outcomes(problems: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    """A table of problems that says what became of each item. `ids` are the documents' own."""
    by_kind = {kind: outcome for outcome, kinds in _OUTCOMES.items() for kind in kinds.split(", ")}
    kind, item = pl.col("kind"), pl.col("item")
    outcome = kind.replace_strict(by_kind, default=KEPT, return_dtype=pl.String)
    is_dropped = (kind == "duplicate") & pl.col("reason").str.ends_with(DROPPED)
    gave_documents = item.is_in(ids.str.extract("^([^:]+):").drop_nulls().unique().implode())
    # A file may be read as cp1252, and then left out for its language.
    is_out = ((outcome == LEFT_OUT) | is_dropped).any().over(ORIGIN, item)
    return problems.select(
        kind,
        item,
        "reason",
        outcome=pl.when(is_out & gave_documents)
        .then(pl.lit(PARTLY_KEPT))
        .when(is_out & (outcome != NOT_USED))
        .then(pl.lit(LEFT_OUT))
        .otherwise(outcome),
    )


def _examples(problems: list[_Problem]) -> Message:
    first, *others = problems
    different = [problem for problem in others if problem.reason != first.reason]
    more = f" and {len(problems) - 2:,} more" if len(problems) > 2 else ""
    if different:
        shown = [Message(_one_line(p.item), _in_brackets(p.reason)) for p in (first, different[0])]
        return Message(shown[0], ", ", shown[1], more)
    # They all have one reason, which is said once.
    items = joined(", ", [_one_line(problem.item) for problem in problems[:2]])
    return Message(items, more, _in_brackets(first.reason))


def _in_brackets(reason: Text) -> Message:
    parts = list(_one_line(reason).parts)
    if parts and isinstance(parts[-1], str):
        parts[-1] = parts[-1].rstrip(".")
    return Message(" (", *parts, ")")


def _one_line(text: Text) -> Message:
    """One short line that cannot steer a terminal."""
    message = Message(text)
    if message.mentions:
        return Message(*(_printable(p) if isinstance(p, str) else p for p in message.parts))
    return Message(textwrap.shorten(_printable(str(message)), _LONGEST_EXAMPLE, placeholder="…"))


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text[:1000])


def digest(origin: str | None) -> str | None:
    """What a study keeps of the path of a source."""
    return origin and hashlib.sha256(origin.encode()).hexdigest()[:32]
