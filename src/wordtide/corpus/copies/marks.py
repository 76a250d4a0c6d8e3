"""Copies in the answers that keep them, and what `add` says of them."""

import polars as pl

from wordtide.corpus.copies.reading import Shards
from wordtide.corpus.copies.rules import VERY_MANY
from wordtide.corpus.copies.setting import ONCE, setting_of
from wordtide.corpus.copies.spans import copied_spans
from wordtide.corpus.copies.stretches import with_bounds
from wordtide.corpus.corpus import Corpus
from wordtide.private_columns import KEPT, ROW, SOURCE_ROW, STRETCH_END, STRETCH_START
from wordtide.runtime.messages import Command, Message, Option
from wordtide.runtime.notes_and_progress import note, warn
from wordtide.runtime.wording import counted, percent


def marked(corpus: Corpus, uses: pl.DataFrame, once: pl.DataFrame) -> pl.DataFrame:
    """Add `copied`: whether a use is missing from the documents with their copies `once`."""
    if not corpus.has_copies:
        return uses
    bounded = with_bounds(uses, once)
    if STRETCH_START not in bounded.columns:
        return uses.with_columns(copied=False)
    return bounded.with_columns(copied=pl.col(STRETCH_START).is_null()).drop(
        STRETCH_START, STRETCH_END
    )


def copy_columns(corpus: Corpus, uses: pl.DataFrame) -> pl.DataFrame:
    """For `marked` uses, `copied` and `copy_of`: the id of the document that was first."""
    if "copied" not in uses.columns:
        return pl.DataFrame()
    last_words = uses.select(ROW, "copied", last=pl.col("position") + pl.col("length") - 1)
    found = (
        last_words.with_row_index()
        .sort(ROW, "last")
        .join_asof(
            corpus.copied_spans, left_on="last", right_on="start", by=ROW, check_sortedness=False
        )
        .sort("index")
    )
    source = pl.lit(corpus.documents["id"].gather(found[SOURCE_ROW]))
    is_later = pl.col("copied") & (pl.col(SOURCE_ROW) != pl.col(ROW))
    return found.select("copied", copy_of=pl.when(is_later).then(source))


def copied_tokens(corpus: Corpus) -> int:
    """How many of the kept documents' words do not count."""
    if not corpus.has_copies:
        return 0
    return int(corpus.kept["tokens"].sum()) - int(corpus.counted()["tokens"].sum())


def find_and_describe(corpus: Corpus, jobs: int | None) -> None:
    """Find the copies now, so that no question waits for that, and say how much they are."""
    if setting_of(corpus.store) != ONCE:
        return
    spans = copied_spans(Shards(corpus.store, jobs), corpus.documents.filter(KEPT))
    if spans.is_empty():
        return
    size = copied_tokens(corpus)
    share = size / int(corpus.kept["tokens"].sum())
    text = (
        f"Copies: {counted(size, 'word')} ({percent(share)}) repeat other documents. "
        "Analyses count a passage once"
    )
    is_any_common = (spans["documents"] >= VERY_MANY).any()
    text += f", or not at all if {VERY_MANY} or more documents hold it." if is_any_common else "."
    if share < 0.5:
        note(text)
        return
    command = Command("wordtide clean", corpus.store.name, Option("copies", "all"))
    warn(text, Message("To count every copy: ", command))
