"""From the user's options to a slicing."""

from dataclasses import replace

import polars as pl

from wordtide.corpus.columns.selection import column, matching
from wordtide.corpus.slices.periods import (
    PAPER,
    Breaks,
    Periods,
    between,
    named_periods,
    round_periods,
    round_unit,
)
from wordtide.corpus.slices.slicing import Slicing
from wordtide.dates import spans
from wordtide.private_columns import DAY
from wordtide.runtime.errors import NotFoundError, WordtideError, closest
from wordtide.runtime.messages import Message, Option, joined


def make_slicing(
    current: Slicing,
    documents: pl.DataFrame,
    where: list[str],
    every: int | str | None,
    breaks: Breaks | None,
    periods: Periods | None,
    by: str | None,
    preset: str | None,
) -> Slicing:
    """The slicing that the user's options describe; with none, their last or round periods."""
    options = {"every": every, "breaks": breaks, "periods": periods, "by": by, "preset": preset}
    given = [name for name, value in options.items() if value is not None]
    if len(given) > 1:
        raise WordtideError(
            Message(joined(" and ", [Option(name) for name in given]), " each set the slices."),
            advice="Give only one of them.",
        )
    documents = documents.drop("slice")
    kept = documents.filter(matching(documents, where))
    if by is not None:
        return Slicing(by=column(documents, by), where=where)
    if not given and current.groups and not current.automatic:
        return replace(current, where=where or current.where)
    if not given:
        unit = round_unit(kept) if kept["year"].drop_nulls().n_unique() == 1 else None
        return Slicing(every=unit, periods=round_periods(kept), where=where, automatic=True)

    if every is not None:
        slicing = Slicing(every=_period_length(every), where=where)
    elif breaks is not None:
        slicing = Slicing(periods=between(breaks), where=where)
    elif periods is not None:
        slicing = Slicing(periods=named_periods(periods), where=where)
    elif preset == "paper":
        slicing = Slicing(periods=PAPER, where=where, preset=preset)
    else:
        hint = closest(str(preset), ["paper"])
        raise NotFoundError(f'There is no preset "{preset}".{hint} The only one is "paper".')
    _require_dates(kept, slicing)
    return slicing


def _require_dates(documents: pl.DataFrame, slicing: Slicing) -> None:
    """Refuse periods in which no document could be placed."""
    dated = documents.drop_nulls("year")
    if dated.is_empty():
        advice = Message(
            "Add them again with ",
            Option("metadata"),
            ", ",
            Option("date_column"),
            " or ",
            Option("catalog"),
            ", or group them with ",
            Option("by", "COLUMN"),
            ".",
        )
        raise WordtideError(
            "No document has a date, so no period can hold any.", advice=advice, about="columns"
        )
    if dated.select(slicing.too_rough.all()).item():
        lacking = "day" if dated[DAY].count() else "month"
        advice = Message(
            "Add them again with ",
            Option("date_column"),
            " or ",
            Option("date_order"),
            ", or annotate their dates.",
        )
        raise WordtideError(
            f"No document's date gives its {lacking}, so these periods cannot hold any.",
            advice=advice,
            about="slices",
        )


def _period_length(every: int | str) -> int | str:
    """A number of years or one of `spans.UNITS`, from 20, "20.0", "decades" or "monthly"."""
    text = str(every).strip().lower().removesuffix("s").removesuffix("ly")
    text = {"year": "1", "decade": "10"}.get(text, text).removesuffix(".0")
    if text in spans.UNITS:
        return text
    if not (text.isdecimal() and len(text) < 7 and 1 <= int(text) <= 100_000):
        raise WordtideError(
            Message(Option("every"), f" is {every}."),
            advice="Give the length of a period in years, such as 20, or quarter, month or week.",
        )
    return int(text)
