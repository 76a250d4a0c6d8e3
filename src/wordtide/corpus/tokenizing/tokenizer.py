"""Text to words. One pattern finds the tokens, in the pieces of text that differ."""

import re
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
import polars as pl

from wordtide.corpus.tokenizing import normal_forms, patterns
from wordtide.corpus.tokenizing.dividing import divided
from wordtide.corpus.tokenizing.normal_forms import changed_where
from wordtide.corpus.tokenizing.patterns import AFTER_LINE_BREAK, LINE_BREAK
from wordtide.runtime.errors import WordtideError, require
from wordtide.runtime.messages import Message, Option

# How a token was written, which tells names from other words. A capital tells nothing at the start
# of a sentence, or in a word of nothing but capitals.
LOWER, CAPITAL, AMBIGUOUS = 0, 1, 2

_BEFORE_A_CAPITAL = r"""[.!?:\n"'“‘«»„—¿¡\[]"""
_SAFE_CUT = re.compile(r"(?<=[^\s\-‐¬⸗=\xad])[^\S\x1c-\x1f]")  # Polars' \s lacks those four
_SAFE_CUT_UNSPACED = re.compile(rf"{_SAFE_CUT.pattern}|(?<=[。．！？，、])")
_BLOCK_LENGTH = 2000  # characters


def plain(texts: pl.Expr) -> pl.Expr:
    """Texts without what the printer chose: long s, ligatures, hyphenation, quotes and spacing."""
    joined = texts.str.replace_all(
        rf"(\p{{L}}){LINE_BREAK}({AFTER_LINE_BREAK})|[\u{{AD}}ـ]", "${1}${2}"
    )
    straight = joined.str.normalize("NFKC").str.replace_many(list("‘’ʼ“”„"), list("'''\"\"\""))
    return straight.str.replace_all(r"\s+", " ")


_FEW_WORDS = 5  # for which a search is quicker than a join


def places(words: list[str] | pl.Series, among: pl.Series) -> np.ndarray:
    """Where each word stands in a vocabulary, or -1."""
    if len(words) <= _FEW_WORDS:
        rows = map(among.cast(pl.String).index_of, words)
        return np.array([-1 if row is None else row for row in rows], np.int64)
    asked = pl.DataFrame({"word": words}, {"word": pl.String})
    known = among.to_frame("word").with_row_index()
    if 10 * len(asked) < len(known):  # hash the few words, not the whole vocabulary
        known = known.filter(among.is_in(asked["word"].implode()))
    found = asked.join(known, on="word", how="left", maintain_order="left")["index"]
    return found.cast(pl.Int64).fill_null(-1).to_numpy(writable=True)


def bounds_of(sizes: pl.Series) -> np.ndarray:
    """Where each of some things starts if they are laid end to end, and where the last ends."""
    return np.append(0, sizes.to_numpy().cumsum(dtype=np.int64))


@dataclass(frozen=True)
class Tokens:
    """The tokens of some texts. A character is counted through all the texts, end to end."""

    words: pl.Series  # the distinct words, sorted
    ids: np.ndarray  # each token's place in `words`
    case: np.ndarray  # LOWER, CAPITAL or AMBIGUOUS for each token
    starts: np.ndarray  # each token's first character, in order
    ends: np.ndarray  # the character after its last
    # With annotation, a word comes once for each lemma, pos, tag and part that it has here.
    analyses: pl.DataFrame | None = None

    def before(self, characters: np.ndarray) -> np.ndarray:
        """How many tokens start before each of these characters."""
        return np.searchsorted(self.starts, characters.astype(self.starts.dtype))


@dataclass(frozen=True)
class Tokenizer:
    """How a study turns text into words. Its documents, queries and seeds all go through it."""

    lemmatize: str | None = None
    tokenized: bool = False
    rules: int = 3  # A study keeps those that it began with.
    dotless_i: bool = False  # whether the small form of I is ı, as in Turkish

    @classmethod
    def chosen(cls, lemmatize: str | None, tokenized: bool, language: str | None) -> Self:
        """The tokenizer for a new study with these options."""
        from wordtide.sources.metadata.languages import codes

        languages = codes(language or lemmatize or "")
        return cls(lemmatize, tokenized, dotless_i=bool(languages) and languages <= {"tr", "az"})

    @property
    def keeps_annotation(self) -> bool:
        """Whether lemmas are stored beside the words. Under earlier rules they replace them."""
        return self.rules >= 3

    @property
    def recipe(self) -> dict[str, Any]:
        """Its part in a model's key. Keys that were stored under rules 1 have just two fields."""
        first = {"lemmatize": self.lemmatize, "tokenized": self.tokenized}
        return first if self.rules == 1 else asdict(self)

    @property
    def finds_words_in_any_script(self) -> bool:
        """Whether it divides Chinese, Japanese and Thai, and keeps words with marks whole."""
        return self.rules > 2 and not self.tokenized

    def normalize(self, spellings: pl.Series) -> pl.Series:
        """Tokens as they were written, made into words of the vocabulary."""
        forms = changed_where(spellings, spellings.str.contains("[^A-Za-z]"), self._standard)
        if self.dotless_i:
            forms = forms.str.replace_many(["I", "İ"], ["ı", "i"])
        if self.lemmatize:  # before lowercasing, since "Krieg" is a noun and "krieg" a verb
            forms = _lemmas(forms, self.lemmatize)
        words = forms.str.to_lowercase().str.replace_all("i\u0307", "i", literal=True)
        return pl.select(word=pl.when(words != "").then(words).otherwise(spellings)).to_series()

    def _standard(self, spellings: pl.Series) -> pl.Series:
        """Tokens without what the printer or the editor chose, but still with their capitals."""
        distinct = spellings.unique()  # Text without spaces gives each word over and over.
        joined = distinct.str.replace_all(rf"{LINE_BREAK}|[\u{{AD}}\u{{200D}}ـ]", "")
        if self.rules > 1:  # Fraktur writes an umlaut as a small e, and has a second r.
            joined = joined.str.replace_all("([aouAOU])\u0364", "${1}\u0308")
            joined = joined.str.replace_all("ꝛ", "r")
        if self.finds_words_in_any_script:
            joined = normal_forms.before_nfkc(joined)
        forms = joined.str.normalize("NFKC").str.replace_all(r"[’ʼ]", "'").str.replace_all(" ", "")
        forms = normal_forms.after_nfkc(forms) if self.rules > 2 else forms
        return forms.gather(places(spellings, distinct))

    def words(self, text: str) -> list[str]:
        """The words of a query."""
        return list(_words_of_query(self, text))

    def split(self, texts: pl.Series) -> pl.Series:
        """Each text as a list of gap, token, gap, ..., gap. Stored text has no NUL."""
        return self._split(texts, "")

    def _split(self, texts: pl.Series, or_else: str) -> pl.Series:
        """As `split`, where `or_else` is added to the pattern of a token."""
        if self.rules < 3:
            word = patterns.RULES_1_WORD if self.rules == 1 else patterns.RULES_2_WORD
            return _marked(texts, (r"\S+" if self.tokenized else word) + or_else).str.split("\0")
        if self.tokenized:
            tagged = rf"\x00({patterns.TAGGED_PUNCTUATION})\x00"
            found = _marked(texts, patterns.OWN_WORD + or_else)
            return found.str.replace_all(tagged, "${1}").str.split("\0")
        has_marks = texts.str.contains(patterns.MAY_HAVE_MARKS)
        found = changed_where(texts, ~has_marks, lambda x: _marked(x, patterns.WORD + or_else))
        found = changed_where(found, has_marks, lambda x: _marked_with_marks(x, or_else))
        return divided(found.str.split("\0"))

    def blocks(self, text: str) -> list[str]:
        """Cut a text into short pieces that join up to it again, never inside a token."""
        safe_cut = _SAFE_CUT_UNSPACED if self.finds_words_in_any_script else _SAFE_CUT
        pieces, start = [], 0
        while (cut := safe_cut.search(text, start + _BLOCK_LENGTH)) and cut.start() < len(text):
            pieces.append(text[start : cut.start()])
            start = cut.start()
        return [*pieces, text[start:]]

    def spans(self, texts: pl.Series) -> tuple[np.ndarray, np.ndarray]:
        """The `starts` and `ends` that `encode` would give. For a few texts, this is quicker."""
        found = tokens_among(self.split(texts))
        before = bounds_of(texts.str.len_chars())[found["piece"].to_numpy()]
        return found["start"].to_numpy() + before, found["end"].to_numpy() + before

    def encode(self, texts: pl.Series) -> Tokens:
        """The tokens of all the texts, end to end."""
        from wordtide.corpus.tokenizing.scanner import cut, spell_out

        pieces, numbers, text_ends = cut(texts, self.tokenized)
        words, entries = self._entries(pieces)
        most = int(texts.str.len_bytes().sum()) + 1  # What is never written takes no memory.
        ids, case = np.empty(most, np.uint32), np.empty(most, np.uint8)
        starts, ends = np.empty(most, np.int32), np.empty(most, np.int32)
        n = spell_out(numbers, text_ends, entries, ids, case, starts, ends)
        return Tokens(words, ids[:n], case[:n], starts[:n], ends[:n])

    def _entries(self, pieces: pl.Series) -> tuple[pl.Series, np.ndarray]:
        """The pieces' distinct words, and their entries for `spell_out`."""
        from wordtide.corpus.tokenizing import scanner

        found = self._tokens_and_marks(pieces)
        spellings, owners = found["spelling"], found["piece"].cast(pl.Int64).to_numpy()
        is_word = ~spellings.str.contains(f"^{_BEFORE_A_CAPITAL}$")
        if self.tokenized and self.rules < 3:
            is_word = spellings.str.contains(r"\S")
        words, word_ids = _sorted_and_numbered(self.normalize(spellings.filter(is_word)))
        opens = ~is_word  # The dot of "U.S." may end a sentence as well.
        if self.finds_words_in_any_script:
            opens |= spellings.str.ends_with(".")

        # A piece's entries follow one another in `found`. The later ones go after all the first.
        is_later = np.diff(owners, prepend=-1) == 0
        rows = np.where(is_later, len(pieces) + is_later.cumsum() - 1, owners)
        entries = np.zeros((len(pieces) + is_later.sum(), scanner.ENTRY_COLUMNS), np.int32)
        entries[:, scanner.WORD], entries[:, scanner.OPENS] = scanner.NO_WORD, scanner.AS_BEFORE
        entries[rows[is_word.to_numpy()], scanner.WORD] = word_ids
        entries[rows, scanner.START], entries[rows, scanner.END] = found["start"], found["end"]
        entries[rows, scanner.CASE_WITHIN], entries[rows, scanner.CASE_AT_START] = _cases(spellings)
        entries[rows, scanner.OPENS] = opens
        entries[: len(pieces), scanner.PIECE_LENGTH] = pieces.str.len_chars()
        entries[rows[:-1], scanner.NEXT] = np.where(is_later, rows, 0)[1:]
        return words, entries

    def lengths(self, texts: pl.Series) -> np.ndarray:
        """The number of tokens in each text."""
        return np.diff(self.encode(texts).before(bounds_of(texts.str.len_chars())))

    def _tokens_and_marks(self, pieces: pl.Series) -> pl.DataFrame:
        """The pieces' tokens, and the punctuation that shows that a sentence starts.

        Each has the number of its `piece`, its `spelling`, and its `start` and `end` in the piece.
        """
        table = pieces.to_frame("spelling").with_row_index("piece")
        spelling = pl.col("spelling")
        # The pattern is slow, and a piece of plain letters is one token anyway.
        is_plain = pieces.str.contains("^[A-Za-z]+$")
        whole = table.filter(is_plain).with_columns(start=0, end=spelling.str.len_chars())
        others = table.filter(~is_plain)
        found = tokens_among(self._split(others["spelling"], f"|{_BEFORE_A_CAPITAL}"))
        found = found.with_columns(piece=others["piece"].gather(found["piece"]))
        return pl.concat([whole, found], how="diagonal_relaxed")


def _sorted_and_numbered(words: pl.Series) -> tuple[pl.Series, np.ndarray]:
    """The distinct words in order, and each word's place among those."""
    numbers = words.rank("dense").to_numpy() - 1
    examples = np.empty(numbers.max() + 1 if len(words) else 0, np.uint32)
    examples[numbers] = np.arange(len(words))
    return words.gather(examples), numbers


def _marked(texts: pl.Series, pattern: str) -> pl.Series:
    """The texts with a NUL on either side of each match."""

    def mark(some: pl.Series, own_pattern: str) -> pl.Series:
        return some.str.replace_all(own_pattern, "\0${0}\0")

    is_latin = texts.str.contains(f"^{patterns.MOSTLY_LATIN}*$")
    found = changed_where(texts, is_latin, lambda x: mark(x, patterns.for_latin(pattern)))
    return changed_where(found, ~is_latin, lambda x: mark(x, pattern))


def _marked_with_marks(texts: pl.Series, or_else: str) -> pl.Series:
    """As `_marked`. The bracket in "[Pg xii]town" closes a page's number, and joins nothing."""
    found = _marked(texts, patterns.WORD_WITH_MARKS + or_else)
    return found.str.replace_all(r"\x00([ivxlc]+)\](\p{L})", "\0${1}\0]\0${2}")


def tokens_among(parts: pl.Series) -> pl.DataFrame:
    """From lists of gap, token, gap, ..., gap: each token's `piece`, `spelling`, `start`, `end`."""
    sizes = parts.list.len()
    firsts, flat = bounds_of(sizes), parts.explode(empty_as_null=False)
    characters = bounds_of(flat.str.len_chars())
    owner = np.arange(len(parts)).repeat(sizes.to_numpy())
    rows = np.flatnonzero((np.arange(len(flat)) - firsts[owner]) % 2)
    before = characters[firsts[owner[rows]]]
    return pl.DataFrame(
        {
            "piece": owner[rows],
            "spelling": flat.gather(rows),
            "start": characters[rows] - before,
            "end": characters[rows + 1] - before,
        }
    )


def _cases(spellings: pl.Series) -> tuple[np.ndarray, np.ndarray]:
    """Each spelling's case within a sentence, and at the start of one."""
    capital = spellings.str.contains(r"^\p{Lu}").to_numpy()
    all_capitals = spellings.str.contains(r"^\p{Lu}[^\p{Ll}]*$").to_numpy()
    within = np.select([all_capitals, capital], [AMBIGUOUS, CAPITAL], LOWER)
    at_start = np.where(capital, AMBIGUOUS, LOWER)
    return within, at_start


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


@lru_cache(maxsize=16)  # A query is divided several times, and the pattern is slow to start.
def _words_of_query(tokenizer: Tokenizer, text: str) -> tuple[str, ...]:
    spellings = tokenizer.split(pl.Series([text.replace("\0", " ")], dtype=pl.String))[0][1::2]
    return tuple(tokenizer.normalize(spellings))
