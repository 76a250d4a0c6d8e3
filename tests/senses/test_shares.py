"""`senses` with labels, on a word whose true senses are known."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from wordtide import WordtideError
from wordtide.embed.encoder.use_vectors import UseEncoder

NUMBERS = ["label", "slice", "share", "low", "high", "labelled"]


def test_shares_are_near_the_truth_and_add_up(craft, said):
    sheet = craft.label()
    table = craft.study.senses("craft")
    sea = table.filter(label="sea").join(craft.true_shares(), on="slice")
    assert (sea["share"] - sea["true"]).abs().max() < 0.08
    assert sea.select(pl.col("true").is_between("low", "high").all()).item()
    assert np.allclose(table.group_by("slice").agg(pl.col("share").sum())["share"], 1)
    assert table["uses"].sum() == len(craft.truth)

    counts = sheet.join(craft.truth, on=["id", "offset"]).group_by("slice", label="sense").len()
    found = table.join(counts, on=["slice", "label"], how="left").fill_null(0)
    assert found["labelled"].to_list() == found["len"].to_list()
    quoted = table.join(sheet, on=["id", "offset"])
    assert len(quoted) == len(counts) and (quoted["label"] == quoted["sense_right"]).all()
    assert table.facts["accuracy"] > 0.85
    assert 'The shares changed (p < 0.001): "sea" ranges from' in said.text


def test_a_group_has_the_shares_that_its_filter_gives(craft):
    craft.label()
    groups = craft.study.senses("craft", by="kind")
    alone = craft.study.senses("craft", where="kind=b")
    assert_frame_equal(groups.filter(kind="b").drop("kind"), pl.DataFrame(alone))
    sea = groups.filter(label="sea").join(craft.true_shares("kind"), on=["slice", "kind"])
    assert len(sea) == 6 and sea.select(pl.col("true").is_between("low", "high").all()).item()


def test_picked_labels_teach_but_do_not_count(craft, said):
    picked = craft.truth.filter(slice="1800", sense="sea").select("id", "offset", "sense")
    craft.study.label("craft", picked)
    assert craft.study.senses("craft")["share"].is_null().all()
    assert "No use that was drawn at random" in said.text
    with pytest.raises(WordtideError, match="no shares to draw"):
        craft.study.plot.senses("craft")

    sheet = craft.label()
    table = craft.study.senses("craft")
    assert table["labelled"].sum() == len(sheet)
    assert table.filter(slice="1800", label="sea")["share"].item() < 0.2


def test_with_every_use_labelled_the_shares_are_the_counts(craft, said):
    craft.study.label("craft", craft.truth.select("id", "offset", "sense"))
    sea = craft.study.senses("craft").filter(label="sea").join(craft.true_shares(), on="slice")
    assert np.allclose(sea["share"], sea["true"], atol=1e-3)
    assert (sea["high"] - sea["low"] > 0.05).all()  # other authors would have differed
    assert "More labels would hardly narrow them" in said.text


def test_a_slice_without_a_label_has_no_share_and_unclear_labels_are_left_out(craft, said):
    sheet = craft.study.label("craft", sample=45).drop("sense")
    sheet = sheet.join(craft.truth.select("id", "offset", "sense"), on=["id", "offset"])
    sense = pl.when(slice="1850").then(pl.lit("unclear")).otherwise("sense")
    craft.study.label("craft", sheet.with_columns(sense=sense))
    table = craft.study.senses("craft")
    assert set(table["label"]) == {"sea", "farm"}
    assert table.filter(pl.col("share").is_null())["slice"].to_list() == ["1850", "1850"]
    assert (table.facts["sample"], table.facts["unclear"]) == (30, 15)
    assert "No share is given" in said.text


def test_one_sense_alone_and_a_sense_that_is_only_defined(craft):
    sheet = craft.study.label("craft", sample=30).with_columns(sense=pl.lit("boat"))
    craft.study.label("craft", sheet, define={"guile": "cunning"})
    table = craft.study.senses("craft")
    assert table["share"].to_list() == [1, 1, 1, 0, 0, 0]
    assert table.filter(label="guile")["high"].is_between(0.05, 0.4).all()
    assert table.facts["accuracy"] is None


def test_labels_give_shares_with_no_model_and_no_slices(craft, study_of, said):
    texts = craft.study.documents().select("id", "author")
    study = study_of([row | {"text": craft.study.text(row["id"])} for row in texts.to_dicts()])
    craft.study = study
    sheet = craft.label()
    row = study.senses("craft").filter(label="sea").row(0, named=True)
    assert row["slice"] is None
    assert row["share"] == pytest.approx((sheet["sense"] == "sea").mean(), abs=0.02)
    assert "the labels stand alone" in said.text


def test_an_encoder_is_used_only_on_request(craft, monkeypatch):
    read = []

    def encode(self, uses, advance):
        read.append(len(uses))
        return np.random.default_rng(len(uses)).normal(size=(len(uses), 8))

    monkeypatch.setattr(UseEncoder, "encode", encode)
    monkeypatch.setattr("wordtide.senses.suggestions._ENCODED", 60)
    craft.label()
    craft.study.senses("craft")
    assert read == []
    table = craft.study.senses("craft", contextual=True)
    assert read[0] == 180 and read[1] < 45
    sea = table.filter(label="sea").join(craft.true_shares(), on="slice")
    assert sea.select(pl.col("true").is_between("low", "high").all()).item()


def test_the_figure_and_the_command_show_the_table(craft, command):
    craft.label()
    craft.study.label("craft", define={"sea": "a vessel"})
    table, chart = craft.study.senses("craft"), craft.study.plot.senses("craft")
    assert craft.study.plot.table(chart).equals(table)
    drawn = chart.to_json(validate=False)
    assert "a vessel" in drawn and "craft" in drawn.partition('"…')[2]
    assert "…" not in craft.study.plot.senses("craft", unquoted=True).to_json(validate=False)
    printed = command("senses craft.study craft --format csv").table.cast({"slice": pl.String})
    assert_frame_equal(printed.select(NUMBERS), table.select(NUMBERS))
    assert "Senses of “craft”" in command("senses craft.study craft --by kind --format table").out
