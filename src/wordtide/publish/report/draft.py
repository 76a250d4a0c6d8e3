"""A report in the making: its answers, its figures, and what there was no room for."""

import importlib.metadata
import json
import re
from collections.abc import Callable
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple

import polars as pl

from wordtide import charts
from wordtide.charts import vega
from wordtide.questions.answers import Answer, attempt
from wordtide.questions.drawing import table_of
from wordtide.questions.question import Figure, Question
from wordtide.runtime.errors import CannotDrawError, WordtideError
from wordtide.runtime.messages import Message
from wordtide.runtime.notes_and_progress import warn
from wordtide.runtime.threads import Workers
from wordtide.runtime.wording import counted
from wordtide.study import Study, models_of

# With every list and every piece of the user's text cut short, the rest is well under 3 MB.
FIGURE_BYTES = 5_000_000
MOST_ROWS = 200
_FIGURE_WIDTH = "170mm"  # fits between the margins of A4 and of Letter
_SVG_ID = re.compile(r'(?<= id=")[^"<>]+(?=")|(?<=="url\(#)[^"<>]+(?=\)")')


class Drawn(NamedTuple):
    title: str
    svg: str
    table: pl.DataFrame


@dataclass
class Draft:
    study: Study
    figure_bytes: int = 0
    omitted: list[str] = field(default_factory=list)

    def ask(self, question: Question) -> Answer:
        """The answer to a figure is `Drawn`, and still to be `placed`."""
        if isinstance(question, Figure):
            return attempt(self._drawn, replace(question, width=question.width or _FIGURE_WIDTH))
        return attempt(question.put_to, self.study)

    def begin(self, pool: Workers, question: Question) -> Callable[[], Answer]:
        """Ask on another thread, under this one's watch. What is returned waits for the answer."""
        return pool.executor.submit(copy_context().run, self.ask, question).result

    def first(self, table: pl.DataFrame, most: int, noun: str, of: str = "") -> pl.DataFrame:
        if len(table) > most:
            whole = counted(len(table), noun) + (f" of {of}" if of else "")
            self.omitted.append(f"All but the first {most} of {whole}.")
        return table.head(most)

    def placed(self, figure: Answer) -> Answer:
        """The figure, if it fits. No one of them may take more than a third of the room."""
        if isinstance(figure.error, CannotDrawError):  # and not only this figure of these texts
            warn(Message("The report has no figures. ", figure.error.cause), figure.error.advice)
        if figure.error:
            return figure
        title, svg, table = figure.value
        # Vega numbers gradients and clips as it goes; in one page they must be distinct and stable.
        ids: dict[str, int] = {}
        svg = _SVG_ID.sub(
            lambda id_: f"f{self.figure_bytes}-{ids.setdefault(id_[0], len(ids))}", svg
        )
        size = len(svg.encode())
        if size > min(FIGURE_BYTES - self.figure_bytes, FIGURE_BYTES // 3):
            self.omitted.append(f"The figure “{title}”.")
            return Answer(error=WordtideError("There is no room for this figure in the report."))
        self.figure_bytes += size
        return replace(figure, value=Drawn(title, svg, table))

    def _drawn(self, figure: Figure) -> Drawn:
        with vega.drawing_by(self._cached_svg):
            chart = figure.drawn_from(self.study)
            svg = charts.render(chart, "svg").decode()
        return Drawn(chart.description, svg, table_of(chart))

    def _cached_svg(self, spec: dict[str, Any]) -> str:
        """Drawing is most of a report's time, and a second report has most of the same figures."""
        store = models_of(self.study).store
        return store.cached_table(_drawing, json.dumps(spec), _vega_version()).item()


def _drawing(spec: str, vega_version: str) -> pl.DataFrame:
    """The version is there for the cache's key."""
    return pl.DataFrame({"svg": [vega.draw(json.loads(spec))]})


@cache
def _vega_version() -> str:
    return importlib.metadata.version("vl-convert-python")
