"""Queries in scripts without spaces. They are found in the text, however it was divided."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain

import numpy as np
import polars as pl

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search.quoting import quote
from wordtide.corpus.search.uses import USES
from wordtide.corpus.shards import Excerpt, read_blocks, read_excerpts
from wordtide.corpus.tokenizing.patterns import UNSPACED
from wordtide.corpus.tokenizing.tokenizer import bounds_of, tokens_among
from wordtide.corpus.tokens import by_shard
from wordtide.corpus.vocabulary import leftmost
from wordtide.private_columns import (
    BLOCK_COUNT,
    CHARACTERS_AFTER,
    CHARACTERS_BEFORE,
    CLEANED,
    FIRST_BLOCK,
    FIRST_TOKEN,
    REPAIRED,
    ROW,
    SHARD,
)

_UNSEEN = r"[\u{200C}\u{200D}\u{FE00}-\u{FE0F}\u{E0100}-\u{E01EF}]*"
# Spaces, or the end of a line. A blank line or an indent ends a paragraph, which no match crosses.
_SPACING = r"(?:[ \t]*\r?\n[ \t]*|[ \t\u{200B}]+|\u{3000})?"
_DIGIT, _LATIN = r"\d", "[a-zａ-ｚ]"
_ACCENT = r"[\p{M}ﾞﾟ]"  # with one, the last letter is another: か is not が
_COMPATIBLE = [range(0x2E80, 0x2FE0), range(0xF900, 0xFB00), range(0xFF01, 0xFFA0)]
_SCHEMA = pl.Schema({**USES, CHARACTERS_BEFORE: pl.Int64(), CHARACTERS_AFTER: pl.Int64()})
IS_INSIDE_A_WORD = (pl.col(CHARACTERS_BEFORE) < 0) | (pl.col(CHARACTERS_AFTER) < 0)  # of a use


@dataclass(frozen=True)
class Characters:
    """What a query asks for in the text."""

    name: str
    bare: str  # the name without its quotation marks
    pattern: str
    with_edges: str  # the pattern, and anything beside it that would make it something else
    whole_words: bool  # whether it must start and end where words do
    starts_with_word: bool
    ends_with_word: bool


def is_unspaced(corpus: Corpus, text: str) -> bool:
    """Whether a query is searched by its characters. A wildcard stands for words as divided."""
    if corpus.tokenizer.rules < 3 or text.isascii() or "*" in text:
        return False
    return bool(pl.Series([text]).str.contains(UNSPACED)[0])


def parse(corpus: Corpus, text: str, is_quoted: bool) -> tuple[Characters, list[str], list[str]]:
    """A query's characters, with its words and the gaps around them."""
    tokenizer = replace(corpus.tokenizer, lemmatize=None)
    text = " ".join(text.replace("\0", " ").split())
    gaps = tokenizer.split(pl.Series([text]))[0][::2].to_list()
    merged = corpus.entries.spelling
    words = [merged.get(word, word) for word in tokenizer.words(text)]

    parts = [_spelt(gaps[0])]
    for word, gap in zip(words, gaps[1:], strict=True):
        spellings = [word, *(other for other, standard in merged.items() if standard == word)]
        parts += [f"(?:{'|'.join(map(_spelt, spellings))})", _spelt(gap)]
    pattern = _SPACING.join(filter(None, parts))
    name = "".join(gap + word for gap, word in zip(gaps, [*words, ""], strict=True))
    edges = f"{_same_kind(name[0])}{pattern}{_same_kind(name[-1])}{_ACCENT}?"
    characters = Characters(
        name=f'"{name}"' if is_quoted and not tokenizer.tokenized else name,
        bare=name,
        pattern=f"(?i){pattern}",
        with_edges=f"(?i){edges}",
        whole_words=is_quoted or tokenizer.tokenized,
        starts_with_word=not gaps[0],
        ends_with_word=not gaps[-1],
    )
    return characters, words, gaps


def _same_kind(character: str) -> str:
    """More of a number or a Latin word, so that 1年 is not found in 2021年."""
    if character.isdecimal():
        return f"{_DIGIT}*"
    return f"{_LATIN}*" if character.isascii() and character.isalpha() else ""


def _spelt(text: str) -> str:
    """A pattern for these characters, in any of Unicode's forms and with spacing between them."""
    pieces = re.findall(r"[0-9a-z]+|\S", text)
    return _SPACING.join("".join(map(_any_form, piece)) + _UNSEEN for piece in pieces)


def _any_form(character: str) -> str:
    apart = unicodedata.normalize("NFKD", character)
    if apart == character:
        return _class_of(character)
    return f"(?:{_class_of(character)}|{''.join(map(_class_of, apart))})"


def _class_of(character: str) -> str:
    alike = character + _compatible().get(character, "")
    return "[" + "".join(f"\\x{{{ord(one):x}}}" for one in alike) + "]"


@cache
def _compatible() -> dict[str, str]:
    """For a character, those that Unicode takes for it: narrow, wide, a radical or a duplicate."""
    found: dict[str, str] = defaultdict(str)
    for other in map(chr, chain(*_COMPATIBLE)):
        if (usual := unicodedata.normalize("NFKC", other)) != other:
            found[usual] += other
    return found


def uses_of(corpus: Corpus, asked: Characters) -> pl.DataFrame:
    """Each place where it is written, as the tokens that it touches. Two may share a token."""
    shards = by_shard(corpus.kept)
    wanted = ((some[SHARD][0], _blocks_with(corpus, some, asked)) for some in shards)
    excerpts = read_excerpts(corpus.store, corpus.tokenizer, wanted)
    found = [
        _uses_in(some, _as_counted(corpus, some, excerpt), asked)
        for some, excerpt in zip(shards, excerpts, strict=True)
    ]
    return pl.concat([pl.DataFrame(schema=_SCHEMA), *found])


def apart(corpus: Corpus, uses: pl.DataFrame) -> pl.DataFrame:
    """Like `uses.apart`, but by their characters, since two may lie in one token."""
    quoted = quote(corpus, uses, 0)
    starts = uses[ROW].to_numpy().astype(np.int64) << 32 | quoted["offset"].to_numpy()
    return uses[leftmost(starts, starts + quoted["match"].str.len_chars().to_numpy())]


def _blocks_with(corpus: Corpus, documents: pl.DataFrame, asked: Characters) -> np.ndarray:
    """The blocks in which a match may start, and the next, into which it may run.

    A match may also run across text that is set aside, so documents that have any are read whole.
    """
    text = pl.col("text")
    start_of_next = text.str.slice(0, 20 * len(asked.name)).shift(-1, fill_value="")
    has_match = (text + start_of_next).str.contains(asked.pattern)
    which = has_match | has_match.shift(1, fill_value=False)
    blocks = read_blocks(corpus.store, documents[SHARD][0], which, "block")["block"].to_numpy()
    return np.concatenate([blocks, *(np.arange(*ends) for ends in _cleaned_blocks(documents))])


def _cleaned_blocks(documents: pl.DataFrame) -> list[tuple[int, int]]:
    """For each document with text set aside, its first block and the one after its last."""
    cleaned = documents.filter(pl.col(CLEANED) != pl.col(REPAIRED))
    return cleaned.select(FIRST_BLOCK, end=pl.col(FIRST_BLOCK) + pl.col(BLOCK_COUNT)).rows()


def _as_counted(corpus: Corpus, documents: pl.DataFrame, excerpt: Excerpt) -> Excerpt:
    """The excerpt, with spaces in place of what is set aside."""
    pieces, done = [], 0
    for blocks in _cleaned_blocks(documents):
        start, end = excerpt.bounds[np.searchsorted(excerpt.blocks, blocks)].tolist()
        pieces += [excerpt.text[done:start], corpus.cleaning.counted(excerpt.text[start:end])]
        done = end
    return replace(excerpt, text="".join([*pieces, excerpt.text[done:]]))


def _uses_in(documents: pl.DataFrame, excerpt: Excerpt, asked: Characters) -> pl.DataFrame:
    if not len(excerpt.starts):
        return pl.DataFrame(schema=_SCHEMA)
    begin, end = _matches(excerpt, asked)
    first = np.searchsorted(excerpt.ends, begin, "right")
    last = np.searchsorted(excerpt.starts, end) - 1
    before = excerpt.starts.take(first, mode="clip") - begin
    after = end - excerpt.ends[last]
    fits = first <= last
    if asked.starts_with_word:
        fits &= before <= 0
    if asked.ends_with_word:
        fits &= after <= 0
    if asked.whole_words:
        fits &= (before >= 0) & (after >= 0)

    at = excerpt.positions.take(first, mode="clip")
    document = np.searchsorted(documents[FIRST_TOKEN].to_numpy(), at, "right") - 1
    position = at - documents[FIRST_TOKEN].to_numpy()[document]
    fits &= (document >= 0) & (position < documents["tokens"].to_numpy()[document])
    columns = [documents[ROW].to_numpy()[document], position, last - first + 1, before, after]
    return pl.DataFrame(columns, _SCHEMA, orient="col").filter(fits)


def _matches(excerpt: Excerpt, asked: Characters) -> tuple[np.ndarray, np.ndarray]:
    """Where the matches start and end. None leaves its document, or jumps a block not read."""
    is_new = (excerpt.offsets == 0) | (np.diff(excerpt.blocks, prepend=-2) != 1)
    starts = excerpt.bounds[:-1][is_new].tolist()
    ends = [*starts[1:], len(excerpt.text)]
    texts = pl.Series([excerpt.text[a:b] for a, b in zip(starts, ends, strict=True)])
    found = tokens_among(texts.str.replace_all(asked.with_edges, "\0${0}\0").str.split("\0"))
    found = found.filter(pl.col("spelling").str.contains(f"^(?:{asked.pattern})$"))
    before = bounds_of(texts.str.len_chars())[found["piece"].to_numpy()]
    return found["start"].to_numpy() + before, found["end"].to_numpy() + before
