"""Finding where words and phrases are used, and the tokens around them."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search import index
from wordtide.corpus.stored_documents import PLACE
from wordtide.corpus.tokens import by_shard
from wordtide.corpus.vocabulary import leftmost
from wordtide.private_columns import (
    CHARACTERS_AFTER,
    CHARACTERS_BEFORE,
    FIRST_TOKEN,
    NAMED_AUTHOR,
    ROW,
    SHARD,
    STRETCH_END,
    STRETCH_START,
    UNIT_START,
    USE,
)

# A use: its document's row, its first token's place in the document, and its length in tokens.
# It may have CHARACTERS_BEFORE and CHARACTERS_AFTER those tokens, which belong to it too.
# Those are negative if it starts or ends inside a token, as in a script without spaces it may.
USES = pl.Schema({ROW: pl.UInt32, "position": pl.Int64, "length": pl.Int64})


def sequences(corpus: Corpus, slots: list[np.ndarray], documents: pl.DataFrame) -> pl.DataFrame:
    """Every run of tokens that has one of each slot's ids in turn. Runs may overlap."""
    found = (_in_shard(corpus, some, [slots]) for some in by_shard(documents))
    return pl.concat([pl.DataFrame(schema=USES), *found])


def starts_and_ends(uses: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Where each use starts and ends, as numbers that are in the order of the corpus."""
    starts = uses[ROW].to_numpy().astype(np.int64) << 32 | uses["position"].to_numpy()
    return starts, starts + uses["length"].to_numpy()


def apart(uses: pl.DataFrame) -> pl.DataFrame:
    """Uses in the order of the corpus, with no overlap: "civil war" is one, even beside "war"."""
    return uses[leftmost(*starts_and_ends(uses))]


def find_by_shard(
    corpus: Corpus, terms: Sequence[Sequence[str]], documents: pl.DataFrame
) -> Iterator[pl.DataFrame]:
    """The uses of many words and phrases at once, which are `apart`."""
    flat = corpus.ids([word for term in terms for word in term])
    split = np.split(flat, np.cumsum([len(term) for term in terms]))[:-1]
    known = [ids for ids in split if (ids >= 0).all()]
    words = np.unique([ids[0] for ids in known if len(ids) == 1]).astype(np.int64)
    phrases = [list(ids[:, None]) for ids in known if len(ids) > 1]
    for some in by_shard(documents):
        found = _in_shard(corpus, some, [[words], *phrases])
        yield apart(found) if phrases else found


def _in_shard(corpus: Corpus, some: pl.DataFrame, forms: list[list[np.ndarray]]) -> pl.DataFrame:
    """The uses in some documents of one shard. Each form is a list of slots, as in `sequences`."""
    shard, starts = some[SHARD][0], some[FIRST_TOKEN].to_numpy()
    ends = starts + some["tokens"].to_numpy()
    # Where the rows are stretches, positions still count from their documents' first tokens.
    origins = starts - some[UNIT_START].to_numpy() if UNIT_START in some.columns else starts
    parts = []
    for slots in forms:
        # The index finds the rarest word. The others are then checked beside it.
        words = [index.look_up(corpus, shard, ids) for ids in slots]
        rarest = int(np.argmin([counts.sum() for _, counts, _ in words]))
        at = index.positions(corpus, shard, words[rarest]) - rarest
        document = np.searchsorted(starts, at, "right") - 1
        inside = (document >= 0) & (at + len(slots) <= ends[document])
        at, document = at[inside], document[inside]
        for i in set(range(len(slots))) - {rarest}:
            fits = np.isin(corpus.tokens_at(shard, at + i), slots[i])
            at, document = at[fits], document[fits]
        rows = some[ROW].to_numpy()[document]
        parts.append(
            pl.DataFrame(
                [rows, at - origins[document], np.full(len(at), len(slots))], USES, orient="col"
            )
        )
    return pl.concat(parts)


def windows(corpus: Corpus, uses: pl.DataFrame, reach: int, part: str = "entries") -> np.ndarray:
    """The ids of the `reach` tokens before and after each use.

    They are -1 beyond its document's ends and, if it has a stretch, beyond the ends of that.
    """
    around = np.full((len(uses), 2 * reach), -1, np.int64)
    steps = np.arange(-reach, reach)
    documents = corpus.documents.select(SHARD, FIRST_TOKEN, "tokens")[uses[ROW]]
    first, end = np.zeros(len(uses), np.int64), documents["tokens"].to_numpy()
    if STRETCH_START in uses.columns:
        first = uses[STRETCH_START].fill_null(0).to_numpy()
        end = uses[STRETCH_END].fill_null(documents["tokens"]).to_numpy()
    position, length = uses["position"].to_numpy(), uses["length"].to_numpy()
    start = documents[FIRST_TOKEN].to_numpy()
    for some in documents.select(SHARD).with_row_index(USE).partition_by(SHARD):
        own = some[USE].to_numpy()
        places = position[own, None] + steps + np.where(steps >= 0, length[own, None], 0)
        ids = corpus.tokens_at(some[SHARD][0], start[own, None] + places, part).astype(np.int64)
        around[own] = np.where((places >= first[own, None]) & (places < end[own, None]), ids, -1)
    return around


def first_ids(corpus: Corpus, uses: pl.DataFrame, part: str = "tokens") -> np.ndarray:
    """The id of each use's first word."""
    return leading_ids(corpus, uses, 1, part)[:, 0]


def leading_ids(corpus: Corpus, uses: pl.DataFrame, n: int, part: str = "tokens") -> np.ndarray:
    """The ids of `n` tokens from the start of each use."""
    return windows(corpus, uses.with_columns(length=0), n, part)[:, n:]


def located(corpus: Corpus, uses: pl.DataFrame) -> list[pl.DataFrame]:
    """The uses in each shard, with their documents' places; USE is the row in `uses`."""
    places = corpus.documents.select(PLACE)[uses[ROW]]
    optional = (CHARACTERS_BEFORE, CHARACTERS_AFTER, STRETCH_START, STRETCH_END)
    more = [name for name in optional if name in uses.columns]
    table = uses.select("position", "length", *more).hstack(places)
    return table.with_row_index(USE).partition_by(SHARD)


def shuffled(corpus: Corpus, uses: pl.DataFrame, seed: int) -> pl.DataFrame:
    """The uses shuffled so that any first few come evenly from all the authors."""
    shuffled = uses[np.random.default_rng(seed).permutation(len(uses))]
    return shuffled[turns(corpus, shuffled).arg_sort()]


def turns(corpus: Corpus, uses: pl.DataFrame) -> pl.Series:
    """A sort key that takes each author's first use, then each one's second, and so on."""
    authors = corpus.documents.select(author=pl.coalesce(NAMED_AUTHOR, "id"))[uses[ROW]]
    place = pl.int_range(pl.len())
    return authors.select(place.over("author") * len(uses) + place).to_series()


def own_ids(corpus: Corpus, uses: pl.DataFrame, part: str = "tokens") -> np.ndarray:
    """A row for each use, with the ids of its tokens and then -1."""
    lengths = uses["length"].to_numpy()
    ids = leading_ids(corpus, uses, int(lengths.max(initial=1)), part)
    ids[np.arange(ids.shape[1]) >= lengths[:, None]] = -1
    return ids


def as_phrases(words: pl.Series, ids: pl.DataFrame) -> pl.Series:
    """For each row of ids, its words with spaces between them. An id of -1 is no word."""
    columns = (words.gather(column.replace(-1, None)).alias(column.name) for column in ids)
    return pl.select(pl.concat_str(*columns, separator=" ", ignore_nulls=True)).to_series()


def phrase_counts(words: pl.Series, ids: np.ndarray) -> pl.DataFrame:
    """`word` and `count` for rows of ids, the commonest first."""
    distinct = pl.DataFrame(ids, orient="row").group_by(pl.all()).len("count")
    table = distinct.select("count", word=as_phrases(words, distinct.drop("count")))
    totals = table.group_by("word").agg(pl.col("count").sum().cast(pl.Int64))
    return totals.sort("count", "word", descending=[True, False])
