"""Documents that have the same text as another."""

import polars as pl

from wordtide.corpus.columns.selection import natural
from wordtide.corpus.digests import digest_of
from wordtide.private_columns import DIGEST
from wordtide.runtime.messages import Message, Option, Text
from wordtide.sources import ProblemLog
from wordtide.sources.problems import DROPPED

NO_TEXT = digest_of(b"")  # Deleted posts are no copies of each other.


def record_copies(documents: pl.DataFrame, problems: ProblemLog) -> None:
    """Record each document that repeats an earlier one."""
    copies = _copies(documents, last=documents["id"].clear())
    _record(copies, Message("Both are kept; ", Option("drop_duplicates"), " keeps one."), problems)


def drop_copies(documents: pl.DataFrame, gone: pl.Series, problems: ProblemLog) -> pl.DataFrame:
    """Keep the earliest document with each text. Those `gone` from their source come last."""
    copies = _copies(documents, last=gone)
    _record(copies, DROPPED, problems)
    return documents.join(copies, on="id", how="anti")


def _copies(documents: pl.DataFrame, last: pl.Series) -> pl.DataFrame:
    """The `id` of each copy, and that of its `original`. The ids in `last` count as the latest."""
    is_last = pl.col("id").is_in(last.implode())
    ordered = documents.sort(is_last, "year", natural("id"), "id", nulls_last=True)
    original = pl.col("id").first().over(DIGEST)
    if "ebook" in ordered.columns:  # Two files of one e-book seldom agree to the letter.
        by_ebook = (original == pl.col("id")) & pl.col("ebook").is_not_null()
        original = pl.when(by_ebook).then(pl.col("id").first().over("ebook")).otherwise(original)
    pairs = ordered.select("id", DIGEST, original=original)
    return pairs.filter(pl.col("id") != pl.col("original"), pl.col(DIGEST) != NO_TEXT).drop(DIGEST)


def _record(copies: pl.DataFrame, outcome: Text, problems: ProblemLog) -> None:
    for id_, original in copies.iter_rows():
        problems.record(
            "duplicate", id_, Message(f'It is the same text as "{original}". ', outcome)
        )
