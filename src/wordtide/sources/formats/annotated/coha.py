"""COHA, COCA, NOW and their family: the text form, and the one with lemmas and tags."""

import re
from collections.abc import Iterator

from wordtide.sources.archives.walking import File
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.formats.annotated import token_lines

_MARK = r"((?:\d+\t){0,2})(?:@@|##(?=\d{3}))(\d+)\b"
START = re.compile(rf"\s*(?:textID\t.*\n\s*(?:-[-\t]*\n\s*)?)?{_MARK}|(?s:.*?)(?:@ ){{10}}")
_NEW = re.compile(rf"^{_MARK}", re.MULTILINE)
# Ten words in every 200 are withheld, each as "@". "@!" names a speaker.
_BREAK = re.compile(r"(?<!\S)(?:(?:</?[pPhH]>|@|@!\S*)(?:\s+|$))+")


def read(file: File, context: ReaderContext) -> Iterator[Document]:
    """Read each text that an id such as @@1234 begins."""
    for mark, body in context.sections(file, _NEW):
        if not mark and (not body.strip() or body.lstrip().startswith("textID")):
            continue
        is_tagged = body.count("\t", 0, 2000) > body.strip()[:2000].count("\n") + 1
        if is_tagged:
            ids = r"\d+\t" * (mark[1].count("\t") if mark else 0)
            lines = body.partition("\n")[2] if mark else body
            body = " ".join(token_lines.column(lines, ids, 1 if context.options.lemmas else 0))
        text = _BREAK.sub("\n\n", body).replace(" \n", "\n").strip()
        token_lines.note_compounds(text, file, context)
        yield Document(text, id=mark[2] if mark else None, is_whole=True, has_lemmas=is_tagged)
