"""What the formats with a token on each line share."""

import re

from wordtide.sources.archives.walking import File
from wordtide.sources.file_access import Reading

_NO_LEMMA = r"(?:_|<unknown>|@card@|@ord@)?(?:\t|$)"
_COMPOUND = re.compile(r"[^\W\d][-./_&][^\W\d]")


def column(lines: str, before: str, lemma: int = 0) -> list[str]:
    """What follows `before` on each line or, if it is there, the cell `lemma` places further."""
    further = rf"(?:(?:[^\t\n]*\t){{{lemma:d}}}(?!{_NO_LEMMA}))?" if lemma else ""
    return re.findall(rf"(?m)^{before}{further}([^\t\n]+)", lines)


def note_compounds(text: str, file: File, reading: Reading) -> None:
    """Say, once for a source, that some of its tokens are more than one word."""
    if reading.options.tokenized or "compounds" in reading.kept:
        return
    if found := _COMPOUND.search(text):
        start = max(text.rfind(space, 0, found.start()) for space in " \n") + 1
        reading.kept["compounds"] = token = text[start : start + 80].split()[0]
        reading.record("divided tokens", file.id, f'such as "{token}"')
