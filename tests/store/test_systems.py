"""What Windows, macOS and sync clients do to files, imitated as their manuals describe it."""

import errno
import os
import shutil
import stat
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest
from corpora import MOVER, QUICK, planted

from wordtide import Study, StudyError
from wordtide.embed.word2vec import training
from wordtide.runtime import disk


@pytest.fixture
def copy(trained, tmp_path):
    return shutil.copytree(trained.path, tmp_path / "copy", ignore=shutil.ignore_patterns("cache"))


@pytest.fixture
def refusing(monkeypatch):
    """Makes methods of Path fail on the paths that a rule picks. Waiting takes no time."""
    monkeypatch.setattr(disk, "WINDOWS", True)
    monkeypatch.setattr(disk, "time", SimpleNamespace(sleep=lambda _: None))

    def refuse(method, rule, number=errno.EACCES):
        real = getattr(Path, method)

        def attempt(path, *more, **options):
            if rule(path, *more):
                raise OSError(number, os.strerror(number))
            return real(path, *more, **options)

        monkeypatch.setattr(Path, method, attempt)

    return refuse


def tables(study):
    return [x.rows() for x in (study.drift(), study.neighbors(MOVER), study.passages(MOVER))]


def test_a_scanner_that_opens_every_new_file_only_delays(trained, tmp_path, refusing):
    expected, tries = tables(trained), Counter()

    def held(path, how="r", *_):
        tries[path, how] += 1
        return tmp_path in path.parents and how != "x+b" and tries[path, how] % 4

    refusing("replace", held)
    refusing("open", held)
    study = Study.create(tmp_path / "scanned")
    study.add(planted(years=(1800, 1850, 1900)))
    study.slice(every=50)
    study.train(**QUICK, jobs=1)
    assert tables(study) == expected


def test_files_that_others_hold_open_stop_no_writer_and_go_later(copy, refusing, monkeypatch):
    held = [True]
    refusing("unlink", lambda *_: held)
    refusing("replace", lambda _, new: new.name.startswith("checkpoint") and new.exists())
    monkeypatch.setattr(training, "CHECKPOINT_TOKENS", 0)
    study, replaced = Study.open(copy), next(copy.glob("corpus/*text*"))
    study.remove("1800-0")
    study.train(**QUICK)
    assert (len(study.documents()), replaced.exists()) == (47, True)
    held.clear()
    study.slice(every=50)
    assert not replaced.exists()


def test_a_damaged_entry_that_cannot_be_replaced_is_made_elsewhere(copy, refusing):
    expected = tables(Study.open(copy))
    for path in copy.glob("cache/*"):
        path.write_bytes(b"?" + path.read_bytes())
    refusing("replace", lambda _, new: new.exists())
    assert tables(Study.open(copy)) == expected


def test_a_read_only_share_answers_though_it_claims_to_be_writable(trained, copy, refusing):
    refusing("mkdir", lambda path, *_: copy in path.parents)
    assert tables(Study.open(copy)) == tables(trained)
    assert not (copy / "cache").exists()


def test_a_manifest_that_stays_open_leaves_the_study_as_it_was(copy, refusing):
    refusing("replace", lambda _, new: new.name == "wordtide.json")
    with pytest.raises(StudyError, match="Could not write"):
        Study.open(copy).slice(every=100)
    assert len(Study.open(copy).slices()) == 3


@pytest.mark.parametrize("name", ["wordtide.json", "corpus/*-text*", "models/*-inputs*"])
@pytest.mark.parametrize("how", ["stub", errno.EINVAL, errno.EDEADLK])
def test_a_file_that_is_only_in_the_cloud_is_not_called_damaged(copy, refusing, name, how):
    away = list(copy.glob(name))
    refusing("open", lambda path, *_: path in away, how)
    for path in away * (how == "stub"):
        path.rename(path.with_name(f".{path.name}.icloud"))
    with pytest.raises(StudyError, match=r"(?s)Could not read.*on this device"):
        tables(Study.open(copy))


def test_a_text_that_is_only_in_icloud_is_reported(tmp_path):
    (texts := tmp_path / "texts/1900").mkdir(parents=True)
    (texts / "here.txt").write_text("a ship")
    (texts / ".away.txt.icloud").write_text("bplist00")
    (study := Study.create(tmp_path / "study")).add(texts.parent)
    ((kind, item, reason, _),) = study.problems().rows()
    assert (kind, item, "Download Now" in reason) == ("skipped", "1900/away.txt", True)


def test_a_folder_that_looks_empty_can_become_a_study(tmp_path):
    for name in (".DS_Store", "Desktop.ini", "Thumbs.db", "._x"):
        (tmp_path / name).write_text("x")
    Study.create(tmp_path).add([{"text": "a ship"}])
    assert len(Study.open(tmp_path).documents()) == 1


@pytest.mark.parametrize("name", ["wordtide 2", "wordtide-LAPTOP", "wordtide (conflicted copy)"])
def test_another_computers_manifest_keeps_its_files(copy, said, name):
    (copy / "wordtide-drift.json").write_text('[{"word": "ship"}]')
    theirs = shutil.copy(copy / "wordtide.json", copy / f"{name}.json")
    Study.open(copy).remove("1800-0")
    assert f'a second manifest, "{name}.json", as' in said.text
    theirs.replace(copy / "wordtide.json")
    assert Study.open(copy).text("1800-0")


@pytest.mark.parametrize(("tag", "followed"), [(0x9000001A, False), (0xA0000003, True)])
def test_a_junction_is_a_link_and_a_placeholder_is_not(copy, monkeypatch, tag, followed):
    status, resolve = SimpleNamespace(st_mode=stat.S_IFDIR, st_reparse_tag=tag), Path.resolve
    monkeypatch.setattr(Path, "lstat", lambda _: status)
    monkeypatch.setattr(
        Path, "resolve", lambda path: Path("/elsewhere") if copy in path.parents else resolve(path)
    )
    if followed:
        with pytest.raises(StudyError, match="leads outside"):
            Study.open(copy)
    else:
        assert len(Study.open(copy).documents()) == 48


def test_long_windows_paths_take_the_form_that_has_no_limit(monkeypatch):
    monkeypatch.setattr(disk, "WINDOWS", True)
    deep = "\\archive" * 25
    assert disk.without_length_limit(r"C:\texts") == r"C:\texts"
    assert (
        disk.without_length_limit(rf"C:{deep}")
        == disk.without_length_limit(rf"\\?\C:{deep}")
        == rf"\\?\C:{deep}"
    )
    assert disk.without_length_limit(rf"\\host\share{deep}") == rf"\\?\UNC\host\share{deep}"


def test_on_macos_the_drive_is_flushed_before_the_manifest_changes(copy, monkeypatch):
    study, seen = Study.open(copy), []
    study.slice(every=50)  # the lock's library is imported before the system's is replaced
    flush = SimpleNamespace(F_FULLFSYNC=51, fcntl=lambda *_: seen.append(len(study.slices())))
    monkeypatch.setattr(disk, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setitem(sys.modules, "fcntl", flush)

    def opening(path, *how, opens=os.open, **options):  # a Mac opens folders; Windows does not
        if Path(path).is_dir():
            return opens(copy.with_name("stand-in"), os.O_RDWR | os.O_CREAT)
        return opens(path, *how, **options)

    monkeypatch.setattr(os, "open", opening)
    study.slice(every=100)
    assert seen == [3, 2]
