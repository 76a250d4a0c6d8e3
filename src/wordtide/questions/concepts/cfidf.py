"""How much each document or group is about each concept: the table and its three figures."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated

from wordtide.questions.declaring import Parameter, declared
from wordtide.questions.publishing_options import Article
from wordtide.questions.question import Figure, Question, Table, View
from wordtide.questions.shared_options import AboutConcepts, Color, Events, Idf, Unit, Where
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Command, Message
from wordtide.runtime.notes_and_progress import note
from wordtide.runtime.wording import listing, plural

if TYPE_CHECKING:
    import polars as pl

    from wordtide.charts import Chart
    from wordtide.embed.models import Models
    from wordtide.output.result import Result

Pooling = Annotated[
    str | Sequence[str] | None,
    Parameter(
        "Pool the documents that share this column.",
        "COLUMN",
        typed=list[str],
        commas=True,
        label="Score each",
        offers="columns",
        blank="document",
    ),
]


@declared
class _Scoring(AboutConcepts):
    """What the table and the figures all take."""

    where: Where = None
    idf: Idf = "auto"


@declared
class Cfidf(Table, _Scoring):
    """Score how much each document or group is about each concept."""

    name = "cfidf"
    called = "Scores of concepts"
    purpose = "Measure"
    example = "-c war=war,army --by party"
    columns = ("concept", "hits", "tokens", "cf", "idf", "cfidf")

    by: Pooling = None
    wide: Annotated[bool, Parameter("One row each, with a column for each concept.")] = False
    unit: Unit = None

    def answer(self, models: "Models") -> "Result":
        from wordtide.concepts import cfidf
        from wordtide.corpus.columns.selection import names
        from wordtide.senses.precision import corrected

        lexicon = self.lexicon(models)
        tally = cfidf.tally(lexicon, self.where, self.idf)
        table = cfidf.table(tally, names(self.by), self.wide, self.unit)
        return corrected(table, lexicon, {"where": self.where, "unit": table.facts.get("unit")})

    def view(self, table: "Result") -> View:
        import polars as pl

        five_digits = "{:z.5f}".format
        if self.wide:
            scores = pl.selectors.float().map_elements(five_digits, pl.String)
            return View(table.with_columns(scores))
        if not self.by:
            return View(table.drop("idf_unit"))
        units = plural(table.facts["unit"])
        note(f"low and high are a 95% interval over {units}, where a group has two or more.")
        # By place, since low, high and unit take other names if the user's columns have those.
        interval = pl.nth(-3, -2).map_elements(five_digits, pl.String)
        shown = table.with_columns(interval).drop("idf_unit", pl.selectors.last())
        if "corrected" not in table.facts:
            return View(shown)
        corrected = pl.col("^corrected(_low|_high)?$").map_elements(five_digits, pl.String)
        left_out = "tokens", "cf", "idf", "precision_low", "precision_high", *shown.columns[-2:]
        return View(shown.with_columns(corrected).drop(left_out))

    @classmethod
    def in_bundle(cls, article: Article) -> dict[str, Question]:
        in_groups = partial(article.related, cls, unit=article.unit_of_hits)
        asked: dict[str, Question] = {"cfidf": article.related(cls, by=None, unit=None)}
        if article.by:
            asked["cfidf-groups"] = in_groups(by=article.by)
        if article.has_two_slices:
            asked["trend"] = in_groups(by="slice")
        if article.has_two_slices and article.by not in (None, "slice"):
            asked["trend-groups"] = in_groups(by=["slice", article.by])
        return asked


@declared
class TernaryFigure(Figure, _Scoring):
    """Each document or group among three concepts. By slice, it is a path through time."""

    name = "ternary"

    by: Pooling = None
    color: Color = None

    def answer(self, models: "Models") -> "Chart":
        from wordtide import charts
        from wordtide.concepts import cfidf
        from wordtide.corpus.columns.selection import column, names
        from wordtide.questions import captions, drawing

        corpus, lexicon = models.corpus, self.lexicon(models)
        if len(lexicon.concepts) != 3:
            raise WordtideError(
                f"A ternary plot takes three concepts, not {len(lexicon.concepts)}.",
                advice=Message(
                    "For any other number, draw a heat map: ", Command("plot concepts"), "."
                ),
            )
        tally = cfidf.tally(lexicon, self.where, self.idf)
        weightless = [name for name, idf in zip(tally.names, tally.idf, strict=True) if idf <= 0]
        if weightless:
            raise WordtideError(
                f"The idf of {listing(weightless)} is zero or less, so points cannot be placed.",
                advice=cfidf.remedy(tally.basis),
                about="concepts",
            )
        color = self.color and column(tally.documents, self.color)
        table, unit = cfidf.points(tally, names(self.by), color)
        color_order = corpus.slices["slice"].to_list() if color == "slice" else None
        is_path = unit == "slice" and corpus.in_sequence
        notes = captions.thin_groups(table, unit) + captions.scoring(tally, lexicon, self.where)
        if "slice" in (unit, color):
            notes += captions.dating(corpus)
        draw = partial(charts.ternary, table, unit, color, color_order, is_path)
        return drawing.drawn(draw, table, self.width, notes)

    @classmethod
    def in_bundle(cls, article: Article) -> dict[str, Question]:
        return super().in_bundle(article) if _has_three_concepts(article) else {}


@declared
class HeatMapFigure(Figure, _Scoring):
    """A heat map of documents or groups against any number of concepts."""

    name = "concepts"

    by: Pooling = None

    def answer(self, models: "Models") -> "Chart":
        from wordtide import charts
        from wordtide.concepts import cfidf
        from wordtide.corpus.columns.selection import names
        from wordtide.questions import captions, drawing

        lexicon = self.lexicon(models)
        tally = cfidf.tally(lexicon, self.where, self.idf)
        table, unit = cfidf.points(tally, names(self.by), None)
        notes = captions.thin_groups(table, unit) + captions.scoring(tally, lexicon, self.where)
        if unit == "slice":
            notes += captions.dating(models.corpus)
        return drawing.drawn(partial(charts.concept_heatmap, table, unit), table, self.width, notes)

    @classmethod
    def in_bundle(cls, article: Article) -> dict[str, Question]:
        return {} if _has_three_concepts(article) else super().in_bundle(article)


@declared
class TrendFigure(Figure, _Scoring):
    """Each concept by slice, with 95% intervals. With `by`, it has a line for each group."""

    name = "trend"

    by: Annotated[
        str | Sequence[str] | None,
        Parameter(
            "Follow each value of this column apart.",
            "COLUMN",
            typed=list[str],
            commas=True,
            offers="columns",
        ),
    ] = None
    unit: Unit = None
    events: Events = None

    def answer(self, models: "Models") -> "Chart":
        from wordtide import charts
        from wordtide.concepts import cfidf
        from wordtide.questions import captions, drawing
        from wordtide.senses import precision

        lexicon = self.lexicon(models)
        tally = cfidf.tally(lexicon, self.where, self.idf)
        by = self._group_column(tally.documents)
        table = cfidf.trend(tally, by, self.unit)
        table = precision.corrected(
            table, lexicon, {"where": self.where, "unit": table.facts["unit"]}
        )
        shown, events = drawing.over_time(models.corpus, precision.as_drawn(table), self.events)
        if by:
            shown = shown.with_columns(group_id=shown[by].cast(str))
        draw = partial(charts.trend, shown, table.facts["unit"], events, by=by)
        notes = captions.scoring(tally, lexicon, self.where) + captions.dating(models.corpus)
        if "corrected" in table.facts:
            names = ", ".join(f"“{name[:40]}”" for name in table.facts["corrected"])
            notes.insert(
                0, f"Corrected by the labelled share of right hits in each slice: {names}."
            )
        return drawing.drawn(draw, table, self.width, notes)

    def _group_column(self, documents: "pl.DataFrame") -> str | None:
        """`by` may be given as for the table, with the slice among several columns."""
        from wordtide.corpus.columns.selection import column, names

        columns = [column(documents, name) for name in names(self.by)]
        groups = [name for name in columns if name != "slice"]
        if len(groups) > 1:
            raise WordtideError(
                f"A trend follows one column, not {listing(groups)}.", advice="Give one."
            )
        return groups[0] if groups else None

    @classmethod
    def in_bundle(cls, article: Article) -> dict[str, Question]:
        if not article.has_two_slices:
            return {}
        trend = partial(article.related, cls, unit=article.unit_of_hits)
        asked: dict[str, Question] = {"trend": trend(by=None)}
        if article.by not in (None, "slice"):
            asked["trend-groups"] = trend()
        return asked


def _has_three_concepts(article: Article) -> bool:
    from wordtide.concepts.definition import parse

    return len(parse(article.concepts or {}, None, None)) == 3
