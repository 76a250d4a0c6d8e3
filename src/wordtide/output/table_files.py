"""Tables as CSV, JSON and Excel, the same from every front end."""

import io
import json
import os
from datetime import datetime
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

from wordtide.runtime.errors import WordtideError, choice, writing_to

_FORMULA, _NUMBER = r"^\s*[=+\-@]|^[\t\r]", r"^[+-]?[0-9]+(\.[0-9]+)?$"
FORMATS = ("csv", "json", "xlsx")
# What a sheet holds. Beyond that many digits, Excel turns a number's last ones into zeros.
_ROWS, _COLUMNS, _CHARACTERS, _DIGITS = 1_048_575, 16_384, 32_767, 15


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
    """Each cell is written by its column's type, so no text becomes a formula, link or date."""
    import xlsxwriter

    table = pl.DataFrame([_for_excel(column) for column in table])
    _check_size(table)
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        book.set_properties({"created": datetime(1980, 1, 1)})  # one table, one checksum
        sheet = book.add_worksheet()
        heading = book.add_format({"bold": True, "bottom": 1, "num_format": "@"})
        plain = book.add_format({"num_format": "@"})  # it stays text when it is edited, too

        def text(row: int, column: int, value: str, style: Any = plain) -> None:
            if value.startswith("<r>") and value.endswith("</r>"):  # XlsxWriter's sign for raw XML
                sheet.write_rich_string(row, column, value[0], value[1], value[2:], style)
            else:
                sheet.write_string(row, column, value, style)

        kinds = {pl.String: text, pl.Boolean: sheet.write_boolean}
        writers = [kinds.get(kind.base_type(), sheet.write_number) for kind in table.dtypes]
        for i, column in enumerate(table.head(200)):
            longest = max([len(column.name), *(len(str(value)) for value in column)])
            sheet.set_column(
                i,
                i,
                3 + min(longest, 60 if column.dtype == pl.String else max(9, len(column.name))),
            )
            text(0, i, column.name, heading)
        sheet.freeze_panes(1, 0)
        for row, values in enumerate(table.iter_rows(), 1):
            for i, value in enumerate(values):
                if value is not None:
                    writers[i](row, i, value)
    return file.getvalue()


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
    sizes = [
        ("The table has", len(table), "rows", _ROWS),
        ("The table has", table.width, "columns", _COLUMNS),
    ]
    for column in table.select(cs.string()):
        # Excel counts a character beyond the first 65,536, such as an emoji, as two.
        length = column.str.len_chars() + column.str.count_matches("[\U00010000-\U0010ffff]")
        sizes.append(
            (
                f'A cell of "{column.name}" has',
                max(length.drop_nulls().top_k(1), default=0),
                "characters",
                _CHARACTERS,
            )
        )
    for what, size, unit, most in sizes:
        if size > most:
            raise WordtideError(
                f"{what} {size:,} {unit}, and Excel holds {most:,}.\n"
                "Ask for less, or write it as CSV or JSON, which have no limit."
            )
