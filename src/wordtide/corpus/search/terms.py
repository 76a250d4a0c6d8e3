"""Terms: a word, a phrase, a wildcard or a family of them, and where each is used."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import polars as pl

from wordtide.argument_types import Words
from wordtide.corpus.columns.selection import names
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search import spelling_hints, uses
from wordtide.corpus.search.quoting import quote
from wordtide.output.result import Result
from wordtide.runtime.errors import NotFoundError, WordtideError
from wordtide.runtime.feedback import note, warn
from wordtide.runtime.wording import counted, listing

MOST_WORDS, MOST_FORMS = 12, 100  # in a phrase, and in a family
_MOST_CHECKED = 200_000  # uses that are looked up in the text for their numbers and punctuation
_STAR = "ǂ"  # a letter of no case, which carries a wildcard through the tokeniser
_DASH = r"[\p{Pd}¬⸗\u{AD}]"


@dataclass(frozen=True, eq=False)
class _Form:
    """One member of a family."""

    words: list[str]
    gaps: list[str]  # the numbers and punctuation before, between and after them
    slots: list[np.ndarray]  # the ids that each word stands for

    @property
    def name(self) -> str:
        pieces = (gap + word for gap, word in zip(self.gaps, [*self.words, ""], strict=True))
        return "".join(pieces).strip()

    @property
    def marked(self) -> bool:
        return bool("".join(self.gaps).strip())


@dataclass(frozen=True, eq=False)
class Term:
    """Its `name` is the query as the study spells it, and gives the same term again."""

    corpus: Corpus
    forms: list[_Form]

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
        own = (s for f in self.forms for w, s in zip(f.words, f.slots, strict=True) if w != "*")
        return np.unique(np.concatenate(list(own)))

    @property
    def is_words(self) -> bool:
        """Whether every use of its members is a use of it."""
        return all(len(form.words) == 1 and not form.marked for form in self.forms)

    def uses(self, documents: pl.DataFrame) -> pl.DataFrame:
        """In the order of the corpus. They never overlap: the first, then the longest, wins."""
        return _uses(self).filter(pl.col("_row").is_in(documents["_row"].implode()))

    def counted(self, documents: pl.DataFrame) -> pl.DataFrame:
        """Its uses, less those that count for a phrase of the vocabulary that holds it."""
        found = self.uses(documents)
        if not (self.is_entry and self.corpus.entries.phrases):
            return found
        own = uses.windows(self.corpus, found.with_columns(length=0), 1)[:, 1]
        return found.filter(own == self.corpus.ids([self.name])[0])

    def count(self, documents: pl.DataFrame) -> int:
        if self.is_entry:
            return self.corpus.count(self.name, documents)
        return len(self.uses(documents))

    def by_slice(self, documents: pl.DataFrame) -> dict[str, int]:
        parts = {x: documents.filter(slice=x) for x in self.corpus.usable_slices}
        if self.is_words:
            return {
                x: int(self.corpus.counts(part, joined=False)[self.members].sum())
                for x, part in parts.items()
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
        longest = max(len(form.words) for form in self.forms)
        ids = uses.windows(self.corpus, found.with_columns(length=0), longest, "tokens")
        ids = ids[:, longest:]
        ids[np.arange(longest) >= found["length"].to_numpy()[:, None]] = -1
        table = pl.DataFrame(ids, orient="row").group_by(pl.all()).len("count")
        words = (self.corpus.words.gather(c.replace(-1, None)) for c in table.drop("count"))
        word = pl.concat_str(*words, separator=" ", ignore_nulls=True)
        table = table.select(word=word, count=pl.col("count").cast(pl.Int64))
        return table.sort("count", "word", descending=[True, False])


@lru_cache(maxsize=256)
def parse(corpus: Corpus, query: str) -> Term:
    """The term that a query stands for, whether it occurs or not."""
    typed = query.strip()
    if corpus.tokenizer.tokenized and corpus.ids([typed.lower()])[0] >= 0:  # it may hold * or |
        return Term(corpus, [_Form([typed.lower()], ["", ""], [corpus.ids([typed.lower()])])])
    parts = [re.sub(r'^["“](.*)["”]$', r"\1", part.strip()) for part in typed.split("|")]
    if len(parts) > MOST_FORMS:
        raise WordtideError(f"That family has {len(parts):,} members.\nGive at most {MOST_FORMS}.")
    forms = (_form(corpus, part, query) for part in parts)
    return Term(corpus, list({form.name: form for form in forms}.values()))


def term(corpus: Corpus, query: str) -> Term:
    """A term that a user asked about. It occurs, and notes say what it did and did not match."""
    found = parse(corpus, query)
    absent = [error for form in found.forms if (error := _absence(corpus, form))]
    if len(absent) == len(found.forms):
        raise NotFoundError(absent[0])
    for error in absent:
        warn(error)
    _warn_of_variants(found)
    if any("*" in word for form in found.forms for word in form.words) and not found.is_entry:
        table = found.matches(corpus.kept)
        shown = ", ".join(f"{word} ({n:,})" for word, n in table.head(12).iter_rows())
        more, noun = len(table) > 12, "word" if found.is_words else "phrase"
        note(
            f'"{found.name}" matches {counted(len(table), noun)}: {shown}{" and more" * more}.',
            "The words command lists them all." * more,
        )
    return found


def counts(corpus: Corpus, words: pl.Series | list[str], documents: pl.DataFrame) -> np.ndarray:
    """The uses of many words, among which are a few other terms."""
    ids = corpus.ids(words)
    found = corpus.counts(documents)[ids]
    for i in np.flatnonzero(ids < 0).tolist():
        found[i] = parse(corpus, words[i]).count(documents)
    return found


def words(corpus: Corpus, query: str | None, documents: pl.DataFrame) -> pl.DataFrame:
    """The documents' words, or those that a term matches, with their counts."""
    if query is None:
        return corpus.frequencies(documents)
    found = term(corpus, query)
    return Result.of(found.matches(documents), term=found.name, counts=found.by_slice(documents))


def listed(words: Words) -> list[str]:
    """Queries given as a list, or as one text with commas."""
    parts = words.split(",") if isinstance(words, str) else words or []
    return [part.strip() for part in parts if part.strip()]


def names_of(corpus: Corpus, queries: Iterable[str | Iterable[str]]) -> list[str]:
    """The names of several terms, all of which occur."""
    found = [term(corpus, query).name for group in queries for query in names(group)]
    if not found:
        raise WordtideError("No word was given.\nName a word or a term.")
    return list(dict.fromkeys(found))


def asked(corpus: Corpus, queries: Iterable[str]) -> list[str]:
    """The names of several terms. One that does not occur is named and stays, unless none does."""
    found, unknown = [], []
    for query in (queries := list(queries)):
        try:
            found.append(term(corpus, query).name)
        except NotFoundError as error:
            with suppress(NotFoundError):  # it may hold no word at all, and then has no row
                found.append(parse(corpus, query).name)
            unknown.append(error)
    if len(unknown) == len(queries):
        raise unknown[0] if unknown else WordtideError("--words is empty. Name a word.")
    for problem in unknown:
        warn(str(problem))
    return list(dict.fromkeys(found))


def _form(corpus: Corpus, text: str, query: str) -> _Form:
    text = " ".join(re.sub(r"\*+", _STAR, text).split())
    pieces = corpus.tokenizer.split(pl.Series([text.replace("\0", " ")]))[0].to_list()
    if len(pieces) > 2 * MOST_WORDS + 1 or len(text) > 40 * MOST_WORDS:
        raise WordtideError(f'"{query[:40]}…" is too long.\nGive at most {MOST_WORDS} words.')
    plain = replace(corpus.tokenizer, lemmatize=None).words(text)
    words = [
        typed.replace(_STAR, "*") if _STAR in typed else normal
        for typed, normal in zip(plain, corpus.normalize(text), strict=True)
    ]
    if set(words) <= {"*"}:
        raise NotFoundError(
            f'"{query}" {"has a part that " * ("|" in query)}holds no word.\n'
            "Numbers, punctuation and * are searched only beside a word, as in war of 1812."
        )
    return _Form(words, pieces[::2], [_ids(corpus, word) for word in words])


def _ids(corpus: Corpus, word: str) -> np.ndarray:
    if "*" not in word:
        return (ids := corpus.ids([word]))[ids >= 0]
    pattern = r"\S*".join(map(pl.escape_regex, word.split("*")))
    spellings = corpus.words.str.contains(f"^{pattern}$").arg_true().to_numpy()
    return pl.Series(corpus.vocabulary.merged(spellings)).unique().sort().to_numpy()


def _suggest(corpus: Corpus, word: str) -> str:
    alike = spelling_hints.variants(corpus, word) or spelling_hints.unaccented(corpus, word)
    names = [name for name, _ in alike[:3]]
    return f" Did you mean {listing(names, 'or')}?" if names else corpus.suggest(word)


def _warn_of_variants(term: Term) -> None:
    """A count of "cœur" that leaves out "coeur" looks complete."""
    typed = dict.fromkeys(word for form in term.forms for word in form.words)
    for word in typed:
        for other, n in spelling_hints.variants(term.corpus, word):
            if other not in typed:
                warn(
                    f'The texts also have "{other}" ({counted(n, "use")}), which is not counted '
                    f'as "{word}". If they are one word, ask for both, with | between the terms.'
                )


def _absence(corpus: Corpus, form: _Form) -> str | None:
    counts = corpus.counts(corpus.kept, joined=False)
    lacking = [w for w, ids in zip(form.words, form.slots, strict=True) if not counts[ids].any()]
    simple = len(form.words) == 1 and not form.marked
    if not lacking if simple else len(_spans(corpus, form)):
        return None
    if lacking:
        hint = ("*" not in lacking[0] and _suggest(corpus, lacking[0])) or " Check its spelling."
        return f'"{lacking[0]}" does not occur in {corpus.store.name}.{hint}'
    hint = f" Try it as {listing([' '.join(form.words)])}." if form.marked else " Its words do."
    return f'"{form.name}" does not occur in {corpus.store.name}.{hint}'


@lru_cache(maxsize=8)
def _uses(term: Term) -> pl.DataFrame:
    found = pl.concat([_spans(term.corpus, form) for form in term.forms], how="diagonal")
    plain = term.is_words and len(term.forms) == 1  # so none overlap
    return found.sort("_row", maintain_order=True) if plain else uses.apart(found)


@lru_cache(maxsize=8)
def _spans(corpus: Corpus, form: _Form) -> pl.DataFrame:
    """A form's uses in all the kept documents. They may overlap."""
    found = [uses.sequences(corpus, form.slots, corpus.kept)]
    if not form.marked:
        return found[0]
    for i, gap in enumerate(form.gaps[1:-1]):  # at a line's end, the two were read as one word
        if gap == "-":
            joined = [*form.slots[:i], _ids(corpus, "".join(form.words[i : i + 2]))]
            found.append(uses.sequences(corpus, joined + form.slots[i + 2 :], corpus.kept))
    candidates = pl.concat(found)
    if len(candidates) > _MOST_CHECKED:
        raise WordtideError(
            f'"{form.name}" would have to be looked up in {len(candidates):,} places; the limit is '
            f"{_MOST_CHECKED:,}.\nAdd a rarer word to it, or leave out its numbers and punctuation."
        )
    return _as_typed(corpus, form, candidates)


def _as_typed(corpus: Corpus, form: _Form, candidates: pl.DataFrame) -> pl.DataFrame:
    """Those that have the form's numbers and punctuation, and how far these reach on each side."""
    first, *inner, last = map(_pattern, form.gaps)
    text = quote(corpus, candidates, 40 + 2 * max(map(len, form.gaps)))
    between = "^\0" + "".join(rf"\s*{gap}\s*" + "\0" if gap else "[^\0]*\0" for gap in inner) + "$"
    match = pl.col("match")
    fits = (
        x.str.replace_all(corpus.tokenizer.pattern, "\0").str.contains(between)
        for x in (match, match.str.replace_all(rf"{_DASH}\s+", "-"))
    )
    checked = text.select(
        _before=pl.col("left").str.extract(rf"({first}\s*)$" if first else "()$").str.len_chars(),
        _after=pl.col("right").str.extract(rf"^(\s*{last})" if last else "^()").str.len_chars(),
        _fits=pl.any_horizontal(fits),
    )
    return candidates.hstack(checked).filter("_fits").drop("_fits").drop_nulls()


def _pattern(gap: str) -> str:
    """What a typed gap matches: the same, with any kind of dash or quote, however it is spaced."""
    alike = dict.fromkeys("-‐–—", _DASH) | dict.fromkeys("'‘’", "['‘’]")
    alike |= dict.fromkeys('"“”', '["“”]')
    marks = [
        rf"\b{mark}\b" if mark.isdecimal() else alike.get(mark, pl.escape_regex(mark))
        for mark in re.findall(r"\d+|\S", gap)
    ]
    return r"\s*".join(marks)
