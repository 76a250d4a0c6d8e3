"""An index of each shard: the positions of its tokens, sorted by word.

Both of its arrays are made on first use, and cached.
"""

from dataclasses import dataclass

import numpy as np

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.shards import file_of
from wordtide.corpus.vocabulary import Vocabulary
from wordtide.store import StoredFile


def ranges(corpus: Corpus, shard: str, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each word's positions start and end in a shard's index."""
    words, starts = corpus.store.cached_array(_directory, _shard(corpus, shard))
    ids = ids.astype(np.uint32)
    low = starts[np.searchsorted(words[:-1], ids, "left")]
    high = starts[np.searchsorted(words[:-1], ids, "right")]
    return low[low < high], high[low < high]


def positions(corpus: Corpus, shard: str, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The positions that some `ranges` of the index hold, in order."""
    order = corpus.store.cached_array(_index, _shard(corpus, shard), spans=(low, high))
    runs = [order[a:b] for a, b in zip(low.tolist(), high.tolist(), strict=True)]
    return np.sort(np.concatenate([order[:0], *runs])).astype(np.int64)


@dataclass(frozen=True)
class _Shard:
    """What an index is made from. Unless words are merged, it outlasts a new vocabulary."""

    file: StoredFile
    merging: Vocabulary | None

    def tokens(self) -> np.ndarray:
        return self.merging.merged(self.file.array()) if self.merging else self.file.array()


def _shard(corpus: Corpus, name: str) -> _Shard:
    file = StoredFile(corpus.store, file_of(name, "tokens"))
    return _Shard(file, corpus.vocabulary if corpus.vocabulary.merges else None)


def _directory(shard: _Shard) -> np.ndarray:
    """Two rows: the ids that occur, and where each starts. A last column gives the end."""
    counts = np.bincount(shard.tokens())
    present = np.flatnonzero(counts)
    ends = counts[present].cumsum()
    return np.array([np.append(present, len(counts)), np.append(0, ends)], np.uint32)


def _index(shard: _Shard) -> np.ndarray:
    """The positions of a shard's tokens, word by word."""
    # Each key has the id in its upper half and the position in its lower, which is what is kept.
    keys = shard.tokens().astype(np.uint64) << np.uint64(32)
    keys |= np.arange(len(keys), dtype=np.uint64)
    keys.sort()
    return keys.astype(np.uint32)
