"""Words of the texts that a reader would take for the word that was typed."""

import re

import polars as pl

from wordtide.corpus.corpus import Corpus

# Letters that editions and keyboards write in two ways, and that no normal form of Unicode joins.
_SPELT_OUT = {"œ": "oe", "æ": "ae", "ß": "ss", "ä": "ae", "ö": "oe", "ü": "ue", "ё": "е"}
_EITHER = re.compile("|".join([*_SPELT_OUT.values(), *_SPELT_OUT]))
_BARE = {"œ": "oe", "æ": "ae", "ß": "ss", "ø": "o", "ł": "l", "đ": "d", "ı": "i"}


def variants(corpus: Corpus, word: str) -> list[tuple[str, int]]:
    """The same word with such letters written the other way, and the uses of each."""

    def either(found: re.Match[str]) -> str:
        long = _SPELT_OUT.get(found[0], found[0])
        shorts = [short for short, other in _SPELT_OUT.items() if other == long]
        return f"(?:{'|'.join([long, *shorts] if found[0] == long else [long, found[0]])})"

    if not _EITHER.search(word):
        return []
    pattern = _EITHER.sub(either, pl.escape_regex(word))
    return [x for x in _used(corpus, corpus.words.str.contains(f"^{pattern}$")) if x[0] != word]


def unaccented(corpus: Corpus, word: str) -> list[tuple[str, int]]:
    """The words that differ from it only in accents and ligatures, and the uses of each."""

    def bare(words: pl.Series) -> pl.Series:
        return words.str.normalize("NFD").str.replace_all(r"\p{Mn}", "").str.replace_many(_BARE)

    return _used(corpus, bare(corpus.words) == bare(pl.Series([word]))[0])


def _used(corpus: Corpus, which: pl.Series) -> list[tuple[str, int]]:
    """Those of the vocabulary that the kept documents have, the commonest first."""
    ids = which.arg_true().to_numpy()
    counts = corpus.counts(corpus.kept, joined=False)[ids].tolist()
    found = zip(corpus.words.gather(ids), counts, strict=True)
    return sorted((x for x in found if x[1]), key=lambda x: (-x[1], x[0]))
