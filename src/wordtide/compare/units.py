"""Independent units of text, such as authors: what a test or a bootstrap takes as its sample."""

from collections.abc import Iterator
from itertools import pairwise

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
    TIME,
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
_BLOCK_SIZE = "_block_size"


def named_unit(documents: pl.DataFrame, asked: str) -> str:
    """The unit that the user means: a column, "document" or "block"."""
    is_special = asked in ("document", "block") and asked not in documents.columns
    return asked if is_special else column(documents, asked)


def with_units(documents: pl.DataFrame, unit: str) -> pl.DataFrame:
    """Add `_unit`, which numbers the units from the largest, whatever the order of reading.

    A document with no value for the unit is a unit of its own. Blocks are cut from documents.
    """
    return with_units_by_slice(documents.with_columns(pl.lit(0).alias(TIME)), unit).drop(TIME)


def with_units_by_slice(documents: pl.DataFrame, unit: str) -> pl.DataFrame:
    """`with_units` for the documents of each `_time` apart."""
    own = pl.format("\0{}", DIGEST)  # copies of one text are not independent
    name = own
    if unit in documents.columns:
        name = pl.coalesce(pl.col(NAMED_AUTHOR if unit == "author" else unit).cast(pl.String), own)
    elif unit == "block":
        size = (pl.col("tokens").sum().over(TIME) + _BLOCKS - 1) // _BLOCKS
        documents = _blocks(documents.with_columns(size.clip(_LEAST_BLOCK).alias(_BLOCK_SIZE)))
        start = pl.col(UNIT_START) // pl.col(_BLOCK_SIZE) * pl.col(_BLOCK_SIZE)
        name = pl.format("{} {}", DIGEST, start)
    named = documents.select(TIME, "tokens", DIGEST, name.alias(_NAME))
    units = named.group_by(TIME, _NAME).agg(pl.col("tokens").sum(), pl.col(DIGEST).min())
    number = pl.int_range(pl.len(), dtype=pl.UInt32).over(TIME)
    units = units.sort("tokens", DIGEST, _NAME, descending=True)
    units = units.select(TIME, _NAME, number.alias(UNIT))
    numbers = named.select(TIME, _NAME).join(units, on=[TIME, _NAME], maintain_order="left")
    return documents.with_columns(numbers[UNIT]).drop(_BLOCK_SIZE, strict=False)


def numbered_through(units: pl.DataFrame, slices: int) -> tuple[np.ndarray, np.ndarray]:
    """With the units numbered through all the slices: each row's unit, and each unit's slice."""
    time = units[TIME].to_numpy()
    unit = units[UNIT].to_numpy().astype(np.int64)
    counts = np.zeros(slices, np.int64)
    np.maximum.at(counts, time, unit + 1)
    first = counts.cumsum() - counts
    return first[time] + unit, np.repeat(np.arange(slices), counts)


def by_slice(table: pl.DataFrame, slices: int) -> list[pl.DataFrame]:
    """The rows of each `_time`, of a table that is in their order."""
    edges = np.searchsorted(table[TIME].to_numpy(), np.arange(slices + 1)).tolist()
    return [table.slice(start, end - start) for start, end in pairwise(edges)]


def _blocks(documents: pl.DataFrame) -> pl.DataFrame:
    """The documents cut into blocks. A block has a row for each stretch that counts."""
    pieces = stretches(documents)
    size = pl.col(_BLOCK_SIZE)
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
    """Those of the uses that lie in `units`, each with its `_unit`, `_weight` and more columns.

    If `_time` is one of those, a use comes once for each slice or window that holds it.
    """
    own = units.select(ROW, UNIT, WEIGHT, *columns, "^_cut$")
    if UNIT_START not in own.columns:
        return uses.join(own, on=ROW, maintain_order="left_right")
    by = [ROW]
    if TIME in columns:
        by.append(TIME)
        held = own.select(by).unique(maintain_order=True)
        uses = uses.join(held, on=ROW, maintain_order="left_right")
    own = own.with_columns((pl.col(UNIT_START) + units["tokens"]).alias(_END)).sort(ROW, UNIT_START)
    found = uses.join_asof(
        own, left_on="position", right_on=UNIT_START, by=by, check_sortedness=False
    )
    return found.filter(pl.col("position") < pl.col(_END)).drop(UNIT_START, _END)


def by_unit(uses: pl.DataFrame, values: np.ndarray) -> pl.DataFrame:
    """Each unit's weighted `sum` of its uses' values, and its `mass`. Its n uses count as √n."""
    weight = pl.col(WEIGHT) / pl.len().over(UNIT).sqrt()
    weighed = uses.select(UNIT, sum=weight * values, mass=weight)
    return weighed.group_by(UNIT).sum().sort(UNIT)
