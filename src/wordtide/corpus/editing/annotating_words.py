"""Giving new documents their lemmas and parts of speech, and knowing whose have changed."""

import polars as pl

from wordtide.argument_types import PathLike
from wordtide.corpus.digests import digest_of
from wordtide.corpus.tagging.spacy_tagger import Tagger
from wordtide.corpus.tokenizing.tokenizer import Tokenizer
from wordtide.private_columns import (
    ANNOTATION,
    ANNOTATION_DIGEST,
    IS_NEW_TEXT,
    KNOWN_AS,
    TAGGER,
)
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Command, Message, Option
from wordtide.runtime.notes_and_progress import progress
from wordtide.store import Store


def tagger_for(store: Store, model: PathLike | None, tokenizer: Tokenizer) -> Tagger | None:
    if not model:
        return None
    if not tokenizer.keeps_annotation:
        cause = Message(store.name, " was begun by a release that kept no parts of speech.")
        advice = Message(
            "Give it today's rules first: ",
            Command("wordtide clean", store.name, Option("new_rules")),
        )
        raise WordtideError(cause, advice=advice)
    return Tagger(model, tokenizer)


def with_digests(batch: pl.DataFrame) -> pl.DataFrame:
    """The batch with the ANNOTATION_DIGEST of its ANNOTATION, if it has that column."""
    if ANNOTATION not in batch.columns:
        return batch
    digests = [digest_of(spans) if spans else None for spans in batch[ANNOTATION].cast(pl.Binary)]
    return batch.with_columns(pl.Series(ANNOTATION_DIGEST, digests, pl.String))


def marked_if_changed(
    batch: pl.DataFrame, before: pl.DataFrame, tagger: Tagger | None
) -> pl.DataFrame:
    """A text that the study has counts as new if it is to get other annotation."""
    column = TAGGER if tagger else ANNOTATION_DIGEST
    batch = batch if tagger else with_digests(batch)
    if not tagger and column not in batch.columns:
        return batch
    stored = pl.Series([None] * len(batch), dtype=pl.String)
    if column in before.columns:
        stored = batch[KNOWN_AS].replace_strict(before["id"], before[column], default=None)
    coming = pl.lit(tagger.name) if tagger else pl.col(column)
    differs = coming.is_not_null() & coming.ne_missing(stored)
    return batch.with_columns(pl.col(IS_NEW_TEXT) | differs)


def tagged(batch: pl.DataFrame, tagger: Tagger | None) -> pl.DataFrame:
    """The batch with the tagger's annotation, in the place of any that it had."""
    if tagger is None or batch.is_empty():
        return batch
    with progress("Tagging", int(batch["text"].str.len_chars().sum())) as advance:
        annotations = tagger.annotate(batch["text"].to_list(), advance)
    columns = [pl.Series(ANNOTATION, annotations, pl.String), pl.lit(tagger.name).alias(TAGGER)]
    return with_digests(batch.with_columns(columns))
