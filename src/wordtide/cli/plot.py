"""The `plot` command, which takes the parameters of every figure and refuses those of others."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import wordtide
from wordtide import WordtideError
from wordtide.cli.parsing import STUDY, Subcommand, help_of
from wordtide.cli.screen import Output, few_notes, say
from wordtide.questions.declaring import Parameter
from wordtide.questions.kept.options import KEEP
from wordtide.questions.question import Figure, figure_ending
from wordtide.questions.registry import FIGURES
from wordtide.runtime.errors import choice
from wordtide.runtime.messages import flag

KINDS = {figure.name.replace("_", "-"): figure for figure in FIGURES}
_OWN = [
    STUDY,
    Parameter(f"{', '.join(KINDS)}.", "KIND", typed=str, argument=True, name="kind", required=True),
    Parameter(
        "For neighbors and map, one term and then any slices.",
        "TERM...",
        typed=list[str],
        commas=True,
        argument=True,
        name="words",
    ),
    Parameter(
        "Ends in .svg, .png, .pdf, .html; or .csv, .xlsx for numbers.",
        "FILE",
        typed=Path,
        name="output",
        required=True,
    ),
    Parameter("A slice for neighbors or map.", "SLICE", typed=list[str], name="slice"),
    Output.parameters()["notes"],
    KEEP,
]


def _options() -> list[Parameter]:
    """One of each name. Where figures mean different things by it, the help gives each meaning."""
    declared: dict[str, dict[str, Parameter]] = defaultdict(dict)
    for kind, figure in KINDS.items():
        for name, parameter in figure.parameters().items():
            if not parameter.argument:
                declared[name][kind] = parameter
    options = []
    for by_kind in declared.values():
        meanings = defaultdict(list)
        for kind, parameter in by_kind.items():
            meanings[help_of(parameter)].append(kind)
        if len(meanings) > 1:
            text = " ".join(f"For {', '.join(kinds)}: {help}" for help, kinds in meanings.items())
        else:
            (text,) = meanings
        widest = max(by_kind.values(), key=lambda parameter: parameter.is_list)
        options.append(replace(widest, help=text, default=None, required=False))
    return options


def _plot(values: dict[str, Any]) -> None:
    study, kind, output = (values.pop(name) for name in ("study", "kind", "output"))
    figure = KINDS[choice("The kind of plot", kind, list(KINDS))]
    figure_ending(output)
    all_notes, note = values.pop("notes", False), values.pop("keep", None)
    question = _question(figure, kind, values)
    from wordtide.charts import vega
    from wordtide.questions import drawing

    if question.width or figure_ending(output) not in (".csv", ".xlsx"):
        vega.start()
    opened = wordtide.Study.open(study)
    with few_notes(all_notes):
        drawing.save(question.drawn_from(opened), output)
    say(f"Wrote {output}")
    if note is not None:
        question.keep_in(opened, note)


def _question(figure: type[Figure], kind: str, values: dict[str, Any]) -> Figure:
    parameters, words = figure.parameters(), values.pop("words", [])
    if figure.takes_terms() and not words:
        raise WordtideError(f"plot {kind} needs a term.", advice=f"Name one after {kind}.")
    if "words" in parameters:
        values["words"], words = words, []
    if "word" in parameters:
        values["word"], *words = words
    if "slices" in parameters:
        values["slices"], words = _slices([*words, *values.pop("slice", [])], values), []
    if "concepts" in parameters and parameters["concepts"].required:
        values.setdefault("concepts", [])

    unused = [flag(name) for name in values if name not in parameters]
    unused += [f'"{word}"' for word in words]
    if unused:
        raise WordtideError(f"plot {kind} does not take {unused[0]}.", advice="Leave it out.")
    for name, parameter in parameters.items():
        if parameter.required and name not in values:
            advice = f"Give {flag(name)} {parameter.metavar}"
            raise WordtideError(f"plot {kind} needs {flag(name)}.", advice=advice)
        if isinstance(values.get(name), list) and parameter.typed is str:
            values[name] = ",".join(values[name])  # only other figures take several
    return figure(**values)


def _slices(named: list[str], values: dict[str, Any]) -> list[str | None]:
    """Slices may be named in a row, or by --from and --to, or both ways at once."""
    start, end = values.pop("start", None), values.pop("end", None)
    if not named and (start or end):
        return [start, end]
    return [label for label in (start, *named, end) if label]


plot = Subcommand(
    "plot",
    "Draw a figure, for the screen or for print.",
    "demo.study collocates energy --width 85mm -o energy.pdf",
    [*_OWN, *_options()],
    _plot,
)
