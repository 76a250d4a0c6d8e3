"""Questions about what a study holds: its documents, slices, words and settings."""

from typing import TYPE_CHECKING, Annotated

from wordtide.questions.declaring import Parameter, declared
from wordtide.questions.question import Question, Table, View, without_blank_columns
from wordtide.questions.shared_options import Slice, Sort, Top, Where, row_limit
from wordtide.runtime.messages import Command, Message, Option
from wordtide.runtime.notes_and_progress import note
from wordtide.runtime.wording import listing

if TYPE_CHECKING:
    import polars as pl

    from wordtide.embed.models import Models
    from wordtide.output.result import Result


@declared
class Documents(Table):
    """List the documents, or the problems in reading them."""

    name = "documents"
    purpose = "Check"
    example = "--where party=Whig"
    columns = ("id", "title", "author", "year", "date_source", "slice", "tokens")
    bundled = False

    where: Where = None
    search: Annotated[
        str | None,
        Parameter(
            "Only documents that have these words in their columns.",
            "TEXT",
            label="Search titles and columns",
        ),
    ] = None
    sort: Sort = None

    def answer(self, models: "Models") -> "pl.DataFrame":
        import polars as pl

        from wordtide.corpus.columns.selection import searched, shown
        from wordtide.output.result import Result

        corpus = models.corpus
        table = shown(corpus.documents, self.where, self.search, self.sort)
        if not (self.search or "").strip():
            return Result.of(table)
        absent = corpus.problems().filter(~pl.col("item").is_in(corpus.documents["id"].implode()))
        items = searched(absent.select("item"), self.search)["item"].unique(maintain_order=True)
        if len(items):
            note(
                f"The search also matches what was left out in reading: {listing(items, most=5)}.",
                Message(
                    Command("wordtide documents", corpus.store.name, Option("problems")),
                    " says why.",
                ),
            )
        return Result.of(table, left_out=absent.filter(pl.col("item").is_in(items.implode())))

    def view(self, table: "pl.DataFrame") -> View:
        return View(table if table.is_empty() else without_blank_columns(table))


@declared
class Problems(Table):
    """What reading skipped, guessed or found twice, and why."""

    name = "problems"
    columns = ("kind", "item", "reason", "outcome")
    bundled = False

    def answer(self, models: "Models") -> "pl.DataFrame":
        from wordtide.output.result import Result

        return Result(models.corpus.problems())


@declared
class Slices(Table):
    """The slices in order, with their years, documents, authors and tokens."""

    name = "slices"
    columns = ("slice", "start", "end", "documents", "authors", "tokens")
    bundled = False  # every bundle has them, whether or not it is about change

    def answer(self, models: "Models") -> "pl.DataFrame":
        return models.corpus.slices.clone()

    def view(self, table: "pl.DataFrame") -> View:
        """Slices that have days are shown with those, in place of years."""
        if "first_day" not in table.columns:
            return View(table)
        return View(
            table.select("slice", "first_day", "last_day", "documents", "authors", "tokens")
        )


@declared
class Vocabulary(Table):
    """Count the vocabulary, or all that a term matches."""

    name = "words"
    counts_copies = True
    purpose = "Check"
    example = '"sovereign*"'
    columns = ("word", "count")
    bundled = False

    term: Annotated[
        str | None, Parameter("Only what this term matches.", "TERM", argument=True)
    ] = None
    slice: Slice = None
    where: Where = None
    top: Top = None

    def answer(self, models: "Models") -> "Result":
        from wordtide.corpus.search import terms
        from wordtide.output.result import Result

        corpus = models.corpus
        label = None if self.slice is None else corpus.label(self.slice)
        table = terms.words(corpus, self.term, corpus.of(label, self.where))
        first = table.head(row_limit(self.top) or len(table))
        if corpus.has_copies:
            once = corpus.counted(label, self.where)
            first = terms.with_copied(corpus, self.term, first, once)
        return Result.of(first, **getattr(table, "facts", {}), rows=len(table))

    def view(self, table: "Result") -> View:
        noun = "words" if self.term is None else "matches"
        return View(table, f"{len(table):,} of {table.facts['rows']:,} {noun}")


@declared
class DocumentText(Question):
    """A document's whole text."""

    name = "text"
    bundled = False

    id: Annotated[str, Parameter("The document's id.", "ID", argument=True)]
    counted: Annotated[bool, Parameter("With spaces in place of what is set aside.")] = False

    def answer(self, models: "Models") -> str:
        text = models.corpus.text(str(self.id))
        return models.corpus.cleaning.counted(text) if self.counted else text


@declared
class Info(Table):
    """Show the study's sizes, settings and versions."""

    name = "info"
    called = "Settings"
    purpose = "Check"
    columns = ("setting", "value")
    bundled = False

    def answer(self, models: "Models") -> "Result":
        from wordtide.questions import provenance

        return provenance.info(models)

    def view(self, table: "pl.DataFrame") -> View:
        return View(table.drop_nulls())
