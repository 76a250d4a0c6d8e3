"""Words of the texts that a reader would take for the word that was typed."""

import re

import polars as pl

from wordtide.corpus.corpus import Corpus

# Letters that editions and keyboards write in two ways, and that no normal form of Unicode joins.
_SPELT_OUT = {"œ": "oe", "æ": "ae", "ß": "ss", "ä": "ae", "ö": "oe", "ü": "ue", "ё": "е"}
_EITHER = re.compile("|".join([*_SPELT_OUT.values(), *_SPELT_OUT]))
_BARE = {"œ": "oe", "æ": "ae", "ß": "ss", "ø": "o", "ł": "l", "đ": "d", "ı": "i"}


def variants(corpus: Corpus, word: str) -> list[tuple[str, int]]:
    """The texts' other spellings of a word, such as "coeur" for "cœur", and the uses of each."""

    def either(found: re.Match[str]) -> str:
        typed = found[0]
        if typed in _SPELT_OUT:
            others = [_SPELT_OUT[typed]]
        else:
            others = [letter for letter, spelt_out in _SPELT_OUT.items() if spelt_out == typed]
        return f"(?:{'|'.join([typed, *others])})"

    if not _EITHER.search(word):
        return []
    pattern = _EITHER.sub(either, pl.escape_regex(word))
    return _used(corpus, corpus.words.str.contains(f"^{pattern}$") & (corpus.words != word))


def unaccented(corpus: Corpus, word: str) -> list[tuple[str, int]]:
    """The words that differ from `word` only in accents and ligatures, and the uses of each."""

    def bare(words: pl.Series) -> pl.Series:
        return words.str.normalize("NFD").str.replace_all(r"\p{Mn}", "").str.replace_many(_BARE)

    return _used(corpus, bare(corpus.words) == bare(pl.Series([word]))[0])


def _used(corpus: Corpus, which: pl.Series) -> list[tuple[str, int]]:
    """Those of the vocabulary that the kept documents have, the commonest first."""
    ids = which.arg_true().to_numpy()
    counts = corpus.counts(corpus.kept, joined=False)[ids].tolist()
    found = [(word, n) for word, n in zip(corpus.words.gather(ids), counts, strict=True) if n]
    return sorted(found, key=lambda pair: (-pair[1], pair[0]))
