"""The context test's scores, dates of change and distances, from the slices' fold sums."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np
import polars as pl

from wordtide.change.methods.catalog import SIGNIFICANT
from wordtide.change.methods.context_test import change_points as dating
from wordtide.change.methods.context_test import context_words, statistics
from wordtide.change.methods.context_test.fold_sums import (
    FOLDS,
    LEAST_FOLDS,
    LEAST_USES,
    Folds,
    folds_of,
)
from wordtide.change.methods.context_test.term_sums import term_sums
from wordtide.change.methods.context_test.verdicts import Yardstick, measure
from wordtide.change.methods.scorer import Scorer
from wordtide.compare import balance_summary
from wordtide.corpus.search.terms import parse
from wordtide.embed.vectors import Vectors
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.feedback import note, warn
from wordtide.runtime.threads import workers
from wordtide.runtime.wording import counted

T = TypeVar("T")
Sums = tuple[np.ndarray, np.ndarray]

_BLOCK_CELLS = 2_000_000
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

    @property
    def key(self) -> object:
        return [self.models.settings.seed, self.labels, [folds.key for folds in self.folds]]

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

    def followed(self, timeline: pl.DataFrame) -> pl.DataFrame:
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
            if folds.units < LEAST_FOLDS:
                raise WordtideError(
                    f"Slice {label} has {counted(folds.units, 'independent unit')} "
                    f'("{self.unit}"), '
                    f"and the test needs {LEAST_FOLDS} to tell change from noise.",
                    advice=f"Try --unit block, or {self.models.corpus.widen()}.",
                    about="unit",
                )
        if not len(self._rows):
            raise WordtideError(
                f"No word has {LEAST_USES} uses, by at least {LEAST_FOLDS} independent units "
                f'("{self.unit}"), in both {self.labels[0]} and {self.labels[1]}.',
                advice=f"Try {self.models.corpus.widen()}, or --method jaccard.",
                about="size",
            )
        key = [self.key, [vectors.key for vectors in self._own_models()]]
        table = self.models.store.keyed_table("context", key, self._scores)
        self._say(
            f"{table['stands_out'].sum():,} of {counted(len(table), 'word')} changed more than the "
            f"language as a whole, and so stand out; {(table['q'] < SIGNIFICANT).sum():,} changed "
            f"more than chance (q < {SIGNIFICANT})."
        )
        if stable:
            note("Words are ranked by the most that they can have changed, so rare ones come late.")
        terms = [
            x for x in self._terms(words or []) if not any(self.lack(x, y) for y in self.labels)
        ]
        if terms:
            sums, mass = map(np.concatenate, zip(*map(self._sums_of, terms), strict=True))
            measures, _ = measure(sums, mass, self.pooled.values.shape[1], self._signs(1)[..., :1])
            judged = self.yardstick.judge(measures).with_columns(word=pl.Series(terms))
            table = pl.concat([table, judged], how="diagonal_relaxed")
        return table.with_columns(unit=pl.lit(self.unit))

    def _scores(self) -> pl.DataFrame:
        from wordtide.change.alignment import distances

        words = self.pooled.words.gather(self._rows).alias("word")
        moved, ids = np.full(len(words), np.nan), self.models.corpus.ids(words)
        if own := self._own_models():
            found = distances(own[0], own[1], self.models.settings.joint, words)
            found = words.to_frame().join(found, on="word", how="left", maintain_order="left")
            moved = found["score"].to_numpy()
        uses = np.minimum(*(self.comparison.counts(label)[ids] for label in self.labels))
        # Those models know nothing of weights, so they count as far as the weights are even.
        trust = self.comparison.balance.shares().min()
        return self.yardstick.vocabulary(moved, uses, trust).insert_column(0, words)

    def _own_models(self) -> list[Vectors]:
        return list(map(self.models.get, self.labels)) if self._has_own_models() else []

    def _has_own_models(self) -> bool:
        """Whether the slices' models learnt from just the documents that are compared."""
        models = self.models
        return all(
            models.has(x) and len(models.plan(x).documents) == len(self.comparison.of(x))
            for x in self.labels
        )

    @cached_property
    def yardstick(self) -> Yardstick:
        return Yardstick(self.models.store.keyed_array("measures", self.key, self._measures))

    def _measures(self) -> np.ndarray:
        task = partial(measure, dim=self.pooled.values.shape[1], signs=self._signs(len(self._rows)))
        measures, null = map(np.concatenate, zip(*self._in_blocks(task, FOLDS), strict=True))
        measures["p"] = statistics.pooled_p(measures["strength"], null)
        return measures

    def change_points(self, words: pl.Series) -> pl.DataFrame:
        """word, changed_in and change_p: the first slice after the likeliest single change.

        The p-value compares the best cut with the best cut of each sign flip, so it allows for
        the search. A slice is named only where that is significant after correcting for all words.
        """
        datable = self.models.corpus.in_sequence and self.comparison.balance.possible
        if not datable or not len(self._rows):
            schema = {"word": pl.String, "changed_in": pl.String, "change_p": pl.Float64}
            return pl.DataFrame(schema=schema)
        table = self.models.store.keyed_table("change-points", self.key, self._change_points)
        known, (runs, folds) = table.sort("_strength"), dating.layout(len(self.labels))
        for term in self._terms(words):  # it gets the p and q of a word of the same strength
            found = dating.dates(*self._sums_of(term, folds), self._signs(1, runs, folds)[..., :1])
            if len(known):
                p, q = (
                    np.interp(found.strength, known["_strength"], known[x])
                    for x in ("change_p", "_q")
                )
                table = pl.concat([table, self._dates(pl.Series([term]), found, p, q)])
        named = pl.when(pl.col("_q") < SIGNIFICANT).then("changed_in")
        return table.select("word", named, "change_p")

    def _change_points(self) -> pl.DataFrame:
        runs, folds = dating.layout(len(self.labels))
        task = partial(dating.dates, signs=self._signs(len(self._rows), runs, folds))
        found = dating.judged(self._in_blocks(task, folds))
        return self._dates(self.pooled.words.gather(self._rows), *found)

    def _dates(
        self, words: pl.Series, found: dating.Dates, p: np.ndarray, q: np.ndarray
    ) -> pl.DataFrame:
        table = {"word": words, "changed_in": pl.Series(self.labels[1:]).gather(found.cut)}
        return pl.DataFrame(
            table | {"change_p": p, "_q": q, "_strength": found.strength}
        ).drop_nans()

    def lack(self, word: str, label: str) -> str | None:
        if self._sums_of(word)[1][0, self.labels.index(label)].any():
            return None
        term = parse(self.models.corpus, word)
        count = term.count(self.comparison.of(label))
        found = f"occurs {counted(count, 'time')} in slice {label}"
        if count < LEAST_USES:
            return f"{found}; the test needs {LEAST_USES}"
        if term.is_entry and self.pooled.rows([word])[0] < 0:
            return self.models.rarity(word, None)
        return f'{found}, but the test needs it from {LEAST_FOLDS} groups of units ("{self.unit}")'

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

    @cached_property
    def _rows(self) -> np.ndarray:
        """The words that are testable in at least two of the slices."""
        rows = np.concatenate([folds.testable for folds in self.folds])
        return np.flatnonzero(np.bincount(rows) >= 2)

    def _signs(self, words: int, slices: int = 2, folds: int = FOLDS) -> np.ndarray:
        flips = int(np.clip(10_000_000 // (words * slices), 100, 2000))
        return statistics.random_signs(slices, folds, flips, self.models.settings.seed)

    def _in_blocks(self, task: Callable[[np.ndarray, np.ndarray], T], folds: int) -> list[T]:
        """Run a task on the sums and masses of a few of the `_rows` at a time."""
        cells = len(self.folds) * folds * self.folds[0].cells["sum"].shape[2]
        blocks = np.array_split(self._rows, -(-len(self._rows) // max(16, _BLOCK_CELLS // cells)))
        with workers() as pool:
            return list(pool.map(lambda some: task(*self._sums(some, folds)), blocks))

    def _sums(self, rows: np.ndarray, folds: int) -> Sums:
        """Sums and masses [word, slice, fold], with each slice's folds merged to `folds`."""
        shape = len(rows), len(self.folds), folds
        sums = np.zeros((*shape, self.folds[0].cells["sum"].shape[2]), np.float32)
        mass = np.zeros(shape, np.float32)
        for n, one in enumerate(self.folds):
            held, found, weights = one.take(rows)
            sums[held, n], mass[held, n] = _merged(found, weights, folds)
        return sums, mass

    def _sums_of(self, word: str, folds: int = FOLDS) -> Sums:
        """The same for one word or term."""
        if word not in self._asked:
            rows = self.pooled.rows([word])
            if self._terms([word]):
                term = parse(self.models.corpus, word)
                sides = zip(self.labels, self.folds, strict=True)
                found = (term_sums(self.models, self.comparison, *x, term) for x in sides)
                sums, mass = (np.array([part]) for part in zip(*found, strict=True))
            else:
                sums, mass = self._sums(rows, FOLDS)
            self._asked[word] = sums, mass
        return _merged(*self._asked[word], folds)

    @cached_property
    def _asked(self) -> dict[str, Sums]:
        return {}

    def _terms(self, words: list[str] | pl.Series) -> list[str]:
        """Those that are no entries of the vocabulary, and so have no stored sums."""
        ids = self.models.corpus.ids(words)
        return [words[i] for i in np.flatnonzero(ids < 0).tolist()]


def _merged(sums: np.ndarray, mass: np.ndarray, count: int) -> Sums:
    if count == FOLDS:
        return sums, mass
    shape = (*mass.shape[:-1], FOLDS // count, count)
    return sums.reshape(*shape, sums.shape[-1]).sum(axis=-3), mass.reshape(shape).sum(axis=-2)
