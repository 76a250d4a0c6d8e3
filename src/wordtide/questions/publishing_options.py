"""What is to be published: the parameters of a bundle, and those of a report."""

from typing import Annotated

from wordtide.argument_types import Words
from wordtide.questions.declaring import Options, Parameter, declared
from wordtide.questions.shared_options import (
    Color,
    Comparing,
    Expanding,
    Idf,
    Measuring,
    Method,
    OptionalConcepts,
    PrintWidth,
    TwoSlices,
)
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option

Kept = Annotated[bool, Parameter("Just the tables, figures and passages that you kept.")]


def refuse_beside_kept(asked: Options, *allowed: str) -> None:
    if others := asked.given().keys() - {"kept", *allowed}:
        raise WordtideError(
            Message(Option("kept"), " takes no ", Option(min(others)), ": each item has its own."),
            advice="Leave it out.",
        )


@declared
class Article(Expanding, Measuring, TwoSlices):
    """What an article discusses, from which each question works out its place in a bundle."""

    words: Annotated[
        Words,
        Parameter("The terms that your article discusses.", "A,B", typed=list[str], commas=True),
    ] = None
    toward: Annotated[
        Words,
        Parameter(
            "The words to measure their association with.", "A,B", typed=list[str], commas=True
        ),
    ] = None
    against: Annotated[
        Words, Parameter("The words of the opposite pole.", "C,D", typed=list[str], commas=True)
    ] = None
    by: Annotated[str | None, Parameter("Also follow the groups of this column.", "COLUMN")] = None
    concepts: OptionalConcepts = None
    idf: Idf = "auto"
    width: PrintWidth = None
    texts: Annotated[bool, Parameter("Include the texts, and the passages of the terms.")] = False
    kept: Kept = False

    @property
    def term(self) -> str:
        """The one term of an article that has been narrowed to it."""
        (term,) = self.words or ()
        return term

    @property
    def has_two_slices(self) -> bool:
        return self.start is not None and self.end is not None


@declared
class Report(Expanding, Comparing, TwoSlices):
    """What a report is about."""

    method: Method = None
    top: Annotated[int, Parameter("How many words to report.", "N")] = 20
    words: Annotated[
        Words, Parameter("Only these words or terms.", "A,B", typed=list[str], commas=True)
    ] = None
    concepts: OptionalConcepts = None
    by: Annotated[
        str | None,
        Parameter("Group documents by this column in the concept figures.", "COLUMN", "Concepts"),
    ] = None
    color: Color = None
    kept: Kept = False
