"""How slices differ in kind, and what balancing did about it: in a table, and in words."""

from typing import Any

import numpy as np
import polars as pl

from wordtide.compare.balance import AUTO, NONE, Balance, mix
from wordtide.compare.comparison import Comparison
from wordtide.compare.style_axes import Style
from wordtide.corpus.columns.selection import public
from wordtide.output.result import Result
from wordtide.private_columns import UNIT
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.feedback import note, warn
from wordtide.runtime.messages import Command, Message, Option, Text
from wordtide.runtime.wording import plural

_WORDS, _DOCUMENTS, _VALUES = 8, 3, 6  # that are shown
_FOLLOWS = 0.1  # of an axis's variance, that a column must explain to be named
_LITTLE = 1 / 3  # of a sample
_NO_KINDS = ("id", "title", "author", "source", "slice", "tokens", "year", "iso_date")
_SEE_BALANCE = Message(Command("wordtide balance"), " shows how they differ.")
_SCHEMA = pl.Schema(
    {"axis": pl.Int64, "gap": pl.Float64, "gap_balanced": pl.Float64, "follows": pl.String}
    | dict.fromkeys(["words_low", "words_high", "documents_low", "documents_high"], pl.String)
    | dict.fromkeys(["kept_from", "kept_to"], pl.Float64)
    | dict.fromkeys(["slice_from", "slice_to"], pl.String)
)


def facts(comparison: Comparison) -> dict[str, Any]:
    """What the slices were balanced on, and the share of each one's sample that remains."""
    balance = comparison.balance
    kept = dict(zip(comparison.labels, balance.shares().tolist(), strict=True))
    return {"balance": balance.by, "axes": len(balance.axes), "kept": kept}


def describe(comparison: Comparison, advice: Text = _SEE_BALANCE) -> None:
    """Say what the weights did, and warn of what they left."""
    balance, labels = comparison.balance, comparison.labels
    if not balance.possible:
        raise WordtideError(
            f'Nothing can be balanced: the slices do not overlap in "{balance.by}". No value of '
            f"it is found in {'both ' + ' and '.join(labels) if len(labels) == 2 else 'them all'}.",
            advice=Message("Give another column, or ", Option("balance", "auto"), "."),
            about="balance",
        )
    if balance.by == NONE:
        return caution(comparison, "They were not balanced", advice)
    left = [axis for axis in balance.differing(balance.by != AUTO) if axis not in balance.axes]
    if balance.by != AUTO or balance.axes:
        shares = balance.shares()
        on = f"{len(balance.axes)} {'axes' if balance.axes[1:] else 'axis'} of style"
        said = (
            f"The slices were weighed to the same mix of {on if balance.axes else balance.by}, "
            f"which leaves {_remaining(shares, labels)}."
        )
        if settled := [axis for axis in balance.differing(False) if axis not in left]:
            warn(f"The slices differ in kind{_apart(balance, settled[0])}. {said}", advice)
        elif shares.min() < _LITTLE:
            warn(said)
        else:
            note(said)
    elif not left:
        note(f"The slices were not balanced: they have too few units ({plural(comparison.unit)}).")
    if left:
        why = "they overlap too little to be balanced there"
        why = why if balance.by == AUTO else f"balancing {balance.by} does not remove that"
        warn(
            f"The slices differ in kind{_apart(balance, left[0])}, and {why}. A change may "
            "be one of genre or register.",
            advice,
        )
    return None


def caution(comparison: Comparison, why: str, advice: Text = _SEE_BALANCE) -> None:
    """Warn of a large difference in kind, for a result that takes no account of it."""
    balance = comparison.balance
    axes = balance.differing(False)
    if len(axes):
        warn(
            f"The slices differ in kind{_apart(balance, axes[0])}. {why}, so a change may "
            "be one of genre or register.",
            advice,
        )


def table(comparison: Comparison) -> Result:
    """A row for each axis of style, between two slices."""
    balance, style = comparison.balance, comparison.balance.style
    describe(comparison, "")
    follows = {name: _explained(style, name) for name in _kinds(style)}
    for name in follows if balance.by in (AUTO, NONE) else [balance.by]:
        _describe_mix(comparison, name)
    before, after = (np.diff(style.means(balance.unit_mass(n)), axis=0)[0] for n in (0, 1))
    names, rows = _names(style), []
    for axis, places in enumerate(style.places.T):
        named = sorted(follows, key=lambda name: -follows[name][axis])
        shares = [f"{x} ({follows[x][axis]:.0%})" for x in named if follows[x][axis] >= _FOLLOWS]
        order = np.argsort(places, kind="stable")
        words_low, words_high = style.ends(axis, _WORDS)
        kept_from, kept_to = balance.shares()
        rows.append(
            {
                "axis": axis + 1,
                "gap": before[axis],
                "gap_balanced": after[axis],
                "follows": ", ".join(shares) or None,
                "words_low": ", ".join(words_low),
                "words_high": ", ".join(words_high),
                "documents_low": "; ".join(names.gather(order[:_DOCUMENTS])),
                "documents_high": "; ".join(names.gather(order[::-1][:_DOCUMENTS])),
                "kept_from": kept_from,
                "kept_to": kept_to,
                "slice_from": comparison.labels[0],
                "slice_to": comparison.labels[1],
            }
        )
    found = pl.DataFrame(rows, _SCHEMA)
    return Result.of(found, unit=comparison.unit, **facts(comparison))


def places(comparison: Comparison) -> pl.DataFrame:
    """A row for each unit and axis: the unit's place, its mass in the test, and its weight."""
    balance, style = comparison.balance, comparison.balance.style
    describe(comparison, "")
    mass = balance.unit_mass(0)
    units = pl.DataFrame(
        {"slice": pl.Series(comparison.labels).gather(style.slice), "document": _names(style)}
    ).with_columns(mass=mass, weight=balance.unit_mass(1) / mass.clip(1e-30))
    axes = []
    for n, place in enumerate(style.places.T):
        low, high = (pl.lit(", ".join(words)) for words in style.ends(n, _WORDS))
        axes.append(units.with_columns(axis=n + 1, place=place, words_low=low, words_high=high))
    if not axes:
        raise WordtideError(
            "Within each slice the texts are all alike, so there is no axis to draw."
        )
    return pl.concat(axes)


def _apart(balance: Balance, axis: int) -> str:
    low, high = (", ".join(words) for words in balance.style.ends(axis, 3))
    gap = balance.gaps(False)[axis]
    return f", by {gap:.1f} standard deviations on an axis from “{low}” to “{high}”"


def _remaining(shares: np.ndarray, labels: list[str]) -> str:
    if len(labels) == 2:
        return f"{shares[0]:.0%} of the sample in {labels[0]} and {shares[1]:.0%} in {labels[1]}"
    least = labels[shares.argmin()]
    return f"from {shares.min():.0%} of a slice's sample, in {least}, to {shares.max():.0%}"


def _names(style: Style) -> pl.Series:
    """Each unit, by its longest document."""
    name = pl.coalesce("title", "id").sort_by("tokens", "id").last().str.replace_all(r"\s+", " ")
    return pl.concat(x.group_by(UNIT).agg(name=name).sort(UNIT)["name"] for x in style.sides)


def _kinds(style: Style) -> list[str]:
    """The columns that sort the documents into a few kinds."""
    documents = pl.concat(style.sides)
    return [
        name
        for name in public(documents)
        if name not in (*_NO_KINDS, style.corpus.slicing.by)
        and not documents[name].dtype.is_nested()
        and 1 < documents[name].n_unique() <= len(style.tokens) / 3
    ]


def _explained(style: Style, name: str) -> np.ndarray:
    """The share of each axis's variance within the slices that a column explains (adjusted R²)."""
    sides = [
        side.select(name, slice_=n, unit_=pl.col(UNIT) + int(first), size_="tokens")
        for n, (first, side) in enumerate(zip(style.first, style.sides, strict=True))
    ]
    # A unit has the value that most of its text has.
    parts = pl.concat(sides).group_by("slice_", "unit_", name).agg(pl.col("size_").sum())
    units = parts.sort("unit_", "size_", name).unique("unit_", keep="last", maintain_order=True)
    groups = units.select(pl.struct("slice_", name).rank("dense") - 1).to_series().to_numpy()

    def variance(group: np.ndarray) -> np.ndarray:
        sizes = np.bincount(group)
        within = [x - (np.bincount(group, x) / sizes)[group] for x in style.places.T]
        return np.square(within).sum(axis=-1) / max(len(group) - len(sizes), 1)

    return 1 - variance(groups) / variance(style.slice).clip(1e-30)


def _describe_mix(comparison: Comparison, name: str) -> None:
    values, _, mass = mix(comparison.balance.style.sides, name)
    shares = mass / mass.sum(axis=1, keepdims=True)
    moved = np.abs(shares[1] - shares[0])
    parts = [
        f"{values[int(i)] or '(blank)'} {shares[0, i]:.0%} → {shares[1, i]:.0%}"
        for i in np.argsort(-moved, kind="stable")
        if shares[:, i].max() >= min(0.005, shares.max())
    ]
    more = f", and {len(parts) - _VALUES:,} more" if len(parts) > _VALUES else ""
    note(f"The mix of {name}: {', '.join(parts[:_VALUES])}{more}.")


def describe_weights(comparison: Comparison) -> None:
    """Say what the weights did, for a question that is balanced only on request."""
    if comparison.is_weighted:
        describe(comparison)
