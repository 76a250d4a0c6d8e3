"""The `plot` command: one entry to every method of `study.plot`."""

import inspect
from pathlib import Path
from typing import Any

import wordtide
from wordtide.cli.options import (
    IN_CONTEXT,
    LEXICON,
    MEASURING,
)
from wordtide.cli.parsing import KINDS, takes
from wordtide.cli.screen import say
from wordtide.options import FIGURE_ENDINGS
from wordtide.runtime.errors import choice
from wordtide.runtime.messages import flag


@takes(
    "STUDY* KIND* WORDS:plot output:plot* width:plot start end slice:many top:plot all events",
    "by color toward against:pole window:near side min_count:plot",
    "only_significant idf", MEASURING.replace("balance", "balance:plot"), LEXICON, IN_CONTEXT,
)  # fmt: skip
def plot(study: Path, kind: str, output: Path, **given: Any) -> None:
    """Draw a figure, for the screen or for print.

    wordtide plot demo.study collocates energy --width 85mm -o energy.pdf
    """
    choice("The kind of plot", kind, KINDS.split())
    choice(f"The ending of {output.name}", output.suffix.lower(), FIGURE_ENDINGS)
    plots = wordtide.Study.open(study).plot
    draw = getattr(plots, kind.replace("-", "_"))
    known, arguments = set(inspect.signature(draw).parameters), given.pop("words", [])
    if "concepts" in known:
        known.update(LEXICON.split(), IN_CONTEXT.split())
        given.setdefault("concepts", [])
    if not arguments and known & {"word", "words"}:
        raise wordtide.WordtideError(f"Name a word: wordtide plot {study} {kind} TERM -o {output}")
    if "toward" in known and "toward" not in given:
        raise wordtide.WordtideError("There is nothing to associate it with.\nGive --with a,b")
    if "by" in given and "concepts" not in known:  # only concepts are grouped by several columns
        given["by"] = ",".join(given["by"])
    if "slices" in known:
        start, end = given.pop("start", None), given.pop("end", None)
        named = [*arguments[1:], *given.pop("slice", [])]
        ends = [start, end] if (start or end) and not named else filter(None, [start, *named, end])
        arguments = [arguments[0], *ends]
    most = len(arguments) if known & {"slices", "words"} else int("word" in known)
    extra = [flag(name) for name in given if name not in known]
    if extra := extra + [f'"{word}"' for word in arguments[most:]]:
        raise wordtide.WordtideError(f"plot {kind} does not take {extra[0]}. Leave it out.")
    plots.save(draw(*arguments, **given), output)
    say(f"Wrote {output}")
