"""`clean`: its parameters, and which of its three jobs they ask for."""

from typing import TYPE_CHECKING, Annotated

from wordtide.argument_types import Words
from wordtide.private_columns import DIGEST
from wordtide.questions.declaring import Options, Parameter, declared
from wordtide.questions.question import SCREENFUL, View, without_blank_columns
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option

if TYPE_CHECKING:
    import polars as pl

    from wordtide.corpus.cleaning.rules import Step
    from wordtide.corpus.corpus import Corpus
    from wordtide.output.result import Result


@declared
class Cleaning(Options):
    """The arguments of `Study.clean`."""

    passage: Annotated[
        Words,
        Parameter(
            "Set these words aside wherever they occur.",
            "TEXT",
            typed=list[str],
            label="Set aside a passage",
        ),
    ] = None
    drop: Annotated[
        Words,
        Parameter(
            "Set aside what matches; ^ and $ are a line's ends.",
            "PATTERN",
            typed=list[str],
            label="Or what matches a pattern",
            blank=r"such as ^Page \d+$",
        ),
    ] = None
    document: Annotated[Words, Parameter("Set a whole document aside.", "ID", typed=list[str])] = (
        None
    )
    finding: Annotated[
        Words,
        Parameter("Set aside the documents of this finding of check.", "NAME", typed=list[str]),
    ] = None
    repair: Annotated[
        bool, Parameter("Repair garbled text, such as cafÃ©.", label="Repair garbled text")
    ] = False
    copies: Annotated[
        str | None,
        Parameter(
            "How often a passage that several documents hold is to count.",
            "once|all",
            label="Count copied passages",
            choices={"once": "Once", "all": "Every time"},
            blank="As now",
        ),
    ] = None
    new_rules: Annotated[
        bool,
        Parameter(
            "Divide an older study's words as a new study would.",
            section="Rarely needed",
            label="Divide the words by the latest rules",
        ),
    ] = False
    undo: Annotated[bool, Parameter("Take back the last step.")] = False
    preview: Annotated[bool, Parameter("Show what would change, and change nothing.")] = False

    @property
    def asks(self) -> set[str]:
        """The names of the changes that it asks for."""
        return set(self.given()) - {"preview"}

    @property
    def writes(self) -> bool:
        return bool(self.asks) and not self.preview

    def carry_out(self, corpus: "Corpus") -> "Result":
        from wordtide.corpus.editing import clean
        from wordtide.runtime.threads import workers

        corpus.require_documents()
        if self.undo and len(self.asks) > 1:
            other = Option(min(self.asks - {"undo"}))
            raise WordtideError(
                Message(Option("undo"), " takes no ", other, ": it takes back the last step."),
                advice="Give one of them at a time.",
            )
        with workers() as pool:
            if self.undo:
                return clean.undo_step(corpus, self.preview, pool)
            if not self.asks:
                return clean.in_force(corpus, pool)
            return clean.add_step(corpus, self._step(corpus), self.preview, pool)

    def view(self, table: "pl.DataFrame") -> View:
        shown = table.head(SCREENFUL).select(
            "times", "documents", "tokens", "text", "becomes", "id"
        )
        title = f"The largest {len(shown)} of {len(table):,}" if len(table) > len(shown) else ""
        return View(without_blank_columns(shown.rename({"id": "first in"})), title)

    def _step(self, corpus: "Corpus") -> "Step":
        import polars as pl

        from wordtide.check.findings import documents_of
        from wordtide.corpus.cleaning.rules import Step
        from wordtide.corpus.copies.setting import checked_setting
        from wordtide.corpus.editing.clean import settings_for

        findings = _each_once(self.finding)
        ids = [corpus.document(id_)["id"].item() for id_ in _each_once(self.document)]
        for name in findings:
            ids += documents_of(corpus, name)
        whole = corpus.documents.filter(pl.col("id").is_in(ids))
        copies = self.copies and checked_setting(corpus.store, self.copies)
        return Step(
            drop=_each_once(self.drop),
            passages=_each_once(self.passage),
            documents=dict(whole.select("id", DIGEST).iter_rows()),
            findings=findings,
            repair=self.repair,
            settings=settings_for(corpus, copies, self.new_rules),
        )


def _each_once(given: Words) -> list[str]:
    """One text is one value, since a pattern, a passage or an id may hold a comma."""
    texts = [given] if isinstance(given, str) else given or []
    return list(dict.fromkeys(map(str, texts)))
