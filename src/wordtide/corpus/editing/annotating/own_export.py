"""A study's own table of documents, downloaded, corrected in a spreadsheet and given back."""

import polars as pl

from wordtide.corpus.columns.selection import public
from wordtide.dates import years
from wordtide.runtime.notes_and_progress import warn
from wordtide.runtime.wording import counted, listing

_WORKED_OUT = ("date_source", "slice", "tokens", "source", "ebook")
_NEVER_DATES = ("id", "title", "folder", "iso_date", *_WORKED_OUT)
_LEAST_AGREEING = 0.9  # the share of a column's dates that are in their documents' years


def is_export(columns: list[str]) -> bool:
    """Whether a table has columns that only wordtide writes."""
    return "date_source" in columns or "iso_date" in columns or {"slice", "tokens"} <= set(columns)


def corrections(rows: pl.DataFrame, documents: pl.DataFrame, date: str | None) -> pl.DataFrame:
    """Of a row for each document, the cells that were changed. A changed date is in `year`.

    So an estimated year that was left alone is still known as an estimate. `date` is the column
    of dates, if the user named one.
    """
    changed = {}
    for cells in rows.drop(_WORKED_OUT, strict=False):
        if cells.name in documents.columns:
            differs = _as_written(cells).ne_missing(_as_written(documents[cells.name]))
            cells = pl.select(pl.when(differs).then(cells)).to_series()
        changed[cells.name] = cells
    dates = [changed[name] for name in _columns_of_dates(documents) if name in changed]
    if date:
        changed["year"] = rows[date]
    elif dates:
        changed["year"] = _one_date(dates, documents["id"])
    changed.pop("iso_date", None)
    return pl.DataFrame({name: cells for name, cells in changed.items() if cells.count()})


def _as_written(cells: pl.Series) -> pl.Series:
    """Without what a trip through a spreadsheet adds: a guarding apostrophe, ".0" or midnight."""
    text = cells.cast(pl.String).str.strip_chars().str.replace(r"^'([=+\-@])", "${1}")
    return text.str.replace(r"(\d)(?:\.0| 00:00:00)$", "${1}")


def _columns_of_dates(documents: pl.DataFrame) -> list[str]:
    """The columns that show the documents' dates, the fullest first. Some may be the user's."""
    dated = documents.select(public(documents)).drop_nulls("year")
    own = []
    for cells in dated.select(pl.col(pl.String)).drop(_NEVER_DATES, strict=False):
        if cells.count() and (cells.str.len_bytes() < 50).all():
            agreeing = (years.of_column(cells)["year"] == dated["year"]).sum()
            if agreeing >= _LEAST_AGREEING * cells.count():
                own.append(cells.name)
    return ["iso_date", *own, "year"]


def _one_date(dates: list[pl.Series], ids: pl.Series) -> pl.Series:
    """The first of each document's corrected dates. It is said if they are of different years."""
    read = pl.DataFrame({str(i): years.of_column(cells)["year"] for i, cells in enumerate(dates)})
    differ = read.select(pl.min_horizontal(pl.all()) != pl.max_horizontal(pl.all())).to_series()
    if len(torn := ids.filter(differ)):
        warn(
            f"{counted(len(torn), 'row')} had dates changed to different years, and the fullest "
            f"date counts: {listing(torn, most=3)}."
        )
    return pl.select(pl.coalesce(dates)).to_series()
