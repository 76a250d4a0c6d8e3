"""OpenDocument text."""

from collections.abc import Iterator
from typing import Any

from wordtide.sources.archives import limits
from wordtide.sources.archives.limits import UnreadableError
from wordtide.sources.archives.walking import File
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.formats import markup
from wordtide.sources.formats.office.docx import UNREAD_NOTES

_HIDDEN = {"tracked-changes", "annotation", "table-of-content", "desc", "title", "binary-data"}
_MARKS = {"s": " ", "tab": " ", "line-break": "\n", "note": ""}


def read(file: File, context: ReaderContext) -> Iterator[Document]:
    """Read the paragraphs and tables. The file's author and date are the typist's: not used."""
    archive = limits.open_markup_package(file.whole())
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise UnreadableError("It needs a password.", advice="Save a copy without one.")
    parts = [markup.xml_tree(archive.read("content.xml")).find("{*}body")]
    notes = list(parts[0].iter("{*}note-body"))
    if context.options.footnotes:
        parts += notes
    elif notes:
        context.record("part unread", file.id, UNREAD_NOTES)
    style = markup.Style(_HIDDEN, _replacement)
    yield Document("\n\n".join(markup.text_of(part, style) for part in parts))


def _replacement(element: Any, name: str) -> str | None:
    """Bookmarks, page breaks and the marks of changes are empty, and may stand inside a word."""
    if name in _MARKS or name == "annotation":
        return _MARKS.get(name, "")
    return "" if not len(element) and not element.text and name not in ("p", "h") else None
