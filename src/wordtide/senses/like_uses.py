"""For a term with no labels: groups of like uses, slice by slice."""

import numpy as np
import polars as pl

from wordtide.argument_types import Where
from wordtide.corpus.search.quoting import with_sources
from wordtide.corpus.search.terms import Term
from wordtide.corpus.search.uses import shuffled, windows
from wordtide.embed.encoder.use_vectors import UseEncoder
from wordtide.runtime.errors import NotFoundError
from wordtide.runtime.messages import Command, Message, Option
from wordtide.runtime.notes_and_progress import note, progress
from wordtide.runtime.wording import counted
from wordtide.senses.clusters import cluster, name_senses, typicality

_SENSE_USES = 400  # in all the slices together, if each still gets _LEAST_IN_SLICE
_LEAST_IN_SLICE = 40
_NAMING_REACH, _TOO_COMMON = 8, 200


def like_uses(encoder: UseEncoder, term: Term, where: Where, seed: int) -> pl.DataFrame:
    """Each group's share of each slice's sampled uses, with its most typical passage there."""
    corpus, word = encoder.corpus, term.name
    labels: list[str | None] = [*corpus.usable_slices] or [None]
    each = int(np.clip(_SENSE_USES // len(labels), _LEAST_IN_SLICE, _SENSE_USES))
    drawn = (shuffled(corpus, term.uses(corpus.counted(x, where)), seed).head(each) for x in labels)
    samples = list(filter(len, drawn))
    if not samples:
        raise NotFoundError(
            f'"{word}" occurs in no slice.',
            advice=Message("Try ", corpus.slice_errors.widen(), "."),
            about="slices",
        )
    uses = pl.concat(samples)
    with progress("Encoding uses", len(uses)) as advance:
        vectors = np.concatenate([encoder.encode(sample, advance) for sample in samples])
    found = cluster(vectors, seed, encoder.lens)
    note(
        f"{counted(found.max() + 1, 'group')} of like uses among {len(uses):,}, up to {each} a "
        "slice, drawn evenly from the authors. They need not be senses.",
        Message(
            "To measure senses, label a sample: ",
            Command("wordtide label", corpus.store.name, "TERM", Option("sample", 60)),
        ),
    )

    ids = windows(corpus, uses, _NAMING_REACH)
    around = corpus.words.gather(pl.Series(ids.ravel()).replace(-1, None)).reshape(ids.shape)
    commonest = np.argsort(-corpus.counts(corpus.kept))[: min(_TOO_COMMON, len(corpus.words) // 10)]
    names = name_senses(
        around.arr.to_list(), found, corpus.words.gather([*term.members, *commonest]).to_list()
    )
    named = pl.DataFrame(
        {"word": word, "sense": range(1, len(names) + 1), "label": map(", ".join, names)}
    )
    passages = with_sources(corpus, uses, 100).with_columns(
        sense=found + 1, typicality=typicality(vectors, found)
    )
    if labels == [None]:
        passages = passages.with_columns(slice=pl.lit(None, pl.String))
    best = pl.col("id", "left", "match", "right", "offset").sort_by("typicality").last()
    cells = passages.group_by("sense", "slice").agg(pl.len().alias("uses"), best)
    grid = named.join(
        passages.select("slice").unique(maintain_order=True),
        how="cross",
        maintain_order="left_right",
    )
    table = grid.join(
        cells, on=["sense", "slice"], how="left", nulls_equal=True, maintain_order="left"
    )
    table = table.with_columns(pl.col("uses").fill_null(0).cast(pl.Int64))
    return table.insert_column(
        5, (pl.col("uses") / pl.col("uses").sum().over("slice")).alias("share")
    )
