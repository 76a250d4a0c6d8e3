"""The short name that a text has by its content."""

import hashlib

import polars as pl


def digest_of(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()[:32]


def digests(texts: pl.Series) -> pl.Series:
    """Each text's DIGEST."""
    return pl.Series([digest_of(text) for text in texts.cast(pl.Binary)], dtype=pl.String)
