"""Each word's most typical passages in two slices.

They are those that `passages` gives for one slice against the other. To ask that for each word and
side would open every shard forty times over, so they are all found and quoted together.
"""

import numpy as np
import polars as pl

from wordtide.argument_types import Where
from wordtide.corpus.copies.marks import marked
from wordtide.corpus.copies.stretches import within
from wordtide.corpus.search.terms import Term, term, uses_of_each
from wordtide.embed.models import Models
from wordtide.questions.answers import Answer, attempt
from wordtide.questions.usage.passages import Passages
from wordtide.runtime.blas_threads import one_thread
from wordtide.senses.sense_terms import with_senses
from wordtide.usage.passages import quoted
from wordtide.usage.typical_uses import most_typical

_EACH = 2  # passages of a word in a slice
_TERM, _IS_OTHER_WORD = "term", "is_other_word"


def typical_passages(
    models: Models, words: list[str], pair: tuple[str, str], where: Where
) -> dict[str, list[Answer]]:
    """For each word, its passages in the first slice and in the second."""
    asked = {word: attempt(term, models.corpus, word) for word in words}
    terms = {word: answer.value for word, answer in asked.items() if not answer.error}
    answers = {word: [answer, answer] for word, answer in asked.items()}
    if terms:
        with one_thread():
            found = attempt(_tables, models, list(terms.values()), pair, where)
        for i, word in enumerate(terms):
            answers[word] = [found if found.error else Answer(found.value[i, x]) for x in pair]
    return answers


def _tables(
    models: Models, terms: list[Term], pair: tuple[str, str], where: Where
) -> dict[tuple[int, str], pl.DataFrame]:
    """By the number of a term and the label of a slice."""
    corpus = models.corpus
    found = uses_of_each(terms, corpus.kept.filter(pl.col("slice").is_in(pair)))
    every = pl.concat(
        (
            with_senses(models, one, uses).with_columns(
                pl.lit(i).alias(_TERM), one.is_of_another_word.alias(_IS_OTHER_WORD)
            )
            for i, (one, uses) in enumerate(zip(terms, found, strict=True))
        ),
        how="diagonal_relaxed",
    )
    contrasts, others, spares = [], {}, {}
    for here, there in (pair, pair[::-1]):
        uses = marked(corpus, within(every, corpus.of(here, where)), corpus.counted(here, where))
        is_copied = pl.col("copied") if "copied" in uses.columns else pl.lit(False)
        is_no_example = is_copied | pl.col(_IS_OTHER_WORD)
        rivals = within(every.filter(~pl.col(_IS_OTHER_WORD)), corpus.counted(there))
        for i in range(len(terms)):
            is_its = pl.col(_TERM) == i
            contrasts.append((uses.filter(is_its, ~is_no_example), (i, there)))
            others[i, there] = rivals.filter(is_its)
            spares[i, here] = uses.filter(is_its, is_no_example)
    ranked = most_typical(models, contrasts, others)
    chosen = [pl.concat(both).head(_EACH) for both in zip(ranked, spares.values(), strict=True)]
    table = quoted(corpus, pl.concat(chosen), Passages.width, "typical")
    ends = np.cumsum([len(uses) for uses in chosen]).tolist()
    return {
        key: table[end - len(uses) : end]
        for key, uses, end in zip(spares, chosen, ends, strict=True)
    }
