"""Bytes to text. Beautiful Soup tries the encodings that we list, in order; nothing is guessed."""

import codecs
import io
import logging
from typing import NamedTuple

import numpy as np

from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option
from wordtide.sources.archives.limits import UnreadableError

NAME_THE_ENCODING = Message(
    "Name its encoding with ", Option("encoding"), ", such as cp1250, cp1251 or shift_jis."
)
# Pages and mail use larger sets under these names, and browsers read them so.
_SUPERSETS = {
    "gb2312": "gb18030",
    "shift_jis": "cp932",
    "iso8859-1": "cp1252",
    "windows-874": "cp874",
}
# Text in these is often valid UTF-8 as well, so they must be tried before it.
_MISTAKEN_FOR_UTF8 = ("utf-16", "utf-32", "utf-7", "iso2022", "hz")
_WIDE_ORDER_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
# The library takes an empty text for a failure.
_EMPTY_FILES = (
    b"",
    codecs.BOM_UTF8,
    codecs.BOM_UTF16_LE,
    codecs.BOM_UTF16_BE,
    codecs.BOM_UTF32_LE,
    codecs.BOM_UTF32_BE,
)

# The library logs its failures, which are errors here. Without a handler, Python would print them.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(data: bytes, encoding: str | None = None, declared: str | None = None) -> str:
    """The text that `text_and_encoding` gives."""
    return text_and_encoding(data, encoding, declared).text


def text_and_encoding(
    data: bytes, encoding: str | None = None, declared: str | None = None
) -> Decoded:
    """The text, with "\\n" line ends, and the encoding in which it was read.

    A byte order mark is obeyed, and valid UTF-8 is UTF-8. The rest is in the encoding that its
    format has `declared`, if that fits, and else in the user's `encoding` or in cp1252.
    """
    from bs4.dammit import UnicodeDammit

    if data in _EMPTY_FILES:
        return Decoded("", "utf-8")
    named = [check_encoding(encoding) if encoding else "cp1252"]
    if declared:
        named.insert(0, declared)
    is_named_first = named[0].startswith(_MISTAKEN_FOR_UTF8)
    candidates = [*named, "utf-8"] if is_named_first else ["utf-8", *named]

    if not (encoding or declared or data.startswith(_WIDE_ORDER_MARKS)):
        data = _without_paired_returns(data)
    result = UnicodeDammit(data, user_encodings=candidates)

    # When none of them fits, the library goes on to guess, or replaces bytes. Neither will do.
    used = result.original_encoding or ""
    is_expected = used in candidates or used == result.detector.sniffed_encoding
    if result.contains_replacement_characters or not is_expected:
        tried = f"in {encoding}" if encoding else "text in UTF-8, UTF-16 or cp1252"
        raise UnreadableError(f"It is not {tried}.", advice=NAME_THE_ENCODING)
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    text = (result.unicode_markup or "").removeprefix("\ufeff")
    return Decoded(line_ends.decode(text, final=True), used)


def _without_paired_returns(data: bytes) -> bytes:
    """Windows' line ends as "\\n", if there are no others. It is far quicker before decoding."""
    if b"\r" not in data:
        return data
    codes = np.frombuffer(data, np.uint8)
    is_alone = codes == ord("\r")
    is_alone[:-1] &= codes[1:] != ord("\n")
    return data if is_alone.any() else data.replace(b"\r", b"")


def check_encoding(encoding: str) -> str:
    """Python's own name for a text encoding. Any other name is refused."""
    try:
        name = codecs.lookup(encoding).name
        "a".encode(name)
    except (LookupError, ValueError) as error:
        cause = f'There is no encoding called "{encoding}".'
        raise WordtideError(cause, advice=NAME_THE_ENCODING) from error
    return name


def encoding_of_label(label: str | None) -> str | None:
    """The encoding that a page or a message means by a label, if there is one of that name."""
    try:
        name = check_encoding(_SUPERSETS.get(label or "", label or ""))
    except WordtideError:
        return None
    return _SUPERSETS.get(name, name)


def storable(text: str) -> str:
    """Text without the halves of surrogate pairs that JSON and PDF allow and UTF-8 does not."""
    return text if text.isascii() else text.encode(errors="replace").decode()
