"""One text that is many documents: split by the user's pattern or a known layout, or reported."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from wordtide.runtime.errors import WordtideError
from wordtide.sources.archives import limits
from wordtide.sources.document import Document
from wordtide.sources.formats import EXPORTS
from wordtide.sources.formats.news.articles import date_in

_LOOKED_AT = 100_000  # characters
_NUMBERED = re.compile(r"\W*\w{1,4}[.)]\s*\t")  # a paragraph, as in the records of a debate
_OPENER = re.compile(
    r"\n[ \t]{0,40}(?:(?P<label>Date|Datum|Fecha|Publication date|Published|Byline|Headline|Author"
    r"|Title|Titel|Titre|From|Subject|Source|DATE|BYLINE|HEADLINE|AUTHOR|TITLE|SOURCE) ?: ?\S"
    r"|(?P<mark><(?:doc|DOC|text|article)\b|\*{4} \*|\{\"|(?:Document|Article) (?=\d+ of \d))"
    r"|(?P<rights>©|Copyright \d{4})|(?P<dated>(?=.{0,25}\d{4}).{6,40})(?=\n))"
)


def compiled(pattern: str) -> re.Pattern[str]:
    """The user's --split pattern."""
    try:
        found = re.compile(pattern, re.MULTILINE)
    except (re.error, RecursionError, OverflowError) as error:
        raise WordtideError(
            f'--split "{pattern}" is not a regular expression: {error}.\n'
            "Put a backslash before each of ( ) [ ] * + ? . that is meant as it stands."
        ) from error
    if found.search("\0\0", 1) and found.match("\0"):
        raise WordtideError(
            f'--split "{pattern}" matches everywhere.\n'
            'Give what stands between documents, such as "^=====$" or "^LETTER \\d+".'
        )
    return found


def by_pattern(whole: Document, pattern: re.Pattern[str]) -> Iterator[Document]:
    """A document after each match, and one before the first. Named groups give their columns."""
    marks = list(itertools.islice(pattern.finditer(whole.text), limits.SPLITS + 1))
    limits.check(len(marks), limits.SPLITS, "documents from --split", "Give a rarer pattern.")
    starts = [*(mark.start() for mark in marks), len(whole.text)]
    if (opening := whole.text[: starts[0]].strip()) or not marks:
        yield replace(whole, text=opening, id="0")
    for number, (mark, end) in enumerate(zip(marks, starts[1:], strict=True), 1):
        facts = {name.lower(): value for name, value in mark.groupdict().items() if value}
        text = whole.text[mark.end() : end].strip()
        if not text and end == len(whole.text):
            return  # The pattern is one that ends each document.
        yield replace(
            whole,
            text=text,
            title=facts.pop("title", mark[0][:200] if re.search(r"\w", mark[0]) else whole.title),
            author=facts.pop("author", whole.author),
            date=facts.pop("date", None) or facts.pop("year", whole.date),
            id=facts.pop("id", str(number)),
            facts={**whole.facts, **facts},
        )


def by_layout(text: str) -> list[Document]:
    """The articles of an export, or none."""
    return next(filter(None, (split(text) for split in EXPORTS)), [])


def suspicion(text: str) -> tuple[str, str] | None:
    """The kind of problem and its sign, if a text seems to be a table or many documents."""
    lines = [line for line in text[:20_000].split("\n")[:21] if line.strip()][:20]
    for separator, name in (("\t", "tabs"), ("|", "bars"), (";", "semicolons"), (",", "commas")):
        widths = Counter(line.strip().count(separator) for line in lines)
        width, rows = widths.most_common(1)[0] if lines else (0, 0)
        is_prose = separator in ",;" and any(re.search(r"[,;](?: |$)", line) for line in lines[:1])
        is_prose |= width == 1 and 2 * sum(bool(_NUMBERED.match(x)) for x in lines) >= rows
        if width and rows >= max(3 if width > 1 else 5, 0.8 * len(lines)) and not is_prose:
            return "table as text", f"its first lines have {width + 1} cells between {name}"
    signs: Counter[str] = Counter()
    for found in _OPENER.finditer(f"\n{text[:_LOOKED_AT]}"):
        if found["rights"]:
            signs["are notices of copyright"] += 1
        elif not found["dated"]:
            signs[f'begin with "{(found["mark"] or found["label"] + ":").strip()}"'] += 1
        elif date_in(found["dated"]) and len(found["dated"].split()) < 6:
            signs["are dates"] += 1
    for sign, count in signs.most_common(1):
        if count >= (5 if sign.startswith("are") else 3):
            return "many documents", f"{count:,} lines {sign}. --split divides it."
    return None
