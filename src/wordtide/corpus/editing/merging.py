"""Joining documents that were just read to a study's: some are known, and ids may clash."""

import itertools
from collections.abc import Iterator

import polars as pl

from wordtide.corpus.columns.selection import public
from wordtide.corpus.corpus import PLACE
from wordtide.dates.years import ESTIMATE
from wordtide.private_columns import (
    DAY,
    DIGEST,
    IS_NEW_TEXT,
    KNOWN_AS,
    ORIGIN,
    OWN_ID,
    SKIPPED_PARTS,
)
from wordtide.runtime.wording import counted
from wordtide.sources import ProblemLog

_BEST_DATES_FIRST = ["metadata", "pattern", ESTIMATE, "header", "path"]
_NEEDS_PREFIX = "_needs_prefix"  # a column
_IDENTITY = ["source", OWN_ID, DIGEST, "year", "author"]


class Recogniser:
    """Finds the documents that the study has read before.

    One is known if it has the same id in the source at the same path. A source may move, and a
    data frame has no path, so it is also known if it agrees with a document in all of _IDENTITY.
    """

    def __init__(self, before: pl.DataFrame) -> None:
        rows = before.select(ORIGIN, OWN_ID, "id", DIGEST).drop_nulls().iter_rows()
        self._by_path = {(origin, own_id): (id_, digest) for origin, own_id, id_, digest in rows}
        identities = before.select(_IDENTITY).iter_rows()
        self._by_identity = dict(zip(identities, before["id"], strict=True))
        self._just_read: set[tuple[str, str]] = set()

    def mark(self, batch: pl.DataFrame) -> pl.DataFrame:
        """The batch with KNOWN_AS and IS_NEW_TEXT. A source that was named twice counts once."""
        known_as, is_new_text, is_first = [], [], []
        rows = batch.select(ORIGIN, OWN_ID, DIGEST).iter_rows()
        identities = batch.select(_IDENTITY).iter_rows()
        for (origin, own_id, digest), identity in zip(rows, identities, strict=True):
            if (origin, own_id) in self._by_path:
                id_, stored_digest = self._by_path[origin, own_id]
                is_new_text.append(digest != stored_digest)
            else:
                id_ = self._by_identity.get(identity)
                is_new_text.append(id_ is None)
            known_as.append(id_)
            is_first.append((origin, own_id) not in self._just_read)
            if origin:
                self._just_read.add((origin, own_id))
        marked = batch.with_columns(
            pl.Series(KNOWN_AS, known_as, pl.String),
            pl.Series(IS_NEW_TEXT, is_new_text, pl.Boolean),
        )
        return marked.filter(pl.Series(is_first, dtype=pl.Boolean))


def merge(before: pl.DataFrame, incoming: pl.DataFrame, problems: ProblemLog) -> pl.DataFrame:
    """The study's documents once `incoming` has joined them."""
    new = incoming.filter(pl.col(KNOWN_AS).is_null())
    known = incoming.drop_nulls(KNOWN_AS).with_columns(id=KNOWN_AS)
    known = known.sort(IS_NEW_TEXT, descending=True).unique("id", keep="first")
    for id_ in known.filter(IS_NEW_TEXT)["id"].sort():
        problems.record("replaced", id_, "Its text has changed; the new text is used.")
    parts = [
        before.join(known, on="id", how="anti"),
        _updated(before.join(known, on="id", how="semi"), known),
        _with_unique_ids(new, before),
    ]
    return pl.concat(parts, how="diagonal_relaxed").drop(KNOWN_AS, IS_NEW_TEXT)


def _updated(old: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """The better dated description of each document, else the newer, with its gaps filled."""
    both = pl.concat([known, old], how="diagonal_relaxed")
    ranks = {source: rank for rank, source in enumerate(_BEST_DATES_FIRST)}
    rank = pl.col("date_source").replace_strict(ranks, default=len(ranks))
    of_text = [ORIGIN, DIGEST, *PLACE]  # These are always the newer ones.
    of_text += [name for name in both.columns if name == SKIPPED_PARTS]
    first = pl.all().first(ignore_nulls=True)
    descriptions = both.drop(of_text).sort(rank, maintain_order=True).group_by("id").agg(first)
    texts = both.select("id", *of_text).group_by("id").agg(first)
    return descriptions.join(texts, on="id")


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


def gone_from_sources(before: pl.DataFrame, incoming: pl.DataFrame) -> pl.Series:
    """The ids of documents whose source was read again, and did not give them."""
    read_again = before.join(incoming, on=ORIGIN, how="semi", maintain_order="left")
    return read_again["id"].filter(~read_again["id"].is_in(incoming[KNOWN_AS].implode()))


def outcome(before: pl.DataFrame, after: pl.DataFrame, read_again: int) -> str:
    """What an `add` did to the study, as a sentence."""
    before = pl.concat([after.clear(), before], how="diagonal_relaxed")

    def agreeing_in(*columns: str) -> int:
        return len(after.join(before, on=columns, how="semi", nulls_equal=True))

    kept = agreeing_in("id")
    same_text = agreeing_in("id", DIGEST)
    unchanged = agreeing_in(DIGEST, DAY, *public(after))
    changes = {
        "added": len(after) - kept,
        "replaced": kept - same_text,
        "updated the columns of": same_text - unchanged,
        "dropped": len(before) - kept,
    }
    done = ", ".join(f"{verb} {counted(n, 'document')}" for verb, n in changes.items() if n)
    there = f"; {read_again:,} had been read before" if read_again else ""
    return f"{done.capitalize() or 'Nothing changed'}{there}."
