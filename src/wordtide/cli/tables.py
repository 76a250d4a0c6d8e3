"""The commands that print a question's table. Each is made from the question's declaration."""

import gc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import wordtide
from wordtide import WordtideError
from wordtide.cli.parsing import STUDY, Subcommand
from wordtide.cli.screen import Destination, Output, few_notes
from wordtide.questions.check import Check, Variants
from wordtide.questions.concepts.words import ConceptWords
from wordtide.questions.declaring import Parameter
from wordtide.questions.kept.options import KEEP
from wordtide.questions.question import Table
from wordtide.questions.study_contents import Documents, Problems
from wordtide.questions.usage.label import Labelling
from wordtide.runtime.messages import flag

Values = dict[str, Any]
_OUTPUT = [*Output.parameters().values(), KEEP]


def table_command(kind: type[Table]) -> Subcommand:
    switches, run = _SPECIAL.get(kind, ([], _ask))
    return Subcommand(
        kind.name,
        summary=kind.__doc__ or "",
        example=f"demo.study {kind.example}",
        parameters=[STUDY, *kind.parameters().values(), *switches, *_OUTPUT],
        run=lambda values: run(kind, values),
        epilog=f"Its table has the columns {', '.join(kind.columns)}, and may have more.",
        is_listed=kind.is_listed,
    )


def _ask(kind: type[Table], values: Values) -> None:
    gc.set_threshold(500_000)  # Most questions end before a search for garbage could pay.
    out, question = Output.from_values(values).destination(), kind.from_values(values)
    if out.format == "table":
        question = kind.from_values(question.screen_defaults() | values)
    study = wordtide.Study.open(values["study"])
    with few_notes(values.get("notes", False)):
        table = question.put_to(study)
    out.show_answer(question, table)
    if "keep" in values:
        question.keep_in(study, values["keep"])


def _documents_or_problems(kind: type[Table], values: Values) -> None:
    if not values.get("problems"):
        return _ask(kind, values)
    if unused := kind.from_values(values).given():
        raise WordtideError(f"--problems takes no {flag(min(unused))}.", advice="Leave it out.")
    return _ask(Problems, values)


def _findings_or_variants(kind: type[Table], values: Values) -> None:
    return _ask(Variants if values.get("variants") else kind, values)


def _concepts_as_table_or_toml(kind: type[Table], values: Values) -> None:
    out, freeze = Output.from_values(values).destination(), values.get("freeze", False)
    to_toml = out.path is not None and out.path.suffix.lower() == ".toml"
    if not (to_toml or freeze):
        return _ask(kind, values)
    if not to_toml and out != Destination():
        raise WordtideError("--freeze writes a concepts file.", advice="Give -o FILE.toml.")
    study = wordtide.Study.open(values["study"])
    if "keep" in values:
        kind.from_values(values).keep_in(study, values["keep"])
    text = study.concepts_toml(**kind.from_values(values).given(), freeze=freeze)
    if out.path is None:
        return out.write(text)
    path = out.path.resolve()
    was_read = any(isinstance(x, Path) and x.resolve() == path for x in values["concepts"])
    is_unchanged = path.exists() and path.read_bytes() == text.encode()
    if was_read and freeze and not is_unchanged:
        raise WordtideError(
            f"Freezing would replace your settings and comments in {out.path}.",
            advice="Give -o a new name, such as frozen.toml.",
        )
    return out.write(text, replace_concepts=was_read or is_unchanged)


def _label(kind: type[Table], values: Values) -> None:
    """It never replaces a sheet that is the only copy of its labels, nor lists what it stored."""
    from wordtide.senses.labelling import sheets
    from wordtide.study import models_of

    out, question = Output.from_values(values).destination(), Labelling.from_values(values)
    study = wordtide.Study.open(values["study"])
    if out.path:
        sheets.refuse_to_replace(models_of(study).corpus, out.path)
    if "keep" in values:  # first, since it refuses what would change the labels
        question.keep_in(study, values["keep"])
    table = study.label(**question.given())
    if out != Destination() or question.requests or not question.edits:
        out.show_answer(question, table)


# Some commands do something other than ask their question, and may have a switch for that.
_SPECIAL: dict[type[Table], tuple[list[Parameter], Callable[[type[Table], Values], None]]] = {
    Documents: (
        [Parameter("List what was skipped or guessed instead.", typed=bool, name="problems")],
        _documents_or_problems,
    ),
    Check: (
        [
            Parameter(
                "List the variants by which a slice differs instead.", typed=bool, name="variants"
            )
        ],
        _findings_or_variants,
    ),
    Labelling: ([], _label),
    ConceptWords: (
        [
            Parameter(
                "Write the exact words, to give the same scores anywhere.",
                typed=bool,
                name="freeze",
            )
        ],
        _concepts_as_table_or_toml,
    ),
}
