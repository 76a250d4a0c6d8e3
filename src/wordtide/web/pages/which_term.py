"""The first page of reading, of labelling and of measuring senses, which asks for a term."""

from typing import Any

from fastapi import Request, Response

from wordtide.web.visit import Visit


def to_read(visit: Visit) -> Response:
    return visit.show("which_term.html", page="passages", begun=[])


def to_label(visit: Visit) -> Response:
    return visit.show("which_term.html", page="label", begun=_terms_with_samples(visit))


def to_measure(request: Request) -> Response:
    visit = Visit(request)
    labelled = [term for term in _terms_with_samples(visit) if term["labelled"]]
    return visit.show("which_term.html", page="senses", begun=labelled)


def _terms_with_samples(visit: Visit) -> list[dict[str, Any]]:
    """A concept's labels are reached from its own page, which has its seeds."""
    return visit.served.study.label().filter(kind="term").to_dicts()
