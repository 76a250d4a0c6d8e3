"""The terms that a concept names, as rows of its table and as uses in the texts.

A wildcard or a family of words becomes a row for each word. A phrase is one row, whatever it holds.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np
import polars as pl

from wordtide.concepts.definition import Concept
from wordtide.concepts.mean_contexts import Blend
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search import terms, uses
from wordtide.corpus.search.uses import starts_and_ends
from wordtide.corpus.tokens import by_shard
from wordtide.embed.vectors import Vectors
from wordtide.private_columns import ROW
from wordtide.runtime.errors import NotFoundError, WordtideError
from wordtide.runtime.messages import Message, Text
from wordtide.runtime.notes_and_progress import warn


def parts(corpus: Corpus, text: str) -> list[terms.Term]:
    """The members of a family; none if it is no term, which `check` reports."""
    with suppress(WordtideError):
        term = terms.parse(corpus, text)
        if isinstance(term, terms.Sense):
            return [term]
        return [terms.parse(corpus, form.name) for form in term.forms]
    return []


def rows(corpus: Corpus, texts: Iterable[str]) -> list[str]:
    """The names of the rows that these terms have in the concepts table."""
    texts = list(texts)
    found = []
    for text, id_ in zip(texts, corpus.ids(texts), strict=True):
        if id_ >= 0 and text not in corpus.entries.spelling:
            found.append(text)
            continue
        for part in parts(corpus, text):
            many = part.is_words and len(part.members)
            found += sorted(corpus.words.gather(part.members)) if many else [part.name]
    return list(dict.fromkeys(found))


def counts(corpus: Corpus, names: list[str] | pl.Series, documents: pl.DataFrame) -> np.ndarray:
    """The uses of each row. A word's include those inside phrases, as its hits do."""
    ids, phrases = corpus.ids(names), corpus.counts(documents)
    found = np.where(ids >= 0, np.maximum(corpus.counts(documents, joined=False), phrases)[ids], 0)
    for i in np.flatnonzero(ids < 0).tolist():
        term = terms.parse(corpus, names[i])
        found[i] = 0 if term.is_words else term.count(documents)
    return found


def blend(corpus: Corpus, vectors: Vectors, text: str) -> Blend | None:
    """A term's vector is the mean of its words': of a wildcard's or a family's, by their counts."""
    found, weights = [], []
    for part in parts(corpus, text):
        if isinstance(part, terms.Sense):  # its word's vector would bring in the other senses
            continue
        words = [part.name] if vectors.rows([part.name])[0] >= 0 else part.forms[0].words
        slots = [vectors.rows(rows(corpus, [word])) for word in words if word != "*"]
        if part.forms[0].annotated and not part.is_entry:  # bank/NOUN has the vector of bank
            named = [word for word in part.forms[0].annotated if word.text != "*"]
            slots = [vectors.rows(corpus.words.gather(word.ids)) for word in named]
        slots = [slot[slot >= 0] for slot in slots]
        if not all(len(slot) for slot in slots):  # one of its words has no vector
            continue
        for slot in slots:
            uses_of = counts(corpus, vectors.words.gather(slot), corpus.counted()).clip(1)
            found.append(slot)
            weights.append(
                uses_of / uses_of.sum() * max(1, part.count(corpus.counted())) / len(slots)
            )
    return (np.concatenate(found), np.concatenate(weights)) if found else None


def check(corpus: Corpus, concept: Concept, vectors: Vectors | None, quiet: bool = False) -> None:
    """Name the terms that cannot be used. A concept runs as long as one of its seeds can.

    With `quiet`, nothing is said of a seed that has no vector.
    """
    is_frozen = concept.words is not None
    seeds = () if is_frozen else concept.seeds
    usable = is_frozen
    problems: list[Text] = []
    for text in dict.fromkeys((*seeds, *concept.include, *concept.exclude)):
        expands = text in seeds and vectors is not None and bool(blend(corpus, vectors, text))
        members = parts(corpus, text)
        absent = [part for part in members if not _occurs(corpus, part)]
        occurs = len(absent) < len(members)
        try:
            terms.parse(corpus, text)
        except WordtideError as error:
            problems.append(
                Message(error.cause, " ", error.advice) if error.advice else error.cause
            )
        for part in absent:
            if not part.is_words:
                problems.append(f'the phrase "{part.name}" never occurs.')
            elif occurs or not expands:
                problems.append(
                    Message(f'"{part.name}" does not occur.', corpus.suggest(part.name))
                )
        if text in seeds and occurs and not expands and not quiet:
            problems.append(f'"{text}" has no vector, so it counts only itself.')
        usable |= text in seeds and (occurs or expands)
    if not usable:
        raise NotFoundError(
            Message(f'The concept "{concept.name}" has no known seed: ', problems[0]),
            advice="Give it a word that the texts use.",
        )
    for problem in problems:
        warn(Message(f'Concept "{concept.name}": ', problem))


def _occurs(corpus: Corpus, part: terms.Term) -> bool:
    """Asking for a wildcard also says which words it matched."""
    if "*" not in part.name:
        return bool(counts(corpus, [part.name], corpus.kept)[0])
    with suppress(NotFoundError):
        return bool(terms.term(corpus, part.name))
    return False


def excluded_phrases(corpus: Corpus, concept: Concept) -> list[terms.Term]:
    """The excluded phrases, inside which no word counts."""
    return [part for text in concept.exclude for part in parts(corpus, text) if not part.is_words]


def find(
    corpus: Corpus, names: list[str], excluded: list[terms.Term], documents: pl.DataFrame
) -> Iterator[pl.DataFrame]:
    """Shard by shard, the rows' uses, which never overlap."""
    split = [name.split(" ") for name in names]
    known = corpus.ids([word for words in split for word in words]) >= 0
    ends = np.cumsum([len(words) for words in split], dtype=int)
    plain = [
        bool(known[end - len(words) : end].all()) for words, end in zip(split, ends, strict=True)
    ]
    if corpus.vocabulary.analyses is not None:  # where a contraction may lie within a phrase
        plain = [yes and len(words) == 1 for words, yes in zip(split, plain, strict=True)]
    simple = [words for words, is_plain in zip(split, plain, strict=True) if is_plain]
    others = [terms.parse(corpus, x) for x, yes in zip(names, plain, strict=True) if not yes]
    other_uses = [term.uses(documents) for term in others]
    excluded_uses = [term.uses(documents) for term in excluded]
    found = uses.find_by_shard(corpus, simple, documents)
    for some, own in zip(by_shard(documents), found, strict=True):
        here = pl.col(ROW).is_in(some[ROW].implode())
        if other_uses:
            more = (table.filter(here).select(uses.USES.names()) for table in other_uses)
            own = uses.apart(pl.concat([own, *more]))
        for table in excluded_uses:
            own = _outside(own, table.filter(here))
        yield own


def _outside(found: pl.DataFrame, phrases: pl.DataFrame) -> pl.DataFrame:
    """The uses that do not lie wholly inside one of the phrases, which are in order."""
    (starts, ends), (firsts, lasts) = starts_and_ends(found), starts_and_ends(phrases)
    return found.filter(ends > np.append(0, lasts)[np.searchsorted(firsts, starts, "right")])
