"""The texts of a shard's documents under the cleaning rules: what is stored, and what counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from wordtide.corpus.cleaning.rules import Cleaning, blanked
from wordtide.corpus.digests import digest_of
from wordtide.corpus.tokenizing.tokenizer import Tokenizer
from wordtide.private_columns import CLEANED, REPAIRED, WORDS_ASIDE
from wordtide.sources.annotation import moved

# What a document that no rule touches has in these columns. It is never null.
UNTOUCHED = {REPAIRED: pl.lit(""), CLEANED: pl.lit(""), WORDS_ASIDE: pl.lit(0, pl.Int64)}


@dataclass(frozen=True)
class CleanedTexts:
    """Each list has an item for each document."""

    sources: Sequence[str]  # as they were read
    shown: list[str]  # repaired: offsets count these characters
    counted: list[str]  # as long as those, with spaces where text is set aside
    aside: list[str]  # that text alone

    @classmethod
    def of(cls, sources: Sequence[str], cleaning: Cleaning) -> Self:
        shown = [cleaning.repaired(source) for source in sources]
        counted, aside = [], []
        for text in shown:
            spans = cleaning.spans(text)
            counted.append(blanked(text, spans))
            aside.append("\n\n".join(text[start:end] for start, end in spans))
        return cls(sources, shown, counted, aside)

    def counted_blocks(self, blocks_by_text: Sequence[Sequence[str]]) -> pl.Series:
        """The counted texts, cut where the shown ones were."""
        pieces = []
        for text, blocks in zip(self.counted, blocks_by_text, strict=True):
            start = 0
            for block in blocks:
                pieces.append(text[start : start + len(block)])
                start += len(block)
        return pl.Series(pieces, dtype=pl.String)

    def annotations_of_shown(
        self, annotations: Sequence[str | None], cleaning: Cleaning
    ) -> list[str | None]:
        """The sources' stand-off annotation, with its places and its lemmas repaired too."""
        return [
            moved(cleaning.repaired(spans), source, shown) if spans and shown != source else spans
            for spans, source, shown in zip(annotations, self.sources, self.shown, strict=True)
        ]

    def columns(self, tokenizer: Tokenizer) -> pl.DataFrame:
        """What the table of documents records of the cleaning."""
        words = np.zeros(len(self.sources), np.int64)
        if any(self.aside):
            words = tokenizer.lengths(pl.Series(self.aside))
        return pl.DataFrame(
            {
                REPAIRED: self._digests_if_changed(self.shown),
                CLEANED: self._digests_if_changed(self.counted),
                WORDS_ASIDE: words,
            }
        )

    def _digests_if_changed(self, texts: list[str]) -> list[str]:
        pairs = zip(texts, self.sources, strict=True)
        return ["" if text == source else digest_of(text.encode()) for text, source in pairs]
