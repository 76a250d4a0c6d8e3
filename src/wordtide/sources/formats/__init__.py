"""The formats of texts. A new one is a module here, and a row in FORMATS, DIALECTS or EXPORTS."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from wordtide.sources.archives.walking import File
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.formats import chat, mail, markup, plain, subtitles, tei
from wordtide.sources.formats.annotated import coha, conllu, vertical
from wordtide.sources.formats.news import factiva, nexis
from wordtide.sources.formats.ocr import alto, pagexml
from wordtide.sources.formats.office import docx, odt, pdf, rtf
from wordtide.sources.formats.parliaments import hansard, parlamint
from wordtide.sources.formats.web import epub, webpage

Reader = Callable[[File, ReaderContext], Iterable[Document]]


class Format(NamedTuple):
    read: Reader
    endings: str
    start: re.Pattern[str] | None = None
    """How such a file begins, if it may come under one of the AMBIGUOUS endings."""


class Export(NamedTuple):
    """A layout of many documents in one text."""

    mark: str  # a pattern, which Polars can read too, for a line that every such text has
    split: Callable[[str], list[Document]]


def _xml(file: File, context: ReaderContext) -> Iterator[Document]:
    root = markup.xml_tree(file.whole(), context.options.encoding)
    name = markup.name_of(root)
    if name in _ABOUT_TEXTS:
        context.record("not a document", file.id, _ABOUT_TEXTS[name])
    else:
        is_tei = next(root.iter("{*}teiHeader"), None) is not None
        reader = DIALECTS.get(name, tei.read if is_tei else plain.xml)
        yield from reader(root, file, context)


FORMATS = [
    Format(plain.text, ".txt .text"),
    Format(plain.markdown, ".md .markdown"),
    Format(webpage.read, ".html .htm .xhtml .hocr"),
    Format(_xml, ".xml .tei .alto"),
    Format(epub.read, ".epub"),
    Format(docx.read, ".docx"),
    Format(odt.read, ".odt"),
    Format(rtf.read, ".rtf", rtf.START),
    Format(pdf.read, ".pdf"),
    Format(subtitles.read, ".srt .vtt", subtitles.START),
    Format(mail.mailbox, ".mbox .mbx", mail.START),
    Format(mail.message, ".eml"),
    Format(mail.loose, "", mail.LOOSE),
    Format(conllu.read, ".conllu .conll", conllu.START),
    Format(coha.read, ".wlp", coha.START),
    Format(vertical.read, ".vrt .vert", vertical.START),
    Format(parlamint.lines, "", parlamint.START),
    Format(chat.read, "", chat.START),
]
DIALECTS: dict[str, Callable[[Any, File, ReaderContext], Iterable[Document]]] = {
    "html": webpage.xhtml,
    "alto": alto.read,
    "pcgts": pagexml.read,
    "publicwhip": hansard.public_whip,
    "debates": hansard.public_whip,
    "hansard": hansard.historic,
    "ppsresponse": factiva.xml,
}
"""Kinds of XML, by the name of the root element."""
EXPORTS = [Export(factiva.MARK, factiva.split), Export(nexis.MARK, nexis.split)]
"""Layouts of many documents, which may be saved in any format. Each gives none for other text."""

# Endings that do not tell the format
AMBIGUOUS = ("", ".txt", ".text", ".xml", ".doc", ".dat", ".js")
BY_ENDING = {ending: row.read for row in FORMATS for ending in row.endings.split()}
_ABOUT_TEXTS = {
    "mets": "METS, which describes the pages",
    **dict.fromkeys(("listperson", "listorg", "taxonomy"), "a part of a TEI header"),
}


def by_start(head: str) -> Reader | None:
    """The reader for a file that begins in this way."""
    return next((row.read for row in FORMATS if row.start and row.start.match(head)), None)
