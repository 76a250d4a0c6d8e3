"""How two slices differ in kind: a table of the axes of style, and one of the units to draw."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from wordtide.argument_types import Where
from wordtide.compare import balance_summary
from wordtide.compare.balance import AUTO, NONE, text_shares
from wordtide.compare.comparison import Comparison
from wordtide.compare.explanations import (
    columns_of_kinds,
    explained_by_column,
    explained_by_year,
    kind_columns,
)
from wordtide.compare.style_axes import Style
from wordtide.corpus.corpus import Corpus
from wordtide.output.result import Result
from wordtide.private_columns import UNIT
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.notes_and_progress import note

# How many are shown:
_WORDS = 8
_DOCUMENTS = 3
_VALUES = 6

_VISIBLE = 0.005  # the least share of a slice that is not written as 0%

_SCHEMA = pl.Schema(
    {"axis": pl.Int64, "gap": pl.Float64, "gap_balanced": pl.Float64, "follows": pl.String}
    | dict.fromkeys(["words_low", "words_high", "documents_low", "documents_high"], pl.String)
    | dict.fromkeys(["kept_from", "kept_to"], pl.Float64)
    | dict.fromkeys(["slice_from", "slice_to"], pl.String)
    | {"is_time": pl.Boolean}
)


@dataclass(frozen=True, eq=False)
class _Axis:
    """One axis as it is shown."""

    style: Style
    index: int  # among the axes of `style`
    follows: dict[str, float]  # the share of its variance that each column, or the year, explains
    is_time: bool = False  # if so, it is no axis of style, and automatic weights ignore it

    @property
    def places(self) -> np.ndarray:
        return self.style.places[:, self.index]

    def gap(self, mass: np.ndarray) -> float:
        start, end = self.style.means(mass)[:, self.index]
        return end - start

    def description(self) -> dict[str, str | bool | None]:
        """The columns that both tables have."""
        low, high = self.style.ends(self.index, _WORDS)
        strongest_first = sorted(self.follows.items(), key=lambda item: -item[1])
        follows = [f"{name} ({share:.0%})" for name, share in strongest_first if share]
        return {
            "follows": ", ".join(follows) or None,
            "words_low": ", ".join(low),
            "words_high": ", ".join(high),
            "is_time": self.is_time,
        }


def table(comparison: Comparison) -> Result:
    """A row for each axis, between two slices."""
    balance = comparison.balance
    balance_summary.describe(comparison, advice="")
    axes = _axes(balance.style)
    if axes and axes[-1].is_time:
        note(
            f"Axis {len(axes)} follows the year, even within each slice. That is taken for the "
            "language changing, so automatic balancing does not try to even it out.",
            kind="finding",
        )
    columns = kind_columns(balance.style) if balance.by in (AUTO, NONE) else [balance.by]
    for name in columns:
        _describe_mix(comparison, name, any(axis.follows.get(name) for axis in axes))

    names = _unit_names(balance.style)
    kept_from, kept_to = balance.shares()
    rows = []
    for number, axis in enumerate(axes, 1):
        order = np.argsort(axis.places, kind="stable")
        rows.append(
            {
                "axis": number,
                "gap": axis.gap(balance.mass(weighed=False)),
                "gap_balanced": axis.gap(balance.mass(weighed=True)),
                **axis.description(),
                "documents_low": "; ".join(names.gather(order[:_DOCUMENTS])),
                "documents_high": "; ".join(names.gather(order[::-1][:_DOCUMENTS])),
                "kept_from": kept_from,
                "kept_to": kept_to,
                "slice_from": comparison.labels[0],
                "slice_to": comparison.labels[1],
            }
        )
    facts = balance_summary.facts(comparison)
    return Result.of(pl.DataFrame(rows, _SCHEMA), unit=comparison.unit, **facts)


def places(comparison: Comparison) -> pl.DataFrame:
    """A row for each unit and axis: the unit's place, its mass in the test, and its weight."""
    balance = comparison.balance
    balance_summary.describe(comparison, advice="")
    axes = _axes(balance.style)
    if not axes:
        raise WordtideError(
            "Within each slice the texts are all alike, so there is nothing to draw."
        )
    mass = balance.mass(weighed=False)
    units = pl.DataFrame(
        {
            "slice": pl.Series(comparison.labels).gather(balance.style.slice),
            "document": _unit_names(balance.style),
            "mass": mass,
            "weight": balance.mass(weighed=True) / mass.clip(1e-30),
        }
    )
    parts = []
    for number, axis in enumerate(axes, 1):
        described = {name: pl.lit(cell, _SCHEMA[name]) for name, cell in axis.description().items()}
        parts.append(units.with_columns(axis=number, place=axis.places, **described))
    return pl.concat(parts)


def _axes(style: Style) -> list[_Axis]:
    """The axes of style and then, if the texts as written have one, the axis that is time."""
    explained = {name: explained_by_column(style, name) for name in kind_columns(style)}
    if not style.without_trends:
        explained["year"] = explained_by_year(style)
    axes = [
        _Axis(style, n, {name: shares[n] for name, shares in explained.items()})
        for n in range(style.places.shape[1])
    ]
    if style.without_trends and style.lateness.any():
        as_written = style.with_trends()
        shares = explained_by_year(as_written)
        if shares.any():
            axes.append(_Axis(as_written, int(shares.argmax()), {"year": shares.max()}, True))
    return axes


def _unit_names(style: Style) -> pl.Series:
    """Each unit, by its longest document."""
    name = pl.coalesce("title", "id").sort_by("tokens", "id").last().str.replace_all(r"\s+", " ")
    return pl.concat(x.group_by(UNIT).agg(name=name).sort(UNIT)["name"] for x in style.sides)


@dataclass(frozen=True)
class Mix:
    """A column's values as shares of the text of two slices, the one that differs most first."""

    column: str
    parts: list[str]  # such as "report 78% → 22%"
    shift: float  # of the first
    is_one_each: bool  # each slice has a single value


def mixes(corpus: Corpus, labels: list[str], where: Where) -> list[Mix]:
    """Those that differ notably between two slices, the largest shift first."""
    sides = [corpus.of(label, where) for label in labels]
    if not all(side["tokens"].sum() for side in sides):
        return []
    documents = pl.concat(sides)
    names = columns_of_kinds(corpus, documents, len(documents))
    found = [_mix(sides, labels, name) for name in names]
    return sorted((mix for mix in found if mix), key=lambda mix: -mix.shift)


def _mix(sides: list[pl.DataFrame], labels: list[str], name: str) -> Mix | None:
    values, shares = text_shares(sides, name)
    shifts = np.abs(shares[1] - shares[0])
    present = shares >= min(_VISIBLE, shares.max())
    shown = [i for i in np.argsort(-shifts.round(6), kind="stable") if present[:, i].any()]
    repeats_slices = {values[i] for i in shown} == set(labels)
    if shifts.max() < balance_summary.NOTABLE_SHIFT or repeats_slices:
        return None
    parts = [f"{values[i] or '(blank)'} {shares[0, i]:.0%} → {shares[1, i]:.0%}" for i in shown]
    return Mix(name, parts, float(shifts.max()), bool((present.sum(axis=1) == 1).all()))


def _describe_mix(comparison: Comparison, name: str, goes_with_style: bool) -> None:
    """List a column's shares of the text, if they differ between the slices."""
    mix = _mix(comparison.balance.style.sides, comparison.labels, name)
    if mix is None:
        return
    parts = list(mix.parts)
    if len(parts) > _VALUES:
        parts[_VALUES:] = [f"and {len(parts) - _VALUES:,} more"]
    said = f"Shares of the text by {name}: {', '.join(parts)}."
    if mix.is_one_each:
        said += f" Each slice has one {name}, so no balancing can tell the two apart."
    elif not goes_with_style and name in kind_columns(comparison.balance.style):
        said += f" No axis follows {name}."
    note(said)
