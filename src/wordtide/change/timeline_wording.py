"""A timeline's baseline, verdicts and dates in words, the same in notes, captions and pages."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import polars as pl

from wordtide.compare.sliding_windows import label_of
from wordtide.compare.thresholds import SIGNIFICANT

Row = Mapping[str, Any]
Name = tuple[str, ...]
_MOST_NAMED = 6
_YEARS = re.compile(r"^(\d{3,4})-(\d{3,4}|now)$")  # the name of a slice of several years


def date_range(row: Row) -> str:
    """The slices in which a change may have come, for a table's cell."""
    earliest, latest = row.get("changed_earliest"), row.get("changed_latest")
    return (earliest or "") if earliest == latest else f"{earliest} to {latest}"


def date_phrase(row: Row) -> str:
    """What follows "the change came"."""
    if row["changed_earliest"] == row["changed_latest"]:
        return f"in {row['changed_in']}"
    # "Between 1980-1989 and 1990-1999" would be read as the moment at which those two meet.
    first = _YEARS.sub(r"\1", row["changed_earliest"])
    last = _YEARS.sub(r"\2", row["changed_latest"])
    return f"between {first} and {last}, most likely around {row['changed_in']}"


def baseline(table: pl.DataFrame) -> str:
    """The slice, or the window of slices, that distances are measured from."""
    first: str = table["first_slice"][0]
    if "window_to" not in table.columns:
        return first
    return label_of(first, str(table.filter(window_from=first)["window_to"].first() or first))


def findings(table: pl.DataFrame, dates: bool = True) -> list[str]:
    """Which terms stand out, between which slices and when; and which have too little text."""
    names = table.columns[: table.columns.index("slice")]  # the word, and its group if it has one
    by_verdict: dict[tuple[str, str], dict[str, list[Name]]] = defaultdict(
        lambda: defaultdict(list)
    )
    lacking: dict[str, list[Name]] = defaultdict(list)
    lines = table.partition_by(names)
    for rows in lines:
        row, name = rows.row(0, named=True), rows.select(names).row(0)
        is_tested, is_drawn = (
            row.get("stands_out") is not None,
            rows["score_from_first"].count() > 1,
        )
        if is_tested:
            verdict = _verdict(row, dates and len(lines) <= _MOST_NAMED)
            by_verdict[row["slice_from"], row["slice_to"]][verdict].append(name)
        if not is_drawn:
            lacking[f"a distance from {baseline(table)}"].append(name)
        elif "stands_out" in row and not is_tested:
            lacking["a test of change"].append(name)
    sentences = []
    for (start, end), terms_with in by_verdict.items():
        clauses = (f"{_listed(terms)} {verdict}" for verdict, terms in terms_with.items())
        sentences.append(f"From {start} to {end}, {'; '.join(clauses)}.")
    return sentences + [f"Too little text for {what}: {_listed(x)}." for what, x in lacking.items()]


def _verdict(row: Row, with_date: bool) -> str:
    if row["stands_out"]:
        when = f" ({date_phrase(row)})" if with_date and row["changed_in"] else ""
        return f"changed enough to stand out from the language{when}"
    if row["q"] < SIGNIFICANT:
        return "kept other company, but not enough to stand out"
    return "changed no more than chance explains"


def _listed(names: list[Name]) -> str:
    """Such as: “energy” and “peace”; or with groups, “peace” (Federalist, Whig)."""
    groups: dict[str, list[str]] = defaultdict(list)
    for word, *group in names[:_MOST_NAMED]:
        groups[word] += group
    quoted = [
        f"“{word}” ({', '.join(own)})" if own else f"“{word}”" for word, own in groups.items()
    ]
    if len(names) > _MOST_NAMED:
        quoted.append(f"{len(names) - _MOST_NAMED:,} more")
    *most, last = quoted
    return f"{', '.join(most)} and {last}" if most else last
