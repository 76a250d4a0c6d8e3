"""Word's .docx files."""

import io
from collections.abc import Iterator
from functools import partial
from typing import Any

from wordtide.runtime.messages import Message, Option
from wordtide.sources.archives import limits
from wordtide.sources.archives.walking import File
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext

_NOTES = ("word/footnotes.xml", "word/endnotes.xml")
UNREAD_NOTES = Message(
    "its footnotes and endnotes are left out; ", Option("footnotes"), " reads them"
)


def read(file: File, context: ReaderContext) -> Iterator[Document]:
    """Read the paragraphs and tables. The file's author and date are the typist's: not used."""
    import docx
    from docx.oxml.parser import parse_xml

    data = file.whole()
    archive = limits.open_markup_package(data)
    for name in archive.namelist():
        if name.endswith(".xml"):
            limits.check_tags(archive.read(name))
    body = docx.Document(io.BytesIO(data)).element.body
    parts = [body]
    if context.options.footnotes:
        parts += [parse_xml(archive.read(n)) for n in _NOTES if n in archive.namelist()]
    elif body.xpath(".//w:footnoteReference | .//w:endnoteReference"):
        context.record("part unread", file.id, UNREAD_NOTES)
    yield Document("\n\n".join(text for part in parts for text in _paragraphs(part)).strip())


def _paragraphs(part: Any) -> Iterator[str]:
    from docx.oxml.ns import nsmap, qn
    from lxml import etree

    # Runs, since a paragraph's own text lacks tracked insertions. Text boxes are stored twice.
    xpath = partial(etree.XPath, namespaces={"w": nsmap["w"]})
    paragraphs = xpath(".//w:p[not(ancestor::*[local-name()='Fallback'])]")
    runs = xpath(".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::w:rt)]")
    breaks = xpath(".//w:br[@w:type]")
    raised = xpath(".//w:r[w:rPr/w:vertAlign/@w:val='superscript']")
    for mark in breaks(part):  # python-docx gives no text for that of a page or a column
        del mark.attrib[qn("w:type")]
    for run in raised(part):
        if run.text.isdigit():  # the number of a note, and no part of a word
            run.text = f" {run.text} "
    for paragraph in paragraphs(part):
        own = (run for run in runs(paragraph) if next(run.iterancestors(qn("w:p"))) is paragraph)
        yield "".join(run.text for run in own)
