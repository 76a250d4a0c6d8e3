"""No label lies on another or runs off the picture."""

import numpy as np
import polars as pl
import pytest
from charts import chart_kit as kit
from scipy.optimize import isotonic_regression

from wordtide import charts
from wordtide.charts.altair_charts import to_altair
from wordtide.charts.layout.label_placement import line_up, place


@pytest.mark.parametrize("texts", [kit.WORDS[:4], kit.LONG], ids=["words", "long"])
@pytest.mark.parametrize("name", kit.every_figure(kit.LONG))
def test_every_figure_is_clear_captioned_and_repeatable(name, texts):
    make = kit.every_figure(texts)[name]
    chart = make()
    assert kit.Drawing(chart).faults() == []
    assert "Dates are estimates." in kit.caption(chart)
    assert chart.to_dict() == make().to_dict()
    valid = to_altair(chart).to_json()
    assert '"tooltip"' in valid


def test_the_measure_finds_labels_that_collide():
    chart = charts.neighbors(kit.neighbor_table(20, 5))
    chart.spec["config"]["text"]["fontSize"] = 30
    assert kit.Drawing(chart).faults()


@pytest.mark.parametrize(("k", "shared"), [(1, 1), (20, 0), (20, 7), (20, 20), (60, 0), (60, 60)])
def test_each_neighbour_is_named_once(k, shared):
    table = kit.neighbor_table(k, shared)
    drawing = kit.Drawing(charts.neighbors(table))
    assert drawing.faults() == []
    assert {drawing.texts().count(word) for word in table["neighbor"]} == {1}


@pytest.mark.parametrize("n", [2, 12, 60])
def test_slices_and_crowded_events(n):
    slices = [f"{1700 + 5 * i}..{1705 + 5 * i}" for i in range(n)]
    table = kit.timeline_table(slices=slices)
    drawing = kit.Drawing(charts.timeline(table, "cosine", kit.event_table(12)))
    assert drawing.faults() == []
    assert len(set(drawing.texts()) - {"When"}) == 12


@pytest.mark.parametrize(("method", "tied"), [("context", 0), ("jaccard", 1200), ("jaccard", 8)])
def test_drift_names_its_first_rows(method, tied):
    table = kit.drift_table(2000, tied=tied)
    drawing = kit.Drawing(charts.drift(table, "1800", "1950", method))
    assert drawing.faults() == []
    assert sorted(drawing.texts()) == sorted(table["word"][:20])


@pytest.mark.parametrize(("n", "least"), [(1, 1), (10, 10), (200, 20), (5000, 10)])
def test_ternary_names_as_many_as_fit(n, least):
    chart = charts.ternary(kit.score_table(n), "author")
    drawing = kit.Drawing(chart)
    assert drawing.faults() == []
    assert len(drawing.marks("symbol")) == n
    assert sum(text[:4] in "Gask Plat Woll Poe," for text in drawing.texts()) >= least


def test_a_crowded_map_names_every_word():
    table = kit.map_table(80)
    drawing = kit.Drawing(charts.word_map(table))
    assert drawing.faults() == []
    assert sorted(drawing.texts()) == sorted(table["label"])


def test_a_heat_map_of_many_concepts_with_negative_scores():
    table = kit.score_table(6, kit.numbered(18)).with_columns(pl.col("cfidf") - 0.004)
    assert kit.Drawing(charts.concept_heatmap(table, "author")).faults() == []


def test_a_label_with_no_room_is_given_up():
    first, second = place(np.full((2, 2), 10.0), np.array([(60.0, 14.0)] * 2), (0, 0, 90, 20))
    assert first.box == (19, 3, 79, 17)
    assert second is None


def test_labels_in_a_row_move_as_little_as_they_must():
    moved = line_up(np.array([0.0, 0, 50, 50, 50, 90]), 10, 0, 100)
    assert moved.tolist() == [0, 10, 40, 50, 60, 90]
    wanted, gaps = np.sort(np.random.default_rng(0).uniform(0, 500, 40)), 10 * np.arange(40)
    nearest = isotonic_regression(wanted - gaps).x + gaps
    assert line_up(wanted, 10, -1000, 1000) == pytest.approx(nearest)
