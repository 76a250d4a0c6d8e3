"""Many times as much text as a study's books, with a vocabulary that grows as real text's does.

Each version of a book has another author. Its words are shuffled in runs of three, within about a
page, so it keeps its topics but is no copy. Its rare words are respelt: afresh, as often as Heaps'
law demands, or else as in one of the earlier versions. The law is fitted to the books themselves.
"""

from pathlib import Path

import numpy as np
import polars as pl
from numba import njit

from wordtide import Study

RARE = 100  # uses in all the books
RUN, PAGE = 3, 256  # words in a run, and runs in a page
WORD = r"\p{L}+(?:['’-]\p{L}+)*"


def pieces(text: str) -> pl.DataFrame:
    """Each word, and the word together with what follows it."""
    piece = pl.Series([text]).str.extract_all(WORD + r"\P{L}*").item()
    return pl.DataFrame({"piece": piece, "word": piece.str.extract(f"^({WORD})")})


def word_hashes(book: pl.DataFrame) -> pl.Series:
    return book["word"].str.to_lowercase().hash()


def heaps_exponent(books: list[pl.DataFrame]) -> float:
    """β in V = K n^β, from the last nine tenths of the books' counts of words, in random order."""
    order = np.random.default_rng(0).permutation(len(books))
    mixed = pl.concat(books[n].with_columns(place=place) for place, n in enumerate(order))
    new = pl.col("hash").is_first_distinct()
    totals = mixed.group_by("place").agg(pl.col("count").sum()).sort("place")["count"].cum_sum()
    distinct = np.bincount(mixed.filter(new)["place"], minlength=len(books)).cumsum()
    later = slice(len(books) // 10, None)
    return np.polyfit(np.log(totals.to_numpy()[later]), np.log(distinct[later]), 1)[0]


def spellings(rare: np.ndarray, times: int, exponent: float) -> np.ndarray:
    """For each version and word, the version that first spelt it so. 0 is the real spelling."""
    rng = np.random.default_rng(1)
    table = np.zeros((times, len(rare)), np.uint16)
    for version in range(1, times):
        chance = ((version + 1) ** exponent - version**exponent) / rare.mean()
        earlier = table[rng.integers(version, size=len(rare)), np.arange(len(rare))]
        table[version] = np.where(rare & (rng.random(len(rare)) < chance), version, earlier)
    return table


@njit
def rewrite(text, starts, word_ends, spelling, seed):
    """The text's bytes with their runs shuffled, and an ending on each word that is respelt."""
    np.random.seed(seed)
    words = len(word_ends)
    runs = np.arange(-(-words // RUN))
    for first in range(0, len(runs), PAGE):
        np.random.shuffle(runs[first : first + PAGE])
    written, size = np.empty(len(text) + 3 * words, np.uint8), 0
    for run in runs:
        for word in range(run * RUN, min(words, (run + 1) * RUN)):
            for at in range(starts[word], starts[word + 1]):
                written[size] = text[at]
                size += 1
                if spelling[word] and at + 1 == word_ends[word]:
                    written[size] = ord("q")
                    written[size + 1] = ord("a") + spelling[word] // 26
                    written[size + 2] = ord("a") + spelling[word] % 26
                    size += 3
    return written[:size]


def enlarge(study: Study, times: int, folder: Path) -> pl.DataFrame:
    """Write so many versions of each book, and give a table of their authors and years."""
    documents = study.documents().filter(pl.col("tokens") > 0)
    counted = [
        word_hashes(pieces(study.text(id_))).rename("hash").value_counts()
        for id_ in documents["id"]
    ]
    words = pl.concat(counted).group_by("hash").sum().sort("hash")
    exponent = heaps_exponent(counted)
    table = spellings(words["count"].to_numpy() < RARE, times, exponent)
    expected = len(words) * times**exponent
    print(f"Heaps' exponent is {exponent:.2f}: {len(words):,} words grow to {expected:,.0f}")

    rows = []
    for number, document in enumerate(documents.iter_rows(named=True)):
        book = pieces(study.text(document["id"]) + "\n")
        text = np.frombuffer(book["piece"].str.join().item().encode(), np.uint8)
        starts = np.append(0, book["piece"].str.len_bytes().cum_sum())
        word_ends = starts[:-1] + book["word"].str.len_bytes().to_numpy()
        ids = words["hash"].search_sorted(word_hashes(book)).to_numpy()
        for version in range(times):
            path = folder / f"set-{version}" / f"book-{number}-{version}.txt"
            path.parent.mkdir(parents=True, exist_ok=True)
            seed = number * times + version
            path.write_bytes(rewrite(text, starts, word_ends, table[version][ids], seed))
            author = f"{document['author']} {version}"
            rows.append({"file": path.name, "author": author, "year": document["year"]})
    return pl.DataFrame(rows, infer_schema_length=None)
