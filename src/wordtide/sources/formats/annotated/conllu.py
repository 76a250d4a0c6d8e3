"""CoNLL-U, the format of Universal Dependencies and of most parsers."""

import re
from collections.abc import Iterator

from wordtide.sources.archives.limits import UnreadableError
from wordtide.sources.archives.walking import File
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.formats.annotated import token_lines

START = re.compile(r"(?:#.*\n|\n)*1(?:-\d+)?(?:\t[^\t\n]+){9}\n")
_NEW = re.compile(r"^# ?newdoc\b(?: id ?= ?(.*))?", re.MULTILINE)
_FACT = re.compile(r"^# ?(?:meta::|newdoc )?([\w.]{1,40}) ?= ?(.*)", re.MULTILINE)
_OF_A_SENTENCE = re.compile(r"text|sent|s_|newpar|global|translit|parallel|transition|id$")
# The words that a range such as 5-6 is made of follow it, up to the one with its last number.
_RANGE = re.compile(r"^\d+-(\d+)(\t.*\n)(?:\d.*\n){0,20}?\1\t.*", re.MULTILINE)


def read(file: File, context: ReaderContext) -> Iterator[Document]:
    """Read a document for each `newdoc`: its tokens as written, or the lemmas of its words."""
    lemmas = context.options.lemmas
    for mark, body in context.sections(file, _NEW):
        lines = body if lemmas else _RANGE.sub(lambda m: m[1] + m[2].rstrip("\n"), body)
        lines = lines.replace("\n\n", "\n0\t\0\n")  # the end of a sentence
        text = " ".join(token_lines.column(lines, r"\d+\t", 1 if lemmas else 0)).replace(
            "\0 ", "\n"
        )
        text = text.replace("\0", "").replace(" \n", "\n").strip()
        if not text and re.search(r"(?m)^[^#\s]", body):
            raise UnreadableError(
                "It is not CoNLL-U.", advice="If a word begins each line, name it .vrt."
            )
        if text or mark:
            head = body.partition("\n1")[0]
            facts = {k: v for k, v in _FACT.findall(head) if not _OF_A_SENTENCE.match(k)}
            token_lines.note_compounds(text, file, context)
            yield Document(
                text, id=mark[1] if mark else None, facts=facts, is_whole=True, has_lemmas=True
            )
