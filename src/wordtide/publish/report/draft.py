"""A report in the making: its answers, its figures, and what there was no room for."""

import re
from collections.abc import Callable
from contextvars import copy_context
from dataclasses import dataclass, field, replace

import polars as pl

from wordtide.questions.answers import Answer, attempt
from wordtide.questions.question import Figure, Question
from wordtide.runtime.errors import CannotDrawError, WordtideError
from wordtide.runtime.messages import Message
from wordtide.runtime.notes_and_progress import warn
from wordtide.runtime.threads import Workers
from wordtide.runtime.wording import counted
from wordtide.study import Study

# With every list and every piece of the user's text cut short, the rest is well under 3 MB.
FIGURE_BYTES = 5_000_000
_FIGURE_WIDTH = "170mm"  # fits between the margins of A4 and of Letter
_SVG_ID = re.compile(r'(?<= id=")[^"<>]+(?=")|(?<=="url\(#)[^"<>]+(?=\)")')


@dataclass
class Draft:
    study: Study
    figure_bytes: int = 0
    omitted: list[str] = field(default_factory=list)

    def ask(self, question: Question) -> Answer:
        """The answer to a figure is its title and its SVG, still to be `placed`."""
        if isinstance(question, Figure):
            return attempt(self._drawn, replace(question, width=_FIGURE_WIDTH))
        return attempt(question.put_to, self.study)

    def begin(self, pool: Workers, question: Question) -> Callable[[], Answer]:
        """Ask on another thread, under this one's watch. What is returned waits for the answer."""
        return pool.executor.submit(copy_context().run, self.ask, question).result

    def first(self, table: pl.DataFrame, most: int, noun: str) -> pl.DataFrame:
        if len(table) > most:
            self.omitted.append(f"All but the first {most} of {counted(len(table), noun)}.")
        return table.head(most)

    def placed(self, figure: Answer) -> Answer:
        """The figure, if it fits. No one of them may take more than a third of the room."""
        if isinstance(figure.error, CannotDrawError):  # and not only this figure of these texts
            warn(Message("The report has no figures. ", figure.error.cause), figure.error.advice)
        if figure.error:
            return figure
        title, svg = figure.value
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
        return replace(figure, value={"title": title, "svg": svg})

    def _drawn(self, figure: Figure) -> tuple[str, str]:
        from wordtide import charts

        chart = figure.put_to(self.study)
        return chart.description, charts.render(chart, "svg").decode()
