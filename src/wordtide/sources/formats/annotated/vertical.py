"""Vertical files, as the Corpus Workbench, Sketch Engine and Korp take them."""

import html
import re
from collections.abc import Iterator

from wordtide.sources.archives.walking import File
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.formats.annotated import token_lines

START = re.compile(r"\s*(?:<.*>\n+)+(?:[^\s<]+\t\S.*\n+(?:<.*>\n+)*){2}")
_UNIT = re.compile(
    r"^<(/?)(corpus|file|session|doc|document|text|article|speech|post"
    r"|u(?= [^\n]{0,500}who=)|(?<=/)u)(?=[ >])(.*)",
    re.MULTILINE,
)
_ATTRIBUTE = re.compile(r"""\s([\w.:-]{1,60})=(?:"([^"]*)"|'([^']*)')""")
_TAG = re.compile(r"^<[^\t\n]+>$", re.MULTILINE)
_REMARK = re.compile(r"^<note\b[^\n]*[^/\n]>\n(?:[^<\n].*\n|<g/>\n){0,200}</note>$", re.MULTILINE)


def read(file: File, context: ReaderContext) -> Iterator[Document]:
    """Read each text or speech, with its attributes and those of the elements around it."""
    around: dict[str, dict[str, str]] = {}
    lemma_column, tag_pattern = 0, ""
    for mark, body in context.sections(file, _UNIT):
        if mark:
            around.pop(mark[2], None)
            if not mark[1]:
                found = _ATTRIBUTE.findall(mark[3])
                around[mark[2]] = {name: html.unescape(a or b) for name, a, b in found}
        lines = _TAG.sub("", re.sub(r"(?m)^</(?:s|p|sentence)>$", "\0", _REMARK.sub("", body)))
        if not lines.strip("\0\n "):
            continue
        if context.options.lemmas and not lemma_column:
            lemma_column, tag_pattern = _lemma_column(lines)
        text = "\n".join(token_lines.column(lines, "", lemma_column))
        text = re.sub(tag_pattern, "", text) if tag_pattern else text
        text = html.unescape(re.sub(r" ?\0[\0 ]*", "\n", text.replace("\n", " "))).strip()
        facts = {name: value for given in around.values() for name, value in given.items()}
        own = next(reversed(around.values()), {}).get("id")
        facts.pop("id", None)
        token_lines.note_compounds(text, file, context)
        yield Document(text, id=own, facts=facts, is_whole=True, has_lemmas=bool(lemma_column))


def _lemma_column(lines: str) -> tuple[int, str]:
    """No rule says which column has the lemmas: they begin as the words do, and vary least.

    Also gives a pattern for the part of speech that Sketch Engine adds to them, as in "boat-n".
    """
    rows = [line.split("\t") for line in lines[:50_000].lower().split("\n") if line[:1].isalpha()]
    likely = {}
    for place in range(1, min(20, max(map(len, rows), default=0))):
        cells = [row[place] if place < len(row) else "" for row in rows]
        alike = sum(cell[:2] == row[0][:2] for cell, row in zip(cells, rows, strict=True))
        if 2 * alike >= len(rows):
            same = sum(cell == row[0] for cell, row in zip(cells, rows, strict=True))
            is_tagged = 2 * sum(cell[-2:-1] == "-" for cell in cells) > len(cells)
            likely[place] = (len(set(cells)), same, is_tagged)
    best = min(likely, key=likely.__getitem__, default=0)
    return best, r"(?m)-[a-z]$" if best and likely[best][2] else ""
