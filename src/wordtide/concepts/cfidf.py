"""CF-IDF: cf = hits / tokens, idf = ln(N / (1 + documents with a hit))."""

from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np
import polars as pl

from wordtide.argument_types import Where
from wordtide.compare.intervals import ratio_interval
from wordtide.compare.units import ENOUGH_UNITS, with_units
from wordtide.concepts.lexicon import Lexicon
from wordtide.corpus.columns.selection import column, natural
from wordtide.corpus.copies.stretches import counted_before
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search.terms import senses_among
from wordtide.output.result import Result
from wordtide.private_columns import NAMED_AUTHOR, ROW, UNIT
from wordtide.runtime.errors import WordtideError, choice
from wordtide.runtime.messages import Command, Message, Option
from wordtide.runtime.notes_and_progress import note, warn
from wordtide.runtime.recent_results import keeps_recent
from wordtide.runtime.wording import counted, listing

PASSAGE = 200  # tokens
MIXED = "(mixed)"  # the colour of a group whose documents differ
_EVERYWHERE = 0.8  # the share of documents beyond which their idf tells little
_RESULTS = ["concept", "hits", "cf", "idf", "cfidf", "idf_unit"]
# Working columns. They stand beside the user's own, none of which starts with an underscore.
_GROUP = "_group"
_HITS = "_hits"  # followed by the concept's number
_ALL_HITS = f"^{_HITS}.*$"
_KEY = "_key "  # followed by the name of a column that is grouped by


@dataclass(frozen=True, eq=False)
class Tally:
    """Each document's hits, and each concept's idf."""

    corpus: Corpus
    documents: pl.DataFrame
    names: list[str]
    hits: np.ndarray  # [document, concept]
    idf: np.ndarray
    basis: str  # what idf counted: "document" or "passage"
    copies: pl.DataFrame  # the other documents, of which no word counts


def tally(lexicon: Lexicon, where: Where, idf: str) -> Tally:
    """Count the concepts' hits in the documents that `where` keeps."""
    choice(Option("idf"), idf, ("auto", "document", "passage"))
    corpus = lexicon.models.corpus
    documents, every = corpus.counted(where=where), corpus.of(where=where)
    if documents.is_empty():
        raise corpus.slice_errors.too_copied(None, documents)
    copies = every.join(documents, on=ROW, how="anti")
    if len(copies):
        warn(
            f"{counted(len(copies), 'document')} not scored, as wholly copied from others.",
            Message(
                "To score copies too: ",
                Command("wordtide clean", corpus.store.name, Option("copies", "all")),
            ),
        )
    if lexicon.per_slice:
        labels = [space.label for space in lexicon.spaces]
        documents = _only(documents, pl.col("slice").is_in(labels), "in no slice with a model")
    if where:
        note(f"idf counts only the {counted(len(documents), 'document')} that the conditions keep.")
    names = [concept.name for concept in lexicon.concepts]
    terms = lexicon.words.select("^(concept|word|slice)$").rows()
    excluded = [concept.exclude for concept in lexicon.concepts]
    senses = senses_among(corpus, [*lexicon.words["word"], *chain(*excluded)])
    key = (
        corpus,
        *names,
        *terms,
        *excluded,
        *senses,
        documents.select(ROW, "tokens").to_numpy().tobytes(),
    )
    unique = object() if lexicon.options.get("contextual") else None  # more decides those hits
    hits, passages = _count(_Counting((key, unique), lexicon, documents))
    size, holding = len(documents), (hits >= 0.5).sum(axis=0)
    common = [name for name, n in zip(names, holding, strict=True) if n > _EVERYWHERE * size]
    if idf == "auto" and common:
        note(
            f"Over {_EVERYWHERE:.0%} of documents mention {listing(common)}, so idf counts "
            f"passages of {PASSAGE} words."
        )
    basis = "passage" if idf == "passage" or (idf == "auto" and common) else "document"
    if basis == "passage":
        size, holding = int((-(-documents["tokens"] // PASSAGE)).sum()), passages
    weights = np.log(size / (1 + holding))
    if low := [name for name, weight in zip(names, weights, strict=True) if weight <= 0]:
        warn(
            f"Nearly every {basis} mentions {listing(low)}, so idf is zero or less.", remedy(basis)
        )
    exact = (hits == hits.round()).all()
    hits = hits.astype(np.int64) if exact else hits
    return Tally(corpus, documents, names, hits, weights, basis, copies)


@dataclass(frozen=True)
class _Counting:
    """The arguments of `_count`, which its cache compares by their `key` alone."""

    key: object
    lexicon: Lexicon = field(compare=False)
    documents: pl.DataFrame = field(compare=False)


@keeps_recent(1)  # a table and its figures follow one another
def _count(what: _Counting) -> tuple[np.ndarray, np.ndarray]:
    """Hits [document, concept], and the number of passages that hold each concept."""
    lexicon, documents, corpus = what.lexicon, what.documents, what.lexicon.models.corpus
    names = [concept.name for concept in lexicon.concepts]
    hits = np.zeros((len(corpus.documents), len(names)))
    passages = np.zeros(len(names))
    for name, uses in lexicon.hits(documents):
        i = names.index(name)
        rows, weight = uses[ROW].to_numpy(), uses["weight"].to_numpy()
        position = counted_before(uses, documents).to_numpy()
        hits[:, i] += np.bincount(rows, weight, len(hits))
        _, passage = np.unique(position // PASSAGE * len(hits) + rows, return_inverse=True)
        passages[i] += (np.bincount(passage, weight) >= 0.5).sum()  # an estimate may weigh under 1
    return hits[documents[ROW].to_numpy()], passages


def remedy(basis: str) -> Message:
    """What to do about an idf of zero or less."""
    narrower = Message("a smaller ", Option("size"), " or a higher ", Option("threshold"), ".")
    if basis == "document":
        return Message("Try ", Option("idf", "passage"), ", ", narrower)
    return Message("Try ", narrower)


def table(counts: Tally, by: list[str], wide: bool, unit: str | None) -> Result:
    """The scores, and for groups their intervals, unless the table is `wide`."""
    if by and not wide:
        return with_intervals(counts, by, unit)
    if unit is not None:
        raise WordtideError(
            Message(Option("unit"), " is for the intervals of groups."),
            advice=Message("Give ", Option("by"), ", and not ", Option("wide"), "."),
        )
    return Result.of(scores(counts, by, wide) if by else _of_every_document(counts, wide))


def _of_every_document(counts: Tally, wide: bool) -> pl.DataFrame:
    """One that is wholly a copy keeps its row, with no words and no score."""
    copies = counts.copies.with_columns(tokens=pl.lit(0, pl.Int64))
    padded = replace(
        counts,
        documents=pl.concat([counts.documents, copies], how="diagonal"),
        hits=np.pad(counts.hits, [(0, len(copies)), (0, 0)]),
    )
    values = pl.selectors.float() if wide else pl.col("cf", "cfidf")
    is_scored = ~pl.col("id").is_in(copies["id"].implode())
    return scores(padded, [], wide).with_columns(pl.when(is_scored).then(values))


def scores(counts: Tally, by: list[str], wide: bool = False) -> pl.DataFrame:
    """The cfidf table. A group's cf is its pooled hits over its pooled tokens."""
    by = list(dict.fromkeys(column(counts.documents, name) for name in by)) or ["id"]
    names = [*by, "tokens", *(counts.names if wide else _RESULTS)]
    if clash := {name for name in names if names.count(name) > 1}:
        raise WordtideError(
            f'"{min(clash)}" would name two columns.', advice="Rename the concept or the column."
        )
    groups = _grouped(counts, by)
    hits = groups.select(_ALL_HITS).to_numpy()
    cf = hits / groups["tokens"].to_numpy().clip(1)[:, None]
    cfidf = cf * counts.idf + 0.0  # adding 0 turns -0.0 into 0.0
    if wide:
        return groups.select(*by, "tokens").hstack(pl.DataFrame(cfidf, counts.names, orient="row"))
    rows = np.arange(len(groups)).repeat(len(counts.names))
    each = np.tile(np.arange(len(counts.names)), len(groups))
    return groups.select(by)[rows].with_columns(
        concept=pl.Series(counts.names).gather(each),
        hits=hits.ravel(),
        tokens=groups["tokens"].gather(rows),
        cf=cf.ravel(),
        idf=counts.idf[each],
        cfidf=cfidf.ravel(),
        idf_unit=pl.lit(counts.basis),
    )


def with_intervals(counts: Tally, by: list[str], unit: str | None) -> Result:
    """Groups' scores with 95% intervals: by default over authors or, if few, documents."""
    table = scores(counts, by)
    by = table.columns[: table.columns.index("concept")]
    groups = table.select(by).gather_every(len(counts.names)).with_row_index(_GROUP)
    documents = _with_hits(counts).join(groups, on=by, maintain_order="left")
    unit = _unit(documents, unit)
    units = with_units(documents, unit).group_by(_GROUP, UNIT)
    sums = units.agg(pl.col("tokens", _ALL_HITS).sum()).sort(_GROUP, UNIT)
    hits, tokens = sums.select(_ALL_HITS).to_numpy(), sums["tokens"].to_numpy()
    cf_ends = np.minimum(ratio_interval(hits, tokens, sums[_GROUP].to_numpy(), counts=True), 1)
    # A negative idf swaps the ends. Adding 0 turns -0.0 into 0.0.
    ends = np.sort(cf_ends * counts.idf + 0.0, axis=0)
    low, high = (pl.Series(end.ravel()).fill_nan(None) for end in ends)
    added: dict[str, pl.Series | pl.Expr] = {"low": low, "high": high, "unit": pl.lit(unit)}
    for name, values in added.items():  # a column of the user's may have the plain name
        table = table.with_columns(values.alias(f"cfidf_{name}" if name in by else name))
    return Result.of(table, unit=unit)


def _unit(documents: pl.DataFrame, asked: str | None) -> str:
    if asked is None:
        authors = documents.group_by(_GROUP).agg(pl.col(NAMED_AUTHOR).drop_nulls().n_unique())
        return "author" if np.median(authors[NAMED_AUTHOR]) >= ENOUGH_UNITS / 2 else "document"
    if asked == "block" and asked not in documents.columns:
        raise WordtideError(
            "A concept's hits are counted by document, so its unit cannot be a block.",
            advice='Give a column, or "document".',
        )
    return asked if asked == "document" else column(documents, asked)


def trend(counts: Tally, by: str | None, unit: str | None) -> Result:
    """By slice, and within each by the groups of another column."""
    counts.corpus.require_slices(2)
    return with_intervals(counts, ["slice", by] if by else ["slice"], unit)


def points(counts: Tally, by: list[str], color: str | None) -> tuple[pl.DataFrame, str]:
    """Scores with a label for each point and, with `color`, its value of that column.

    A group that has several values is MIXED, and `color_mix` has their shares of its text.
    """
    keys = [column(counts.documents, name) for name in by] or ["id"]
    table = scores(counts, keys)
    extras = {"label": pl.concat_str(pl.col(keys).first(), separator=", ")}
    if keys == ["id"]:
        extras["name"] = pl.coalesce("title", "id").first()
    prefixed = [_KEY + key for key in keys]
    documents = counts.documents.with_columns(pl.col(keys).name.prefix(_KEY))
    described = documents.group_by(prefixed).agg(**extras)
    if color:
        described = described.join(_colors(documents, prefixed, color), on=prefixed)
    table = table.with_columns(pl.col(keys).name.prefix(_KEY))
    table = table.drop(set(keys) & set(described.columns))
    table = table.join(described, on=prefixed, maintain_order="left")
    if keys == ["id"]:
        unit = "document"
    elif len(keys) == 1:
        unit = keys[0]
    else:
        unit = "group"
    return table.drop(f"^{_KEY}.*$"), unit


def _colors(documents: pl.DataFrame, keys: list[str], name: str) -> pl.DataFrame:
    values = documents.group_by(*keys, value=pl.col(name).cast(pl.String)).agg(pl.sum("tokens"))
    percent = 100 * pl.col("tokens") / pl.sum("tokens").clip(1)
    share = pl.format("{} {}%", pl.col("value").fill_null("(not given)"), percent.round().cast(int))
    is_mixed = pl.len() > 1
    groups = values.sort("tokens", "value", descending=[True, False]).group_by(keys)
    return groups.agg(
        color=pl.when(is_mixed).then(pl.lit(MIXED)).otherwise(pl.col("value").first()),
        color_mix=pl.when(is_mixed).then(share.str.join(", ")),
    )


def _with_hits(counts: Tally) -> pl.DataFrame:
    names = [f"{_HITS}{i}" for i in range(len(counts.names))]
    return counts.documents.hstack(pl.DataFrame(counts.hits, names, orient="row"))


def _grouped(counts: Tally, by: list[str]) -> pl.DataFrame:
    """Tokens and hits for each group, in slice order or natural order."""
    placed = pl.all_horizontal(pl.col(name).is_not_null() for name in by)
    table = _only(_with_hits(counts), placed, f"with no {' or '.join(by)}")
    slices = pl.col("slice").cast(pl.Enum(counts.corpus.slices["slice"]))
    keys = {name: natural(name) for name in by if table[name].dtype == pl.String}
    order = [(keys | {"slice": slices}).get(name, pl.col(name)) for name in by]
    groups = table.group_by(by).agg(pl.col("tokens", _ALL_HITS).sum())
    return groups.sort(*order, *(pl.col(name).alias(f"_{name}") for name in by))


def _only(documents: pl.DataFrame, keep: pl.Expr, others: str) -> pl.DataFrame:
    kept = documents.filter(keep)
    if kept.is_empty():
        raise WordtideError(
            f"There are only documents {others}.",
            advice=Message(
                "Group them by another column, or add them again with ",
                Option("author_column"),
                ", ",
                Option("date_column"),
                " or ",
                Option("metadata"),
                ".",
            ),
            about="columns",
        )
    if len(kept) < len(documents):
        warn(f"{counted(len(documents) - len(kept), 'document')} {others} left out.")
    return kept
