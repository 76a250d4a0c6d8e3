"""An index of each shard: the positions of its tokens, sorted by word.

It leaves out the few commonest words, which are two thirds of a text. They are in every part of the
shard, so a search for one may as well read all its tokens. Both arrays are cached on first use.
"""

from dataclasses import dataclass

import numpy as np

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.shards import file_of
from wordtide.corpus.vocabulary import Vocabulary
from wordtide.store import StoredFile

MOST_INDEXED_USES = 1000  # of a word in one shard
_MOST_COMPARED = 8  # for more common words than this, a table is quicker


def look_up(corpus: Corpus, shard: str, ids: np.ndarray) -> np.ndarray:
    """For those words that a shard has, three rows: ids, counts, and starts in the index."""
    directory = corpus.store.cached_array(_directory, _shard(corpus, shard))
    ids = ids.astype(np.uint32)
    columns = np.searchsorted(directory[0], ids)
    is_there = columns < np.searchsorted(directory[0], ids, "right")
    return directory[:, columns[is_there]].astype(np.int64)


def positions(corpus: Corpus, shard: str, words: np.ndarray) -> np.ndarray:
    """The positions, in order, of some words as `look_up` gave them."""
    ids, counts, starts = words
    is_indexed = counts <= MOST_INDEXED_USES
    found = [np.zeros(0, np.int64)]
    if is_indexed.any():
        low, high = starts[is_indexed], (starts + counts)[is_indexed]
        order = corpus.store.cached_array(_index, _shard(corpus, shard), spans=(low, high))
        found += [order[a:b] for a, b in zip(low.tolist(), high.tolist(), strict=True)]
    if not is_indexed.all():
        found.append(_scan(corpus.shard(shard, "tokens"), ids[~is_indexed]))
    return np.sort(np.concatenate(found))


def _scan(tokens: np.ndarray, ids: np.ndarray) -> np.ndarray:
    if len(ids) <= _MOST_COMPARED:
        return np.concatenate([np.flatnonzero(tokens == id_) for id_ in ids.tolist()])
    is_wanted = np.zeros(ids.max() + 2, bool)
    is_wanted[ids] = True
    return np.flatnonzero(is_wanted.take(tokens, mode="clip"))


@dataclass(frozen=True)
class _Shard:
    """What an index is made from. Unless words are merged, it outlasts a new vocabulary."""

    file: StoredFile
    merging: Vocabulary | None
    most_uses: int

    def tokens(self) -> np.ndarray:
        return self.merging.merged(self.file.array()) if self.merging else self.file.array()


def _shard(corpus: Corpus, name: str) -> _Shard:
    file = StoredFile(corpus.store, file_of(name, "tokens"))
    merging = corpus.vocabulary if corpus.vocabulary.merges else None
    return _Shard(file, merging, MOST_INDEXED_USES)


def _directory(shard: _Shard) -> np.ndarray:
    """Three rows: the ids that occur, their counts, and where each starts in the index."""
    ids, counts = np.unique(shard.tokens(), return_counts=True)
    indexed = np.where(counts <= shard.most_uses, counts, 0)
    return np.array([ids, counts, indexed.cumsum() - indexed], np.uint32)


def _index(shard: _Shard) -> np.ndarray:
    """The positions of a shard's rarer tokens, word by word."""
    tokens = shard.tokens()
    ids, counts, _ = shard.file.store.cached_array(_directory, shard)
    is_indexed = np.zeros(ids.max(initial=0) + 1, bool)
    is_indexed[ids] = counts <= shard.most_uses
    at = np.flatnonzero(is_indexed.take(tokens))
    # Each key has the id in its upper half and the position in its lower, which is what is kept.
    keys = tokens.take(at).astype(np.int64) << 32 | at
    keys.sort()
    return keys.astype(np.uint32)
