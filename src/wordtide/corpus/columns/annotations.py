"""Columns that were set after reading. They lie over what was read, which stays as it was.

So a document is still recognised when its source is added again, and keeps its annotations.
"""

import polars as pl

from wordtide.dates import spans

SET = "_set:"  # starts the name of each such column


def applied(documents: pl.DataFrame) -> pl.DataFrame:
    """The documents as they are to be seen: annotated, and with `iso_date` if any has a month."""
    laid = {name.removeprefix(SET): name for name in documents.columns if name.startswith(SET)}
    documents = documents.with_columns(
        pl.coalesce(stored, *[name] * (name in documents.columns)).alias(name)
        for name, stored in laid.items()
    ).drop(laid.values())
    # A month does not outlive a correction of its year.
    when, year = pl.col("_when"), pl.col("year")
    documents = documents.with_columns(_when=pl.when(when // 10_000 == year).then(when))
    if "iso_date" in documents.columns or not documents["_when"].count():
        return documents
    return documents.with_columns(
        iso_date=pl.when(year > 0).then(spans.iso(when.fill_null(year * 10_000)))
    )
