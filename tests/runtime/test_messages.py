"""The core mentions options, commands and files as values, so that a page can word them."""

import ast
import re
from pathlib import Path

from shells import split

import wordtide
from wordtide.runtime.messages import Option

SOURCE = Path(wordtide.__file__).parent
MAKERS = re.compile(r"\w*Error|Message|note|warn|choice")
TYPED = re.compile(r"(?<![\w-])--[a-z]|wordtide (?:add|slice|train|run|remove|serve|documents)\b")


def faults(tree):
    for call in ast.walk(tree):
        if isinstance(call, ast.Call) and MAKERS.fullmatch(ast.unparse(call.func).split(".")[-1]):
            commands = [
                part
                for node in ast.walk(call)
                if isinstance(node, ast.Call) and ast.unparse(node.func) == "Command"
                for part in ast.walk(node)
            ]
            for node in ast.walk(call):
                is_text = isinstance(node, ast.Constant) and node not in commands
                if is_text and TYPED.search(str(node.value)):
                    yield node.lineno
                if isinstance(node, ast.FormattedValue):
                    value = ast.unparse(node.value)
                    if re.search(r"store\.(name|path)|^(Option|FileName|Command|flag)\(", value):
                        yield node.lineno


def test_the_check_finds_a_flag_and_a_path():
    code = 'warn("Give --by.")\nnote(f"{store.name} is new.")\nnote(Message("Give ", Option("by")))'
    assert list(faults(ast.parse(code))) == [1, 2]


def test_no_message_outside_the_command_line_spells_out_a_flag_or_the_studys_path():
    found = [
        f"{path.relative_to(SOURCE)}:{line}"
        for path in sorted(SOURCE.rglob("*.py"))
        if path.parent.name != "cli"
        for line in faults(ast.parse(path.read_text("utf-8")))
    ]
    assert found == []


def test_an_option_can_be_pasted_whatever_its_value():
    assert split(str(Option("start", "Mary's reign"))) == ["--from", "Mary's reign"]
