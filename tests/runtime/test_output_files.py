"""A user's file is replaced whole or not at all, and a kill leaves nothing behind for long."""

import errno
import json
import os
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from wordtide import WordtideError
from wordtide.runtime.output_files import writing_to

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs limits, links and pipes")

# Writes every kind of output twice. The second time, no file may grow beyond 1,000 bytes.
ON_A_FULL_DISK = """
import json, resource, sys
import polars as pl
import wordtide
from wordtide.charts import vega
from wordtide.web import write_report

vega.to_svg = lambda spec: '<svg width="300">' + " " * 2000 + "</svg>"
study = wordtide.Study.open(sys.argv[1])
table = study.drift()
short = pl.DataFrame({"word": ["a"]})  # its rows fit, so the workbook fails only as it is closed
writers = {
    "a.csv": lambda path: study.save_table(table, path),
    "a.json": lambda path: study.save_table(table, path),
    "a.xlsx": lambda path: study.save_table(table, path),
    "short.xlsx": lambda path: study.save_table(short, path),
    "a.svg": lambda path: study.plot.save(study.plot.neighbors("engine"), path),
    "a.html": lambda path: write_report(study, path, top=1),
    "a.zip": study.bundle,
    "a.txt": study.export,
    "a.bin": study.export,
}
for name, write in writers.items():
    write(name)
    with open(name, "w") as file:
        file.write("mine")
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
errors = dict.fromkeys(writers, "")
for name, write in writers.items():
    try:
        write(name)
    except wordtide.WordtideError as error:
        errors[name] = str(error)
print(json.dumps(errors))
"""
WRITER = """
import os, sys
from wordtide.runtime.output_files import writing_to

with writing_to(sys.argv[1]) as file:
    file.write_text("theirs")
    print(end="!", file=sys.stderr, flush=True)
    sys.stdin.read()
"""


def write(path, text="new"):
    with writing_to(path) as file:
        assert file.name == path.name
        file.write_text(text)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_full_disk_leaves_every_kind_of_output_as_it_was(trained, tmp_path):
    run = [sys.executable, "-c", ON_A_FULL_DISK, trained.path]
    done = subprocess.run(run, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    errors = json.loads(done.stdout)
    assert names(tmp_path) == sorted(errors)
    for name, error in errors.items():
        assert "File too large" in error, name
        assert "Free some space" in error, name
        assert (tmp_path / name).read_text() == "mine"


def test_a_link_stays_a_link_and_its_file_keeps_its_permissions(tmp_path):
    real, link = tmp_path / "real.txt", tmp_path / "link.csv"
    link.symlink_to(real.name)
    write(link, "first")
    real.chmod(0o640)
    write(link)
    assert link.is_symlink()
    assert real.read_text() == "new"
    assert stat.S_IMODE(real.stat().st_mode) == 0o640


def test_a_new_file_has_the_usual_permissions(tmp_path):
    write(tmp_path / "ours")
    (tmp_path / "usual").touch()
    assert (tmp_path / "ours").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_a_read_only_file_is_not_replaced(tmp_path, monkeypatch):
    def open_as_a_user(path, flags, *mode):
        if flags & os.O_WRONLY and not Path(path).stat().st_mode & 0o200:
            raise PermissionError(errno.EACCES, "Permission denied")
        return os_open(path, flags, *mode)

    file, os_open = tmp_path / "a.csv", os.open
    file.touch(0o444)
    if os.access(file, os.W_OK):  # root may write to any file
        monkeypatch.setattr(os, "open", open_as_a_user)
    with pytest.raises(WordtideError, match="Permission denied"):
        write(file)


def test_a_folder_is_not_replaced(tmp_path):
    with pytest.raises(WordtideError, match="Is a directory"):
        write(tmp_path)


def test_a_named_pipe_gets_the_output(trained, tmp_path):
    trained.export(tmp_path / "file")
    os.mkfifo(tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(trained.export, tmp_path / "pipe")
        assert (tmp_path / "pipe").read_bytes() == (tmp_path / "file").read_bytes()
        writing.result()
    assert (tmp_path / "pipe").is_fifo()


def test_standard_output_may_be_a_pipe_or_an_open_file(tmp_path):
    run = [sys.executable, "-c", WRITER, "/dev/stdout"]
    assert subprocess.run(run, input=b"", capture_output=True).stdout == b"theirs"
    with (tmp_path / "redirected").open("w+b") as file:
        subprocess.run(run, input=b"", stdout=file, check=True)
        assert file.read() == b"theirs"


def test_a_draft_is_deleted_once_its_writer_is_dead_and_no_sooner(tmp_path):
    write(tmp_path / "a.csv", "mine")
    run = [sys.executable, "-c", WRITER, tmp_path / "a.csv"]
    with subprocess.Popen(run, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as writer:
        assert writer.stderr.read(1) == b"!"
        write(tmp_path / "b.csv")
        assert len(names(tmp_path)) == 3
        writer.kill()
    write(tmp_path / "b.csv")
    assert names(tmp_path) == ["a.csv", "b.csv"]
    assert (tmp_path / "a.csv").read_text() == "mine"


@pytest.mark.parametrize("inside", [".", "cache"])
def test_another_computers_unfinished_file_is_kept_for_a_day(study_of, inside):
    study = study_of(["a ship"])
    folder = study.path / inside
    folder.mkdir(exist_ok=True)
    recent, old, users = (folder / f".wordtide-{end}" for end in ("a" * 32, "b" * 32, "notes"))
    for path in (recent, old, users):
        path.touch()
    long_ago = time.time() - 25 * 60 * 60
    for path in (old, users):
        os.utime(path, (long_ago, long_ago))
    study.add([{"id": "late", "text": "a boat"}])
    assert [path.exists() for path in (recent, old, users)] == [True, False, True]
