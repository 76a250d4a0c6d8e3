"""What the formats with a token on each line share."""

import re

from wordtide.sources.archives.walking import File
from wordtide.sources.file_access import ReaderContext

_NO_LEMMA = r"(?:_|<unknown>|@card@|@ord@)?(?:\t|$)"
_COMPOUND = re.compile(r"[^\W\d][-./_&][^\W\d]")


def column(lines: str, before: str, lemma_offset: int = 0) -> list[str]:
    """What follows `before` on each line or, if it is there, the cell so many places further."""
    further = rf"(?:(?:[^\t\n]*\t){{{lemma_offset}}}(?!{_NO_LEMMA}))?" if lemma_offset else ""
    return re.findall(rf"(?m)^{before}{further}([^\t\n]+)", lines)


def note_compounds(text: str, file: File, context: ReaderContext) -> None:
    """Say, once for a source, that some of its tokens are more than one word."""
    if context.options.tokenized or "compounds" in context.remembered:
        return
    if found := _COMPOUND.search(text):
        start = max(text.rfind(space, 0, found.start()) for space in " \n") + 1
        token = text[start : start + 80].split()[0]
        context.remembered["compounds"] = token
        context.record("divided tokens", file.id, f'such as "{token}"')
