"""A study that format 3 stored, with the answers that it gave then. `format3.py` made it."""

import shutil
from pathlib import Path

import polars as pl
import pytest
from corpora import MOVER, QUICK
from lxml import html
from polars.testing import assert_frame_equal
from releases.format3 import MENU, answers

from wordtide import Study
from wordtide.web import write_report


@pytest.fixture
def old(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format3.zip"), tmp_path)
    return Study.open(tmp_path / "third.study")


def test_it_gives_the_answers_that_it_gave(old, tmp_path):
    for name, table in answers(old).items():
        then = pl.read_parquet(tmp_path / f"answers/{name}.parquet")
        assert len(then), name
        assert_frame_equal(table.select(then.columns), then)
    assert old.words()["copied"].sum() > 50
    assert old.label(MOVER).facts["senses"] == {"farm": "", "sea": "of a ship"}
    assert old.drift()["word"][0] == MOVER


def test_its_kept_items_make_a_report(old, tmp_path):
    write_report(old, tmp_path / "report.html", kept=True)
    report = html.fromstring((tmp_path / "report.html").read_bytes())
    passage, table, figure = report.xpath("//section[@class='kept-item']")
    assert "A café in the U.S." in passage.xpath("string(.//blockquote)")
    assert table.xpath(".//tbody/tr")
    assert "farm" in figure.xpath("string(.//svg)")


def test_later_texts_are_cleaned_by_its_rules_and_its_labels_stay(old, said):
    labels = old.label(MOVER).select("id", "offset", "sense", "coder")
    old.add([{"id": "later", "year": 1902, "text": f"{MENU}\nThe ship left.\nPage 99"}])
    assert old.text("later", counted=True).split() == ["The", "ship", "left."]
    old.train(**QUICK)
    assert "1 already trained" in said.text
    assert_frame_equal(old.label(MOVER).select(labels.columns), labels)


def test_its_cleaning_can_be_undone(old):
    assert not {"help", "kduerxu", "cafã"} & set(old.words()["word"])
    old.clean(undo=True)
    assert {"kduerxu", "cafã"} <= set(old.words()["word"])
    old.clean(undo=True)
    assert len(old.passages("help")) == 12
