"""Tables as CSV, JSON and Excel, the same from every front end."""

import io
import json
import os
import tempfile
import traceback
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

from wordtide.runtime.errors import WordtideError, choice, reason
from wordtide.runtime.output_files import writing_to

_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_NUMBER = r"^[+-]?[0-9]+(\.[0-9]+)?$"
FORMATS = ("csv", "json", "xlsx")
# What a sheet of Excel's holds.
_ROWS = 1_048_575
_COLUMNS = 16_384
_CHARACTERS = 32_767
_DIGITS = 15  # any further digits of a number become zeros
# A sheet of uses to label must show each passage whole. The width and the look of its columns:
_TO_LABEL: dict[str, tuple[int, dict[str, Any]]] = {
    "left": (55, {"text_wrap": True, "align": "right"}),
    "match": (14, {"bold": True, "align": "center"}),
    "right": (55, {"text_wrap": True}),
    "sense": (18, {}),
    "note": (24, {"text_wrap": True}),
}


def as_csv(table: pl.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""

    def harmless(cells: pl.Expr) -> pl.Expr:
        risky = cells.str.contains(_FORMULA) & ~cells.str.contains(_NUMBER)
        return pl.when(risky).then(cells.str.replace("^", "'")).otherwise(cells)

    names = pl.DataFrame({"name": table.columns}).select(harmless(pl.col("name"))).to_series()
    safe = table.with_columns(harmless(cs.string().as_expr()))
    return safe.rename(dict(zip(table.columns, names, strict=True))).write_csv()


def as_json(table: pl.DataFrame) -> str:
    """A list with one object for each row."""
    rows = (
        json.dumps(row, ensure_ascii=False) for row in table.fill_nan(None).iter_rows(named=True)
    )
    return "[" + ",\n ".join(rows) + "]\n"


def as_file(table: pl.DataFrame, format: str, bom: bool = True) -> bytes:
    """The table in one of `FORMATS`.

    Excel misreads UTF-8 that has no byte order mark, and some programs take the mark for part of
    the first column's name. So a CSV file has one only where it is needed, and `bom` allows it.
    """
    if format == "xlsx":
        return _workbook(table)
    text = as_csv(table) if format == "csv" else as_json(table)
    return text.encode("utf-8-sig" if bom and format == "csv" and not text.isascii() else "utf-8")


def save(table: pl.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write the table in the format that the file's name ends in."""
    name, endings = Path(path), [f".{format}" for format in FORMATS]
    ending = choice(f"The ending of {name.name}", name.suffix.lower(), endings)
    content = as_file(table, ending[1:], bom=False)
    with writing_to(path) as file:
        file.write_bytes(content)


def _workbook(table: pl.DataFrame) -> bytes:
    import xlsxwriter

    table = pl.DataFrame([_for_excel(column) for column in table])
    _check_size(table)
    file = io.BytesIO()
    try:
        # XlsxWriter keeps the rows in temporary files, and leaves those behind if it fails.
        with tempfile.TemporaryDirectory(prefix="wordtide-", ignore_cleanup_errors=True) as folder:
            book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder})
            book.set_properties({"created": datetime(1980, 1, 1)})  # one table, one checksum
            _add_sheet(book, table)
            book.close()
    except (OSError, xlsxwriter.exceptions.FileCreateError) as error:
        refusal = error if isinstance(error, OSError) else error.args[0]
        # Its unclosed archive would print a traceback at exit, if `file` were closed first.
        traceback.clear_frames(refusal.__traceback__)
        raise WordtideError(
            f"Cannot make the workbook in the folder for temporary files: {reason(refusal)}",
            advice="Free some space there, or write the table as CSV or JSON.",
        ) from error
    return file.getvalue()


def _add_sheet(book: Any, table: pl.DataFrame) -> None:
    """Each cell is written by its column's type, so no text becomes a formula, link or date."""
    sheet = book.add_worksheet()
    heading = book.add_format({"bold": True, "bottom": 1, "num_format": "@"})
    plain = book.add_format({"num_format": "@"})  # it stays text when it is edited, too

    def write_text(row: int, column: int, value: str, style: Any = plain) -> None:
        if value.startswith("<r>") and value.endswith("</r>"):  # XlsxWriter's sign for raw XML
            sheet.write_rich_string(row, column, value[0], value[1], value[2:], style)
        else:
            sheet.write_string(row, column, value, style)

    kinds = {pl.String: write_text, pl.Boolean: sheet.write_boolean}
    writers = [kinds.get(kind.base_type(), sheet.write_number) for kind in table.dtypes]
    for i, column in enumerate(table.head(200)):
        longest = max([len(column.name), *(len(str(value)) for value in column)])
        widest = 60 if column.dtype == pl.String else max(9, len(column.name))
        sheet.set_column(i, i, 3 + min(longest, widest))
        write_text(0, i, column.name, heading)
    if _TO_LABEL.keys() <= set(table.columns):
        for name, (width, look) in _TO_LABEL.items():
            i = table.columns.index(name)
            style = book.add_format({"num_format": "@", "valign": "vcenter", **look})
            sheet.set_column(i, i, width, style)
            if table[name].dtype == pl.String:
                writers[i] = partial(write_text, style=style)
    sheet.freeze_panes(1, 0)
    for row, values in enumerate(table.iter_rows(), 1):
        for i, value in enumerate(values):
            if value is not None:
                writers[i](row, i, value)


def _for_excel(column: pl.Series) -> pl.Series:
    """Text, if Excel has no such values: it knows no infinity, and no date before 1900."""
    if column.dtype.is_float():
        column = column.fill_nan(None)
        # By way of its digits, or a single-precision 0.7 would read 0.699999988.
        column = column.cast(pl.String).cast(float) if column.dtype == pl.Float32 else column
        return column.cast(pl.String) if column.is_infinite().any() else column
    if column.dtype.is_integer():
        return (
            column.cast(pl.String) if (column.cast(float).abs() >= 10.0**_DIGITS).any() else column
        )
    return column if column.dtype == pl.Boolean else column.cast(pl.String)


def _check_size(table: pl.DataFrame) -> None:
    _require_at_most(_ROWS, "The table", len(table), "rows")
    _require_at_most(_COLUMNS, "The table", table.width, "columns")
    for column in table.select(cs.string()):
        # Excel counts a character beyond the first 65,536, such as an emoji, as two.
        lengths = column.str.len_chars() + column.str.count_matches("[\U00010000-\U0010ffff]")
        longest = max(lengths.drop_nulls().top_k(1), default=0)
        _require_at_most(_CHARACTERS, f'A cell of "{column.name}"', longest, "characters")


def _require_at_most(most: int, what: str, size: int, unit: str) -> None:
    if size > most:
        raise WordtideError(
            f"{what} has {size:,} {unit}, and Excel holds {most:,}.",
            advice="Ask for less, or write it as CSV or JSON, which have no limit.",
        )
