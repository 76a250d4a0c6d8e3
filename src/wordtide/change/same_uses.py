"""Other ways of typing a word, such as a wildcard that matches nothing else."""

import polars as pl

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search.terms import parse
from wordtide.corpus.search.uses import first_ids


def plainest_name(corpus: Corpus, name: str, documents: pl.DataFrame) -> str:
    """The vocabulary's entry that has just a term's uses in the documents; else its own name."""
    if corpus.ids([name])[0] >= 0:
        return name
    uses = parse(corpus, name).uses(documents)
    if uses.is_empty():
        return name
    first = int(first_ids(corpus, uses.head(1), "entries")[0])
    entry = corpus.words[first]
    is_same = (
        len(uses) == corpus.counts(documents)[first]
        and (uses["length"] == len(entry.split())).all()
        and (first_ids(corpus, uses, "entries") == first).all()
    )
    return entry if is_same else name
