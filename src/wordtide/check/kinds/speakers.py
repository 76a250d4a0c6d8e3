"""Speakers' labels in plays, interviews and debates, and the stage directions that go with them."""

from collections.abc import Iterator

import polars as pl

from wordtide.check.finding import TIME, Finding, any_of, by_lines, literal
from wordtide.check.sample import Sample
from wordtide.runtime.wording import listing

_CAPITALISED = r"\p{Lu}[\p{L}.'’-]*"
_NAME = rf"{_CAPITALISED}(?:,? (?:{_CAPITALISED}|and|of|de|von|&|#?\d+)){{0,4}}"
_BARE_NAME = r"\p{Lu}[\p{L}'’]+(?: (?:\p{Lu}[\p{L}'’]*|of|de|von)){0,3}"
_IN_CAPITALS = r"(?:\p{Lu}{2,3}\. )?\p{Lu}[\p{Lu}'’-]+(?: [\p{Lu}'’-]+){0,3}"
_MANNER = r"(?: ?[(\[][^()\[\]\n]*[)\]])?"  # as in "Ross (laughing):"
_STAMP = rf"[\[(]?(?:오전 |오후 )?{TIME}[\])]?"
# In chats and recordings, a time stands before the name or after it.
_TIMED_LABELS = [
    rf"^{_STAMP}[ \t]+(?:<[^<>\n]{{1,30}}>|[^:：\t\n]{{1,50}}[:：\t])",
    rf"^{_NAME}(?:  +|\t){_STAMP}[ \t]*$",  # With one space, it may be "John 3:16".
    rf"^\[[^\]\n]{{1,30}}\] {_STAMP}",
]
_LABELS = [
    rf"^[ \t*_]*{_NAME}{_MANNER}[*_ ]*:",
    rf"^[ \t*_]*{_IN_CAPITALS}{_MANNER}[*_]*\.",
    rf"^[ \t]*{_BARE_NAME}[ \t]*$",
    r"^[ \t]*_\p{Lu}[\p{L}. ]*(?:\._|_\.)",
    r"^[ \t]*<[\w|-]+> ",
    r"^[ \t]*\p{Lo}{1,6}：",
]
_DIRECTIONS = [
    r"\[[^\[\]]*\]",
    r"\([^()]*\)",
    r"^[ \t]*(?:Enter|Re-enter|Exit|Exeunt|ACT|SCENE|Scene)(?:[ .:].*)?$",
]
_NO_SPEAKER = r"(?i)^\W*(?:[IVXLC]+|mrs?|dr|st|chapter|section|art|sec|article|exit|exeunt)\W*$"
_MOST_NAMES = 60
_LEAST_TURNS = 6  # in a document
_LEAST_SHARE = 0.08  # of its lines
_LEAST_SHARE_WITH_COLONS = 0.02  # which headings lack, and the long speeches of a debate have


def find(sample: Sample) -> Iterator[Finding]:
    turns = {pattern: _timed_turns(sample.lines, pattern) for pattern in _TIMED_LABELS}
    if timed := [pattern for pattern, own in turns.items() if len(own)]:
        sample = sample.without(any_of(timed))  # or their brackets would pass for directions
    turns |= {pattern: _turns(sample.lines, pattern) for pattern in _LABELS}
    every = pl.concat(turns.values())
    if every.is_empty():
        return
    labels = [
        _narrowed(pattern, sample, own)
        for pattern, own in turns.items()
        if len(own) >= 0.02 * len(every)
    ]
    directions = [pattern for pattern in _DIRECTIONS if _are_directions(sample, pattern, every)]
    names = listing(_commonest(every["name"])[:2])
    description = f"Speakers' labels, such as {names}, are counted as words."
    if directions:
        description += " So are stage directions."
    yield Finding("speakers", description, patterns=labels + directions)


def _commonest(texts: pl.Series) -> list[str]:
    counts = texts.alias("text").value_counts().sort("count", "text", descending=[True, False])
    return counts["text"].to_list()


def _narrowed(pattern: str, sample: Sample, turns: pl.DataFrame) -> str:
    """The pattern, or the labels themselves if it would take much from the other texts."""
    if pattern in _TIMED_LABELS:
        return pattern
    others = sample.lines.join(turns, on="id", how="anti")["line"]
    if others.str.head(120).str.contains(pattern).sum() <= 0.2 * len(turns):
        return pattern
    labels = _commonest(turns["label"].str.strip_chars())[:_MOST_NAMES]
    end = r"[ \t]*$" if pattern.endswith("$") else ""
    return rf"^[ \t]*{any_of(map(literal, labels))}{end}"


def _turns(lines: pl.DataFrame, pattern: str) -> pl.DataFrame:
    """The `id`, `label` and `name` of each label, in the texts in which a few names take turns."""
    name = pl.col("name")
    least = _LEAST_SHARE_WITH_COLONS if pattern.endswith(":") else _LEAST_SHARE
    label = pl.col("line").str.head(120).str.extract(pattern, 0)
    named = lines.select("id", label=label, name=label, lines=pl.len().over("id")).drop_nulls()
    named = named.with_columns(name.str.replace(r"[(\[].*", "").str.strip_chars(" \t*_:.：<>"))
    named = named.filter(~name.str.contains(_NO_SPEAKER))
    recurring = named.with_columns(labels=pl.len().over("id")).filter(
        pl.len().over("id", name) >= 3
    )
    documents = recurring.group_by("id").agg(
        takes_turns=((name != name.shift()).sum() >= _LEAST_TURNS - 1)
        & ((name != name.shift()).mean() > 0.5)
        & (pl.len() >= least * pl.col("lines").first())
        & (pl.len() >= 0.5 * pl.col("labels").first())
    )
    dialogues = documents.filter("takes_turns")
    return recurring.join(dialogues, on="id", how="semi").select("id", "label", "name")


def _timed_turns(lines: pl.DataFrame, pattern: str) -> pl.DataFrame:
    """Like `_turns`. A time makes a label surer, so the turns of all the texts count together."""
    label = pl.col("line").str.head(120).str.extract(pattern, 0)
    name = label.str.replace(_STAMP, "").str.strip_chars(" \t[]<>:：")
    named = lines.select("id", label=label, name=name, lines=pl.len().over("id")).drop_nulls()
    named = named.filter(pl.len().over("id") >= _LEAST_SHARE_WITH_COLONS * pl.col("lines"))
    recurring = named.filter(pl.len().over("name") >= 3).drop("lines")
    takes_turns = (recurring["name"] != recurring["name"].shift()).sum() >= _LEAST_TURNS - 1
    return recurring if takes_turns and 2 * len(recurring) >= len(named) else recurring.clear()


def _are_directions(sample: Sample, pattern: str, turns: pl.DataFrame) -> bool:
    """Whether it is common in the dialogues, and so rare elsewhere that no prose would be lost."""
    times = pl.col("text").str.count_matches(by_lines(pattern))
    counts = sample.excerpts.select("id", times=times)
    in_dialogues = counts.join(turns, on="id", how="semi")["times"].sum()
    # Speakers have parentheses of their own, but fewer.
    least = 0.1 if pattern.startswith(r"\(") else 0.01
    return in_dialogues >= max(2, least * len(turns), 0.8 * int(counts["times"].sum()))
