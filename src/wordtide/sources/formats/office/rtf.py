"""Rich Text Format."""

import re
from collections.abc import Iterator

from wordtide.sources.archives import limits
from wordtide.sources.archives.limits import UnreadableError
from wordtide.sources.archives.walking import File
from wordtide.sources.decoding import decode
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.formats.office.docx import UNREAD_NOTES

START = re.compile(r"\s*\{\\rtf")
_FONT = re.compile(r"(\\f\d{1,9})(?:\\(?!fcharset|f\d)[a-z]+\d* ?){0,9} ?(\\fcharset\d{1,3})")
_DELETED = re.compile(r"\\deleted\b(?:[^{}\\]|\\(?!plain|deleted)[\s\S])*+(?=\})")
_NOTE_NUMBER = re.compile(r"(\\super(?:\\[a-z]+-?\d*){0,9} )(\d+)(?=\})")
_PICTURE = re.compile(r"(?<![0-9a-fA-F])(?:[0-9a-fA-F]{64,}\s*)+")


def read(file: File, context: ReaderContext) -> Iterator[Document]:
    """Read the paragraphs and the cells of tables."""
    from striprtf.striprtf import font_table_group, rtf_to_text

    encoding = context.options.encoding or "cp1252"
    data = file.whole()
    # Letters outside ASCII should be escaped, but programs other than word processors do not.
    source = data.decode("latin-1") if b"\\bin" in data else decode(data, context.options.encoding)
    if not START.match(source):
        raise UnreadableError("It is not RTF.", advice="If it is plain text, name it .txt.")
    # The library's search of a font table can take cubic time, so it gets a regular one.
    if table := font_table_group(source[: limits.MB]):
        fonts = "".join(f"{{{font}{charset} f;}}" for font, charset in _FONT.findall(table))
        default = re.search(r"\\deff(\d{1,9})", source[:1000])  # whose letters it would not use
        first = f"\\f{default[1]} " if default else ""
        source = source.replace(table, f"{{\\fonttbl{fonts}}}{first}", 1)
    # Without this word it gives a link's text alone, and not its target too.
    source = source.replace("{\\field", "{")
    # It would also skip text boxes, join columns, and keep what a tracked change took out.
    source = re.sub(r"(?:\\\*)?\\shp(?:inst)?\b ?", "", source)
    source = re.sub(r"\\(?:cell|nestcell|column|shptxt)\b", r"\\par", source)
    source = _NOTE_NUMBER.sub(r"\1 \2 ", _DELETED.sub("", source))
    if "\\bin" not in source:
        source = _PICTURE.sub("", source)
    if context.options.footnotes:
        source = re.sub(r"(?:\\\*)?\\footnote\b", r"\\tab", source)
    elif "\\footnote" in source:
        context.record("part unread", file.id, UNREAD_NOTES)
    if file.meter:
        limits.check_expansion(file.meter.packed, len(source), limits.RTF_ALLOWANCE)
    text = rtf_to_text(source, encoding, "replace")
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # \u gives halves
    yield Document("\n\n".join(filter(None, map(str.strip, text.split("\n")))))
