"""`study.plot`: a method for each figure that is declared, and the ways to save one."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from wordtide import charts
from wordtide.argument_types import PathLike
from wordtide.charts.altair_charts import AltairChart, from_altair, to_altair
from wordtide.questions import drawing
from wordtide.questions.question import Figure
from wordtide.questions.registry import FIGURES
from wordtide.runtime.blas_threads import repeatable


class Plots:
    """Every method returns an Altair chart, which shows in a notebook and has `.save(path)`.

    `width`, such as "85mm", lays a figure out for print at that width.
    """

    def __init__(self, ask: Callable[[type[Figure], Mapping[str, Any]], charts.Chart]) -> None:
        self._ask = ask

    def table(self, chart: AltairChart) -> pl.DataFrame:
        """The numbers that one of these charts was drawn from."""
        return drawing.table_of(from_altair(chart))

    def save(self, chart: AltairChart, path: PathLike) -> None:
        """Write .svg, .png, .pdf, an .html page that works offline, or numbers: .csv, .xlsx."""
        drawing.save(from_altair(chart), Path(path).expanduser())

    if TYPE_CHECKING:  # which cannot see the methods that are added below

        def __getattr__(self, name: str) -> Callable[..., AltairChart]: ...


def _method(figure: type[Figure]) -> Callable[..., AltairChart]:
    signature = figure.signature()

    def draw(self: Plots, *by_position: Any, **by_name: Any) -> AltairChart:
        arguments = signature.bind(self, *by_position, **by_name)
        arguments.apply_defaults()
        return to_altair(self._ask(figure, arguments.arguments))

    draw.__name__, draw.__qualname__ = figure.name, f"Plots.{figure.name}"
    draw.__doc__ = figure.__doc__
    draw.__signature__ = signature  # type: ignore[attr-defined]
    return draw


for _figure in FIGURES:
    setattr(Plots, _figure.name, _method(_figure))
repeatable(Plots)
