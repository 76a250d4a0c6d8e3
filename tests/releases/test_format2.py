"""A study that format 2 stored, with the answers that it gave then. It is never made again.

It has what that format added: days, annotated columns, a split source, phrases and spellings.
"""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from corpora import MOVER, QUICK
from polars.testing import assert_frame_equal

from wordtide import Study


def answers(study):
    ids = study.documents()["id"]
    return {
        "documents": study.documents(),
        "problems": study.problems(),
        "slices": study.slices(),
        "words": study.words(),
        "texts": pl.DataFrame({"id": ids, "text": [study.text(id_) for id_ in ids]}),
        "neighbors": study.neighbors("steam boat", k=3),
        "passages": study.passages("acqua|harbour", order="date", top=20),
        "collocates": study.collocates(MOVER, where="shelf=east"),
        "cfidf": study.cfidf({"sea": "ship"}, threshold=0.5),
    }


@pytest.fixture
def old(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format2.zip"), tmp_path)
    return Study.open(tmp_path / "second.study")


def test_it_gives_the_answers_that_it_gave(old, tmp_path):
    for name, table in answers(old).items():
        then = pl.read_parquet(tmp_path / f"answers/{name}.parquet")
        assert len(then)
        assert_frame_equal(table.select(then.columns), then)
    assert old.drift()["word"][0] == MOVER


def test_it_can_be_added_to(old, said):
    old.add([{"id": "later", "date": "2020-04-09", "text": "The ship left the harbor."}])
    old.train(**QUICK, phrases=["steam boat"], spelling={"harbor": "harbour"})
    assert "1 already trained" in said.text
    assert old.drift()["word"][0] == MOVER
    assert "east" in old.documents()["shelf"]


def test_a_study_read_with_lemmas_is_refused_new_rules(tmp_path, command):
    """Release 0.2 read "Geese flew" with --lemmas, and stored only "goose fly"."""
    shutil.unpack_archive(Path(__file__).with_name("format2_lemmas.zip"), tmp_path)
    manifest = tmp_path / "lemmas.study/wordtide.json"
    before = json.loads(manifest.read_bytes())
    refused = command("clean lemmas.study --new-rules")
    assert refused.code == 2
    assert "has lemmas in place of its texts' words" in refused.err
    assert "add the texts to a new study" in refused.err
    after = json.loads(manifest.read_bytes())
    assert (after["reading"], after["files"]) == (before["reading"], before["files"])
    assert sorted(command("words lemmas.study --format csv").table["word"]) == ["fly", "goose"]
