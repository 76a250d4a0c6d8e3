"""Drawing uses to label, storing a sheet of them, and listing what is stored."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from wordtide.questions.declaring import Parameter, declared
from wordtide.questions.question import Table, View, without_blank_columns
from wordtide.questions.shared_options import (
    TERM_HELP,
    FindingHits,
    OptionalConcepts,
    Where,
    warn_if_given,
)
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Command, Message, Option
from wordtide.runtime.notes_and_progress import note, warn
from wordtide.runtime.wording import counted

if TYPE_CHECKING:
    import polars as pl

    from wordtide.corpus.labels.reading import Labels
    from wordtide.corpus.labels.subjects import Subject
    from wordtide.embed.models import Models

_ON_SCREEN = 40  # characters on each side of a stored label's use
_CANDIDATES = 20  # for a sense's first use


@declared
class Labelling(Table, FindingHits):
    """Draw uses to label, store a sheet, or list the labels."""

    name = "label"
    called = "Labels"
    purpose = "Label"
    example = "energy --sample 60 -o sheet.xlsx"
    columns = ("left", "match", "right", "sense", "note", "id", "offset", "slice")
    bundled = False

    word: Annotated[
        str | None, Parameter(f"{TERM_HELP} Or the name of a concept.", "TERM", argument=True)
    ] = None
    # A route only reads, so it takes nothing that would change the labels.
    sheet: Annotated[
        Any,
        Parameter(
            "A sheet whose senses to store.", "SHEET", typed=Path, argument=True, in_routes=False
        ),
    ] = None
    sample: Annotated[
        int | None,
        Parameter(
            "Draw N more uses at random. 0 gives those that are still to label.",
            "N",
            in_routes=False,
        ),
    ] = None
    doubtful: Annotated[
        int | None,
        Parameter("Ask for the N uses that would teach the model most.", "N", in_routes=False),
    ] = None
    earliest: Annotated[
        str | None,
        Parameter("Ask for the uses that may be the first in a sense.", "SENSE", in_routes=False),
    ] = None
    where: Where = None
    coder: Annotated[str | None, Parameter("Whose labels these are.", "NAME")] = None
    rename: Annotated[
        Any,
        Parameter(
            "Rename a sense, or merge it into another.", "OLD=NEW", typed=list[str], in_routes=False
        ),
    ] = None
    define: Annotated[
        Any, Parameter("Say what a sense means.", "SENSE=TEXT", typed=list[str], in_routes=False)
    ] = None
    undo: Annotated[
        bool, Parameter("Take back the latest sheet, label, name or definition.", in_routes=False)
    ] = False
    concepts: OptionalConcepts = None

    def answer(self, models: "Models") -> "pl.DataFrame":
        from wordtide.corpus.labels.reading import labels_of
        from wordtide.output.result import Result
        from wordtide.senses.labelling import tables

        self._check()
        if self.word is None and not self._is_about_concepts:
            return Result(tables.subjects(models.corpus))
        subject = self.subject(models)
        self._edit(subject)
        labels = labels_of(subject)
        if self.sample is not None:
            return Result(self._sheet(models, labels))
        warn_if_given(self, ["where"], Message("without ", Option("sample")))
        if self.requests:
            return Result(self._offered(models, labels))
        labels.report()
        if labels.history.changes:
            tables.describe(labels)
        else:
            start = Message("Draw some with ", Option("sample", 60), ".")
            note(f'No use of "{subject.name}" has been labelled.', start)
        is_filter = self.coder is not None and self.sheet is None
        return tables.stored(labels, labels.history.coder_called(self.coder) if is_filter else None)

    def subject(self, models: "Models") -> "Subject":
        """The term, or the concept that is named. The only concept needs no naming."""
        from wordtide.corpus.labels.subjects import Subject, changes_to
        from wordtide.corpus.search import terms

        corpus = models.corpus
        if self._is_about_concepts:
            finding = self.related(FindingHits, sample=None)
            lexicon = finding.lexicon_of(models, self.concepts or {}, only=self.word)
            if len(lexicon.concepts) > 1:
                raise WordtideError("There are several concepts.", advice="Name the one to label.")
            return Subject.of_concept(corpus, lexicon.concepts[0].name, lexicon.uses(corpus.kept))

        word = self.word or ""
        if "#" in word.strip()[1:] and corpus.ids([word.strip().lower()])[0] < 0:
            raise WordtideError(
                f'"{word}" is a sense, and labels belong to the whole term.',
                advice=f'Label "{word.partition("#")[0]}".',
            )
        warn_if_given(self, ["device"], "without a concept")
        term = terms.parse(corpus, word)
        if changes_to(corpus, "term", term.name):  # they are listed even if its texts have gone
            return Subject.of_term(term)
        if self.sample is None and changes_to(corpus, "concept", word.strip()):
            raise WordtideError(
                f'"{word}" was sampled as a concept, and not as a term.',
                advice=Message("Give its ", Option("concept"), " or ", Option("concepts"), " too."),
            )
        return Subject.of_term(terms.term(corpus, word))

    @property
    def edits(self) -> set[str]:
        """The parameters that were given, of those that change stored labels."""
        return self.given().keys() & {"sheet", "rename", "define", "undo"}

    @property
    def requests(self) -> set[str]:
        """The parameters that were given, of those that ask for uses to label."""
        return self.given().keys() & {"sample", "doubtful", "earliest"}

    @property
    def _is_about_concepts(self) -> bool:
        settings = self.related(FindingHits).given().keys() - {"device", "sample"}
        return self.concepts is not None or bool(settings)

    def _check(self) -> None:
        if self.word is None and not self._is_about_concepts and self.given():
            raise WordtideError("No term was given.", advice="Name a word or a concept.")
        if self.sample is not None and self.sample < 0:
            raise WordtideError(
                Message(Option("sample"), f" is {self.sample}."),
                advice="Give a number of uses, such as 60.",
            )
        if self.doubtful is not None and self.doubtful < 1:
            raise WordtideError(
                Message(Option("doubtful"), f" is {self.doubtful}."),
                advice="Give a number of uses, such as 20.",
            )
        if len(self.requests) > 1:
            first, second, *_ = map(Option, sorted(self.requests))
            raise WordtideError(
                Message(first, " cannot go with ", second, "."),
                advice="Ask for one sheet at a time.",
            )
        if self.undo and len(self.edits) > 1:
            raise WordtideError(
                Message(Option("undo"), " cannot go with another change."),
                advice="Undo first, and then make the change.",
            )

    def _edit(self, subject: "Subject") -> None:
        from wordtide.corpus.labels.reading import labels_of
        from wordtide.senses.labelling import editing, sheets

        names = editing.as_pairs("rename", self.rename, "jokes=joke")
        definitions = editing.as_pairs("define", self.define, '"joke=a funny remark"')
        if self.undo:
            editing.undo(labels_of(subject))
        if self.sheet is not None:
            sheets.store(labels_of(subject), self.sheet, self.coder)
        if names:
            editing.rename(labels_of(subject), names)
        if definitions:
            before = labels_of(subject)
            editing.define(before, definitions)
            after = labels_of(subject)
            editing.query_typos(after, after.senses.keys() - before.senses.keys())

    def _sheet(self, models: "Models", labels: "Labels") -> "pl.DataFrame":
        from wordtide.senses.labelling import sampling, tables

        subject = labels.subject
        coder = None if self.coder is None else labels.history.coder_called(self.coder)
        waiting = labels.waiting(coder)
        if not self.sample:
            warn_if_given(self, ["where"], "when nothing is drawn")
            note(f'"{subject.name}" has {counted(len(waiting), "use")} still to label.')
            return tables.sheet(labels, waiting)

        documents = sampling.documents_to_draw_from(models.corpus, self.where)
        numbers = sampling.draw(labels, self.sample, documents, models.settings.seed)
        if len(numbers) < self.sample:
            warn(f'Only {counted(len(numbers), "use")} of "{subject.name}" remained to be drawn.')
        what = "right or wrong" if subject.kind == "concept" else "a word or two of your own"
        store = Command("wordtide label", models.store.name, "TERM SHEET")
        note(
            f'Drew {counted(len(numbers), "use")} of "{subject.name}" at random. Under "sense", '
            f'write {what}, or "unclear". Work from the top, so that you can stop anywhere.',
            Message("Then store the sheet: ", store),
        )
        if waiting:
            note(
                f"Uses that were drawn before and are still to label: {len(waiting):,}.",
                Message(Option("sample", 0), " gives them all."),
            )
        return tables.sheet(labels, numbers)

    def _offered(self, models: "Models", labels: "Labels") -> "pl.DataFrame":
        """A sheet of uses that the model chose."""
        from wordtide.senses import suggestions
        from wordtide.senses.labelling import sampling, tables

        if self.earliest is None:
            uses = suggestions.most_doubtful(models, labels, self.doubtful or 0)
            reason, what = "doubtful", "of which the model is least sure"
            otherwise = "Every use is labelled."
        else:
            sense = suggestions.sense_named(labels, self.earliest)
            uses = suggestions.earliest_candidates(models, labels, sense, _CANDIDATES)
            reason = "earliest"
            what = f'likeliest to be "{sense}", of those dated before any that is labelled so'
            otherwise = f'No unlabelled use is dated before the first that is labelled "{sense}".'
        if uses.is_empty():
            note(otherwise)
        else:
            note(
                f"Chose the {counted(len(uses), 'use')} {what}. Their labels teach the model, and "
                "count in no share.",
                Message(
                    "Store the sheet: ", Command("wordtide label", models.store.name, "TERM SHEET")
                ),
            )
        return tables.sheet(labels, sampling.offer(labels, uses, reason))

    def view(self, table: "pl.DataFrame") -> View:
        """Stored labels are shown briefly, and first those on which coders differ."""
        import polars as pl

        if "left" not in table.columns:
            return View(table, "Labelled terms and concepts" if len(table) else "No labels yet")
        if "chosen" not in table.columns:
            return View(table.select("left", "match", "right", "id", "offset"), "Uses to label")
        shown = table.sort("differs", descending=True, maintain_order=True).select(
            "sense",
            "coder",
            pl.when("differs").then(True).alias("differs"),
            pl.col("left").str.tail(_ON_SCREEN),
            "match",
            pl.col("right").str.head(_ON_SCREEN),
            "slice",
            "note",
            "problem",
        )
        return View(without_blank_columns(shown), "Labels") if len(shown) else View(shown)
