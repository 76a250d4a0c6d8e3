"""A study that format 1 stored, with the answers that it gave then. It is never made again."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from corpora import MOVER
from polars.testing import assert_frame_equal

from wordtide import Study, StudyError
from wordtide.embed.word2vec import settings
from wordtide.store.migrations import MIGRATIONS, Migration


@pytest.fixture
def old(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format1.zip"), tmp_path)
    return Study.open(tmp_path / "first.study")


def test_it_gives_the_answers_that_it_gave(old, tmp_path):
    ids = old.documents()["id"]
    answers = {
        "documents": old.documents(),
        "problems": old.problems(),
        "slices": old.slices(),
        "words": old.words(),
        "texts": pl.DataFrame({"id": ids, "text": [old.text(id_) for id_ in ids]}),
        "neighbors": old.neighbors(MOVER, k=5),
        "passages": old.passages("straße führt"),
        "cfidf": old.cfidf({"sea": "ship"}, threshold=0.5),
    }
    for name, table in answers.items():
        then = pl.read_parquet(tmp_path / f"answers/{name}.parquet")
        assert len(then)
        assert_frame_equal(table.select(then.columns), then)
    assert old.drift()["word"][0] == MOVER


def test_it_keeps_its_provenance(old, tmp_path):
    then = dict(pl.read_parquet(tmp_path / "answers/info.parquet").iter_rows())
    now = dict(old.info().iter_rows())
    assert all(now[name] == then[name] for name in ("dim", "epochs", "seed", "trained"))


def test_the_models_of_its_earlier_slicing_are_found(old):
    old.slice(by="kind", where="kind!=c")
    assert old.neighbors(MOVER)["slice"].unique().sort().to_list() == ["a", "b"]


def test_it_can_be_added_to(old, said, monkeypatch):
    # Its models outlast a later schedule.
    monkeypatch.setattr(settings, "_LARGE", settings._LARGE | {2: 1, 3: 1})
    old.add([{"id": "later", "year": 1901, "text": "The ship left the harbour."}])
    old.train(dim=24, window=5)
    assert "1 already trained" in said.text
    assert old.drift()["word"][0] == MOVER


def test_its_later_documents_and_queries_keep_its_rules_for_tokens(old):
    old.add([{"id": "later", "year": 1901, "text": "Il colore dell'acqua"}])
    assert manifest_of(old)["format"] == 3
    assert "dell'acqua" in old.words()["word"]
    assert old.passages("dell'acqua")["match"].to_list() == ["dell'acqua"]


def test_months_are_recovered_from_its_columns_and_paths():
    rows = [
        ("a", "1", "metadata", 2020, {"date": "15 March 2020"}, 20200315),
        ("a", "2", "metadata", 2021, {"date": "01/02/2021"}, None),
        ("b", "1", "metadata", 2020, {"sent": "2020-04-01", "seen": "2020-09-09"}, 20200401),
        ("b", "2", "metadata", 2019, {"sent": "2019", "seen": "2020-09-09"}, None),
        ("c", "2020-05/a.txt", "path", 2020, {}, 20200500),
    ]
    names = ("_origin", "_own_id", "date_source", "year")
    stored = [dict(zip(names, row, strict=False)) | row[4] | {"source": "x"} for row in rows]
    migrated = MIGRATIONS[0].documents(pl.DataFrame(stored))
    assert migrated["_when"].to_list() == [row[5] for row in rows]


KILLED = """
import os, signal, sys, wordtide
renames, rename = iter(range(int(sys.argv[2]))), os.replace

def dying(*names):
    if next(renames, None) is None:
        os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
    rename(*names)

os.replace = dying
wordtide.Study.open(sys.argv[1]).slice()
"""


@pytest.mark.parametrize(("renames", "found"), [(0, 1), (1, 1), (2, 3)])
def test_a_kill_during_its_migration_loses_nothing(old, renames, found):
    documents, near = old.documents(), old.neighbors(MOVER)
    command = [sys.executable, "-c", KILLED, old.path, str(renames)]
    killed = subprocess.run(command, capture_output=True, check=False)
    assert killed.returncode
    assert not killed.stderr
    assert manifest_of(old)["format"] == found
    for _ in range(2):  # as the kill left it, and after the same command again
        study = Study.open(old.path)
        assert_frame_equal(study.documents(), documents)
        assert_frame_equal(study.neighbors(MOVER), near)
        study.slice()
    assert manifest_of(old)["format"] == 3


@pytest.fixture
def later_format():
    """One format more than there is, whose documents have a new column."""
    step = Migration(
        lambda manifest: manifest | {"added": manifest.get("added", 0) + 1},
        lambda documents: documents.insert_column(1, pl.lit("A").alias("shelf")),
    )
    MIGRATIONS.append(step)
    yield len(MIGRATIONS) + 1
    MIGRATIONS.pop()


def manifest_of(study):
    return json.loads((study.path / "wordtide.json").read_bytes())


def test_a_reader_migrates_in_memory_and_a_writer_once(later_format, old):
    before, documents = manifest_of(old), old.documents()
    assert set(documents["shelf"]) == {"A"}
    assert old.drift()["word"][0] == MOVER
    assert manifest_of(old) == before
    for _ in range(2):
        old.slice()
        assert (manifest_of(old)["format"], manifest_of(old)["added"]) == (later_format, 1)
        assert_frame_equal(Study.open(old.path).documents(), documents)


def test_a_failure_at_any_write_of_a_migration_loses_nothing(later_format, old, monkeypatch):
    documents, rename = old.documents(), Path.replace
    for fatal in ("documents.parquet", "wordtide.json"):

        def failing(source, target, fatal=fatal):
            if target.name.endswith(fatal):
                raise OSError("the disk is gone")
            return rename(source, target)

        monkeypatch.setattr(Path, "replace", failing)
        with pytest.raises(StudyError, match="the disk is gone"):
            old.slice()
        assert manifest_of(old)["format"] == 1
        assert_frame_equal(Study.open(old.path).documents(), documents)
