"""A term through all the slices: its frequency, and its distance from one baseline."""

import math
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from contextvars import copy_context
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import polars as pl

from wordtide.argument_types import Label
from wordtide.change import timeline_wording
from wordtide.change.methods.catalog import METHODS, QUICK
from wordtide.change.methods.scorer import default_method, scorer_of
from wordtide.change.timeline_verdicts import Ends, verdicts
from wordtide.compare import balance_summary, sliding_windows
from wordtide.compare.comparison import Comparison, tokens_by_slice
from wordtide.compare.intervals import ratio_interval
from wordtide.compare.options import Measuring
from wordtide.compare.same_mix import able_to_match, later_start
from wordtide.compare.sliding_windows import Window
from wordtide.compare.units import numbered_through, placed
from wordtide.corpus.search.terms import names_of, parse
from wordtide.corpus.slices.times import times
from wordtide.embed.models import Models
from wordtide.output.result import Result
from wordtide.private_columns import UNIT, WEIGHT
from wordtide.runtime.errors import WordtideError, choice
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import concerning, note, warn
from wordtide.runtime.threads import workers

T = TypeVar("T")
_Distances = dict[Window, list[float]]  # to each window: a score, and perhaps its interval

_FREQUENCY = pl.Schema(
    {"word": pl.String, "slice": pl.String, "count": pl.Int64, "per_million": pl.Float64}
)
_DISTANCE = ("score_from_first", "low", "high")
_LANGUAGE = ("language", "language_low", "language_high")
_WINDOW = ("window_from", "window_to")
_CHANGE = pl.Schema(
    dict.fromkeys(["score", *_DISTANCE, *_LANGUAGE], pl.Float64)
    | dict.fromkeys(["first_slice", "note", *_WINDOW], pl.String)
)


def timeline(
    models: Models,
    queries: Iterable[str],
    by: str | None,
    start: Label,
    end: Label,
    smooth: int | None,
    options: Measuring,
) -> Result:
    corpus, words = models.corpus, names_of(models.corpus, queries)
    method = choice(Option("method"), options.get("method") or default_method(models), QUICK)
    has_test = "q" in METHODS[method].columns
    whole = Comparison.throughout(corpus, options)
    asked = _asked(whole, start, end)
    groups: list[tuple[Comparison, pl.DataFrame]] = []

    def count(group: Comparison) -> pl.DataFrame:
        groups.append((group, _frequencies(group, words)))
        return groups[-1][1].clone()

    frequencies = whole.by_group(by, count)
    size = _window_size(whole, [table for _, table in groups], smooth, has_test)
    windows = sliding_windows.slide(whole.labels, size)
    if has_test and size == 1 and not asked[0]:
        asked = later_start(whole, asked[1] or whole.labels[-1]), asked[1]
    lines = []
    for group, table in groups:
        with _concerning(group):
            lines.append(_Lines(models, group, table, windows, asked, has_test))
    _side_by_side(_Lines.read, lines)
    for group_lines in lines:
        group_lines.describe()
    baseline = _baseline(lines, windows, asked[0])
    changes = pl.concat(_side_by_side(lambda group: group.table(baseline), lines))
    table = pl.DataFrame([*frequencies, *changes])
    if similarity := METHODS[method].similarity:
        table.insert_column(
            table.columns.index("first_slice"), (1 - table["score"]).alias(similarity)
        )
    _describe(table, size, corpus.in_sequence)
    slices = corpus.slices.filter(pl.col("slice").is_in(whole.labels))
    return Result.of(
        table,
        method=method,
        by=table.columns[1] if by else None,
        smooth=size,
        times=times(slices) if corpus.in_sequence else None,
    )


class _Lines:
    """The timelines of all the terms, in one group of documents."""

    def __init__(
        self,
        models: Models,
        group: Comparison,
        frequencies: pl.DataFrame,
        windows: list[Window],
        asked: Ends,
        has_test: bool,
    ) -> None:
        self.group, self.windows, self.has_test = group, windows, has_test
        self.uses = {
            word: dict(rows.select("slice", "count").iter_rows())
            for (word,), rows in frequencies.group_by("word", maintain_order=True)
        }
        self.asked = asked
        compared = sliding_windows.pooled(group, windows)
        if has_test:
            compared = self._as_between_its_ends(compared)
        self.scorer = scorer_of(models, compared)
        self.reasons: dict[tuple[str, Window], str | None] = {}

    def read(self) -> None:
        """Find where each term can be measured. This makes no notes, so any thread may do it."""
        if self.has_test and not self.scorer.comparison.balance.possible:
            return  # `describe` will refuse
        self.scorer.expect(list(self.uses))
        self.reasons = {
            (word, window): self._why_unscored(word, window)
            for word in self.uses
            for window in self.windows
        }

    def describe(self) -> None:
        if self.has_test:
            with _concerning(self.group):
                balance_summary.describe(self.scorer.comparison)

    def _as_between_its_ends(self, compared: Comparison) -> Comparison:
        """With their unit and mix, so that a term that can be tested there has a line."""
        named = [x and sliding_windows.around(self.windows, x) for x in self.asked]
        labels = [x.label if x and x.label in compared.labels else None for x in named]
        ends = [labels[0] or compared.labels[0], labels[1] or compared.labels[-1]]
        if all(labels):
            options: Measuring = {**compared.options, "unit": replace(compared, labels=ends).unit}
            compared = replace(compared, options=options)
        return able_to_match(compared, ends)

    def _why_unscored(self, word: str, window: Window) -> str | None:
        if window.label in self.scorer.labels:
            return self.scorer.why_unscored(word, window.label)
        if set(window.slices).isdisjoint(self.group.labels):
            return f"has no text in {window.label}"
        return f"{window.label} cannot be given the same mix of {self.group.balanced_by}"

    def lines_from(self, baseline: Window) -> int:
        """How many of the terms can be measured from a window."""
        others = [window for window in self.windows if not window.overlaps(baseline)]
        return sum(
            any(not self.reasons[word, window] for window in others)
            for word in self.uses
            if not self.reasons[word, baseline]
        )

    def table(self, baseline: Window) -> pl.DataFrame:
        """A row for each term and slice, in the order of their frequencies."""
        # A window that shares texts with the baseline would seem too near to it.
        apart = [x for x in self.windows if x == baseline or not x.overlaps(baseline)]
        window_of = {
            label: baseline if label in baseline.slices else sliding_windows.around(apart, label)
            for label in self.group.labels
        }
        shown = [window for window in apart if window in window_of.values()]
        language = {window: self._language(baseline, window) for window in shown}
        rows = []
        for word in self.uses:
            steps = self._distances(word, [(self._before(x), x) for x in shown])
            from_first = self._distances(word, [(baseline, x) for x in shown if x != baseline])
            points = {
                x: self._point(word, baseline, x, steps, from_first) | language[x] for x in shown
            }
            for window in window_of.values():
                row = (
                    points[window]
                    if window
                    else {"note": "no whole window fits beside the baseline"}
                )
                rows.append(row | {"first_slice": baseline.slices[0]})
        table = pl.DataFrame(rows, _CHANGE).fill_nan(None)
        if not self.has_test:
            return table.drop("low", "high", *_LANGUAGE, *_WINDOW)
        if self.group.group:
            rates = pl.concat(_rate_intervals(self.group, word) for word in self.uses)
            table = rates.hstack(table)
        return table.hstack(self._verdicts()).with_columns(unit=pl.lit(self.scorer.comparison.unit))

    def _before(self, window: Window) -> Window | None:
        """The last that lies wholly before it in time."""
        earlier = [x for x in self.windows if x.place < window.place and not x.overlaps(window)]
        return earlier[-1] if earlier and self.group.corpus.in_sequence else None

    def _distances(self, word: str, pairs: list[tuple[Window | None, Window]]) -> _Distances:
        """For those pairs that can be measured."""
        measurable = {
            end: (start.label, end.label)
            for start, end in pairs
            if start and not self.reasons[word, start] and not self.reasons[word, end]
        }
        if not measurable:
            return {}
        found = self.scorer.distances(word, list(measurable.values()))
        return dict(zip(measurable, found, strict=True))

    def _point(
        self, word: str, baseline: Window, window: Window, steps: _Distances, from_first: _Distances
    ) -> dict[str, Any]:
        point: dict[str, Any] = {"window_from": window.slices[0], "window_to": window.slices[-1]}
        if reason := self.reasons[word, window]:
            return point | {"note": reason}
        if window in steps:
            point["score"] = steps[window][0]
        if self.reasons[word, baseline]:
            return point | {"note": f"cannot be measured in the baseline, {baseline.label}"}
        if window == baseline:
            return point | dict.fromkeys(_DISTANCE, 0.0)
        found = from_first[window]
        if math.isnan(found[0]):
            return point | {"note": "its uses are too few or too varied to measure"}
        return point | dict(zip(_DISTANCE, found, strict=False))

    def _language(self, baseline: Window, window: Window) -> dict[str, float]:
        if not {baseline.label, window.label} <= set(self.scorer.labels):
            return {}
        if window == baseline:
            return dict.fromkeys(_LANGUAGE, 0.0)
        return dict(
            zip(_LANGUAGE, self.scorer.language(baseline.label, window.label), strict=False)
        )

    def _verdicts(self) -> pl.DataFrame:
        """Each term's verdict, repeated for each of its slices."""
        found = verdicts(self.scorer.models, self.group, self.windows, self.uses, self.asked)
        words = pl.DataFrame({"word": [word for word in self.uses for _ in self.group.labels]})
        return words.join(found, on="word", how="left", maintain_order="left").drop("word")


def _side_by_side(task: Callable[[_Lines], T], lines: list[_Lines]) -> list[T]:
    """Do a task for each group, on threads that this one's watch can follow and cancel."""
    if len(lines) == 1:
        return [task(lines[0])]
    watched = [(copy_context(), group) for group in lines]
    with workers() as pool:
        return list(pool.map(lambda pair: pair[0].run(task, pair[1]), watched))


def _asked(whole: Comparison, start: Label, end: Label) -> Ends:
    """The slices that were named, once it is known that they can be compared."""
    if start is None and end is None:
        return None, None
    first, last = Comparison.between(whole.corpus, start, end, whole.options).labels
    return None if start is None else first, None if end is None else last


def _concerning(group: Comparison) -> AbstractContextManager[None]:
    return concerning(group.group[1]) if group.group else nullcontext()


def _baseline(lines: list[_Lines], windows: list[Window], start: str | None) -> Window:
    """The one that was asked for, or else the first from which the most terms can be measured."""
    if start and (window := sliding_windows.around(windows, start)):
        return window
    return max(windows, key=lambda window: sum(group.lines_from(window) for group in lines))


def _window_size(
    whole: Comparison, frequencies: list[pl.DataFrame], smooth: int | None, has_test: bool
) -> int:
    if not has_test or not whole.corpus.in_sequence:
        if smooth not in (None, 1):
            why = "the slices are no sequence in time" if has_test else "each has its own model"
            warn(Message(Option("smooth"), f" has no effect: slices cannot be pooled, as {why}."))
        return 1
    largest = len(whole.labels) // 2
    if smooth is not None:
        if not 1 <= smooth <= largest:
            raise WordtideError(
                Message(
                    Option("smooth"), f" is {smooth}, and there are {len(whole.labels)} slices."
                ),
                advice=f"Give a number of slices from 1 to {largest}, so that two windows fit.",
            )
        return smooth
    uses = []
    for table in frequencies:
        own = table["count"].to_numpy().reshape(table["word"].n_unique(), -1)
        places = [whole.labels.index(label) for label in table["slice"][: own.shape[1]]]
        uses.append(np.zeros((len(own), len(whole.labels))))
        uses[-1][:, places] = own
    in_slice = dict(whole.documents["slice"].value_counts().iter_rows())
    documents = np.array([in_slice[label] for label in whole.labels])
    return sliding_windows.size_for(np.concatenate(uses), documents)


def _describe(table: pl.DataFrame, size: int, in_sequence: bool) -> None:
    if findings := timeline_wording.findings(table):
        note(" ".join(findings), kind="finding")
    if size > 1:
        note(
            f"Each distance pools {size} neighbouring slices, in a sliding window.",
            Message(Option("smooth"), " sets how many."),
        )
    if not in_sequence:
        note("The slices are no sequence in time, so nothing is dated.")


def _frequencies(comparison: Comparison, words: list[str]) -> pl.DataFrame:
    sizes = tokens_by_slice(comparison.documents)
    tokens = np.array([sizes[label] for label in comparison.labels])
    tables = []
    for word in words:
        term = parse(comparison.corpus, word)
        uses = comparison.uses_of(term)
        columns = {"slice": comparison.labels, "count": uses, "per_million": 1e6 * uses / tokens}
        tables.append(pl.DataFrame({"word": word, **columns}, _FREQUENCY))
    return pl.concat(tables)


def _rate_intervals(comparison: Comparison, word: str) -> pl.DataFrame:
    """For each slice, the ends of the 95% interval of a term's uses per million words."""
    unit, slice_of_unit = numbered_through(comparison.in_units, len(comparison.labels))
    units = comparison.in_units.with_columns(pl.Series(UNIT, unit), pl.lit(1).alias(WEIGHT))
    sizes = np.bincount(unit, units["tokens"])
    found = placed(comparison.counted(parse(comparison.corpus, word)), units)
    uses = np.bincount(found[UNIT], minlength=len(sizes))
    low, high = ratio_interval(uses, sizes, slice_of_unit, counts=True)
    return pl.DataFrame({"per_million_low": 1e6 * low, "per_million_high": 1e6 * high})
