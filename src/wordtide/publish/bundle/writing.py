"""Writing a bundle: settings, documents, frozen concepts, results, and the script behind them."""

import importlib.metadata
import io
import json
import os
import platform
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import polars as pl

from wordtide.argument_types import Concepts
from wordtide.concepts import toml_files
from wordtide.concepts.lexicon import ConceptOptions, Lexicon
from wordtide.corpus.columns.annotations import SET
from wordtide.corpus.columns.selection import column, parsed, public
from wordtide.corpus.corpus import PLACE, SCHEMA, Corpus, by_shard, stored_documents
from wordtide.corpus.shards import read_texts
from wordtide.embed.models import Models
from wordtide.output.table_files import as_file
from wordtide.publish.bundle import readme_and_script
from wordtide.publish.bundle.contents import Asked, Call
from wordtide.publish.bundle.repeat import QUOTED
from wordtide.questions import provenance
from wordtide.runtime.errors import StudyError, WordtideError, choice, writing_to
from wordtide.runtime.feedback import note, progress, warn, watching
from wordtide.runtime.wording import listing
from wordtide.store import replacing
from wordtide.store.migrations import MIGRATIONS

_LIBRARIES = ("wordtide", "numpy", "scipy", "numba", "polars", "altair", "vl-convert-python")
_PARTS = ("sources", "reading", "slicing", "training", "entries")
_PROSE_WORDS, _PROSE_CHARACTERS = 8, 500  # in a column's median cell, and in its longest


def write(
    study: Any, models: Models, path: str | os.PathLike[str], asked: Asked,
    concepts: Concepts | None, reach: ConceptOptions, texts: bool,
) -> None:  # fmt: skip
    """`study` is asked just what the script will ask of its copy."""
    choice(f"The ending of {Path(path).name}", Path(path).suffix.lower(), [".zip"])
    corpus, omitted = models.corpus, list[str]()
    wanted = concepts is not None or any(reach.values())
    lexicon = Lexicon(models, concepts or {}, reach) if wanted else None
    prose = [] if texts else _prose(corpus, asked)
    if prose:
        omitted.append(f"Columns that seem to hold text: {listing(prose, most=len(prose))}.")
    with (
        tempfile.TemporaryDirectory() as scratch,
        writing_to(path) as target,
        replacing(target) as file,
        zipfile.ZipFile(file, "w") as archive,
    ):
        files = {"settings.json": _json(settings := _settings(models))} | _documents(corpus, prose)
        calls = [Call("slices", "slices")] * bool(len(corpus.slices))
        if trains := _trains(models, asked, omitted):
            calls += asked.of_change(asked.pair, texts) if asked.pair else []
        if lexicon:
            frozen = Path(scratch, "concepts.toml")
            files |= {"concepts.toml": toml_files.frozen(lexicon).encode()}
            files |= {"concepts.csv": as_file(lexicon.table(), "csv")}
            frozen.write_bytes(files["concepts.toml"])
            calls += asked.of_concepts(frozen, len(lexicon.concepts))
        for name, content in files.items():
            archive.writestr(_entry(name), content)
        done = []
        for call, content in _answers(study, calls, texts, omitted):
            archive.writestr(_entry(call.file), content)
            done.append(call)
        if texts:
            _write_texts(corpus, archive)
        training = asdict(models.settings) if trains else None
        archive.writestr(_entry("repeat.py"), readme_and_script.script(done, training))
        readme = readme_and_script.readme(settings, archive.namelist(), omitted)
        archive.writestr(_entry("README.md"), readme)
        if not models.store.is_current():
            raise StudyError(f"{models.store.name} was changed meanwhile.\nBundle it again.")
    for line in omitted:
        warn(f"Left out of the bundle: {line}")
    tables = sum(not call.is_figure for call in done)
    holds = "the texts" if texts else "no text, but the documents' titles, authors and columns"
    note(f"The bundle holds {tables} tables, {len(done) - tables} figures and {holds}.")


def _entry(name: str) -> zipfile.ZipInfo:
    """It has no date, so the same study gives the same bytes."""
    entry = zipfile.ZipInfo(name)
    entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
    return entry


def _json(value: object) -> bytes:
    return json.dumps(value, indent=1, ensure_ascii=False).encode()


def _settings(models: Models) -> dict[str, Any]:
    info, manifest = provenance.info(models), models.store.manifest
    facts = {name: info.facts[name] for name in info["setting"] if name != "path"}
    versions = {name: importlib.metadata.version(name) for name in _LIBRARIES}
    return {part: manifest.get(part, {}) for part in _PARTS} | {
        "format": len(MIGRATIONS) + 1,  # an earlier one is migrated as it is read
        "study": facts,
        "versions": versions | {"python": platform.python_version()},
        "platform": f"{platform.system()} {platform.machine()}",
    }


def _prose(corpus: Corpus, asked: Asked) -> list[str]:
    """The user's columns that hold running text, such as abstracts, unless a result needs them."""
    documents, slicing = corpus.documents, corpus.slicing
    used = [slicing.by, asked.by, asked.measuring.get("unit"), asked.measuring.get("balance")]
    used += [parsed(condition).name for condition in (*slicing.where, *asked.where)]
    needed = {*SCHEMA, "slice"}
    for name in filter(None, used):
        with suppress(WordtideError):  # such as "auto"
            needed.add(column(documents, name))
    found = []
    for name in public(documents):
        cells = documents[name].cast(pl.String).drop_nulls()
        wordy = 2 * (cells.str.count_matches(r"\S+") >= _PROSE_WORDS).sum() > len(cells)
        long = (cells.str.len_chars() > _PROSE_CHARACTERS).any()
        if name not in needed and (long or (wordy and 2 * cells.n_unique() > len(cells))):
            found.append(name)
    return found


def _documents(corpus: Corpus, prose: list[str]) -> dict[str, bytes]:
    """For people, and as stored: with the months and the annotations, but no trace of a path."""
    shown = corpus.documents.select(*public(corpus.documents), "_digest").drop(prose)
    shown = shown.rename({"_digest": "checksum"} if "checksum" not in shown.columns else {})
    stored = stored_documents(corpus.store).with_columns(_origin=pl.lit(None, pl.String))
    stored = stored.drop(*PLACE, *prose, *(SET + name for name in prose), strict=False)
    stored.write_parquet(buffer := io.BytesIO())
    return {"documents.csv": as_file(shown, "csv"), "documents.parquet": buffer.getvalue()}


def _trains(models: Models, asked: Asked, omitted: list[str]) -> bool:
    """Whether change is among the results. The script trains every model, so all must be here."""
    if not asked.pair:
        return False
    labels = [None] * models.settings.pooled + models.corpus.usable_slices
    missing = [label for label in labels if not models.has(label) and models.can_learn(label)]
    if missing and asked.words:
        models.get(missing[0])  # says what to train
    if missing:
        omitted.append(
            f"The ranking of change, since {models.plan(missing[0]).name} is not trained."
        )
    return not missing and any(map(models.has, labels))


def _answers(
    study: Any, calls: list[Call], texts: bool, omitted: list[str]
) -> Iterator[tuple[Call, bytes]]:
    """A question that these texts cannot answer is left out, with its reason."""
    from wordtide import charts

    failed: dict[str, list[str]] = {}
    with progress("Making tables and figures", len(calls)) as advance:
        for call in calls:
            try:
                with watching():  # their notes belong to their own commands
                    answer = call.ask(study)
                    if call.is_figure:
                        content = charts.render(answer, "svg")
                    else:
                        content = as_file(answer.drop(() if texts else QUOTED, strict=False), "csv")
                yield call, content
            except StudyError:
                raise
            except WordtideError as error:
                failed.setdefault(str(error).partition("\n")[0], []).append(call.file)
            advance(1)
    omitted += [f"{', '.join(files)}: {reason}" for reason, files in failed.items()]


def _write_texts(corpus: Corpus, archive: zipfile.ZipFile) -> None:
    with archive.open(_entry("texts.jsonl"), "w", force_zip64=True) as file:
        for some in by_shard(corpus.documents):
            rows = some.select("id", text=pl.Series(read_texts(corpus.store, some)))
            file.write(rows.write_ndjson().encode())
