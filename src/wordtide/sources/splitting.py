"""One text that is many documents: split by the user's pattern or a known layout, or reported."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from wordtide.dates.datelines import date_in, own_date
from wordtide.dates.years import with_century
from wordtide.runtime.messages import Message, Option
from wordtide.sources.archives import limits
from wordtide.sources.document import Document
from wordtide.sources.formats import EXPORTS
from wordtide.sources.user_patterns import UserPattern

_LOOKED_AT = 100_000  # characters
_LONGEST_TITLE = 200
_WORDED = re.compile(r"[^\W_]")
_NUMBERED = re.compile(r"\W*\w{1,4}[.)]\s*\t")  # a paragraph, as in the records of a debate
_EXPORT_MARK = "(?m)" + "|".join(f"^(?:{export.mark})$" for export in EXPORTS)
_OPENER = re.compile(
    r"\n[ \t]{0,40}(?:(?P<label>Date|Datum|Fecha|Publication date|Published|Byline|Headline|Author"
    r"|Title|Titel|Titre|From|Subject|Source|DATE|BYLINE|HEADLINE|AUTHOR|TITLE|SOURCE) ?: ?\S"
    r"|(?P<mark><(?:doc|DOC|text|article)\b|\*{4} \*|\{\"|(?:Document|Article) (?=\d+ of \d))"
    r"|(?P<rights>©|Copyright \d{4})"
    r"|(?=.{6,40}+\n)(?P<dated>(?=.{0,25}\d{4}).+))"  # The length is the quicker test.
)


def split_pattern(typed: str) -> UserPattern:
    """The user's pattern for what stands between documents."""
    advice = "Put a backslash before each of ( ) [ ] * + ? . that is meant as it stands."
    pattern = UserPattern("split", typed, advice, multiline=True)
    first = pattern.search("\0")  # No text has this character, so only a catch-all matches it.
    if first and first.start() == 0 and pattern.search("\0\0", start=1):
        advice = 'Give what stands between documents, such as "^=====$" or "^LETTER \\d+".'
        raise pattern.error("matches everywhere.", advice)
    return pattern


def by_pattern(whole: Document, pattern: UserPattern) -> Iterator[Document]:
    """A document after each match, and one before the first. Named groups give their columns."""
    marks = pattern.matches(whole.text, most=limits.SPLITS + 1)
    what = Message("documents from ", Option("split"))
    limits.check(len(marks), limits.SPLITS, what, "Give a rarer pattern.")
    starts = [*(mark.start() for mark in marks), len(whole.text)]
    opening = whole.text[: starts[0]].strip()
    if opening or not marks:
        yield replace(whole, text=opening, id="0")
    for number, (mark, end) in enumerate(zip(marks, starts[1:], strict=True), 1):
        facts = {name.lower(): mark[name] for name in pattern.group_names if mark[name]}
        text = whole.text[mark.end() : end].strip()
        if not text and end == len(whole.text):
            return  # The pattern is one that ends each document.
        yield replace(
            whole,
            text=text,
            title=facts.pop(
                "title", mark[0][:_LONGEST_TITLE] if _WORDED.search(mark[0]) else whole.title
            ),
            author=facts.pop("author", whole.author),
            date=facts.pop("date", None) or facts.pop("year", whole.date),
            id=facts.pop("id", str(number)),
            facts={**whole.facts, **facts},
        )


def with_own_dates(parts: list[Document], whole: Document) -> list[Document]:
    """The parts of a file, dated by their own lines if most have one that gives a date."""
    if any(part.date != whole.date for part in parts):  # The pattern gave the dates.
        return parts
    titles = [part.title if part.title != whole.title else None for part in parts]
    dates = [own_date(f"{t or ''}\n{part.text}") for t, part in zip(titles, parts, strict=True)]
    if 3 * sum(map(bool, dates)) < 2 * (len(parts) - 1) or len(set(filter(None, dates))) < 2:
        return parts
    return [
        replace(part, date=date, title=title or _first_line(part), undated="it has no date line")
        for part, date, title in zip(parts, dates, titles, strict=True)
    ]


def _first_line(part: Document) -> str | None:
    line = part.text.partition("\n")[0]
    return line if len(line) <= _LONGEST_TITLE else part.title


def with_centuries(parts: list[Document]) -> list[Document]:
    """The parts, with 13/03/21 as 13/03/2021."""
    return [replace(part, date=part.date and with_century(part.date)) for part in parts]


def by_layout(text: str) -> list[Document]:
    """The articles of an export, or none."""
    if not pl.Series([text]).str.contains(_EXPORT_MARK).item():  # far quicker than Python's search
        return []
    return next(filter(None, (export.split(text) for export in EXPORTS)), [])


def table_sign(text: str) -> str | None:
    """Why a text seems to be a table, if it does."""
    lines = [line for line in text[:20_000].split("\n")[:21] if line.strip()][:20]
    if not lines:
        return None
    for separator, name in (("\t", "tabs"), ("|", "bars"), (";", "semicolons"), (",", "commas")):
        per_line = Counter(line.strip().count(separator) for line in lines)
        separators, rows = per_line.most_common(1)[0]
        if not separators or rows < max(3 if separators > 1 else 5, 0.8 * len(lines)):
            continue
        is_punctuation = separator in ",;" and re.search(r"[,;](?: |$)", lines[0])
        numbered = sum(1 for line in lines if _NUMBERED.match(line))
        is_numbered_prose = separators == 1 and 2 * numbered >= rows
        if not is_punctuation and not is_numbered_prose:
            return f"its first lines have {separators + 1} cells between {name}"
    return None


def many_documents_sign(text: str) -> Message | None:
    """Why a text seems to be many documents, if it does.

    Every file gets this glance. `check` works out a pattern, but only from a sample of the texts,
    and it takes lines of dates for dividers only where most of the study has them.
    """
    signs: Counter[str] = Counter()
    for found in _OPENER.finditer(f"\n{text[:_LOOKED_AT]}"):
        if found["rights"]:
            signs["are notices of copyright"] += 1
        elif not found["dated"]:
            opening = found["mark"] or found["label"] + ":"
            signs[f'begin with "{opening.strip()}"'] += 1
        elif date_in(found["dated"]) and len(found["dated"].split()) < 6:
            signs["are dates"] += 1
    for sign, count in signs.most_common(1):
        if count >= (5 if sign.startswith("are") else 3):
            return Message(f"{count:,} lines {sign}. ", Option("split"), " divides it.")
    return None
