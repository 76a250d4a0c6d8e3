"""Documents in another language than the rest, and documents in none.

No language is known beforehand. A hundred words make about half of the prose of any language, and
a document that has few of the corpus's hundred is looked at more closely.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from wordtide.check.finding import Finding
from wordtide.check.sample import Sample
from wordtide.runtime.messages import Option
from wordtide.runtime.wording import listing

_COMMONEST = 100  # words
_JUDGED = 2000  # tokens of a document
_JUDGED_AT_ONCE = 2_000_000
_LEAST_TOKENS = 30
_FAR_FEWER = 0.35  # of the usual share of those words
# Languages in the Latin alphabet take 45 to 70% of their letters from these, and chance takes 31%.
_USUAL_LETTERS = "[aeinorst]"
_LEAST_USUAL_LETTERS = 0.38


def find(sample: Sample) -> Iterator[Finding]:
    documents = sample.documents.filter(pl.col("tokens") >= _LEAST_TOKENS)
    read = documents.join(sample.texts, on="id", how="semi", maintain_order="left")
    if read.is_empty():
        return
    uses = sample.opening_words(read, _JUDGED)
    common, usual = _main_language(uses, read)
    is_common = np.zeros(len(sample.words), bool)
    is_common[common.to_numpy()] = True
    unlike = _with_few(sample, documents, is_common, _FAR_FEWER * usual)
    commonest = pl.DataFrame({"id": "", "word": common})
    is_all_suspect = _judged(sample, commonest, common)["not_language"][0]
    suspects = documents if is_all_suspect else unlike
    if suspects.is_empty():
        return

    verdicts = pl.concat(_judged(sample, uses, common) for uses in _openings(sample, suspects))
    judged = suspects.select("id", "tokens").join(verdicts, on="id")
    judged = judged.sort("tokens", "id", descending=[True, False])
    if len(noise := judged.filter("not_language")):
        yield Finding(
            "not language",
            "The letters make no words: a faulty text layer, or failed OCR. Make the text anew "
            "from the images, or set it aside.",
            documents=noise,
            options=[Option("finding", "not language")],
        )
    foreign = judged.filter(~pl.col("not_language")).join(unlike, on="id", how="semi")
    if len(foreign) and not is_all_suspect:
        openings = _openings(sample, documents.join(foreign, on="id", how="semi"))
        own = _commonest(pl.concat(uses.select("word") for uses in openings))[:5]
        yield Finding(
            "another language",
            "Some documents lack the commonest words of the rest. Theirs are "
            f"{listing(sample.words.gather(own))}.",
            documents=foreign.sort("tokens", "id", descending=[True, False]),
            options=[Option("finding", "another language")],
        )


def _openings(sample: Sample, documents: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """The documents' `opening_words`, no more at a time than memory easily holds."""
    batch = pl.col("tokens").clip(upper_bound=_JUDGED).cum_sum() // _JUDGED_AT_ONCE
    for _, some in documents.group_by(batch, maintain_order=True):
        yield sample.opening_words(some, _JUDGED)


def _commonest(uses: pl.DataFrame) -> pl.Series:
    counts = uses.group_by("word").len().sort("len", "word", descending=[True, False])
    return counts["word"].head(_COMMONEST)


def _main_language(uses: pl.DataFrame, documents: pl.DataFrame) -> tuple[pl.Series, float]:
    """The commonest words of the language of most of the text, and their usual share of a text."""

    def size(some: pl.DataFrame) -> int:
        return int(documents.join(some, on="id", how="semi")["tokens"].sum())

    common, usual, others = _one_language(uses)
    if 2 * size(others) > size(uses):
        second, its_usual, rest = _one_language(others)
        if size(others) - size(rest) > size(uses) - size(others):
            return second, its_usual
    return common, usual


def _one_language(uses: pl.DataFrame) -> tuple[pl.Series, float, pl.DataFrame]:
    """A language's commonest words, their usual share of a text, and the uses in other languages.

    It starts from one word, since the commonest hundred of a mixed corpus are themselves mixed.
    """
    common, share = _commonest(uses)[:1], pl.col("share")
    for _ in range(2):
        shares = uses.with_columns(share=pl.col("word").is_in(common.implode()).mean().over("id"))
        typical = shares.filter(share >= 0.5 * share.quantile(0.9))
        common = _commonest(typical)
    shares = uses.with_columns(share=pl.col("word").is_in(common.implode()).mean().over("id"))
    usual = shares.join(typical.select("id").unique(), on="id").select(share.median()).item()
    return common, usual, shares.filter(share < _FAR_FEWER * usual).drop("share")


def _with_few(
    sample: Sample, documents: pl.DataFrame, is_common: np.ndarray, least: float
) -> pl.DataFrame:
    """The documents of which the common words are less than that share, and surely so."""
    found = [documents.clear()]
    starts = documents.with_columns(pl.col("tokens").clip(upper_bound=10 * _JUDGED))
    for some, tokens in sample.scan(starts):
        sizes = some["tokens"].to_numpy()
        hits = np.add.reduceat(is_common.take(tokens), sizes.cumsum() - sizes, dtype=np.int32)
        found.append(some.filter(hits + np.sqrt(least * sizes) < least * sizes))
    return documents.join(pl.concat(found), on="id", how="semi", maintain_order="left")


def _judged(sample: Sample, uses: pl.DataFrame, common: pl.Series) -> pl.DataFrame:
    """For each `id`, whether its words are `not_language`."""
    word, times = pl.col("word"), pl.col("len")
    counts = uses.group_by("id", "word").len()
    counts = counts.with_columns(is_common=word.is_in(common.implode()))
    counts = counts.with_columns(word=sample.words.gather(counts["word"]))

    def total(of_a_word: pl.Expr) -> pl.Expr:
        return (of_a_word * times).sum()

    letters = total(word.str.count_matches(r"\p{L}"))
    spelt = pl.when(word.str.contains(r"^\D{3}")).then(word)  # and neither a code nor an initial
    latin = total(spelt.str.count_matches("[a-z]"))
    is_shifted = (latin > 0.6 * letters) & (
        total(spelt.str.count_matches(_USUAL_LETTERS)) < _LEAST_USUAL_LETTERS * latin
    )
    is_shattered = total(word.str.contains(r"^\p{Ll}$")) > 0.5 * times.sum()
    is_run_together = total(word.str.count_matches(r"\p{Ll}")) > 20 * times.sum()
    # Failed OCR has no common words but the corpus's own, and stray letters.
    is_its_own = ~pl.col("is_common") & ~word.str.contains(r"^\p{Ll}$")
    has_no_common_words = (times.sum() >= 200) & (
        times.filter(is_its_own).top_k(10).sum() < 0.05 * times.sum()
    )
    return counts.group_by("id").agg(
        not_language=is_shifted | is_shattered | is_run_together | has_no_common_words
    )
