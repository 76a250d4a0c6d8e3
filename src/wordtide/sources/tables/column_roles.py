"""Which column of a user's table holds what."""

import re
from collections.abc import Iterable, Mapping, Sequence

import polars as pl

from wordtide.dates import months, years
from wordtide.private_columns import (
    PLACE_IN_TABLE,
    WHY_UNDATED,
    WRITTEN_DATE,
)
from wordtide.runtime.errors import closest
from wordtide.runtime.messages import Message, Option, joined
from wordtide.runtime.wording import bare, listing
from wordtide.sources.archives.limits import UnreadableError
from wordtide.sources.options import ReadOptions
from wordtide.sources.problems import ProblemLog

FILE_NAMES = ("path", "filepath", "file", "filename", "textfile", "fileid")
PLACE = " place"
"""The column in which a reader says where each row is. No cleaned name begins with a space."""
USUAL = {
    "text": "text fulltext content contents body transcript transcription lyrics speech story "
    "speechtext speechcontent utterance tweet tweettext selftext "
    "article document sentence passage context abstract abstractnote message texte texto testo",
    "date": months.DATE_NAMES,
    "author": "author authors author.username authorname creator writer speaker artist "
    "president byline writtenby speakername membername autor auteur autore "
    "redner orateur user.screen_name author.handle screenname username authorid "
    "sender sendername",
    "id": "id docid documentid textid articleid identifier " + " ".join(FILE_NAMES),
    "title": "title headline titel titre título titolo",
    "language": "language lang",
    "folder": "folder",
    "translated": "translated",
}
# Names that are usual only beside certain other columns: those, then the role and the name.
_USUAL_BESIDE = (
    ({"itemtype", "key"}, "id", "key"),  # Zotero
    ({"uri", "recordtext"}, "id", "uri"),  # Bluesky
    ({"did", "commitrecordtext"}, "author", "did"),
    ({"recorddid", "recordrecordtext"}, "author", "record.did"),
    ({"party", "name"}, "author", "name"),  # parliaments
    ({"party", "member"}, "author", "member"),
    ({"who", "name"}, "author", "name"),
    ({"who"}, "author", "who"),
    ({"from", "fromid"}, "author", "from"),  # Telegram
    ({"from", "dateunixtime"}, "author", "from"),
    ({"ts", "user"}, "date", "ts"),  # Slack
    ({"ts", "user"}, "author", "user"),
)
# Objects in a record that describe something else: a quoted post, its writer, a picture.
_OF_ANOTHER = re.compile(
    r"(?:^|\.)(?:embed|(?:quoted|retweeted)\w*|reply|parent|user|author|place|entities)\."
)
RESERVED = {
    "id",
    "title",
    "author",
    "year",
    "date_source",
    "folder",
    "text",
    "language",
    "translated",
    "ebook",
    "slice",
    "tokens",
    "source",
    "origin",
}
_KNOWN = {name for names in USUAL.values() for name in names.split()} | {"label", "event"}


def chosen(options: ReadOptions) -> dict[str, str]:
    """The columns that the user named, by role."""
    named = {
        "text": options.text_column,
        "date": options.date_column,
        "author": options.author_column,
        "id": options.id_column,
    }
    return {role: name for role, name in named.items() if name}


def likely_names(options: ReadOptions) -> set[str]:
    """The bare names by which a header row is recognised."""
    return _KNOWN | {bare(name) for name in chosen(options).values()}


def find(columns: Sequence[str], wanted: Iterable[str], near: str | None = None) -> str | None:
    """The column that has the first of the wanted names, however it is spelt.

    "meta.year", from nested JSON, is a year if nothing else is. The shallowest such column is
    taken. `near` asks for one that describes the text in that column: best, one beside it.
    """
    names = list(wanted)
    by_whole_name = {bare(column): column for column in reversed(columns)}
    by_whole_name |= {bare(name): name for name in names if name in columns}

    nested = [c for c in columns if "." in c and (near is None or not _OF_ANOTHER.search(c))]
    nested.sort(key=lambda column: -column.count("."))  # In a dict, the last one wins.
    parent = (near or "").rpartition(".")[0]
    beside = [column for column in nested if column.rpartition(".")[0] == parent]

    for known in (by_whole_name, _by_last_part(beside), _by_last_part(nested)):
        for name in names:
            if column := known.get(bare(name)):
                return column
    return None


def _by_last_part(columns: Iterable[str]) -> dict[str, str]:
    return {bare(column.rpartition(".")[2]): column for column in columns}


def _find_each(columns: Sequence[str], wanted: Mapping[str, list[str]]) -> dict[str, str]:
    """The column for each role that has one of its wanted names."""
    found = {role: find(columns, names) for role, names in wanted.items()}
    return {role: column for role, column in found.items() if column}


def roles(columns: Sequence[str], options: ReadOptions) -> dict[str, str]:
    """The column for each role: the one that the user named, else one with a usual name."""
    found = _find_each(columns, {role: [name] for role, name in chosen(options).items()})
    keys = set(map(bare, columns))
    for role, usual in USUAL.items():
        names = usual.split() + [
            n for others, r, n in _USUAL_BESIDE if r == role and others <= keys
        ]
        if {"speakername", "subcorpus"} <= keys:  # In ParlaMint, the body is a parliament's house.
            names = [name for name in names if name != "body"]
        free = [column for column in columns if column not in found.values()]
        column = None if role in found else find(free, names, near=found.get("text", ""))
        if column:
            found[role] = column
    return found


def exact_roles(columns: Sequence[str]) -> dict[str, str]:
    """The roles of columns that correct ours, for which a usual name is not enough."""
    wanted = {role: [role] for role in ("author", "title", "folder", "language", "translated")}
    wanted["date"] = ["year", "date"]
    return _find_each(columns, wanted)


def placed(table: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
    """A table's own columns, and where in its file each row is, if that is known."""
    if PLACE not in table.columns:
        return table, pl.Series(PLACE_IN_TABLE, [None] * table.height, pl.String)
    return table.drop(PLACE), table[PLACE].alias(PLACE_IN_TABLE)


def unreserved(name: str) -> str:
    """A name for a user's column that is none of ours. Polars reads "*" as a pattern."""
    return (
        f"user_{name.lstrip('_')}" if name in RESERVED or re.match(r"_|\*$|\^.*\$$", name) else name
    )


def described(found: dict[str, str]) -> tuple[str, Message]:
    """Which columns were taken, for the user to check, and advice on those that lack."""
    roles = ("text", "date", "author", "id")
    parts = [f'{role} from "{found[role][:40]}"' for role in roles if role in found]
    lacking = [role for role in ("date", "author") if role not in found]
    parts += [f"no {role}" for role in lacking]
    advice = joined(" ", [Message(Option(f"{role}_column"), " names one.") for role in lacking])
    return f"Columns: {', '.join(parts)}.", advice


def missing(role: str, columns: Sequence[str], name: str | None = None) -> UnreadableError:
    """The error for a table that lacks the column for a role."""
    lack = f'no column "{name}".{closest(name, columns)}' if name else f"no {role} column."
    have = listing((column[:40] for column in columns), most=30) or "missing"
    return UnreadableError(
        f"It has {lack} Its columns are {have}.",
        advice=Message("Name one with ", Option(f"{role}_column"), "."),
        about="reading",
    )


def standardise(
    table: pl.DataFrame, found: dict[str, str], renamed: set[str], problems: ProblemLog
) -> pl.DataFrame:
    """A table of strings under our names, with its date both as written and as a `year`."""
    cells = {
        name: pl.nth(i)
        if name == found.get("text")
        else pl.nth(i).str.strip_chars().replace("", None)
        for i, name in enumerate(table.columns)
    }
    out = {
        WRITTEN_DATE if role == "date" else role: cells[column] for role, column in found.items()
    }
    # A column that merely gives its values to ours, such as "artist", stays for --by.
    replaced = {c for role, c in found.items() if bare(c) == ("year" if role == "date" else role)}
    for column in table.columns:
        if column in replaced or column == found.get("text"):
            continue
        name = unreserved(column)
        if name != column:
            while name in cells or name in out:
                name += "_"
            if column not in renamed:
                renamed.add(column)
                problems.record("renamed column", column, f'the name is reserved; now "{name}"')
        out[name] = cells[column]
    table = table.select(cell.alias(name) for name, cell in out.items())
    if "date" not in found:
        return table
    year, doubt = years.of_column(table[WRITTEN_DATE])
    doubt = doubt + "; write that date, or AD before a year"
    sure_date = pl.when(doubt.is_null()).then(WRITTEN_DATE)
    table = table.with_columns(sure_date.alias(WRITTEN_DATE), doubt.alias(WHY_UNDATED))
    source = pl.when(pl.col("year").is_not_null()).then(pl.lit("metadata"))
    return table.with_columns(year).with_columns(date_source=source)
