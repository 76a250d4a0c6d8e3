"""The shells and file names of Windows and macOS, imitated so that every system tests them."""

import errno
import io
import os
import sys
import unicodedata
import zipfile
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace
from urllib.parse import unquote

import click.core
import pytest
from fastapi.testclient import TestClient

from wordtide import Study, WordtideError
from wordtide.cli import main
from wordtide.publish.bundle.contents import about_change
from wordtide.questions.publishing_options import Article
from wordtide.runtime.messages import as_typed
from wordtide.web.server import create_app

HERE = "http://127.0.0.1:8765"


@pytest.fixture
def windows(monkeypatch):
    for module in (
        "runtime.errors",
        "runtime.output_files",
        "runtime.messages",
        "cli.screen",
        "questions.notation.command_line",
    ):
        monkeypatch.setattr(f"wordtide.{module}.WINDOWS", True)


def apart(text):
    return unicodedata.normalize("NFD", text)


def exit_code(arguments=None):
    with pytest.raises(SystemExit) as ended:
        main(arguments)
    return ended.value.code


def test_a_wildcard_term_is_not_taken_for_files(study_of, tmp_path, monkeypatch, capsys):
    study = study_of(["The sovereign lost his sovereignty."])
    monkeypatch.chdir(tmp_path)
    Path("sovereign.csv").touch()
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["wordtide", "words", str(study.path), "sovereign*"])
    assert exit_code() == 0
    assert "sovereignty" in capsys.readouterr().out


def test_wildcards_and_the_home_folder_need_no_shell(command, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    (folder := tmp_path / "box [1]").mkdir()
    for name in ("a.txt", "b.txt", "c.md"):
        (folder / name).write_text(f"The letter {name}")
    assert command("add ~/s.study '~/box [1]/*.txt'").code == 0
    assert Study.open(tmp_path / "s.study").documents()["id"].to_list() == ["a.txt", "b.txt"]
    assert command("words ~/s.study -o ~/w.csv").err == f"Wrote {tmp_path / 'w.csv'}\n"
    assert 'no file or folder "*.pdf"' in command("add s.study *.pdf").err


def test_redirected_output_is_the_same_bytes_everywhere(study_of, monkeypatch):
    study = study_of(["Łódź"])
    stream = io.TextIOWrapper(io.BytesIO(), "cp1252", newline="\r\n", write_through=True)
    monkeypatch.setattr(sys, "stdout", stream)
    assert exit_code(["words", str(study.path), "--format", "csv"]) == 0
    assert stream.buffer.getvalue() == "word,count\nłódź,1\n".encode()


def test_a_reader_that_leaves_the_pipe_is_no_error(windows, study_of, capsys, monkeypatch):
    class Left(io.StringIO):
        def write(self, _):
            raise OSError(errno.EINVAL, "Invalid argument")

    study = study_of(["A ship."])
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", said := io.StringIO())
        patch.setattr(sys, "stdout", Left())
        assert exit_code(["words", str(study.path)]) == 1
    assert said.getvalue() == ""


@pytest.mark.parametrize(
    ("argument", "typed"),
    [
        (r"C:\Users\Zoë\a.study", r"C:\Users\Zoë\a.study"),
        ("colour|color", '"colour|color"'),
        ("author=Marks&Co", '"author=Marks&Co"'),
        ("sea=ship,sail", '"sea=ship,sail"'),
        ("o'clock", '"o\'clock"'),
        ("my texts\\", '"my texts\\\\"'),
        ('a "b|c"', '"a ""b|c"""'),
        ("", '""'),
    ],
)
def test_commands_to_copy_are_quoted_for_the_shells_of_windows(windows, argument, typed):
    assert as_typed(argument) == typed


def test_a_file_that_excel_holds_is_explained(windows, study_of, tmp_path, monkeypatch):
    def refuse(path, _):
        raise PermissionError(errno.EACCES, "Permission denied", str(path))

    study = study_of(["A ship."])
    (tmp_path / "open.xlsx").touch()
    monkeypatch.setattr(Path, "write_bytes", refuse)
    for name, remedy in ("open.xlsx", "Excel, close it"), ("new.xlsx", "is writable"):
        with pytest.raises(WordtideError, match=remedy):
            study.save_table(study.words(), tmp_path / name)


def test_a_path_too_long_for_windows_is_called_so(windows, study_of, tmp_path, monkeypatch):
    def limited(path, **options):
        if "long" in path.name and path.suffix == ".txt":
            deep = str(path.with_name("long" * 60))
            raise FileNotFoundError(errno.ENOENT, "The system cannot find the path", deep)
        return stat(path, **options)

    study, stat = study_of(["A ship."]), Path.stat
    (folder := tmp_path / "texts").mkdir()
    for name in ("long.txt", "short.txt"):
        (folder / name).write_text(f"It is {name}")
    monkeypatch.setattr(Path, "stat", limited)
    study.add(folder)
    assert "too long for Windows" in study.problems().filter(item="long.txt")["reason"].item()


def test_names_from_a_mac_match_what_is_typed(tmp_path):
    with zipfile.ZipFile(source := tmp_path / "letters.zip", "w") as archive:
        archive.writestr(apart("Genève/Brontë 1850.txt"), "Dear Sir.")
        archive.writestr("Paris/Sand 1850.txt", "Dear Madam.")
    study = Study.create(tmp_path / "s.study")
    study.add(source, pattern=r"/(?P<author>\w+) ")
    for asked in {"where": "folder=Genève"}, {"search": "genève"}:
        assert study.documents(**asked)["author"].to_list() == ["Brontë"]
    assert study.text("Genève/Brontë 1850.txt") == "Dear Sir."


@pytest.fixture
def new_study(tmp_path):
    """Makes a study on the start page, and gives the name of its folder."""
    with TestClient(create_app(tmp_path / "studies"), HERE, headers={"origin": HERE}) as client:
        client.get("/", params={"token": client.app.state.token})

        def make(name):
            page = client.post("/new", data={"name": name}).raise_for_status()
            return unquote(page.url.path).split("/")[2]

        yield make


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_study_gets_a_name_that_windows_takes(new_study):
    reserved = getattr(os.path, "isreserved", lambda name: PureWindowsPath(name).is_reserved())
    for name in ("CON", "aux", "Com1", "nul.", "lpt²"):
        assert not reserved(new_study(name)), name
    assert new_study('a: "b"?') == "a b.study"


def test_a_studys_name_keeps_its_accents_and_vowel_signs(new_study, monkeypatch):
    assert new_study(apart("Brontë letters")) == "Brontë letters.study"
    assert new_study("हिन्दी") == "हिन्दी.study"
    create = Study.create
    monkeypatch.setattr(Study, "create", lambda path: create(path.with_name(apart(path.name))))
    assert new_study("Genève") == apart("Genève.study")


def test_a_bundles_files_differ_by_more_than_case():
    article = Article(start="a", end="b", words=["maße", "masse"])
    files = [entry.file.casefold() for entry in about_change(article)]
    assert len(set(files)) == len(files)
