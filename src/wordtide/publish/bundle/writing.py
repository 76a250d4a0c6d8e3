"""Writing a bundle: settings, documents, frozen concepts, results, and the script behind them."""

import importlib.metadata
import io
import json
import platform
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from wordtide.argument_types import PathLike
from wordtide.concepts import toml_files
from wordtide.corpus.columns.annotations import SET
from wordtide.corpus.columns.selection import column, conditions, names, parsed, public
from wordtide.corpus.copies.setting import setting_of
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.labels.reading import Labels, files_of
from wordtide.corpus.shards import read_contents
from wordtide.corpus.stored_documents import PLACE, SCHEMA, stored_documents
from wordtide.corpus.tokens import by_shard
from wordtide.embed.models import Models
from wordtide.output.table_files import as_file
from wordtide.private_columns import ANNOTATION, DIGEST, ORIGIN
from wordtide.publish.bundle import contents, kept, labels, readme_and_script
from wordtide.publish.bundle.contents import Entry
from wordtide.publish.bundle.repeat import QUOTED
from wordtide.questions import provenance
from wordtide.questions.declaring import Options
from wordtide.questions.kept.items import required_items
from wordtide.questions.publishing_options import Article, refuse_beside_kept
from wordtide.questions.shared_options import Expanding, FindingHits
from wordtide.questions.study_contents import Slices
from wordtide.runtime.errors import StudyError, WordtideError, choice
from wordtide.runtime.messages import Message, in_plain_words
from wordtide.runtime.notes_and_progress import note, progress, warn, watching
from wordtide.runtime.output_files import writing_to
from wordtide.runtime.wording import listing
from wordtide.senses.precision import labelled_concepts
from wordtide.store.migrations import MIGRATIONS

_LIBRARIES = ("wordtide", "numpy", "scipy", "numba", "polars", "altair", "vl-convert-python")
_PARTS = ("sources", "reading", "slicing", "training", "entries", "cleaning")
_NAME_COLUMNS = ("by", "color", "unit", "balance")
_PROSE_WORDS, _PROSE_CHARACTERS = 8, 500  # in a column's median cell, and in its longest


@dataclass(frozen=True)
class _Plan:
    """The results that a bundle is to hold, and what they rest on."""

    entries: list[Entry]
    labelled: list[Labels]
    trains: bool
    files: dict[str, bytes] = field(default_factory=dict)


def write_bundle(models: Models, path: PathLike, article: Article) -> None:
    """The study is asked just what the script will ask of its copy."""
    choice(f"The ending of {Path(path).name}", Path(path).suffix.lower(), [".zip"])
    with tempfile.TemporaryDirectory() as scratch:
        omitted: list[str] = []
        if article.kept:
            refuse_beside_kept(article, "texts")
            plan = _plan_of_kept(models, article.texts, omitted)
        else:
            article = contents.checked(models.corpus, article)
            plan = _plan_of_article(models, article, Path(scratch, "concepts.toml"), omitted)
        _write(models, path, article, plan, omitted)


def _plan_of_article(models: Models, article: Article, frozen: Path, omitted: list[str]) -> _Plan:
    lexicon, files = None, {}
    if article.concepts is not None or article.related(Expanding).given():
        lexicon = article.related(FindingHits).lexicon_of(models, article.concepts or {})
    labelled = labels.needed(models.corpus, article, lexicon)
    # The questions get the concepts frozen, so they need no settings.
    article = replace(article, concepts=None, **asdict(Expanding()))
    trains = _trains(models, article, omitted)
    entries = list(contents.about_change(article)) if trains else []
    if lexicon:
        files["concepts.toml"] = toml_files.frozen(lexicon).encode()
        files["concepts.csv"] = as_file(lexicon.table(), "csv")
        frozen.write_bytes(files["concepts.toml"])
        entries += contents.about_concepts(replace(article, concepts=frozen))
    entries += labels.entries(labelled, article, frozen)
    return _Plan(entries, labelled, trains or bool(labelled and models.has(None)), files)


def _plan_of_kept(models: Models, texts: bool, omitted: list[str]) -> _Plan:
    entries = list(kept.entries(models.corpus, required_items(models.store), texts, omitted))
    files, labelled = {}, labels.needed(models.corpus, Article(), None)
    for entry in entries:
        given = entry.question.given()
        if "concepts" in given and not entry.numbers:
            # The entry's own answer will say what is wrong.
            with watching(), suppress(WordtideError):
                lexicon = entry.question.related(FindingHits).lexicon_of(models, given["concepts"])
                files[f"concepts/{entry.name}.toml"] = toml_files.frozen(lexicon).encode()
                labelled += labelled_concepts(lexicon)
    each_once = {(one.subject.kind, one.subject.name): one for one in labelled}
    return _Plan(entries, [*each_once.values()], bool(models.store.manifest["training"]), files)


def _write(
    models: Models, path: PathLike, article: Article, plan: _Plan, omitted: list[str]
) -> None:
    corpus, settings = models.corpus, _settings(models)
    entries = [Entry("slices", Slices()), *plan.entries] if len(corpus.slices) else plan.entries
    asked = [article, *(entry.question for entry in entries)]
    prose = [] if article.texts else _prose(corpus, asked)
    if prose:
        omitted.append(f"Columns that seem to hold text: {listing(prose, most=len(prose))}.")
    files = {"settings.json": _json(settings)} | _documents(corpus, prose) | plan.files
    for one in plan.labelled:
        files |= files_of(one, with_text=article.texts)
    withheld = [] if article.texts else [*QUOTED, *prose]
    with writing_to(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, content in files.items():
            archive.writestr(_member(name), content)
        done = []
        for entry, content in _answers(models, entries, withheld, omitted):
            archive.writestr(_member(entry.file), content)
            done.append(entry)
        if article.texts:
            _write_texts(corpus, archive)
        training = asdict(models.settings) if plan.trains else None
        archive.writestr(_member("repeat.py"), readme_and_script.script(done, training))
        held = archive.namelist()
        readme = readme_and_script.readme(settings, held, omitted, plan.labelled, done)
        archive.writestr(_member("README.md"), readme)
        if not models.store.is_current():
            cause = Message(models.store.name, " was changed meanwhile.")
            raise StudyError(cause, advice="Bundle it again.")
    for line in omitted:
        warn(f"Left out of the bundle: {line}")
    tables = sum(not entry.is_figure for entry in done)
    holds = (
        "the texts" if article.texts else "no text, but the documents' titles, authors and columns"
    )
    note(f"The bundle holds {tables} tables, {len(done) - tables} figures and {holds}.")


def _member(name: str) -> zipfile.ZipInfo:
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
        "copies": setting_of(models.store),
        "study": facts,
        "versions": versions | {"python": platform.python_version()},
        "platform": f"{platform.system()} {platform.machine()}",
    }


def _prose(corpus: Corpus, asked: list[Options]) -> list[str]:
    """The user's columns that hold running text, such as abstracts, unless a result needs them."""
    documents, slicing = corpus.documents, corpus.slicing
    used, filters = [slicing.by], list(slicing.where)
    for given in (options.given() for options in asked):
        used += [x for option in _NAME_COLUMNS for x in names(given.get(option))]
        filters += conditions(given.get("where"))
    used += [parsed(condition).name for condition in filters]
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
    shown = corpus.documents.select(*public(corpus.documents), DIGEST).drop(prose)
    shown = shown.rename({DIGEST: "checksum"} if "checksum" not in shown.columns else {})
    stored = stored_documents(corpus.store).with_columns(pl.lit(None, pl.String).alias(ORIGIN))
    stored = stored.drop(*PLACE, *prose, *(SET + name for name in prose), strict=False)
    stored.write_parquet(buffer := io.BytesIO())
    return {"documents.csv": as_file(shown, "csv"), "documents.parquet": buffer.getvalue()}


def _trains(models: Models, article: Article, omitted: list[str]) -> bool:
    """Whether change is among the results. The script trains every model, so all must be here."""
    if not article.has_two_slices:
        return False
    labels: list[str | None] = [None] if models.settings.pooled else []
    labels += models.corpus.usable_slices
    missing = [label for label in labels if not models.has(label) and models.can_learn(label)]
    if missing and article.words:
        models.get(missing[0])  # says what to train
    if missing:
        omitted.append(
            f"The ranking of change, since {models.plan(missing[0]).name} is not trained."
        )
    return not missing and any(map(models.has, labels))


def _answers(
    models: Models, entries: list[Entry], withheld: list[str], omitted: list[str]
) -> Iterator[tuple[Entry, bytes]]:
    """A question that these texts cannot answer is left out, with its reason."""
    failed: dict[str, list[str]] = {}
    with progress("Making tables and figures", len(entries)) as advance:
        for entry in entries:
            try:
                yield entry, _content(models, entry, withheld)
            except StudyError:
                raise
            except WordtideError as error:
                failed.setdefault(error.cause.worded(in_plain_words), []).append(entry.file)
            advance(1)
    omitted += [f"{', '.join(files)}: {reason}" for reason, files in failed.items()]


def _content(models: Models, entry: Entry, withheld: list[str]) -> bytes:
    from wordtide import charts
    from wordtide.questions.drawing import table_of

    with watching():  # their notes belong to their own commands
        answer = entry.question.ask(models)
        if entry.is_figure:
            return charts.render(answer, "svg")
    table = table_of(answer) if entry.numbers else answer
    if entry.item:
        if entry.item.differs(table):
            warn(entry.item.warning_of_change)
        table = entry.item.seen(table)
    return as_file(table.drop(withheld, strict=False), "csv")


def _write_texts(corpus: Corpus, archive: zipfile.ZipFile) -> None:
    with archive.open(_member("texts.jsonl"), "w", force_zip64=True) as file:
        for some in by_shard(corpus.documents):
            rows = some.select("id").hstack(read_contents(corpus.store, some))
            if not rows[ANNOTATION].count():
                rows = rows.drop(ANNOTATION)
            file.write(rows.write_ndjson().encode())
