"""Commands that make or change a study."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import wordtide
from wordtide.cli.drift import show_changes
from wordtide.cli.options import (
    READING,
    RUNNING,
    SLICING,
    TABLE,
    TRAINING,
)
from wordtide.cli.parsing import takes
from wordtide.cli.screen import SCREENFUL, Destination, say
from wordtide.runtime.messages import as_typed
from wordtide.runtime.wording import listing

if TYPE_CHECKING:
    import polars as pl

    from wordtide.pipeline import Recipe


@takes("output:study")
def demo(output: Path = Path("demo.study")) -> None:
    """Try wordtide on the State of the Union addresses.

    wordtide demo -o demo.study
    """
    from wordtide import pipeline

    _run(output, pipeline.demo())


@takes("SOURCES* output:study*", READING, SLICING, TRAINING, RUNNING)
def run(sources: list[Path], output: Path, **given: Any) -> None:
    """Add, slice and train; print the top changes; write a report.

    wordtide run letters/ -o letters.study --every 50
    """
    from wordtide.pipeline import Recipe

    def part(*groups: str) -> dict[str, Any]:
        names = [key.partition(":")[0] for key in " ".join(groups).split()]
        return {name: given[name] for name in names if name in given}

    _run(output, Recipe(sources, part(READING, RUNNING), part(SLICING), part(TRAINING, RUNNING)))


@takes("STUDY* SOURCES* preview", READING, RUNNING)
def add(study: Path, sources: list[Path], preview: bool = False, **given: Any) -> None:
    """Read documents into a study, making it if need be.

    wordtide add letters.study letters/ --metadata list.xlsx
    """
    import polars as pl

    from wordtide import pipeline

    if not preview:
        pipeline.add(study, sources, given)
        return
    table = wordtide.Study.preview(*sources, **given)
    documents = table.drop_nulls("first_words")
    shown = documents.gather_every(max(1, -(-len(documents) // SCREENFUL)))
    main = table.columns[: table.columns.index("problem")]
    others = [name for name in table.columns[len(main) + 1 :] if documents[name].count()]
    say(f"Other columns: {listing(others, most=40)}.")
    short = pl.col("title", "author").str.replace(r"^(.{29}).{2,}", "$1…")
    Destination().show(
        shown.select(main).with_columns(short),
        f"{len(shown):,} of {len(documents):,}, as they would be read",
    )


@takes("STUDY* TABLE on pattern forget date_order encoding")
def annotate(study: Path, **given: Any) -> None:
    """Add or correct columns, from a table or from the paths.

    wordtide annotate un.study blocs.csv --on country
    """
    wordtide.Study.open(study).annotate(**given)


@takes("STUDY* IDS where")
def remove(study: Path, **given: Any) -> None:
    """Take documents out of a study.

    wordtide remove letters.study --where language=la
    """
    wordtide.Study.open(study).remove(*given.pop("ids", []), **given)


@takes("STUDY*", SLICING, TABLE)
def slice(study: Path, out: Destination, **given: Any) -> None:
    """Group the documents into periods, or by a column.

    wordtide slice letters.study --breaks 1789,1815
    """
    _show_slices(wordtide.Study.open(study).slice(**given), out)


@takes("STUDY*", TRAINING, RUNNING)
def train(study: Path, **given: Any) -> None:
    """Train a model for each slice, and a pooled one.

    wordtide train letters.study --phrases auto
    """
    wordtide.Study.open(study).train(**given)


def _show_slices(table: "pl.DataFrame", out: Destination) -> None:
    """Slices that have days are shown with those, in place of years."""
    shown = ["slice", "first_day", "last_day", "documents", "authors", "tokens"]
    out.show(table, view=table[shown] if "first_day" in table.columns else None)


def _run(path: Path, recipe: "Recipe") -> None:
    from wordtide import pipeline
    from wordtide.web import write_report

    name = as_typed(str(path))
    for stage, table in pipeline.run(path, recipe, SCREENFUL):
        if stage != "slices":
            show_changes(table, Destination(), stable=stage == "stable")
        elif len(table):
            _show_slices(table, Destination())
        else:
            say(f"Once it is trained: wordtide cfidf {name} -c NAME=SEED,SEED")
        print(flush=True)
    write_report(wordtide.Study.open(path), path / "report.html", **recipe.report)
    say(f"Wrote {path / 'report.html'}\nExplore it: wordtide serve {name}")
