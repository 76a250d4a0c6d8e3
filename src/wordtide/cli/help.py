"""How help is laid out. `--help` has what most users need, and `--help-all` has the rest too."""

import textwrap
from collections import defaultdict
from typing import Any, get_args

import click

from wordtide.questions.declaring import Section
from wordtide.runtime.messages import flag

HELP_ALL = "--help-all"
Sections = dict[str, list[tuple[str, str]]]  # under each heading, names and their descriptions

_FIRST_SCREEN: Sections = {
    "Start": [
        ("   demo", "Try it on the State of the Union addresses."),
        ("   serve", "Take all the steps below in a browser."),
    ],
    "From texts to an article": [
        ("1  run", "Add your texts to a study, slice it into periods, and train."),
        ("2  check", "Check the texts for what would mislead."),
        ("3  drift", "Find the words that changed most."),
        ("   timeline", "Find when a word changed."),
        ("4  passages", "Read a word in the texts."),
        ("5  label", "Label the senses of a sample of its uses."),
        ("6  senses", "Measure each sense through time."),
        ("   cfidf", "Measure how much each text is about a concept."),
        ("7  plot", "Publish a figure."),
        ("   report", "Publish the findings, with a methods section."),
    ],
}

# The options that `--help` describes, for the commands that have too many for a screen.
_USUAL_OPTIONS = {
    "run": "metadata text_column date_column language every breaks by",
    "add": "preview metadata text_column date_column author_column language tag split pattern",
    "drift": "start end where min_count only_standing_out words top output keep",
    "timeline": "start end where by output keep",
    "passages": "slice where top order collocate output keep",
    "collocates": "start end where window side top output keep",
    "label": "sample where coder rename define undo output",
    "senses": "by where output keep",
    "cfidf": "concept concepts where by wide output keep",
    "concepts": "concept concepts size threshold freeze output",
    "plot": "where concept width keep",
    "report": "start end where words concept kept output",
    "bundle": "start end where words concept texts kept",
}


class Argument(click.Argument):
    help: str | None = None


class Option(click.Option):
    section: Section = "Options"


class Commands(click.Group):
    """The usual path through a study, or every command under the heading of its step."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.meta[HELP_ALL] = HELP_ALL in args  # the subcommand's context shares `meta`
        return super().parse_args(ctx, ["--help" if x == HELP_ALL else x for x in args])

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["COMMAND", "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        if ctx.meta.get(HELP_ALL):
            _write(formatter, self._by_purpose())
            closing = "wordtide --version gives the version."
        else:
            _write(formatter, _FIRST_SCREEN)
            closing = f"wordtide {HELP_ALL} lists every command."
        formatter.write(f"\nwordtide COMMAND --help gives its options and an example.\n{closing}")

    def _by_purpose(self) -> Sections:
        sections = defaultdict(list)
        for name, command in self.commands.items():
            if not command.hidden:
                summary = (command.help or "").partition("\n")[0]
                sections[getattr(command, "purpose", "")].append((name, summary))
        return sections


class Command(click.Command):
    """What must be given, then the command's own options, then those that others share."""

    purpose = ""  # its heading in the list of commands

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        given = filter(_is_argument, self.params)
        return [*(_typed(p) if p.required else f"[{_typed(p)}]" for p in given), "[OPTIONS]"]

    def format_arguments(self, ctx: Any, formatter: Any) -> None:
        """They are listed with the options."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        is_brief = self.name in _USUAL_OPTIONS and not ctx.meta.get(HELP_ALL)
        sections: Sections = {heading: [] for heading in ("Arguments", *get_args(Section))}
        only_named = []
        for p in self.params:
            row = (_typed(p, every_flag=True), getattr(p, "help", ""))
            if _is_argument(p):
                sections["Arguments"].append(row)
            elif not is_brief:
                sections[getattr(p, "section", "Options")].append(row)
            elif p.name in _USUAL_OPTIONS[str(self.name)].split():
                sections["Options"].append(row)
            else:
                only_named.append(flag(str(p.name)))
        _write(formatter, sections)
        if only_named:
            with formatter.section(f"{HELP_ALL} also describes"):
                _write_unbroken(formatter, only_named)

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        if self.name not in _USUAL_OPTIONS or ctx.meta.get(HELP_ALL):
            super().format_epilog(ctx, formatter)


def _is_argument(parameter: Any) -> bool:
    return bool(parameter.required or parameter.param_type_name == "argument")


def _typed(parameter: Any, every_flag: bool = False) -> str:
    if parameter.param_type_name == "argument":
        return str(parameter.metavar)
    flags = sorted(parameter.opts, key=len) + parameter.secondary_opts
    return f"{', '.join(flags) if every_flag else flags[0]} {parameter.metavar or ''}".strip()


def _write(formatter: Any, sections: Sections) -> None:
    """The descriptions of all the sections start in one column."""
    width = max(len(name) for rows in sections.values() for name, _ in rows)
    for heading, rows in sections.items():
        if rows:
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), said) for name, said in rows])


def _write_unbroken(formatter: Any, flags: list[str]) -> None:
    """The formatter's own wrapping would divide a flag at its hyphen."""
    for line in textwrap.wrap(" ".join(flags), formatter.width - 2, break_on_hyphens=False):
        formatter.write(f"  {line}\n")
