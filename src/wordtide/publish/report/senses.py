"""The report's section on labelled senses and concepts."""

from collections.abc import Collection
from typing import Any

from wordtide.corpus.labels.subjects import changes_to, stored_terms
from wordtide.corpus.search.terms import listed, parse
from wordtide.publish.report.draft import Draft
from wordtide.questions.publishing_options import Report
from wordtide.questions.usage.senses import Senses, SensesFigure
from wordtide.senses.sense_terms import labels_with_senses
from wordtide.study import models_of

_MOST = 20  # terms and concepts


def labelled(draft: Draft, report: Report, concepts: Collection[str]) -> list[dict[str, Any]]:
    """The shares and the figure of each concept and word that has labels.

    A report that names no words has every labelled term.
    """
    corpus = models_of(draft.study).corpus
    terms = [parse(corpus, word) for word in listed(report.words) or stored_terms(corpus)]
    questions = [
        Senses(word=labels.subject.name, where=report.where, unit=report.unit)
        for labels in labels_with_senses(terms)
    ]
    questions += [
        report.related(Senses, word=name, by=None)
        for name in concepts
        if changes_to(corpus, "concept", name)
    ]
    if len(questions) > _MOST:
        draft.omitted.append(f"The senses of all but the first {_MOST} labelled terms.")
    found = []
    for question in questions[:_MOST]:
        shares = draft.ask(question)
        if not shares.error and shares.value.facts["sample"]:
            figure = draft.placed(draft.ask(question.related(SensesFigure)))
            found.append(
                {"word": question.word, "shares": shares, "figure": figure, **shares.value.facts}
            )
    return found
