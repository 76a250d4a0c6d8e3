"""Tokens with their lemmas and parts of speech, from stand-off annotation or from simplemma."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from wordtide.corpus.tokenizing.tokenizer import LOWER, Tokenizer, Tokens
from wordtide.sources.annotation import CELLS, NEXT_PART, spans_of

_AS_GIVEN = ["spelling", *CELLS, "part"]
_AS_STORED = ["word", *CELLS, "part"]


def encode(
    tokenizer: Tokenizer,
    blocks: pl.Series,
    annotations: Sequence[str | None],
    document_offsets: np.ndarray,
) -> Tokens:
    """The tokens of some documents' blocks, with `analyses` if anything gives them.

    An annotated span is a token, or one for each part of a contraction. The tokenizer finds only
    the words that no span touches.
    """
    if not tokenizer.keeps_annotation or not (tokenizer.lemmatize or any(annotations)):
        return tokenizer.encode(blocks)
    found = replace(tokenizer, lemmatize=None).encode(blocks)
    spans = spans_of(annotations)
    spans = spans.select(pl.col("start", "end") + document_offsets[spans["document"]], *CELLS)
    table = pl.concat([spans, _untouched(found, spans)], how="diagonal_relaxed").sort("start")
    # Text that is set aside has become spaces, so its spans hold no word.
    table = table.with_columns(spelling=cut_out(blocks.str.join().item(), table).str.strip_chars())
    is_word = r"[\p{L}\p{N}]" if tokenizer.tokenized else r"\p{L}"
    table = _with_parts(table.filter(pl.col("spelling").str.contains(is_word)))

    given = table.select(_AS_GIVEN).unique(maintain_order=True)
    stored = _normalized(given, tokenizer)
    rows = stored.unique().sort(_AS_STORED)
    ids = _row_numbers(stored, rows)[_row_numbers(table, given)]
    starts, ends = (table[name].to_numpy().astype(np.int32) for name in ("start", "end"))
    same_start = found.before(starts)
    has_case = (np.append(found.starts, -1)[same_start] == starts) & (table["part"] == 0).to_numpy()
    case = np.where(has_case, np.append(found.case, LOWER)[same_start], LOWER).astype(np.uint8)
    return Tokens(rows["word"], ids, case, starts, ends, analyses=rows.drop("word"))


def cut_out(text: str, spans: pl.DataFrame) -> pl.Series:
    """What stands from each `start` to its `end`. The spans are in order, and do not overlap."""
    characters = np.frombuffer(text.encode("utf-32-le"), "<u4")
    bounds = spans.select("start", "end").to_numpy().ravel()
    divided = np.insert(characters, bounds, 0).tobytes().decode("utf-32-le")
    return pl.Series([divided]).str.split("\0")[0].gather_every(2, offset=1)


def _untouched(tokens: Tokens, spans: pl.DataFrame) -> pl.DataFrame:
    """The start and end of each token that shares no character with a span."""
    next_span = np.searchsorted(spans["end"].to_numpy(), tokens.starts, "right")
    next_start = np.append(spans["start"].to_numpy(), np.iinfo(np.int32).max)[next_span]
    table = pl.DataFrame({"start": tokens.starts, "end": tokens.ends})
    return table.filter(tokens.ends <= next_start)


def _with_parts(table: pl.DataFrame) -> pl.DataFrame:
    """A row for each part of a contraction. They are numbered from 0, in `part`."""
    further = pl.max_horizontal(pl.col(CELLS).str.count_matches(NEXT_PART, literal=True))
    parts = pl.int_ranges(further.fill_null(0) + 1, dtype=pl.UInt32)
    return table.with_columns(part=parts).explode("part", empty_as_null=False)


def _normalized(given: pl.DataFrame, tokenizer: Tokenizer) -> pl.DataFrame:
    """The vocabulary's row for each distinct token. Only later parts keep their number."""
    cells = pl.col(CELLS).str.split(NEXT_PART).list.get(pl.col("part"), null_on_oob=True)
    table = given.with_columns(cells.str.strip_chars().replace(["", "_"], None))
    # A space would make a word look like a phrase. One beside a line's end is within a broken word.
    spelling = pl.col("spelling")
    is_broken = spelling.str.contains("\n", literal=True)
    table = table.with_columns(
        spelling=pl.when(is_broken).then(spelling).otherwise(spelling.str.replace_all(r"\s+", "_")),
        lemma=pl.col("lemma").str.replace_all(r"\s+", "_"),
    )
    as_written = replace(tokenizer, lemmatize=None)
    lemmas = as_written.normalize(table["lemma"].fill_null("")).replace("", None)
    if tokenizer.lemmatize:
        is_missing = lemmas.is_null() & (table["part"] == 0)
        lemmas = tokenizer.normalize(table["spelling"]).zip_with(is_missing, lemmas)
    return table.select(
        word=as_written.normalize(table["spelling"]),
        lemma=lemmas,
        pos="pos",
        tag="tag",
        part=pl.col("part").replace(0, None),
    )


def _row_numbers(table: pl.DataFrame, distinct: pl.DataFrame) -> np.ndarray:
    """For each row of a table, the row of `distinct` that agrees with it."""
    numbered = distinct.with_row_index()
    columns = distinct.columns
    found = table.join(numbered, on=columns, how="left", nulls_equal=True, maintain_order="left")
    return found["index"].to_numpy()
