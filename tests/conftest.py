import gc
import itertools
import logging
from dataclasses import dataclass
from io import StringIO

import polars as pl
import pytest
from corpora import QUICK, planted
from hypothesis import settings
from shells import split

import wordtide
from wordtide.cli import main

MARKUP = "<script>document.title='run'</script>"

gc.set_threshold(50_000)  # as the command does: imports make many objects and no garbage

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The longest files begin first, so that no worker ends alone."""
    first = {"test_docs.py": 0, "web": 1, "store": 2, "questions": 3, "embed": 4}

    def turn(item):
        return first.get(item.path.name, first.get(item.path.parent.name, len(first)))

    items.sort(key=turn)


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """Three periods; "engine" leaves the farm for the sea in the last. Do not change it."""
    study = wordtide.Study.create(tmp_path_factory.mktemp("trained") / "planted.study")
    study.add(planted(years=(1800, 1850, 1900)))
    study.slice(every=50)
    study.train(**QUICK)
    return study


@pytest.fixture(scope="session")
def markup():
    """What every dated document has in its title and in its author’s name."""
    return MARKUP


@pytest.fixture(scope="session")
def explored(tmp_path_factory):
    rows = planted(years=(1800, 1850, 1900), authors=8)
    for row in rows:
        row |= {"title": f"{MARKUP} {row['id']}", "author": f"{MARKUP} {row['id']}"}
        row["text"] = row["text"].replace(". ", ". <b>& ", 40)
    rows[0]["text"] += " Zeppelin."
    rows.append({"id": "undated", "title": "=1+1", "text": "A ship with no year."})
    study = wordtide.Study.create(tmp_path_factory.mktemp("web") / "it's a.study")
    study.add(rows)
    study.slice(every=50)
    study.train(dim=24, window=5, epochs=5)
    return study


@pytest.fixture(scope="session")
def client_of():
    from fastapi.testclient import TestClient

    from wordtide.web.server import create_app

    def make(study, **given):
        client = TestClient(create_app(study, **given), "http://127.0.0.1")
        client.get("/", params={"token": client.app.state.token}, follow_redirects=False)
        return client

    return make


@pytest.fixture(scope="session")
def client(explored, client_of):
    return client_of(explored)


@pytest.fixture(scope="session")
def unfinished(tmp_path_factory):
    """Studies that each lack something."""
    folder, rows = tmp_path_factory.mktemp("unfinished"), planted(authors=4, sentences=120)
    small = {"dim": 24, "window": 3, "epochs": 1}
    plans = {
        "empty": (None, None, None),
        "unsliced": (rows, None, None),
        "untrained": (rows, {"every": 100}, None),
        "undated": ([{"text": row["text"]} for row in rows], {}, small),
        "unpooled": (rows, {"every": 100}, small | {"pooled": False}),
        "tiny": (
            [{"year": y, "text": f"A ship in {y}."} for y in (1800, 1900)],
            {"every": 100},
            None,
        ),
    }
    studies = {}
    for name, (texts, slicing, training) in plans.items():
        study = studies[name] = wordtide.Study.create(folder / name)
        if texts:
            study.add(texts)
        if slicing is not None:
            study.slice(**slicing)
        if training:
            study.train(**training)
    return studies


@pytest.fixture
def study_of(tmp_path):
    """Makes a study of some rows or texts."""
    numbers = itertools.count()

    def make(rows, **options):
        study = wordtide.Study.create(tmp_path / f"{next(numbers)}.study")
        study.add([{"text": row} if isinstance(row, str) else row for row in rows], **options)
        return study

    return make


@pytest.fixture
def said(caplog):
    """Notes and warnings, in `.text`."""
    caplog.set_level(logging.INFO, "wordtide")
    return caplog


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def table(self):
        assert self.code == 0, self.err
        return pl.read_csv(StringIO(self.out), infer_schema_length=None)


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "wordtide.publish.report.writing.MOST_ENTRIES", 3
    )  # each takes half a second

    def run(line):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main(split(line))
        return Outcome(ended.value.code, *capsys.readouterr())

    return run
