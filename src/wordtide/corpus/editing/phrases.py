"""The phrases that become entries of the vocabulary: found in the texts, or listed by the user."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl

from wordtide import sources
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search.annotated_uses import spelt_out
from wordtide.corpus.search.term_members import MOST_WORDS
from wordtide.corpus.search.terms import parse
from wordtide.corpus.tokens import Tokens, token_places
from wordtide.runtime.errors import NotFoundError
from wordtide.runtime.messages import FileName, Message
from wordtide.runtime.notes_and_progress import note, progress, warn
from wordtide.runtime.wording import counted, listing

Phrases = str | os.PathLike[str] | Iterable[str] | None

# What makes a pair of words a phrase.
LEAST_USES = 20
LEAST_DOCUMENTS = 4
LEAST_NPMI = 0.5
_LEAST_NPMI_WITH_FUNCTION_WORD = 0.8  # "has been" is no phrase
_FUNCTION_WORD_SHARE = 0.0015  # of the text; any commoner word is taken for one


def find_phrases(corpus: Corpus, given: Phrases, documents: pl.DataFrame) -> list[str]:
    """The phrases to join. With "auto" they are found in the `documents`."""
    if given is None:
        return []
    if given == "auto":
        table = corpus.store.cached_table(_collocations, corpus.tokens, token_places(documents))
        found = table["phrase"].to_list()
    else:
        lines = _lines(given) if isinstance(given, str | os.PathLike) else given
        found = _listed(corpus, lines)
    some = f": {listing(found, most=6)}" if found else ""
    note(f"{counted(len(found), 'phrase')} in the vocabulary{some}.")
    return sorted(found)


def _collocations(tokens: Tokens, documents: pl.DataFrame) -> pl.DataFrame:
    """Pairs of words by their normalised pointwise mutual information (Bouma 2009)."""
    counts, total = tokens.counts(documents), int(documents["tokens"].sum())
    pairs = _count_pairs(tokens, documents, is_common=counts >= LEAST_USES).filter(
        pl.col("count") >= LEAST_USES, pl.col("documents") >= min(LEAST_DOCUMENTS, len(documents))
    )
    first, second = divmod(pairs["pair"].to_numpy(), 2**32)
    n = pairs["count"].to_numpy()
    npmi = np.log(n * float(total) / counts[first] / counts[second]) / np.log(total / n)
    has_function_word = np.maximum(counts[first], counts[second]) > _FUNCTION_WORD_SHARE * total
    least = np.where(has_function_word, _LEAST_NPMI_WITH_FUNCTION_WORD, LEAST_NPMI)
    phrase = tokens.words.gather(first) + " " + tokens.words.gather(second)
    phrases = pairs.with_columns(phrase=phrase).filter(npmi >= least)
    return phrases.sort("count", "phrase", descending=[True, False])


def _count_pairs(tokens: Tokens, documents: pl.DataFrame, is_common: np.ndarray) -> pl.DataFrame:
    """The uses and documents of each pair of common words. `pair` has both ids, 32 bits each."""
    pairs = pl.DataFrame(schema={"pair": pl.Int64, "count": pl.Int64, "documents": pl.Int64})
    with progress("Finding phrases", int(documents["tokens"].sum())) as advance:
        for some, ids in tokens.scan(documents):
            document = np.arange(len(some)).repeat(some["tokens"])
            in_one_document = document[1:] == document[:-1]
            at = np.flatnonzero(in_one_document & is_common[ids[:-1]] & is_common[ids[1:]])
            uses = pl.DataFrame(
                {"pair": ids[at].astype(int) << 32 | ids[at + 1], "document": document[at]}
            )
            more = uses.group_by("pair").agg(
                count=pl.len(), documents=pl.col("document").n_unique()
            )
            pairs = pl.concat([pairs, more], how="vertical_relaxed").group_by("pair").sum()
            advance(len(ids))
    return pairs


def _lines(path: str | os.PathLike[str]) -> list[str]:
    file = Path(path).expanduser()
    if not file.is_file():
        raise NotFoundError(
            Message("There is no file of phrases at ", FileName(path), "."),
            advice="Give a text file with one to a line, or auto.",
        )
    return sources.decode(file.read_bytes()).splitlines()


def _listed(corpus: Corpus, lines: Iterable[str]) -> list[str]:
    """Those of the user's phrases that can be entries, and that occur."""
    found: list[str] = []
    unfit: list[str] = []
    for line in lines:
        text = line.strip(' \t,;"')  # what a spreadsheet adds
        if not text:
            continue
        if corpus.vocabulary.analyses is not None and " " in text and "/" in text:
            found.append(text)  # It has tags.
            continue
        words = corpus.normalize(text)
        gaps = "".join(corpus.tokenizer.split(pl.Series([text]))[0][::2])
        if 1 < len(words) <= MOST_WORDS and not gaps.strip(" \t-‐.’'"):
            found.append(" ".join(words))
        else:
            unfit.append(text)
    if unfit:
        warn(f"Left out, as a phrase here is 2 to {MOST_WORDS} words alone: {listing(unfit)}.")
    if corpus.vocabulary.analyses is not None:
        return _as_entries(corpus, found)
    if absent := [phrase for phrase in found if not parse(corpus, phrase).count(corpus.kept)]:
        warn(f"Left out, as they do not occur: {listing(absent)}.")
    return [phrase for phrase in dict.fromkeys(found) if phrase not in absent]


def _as_entries(corpus: Corpus, phrases: list[str]) -> list[str]:
    """In an annotated study, the runs of entries that the phrases are: one for each tagging."""
    found, absent = [], []
    for phrase in phrases:
        uses = parse(corpus, phrase).uses(corpus.kept).filter(length=len(phrase.split()))
        if uses.is_empty():
            absent.append(phrase)
        else:
            found += spelt_out(corpus, uses, "entry")["word"].to_list()
    if absent:
        warn(f"Left out, as they do not occur, or hold a contraction: {listing(absent)}.")
    return list(dict.fromkeys(found))
