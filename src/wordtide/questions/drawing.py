"""From a question's table to its finished chart: the caption, the width and the numbers."""

from collections.abc import Callable, Sequence
from pathlib import Path
from textwrap import shorten

import polars as pl

from wordtide import charts
from wordtide.argument_types import Events
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.slices.events import placed
from wordtide.corpus.slices.periods import span_name
from wordtide.corpus.slices.times import times, with_times
from wordtide.output import table_files
from wordtide.questions.question import figure_ending
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option, Suggestion, in_plain_words
from wordtide.runtime.notes_and_progress import Note, warnings_so_far

_LONGEST_WARNING = 400  # characters: room for any but one that lists many names
_NAMES_OF_SLICES = "^(slice|first_slice|(slice|window)_(from|to)|changed_(in|earliest|latest))$"


def drawn(
    draw: Callable[..., charts.Chart],
    table: pl.DataFrame,
    width: str | None,
    notes: Sequence[str] = (),
) -> charts.Chart:
    """The chart that `draw(caption=...)` makes of `table`, laid out for the width.

    Its caption has the warnings too, since a figure travels without its page.
    """
    notes = list(dict.fromkeys([*notes, *map(_for_print, warnings_so_far())]))
    caption = [" ".join(notes)] if notes else []
    chart = charts.fit(lambda: draw(caption=caption), width)
    chart.table = table
    return chart


def _for_print(warning: Note) -> str:
    """What is wrong, without the question that only its author can answer."""
    parts = (part for part in warning.text.parts if not isinstance(part, Suggestion))
    text = Message(*parts).worded(in_plain_words)
    return shorten(text, _LONGEST_WARNING, placeholder=" …")


def table_of(chart: charts.Chart) -> pl.DataFrame:
    if chart.table is None:
        raise WordtideError(
            "A changed copy of a chart has no table.",
            advice="Give the chart as study.plot made it.",
        )
    return chart.table


def save(chart: charts.Chart, path: Path) -> None:
    """Write the figure or its numbers, as the file's ending says."""
    if figure_ending(path) in (".csv", ".xlsx"):
        table_files.save(table_of(chart), path)
    else:
        charts.save(chart, path)


def over_time(
    corpus: Corpus, table: pl.DataFrame, events: Events
) -> tuple[pl.DataFrame, pl.DataFrame | None]:
    """The table as a chart with a time axis needs it, and the events' places on that axis."""
    return over_periods(table, corpus.slices, corpus.slicing.every, corpus.in_sequence, events)


def over_periods(
    table: pl.DataFrame,
    periods: pl.DataFrame,
    every: int | str | None,
    in_sequence: bool,
    events: Events,
) -> tuple[pl.DataFrame, pl.DataFrame | None]:
    """`over_time`, for any periods that are described as the study's slices are.

    Those that are no sequence are not joined, and 1925 is named 1925–1949 if it is that.
    """
    slices = periods.filter(pl.col("slice").is_in(table["slice"].implode()))
    spans = times(slices) if in_sequence and len(slices) else None
    if events is not None and spans is None:
        advice = Message(
            "Slice with ", Option("every"), ", ", Option("breaks"), " or ", Option("periods"), "."
        )
        raise WordtideError("Events need slices that are periods.", advice=advice, about="slices")
    marks = None if events is None else placed(events, slices)
    shown = with_times(_in_series(table, slices["slice"]), spans)
    shown = shown.with_columns(joined=pl.lit(in_sequence), slice_id="slice")
    if getattr(table, "facts", {}).get("by"):
        shown = shown.with_columns(group_id=table[:, 1].cast(pl.String))
    # A timeline's windows are named by their slices.
    is_pooled = "window_from" in table.columns and getattr(table, "facts", {}).get("smooth", 1) > 1
    if isinstance(every, int) and every > 1 and not is_pooled:
        names = {
            label: span_name(start, end - 1).replace("-", "–")
            for label, start, end in slices.select("slice", "start", "end").rows()
        }
        shown = shown.with_columns(pl.col(_NAMES_OF_SLICES).replace(names))
    return shown, marks


def _in_series(table: pl.DataFrame, slices: pl.Series) -> pl.DataFrame:
    """Add `series`, which names a term's or a group's line, and `place`, its slice's."""
    if "word" not in table.columns or "cfidf" in table.columns:
        return table
    if not getattr(table, "facts", {}).get("by"):
        names = ["word"]
    elif table["word"].n_unique() > 1:
        names = ["word", table.columns[1]]
    else:
        names = [table.columns[1]]
    place = pl.col("slice").replace_strict(
        slices, range(len(slices)), default=0, return_dtype=pl.Int64
    )
    return table.with_columns(series=pl.concat_str(names, separator=", "), place=place)
