"""Independent units of text, such as authors: what a test or a bootstrap takes as its sample."""

import numpy as np
import polars as pl

from wordtide.corpus.corpus import Corpus
from wordtide.store import fingerprint

ENOUGH_UNITS = 8
_BLOCKS, _LEAST_BLOCK = 64, 50  # blocks to a slice, and tokens to a block


def with_units(documents: pl.DataFrame, unit: str) -> pl.DataFrame:
    """Add `_unit`, which numbers the units from the largest, whatever the order of reading.

    A document with no value for the unit is a unit of its own. Blocks are cut from documents.
    """
    own = pl.format("\0{}", "_digest")  # copies of one text are not independent
    name = own
    if unit in documents.columns:
        name = pl.coalesce(pl.col("_author" if unit == "author" else unit).cast(pl.String), own)
    elif unit == "block":
        size = max(_LEAST_BLOCK, -(-int(documents["tokens"].sum()) // _BLOCKS))
        documents = documents.with_columns(_cut=pl.int_ranges(0, "tokens", size))
        documents = documents.explode("_cut", empty_as_null=False).with_columns(
            _start=pl.col("_start") + pl.col("_cut"),
            tokens=pl.min_horizontal(size, pl.col("tokens") - pl.col("_cut")),
        )
        name = pl.format("{} {}", "_digest", "_cut")
    named = documents.with_columns(_name=name)
    units = named.group_by("_name").agg(pl.col("tokens").sum(), pl.col("_digest").min())
    units = units.sort("tokens", "_digest", "_name", descending=True).with_row_index("_unit")
    return named.join(units.select("_name", "_unit"), on="_name", maintain_order="left").drop(
        "_name"
    )


def units_key(documents: pl.DataFrame) -> str:
    """A name for these texts and the way that they are grouped and weighed."""
    parts = pl.concat_str("_digest", "tokens", "_unit", pl.col("^_weight$"), separator=" ")
    return fingerprint(documents.select(parts.sort().str.join()).item())


def in_order(documents: pl.DataFrame) -> pl.DataFrame:
    """Unit by unit, as `gather` gives their spans."""
    return documents.sort("_unit", "_digest", "_start", "_shard")


def gather(corpus: Corpus, documents: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The tokens of documents that have units, and rows of start, end and unit, unit by unit."""
    parts = list(corpus.scan(documents))
    table = pl.concat([documents.clear(), *(some for some, _ in parts)])
    end = pl.col("tokens").cum_sum()
    table = in_order(table.with_columns(_from=end - pl.col("tokens"), _to=end))
    tokens = np.concatenate([np.empty(0, np.uint32), *(tokens for _, tokens in parts)])
    return tokens, table.select("_from", "_to", "_unit").cast(pl.Int64).to_numpy(order="c")


def placed(uses: pl.DataFrame, units: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """Those of the uses that lie in `units`, each with its `_unit`, `_weight` and more columns."""
    own = units.select("_row", "_unit", "_weight", *columns, "^_cut$")
    if "_cut" not in own.columns:
        return uses.join(own, on="_row", maintain_order="left")
    own = own.with_columns(_end=pl.col("_cut") + units["tokens"]).sort("_row", "_cut")
    found = uses.join_asof(
        own, left_on="position", right_on="_cut", by="_row", check_sortedness=False
    )
    return found.filter(pl.col("position") < pl.col("_end")).drop("_cut", "_end")


def by_unit(uses: pl.DataFrame, values: np.ndarray) -> pl.DataFrame:
    """Each unit's weighted `sum` of its uses' values, and its `mass`. Its n uses count as √n."""
    weight = pl.col("_weight") / pl.len().over("_unit").sqrt()
    weighed = uses.select("_unit", sum=weight * values, mass=weight)
    return weighed.group_by("_unit").sum().sort("_unit")
