"""What in the texts would mislead, each with the button that deals with it."""

from fastapi import Request, Response

from wordtide import pipeline
from wordtide.questions.check import Check, Variants
from wordtide.questions.notation.address import Query
from wordtide.web.studies import ServedStudy
from wordtide.web.visit import Visit


def check(request: Request) -> Response:
    visit = Visit(request)
    return visit.show("check.html", findings=visit.soon(Check()), variants=visit.offer(Variants()))


def merge_variants(served: ServedStudy, _: Query) -> str:
    pipeline.merge_variants(served.study)
    return "check"
