"""Frequencies through time, against counts made with plain Python."""

from collections import Counter
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from charts import chart_kit as kit

import wordtide
from wordtide import WordtideError

YEARS = (1900, 1901, 1902, 1911, 1925, 1950, 1963)
WORDS = ["ferry", "ferries", "old", "coal", "the"]


def rows():
    rng = np.random.default_rng(0)
    return [
        {
            "id": f"{year}-{n}",
            "date": f"{year}-{1 + n // 2:02}-05",
            "author": f"author {n % 5}",
            "party": "ab"[n % 2],
            "text": " ".join(rng.choice(WORDS, rng.integers(30, 90), p=rng.dirichlet([1] * 5))),
        }
        for year in YEARS
        for n in range(6)
    ]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """It has no slices and no model."""
    made = wordtide.Study.create(tmp_path_factory.mktemp("frequency") / "s.study")
    made.add([*rows(), {"id": "undated", "text": "the old ferry"}], copies="all")
    return made


COUNTERS = {
    "ferry": lambda words: words.count("ferry"),
    "ferr*": lambda words: sum(word.startswith("ferr") for word in words),
    "old ferry": lambda words: list(pairwise(words)).count(("old", "ferry")),
    "coal|old": lambda words: words.count("coal") + words.count("old"),
}


@pytest.mark.parametrize(
    ("every", "period"),
    [(None, lambda day: day[:4]), (10, lambda day: day[:3] + "0"), ("month", lambda day: day[:7])],
)
def test_counts_are_those_of_a_plain_script(study, every, period):
    counts, tokens, documents = Counter(), Counter(), Counter()
    for row in rows():
        for term, count in COUNTERS.items():
            key, words = (term, row["party"], period(row["date"])), row["text"].split()
            counts[key] += count(words)
            tokens[key] += len(words)
            documents[key] += count(words) > 0
    table = study.frequency(*COUNTERS, every=every, by="party")
    found = {
        row[:3]: row[3:] for row in table["word", "party", "slice", "count", "documents"].rows()
    }
    assert found == {key: (counts[key], documents[key]) for key in tokens}
    rates = [1e6 * counts[key] / tokens[key] for key in found]
    assert table["per_million"].to_list() == pytest.approx(rates)


def test_it_says_what_it_left_out_and_where_units_are_too_few(study, said):
    table = study.frequency("ferry", every="month", by="party")
    assert "Not counted: 1 document undated" in said.text
    assert table["low"].count() == 0 and "42 with a single document" in said.text
    table = study.frequency("ferry")
    assert (table["low"] <= table["per_million"]).all() and set(table["units"]) == {5}


@pytest.mark.parametrize(("smooth", "weights"), [(3, [1, 1, 1]), (2, [0.5, 1, 0.5])])
def test_smoothing_pools_the_calendar_s_neighbours_and_keeps_the_counts(study, smooth, weights):
    plain, pooled = study.frequency("ferry"), study.frequency("ferry", smooth=smooth)
    assert pooled["count"].equals(plain["count"])
    middle = (plain["count"][:3] * pl.Series(weights)).sum() / plain["tokens"][:3].dot(weights)
    assert pooled["per_million"][1] == pytest.approx(1e6 * middle)
    assert pooled["per_million"][3] == plain["per_million"][3]  # 1911 has no neighbours
    assert pooled["units"][1] == 5  # an author is one unit in all three years


@pytest.mark.parametrize("unit", ["author", "document", "block", "party"])
def test_the_unit_changes_no_count(study, unit):
    columns = "count", "documents", "all_documents", "tokens"
    table = study.frequency("old ferry", every=10, unit=unit)
    assert table[columns].equals(study.frequency("old ferry", every=10)[columns])


def test_intervals_hold_when_authors_differ(study_of):
    rng = np.random.default_rng(1)
    texts = []
    for n in range(1500):
        length, rate = rng.integers(100, 400), 0.03 * rng.gamma(0.7, 1 / 0.7)
        uses = rng.binomial(length, rate)
        text = "ferry " * uses + "a " * (length - uses)
        texts.append({"year": 1000 + n // 10, "author": str(n), "text": text})
    table = study_of(texts, copies="all").frequency("ferry")
    assert 0.9 < ((table["low"] < 30_000) & (table["high"] > 30_000)).mean() < 0.99


def test_slices_are_the_default_and_undated_texts_are_one_whole(trained, study_of):
    columns = "word", "slice", "count", "per_million"
    assert trained.frequency("ship")[columns].equals(trained.timeline("ship")[columns])
    undated = study_of(["a ferry", "no boat"])
    assert undated.frequency("ferry")["slice", "count"].rows() == [("all", 1)]
    assert len(kit.Drawing(undated.plot.frequency("ferry")).marks("symbol")) == 1
    with pytest.raises(WordtideError, match="No document has a date"):
        undated.frequency("ferry", every=10)


def test_the_figure_has_time_to_scale_and_a_gap(study):
    chart = study.plot.frequency("ferry", every=10, events={1940: "War"})
    drawing = kit.Drawing(chart)
    x = np.array([point.x for point in drawing.marks("symbol")])
    assert np.diff(x) / np.diff(x)[0] == pytest.approx([1, 1, 3, 1])
    assert drawing.marks("rule")[0].x == pytest.approx((x[2] + x[3]) / 2)
    runs = {row["slice_id"]: row["run"] for row in kit.plotted(chart, "run")}
    assert runs["1900"] == runs["1920"] != runs["1950"] == runs["1960"]
    assert "no data" in drawing.texts() and drawing.faults() == []


@pytest.mark.parametrize("every", [1, "month", "week"])
def test_a_point_s_dates_hold_exactly_its_uses(study, every):
    chart = study.plot.frequency("ferry", every=every, where="year=1900..1903")
    assert kit.Drawing(chart).faults() == []
    for dates, count in {(x["dates_id"], x["count"]) for x in kit.plotted(chart, "dates_id")}:
        assert len(study.passages("ferry", where=f"year={dates}", width=0)) == count


def test_copies_are_counted_and_marked(study_of):
    notice = "the ferry to the islands leaves from the north quay at dawn on every day but sunday"
    notice += " and carries mail and coal for the keepers of the light beyond the bar"
    study = study_of([{"year": year, "text": f"{notice} in {year}"} for year in (1900, 1901)])
    assert study.frequency("ferry")["count", "copied"].rows() == [(1, 0), (1, 1)]


def test_a_slice_too_small_to_learn_from_is_still_counted_and_read(study_of):
    study = study_of([{"year": 1900, "text": "a ferry"}, {"year": 1950, "text": "no boat"}])
    study.slice(every=50)
    assert study.frequency("ferry")["slice", "count"].rows() == [("1900", 1), ("1950", 0)]
    assert len(study.passages("ferry", slice="1900")) == 1
