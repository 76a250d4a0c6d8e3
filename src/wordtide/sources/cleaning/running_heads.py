"""Printed pages as running text: no heads, no page numbers and no broken words."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from wordtide.private_columns import (
    ANNOTATION,
    FILE,
)
from wordtide.runtime.wording import counted
from wordtide.sources import annotation
from wordtide.sources.archives import limits
from wordtide.sources.problems import ProblemLog

HYPHENS = "-‐‑¬⸗\xad"
# In German "Ein-\nund Ausfuhr", the hyphen stands for the rest of a word.
_BROKEN = re.compile(rf"[{HYPHENS}](?<=[^\W\d].)[ \t]*\n\s{{0,40}}(?!(?:und|oder)\b)(?=(\w))")
_NUMBER = re.compile(r"\d+|^\W{0,3}[ivxl]{1,7}\b|\b[ivxl]{1,7}\W{0,3}$")
_PAGE = re.compile(r"(.*?)(?:[-_ ]?(?:page|seq|p)[-_ ]?)?(?<!\d)\d+\D*")
_NEARBY = 6  # Pages either way. A chapter's head need not recur beyond its chapter.
_MOST_HEAD_LINES = 3


def unbroken(text: str) -> str:
    """The text with each word whole that a hyphen divides at the end of a line."""
    return _BROKEN.sub(lambda match: "" if match[1].islower() else match[0], text)


def joined(pages: Sequence[str]) -> str:
    """Pages as one text, with a word whole that runs from one to the next."""
    pieces = [""]
    for page in filter(None, map(str.strip, pages)):
        last = pieces.pop()
        pieces += [last[:-2], unbroken(f"{last[-2:]}\n\n{page[:5]}") + page[5:]]
    return "".join(pieces).strip()


def without_heads(pages: Sequence[str]) -> tuple[list[str], Counter[str]]:
    """The pages without the lines that recur at their top or foot, and those lines."""
    # A page that was scanned twice would otherwise seem to be nothing but heads.
    forms = [" ".join(page.split()) or number for number, page in enumerate(pages)]
    distinct = dict(zip(forms, pages, strict=True))
    bodies, heads = _without_heads(list(distinct.values()))
    by_form = dict(zip(distinct, bodies, strict=True))
    return [by_form[form] for form in forms], heads


def _without_heads(pages: Sequence[str]) -> tuple[list[str], Counter[str]]:
    lines = [page.strip().split("\n") for page in pages]
    # A speaker's name in a play may open many pages, but is commoner within them.
    within = Counter(
        _form(line) for page in lines for line in page[_MOST_HEAD_LINES:-_MOST_HEAD_LINES]
    )
    needed = 3 if len(pages) > 5 else 2
    heads: Counter[str] = Counter()
    several = [len(page) > 1 for page in lines]  # A page's only line is its text.
    top, foot = 0, -1
    for _, edge in itertools.product(range(_MOST_HEAD_LINES), (top, foot)):
        forms = [
            _form(page[edge]) if page and has_more else None
            for page, has_more in zip(lines, several, strict=True)
        ]
        counts = Counter(forms)
        offsets = [
            _page_number_offset(page[edge], n) if page else None for n, page in enumerate(lines)
        ]
        for number, (page, form) in enumerate(zip(lines, forms, strict=True)):
            near = slice(max(0, number - _NEARBY), number + _NEARBY + 1)
            alike = [
                offset for f, offset in zip(forms[near], offsets[near], strict=True) if f == form
            ]
            is_counting = offsets[number] is not None and alike.count(offsets[number]) > 1
            if form is None or len(form) > 150 or (len(alike) < needed and not is_counting):
                continue
            if not form or counts[form] > within[form]:
                heads[page.pop(edge).strip()] += 1
                while page and not page[edge].strip():
                    page.pop(edge)
    if not any(lines):  # The pages are all alike.
        return list(pages), Counter()
    return ["\n".join(page) for page in lines], heads


def described(heads: Counter[str]) -> str | None:
    """The heads that were taken out, for a report, unless they were only page numbers."""
    worded = [line for line, _ in heads.most_common() if re.search(r"[^\W\divxl]", line)]
    return f'{counted(heads.total(), "line")}, such as "{worded[0]}"' if worded else None


def _page_number_offset(line: str, page: int) -> int | None:
    """How far a number that begins or ends the line is from the page's place in the file."""
    number = re.search(r"^\d{1,4}\b|\b\d{1,4}$", line.strip()[:200])
    return int(number[0]) - page if number else None


def _form(line: str) -> str:
    """What stays the same from page to page."""
    return re.sub(r"\W+", "", _NUMBER.sub("", line.strip())).lower()


def joined_pages(rows: Iterable[dict[str, Any]], problems: ProblemLog) -> Iterator[dict[str, Any]]:
    """One document for each run of files of one year whose paths differ in their last number."""

    def work(row: dict[str, Any]) -> tuple[str, object]:
        page = _PAGE.fullmatch(row["id"]) if row["id"] == row[FILE] else None
        return (page[1].rstrip("-_ ./") or "pages") if page else row["id"], row.get("year")

    for (name, _), run in itertools.groupby(rows, key=work):
        pages = sorted(run, key=lambda row: (len(row["id"]), row["id"]))
        limits.check_size(sum(len(row["text"]) for row in pages))
        if len(pages) > 1:
            bodies, heads = without_heads([row["text"] for row in pages])
            text = joined(bodies)
            if reason := described(heads):
                problems.record("running heads", name, reason)
            for row in pages:
                problems.supersede(row["id"])
            annotations = [row.get(ANNOTATION) for row in pages]
            if spans := annotation.joined(annotations, [row["text"] for row in pages], text):
                pages[0][ANNOTATION] = spans
            folder, _, title = name.rpartition("/")
            pages[0] |= {"id": name, "title": title, "folder": folder, "text": text}
        yield pages[0]
