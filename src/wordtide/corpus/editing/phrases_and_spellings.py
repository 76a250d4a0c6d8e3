"""Where a study's phrases and spelling variants come from: its texts, or the user's files."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import polars as pl

from wordtide import sources
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search.terms import MOST_WORDS, parse
from wordtide.corpus.tokens import Tokens, token_places
from wordtide.runtime.errors import NotFoundError, WordtideError
from wordtide.runtime.feedback import note, progress, warn
from wordtide.runtime.wording import counted, listing

Phrases = str | os.PathLike[str] | Iterable[str] | None
Spelling = str | os.PathLike[str] | Mapping[str, str] | None
LEAST_NPMI, LEAST_USES, LEAST_DOCUMENTS = 0.5, 20, 4
_FUNCTION_WORD, _ITS_NPMI = 0.0015, 0.8  # a share of the text; "has been" is no phrase


def find_phrases(corpus: Corpus, given: Phrases, documents: pl.DataFrame) -> list[str]:
    """The phrases to join. With "auto" they are found in the `documents`."""
    if given is None:
        return []
    if given == "auto":
        table = corpus.store.cached_table(_collocations, corpus.tokens, token_places(documents))
        found = table["phrase"].to_list()
    else:
        lines = _lines(given) if isinstance(given, str | os.PathLike) else given
        found = _listed(corpus, [line for line in lines if line.strip(' \t,;"')])
    some = f": {listing(found, most=6)}" if found else ""
    note(f"{counted(len(found), 'phrase')} in the vocabulary{some}.")
    return sorted(found)


def _collocations(corpus: Tokens, documents: pl.DataFrame) -> pl.DataFrame:
    """Pairs of words by their normalised pointwise mutual information (Bouma 2009)."""
    counts, total = corpus.counts(documents), int(documents["tokens"].sum())
    common = counts >= LEAST_USES
    pairs = pl.DataFrame(schema={"pair": pl.Int64, "count": pl.Int64, "documents": pl.Int64})
    with progress("Finding phrases", total) as advance:
        for some, tokens in corpus.scan(documents):
            own = np.arange(len(some)).repeat(some["tokens"])
            at = np.flatnonzero((own[1:] == own[:-1]) & common[tokens[:-1]] & common[tokens[1:]])
            here = pl.DataFrame(
                {"pair": tokens[at].astype(int) << 32 | tokens[at + 1], "in": own[at]}
            )
            here = here.group_by("pair").agg(count=pl.len(), documents=pl.col("in").n_unique())
            pairs = pl.concat([pairs, here], how="vertical_relaxed").group_by("pair").sum()
            advance(len(tokens))
    spread = pl.col("documents") >= min(LEAST_DOCUMENTS, len(documents))
    pairs = pairs.filter(pl.col("count") >= LEAST_USES, spread)
    (first, second), n = divmod(pairs["pair"].to_numpy(), 2**32), pairs["count"].to_numpy()
    npmi = np.log(n * float(total) / counts[first] / counts[second]) / np.log(total / n)
    named = pairs.with_columns(
        phrase=corpus.words.gather(first) + " " + corpus.words.gather(second)
    )
    grammar = np.maximum(counts[first], counts[second]) > _FUNCTION_WORD * total
    enough = npmi >= np.where(grammar, _ITS_NPMI, LEAST_NPMI)
    return named.filter(enough).sort("count", "phrase", descending=[True, False])


def _lines(path: str | os.PathLike[str]) -> list[str]:
    if not (file := Path(path).expanduser()).is_file():
        raise NotFoundError(
            f"There is no file of phrases at {path}.\nGive a text file with one to a line, or auto."
        )
    return sources.decode(file.read_bytes()).splitlines()


def _listed(corpus: Corpus, lines: list[str]) -> list[str]:
    found: list[str] = []
    unfit: list[str] = []
    for line in (line.strip(' \t,;"') for line in lines):
        words = corpus.normalize(line)
        gaps = "".join(corpus.tokenizer.split(pl.Series([line]))[0][::2])
        fits = 1 < len(words) <= MOST_WORDS and not gaps.strip(" \t-‐.’'")
        (found if fits else unfit).append(" ".join(words) if fits else line)
    if unfit:
        warn(f"Left out, as a phrase here is 2 to {MOST_WORDS} words alone: {listing(unfit)}.")
    if absent := [phrase for phrase in found if not parse(corpus, phrase).count(corpus.kept)]:
        warn(f"Left out, as they do not occur: {listing(absent)}.")
    return [phrase for phrase in dict.fromkeys(found) if phrase not in absent]


def find_spellings(corpus: Corpus, given: Spelling) -> dict[str, str]:
    """From each variant to its entry, out of a table of those two columns."""
    if given is None:
        return {}
    if isinstance(given, Mapping):
        name, rows = "The spellings", list(given.items())
    else:
        name, table = str(given), sources.read_table(given)
        columns = {column.lower().strip(): column for column in table.columns}
        if not {"variant", "word"} <= columns.keys():
            raise WordtideError(
                f"{name} has the columns {listing(table.columns)}.\nGive it a first row that names "
                'the columns "variant" and "word", and then rows such as: shew,show'
            )
        rows = table.select(columns["variant"], columns["word"]).fill_null("").rows()
    found: dict[str, str] = {}
    for row in rows:
        variant, word = map(corpus.normalize, row)
        if not len(variant) == len(word) == 1:
            raise WordtideError(
                f"{name}: {listing(row)} are not one word each.\nTake that row out. To follow "
                "phrases together, write them as one term: to-day|today"
            )
        if variant != word and found.setdefault(variant[0], word[0]) != word[0]:
            raise WordtideError(
                f'{name} makes "{variant[0]}" both "{found[variant[0]]}" and "{word[0]}".\n'
                "Keep one of those rows."
            )
    for variant_, word_ in found.items():
        for _ in found:  # a variant of a variant
            word_ = found.get(word_, word_)
            if word_ not in found:
                break
        if word_ in found:
            raise WordtideError(
                f'{name} leads "{word_}" back to itself.\nTake one of its rows out.'
            )
        found[variant_] = word_
    if absent := [word for word, id_ in zip(found, corpus.ids([*found]), strict=True) if id_ < 0]:
        note(f"{counted(len(absent), 'variant')} not in the texts: {listing(absent, most=5)}.")
    return found
