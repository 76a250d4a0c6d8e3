"""The texts as the checks see them: all their tokens, some whole texts, and fewer lines.

A study of up to `READ` tokens is read whole. Of a larger one each slice gives an equal part, so
the time that the checks take hardly grows with its size.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.shards import read_texts
from wordtide.corpus.tagging.usual_lemmas import usual_entries
from wordtide.corpus.tokenizing.tokenizer import Tokenizer, bounds_of
from wordtide.corpus.tokens import by_shard
from wordtide.private_columns import DIGEST

READ = 3_000_000  # tokens, in whose texts a finding's matches are counted
_SEARCHED = 2_000_000  # characters of those, in which patterns are looked for
_LEAST_EXCERPT = 6_000  # characters
_EXAMPLE = 90  # characters
_LONGEST_TEXT = 20_000_000  # characters

Scan = Callable[[pl.DataFrame], Iterator[tuple[pl.DataFrame, np.ndarray]]]


@dataclass(frozen=True, eq=False)
class Sample:
    documents: pl.DataFrame  # every one that has words, with `id`, `slice`, `year` and `tokens`
    texts: pl.DataFrame  # those that were read, with `text` as it is counted and as `stored`
    lines: pl.DataFrame  # the `id` and `line` of each that is not blank, from the texts' excerpts
    tokenizer: Tokenizer
    words: pl.Series
    scan: Scan  # some documents at a time, with their tokens end to end
    counts: Callable[[pl.DataFrame], np.ndarray]  # of each word in some documents
    without_copies: Callable[[pl.DataFrame], pl.DataFrame]  # them, as the analyses count them
    usual_entries: pl.DataFrame | None = None  # of each `form`, where `words` may be lemmas

    @property
    def is_whole(self) -> bool:
        return len(self.texts) == len(self.documents)

    @cached_property
    def excerpts(self) -> pl.DataFrame:
        """The `id` and `text` of each excerpt, without blank lines."""
        by_document = self.lines.group_by("id", maintain_order=True)
        return by_document.agg(text=pl.col("line").str.join("\n"))

    def matches(self, pattern: str) -> pl.DataFrame:
        """The `id` and `match` of each match in the excerpts, in order."""
        found = pl.col("text").str.extract_all(f"(?m){pattern}")
        return self.excerpts.select("id", match=found).explode("match", empty_as_null=False)

    def without(self, pattern: str) -> "Sample":
        """The sample with that taken out of its lines."""
        lines = self.lines.with_columns(pl.col("line").str.replace_all(pattern, " "))
        return replace(self, lines=lines.filter(pl.col("line").str.contains(r"\S")))

    def opening_words(self, documents: pl.DataFrame, most: int) -> pl.DataFrame:
        """The `id` and `word` of each of the documents' first tokens. A word is its number."""
        firsts = documents.with_columns(pl.col("tokens").clip(upper_bound=most))
        parts = [
            pl.DataFrame({"id": some["id"].gather(owners(some)), "word": tokens})
            for some, tokens in self.scan(firsts)
        ]
        return pl.concat([pl.DataFrame(schema={"id": pl.String, "word": pl.UInt32}), *parts])


def shortened(example: str) -> str:
    """On one line, and not too long."""
    line = " ".join(example.split())
    return line if len(line) <= _EXAMPLE else line[: _EXAMPLE - 1] + "…"


def owners(documents: pl.DataFrame) -> np.ndarray:
    """For each of the documents' tokens, its document's row."""
    return np.repeat(np.arange(len(documents)), documents["tokens"].to_numpy())


def of_corpus(corpus: Corpus) -> Sample:
    documents = corpus.kept.filter(pl.col("tokens") > 0)
    parts = [documents.clear().with_columns(stored=pl.lit(""), text=pl.lit(""))]
    for some in by_shard(_chosen(documents)):
        stored = [text[:_LONGEST_TEXT] for text in read_texts(corpus.store, some)]
        counted = [corpus.cleaning.counted(text) for text in stored]
        parts.append(some.with_columns(stored=pl.Series(stored), text=pl.Series(counted)))
    texts = pl.concat(parts).sort("id")
    is_annotated = corpus.vocabulary.analyses is not None
    usual = None
    if is_annotated:
        usual = usual_entries(corpus.analyses.with_columns(count=corpus.stored_counts))
    return Sample(
        documents,
        texts,
        _lines(texts),
        replace(corpus.tokenizer, lemmatize=None) if is_annotated else corpus.tokenizer,
        corpus.words,
        scan=lambda some: corpus.scan(some, "tokens"),
        counts=lambda some: corpus.counts(some, joined=False),
        without_copies=lambda some: corpus.counted().join(some, on="id", how="semi"),
        usual_entries=usual,
    )


def of_texts(table: pl.DataFrame, tokenizer: Tokenizer) -> Sample:
    """The sample of documents that are in no study. They have an `id`, a `year` and a `text`."""
    encoded = tokenizer.encode(table["text"])
    documents = table.select("id", "year", "text", stored="text", slice=pl.lit(None, pl.String))
    starts = encoded.before(bounds_of(table["text"].str.len_chars()))
    documents = documents.with_columns(tokens=np.diff(starts), start=starts[:-1])
    documents = documents.filter(pl.col("tokens") > 0)

    def scan(some: pl.DataFrame) -> Iterator[tuple[pl.DataFrame, np.ndarray]]:
        spans = some.select("start", "tokens").iter_rows()
        if len(some):
            yield some, np.concatenate([encoded.ids[start : start + n] for start, n in spans])

    def counts(some: pl.DataFrame) -> np.ndarray:
        tokens = np.concatenate([encoded.ids[:0], *(ids for _, ids in scan(some))])
        return np.bincount(tokens, minlength=len(encoded.words))

    lines = _lines(documents)
    return Sample(
        documents,
        documents,
        lines,
        tokenizer,
        encoded.words,
        scan,
        counts,
        without_copies=lambda some: some,
    )


def _chosen(documents: pl.DataFrame) -> pl.DataFrame:
    """The documents to read. Their digests put them in a random order that never changes."""
    if documents["tokens"].sum() <= READ:
        return documents
    tokens = pl.col("tokens")
    before = (tokens.cum_sum() - tokens).over("slice")
    return documents.sort(DIGEST).filter(before < READ / documents["slice"].n_unique())


def _lines(texts: pl.DataFrame) -> pl.DataFrame:
    """The lines of the texts, or if those are many, of some texts' starts, middles and ends."""
    text, size = pl.col("text"), pl.col("text").str.len_chars()
    sizes = texts.select(size).to_series()
    if sizes.sum() > _SEARCHED:
        third = max(_LEAST_EXCERPT, _SEARCHED // len(texts)) // 3
        start = text.str.head(third).str.replace(r"\n[^\n]*$", "")
        middle = text.str.slice(size // 2 - third // 2, third).str.replace(r"^[^\n]*\n", "")
        end = text.str.tail(third).str.replace(r"^[^\n]*\n", "")
        excerpt = pl.concat_str(start, middle, end, separator="\n")
        texts = texts.with_columns(text=pl.when(size > 3 * third).then(excerpt).otherwise(text))
        texts = texts.gather_every(max(1, int(sizes.clip(0, 3 * third).sum()) // _SEARCHED))
    lines = texts.select("id", line=text.str.split("\n")).explode("line", empty_as_null=False)
    return lines.filter(pl.col("line").str.strip_chars() != "")
