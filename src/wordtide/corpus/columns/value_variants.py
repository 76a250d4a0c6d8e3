"""Values of a column that are one value typed in different ways: "Tom Field", "TOM  FIELD"."""

from collections.abc import Iterator

import polars as pl

_NEVER_MERGED = ("id", "title", "source", "date_source", "iso_date")
_LONGEST = 300  # bytes; a column with longer cells holds prose, and groups nothing
# Letters that no normal form of Unicode takes apart.
_BARE = {"œ": "oe", "æ": "ae", "ß": "ss", "ø": "o", "ł": "l", "đ": "d", "ı": "i"}


def folded(values: pl.Series) -> pl.Series:
    """Texts without what does not tell values apart: case, spacing and forms of one character."""
    plain = values.str.normalize("NFKC").str.replace_all("[‘’ʼ]", "'")
    return plain.str.replace_all(r"\s+", " ").str.strip_chars().str.to_lowercase()


def without_accents(texts: pl.Series) -> pl.Series:
    """Texts in lower case, less their accents and with their ligatures spelt out."""
    return texts.str.normalize("NFD").str.replace_all(r"\p{Mn}", "").str.replace_many(_BARE)


def variants(documents: pl.DataFrame) -> Iterator[tuple[str, dict[str, str]]]:
    """Columns that have several spellings of a value, with the commonest for each of the rest."""
    for cells in documents.select(pl.col(pl.String)):
        if cells.name in _NEVER_MERGED or cells.name.startswith("_"):
            continue
        if (cells.str.len_bytes() > _LONGEST).any():
            continue
        counts = cells.alias("value").drop_nulls().value_counts()
        # Among equals, the last in order has the fewest capitals and doubled spaces.
        counts = counts.sort("count", "value", descending=True)
        counts = counts.with_columns(key=folded(counts["value"]))
        pairs = counts.select("value", usual=pl.col("value").first().over("key"))
        rarer = dict(pairs.filter(pl.col("value") != pl.col("usual")).iter_rows())
        if rarer:
            yield cells.name, rarer


def unified(documents: pl.DataFrame) -> pl.DataFrame:
    """The documents with every value in its commonest spelling."""
    return documents.with_columns(
        documents[name].replace(rarer) for name, rarer in variants(documents)
    )
