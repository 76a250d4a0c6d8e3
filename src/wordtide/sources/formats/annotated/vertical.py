"""Vertical files, as the Corpus Workbench, Sketch Engine and Korp take them."""

import itertools
import re
from collections.abc import Iterator

from wordtide.runtime.notes_and_progress import note
from wordtide.sources.annotation import NEXT_PART
from wordtide.sources.archives.walking import File
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.formats import markup
from wordtide.sources.formats.annotated import marked_words, token_lines, vertical_columns
from wordtide.sources.formats.annotated.marked_words import NO_SPACE
from wordtide.sources.formats.annotated.token_lines import SENTENCE_END
from wordtide.sources.formats.annotated.vertical_columns import Layout

START = re.compile(r"\s*(?:<.*> ?\n+)+(?:[^\s<]+\t\S.*\n+(?:<.*> ?\n+)*){2}")
_UNIT = re.compile(
    r"^ {0,40}<(/?)(corpus|file|session|doc|document|text|article|story|letter|speech|post"
    r"|u(?= [^\n]{0,500}who=)|(?<=/)u)(?=[ >])(.*)",
    re.MULTILINE,
)
_ATTRIBUTE = re.compile(r"""\s([\w.:-]{1,60})=(?:"([^"]*)"|'([^']*)')""")
_TAG = re.compile(r"^<[^\t\n]+>$", re.MULTILINE)
_REMARK = re.compile(r"^<note\b[^\n]*[^/\n]>\n(?:[^<\n].*\n|<g/>\n){0,200}</note>$", re.MULTILINE)
_SAMPLE = 200_000  # characters from which the columns are worked out


def read(file: File, context: ReaderContext) -> Iterator[Document]:
    """Read each text or speech, with its attributes and those of the elements around it."""
    sections = ((mark, _trimmed(body)) for mark, body in context.sections(file, _UNIT))
    first, size = [], 0
    for section in sections:
        first.append(section)
        size += len(section[1])
        if size > _SAMPLE:
            break
    layout = vertical_columns.layout_of("".join(body for _, body in first)[:_SAMPLE])
    if context.options.keep_annotation and context.remembered.get("layout") != layout.columns:
        context.remembered["layout"] = layout.columns
        note(vertical_columns.described(layout, file.id))

    around: dict[str, dict[str, str]] = {}
    for mark, body in itertools.chain(first, sections):
        if mark:
            around.pop(mark[2], None)
            if not mark[1]:
                found = _ATTRIBUTE.findall(mark[3])
                around[mark[2]] = {name: markup.unescaped(a or b) for name, a, b in found}
        text = _text(body, layout)
        if not text.strip(f"{NO_SPACE} \n"):
            continue
        facts = {name: value for given in around.values() for name, value in given.items()}
        own = next(reversed(around.values()), {}).get("id")
        facts.pop("id", None)
        document = Document(text, id=own, facts=facts, is_whole=True)
        yield token_lines.finished(document, file, context)


def _trimmed(body: str) -> str:
    """Spaces around a line mean nothing, and would make a word of a tag."""
    return "\n".join(map(str.strip, body.split("\n"), itertools.repeat(" ")))


def _text(body: str, layout: Layout) -> str:
    lines = _REMARK.sub("", marked_words.without_marks(body))
    lines = re.sub(r"(?m)^</(?:s|p|sentence)>$", SENTENCE_END, lines)
    lines = _TAG.sub("", re.sub(r"(?m)(?<=\n)<g ?/>$", NO_SPACE, lines))
    if layout.columns.pos:
        # ParlaMint gives a contraction several values in each cell, as in ADP|DET.
        several = rf"(?m)^(?:[^\t\n]*\t){{{layout.columns.pos}}}[A-Z]+\|[A-Z].*"
        lines = re.sub(several, _contraction, lines)
    if layout.has_sets:
        lines = re.sub(r"\t\|(?:([^|\t\n]*)\|[^\t\n]*)?", r"\t\1", lines)
    text = token_lines.running_text(lines, "", layout.columns)
    if layout.has_lempos:
        text = marked_words.with_lemmas_cut(text, "-[a-z]")
    return markup.unescaped(text).strip()


def _contraction(line: re.Match[str]) -> str:
    form, tab, cells = line[0].partition("\t")
    return form + tab + cells.replace("|", NEXT_PART)
