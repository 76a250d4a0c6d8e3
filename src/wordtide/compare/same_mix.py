"""Which slices can be given the mix of a column that two of them share.

Balancing keeps only the values that every slice has. Without this, one early slice that has no
Republicans would take them out of all the others.
"""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from wordtide.compare.balance import AUTO, NONE
from wordtide.compare.comparison import Comparison
from wordtide.compare.thresholds import LEAST_UNITS
from wordtide.private_columns import UNIT

_LEAST_HELD = 0.9  # of the text that the two share, whose values a slice must have


def able_to_match(comparison: Comparison, ends: Sequence[str]) -> Comparison:
    """The comparison, less the slices that lack values which both of its `ends` have."""
    name = comparison.balanced_by
    if name in (AUTO, NONE):
        return comparison
    sizes = {label: _sizes(comparison.of(label), name) for label in comparison.labels}
    first, last = (sizes[label] for label in ends)
    shared = {value: min(first[value], last[value]) for value in first.keys() & last.keys()}
    needed = _LEAST_HELD * sum(shared.values())
    labels = [
        label
        for label, own in sizes.items()
        if sum(shared.get(value, 0) for value in own) >= needed
    ]
    return replace(comparison, labels=labels)


def later_start(comparison: Comparison, end: str) -> str | None:
    """The first slice that shares enough with `end` to be tested, unless that is the very first."""
    if comparison.balanced_by in (AUTO, NONE):
        return None
    for label in comparison.labels[: comparison.labels.index(end)]:
        pair = replace(comparison, labels=[label, end])
        units = min(pair.units(side)[UNIT].n_unique() for side in pair.labels)
        if pair.balance.possible and units >= LEAST_UNITS:
            return None if label == comparison.labels[0] else label
    return None


def _sizes(documents: pl.DataFrame, name: str) -> dict[str, int]:
    value = pl.col(name).cast(pl.String).fill_null("").alias("value")
    return dict(documents.group_by(value).agg(pl.col("tokens").sum()).iter_rows())
