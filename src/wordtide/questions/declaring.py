"""How a parameter is declared, and the base of all values that are made of parameters."""

from collections.abc import Mapping
from dataclasses import MISSING, FrozenInstanceError, dataclass, fields, replace
from functools import cache
from typing import Any, Literal, Self, TypeVar, cast, dataclass_transform, get_args

# The headings of a command's help, in order.
Section = Literal[
    "Options",
    "Reading",
    "Slicing",
    "Training",
    "Collocates",
    "Concepts",
    "Comparing",
    "Output",
    "Rarely needed",
]
Class = TypeVar("Class")
Kind = TypeVar("Kind", bound="Options")


@dataclass(frozen=True)
class Parameter:
    """What the front ends need to know of a field: `k: Annotated[int, Parameter(...)] = 20`."""

    help: str
    metavar: str = ""
    section: Section = "Options"
    # What a user's text becomes: str, int, bool, Path, list[str] or list[Path].
    # By default it is int or bool if the field is, and otherwise str.
    typed: Any = None
    commas: bool = False  # one text may hold several values of a list
    argument: bool = False  # it is given by position, in Python and in a command
    positional: bool = False  # it may be given by position in Python alone
    in_routes: bool = True  # whether an address may give it. It never may if it names a file

    # Its control on the pages. Without a label it has none.
    label: str = ""
    choices: Mapping[str, str] | None = None  # values, and what the control calls them
    offers: Literal["slices", "columns", "conditions"] | None = None  # choices from the study
    blank: str = ""  # what the control shows when nothing is given

    # These three come from the field.
    name: str = ""
    default: Any = None
    required: bool = False

    @property
    def is_list(self) -> bool:
        return bool(get_args(self.typed))

    @property
    def is_switch(self) -> bool:
        return self.typed is bool

    @property
    def is_number(self) -> bool:
        return self.typed is int

    @staticmethod
    def split(texts: list[str]) -> list[str]:
        """The values in texts that may each hold several, between commas."""
        parts = (part.strip() for text in texts for part in text.split(","))
        return [part for part in parts if part]

    def for_field(self, name: str, annotation: Any, default: Any) -> Self:
        """The parameter with its name, type and default. That is `MISSING` if it is required."""
        plain = [kind for kind in (bool, int) if annotation in (kind, kind | None)]
        return replace(
            self,
            name=name,
            typed=self.typed or (plain[0] if plain else str),
            default=None if default is MISSING else default,
            required=default is MISSING,
        )


@dataclass_transform(frozen_default=True, kw_only_default=True, eq_default=False)
def declared(kind: type[Class]) -> type[Class]:
    """Make it a dataclass with the methods of `Options`.

    Every command loads all these classes, and to generate methods for each would delay it.
    """
    kind.__doc__ = kind.__doc__ or kind.__name__  # or one is generated from its signature
    return dataclass(init=False, kw_only=True, eq=False, repr=False)(kind)


@declared
class Options:
    """A frozen dataclass, each of whose fields is annotated with a `Parameter`."""

    def __init__(self, **values: Any) -> None:
        parameters = self.parameters()
        if unknown := values.keys() - parameters.keys():
            raise TypeError(
                f"{type(self).__name__} got an unexpected keyword argument {min(unknown)!r}"
            )
        for name, parameter in parameters.items():
            if parameter.required and name not in values:
                raise TypeError(f"{type(self).__name__} is missing the required argument {name!r}")
            vars(self)[name] = values.get(name, parameter.default)

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(f"cannot assign to field {name!r}")

    def __repr__(self) -> str:
        given = ", ".join(f"{name}={value!r}" for name, value in self.given().items())
        return f"{type(self).__name__}({given})"

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        """By name, with those that go by position first."""
        return _parameters(cast(type, cls))

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        """Made from those of the values that it has parameters for."""
        return cls(**{name: values[name] for name in cls.parameters() if name in values})

    def given(self) -> dict[str, Any]:
        """The values that are required, or that differ from their defaults."""
        found = {}
        for name, parameter in self.parameters().items():
            value = getattr(self, name)
            if parameter.required or not _is_default(value, parameter):
                found[name] = value
        return found

    def related(self, kind: type[Kind], **changes: Any) -> Kind:
        """A value of another kind, with all that was given here and that it takes too."""
        shared = {name: value for name, value in self.given().items() if name in kind.parameters()}
        return kind(**shared | changes)


@cache
def _parameters(kind: type) -> dict[str, Parameter]:
    found = []
    for field in fields(kind):
        annotation, parameter = get_args(field.type)
        found.append(parameter.for_field(field.name, annotation, field.default))
    found.sort(key=lambda parameter: (not parameter.argument, not parameter.positional))
    return {parameter.name: parameter for parameter in found}


def _is_default(value: Any, parameter: Parameter) -> bool:
    """Only plain values are compared, since `==` means something else to a data frame."""
    if isinstance(value, list | tuple) and parameter.is_list:
        return not value
    return value is None or (isinstance(value, str | int) and value == parameter.default)
