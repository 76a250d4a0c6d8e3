"""What is labelled: the uses of a term, or the hits of a named concept."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np
import polars as pl

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search import terms
from wordtide.corpus.search.uses import first_ids
from wordtide.private_columns import ROW
from wordtide.runtime.errors import WordtideError
from wordtide.store import label_files

Kind = Literal["term", "concept"]


@dataclass(frozen=True, eq=False)
class Subject:
    """A term or a concept, with its uses in all the documents that the study keeps."""

    corpus: Corpus
    kind: Kind
    name: str
    uses: pl.DataFrame

    @classmethod
    def of_term(cls, term: terms.Term) -> Self:
        uses = term.uses(term.corpus.kept)
        if term.is_unspaced:  # A label belongs to a token, and 人人 has 人 twice.
            uses = uses.unique([ROW, "position"], keep="first", maintain_order=True)
        return cls(term.corpus, "term", term.name, uses)

    @classmethod
    def of_concept(cls, corpus: Corpus, name: str, hits: pl.DataFrame) -> Self:
        return cls(corpus, "concept", name, hits)

    @cached_property
    def first_words(self) -> np.ndarray:
        """The id of each use's first word."""
        return first_ids(self.corpus, self.uses)


def stored_subjects(corpus: Corpus) -> dict[str, tuple[Kind, str]]:
    """For each folder of labels, the kind and the name of its subject."""
    found = {}
    for folder in label_files.folders(corpus.store):
        if first := next(label_files.changes(corpus.store, folder), None):
            subject = first.content["subject"]
            found[folder] = subject["kind"], subject["name"]
    return found


def stored_terms(corpus: Corpus) -> list[str]:
    """The names of the terms that have a folder of labels."""
    return sorted(name for kind, name in stored_subjects(corpus).values() if kind == "term")


def changes_to(corpus: Corpus, kind: Kind, name: str) -> list[label_files.Change]:
    """All that was done to a subject's labels, in order."""
    found: list[label_files.Change] = []
    for folder, (its_kind, its_name) in stored_subjects(corpus).items():
        if its_kind == kind and _is_same(corpus, kind, its_name, name):
            found += label_files.changes(corpus.store, folder)
    return sorted(found, key=lambda change: change.name)


def _is_same(corpus: Corpus, kind: Kind, stored: str, name: str) -> bool:
    """A family may be typed in any order, and the study may since have respelt a term."""
    if kind == "concept":
        return stored.casefold() == name.casefold()
    if stored == name:
        return True
    with suppress(WordtideError):
        return set(terms.parse(corpus, stored).name.split("|")) == set(name.split("|"))
    return False
