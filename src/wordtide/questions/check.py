"""What in the texts would mislead an analysis."""

from typing import TYPE_CHECKING

from wordtide.questions.declaring import declared
from wordtide.questions.question import Table, View
from wordtide.runtime.wording import counted

if TYPE_CHECKING:
    from wordtide.embed.models import Models
    from wordtide.output.result import Result


@declared
class Check(Table):
    """List what in the texts would mislead, with a remedy for each."""

    name = "check"
    called = "What would mislead"
    purpose = "Check"
    columns = (
        "finding",
        "documents",
        "tokens",
        "share",
        "slice",
        "slice_share",
        "estimated",
        "serious",
        "description",
        "example",
        "id",
        "remedy",
    )
    bundled = False  # its remedies name the study's folder

    def answer(self, models: "Models") -> "Result":
        """Its `facts` have each row's extent as a phrase, and its remedy in parts."""
        import polars as pl

        from wordtide.check import findings, wording
        from wordtide.output.result import Result

        table = findings.of_corpus(models.corpus)
        rows = table.to_dicts()
        remedies = [str(wording.remedy(models.corpus, row)) for row in rows]
        table = table.with_columns(
            id=pl.col("ids").list.first(), remedy=pl.Series(remedies, dtype=pl.String)
        )
        return Result.of(
            table.select(self.columns),
            extents=[wording.extent(row) for row in rows],
            commands=[row["command"] for row in rows],
            options=[findings.options_by_name(row) for row in rows],
        )

    def view(self, table: "Result") -> View:
        """A paragraph for each finding, since a remedy must not be cut short."""
        if table.is_empty():
            return View(table, "Nothing was found that would mislead.", paragraphs=[])
        paragraphs = []
        for row, extent in zip(table.to_dicts(), table.facts["extents"], strict=True):
            lines = [
                f"{row['finding']}: {row['description']}",
                f"  {extent}",
                f"  In {row['id']}: {row['example']}",
                *(f"  {line}" for line in row["remedy"].split("\n")),
            ]
            paragraphs.append(lines)
        return View(table, f"{counted(len(table), 'finding')}, the worst first", paragraphs)


@declared
class Variants(Table):
    """The spellings and misreadings by which a slice differs, as `train` takes them."""

    name = "variants"
    columns = ("variant", "word", "slice", "count")
    bundled = False

    def answer(self, models: "Models") -> "Result":
        from wordtide.check import findings
        from wordtide.output.result import Result

        return Result(findings.variants(models.corpus))
