"""The spans of text that several documents hold: which passage each is, and whether it counts."""

import numpy as np
import polars as pl

from wordtide.corpus.copies.boilerplate import boilerplate_runs
from wordtide.corpus.copies.matching import find_matches
from wordtide.corpus.copies.reading import TEXT_STEP, Shards
from wordtide.corpus.copies.rules import SHORTEST, VERY_MANY
from wordtide.private_columns import DAY, DIGEST, FIRST_TOKEN, ROW, SHARD, SOURCE_ROW

SPANS = pl.Schema(
    {
        ROW: pl.UInt32,
        "start": pl.Int64,  # its first token's position in the document
        "end": pl.Int64,  # that of the token after its last
        "passage": pl.Int64,  # the same for all the copies of a passage, and for their original
        "documents": pl.Int64,  # the most that hold any part of that passage
        SOURCE_ROW: pl.UInt32,  # the earliest of those
        "counts": pl.Boolean,  # only an original does, and none that very many documents hold
    }
)
_DATED_PLACES = ["year", DAY, "tokens", DIGEST, ROW, SHARD, FIRST_TOKEN]


def copied_spans(shards: Shards, documents: pl.DataFrame) -> pl.DataFrame:
    """A table of SPANS, in the order of the corpus. They never overlap."""
    return shards.store.cached_table(_spans, shards, documents.select(_DATED_PLACES))


def uncounted_spans(shards: Shards, spans: pl.DataFrame, documents: pl.DataFrame) -> pl.DataFrame:
    """ROW, start and end of what does not count, if only some of the `documents` are read.

    Where the original is not among them, the earliest copy that is takes its place.
    """
    is_read = documents[ROW].implode()
    spans = spans.filter(pl.col(ROW).is_in(is_read))
    is_common = pl.col("documents") >= VERY_MANY
    if spans.filter(~is_common)[SOURCE_ROW].is_in(is_read).all():
        return _merged(spans.filter(~pl.col("counts")), ROW)
    texts = _earliest_first(documents).join(
        _merged(spans, ROW), on=ROW, maintain_order="left_right"
    )
    texts = texts.with_columns(
        pl.col(FIRST_TOKEN) + pl.col("start"), tokens=pl.col("end") - pl.col("start")
    )
    copies = shards.store.cached_table(_copies_among, shards, texts)
    return _merged(pl.concat([copies, spans.filter(is_common).select(copies.columns)]), ROW)


def _earliest_first(documents: pl.DataFrame) -> pl.DataFrame:
    """Of one date the longest comes first, so that a whole text counts and not its excerpt.

    Ids may follow the order of reading, so they decide only between identical texts.
    """
    ordered = documents.select(_DATED_PLACES).sort(
        "year", DAY, -pl.col("tokens"), DIGEST, ROW, nulls_last=True
    )
    return ordered.drop("year", DAY)


def _copies_among(shards: Shards, texts: pl.DataFrame) -> pl.DataFrame:
    """ROW, start and end of the copies among some parts of documents."""
    matches = find_matches(shards, texts)
    rows, offsets = (texts[name].gather(matches["text"]) for name in (ROW, "start"))
    copies = pl.DataFrame([rows, offsets + matches["start"]])
    copies = copies.with_columns(end=offsets + matches["end"])
    return copies.filter(rows != texts[ROW].gather(matches["source"]))


def _spans(shards: Shards, documents: pl.DataFrame) -> pl.DataFrame:
    texts = _earliest_first(documents)
    matches = find_matches(shards, texts).select(
        "text",
        "source",
        start=pl.col("text") * TEXT_STEP + pl.col("start"),
        end=pl.col("text") * TEXT_STEP + pl.col("end"),
        source_start=pl.col("source") * TEXT_STEP + pl.col("source_start"),
        source_end=pl.col("source") * TEXT_STEP + pl.col("source_end"),
    )
    is_own = pl.col("text") == pl.col("source")
    passages = _passages(matches.filter(~is_own))
    if passages.is_empty():
        return pl.DataFrame(schema=SPANS)

    middles = (matches["source_start"] + matches["source_end"]) // 2
    found = passages[(passages["start"].search_sorted(middles, "right").cast(int) - 1).clip(0)]
    is_common = middles.is_between(found["start"], found["end"], "left")
    is_common &= found["documents"] >= VERY_MANY
    copies = matches.with_columns(found["passage"], found["documents"], counts=False)
    copies = copies.filter(~is_own | is_common)

    # Matches run on for a word or two by chance, and those fringes are no passages.
    originals = passages.filter(
        (pl.col("end") - pl.col("start") >= SHORTEST)
        | (pl.col("documents") >= VERY_MANY)
        | pl.col("passage").is_in(copies["passage"].implode())
    ).with_columns(source=pl.col("start") // TEXT_STEP, counts=pl.col("documents") < VERY_MANY)
    spans = pl.concat([_outside(originals, copies), copies.select(originals.columns)])
    spans = _with_misread(shards, texts, spans.sort("start"))
    spans = spans.with_columns(
        texts[ROW].gather(spans["start"] // TEXT_STEP),
        texts[ROW].gather(spans["source"]).alias(SOURCE_ROW),
        pl.col("start", "end") % TEXT_STEP,
    )
    return spans.select(SPANS.names()).cast(SPANS).sort(ROW, "start")


def _with_misread(shards: Shards, texts: pl.DataFrame, spans: pl.DataFrame) -> pl.DataFrame:
    """Add the further copies of what very many documents hold. They displace any other span."""
    is_common = pl.col("documents") >= VERY_MANY
    known = spans.filter(is_common)
    if known.is_empty():
        return spans
    runs = _outside(boilerplate_runs(shards, texts, known), known)
    passages = known.group_by("passage").agg(pl.col("documents", "source", "counts").min())
    more = runs.join(passages, on="passage").select(spans.columns)
    return pl.concat([known, more, _outside(spans.filter(~is_common), runs)])


def _passages(matches: pl.DataFrame) -> pl.DataFrame:
    """The unbroken stretches that were copied, cut where very many begin or cease to hold them."""
    held = _merged(matches.select("text", start="source_start", end="source_end"), "text")
    steps = pl.concat([held.select("start", step=1), held.select(start="end", step=-1)])
    pieces = steps.group_by("start").agg(pl.col("step").sum()).sort("start")
    pieces = pieces.select(
        "start", end=pl.col("start").shift(-1), documents=1 + pl.col("step").cum_sum()
    )
    kind = pl.struct(shared=pl.col("documents") > 1, common=pl.col("documents") >= VERY_MANY)
    passages = pieces.group_by(passage=kind.rle_id()).agg(
        pl.col("start").min(), pl.col("end").max(), pl.col("documents").max()
    )
    shared = passages.filter(pl.col("documents") > 1).sort("start")
    return shared.with_columns(pl.col("passage").rank("dense").cast(pl.Int64) - 1)


def _merged(spans: pl.DataFrame, owner: str) -> pl.DataFrame:
    """Each owner's spans in order, with those that touch or overlap made one."""
    spans = spans.sort(owner, "start")
    reached = pl.col("end").cum_max().shift().over(owner)
    number = (pl.col("start") > reached).fill_null(True).cum_sum()
    merged = spans.group_by(number.alias("number"), maintain_order=True)
    return merged.agg(pl.col(owner, "start").first(), pl.col("end").max()).drop("number")


def _outside(spans: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """What is left of some spans without the others. Each table is in order, with no overlap."""
    edges = np.unique(
        np.concatenate([x[edge] for x in (spans, others) for edge in ("start", "end")])
    )

    def holders(table: pl.DataFrame) -> np.ndarray:
        """For each piece between two edges, the row of the table that holds it, or -1."""
        started = np.searchsorted(table["start"], edges[:-1], "right")
        ended = np.searchsorted(table["end"], edges[:-1], "right")
        return np.where(started > ended, ended, -1)

    rows = holders(spans)
    is_left = (rows >= 0) & (holders(others) < 0)
    return spans[rows[is_left]].with_columns(start=edges[:-1][is_left], end=edges[1:][is_left])
