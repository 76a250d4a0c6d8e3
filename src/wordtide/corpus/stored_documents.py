"""The table of documents as a study stores it."""

import polars as pl

from wordtide.corpus.cleaning.texts import UNTOUCHED
from wordtide.private_columns import (
    ANNOTATION_DIGEST,
    BLOCK_COUNT,
    CLEANED,
    DAY,
    DIGEST,
    FIRST_BLOCK,
    FIRST_TOKEN,
    ORIGIN,
    OWN_ID,
    REPAIRED,
    SHARD,
    WORDS_ASIDE,
)
from wordtide.store import Store, fingerprint

# The columns that every stored document has. Those of the user's come after them.
SCHEMA = pl.Schema(
    {
        "id": pl.String,
        "title": pl.String,
        "author": pl.String,
        "year": pl.Int32,
        "date_source": pl.String,
        "tokens": pl.Int64,
        "folder": pl.String,
        "source": pl.String,
        ORIGIN: pl.String,
        OWN_ID: pl.String,
        DIGEST: pl.String,
        SHARD: pl.String,
        FIRST_TOKEN: pl.Int64,
        FIRST_BLOCK: pl.Int64,
        BLOCK_COUNT: pl.Int64,
        DAY: pl.Int32,
        REPAIRED: pl.String,
        CLEANED: pl.String,
        WORDS_ASIDE: pl.Int64,
    }
)
# Where a document is stored, and in what state.
PLACE = ["tokens", SHARD, FIRST_TOKEN, FIRST_BLOCK, BLOCK_COUNT, *UNTOUCHED]


def stored_documents(store: Store) -> pl.DataFrame:
    """The documents as they were read, with their annotations still in columns apart."""
    table = store.documents()
    if table is None:
        return pl.DataFrame(schema=SCHEMA)
    return table if CLEANED in table.columns else table.with_columns(**UNTOUCHED)


def text_key(documents: pl.DataFrame) -> str:
    """A name for these documents' texts, whatever their ids, order or shards."""
    digests = documents[DIGEST] + documents[CLEANED]
    if ANNOTATION_DIGEST in documents.columns:
        digests = digests + documents[ANNOTATION_DIGEST].fill_null("")
    return fingerprint(digests.sort().str.join().item())
