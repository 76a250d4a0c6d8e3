"""What a bundle's script calls: it rebuilds the study, and compares each table with the first."""

import argparse
import importlib.metadata
import io
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from wordtide.corpus.editing.add_and_remove import SHAPING
from wordtide.output.table_files import as_file
from wordtide.publish.bundle import rebuilding
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import FileName, Message, flag
from wordtide.runtime.notes_and_progress import watching
from wordtide.runtime.wording import counted
from wordtide.sources import ReadOptions

QUOTED = ("left", "match", "right")  # the columns of a passage
_ROUNDING = 1e-6


class Repeat:
    """One run of a bundle's script. Its results go to `repeated/` in the bundle's folder."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._differences = folder, dict[str, str | None]()
        if not (folder / "settings.json").is_file():
            raise WordtideError(
                Message("There is no settings.json in ", FileName(folder), "."),
                advice="Unpack the whole bundle into one folder.",
            )
        self._settings = json.loads((folder / "settings.json").read_bytes())
        self.study, self.concepts = folder / "repeated" / "again.study", folder / "concepts.toml"
        self.entries = {name: value for name, value in self._settings["entries"].items() if value}

    @classmethod
    def run(
        cls,
        folder: Path,
        questions: Callable[["Repeat"], None],
        arguments: Sequence[str] | None = None,
    ) -> int:
        """Returns the exit status: 0 if every table is the same, 1 if not, and 2 for a mistake."""
        given = vars(_parser().parse_args(arguments))
        texts, partial, tag = given.pop("texts"), given.pop("partial"), given.pop("tag")
        reading = {name: value for name, value in given.items() if value}
        try:
            again = cls(folder)
            again._compare_versions()
            with watching():  # the verdict is not to drown in notes
                _say("Finding the documents.")
                settings = again._settings
                missing = rebuilding.rebuild(
                    folder, settings, again.study, texts, reading, partial, tag
                )
                _say("Repeating the study.")
                questions(again)
        except WordtideError as error:
            _say(f"Error: {error}")
            return 2
        return again._verdict(missing)

    def output(self, file: str) -> Path:
        path = self._folder / "repeated" / file
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def check(self, file: str, table: pl.DataFrame) -> None:
        """Write a table, and compare it with the bundle's, if that has one of this name."""
        content = as_file(table, "csv")
        self.output(file).write_bytes(content)
        if (first := self._folder / file).is_file():
            self._differences[file] = difference = _difference(first.read_bytes(), content)
            _say(f"{file}: {difference or 'the same'}")
        else:
            self._differences[file] = "not in the bundle"
            _say(f"{file}: not in the bundle")

    def _compare_versions(self) -> None:
        for name, then in self._settings["versions"].items():
            if name != "python" and (now := importlib.metadata.version(name)) != then:
                _say(f"The bundle was made with {name} {then}, and this is {now}.")

    def _verdict(self, missing: int) -> int:
        differing, tables = sum(map(bool, self._differences.values())), len(self._differences)
        if missing:
            _say(f"This was without {counted(missing, 'document')}.")
        if differing:
            _say(f"NOT THE SAME: {differing} of {counted(tables, 'table')}. See repeated/tables.")
        else:
            _say(f"The same: {tables} of {counted(tables, 'table')}.")
        return int(bool(differing or missing))


def _say(line: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"  # a table's name may be in any script
    print(line.encode(encoding, "replace").decode(encoding), flush=True)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description="Repeats a study, and compares its tables.")
    parser.add_argument("texts", nargs="*", help="folders, archives, tables or files")
    parser.add_argument("--partial", action="store_true", help="go on if documents are missing")
    group = parser.add_argument_group("options of wordtide add, beside those that were recorded")
    group.add_argument("--tag", help="the spaCy pipeline, if it is not installed under its name")
    for name in SHAPING:
        action = "store_true" if getattr(ReadOptions, name) is False else "store"
        group.add_argument(flag(name), action=action)
    return parser


def _difference(first: bytes, second: bytes) -> str | None:
    """How two CSV files differ, beyond rounding. Only the second may have passages."""
    old, new = (pl.read_csv(io.BytesIO(x), infer_schema=False) for x in (first, second))
    if lacking := [name for name in old.columns if name not in new.columns]:
        return f"lacks the columns {', '.join(lacking)}"
    if len(old) != len(new):
        return f"{counted(len(new), 'row')}, not {len(old):,}"
    wrong = {cells.name: _unequal(cells, new[cells.name]) for cells in old}
    if not (columns := [name for name, rows in wrong.items() if rows.any()]):
        return None
    rows = int(np.any([*wrong.values()], axis=0).sum())
    return f"differs in {rows:,} of {counted(len(old), 'row')}, in {', '.join(columns)}"


def _unequal(old: pl.Series, new: pl.Series) -> Any:
    a, b = (cells.cast(pl.Float64, strict=False).to_numpy() for cells in (old, new))
    fraction = old.str.contains(".", literal=True).fill_null(False).to_numpy()
    close = fraction & np.isclose(a, b, rtol=_ROUNDING, atol=1e-12)
    return old.ne_missing(new).to_numpy() & ~close
