"""Spread in a language that drifts, where only the planted words have a history."""

import numpy as np
import polars as pl
import pytest
from corpora import GLUE, MOVER, QUICK, planted
from scipy.stats import binomtest

import wordtide
from wordtide.private_columns import TIME
from wordtide.usage import spread_levels
from wordtide.usage.spread import spread
from wordtide.usage.spread_lateness import Lateness

YEARS = range(1800, 1850, 10)
UNCHANGED = ["psalm", "cash", "sword", "cradle"]
FINDINGS = ["share", "low", "high", "lead", "p", "role", "adopted_in", "match"]


def modernised(text, share, rng):
    """With that share of the commonest words in a new spelling."""
    words = np.array(text.split(), object)
    new = np.isin(words, GLUE) & (rng.random(len(words)) < share)
    words[new] += "x"
    return " ".join(words)


@pytest.fixture(scope="module")
def drifting(tmp_path_factory):
    """The commonest words slowly change their spelling, and do so first in paper B.

    Paper A moves "engine" to the sea in 1810, and B and C in 1830. Paper D is a leaflet, which has
    it there all along, in two uses a slice. "zeppelin" is the whim of one late author.
    """
    rng = np.random.default_rng(0)
    rows = []
    for seed, (paper, moves_in) in enumerate({"A": 1810, "B": 1830, "C": 1830}.items()):
        for row in planted(YEARS, 5, sentences=60, changes_in=moves_in, seed=seed):
            modern = (row["year"] - 1800) / (10 if paper == "B" else 40)
            text = modernised(row["text"].lower(), modern, rng)
            name = paper + row["id"]
            rows.append(row | {"id": name, "author": name, "paper": paper, "text": text})
    rows[-1]["text"] += " zeppelin sail" * 30
    for year in YEARS:
        text = f"ship sail wave mast {MOVER} tide deck gale keel. " * 2
        rows.append({"id": f"D{year}", "author": "D", "year": year, "paper": "D", "text": text})
    study = wordtide.Study.create(tmp_path_factory.mktemp("drifting"))
    study.add(rows)
    study.slice(every=10)
    study.train(**QUICK)
    return study


def parts_played(table):
    return {
        paper: tuple(rest) for paper, *rest in table.select("paper", "role", "adopted_in").rows()
    }


def test_the_leader_is_the_first_in_the_word_and_not_in_the_language(drifting, said):
    table = drifting.spread(MOVER, by="paper")
    assert parts_played(table) == {
        "A": ("led", "1810"),
        "B": ("followed", "1830"),
        "C": ("followed", "1830"),
        "D": (None, None),  # the first of all, but in a handful of uses
    }
    assert '"A" led.' in said.text


def test_a_share_is_the_planted_share_of_uses(drifting):
    table = drifting.spread(MOVER, by="paper")
    moved_in = pl.col("paper").replace_strict({"A": 1810, "B": 1830, "C": 1830, "D": 1800})
    truth = (pl.col("slice").cast(int) >= moved_in).cast(float)
    assert table.select((pl.col("share") - truth).abs().max()).item() < 0.1
    for low, share, high in table.select("low", "share", "high").rows():
        assert 0 <= low <= share <= high <= 1
    assert table.filter(paper="D")["low"].max() < 0.5  # two uses that agree prove little


def test_a_word_that_does_not_stand_out_has_frequencies_and_no_history(drifting, said):
    table = drifting.spread("psalm", by="paper")
    assert table.schema == drifting.spread(MOVER, by="paper").schema
    assert table.select(FINDINGS).count().row(0) == (0,) * len(FINDINGS)
    assert '"psalm" does not stand out' in said.text
    row = table.filter(paper="B", slice="1820").row(0, named=True)
    documents = drifting.documents(where=["paper=B", "year=1820"])
    uses = sum(drifting.text(name).count("psalm") for name in documents["id"])
    assert row["uses"] == uses
    assert row["per_million"] == pytest.approx(1e6 * uses / documents["tokens"].sum())
    assert "Frequency of" in drifting.plot.spread("psalm", by="paper").to_json()


def test_the_verdict_is_that_of_the_slices_asked_for(drifting):
    assert not drifting.spread(MOVER, 1830, 1840, by="paper")["adopted_in"].count()


@pytest.mark.parametrize("word", UNCHANGED)
def test_the_drift_of_the_language_is_no_later_use_even_without_the_verdict(drifting, word):
    table = spread(drifting._models, word, "paper", None, None, {}, stands_out=lambda _: True)
    assert not table["adopted_in"].count()


def test_one_writers_whim_is_no_new_term(drifting, said):
    table = drifting.spread("zeppelin", by="paper")
    assert table["uses"].sum() == 30
    assert not table["adopted_in"].count()
    assert "does not change clearly enough" in said.text


def test_another_judge_of_lateness_sets_the_shares(drifting):
    def from_1820(models, uses, documents):
        is_later = (uses[TIME] >= 2).to_numpy().astype(float)
        return Lateness(is_later, degree=is_later, rule="")

    table = spread(drifting._models, "psalm", "paper", None, None, {}, lambda _: True, from_1820)
    assert table["share"].to_list() == (table["slice"] >= "1820").cast(float).to_list()
    assert parts_played(table) == dict.fromkeys("ABC", (None, "1820"))


def test_a_column_that_an_end_lacks_is_named(study_of):
    rows = planted(authors=4, sentences=20)
    study = study_of(row | {"kind": row["kind"] if row["year"] > 1800 else None} for row in rows)
    study.slice(every=100)
    with pytest.raises(wordtide.WordtideError, match="No document in slice 1800 has a kind"):
        study.spread(MOVER, by="kind")


def shares_of(later, uses, group):
    texts = {"group": group, TIME: 0, "uses": uses, "share": later / uses, "mass": np.sqrt(uses)}
    return spread_levels.shares(pl.DataFrame(texts))


def test_texts_of_one_use_each_have_wilsons_interval():
    cell = shares_of(np.arange(20) < 3, np.ones(20, int), np.zeros(20))
    expected = binomtest(3, 20).proportion_ci(method="wilson")
    assert cell.select("low", "high").row(0) == pytest.approx(tuple(expected), abs=1e-4)


@pytest.mark.parametrize("texts", [1, 3, 10])
def test_intervals_of_a_share_hold_where_authors_have_habits(texts):
    rng = np.random.default_rng(0)
    group = np.repeat(np.arange(500), texts)
    uses = rng.integers(1, 60, len(group))
    cells = shares_of(rng.binomial(uses, rng.beta(3, 7, len(group))), uses, group)
    assert 0.92 <= ((cells["low"] < 0.3) & (cells["high"] > 0.3)).mean() <= 0.99
