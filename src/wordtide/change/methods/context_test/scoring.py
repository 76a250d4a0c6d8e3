"""The context test's scores, from the slices' fold sums."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import polars as pl

from wordtide.change.methods.context_test import context_words, statistics, timelines
from wordtide.change.methods.context_test.fold_sums import Folds
from wordtide.change.methods.context_test.statistics import FOLDS, Sums
from wordtide.change.methods.context_test.verdicts import Baseline, measure, summarized
from wordtide.change.methods.scorer import Scorer
from wordtide.change.same_uses import plainest_name
from wordtide.compare import balance_summary
from wordtide.compare.comparison import Comparison
from wordtide.compare.thresholds import LEAST_UNITS, LEAST_USES, SIGNIFICANT
from wordtide.corpus.search.terms import parse
from wordtide.embed.contexts.word_features import features_of
from wordtide.embed.encoder.use_vectors import UseEncoder
from wordtide.embed.models import Models
from wordtide.private_columns import UNIT
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import note, warn
from wordtide.runtime.wording import counted

_POOLED_FLIPS = 5_000_000


class ContextTest(Scorer):
    def __init__(
        self, name: str, models: Models, comparison: Comparison, encoder: UseEncoder | None = None
    ) -> None:
        super().__init__(name, models, comparison, encoder)
        # A timeline asks for each of these once for every slice.
        self._row_by_term: dict[str, int] = {}
        self._sums_by_term: dict[str, Sums] = {}
        self._uses_by_term: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        self._language_from: dict[str, np.ndarray] = {}

    @cached_property
    def folds(self) -> Folds:
        return Folds(features_of(self.models), self.comparison)

    @property
    def unit(self) -> str:
        return self.comparison.unit

    @cached_property
    def tested(self) -> pl.Series:
        """The words that both of two slices can test."""
        return self.folds.features.pooled.words.gather(self.folds.shared(0, 1)).alias("word")

    def facts(self) -> dict[str, Any]:
        return balance_summary.facts(self.comparison) | {"unit": self.unit}

    def explained(self, ranking: pl.DataFrame, hidden: list[np.ndarray]) -> pl.DataFrame:
        scored = ranking.drop_nulls("score")["word"]
        company = context_words.context_words(self.models, self.comparison, scored, hidden)
        company = company.with_columns(word=scored)
        ranking = ranking.join(company, on="word", how="left", maintain_order="left")
        return timelines.dated(self, ranking)

    def distances(self, word: str, pairs: list[tuple[str, str]]) -> list[list[float]]:
        return timelines.between(self, word, pairs).tolist()

    def language(self, start: str, end: str) -> tuple[float, ...]:
        if start not in self._language_from:
            self._language_from[start] = timelines.language(self.folds, self.labels.index(start))
        return tuple(self._language_from[start][self.labels.index(end)].tolist())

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
                Message(
                    "If another column says whose each text is, give it as ",
                    Option("unit"),
                    ". Otherwise see in the passages who uses a word.",
                ),
            )

    @property
    def _units(self) -> str:
        usual = {"author": "authors", "document": "documents", "block": "blocks of text"}
        return usual.get(self.unit, f'values of "{self.unit}"')

    @cached_property
    def _chance(self) -> Baseline:
        seed = self.models.settings.seed
        return Baseline(self.models.store.cached_array(_baseline, self.folds, seed))

    @cached_property
    def _vocabulary(self) -> pl.DataFrame:
        return self._chance.judge(self._chance.vocabulary).insert_column(0, self.tested)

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
            one_flip = np.ones((2 * FOLDS, 1), np.float32)  # chance is known from the vocabulary
            measures, _ = measure(sums, mass, self.folds.features.dim, one_flip)
            table = table.vstack(
                baseline.judge(measures).insert_column(0, pl.Series("word", terms))
            )
        return table.with_columns(unit=pl.lit(self.unit))

    def _require_enough_text(self) -> None:
        widen = self.models.corpus.slice_errors.widen
        _ = self.folds  # a missing model is the first thing to say
        for label in self.labels:
            units = self.comparison.units(label)[UNIT].n_unique()
            if units < LEAST_UNITS:
                raise WordtideError(
                    f"Slice {label} has too few {self._units} to tell a change from chance: it has "
                    f"{units}, and the test needs {LEAST_UNITS}.",
                    advice=Message("Try ", Option("unit", "block"), ", or ", widen(), "."),
                    about="unit",
                )
        if not len(self.tested):
            raise WordtideError(
                f"No word is common enough to test: none has {LEAST_USES} uses, from at least "
                f"{LEAST_UNITS} {self._units}, in both {self.labels[0]} and {self.labels[1]}.",
                advice=Message("Try ", widen(), ", or ", Option("method", "jaccard"), "."),
                about="size",
            )

    def why_unscored(self, word: str, label: str) -> str | None:
        time = self.labels.index(label)
        if self._is_testable(word)[time]:
            return None
        counted_once, with_copies = self._uses_of(word)
        count = int(counted_once[time])
        found = f"occurs {counted(count, 'time')} in slice {label}"
        if count < with_copies[time]:
            found += ", apart from copies"
        if count < LEAST_USES:
            return f"{found}; the test needs {LEAST_USES}"
        if parse(self.models.corpus, word).is_entry and self._row_of(word) < 0:
            return self.models.rarity(word, None)
        return f"{found}, but from too few {self._units}; the test needs {LEAST_UNITS} or more"

    def _is_testable(self, word: str) -> np.ndarray:
        """For each slice."""
        if (row := self._row_of(word)) >= 0:
            return self.folds.testable[:, row]
        return self.sums_of(word)[1][0].any(axis=1)

    def _uses_of(self, word: str) -> tuple[np.ndarray, np.ndarray]:
        """In each slice: those that count, and all of them."""
        if word not in self._uses_by_term:
            term = parse(self.models.corpus, word)
            once = self.comparison.uses_of(term)
            every = self._with_copies.uses_of(term) if self.models.corpus.has_copies else once
            self._uses_by_term[word] = once, every
        return self._uses_by_term[word]

    @cached_property
    def _with_copies(self) -> Comparison:
        return replace(self.comparison, with_copies=True)

    def rows_of(self, words: list[str]) -> np.ndarray:
        """Each one's row in the pooled model, or -1.

        Words' sums are rounded, so a term that has a word's uses takes that word's row.
        """
        pooled = self.folds.features.pooled
        rows = pooled.rows(words)
        for i in np.flatnonzero(rows < 0):
            name = plainest_name(self.models.corpus, words[i], self.comparison.documents)
            rows[i] = pooled.rows([name])[0]
        return rows

    def _row_of(self, word: str) -> int:
        if word not in self._row_by_term:
            self._row_by_term[word] = int(self.rows_of([word])[0])
        return self._row_by_term[word]

    def expect(self, words: list[str]) -> None:
        rows = np.array([self._row_of(word) for word in words])
        entries = np.unique(rows[rows >= 0])
        if not len(entries):
            return
        sums, mass = self.folds.of_words(entries)
        for word, row in zip(words, rows, strict=True):
            if row >= 0:
                place = np.searchsorted(entries, [row])
                self._sums_by_term[word] = sums[place], mass[place]

    def sums_of(self, word: str) -> Sums:
        """Sums and masses [1, slice, fold] of one word or term."""
        if word not in self._sums_by_term:
            self.expect([word])
        if word not in self._sums_by_term:
            self._sums_by_term[word] = self._without_a_vector(word)
        return self._sums_by_term[word]

    def _without_a_vector(self, word: str) -> Sums:
        """A phrase or a family is measured from its uses. A word is too rare to be measured."""
        corpus = self.models.corpus
        if self._terms([plainest_name(corpus, word, self.comparison.documents)]):
            sums, mass = self.folds.of_term(parse(corpus, word))
        else:
            sums = np.zeros_like(self.folds.style)
            mass = sums[..., 0]
        return sums[None], mass[None]

    def _terms(self, words: list[str] | pl.Series) -> list[str]:
        """Those that are no entries of the vocabulary, and so have no stored sums."""
        ids = self.models.corpus.ids(words)
        return [words[i] for i in np.flatnonzero(ids < 0).tolist()]


def signs_for(words: int, seed: int) -> np.ndarray:
    """The flips of all the words are pooled, so a large vocabulary needs fewer of each."""
    return statistics.random_signs(FOLDS, int(np.clip(_POOLED_FLIPS // words, 100, 2000)), seed)


def _baseline(folds: Folds, seed: int) -> np.ndarray:
    rows = folds.shared(0, 1)
    task = partial(measure, dim=folds.features.dim, signs=signs_for(len(rows), seed))
    measures, flipped = map(np.concatenate, zip(*folds.in_blocks(rows, task), strict=True))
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
