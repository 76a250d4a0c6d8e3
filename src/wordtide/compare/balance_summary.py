"""The one note that says how slices differ in kind, and what balancing did about it."""

from typing import Any

import numpy as np

from wordtide.compare.balance import AUTO, NONE, Balance, text_shares
from wordtide.compare.comparison import Comparison
from wordtide.compare.explanations import column_behind
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Command, Message, Option, Text
from wordtide.runtime.notes_and_progress import note, warn
from wordtide.runtime.wording import plural, year_name

NOTABLE_SHIFT = 0.1  # in a value's share of the text
_LITTLE_SAMPLE = 1 / 3  # that the weights leave of a slice
_LITTLE_TIME = 3 / 4  # that they leave of the time between the slices
_WORDS = 3  # that stand for an end of an axis
_SEE_BALANCE = Message(Command("wordtide balance"), " shows how the slices differ.")
_TRY_NONE = Message("See what ", Option("balance", NONE), " finds too.")
_MAY_BE_GENRE = "so a word may seem to change only because the kind of writing did."


def facts(comparison: Comparison) -> dict[str, Any]:
    """What the slices were balanced on, and the share of each one's sample that remains."""
    balance = comparison.balance
    style = balance.style
    return {
        "balance": balance.by,
        "axes": len(balance.axes),
        "kept": dict(zip(comparison.labels, balance.shares().tolist(), strict=True)),
        "without_trends": style.without_trends and bool(style.lateness.any()),
    }


def describe(comparison: Comparison, advice: Text = _SEE_BALANCE) -> None:
    """Warn of a difference that the weights left or, failing that, say what they did."""
    balance = comparison.balance
    if not balance.possible:
        raise _nothing_in_common(comparison)
    if balance.by == NONE:
        caution(comparison, "The slices were not balanced", advice)
        return

    by_column = balance.by != AUTO
    left = [axis for axis in balance.differing(weighed=by_column) if axis not in balance.axes]
    if left:
        why = "Too few texts are alike to even this out"
        if by_column:
            why = f"Balancing by {balance.by} does not even this out"
        difference = _difference(comparison, left[0], weighed=by_column)
        warn(f"{difference} {why}, {_MAY_BE_GENRE}{_time_lost(balance)}", advice)
    elif by_column or balance.axes:
        time_lost = _time_lost(balance)
        said = _what_weights_did(comparison) + time_lost
        if balance.shares().min() < _LITTLE_SAMPLE or time_lost:
            warn(said, _TRY_NONE)
        else:
            note(said)
    else:
        note(
            f"There are too few {plural(comparison.unit)} to give the slices the same mix of "
            "kinds of writing, so they were not balanced."
        )


def describe_weights(comparison: Comparison) -> None:
    """Say what the weights did, for a question that is balanced only on request."""
    if comparison.is_weighted:
        describe(comparison)


def caution(comparison: Comparison, why: str, advice: Text = _SEE_BALANCE) -> None:
    """Warn of a large difference in kind, for a result that takes no account of it."""
    axes = comparison.balance.differing(weighed=False)
    if len(axes):
        warn(f"{_difference(comparison, axes[0], weighed=False)} {why}, {_MAY_BE_GENRE}", advice)


def _nothing_in_common(comparison: Comparison) -> WordtideError:
    labels = comparison.labels
    slices = f"both {labels[0]} and {labels[1]}" if len(labels) == 2 else "them all"
    return WordtideError(
        f'Nothing can be balanced: the slices do not overlap in "{comparison.balance.by}". '
        f"No value of it is found in {slices}.",
        advice=Message("Give another column, or ", Option("balance", AUTO), "."),
        about="balance",
    )


def _what_weights_did(comparison: Comparison) -> str:
    balance = comparison.balance
    axes = balance.differing(weighed=False)
    difference = None
    if balance.by != AUTO:
        difference = _shift(comparison, balance.by)
    elif len(axes):
        difference = _difference(comparison, axes[0], weighed=False)
    cost = f"which is like having {_remaining(balance.shares(), comparison.labels)}"
    if difference:
        return f"{difference} Texts were weighted to even this out, {cost}."
    mix = "mix of kinds of writing" if balance.by == AUTO else f"mix by {balance.by}"
    return f"Texts were weighted to give the slices the same {mix}, {cost}."


def _difference(comparison: Comparison, axis: int, weighed: bool) -> str:
    """How the slices differ on an axis: by a column if one explains it, or else by words."""
    balance = comparison.balance
    name = column_behind(balance, axis)
    shift = _shift(comparison, name) if name else None
    if shift:
        return shift
    lowest, highest = (comparison.labels[n] for n in balance.furthest_apart(axis, weighed))
    low_words, high_words = balance.style.ends(axis, _WORDS)
    leanings = [
        f"{label} has more texts full of “{', '.join(words)}”"
        for label, words in ((lowest, low_words), (highest, high_words))
        if words
    ]
    if len(leanings) == 2:
        leanings[1] = f"{highest} of “{', '.join(high_words)}”"
    return f"The slices differ in kind: {', and '.join(leanings)}."


def _shift(comparison: Comparison, name: str) -> str | None:
    """The value of a column whose share of the text differs most between slices, if notably."""
    values, shares = text_shares(comparison.balance.style.sides, name)
    shifts = np.ptp(shares, axis=0).round(6)
    most = max(range(len(values)), key=lambda n: (shifts[n], values[n] != ""))
    if shifts[most] < NOTABLE_SHIFT:
        return None
    value = values[most]
    documents = f"Documents whose {name} is “{value}”" if value else f"Documents with no {name}"
    first, last = sorted([shares[:, most].argmin(), shares[:, most].argmax()])
    before = shares[first, most]
    after = shares[last, most]
    labels = comparison.labels
    if len(labels) == 2 and comparison.corpus.in_sequence:
        verb = "rise" if after > before else "fall"
        return f"{documents} {verb} from {before:.0%} to {after:.0%} of the text."
    return (
        f"{documents} are {before:.0%} of the text in {labels[first]} and {after:.0%} in "
        f"{labels[last]}."
    )


def _remaining(shares: np.ndarray, labels: list[str]) -> str:
    if len(labels) == 2:
        return f"{shares[0]:.0%} of the text in {labels[0]} and {shares[1]:.0%} in {labels[1]}"
    least = labels[shares.argmin()]
    return f"{shares.min():.0%} of the text in {least}, and at least as much in the others"


def _time_lost(balance: Balance) -> str:
    """A sentence to add if the weights favour the years where the slices meet."""
    if not balance.style.without_trends:
        return ""
    before = balance.mean_years(weighed=False)[[0, -1]]
    after = balance.mean_years(weighed=True)[[0, -1]]
    if not np.ptp(after) < _LITTLE_TIME * np.ptp(before):  # nor is it so where dates are NaN
        return ""
    said = " The weights also bring the slices closer in time"
    if np.ptp(before) - np.ptp(after) >= 2:
        was, now = (" and ".join(year_name(int(y // 1)) for y in x) for x in (before, after))
        said += f", from about {was} to {now}"
    return f"{said}, which hides slow changes."
