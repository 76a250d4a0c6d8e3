"""The contextual method's scores: a permutation test on a sample of each word's uses."""

from typing import Any

import polars as pl
from scipy.stats import false_discovery_control

from wordtide.change.methods.encoder_test.distances import (
    SAMPLE_USES,
    compare_uses,
)
from wordtide.change.methods.scorer import Scorer
from wordtide.compare.balance import NONE
from wordtide.compare.thresholds import LEAST_UNITS, LEAST_USES
from wordtide.compare.units import with_units
from wordtide.corpus.search.terms import parse
from wordtide.corpus.search.uses import shuffled
from wordtide.private_columns import ROW, UNIT
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import progress, warn
from wordtide.runtime.wording import counted

_BLOCK = 1000  # tokens, where blocks are the unit


class ContextualTest(Scorer):
    def scores(self, words: list[str] | None, stable: bool) -> pl.DataFrame:
        if self.comparison.options.get("balance") not in (None, NONE):
            warn(
                Message(
                    Option("balance"),
                    " has no effect: the contextual method takes the slices as they are.",
                )
            )
        known = [w for w in words or [] if not any(self.why_unscored(w, x) for x in self.labels)]
        samples = {word: [self._sample(word, x) for x in self.labels] for word in known}
        rows, seed = [], self.models.settings.seed
        with progress(
            "Encoding uses", sum(len(a) + len(b) for a, b in samples.values())
        ) as advance:
            for word, (a, b) in samples.items():
                vectors = self.encoder.encode(a, advance), self.encoder.encode(b, advance)
                units = a[UNIT].to_numpy(), b[UNIT].to_numpy()
                change = compare_uses(*vectors, *units, seed, self.encoder.lens is not None)
                rows.append((word, change.score, change.p, change.pairwise_distance))
        numbers = dict.fromkeys(["score", "p", "pairwise_distance"], pl.Float64)
        table = pl.DataFrame(rows, {"word": pl.String, **numbers}, orient="row")
        q = false_discovery_control(table["p"].to_numpy())
        return table.with_columns(q=q, unit=pl.lit(self.comparison.unit))

    def facts(self) -> dict[str, Any]:
        return {"encoder": self.encoder.model, "lens": self.encoder.lens is not None}

    def why_unscored(self, word: str, label: str) -> str | None:
        sample = self._sample(word, label)
        if len(sample) >= LEAST_USES and sample[UNIT].n_unique() >= LEAST_UNITS:
            return None
        return (
            f"occurs {counted(len(sample), 'time')} in slice {label}; this method needs "
            f'{LEAST_USES} uses from {LEAST_UNITS} units ("{self.comparison.unit}")'
        )

    def _sample(self, word: str, label: str) -> pl.DataFrame:
        """Uses with their units, which are numbered alike in both slices."""
        corpus, unit = self.models.corpus, self.comparison.unit
        documents = pl.concat(map(self.comparison.of, self.labels))
        units = with_units(documents, "document" if unit == "block" else unit)
        block = pl.col("position") // _BLOCK if unit == "block" else 0
        uses = parse(corpus, word).as_words(self.comparison.of(label))
        uses = shuffled(corpus, uses, self.models.settings.seed).head(SAMPLE_USES)
        uses = uses.join(units.select(ROW, UNIT), on=ROW, maintain_order="left")
        return uses.with_columns(pl.col(UNIT).cast(pl.Int64) * 2**32 + block)
