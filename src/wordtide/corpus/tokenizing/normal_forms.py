"""Ways of writing a token that make no other word of it, under rules 3."""

from collections.abc import Callable

import polars as pl

from wordtide.corpus.tokenizing.patterns import ABBREVIATION, BRACKET, GREEK_ELISION

_INNER_MARK = f"{BRACKET}|[.״׳“”]|''"
_ACUTE, _GRAVE, _CIRCUMFLEX = "\u0301", "\u0300", "\u0342"
# Where a Greek word cannot end, a mark after it is one of elision. Elsewhere it may close a
# quotation, so it is kept only in the commonest such words.
_ELIDED = r"(?:^(?i:δι|γι|παρ|[αι]\p{M}+[ρν])|[βγδζθκλμπστφχΒΓΔΖΘΚΛΜΠΤΦΧ])'$"
_VARIATION_SELECTOR = r"[\u{FE00}-\u{FE0F}\u{E0100}-\u{E01EF}]"  # chooses a glyph
_TAKEN_APART = {"\u0e4d\u0e32": "\u0e33", "\u0ecd\u0eb2": "\u0eb3"}  # Thai and Lao am, by NFKC


def before_nfkc(spellings: pl.Series) -> pl.Series:
    """No editor's brackets, and one way to write an abbreviation, an acronym and a Greek word."""
    words = changed_where(spellings, spellings.str.contains(_INNER_MARK), _without_marks)
    return changed_where(words, words.str.contains(r"\p{Greek}"), _greek)


def after_nfkc(forms: pl.Series) -> pl.Series:
    return forms.str.replace_many(_TAKEN_APART).str.replace_all(_VARIATION_SELECTOR, "")


def changed_where(
    texts: pl.Series, which: pl.Series, change: Callable[[pl.Series], pl.Series]
) -> pl.Series:
    """The texts, with a slow change made only to those that need it."""
    rows = which.arg_true()
    return texts.clone().scatter(rows, change(texts.gather(rows))) if len(rows) else texts


def _without_marks(spellings: pl.Series) -> pl.Series:
    words = spellings.str.replace_all(BRACKET, "")
    # U.S.A is U.S.A., but an annotated corpus's token, such as a web address, gets no dot.
    dotted = words.str.replace(r"(\.\p{L}+\p{M}*)$", "${1}.")
    words = dotted.zip_with(words.str.contains(f"(?i)^(?:{ABBREVIATION})$"), words)
    return words.str.replace_all("[“”״]|''", '"').str.replace_all("׳", "'")


def _greek(spellings: pl.Series) -> pl.Series:
    """A word's accent turns grave before another word, and an enclitic gives it a second one."""
    words = spellings.str.replace(f"{GREEK_ELISION}$", "'").str.normalize("NFD")
    # Some editions write the mark of elision as a breathing, which no consonant but rho takes.
    words = words.str.replace(r"([βγδζθκλμνπστφχ])\u{313}$", "${1}'")
    words = words.zip_with(words.str.contains(_ELIDED), words.str.strip_suffix("'"))
    words = words.str.replace_all(_GRAVE, _ACUTE)
    return words.str.replace(f"([{_ACUTE}{_CIRCUMFLEX}].+){_ACUTE}", "${1}")
