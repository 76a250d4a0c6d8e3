"""From the names of a command's options to its parser, and from texts to the API's arguments."""

import glob
import os
from collections.abc import Callable
from inspect import Parameter, Signature
from pathlib import Path
from typing import Annotated, Any

import typer

from wordtide import WordtideError
from wordtide.change.methods.catalog import METHODS
from wordtide.cli.options import OPTIONS, SECTIONS, SHORT
from wordtide.cli.screen import destination
from wordtide.runtime.messages import flag

Command = Callable[..., None]
KINDS = """neighbors timeline drift balance collocates associate spread map distribution
k-sensitivity senses ternary concepts trend"""


def takes(*options: str) -> Callable[[Command], Command]:
    """Give a command these `OPTIONS`; a star marks one as required. It receives those given.

    Defaults are the API's own. The table options arrive as `out`, and all concepts as `concepts`.
    Its docstring is its help: one line, then examples.
    """

    def decorate(command: Command) -> Command:
        def run(**values: Any) -> None:
            given = {name: _at_home(value) for name, value in values.items() if value is not None}
            if "sources" in given:
                given["sources"] = [path for typed in given["sources"] for path in _files(typed)]
            if "format" in values:
                given["out"] = destination(given.pop("format", None), given.pop("output", None))
            if concepts := [
                *filter(None, [given.pop("concepts", None)]),
                *given.pop("concept", []),
            ]:
                given["concepts"] = concepts
            if "threshold" in given:
                given["threshold"] = _thresholds(given["threshold"])
            for name in ("words", "by", "on", "forget", "toward", "against"):  # or with commas
                if isinstance(given.get(name), list):
                    parts = ",".join(given[name]).split(",")
                    given[name] = [part.strip() for part in parts if part.strip()]
            command(**given)

        run.__name__ = command.__name__
        run.__doc__ = (command.__doc__ or "").replace("\n\n", "\n\n    \b\n")  # not wrapped
        run.__signature__ = Signature([*map(_parameter, " ".join(options).split())])  # type: ignore[attr-defined]
        return run

    return decorate


def _parameter(key: str) -> Parameter:
    name, option = key.rstrip("*").partition(":")[0], OPTIONS[key.rstrip("*")]
    said = option.help.format(methods=", ".join(METHODS), kinds=", ".join(KINDS.split()))
    said += " Repeatable." * (option.kind == list[str] and name.islower())
    flags = [f"--{name}/--no-{name}"] if option.default is True else [flag(name)]
    flags += SHORT.get(name, [])
    said += f" Default: {'yes' if option.default is True else option.default}." * bool(
        option.default
    )
    shown: dict[str, Any] = {"metavar": option.metavar or None, "help": said}
    shown["rich_help_panel"] = next(
        (heading for heading, keys in reversed(SECTIONS.items()) if key in keys.split()), None
    )
    info = typer.Argument(**shown) if name.isupper() else typer.Option(*flags, **shown)
    default, kind = Parameter.empty if key.endswith("*") else None, option.kind | None
    return Parameter(
        name.lower(), Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, info]
    )


def _at_home(value: Any) -> Any:
    """The shells of Windows leave ~ to the program."""
    return Path(os.path.expanduser(value)) if isinstance(value, Path) else value  # noqa: PTH111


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
            f"--threshold is {' and '.join(texts)}.\n"
            "Give one cosine for all, such as 0.6, or one for each concept, such as money=0.6."
        )
    return given.get("", given)
