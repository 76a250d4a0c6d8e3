"""What every question provides, and its two usual kinds: a table and a figure."""

from inspect import Parameter as Argument
from inspect import Signature
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, cast

from wordtide.questions.declaring import Options, declared
from wordtide.questions.publishing_options import Article
from wordtide.questions.shared_options import PrintWidth
from wordtide.runtime.errors import choice
from wordtide.runtime.notes_and_progress import overhearing

if TYPE_CHECKING:
    import polars as pl

    from wordtide.charts import Chart
    from wordtide.embed.models import Models
    from wordtide.output.result import Result

SCREENFUL = 20  # rows

# The steps of a study, which are the headings of `wordtide --help-all`.
Purpose = Literal["Start", "Add", "Check", "Find", "Read", "Label", "Measure", "Publish"]


@declared
class Question(Options):
    """One call of the Python API. Its fields are the arguments, and its docstring is the help."""

    name: ClassVar[str]  # of its method, its command and its route
    bundled: ClassVar[bool] = True  # whether a bundle holds it
    counts_copies: ClassVar[bool] = False  # whether its counts include the uses in copied text

    def answer(self, models: "Models") -> Any:
        raise NotImplementedError

    def ask(self, models: "Models") -> Any:
        """Its answer, made so that a figure can print the warnings that came before it."""
        with overhearing():
            return self.answer(models)

    @classmethod
    def route(cls) -> str:
        """Its address below /api/, which is also the path of its method below a study."""
        return cls.name

    @property
    def is_slow(self) -> bool:
        """Whether it needs the encoder."""
        return False

    @classmethod
    def signature(cls) -> Signature:
        """Its parameters as its method takes them."""
        taken = [Argument("self", Argument.POSITIONAL_OR_KEYWORD)]
        for name, parameter in cls.parameters().items():
            default = Argument.empty if parameter.required else parameter.default
            if parameter.argument and parameter.is_list:
                taken.append(Argument(name, Argument.VAR_POSITIONAL))
            elif parameter.argument or parameter.positional:
                taken.append(Argument(name, Argument.POSITIONAL_OR_KEYWORD, default=default))
            else:
                taken.append(Argument(name, Argument.KEYWORD_ONLY, default=default))
        return Signature(taken)

    def arguments(self) -> tuple[list[Any], dict[str, Any]]:
        """What was given: by position, and by name."""
        by_position, by_name = [], {}
        for name, value in self.given().items():
            parameter = self.parameters()[name]
            if not parameter.argument:
                by_name[name] = value
            elif parameter.is_list:
                by_position.extend(value)
            else:
                by_position.append(value)
        return by_position, by_name

    def put_to(self, study: Any) -> Any:
        """Ask a `Study`, through its public method."""
        by_position, by_name = self.arguments()
        method = attrgetter(self.route().replace("/", "."))(study)
        return method(*by_position, **by_name)

    def keep_in(self, study: Any, note: str, **seen: Any) -> int:
        """Have a `Study` keep its answer. `seen` are the other arguments of `Study.keep`."""
        by_position, by_name = self.arguments()
        method = self.route().replace("/", ".")
        return int(study.keep(method, *by_position, **by_name, note=note, **seen))

    @classmethod
    def takes_terms(cls) -> bool:
        return any(p.argument for name, p in cls.parameters().items() if name in ("word", "words"))

    @classmethod
    def in_bundle(cls, article: Article) -> dict[str, "Question"]:
        """What a bundle asks, by the names of the files. By default, the article's own settings.

        A question that takes terms gets the article once for each, with that term alone.
        """
        if "word" in cls.parameters():
            return {cls.name: article.related(cls, word=article.term)}
        return {cls.name: article.related(cls)}


class View(NamedTuple):
    """A shorter form of a table, to read in a terminal."""

    table: "pl.DataFrame"
    title: str = ""
    paragraphs: list[list[str]] | None = None  # lines to show whole, in place of the table


def without_blank_columns(table: "pl.DataFrame") -> "pl.DataFrame":
    return table.select(column for column in table if column.count())


@declared
class Table(Question):
    """A question whose answer is a table."""

    columns: ClassVar[tuple[str, ...]]  # those that it has whatever the parameters
    purpose: ClassVar[Purpose | None] = None  # with none, it has no command of its own
    is_listed: ClassVar[bool] = True  # in the help. A command that another replaced is not
    called: ClassVar[str] = ""  # in a heading, if its name will not do
    example: ClassVar[str] = ""  # what follows `wordtide NAME demo.study` in its help

    def answer(self, models: "Models") -> "pl.DataFrame":
        raise NotImplementedError

    def heading(self) -> str:
        """What a list of tables calls it."""
        return self.called or self.name.capitalize()

    def view(self, table: "Result") -> View:
        return View(table)

    def screen_defaults(self) -> dict[str, Any]:
        """The defaults that differ where people, and not programs, will read the table."""
        return {"top": SCREENFUL} if "top" in self.parameters() else {}


@declared
class Figure(Question):
    """A question whose answer is a chart. It is a method of `study.plot`."""

    width: PrintWidth = None

    @classmethod
    def route(cls) -> str:
        return f"plot/{cls.name}"

    def drawn_from(self, study: Any) -> "Chart":
        """Ask a `Study` for the plain chart. `put_to` gives it in Altair's classes, more slowly."""
        from wordtide.runtime.blas_threads import one_thread

        with one_thread():
            return cast("Chart", study._ask(type(self), vars(self)))

    def answer(self, models: "Models") -> "Chart":
        raise NotImplementedError


def figure_ending(path: Path) -> str:
    """The ending of a file, if a figure or its numbers can be saved so."""
    endings = (".svg", ".png", ".pdf", ".html", ".csv", ".xlsx")
    return choice(f"The ending of {path.name}", path.suffix.lower(), endings)
