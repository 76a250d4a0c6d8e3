"""Text to words. One pattern finds the tokens, in the pieces of text that differ."""

import re
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from wordtide.runtime.errors import WordtideError, require

# How a token was written, which tells names from other words.
LOWER, CAPITAL, UNTELLING = 0, 1, 2

_INNER = r"[\p{L}\p{M}\p{Nd}\u{AD}\u{200C}\u{200D}]"
_REST = rf"{_INNER}*"
_FIRST_BREAK = r"[-‐¬\u{AD}][ \t]*\n[ \t]*"
_ELISION = r"(?:[cdjlmnstCDJLMNST]|(?:[Jj]us|[Ll]ors|[Pp]uis)?[Qq]u)['’]"  # l'amour is two words
_MAC = rf"M['’]\p{{Lu}}\p{{Ll}}{_REST}"  # but M'Carthy is one
_FIRST_WORD = (
    rf"{_MAC}|{_ELISION}|\p{{Nd}}*\p{{L}}{_REST}(?:(?:['’]\p{{L}}|{_FIRST_BREAK}\p{{Ll}}){_REST})*"
)

# Polars' patterns cannot look ahead, so an exception comes first, or is spelt out. Its boundary
# is ASCII's, since Unicode's takes an engine ten times slower. So do too many classes like \p{L}.
_LATIN = "a-zß-öø-ÿſ"
_EDGE = r"(?-u:\b)"
_LINE_BREAK = r"[-‐¬⸗=\u{AD}][ \t]*\n[ \t]*"  # ⸗ is Fraktur's hyphen, and = is how OCR reads it


def _start_of_none(words: list[str], letters: str = r"\p{Ll}") -> str:
    """A pattern for the start of any run of small letters but these."""
    firsts = sorted({word[0] for word in words if word})
    options = [f"[{letters}--[{''.join(firsts)}]]" if firsts else f"[{letters}]"]
    for first in firsts:
        rests = [word[1:] for word in words if word.startswith(first)]
        ended = "" if "" in rests else f"|{_EDGE}"
        options.append(f"{first}(?:{_start_of_none(rests, _LATIN)}{ended})")
    return "|".join(options)


_RESUMED = f"(?:{_start_of_none(['und', 'oder'])})"  # "Ein- und Ausfuhr" is broken at no word
_ITALIAN = (  # what elides; Unicode's word boundaries leave that to each language
    r"(?i-u:(?:a|da|de|ne|su|co|que|be)ll|(?:a|da|de|ne|su)?gl|(?:ness|alc|ciasc|qualc)?un|quest"
    r"|(?:tut|san|quan|ven|tren|cen)t|anch|senz|mezz|grand|quand|nient|qualcos|com|cos|dov|ch)['’]"
)
_WORD = "|".join(
    [
        rf"[nN]['’][tT]{_EDGE}",  # in "did n't"
        _MAC,
        _ELISION,
        rf"{_ITALIAN}(?:(?i-u:[b-df-gj-np-tv-z])[A-Z{_LATIN}]*|{_EDGE})",  # all's, but all'alba
        r"(?:[Cc]om|[Cc]os|[Dd]ov|[Qq]uand|[Cc]h)['’]",  # also before è
        # Catalan's col·lecció has a dot.
        rf"\p{{Nd}}*\p{{L}}(?:[lL]·[lL]|{_INNER}|['’]\p{{L}}|{_LINE_BREAK}{_RESUMED})*",
    ]
)
_BEFORE_A_CAPITAL = r"""[.!?:\n"'“‘«»„—¿¡\[]+"""
_SAFE_CUT = re.compile(r"(?<=[^\s\-‐¬⸗=\xad])\s")
_BLOCK = 2000  # characters

# Scripts written without spaces, and runs of their letters too long to be one word.
SPACELESS = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
UNSPLIT = r"[\p{Han}\p{Hiragana}\p{Katakana}]{7}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{25}"


def blocks(text: str) -> list[str]:
    """Cut a text into short pieces that join up to it again, never inside a token."""
    pieces, start = [], 0
    while cut := _SAFE_CUT.search(text, start + _BLOCK):
        pieces.append(text[start : cut.start()])
        start = cut.start()
    return [*pieces, text[start:]]


def plain(texts: pl.Expr) -> pl.Expr:
    """Texts without what the printer chose: long s, ligatures, hyphenation, quotes and spacing."""
    joined = texts.str.replace_all(rf"(\p{{L}}){_LINE_BREAK}({_RESUMED})|[\u{{AD}}ـ]", "${1}${2}")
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
    case: np.ndarray  # LOWER, CAPITAL or UNTELLING for each token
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
        """That of a new study."""
        from wordtide.sources.metadata.languages import codes

        named = codes(spoken) if (spoken := language or lemmatize) else set()
        return cls(lemmatize, tokenized, dotless_i=bool(named) and named <= {"tr", "az"})

    @property
    def recipe(self) -> dict[str, Any]:
        """Its part in a model's key. Under the first rules, the key knew of no others."""
        first = {"lemmatize": self.lemmatize, "tokenized": self.tokenized}
        return first if self.rules == 1 else asdict(self)

    @property
    def pattern(self) -> str:
        return r"\S+" if self.tokenized else _FIRST_WORD if self.rules == 1 else _WORD

    def normalize(self, spellings: pl.Series) -> pl.Series:
        joined = spellings.str.replace_all(rf"{_LINE_BREAK}|[\u{{AD}}\u{{200D}}ـ]", "")
        if self.rules > 1:  # Fraktur writes an umlaut as a small e, and has a second r.
            joined = joined.str.replace_all("([aouAOU])\u0364", "${1}\u0308").str.replace_all(
                "ꝛ", "r"
            )
        forms = joined.str.normalize("NFKC").str.replace_all(r"[’ʼ]", "'").str.replace_all(" ", "")
        if self.dotless_i:
            forms = forms.str.replace_many(["I", "İ"], ["ı", "i"])
        if self.lemmatize:  # before lowercasing, since "Krieg" is a noun and "krieg" a verb
            lemma = require("simplemma", "lemmas", "--lemmatize").lemmatize
            try:
                lemmas = [word and lemma(word, lang=self.lemmatize) for word in forms]
            except ValueError as error:
                raise WordtideError(
                    f'There are no lemmas for the language "{self.lemmatize}".\n'
                    "Give --lemmatize a code that simplemma knows, such as en, de, fr or la."
                ) from error
            forms = pl.Series(lemmas, dtype=pl.String)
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
        from wordtide.corpus.tokenizing.scanner import cut, spell_out

        pieces, numbers, ends = cut(texts, self.tokenized)
        # Punctuation is matched too and dropped below, having shown where sentences start.
        piece = pl.first()
        hard = pl.when(~piece.str.contains("^[A-Za-z]+$")).then(piece)  # the pattern is slow
        tokens = hard.str.extract_all(f"{self.pattern}|{_BEFORE_A_CAPITAL}")
        found = pieces.to_frame().select(tokens.fill_null(pl.concat_list(piece))).to_series()
        flat = found.explode(empty_as_null=False)
        is_word = flat.str.contains(r"\S" if self.tokenized else r"\p{L}")
        normal = self.normalize(flat.filter(is_word))
        words, word_of = normal.unique().sort(), np.full(len(flat), -1, np.int32)
        word_of[is_word.to_numpy()] = places(normal, words)
        capital = flat.str.contains(r"^\p{Lu}").to_numpy()
        shouted = flat.str.contains(r"^\p{Lu}[^\p{Ll}]*$").to_numpy()
        cases = np.c_[capital * CAPITAL + shouted, capital * UNTELLING].astype(np.uint8)

        sizes = found.list.len().to_numpy()
        bounds, most = np.append(0, sizes.cumsum(dtype=np.int64)), sizes[numbers].sum(dtype=int)
        ids, case = np.empty(most, np.uint32), np.empty(most, np.uint8)
        spell_out(numbers, ends, bounds, word_of, cases, ids, case)
        return Tokens(words, ids[: ends[-1]], case[: ends[-1]], np.diff(ends, prepend=0))
