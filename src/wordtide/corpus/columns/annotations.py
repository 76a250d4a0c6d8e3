"""Columns that were set after reading. They are stored beside what was read, and hide it.

So a document is still recognised when its source is added again, and keeps its annotations.
"""

import polars as pl

from wordtide.dates import spans
from wordtide.private_columns import DAY

SET = "_set:"  # starts the stored name of each such column


def annotated_columns(documents: pl.DataFrame) -> list[str]:
    """The names of the columns in which stored documents have annotations."""
    return [name.removeprefix(SET) for name in documents.columns if name.startswith(SET)]


def applied(documents: pl.DataFrame) -> pl.DataFrame:
    """The documents as they are to be seen: annotated, and with `iso_date` if any has a month."""
    for name in annotated_columns(documents):
        cells = pl.coalesce(SET + name, name) if name in documents.columns else pl.col(SET + name)
        documents = documents.with_columns(cells.alias(name)).drop(SET + name)
    # If the year was corrected, the month and day of the old date no longer hold.
    day, year = pl.col(DAY), pl.col("year")
    documents = documents.with_columns(pl.when(day // 10_000 == year).then(day).alias(DAY))
    if "iso_date" in documents.columns or not documents[DAY].count():
        return documents
    return documents.with_columns(
        iso_date=pl.when(year > 0).then(spans.iso(day.fill_null(year * 10_000)))
    )
