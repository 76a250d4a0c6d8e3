"""A sense as a term, such as wit#joke, and the sense of each of a labelled term's uses."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from wordtide.corpus.labels.history import UNCLEAR
from wordtide.corpus.labels.reading import Labels, labels_of
from wordtide.corpus.labels.subjects import Subject, changes_to
from wordtide.corpus.search.terms import Sense, Term, whole_of
from wordtide.embed.models import Models
from wordtide.private_columns import ROW
from wordtide.runtime.messages import Command, Message
from wordtide.runtime.recent_results import keeps_recent
from wordtide.runtime.wording import counted
from wordtide.senses.suggestions import (
    Suggestions,
    has_senses,
    require_learnt,
    sense_named,
    suggest,
)


def find_sense(models: Models, whole: Term, name: str) -> Sense | None:
    """None if no use of the term has a sense."""
    found = suggestions_for(models, whole)
    if found is None:
        return None
    sense = sense_named(found.labels, name)
    require_learnt(models, found)
    return _sense(found, whole, sense)


def with_senses(models: Models, term: Term, uses: pl.DataFrame) -> pl.DataFrame:
    """Uses of a term and, if it has labels, each one's `sense` and who or what gave it."""
    found = suggestions_for(models, whole_of(term))
    if found is None:
        return uses
    names = np.array([*found.names, UNCLEAR])  # which is number -1
    by_model = ~pl.col("is_read") & found.is_learnt
    answers = found.labels.subject.uses.select(
        ROW,
        "position",
        sense=pl.Series(names[found.senses]),
        is_read=found.is_read,
        probability=found.probabilities.max(axis=1),
    ).select(
        ROW,
        "position",
        sense=pl.when(pl.col("is_read") | by_model).then("sense"),
        sense_by=pl.when("is_read").then(pl.lit("person")).when(by_model).then(pl.lit("model")),
        probability=pl.when(by_model).then(pl.col("probability").round(3)),
    )
    coders = found.labels.uses.select(ROW, "position", pl.col("coder").replace("", None))
    answers = answers.join(coders, on=[ROW, "position"], how="left")
    return uses.join(answers, on=[ROW, "position"], maintain_order="left")


def labels_with_senses(terms: Iterable[Term]) -> list[Labels]:
    """The labels of each of the terms that has any sense. A sense stands for its whole term."""
    wholes = {term.name: term for term in map(whole_of, terms)}
    begun = (term for name, term in wholes.items() if changes_to(term.corpus, "term", name))
    return list(filter(has_senses, (labels_of(Subject.of_term(term)) for term in begun)))


def suggestions_for(models: Models, term: Term) -> Suggestions | None:
    """The labels are looked at every time, so no answer outlasts them."""
    changes = changes_to(models.corpus, "term", term.name)
    return _learnt_from(models, term, tuple(x.name for x in changes)) if changes else None


@keeps_recent(4)
def _learnt_from(models: Models, term: Term, changes: tuple[str, ...]) -> Suggestions | None:
    labels = labels_of(Subject.of_term(term))
    return suggest(models, labels) if has_senses(labels) else None


@keeps_recent(8)
def _sense(found: Suggestions, whole: Term, name: str) -> Sense:
    has_it = found.senses == found.names.index(name)
    labelled = int((has_it & found.is_read).sum())
    remark = (
        f'"{whole.name}#{name}" has {counted(int(has_it.sum()), "use")}: {labelled:,} that were '
        f"labelled, and the rest by the model. {found.describe()} Its counts favour the "
        "commoner sense, so do not take shares from them."
    )
    advice = Message("Shares come from ", Command("wordtide senses"), ".")
    uses = found.labels.subject.uses.filter(has_it)
    return Sense(whole.corpus, whole.forms, whole, name, uses, remark, advice)
