"""The context test's scores, from the slices' fold sums."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import polars as pl

from wordtide.change.methods.context_test import context_words, timelines
from wordtide.change.methods.context_test.fold_sums import (
    Folds,
    SliceSums,
    Sums,
    folds_of,
)
from wordtide.change.methods.context_test.term_sums import term_sums
from wordtide.change.methods.context_test.verdicts import Baseline, measure, summarized
from wordtide.change.methods.scorer import Scorer
from wordtide.change.same_uses import plainest_name
from wordtide.compare import balance_summary
from wordtide.compare.thresholds import LEAST_UNITS, LEAST_USES, SIGNIFICANT
from wordtide.corpus.search.terms import apart_from_copies, parse
from wordtide.embed.vectors import Vectors
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import note, warn
from wordtide.runtime.wording import counted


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
        return balance_summary.facts(self.comparison) | {"unit": self.unit}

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

    def say_finding(self, set_aside: list[str]) -> None:
        """Give the finding, with what the test took chance to be."""
        finding = _finding(self._vocabulary, set_aside)
        chance = f"Chance is judged by the differences between {self._units}."
        note(f"{finding} {chance}", kind="finding")
        if self.unit != "author" and self.comparison.options.get("unit") is None:
            warn(
                "Too few authors are named to tell a change in the language from one writer's "
                "habits.",
                "See in the passages who uses a word before you say that it changed.",
            )

    @property
    def _units(self) -> str:
        usual = {"author": "authors", "document": "documents", "block": "blocks of text"}
        return usual.get(self.unit, f'values of "{self.unit}"')

    @cached_property
    def _chance(self) -> Baseline:
        return Baseline(self.models.store.cached_array(_baseline, self.sums))

    @cached_property
    def _vocabulary(self) -> pl.DataFrame:
        return self._chance.judge(self._chance.vocabulary).insert_column(0, self.sums.words)

    def scores(self, words: list[str] | None, stable: bool) -> pl.DataFrame:
        balance_summary.describe(self.comparison)
        self._require_enough_text()
        baseline, table = self._chance, self._vocabulary
        if stable:
            note("Rare words come late in this list: a few uses cannot show that nothing changed.")
        terms = [
            term
            for term in self._terms(words or [])
            if not any(self.why_unscored(term, label) for label in self.labels)
        ]
        if terms:
            sums, mass = map(np.concatenate, zip(*map(self.sums_of, terms), strict=True))
            one_flip = self.sums.signs()[:, :1]  # chance is known from the vocabulary's flips
            measures, _ = measure(sums, mass, self.pooled.values.shape[1], one_flip)
            table = table.vstack(
                baseline.judge(measures).insert_column(0, pl.Series("word", terms))
            )
        return table.with_columns(unit=pl.lit(self.unit))

    def _require_enough_text(self) -> None:
        widen = self.models.corpus.widen()
        for label, folds in zip(self.labels, self.folds, strict=True):
            if folds.units < LEAST_UNITS:
                raise WordtideError(
                    f"Slice {label} has too few {self._units} to tell a change from chance: it has "
                    f"{folds.units}, and the test needs {LEAST_UNITS}.",
                    advice=Message("Try ", Option("unit", "block"), ", or ", widen, "."),
                    about="unit",
                )
        if not len(self.sums.rows):
            raise WordtideError(
                f"No word is common enough to test: none has {LEAST_USES} uses, from at least "
                f"{LEAST_UNITS} {self._units}, in both {self.labels[0]} and {self.labels[1]}.",
                advice=Message("Try ", widen, ", or ", Option("method", "jaccard"), "."),
                about="size",
            )

    def why_unscored(self, word: str, label: str) -> str | None:
        if self.sums_of(word)[1][0, self.labels.index(label)].any():
            return None
        term = parse(self.models.corpus, word)
        count = term.count(self.comparison.of(label))
        found = f"occurs {counted(count, 'time')} in slice {label}"
        every = replace(self.comparison, with_copies=True).of(label)
        found += apart_from_copies(term, every, self.comparison.of(label))
        if count < LEAST_USES:
            return f"{found}; the test needs {LEAST_USES}"
        if term.is_entry and self.pooled.rows([word])[0] < 0:
            return self.models.rarity(word, None)
        return f"{found}, but from too few {self._units}; the test needs {LEAST_UNITS} or more"

    def sums_of(self, word: str) -> Sums:
        """Sums and masses [1, slice, fold] of one word or term."""
        if word not in self._sums_by_term:
            # Stored sums are rounded, so a term that has a word's uses takes that word's.
            name = plainest_name(self.models.corpus, word, self.comparison.documents)
            rows = self.pooled.rows([name])
            if self._terms([name]):
                term = parse(self.models.corpus, word)
                sides = zip(self.labels, self.folds, strict=True)
                found = (
                    term_sums(self.models, self.comparison, label, one, term)
                    for label, one in sides
                )
                sums, mass = (np.array([part]) for part in zip(*found, strict=True))
            else:
                sums, mass = self.sums.take(rows)
            self._sums_by_term[word] = sums, mass
        return self._sums_by_term[word]

    @cached_property
    def _sums_by_term(self) -> dict[str, Sums]:
        return {}

    def _terms(self, words: list[str] | pl.Series) -> list[str]:
        """Those that are no entries of the vocabulary, and so have no stored sums."""
        ids = self.models.corpus.ids(words)
        return [words[i] for i in np.flatnonzero(ids < 0).tolist()]


def _baseline(sums: SliceSums) -> np.ndarray:
    task = partial(measure, dim=sums.pooled.values.shape[1], signs=sums.signs())
    measures, flipped = map(np.concatenate, zip(*sums.in_blocks(task), strict=True))
    return summarized(measures, flipped)


def _finding(table: pl.DataFrame, set_aside: list[str]) -> str:
    tested = counted(len(table), "word")
    changed, standing = int((table["q"] < SIGNIFICANT).sum()), int(table["stands_out"].sum())
    if not changed:
        return f"None of the {tested} tested changed its company by more than chance explains."
    found = (
        f"For {changed:,} of the {tested} tested, the company that they keep differs by more than "
        f"chance explains (q < {SIGNIFICANT})"
    )
    if not standing:
        return f"{found}, but too slightly for any to stand out."
    hidden = table.filter("stands_out")["word"].is_in(set_aside).sum()
    if hidden:
        left = int(standing - hidden)
        flagged = counted(int(hidden), "flagged word")
        if not left:
            return f"{found}, but none stands out, apart from {flagged}."
        return (
            f"{found}. Leaving {flagged} aside, {left:,} {'stands' if left == 1 else 'stand'} out."
        )
    if standing == 1:
        return f"{found}. One stands out."
    return f"{found}. The {standing:,} that moved most stand out."
