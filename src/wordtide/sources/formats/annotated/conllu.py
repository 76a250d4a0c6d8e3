"""CoNLL-U, the format of Universal Dependencies and of most parsers."""

import re
from collections.abc import Iterator

from wordtide.sources.annotation import NEXT_PART
from wordtide.sources.archives.limits import UnreadableError
from wordtide.sources.archives.walking import File
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.formats.annotated import marked_words, token_lines
from wordtide.sources.formats.annotated.marked_words import NO_SPACE
from wordtide.sources.formats.annotated.token_lines import SENTENCE_END, Columns

START = re.compile(r"(?:#.*\n|\n)*1(?:-\d+)?(?:\t[^\t\n]+){9}\n")
_NEW = re.compile(r"^# ?newdoc\b(?: id ?= ?(.*))?", re.MULTILINE)
_FACT = re.compile(r"^# ?(?:meta::|newdoc )?([\w.]{1,40}) ?= ?(.*)", re.MULTILINE)
_OF_A_SENTENCE = re.compile(r"text|sent|s_|newpar|global|translit|parallel|transition|id$")
# The words that a range such as 5-6 is made of follow it, up to the one with its last number.
_RANGE = re.compile(r"^\d+-(\d+)\t([^\t\n]*)(.*)\n((?:\d.*\n){0,20}?\1\t.*)", re.MULTILINE)
_WORD = re.compile(r"^\d+\t([^\t\n]*)" + r"(?:\t([^\t\n]*))?" * 3, re.MULTILINE)
_NO_SPACE_AFTER = re.compile(r"(?<=[\t|])SpaceAfter=No\b.*")
_EMPTY_NODE = re.compile(r"^\d+\.\d+\t.*\n", re.MULTILINE)  # a word that is only understood
_STRAY_LINE = re.compile(r"^(?!#|\d[\d.-]{0,20}\t)[^\S\n]{0,40}(\S.{0,40})", re.MULTILINE)
_DECLARATION = re.compile(r"# ?global\.columns ?= ?(.*)")  # the first line of CoNLL-U Plus
_FIRST_COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS"]
_COLUMNS = Columns(lemma=1, pos=2, tag=3)


def read(file: File, context: ReaderContext) -> Iterator[Document]:
    """Read a document for each `newdoc`: its tokens as written, with their words' annotation."""
    for mark, body in context.sections(file, _NEW):
        _check_columns(body)
        lines = _EMPTY_NODE.sub("", marked_words.without_marks(body))
        lines = _RANGE.sub(_contraction, lines)
        lines = _NO_SPACE_AFTER.sub(f"\n0\t{NO_SPACE}", lines)
        lines = lines.replace("\n\n", f"\n0\t{SENTENCE_END}\n")
        text = token_lines.running_text(lines, r"\d+\t", _COLUMNS)
        if not text and re.search(r"(?m)^[^#\s]", body):
            raise UnreadableError(
                "It is not CoNLL-U.", advice="If a word begins each line, name it .vrt."
            )
        stray = _STRAY_LINE.search(body)
        if stray and context.remembered.get("stray line in") != file.id:
            context.remembered["stray line in"] = file.id
            context.record("part unread", file.id, f'a line has no word\'s number: "{stray[1]}"')
        if text or mark:
            head = body.partition("\n1")[0]
            facts = {k: v for k, v in _FACT.findall(head) if not _OF_A_SENTENCE.match(k)}
            document = Document(text, id=mark[1] if mark else None, facts=facts, is_whole=True)
            yield token_lines.finished(document, file, context)


def _check_columns(body: str) -> None:
    """CoNLL-U Plus may have any columns, and we would take them for lemmas and tags."""
    declared = _DECLARATION.match(body)
    names = declared[1].split()[: len(_FIRST_COLUMNS)] if declared else []
    if names != _FIRST_COLUMNS[: len(names)]:
        raise UnreadableError(
            f"Its columns begin {' '.join(names)}.",
            advice=f"Export it as plain CoNLL-U, which begins {' '.join(_FIRST_COLUMNS)}.",
        )


def _contraction(found: re.Match[str]) -> str:
    """A range and its words as the line of one token, whose cells have a part for each word."""
    _, form, other_cells, word_lines = found.groups()
    forms, lemmas, classes, tags = zip(*_WORD.findall(word_lines), strict=True)
    known = [own if lemma in ("", "_") else lemma for own, lemma in zip(forms, lemmas, strict=True)]
    cells = [NEXT_PART.join(parts) for parts in (known, classes, tags)]
    return "\t".join(["0", form, *cells, other_cells])
