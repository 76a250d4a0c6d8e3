"""The words that each concept covers."""

from typing import TYPE_CHECKING

from wordtide.questions.declaring import declared
from wordtide.questions.question import Table, View
from wordtide.questions.shared_options import AboutConcepts, warn_if_given

if TYPE_CHECKING:
    import polars as pl

    from wordtide.embed.models import Models
    from wordtide.output.result import Result


@declared
class ConceptWords(Table, AboutConcepts):
    """List the words that concepts cover, or write them to edit."""

    name = "concepts"
    called = "Words of concepts"
    purpose = "Measure"
    example = "-c war=war,army -o concepts.toml"
    columns = ("concept", "word", "similarity", "count", "threshold", "reason", "also_in", "sure")

    def answer(self, models: "Models") -> "Result":
        from wordtide.senses.precision import with_errors

        lexicon = self.lexicon(models)
        table = with_errors(lexicon.table(), lexicon)
        if self.contextual:
            warn_if_given(self, ["encoder", "device", "sample"], "on a concept's words")
        return table

    def as_toml(self, models: "Models", freeze: bool) -> str:
        """The text of a file: to edit or, with `freeze`, of exact words."""
        from wordtide.concepts import toml_files

        lexicon = self.lexicon(models)
        return toml_files.frozen(lexicon) if freeze else toml_files.as_toml(lexicon, self.concepts)

    def view(self, table: "pl.DataFrame") -> View:
        import polars as pl

        if "slice" in table.columns:
            marks = [pl.when(name).then(pl.lit(name)) for name in ("enters", "leaves")]
            change = pl.concat_str(marks, separator=", ", ignore_nulls=True)
            shown = table.with_columns(change=change).drop("enters", "leaves")
        else:
            shown = table.drop("threshold")
        return View(shown if shown["also_in"].count() else shown.drop("also_in"))
