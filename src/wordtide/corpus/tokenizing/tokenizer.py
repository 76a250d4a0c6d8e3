"""Text to words. One pattern finds the tokens, in the pieces of text that differ."""

import re
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from wordtide.corpus.tokenizing.patterns import AFTER_LINE_BREAK, LINE_BREAK, RULES_1_WORD, WORD
from wordtide.runtime.errors import WordtideError, require
from wordtide.runtime.messages import Message, Option

# How a token was written, which tells names from other words. A capital tells nothing at the start
# of a sentence, or in a word of nothing but capitals.
LOWER, CAPITAL, AMBIGUOUS = 0, 1, 2

_BEFORE_A_CAPITAL = r"""[.!?:\n"'“‘«»„—¿¡\[]+"""
_SAFE_CUT = re.compile(r"(?<=[^\s\-‐¬⸗=\xad])\s")
_BLOCK_LENGTH = 2000  # characters

# Scripts written without spaces, and runs of their letters too long to be one word.
SPACELESS = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
UNSPLIT = r"[\p{Han}\p{Hiragana}\p{Katakana}]{7}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{25}"


def blocks(text: str) -> list[str]:
    """Cut a text into short pieces that join up to it again, never inside a token."""
    pieces, start = [], 0
    while cut := _SAFE_CUT.search(text, start + _BLOCK_LENGTH):
        pieces.append(text[start : cut.start()])
        start = cut.start()
    return [*pieces, text[start:]]


def plain(texts: pl.Expr) -> pl.Expr:
    """Texts without what the printer chose: long s, ligatures, hyphenation, quotes and spacing."""
    joined = texts.str.replace_all(
        rf"(\p{{L}}){LINE_BREAK}({AFTER_LINE_BREAK})|[\u{{AD}}ـ]", "${1}${2}"
    )
    straight = joined.str.normalize("NFKC").str.replace_many(list("‘’ʼ“”„"), list("'''\"\"\""))
    return straight.str.replace_all(r"\s+", " ")


def places(words: list[str] | pl.Series, among: pl.Series) -> np.ndarray:
    """Where each word stands in a vocabulary, or -1."""
    asked = pl.DataFrame({"word": words}, {"word": pl.String})
    known = among.to_frame("word").with_row_index()
    if 10 * len(asked) < len(known):  # hash the few words, not the whole vocabulary
        known = known.filter(among.is_in(asked["word"].implode()))
    found = asked.join(known, on="word", how="left", maintain_order="left")["index"]
    return found.cast(pl.Int64).fill_null(-1).to_numpy(writable=True)


@dataclass(frozen=True)
class Tokens:
    words: pl.Series  # the distinct words, sorted
    ids: np.ndarray  # each token's place in `words`
    case: np.ndarray  # LOWER, CAPITAL or AMBIGUOUS for each token
    lengths: np.ndarray  # the number of tokens in each text


@dataclass(frozen=True)
class Tokenizer:
    """How a study turns text into words. Its documents, queries and seeds all go through it."""

    lemmatize: str | None = None
    tokenized: bool = False
    rules: int = 2  # A study keeps those that it began with.
    dotless_i: bool = False  # whether the small form of I is ı, as in Turkish

    @classmethod
    def chosen(cls, lemmatize: str | None, tokenized: bool, language: str | None) -> Self:
        """The tokenizer for a new study with these options."""
        from wordtide.sources.metadata.languages import codes

        languages = codes(language or lemmatize or "")
        return cls(lemmatize, tokenized, dotless_i=bool(languages) and languages <= {"tr", "az"})

    @property
    def recipe(self) -> dict[str, Any]:
        """Its part in a model's key. Keys that were stored under rules 1 have just two fields."""
        first = {"lemmatize": self.lemmatize, "tokenized": self.tokenized}
        return first if self.rules == 1 else asdict(self)

    @property
    def pattern(self) -> str:
        """The regular expression for a token."""
        if self.tokenized:
            return r"\S+"
        return RULES_1_WORD if self.rules == 1 else WORD

    def normalize(self, spellings: pl.Series) -> pl.Series:
        """Tokens as they were written, made into words of the vocabulary."""
        joined = spellings.str.replace_all(rf"{LINE_BREAK}|[\u{{AD}}\u{{200D}}ـ]", "")
        if self.rules > 1:  # Fraktur writes an umlaut as a small e, and has a second r.
            joined = joined.str.replace_all("([aouAOU])\u0364", "${1}\u0308")
            joined = joined.str.replace_all("ꝛ", "r")
        forms = joined.str.normalize("NFKC").str.replace_all(r"[’ʼ]", "'").str.replace_all(" ", "")
        if self.dotless_i:
            forms = forms.str.replace_many(["I", "İ"], ["ı", "i"])
        if self.lemmatize:  # before lowercasing, since "Krieg" is a noun and "krieg" a verb
            forms = _lemmas(forms, self.lemmatize)
        words = forms.str.to_lowercase().str.replace_all("i\u0307", "i", literal=True)
        return pl.select(word=pl.when(words != "").then(words).otherwise(spellings)).to_series()

    def words(self, text: str) -> list[str]:
        """The words of a query."""
        spellings = pl.Series([text], dtype=pl.String).str.extract_all(self.pattern)[0]
        return self.normalize(spellings).to_list()

    def split(self, texts: pl.Series) -> pl.Series:
        """Each text as a list of gap, token, gap, ..., gap. Stored text has no NUL."""
        return texts.str.replace_all(self.pattern, "\0${0}\0").str.split("\0")

    def encode(self, texts: pl.Series) -> Tokens:
        """The tokens of all the texts, end to end."""
        from wordtide.corpus.tokenizing.scanner import cut, spell_out

        pieces, piece_numbers, ends = cut(texts, self.tokenized)
        by_piece = self._tokens_and_marks(pieces)
        spellings = by_piece.explode(empty_as_null=False)
        is_word = spellings.str.contains(r"\S" if self.tokenized else r"\p{L}")
        normal = self.normalize(spellings.filter(is_word))
        words = normal.unique().sort()
        word_ids = np.full(len(spellings), -1, np.int32)
        word_ids[is_word.to_numpy()] = places(normal, words)

        sizes = by_piece.list.len().to_numpy()
        bounds = np.append(0, sizes.cumsum(dtype=np.int64))
        most = sizes[piece_numbers].sum(dtype=int)
        ids, case = np.empty(most, np.uint32), np.empty(most, np.uint8)
        spell_out(piece_numbers, ends, bounds, word_ids, _cases(spellings), ids, case)
        return Tokens(words, ids[: ends[-1]], case[: ends[-1]], np.diff(ends, prepend=0))

    def _tokens_and_marks(self, pieces: pl.Series) -> pl.Series:
        """A list for each piece: its tokens, and the punctuation that shows a sentence starts."""
        piece = pl.first()
        # The pattern is slow, and a piece of plain letters is one token anyway.
        unusual = pl.when(~piece.str.contains("^[A-Za-z]+$")).then(piece)
        found = unusual.str.extract_all(f"{self.pattern}|{_BEFORE_A_CAPITAL}")
        return pieces.to_frame().select(found.fill_null(pl.concat_list(piece))).to_series()


def _cases(spellings: pl.Series) -> np.ndarray:
    """Two columns: each spelling's case within a sentence, and at the start of one."""
    capital = spellings.str.contains(r"^\p{Lu}").to_numpy()
    all_capitals = spellings.str.contains(r"^\p{Lu}[^\p{Ll}]*$").to_numpy()
    within = np.select([all_capitals, capital], [AMBIGUOUS, CAPITAL], LOWER)
    at_start = np.where(capital, AMBIGUOUS, LOWER)
    return np.column_stack([within, at_start]).astype(np.uint8)


def _lemmas(forms: pl.Series, language: str) -> pl.Series:
    lemma = require("simplemma", "lemmas", Option("lemmatize")).lemmatize
    try:
        lemmas = [lemma(form, lang=language) if form else form for form in forms]
    except ValueError as error:
        codes = " a code that simplemma knows, such as en, de, fr or la."
        raise WordtideError(
            f'There are no lemmas for the language "{language}".',
            advice=Message("Give ", Option("lemmatize"), codes),
        ) from error
    return pl.Series(lemmas, dtype=pl.String)
