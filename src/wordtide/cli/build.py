"""Commands that start, make or change a study."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import wordtide
from wordtide.cli.parsing import StudyPath, subcommand
from wordtide.cli.screen import Destination, Output, few_notes, say
from wordtide.questions.building_options import Annotating, Reading, Running, Slicing, Training
from wordtide.questions.change.drift import Drift
from wordtide.questions.cleaning import Cleaning
from wordtide.questions.declaring import Parameter
from wordtide.questions.question import SCREENFUL, View
from wordtide.questions.shared_options import EncoderName, Where
from wordtide.questions.study_contents import Slices
from wordtide.runtime.messages import as_typed
from wordtide.runtime.wording import listing

if TYPE_CHECKING:
    from wordtide.pipeline import Recipe

Sources = Annotated[
    list[Path],
    Parameter("Folders, archives, tables or files.", "SOURCE...", typed=list[Path], argument=True),
]
NewStudy = Annotated[Path, Parameter("The study's folder.", "STUDY", typed=Path)]


@subcommand("demo.study")
def serve(
    study: Annotated[
        Path | None, Parameter("The study's folder.", "STUDY", typed=Path, argument=True)
    ] = None,
    port: Annotated[int, Parameter("The port; 0 for any free one.", "N")] = 8765,
    browser: Annotated[bool, Parameter("Open the explorer in a browser.")] = True,
    encoder: EncoderName = None,
    folder: Annotated[
        Path | None,
        Parameter(
            "Where the start page keeps studies. Default: ~/wordtide-studies.", "FOLDER", typed=Path
        ),
    ] = None,
) -> None:
    """Make and explore studies in a browser, on this computer only."""
    from wordtide import web

    opened = wordtide.Study.open(study) if study else None
    web.serve(opened, port=port, browser=browser, encoder=encoder, folder=folder)


@subcommand("-o demo.study")
def demo(output: NewStudy = Path("demo.study")) -> None:
    """Try wordtide on the State of the Union addresses."""
    from wordtide import pipeline

    _run(output, pipeline.demo())


@subcommand("letters/ -o letters.study --every 50")
def run(
    sources: Sources,
    output: NewStudy,
    reading: Reading,
    slicing: Slicing,
    training: Training,
    running: Running,
) -> None:
    """Add, slice and train; print the top changes; write a report."""
    from wordtide.pipeline import Recipe

    recipe = Recipe(
        sources,
        reading=reading.given() | running.given(),
        slicing=slicing.given(),
        training=training.given() | running.given(),
    )
    _run(output, recipe)


@subcommand("letters.study letters/ --metadata list.xlsx")
def add(
    study: StudyPath,
    sources: Sources,
    reading: Reading,
    running: Running,
    preview: Annotated[
        bool, Parameter("Show how a sample would be read, and write nothing.")
    ] = False,
) -> None:
    """Read documents into a study, making it if need be."""
    from wordtide import pipeline

    if preview:
        _preview(study, sources, reading)
    else:
        pipeline.add(study, sources, reading.given() | running.given())


@subcommand("un.study blocs.csv --on country")
def annotate(study: StudyPath, annotating: Annotating) -> None:
    """Add or correct columns, from a table or from the paths."""
    wordtide.Study.open(study).annotate(**annotating.given())


@subcommand("letters.study --where language=la")
def remove(
    study: StudyPath,
    ids: Annotated[
        list[str] | None, Parameter("The documents' ids.", "ID...", typed=list[str], argument=True)
    ] = None,
    where: Where = None,
) -> None:
    """Take documents out of a study."""
    wordtide.Study.open(study).remove(*ids or [], where=where)


@subcommand("letters.study --drop '^Page [0-9]+$' --preview")
def clean(study: StudyPath, cleaning: Cleaning, output: Output) -> None:
    """Set text aside or repair it, reversibly."""
    out = output.destination()
    table = wordtide.Study.open(study).clean(**cleaning.given())
    if len(table) or out != Destination():
        out.show_answer(cleaning, table)


@subcommand("letters.study --breaks 1789,1815")
def slice(study: StudyPath, slicing: Slicing, output: Output) -> None:
    """Group the documents into periods, or by a column."""
    out = output.destination()
    with few_notes(output.notes):
        slices = wordtide.Study.open(study).slice(**slicing.given())
    out.show_answer(Slices(), slices)


@subcommand("letters.study --phrases auto")
def train(study: StudyPath, training: Training, running: Running) -> None:
    """Train a model for each slice, and a pooled one."""
    wordtide.Study.open(study).train(**training.given(), **running.given())


def _preview(study: Path, sources: list[Path], reading: Reading) -> None:
    import polars as pl

    from wordtide.store import MANIFEST

    existing = study if (study.expanduser() / MANIFEST).exists() else None
    table = wordtide.Study.preview(*sources, study=existing, **reading.given())
    documents = table.drop_nulls("first_words")
    step = max(1, math.ceil(len(documents) / SCREENFUL))
    sample = documents.gather_every(step)
    main = table.columns[: table.columns.index("problem")]
    others = [name for name in table.columns[len(main) + 1 :] if documents[name].count()]
    if "likeness" in others:
        main.insert(1, "likeness")
        others = [name for name in others if name not in ("in_study", "likeness")]
    say(f"Other columns: {listing(others, most=40)}.")
    shortened = pl.col("title", "author").str.replace(r"^(.{29}).{2,}", "$1…")
    spacing = f" (one in every {step})" if step > 1 else ""
    title = f"{len(sample):,} of {len(documents):,}{spacing}, as they would be read"
    Destination().show(View(sample.select(main).with_columns(shortened), title))


def _run(path: Path, recipe: "Recipe") -> None:
    from wordtide import pipeline
    from wordtide.publish.report.writing import write_report

    name = as_typed(str(path))
    for question in pipeline.run(path, recipe, SCREENFUL):
        try:
            with few_notes(False, remedy=f"wordtide drift {name} --notes"):
                table = question.put_to(wordtide.Study.open(path))
        except wordtide.WordtideError as error:
            say(f"Warning: There is no ranking. {error}")
            break
        if isinstance(question, Drift) or len(table):
            Destination().show_answer(question, table)
        else:
            say(f"Once it is trained: wordtide cfidf {name} -c NAME=SEED,SEED")
        print(flush=True)
    write_report(wordtide.Study.open(path), path / "report.html", **recipe.report)
    say(f"Wrote {path / 'report.html'}\nExplore it: wordtide serve {name}")
