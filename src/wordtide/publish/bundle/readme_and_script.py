"""The two files of a bundle that people read: its script, and its README."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from wordtide.corpus.labels.reading import Labels
from wordtide.publish.bundle.contents import Entry
from wordtide.questions.notation.python_line import as_python
from wordtide.runtime.wording import counted
from wordtide.senses.labelling.agreement import agreement

_SCRIPT = '''\
"""Repeats this study, and says whether its tables come out the same. See README.md."""

import sys
from pathlib import Path

from wordtide import Study
from wordtide.bundle import Repeat


def repeat(again):
    study = Study.open(again.study)
{}


if __name__ == "__main__":
    sys.exit(Repeat.run(Path(__file__).parent, repeat))
'''
_README = """\
# A wordtide study

This folder holds what is needed to repeat a study of {size}.
{holding}

## To repeat it

Install wordtide {version}. Then, in this folder:

    python repeat.py{sources}

The script finds each document by its checksum, gives it the columns that it had, trains the
models, and writes the tables and figures to `repeated/`. It ends by saying which tables are the
same. `python repeat.py --help` lists its options.

Counts and the scores of frozen concepts repeat on any machine. What rests on trained vectors
repeats with the same versions on the same kind of processor ({platform}){threads}.
Elsewhere it may differ about as much as with another seed.

## What is here

| File | Holds |
|---|---|
| `settings.json` | How the texts were read, sliced and trained on, and the versions |
| `documents.csv` | Each document. `checksum` starts the SHA-256 of its text as read, in UTF-8 |
| `documents.parquet` | The same, for the script |
{files}
| `repeat.py` | The call behind each table and figure |
"""
_FILES = {
    "concepts.toml": "The exact words of each concept",
    "concepts.csv": "How those words were chosen: their cosines, and how sure each is",
    "concepts/": "The exact words of each result's concepts",
    "texts.jsonl": "The texts",
    "labels/": "The samples that were drawn, and every label, note and definition",
    "tables/": "The results",
    "figures/": "The figures",
}


def script(entries: list[Entry], training: Mapping[str, Any] | None) -> str:
    lines = []
    if training is not None:
        settings = ", ".join(f"{name}={value!r}" for name, value in training.items())
        lines.append(f"study.train({settings}, **again.entries)")
    for entry in entries:
        call = as_python(entry.question, _literal)
        if entry.numbers:
            call = f"study.plot.table({call})"
        if entry.item and entry.item.rows:
            call += ".slice({}, {})".format(*entry.item.rows)
        if entry.is_figure:
            lines.append(f"study.plot.save({call}, again.output({entry.file!r}))")
        else:
            lines.append(f"again.check({entry.file!r}, {call})")
    return _SCRIPT.format("\n".join(f"    {line}" for line in lines))


def _literal(value: Any) -> str:
    """The only path among the arguments is that of the frozen concepts."""
    return "again.concepts" if isinstance(value, Path) else repr(value)


def readme(
    settings: Mapping[str, Any],
    files: list[str],
    omitted: list[str],
    labelled: list[Labels],
    entries: list[Entry],
) -> str:
    study, texts = settings["study"], "texts.jsonl" in files
    held = [name for name in _FILES if any(file.startswith(name) for file in files)]
    shared_threads = (study.get("threads") or 1) > 1
    text = _README.format(
        size=f"{counted(study['documents'], 'document')} and {counted(study['tokens'], 'word')}",
        holding="It holds the texts too."
        if texts
        else "It holds none of the texts, and no passage. You need your own copy of them.",
        version=settings["versions"]["wordtide"],
        sources="" if texts else " FOLDER_OR_FILES_OF_TEXTS",
        platform=study.get("platform") or settings["platform"],
        threads=", but not here: threads shared a model" if shared_threads else "",
        files="\n".join(f"| `{name}` | {_FILES[name]} |" for name in held),
    )
    if kept := [entry for entry in entries if entry.item and not entry.numbers]:
        text += "\n## The results\n\n" + "".join(_about_item(entry, texts) for entry in kept)
    if labelled:
        text += "\n## Labels\n\n" + "".join(map(_about_labels, labelled))
    left = "".join(f"- {' '.join(line.split())}\n" for line in omitted)
    return f"{text}\n## Left out\n\n{left}" if omitted else text


def _about_item(entry: Entry, texts: bool) -> str:
    assert entry.item
    quotes = entry.item.kind == "passage" and not texts
    line = f"`{entry.file}`: {'A passage' if quotes else entry.item.title}. {entry.item.note}"
    return f"- {' '.join(line.split())}\n"


def _about_labels(labels: Labels) -> str:
    line = f'"{labels.subject.name}": {counted(len(labels.uses), "labelled use")}.'
    agreed = agreement(labels)
    if agreed:
        line += f" {agreed} The column `differs` of its table of labels marks where they differ."
    return f"- {' '.join(line.split())}\n"
