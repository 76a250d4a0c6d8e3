"""Aozora Bunko's text files: the work without its ruby, the typists' notes and the colophon."""

import re
import unicodedata

from wordtide.sources.document import Document

_HEADING = re.compile(r"\s*(?:(?!-{20}| *\n).{1,200}\n){0,6}")  # title, subtitles and names
# The same rules may also enclose a part of the work, so the legend is known by its first line.
_LEGEND = re.compile(r"\s*-{20,}\s+[^\n]{0,99}(?:記号|表記|《》|［＃］).*?\n-{20,} *\n", re.DOTALL)
_LEGEND_TITLE = "【テキスト中に現れる記号について】"
_COLOPHON = re.compile(r"^(?:底本[：:]|［＃本文終わり］)", re.MULTILINE)
_CREDIT = "青空文庫"
_EDGE = 1000  # characters at either end, in which a file shows that it is one of these
_FIRST_PUBLISHED = re.compile(r"^初出[：:].*(?:\n[ 　].*)*", re.MULTILINE)
_YEAR = re.compile(r"(?<!\d)(\d{4})(?:（[^）]*）)?年")
_HELPER = re.compile("(?:訳|編|校訂|編纂)$")  # after the name of a translator or an editor
_MISSING_LETTER = re.compile(r"※［＃((?:[^［］\n]|［[^［］\n]*］)*)］")  # one that Shift_JIS lacks
_NOTE = re.compile(r"［＃(?:[^［］\n]|［[^［］\n]*］)*］")
_RUBY = re.compile(r"《[^《》\n]*》|｜")


def encoding_of(data: bytes) -> str | None:
    """The format prescribes Shift_JIS, and a file in that has the legend or the credit in it."""
    has_legend = _LEGEND_TITLE.encode("cp932") in data[: 2 * _EDGE]
    return "cp932" if has_legend or _CREDIT.encode("cp932") in data[-2 * _EDGE :] else None


def is_one(text: str) -> bool:
    """Whether a text has their legend of symbols, or their credit."""
    has_legend = _LEGEND_TITLE in text[:_EDGE]
    return has_legend or (_CREDIT in text[-_EDGE:] and bool(_COLOPHON.search(text)))


def read(text: str) -> Document:
    """Its date is that of its first publication. The edition that was typed is often far later."""
    heading = _HEADING.match(text)
    assert heading
    rest = text[heading.end() :]
    title, *names = _without_markup(heading[0]).strip().splitlines() or [""]
    if legend := _LEGEND.match(rest):
        rest = rest[legend.end() :]
    colophon = _COLOPHON.search(rest)
    end = colophon.start() if colophon else len(rest)
    first_published = _FIRST_PUBLISHED.search(rest, end)
    years = _YEAR.findall(first_published[0]) if first_published else []
    authors = [name for name in names if not _HELPER.search(name.strip())]
    return Document(
        _without_markup(rest[:end]).strip("\n"),
        title=title,
        author=authors[-1] if authors else None,
        date=min((unicodedata.normalize("NFKC", year) for year in years), default=None),
        language="ja",
        undated=None if years else "its colophon gives no first publication (初出)",
        is_whole=True,
    )


def _without_markup(text: str) -> str:
    bare = _RUBY.sub("", text)  # first, since a missing letter may itself be 《 or ｜
    return _NOTE.sub("", _MISSING_LETTER.sub(_letter, bare))


def _letter(note: re.Match[str]) -> str:
    """The letter that a note names by its place in Unicode or JIS X 0213, or else the usual 〓."""
    if point := re.search(r"U\+(?!00[01]|D[89A-F])([0-9A-F]{4,5})\b", note[1]):
        return chr(int(point[1], 16))
    if place := re.search(r"(?<!\d)([12])-([1-8]?\d|9[0-4])-([1-8]?\d|9[0-4])(?![\d-])", note[1]):
        plane, row, cell = map(int, place.groups())
        code = bytes([0x8F] if plane == 2 else []) + bytes([0xA0 + row, 0xA0 + cell])
        return code.decode("euc_jis_2004", "ignore") or "〓"
    return "〓"
