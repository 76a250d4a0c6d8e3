"""Finding where words and phrases are used, through an index of each shard."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from wordtide.corpus.corpus import Corpus, by_shard
from wordtide.corpus.shards import file_of
from wordtide.corpus.vocabulary import Vocabulary, leftmost
from wordtide.store import StoredFile

# A use: its document's row, its first token's place in the document, and its length in tokens.
# It may have `_before` and `_after`: characters beside those tokens that belong to it too.
USES = pl.Schema({"_row": pl.UInt32, "position": pl.Int64, "length": pl.Int64})


def sequences(corpus: Corpus, slots: list[np.ndarray], documents: pl.DataFrame) -> pl.DataFrame:
    """Every run of tokens that has one of each slot's ids in turn. Runs may overlap."""
    found = (_in_shard(corpus, some, [slots]) for some in by_shard(documents))
    return pl.concat([pl.DataFrame(schema=USES), *found])


def extents(uses: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Where each use starts and ends, as numbers that are in the order of the corpus."""
    starts = uses["_row"].to_numpy().astype(np.int64) << 32 | uses["position"].to_numpy()
    return starts, starts + uses["length"].to_numpy()


def apart(uses: pl.DataFrame) -> pl.DataFrame:
    """Uses in the order of the corpus, with no overlap: "civil war" is one, even beside "war"."""
    return uses[leftmost(*extents(uses))]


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
    shard, starts = some["_shard"][0], some["_start"].to_numpy()
    ends, parts = starts + some["tokens"].to_numpy(), []
    for slots in forms:
        runs = [_runs(corpus, shard, ids) for ids in slots]
        rarest = int(np.argmin([(high - low).sum() for low, high in runs]))
        at = _positions(corpus, shard, *runs[rarest]) - rarest
        document = np.searchsorted(starts, at, "right") - 1
        inside = (document >= 0) & (at + len(slots) <= ends[document])
        at, document = at[inside], document[inside]
        for i in set(range(len(slots))) - {rarest}:
            fits = np.isin(corpus.tokens_at(shard, at + i), slots[i])
            at, document = at[fits], document[fits]
        rows = some["_row"].to_numpy()[document]
        parts.append(
            pl.DataFrame(
                [rows, at - starts[document], np.full(len(at), len(slots))], USES, orient="col"
            )
        )
    return pl.concat(parts)


def windows(corpus: Corpus, uses: pl.DataFrame, reach: int, part: str = "entries") -> np.ndarray:
    """The ids of the `reach` tokens before and after each use; -1 beyond its document's ends."""
    around = np.full((len(uses), 2 * reach), -1, np.int64)
    steps = np.arange(-reach, reach)
    for some in located(corpus, uses):
        position, length, start, size = (
            some[name].to_numpy()[:, None] for name in ("position", "length", "_start", "tokens")
        )
        places = position + steps + length * (steps >= 0)
        ids = corpus.tokens_at(some["_shard"][0], start + places, part).astype(np.int64)
        around[some["_use"]] = np.where((places >= 0) & (places < size), ids, -1)
    return around


def first_ids(corpus: Corpus, uses: pl.DataFrame) -> np.ndarray:
    """The id of each use's first word."""
    return windows(corpus, uses.with_columns(length=0), 1, "tokens")[:, 1]


def located(corpus: Corpus, uses: pl.DataFrame) -> list[pl.DataFrame]:
    """The uses in each shard, with their documents' places; `_use` is the row in `uses`."""
    places = corpus.documents.select("_shard", "_start", "tokens", "_block", "_blocks")
    table = uses.select("position", "length", "^_(before|after)$").hstack(places[uses["_row"]])
    return table.with_row_index("_use").partition_by("_shard")


def shuffled(corpus: Corpus, uses: pl.DataFrame, seed: int) -> pl.DataFrame:
    """The uses shuffled so that any first few come evenly from all the authors."""
    shuffled = uses[np.random.default_rng(seed).permutation(len(uses))]
    return shuffled[turns(corpus, shuffled).arg_sort()]


def turns(corpus: Corpus, uses: pl.DataFrame) -> pl.Series:
    """A sort key that takes each author's first use, then each one's second, and so on."""
    voices = corpus.documents.select(voice=pl.coalesce("_author", "id"))[uses["_row"]]
    place = pl.int_range(pl.len())
    return voices.select(place.over("voice") * len(uses) + place).to_series()


def _runs(corpus: Corpus, shard: str, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each word's positions start and end in a shard's index."""
    words, starts = corpus.store.cached_array(_directory, _shard(corpus, shard))
    ids = ids.astype(np.uint32)
    low, high = (starts[np.searchsorted(words[:-1], ids, side)] for side in ("left", "right"))
    return low[low < high], high[low < high]


def _positions(corpus: Corpus, shard: str, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The positions in some `_runs` of the index, in order."""
    order = corpus.store.cached_array(_index, _shard(corpus, shard), spans=(low, high))
    runs = [order[a:b] for a, b in zip(low.tolist(), high.tolist(), strict=True)]
    return np.sort(np.concatenate([order[:0], *runs])).astype(np.int64)


@dataclass(frozen=True)
class _Shard:
    """What an index is made from. Unless spellings are merged, it outlasts a new vocabulary."""

    file: StoredFile
    merging: Vocabulary | None

    def tokens(self) -> np.ndarray:
        return self.merging.merged(self.file.array()) if self.merging else self.file.array()


def _shard(corpus: Corpus, name: str) -> _Shard:
    file = StoredFile(corpus.store, file_of(name, "tokens"))
    return _Shard(file, corpus.vocabulary if corpus.entries.spelling else None)


def _directory(shard: _Shard) -> np.ndarray:
    counts = np.bincount(shard.tokens())
    present = np.flatnonzero(counts)
    ends = counts[present].cumsum()
    return np.array([np.append(present, len(counts)), np.append(0, ends)], np.uint32)


def _index(shard: _Shard) -> np.ndarray:
    """The positions of a shard's tokens, word by word."""
    keys = shard.tokens().astype(np.uint64) << np.uint64(32)
    keys |= np.arange(len(keys), dtype=np.uint64)
    keys.sort()
    return keys.astype(np.uint32)
