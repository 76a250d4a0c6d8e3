"""A concept of the sea counts "craft", which is often a word of the farm."""

import lxml.html
import numpy as np
import polars as pl
import pytest

SEA = {"sea": {"seeds": ["keel"], "words": ["keel", "gale", "craft"]}}
USE = ["id", "offset"]


@pytest.fixture
def judged(craft):
    """Every hit, with whether it is right. A sample of them is labelled."""
    hits = craft.study.passages("sea", concepts=SEA, order="date")
    hits = hits.join(craft.truth.select(*USE, "sense"), on=USE, how="left").join(
        craft.study.documents().select("id", "kind"), on="id"
    )
    hits = hits.with_columns(
        sense=pl.col("sense").fill_null("sea").replace({"sea": "right", "farm": "wrong"})
    )
    sheet = craft.study.label("sea", sample=90, concepts=SEA).select(USE)
    craft.study.label("sea", sheet.join(hits.select(*USE, "sense"), on=USE), concepts=SEA)
    return hits


@pytest.mark.parametrize("by", [["slice"], ["kind", "slice"]])
def test_scores_are_corrected_by_the_precision(craft, judged, by):
    concepts = SEA | {"war": {"seeds": ["army"], "words": ["army"]}}
    table = craft.study.cfidf(concepts, by=by)
    truth = judged.group_by(by).agg(right=(pl.col("sense") == "right").sum())
    sea = table.filter(concept="sea").join(truth, on=by)
    true_score = sea["right"] / sea["tokens"] * sea["idf"]
    assert sea["labelled"].sum() == 90
    assert np.allclose(sea["precision"], sea["right"] / sea["hits"], atol=0.1)
    assert true_score.is_between(sea["corrected_low"], sea["corrected_high"]).all()
    assert np.allclose(sea["corrected"], sea["cfidf"] * sea["precision"])
    assert table.filter(concept="war")["corrected"].is_null().all()


def test_the_words_that_err_are_named(craft, judged, said):
    words = craft.study.concepts(SEA)
    assert words.filter(pl.col("wrong") > 0)["word"].to_list() == ["craft"]
    assert words["labelled"].sum() == 90
    assert 'wrong, most often "craft"' in said.text
    without = {"sea": SEA["sea"] | {"exclude": ["craft"]}}
    assert craft.study.cfidf(without, by="slice")["precision"].to_list() == [1, 1, 1]


def test_hits_that_are_neither_right_nor_wrong_name_no_word(craft):
    sheet = craft.study.label("sea", sample=2, concepts=SEA)
    craft.study.label("sea", sheet.with_columns(sense=pl.lit("perhaps")), concepts=SEA)
    assert craft.study.concepts(SEA)["wrong"].count() == 0


def test_every_view_agrees(craft, judged, command, client_of, said):
    study = craft.study
    table = study.cfidf(SEA, by="slice")
    shares = study.senses("sea", concepts=SEA).filter(label="right")
    assert np.allclose(table["precision"], shares["share"])
    drawn = study.plot.trend(SEA).to_dict(validate=False)
    points = next(rows for rows in drawn["datasets"].values() if "interval" in rows[0])
    assert [row["cfidf"] for row in points] == table["corrected"].to_list()
    assert "Corrected by the labelled share" in " ".join(drawn["title"]["subtitle"])
    assert "precision" not in study.cfidf(SEA, wide=True).columns
    assert "These scores count the wrong hits" in said.text

    concept = "sea=keel,gale,craft"
    printed = command(f"cfidf craft.study -c {concept} --size 3 --by slice --format table")
    assert "corrected_low" in printed.out
    page = client_of(study).get("/concepts", params={"concept": concept, "size": 3})
    section = lxml.html.fromstring(page.text).get_element_by_id("precision")
    assert section.xpath(".//button[@data-strike]/text()") == ["craft"]
    assert len(section.xpath(".//tbody/tr")) == 3
