"""The context test, on corpora with planted changes."""

import re

import numpy as np
import polars as pl
import pytest
from corpora import MOVER, QUICK, WORDS, planted

import wordtide
from wordtide.change.methods.context_test import distances
from wordtide.change.turnover import turnover
from wordtide.compare.comparison import Comparison
from wordtide.corpus.corpus import Corpus
from wordtide.store import Store


@pytest.fixture
def ready(study_of):
    def make(rows, **options):
        study = study_of(rows, **options)
        study.slice(every=50)
        study.train(**QUICK)
        return study

    return make


def replaced(rows, old, new, when):
    pattern = re.compile(rf"\b{old}\b", re.IGNORECASE)
    return [row | {"text": pattern.sub(new, row["text"])} if when(row) else row for row in rows]


def test_the_change_is_found_explained_and_dated(trained):
    table = trained.drift()
    top = table.row(0, named=True)
    assert (top["word"], top["changed_in"], top["unit"]) == (MOVER, "1900", "author")
    assert top["q"] < 0.01
    assert top["score"] > 5 * table["score"][1]
    for side, topic in (("from", "farm"), ("to", "sea")):
        assert set(top[f"neighbors_{side}"].split(", ")) <= set(WORDS[topic])
        assert set(top[f"context_{side}"].split(", ")) <= set(WORDS[topic])
    p = sorted(table["p"])
    steps = [min(x * len(p) / (j + 1) for j, x in enumerate(p) if j >= i) for i in range(len(p))]
    assert sorted(table["q"]) == pytest.approx(steps)
    assert trained.drift(1800, 1850, words=MOVER)["q"][0] > 0.05


def test_partial_trades_rank_first_and_few_calls_are_wrong(ready):
    trades = {"sail": "loan", "barn": "psalm", "siege": "aunt"}
    trades |= {b: a for a, b in trades.items()}
    precisions, called = [], []
    for seed in range(3):
        rng, rows = np.random.default_rng(seed), planted(changes_in=None, seed=seed)
        for row in rows[16:]:
            words = row["text"].split()
            row["text"] = " ".join(trades.get(w, w) if rng.random() < 0.35 else w for w in words)
        table = ready(rows).drift(all=True)
        changed = table["word"].is_in(list(trades))
        precisions.append((np.arange(1, 7) / (changed.arg_true().to_numpy() + 1)).mean())
        called += changed.filter(table["q"] < 0.05).to_list()
    assert np.mean(precisions) > 0.8
    assert sum(called) == 18
    assert np.mean(called) > 0.8


@pytest.mark.parametrize("later", [32, 8])
def test_nothing_is_called_when_nothing_changed(ready, later):
    authors = {1800: 32, 1900: later}
    tables = [
        ready(planted(authors=authors, changes_in=None, seed=seed)).drift(all=True)
        for seed in range(3)
    ]
    assert sum((table["q"] < 0.05).sum() for table in tables) <= 2
    # A topic's words move together, so this is a mean of few independent values.
    assert 0.3 < pl.concat(tables)["p"].mean() < 0.7


@pytest.mark.parametrize(("documents", "unit"), [(10, "document"), (1, "block")])
def test_it_works_without_authors_and_names_the_unit(ready, documents, unit):
    rows = planted(authors=documents, sentences=1500 // documents)
    table = ready([row | {"author": "Anonymous"} for row in rows]).drift()
    assert table.select("word", "unit").row(0) == (MOVER, unit)


def test_too_few_units_are_explained(trained):
    with pytest.raises(wordtide.WordtideError, match=r'too few values of "kind".* has 2.* needs 4'):
        trained.drift(unit="kind")


def test_misleading_words_are_flagged_but_never_hidden_from_who_asks(ready, said):
    rows = planted()
    rows = replaced(rows, "harbour", "harbor", lambda row: row["year"] == 1900)
    for row in rows[:8]:  # a rare old spelling, beside the usual one
        row["text"] = row["text"].replace("sword", "swoord", 2)
    rows = replaced(rows, "cousin", "Rose", lambda row: True)
    rows = replaced(rows, "abbey", "the Church", lambda row: True)
    rows = replaced(rows, "musket", "the Iron Duke", lambda row: True)
    rows = replaced(rows, "cannon", "the League of Nations", lambda row: True)
    for row in rows:  # The marks of a list; enough other words keep them from the commonest.
        others = " ".join(f"filler{a}{b}" for a in "abcdefghij" for b in "klmnopqrst")
        row["text"] += f" The ship and (c) the tide. {others}." * 3 + f" {others}."
    rows[0]["text"] += " The whale and the gale of the tide." * 900
    rows = replaced(rows, "keel", "whale", lambda row: True)
    for row in rows:
        row["text"] += " The ship in the harbour and the ship in the harbor." * 2
    study = ready(rows, copies="all")
    flags = dict(study.drift(all=True).drop_nulls("flag").select("word", "flag").rows())
    assert [flags.get(w) for w in ("rose", "whale", "harbor", "church")] == [
        *("name", "one author", "spelling", None)
    ]
    assert [flags.get(w) for w in ("iron", "duke", "c")] == ["name", "name", "letter"]
    assert flags.get("league") == "name"
    assert "sword" not in flags
    assert not set(flags) & set(study.drift()["word"])
    assert f"{len(flags)} flagged words set aside" in said.text
    assert study.drift(words=["rose"])["flag"].to_list() == ["name"]


def test_a_compound_that_loses_its_hyphen_is_no_change_in_its_parts(ready):
    rows = planted()
    for row in rows:
        joint = "-" if row["year"] < 1900 else ""
        row["text"] += f" The flood{joint}water of the ship. The water and the wind." * 3
        row["text"] += " The north-wind of the ship, and the northwind." * 3
    study = ready(rows, copies="all")
    flags = dict(study.drift(words=["water", "wind"]).select("word", "flag").rows())
    assert flags == {"water": "spelling", "wind": None}


def test_a_new_word_appears_and_has_no_score(ready):
    study = ready(replaced(planted(), "musket", "rifle", lambda row: row["year"] == 1900))
    changes = dict(study.turnover().select("word", "change").rows())
    assert changes == {"rifle": "appears", "musket": "vanishes"}
    for method in ("context", "jaccard", "cosine"):
        row = study.drift(method=method, words=["rifle"]).row(0, named=True)
        assert row["score"] is None
        assert "occurs 0 times in slice 1800" in row["note"]


def test_typical_passages_show_the_new_use_from_different_authors(ready):
    rows = planted(changes_in=None)
    for row in rows[16:]:
        row["text"] += " " + "ship sail mast deck tide engine gale keel wave shore anchor. " * 3
    study = ready(rows, copies="all")
    typical = study.passages(MOVER, slice=1900, top=10, width=12)
    assert typical["right"].str.starts_with(" gale keel").all()
    assert typical["author"].n_unique() == 10
    assert set(typical["order"]) == {"typical"}
    chance = study.passages(MOVER, slice=1900, top=10, width=12, order="random")
    assert chance["right"].str.starts_with(" gale keel").sum() < 7


def test_the_distance_between_folds_is_the_sum_over_their_pairs():
    rng = np.random.default_rng(0)
    sums, mass = (
        rng.normal(size=(2, 5, 3)) + np.array([[[3, 0, 2]], [[0, 3, 2]]]),
        rng.uniform(1, 4, (2, 5)),
    )

    def product(s, t):
        pairs = [(i, j) for i in range(5) for j in range(5) if (s, i) != (t, j)]
        total = sum(sums[s, i] @ sums[t, j] for i, j in pairs)
        return total / sum(mass[s, i] * mass[t, j] for i, j in pairs)

    expected = 1 - 2 * product(0, 1) / (product(0, 0) + product(1, 1))
    assert 0 < expected < 1
    assert distances.estimates(sums, mass) == pytest.approx(expected)


def test_a_vanishing_word_is_judged_where_it_is_common(study_of):
    rows = replaced(planted(), "musket", "rifle", lambda row: row["year"] == 1900)
    rows[-1]["text"] += " The Musket of the musket." * 2  # one author has all its last uses
    rows[0]["text"] += " The whale of the tide." * 30  # and another all of these
    study = study_of(rows)
    study.slice(every=50)
    flags = dict(study.turnover(all=True).select("word", "flag").rows())
    assert flags == {"musket": None, "rifle": None, "whale": "one author"}


def test_groups_that_overlap_in_time_are_no_sequence(study_of):
    rows = planted(years=(1800, 1850, 1900), authors=8)
    for dates in ({"year": None}, {"year": 1990}):
        parties = {1800: "Green", 1850: "Red", 1900: "White"}
        study = study_of(row | {"party": parties[row["year"]]} | dates for row in rows)
        study.slice(by="party")
        study.train(**QUICK)
        top, timeline = study.drift().row(0, named=True), study.timeline(MOVER)
        assert (top["word"], top["changed_in"], top["change_p"]) == (MOVER, None, None)
        assert timeline["score"].count() == timeline["changed_in"].count() == 0
        assert timeline["score_from_first"][2] > 0.3
        assert study.concepts(["ship"], per_slice=True)["enters"].count() == 0
        assert "joined in order" not in str(study.plot.map(MOVER).title)
        assert "from Green" in study.plot.timeline(MOVER, method="jaccard").to_json()


def test_turnover_keeps_to_the_documents_of_its_comparison(study_of):
    rows = replaced(planted(), "musket", "rifle", lambda x: x["year"] == 1900 and x["kind"] == "a")
    study = study_of(rows)
    study.slice(every=50)
    corpus = Corpus(Store(study.path))
    for kind, words in {"a": {"musket", "rifle"}, "b": set()}.items():
        comparison = Comparison.between(corpus, None, None, {"where": f"kind={kind}"})
        assert set(turnover(comparison, True)["word"]) == words
