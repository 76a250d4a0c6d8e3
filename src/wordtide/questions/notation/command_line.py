"""A question as the command that writes its answer to a file."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from wordtide.questions.notation import concept_texts
from wordtide.questions.notation.python_line import as_python
from wordtide.questions.question import Figure, Question, Table
from wordtide.questions.study_contents import Problems
from wordtide.runtime.messages import WINDOWS, Option, as_typed, flag

CONCEPTS_FILE = "concepts.toml"


def as_command(question: Question, study: str) -> str:
    """For a question that was read from an address, and so holds only plain values."""
    name = question.name.replace("_", "-")
    if isinstance(question, Figure):
        start, output = ["plot", study, name], f"{name}.svg"
    elif isinstance(question, Problems):
        start, output = ["documents", study, "--problems"], f"{name}.csv"
    elif isinstance(question, Table) and question.purpose:
        start, output = [name, study], f"{name}.csv"
    else:
        return _through_python(question, study)
    by_position, by_name = question.arguments()
    arguments = [str(value) for value in by_position]
    options = [*_options(question, by_name), "-o", output]
    if any(text.startswith("-") for text in arguments):
        return as_typed("wordtide", *start, *options, "--", *arguments)
    return as_typed("wordtide", *start, *arguments, *options)


def needs_concepts_file(question: Question) -> bool:
    """Whether its concepts have settings for which the commands have no option."""
    texts = concept_texts.as_texts(question.given().get("concepts", {}))
    return bool(texts.keys() - {"concept", "threshold"})


def _options(question: Question, values: dict[str, Any]) -> Iterator[str]:
    concepts = concept_texts.as_texts(values.pop("concepts", {}))
    if needs_concepts_file(question):
        yield from ("--concepts", CONCEPTS_FILE)
    else:
        for name, texts in concepts.items():
            for text in texts:
                yield from ("-c" if name == "concept" else flag(name), text)
    for name, value in values.items():
        parameter = question.parameters()[name]
        if parameter.is_switch:
            yield str(Option(name, value))
        elif not isinstance(value, list | tuple):
            yield from (flag(name), str(value))
        elif parameter.commas:
            yield from (flag(name), ",".join(value))
        else:
            for item in value:
                yield from (flag(name), str(item))


def _through_python(question: Question, study: str) -> str:
    """For a table that no command gives without changing the study."""
    # Python gets the kind of quotes that the shell does not.
    literal = repr if WINDOWS else partial(json.dumps, ensure_ascii=False)
    lines = [
        "import wordtide",
        f"study = wordtide.Study.open({literal(study)})",
        f"study.save_table({as_python(question, literal)}, {literal(f'{question.name}.csv')})",
    ]
    return as_typed("python", "-c", "; ".join(lines))
