"""The uses of a term, or the hits of a concept, in their text."""

from typing import TYPE_CHECKING, Annotated, Any

from wordtide.argument_types import Label, Words
from wordtide.argument_types import Where as Conditions
from wordtide.questions.declaring import Parameter, declared
from wordtide.questions.publishing_options import Article
from wordtide.questions.question import Question, Table, View
from wordtide.questions.shared_options import (
    TERM_HELP,
    Beside,
    FindingHits,
    OptionalConcepts,
    Slice,
    Top,
    Where,
    row_limit,
    warn_if_given,
)
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import note
from wordtide.runtime.wording import counted, is_right_to_left

if TYPE_CHECKING:
    import polars as pl

    from wordtide.corpus.corpus import Corpus
    from wordtide.embed.models import Models
    from wordtide.output.result import Result


@declared
class Passages(Table, FindingHits, Beside):
    """Read a term, or a concept's hits, in the text."""

    name = "passages"
    counts_copies = True
    purpose = "Read"
    example = "energy --slice 1981-now --order random"
    columns = ("id", "slice", "left", "match", "right", "title", "author", "year", "offset")

    word: Annotated[
        str | None, Parameter(f"{TERM_HELP} Or the name of a concept.", "TERM", argument=True)
    ] = None
    slice: Slice = None
    where: Where = None
    top: Top = None
    order: Annotated[
        str | None,
        Parameter(
            "typical, random, date; or left or right, by the words on that side. "
            "Default: typical, if slices can contrast.",
            "NAME",
            label="Order",
            choices={
                "random": "A fair sample",
                "date": "By date",
                "left": "By the words before",
                "right": "By the words after",
                "typical": "Most typical",
            },
        ),
    ] = None
    against: Annotated[
        Label | Words,
        Parameter(
            "The slice to set typical uses against, or --with's opposite.",
            "SLICE",
            label="As opposed to",
            offers="slices",
            blank="The far end",
        ),
    ] = None
    width: Annotated[
        int, Parameter("Characters on each side. Default: 50 on screen, 100 in files.", "N")
    ] = 100
    collocate: Annotated[
        str | None,
        Parameter(
            "Only the uses that have this beside them.",
            "TERM",
            "Collocates",
            label="Beside the word",
        ),
    ] = None
    toward: Annotated[
        Words,
        Parameter(
            "Put the uses that lie nearest to these words first.",
            "A,B",
            typed=list[str],
            commas=True,
        ),
    ] = None
    without_copies: Annotated[
        bool,
        Parameter("Leave out the uses in copied text, as analyses do.", section="Rarely needed"),
    ] = False
    among: Annotated[
        Conditions,
        Parameter(
            "Look for their originals only in these documents, as an analysis with --where does.",
            "COLUMN=VALUE",
            "Rarely needed",
            typed=list[str],
        ),
    ] = None
    concepts: OptionalConcepts = None

    def answer(self, models: "Models") -> "Result":
        from wordtide.corpus.copies.marks import marked
        from wordtide.corpus.search import terms
        from wordtide.output.result import Result
        from wordtide.senses.sense_terms import with_senses
        from wordtide.usage.collocates import Window
        from wordtide.usage.passages import passages

        corpus, window = models.corpus, Window(self.window, self.side, self.pos)
        label = None if self.slice is None else corpus.label(self.slice, any_size=True)
        documents = self._documents(corpus, label)
        if self._is_about_concepts:
            term, uses = None, self._hits(models, documents)
        elif self.word is None:
            raise WordtideError("No term was given.", advice="Name a word or a concept.")
        else:
            warn_if_given(self, ["device"], "without a concept")
            term = terms.term(corpus, self.word)
            uses = with_senses(models, term, term.uses(documents))
        if self.collocate is None:
            warn_if_given(self, ["window", "side", "pos"], Message("without ", Option("collocate")))
        else:
            collocate = terms.term(corpus, self.collocate)
            times = window.times_beside(uses, collocate)
            uses = uses.filter(times > 0)
            if times.sum() > len(uses):
                note(
                    f'"{collocate.name}" stands beside them {times.sum():,} times, since some have '
                    "it more than once."
                )
        if not self.without_copies:
            uses = marked(corpus, uses, corpus.counted(label, self.where))
        table = passages(
            models,
            uses,
            term,
            order=self.order,
            against=self.against,
            top=row_limit(self.top),
            width=self.width,
            toward=terms.listed(self.toward),
        )
        if len(table) and table["order"][0] in ("random", "date", "left", "right"):
            warn_if_given(self, ["against"], f"on passages in {table['order'][0]} order")
        copied = int(uses["copied"].sum()) if "copied" in uses.columns else 0
        if copied:
            note(f"Marked as copies, which the analyses leave out: {counted(copied, 'use')}.")
        return Result.of(table, uses=len(uses))

    def _documents(self, corpus: "Corpus", label: str | None) -> "pl.DataFrame":
        documents = corpus.of(label, self.where)
        if not self.without_copies:
            warn_if_given(self, ["among"], Message("without ", Option("without_copies")))
            return documents
        if not corpus.has_copies:
            warn_if_given(self, ["without_copies", "among"], "where no copy is set aside")
        once = corpus.counted(label, self.among)
        return once.filter(once["id"].is_in(documents["id"].implode()))

    @property
    def _is_about_concepts(self) -> bool:
        settings = self.related(FindingHits).given().keys() - {"device"}
        return self.concepts is not None or bool(settings)

    def _hits(self, models: "Models", documents: "pl.DataFrame") -> "pl.DataFrame":
        """Those of the concept that is named. The only concept needs no naming."""
        lexicon = self.lexicon_of(models, self.concepts or {}, only=self.word)
        if len(lexicon.concepts) > 1:
            raise WordtideError("There are several concepts.", advice="Name the one to read.")
        return lexicon.uses(documents)

    def screen_defaults(self) -> dict[str, Any]:
        return super().screen_defaults() | {"width": 50}

    def view(self, table: "pl.DataFrame") -> View:
        years = table["year"].count()
        has_full_dates = "iso_date" in table.columns and table["iso_date"].count() == years
        date = "iso_date" if has_full_dates else "year"
        blank = [name for name in ("slice", "author", date) if not table[name].count()]
        # In a script that runs from right to left, what comes before the match is to its right.
        is_reversed = 2 * sum(map(is_right_to_left, table["match"])) > len(table)
        line = ("right", "match", "left") if is_reversed else ("left", "match", "right")
        shown = table.select("slice", *line, "^sense(_by)?$", "author", date, "id").drop(blank)
        if "copied" in table.columns and table["copied"].any():
            shown = shown.with_columns(
                copy=table["copied"].replace_strict({True: "copy", False: ""})
            )
        if table.is_empty():
            return View(shown, "No passages")
        order = table["order"][0]
        sides = {"left": "by the words before", "right": "by the words after"}
        return View(shown, f"Passages {sides.get(order, f'in {order} order')}")

    @classmethod
    def in_bundle(cls, article: Article) -> dict[str, Question]:
        if not article.texts:
            return {}
        return {cls.name: cls(word=article.term, where=article.where, order="date")}
