"""Figures show what their tables say."""

from itertools import permutations

import numpy as np
import polars as pl
import pytest
from charts import chart_kit as kit

from wordtide import charts
from wordtide.runtime.errors import WordtideError


def distance(one, two):
    return np.hypot(one.x - two.x, one.y - two.y)


def scores(rows, concepts="abc"):
    tidy = [(name, c, float(s)) for name in rows for c, s in zip(concepts, rows[name], strict=True)]
    return kit.table("label concept cfidf", tidy)


def test_distribution_counts_each_value_and_states_the_ties():
    table = pl.DataFrame({"word": list("abcde"), "jaccard": [0.0, 0, 0, 1 / 39, 1.0]})
    chart = charts.distribution(table, "1800", "1950", 20)
    heights = [bar.item["height"] for bar in kit.Drawing(chart).marks("rect")]
    assert np.divide(heights, sum(heights)) == pytest.approx([0.6, 0.2, 0.2])
    assert "3 (60%)" in kit.caption(chart)


def test_k_curves_are_cumulative_whatever_the_order_of_rows():
    chart = charts.k_sensitivity(kit.k_table().reverse(), "1800", "1950")
    curve = {r["jaccard"]: r["cumulative"] for r in kit.plotted(chart, "k") if r["k"] == 30}
    assert [curve[m / (60 - m)] for m in (0, 1, 5, 15)] == [0.25, 0.5, 0.75, 1]
    assert kit.Drawing(chart).texts("legend-label") == ["K = 20", "K = 30", "K = 60", "K = 100"]


def test_k_curves_leave_off_a_thin_tail_and_say_so():
    table = pl.DataFrame({"k": 20, "jaccard": [0.0, 0.25, 1.0], "words": [900, 95, 5]})
    chart = charts.k_sensitivity(table.with_columns(share=pl.col("words") / 1000), "a", "b")
    assert max(row["jaccard"] for row in kit.plotted(chart, "cumulative")) == 0.3
    assert "1% of words lie beyond" in kit.caption(chart)


@pytest.mark.parametrize("missing", [None, float("nan")])
def test_a_missing_score_is_a_gap(missing):
    table = kit.timeline_table(["peace"]).with_columns(jaccard=pl.Series([0.3, missing, 0.2, 0.1]))
    chart = charts.timeline(table.drop("low", "high", "changed_in"), "jaccard")
    drawing = kit.Drawing(chart)
    ticks = [m for m in drawing.marks("text", "axis-label") if m.item["text"] in kit.SLICES]
    assert [tick.item["text"] for tick in ticks] == kit.SLICES
    expected = [ticks[i].x for i in (0, 2, 3)]
    assert [x.x for x in drawing.marks("symbol")[:-4]] == pytest.approx(expected, abs=1)
    runs = {row["slice"]: row["run"] for row in kit.plotted(chart, "run")[:3]}
    assert runs["1950"] != runs["1800"] == runs["late"]


def test_a_word_with_no_score_at_all_still_has_its_frequency():
    nothing = dict.fromkeys(["score_from_first", "low", "high", "changed_in"])
    chart = charts.timeline(kit.timeline_table(["peace"]).with_columns(**nothing), "context")
    assert len(kit.Drawing(chart).marks("symbol")) == len(kit.SLICES)


def test_the_range_of_dates_and_events_stand_at_their_slices():
    table = kit.timeline_table(["peace"]).with_columns(changed_in=pl.lit("early"))
    events = kit.table("position year label", [(1.0, 1815, "Waterloo"), (9.0, 1989, "Berlin")])
    chart = charts.timeline(table, "context", events)
    drawing = kit.Drawing(chart)
    *points, likeliest = drawing.marks("symbol")[:-4]  # the rest are frequencies
    assert likeliest.x == pytest.approx(points[1].x)
    (bar,) = kit.plotted(chart, "likeliest")[:1]
    assert (bar["x"], bar["x2"]) == (140, 560)  # from the second of four slices to the last
    assert drawing.marks("rule")[0].x == pytest.approx(points[1].x)
    assert "Outside these slices: 1 event." in kit.caption(chart)


def test_shared_neighbours_stand_between_and_nearer_ones_have_thicker_lines():
    table = kit.neighbor_table(6, 2)
    drawing = kit.Drawing(charts.neighbors(table))
    x = {mark.item["text"]: mark.x for mark in drawing.marks("text")}
    first, second = (table.filter(slice=name)["neighbor"] for name in kit.SLICES[:2])
    assert x[first[5]] < x["1950"] < x[first[0]] < x["early"] < x[second[5]]
    widths = [rule.item["strokeWidth"] for rule in drawing.marks("rule")[1:]]
    assert np.corrcoef(widths, table["similarity"])[0, 1] == pytest.approx(1)


def test_drift_leaders_start_at_their_points_and_significance_has_a_shape():
    drawing = kit.Drawing(charts.drift(kit.drift_table(200), "1800", "1950", "context", labels=5))
    points = drawing.marks("symbol")
    for leader, point in zip(drawing.marks("rule"), points[-5:], strict=True):
        assert distance(leader, point) < 0.01
    assert sum(point.item["shape"] != "circle" for point in points) == 10


def test_drift_with_no_labels_and_no_test():
    chart = charts.drift(kit.drift_table(3).drop("q"), "1800", "1950", "cosine", labels=0)
    drawing = kit.Drawing(chart)
    assert (len(drawing.marks("symbol")), drawing.texts()) == (3, [])


def test_the_map_keeps_distances_in_proportion():
    table = kit.map_table(3, kit.SLICES[:1])
    drawn = {row["label"]: row for row in kit.plotted(charts.word_map(table), "kind")}
    points = kit.Drawing(charts.word_map(table)).marks("symbol")
    given = table.select("x", "y").to_numpy()
    ratios = [distance(p, points[-1]) for p in points[:3]] / np.hypot(*(given[1:] - given[0]).T)
    assert ratios == pytest.approx([ratios[0]] * 3)
    assert [drawn[label]["neighbor"] for label in table["label"]] == [None, *table["label"][1:]]


@pytest.mark.parametrize("concepts", list(permutations(["war", "money", "family"])))
def test_a_pure_document_sits_at_its_own_corner(concepts):
    pure = {"on war": [0.2 * (concept == "war") for concept in concepts]}
    drawing = kit.Drawing(charts.ternary(scores(pure, concepts), "document"))
    (point,) = drawing.marks("symbol")
    away = {mark.item["text"]: distance(mark, point) for mark in drawing.marks("text")}
    assert away["war"] < 25
    assert min(away["money"], away["family"]) > 500


@pytest.mark.parametrize("path", [False, True])
def test_the_ticks_read_a_point_s_shares(path):
    chart = charts.ternary(scores({"p": (40, 40, 20), "q": (41, 38, 21)}), "slice", path=path)
    drawing = kit.Drawing(chart)
    ticks = [text for text in drawing.texts() if text.endswith("%")]
    grid = drawing.marks("rule")[:12]
    readings = []
    for point in drawing.marks("symbol")[-2:]:  # after any arrow
        shares = []
        for i in (0, 4, 8):
            (a, b), (low, high) = (g.item for g in grid[i : i + 2]), ticks[i : i + 2]
            normal = np.array([a["y2"] - a["y"], a["x"] - a["x2"]])
            p, q = (normal @ (m["x"] - a["x"], m["y"] - a["y"]) for m in (point.item, b))
            shares.append(int(low[:-1]) + p / q * (int(high[:-1]) - int(low[:-1])))
        readings.append(np.round(shares, 6).tolist())
    assert sorted(readings) == [[40, 40, 20], [41, 38, 21]]
    assert ("Only part" in kit.caption(chart)) == path


def test_arrows_point_from_each_stop_to_the_next():
    chart = charts.ternary(
        scores({"z": (0, 1, 0), "a": (0, 0, 1), "m": (1, 0, 0)}), "slice", path=True
    )
    assert [row["angle"] for row in kit.plotted(chart, "angle")] == pytest.approx([0, 240])


def test_points_with_no_hit_are_left_off_and_counted():
    chart = charts.ternary(scores({"p": (1, 2, 3), "q": (0, 0, 0), "r": (0, 0, 0)}), "party")
    assert {row["label"] for row in kit.plotted(chart, "label")} == {"p"}
    assert "2 parties" in kit.caption(chart)


def test_rare_colours_share_one_entry_and_ordered_ones_keep_their_order():
    many = kit.Drawing(charts.ternary(kit.score_table(30, stems=kit.numbered(15)), "author"))
    assert many.texts("legend-label")[7:] == ["8 others"]
    assert len({key.item["shape"] for key in many.marks("symbol", "legend-symbol")}) == 8
    ordered = charts.ternary(kit.score_table(8, stems=kit.SLICES), "author", "Slice", kit.SLICES)
    assert kit.Drawing(ordered).texts("legend-label") == kit.SLICES


def test_a_heat_map_of_many_rows_shows_each_concept_s_best_and_says_so():
    table = kit.score_table(500)
    chart = charts.concept_heatmap(table, "author")
    shown = {row["label"] for row in kit.plotted(chart, "cfidf")}
    assert shown >= set(table.sort("cfidf").group_by("concept").tail(10)["label"])
    assert f"{len(shown)} of 500 authors" in kit.caption(chart)


def test_a_heat_map_writes_its_scores_and_keeps_rows_of_one_name_apart():
    table = scores({"p": (0.0025, 0, -0.001), "q": (0, 0, 0)}).with_columns(name=pl.lit("Poems"))
    drawing = kit.Drawing(charts.concept_heatmap(table, "document"))
    assert drawing.texts()[:8] == ["2.50", "0", "−1.00", "0", "0", "0", "Poems", "Poems"]
    assert drawing.texts("legend-title") == ["CF-IDF × 1,000"]


def test_a_trend_draws_only_the_intervals_that_it_has():
    table = kit.trend_table(["war"]).with_columns(low=pl.Series([None, 0.1, 0.2, None]))
    drawing = kit.Drawing(charts.trend(table, "author"))
    assert (len(drawing.marks("rule")), len(drawing.marks("symbol"))) == (2, 4)


def test_an_absent_sense_has_no_share_and_an_absent_word_has_a_gap():
    rows = [(0, "a", 4, 1.0), (0, "b", 0, 0.0), (0, "c", 1, 0.25), (1, "c", 3, 0.75)]
    table = kit.table("sense slice uses share", rows).with_columns(
        word=pl.lit("bank"), label="sense"
    )
    drawn = {(r["sense"], r["slice"]): r["share"] for r in kit.plotted(charts.senses(table), "run")}
    assert drawn == {(0, "a"): 1, (1, "a"): 0, (0, "c"): 0.25, (1, "c"): 0.75}


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: charts.ternary(scores({"p": (1, 2)}, "ab"), "author"), "2 concepts"),
        (lambda: charts.ternary(scores({"p": (1, -2, 1)}), "author"), '"b" has scores below 0'),
        (lambda: charts.ternary(scores({"p": (0, 0, 0)}), "author"), "every score is 0"),
        (lambda: charts.neighbors(kit.neighbor_table(3, 0, ["1800"])), "only in 1800"),
        (lambda: charts.drift(kit.drift_table(3).clear(), "a", "b", "cosine"), "nothing to plot"),
    ],
)
def test_what_cannot_be_drawn_says_why(draw, message):
    with pytest.raises(WordtideError, match=message):
        draw()


def path_table(*stops):
    rows = [("w", str(1800 + i), "target", str(1800 + i), *at) for i, at in enumerate(stops)]
    rows += [("w", "1800", "neighbor", name, *stops[0]) for name in ("one", "two")]
    return kit.table("word slice kind label x y", rows)


def test_slices_on_one_spot_share_a_stop_and_no_mark_hides_another():
    chart = charts.word_map(path_table((0.0, 0.0), (0.0, 0.001), (1.0, 1.0), (0.0, 0.0)))
    drawing = kit.Drawing(chart)
    assert sorted(drawing.texts()) == ["1800, 1801", "1802", "1803", "one", "two"]
    marks = [m for m in drawing.marks("symbol") if m.item["size"] in (45, 130)]
    assert len(marks) == 5
    assert min(distance(*pair) for pair in permutations(marks, 2)) > 11
    assert drawing.faults() == []
    assert "A ring holds" in kit.caption(chart)
    assert "set apart" in kit.caption(chart)


def test_a_slow_drift_is_not_taken_for_one_spot_and_groups_are_never_merged():
    creeping = path_table(*[(i / 30, 0.0) for i in range(31)])
    assert len(kit.Drawing(charts.word_map(creeping)).texts()) > 10
    groups = charts.word_map(path_table((0.0, 0.0), (0.0, 0.0), (1.0, 1.0)), joined=False)
    assert {"1800", "1801"} <= set(kit.Drawing(groups).texts())
