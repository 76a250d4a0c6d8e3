"""Bytes to text."""

import codecs
import io

from wordtide.runtime.errors import WordtideError
from wordtide.sources.archives.limits import UnreadableError

ADVICE = "Name its encoding with --encoding, such as cp1250, cp1251 or shift_jis."
# Pages and mail use larger sets under these names, and browsers read them so.
WIDER = {"gb2312": "gb18030", "shift_jis": "cp932", "iso-8859-1": "cp1252", "windows-874": "cp874"}


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text of a file in UTF-8, UTF-16, cp1252 or the encoding named, with "\\n" line ends."""
    return decoded(data, encoding)[0]


def decoded(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text of a file, and the encoding in which it was read."""
    if encoding:
        check_encoding(encoding)
        try:
            text = data.decode(encoding)
        except UnicodeError as error:
            raise UnreadableError(f"It is not in {encoding}. {ADVICE}") from error
    else:
        import charset_normalizer

        # Only once it has ruled out ASCII does the library settle for clean UTF-8.
        match = charset_normalizer.from_bytes(
            data,
            cp_isolation=["ascii", "utf_8", "utf_16", "cp1252"],
            threshold=1.0,
            preemptive_behaviour=False,
        ).best()
        if match is None:
            raise UnreadableError(f"It is not text in UTF-8, UTF-16 or cp1252. {ADVICE}")
        text, encoding = str(match), match.encoding.replace("ascii", "utf_8")
    lines = io.IncrementalNewlineDecoder(None, translate=True)
    return lines.decode(text.removeprefix("\ufeff"), final=True), encoding


def check_encoding(encoding: str) -> None:
    """Refuse a name that is no text encoding."""
    try:
        "a".encode(codecs.lookup(encoding).name)
    except (LookupError, ValueError) as error:
        raise WordtideError(f'There is no encoding called "{encoding}". {ADVICE}') from error


def storable(text: str) -> str:
    """Text without the halves of surrogate pairs that JSON and PDF allow and UTF-8 does not."""
    return text if text.isascii() else text.encode(errors="replace").decode()
