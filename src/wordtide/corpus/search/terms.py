"""Terms: a word, a phrase, a wildcard or a family of them, and where each is used."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from wordtide.argument_types import Words
from wordtide.corpus.columns.selection import names
from wordtide.corpus.copies.stretches import within
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search import annotated_uses, annotation_notes, spelling_hints, unspaced, uses
from wordtide.corpus.search.term_members import Form, UnspacedForm, parse_member, uses_of
from wordtide.corpus.vocabulary import FORM
from wordtide.output.result import Result
from wordtide.private_columns import ROW
from wordtide.runtime.errors import NotFoundError, WordtideError
from wordtide.runtime.messages import Command, Message, Option, Text, did_you_mean
from wordtide.runtime.notes_and_progress import note, warn
from wordtide.runtime.recent_results import keeps_recent
from wordtide.runtime.wording import counted

MOST_FORMS = 100  # in a family
_MOST_MATCHES_SHOWN = 12  # in the note on a wildcard
_MOST_LONGER_WORDS = 4  # in the note on a term that is written within them
_TERM_AND_SENSE = re.compile(r"(.*?\S)#(.+)")


@dataclass(frozen=True, eq=False)
class Term:
    """A family of one or more forms, in one corpus.

    Its `name` is the query as the study spells it, and gives the same term again.
    """

    corpus: Corpus
    forms: list[Form]

    @cached_property
    def name(self) -> str:
        return "|".join(form.name for form in self.forms)

    @cached_property
    def is_entry(self) -> bool:
        """Whether it is in the vocabulary, and so in the rankings and the models."""
        return bool(self.corpus.ids([self.name])[0] >= 0)

    @property
    def members(self) -> np.ndarray:
        """The ids of the words that it is made of, apart from those that a bare * stands for."""
        slots = [
            ids
            for form in self.forms
            for word, ids in zip(form.words, form.slots, strict=True)
            if form.is_word or word.partition("/")[0] != "*"
        ]
        return np.unique(np.concatenate([np.zeros(0, np.int64), *slots]))

    @property
    def is_words(self) -> bool:
        """Whether every use of its members is a use of it."""
        return all(form.is_word for form in self.forms)

    @property
    def is_unspaced(self) -> bool:
        """Whether it is found by its characters, and so perhaps within a longer word."""
        return any(isinstance(form, UnspacedForm) for form in self.forms)

    def uses(self, documents: pl.DataFrame) -> pl.DataFrame:
        """In the order of the corpus. They never overlap: the first, then the longest, wins."""
        return within(_uses(self), documents)

    def counted(self, documents: pl.DataFrame) -> pl.DataFrame:
        """Its uses, less those that count for another entry of the vocabulary that holds it."""
        found = self.uses(documents)
        if not (self.is_entry and (self.corpus.entries.phrases or self.is_unspaced)):
            return found
        entries = uses.first_ids(self.corpus, found, "entries")
        return found.filter(entries == self.corpus.ids([self.name])[0])

    @property
    def is_of_another_word(self) -> pl.Expr:
        """For each of its uses, whether the models know it as part of a longer word instead."""
        return unspaced.IS_INSIDE_A_WORD if self.is_entry and self.is_unspaced else pl.lit(False)

    def as_words(self, documents: pl.DataFrame) -> pl.DataFrame:
        """Its uses, less those that are of another word."""
        return self.uses(documents).filter(~self.is_of_another_word)

    def count(self, documents: pl.DataFrame) -> int:
        if self.is_entry:
            return self.corpus.count(self.name, documents)
        return len(self.uses(documents))

    def by_slice(self, documents: pl.DataFrame) -> dict[str, int]:
        """The number of its uses in each slice that holds enough text."""
        parts = {label: documents.filter(slice=label) for label in self.corpus.usable_slices}
        if self.is_words:
            return {
                label: int(self.corpus.counts(part, joined=False)[self.members].sum())
                for label, part in parts.items()
            }
        return {label: len(self.uses(part)) for label, part in parts.items()}

    def matches(self, documents: pl.DataFrame) -> pl.DataFrame:
        """word and count for each word or phrase that it finds, most frequent first."""
        if self.is_words:  # which may be too common to find one by one
            ids = self.members
            counts = self.corpus.counts(documents, joined=False)[ids]
            table = pl.DataFrame({"word": self.corpus.words.gather(ids), "count": counts})
            return table.filter(counts > 0).sort("count", "word", descending=[True, False])
        found = self.uses(documents)
        return _spelt_out(self.corpus, found)


def _spelt_out(corpus: Corpus, found: pl.DataFrame) -> pl.DataFrame:
    """`word` and `count` for the tokens of some uses."""
    if corpus.vocabulary.analyses is not None:
        return annotated_uses.spelt_out(corpus, found, FORM if corpus.count_by == FORM else "entry")
    return uses.phrase_counts(corpus.words, uses.own_ids(corpus, found))


@dataclass(frozen=True, eq=False)
class Sense(Term):
    """Those of a term's uses that have one of the scholar's senses, as in wit#joke.

    It takes a model to tell which they are, so `Corpus.find_sense` makes it.
    """

    whole: Term
    sense: str
    all_uses: pl.DataFrame
    remark: str  # on who gave those uses their sense
    advice: Message

    @cached_property
    def name(self) -> str:
        return f"{self.whole.name}#{self.sense}"

    @property
    def cache_key(self) -> object:
        return [self.name, self.all_uses]

    @cached_property
    def is_entry(self) -> bool:
        return False

    @property
    def is_words(self) -> bool:
        return False

    def uses(self, documents: pl.DataFrame) -> pl.DataFrame:
        return within(self.all_uses, documents)


def parse(corpus: Corpus, query: str) -> Term:
    """The term that a query stands for, whether it occurs or not."""
    parts = _TERM_AND_SENSE.fullmatch(query.strip())
    if parts and corpus.find_sense and corpus.ids([parts[0].lower()])[0] < 0:
        sense = corpus.find_sense(_parse_forms(corpus, parts[1]), parts[2].strip())
        if sense:
            return sense
    return _parse_forms(corpus, query)


def uses_of_each(terms: list[Term], documents: pl.DataFrame) -> list[pl.DataFrame]:
    """`Term.uses` for several terms, in whole documents. The plain words share one search."""
    ids = {term: term.members[0] for term in terms if _is_plain_word(term)}
    if not ids:
        return [term.uses(documents) for term in terms]
    corpus = terms[0].corpus
    found = uses.sequences(corpus, [np.unique(list(ids.values()))], documents)
    found = found.sort(ROW, maintain_order=True)
    which = uses.first_ids(corpus, found)
    return [found.filter(which == ids[x]) if x in ids else x.uses(documents) for x in terms]


def _is_plain_word(term: Term) -> bool:
    is_one_word = term.is_words and len(term.forms) == 1 and len(term.members) == 1
    return is_one_word and not term.forms[0].annotated


def whole_of(term: Term) -> Term:
    """For a sense, the term that it is a sense of; any other term as it is."""
    return term.whole if isinstance(term, Sense) else term


def senses_among(corpus: Corpus, queries: Iterable[str]) -> tuple[Sense, ...]:
    """Those of some terms whose uses follow the labels. A cache of names needs them in its key."""
    found = []
    for query in queries:
        if "#" in query:
            with suppress(WordtideError):  # whoever asks for the term will hear of that
                found.append(parse(corpus, query))
    return tuple(term for term in found if isinstance(term, Sense))


@keeps_recent(256)
def _parse_forms(corpus: Corpus, query: str) -> Term:
    typed = query.strip()
    if corpus.vocabulary.analyses is not None:
        if "|" in typed and corpus.ids([typed])[0] >= 0:  # as a lemma may be: er|sie
            return Term(corpus, [parse_member(corpus, typed, query)])
    elif corpus.tokenizer.tokenized:  # One of the user's own tokens may hold * or |.
        ids = corpus.ids([typed.lower()])
        if ids[0] >= 0 and ("|" in typed or not unspaced.is_unspaced(corpus, typed)):
            return Term(corpus, [Form([typed.lower()], gaps=["", ""], slots=[ids])])
    parts = [part.strip() for part in typed.split("|")]
    if len(parts) > MOST_FORMS:
        raise WordtideError(
            f"That family has {len(parts):,} members.", advice=f"Give at most {MOST_FORMS}."
        )
    forms = (parse_member(corpus, part, query) for part in parts)
    return Term(corpus, list({form.name: form for form in forms}.values()))


def term(corpus: Corpus, query: str) -> Term:
    """A term that a user asked about. It occurs, and notes say what it did and did not match."""
    found = parse(corpus, query)
    absent = [_absence(corpus, form) for form in found.forms if not _occurs(corpus, form)]
    if len(absent) == len(found.forms):
        raise NotFoundError(absent[0])
    for message in absent:
        warn(message)
    spelling_hints.tell_of_other_ways(corpus, found.forms)
    _note_longer_words(found)
    annotation_notes.warn_of_hidden_lemmas(corpus, query)
    for form in found.forms:
        annotation_notes.describe(corpus, form)
    if isinstance(found, Sense):
        note(found.remark, found.advice)
    if "*" in found.name and not found.is_entry:
        _note_matches(found)
    return found


def _note_matches(wildcard: Term) -> None:
    table = wildcard.matches(wildcard.corpus.kept)
    shown = ", ".join(f"{word} ({n:,})" for word, n in table.head(_MOST_MATCHES_SHOWN).iter_rows())
    are_words = all(len(form.words) == 1 and not form.has_marks for form in wildcard.forms)
    how_many = counted(len(table), "word" if are_words else "phrase")
    text = f'"{wildcard.name}" matches {how_many}: {shown}'
    if len(table) > _MOST_MATCHES_SHOWN:
        note(f"{text} and more.", Message("The ", Command("words"), " command lists them all."))
    else:
        note(f"{text}.")


def counts(corpus: Corpus, words: pl.Series | list[str], documents: pl.DataFrame) -> np.ndarray:
    """The uses of many words, among which are a few other terms."""
    ids = corpus.ids(words)
    found = corpus.counts(documents)[ids]
    for i in np.flatnonzero(ids < 0).tolist():
        found[i] = parse(corpus, words[i]).count(documents)
    return found


def apart_from_copies(term: Term, every: pl.DataFrame, once: pl.DataFrame) -> str:
    """Words to follow a count that is lower, with copies `once`, than `every` use would make it."""
    if term.corpus.has_copies and term.count(once) < term.count(every):
        return ", apart from copies"
    return ""


def words(corpus: Corpus, query: str | None, documents: pl.DataFrame) -> pl.DataFrame:
    """The documents' words, or those that a term matches, with their counts."""
    if query is None:
        return corpus.frequencies(documents)
    found = term(corpus, query)
    return Result.of(found.matches(documents), term=found.name, counts=found.by_slice(documents))


def with_copied(
    corpus: Corpus, query: str | None, table: pl.DataFrame, once: pl.DataFrame
) -> pl.DataFrame:
    """A table of `words` with `copied`: how many of each one's uses are not among those `once`."""
    own = corpus.frequencies(once) if query is None else parse(corpus, query).matches(once)
    table = table.join(own.rename({"count": "once"}), on="word", how="left", maintain_order="left")
    return table.with_columns(copied=pl.col("count") - pl.col("once").fill_null(0)).drop("once")


def listed(words: Words) -> list[str]:
    """Queries given as a list, or as one text with commas."""
    parts = words.split(",") if isinstance(words, str) else words or []
    return [part.strip() for part in parts if part.strip()]


def names_of(corpus: Corpus, queries: Iterable[str | Iterable[str]]) -> list[str]:
    """The names of several terms, all of which occur."""
    found = [term(corpus, query).name for group in queries for query in names(group)]
    if not found:
        raise WordtideError("No word was given.", advice="Name a word or a term.")
    return list(dict.fromkeys(found))


def names_even_if_absent(corpus: Corpus, queries: Iterable[str]) -> list[str]:
    """The names of several terms. One that does not occur is named and stays, unless none does."""
    queries = list(queries)
    if not queries:
        raise WordtideError(Message(Option("words"), " is empty."), advice="Name a word.")
    found, unknown = [], []
    for query in queries:
        try:
            found.append(term(corpus, query).name)
        except NotFoundError as error:
            with suppress(NotFoundError):  # it may hold no word at all, and then has no row
                found.append(parse(corpus, query).name)
            unknown.append(error)
    if len(unknown) == len(queries):
        raise unknown[0]
    for problem in unknown:
        warn(problem.cause, problem.advice)
    return list(dict.fromkeys(found))


def _suggest(corpus: Corpus, word: str) -> Message:
    alike = spelling_hints.variants(corpus, word) or spelling_hints.unaccented(corpus, word)
    names = [name for name, _ in alike[:3]]
    return did_you_mean(word, names) if names else corpus.suggest(word)


def _note_longer_words(term: Term) -> None:
    """In a script without spaces, say how many of a term's uses are part of something else."""
    if not term.is_unspaced:
        return
    found = term.uses(term.corpus.kept)
    inside = found.filter(unspaced.IS_INSIDE_A_WORD)
    if inside.is_empty():
        return
    hosts = _spelt_out(term.corpus, inside).head(_MOST_LONGER_WORDS)
    shown = ", ".join(f"{word} ({n:,})" for word, n in hosts.iter_rows())
    ranked = " Rankings and models count only the word itself." if term.is_entry else ""
    note(
        f'"{term.name}" is written {counted(len(found), "time")}, {len(inside):,} of them within '
        f"longer words, such as {shown}.{ranked}",
        "For whole words only, put it in quotation marks.",
    )


def _occurs(corpus: Corpus, form: Form) -> bool:
    if form.is_word:  # which may be too common to find one by one
        return not _absent_words(corpus, form)
    return not uses_of(corpus, form).is_empty()


def _absent_words(corpus: Corpus, form: Form) -> list[str]:
    counts = corpus.word_counts
    return [word for word, ids in zip(form.words, form.slots, strict=True) if not counts[ids].any()]


def _absence(corpus: Corpus, form: Form) -> Message:
    """What to say of a form that does not occur."""
    parts = _TERM_AND_SENSE.fullmatch(form.name)
    if parts:
        return Message(f'"{form.name}" is no sense, since "{parts[1]}" has no labelled uses.')
    hint: Text
    unused = [word for word in form.annotated or [] if not corpus.stored_counts[word.rows].any()]
    if isinstance(form, UnspacedForm):
        name, hint = form.characters.bare, " Check its spelling."
        if form.name != name:
            hint = " Without quotation marks, it is also looked for within longer words."
    elif not form.is_word and (others := spelling_hints.other_ways(corpus, form)):
        name, hint = form.name, did_you_mean(form.name, list(others))
    elif as_written := annotation_notes.as_written(corpus, form):
        name, hint = form.name, f' It is written so, with other lemmas: ask for "{as_written}".'
    elif unused:
        name = unused[0].name
        hint = annotation_notes.absence_hint(corpus, unused[0]) or " Check its spelling."
    elif not form.annotated and (absent := _absent_words(corpus, form)):
        name = absent[0]
        suggestion = "" if "*" in name else _suggest(corpus, name)
        hint = suggestion or " Check its spelling."
    else:
        name, words_alone = form.name, " ".join(form.words)
        hint = f' Try it as "{words_alone}".' if form.has_marks else " Its words do."
    return Message(f'"{name}" does not occur in ', corpus.store.name, ".", hint)


@keeps_recent(8)
def _uses(term: Term) -> pl.DataFrame:
    found = pl.concat([uses_of(term.corpus, form) for form in term.forms], how="diagonal_relaxed")
    if term.is_unspaced and len(term.forms) > 1:
        return unspaced.apart(term.corpus, found)
    cannot_overlap = (term.is_words or term.is_unspaced) and len(term.forms) == 1
    return found.sort(ROW, maintain_order=True) if cannot_overlap else uses.apart(found)
