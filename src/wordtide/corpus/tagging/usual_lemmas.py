"""Which lemma a written word stands for, where an annotated study gives it several."""

import polars as pl

from wordtide.corpus.tokenizing.tokenizer import Tokenizer
from wordtide.corpus.vocabulary import FORM, Entries


def lemma_of(word: str, analyses: pl.DataFrame, tokenizer: Tokenizer, entries: Entries) -> str:
    """The lemma that a typed word stands for, as some `analyses` with their `count` have it.

    It is the word itself, if that lemma is ever so written; or else the word's commonest lemma.
    """
    used = analyses.select(FORM, "word", "is_later_part", "count").filter(pl.col("count") > 0)
    written = used.filter(pl.col(FORM) == word)
    if written.is_empty() and tokenizer.lemmatize and word not in used["word"]:
        lemma = tokenizer.normalize(pl.Series([word]))[0]
        return str(entries.spelling.get(lemma, lemma))
    if written.is_empty() or word in written["word"]:
        return word
    totals = written.filter(~pl.col("is_later_part")).group_by("word").agg(pl.sum("count"))
    return next(iter(totals.sort("count", "word", descending=[True, False])["word"]), word)


def usual_entries(analyses: pl.DataFrame) -> pl.DataFrame:
    """Each `form` of the `analyses`, with the `entry` that has most of its `count`."""
    first_parts = analyses.filter(~pl.col("is_later_part"))
    totals = first_parts.group_by(FORM, "entry").agg(pl.sum("count")).sort("count", "entry")
    return totals.unique(FORM, keep="last").drop("count")
