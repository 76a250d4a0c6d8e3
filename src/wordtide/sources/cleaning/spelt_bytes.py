"""JSON that has a character for each byte of UTF-8, as the exports of Facebook and Instagram do."""

import json
import re
import unicodedata
from contextlib import suppress

_SIGN = re.compile(r"\\u00[c-fC-F].\\u00[89abAB]|[\xc2-\xf4][\x80-\xbf]|A(?:\u0303|\\u0303)")
_ESCAPES = re.compile(r"\\\\|(?:\\u(?!00[0-7])[0-9a-fA-F]{4})+")  # those beyond ASCII
# Not those that begin with ß, as "groß«" would.
_SPELT = re.compile(r"[\xc2-\xde][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}")
_LETTER = re.compile(r"[\xc0-\xff]")


def restored(source: str) -> str | None:
    """The JSON with "é" for "Ã©", or None unless most of its accented letters are such bytes."""
    if not _SIGN.search(source):
        return None
    text = unicodedata.normalize("NFC", _ESCAPES.sub(_unescaped, source))
    right, count = _SPELT.subn(_decoded, text)
    return right if 2 * count > len(_LETTER.findall(text)) else None


def _unescaped(escapes: re.Match[str]) -> str:
    return escapes[0] if escapes[0] == "\\\\" else str(json.loads(f'"{escapes[0]}"'))


def _decoded(spelt: re.Match[str]) -> str:
    with suppress(UnicodeError):
        return spelt[0].encode("latin-1").decode()
    return spelt[0]
