"""What a reader must know of a term that rests on lemmas or tags."""

from dataclasses import replace

import polars as pl

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search import annotated_uses, uses
from wordtide.corpus.search.annotated_words import PREFIX, Word, has_tag, word_of
from wordtide.corpus.search.term_members import Form, parse_form, uses_of
from wordtide.corpus.tagging import coverage
from wordtide.corpus.vocabulary import FORM, LEMMA
from wordtide.runtime.errors import most_alike
from wordtide.runtime.messages import Command, Message, Option, Text, did_you_mean
from wordtide.runtime.notes_and_progress import note, warn
from wordtide.runtime.wording import counted, listing

_MOST_SHOWN = 12
_NOTABLE = 0.05  # of the uses of a form; another lemma with fewer is the tagger's slip


def describe(corpus: Corpus, form: Form) -> None:
    for word in form.annotated or []:
        if word.layer == LEMMA:
            coverage.warn_if_partial(corpus, "lemma")
            _note_forms(corpus, word)
        if word.tag:
            describe_tag(corpus, word.tag)
        if word.is_inferred:
            _warn_of_other_lemmas(corpus, word)
        _warn_if_also_divided(corpus, word)


def describe_tag(corpus: Corpus, tag: str) -> None:
    """Say which of the corpus's own tags were taken for a universal one, and what has no tag."""
    coverage.warn_if_partial(corpus, "pos")
    table = corpus.analyses
    is_translated = (table["pos_is_inferred"] & (table["pos"] == tag.upper())).fill_null(False)
    own = annotated_uses.counts_by(corpus, is_translated.to_numpy(), "tag")
    if len(own):
        note(f"{tag.upper()} stands for the corpus's {listing(own['word'], most=8)}.")


def absence_hint(corpus: Corpus, word: Word) -> Text:
    """A sentence on a word that does not occur: what it occurs as, or what is like it."""
    if word.tag:
        untagged = word_of(corpus, f"{word.layer}:{word.text}")
        found = annotated_uses.counts_by(corpus, untagged.rows, "pos")
        if len(found):
            return f" It is tagged {_with_counts(found)}."
    if word.layer == LEMMA:
        written = (corpus.analyses[FORM] == word.typed).to_numpy()
        lemmas = annotated_uses.counts_by(corpus, written, LEMMA)["word"]
        if len(lemmas):
            return f" It is a form of {listing(lemmas, most=3)}."
    every_row = pl.repeat(True, len(corpus.analyses), eager=True).to_numpy()
    common = annotated_uses.counts_by(corpus, every_row, word.layer)["word"].head(30_000)
    return "" if "*" in word.text else did_you_mean(word.text, most_alike(word.text, common))


def as_written(corpus: Corpus, form: Form) -> str | None:
    """The term for a wildcard or a phrase by its forms, if it occurs so."""
    if not form.annotated or corpus.count_by == FORM:
        return None
    if len(form.words) == 1 and "*" not in form.name:  # `absence_hint` can name its lemma.
        return None
    words = []
    for word in form.annotated:
        tag = f"/{word.tag}" if word.tag else ""
        words.append(word.name if word.text == "*" else f"{FORM}:{word.typed}{tag}")
    name = Form(words, form.gaps, form.slots).name
    return name if len(uses_of(corpus, parse_form(corpus, name, name))) else None


def warn_of_hidden_lemmas(corpus: Corpus, query: str) -> None:
    """In a study that has only lemmas, a typed form may be the lemma of some other word."""
    if not corpus.stores_only_lemmas or not corpus.tokenizer.lemmatize or PREFIX.search(query):
        return
    typed = replace(corpus.tokenizer, lemmatize=None).words(query)
    lemmas = corpus.tokenizer.words(query)
    new_rules = Command("wordtide clean", corpus.store.name, Option("new_rules"))
    for word, lemma, found in zip(typed, lemmas, corpus.normalize(query), strict=True):
        lemma = corpus.entries.spelling.get(lemma, lemma)
        n = corpus.count(lemma, corpus.kept)
        if lemma != found and n:
            warn(
                f'Words that are written "{word}" count here as "{lemma}" ({counted(n, "use")}), '
                f'and are not shown. These are other words, which got the lemma "{found}".',
                Message(f'Ask for "{lemma}", or get the written forms back: ', new_rules),
            )


def _note_forms(corpus: Corpus, word: Word) -> None:
    if "*" in word.text:
        return
    forms = annotated_uses.counts_by(corpus, word.rows, FORM)
    if forms["word"].to_list() not in ([], [word.text]):
        lemma = f"{word.text}/{word.tag}" if word.tag else word.text
        note(f'The lemma "{lemma}" is written {_with_counts(forms)}.')


def _warn_of_other_lemmas(corpus: Corpus, word: Word) -> None:
    """The form "saw" has two lemmas, and a typed word finds one."""
    written = (corpus.analyses[FORM] == word.typed) & ~corpus.analyses["is_later_part"]
    rows = written.to_numpy() & has_tag(corpus, word.tag) if word.tag else written.to_numpy()
    lemmas = annotated_uses.counts_by(corpus, rows, "word")
    count = pl.col("count")
    others = lemmas.filter(pl.col("word") != word.text, count >= _NOTABLE * count.sum())
    if len(others):
        warn(
            f'"{word.typed}" is also a form of {_with_counts(others)}, which is not counted.',
            f'For all that is written so, ask for "{FORM}:{word.typed}".',
        )
    if word.typed != word.text and corpus.count(word.typed, corpus.kept):
        note(
            f'"{word.typed}" is also the lemma of other words, which are not counted.',
            f'For those, ask for "{LEMMA}:{word.typed}".',
        )


def _warn_if_also_divided(corpus: Corpus, word: Word) -> None:
    """A corpus may have e-mail as one token here, and as three there."""
    parts = replace(corpus.tokenizer, lemmatize=None).words(word.typed)
    if len(parts) > 1 and "*" not in word.typed:
        slots = [word_of(corpus, part).ids for part in parts]
        if n := len(uses.sequences(corpus, slots, corpus.kept)):
            warn(
                f'The texts also have "{" ".join(parts)}" as separate words ({counted(n, "use")}), '
                f'which is not counted as "{word.typed}".',
                "If they are one word, ask for both, with | between the terms.",
            )


def _with_counts(table: pl.DataFrame) -> str:
    shown = ", ".join(f"{word} ({n:,})" for word, n in table.head(_MOST_SHOWN).iter_rows())
    more = len(table) - _MOST_SHOWN
    return f"{shown} and {more:,} more" if more > 0 else shown
