"""A slice that spells the commonest words otherwise than the rest, or whose OCR misreads them.

Every language has words that are one letter from a common word. A slice stands out when it has
many that the other slices lack: habits, as in "haue" and "loue", or slips, as in "tbe" and "aud".
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from wordtide.check.finding import Finding
from wordtide.check.sample import Sample
from wordtide.corpus.tokenizing.tokenizer import places
from wordtide.runtime.messages import Option

VARIANTS_FILE = "variants.csv"
_JUDGED = 500  # the commonest words, whose variants are counted
_MERGED = 5000  # those whose variants the remedy takes in
_ALPHABET = 40  # letters
_OF_TWO_LETTERS = {"h": ["li", "ii"], "m": ["rn", "in"], "w": ["vv"], "ß": ["ss"], "ss": ["ß"]}
_LEAST_TOKENS = 2000  # in a slice
_PECULIAR = 20  # times as frequent in a slice as in the others
_ALIKE = 6  # words that differ in one way make a habit
_LEAST_SHARE = 0.005  # of a slice's tokens
_AMPLE = 500_000  # tokens in the other slices; fewer lack many real words
_LONG = 6  # letters
_LEAST_MISREAD = 0.02  # of the uses of common words so long, beyond the other slices' share
_CAUTION = 300  # uses that are added to those, so that a few prove nothing
_MORE_SLIPS = 4  # times as many as the other slices have
PAIR = pl.Schema({"variant": pl.String(), "word": pl.String()})
_COLUMNS = pl.Schema({**PAIR, "slice": pl.String(), "count": pl.Int64()})


def find(sample: Sample) -> Iterator[Finding]:
    for own in _differing(sample, _JUDGED):
        label = own["slice"][0]
        in_slice = sample.documents.filter(slice=label)
        share = int(own["count"].sum()) / int(in_slice["tokens"].sum())
        if 2 * own.filter("is_habit")["count"].sum() > own["count"].sum():
            name, description = "spelling", f"Slice {label} is spelt otherwise than the others."
        else:
            name, description = "poor OCR", f"Slice {label} has more misread words than the others."
        yield Finding(
            name,
            description,
            documents=in_slice.select("id", tokens=pl.col("tokens") * share),
            example=", ".join(f"{a} for {b}" for a, b in own.select("variant", "word")[:5].rows()),
            command="train",
            options=[Option("spelling", VARIANTS_FILE)],
            words=own["variant"].to_list(),
        )


def variants(sample: Sample) -> pl.DataFrame:
    """Each `variant` of the slices that differ, the `word` that it stands for, and its `count`."""
    found = [own.select(list(_COLUMNS)) for own in _differing(sample, _MERGED)]
    table = pl.concat([pl.DataFrame(schema=_COLUMNS), *found])
    return table.unique("variant", keep="first", maintain_order=True).filter(
        ~pl.col("word").is_in(pl.col("variant").implode())
    )


def _differing(sample: Sample, most_words: int) -> list[pl.DataFrame]:
    """For each slice that differs, its variants of that many words, the commonest first.

    Two slices differ from each other, and then the later one is taken for the standard.
    """
    slices = sample.documents.drop_nulls("slice").partition_by("slice")
    slices = [some for some in slices if some["tokens"].sum() >= _LEAST_TOKENS]
    if len(slices) < 2:
        return []
    slices.sort(key=lambda some: (some["year"].min() or 0, some["slice"][0]))
    sizes = np.array([some["tokens"].sum() for some in slices])
    by_slice = _near_misses(sample, slices, most_words)

    def shares(which: pl.Expr) -> np.ndarray:
        judged = which & (pl.col("rank") < _JUDGED)
        return np.array([own.filter(judged)["count"].sum() for own in by_slice]) / sizes

    habit, slip = pl.col("is_habit"), pl.col("is_slip") & pl.col("is_peculiar")
    habits, slips = shares(habit), shares(slip)
    # Short words have many real neighbours, above all in Arabic, and long ones hardly any.
    in_long = np.array([_share_misread(own) for own in by_slice])
    differing = []
    for i, own in enumerate(by_slice):
        least = _LEAST_SHARE if sizes.sum() - sizes[i] >= _AMPLE else 2 * _LEAST_SHARE
        has_many = slips[i] >= max(least, _MORE_SLIPS * _among_the_best(np.delete(slips, i)))
        if has_many and in_long[i] >= _LEAST_MISREAD + _among_the_best(np.delete(in_long, i)):
            differing.append(own.filter(habit | slip))
        elif habits[i] >= _LEAST_SHARE:
            differing.append(own.filter(habit))
    if len(slices) == 2:
        differing = differing[:1]
    return [own.sort("count", "variant", descending=[True, False]) for own in differing]


def _share_misread(near_misses: pl.DataFrame) -> float:
    """Of a slice's uses of long, common words."""
    long = near_misses.filter(pl.col("rank") < _JUDGED, pl.col("word").str.len_chars() >= _LONG)
    slips = int(long.filter("is_slip", "is_peculiar")["count"].sum())
    return slips / (_CAUTION + slips + max(near_misses["long_uses"][:1], default=0))


def _among_the_best(by_slice: np.ndarray) -> np.ndarray:
    """The lower quartile, since most of the slices may have the same fault."""
    return np.quantile(by_slice, 0.25, axis=0, method="lower")


def _near_misses(sample: Sample, slices: list[pl.DataFrame], most_words: int) -> list[pl.DataFrame]:
    """For each slice, its words that are one letter from a common word, and what each may be."""
    total = np.zeros(len(sample.words), np.int64)
    for some in slices:
        total += sample.counts(some)
    commonest = sample.words.gather(np.argsort(-total, kind="stable")[:most_words])
    pairs = _one_letter_apart(commonest, sample.words)
    ids = np.array([places(pairs[column], sample.words) for column in ("variant", "word")])
    counts = np.array([sample.counts(some)[ids] for some in slices])  # [slice, column, pair]
    sizes = np.array([some["tokens"].sum() for some in slices])

    judged = commonest[:_JUDGED]
    long = places(judged.filter(judged.str.len_chars() >= _LONG), sample.words)

    count, expected = pl.col("count"), pl.col("expected")
    found = []
    for i, some in enumerate(slices):
        others, other_sizes = np.delete(counts, i, axis=0), np.delete(sizes, i)[:, None, None]
        variant, word = sizes[i] * _among_the_best(others / other_sizes)
        own = pairs.with_columns(
            slice=pl.lit(some["slice"][0]),
            count=counts[i, 0],
            long_uses=sample.counts(some)[long].sum(),
            standard=counts[i, 1],
            expected=word,  # uses of the word, at the other slices' rate
            is_peculiar=np.minimum(counts[i, 0], word) > _PECULIAR * variant,
        ).filter(count > 0)
        # A name or a topic may be one letter from a common word, but it takes none of its uses.
        takes_its_place = (
            pl.col("is_peculiar")
            & (count >= 0.3 * pl.col("standard"))
            & (pl.col("standard") < 0.8 * expected)
            & (count < 2 * expected)
        )
        is_sure = count >= max(3, 5 * sizes[i] / other_sizes.sum())
        is_telling = takes_its_place & is_sure & (pl.col("rank") < _JUDGED)
        own = own.with_columns(
            is_habit=takes_its_place & (is_telling.sum().over("edit") >= _ALIKE),
            is_slip=pl.col("is_inside") & (count <= 0.2 * expected),
        )
        likeliest = own.sort(~pl.col("is_habit"), ~pl.col("is_slip"), "rank")
        found.append(likeliest.unique("variant", keep="first", maintain_order=True))
    return found


def _one_letter_apart(commonest: pl.Series, vocabulary: pl.Series) -> pl.DataFrame:
    """Each common `word` and its `rank`, with each `variant` in the vocabulary and the `edit`.

    An edit `is_inside` if it leaves the first and last letters, by which real words often differ.
    """
    word, at, old = pl.col("word"), pl.col("at"), pl.col("old")
    words = (
        commonest.to_frame("word").with_row_index("rank").filter(word.str.contains(r"^\p{L}{2,}$"))
    )
    letters = words.select(letter=word.str.extract_all(".").explode(empty_as_null=False))
    alphabet = letters["letter"].value_counts().sort("count", "letter")["letter"].tail(_ALPHABET)
    edits = [(a, b) for a in ["", *alphabet] for b in ["", "1", *alphabet] if a != b]
    edits += [(a, b) for a, readings in _OF_TWO_LETTERS.items() for b in readings]

    cuts = words.with_columns(at=pl.int_ranges(word.str.len_chars() + 1))
    cuts = cuts.explode("at", empty_as_null=False)
    cuts = pl.concat(cuts.with_columns(old=word.str.slice(at, n)) for n in range(3)).unique()
    after = at + old.str.len_chars()
    edited = cuts.join(pl.DataFrame(edits, ["old", "new"], orient="row"), on="old").select(
        "word",
        "rank",
        variant=word.str.head(at) + pl.col("new") + word.str.slice(after),
        edit=old + ">" + pl.col("new"),
        is_inside=(at > 0) & (after < word.str.len_chars()) & (word.str.len_chars() > 2),
    )
    # A join hashes the shorter side, which in a large study is not the vocabulary.
    pairs = edited.join(vocabulary.to_frame("variant"), on="variant")
    pairs = pairs.sort("rank", "variant", "is_inside", "edit")
    return pairs.unique(["word", "variant"], keep="first", maintain_order=True)
