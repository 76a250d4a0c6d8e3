"""A study survives kills, full disks and other writers, and says so when it is damaged."""

import errno
import json
import os
import shutil
import stat
import subprocess
import sys
import time

import polars as pl
import pytest
from corpora import MOVER, QUICK, planted

import wordtide
from wordtide import Study, StudyError


@pytest.fixture
def copy(trained, tmp_path):
    return shutil.copytree(trained.path, tmp_path / "copy", ignore=shutil.ignore_patterns("cache"))


def tables(path):
    study = Study.open(path)
    return [study.documents(), study.drift(), study.neighbors(MOVER), study.passages(MOVER)]


def assert_same(first, second):
    assert all(a.equals(b) for a, b in zip(first, second, strict=True))


def test_a_run_killed_again_and_again_ends_as_an_unbroken_one(tmp_path, command):
    pl.DataFrame(planted()).write_csv(tmp_path / "texts.csv")
    line = "run texts.csv --dim 24 -o"
    assert command(f"{line} whole").code == 0
    run = [sys.executable, "-m", "wordtide", *line.split(), "broken"]
    for sign in ["*", "corpus/*", "corpus/*-documents*", "cache/*", "models/*", "cache/folds*"]:
        with subprocess.Popen(run, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None and not any((tmp_path / "broken").glob(sign)):
                time.sleep(0.002)
            process.kill()
        assert process.returncode != 0
        if (tmp_path / "broken/wordtide.json").exists():
            Study.open(tmp_path / "broken").info()
    assert command(f"{line} broken").code == 0
    assert_same(tables(tmp_path / "broken"), tables(tmp_path / "whole"))


def test_a_disk_that_fills_at_any_write_loses_nothing(tmp_path, monkeypatch):
    rows, fsync, room = planted(authors=8, sentences=60), os.fsync, [0]

    def filling(descriptor):
        if stat.S_ISREG(os.fstat(descriptor).st_mode):
            room[0] -= 1
            if room[0] == 0:
                raise OSError(errno.ENOSPC, "No space left on device")
        fsync(descriptor)

    def build(study):
        study.add(rows)
        study.slice(every=100)
        study.train(**QUICK, jobs=1)

    monkeypatch.setattr(os, "fsync", filling)
    build(Study.create(tmp_path / "whole"))
    writes, expected = -room[0] - 1, tables(tmp_path / "whole")
    for failing in range(1, writes + 1, 2):
        study, room[0] = Study.create(tmp_path / str(failing)), failing
        with pytest.raises(StudyError, match="No space left"):
            build(study)
        build(Study.open(study.path))
        assert_same(tables(study.path), expected)


def test_a_second_writer_is_told_while_readers_go_on(copy):
    def rows():
        with pytest.raises(StudyError, match="Another wordtide is writing"):
            Study.open(copy).slice(every=10)
        assert Study.open(copy).drift()["word"][0] == MOVER
        yield {"id": "late", "text": "a ship"}

    Study.open(copy).add(rows())
    assert Study.open(copy).text("late") == "a ship"


def test_a_folder_that_is_no_study_is_never_overwritten(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(StudyError, match="not a wordtide study"):
        Study.create(tmp_path, exist_ok=True)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


@pytest.mark.parametrize(
    "name",
    ["wordtide.json", "corpus/*tokens*", "corpus/*documents*", "corpus/*vocab*", "models/*inputs*"],
)
def test_a_file_cut_short_is_named(copy, name):
    for path in copy.glob(name):
        path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(StudyError, match="is damaged"):
        tables(copy)


def test_training_mends_a_lost_model_and_a_damaged_cache_is_rebuilt(copy):
    expected = tables(copy)
    next(copy.glob("models/*inputs*")).unlink()
    for path in copy.glob("cache/*"):
        path.write_bytes(path.read_bytes()[:60])
    Study.open(copy).train(**QUICK)
    assert_same(tables(copy), expected)


def test_a_newer_format_asks_for_an_upgrade(copy):
    (copy / "wordtide.json").write_text('{"format": 99}')
    with pytest.raises(StudyError, match="Upgrade wordtide"):
        Study.open(copy)


def test_nothing_outside_the_study_is_read(copy, tmp_path):
    inside = next(copy.glob("corpus/*documents*"))
    inside.symlink_to(inside.rename(tmp_path / "outside.parquet"))
    with pytest.raises(StudyError, match="leads outside"):
        Study.open(copy)
    manifest = json.loads((copy / "wordtide.json").read_text())
    del manifest["checksum"]
    manifest["files"]["../outside.parquet"] = manifest["files"].pop(f"corpus/{inside.name}")
    (copy / "wordtide.json").write_text(json.dumps(manifest))
    with pytest.raises(wordtide.WordtideError, match="leads outside"):
        Study.open(copy)


def test_the_users_own_files_in_a_study_are_left_alone(copy):
    theirs = [copy / "corpus/letter.txt", copy / "models/glove-100.npy"]
    for path in theirs:
        path.write_text("mine")
    Study.open(copy).slice(every=100)
    assert [path.read_text() for path in theirs] == ["mine", "mine"]


def test_figures_follow_a_change_made_elsewhere(copy):
    plot = Study.open(copy).plot
    other = Study.open(copy)
    other.slice(by="kind")
    other.train(**QUICK)
    assert set(plot.table(plot.neighbors(MOVER))["slice"]) == {"a", "b"}
