"""The context test's scores, from the slices' fold sums."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
import polars as pl

from wordtide.change.methods.context_test import context_words, statistics, timelines
from wordtide.change.methods.context_test.fold_sums import (
    FOLDS,
    Folds,
    SliceSums,
    Sums,
    folds_of,
    merged,
)
from wordtide.change.methods.context_test.term_sums import term_sums
from wordtide.change.methods.context_test.verdicts import Baseline, measure
from wordtide.change.methods.scorer import Scorer
from wordtide.compare import balance_summary
from wordtide.compare.thresholds import LEAST_UNITS, LEAST_USES, SIGNIFICANT
from wordtide.corpus.search.terms import parse
from wordtide.embed.alignment import distances
from wordtide.embed.vectors import Vectors
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.feedback import note, warn
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.wording import counted
from wordtide.store import Store


class ContextTest(Scorer):
    @cached_property
    def pooled(self) -> Vectors:
        return self.models.get(None)

    @cached_property
    def folds(self) -> list[Folds]:
        return folds_of(self.models, self.comparison)

    @property
    def unit(self) -> str:
        return self.comparison.unit

    @cached_property
    def sums(self) -> SliceSums:
        return SliceSums(self.folds, self.labels, self.pooled, self.models.settings.seed)

    def facts(self) -> dict[str, Any]:
        return balance_summary.facts(self.comparison) | {
            "unit": self.unit,
            "aligned": self._has_own_models(),
        }

    def explained(self, ranking: pl.DataFrame, hidden: list[np.ndarray]) -> pl.DataFrame:
        scored = ranking.drop_nulls("score")["word"]
        company = context_words.context_words(self.models, self.comparison, scored, hidden)
        company = company.with_columns(word=scored)
        ranking = ranking.join(company, on="word", how="left", maintain_order="left")
        return timelines.dated(self, ranking)

    def distance(self, word: str, start: str, end: str) -> tuple[float, ...]:
        return timelines.distance(self, word, start, end)

    def language(self, start: str, end: str) -> tuple[float, ...]:
        return timelines.language(self, start, end)

    def dated(self, ranking: pl.DataFrame) -> pl.DataFrame:
        return timelines.dated(self, ranking)

    def say(self, result: str) -> None:
        note(f"{result} The independent unit is the {self.unit}.")
        if self.unit != "author" and self.comparison.options.get("unit") is None:
            warn(
                "There are too few named authors to be the unit, so one writer's habits can be "
                "significant."
            )

    def scores(self, words: list[str] | None, stable: bool) -> pl.DataFrame:
        balance_summary.describe(self.comparison)
        for label, folds in zip(self.labels, self.folds, strict=True):
            if folds.units < LEAST_UNITS:
                raise WordtideError(
                    f"Slice {label} has {counted(folds.units, 'independent unit')} "
                    f'("{self.unit}"), '
                    f"and the test needs {LEAST_UNITS} to tell change from noise.",
                    advice=Message(
                        "Try ", Option("unit", "block"), ", or ", self.models.corpus.widen(), "."
                    ),
                    about="unit",
                )
        if not len(self.sums.rows):
            raise WordtideError(
                f"No word has {LEAST_USES} uses, by at least {LEAST_UNITS} independent units "
                f'("{self.unit}"), in both {self.labels[0]} and {self.labels[1]}.',
                advice=Message(
                    "Try ", self.models.corpus.widen(), ", or ", Option("method", "jaccard"), "."
                ),
                about="size",
            )
        ids = self.models.corpus.ids(self.sums.words)
        uses = np.minimum(*(self.comparison.counts(label)[ids] for label in self.labels))
        # The slices' models know nothing of weights, so they count as far as the weights are even.
        trust = self.comparison.balance.shares().min()
        second = _SecondOpinion(self._own_models(), self.models.settings.joint, uses, trust)
        vocabulary = _Vocabulary(self.sums, self.models.store)
        table = self.models.store.cached_table(_context_scores, vocabulary, second)
        self.say(
            f"{table['stands_out'].sum():,} of {counted(len(table), 'word')} changed more than the "
            f"language as a whole, and so stand out; {(table['q'] < SIGNIFICANT).sum():,} changed "
            f"more than chance (q < {SIGNIFICANT})."
        )
        if stable:
            note("Words are ranked by the most that they can have changed, so rare ones come late.")
        terms = [
            x
            for x in self.terms(words or [])
            if not any(self.why_unscored(x, y) for y in self.labels)
        ]
        if terms:
            sums, mass = map(np.concatenate, zip(*map(self.sums_of, terms), strict=True))
            measures, _ = measure(
                sums, mass, self.pooled.values.shape[1], self.sums.signs(1)[..., :1]
            )
            judged = vocabulary.baseline.judge(measures).with_columns(word=pl.Series(terms))
            table = pl.concat([table, judged], how="diagonal_relaxed")
        return table.with_columns(unit=pl.lit(self.unit))

    def _own_models(self) -> list[Vectors]:
        return list(map(self.models.get, self.labels)) if self._has_own_models() else []

    def _has_own_models(self) -> bool:
        """Whether the slices' models learnt from just the documents that are compared."""
        models = self.models
        return all(
            models.has(x) and len(models.plan(x).documents) == len(self.comparison.of(x))
            for x in self.labels
        )

    def why_unscored(self, word: str, label: str) -> str | None:
        if self.sums_of(word)[1][0, self.labels.index(label)].any():
            return None
        term = parse(self.models.corpus, word)
        count = term.count(self.comparison.of(label))
        found = f"occurs {counted(count, 'time')} in slice {label}"
        if count < LEAST_USES:
            return f"{found}; the test needs {LEAST_USES}"
        if term.is_entry and self.pooled.rows([word])[0] < 0:
            return self.models.rarity(word, None)
        return f'{found}, but the test needs it from {LEAST_UNITS} groups of units ("{self.unit}")'

    def sums_of(self, word: str, folds: int = FOLDS) -> Sums:
        """Sums and masses [1, slice, fold] of one word or term."""
        if word not in self._sums_by_term:
            rows = self.pooled.rows([word])
            if self.terms([word]):
                term = parse(self.models.corpus, word)
                sides = zip(self.labels, self.folds, strict=True)
                found = (
                    term_sums(self.models, self.comparison, label, one, term)
                    for label, one in sides
                )
                sums, mass = (np.array([part]) for part in zip(*found, strict=True))
            else:
                sums, mass = self.sums.take(rows, FOLDS)
            self._sums_by_term[word] = sums, mass
        return merged(*self._sums_by_term[word], folds)

    @cached_property
    def _sums_by_term(self) -> dict[str, Sums]:
        return {}

    def terms(self, words: list[str] | pl.Series) -> list[str]:
        """Those that are no entries of the vocabulary, and so have no stored sums."""
        ids = self.models.corpus.ids(words)
        return [words[i] for i in np.flatnonzero(ids < 0).tolist()]


@dataclass(frozen=True, eq=False)
class _Vocabulary:
    """All the testable words of two slices."""

    sums: SliceSums
    store: Store = field(compare=False)

    @cached_property
    def baseline(self) -> Baseline:
        return Baseline(self.store.cached_array(_measures, self.sums))


@dataclass(frozen=True, eq=False)
class _SecondOpinion:
    """The slices' own models, if they learnt from just the documents that are compared."""

    models: list[Vectors]
    joint: bool
    uses: np.ndarray  # of each testable word, in the slice where it is rarer
    trust: float


def _context_scores(vocabulary: _Vocabulary, second: _SecondOpinion) -> pl.DataFrame:
    words = vocabulary.sums.words
    moved = np.full(len(words), np.nan)
    if second.models:
        found = distances(second.models[0], second.models[1], second.joint, words)
        found = words.to_frame().join(found, on="word", how="left", maintain_order="left")
        moved = found["score"].to_numpy()
    return vocabulary.baseline.vocabulary(moved, second.uses, second.trust).insert_column(0, words)


def _measures(sums: SliceSums) -> np.ndarray:
    task = partial(measure, dim=sums.pooled.values.shape[1], signs=sums.signs(len(sums.rows)))
    measures, null = map(np.concatenate, zip(*sums.in_blocks(task, FOLDS), strict=True))
    measures["p"] = statistics.pooled_p(measures["strength"], null)
    return measures
