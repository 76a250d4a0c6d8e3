"""Values of a column that are one value typed in different ways: "Tom Field", "TOM  FIELD"."""

from collections.abc import Iterator

import polars as pl

_NEVER_MERGED = ("id", "title", "source", "date_source", "iso_date")
_LONGEST = 300  # bytes; a column with longer cells holds prose, and groups nothing
# Letters that no normal form of Unicode takes apart.
_BARE = {"œ": "oe", "æ": "ae", "ß": "ss", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "ς": "σ"}
# Arabic and Persian keyboards differ in kaf and yeh, and many writers leave off dots and signs.
_BARE |= {"ك": "ک", "ي": "ی", "ى": "ی", "ة": "ه", "ە": "ه", "ٱ": "ا"}
# Marks that a word may be written without: accents, Hebrew points, Arabic and Syriac vowel signs,
# hamza, the nukta and the non-joiner. The vowel signs of Indic scripts and Thai are letters.
_OPTIONAL_MARK = (
    r"[\u{300}-\u{36F}\u{483}\u{591}-\u{5C7}\u{64B}-\u{65F}\u{670}\u{6D6}-\u{6ED}\u{730}-\u{74A}"
    r"\u{93C}\u{200C}]"
)


def folded(values: pl.Series) -> pl.Series:
    """Texts without what does not tell values apart: case, spacing and forms of one character."""
    plain = values.str.normalize("NFKC").str.replace_all("[‘’ʼ]", "'")
    return plain.str.replace_all(r"\s+", " ").str.strip_chars().str.to_lowercase()


def without_accents(texts: pl.Series) -> pl.Series:
    """Lower-case texts, less their accents and with their ligatures spelt out."""
    apart = texts.str.normalize("NFD").str.replace_all("и\u0306", "й")  # which is its own letter
    return apart.str.replace_all(_OPTIONAL_MARK, "").str.replace_many(_BARE)


def variants(documents: pl.DataFrame) -> Iterator[tuple[str, dict[str, str]]]:
    """Columns that have several spellings of a value, with the commonest for each of the rest."""
    for cells in documents.select(pl.col(pl.String)):
        if cells.name in _NEVER_MERGED or cells.name.startswith("_"):
            continue
        if (cells.str.len_bytes() > _LONGEST).any():
            continue
        distinct = cells.drop_nulls().unique()
        if len(distinct) < 2 or folded(distinct).n_unique() == len(distinct):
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
