"""Words of the texts that a reader would take for the word that was typed."""

import re

import numpy as np
import polars as pl

from wordtide.corpus.columns.value_variants import without_accents
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search import uses
from wordtide.corpus.search.term_members import MOST_WORDS, Form, UnspacedForm, parse_form, uses_of
from wordtide.corpus.vocabulary import Vocabulary
from wordtide.runtime.notes_and_progress import note, warn
from wordtide.runtime.recent_results import keeps_recent
from wordtide.runtime.wording import counted

_MOST_WAYS = 5  # that are named
_SHARE_THAT_MATTERS = 0.01  # of a term's own uses; fewer than this draw a note and no warning

# Letters that editions and keyboards write in two ways, and that no normal form of Unicode joins.
_SPELT_OUT = {"œ": "oe", "æ": "ae", "ß": "ss", "ä": "ae", "ö": "oe", "ü": "ue", "ё": "е"}
_EITHER = re.compile("|".join([*_SPELT_OUT.values(), *_SPELT_OUT]))
_ABBREVIATION = re.compile(r"(?:[^\W\d]\. ?)+[^\W\d]\.?")
_LEAST_LETTERS = 3  # Without its dots, a shorter abbreviation is often a word: us, am.


def tell_of_other_ways(corpus: Corpus, forms: list[Form]) -> None:
    """A count of "cœur" that leaves out "coeur" looks complete."""
    asked = [form.name for form in forms]
    for form in forms:
        others = {name: n for name, n in other_ways(corpus, form).items() if name not in asked}
        if not others:
            continue
        shown = ", ".join(f'"{name}" ({counted(n, "use")})' for name, n in others.items())
        verb = "is" if len(others) == 1 else "are"
        matters = sum(others.values()) >= _SHARE_THAT_MATTERS * _count(corpus, form)
        tell = warn if matters else note
        tell(
            f'The texts also have {shown}, which {verb} not counted as "{form.name}".',
            f"If they are one word, ask for {'|'.join([*asked, *others])}",
        )
        asked += others


@keeps_recent(64)
def other_ways(corpus: Corpus, form: Form) -> dict[str, int]:
    """The terms for the commonest other ways in which the texts write a form, with their uses."""
    if isinstance(form, UnspacedForm):
        return {}
    names = dict.fromkeys([*_with_other_words(corpus, form), *_with_other_dots(corpus, form.name)])
    others = [parse_form(corpus, name, name) for name in names]
    found = [(other.name, _count(corpus, other)) for other in others if other.name != form.name]
    return {name: n for name, n in sorted(found, key=lambda pair: -pair[1])[:_MOST_WAYS] if n}


def _count(corpus: Corpus, form: Form) -> int:
    if form.is_word:  # which may be too common to find one by one
        return int(corpus.word_counts[form.slots[0]].sum())
    return len(uses_of(corpus, form))


def _with_other_words(corpus: Corpus, form: Form) -> list[str]:
    """The form with other spellings of its words, as far as those stand together in the texts."""
    if form.annotated:
        return [
            Form(
                [*form.words[:i], word.name_with(other), *form.words[i + 1 :]],
                form.gaps,
                form.slots,
            ).name
            for i, word in enumerate(form.annotated)
            for other, _ in [*variants(corpus, word.text), *unaccented(corpus, word.text)]
            if other != word.text
        ][: 2 * _MOST_WAYS]
    spellings = [
        [
            other
            for other, _ in [*variants(corpus, word), *unaccented(corpus, word)]
            if other != word
        ]
        for word in form.words
    ]
    if not any(spellings):
        return []
    if len(form.words) == 1:
        rows = [[other] for other in spellings[0]]
    else:
        others = [corpus.ids(own) for own in spellings]
        slots = [np.append(own, more) for own, more in zip(form.slots, others, strict=True)]
        ids = uses.leading_ids(corpus, uses.sequences(corpus, slots, corpus.kept), len(slots))
        is_other = np.column_stack([np.isin(ids[:, i], more) for i, more in enumerate(others)])
        ways, counts = np.unique(np.where(is_other, ids, -1), axis=0, return_counts=True)
        rows = [
            [
                corpus.words[id_] if id_ >= 0 else word
                for id_, word in zip(way, form.words, strict=True)
            ]
            for way in ways[np.argsort(-counts)].tolist()
        ]
    return [Form(words, form.gaps, form.slots).name for words in rows[: 2 * _MOST_WAYS]]


def _with_other_dots(corpus: Corpus, name: str) -> list[str]:
    """U.S.A. may be written U. S. A. or USA."""
    letters = re.sub(r"[. ]", "", name)
    dotted = "".join(f"{letter}." for letter in letters)
    bare = [letters] if len(letters) >= _LEAST_LETTERS else []
    if _ABBREVIATION.fullmatch(name) and len(letters) <= MOST_WORDS:
        return [dotted, dotted.replace(".", ". ").strip(), *bare]
    return [dotted] if bare == [name] and corpus.ids([dotted])[0] >= 0 else []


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
    words = corpus.vocabulary.untagged_words
    return _used(corpus, words.str.contains(f"^{pattern}$") & (words != word))


def unaccented(corpus: Corpus, word: str) -> list[tuple[str, int]]:
    """The words that differ from `word` only in accents and the like, and the uses of each."""
    bare = without_accents(pl.Series([word]))[0]
    accented = _accented_in(corpus)
    is_alike = corpus.vocabulary.untagged_words == bare
    return _used(corpus, is_alike.scatter(accented["id"], accented["bare"] == bare))


@keeps_recent(2)
def _accented_in(corpus: Corpus) -> pl.DataFrame:
    return corpus.store.cached_table(_accented, corpus.vocabulary)


def _accented(vocabulary: Vocabulary) -> pl.DataFrame:
    """The `id` of each word that goes beyond ASCII, and its `bare` spelling."""
    words = vocabulary.untagged_words
    ids = words.str.contains(r"[^\x00-\x7F]").arg_true()
    return pl.DataFrame({"id": ids, "bare": without_accents(words.gather(ids))})


def _used(corpus: Corpus, which: pl.Series) -> list[tuple[str, int]]:
    """Those of the vocabulary that the kept documents have, the commonest first."""
    ids = which.arg_true().to_numpy()
    counts = corpus.word_counts[ids].tolist()
    words = corpus.vocabulary.untagged_words.gather(ids)
    found = [(word, n) for word, n in zip(words, counts, strict=True) if n]
    return sorted(found, key=lambda pair: (-pair[1], pair[0]))
