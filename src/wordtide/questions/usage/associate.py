"""How near a term's uses lie to some words, slice by slice."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

from wordtide.argument_types import Words
from wordtide.questions.declaring import Options, Parameter, declared
from wordtide.questions.publishing_options import Article
from wordtide.questions.question import Figure, Question, Table, View
from wordtide.questions.shared_options import Describing, Events, Groups, Terms

if TYPE_CHECKING:
    import polars as pl

    from wordtide.charts import Chart
    from wordtide.embed.models import Models
    from wordtide.output.result import Result


@declared
class Poles(Options):
    """The two ends of the axis on which uses are placed."""

    toward: Annotated[
        Words,
        Parameter(
            "The words to measure its association with.",
            "A,B",
            typed=list[str],
            commas=True,
            label="With these words",
            blank="oil, gas, fuel",
        ),
    ]
    against: Annotated[
        Words,
        Parameter(
            "The words of the opposite pole.",
            "C,D",
            typed=list[str],
            commas=True,
            label="As opposed to",
            blank="optional",
        ),
    ] = None


@declared
class Associate(Table, Describing, Poles):
    """Describe how near a term's uses lie to some words."""

    name = "associate"
    called = "Associations"
    purpose = "Measure"
    example = "energy --with oil,gas --against zeal,vigor"
    columns = ("word", "slice", "score", "low", "high", "count", "note")

    words: Terms
    by: Groups = None

    def answer(self, models: "Models") -> "Result":
        from wordtide.usage.association import associate

        return associate(models, self.words, self.toward, self.against, self.by, self.comparing)

    def view(self, table: "pl.DataFrame") -> View:
        shown = table.drop("baseline")
        return View(shown if table["note"].count() else shown.drop("note"))

    @classmethod
    def in_bundle(cls, article: Article) -> dict[str, Question]:
        return super().in_bundle(article) if article.toward else {}


@declared
class AssociateFigure(Figure, Describing, Poles):
    """Each term's association through the slices, with 95% intervals."""

    name = "associate"

    words: Terms
    by: Groups = None
    events: Events = None

    def answer(self, models: "Models") -> "Chart":
        from wordtide import charts
        from wordtide.questions import captions, drawing

        table = self.related(Associate).answer(models)
        shown, events = drawing.over_time(models.corpus, table, self.events)
        draw = partial(charts.association, shown, table.facts["poles"], events)
        notes = captions.comparison(models.corpus, self, table.facts["by"])
        return drawing.drawn(draw, table, self.width, notes)

    @classmethod
    def in_bundle(cls, article: Article) -> dict[str, Question]:
        return super().in_bundle(article) if article.toward else {}
