"""Spellings that take one another's place between slices: favour and favor."""

from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl

from wordtide.compare.comparison import Comparison
from wordtide.compare.thresholds import LEAST_USES
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.tokens import Tokens
from wordtide.embed.models import Models
from wordtide.embed.vectors import Vectors
from wordtide.embed.word2vec.settings import Settings
from wordtide.runtime.threads import Workers

_MOST_PAIRS = 8  # of slices
_ALIKE = 3
_LEAST_COMPOUND_USES = 5  # in each slice, to tell how it is written there
_RIVAL_SHARE = 0.2  # of the uses of both spellings


def swaps(corpus: Corpus, settings: Settings, pool: Workers) -> dict[str, str]:
    """From each variant to its commoner form. A model of the unmerged texts has to judge."""
    from wordtide.embed.word2vec.training import train_missing

    models = Models(corpus, replace(settings, pooled=True))
    first, *later = Comparison.throughout(corpus, {}).labels
    train_missing(corpus.store, [models.plan(None)], pool)
    found: dict[str, str] = {}
    for label in later[:: -(1 + (len(later) - 1) // _MOST_PAIRS)]:
        pairs = traded(
            corpus.tokens, [corpus.counted(first), corpus.counted(label)], models.get(None)
        )
        found = dict(sorted(zip(*pairs, strict=True))) | found
    # "Wherever" and "whenever" may trade places too, but a new spelling changes many words alike.
    edits = {variant: _edit(variant, word) for variant, word in found.items()}
    times = Counter(filter(None, edits.values()))
    return {
        variant: found[variant] for variant, edit in edits.items() if edit and times[edit] >= _ALIKE
    }


def _edit(first: str, second: str) -> frozenset[str] | None:
    """What each of two words has where they differ, with the letter that follows."""
    short, long = sorted((word.removesuffix("s") for word in (first, second)), key=len)
    if short in long or not long.isalpha():  # mines and miners, spied and espied, 10th and 13th
        return None
    start = next(i for i, letter in enumerate(first) if letter != second[i])
    a, b, shared = first[start:], second[start:], ""
    while a and b and a[-1] == b[-1]:
        a, b, shared = a[:-1], b[:-1], a[-1]
    return frozenset([a + shared, b + shared])


def with_rival_spellings(tokens: Tokens, sides: list[pl.DataFrame], vectors: Vectors) -> pl.Series:
    """The words of `traded` pairs whose other spelling has a fair share of the uses in a slice.

    A few dozen of "ceste" cannot move thousands of "cette", and nor can a rare tense of a verb.
    """
    rarer, commoner = traded(tokens, sides, vectors)
    words, rivals = pl.concat([rarer, commoner]), pl.concat([commoner, rarer])
    counts = np.array([tokens.counts(side) for side in sides])
    own, rival = counts[:, tokens.ids(words)], counts[:, tokens.ids(rivals)]
    return words.filter((rival >= _RIVAL_SHARE * (own + rival)).any(axis=0))


def parts_of_compounds(tokens: Tokens, sides: list[pl.DataFrame]) -> pl.Series:
    """Words with a fair share of their uses in compounds that the other slice writes as one word.

    Where "co-operation" gives way to "cooperation", "operation" seems to lose a sense.
    """
    counts = np.array([tokens.counts(side) for side in sides])
    common = np.flatnonzero(counts.max(axis=0) >= _LEAST_COMPOUND_USES)
    words = pl.DataFrame({"word": tokens.words.gather(common), "id": common})
    word, cut = pl.col("word"), pl.col("cut")
    cuts = words.with_columns(cut=pl.int_ranges(1, word.str.len_chars().cast(int) - 1))
    cuts = cuts.explode("cut", empty_as_null=False)
    cuts = cuts.select(whole="id", first=word.str.head(cut), second=word.str.slice(cut))
    for part in ("first", "second"):
        cuts = cuts.join(words, left_on=part, right_on="word").drop(part).rename({"id": part})
    whole, first, second = cuts.sort("first", "second").to_numpy().T

    apart = np.array([_adjacent(tokens, side, first, second) for side in sides])
    either_way = apart + counts[:, whole]
    share_apart = apart / np.maximum(either_way, 1)
    respelt = (either_way.min(axis=0) >= _LEAST_COMPOUND_USES) & (np.ptp(share_apart, axis=0) > 0.5)
    parts = np.concatenate([first[respelt], second[respelt]])
    # "May be" is as large a part of "may" as ever, although "maybe" has overtaken it.
    in_compound = np.tile(apart[:, respelt], 2) / np.maximum(counts[:, parts], 1)
    return tokens.words.gather(parts[np.ptp(in_compound, axis=0) > _RIVAL_SHARE])


def _adjacent(
    tokens: Tokens, documents: pl.DataFrame, first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """How often each of `first` stands just before its `second`. The pairs are in order."""
    size = len(tokens.words)
    pairs = np.append(first * size + second, size**2)  # the last is beyond any real pair
    is_first, is_second = np.zeros((2, size), bool)
    is_first[first] = True
    is_second[second] = True
    found = np.zeros(len(pairs), np.int64)
    for _, ids in tokens.scan(documents):
        at = np.flatnonzero(is_first[ids[:-1]] & is_second[ids[1:]])
        seen, times = np.unique(ids[at].astype(np.int64) * size + ids[at + 1], return_counts=True)
        place = np.searchsorted(pairs, seen)
        is_pair = pairs[place] == seen
        found[place[is_pair]] += times[is_pair]
    return found[:-1]


def traded(
    tokens: Tokens, sides: list[pl.DataFrame], vectors: Vectors
) -> tuple[pl.Series, pl.Series]:
    """Words one edit apart, with like vectors, whose shares of their joint uses trade places.

    The rarer of each pair comes first.
    """
    ids = tokens.ids(vectors.words)
    before, after = (tokens.counts(side)[ids] for side in sides)
    table = (
        vectors.words.to_frame().with_row_index("row").filter(pl.col("word").str.len_chars() > 3)
    )

    # Two words are one edit apart if one is the other less a letter, or they agree but for one.
    # The last letter stays, or every plural would pair with its singular. So does the first,
    # or rhymes would pair, unless it is the vowel of "enquire" and "inquire".
    word, gap = pl.col("word"), pl.col("gap")
    gaps = pl.int_ranges((~word.str.contains("^[ei]")).cast(int), word.str.len_chars() - 1)
    cut = table.with_columns(gap=gaps).explode("gap")
    cut = cut.with_columns(word=word.str.head(gap) + word.str.slice(gap + 1))
    swapped = table.with_columns(word=word.str.head(-2) + word.str.tail(1) + word.str.slice(-2, 1))
    joins = [
        cut.join(table, on="word"),
        cut.join(cut, on=["word", "gap"]),
        swapped.join(table, on="word"),
    ]
    a, b = pl.concat(pairs.select("row", "row_right") for pairs in joins).to_numpy().T
    a, b = np.minimum(a, b), np.maximum(a, b)  # b is the rarer

    joint = np.minimum(before[a] + before[b], after[a] + after[b])
    odds = (before[a] + 1) * (after[b] + 1) / ((before[b] + 1) * (after[a] + 1))
    swap = (joint >= LEAST_USES) & (np.maximum(odds, 1 / odds) >= 4)
    swap[swap] = np.vecdot(vectors.directions[a[swap]], vectors.directions[b[swap]]) > 0.3
    a, b = a[swap], b[swap]
    alike = (vectors.nearest(b, 10)[0] == a[:, None]).any(axis=1)
    return vectors.words.gather(b[alike]), vectors.words.gather(a[alike])
