"""The parameters of keeping. They import nothing heavy, since every command's help has them."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated

from wordtide.questions.declaring import Options, Parameter, declared
from wordtide.questions.question import View, without_blank_columns
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option

if TYPE_CHECKING:
    import polars as pl

Ids = int | str | Iterable[int | str] | None

KEEP = Parameter(
    "Also keep it for the report and the bundle, with this note.",
    "NOTE",
    "Output",
    typed=str,
    name="keep",
)


@declared
class KeptEdits(Options):
    """The arguments of `Study.kept`."""

    order: Annotated[
        Ids, Parameter("Put these first, in this order.", "ID,ID", typed=list[str], commas=True)
    ] = None
    remove: Annotated[Ids, Parameter("Take these out.", "ID", typed=list[str], commas=True)] = None
    note: Annotated[
        Mapping[int, str] | Iterable[str] | str | None,
        Parameter("Give an item another note.", "ID=TEXT", typed=list[str]),
    ] = None

    @property
    def ids_in_order(self) -> list[str]:
        return _ids(self.order)

    @property
    def ids_to_remove(self) -> list[str]:
        return _ids(self.remove)

    @property
    def notes(self) -> dict[str, str]:
        if isinstance(self.note, Mapping):
            return {str(id_): text for id_, text in self.note.items()}
        notes = {}
        for typed in [self.note] if isinstance(self.note, str) else self.note or []:
            id_, equals, text = typed.partition("=")
            if not equals:
                raise WordtideError(
                    Message(Option("note", typed), " names no item."), advice="Write 2=TEXT."
                )
            notes[id_.strip()] = text
        return notes

    def view(self, table: "pl.DataFrame") -> View:
        return View(without_blank_columns(table.drop("link")) if len(table) else table.drop("link"))


def _ids(given: Ids) -> list[str]:
    ids = [given] if isinstance(given, int | str) else given or []
    return Parameter.split([str(id_) for id_ in ids])
