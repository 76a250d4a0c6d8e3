"""COHA, COCA, NOW and their family: the text form, and the one with lemmas and tags."""

import re
from collections.abc import Iterator

from wordtide.sources.archives.walking import File
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.formats.annotated import marked_words, token_lines
from wordtide.sources.formats.annotated.token_lines import Columns

_MARK = r"((?:\d+\t){0,2})(?:@@|##(?=\d{3}))(\d+)\b"
START = re.compile(rf"\s*(?:textID\t.*\n\s*(?:-[-\t]*\n\s*)?)?{_MARK}|(?s:.*?)(?:@ ){{10}}")
_NEW = re.compile(rf"^{_MARK}", re.MULTILINE)
# Ten words in every 200 are withheld, each as "@". "@!" names a speaker.
_NO_WORD = r"</?[pPhH]>|@|@![^\s\0-\7]*"
_BREAK = re.compile(rf"(?<!\S)(?:(?:{_NO_WORD})(?:\s+|$))+")


def read(file: File, context: ReaderContext) -> Iterator[Document]:
    """Read each text that an id such as @@1234 begins."""
    for mark, body in context.sections(file, _NEW):
        if not mark and (not body.strip() or body.lstrip().startswith("textID")):
            continue
        body = marked_words.without_marks(body)
        is_tagged = body.count("\t", 0, 2000) > body.strip()[:2000].count("\n") + 1
        if is_tagged:
            ids = r"\d+\t" * (mark[1].count("\t") if mark else 0)
            lines = body.partition("\n")[2] if mark else body
            words = token_lines.running_text(lines, ids, Columns(lemma=1, tag=2))
            body = marked_words.unmarked(words, _NO_WORD)
        text = _BREAK.sub("\n\n", body).replace(" \n", "\n").strip()
        document = Document(text, id=mark[2] if mark else None, is_whole=True)
        yield token_lines.finished(document, file, context)
