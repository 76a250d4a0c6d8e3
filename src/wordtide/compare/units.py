"""Independent units of text, such as authors: what a test or a bootstrap takes as its sample."""

import math
from collections.abc import Iterator

import numpy as np
import polars as pl

from wordtide.corpus.columns.selection import column
from wordtide.corpus.copies.stretches import stretches
from wordtide.corpus.tokens import Tokens
from wordtide.private_columns import (
    DIGEST,
    FIRST_TOKEN,
    NAMED_AUTHOR,
    ROW,
    SHARD,
    UNIT,
    UNIT_START,
    WEIGHT,
)

ENOUGH_UNITS = 8
_BLOCKS = 64  # to a slice
_LEAST_BLOCK = 50  # tokens
_AT_ONCE = 4_000_000  # tokens

# Working columns, beside those of the user:
_NAME = "_name"
_FROM = "_from"
_END = "_end"


def named_unit(documents: pl.DataFrame, asked: str) -> str:
    """The unit that the user means: a column, "document" or "block"."""
    is_special = asked in ("document", "block") and asked not in documents.columns
    return asked if is_special else column(documents, asked)


def with_units(documents: pl.DataFrame, unit: str) -> pl.DataFrame:
    """Add `_unit`, which numbers the units from the largest, whatever the order of reading.

    A document with no value for the unit is a unit of its own. Blocks are cut from documents.
    """
    own = pl.format("\0{}", DIGEST)  # copies of one text are not independent
    name = own
    if unit in documents.columns:
        name = pl.coalesce(pl.col(NAMED_AUTHOR if unit == "author" else unit).cast(pl.String), own)
    elif unit == "block":
        size = max(_LEAST_BLOCK, math.ceil(int(documents["tokens"].sum()) / _BLOCKS))
        documents = _blocks(documents, size)
        name = pl.format("{} {}", DIGEST, pl.col(UNIT_START) // size * size)
    named = documents.with_columns(name.alias(_NAME))
    units = named.group_by(_NAME).agg(pl.col("tokens").sum(), pl.col(DIGEST).min())
    units = units.sort("tokens", DIGEST, _NAME, descending=True).with_row_index(UNIT)
    return named.join(units.select(_NAME, UNIT), on=_NAME, maintain_order="left").drop(_NAME)


def _blocks(documents: pl.DataFrame, size: int) -> pl.DataFrame:
    """The documents cut at every `size` tokens. A block has a row for each stretch that counts."""
    pieces = stretches(documents)
    start = pl.col(UNIT_START) if UNIT_START in pieces.columns else pl.lit(0, pl.Int64)
    end = start + pl.col("tokens")
    pieces = pieces.with_columns(pl.int_ranges(start // size * size, end, size).alias(_FROM))
    first = pl.max_horizontal(start, _FROM)
    blocks = pieces.explode(_FROM, empty_as_null=False).with_columns(
        pl.col(FIRST_TOKEN) + first - start,
        first.alias(UNIT_START),
        tokens=pl.min_horizontal(end, pl.col(_FROM) + size) - first,
    )
    return blocks.drop(_FROM)


def root_weights(groups: pl.DataFrame) -> np.ndarray:
    """Weights under which n rows that are alike count as √n."""
    weights = groups.select(1 / pl.len().over(groups.columns).sqrt())
    return weights.to_series().to_numpy(writable=True)


def in_order(documents: pl.DataFrame) -> pl.DataFrame:
    """Unit by unit, as `gather` gives their spans."""
    return documents.sort(UNIT, DIGEST, FIRST_TOKEN, SHARD)


def gather(corpus: Tokens, documents: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The tokens of documents that have units, and rows of start, end and unit, unit by unit."""
    parts = list(corpus.scan(documents))
    table = pl.concat([documents.clear(), *(some for some, _ in parts)])
    end = pl.col("tokens").cum_sum()
    table = in_order(table.with_columns((end - pl.col("tokens")).alias(_FROM), end.alias(_END)))
    tokens = np.concatenate([np.empty(0, np.uint32), *(tokens for _, tokens in parts)])
    return tokens, table.select(_FROM, _END, UNIT).cast(pl.Int64).to_numpy(order="c")


def words_by_unit(corpus: Tokens, documents: pl.DataFrame) -> Iterator[tuple[np.ndarray, ...]]:
    """For a few whole units at a time: the unit, the id and the uses of each word that one has."""
    sizes = documents.group_by(UNIT).agg(pl.col("tokens").sum()).sort(UNIT)["tokens"]
    batch = (sizes.cum_sum() // _AT_ONCE).gather(documents[UNIT])
    for some in documents.with_columns(batch=batch).partition_by("batch"):
        tokens, spans = gather(corpus, some)
        spans = spans[spans[:, 0].argsort()]
        keys = np.repeat(spans[:, 2] << 32, spans[:, 1] - spans[:, 0]) | tokens
        keys, uses = np.unique(keys, return_counts=True)
        yield keys >> 32, keys & 0xFFFFFFFF, uses


def placed(uses: pl.DataFrame, units: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """Those of the uses that lie in `units`, each with its `_unit`, `_weight` and more columns."""
    own = units.select(ROW, UNIT, WEIGHT, *columns, "^_cut$")
    if UNIT_START not in own.columns:
        return uses.join(own, on=ROW, maintain_order="left")
    own = own.with_columns((pl.col(UNIT_START) + units["tokens"]).alias(_END)).sort(ROW, UNIT_START)
    found = uses.join_asof(
        own, left_on="position", right_on=UNIT_START, by=ROW, check_sortedness=False
    )
    return found.filter(pl.col("position") < pl.col(_END)).drop(UNIT_START, _END)


def by_unit(uses: pl.DataFrame, values: np.ndarray) -> pl.DataFrame:
    """Each unit's weighted `sum` of its uses' values, and its `mass`. Its n uses count as √n."""
    weight = pl.col(WEIGHT) / pl.len().over(UNIT).sqrt()
    weighed = uses.select(UNIT, sum=weight * values, mass=weight)
    return weighed.group_by(UNIT).sum().sort(UNIT)
