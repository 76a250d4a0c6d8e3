"""The part of a term's story that is about its senses."""

from typing import Any

from wordtide.corpus.labels.subjects import changes_to
from wordtide.corpus.search.terms import Sense, parse
from wordtide.questions.usage.senses import QuickSenses, QuickSensesFigure, Senses, SensesFigure
from wordtide.senses.sense_terms import labels_with_senses
from wordtide.web.visit import Visit


def senses_of(visit: Visit, name: str) -> dict[str, Any]:
    """Shares if it has labels; groups of like uses on request; and for a sense, its term."""
    corpus = visit.served.corpus
    term = parse(corpus, name)
    if isinstance(term, Sense):
        return {"whole_term": term.whole.name}
    is_begun = bool(changes_to(corpus, "term", name))
    parts: dict[str, Any] = {"labelling_begun": is_begun}
    if labels_with_senses([term]):
        table = visit.comparing.related(QuickSenses, word=name, by=visit.get("by"))
        parts["senses"] = visit.soon(table)
        if visit.slices:
            parts["shares"] = visit.soon(table.related(QuickSensesFigure))
        return parts | {"is_labelled": True}
    if visit.get("senses") == "groups":
        groups = Senses(word=name, where=visit.comparing.where)
        parts["senses"] = visit.soon(groups)
        if parts["senses"].value is not None and visit.slices:
            parts["shares"] = visit.soon(groups.related(SensesFigure))
    return parts
