"""Timelines and dates, on corpora and on fold sums with planted changes."""

import re

import numpy as np
import polars as pl
import pytest
from corpora import MOVER, QUICK, planted

import wordtide
from wordtide.change.methods.context_test import change_points, distances
from wordtide.compare import sliding_windows

VERDICT = ("stands_out", "q", "changed_in", "changed_earliest", "changed_latest", "change_p")
YEARS = range(1800, 1824)


def study_by_year(folder, rows):
    study = wordtide.Study.create(folder)
    study.add(rows)
    study.slice(every=1)
    study.train(**QUICK)
    return study


@pytest.fixture(scope="module")
def six(tmp_path_factory):
    """The engine goes to sea in 1804. "sail" and "loan" trade places little by little.

    "zeppelin" is first used in 1802. The first year has no Tories.
    """
    rng = np.random.default_rng(0)
    rows = planted(years=range(1800, 1806), authors=10, sentences=100, changes_in=1804)
    for n, row in enumerate(rows):
        share, trades = (row["year"] - 1800) / 5, {"sail": "loan", "loan": "sail"}
        words = row["text"].lower().split()
        row["text"] = " ".join(trades.get(w, w) if rng.random() < share else w for w in words)
        if row["year"] >= 1802:
            row["text"] = row["text"].replace("truce", "zeppelin")
        row["party"] = "Tory" if n % 2 and row["year"] > 1800 else "Whig"
        row["faction"] = "Jacobite" if 3 <= n < 10 else row["party"]
    return study_by_year(tmp_path_factory.mktemp("six"), rows)


@pytest.fixture(scope="module")
def thin(tmp_path_factory):
    """Two short texts a year. The engine goes to sea in 1812."""
    rows = planted(years=YEARS, authors=2, sentences=30, changes_in=1812)
    return study_by_year(tmp_path_factory.mktemp("thin"), rows)


def fold_sums(means, noise, rng, folds=12):
    """Sums [slice, fold, dimension] and masses, around a mean context for each slice."""
    mass = rng.uniform(1, 4, (len(means), folds))
    errors = rng.normal(0, noise, (*mass.shape, means.shape[1])) / np.sqrt(mass[..., None])
    return (means[:, None] + errors) * mass[..., None], mass


def test_a_sudden_change_gets_one_slice_and_a_gradual_one_a_wide_range(six):
    dates = six.drift(words=[MOVER, "sail"]).select("word", *VERDICT[2:5]).sort("word").rows()
    assert dates[0] == (MOVER, "1804", "1804", "1804")
    assert dates[1][1] in ("1802", "1803", "1804")
    assert dates[1][2:] == ("1801", "1805")


def test_only_words_that_stand_out_are_dated(six):
    table = six.drift(all=True)
    assert {MOVER, "sail", "loan"} <= set(table.filter("stands_out")["word"])
    assert table["stands_out"].mean() < 0.15
    for column in VERDICT[2:5]:
        assert table[column].is_not_null().equals(table["stands_out"], check_names=False)
    assert six.drift(1800, 1803, words=MOVER)["changed_in"].to_list() == [None]


@pytest.mark.parametrize("asked", [{}, {"start": 1801, "end": 1803}, {"start": 1805, "end": 1802}])
def test_a_timeline_has_the_verdict_and_the_dates_of_the_ranking(six, asked):
    words = [MOVER, "sail", "cash", "engin*"]
    ranked = six.drift(words=words, **asked).select("word", *VERDICT).sort("word")
    followed = six.timeline(*words, **asked).select("word", *VERDICT).unique().sort("word")
    assert followed.equals(ranked)


def test_words_share_a_baseline_and_keep_their_own_verdicts(six, said):
    table = six.timeline(MOVER, "zeppelin")
    assert set(table["first_slice"]) == {"1802"}
    assert table.filter(slice="1802")["score_from_first"].to_list() == [0, 0]
    assert table["slice_from"].unique(maintain_order=True).to_list() == ["1800", "1802"]
    assert "“engine” changed enough to stand out from the language (in 1804)" in said.text
    assert "“zeppelin” changed no more than chance explains" in said.text
    forced = six.timeline("zeppelin", start=1800)
    assert forced["score_from_first"].count() == 0
    assert forced["note"].count() == 6
    assert "Too little text for a distance from 1800: “zeppelin”." in said.text


def test_intervals_stay_on_the_scale_and_tell_change_from_the_languages(six):
    table = six.timeline(*six.drift(top=12)["word"])
    drawn = table.drop_nulls("score_from_first")
    assert len(drawn) > 60
    assert drawn["score_from_first"].is_between(drawn["low"], drawn["high"]).all()
    assert drawn["low"].min() >= 0 and drawn["high"].max() <= 1
    steady, moved = table.filter(word=MOVER)[3:5].rows(named=True)
    assert steady["low"] == 0
    assert moved["language"] <= moved["language_high"] < 0.1 < 0.5 < moved["low"]


def test_a_slice_that_lacks_a_party_does_not_take_it_from_the_others(six):
    table = six.timeline(MOVER, start=1801, end=1805, balance="party")
    assert table["note"].to_list() == ["1800 cannot be given the same mix of party", *[None] * 5]
    assert table["score_from_first"][5] > 0.5


def test_a_balanced_timeline_starts_where_the_slices_share_enough(six):
    # The first year has three Whigs, and its other writers have no like in the last.
    table = six.timeline(MOVER, balance="faction")
    assert table.select("first_slice", "slice_from", "changed_in").row(0) == (
        "1801",
        "1801",
        "1804",
    )
    assert table["score_from_first"].count() == 5


def test_the_screen_and_the_pages_show_the_range(six, command, client_of):
    assert "1801 to 1805" in command(f"drift '{six.path}' --words sail").out
    shown = command(f"timeline '{six.path}' sail").out
    assert (shown.count("likeliest"), shown.count("perhaps")) == (1, 4)
    assert "jaccard" in command(f"timeline '{six.path}' sail --method jaccard").out
    client = client_of(six)
    assert "The change came between 1801 and 1805" in client.get("/word?word=sail").text
    assert "<span>1801 to</span> <span>1805</span>" in client.get("/changes").text
    before = client.get(f"/word?word={MOVER}&end=1803").text
    assert "chance can explain the difference" in before
    assert 'changed_in":"' not in before
    assert 'changed_in":"1804' in client.get(f"/word?word={MOVER}").text


def test_thin_slices_are_pooled_and_say_so(thin, said, command, client_of):
    assert thin.timeline(MOVER, smooth=1)["score_from_first"].count() == 0
    table = thin.timeline(MOVER)
    assert "pools 5 neighbouring slices" in said.text
    assert table["score_from_first"].count() > 20
    assert (table["score_from_first"].is_null() == table["note"].is_not_null()).all()
    assert table["slice"].is_between(table["window_from"], table["window_to"]).all()
    assert table.filter(pl.col("window_to") < "1812")["score_from_first"].max() < 0.2
    assert table.filter(pl.col("window_from") >= "1812")["low"].min() > 0.4
    row = table.row(0, named=True)
    assert (row["slice_from"], row["slice_to"]) == ("1800–1804", "1819–1823")
    assert "1807" < row["changed_earliest"] <= "1812" <= row["changed_latest"] < "1817"
    assert "sliding window of 5 slices" in " ".join(thin.plot.timeline(MOVER).title.subtitle)
    assert "sliding window" in command(f"timeline '{thin.path}' {MOVER}").out
    page = client_of(thin).get(f"/word?word={MOVER}").text
    assert re.search(r"Yes\.</strong> From 1800–1804 to 1819–1823", page)


@pytest.mark.parametrize("smooth", [0, 13])
def test_a_window_must_fit_twice(thin, smooth):
    with pytest.raises(wordtide.WordtideError, match="from 1 to 12"):
        thin.timeline(MOVER, smooth=smooth)


def test_every_slice_after_the_first_window_is_in_one_that_is_clear_of_it():
    for count in range(2, 60):
        labels = [str(n) for n in range(count)]
        for size in range(1, count // 2 + 1):
            first, *others = sliding_windows.slide(labels, size)
            clear = [x for x in others if set(x.slices).isdisjoint(first.slices)]
            assert clear == [x for x in others if not x.overlaps(first)]
            assert {label for x in clear for label in x.slices} == set(labels[size:])


@pytest.mark.parametrize("truth", [0.0, 0.3, 0.8])
def test_the_interval_holds_the_true_distance(truth):
    rng = np.random.default_rng(0)
    means = np.zeros((2, 40))
    means[0, 0], means[1, :2] = 1, (1 - truth, np.sqrt(1 - (1 - truth) ** 2))
    trials = [fold_sums(means, 0.3, rng) for _ in range(200)]
    value, low, high = distances.with_intervals(*map(np.array, zip(*trials, strict=True))).T
    assert np.mean((low <= truth) & (truth <= high)) > 0.91
    assert np.median(value) == pytest.approx(truth, abs=0.04)
    assert np.median(high - low) < 0.5


def test_a_word_with_no_company_of_its_own_has_no_distance():
    rng = np.random.default_rng(0)
    trials = [fold_sums(np.zeros((2, 40)), 1, rng) for _ in range(50)]
    found = distances.with_intervals(*map(np.array, zip(*trials, strict=True)))
    assert np.isnan(found).mean() > 0.9


def test_the_range_holds_the_true_step_and_widens_with_noise():
    rng, widths = np.random.default_rng(0), []
    for noise in (0.3, 1.5):
        held, width = [], []
        for step in rng.integers(1, 8, 100):
            means = np.outer(np.arange(8) >= step, np.eye(40)[0])
            date = change_points.find(*fold_sums(means, noise, rng))
            assert date.earliest <= date.likeliest <= date.latest
            held.append(date.earliest <= step <= date.latest)
            width.append(date.latest - date.earliest + 1)
        assert np.mean(held) >= 0.93
        widths.append(np.mean(width))
    assert widths[0] < 1.3 < 2.5 < widths[1]


def test_a_change_within_a_gap_may_lie_anywhere_in_it():
    means = np.outer(np.arange(40) >= 22, np.eye(10)[0])
    sums, mass = fold_sums(means, 0.05, np.random.default_rng(0))
    sums[20:25], mass[20:25] = 0, 0
    assert change_points.find(sums, mass) == (25, 20, 25)
