"""The ranking of changes, and the search box's completions."""

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from wordtide import NotFoundError
from wordtide.change.methods.catalog import METHODS
from wordtide.change.ranking import sifted
from wordtide.corpus.columns.selection import ordered
from wordtide.web.pages.visit import Visit
from wordtide.web.templating import sparklines

_ROWS = 20
# Each column that sorts, and whether its first click puts the largest first.
_SORTS = {"score": True, "word": False, "q": False, "count_from": True, "count_to": True}


def changes(request: Request) -> Response:
    visit = Visit(request)
    asked = {name: visit.get(name) for name in ("start", "end", "method")} | visit.comparing
    ranking = visit.ask("drift", **asked, all=visit.get("all"))
    if ranking.error or ranking.value.is_empty():
        mistake = ranking.error if isinstance(ranking.error, NotFoundError) else None
        same = asked["start"] and asked["start"] == asked["end"]
        failure = ranking.error if same else mistake
        return visit.show("changes.html", failure, ranking=ranking, **asked)

    table = ranking.value.with_row_index("rank", 1)
    asked |= {"start": table["slice_from"][0], "end": table["slice_to"][0]}
    slow = METHODS[ranking.value.facts["method"]].slow
    onward = asked | {"method": None} if slow else asked
    # Another method may lack q, and then neither its filter nor its sort is in effect.
    if "q" not in table.columns:
        visit.query.pop("only_significant", None)
        if visit.get("sort") == "q":
            visit.query = {n: v for n, v in visit.query.items() if n not in ("sort", "order")}
    sorting = visit.sorting(_SORTS, "score")
    filters = {name: visit.get(name) for name in ("all", "min_count", "only_significant")}
    # The whole ranking is kept, so a filter or a sort costs nothing.
    kept = sifted(table, visit.get("min_count", 0), bool(filters["only_significant"]))
    kept = ordered(kept, sorting.asked)
    paging = visit.paging(len(kept), _ROWS)
    rows = kept.slice(paging.skipped, _ROWS)
    timeline = None
    if len(rows):
        measure = visit.comparing | {"method": onward["method"]}
        timeline = visit.soon("timeline", words=rows["word"].to_list(), **measure)
    return visit.show(
        "changes.html",
        **asked,
        ranking=ranking,
        rows=rows,
        matching=len(kept),
        paging=paging,
        sorting=sorting,
        shown=visit.offer("drift", **asked, **filters, sort=sorting.asked),
        onward=onward,
        timeline=timeline,
        sparks=sparklines(timeline.value if timeline else None, "score_from_first"),
        scatter=None if slow or not len(kept) else visit.soon("plot/drift", **asked, **filters),
        likeness=visit.soon(
            "plot/balance", start=asked["start"], end=asked["end"], **visit.comparing
        ),
        turnover=visit.soon(
            "turnover", start=asked["start"], end=asked["end"], all=visit.get("all")
        ),
    )


def complete(request: Request) -> Response:
    """The commonest words that begin with what has been typed."""
    visit = Visit(request)
    words, typed = visit.ask("words").required()["word"], visit.get("word", "").strip()
    begun = words.str.starts_with(typed.lower()) | words.str.starts_with(typed)
    return JSONResponse(words.filter(begun).head(8).to_list())
