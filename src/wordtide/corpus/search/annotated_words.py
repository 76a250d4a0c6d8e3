"""One word of a term in a study with lemmas or tags, such as lemma:go, bank/NOUN or */ADJ."""

import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.tagging import coverage
from wordtide.corpus.tagging.tagsets import UNIVERSAL
from wordtide.corpus.vocabulary import FILLER, FORM, LEMMA
from wordtide.runtime.errors import NotFoundError, closest
from wordtide.runtime.wording import listing

PREFIX = re.compile(rf"(?<!\S)({FORM}|{LEMMA}):(?=\S)", re.IGNORECASE)
_MOST_TAGS_SHOWN = 20


@dataclass(frozen=True, eq=False)
class Word:
    """What one place in a term stands for."""

    name: str  # as the study spells it; it gives the same word again
    typed: str  # without a prefix or a tag, in small letters
    layer: str  # FORM or LEMMA: which of a token's two must be `text`
    text: str
    tag: str | None
    rows: np.ndarray  # for each row of `Vocabulary.analyses`, whether it fits
    ids: np.ndarray  # the entries that have such a row
    is_exact: bool  # whether all the rows of those entries fit
    is_inferred: bool  # whether it was typed with no prefix, and so its lemma was looked up

    def name_with(self, text: str) -> str:
        """Its name, with its prefix and its tag, for another form or lemma."""
        prefix = PREFIX.match(self.name)
        return (prefix[0] if prefix else "") + text + (f"/{self.tag}" if self.tag else "")

    @property
    def is_written_word(self) -> bool:
        """Whether it stands for all of a contraction, and not for one of its parts."""
        return self.layer == FORM and not (self.text == "*" and self.tag)


def is_one_word(corpus: Corpus, piece: str) -> bool:
    """Whether what stands between a query's spaces is not to be divided, as and/or may not be."""
    return _has_syntax(corpus, piece) or is_known(corpus, piece)


def needs_annotation(corpus: Corpus, text: str) -> bool:
    """Whether a query asks for more than its characters: for a tag, or for a lemma's forms."""
    if corpus.vocabulary.analyses is None:
        return False
    is_lemma = corpus.count_by != FORM and all(is_known(corpus, piece) for piece in text.split())
    return is_lemma or any(_has_syntax(corpus, piece) for piece in text.split())


def word_of(corpus: Corpus, piece: str) -> Word:
    table, counted = corpus.analyses, FORM if corpus.count_by == FORM else LEMMA
    prefix = PREFIX.match(piece)
    layer = prefix[1].lower() if prefix else counted
    typed, tag = _with_tag(corpus, piece[prefix.end() :] if prefix else piece)
    if prefix and layer == LEMMA:
        coverage.require(corpus, "lemma", f'"{piece}"')
    rows = has_tag(corpus, tag) if tag else np.ones(len(table), bool)

    typed = text = _normal(corpus, typed)
    if layer == counted:
        text = corpus.entries.spelling.get(text, text)
    is_inferred = not prefix and layer == LEMMA and "*" not in text
    if is_inferred and _is_contraction(corpus, text) and corpus.lemma_of(text, rows) != text:
        layer, is_inferred = FORM, False
    if is_inferred:
        text = corpus.lemma_of(text, rows)
    is_shadowed = layer == counted == LEMMA and corpus.lemma_of(text, rows) != text
    name = f"{layer}:{text}" if layer != counted or (is_shadowed and "*" not in text) else text

    rows = rows & _fits(table["word" if layer == counted else layer], text)
    if layer == FORM and not (text == "*" and tag):
        rows &= ~table["is_later_part"].to_numpy()
    entry_of = corpus.vocabulary.merged(np.arange(len(table)))
    ids = np.flatnonzero(np.bincount(entry_of[rows]))
    is_exact = bool(rows[np.isin(entry_of, ids)].all()) and corpus.ids([FILLER])[0] not in ids
    name = f"{name}/{tag}" if tag else name
    return Word(name, typed, layer, text, tag, rows, ids, is_exact, is_inferred)


def has_tag(corpus: Corpus, typed: str) -> np.ndarray:
    """For each row of `Vocabulary.analyses`, whether it has that part of speech or own tag."""
    coverage.require(corpus, "pos", f'The tag "{typed}"')
    table, tag = corpus.analyses, typed.upper()
    rows = _fits(table["pos"], tag) | _fits(table["tag"], tag)
    if not rows.any():
        known = tags(corpus)
        own = table["tag"].drop_nulls().unique()
        raise NotFoundError(
            f'No word here has the tag "{typed}".{closest(tag, [*known, *own])}',
            advice=f"The parts of speech are {listing(known, most=_MOST_TAGS_SHOWN)}.",
        )
    return rows


def tags(corpus: Corpus) -> list[str]:
    """The parts of speech that the kept documents have, the commonest first."""
    if corpus.vocabulary.analyses is None:
        return []
    table = corpus.analyses.with_columns(count=corpus.stored_counts)
    totals = table.filter("has_pos", pl.col("count") > 0).group_by("pos").agg(pl.sum("count"))
    return totals.sort("count", "pos", descending=[True, False])["pos"].to_list()


def without_syntax(corpus: Corpus, text: str) -> str:
    """A query for a study with no annotation, where a prefix or a tag may be a mistake."""
    if corpus.tokenizer.tokenized:  # The user's own tokens may look like either.
        return text
    for tag in re.findall(r"\S/([A-Z]+)(?!\S)", text):
        if tag in UNIVERSAL:
            coverage.require(corpus, "pos", f'The tag "{tag}"')
    for prefix in PREFIX.findall(text):
        if prefix.lower() == FORM and corpus.stores_only_lemmas:
            raise NotFoundError(
                f'"{text}" needs the written forms, and this study kept only their lemmas.',
                advice="Add the texts to a new study, which keeps both.",
            )
        if prefix.lower() == LEMMA and not corpus.stores_only_lemmas:
            coverage.require(corpus, "lemma", f'"{text}"')
    return PREFIX.sub("", text)


def _has_syntax(corpus: Corpus, piece: str) -> bool:
    return bool(PREFIX.match(piece)) or _with_tag(corpus, piece)[1] is not None


def _with_tag(corpus: Corpus, piece: str) -> tuple[str, str | None]:
    """A word and its tag, in capitals. What follows a slash may also be a word, as in HIV/AIDS."""
    word, _, after = piece.rpartition("/")
    tag = after.upper()
    if not word or not re.match(r"[^\W\d]", after):
        return piece, None
    if after in UNIVERSAL:
        return word, tag
    table = corpus.analyses
    is_tag = bool((_fits(table["pos"], tag) | _fits(table["tag"], tag)).any())
    if is_tag and (after == tag or tag in UNIVERSAL):
        return word, tag
    if is_known(corpus, piece) or is_known(corpus, after):
        return piece, None
    # In capitals it was meant for a tag, and `has_tag` will say that there is no such one.
    return (word, tag) if is_tag or after.isupper() or word == "*" else (piece, None)


def is_known(corpus: Corpus, typed: str) -> bool:
    text, table = _normal(corpus, typed), corpus.analyses
    return bool(_fits(table[FORM], text).any() or _fits(table[LEMMA], text).any())


def _is_contraction(corpus: Corpus, form: str) -> bool:
    """Whether most of a form's uses have several lemmas, as those of "zum" do."""
    table = corpus.analyses
    is_written, is_later = _fits(table[FORM], form), table["is_later_part"].to_numpy()
    counts = corpus.stored_counts
    return bool(2 * counts[is_written & is_later].sum() > counts[is_written & ~is_later].sum())


def _normal(corpus: Corpus, typed: str) -> str:
    as_written = replace(corpus.tokenizer, lemmatize=None)
    return str(as_written.normalize(pl.Series([re.sub(r"\*+", "*", typed)]))[0])


def _fits(values: pl.Series, text: str) -> np.ndarray:
    """Which values are `text`, in which * stands for any letters."""
    pattern = ".*".join(map(pl.escape_regex, text.split("*")))
    fits = values.str.contains(f"^{pattern}$") if "*" in text else values == text
    return fits.fill_null(False).to_numpy()
