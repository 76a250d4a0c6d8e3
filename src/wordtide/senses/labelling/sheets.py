"""Reading a sheet that a coder filled in, however it was sorted, edited or saved."""

import re
import unicodedata
from collections import Counter, defaultdict
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.labels.anchors import Anchor, Place, anchors_of, positions_at
from wordtide.corpus.labels.history import History, sense_key
from wordtide.corpus.labels.reading import Labels, labels_of
from wordtide.corpus.labels.subjects import changes_to, stored_subjects
from wordtide.private_columns import ROW
from wordtide.runtime.errors import NotFoundError, WordtideError
from wordtide.runtime.messages import Command, FileName, Message, Option, Text, file_name_or
from wordtide.runtime.notes_and_progress import note, warn
from wordtide.runtime.wording import counted, listing
from wordtide.senses.labelling import editing
from wordtide.senses.labelling.editing import Entry
from wordtide.sources import ProblemLog, ReadOptions, layout
from wordtide.sources.archives.limits import naming
from wordtide.sources.tables import column_roles
from wordtide.sources.tables.frames import whole_table

# Our columns, and the names that each may have.
_COLUMNS = {
    "id": ["id"],
    "offset": ["offset"],
    "sense": ["sense", "senses", "label"],
    "note": ["note", "notes", "comment", "comments"],
    "coder": ["coder"],
    "left": ["left"],
    "right": ["right"],
}
_NEEDED = ("id", "offset", "sense")
_OFFSET = re.compile(r"([0-9]{1,3}(?:[,.'’\s][0-9]{3})+|[0-9]{1,12})(?:[.,]0{1,2})?")
_EXPONENT = re.compile(r"[0-9](?:[.,][0-9]+)?[eE]\+?0?[0-9]")
_TELLING = 30  # letters, by which a use is known even at another offset
_LOST_LETTERS = "as Excel writes letters that its plain CSV cannot hold. Nothing was stored."
# What `as_csv` puts before a text that a spreadsheet would run.
_APOSTROPHE = r"^'([=+\-@])"


class Row(NamedTuple):
    """A row of a sheet, with None for a cell that is blank or absent."""

    id: str | None
    offset: int | None
    sense: str | None
    note: str | None
    coder: str | None
    left: str | None
    right: str | None
    place: str  # such as "row 7"


def store(labels: Labels, source: Any, coder: str | None) -> None:
    """Store a sheet's senses and notes as one change. A blank cell erases nothing."""
    name = _name(source)
    every_row = read(source)
    rows = [row for row in every_row if row.sense or row.note]
    if not rows:
        raise WordtideError(
            Message(name, " gives no use a sense, so nothing was stored."),
            advice='Fill in its column "sense", and save it.',
        )
    if garbled := next((row for row in rows if "??" in (row.sense or "")), None):
        raise WordtideError(
            Message(name, f' has the sense "{garbled.sense}" in {garbled.place}, ', _LOST_LETTERS),
            advice='Save it as a workbook, or as "CSV UTF-8". For a doubtful use, write "unclear".',
        )
    anchors = _anchors(labels, rows)
    if not any(anchors):
        raise _nothing_matches(labels, name, rows)

    entries, contradicted = _entries(labels, rows, anchors, coder)
    before = labels.history.labels
    earlier = [(before.get((x.anchor, x.coder)), x.sense) for x in entries if x.sense]
    replaced = sum(bool(label and label.sense not in (None, sense)) for label, sense in earlier)
    change = editing.give(labels, entries)

    said = f"Stored {counted(len(change.content['uses']), 'label')}" if change else "Nothing is new"
    blank = sum(row.sense is None for row in every_row)
    note(f"{said}; {counted(blank, 'row')} had no sense." if blank else f"{said}.")
    if replaced:
        warn(
            f"That changed the sense of {counted(replaced, 'use')} that had one.",
            Message(
                "If the sheet is a second coder's, take it back with ",
                Option("undo"),
                " and store it with ",
                Option("coder", "NAME"),
                ".",
            ),
        )
    if unmatched := [row for row, anchor in zip(rows, anchors, strict=True) if anchor is None]:
        _warn_of(name, unmatched, f'no use of "{labels.subject.name}" has that id and offset')
    if contradicted:
        _warn_of(name, contradicted, "they give one use different senses")
    editing.query_typos(labels_of(labels.subject), (x.sense for x in entries if x.sense))


def read(source: Any) -> list[Row]:
    """The rows of a file, a data frame or dicts."""
    name, problems = _name(source), ProblemLog()
    # These names help to find the header, which may not be the first row.
    options = ReadOptions(id_column="id", text_column="sense", date_column="offset")
    with naming(name):
        table, places = column_roles.placed(whole_table(source, options, problems))
    for kind, item, reason, _ in problems.table().iter_rows():
        if kind == "bad row":
            raise WordtideError(Message("Cannot read ", FileName(item), f". {reason}"))

    columns = {ours: column_roles.find(table.columns, names) for ours, names in _COLUMNS.items()}
    if lacking := [ours for ours in _NEEDED if columns[ours] is None]:
        has = f"Its columns are {listing(table.columns)}." if table.width else "It has no rows."
        raise NotFoundError(
            Message(name, f" has no column {listing(lacking, 'or')}. {has}"),
            advice=f"Keep the columns {listing(_NEEDED)} of the sheet that wordtide wrote.",
        )
    cells = table.select(
        (pl.col(theirs) if theirs else pl.lit(None, pl.String)).alias(ours)
        for ours, theirs in columns.items()
    ).with_columns(pl.all().str.replace(_APOSTROPHE, "${1}"))
    rows = []
    for number, (row, place) in enumerate(zip(cells.iter_rows(named=True), places, strict=True), 1):
        row |= {"offset": _offset(row["offset"]), "place": place or f"row {number}"}
        rows.append(Row(**row))
    return rows


def refuse_to_replace(corpus: Corpus, path: Path) -> None:
    """A sheet whose senses or notes were never stored is the only copy of someone's work."""
    rows = [row for row in _rows_if_a_sheet(path) if row.sense or row.note]
    if not rows:
        return
    senses, notes = set(), set()
    for kind, name in stored_subjects(corpus).values():
        history = History(changes_to(corpus, kind, name))
        for (anchor, _), label in history.labels.items():
            former = [old for old, new in history.former_names.items() if new == label.sense]
            senses |= {(anchor.offset, sense_key(x)) for x in [label.sense or "", *former]}
            notes.add((anchor.offset, sense_key(label.note)))

    def is_stored(row: Row) -> bool:
        has_sense = any((row.offset, key) in senses for key in editing.keys_of(row.sense or ""))
        has_note = (row.offset, sense_key(row.note or "")) in notes
        return (has_sense or not row.sense) and (has_note or not row.note)

    unstored = [row for row in rows if not is_stored(row)]
    if unstored:
        raise WordtideError(
            Message(
                FileName(path),
                f" has {counted(len(unstored), 'label')} that the study lacks, so it was left as "
                "it is.",
            ),
            advice=Message(
                "Give another name, or store them first: ",
                Command("wordtide label", corpus.store.name, "TERM", FileName(path)),
            ),
        )


def _rows_if_a_sheet(path: Path) -> list[Row]:
    """A table of passages that cannot be read as a sheet may be one that its coder has altered."""
    if not path.is_file():
        return []
    try:
        return read(path)
    except WordtideError as error:
        table = layout(path)
        if not (table and all(column_roles.find(table.columns, [x]) for x in ("left", "right"))):
            return []
        raise WordtideError(
            Message(FileName(path), " may hold labels, so it was left as it is. ", error.cause),
            advice="Give another name.",
        ) from error


def _name(source: Any) -> Text:
    return file_name_or(source, "The sheet")


def _offset(cell: str | None) -> int | None:
    """A spreadsheet may have written 1234 as 1,234 or 1.234 or 1234.00 or 1.234E+03."""
    text = unicodedata.normalize("NFKC", cell or "")
    if found := _OFFSET.fullmatch(text):
        return int(re.sub(r"[^0-9]", "", found[1]))
    if _EXPONENT.fullmatch(text):
        return round(float(text.replace(",", ".")))
    return None


def _anchors(labels: Labels, rows: list[Row]) -> list[Anchor | None]:
    """Each row's use: one that is known already, or else one that the scholar picked."""
    numbers = labels.numbers.items()
    known = [x for x, n in numbers if not isinstance(n, int) or labels.anchors[n] == x]
    by_offset = defaultdict(list)
    for anchor in known:
        by_offset[anchor.offset].append(anchor)
    candidates = {row: [*by_offset[row.offset]] for row in rows if row.offset is not None}
    unknown = [row for row, some in candidates.items() if row.id not in {x.id for x in some}]
    for row, anchor in _picked(labels, unknown).items():
        candidates[row].append(anchor)
    return [_best(row, candidates.get(row, []), known) for row in rows]


def _best(row: Row, at_offset: list[Anchor], known: list[Anchor]) -> Anchor | None:
    """The text that the coder read counts for more than the id and the offset.

    Spreadsheets turn ids such as 007, 1.10 and 1850-3 into numbers and dates, and some columns may
    have been sorted without the others.
    """
    same_id = [anchor for anchor in at_offset if anchor.id == row.id]
    same_text = [anchor for anchor in at_offset if _has_text_of(row, anchor)]
    if both := [anchor for anchor in same_id if anchor in same_text]:
        return both[-1]
    if not same_text and (row.left or row.right):
        same_text = [anchor for anchor in known if _has_text_of(row, anchor, _TELLING)]
    same_number = [anchor for anchor in at_offset if _is_same_number(anchor.id, row.id)]
    for fitting in (same_text, same_id, same_number):
        if len(fitting) == 1:
            return fitting[0]
    return same_id[-1] if same_id else None


def _is_same_number(id_: str, cell: str | None) -> bool:
    with suppress(ValueError):
        return float(id_) == float((cell or "").replace(",", "."))
    return False


def _has_text_of(row: Row, anchor: Anchor, least: int = 1) -> bool:
    """Whether the row has at `least` so many letters beside the use, and they are the anchor's."""
    before = zip(_letters(row.left)[::-1], _letters(anchor.left)[::-1], strict=False)
    after = zip(_letters(row.right), _letters(anchor.right), strict=False)
    # Excel's plain CSV has "?" for each letter that it cannot hold.
    pairs = [(mine, theirs) for mine, theirs in (*before, *after) if mine != "?"]
    return len(pairs) >= least and all(mine == theirs for mine, theirs in pairs)


@lru_cache(maxsize=20_000)
def _letters(text: str | None) -> str:
    """A cell that starts like a formula may have become an error, such as #NAME?."""
    if re.fullmatch(r"#[A-Z/0]+[?!]", text or ""):
        return ""
    return re.sub(r"[^\w?]", "", unicodedata.normalize("NFKC", text or "").casefold())


def _picked(labels: Labels, rows: list[Row]) -> dict[Row, Anchor]:
    """The uses that begin just where these rows say."""
    subject, corpus = labels.subject, labels.subject.corpus
    named = corpus.documents.filter(pl.col("id").is_in([row.id for row in rows if row.id]))
    documents = dict(named.select("id", ROW).iter_rows())
    rows = [row for row in rows if row.id in documents]
    document_rows = [documents[row.id] for row in rows]
    positions = positions_at(corpus, document_rows, [row.offset or 0 for row in rows])
    places = list(map(Place, document_rows, positions.tolist()))
    at = labels.numbers_at(places)
    numbers = {row: at[place] for row, place in zip(rows, places, strict=True) if place in at}
    anchors = anchors_of(corpus, subject.uses[pl.Series(numbers.values(), dtype=pl.UInt32)])
    return {
        row: labels.anchors.get(number, anchor)
        for (row, number), anchor in zip(numbers.items(), anchors, strict=True)
        if anchor.offset == row.offset
    }


def _entries(
    labels: Labels, rows: list[Row], anchors: list[Anchor | None], coder: str | None
) -> tuple[list[Entry], list[Row]]:
    """An entry for each use and coder, and the rows that were left out because they disagree."""
    senses = _usual_spellings([editing.sense_meant(labels, x.sense) for x in rows if x.sense])
    coders = _usual_spellings([labels.history.coder_called(coder or x.coder) for x in rows])
    gathered = defaultdict(list)
    for row, anchor in zip(rows, anchors, strict=True):
        if anchor:
            gathered[anchor, coders[sense_key(coder or row.coder or "")]].append(row)

    entries, contradicted = [], []
    for (anchor, who), same in gathered.items():
        meant = {senses[sense_key(editing.sense_meant(labels, x.sense))] for x in same if x.sense}
        if len(meant) > 1:
            contradicted += same
            continue
        notes = "; ".join(dict.fromkeys(row.note for row in same if row.note))
        entries.append(Entry(anchor, who, next(iter(meant), None), notes or None))
    return entries, contradicted


def _usual_spellings(names: list[str]) -> dict[str, str]:
    """The commonest spelling of each name, by its `sense_key`."""
    found: dict[str, str] = {}
    for name, _ in Counter(names).most_common():
        found.setdefault(sense_key(name), name)
    return found


def _warn_of(name: Text, rows: list[Row], reason: str) -> None:
    places = listing(row.place for row in rows).replace('"', "")
    warn(
        Message(f"Left out {counted(len(rows), 'row')} of ", name, f", since {reason}: {places}."),
        "Correct them and store the sheet again.",
    )


def _nothing_matches(labels: Labels, name: Text, rows: list[Row]) -> NotFoundError:
    """It may be the sheet of another term."""
    subject = labels.subject
    cause = Message(name, f' has no row that is a use of "{subject.name}", so nothing was stored.')
    offsets = {(row.id, row.offset) for row in rows}
    for kind, other in stored_subjects(subject.corpus).values():
        asked = History(changes_to(subject.corpus, kind, other)).asked
        if any((anchor.id, anchor.offset) in offsets for anchor in asked):
            return NotFoundError(cause, advice=f'Its rows were drawn for the {kind} "{other}".')
    return NotFoundError(cause, advice='Leave its columns "id" and "offset" as they were written.')
