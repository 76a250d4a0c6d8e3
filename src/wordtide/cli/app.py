"""The `wordtide` command: its subcommands, and how it ends."""

import atexit
import errno
import gc
import io
import os
import sys
from collections.abc import Collection
from typing import Annotated, get_args

import typer

import wordtide
from wordtide.cli import build, plot, publish, screen
from wordtide.cli.help import Command, Commands
from wordtide.cli.parsing import Subcommand
from wordtide.cli.tables import table_command
from wordtide.questions.question import Purpose
from wordtide.questions.registry import TABLES
from wordtide.questions.usage.label import Labelling

# The commands that ask no question. Each question joins the heading of its own purpose.
_OTHERS: dict[Purpose, list[Subcommand]] = {
    "Start": [build.serve, build.demo, build.run],
    "Build a study step by step": [
        build.add,
        build.annotate,
        build.remove,
        build.clean,
        build.slice,
        build.train,
    ],
    "Follow a word or a phrase": [table_command(Labelling)],
    "Publish": [plot.plot, publish.kept, publish.report, publish.bundle, publish.export],
}


def _version(asked: bool) -> None:
    if asked:
        print(f"wordtide {wordtide.__version__}")
        raise typer.Exit


def _start(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, help="Show the version.", is_eager=True)
    ] = False,
) -> None:
    screen.show_notes()


def application(only: Collection[str] | None = None) -> typer.Typer:
    """Making a parser takes time, so the commands that are not among `only` are merely listed."""
    app = typer.Typer(
        cls=Commands,
        help="Which words changed their meaning, and how much each text is about a concept.",
        epilog="wordtide COMMAND --help gives its options and an example. "
        "--version gives the version.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # plain help prints several times faster
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_start)
    for purpose in get_args(Purpose):
        questions = [table_command(kind) for kind in TABLES if kind.purpose == purpose]
        for command in [*questions, *_OTHERS.get(purpose, [])]:
            is_needed = only is None or command.name in only
            register = app.command(
                command.name,
                cls=Command,
                help=command.help,
                epilog=command.epilog,
                rich_help_panel=purpose,
                hidden=not command.is_listed,
            )
            register(command.callback() if is_needed else lambda: None)
    return app


def main(arguments: list[str] | None = None) -> None:
    """A user's mistake exits with 2 and a short message."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # the same bytes in every locale and system
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    atexit.register(gc.freeze)  # a last search for garbage takes a tenth of a short command
    try:
        app = application(only=sys.argv[1:] if arguments is None else arguments)
        # On Windows, Typer would replace the term "sovereign*" by the files that it matches.
        app(arguments, prog_name="wordtide", windows_expand_args=False)
    except wordtide.WordtideError as error:
        screen.say(f"Error: {error}")
        sys.exit(2)
    except OSError as error:
        place = f": {os.fsdecode(error.filename)}" if error.filename else ""
        remedy = "Free some space" if error.errno == errno.ENOSPC else "Put that right"
        screen.say(
            f"Error: {error.strerror or error}{place}.\n{remedy} and run the same command again."
        )
        sys.exit(2)
