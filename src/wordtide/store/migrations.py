"""How a study of an earlier format becomes one of the latest. See docs/format.md."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import polars as pl

from wordtide.dates import months
from wordtide.private_columns import DAY, ORIGIN

_NO_DATES = ("id", "title", "author", "date_source", "folder", "source")


@dataclass(frozen=True)
class Migration:
    """From one format to the next. Both parts are pure, so a reader can apply them in memory."""

    manifest: Callable[[dict[str, Any]], dict[str, Any]]
    documents: Callable[[pl.DataFrame], pl.DataFrame]


def _with_first_rules(manifest: dict[str, Any]) -> dict[str, Any]:
    """The stored tokens stay, so queries and later documents must be read by the same rules."""
    return manifest | {"reading": manifest["reading"] | {"rules": 1}}


def _with_months(documents: pl.DataFrame) -> pl.DataFrame:
    """Format 1 kept only the year, but a date's text may still be in a column or in the path."""
    year = pl.when(pl.col("date_source") == "metadata").then(pl.col("year").cast(pl.String))
    # Which column --date-column named is not recorded. It is one that gives every year.
    texts = [name for name, kind in documents.schema.items() if kind == pl.String]
    others = []
    for name in texts:
        if name.startswith("_") or name in _NO_DATES:
            continue
        cell = pl.when(pl.col(name).str.len_bytes() < 50).then(name).fill_null("")
        gives = cell.str.contains(year, literal=True).all() & (year.drop_nulls().n_unique() > 1)
        others.append(pl.when(gives.over(ORIGIN)).then(name))
    return documents.with_columns(months.found(documents, None, others)[DAY])


MIGRATIONS = [
    Migration(_with_first_rules, _with_months),  # from format 1 to 2
    Migration(lambda manifest: manifest, lambda documents: documents),  # 3 only adds labels/
]
