"""Tables of documents in which only some stretches of each one count.

Such a table still has a row for each document. Its `tokens` are those that count, and STRETCHES
says where they lie. Whatever reads tokens takes each stretch as it would a document of its own, so
no window reaches across text that was left out.
"""

import polars as pl

from wordtide.private_columns import (
    DIGEST,
    FIRST_TOKEN,
    ROW,
    STRETCH_END,
    STRETCH_START,
    STRETCHES,
    UNIT_START,
)
from wordtide.store import fingerprint


def without_spans(documents: pl.DataFrame, spans: pl.DataFrame) -> pl.DataFrame:
    """The documents less some spans, which are in order. One that has nothing left is left out."""
    if spans.is_empty():
        return documents
    ends = documents.select(ROW, start="tokens", end="tokens").join(spans, on=ROW, how="semi")
    gaps = pl.concat([spans, ends]).select(
        ROW, start=pl.col("end").shift(fill_value=0).over(ROW), end="start"
    )
    size = pl.col("end") - pl.col("start")
    left = gaps.group_by(ROW).agg(
        pl.struct("start", "end").filter(size > 0).alias(STRETCHES), size.sum().alias("tokens")
    )
    table = documents.update(left.select(ROW, "tokens"), on=ROW, maintain_order="left")
    table = table.join(left.drop("tokens"), on=ROW, how="left", maintain_order="left")
    return table.filter(pl.col(STRETCHES).is_null() | (pl.col("tokens") > 0))


def stretches(documents: pl.DataFrame) -> pl.DataFrame:
    """A row for each stretch, with its own FIRST_TOKEN and `tokens`, and its UNIT_START."""
    if STRETCHES not in documents.columns:
        return documents
    start = pl.col(STRETCHES).struct["start"].fill_null(0)
    end = pl.col(STRETCHES).struct["end"].fill_null(pl.col("tokens"))
    table = documents.explode(STRETCHES, empty_as_null=False, keep_nulls=True)
    table = table.with_columns(
        pl.col(FIRST_TOKEN) + start, start.alias(UNIT_START), tokens=end - start
    )
    return table.drop(STRETCHES)


def stretches_key(documents: pl.DataFrame) -> str | None:
    """A name for what counts of the documents, whatever their order. None if all of it does."""
    if STRETCHES not in documents.columns or not documents[STRETCHES].count():
        return None
    broken = documents.select(DIGEST, FIRST_TOKEN, "tokens", STRETCHES).drop_nulls(STRETCHES)
    pieces = stretches(broken).select(DIGEST, UNIT_START, "tokens")
    return fingerprint(pieces.sort(pl.all()).write_csv())


def with_bounds(uses: pl.DataFrame, documents: pl.DataFrame) -> pl.DataFrame:
    """Add the STRETCH_START and STRETCH_END around each use, or null if it does not count."""
    if STRETCHES not in documents.columns:
        return uses
    found = _last_begun(uses, documents)
    start, end = found[UNIT_START], found[UNIT_START] + found["tokens"]
    is_inside = (
        (pl.col(ROW) == found[ROW])
        & (pl.col("position") >= start)
        & (pl.col("position") + pl.col("length") <= end)
    )
    return uses.with_columns(
        pl.when(is_inside).then(start).alias(STRETCH_START),
        pl.when(is_inside).then(end).alias(STRETCH_END),
    )


def within(uses: pl.DataFrame, documents: pl.DataFrame) -> pl.DataFrame:
    """The uses that lie in the documents, in text that counts. Their windows will keep to that."""
    uses = uses.filter(pl.col(ROW).is_in(documents[ROW].implode()))
    if STRETCHES not in documents.columns:
        return uses
    return with_bounds(uses, documents).drop_nulls(STRETCH_START)


def counted_before(uses: pl.DataFrame, documents: pl.DataFrame) -> pl.Series:
    """For uses that count, how many of their documents' tokens count before them."""
    if STRETCHES not in documents.columns:
        return uses["position"]
    found = _last_begun(uses, documents)
    return found["before"] + uses["position"] - found[UNIT_START]


def _last_begun(uses: pl.DataFrame, documents: pl.DataFrame) -> pl.DataFrame:
    """For each use, the last stretch of the uses' documents that starts no later than it does."""
    own = documents.select(ROW, FIRST_TOKEN, "tokens", STRETCHES)
    own = stretches(own.filter(pl.col(ROW).is_in(uses[ROW].implode())).sort(ROW))
    tokens = pl.col("tokens")
    own = own.with_columns(place=_place(UNIT_START), before=(tokens.cum_sum() - tokens).over(ROW))
    if own.is_empty():
        return own.clear(len(uses))
    begun = own["place"].search_sorted(uses.select(_place("position")).to_series(), "right")
    return own[(begun.cast(int) - 1).clip(0)]


def _place(position: str) -> pl.Expr:
    return pl.col(ROW).cast(pl.Int64) * 2**32 + pl.col(position)
