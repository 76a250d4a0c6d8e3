"""Tables laid out for people, in CSV files and workbooks: finding the header and the rows."""

import csv
import itertools
import re
import statistics
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import polars as pl

from wordtide.runtime.wording import bare
from wordtide.sources.archives import limits
from wordtide.sources.archives.limits import UnreadableError
from wordtide.sources.archives.walking import File, suffix
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.tables.column_roles import PLACE

HEADER_WITHIN = 40
_DOUBLED_QUOTES: dict[str, Any] = {"strict": True}
_ESCAPED_QUOTES: dict[str, Any] = {"strict": True, "escapechar": "\\"}
_NO_QUOTES: dict[str, Any] = {"quoting": csv.QUOTE_NONE}


def delimited(file: File, context: ReaderContext) -> Iterator[pl.DataFrame]:
    """Read a CSV or TSV file, whatever its separator."""
    # The csv module rather than Polars: it streams from any source in any encoding, takes quotes
    # inside unquoted text, and lets one ragged row be reported instead of ending the file.
    csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT // 2))
    sample, stream = context.lines(file)
    separators = "\t,;|" if suffix(file.id) in (".tsv", ".tab") else ",;\t|"
    declared = re.fullmatch(r'"?sep=([^"\n])"?\n', sample[0]) if sample else None
    if declared:  # Excel's first line, which is no part of the table
        separators = declared[1]
        sample = sample[1:]
        stream = itertools.islice(stream, 1, None)
    separator = max(separators, key=lambda s: _separator_score(sample, s, context.expected_columns))

    latest = ""

    def checked(line: str) -> str:
        nonlocal latest
        limits.check(line.count(separator), limits.CELLS, "cells", "Check its separator.")
        latest = line
        return line

    parser = csv.reader(map(checked, stream), delimiter=separator, **_quoting(sample, separator))

    def rows() -> Iterator[list[str]]:
        width = 0
        while True:
            start = parser.line_num + 1
            try:
                row = next(parser, None)
                if row is None:
                    return
            except csv.Error as error:
                is_line = parser.line_num == start and len(latest) < csv.field_size_limit()
                row = _cells_with_stray_quotes(latest, separator) if is_line else []
                if not row or len(row) != width:
                    raise UnreadableError(
                        f"The row that starts on line {start:,} has a quotation mark that is not "
                        f"closed or not doubled, or a cell over {limits.DOCUMENT // 2 // limits.MB}"
                        " MB.",
                        advice="Mend it, or save the table again from a spreadsheet.",
                    ) from error
                context.record("stray quotes", f"{file.id}, line {start}", "they are not doubled")
            width = len(row) or width
            yield row

    yield from tabulate(rows(), file, context)


def _cells_with_stray_quotes(line: str, separator: str) -> list[str]:
    """The cells of a line whose writer put marks around cells, but left those within as they were.

    There are none unless the marks pair up in every cell, since the row may then go on below.
    """
    mark = re.escape(separator)
    cell = rf'(?:"(.*?)"{mark}|([^"{mark}][^{mark}]*|){mark}|(.+))'
    found = re.findall(cell, line.rstrip("\r\n") + separator)
    is_open = any(quoted.count('"') % 2 or rest for quoted, _, rest in found)
    return [] if is_open else [quoted or unquoted for quoted, unquoted, _ in found]


def _quoting(sample: list[str], separator: str) -> dict[str, Any]:
    """The first way of quoting under which the sample parses. Only tabs can do without any."""
    text = "".join(sample)
    if separator == "\t" and '"' in text and not re.search(r'(?:^|[\t\n])"', text):
        return _NO_QUOTES  # A writer that quotes would have quoted the cell that holds this mark.
    # A full sample may stop inside a quoted cell; a lone quotation mark closes it.
    endings = [[], ['"']] if len(text) >= limits.BATCH // 8 else [[]]
    styles = [_DOUBLED_QUOTES, _ESCAPED_QUOTES]
    if separator == "\t":
        styles.append(_NO_QUOTES)
    for style, ending in itertools.product(styles, endings):
        with suppress(csv.Error):
            list(csv.reader(sample + ending, delimiter=separator, **style))
            return style
    return _DOUBLED_QUOTES


def filled(row: Sequence[str]) -> int:
    """How many of a row's cells are not blank."""
    return sum(map(bool, map(str.strip, row)))


def find_header(rows: Sequence[Sequence[str]], names: set[str]) -> tuple[int, int]:
    """Which row is the header, and how many names it has that we expect. Titles are narrow."""
    widths = [filled(row) for row in rows]
    known = [sum(len(cell) < 100 and bare(cell) in names for cell in row) for row in rows]
    # One expected name may be a mere value, such as "speech", unless all above it is narrower.
    fit = [
        i for i, width in enumerate(widths) if known[i] > 1 or width > max(widths[:i], default=-1)
    ]
    typical = statistics.median_high(widths)
    best = max(fit, key=lambda i: (known[i], 2 * widths[i] > typical, -i))
    return best, known[best]


def _separator_score(
    sample: list[str], separator: str, names: set[str]
) -> tuple[int, float, float]:
    """How much rows look like a table: the expected names, then rows as wide as the header."""
    parsed = filter(filled, csv.reader(sample, delimiter=separator))
    rows = list(itertools.islice(parsed, HEADER_WITHIN))
    if not rows:
        return 0, 0, 0
    start, known = find_header(rows, names)
    width = len(rows[start])
    even = statistics.mean(len(row) == width for row in rows[start:])
    return known, even if width > 1 else 0, even


def unique_names(cells: Iterable[str]) -> list[str]:
    """Column names, with the blank and the repeated made distinct."""
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = " ".join(cell.split()) or f"column_{number}"
        while name in names:
            name += f"_{number}"
        names[name] = None
    return list(names)


def tabulate(
    rows: Iterable[Sequence[str]], file: File, context: ReaderContext, place: str = "row"
) -> Iterator[pl.DataFrame]:
    """The rows below the header. The last column says where each is, as a spreadsheet counts."""
    numbered = ((n, row) for n, row in enumerate(rows, 1) if any(map(str.strip, row)))
    first = list(itertools.islice(numbered, HEADER_WITHIN))
    if not first:
        raise UnreadableError("It is empty.")
    start, _ = find_header([row for _, row in first], context.expected_columns)
    header = first[start][1]
    limits.check_table(1, len(header))
    names = unique_names(header)
    width = len(names)
    unnamed = {name for name, cell in zip(names, header, strict=True) if not cell.strip()}

    def body() -> Iterator[Sequence[str]]:
        for number, row in itertools.chain(first[start + 1 :], numbered):
            if len(row) > width and filled(row[width:]):
                reason = f"It has {len(row)} cells and the header has {width}. Quote its text."
                context.record("bad row", f"{file.id}, {place} {number}", reason)
            elif row != header or width == 1:  # Files joined end to end repeat it.
                padding = [""] * (width - len(row))
                yield [*row[:width], *padding, f"{place} {number}"]

    for batch in limits.batches(body(), lambda row: sum(map(len, row)) + 16 * width):
        frame = pl.DataFrame(batch, schema=dict.fromkeys([*names, PLACE], pl.String), orient="row")
        yield pl.DataFrame([c for c in frame if c.name not in unnamed or (c != "").any()])
