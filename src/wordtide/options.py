"""Options that Python, the commands and the pages share, those of a comparison above all."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any, TypedDict, TypeVar, cast, get_type_hints

from wordtide.argument_types import Where
from wordtide.runtime.errors import WordtideError

F = TypeVar("F", bound=Callable[..., Any])

FIGURE_ENDINGS = (".svg", ".png", ".pdf", ".html", ".csv", ".xlsx")


@dataclass(frozen=True)
class Option:
    metavar: str
    help: str
    kind: Any = str  # of its value as a user types it: str, int, bool or list[str]
    default: Any = None
    label: str = ""  # of its control on the pages, which have none without it
    beside_columns: tuple[str, ...] = ()  # what its control offers before the columns


class Comparing(TypedDict, total=False):
    """Which documents are compared, and how they count."""

    where: Annotated[
        Where,
        Option(
            "COLUMN=VALUE",
            "Only these documents. Also COLUMN!=VALUE and year=1800..1850.",
            list[str],
            label="Only where",
        ),
    ]
    unit: Annotated[
        str | None,
        Option(
            "COLUMN",
            'What counts as independent: a column, "document" or "block". '
            "Default: the author, if there are enough.",
            label="Independent unit",
            beside_columns=("document", "block"),
        ),
    ]
    balance: Annotated[
        str | None,
        Option(
            "COLUMN",
            "Give the slices the same mix of a column; or auto, or none. Default: auto, by style.",
            label="Balance",
            beside_columns=("none",),
        ),
    ]


class Measuring(Comparing, total=False):
    """The same, and how change is scored."""

    method: Annotated[
        str | None, Option("NAME", "One of: {methods}. Default: context, or the preset's.")
    ]
    k: Annotated[int, Option("N", "The number of neighbours.", int, 20)]


def limit(top: int | None) -> int | None:
    """`top`, once it is known to be a number of rows."""
    if top is not None and top < 0:
        raise WordtideError(f"--top is {top}. Give a number of rows, or 0 for all of them.")
    return top


def declared(group: type) -> dict[str, Option]:
    hints = get_type_hints(group, include_extras=True)
    return {name: hint.__metadata__[0] for name, hint in hints.items()}


def taking(group: type) -> Callable[[F], F]:
    """Spell a method's `**options` out in its signature, check them, and fill in the defaults."""

    def decorate(method: F) -> F:
        *own, _ = (plain := signature(method)).parameters.values()
        defaults = {name: option.default for name, option in declared(group).items()}
        more = [Parameter(n, Parameter.KEYWORD_ONLY, default=d) for n, d in defaults.items()]
        spelt = plain.replace(parameters=[*own, *more])

        @wraps(method)
        def checked(*arguments: Any, **given: Any) -> Any:
            spelt.bind(*arguments, **given)
            return method(*arguments, **defaults | given)

        checked.__signature__ = spelt  # type: ignore[attr-defined]
        return cast(F, checked)

    return decorate
