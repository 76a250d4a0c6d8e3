"""One passage, by its place in a document, so that it can be kept and cited like any answer."""

from typing import TYPE_CHECKING, Annotated

from wordtide.private_columns import ROW
from wordtide.questions.declaring import Parameter, declared
from wordtide.questions.question import Table

if TYPE_CHECKING:
    from wordtide.embed.models import Models
    from wordtide.output.result import Result


@declared
class Quote(Table):
    """One passage, with what is needed to cite it."""

    name = "quote"
    columns = ("id", "slice", "left", "match", "right", "title", "author", "year", "offset")
    bundled = False

    id: Annotated[str, Parameter("The document's id.", "ID", argument=True)]
    offset: Annotated[int, Parameter("The match's first character.", "N", argument=True)]
    match: Annotated[str, Parameter("The words that start there.", "TEXT", argument=True)]
    width: Annotated[int, Parameter("Characters on each side.", "N")] = 100

    def answer(self, models: "Models") -> "Result":
        from wordtide.corpus.search.quoting import cited, quote_one
        from wordtide.output.result import Result

        corpus, id_ = models.corpus, str(self.id)
        quoted = quote_one(corpus, id_, self.offset, self.match, self.width)
        return Result(cited(corpus, corpus.document(id_)[ROW], quoted))
