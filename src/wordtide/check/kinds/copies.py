"""Passages that recur between documents, and twins: documents that are nearly one text."""

import re
from collections.abc import Iterator

import polars as pl

from wordtide.check.finding import Finding, literal
from wordtide.corpus.copies.rules import VERY_MANY
from wordtide.corpus.copies.setting import ONCE, setting_of
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search.quoting import quote
from wordtide.private_columns import ROW, SOURCE_ROW
from wordtide.runtime.messages import Option

_TWIN = 0.8  # of a document stands in one other
_MUCH = 0.05  # of a slice. Writers quote themselves and one another, but less
_MOST_PASSAGES = 5  # in a remedy
_READ = 30  # copies of each
_END = 4  # words by which a passage's start or end is known
_QUOTED_WHOLE = 150  # characters
_LENGTH = pl.col("end") - pl.col("start")


def find(corpus: Corpus) -> Iterator[Finding]:
    documents = corpus.kept.select(ROW, "id", "slice", size="tokens")
    spans = corpus.copied_spans.join(documents, on=ROW)
    copies = spans.filter(pl.col(SOURCE_ROW).is_in(documents[ROW].implode()), ~pl.col("counts"))
    is_once = setting_of(corpus.store) == ONCE
    twins = _twins(copies, documents)
    if len(twins):
        once = " The analyses count their words once, but they are listed twice."
        yield Finding(
            "twins",
            f"Some documents repeat another.{once if is_once else ''}",
            documents=twins,
            example=f"{twins['id'][0]} repeats {twins['original'][0]}",
            options=[Option("finding", "twins")],
            is_handled=is_once,
        )

    others = spans.filter(~pl.col("counts")).join(twins, on="id", how="anti")
    # The originals of twins are held by more documents than they would be without those.
    many = min(VERY_MANY, max(3, (len(documents) - len(twins)) // 2))
    widespread = others.filter(pl.col("id").n_unique().over("passage") >= many - 1)
    if not _is_much(others, documents):
        others = widespread
    if others.is_empty():
        return
    passages = _largest(corpus, widespread if len(widespread) else others)
    if not is_once:
        description = "Passages recur between documents, and count every time."
        options = [Option("copies", ONCE)]
    else:
        description = (
            "Passages recur between documents. The analyses count each once at most, "
            "but counts and passages show every copy."
        )
        options = list(dict.fromkeys(map(_setting_aside, passages))) if len(widespread) else []
    touched = others.group_by("id").agg(tokens=_LENGTH.sum())
    yield Finding(
        "copies",
        description,
        documents=touched.sort("tokens", "id", descending=[True, False]),
        example=passages[0][0],
        options=options,
        is_handled=is_once,
    )


def _twins(copies: pl.DataFrame, documents: pl.DataFrame) -> pl.DataFrame:
    """The `id`, `tokens` and `original` of each twin, the longest first."""
    by_pair = copies.filter(pl.col(ROW) != pl.col(SOURCE_ROW)).group_by("id", SOURCE_ROW)
    pairs = by_pair.agg(shared=_LENGTH.sum(), tokens=pl.col("size").first())
    originals = documents.select(pl.col(ROW).alias(SOURCE_ROW), original="id", its_size="size")
    larger = pl.max_horizontal("tokens", "its_size")
    # Pages that are little but one menu are no twins, and nor is an excerpt.
    own = copies.filter(pl.col("documents") < VERY_MANY).group_by("id").agg(own=_LENGTH.sum())
    twins = pairs.join(originals, on=SOURCE_ROW).join(own, on="id")
    twins = twins.filter(pl.col("shared") >= _TWIN * larger, 2 * pl.col("own") >= pl.col("shared"))
    return twins.sort("tokens", "id", descending=[True, False]).select("id", "tokens", "original")


def _is_much(copies: pl.DataFrame, documents: pl.DataFrame) -> bool:
    copied = copies.group_by("slice").agg(copied=_LENGTH.sum())
    sizes = documents.group_by("slice").agg(pl.col("size").sum())
    slices = copied.join(sizes, on="slice", nulls_equal=True)
    return (slices["copied"] >= _MUCH * slices["size"]).any()


def _largest(corpus: Corpus, copies: pl.DataFrame) -> list[list[str]]:
    """Some copies of each of the passages that hold most words, those of the usual length first."""
    copies = copies.with_columns(length=_LENGTH).with_columns(
        total=pl.col("length").sum().over("passage"), alike=pl.len().over("passage", "length")
    )
    copies = copies.sort("total", "passage", "alike", "length", ROW, "start", descending=True)
    copies = copies.filter(
        pl.col("passage").rle_id() < _MOST_PASSAGES, pl.int_range(pl.len()).over("passage") < _READ
    )
    texts = quote(corpus, copies.select(ROW, "length", position="start"), 0)["match"]
    quoted = copies.with_columns(text=texts.str.replace_all(r"\s+", " "))
    return quoted.group_by("passage", maintain_order=True).agg("text")["text"].to_list()


def _setting_aside(copies: list[str]) -> Option:
    """The passage from the first to the last words that nearly all its copies have.

    What lies between may vary, as a masthead's date does.
    """
    first = copies[0]
    words = list(re.finditer(r"\w+", first))
    runs = [(a.start(), b.end()) for a, b in zip(words, words[_END - 1 :], strict=False)]

    def is_steady(run: tuple[int, int]) -> bool:
        return sum(first[run[0] : run[1]] in copy for copy in copies) >= 0.8 * len(copies)

    start = next(filter(is_steady, runs), (0, len(first)))
    end = next(filter(is_steady, reversed(runs)), start)
    whole = first[start[0] : end[1]]
    if end[0] < start[1] or (len(whole) <= _QUOTED_WHOLE and is_steady((start[0], end[1]))):
        return Option("passage", whole)
    opening, closing = (literal(first[a:b]).replace(" ", r"\s+") for a, b in (start, end))
    return Option("drop", rf"{opening}[\s\S]{{0,{3 * len(whole)}}}?{closing}")
