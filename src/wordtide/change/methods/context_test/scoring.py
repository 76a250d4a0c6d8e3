"""The context test's scores, dates of change and distances, from the slices' fold sums."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
import polars as pl

from wordtide.change.methods.context_test import change_points, context_words, statistics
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

_Q, _STRENGTH = "_q", "_strength"  # of a change point
_Z95 = 1.96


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
        spanned = ContextTest(self.name, self.models, self.comparison.spanned())
        when = spanned.change_points(scored)
        for part in (company.with_columns(word=scored), when):
            ranking = ranking.join(part, on="word", how="left", maintain_order="left")
        return ranking

    def finish_timeline(self, timeline: pl.DataFrame) -> pl.DataFrame:
        balance_summary.describe(self.comparison)
        self._say(
            "Unlike drift's, these scores are not reduced for noise: low and high bound "
            "score_from_first at 95%."
        )
        when = self.change_points(timeline["word"].unique())
        dated = timeline.join(when, on="word", how="left", maintain_order="left")
        return dated.with_columns(unit=pl.lit(self.unit))

    def _say(self, result: str) -> None:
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
        self._say(
            f"{table['stands_out'].sum():,} of {counted(len(table), 'word')} changed more than the "
            f"language as a whole, and so stand out; {(table['q'] < SIGNIFICANT).sum():,} changed "
            f"more than chance (q < {SIGNIFICANT})."
        )
        if stable:
            note("Words are ranked by the most that they can have changed, so rare ones come late.")
        terms = [
            x
            for x in self._terms(words or [])
            if not any(self.why_unscored(x, y) for y in self.labels)
        ]
        if terms:
            sums, mass = map(np.concatenate, zip(*map(self._sums_of, terms), strict=True))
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

    def change_points(self, words: pl.Series) -> pl.DataFrame:
        """word, changed_in and change_p: the first slice after the likeliest single change.

        The p-value compares the best cut with the best cut of each sign flip, so it allows for
        the search. A slice is named only where that is significant after correcting for all words.
        """
        datable = self.models.corpus.in_sequence and self.comparison.balance.possible
        if not datable or not len(self.sums.rows):
            schema = {"word": pl.String, "changed_in": pl.String, "change_p": pl.Float64}
            return pl.DataFrame(schema=schema)
        table = self.models.store.cached_table(_change_points, self.sums)
        known = table.sort(_STRENGTH)
        runs, folds = change_points.layout(len(self.labels))
        for term in self._terms(words):  # it gets the p and q of a word of the same strength
            found = change_points.find(
                *self._sums_of(term, folds), self.sums.signs(1, runs, folds)[..., :1]
            )
            if len(known):
                p, q = (
                    np.interp(found.strength, known[_STRENGTH], known[x]) for x in ("change_p", _Q)
                )
                table = pl.concat([table, _dates(self.labels, pl.Series([term]), found, p, q)])
        named = pl.when(pl.col(_Q) < SIGNIFICANT).then("changed_in")
        return table.select("word", named, "change_p")

    def why_unscored(self, word: str, label: str) -> str | None:
        if self._sums_of(word)[1][0, self.labels.index(label)].any():
            return None
        term = parse(self.models.corpus, word)
        count = term.count(self.comparison.of(label))
        found = f"occurs {counted(count, 'time')} in slice {label}"
        if count < LEAST_USES:
            return f"{found}; the test needs {LEAST_USES}"
        if term.is_entry and self.pooled.rows([word])[0] < 0:
            return self.models.rarity(word, None)
        return f'{found}, but the test needs it from {LEAST_UNITS} groups of units ("{self.unit}")'

    def distance(self, word: str, start: str, end: str) -> tuple[float, ...]:
        """The distance between two slices, with its 95% interval.

        It is neither shrunk nor weighed by q, so a small slice widens the interval but does not
        lower the value. Its scale is the word's own, the same for every pair of slices.
        """
        sums, mass = self._sums_of(word)
        sums, mass = (
            sums[0, ..., : self.pooled.values.shape[1]].astype(float),
            mass[0].astype(float),
        )
        lengths = statistics.squared_length(sums, mass)
        sampling = np.square(sums).sum() / mass.sum() ** 2  # keeps a faint word's scale above 0
        scale = 2 * max(np.average(lengths, weights=mass.sum(axis=1)), sampling, 1e-20)
        pair = [self.labels.index(start), self.labels.index(end)]
        value = float(statistics.squared_distance(sums[pair], mass[pair]))
        error = _Z95 * statistics.jackknife_error(sums[pair], mass[pair])
        return value / scale, (value - error) / scale, (value + error) / scale

    def _sums_of(self, word: str, folds: int = FOLDS) -> Sums:
        """Sums and masses [1, slice, fold] of one word or term."""
        if word not in self._sums_by_term:
            rows = self.pooled.rows([word])
            if self._terms([word]):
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

    def _terms(self, words: list[str] | pl.Series) -> list[str]:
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


def _change_points(sums: SliceSums) -> pl.DataFrame:
    runs, folds = change_points.layout(len(sums.labels))
    task = partial(change_points.find, signs=sums.signs(len(sums.rows), runs, folds))
    found, p, q = change_points.tested_together(sums.in_blocks(task, folds))
    return _dates(sums.labels, sums.words, found, p, q)


def _dates(
    labels: list[str],
    words: pl.Series,
    found: change_points.ChangePoints,
    p: np.ndarray,
    q: np.ndarray,
) -> pl.DataFrame:
    changed_in = pl.Series(labels[1:]).gather(found.cut)
    columns = {"word": words, "changed_in": changed_in, "change_p": p}
    return pl.DataFrame(columns | {_Q: q, _STRENGTH: found.strength}).drop_nans()
