"""A timeline's verdicts and dates. They are the ranking's own, so that the two cannot disagree."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from wordtide.change.methods.scorer import Scorer, scorer_of
from wordtide.change.same_uses import plainest_name
from wordtide.compare.comparison import Comparison
from wordtide.compare.sliding_windows import Pooled, Window, around, pooled
from wordtide.compare.thresholds import LEAST_USES
from wordtide.embed.models import Models
from wordtide.runtime.errors import CancelledError, WordtideError
from wordtide.runtime.notes_and_progress import watching

Ends = tuple[str | None, str | None]
Uses = Mapping[str, Mapping[str, int]]  # of each term, in each slice

_SCHEMA = pl.Schema(
    dict.fromkeys(["word", "slice_from", "slice_to"], pl.String)
    | {"stands_out": pl.Boolean, "q": pl.Float64, "change_p": pl.Float64}
    | dict.fromkeys(["changed_in", "changed_earliest", "changed_latest"], pl.String)
)


def ends_of(uses: Mapping[str, int], start: str | None, end: str | None) -> Ends:
    """The slices asked for, or else the first and last in which a term is common, or used."""
    used = [label for label, count in uses.items() if count]
    common = [label for label in used if uses[label] >= LEAST_USES]
    others = [x for x in (common if len(common) > 1 else used) if x not in (start, end)]
    start = start or (others.pop(0) if others else None)
    end = end or (others.pop() if others else None)
    return (start, end) if start and start != end else (start or end, None)


def scores_of(scorer: Scorer, words: list[str]) -> pl.DataFrame:
    """The ranking's scores and verdicts for those of some terms that have them, without flags."""
    corpus, documents = scorer.models.corpus, scorer.comparison.documents
    measured = [plainest_name(corpus, word, documents) for word in words]
    scores = scorer.scores(list(dict.fromkeys(measured)), stable=False)
    asked = pl.DataFrame({"word": words, "measured": measured})
    return asked.join(scores, left_on="measured", right_on="word").drop("measured")


def verdicts(
    models: Models, comparison: Comparison, windows: list[Window], uses: Uses, asked: Ends
) -> pl.DataFrame:
    """A row for each term that can be tested: between two slices or, failing that, two windows."""
    windowed = pooled(comparison, windows)
    if not isinstance(windowed, Pooled):
        return _between_ends(models, comparison, uses, asked)
    # Which thin slices happen to have enough uses is a matter of luck, so no others are tried.
    outermost = asked[0] or comparison.labels[0], asked[1] or comparison.labels[-1]
    found = _between_ends(models, comparison, uses, outermost)
    in_windows = {
        word: {x.label: sum(counts.get(label, 0) for label in x.slices) for x in windowed.windows}
        for word, counts in uses.items()
        if word not in found["word"]
    }
    first, last = (around(windows, label) if label else None for label in asked)
    ends = first.label if first else None, last.label if last else None
    rows = _between_ends(models, windowed, in_windows, ends).to_dicts()
    return pl.concat([found, pl.DataFrame([_in_slices(row, windowed) for row in rows], _SCHEMA)])


def _between_ends(models: Models, comparison: Comparison, uses: Uses, asked: Ends) -> pl.DataFrame:
    words_between = defaultdict(list)
    for word, counts in uses.items():
        start, end = ends_of(counts, *asked)
        if start and end and min(counts.get(start, 0), counts.get(end, 0)) >= LEAST_USES:
            words_between[start, end].append(word)
    tables = [pl.DataFrame(schema=_SCHEMA)]
    for (start, end), words in words_between.items():
        if isinstance(comparison, Pooled) and comparison.window(start).overlaps(
            comparison.window(end)
        ):
            continue
        scorer = scorer_of(models, replace(comparison, labels=[start, end]))
        with watching():  # The notes of a whole ranking would bury the timeline's.
            try:
                scored = scores_of(scorer, words)
            except CancelledError:
                raise
            except WordtideError:  # These two allow no test, and the timeline says so.
                continue
            dated = scorer.dated(scored).with_columns(
                slice_from=pl.lit(start), slice_to=pl.lit(end)
            )
            tables.append(dated.select(_SCHEMA.names()))
    return pl.concat(tables)


def _in_slices(row: dict[str, Any], windowed: Pooled) -> dict[str, Any]:
    """A verdict whose dates are windows, with slices in their place.

    A window stands at its middle, so a step to it lies between that and the middle of the one
    before. The first and last windows also stand for all that lies beyond their middles.
    """
    if not row["changed_in"]:
        return row
    span = replace(windowed, labels=[row["slice_from"], row["slice_to"]]).spanned().labels
    before = windowed.window(span[span.index(row["changed_earliest"]) - 1])
    latest = windowed.window(row["changed_latest"])
    return row | {
        "changed_in": windowed.window(row["changed_in"]).middle,
        "changed_earliest": before.slices[1] if before.label == span[0] else before.middle,
        "changed_latest": latest.slices[-1] if latest.label == span[-1] else latest.middle,
    }
