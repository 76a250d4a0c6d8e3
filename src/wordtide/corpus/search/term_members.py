"""One member of a term's family, such as "war of 1812": reading it, and finding its uses."""

import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search import annotated_uses, annotated_words, unspaced, uses
from wordtide.corpus.search.annotated_words import Word
from wordtide.corpus.search.quoting import quote
from wordtide.corpus.tokenizing.patterns import WILDCARD
from wordtide.private_columns import CHARACTERS_AFTER, CHARACTERS_BEFORE
from wordtide.runtime.errors import NotFoundError, WordtideError
from wordtide.runtime.recent_results import keeps_recent

MOST_WORDS = 12  # in a phrase
_MOST_CHECKED = 200_000  # uses that are looked up in the text for their numbers and punctuation
_MOST_CHARACTERS = 100  # in a script without spaces
_DASH = r"[\p{Pd}¬⸗\u{AD}]"
_WORD_MARK = "\0"  # replaces each word of a use while its gaps are checked


@dataclass(frozen=True, eq=False)
class Form:
    """A word or a phrase, perhaps with wildcards, numbers and punctuation."""

    words: list[str]
    gaps: list[str]  # the numbers and punctuation before, between and after them
    slots: list[np.ndarray]  # the ids that each word stands for
    annotated: list[Word] | None = None  # the words, in a study with lemmas or tags

    @property
    def name(self) -> str:
        pieces = (gap + word for gap, word in zip(self.gaps, [*self.words, ""], strict=True))
        return "".join(pieces).strip()

    @property
    def has_marks(self) -> bool:
        """Whether it has numbers or punctuation."""
        return bool("".join(self.gaps).strip())

    @property
    def is_word(self) -> bool:
        """Whether it is one word or wildcard, and nothing else."""
        is_exact = self.annotated is None or self.annotated[0].is_exact
        return len(self.words) == 1 and not self.has_marks and is_exact


def parse_form(corpus: Corpus, text: str, query: str) -> Form:
    """The form in `text`, which is a part of the `query` that errors quote."""
    if corpus.vocabulary.analyses is not None:
        return _annotated_form(corpus, text, query)
    text = " ".join(re.sub(r"\*+", WILDCARD, text).split())
    pieces = corpus.tokenizer.split(pl.Series([text.replace("\0", " ")]))[0].to_list()
    _check_length(len(pieces) // 2, text, query)
    unlemmatized = replace(corpus.tokenizer, lemmatize=None).words(text)
    words = [
        typed.replace(WILDCARD, "*") if WILDCARD in typed else normal
        for typed, normal in zip(unlemmatized, corpus.normalize(text), strict=True)
    ]
    _require_a_word(words, query)
    return Form(words, pieces[::2], [_ids(corpus, word) for word in words])


def _annotated_form(corpus: Corpus, text: str, query: str) -> Form:
    """What the corpus has as one token stays whole. The tokenizer divides the rest."""
    typed = text.replace("\0", " ").split()
    _check_length(0, text, query)
    if len(typed) > 1 and annotated_words.is_known(corpus, "_".join(typed).replace("*", " ")):
        typed = ["_".join(typed)]
    pieces = [""]  # gap, word, gap, ..., gap
    for piece in typed:
        own = ["", piece, ""]
        if not annotated_words.is_one_word(corpus, piece):
            divided = corpus.tokenizer.split(pl.Series([re.sub(r"\*+", WILDCARD, piece)]))[0]
            own = divided.str.replace_all(WILDCARD, "*").to_list()
        pieces[-1] += " " + own[0]
        pieces += own[1:]
    pieces[0] = pieces[0].lstrip()
    _check_length(len(pieces) // 2, text, query)
    words = [annotated_words.word_of(corpus, piece) for piece in pieces[1::2]]
    _require_a_word([word.tag or word.text for word in words], query)
    return Form([word.name for word in words], pieces[::2], [word.ids for word in words], words)


def _check_length(word_count: int, text: str, query: str) -> None:
    if word_count > MOST_WORDS or len(text) > 40 * MOST_WORDS:
        raise WordtideError(
            f'"{query[:40]}…" is too long.', advice=f"Give at most {MOST_WORDS} words."
        )


def _require_a_word(words: list[str], query: str) -> None:
    if set(words) <= {"*"}:
        fault = "has a part that holds no word" if "|" in query else "holds no word"
        raise NotFoundError(
            f'"{query}" {fault}.',
            advice="Numbers, punctuation and * are searched only beside a word, as in war of 1812.",
        )


def _ids(corpus: Corpus, word: str) -> np.ndarray:
    """The ids that a word or a wildcard stands for."""
    if "*" not in word:
        ids = corpus.ids([word])
        return ids[ids >= 0]
    pattern = r"\S*".join(map(pl.escape_regex, word.split("*")))
    spellings = corpus.words.str.contains(f"^{pattern}$").arg_true().to_numpy()
    return pl.Series(corpus.vocabulary.merged(spellings)).unique().sort().to_numpy()


@keeps_recent(8)
def uses_of(corpus: Corpus, form: Form) -> pl.DataFrame:
    """A form's uses in all the kept documents. They may overlap."""
    if isinstance(form, UnspacedForm):
        return unspaced.uses_of(corpus, form.characters)
    if form.annotated:
        found = [annotated_uses.sequences(corpus, form.annotated)]
    else:
        found = [uses.sequences(corpus, form.slots, corpus.kept)]
    if not form.has_marks:
        return found[0]
    for i, gap in enumerate(form.gaps[1:-1]):
        if gap == "-":  # At a line's end, the two words were read as one.
            found.append(_with_two_as_one(corpus, form, i))
    candidates = pl.concat(found)
    if len(candidates) > _MOST_CHECKED:
        raise WordtideError(
            f'"{form.name}" would have to be looked up in {len(candidates):,} places; the limit is '
            f"{_MOST_CHECKED:,}.",
            advice="Add a rarer word to it, or leave out its numbers and punctuation.",
        )
    return _with_its_marks(corpus, form, candidates)


def _with_two_as_one(corpus: Corpus, form: Form, i: int) -> pl.DataFrame:
    """The uses in which the word at `i` and the next are one token."""
    if words := form.annotated:
        joined = annotated_words.word_of(corpus, words[i].typed + words[i + 1].typed)
        return annotated_uses.sequences(corpus, [*words[:i], joined, *words[i + 2 :]])
    as_one = _ids(corpus, form.words[i] + form.words[i + 1])
    return uses.sequences(corpus, [*form.slots[:i], as_one, *form.slots[i + 2 :]], corpus.kept)


def _with_its_marks(corpus: Corpus, form: Form, candidates: pl.DataFrame) -> pl.DataFrame:
    """Those that have the form's numbers and punctuation, and how far these reach on each side."""
    first, *inner, last = map(_gap_pattern, form.gaps)
    text = quote(corpus, candidates, 40 + 2 * max(map(len, form.gaps)))
    gaps = [rf"\s*{gap}\s*" if gap else f"[^{_WORD_MARK}]*" for gap in inner]
    whole = _WORD_MARK.join(["^", *gaps, "$"])

    def fits(match: pl.Series) -> pl.Series:
        own_gaps = corpus.tokenizer.split(match).list.gather_every(2)
        return own_gaps.list.join(_WORD_MARK).str.contains(whole)

    on_one_line = text["match"].str.replace_all(rf"{_DASH}\s+", "-")
    before = pl.col("left").str.extract(rf"({first}\s*)$" if first else "()$")
    after = pl.col("right").str.extract(rf"^(\s*{last})" if last else "^()")
    checked = text.select(
        before.str.len_chars().alias(CHARACTERS_BEFORE),
        after.str.len_chars().alias(CHARACTERS_AFTER),
        fits=fits(text["match"]) | fits(on_one_line),
    )
    return candidates.hstack(checked).filter("fits").drop("fits").drop_nulls()


def _gap_pattern(gap: str) -> str:
    """What a typed gap matches: itself, with any kind of dash or quote, however it is spaced."""
    alike = dict.fromkeys("-‐–—", _DASH) | dict.fromkeys("'‘’", "['‘’]")
    alike |= dict.fromkeys('"“”', '["“”]')
    marks = [
        rf"\b{mark}\b" if mark.isdecimal() else alike.get(mark, pl.escape_regex(mark))
        for mark in re.findall(r"\d+|\S", gap)
    ]
    return r"\s*".join(marks)


@dataclass(frozen=True, eq=False, kw_only=True)
class UnspacedForm(Form):
    """A form in a script without spaces. Its words are only one way to divide it."""

    characters: unspaced.Characters

    @property
    def name(self) -> str:
        return self.characters.name

    @property
    def is_word(self) -> bool:
        return False


def parse_member(corpus: Corpus, text: str, query: str) -> Form:
    """The form in `text`, in any script. It may be in quotation marks."""
    bare = re.sub(r'^["“](.*)["”]$', r"\1", text)
    is_quoted = bare != text
    if corpus.vocabulary.analyses is None:
        bare = annotated_words.without_syntax(corpus, bare)
    if not unspaced.is_unspaced(corpus, bare) or annotated_words.needs_annotation(corpus, bare):
        return parse_form(corpus, bare, query)
    if len(bare) > _MOST_CHARACTERS:
        raise WordtideError(
            f'"{query[:40]}…" is too long.', advice=f"Give at most {_MOST_CHARACTERS} characters."
        )
    characters, words, gaps = unspaced.parse(corpus, bare, is_quoted)
    return UnspacedForm(words, gaps, [_ids(corpus, word) for word in words], characters=characters)
