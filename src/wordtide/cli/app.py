"""The `wordtide` command: its subcommands, and how it ends."""

import atexit
import errno
import gc
import io
import os
import sys
from collections.abc import Collection
from typing import get_args

import click

import wordtide
from wordtide.cli import build, plot, publish, screen
from wordtide.cli.help import Commands
from wordtide.cli.parsing import Subcommand
from wordtide.cli.tables import table_command
from wordtide.questions.question import Purpose
from wordtide.questions.registry import TABLES
from wordtide.questions.usage.label import Labelling
from wordtide.runtime.threads import cores

# The commands that ask no question. Each question joins the heading of its own purpose.
_OTHERS: dict[Purpose, list[Subcommand]] = {
    "Start": [build.serve, build.demo, build.run],
    "Add": [build.add, build.annotate, build.remove, build.slice, build.train],
    "Check": [build.clean],
    "Label": [table_command(Labelling)],
    "Publish": [plot.plot, publish.kept, publish.report, publish.bundle, publish.export],
}


def application(only: Collection[str] = ()) -> click.Group:
    """Making a parser takes time, so if a command is among `only`, the others are left out."""
    app = Commands(
        callback=screen.show_notes,
        help="Which words changed their meaning, and how much each text is about a concept.",
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    click.version_option(wordtide.__version__, message="wordtide %(version)s")(app)
    commands = []
    for purpose in get_args(Purpose):
        questions = [table_command(kind) for kind in TABLES if kind.purpose == purpose]
        commands += [(command, purpose) for command in [*questions, *_OTHERS.get(purpose, [])]]
    named = [(command, purpose) for command, purpose in commands if command.name in only]
    for command, purpose in named or commands:
        app.add_command(command.parser(purpose))
    return app


def main(arguments: list[str] | None = None) -> None:
    """A user's mistake exits with 2 and a short message."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # the same bytes in every locale and system
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    atexit.register(gc.freeze)  # a last search for garbage takes a tenth of a short command
    # With only a thread for each core, Polars makes a short call wait for other threads' long ones.
    os.environ.setdefault("POLARS_MAX_THREADS", str(cores() + 3))
    try:
        typed = sys.argv[1:] if arguments is None else arguments
        app = application(only=typed[:1])
        # Given no arguments, Click on Windows would replace the term "sovereign*" by files' names.
        sys.exit(app.main(typed, prog_name="wordtide", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:
        sys.exit(130)  # as a shell gives for Ctrl+C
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
