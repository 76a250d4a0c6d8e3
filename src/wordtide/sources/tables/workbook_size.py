"""How large a workbook will be once it is loaded, which its size on disk does not tell.

A sheet is loaded as a full rectangle, with a copy of its text in every cell that shares one.
"""

import io
import struct
import zipfile
from collections import Counter
from typing import Any

import polars as pl

from wordtide.sources.archives import limits

Range = tuple[tuple[int, int], tuple[int, int]]
_CELL = r"""<(?:\w+:)?c\s[^>]*?\br=["'][A-Z]+\d+["'](?:[^>]*[^/>])?>"""
_SHARING = r"""\bt=["']s["'][^>]*>\s*<(?:\w+:)?v>\s*\d{1,12}"""
_LONGEST_XLS = 32_767  # characters in a cell


def check_and_find_merges(data: bytes) -> dict[str, list[Range]]:
    """Refuse a workbook that would not fit. Gives the merged cells of an .ods, by sheet."""
    if not data.startswith(b"PK"):
        _check_xls(data)
        return {}
    archive = limits.open_package(data)
    if "content.xml" in archive.namelist():
        return _check_ods(limits.read_whole(archive.open("content.xml")), len(data))
    _check_xlsx(archive, len(data))
    return {}


def _check_xlsx(archive: zipfile.ZipFile, packed: int) -> None:
    lengths, uses = pl.Series(dtype=pl.Int64), [pl.Series(dtype=pl.Int64)]
    for member in archive.infolist():
        # Reading every part also proves that none is larger than the archive says.
        xml = pl.Series([limits.read_whole(archive.open(member)).decode(errors="ignore")])
        if member.filename.lower().endswith("sharedstrings.xml"):
            strings = xml.str.replace_all(r"<(?:\w+:)?si\b", "\0").str.split("\0")[0][1:]
            lengths = strings.str.replace_all("<[^>]*>", "").str.len_bytes().cast(pl.Int64)
        else:
            _check_sheet(xml.str.extract_all(_CELL)[0])
        uses.append(xml.str.extract_all(_SHARING)[0].str.extract(r"(\d+)$").cast(pl.Int64))
    used = pl.concat(uses)
    size = lengths.gather(used.filter(used < len(lengths))).sum()
    limits.check_expansion(packed, int(size), limits.PACKAGE_ALLOWANCE)


def _check_sheet(cells: pl.Series) -> None:
    """Refuse a sheet whose farthest cell, such as XFD900000, makes too large a rectangle."""
    if cells.is_empty():
        return
    places = cells.str.extract_groups(r"""\br=["']([A-Z]+)(\d{1,12})""").struct.unnest()
    letters = max(places["1"].unique(), key=lambda name: (len(name), name))[:7]
    width = sum(26**i * (ord(c) - 64) for i, c in enumerate(reversed(letters)))
    limits.check_table(places.select(pl.col("2").cast(pl.Int64).max()).item(), width)


def _check_xls(data: bytes) -> None:
    """The old format has no such parts to count, but a cell that shares a text has a fixed form."""
    cells = data.split(b"\xfd\x00\x0a\x00")[1:]
    uses = Counter(struct.unpack_from("<I", cell, 6)[0] for cell in cells if len(cell) >= 10)
    longest = max(map(len, data.split(b"\0\0\0")))  # No text has three of these in a row.
    size = max(uses.values(), default=0) * min(longest, _LONGEST_XLS)
    limits.check_expansion(len(data), size, limits.ARCHIVE_ALLOWANCE)


def _check_ods(content: bytes, packed: int) -> dict[str, list[Range]]:
    from lxml import etree

    merges: dict[str, list[Range]] = {}
    ranges: list[Range] = []
    size = row = column = width = text = area = 0
    parts = etree.iterparse(io.BytesIO(content), recover=True, resolve_entities=False)
    for _, element in parts:
        name, given = _local(element.tag), {_local(k): v for k, v in element.items()}
        if name == "s":
            limits.check(_count(given, "c"), limits.COLUMNS, "spaces in a row", "Remove them.")
        elif name in ("table-cell", "covered-table-cell"):
            times = _count(given, "number-columns-repeated")
            span = _count(given, "number-rows-spanned")
            if span > 1:
                ranges.append(((row, column), (row + span - 1, column)))
            column += times
            if len(element) or "value-type" in given:
                width = max(width, column)
                text += times * (1 + _length(element) + len(given.get("string-value", "")))
        elif name == "table-row":
            times = _count(given, "number-rows-repeated")
            row += times
            size += times * text
            if text:  # Blank rows are repeated to the end of every sheet.
                area = max(area, row * width)
                limits.check_table(row, width)
                limits.check_expansion(packed, size, limits.PACKAGE_ALLOWANCE)
            column = text = 0
            element.clear()
        elif name == "table":
            merges[given.get("name", "")] = ranges
            ranges = []
            size += area  # All its sheets are loaded at once.
            row = width = area = 0
            limits.check_expansion(packed, size, limits.PACKAGE_ALLOWANCE)
    return merges


def _length(cell: Any) -> int:
    spaces = (e for e in cell.iter() if _local(e.tag) == "s")
    runs = (_count({_local(k): v for k, v in e.items()}, "c") for e in spaces)
    return sum(map(len, cell.itertext())) + sum(runs)


def _local(name: object) -> str:
    return str(name).rpartition("}")[2].rpartition(":")[2]


def _count(given: dict[str, str], name: str) -> int:
    return int(given.get(name, "1"))
