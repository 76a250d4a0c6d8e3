"""Commands about concepts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import wordtide
from wordtide.cli.options import (
    IN_CONTEXT,
    LEXICON,
    TABLE,
)
from wordtide.cli.parsing import takes
from wordtide.cli.screen import Destination
from wordtide.runtime.feedback import note
from wordtide.runtime.wording import plural


@takes("STUDY*", LEXICON, "freeze", TABLE)
def concepts(
    study: Path, out: Destination, concepts: Sequence[str | Path] = (), **given: Any
) -> None:
    """List the words that concepts cover, or write them to edit.

    wordtide concepts demo.study -c war=war,army -o concepts.toml
    """
    import polars as pl

    opened = wordtide.Study.open(study)
    is_toml = out.path and out.path.suffix.lower() == ".toml"
    if "freeze" in given and not is_toml:
        if out.path or out.format != "table":
            raise wordtide.WordtideError("--freeze writes a concepts file. Give -o FILE.toml.")
        return out.write(opened.concepts_toml(concepts, **given))
    if out.path and is_toml:
        text, path = opened.concepts_toml(concepts, **given), out.path.resolve()
        edited = any(isinstance(c, Path) and c.resolve() == path for c in concepts)
        if edited and "freeze" in given and path.read_bytes() != text.encode():
            raise wordtide.WordtideError(
                f"Freezing would replace your settings and comments in {out.path}.\n"
                "Give -o a new name, such as frozen.toml."
            )
        return out.write(text, edited or (path.exists() and path.read_bytes() == text.encode()))
    table = opened.concepts(concepts, **given)
    view = table.drop("threshold")
    if "slice" in table.columns:
        marks = [pl.when(name).then(pl.lit(name)) for name in ("enters", "leaves")]
        change = pl.concat_str(marks, separator=", ", ignore_nulls=True)
        view = table.with_columns(change=change).drop("enters", "leaves")
    return out.show(table, view=view if view["also_in"].count() else view.drop("also_in"))


@takes("STUDY*", LEXICON, IN_CONTEXT, "by where idf wide unit", TABLE)
def cfidf(study: Path, out: Destination, concepts: Sequence[str | Path] = (), **given: Any) -> None:
    """Score how much each document or group is about each concept.

    wordtide cfidf demo.study -c war=war,army --by party
    """
    import polars as pl

    table = wordtide.Study.open(study).cfidf(concepts, **given)
    digits = pl.selectors.float().map_elements("{:z.5f}".format, pl.String)
    if "wide" in given:
        return out.show(table, view=table.with_columns(digits))
    if "by" not in given:
        return out.show(table, view=table.drop("idf_unit"))
    units = plural(table.facts["unit"])
    note(f"low and high are a 95% interval over {units}, where a group has two or more.")
    ends = pl.nth(-3, -2).map_elements("{:z.5f}".format, pl.String)
    return out.show(table, view=table.with_columns(ends).drop("idf_unit", pl.selectors.last()))
