"""Commands that show a whole study, or take something out of it."""

from pathlib import Path
from typing import Any

import wordtide
from wordtide.cli.options import (
    LEXICON,
    MEASURING,
    TABLE,
)
from wordtide.cli.parsing import takes
from wordtide.cli.screen import Destination, say
from wordtide.runtime.messages import flag


@takes("STUDY*", LEXICON, "output:report start end method balance top:report words by:report color")
def report(study: Path, output: Path | None = None, **given: Any) -> None:
    """Write findings and a methods section as one HTML file.

    wordtide report demo.study --words energy,security -o findings.html
    """
    from wordtide.web import write_report

    output = output or study / "report.html"
    write_report(wordtide.Study.open(study), output, **given)
    say(f"Wrote {output}")


@takes("STUDY port browser encoder folder")
def serve(study: Path | None = None, **given: Any) -> None:
    """Make and explore studies in a browser, on this computer only.

    wordtide serve demo.study
    """
    from wordtide import web

    web.serve(wordtide.Study.open(study) if study else None, **given)


@takes("STUDY* where search sort problems", TABLE)
def documents(study: Path, out: Destination, problems: bool = False, **given: Any) -> None:
    """List the documents, or the problems in reading them.

    wordtide documents demo.study --where party=Whig
    """
    if problems and given:
        raise wordtide.WordtideError(f"--problems takes no {flag(min(given))}. Leave it out.")
    opened = wordtide.Study.open(study)
    table = opened.problems() if problems else opened.documents(**given)
    out.show(table, view=table.select(c for c in table if c.count() or table.is_empty()))


@takes("STUDY* TERM slice where top", TABLE)
def words(study: Path, out: Destination, top: int | None = None, **given: Any) -> None:
    """Count the vocabulary, or all that a term matches.

    wordtide words demo.study "sovereign*"
    """
    table = wordtide.Study.open(study).words(**given)
    shown = table.head(out.rows(top) or len(table))
    noun = "matches" if "term" in given else "words"
    out.show(shown, f"{len(shown):,} of {len(table):,} {noun}")


@takes("STUDY*", TABLE)
def info(study: Path, out: Destination) -> None:
    """Show the study's sizes, settings and versions.

    wordtide info demo.study
    """
    table = wordtide.Study.open(study).info()
    out.show(table, view=table.drop_nulls())


@takes("STUDY* output:vectors* slice")
def export(study: Path, output: Path, **given: Any) -> None:
    """Write the pooled vectors, or a slice's, in word2vec format.

    wordtide export demo.study -o vectors.txt
    """
    wordtide.Study.open(study).export(output, **given)
    say(f"Wrote {output}")


@takes(
    "STUDY* output:bundle* start end words:bundle toward against:pole by:bundle", LEXICON, "idf",
    MEASURING, "width:plot texts",
)  # fmt: skip
def bundle(study: Path, output: Path, **given: Any) -> None:
    """Write what repeats the study, without its texts.

    wordtide bundle demo.study -o article.zip --words energy
    """
    wordtide.Study.open(study).bundle(output, **given)
    say(f"Wrote {output}")
