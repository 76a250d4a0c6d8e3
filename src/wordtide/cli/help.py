"""How `--help` is laid out: commands by what they are for, and options by their subject."""

from collections import defaultdict
from typing import Any, get_args

import click

from wordtide.questions.declaring import Section


class Argument(click.Argument):
    help: str | None = None


class Option(click.Option):
    section: Section = "Options"


class Commands(click.Group):
    """The commands under the headings of their purposes."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        rows = defaultdict(list)
        for name, command in self.commands.items():
            if command.hidden:
                continue
            summary = (command.help or "").partition("\n")[0]
            rows[getattr(command, "purpose", "")].append((name, summary))
        _write(formatter, rows)


class Command(click.Command):
    """What must be given, then the command's own options, then those that others share."""

    purpose = ""  # its heading in the list of commands

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        given = [p for p in self.params if p.required or p.param_type_name == "argument"]
        return [*(_typed(p) if p.required else f"[{_typed(p)}]" for p in given), "[OPTIONS]"]

    def format_arguments(self, ctx: Any, formatter: Any) -> None:
        """They are listed with the options."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        rows: dict[str, list[tuple[str, str]]] = {x: [] for x in ("Arguments", *get_args(Section))}
        for p in self.params:
            needed = p.required or p.param_type_name == "argument"
            section = "Arguments" if needed else getattr(p, "section", "Options")
            rows[section].append((_typed(p, every_flag=True), getattr(p, "help", "")))
        _write(formatter, rows)


def _typed(parameter: Any, every_flag: bool = False) -> str:
    if parameter.param_type_name == "argument":
        return str(parameter.metavar)
    flags = sorted(parameter.opts, key=len) + parameter.secondary_opts
    return f"{', '.join(flags) if every_flag else flags[0]} {parameter.metavar or ''}".strip()


def _write(formatter: Any, sections: dict[str, list[tuple[str, str]]]) -> None:
    """The descriptions of all the sections start in one column."""
    width = max(len(name) for rows in sections.values() for name, _ in rows)
    for heading, rows in sections.items():
        if rows:
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), said) for name, said in rows])
