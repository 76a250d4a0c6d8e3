"""Stand-off annotation: which spans of a text are words, with their lemmas and parts of speech.

It is one string for each document, so it travels in a batch as the column ANNOTATION. A line has
five cells between tabs: the characters since the last span ended, the span's length, its lemma,
its universal part of speech, and the corpus's own tag. A contraction has several of each of the
last three, with NEXT_PART between them.
"""

import difflib
import io
import itertools
import re
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

NEXT_PART = "\4"
CELLS = ("lemma", "pos", "tag")
_LINE = pl.Schema({"gap": pl.Int64, "length": pl.Int64} | dict.fromkeys(CELLS, pl.String))
_WORD_OR_MARK = re.compile(r"\s+|[A-Za-z]+|.")


def spans_of(annotations: Sequence[str | None]) -> pl.DataFrame:
    """A row for each span: the number of its `document`, its `start` and `end` there, and CELLS."""
    present = [annotation or "" for annotation in annotations]
    lines = pl.DataFrame(schema=_LINE)
    if any(present):
        data = io.BytesIO("".join(present).encode())
        lines = pl.read_csv(data, has_header=False, separator="\t", quote_char=None, schema=_LINE)
    document = np.arange(len(present)).repeat([annotation.count("\n") for annotation in present])
    end = (pl.col("gap") + pl.col("length")).cum_sum().over("document")
    spans = lines.with_columns(document=document).with_columns(end=end)
    return spans.select(
        "document", (pl.col("end") - pl.col("length")).alias("start"), "end", *CELLS
    )


def written(spans: pl.DataFrame) -> str:
    """One document's annotation, from its spans: `start`, `end` and CELLS, in order."""
    lines = spans.select(
        (pl.col("start") - pl.col("end").shift(fill_value=0)).alias("gap"),
        (pl.col("end") - pl.col("start")).alias("length"),
        pl.col(CELLS).cast(pl.String).str.replace_all(r"\s+", " "),
    )
    return lines.write_csv(include_header=False, separator="\t", quote_style="never")


def moved(annotation: str | None, before: str, after: str) -> str | None:
    """The annotation of the text `before`, for that text as it is `after` an edit.

    A span stays if both its ends are still there, even if letters between them have changed.
    """
    if not annotation or before == after:
        return annotation
    # For each place between two characters: where a span that starts or ends there now does.
    starts, ends = np.full((2, len(before) + 1), -1)
    for old, new in _counterparts(before, after):
        if before[old] == after[new]:
            places = np.arange(new.start, new.stop)
            starts[old] = places
            ends[old.start + 1 : old.stop + 1] = places + 1
        else:
            starts[old.start], ends[old.stop] = new.start, new.stop
    spans = spans_of([annotation])
    spans = spans.with_columns(start=starts[spans["start"]], end=ends[spans["end"]])
    return written(spans.filter(pl.col("start") >= 0, pl.col("end") > pl.col("start")))


def joined(annotations: Sequence[str | None], texts: Sequence[str], whole: str) -> str | None:
    """The annotation of a `whole` that was made of several texts, such as its pages."""
    if not any(annotations):
        return None
    spans = spans_of(annotations)
    offsets = np.cumsum([0, *(len(text) + len("\n\n") for text in texts)])
    spans = spans.with_columns(pl.col("start", "end") + offsets[spans["document"]])
    return moved(written(spans), "\n\n".join(texts), whole)


def _counterparts(before: str, after: str) -> Iterator[tuple[slice, slice]]:
    """Stretches of two texts that correspond: whole lines, or words in those that differ."""
    start = before.find(after)
    if start >= 0:
        yield slice(start, start + len(after)), slice(0, len(after))
        return
    old_lines, new_lines = before.splitlines(keepends=True), after.splitlines(keepends=True)
    for old, new in _aligned(old_lines, new_lines, 0, 0):
        if before[old] == after[new]:
            yield old, new
        else:
            old_words = _WORD_OR_MARK.findall(before[old])
            new_words = _WORD_OR_MARK.findall(after[new])
            yield from _aligned(old_words, new_words, old.start, new.start)


def _aligned(
    old: list[str], new: list[str], old_start: int, new_start: int
) -> Iterator[tuple[slice, slice]]:
    """The characters of pieces that are the same in both lists, or that replace one another."""
    old_at = list(itertools.accumulate(map(len, old), initial=old_start))
    new_at = list(itertools.accumulate(map(len, new), initial=new_start))
    for change, i, i_end, j, j_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if change == "replace" and i_end - i == j_end - j:
            for a, b in zip(range(i, i_end), range(j, j_end), strict=True):
                yield slice(old_at[a], old_at[a + 1]), slice(new_at[b], new_at[b + 1])
        elif change in ("equal", "replace"):
            yield slice(old_at[i], old_at[i_end]), slice(new_at[j], new_at[j_end])
