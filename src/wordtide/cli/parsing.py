"""From declared parameters to a command's parser, and from what was typed to the API's values."""

import glob
import inspect
import os
from collections.abc import Callable, Iterable
from dataclasses import MISSING, dataclass, replace
from pathlib import Path
from typing import Annotated, Any, get_args

import click
from click.core import ParameterSource

from wordtide import WordtideError
from wordtide.cli.help import Argument, Command, Option
from wordtide.questions.declaring import Options, Parameter
from wordtide.runtime.messages import flag

STUDY = Parameter(
    "The study's folder.", "STUDY", typed=Path, argument=True, name="study", required=True
)
StudyPath = Annotated[Path, STUDY]

_SHORT_FLAGS = {"output": ["-o"], "concept": ["-c"]}
# Where Python takes `concepts`, a command takes a file of them, or any number of these.
_CONCEPT = Parameter(
    "A concept and its seed words.", "NAME=A,B", "Concepts", typed=list[str], name="concept"
)


@dataclass(frozen=True)
class Subcommand:
    name: str
    summary: str
    example: str  # what follows `wordtide NAME`
    parameters: list[Parameter]
    run: Callable[[dict[str, Any]], None]  # it gets the values that were given, by name
    epilog: str | None = None
    is_listed: bool = True  # in `wordtide --help-all`

    @property
    def help(self) -> str:
        # The line with \b keeps the example from being wrapped.
        return f"{self.summary}\n\n\b\n{f'wordtide {self.name} {self.example}'.strip()}"

    def parser(self, purpose: str) -> Command:
        """What was not typed is left to the API's own default."""

        def call(**parsed: Any) -> None:
            source = click.get_current_context().get_parameter_source
            typed = {
                name: list(value) if isinstance(value, tuple) else value
                for name, value in parsed.items()
                # Click 8.2 says so even of a list of arguments that is empty.
                if source(name) is ParameterSource.COMMANDLINE and value != ()
            }
            self.run(_values(self.parameters, typed))

        command = Command(
            self.name,
            callback=call,
            params=[_for_click(parameter) for parameter in _as_typed(self.parameters)],
            help=self.help,
            epilog=self.epilog,
            hidden=not self.is_listed,
        )
        command.purpose = purpose
        return command


def _parameters_of(function: Callable[..., Any]) -> list[Parameter]:
    """Each of its arguments is annotated with a `Parameter`, or is a whole group of `Options`."""
    found: list[Parameter] = []
    for name, argument in inspect.signature(function).parameters.items():
        if _is_group(argument.annotation):
            found += argument.annotation.parameters().values()
        else:
            annotation, declared = get_args(argument.annotation)
            default = MISSING if argument.default is argument.empty else argument.default
            found.append(declared.for_field(name, annotation, default))
    return found


def _call_with(function: Callable[..., None], values: dict[str, Any]) -> None:
    """Call such a function with the values of its parameters."""
    arguments = {}
    for name, argument in inspect.signature(function).parameters.items():
        if _is_group(argument.annotation):
            arguments[name] = argument.annotation.from_values(values)
        elif name in values:
            arguments[name] = values[name]
    function(**arguments)


def subcommand(example: str) -> Callable[[Callable[..., None]], Subcommand]:
    """Make a command of such a function. Its docstring is its summary."""

    def make(function: Callable[..., None]) -> Subcommand:
        return Subcommand(
            function.__name__,
            function.__doc__ or "",
            example,
            _parameters_of(function),
            run=lambda values: _call_with(function, values),
        )

    return make


def _is_group(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Options)


def _as_typed(parameters: Iterable[Parameter]) -> Iterable[Parameter]:
    for parameter in parameters:
        if parameter.name == "concepts":
            yield from (_CONCEPT, replace(parameter, required=False))
        else:
            yield parameter


def help_of(parameter: Parameter) -> str:
    """Its help, with its default if that is worth giving."""
    if not parameter.default or "Default:" in parameter.help:
        return parameter.help
    return f"{parameter.help} Default: {'yes' if parameter.is_switch else parameter.default}."


def _for_click(parameter: Parameter) -> click.Parameter:
    name, text = parameter.name, help_of(parameter)
    (kind,) = get_args(parameter.typed) or [parameter.typed]
    described: dict[str, Any] = {
        "type": click.Path(path_type=Path) if kind is Path else kind,
        "metavar": parameter.metavar or None,
        "required": parameter.required,
    }
    if parameter.argument:
        argument = Argument([name], nargs=-1 if parameter.is_list else 1, **described)
        argument.help = text
        return argument
    is_on = parameter.default is True
    option = Option(
        [name, f"--{name}/--no-{name}" if is_on else flag(name), *_SHORT_FLAGS.get(name, [])],
        is_flag=parameter.is_switch or None,
        multiple=parameter.is_list,
        help=f"{text} Repeatable." if parameter.is_list else text,
        **described,
    )
    option.section = parameter.section
    return option


def _values(parameters: list[Parameter], typed: dict[str, Any]) -> dict[str, Any]:
    values = {}
    for parameter in parameters:
        value = typed.get(parameter.name)
        if parameter.name == "concepts":
            value = [_at_home(value)] if value else []
            value += typed.get("concept", [])
            if value or parameter.required:
                values["concepts"] = value
        elif value is not None:
            values[parameter.name] = _value(parameter, value)
    return values


def _value(parameter: Parameter, typed: Any) -> Any:
    if parameter.name == "threshold":
        return _thresholds(typed)
    if parameter.typed == list[Path]:
        return [path for pattern in typed for path in _files(pattern)]
    if parameter.typed is Path:
        return _at_home(typed)
    return parameter.split(typed) if parameter.commas else typed


def _at_home(path: Path) -> Path:
    """The shells of Windows leave ~ to the program. A name like ~draft.txt stays as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def _files(typed: Path) -> list[Path]:
    """They leave * and ? to it as well. A name that exists, or matches nothing, stays as it is."""
    path = _at_home(typed)
    pattern = str(path).replace("[", "[[]")
    found = [] if os.path.lexists(path) else glob.glob(pattern, recursive=True)  # noqa: PTH207
    return [*map(Path, sorted(found))] or [path]


def _thresholds(texts: list[str]) -> float | dict[str, float]:
    try:
        given = {x.rpartition("=")[0].strip(): float(x.rpartition("=")[2]) for x in texts}
    except ValueError:
        given = {}
    if not given or ("" in given and len(given) > 1):
        raise WordtideError(
            f"--threshold is {' and '.join(texts)}.",
            advice="Give one cosine for all, such as 0.6, or one for each concept, such as "
            "money=0.6.",
        )
    return given.get("", given)
