import gzip
import os

import pytest
from xopen import zstd

from wordtide.runtime.errors import NotFoundError, WordtideError
from wordtide.sources import ProblemLog, ReadOptions, read
from wordtide.sources.archives import limits

TEXTS = {"a/x.txt": "first", "b/é.txt": "second", "z.txt": "third"}


def test_archives_read_as_the_folder_does(load, write, zipped, tarred):
    sources = [write("f", TEXTS), write("f.zip", zipped(TEXTS)), write("f.tar", tarred(TEXTS))]
    sources += [write(f"f.tar.{c}", tarred(TEXTS, c)) for c in ("gz", "bz2", "xz")]
    sources += [write("f.tgz", tarred(TEXTS, "gz")), write("unzipped.tar.gz", tarred(TEXTS))]
    sources += [write("f.tar.zst", zstd.compress(tarred(TEXTS)))]
    for source in sources:
        assert load(source).by_id("text") == TEXTS


def test_archives_nest(load, write, zipped, tarred):
    inner = tarred({"a.txt.gz": gzip.compress(b"one"), "b.zip": zipped({"c.txt": "two"})})
    loaded = load(write("feed.tar.zip", zipped({"feed.tar": inner})))
    assert loaded.by_id("text") == {"feed.tar/a.txt.gz": "one", "feed.tar/b.zip/c.txt": "two"}


def test_what_is_no_document_is_accounted_for(load, write):
    litter = [".DS_Store", "._a.txt", "__MACOSX/a.txt", "README.md", "old/wordtide.json"]
    litter += ["$RECYCLE.BIN/S-1/$R1.txt", "System Volume Information/a.txt", "Desktop.ini"]
    files = dict.fromkeys(litter, "x") | {"a.txt": "kept", "Mr. Gray": "kept", "blank.txt": " \n"}
    files |= {"photo.jpg": "x", "broken.zip": "x", "binary.txt": bytes(range(32)) * 99}
    loaded = load(write("f", files))
    assert loaded["id"] == ["Mr. Gray", "a.txt"]
    assert set(loaded.noted("not a document")) == {name.split("/")[0] for name in litter}
    assert set(loaded.noted("skipped")) == {"photo.jpg", "broken.zip", "binary.txt"}
    assert set(loaded.noted("empty")) == {"blank.txt"}


def test_links_are_followed_once_and_pipes_never(load, write):
    folder = write("f", {"real/a.txt": "words"})
    (folder / "real/loop").symlink_to(folder)
    (folder / "alias").symlink_to(folder / "real")
    (folder / "self.txt").symlink_to(folder / "self.txt")
    (folder / "outside").symlink_to(write("g", {"b.txt": "more"}))
    pipes = {"pipe.txt"} if hasattr(os, "mkfifo") else set()  # Windows has none in folders
    for name in pipes:
        os.mkfifo(folder / name)
    loaded = load(folder)
    assert loaded["id"] == ["real/a.txt", "outside/b.txt"]
    assert set(loaded.noted("skipped")) == {"real/loop", "alias", "self.txt"} | pipes


def test_a_path_that_leaves_its_archive_is_refused(load, write, zipped, tarred):
    files = {"../out.txt": "no", "in.txt": "yes"}
    for source in write("a.zip", zipped(files)), write("a.tar", tarred(files)):
        loaded = load(source)
        assert loaded["id"] == ["in.txt"]
        assert "out of the archive" in loaded.noted("skipped")["../out.txt"]


def test_every_path_is_checked_before_any_is_read(write):
    folder = write("letters", TEXTS)
    with pytest.raises(NotFoundError, match='Did you mean "letters"'):
        read([folder, str(folder.with_name("leters"))], ReadOptions(), ProblemLog())


def test_a_source_that_cannot_be_read_is_an_error(load, write, tarred):
    for name, content, cause in [
        ("a.zip", "not a zip", "damaged"),
        ("a.tar.gz", tarred(TEXTS, "gz")[:90], "damaged"),
        ("a.doc", "x", r"does not read \.doc.*\.docx"),
        ("a.txt", b"caf\x81\x8d\x90", "--encoding"),
        ("study", {"wordtide.json": "{}"}, "is a wordtide study"),
    ]:
        with pytest.raises(WordtideError, match=f"(?s){name}.*{cause}"):
            load(write(name, content))


def test_bombs_are_refused(load, write, zipped, tarred, monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_ALLOWANCE", 10_000)
    files = {f"{n}.txt": "a" * 1_000_000 for n in range(3)}
    bombs = {"a.zip": zipped(files), "a.tar.bz2": tarred(files, "bz2")}
    bombs |= {"b.zip": zipped({"a.zip": zipped(files)}), "a.txt.gz": gzip.compress(b"a" * 10**6)}
    for name, bomb in bombs.items():
        with pytest.raises(WordtideError, match="archive bomb"):
            load(write(name, bomb))
    loaded = load(write("f", bombs | {"z.txt": "fine"}))
    assert loaded["id"] == ["z.txt"]
    assert set(bombs) <= set(loaded.noted("skipped"))


def test_limits_on_nesting_and_size(load, write, zipped, monkeypatch):
    archive = zipped({"a.txt": "deep"})
    for _ in range(limits.NESTING):
        archive = zipped({"a.zip": archive})
    monkeypatch.setattr(limits, "DOCUMENT", 1000)
    reasons = load(write("f", {"a.zip": archive, "big.txt": "a" * 1001})).noted("skipped")
    assert "nest deeper" in reasons["a.zip/a.zip/a.zip/a.zip"]
    assert "for one document" in reasons["big.txt"]
