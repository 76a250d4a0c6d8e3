"""Joining documents that were just read to a study's: some are known, and ids may clash."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from wordtide.corpus.columns.selection import public
from wordtide.corpus.stored_documents import PLACE
from wordtide.dates.years import ESTIMATE
from wordtide.private_columns import (
    ANNOTATION_DIGEST,
    DAY,
    DIGEST,
    IS_NEW_TEXT,
    KNOWN_AS,
    LIKENESS,
    ORIGIN,
    OWN_ID,
    RESEMBLES,
    SKIPPED_PARTS,
    TAGGER,
)
from wordtide.runtime.wording import counted
from wordtide.sources import ProblemLog

_BEST_DATES_FIRST = ["metadata", "pattern", ESTIMATE, "header", "path"]
_NEEDS_PREFIX = "_needs_prefix"  # a column


def merge(before: pl.DataFrame, incoming: pl.DataFrame, problems: ProblemLog) -> pl.DataFrame:
    """The study's documents once `incoming` has joined them."""
    divided = divided_by(incoming)
    new = incoming.filter(pl.col(KNOWN_AS).is_null())
    known = incoming.drop_nulls(KNOWN_AS).with_columns(id=KNOWN_AS)
    known = known.sort(IS_NEW_TEXT, descending=True).unique("id", keep="first")
    for id_ in known.join(before, on=["id", DIGEST], how="anti")["id"].sort():
        problems.record("replaced", id_, "Its text has changed; the new text is used.")
    parts = [
        before.join(known, on="id", how="anti").filter(~pl.col("id").is_in(divided.implode())),
        _updated(before.join(known, on="id", how="semi"), known),
        _with_unique_ids(new, before),
    ]
    return pl.concat(parts, how="diagonal_relaxed").drop(KNOWN_AS, IS_NEW_TEXT, RESEMBLES, LIKENESS)


def divided_by(incoming: pl.DataFrame) -> pl.Series:
    """The ids of the study's documents whose parts are to take their place."""
    return incoming.filter(pl.col(LIKENESS) == "part")[RESEMBLES].unique().sort()


def _updated(old: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """The better dated description of each document, else the newer, with its gaps filled."""
    # A new text has its own annotation, or none.
    annotation = [name for name in (ANNOTATION_DIGEST, TAGGER) if name in old.columns]
    stays = ~pl.col("id").is_in(known.filter(IS_NEW_TEXT)["id"].implode())
    old = old.with_columns(pl.when(stays).then(name).alias(name) for name in annotation)
    both = pl.concat([_what_it_adds(known, old), old], how="diagonal_relaxed")
    ranks = {source: rank for rank, source in enumerate(_BEST_DATES_FIRST)}
    rank = pl.col("date_source").replace_strict(ranks, default=len(ranks))
    of_text = [ORIGIN, DIGEST, *PLACE]  # These are always the newer ones.
    of_text += [name for name in both.columns if name in (SKIPPED_PARTS, ANNOTATION_DIGEST, TAGGER)]
    first = pl.all().first(ignore_nulls=True)
    descriptions = both.drop(of_text).sort(rank, maintain_order=True).group_by("id").agg(first)
    texts = both.select("id", *of_text).group_by("id").agg(first)
    return descriptions.join(texts, on="id")


def _what_it_adds(known: pl.DataFrame, old: pl.DataFrame) -> pl.DataFrame:
    """A new reading, without what says only how its file was packed or named this time."""
    stored = known.select("id").join(old, on="id", how="left", maintain_order="left")
    has_its_path = pl.col(OWN_ID) == stored[OWN_ID]
    name = pl.col(OWN_ID).str.extract("([^/]*)$")
    titled_by_name = name.str.starts_with(pl.col("title") + ".") & stored["title"].is_not_null()
    return known.drop("source").with_columns(
        *(pl.when(has_its_path).then(column) for column in (ORIGIN, OWN_ID, "folder")),
        title=pl.when(~titled_by_name).then("title"),
    )


def _with_unique_ids(new: pl.DataFrame, before: pl.DataFrame) -> pl.DataFrame:
    """Where sources would share an id, all of each one's new ids get its name in front."""
    id_is_shared = pl.col("id").is_duplicated() | pl.col("id").is_in(before[OWN_ID].implode())
    prefixed_before = before.filter(pl.col("id") != pl.col(OWN_ID))[ORIGIN].implode()
    clashes = id_is_shared | pl.col(ORIGIN).is_in(prefixed_before).fill_null(False)
    new = new.with_columns(clashes.alias(_NEEDS_PREFIX))
    new = new.with_columns(pl.col(_NEEDS_PREFIX).any().over("source", ORIGIN))
    new = new.sort(_NEEDS_PREFIX, "source", ORIGIN, DIGEST)
    taken, ids = set(before["id"]), []
    for own_id, source, needs_prefix in new.select("id", "source", _NEEDS_PREFIX).iter_rows():
        id_ = next(id_ for id_ in _possible_ids(own_id, source, needs_prefix) if id_ not in taken)
        ids.append(id_)
        taken.add(id_)
    return new.drop(_NEEDS_PREFIX).with_columns(id=pl.Series(ids, dtype=pl.String))


def _possible_ids(own_id: str, source: str, needs_prefix: bool) -> Iterator[str]:
    if not needs_prefix:
        yield own_id
    yield f"{source}/{own_id}"
    for n in itertools.count(2):
        yield f"{source}-{n}/{own_id}"


def superseded(before: pl.DataFrame, incoming: pl.DataFrame, problems: ProblemLog) -> pl.Series:
    """The ids of pages and parts that their source now gives as a whole, or in another format."""
    own_ids = incoming.select(ORIGIN, OWN_ID)
    unread = before.join(own_ids, on=own_ids.columns, how="anti").select("id", ORIGIN, OWN_ID)
    pages = pl.DataFrame(list(problems.superseded), own_ids.schema, orient="row")
    wholes = unread.with_columns(pl.col(OWN_ID).str.extract("^(.+):[^:]+$"))
    found = [
        unread.join(pages, on=own_ids.columns, how="semi"),
        wholes.join(own_ids, on=own_ids.columns, how="semi"),
    ]
    ids = pl.concat(found)["id"].sort()
    return ids.filter(~ids.is_in(incoming[KNOWN_AS].drop_nulls().implode()))


def gone_from_sources(before: pl.DataFrame, incoming: pl.DataFrame) -> pl.Series:
    """The ids of documents whose source was read again, and did not give them."""
    read_again = before.join(incoming, on=ORIGIN, how="semi", maintain_order="left")
    return read_again["id"].filter(~read_again["id"].is_in(incoming[KNOWN_AS].implode()))


@dataclass(frozen=True)
class Changes:
    """How many documents an `add` changes in each way."""

    added: int
    replaced: int
    updated: int  # in their columns alone
    dropped: int
    tagged: int = 0  # whose words have other lemmas or parts of speech


def changes(before: pl.DataFrame, after: pl.DataFrame) -> Changes:
    before = pl.concat([after.clear(), before], how="diagonal_relaxed")

    def agreeing_in(*columns: str) -> int:
        return len(after.join(before, on=columns, how="semi", nulls_equal=True))

    kept = agreeing_in("id")
    same_text = agreeing_in("id", DIGEST)
    unchanged = agreeing_in(DIGEST, DAY, *public(after))
    annotation = [name for name in after.columns if name == ANNOTATION_DIGEST]
    return Changes(
        added=len(after) - kept,
        replaced=kept - same_text,
        updated=same_text - unchanged,
        dropped=len(before) - kept,
        tagged=same_text - agreeing_in("id", DIGEST, *annotation),
    )


def outcome(changed: Changes, read_again: int) -> str:
    """What an `add` did to the study, as a sentence."""
    counts = {
        "added": changed.added,
        "replaced": changed.replaced,
        "annotated the words of": changed.tagged,
        "updated the columns of": changed.updated,
        "dropped": changed.dropped,
    }
    done = ", ".join(f"{verb} {counted(n, 'document')}" for verb, n in counts.items() if n)
    there = f"; {read_again:,} had been read before" if read_again else ""
    return f"{done.capitalize() or 'Nothing changed'}{there}."
