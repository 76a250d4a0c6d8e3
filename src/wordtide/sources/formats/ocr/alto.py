"""ALTO, in which libraries publish the OCR of a page."""

import itertools
from collections.abc import Iterator
from typing import Any

from wordtide.sources.archives.walking import File
from wordtide.sources.cleaning import running_heads
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.formats import markup

_MARGINS = ("{*}TopMargin", "{*}BottomMargin")


def read(root: Any, file: File, context: ReaderContext) -> Iterator[Document]:
    """Read the words in their order, each once, without those above and below the print space."""
    pages = []
    for page in root.findall("{*}Layout/{*}Page") or [root]:
        blocks = [b for b in page.iter("{*}TextBlock") if len(b)]
        printed = [b for b in blocks if next(b.iterancestors(*_MARGINS), None) is None]
        pages.append(running_heads.unbroken("\n\n".join(_blocks(printed or blocks))))
    text = running_heads.joined(running_heads.without_heads(pages)[0])
    yield Document(text, is_whole=True, is_scan=True)


def _blocks(blocks: list[Any]) -> Iterator[str]:
    lines = [
        [list(line.iterchildren("{*}String", "{*}HYP")) for line in b.iterfind("{*}TextLine")]
        for b in blocks
    ]
    words = [w for block in lines for line in block for w in line if markup.name_of(w) == "string"]
    # A part whose partner is on another page stays as printed, to be joined with that page.
    whole = {
        first: second
        for first, second in itertools.pairwise(words)
        if first.get("SUBS_TYPE") == "HypPart1" and second.get("SUBS_TYPE") == "HypPart2"
    }
    given = dict.fromkeys(whole.values(), "")
    for first, second in whole.items():
        parts = first.get("CONTENT", "").rstrip(running_heads.HYPHENS) + second.get("CONTENT", "")
        given[first] = first.get("SUBS_CONTENT") or parts
    for block in lines:
        yield "\n".join(filter(None, (_line(line, given) for line in block)))


def _line(line: list[Any], given: dict[Any, str]) -> str:
    words = [word for word in line if markup.name_of(word) == "string"]
    text = " ".join(filter(None, (given.get(w, w.get("CONTENT")) for w in words)))
    if not text or words[-1] in given:
        return text
    is_broken = line[-1] is not words[-1] or words[-1].get("SUBS_TYPE") == "HypPart1"
    return f"{text.rstrip(running_heads.HYPHENS)}-" if is_broken else text
