"""How wide text will be drawn, and how to make it fit."""

import re
import unicodedata
from functools import cache

from wordtide.charts.layout.theme import TEXT_SIZE

# What XML forbids or a single line cannot show. The converter ends the process over the former.
UNPRINTABLE = "[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]"

# Advance widths of the theme's font, in ems.
_EMS = {
    0.23: "ijl'‘’",
    0.28: " !,./:;I[\\]ft|",
    0.34: "()-`r{}“”",
    0.39: '"*',
    0.50: "Jcksvxyz^",
    0.56: "#$0123456789?L_abdeghnopqu–",
    0.62: "+<=>FTZ~",
    0.67: "&ABEKPSVXY",
    0.73: "CDHNRUw",
    0.78: "GOQ",
    0.84: "MmжмфшщыюÆæ",
    1.02: "%@W—…ЖШЩЮŒœ",
}
_EM = {character: ems for ems, characters in _EMS.items() for character in characters}


@cache
def _ems(character: str) -> float:
    if character in _EM:
        return _EM[character]
    if unicodedata.category(character) in ("Mn", "Cf"):
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.05
    if character < "\u0530":  # Latin, Greek and Cyrillic
        return 0.8 if character.isupper() else 0.6
    return 0.9  # drawn in whichever font has it, so allow plenty


def width(text: str, size: float = TEXT_SIZE, bold: bool = False) -> float:
    """The width of `text` in pixels, erring on the wide side."""
    return sum(map(_ems, unicodedata.normalize("NFD", text))) * size * (1.12 if bold else 1)


def _fitting(text: str, room: float, size: float = TEXT_SIZE, bold: bool = False) -> int:
    """How many of the first characters fit."""
    for n, character in enumerate(text):
        room -= width(character, size, bold)
        if room < 0:
            return max(n, 1)
    return len(text)


def shorten(text: str, room: float = 190) -> str:
    """`text`, ending in an ellipsis if it is wider than `room`."""
    text = re.sub(UNPRINTABLE, " ", text)
    if width(text) <= room:
        return text
    return text[: _fitting(text, room - width("…"))].rstrip(" ,;:") + "…"


def wrap(text: str, room: float, size: float = TEXT_SIZE, bold: bool = False) -> list[str]:
    """Lines no wider than `room`, broken at spaces where there are any."""
    lines = []
    text = text.strip()
    while text:
        end = _fitting(text, room, size, bold)
        if end < len(text) and " " in text[: end + 1]:
            end = text.rindex(" ", 0, end + 1)
        lines.append(text[:end])
        text = text[end:].strip()
    return lines


def wrap_evenly(text: str, room: float, size: float = TEXT_SIZE, bold: bool = False) -> list[str]:
    """As many lines as `wrap` gives, but with no short last one. A bracket makes a good break."""
    lines = wrap(text, room, size, bold)
    before, bracket, after = text.partition(" (")
    parts = [*wrap(before, room, size, bold), *wrap(bracket + after, room, size, bold)]
    if bracket and len(parts) == len(lines):
        return parts
    longest = max((width(word, size, bold) for word in text.split()), default=0)
    room *= 0.95
    while len(lines) > 1 and room > longest:
        tighter = wrap(text, room, size, bold)
        if len(tighter) > len(lines):
            break
        lines = tighter
        room *= 0.95
    return lines


def percent(share: float) -> str:
    """A share in whole percents that never rounds some to none or most to all."""
    if 0 < share < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"
