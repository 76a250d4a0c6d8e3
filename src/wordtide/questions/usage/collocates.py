"""The words that stand beside a term."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from wordtide.argument_types import Label
from wordtide.questions.declaring import Parameter, declared
from wordtide.questions.publishing_options import Article
from wordtide.questions.question import SCREENFUL, Figure, Question, Table, View
from wordtide.questions.shared_options import (
    Beside,
    Describing,
    Groups,
    Term,
    Top,
    row_limit,
    warn_if_given,
)
from wordtide.runtime.errors import NotFoundError
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import note
from wordtide.runtime.wording import counted

if TYPE_CHECKING:
    import polars as pl

    from wordtide.charts import Chart
    from wordtide.embed.models import Models
    from wordtide.output.result import Result

_GROUP = " "  # On screen the groups need no heading, and so theirs cannot clash with another.


@declared
class _Counting(Describing, Beside):
    """What the table and the figure both take."""

    word: Term
    start: Annotated[
        Label, Parameter("Compare with this earlier slice.", "SLICE", positional=True)
    ] = None
    end: Annotated[Label, Parameter("Compare with this later slice.", "SLICE", positional=True)] = (
        None
    )
    min_count: Annotated[int, Parameter("The least count to show.", "N", "Collocates")] = 3

    @property
    def compares_two(self) -> bool:
        return self.start is not None or self.end is not None


@declared
class Collocates(Table, _Counting):
    """Count the words beside a term, or compare two slices."""

    name = "collocates"
    purpose = "Read"
    example = "energy --from 1790-1849 --to 1981-now"
    columns = ("word", "slice", "collocate", "count", "logdice", "frequency", "uses", "documents")

    top: Top = None
    by: Groups = None

    def answer(self, models: "Models") -> "Result":
        from wordtide.output.result import Result
        from wordtide.usage.collocates import Window, collocates

        table = collocates(
            models.corpus,
            self.word,
            self.start,
            self.end,
            Window(self.window, self.side, self.pos),
            least=self.min_count,
            top=row_limit(self.top),
            options=self.comparing,
            by=self.by,
        )
        return Result.of(table, **table.facts, slices=models.corpus.slices["slice"].to_list())

    def screen_defaults(self) -> dict[str, Any]:
        return {"top": SCREENFUL // 2 if self.compares_two else SCREENFUL}

    def view(self, table: "Result") -> View:
        import polars as pl

        if table.is_empty():
            return View(table, "No word stands beside it often enough")
        if 1 in table["documents"]:
            note("* All in one document.")
        star = pl.when(documents=1).then(pl.lit("*")).otherwise(pl.lit(""))
        rows = table.with_columns(count=pl.col("count").cast(pl.String) + star)
        groups = []
        if self.by:
            rows = rows.rename({table.columns[1]: _GROUP})
            groups = [_GROUP]
        if self.compares_two:
            return _differences(rows, groups)
        return _slices_side_by_side(rows, groups, table.facts["slices"])

    @classmethod
    def in_bundle(cls, article: Article) -> dict[str, Question]:
        changes = article.related(cls, word=article.term, by=None)
        in_each_slice = changes.related(cls, start=None, end=None, top=100)
        return {"collocates": in_each_slice, "collocates-change": changes}


def _differences(rows: "pl.DataFrame", groups: list[str]) -> View:
    import polars as pl

    both_slices = pl.col("count", "uses", "frequency").cast(pl.String).str.join(" → ")
    shown = rows.group_by(*groups, "collocate", "change", maintain_order=True).agg(both_slices)
    slices = " and ".join(rows["slice"].unique(maintain_order=True))
    return View(shown, f"Collocates of {rows['word'][0]} that differ most between {slices}")


def _slices_side_by_side(rows: "pl.DataFrame", groups: list[str], order: list[str]) -> View:
    import polars as pl

    cell = pl.format("{} {} ({})", "collocate", pl.col("logdice").round(1), "count")
    rank = pl.int_range(1, pl.len() + 1).over(*groups, "slice")
    shown = rows.select(*groups, "slice", rank.alias(""), cell=cell)
    shown = shown.pivot("slice", index=[*groups, ""], values="cell")
    present = rows["slice"].unique(maintain_order=True)
    slices = [label for label in [*order, *present] if label in present]
    shown = shown.select(shown[name] for name in dict.fromkeys([*groups, "", *slices]))
    return View(shown, f"Collocates of {rows['word'][0]}, with logDice and count")


@declared
class CollocatesFigure(Figure, _Counting):
    """The `top` collocates of each slice or, given `start` or `end`, that differ most."""

    name = "collocates"

    top: Annotated[int | None, Parameter("How many collocates to show.", "N")] = None

    def answer(self, models: "Models") -> "Chart":
        from wordtide import charts
        from wordtide.questions import captions, drawing

        if self.balance in (None, "none"):
            warn_if_given(self, ["unit"], Message("on this figure without ", Option("balance")))
        if self.compares_two:
            table = self.related(Collocates, top=self.top or 10).answer(models)
            draw = partial(charts.collocate_changes, table)
        else:
            # The table is whole, since the chart follows each slice's best through the others.
            table = self.related(Collocates, top=None).answer(models)
            fitting = max(2, min(20, 30 // max(1, len(models.corpus.slices))))
            shown, _ = drawing.over_time(models.corpus, table, None)
            draw = partial(charts.collocates, shown, self.top or fitting)
        if table.is_empty():
            times = counted(self.min_count, "time")
            raise NotFoundError(f'No word stands beside "{self.word}" {times}.')
        notes = [f"Within {table.facts['window']}.", *captions.comparison(models.corpus, self)]
        return drawing.drawn(draw, table, self.width, notes)

    @classmethod
    def in_bundle(cls, article: Article) -> dict[str, Question]:
        return {"collocates-change": article.related(cls, word=article.term)}
