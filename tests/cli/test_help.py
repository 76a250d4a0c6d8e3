"""What `--help` shows."""

import re
import shlex

import pytest

from wordtide.cli import application

COMMANDS = application().commands
STEPS = ["Add", "Check", "Find", "Read", "Label", "Measure", "Publish"]


def sections(text):
    """heading -> the first column of its rows."""
    found = re.findall(r"^(\w[\w ]*):\n((?: .*\n)+)", text, re.MULTILINE)
    return {name: re.findall(r"^  (\S+(?: \S+)*)", rows, re.MULTILINE) for name, rows in found}


def test_the_first_screen_fits_and_follows_the_steps_of_a_study(command):
    shown = command("--help").out
    assert len(shown.splitlines()) <= 24 and max(map(len, shown.splitlines())) <= 80
    steps = re.findall(r"^  \d  \w+ +(\w+)", shown, re.MULTILINE)
    assert steps == STEPS
    assert set(re.findall(r"^  [\d ]  (\w+)  ", shown, re.MULTILINE)) < COMMANDS.keys()
    assert "--help-all" in shown


def test_commands_are_grouped_by_purpose_and_take_a_line_each(command):
    shown = command("--help-all").out
    groups = sections(shown)
    assert list(groups) == ["Start", *STEPS]
    assert groups["Start"] == ["serve", "demo", "run"]
    listed = [name for names in groups.values() for name in names]
    assert sorted([*listed, "turnover"]) == sorted(COMMANDS)  # which keywords has replaced
    for name in listed:
        parser = COMMANDS[name]
        assert re.search(rf"^  {name} +{re.escape(parser.help.splitlines()[0])}$", shown, re.M)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_help_has_every_option_and_an_example_that_parses(command, name):
    shown, parser = command(f"{name} --help-all").out, COMMANDS[name]
    groups = sections(shown)
    listed = " ".join(row for rows in groups.values() for row in rows)
    flags = [flag for p in parser.params for flag in p.opts + p.secondary_opts if "--" in flag]
    assert sorted(re.findall(r"--[a-z-]+", listed)) == sorted(flags)
    assert "Rarely needed" not in list(groups)[:-1]
    (example,) = re.findall(rf"^  wordtide {name} (.*)", shown, re.MULTILINE)
    parser.make_context(name, shlex.split(example))

    brief = command(f"{name} --help").out
    assert len(brief.splitlines()) <= 36
    assert {*re.findall(r"--[a-z-]+", brief)} >= {flag for flag in flags if "--no-" not in flag}
    described = brief.partition("--help-all also")[0].partition("Arguments:")[2] or brief
    assert all(flag in described for flag in re.findall(r"--[a-z-]+", example))


def test_help_gives_each_commands_own_default(command):
    for name, default in ("drift", "auto"), ("collocates", "none"), ("spread", "none"):
        said = " ".join(command(f"{name} --help-all").out.split())
        assert re.search(r"--balance .*? Default: (\w+)", said)[1] == default
