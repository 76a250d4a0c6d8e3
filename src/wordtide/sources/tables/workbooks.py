"""Excel and OpenDocument workbooks."""

import io
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import polars as pl

from wordtide.runtime.wording import bare
from wordtide.sources.archives import limits
from wordtide.sources.archives.limits import UnreadableError
from wordtide.sources.archives.walking import File
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.tables import workbook_size
from wordtide.sources.tables.csv_and_headers import (
    HEADER_WITHIN,
    filled,
    find_header,
    tabulate,
    unique_names,
)
from wordtide.sources.tables.json_and_parquet import cell_text


class _Sheet(NamedTuple):
    visible: bool
    known: int  # how many of its columns have a usual name
    header: Sequence[str]
    rows: list[list[str]]


def workbook(file: File, context: ReaderContext) -> Iterator[pl.DataFrame]:
    """Read the sheet that looks most like a table of texts, and any with its main columns."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    data = file.whole()
    ods_merges = workbook_size.check_and_find_merges(data)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets, size = {}, 0
    for about in (s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet):
        # Calamine knows the merged cells of Excel's formats. For an .ods, asking is an error.
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=not ods_merges)
        merges = ods_merges.get(about.name, []) if ods_merges else sheet.merged_cell_ranges
        cells = _cells(sheet, merges)
        size += sum(sum(map(len, row)) for row in cells)
        limits.check_expansion(len(data), size, limits.PACKAGE_ALLOWANCE)
        if top := list(itertools.islice(filter(filled, cells), HEADER_WITHIN)):
            start, known = find_header(top, context.expected_columns)
            visible = about.visible == SheetVisibleEnum.Visible
            sheets[about.name] = _Sheet(visible, known, top[start], cells)
    if not sheets:
        raise UnreadableError("It is empty.")
    best = max(sheets.values(), key=lambda sheet: (sheet.visible, sheet.known))
    spelt = {bare(cell): " ".join(cell.split()) for cell in best.header if cell.strip()}
    needed = spelt.keys() & context.expected_columns or spelt.keys()
    for name, found in sheets.items():
        if found.visible != best.visible:
            context.record("part unread", file.id, f'sheet "{name}" is hidden')
        elif lacking := needed - set(map(bare, found.header)):
            reason = f'sheet "{name}" has no column "{spelt[min(lacking)]}"'
            context.record("part unread", file.id, f"{reason}; to add it, save it on its own")
        else:
            place = f'sheet "{name}", row' if len(sheets) > 1 else "row"
            for table in tabulate(found.rows, file, context, place):
                own = table.columns[:-1]
                names = unique_names(spelt.get(bare(column), column) for column in own)
                same = found.header == best.header
                yield table if same else table.rename(dict(zip(own, names, strict=True)))


def _cells(sheet: Any, merges: Sequence[workbook_size.Range]) -> list[list[str]]:
    """A sheet from its first row. A cell that is merged over several rows stands in each."""
    values = sheet.to_python(skip_empty_area=False)
    rows = [[v if isinstance(v, str) else _shown(v) for v in row] for row in values]
    spans = [(top, min(bottom + 1, len(rows)), left) for (top, left), (bottom, _) in merges]
    limits.check_table(sum(end - top for top, end, _ in spans), 1)
    for top, end, column in spans:
        for row in rows[top + 1 : end]:
            row[column : column + 1] = rows[top][column : column + 1]
    return rows


def _shown(value: object) -> str:
    """As a spreadsheet shows it: 0.3, and not 0.30000000000000004."""
    return cell_text(float(f"{value:.15g}") if isinstance(value, float) else value, "")
