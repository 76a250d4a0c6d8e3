"""A term through all the slices: its frequency, and its change from step to step."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from wordtide.change.methods.catalog import QUICK
from wordtide.change.methods.scorer import Scorer, default_method, scorer_of
from wordtide.compare.comparison import Comparison
from wordtide.compare.intervals import ratio_interval
from wordtide.compare.options import Measuring
from wordtide.compare.thresholds import SIGNIFICANT
from wordtide.compare.units import placed, with_units
from wordtide.corpus.search.terms import Term, counts, names_of, parse
from wordtide.embed.models import Models
from wordtide.output.result import Result
from wordtide.private_columns import UNIT, WEIGHT
from wordtide.runtime.feedback import note
from wordtide.runtime.wording import listing

_SCHEMA = pl.Schema(
    {"word": pl.String, "slice": pl.String, "count": pl.Int64}
    | dict.fromkeys(["per_million", "score", "score_from_first", "low", "high"], pl.Float64)
    | dict.fromkeys(["first_slice", "note"], pl.String)
)
_RATES = dict.fromkeys(["per_million_low", "per_million_high"], pl.Float64)


def timeline(models: Models, queries: Iterable[str], by: str | None, options: Measuring) -> Result:
    words = names_of(models.corpus, queries)
    table = Comparison.throughout(models.corpus, options).by_group(
        by, lambda part: _table(scorer_of(models, part, allowed=QUICK), words)
    )
    if not models.corpus.in_sequence:
        note("The slices are no sequence in time, so each is set against the first alone.")
    steady = _steady(table) if "change_p" in table.columns else []
    if steady:
        note(f"Chance can explain the scores of {listing(steady)} (change_p ≥ {SIGNIFICANT}).")
    method = options.get("method") or default_method(models)
    return Result.of(table, method=method, by=table.columns[1] if by else None)


def _steady(table: pl.DataFrame) -> list[str]:
    """The terms that were tested, and in no group changed by more than chance."""
    least = table.group_by("word", maintain_order=True).agg(pl.col("change_p").min())
    return least.filter(pl.col("change_p") >= SIGNIFICANT)["word"].to_list()


def _table(scorer: Scorer, words: list[str]) -> pl.DataFrame:
    """A term's first slice is the first in which it can be scored."""
    comparison, rows = scorer.comparison, []
    corpus, sides = comparison.corpus, {label: comparison.of(label) for label in scorer.labels}
    uses = {label: counts(corpus, words, documents) for label, documents in sides.items()}
    for i, word in enumerate(words):
        notes = {label: scorer.why_unscored(word, label) for label in sides}
        first = next((label for label in sides if not notes[label]), None)
        previous = None
        for label, documents in sides.items():
            count = int(uses[label][i])
            row: dict[str, Any] = {"word": word, "slice": label, "count": count}
            row |= {
                "per_million": 1e6 * count / int(documents["tokens"].sum()),
                "note": notes[label],
            }
            if comparison.group:
                row |= zip(
                    _RATES, _rates(parse(corpus, word), documents, comparison.unit), strict=True
                )
            if first and not notes[label]:
                since = (0.0, 0.0, 0.0) if label == first else scorer.distance(word, first, label)
                row |= dict(zip(("score_from_first", "low", "high"), since, strict=False))
                if previous and corpus.in_sequence:
                    row["score"] = scorer.distance(word, previous, label)[0]
            previous = None if notes[label] else label
            rows.append(row | {"first_slice": first})
    schema = _SCHEMA | _RATES if comparison.group else _SCHEMA
    table = scorer.finish_timeline(pl.DataFrame(rows, schema).fill_nan(None))
    if similarity := scorer.method.similarity:
        table.insert_column(6, (1 - pl.col("score")).alias(similarity))
    return table


def _rates(term: Term, documents: pl.DataFrame, unit: str) -> list[float]:
    """The ends of the 95% interval of a term's uses per million words."""
    units = with_units(documents, unit).with_columns(pl.lit(1).alias(WEIGHT))
    sizes = np.bincount(units[UNIT], units["tokens"])
    uses = np.bincount(placed(term.counted(documents), units)[UNIT], minlength=len(sizes))
    return [1e6 * float(end) for end in ratio_interval(uses, sizes, counts=True)]
