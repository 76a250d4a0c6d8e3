"""The vocabulary as the analyses see it: forms or lemmas, spellings merged, and phrases joined.

The stored tokens never change. All this is applied as the tokens are read, and every token keeps
its place, so passages still show the original.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from wordtide.corpus.tagging.tagsets import part_of_speech
from wordtide.corpus.tokenizing.tokenizer import places
from wordtide.store import fingerprint
from wordtide.store.cache_keys import digest

FILLER = ""  # stands in the places of a phrase's later words, and a contraction's later parts
FORM, LEMMA, LEMMA_AND_POS = COUNT_BY = ("form", "lemma", "lemma+pos")


@dataclass(frozen=True)
class Entries:
    """How the vocabulary's entries differ from the stored words."""

    spelling: Mapping[str, str] = field(default_factory=dict)  # from each variant to its entry
    phrases: Sequence[str] = field(default_factory=list)
    count_by: str | None = None  # one of COUNT_BY; by default, as the texts were added

    @cached_property
    def key(self) -> str | None:
        return fingerprint(self.spelling, self.phrases) if self.spelling or self.phrases else None


class Vocabulary:
    """The stored words, and after them the entries that are not among those.

    In an annotated study a stored token is a row of `analyses`, and many rows may be one word.
    """

    def __init__(self, table: pl.DataFrame, entries: Entries, count_by: str = FORM) -> None:
        self.analyses = _analyses(table, entries, count_by) if LEMMA in table.columns else None
        stored = table["word"]
        if self.analyses is not None:
            stored = self.analyses["entry"].unique(maintain_order=True).alias("word")
        self.entries, self.words = entries, stored
        if entries.key:
            more = [*entries.spelling.values(), *entries.phrases, FILLER]
            new = pl.Series(more).unique(maintain_order=True)
            self.words = pl.concat([stored, new.filter(places(new, stored) < 0)])

    @cached_property
    def cache_key(self) -> str:
        if self.analyses is not None:
            return digest(self.words, self.entries.key, self._entry_of)
        return digest(self.words, self.entries.key)

    @property
    def merges(self) -> bool:
        """Whether a stored token's id may differ from that of its word."""
        return bool(self.entries.spelling) or self.analyses is not None

    @cached_property
    def untagged_words(self) -> pl.Series:
        """The words, without the part of speech that they have if the study counts by it."""
        if self.analyses is None:
            return self.words
        names = self.analyses.unique("entry")
        return self.words.replace(names["entry"], names["word"])

    @cached_property
    def _entry_of(self) -> np.ndarray:
        if self.analyses is not None:
            return places(self.analyses["entry"], self.words).astype(np.uint32)
        spelling = self.entries.spelling
        variant = places(list(spelling), self.words)
        usual = places(list(spelling.values()), self.words)
        table = np.arange(len(self.words), dtype=np.uint32)
        table[variant[variant >= 0]] = usual[variant >= 0]
        return table

    def merged(self, tokens: np.ndarray) -> np.ndarray:
        """Stored tokens as words: by their form or their lemma, in its usual spelling."""
        return self._entry_of[tokens] if self.merges else tokens

    def joined(self, tokens: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Tokens with each phrase's id in its first place. `ends` are those of their documents."""
        if not self.entries.phrases:
            return tokens
        found = self._phrases_in(tokens, ends)
        start, end, ids = found[leftmost(found[:, 0], found[:, 1])].T
        opened = np.bincount(start, minlength=len(tokens) + 1)
        closed = np.bincount(end, minlength=len(tokens) + 1)
        in_phrase = (opened - closed).cumsum()[:-1] > 0
        result = np.where(in_phrase, np.uint32(places([FILLER], self.words)[0]), tokens)
        result[start] = ids
        return result

    def _phrases_in(self, tokens: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """A row of start, end and id for each use of a phrase. They may overlap."""
        phrases = pl.Series("phrase", self.entries.phrases).str.split(" ").to_frame()
        phrases = phrases.with_columns(id=places(list(self.entries.phrases), self.words))
        found = []
        for (length,), some in phrases.group_by(pl.col("phrase").list.len().alias("length")):
            word_ids = places(some["phrase"].explode(), self.words).reshape(-1, length)
            starts = np.flatnonzero(np.isin(tokens, word_ids[:, 0], kind="table"))
            starts = starts[starts + length <= ends[np.searchsorted(ends, starts, "right")]]
            runs = pl.DataFrame(
                tokens[starts[:, None] + np.arange(length)].astype(int), orient="row"
            )
            known = pl.DataFrame(word_ids, orient="row").with_columns(some["id"])
            matched = runs.with_columns(start=starts, end=starts + length).join(known, runs.columns)
            found.append(matched.select("start", "end", "id").to_numpy())
        return np.concatenate(found)


def _analyses(stored: pl.DataFrame, entries: Entries, count_by: str) -> pl.DataFrame:
    """What each stored id is. Its `word` is its FORM or LEMMA, respelt; its `entry` is counted."""
    # A term must be able to hold a tag.
    as_typed = pl.col("pos", "tag").str.to_uppercase().str.replace_all(r"[\s/|#,]", "_")
    table = stored.with_columns(as_typed)
    own_tags = table.select(pl.col("tag").unique()).with_columns(pos=part_of_speech(pl.col("tag")))
    by_tag = pl.col("tag").replace(own_tags["tag"], own_tags["pos"])
    table = table.select(
        form="word",
        # A word is its own lemma if it has none, but a contraction only once.
        lemma=pl.coalesce(LEMMA, pl.when(pl.col("part").is_null()).then("word"), pl.lit(FILLER)),
        pos=pl.coalesce("pos", by_tag),
        tag="tag",
        has_lemma=pl.col(LEMMA).is_not_null(),
        has_pos=pl.coalesce("pos", "tag").is_not_null(),
        pos_is_inferred=pl.col("pos").is_null() & (by_tag != pl.col("tag")),
        part=pl.col("part").fill_null(0),
        is_later_part=pl.col("part").is_not_null(),
    )
    word = pl.col(FORM if count_by == FORM else LEMMA).replace(entries.spelling)
    table = table.with_columns(word=word)
    if count_by == FORM:
        entry = pl.when("is_later_part").then(pl.lit(FILLER)).otherwise("word")
    elif count_by == LEMMA:
        entry = pl.col("word")
    else:
        table = table.with_columns(pl.col("pos").fill_null("X"))  # the universal tag for "other"
        tagged = pl.format("{}/{}", "word", "pos")
        entry = pl.when(pl.col("word") == FILLER).then("word").otherwise(tagged)
    return table.with_columns(entry=entry)


def leftmost(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The indexes of spans that do not overlap. The first to start wins, and then the longest."""
    kept = np.lexsort((-ends, starts))
    while len(kept):
        free = np.append(True, starts[kept[1:]] >= np.maximum.accumulate(ends[kept])[:-1])
        if free.all():
            break
        # Only what overlaps a free span is sure to lose; the next may then fit.
        covered = np.maximum.accumulate(np.where(free, ends[kept], 0))
        kept = kept[free | (starts[kept] >= covered)]
    return kept
