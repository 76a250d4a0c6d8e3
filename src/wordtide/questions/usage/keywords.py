"""The words that are commoner in one slice or group than in another."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from wordtide.argument_types import Label
from wordtide.compare.thresholds import SIGNIFICANT
from wordtide.questions.declaring import Options, Parameter, declared
from wordtide.questions.publishing_options import Article
from wordtide.questions.question import SCREENFUL, Figure, Question, Table, View
from wordtide.questions.shared_options import Flagged, Unit, Where, row_limit
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import note
from wordtide.runtime.wording import counted, plural

if TYPE_CHECKING:
    import polars as pl

    from wordtide.charts import Chart
    from wordtide.corpus.corpus import Corpus
    from wordtide.embed.models import Models
    from wordtide.output.result import Result
    from wordtide.usage.frequency.sides import Side

_DRAWN = 15  # words of each side


@declared
class _Contrasting(Options):
    """What the table and the figure both take."""

    start: Annotated[
        Label,
        Parameter(
            "A slice, a group, or dates such as 1800..1850. Default: the first slice.",
            "SLICE",
            positional=True,
            label="From",
        ),
    ] = None
    end: Annotated[
        Label,
        Parameter(
            "What to set against it. Default: the last slice, or the other groups.",
            "SLICE",
            positional=True,
            label="To",
        ),
    ] = None
    by: Annotated[
        str | None,
        Parameter(
            "Compare two values of this column.",
            "COLUMN",
            label="Compare",
            offers="columns",
            blank="periods",
        ),
    ] = None
    where: Where = None
    unit: Unit = None
    min_count: Annotated[
        int, Parameter("Test the words with N uses in the two together.", "N", label="Least uses")
    ] = 10
    all: Flagged = False


@declared
class Keywords(Table, _Contrasting):
    """List words that are commoner in one slice or group."""

    name = "keywords"
    purpose = "Find"
    example = "--from 1900-1945 --to 1946-1980"
    columns = ("word", "log_ratio", "q", "is_keyword", "count_from", "count_to")

    top: Annotated[
        int | None,
        Parameter("How many of each side; 0 for all. Default: 10 on screen, all in files.", "N"),
    ] = None

    def answer(self, models: "Models") -> "Result":
        import polars as pl

        from wordtide.output.result import Result
        from wordtide.usage.frequency.keywords import keywords
        from wordtide.usage.frequency.sides import two_sides

        corpus, top = models.corpus, row_limit(self.top)
        sides = two_sides(corpus, self.start, self.end, self.by, self.where)
        table, samples = keywords(corpus, *sides, self.unit, self.min_count)
        over = " and ".join(
            f"{x.units:,} {plural(x.unit)} in {side.label}"
            for x, side in zip(samples, sides, strict=True)
        )
        tested, found = len(table), int(table["is_keyword"].sum())
        note(
            f"{counted(found, 'keyword')} (q < {SIGNIFICANT}) among {counted(tested, 'word')}, "
            f"tested over {over}.",
            kind="finding",
        )
        table = self._sifted(_with_flags(corpus, table, sides))
        return Result.of(
            table.filter(pl.int_range(pl.len()).over("commoner_in") < (top or len(table))),
            labels=[side.label for side in sides],
            conditions=[side.where for side in sides],
            units=[sample.units for sample in samples],
            over=over,
            keywords=[len(table.filter("is_keyword", commoner_in=x.label)) for x in sides],
        )

    def _sifted(self, table: "pl.DataFrame") -> "pl.DataFrame":
        if self.all:
            return table
        flagged = table.filter("is_keyword")["flag"].count()
        if flagged:
            note(
                f"{counted(flagged, 'keyword')} set aside as names or for other flags.",
                Message(Option("all"), " shows them."),
            )
        return table.filter(table["flag"].is_null() | ~table["is_keyword"])

    def screen_defaults(self) -> dict[str, Any]:
        return {"top": SCREENFUL // 2}

    def view(self, table: "Result") -> View:
        import polars as pl

        first, second = table.facts["labels"]
        found = table.filter("is_keyword")
        rows = found if len(found) else table
        shown = rows.sort(pl.col("commoner_in") == first, maintain_order=True).select(
            "word",
            "commoner_in",
            "log_ratio",
            "q",
            "count_from",
            "count_to",
            "units_from",
            "units_to",
            *(["flag"] if self.all else []),
        )
        if found.is_empty():
            return View(shown, "No keywords. These words come nearest, and chance can explain them")
        fewer, more = table.facts["keywords"]
        return View(shown, f"Keywords: {more:,} commoner in {second}, and {fewer:,} in {first}")

    @classmethod
    def in_bundle(cls, article: Article) -> dict[str, Question]:
        return {cls.name: article.related(cls, by=None)} if article.has_two_slices else {}


def _with_flags(
    corpus: "Corpus", table: "pl.DataFrame", sides: "tuple[Side, Side]"
) -> "pl.DataFrame":
    """A word is judged where it is commoner. Its few uses in the other may well be one author's."""
    from wordtide.change.flags import by_author, misleading
    from wordtide.check.findings import flagged_words

    old, new = (misleading(corpus.tokens, [by_author(x.documents)], table["word"]) for x in sides)
    own = old.zip_with(table["commoner_in"] == sides[0].label, new)
    found = flagged_words(corpus, [side.label for side in sides])
    table = table.join(found, on="word", how="left", maintain_order="left")
    return table.with_columns(flag=table["flag"].fill_null(own))


@declared
class KeywordsFigure(Figure, _Contrasting):
    """The `top` keywords of each side, by log ratio."""

    name = "keywords"

    top: Annotated[int | None, Parameter("How many keywords of each side to show.", "N")] = None

    def answer(self, models: "Models") -> "Chart":
        from wordtide import charts
        from wordtide.questions import captions, drawing

        table = self.related(Keywords, top=self.top or _DRAWN).answer(models)
        first, second = table.facts["labels"]
        found = table.filter("is_keyword")
        if found.is_empty():
            raise WordtideError(
                f"No word is a keyword between {first} and {second}, so there is nothing to draw."
            )
        fewer, more = table.facts["keywords"]
        notes = [
            f"The largest of {more:,} that are commoner in {second} and {fewer:,} in {first}, "
            f"with q < {SIGNIFICANT} over {table.facts['over']}.",
            *([] if self.all else ["Names and flagged words are left out."]),
            *captions.filtering(self.where),
            *([] if self.by else captions.dating(models.corpus)),
        ]
        return drawing.drawn(
            partial(charts.keywords, found, first, second), found, self.width, notes
        )

    @classmethod
    def in_bundle(cls, article: Article) -> dict[str, Question]:
        return {cls.name: article.related(cls, by=None)} if article.has_two_slices else {}
