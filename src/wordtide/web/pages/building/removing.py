"""Taking documents out of a study, once the user has seen which."""

import polars as pl
from fastapi import Request, Response

from wordtide import Study, WordtideError, pipeline
from wordtide.questions.notation.address import Query, values_in
from wordtide.questions.study_contents import Documents
from wordtide.store import fingerprint
from wordtide.web.studies import ServedStudy
from wordtide.web.visit import Visit

_SHOWN = 30
_CHOOSING = ("id", "where", "search")


def confirm(request: Request) -> Response:
    visit = Visit(request)
    chosen = visit.work(visit.here(), _chosen, visit.served.study, visit.query)
    if chosen.error:
        return visit.show("remove.html", chosen.error, error=chosen.error)
    documents = chosen.value
    return visit.show(
        "remove.html",
        count=len(documents),
        words=documents["tokens"].sum(),
        rows=documents.head(_SHOWN),
        choosing=_CHOOSING,
        seen=_summary(documents),
    )


def remove(served: ServedStudy, query: Query) -> str:
    with pipeline.revising(served.study) as draft:
        documents = _chosen(draft, query)
        if query.get("seen") != [_summary(documents)]:
            raise WordtideError(
                "The study has changed since you chose the documents, so none was removed.",
                advice="Choose them again.",
            )
        draft.remove(*documents["id"])
    return "./"


def _chosen(study: Study, query: Query) -> pl.DataFrame:
    """The documents with these ids, or those that the page of documents shows for these filters."""
    if not any(name in query for name in _CHOOSING):
        return study.documents().clear()
    documents = study.documents(**values_in(Documents, query))
    return documents.filter(pl.col("id").is_in(query["id"])) if "id" in query else documents


def _summary(documents: pl.DataFrame) -> str:
    """Stands for the ids in a form, which could not hold thousands."""
    return fingerprint(documents["id"].sort().to_list())
