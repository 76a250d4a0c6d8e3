"""Which documents are the same: those read before, copies of one text, and clashing ids."""

import hashlib
import itertools

import polars as pl

from wordtide.corpus.columns.selection import natural, public
from wordtide.corpus.corpus import PLACE
from wordtide.dates.years import ESTIMATE
from wordtide.runtime.wording import counted
from wordtide.sources import Account

_BEST_DATES_FIRST = ["metadata", "pattern", ESTIMATE, "header", "path"]
_NO_TEXT = hashlib.sha256().hexdigest()[:32]  # Deleted posts are no copies of each other.
_LIKENESS = ["source", "_own_id", "_digest", "year", "author"]


class Recogniser:
    """Marks the documents of each batch that the study has read before.

    One is known if it has the same id in the source at the same path or, since a source may move
    and a data frame has no path, if it is alike in everything. `_known` is then its id in the
    study, and `_fresh` says whether its text is new.
    """

    def __init__(self, before: pl.DataFrame) -> None:
        rows = before.select("_origin", "_own_id", "id", "_digest").drop_nulls().iter_rows()
        self.by_path = {(origin, own): (id_, digest) for origin, own, id_, digest in rows}
        self.by_likeness = dict(
            zip(before.select(_LIKENESS).iter_rows(), before["id"], strict=True)
        )
        self.met: set[tuple[str, str]] = set()

    def __call__(self, batch: pl.DataFrame) -> pl.DataFrame:
        marks = []
        for origin, *likeness in batch.select("_origin", *_LIKENESS).iter_rows():
            _, own, digest, *_ = likeness
            alike = self.by_likeness.get(tuple(likeness))
            known, stored = self.by_path.get((origin, own), (alike, alike and digest))
            marks.append((known, stored != digest, (origin, own) in self.met))
            if origin:
                self.met.add((origin, own))
        schema = {"_known": pl.String, "_fresh": pl.Boolean, "_again": pl.Boolean}
        marked = batch.hstack(pl.DataFrame(marks, schema, orient="row"))
        return marked.filter(~pl.col("_again")).drop("_again")  # one source named twice


def merge(before: pl.DataFrame, incoming: pl.DataFrame, account: Account) -> pl.DataFrame:
    """The study's documents once `incoming` has joined them."""
    new = incoming.filter(pl.col("_known").is_null())
    known = incoming.drop_nulls("_known").with_columns(id="_known")
    known = known.sort("_fresh", descending=True).unique("id", keep="first")
    for id_ in known.filter("_fresh")["id"].sort():
        account.record("replaced", id_, "Its text has changed; the new text is used.")
    old = before.join(known, on="id", how="semi")
    parts = [before.join(known, on="id", how="anti"), _updated(old, known), _named(new, before)]
    return pl.concat(parts, how="diagonal_relaxed").drop("_known", "_fresh", "_unsplit")


def outcome(before: pl.DataFrame, after: pl.DataFrame, read_again: int) -> str:
    """What an `add` did to the study, as a sentence."""
    before = pl.concat([after.clear(), before], how="diagonal_relaxed")
    kept, same_text, same = (
        len(after.join(before, on=columns, how="semi", nulls_equal=True))
        for columns in (["id"], ["id", "_digest"], ["_digest", "_when", *public(after)])
    )
    changes = {
        "added": len(after) - kept,
        "replaced": kept - same_text,
        "updated the columns of": same_text - same,
        "dropped": len(before) - kept,
    }
    done = ", ".join(f"{verb} {counted(n, 'document')}" for verb, n in changes.items() if n)
    there = f"; {read_again:,} had been read before" if read_again else ""
    return f"{done.capitalize() or 'Nothing changed'}{there}."


def _updated(old: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """The better dated description of each document, else the newer, with its gaps filled."""
    both = pl.concat([known, old], how="diagonal_relaxed")
    trust = pl.col("date_source").replace_strict(_BEST_DATES_FIRST, range(5), default=5)
    place = ["_origin", "_digest", *PLACE]
    described = both.drop(place).sort(trust, maintain_order=True)
    first = pl.all().first(ignore_nulls=True)
    newest = both.select("id", *place).group_by("id").agg(first)
    return described.group_by("id").agg(first).join(newest, on="id")


def _named(new: pl.DataFrame, before: pl.DataFrame) -> pl.DataFrame:
    """Where sources would share an id, all of each one's new ids get its name in front."""
    source = ["source", "_origin"]
    clash = pl.col("id").is_duplicated() | pl.col("id").is_in(before["_own_id"].implode())
    prefixed = before.filter(pl.col("id") != pl.col("_own_id"))["_origin"].implode()
    new = new.with_columns(_clash=clash | pl.col("_origin").is_in(prefixed).fill_null(False))
    new = new.sort(pl.col("_clash").any().over(source), *source, "_digest")
    taken, ids = set(before["id"]), []
    for id_, name, clashes in new.select(
        "id", "source", pl.col("_clash").any().over(source)
    ).iter_rows():
        numbered = (f"{name}-{n}/{id_}" for n in itertools.count(2))
        choices = itertools.chain([] if clashes else [id_], [f"{name}/{id_}"], numbered)
        ids.append(next(choice for choice in choices if choice not in taken))
        taken.add(ids[-1])
    return new.drop("_clash").with_columns(id=pl.Series(ids, dtype=pl.String))


def gone(before: pl.DataFrame, incoming: pl.DataFrame) -> pl.Series:
    """The ids of documents whose source was read again, and did not give them."""
    read_again = before.join(incoming, on="_origin", how="semi", maintain_order="left")
    return read_again["id"].filter(~read_again["id"].is_in(incoming["_known"].implode()))


def copies(documents: pl.DataFrame, stale: pl.Series, account: Account, drop: bool) -> pl.DataFrame:
    """Report documents that repeat another's text and, if asked, keep only the earliest.

    One of the `stale` ids gives way to any other.
    """
    last = pl.col("id").is_in(stale.implode())
    ordered = documents.sort(last, "year", natural("id"), "id", nulls_last=True)
    original = pl.col("id").first().over("_digest")
    if "ebook" in ordered.columns:  # two files of one e-book seldom agree to the letter
        again = (original == pl.col("id")) & pl.col("ebook").is_not_null()
        original = pl.when(again).then(pl.col("id").first().over("ebook")).otherwise(original)
    marked = ordered.select("id", original=original)
    is_copy = (marked["id"] != marked["original"]) & (ordered["_digest"] != _NO_TEXT)
    outcome = "It was dropped." if drop else "Both are kept; --drop-duplicates keeps one."
    for id_, first in marked.filter(is_copy).iter_rows():
        account.record("duplicate", id_, f'It is the same text as "{first}". {outcome}')
    return ordered.filter(~is_copy) if drop else ordered
