"""Text that very many documents hold, found again where errors hid it from the search for copies.

A masthead with a misread word near its edge is matched only in part, and one with two or three
not at all. What is left would give its words the same company in hundreds of documents. But the
copies that were found show which pairs of words belong to such text and to little else, and a
dense enough run of those pairs is one more copy.
"""

from functools import partial

import numpy as np
import polars as pl

from wordtide.corpus.copies.reading import TEXT_STEP, Shards
from wordtide.corpus.copies.rules import (
    LEAST_PAIR_USES,
    LONGEST_GAP,
    PAIR_RATE_RATIO,
    SHORTEST,
)
from wordtide.private_columns import FIRST_TOKEN, SHARD
from wordtide.runtime.notes_and_progress import progress

_PAIRS = pl.Schema({"pair": pl.Int64, "inside": pl.Int64, "passage": pl.Int64})


def boilerplate_runs(shards: Shards, texts: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """start, end and passage of each run, given those of the `known` copies, which are in order.

    Starts and ends are places, where `texts` are numbered as they stand.
    """
    parts = texts.with_row_index("text").sort(SHARD, FIRST_TOKEN).partition_by(SHARD)
    with shards.workers() as pool, progress("Finding misread copies", 3 * len(parts)) as advance:
        pairs = waiting = pl.DataFrame(schema=_PAIRS)
        for found in pool.map(partial(_pairs_inside, shards, known), parts):
            waiting = pl.concat([waiting, found])
            if len(waiting) > len(pairs):  # so that all are not summed again for each shard
                pairs, waiting = _summed(pairs, waiting), waiting.clear()
            advance(1)
        pairs = _summed(pairs, waiting).filter(pl.col("inside") >= LEAST_PAIR_USES)

        uses = np.zeros(len(pairs), np.int64)
        for _, rows in pool.map(partial(_uses, shards, pairs["pair"]), parts):
            uses += np.bincount(rows, minlength=len(pairs))
            advance(1)
        size_inside = int((known["end"] - known["start"]).sum())
        size_outside = int(texts["tokens"].sum()) - size_inside
        inside = pairs["inside"].to_numpy()
        outside = uses - inside
        is_telling = inside / size_inside > PAIR_RATE_RATIO * (outside + 1) / (size_outside + 1)
        pairs = pairs.filter(is_telling & (inside > outside))

        runs = []
        for found in pool.map(partial(_runs, shards, pairs), parts):
            runs.append(found)
            advance(1)
    return pl.concat(runs).sort("start")


def _summed(*pairs: pl.DataFrame) -> pl.DataFrame:
    return pl.concat(pairs).group_by("pair").agg(pl.col("inside").sum(), pl.col("passage").min())


def _pairs_at(tokens: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Each of those tokens and the next, as one number."""
    return tokens[at].astype(np.int64) << 32 | tokens[at + 1]


def _pairs_inside(shards: Shards, known: pl.DataFrame, part: pl.DataFrame) -> pl.DataFrame:
    """The pairs in one shard's known copies: how often each is there, and in which passage."""
    tokens = pl.col("tokens")
    offsets = part.select(pl.col("text").cast(pl.Int64), offset=tokens.cum_sum() - tokens)
    own = known.with_columns(text=pl.col("start") // TEXT_STEP).join(offsets, on="text")
    first = pl.col("offset") + pl.col("start") % TEXT_STEP
    places = own.select(
        "passage", at=pl.int_ranges(first, first + pl.col("end") - pl.col("start") - 1)
    )
    places = places.explode("at", empty_as_null=False)
    pairs = places.with_columns(pair=_pairs_at(shards.tokens(part), places["at"].to_numpy()))
    return (
        pairs.group_by("pair").agg(pl.len().alias("inside"), pl.col("passage").min()).cast(_PAIRS)
    )


def _uses(shards: Shards, pairs: pl.Series, part: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The places in one shard where any of the pairs begins, in order, and which pair it is."""
    tokens, ends = shards.tokens(part), part["tokens"].cum_sum().to_numpy()
    is_first, is_second = np.zeros((2, len(shards.vocabulary)), bool)
    is_first[pairs.to_numpy() >> 32] = True
    is_second[pairs.to_numpy() & 0xFFFFFFFF] = True
    at = np.flatnonzero(is_first.take(tokens[:-1]) & is_second.take(tokens[1:]))
    found = pl.DataFrame({"at": at, "pair": _pairs_at(tokens, at)})
    found = found.join(pairs.to_frame().with_row_index("row"), on="pair", maintain_order="left")
    at = found["at"].to_numpy()
    text = np.searchsorted(ends, at, "right")
    positions = at - (ends - part["tokens"].to_numpy())[text]
    places = part["text"].to_numpy().astype(np.int64)[text] * TEXT_STEP + positions
    is_in_one_text = at + 1 < ends[text]
    return places[is_in_one_text], found["row"].to_numpy()[is_in_one_text]


def _runs(shards: Shards, pairs: pl.DataFrame, part: pl.DataFrame) -> pl.DataFrame:
    places, rows = _uses(shards, pairs["pair"], part)
    table = pl.DataFrame({"start": places, "passage": pairs["passage"].gather(rows)})
    step = pl.col("start").diff().abs().fill_null(TEXT_STEP)
    is_new = step > 2 + LONGEST_GAP
    runs = (
        table.with_columns(words=step.clip(upper_bound=2))
        .group_by(run=is_new.cum_sum())
        .agg(
            pl.col("start", "passage").min(),
            end=pl.col("start").max() + 2,
            words=pl.col("words").sum(),
        )
    )
    return runs.filter(pl.col("words") >= SHORTEST).select("start", "end", "passage")
