"""Commands that write a file for others: the report, the bundle and the vectors."""

from pathlib import Path
from typing import Annotated

import wordtide
from wordtide.cli.parsing import StudyPath, subcommand
from wordtide.cli.screen import Output, say
from wordtide.questions.declaring import Parameter
from wordtide.questions.kept.options import KeptEdits
from wordtide.questions.publishing_options import Article, Report
from wordtide.questions.shared_options import Slice


@subcommand("demo.study --order 3,1 --remove 2")
def kept(study: StudyPath, edits: KeptEdits, output: Output) -> None:
    """List, order or remove what you kept."""
    out = output.destination()
    out.show_answer(edits, wordtide.Study.open(study).kept(**edits.given()))


@subcommand("demo.study --words energy,security -o findings.html")
def report(
    study: StudyPath,
    contents: Report,
    output: Annotated[
        Path | None, Parameter("Default: report.html in the study.", "FILE", "Output", typed=Path)
    ] = None,
) -> None:
    """Write findings and a methods section as one HTML file."""
    from wordtide.publish.report.writing import write_report

    output = output or study / "report.html"
    write_report(wordtide.Study.open(study), output, **contents.given())
    say(f"Wrote {output}")


@subcommand("demo.study -o article.zip --words energy")
def bundle(
    study: StudyPath,
    output: Annotated[Path, Parameter("The file to write.", "FILE.zip", typed=Path)],
    article: Article,
) -> None:
    """Write what repeats the study, without its texts."""
    wordtide.Study.open(study).bundle(output, **article.given())
    say(f"Wrote {output}")


@subcommand("demo.study -o vectors.txt")
def export(
    study: StudyPath,
    output: Annotated[Path, Parameter("Binary if it ends in .bin, else text.", "FILE", typed=Path)],
    slice: Slice = None,
) -> None:
    """Write the pooled vectors, or a slice's, in word2vec format."""
    wordtide.Study.open(study).export(output, slice=slice)
    say(f"Wrote {output}")
