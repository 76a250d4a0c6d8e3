"""The ranking of changes, and the search box's completions."""

from dataclasses import replace

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from wordtide import NotFoundError
from wordtide.change.ranking import sifted
from wordtide.corpus.columns.selection import ordered
from wordtide.publish.sparklines import sparklines
from wordtide.questions.change.balance import BalanceFigure
from wordtide.questions.change.drift import Drift, DriftFigure
from wordtide.questions.change.timeline import Timeline
from wordtide.questions.check import Check
from wordtide.questions.shared_options import Measuring
from wordtide.questions.study_contents import Vocabulary
from wordtide.questions.usage.keywords import Keywords
from wordtide.web.visit import Visit

_ROWS = 20
# Each column that sorts, and whether its first click puts the largest first.
_SORTS = {"score": True, "word": False, "q": False, "count_from": True, "count_to": True}


def changes(request: Request) -> Response:
    visit = Visit(request)
    visit.check_filter()
    asked = visit.read(Drift, sort=None)
    # The whole ranking is kept, so a filter or a sort costs nothing.
    top = asked.top if asked.is_slow else None
    ranking = visit.ask(
        replace(asked, top=top, min_count=0, only_significant=False, only_standing_out=False)
    )
    if ranking.error or ranking.value.is_empty():
        is_same_slice = asked.start and asked.start == asked.end
        is_mistake = is_same_slice or isinstance(ranking.error, NotFoundError)
        failure = ranking.error if is_mistake else None
        return visit.show("changes.html", failure, ranking=ranking, asked=asked)

    table = ranking.value.with_row_index("rank", 1)
    asked = replace(asked, start=table["slice_from"][0], end=table["slice_to"][0])
    if "q" not in table.columns:  # with this method, neither its filter nor its sort is in effect
        asked = replace(asked, only_significant=False)
        visit.drop("only_significant")
        if visit.get("sort") == "q":
            visit.drop("sort", "order")
    if "stands_out" not in table.columns:
        asked = replace(asked, only_standing_out=False)
        visit.drop("only_standing_out")
    sorting = visit.sorting(_SORTS, "score")
    kept = sifted(table, asked.min_count, asked.only_significant, asked.only_standing_out)
    kept = kept.head(asked.top or len(kept))
    paging = visit.paging(len(kept), _ROWS)
    rows = ordered(kept, sorting.asked).slice(paging.skipped, _ROWS)

    # A slow method has no timeline, so a word's own page has the default one.
    measuring = asked.related(Measuring, method=None if asked.is_slow else asked.method)
    timeline = scatter = None
    if len(rows):
        words = rows["word"].to_list()
        timeline = visit.soon(asked.related(Timeline, words=words, method=measuring.method))
    if len(rows) and not (asked.is_slow or asked.words):
        scatter = visit.soon(replace(asked, top=None).related(DriftFigure))
    return visit.show(
        "changes.html",
        asked=asked,
        ranking=ranking,
        mixes=visit.mixes(asked.start, asked.end),
        rows=rows,
        matching=len(kept),
        paging=paging,
        sorting=sorting,
        shown=visit.offer(replace(asked, sort=sorting.asked)),
        onward=visit.chosen("start", "end") | measuring.given(),
        timeline=timeline,
        sparks=sparklines(timeline.value if timeline else None),
        scatter=scatter,
        balance=visit.soon(asked.related(BalanceFigure)),
        findings=visit.soon(Check()),
        keywords=visit.soon(asked.related(Keywords, top=None, min_count=Keywords.min_count)),
    )


def complete(request: Request) -> Response:
    """The commonest words that begin with what has been typed."""
    visit = Visit(request)
    words, typed = visit.ask(Vocabulary()).required()["word"], visit.get("word", "").strip()
    begun = words.str.starts_with(typed.lower()) | words.str.starts_with(typed)
    return JSONResponse(words.filter(begun).head(8).to_list())
