"""Balancing takes out genre and leaves time alone, in a language that drifts within its slices."""

import re

import numpy as np
import polars as pl
import pytest
from corpora import QUICK, WORDS, planted

import wordtide

YEARS = range(1800, 1900, 2)
OLD = ["whilst", "hath", "doth", "upon", "thus", "shall", "thereof", "herein", "unto", "whence"]
NEW = ["while", "has", "does", "on", "so", "will", "its", "here", "into", "where"]
CHATTY = ["oh", "you", "said", "she", "would", "come", "now", "tell", "him", "why"]
FORMAL = ["such", "facts", "which", "are", "being", "shown", "by", "these", "may", "case"]
TRADED = {"mast": "psalm", "psalm": "mast", "coin": "sword", "sword": "coin"}
TALKED = {"hay": "cradle", "cradle": "hay"}


def drifting(novel_share=lambda time: 0, seed=0):
    """New words oust old ones and four words slowly trade places. Novels have ways of their own."""
    rng = np.random.default_rng(seed)
    rows = planted(years=YEARS, authors=2, sentences=60, changes_in=None, seed=seed)
    for row in rows:
        time = (row["year"] - 1800) / 100
        is_novel = rng.random() < novel_share(time)

        def reworded(match, time=time, is_novel=is_novel):
            word = match[0]
            if word in TRADED and rng.random() < 0.6 * time:
                return TRADED[word]
            return TALKED.get(word, word) if is_novel else word

        fashions = np.where(rng.random(300) < time, rng.choice(NEW, 300), rng.choice(OLD, 300))
        voice = rng.choice(CHATTY if is_novel else FORMAL, 150)
        row["text"] = re.sub("[a-z]+", reworded, row["text"])
        row["text"] += f" {' '.join(fashions)}. {' '.join(voice)}."
        row["genre"] = "novel" if is_novel else "essay"
        row["party"] = "Radical" if 1835 < row["year"] < 1865 else "Tory" if time < 0.5 else "Whig"
    return rows


def mean_years(study, balance):
    units = study.plot.table(study.plot.balance(balance=balance)).filter(axis=1)
    year = pl.col("document").str.head(4).cast(int)
    mass = pl.col("mass") * pl.col("weight")
    return units.group_by("slice").agg(year.dot(mass) / mass.sum()).sort("slice")["document"]


def called(study, balance):
    table = study.drift(words=[word for words in WORDS.values() for word in words], balance=balance)
    return set(table.filter(pl.col("q") < 0.05)["word"])


@pytest.fixture(scope="module")
def growing(tmp_path_factory):
    """The novel's share grows steadily too."""
    study = wordtide.Study.create(tmp_path_factory.mktemp("growing") / "growing.study")
    study.add(drifting(novel_share=lambda time: time))
    study.slice(every=50)
    study.train(**QUICK)
    return study


def test_a_slow_change_is_found_while_a_growing_genre_is_taken_out(growing):
    assert called(growing, "none") >= {*TRADED, *TALKED}
    found = called(growing, "auto")
    assert found >= set(TRADED)
    assert not found & set(TALKED)


def test_the_weights_keep_the_slices_dates(growing):
    assert mean_years(growing, "auto").to_list() == pytest.approx([1824, 1874], abs=3)


def test_time_is_named_and_a_party_that_follows_it_is_not(study_of, said):
    study = study_of(drifting())
    study.slice(every=50)
    table = study.balance()
    [time] = table.filter("is_time").to_dicts()
    assert time["follows"].startswith("year (")
    assert set(time["words_low"].split(", ")) <= set(OLD)
    assert set(time["words_high"].split(", ")) <= set(NEW)
    assert time["gap_balanced"] == pytest.approx(time["gap"], rel=0.1)
    assert table["follows"].count() == 1
    assert f"Axis {time['axis']} follows the year" in said.text
    assert "No axis follows party" in said.text
    assert "whose party" not in said.text


def test_a_column_that_pulls_the_dates_together_is_said_to(growing, said):
    growing.balance(balance="party")  # which keeps only the Radicals, of 1836 to 1864
    assert re.search("closer in time, from about 1824 and 1874 to 1842 and 1857", said.text)


def test_a_folder_for_each_year_is_not_taken_for_a_kind_of_writing(study_of, said):
    rows = drifting()
    for row in rows:
        row["year"] = row["year"] // 25 * 25
        row["session"] = f"Session of {row['year']}"
    study = study_of(rows)
    study.slice(every=50)
    assert "session" not in f"{study.balance()['follows'].to_list()} {said.text}"


def test_months_are_time_too(study_of):
    rows = drifting()
    for row in rows:
        months = (row.pop("year") - 1800) * 24 // 100
        row["date"] = f"{2020 + months // 12}-{months % 12 + 1:02}-10"
    study = study_of(rows)
    study.slice(every=1)
    time = study.balance().filter("is_time").row(0, named=True)
    assert time["gap_balanced"] == pytest.approx(time["gap"], rel=0.1)


def test_between_groups_time_is_balanced_like_any_other_difference(study_of):
    rng = np.random.default_rng(1)
    rows = drifting()
    for row in rows:
        row["house"] = "Commons" if rng.random() < (row["year"] - 1800) / 100 else "Lords"
    study = study_of(rows)
    study.slice(by="house")
    table = study.balance()
    assert not table["is_time"].any()
    assert table["follows"][0].startswith("year (")
    assert table["gap"][0] > 0.5
    assert abs(table["gap_balanced"][0]) < 0.05


def test_a_party_is_not_credited_with_the_habits_of_a_few_authors(study_of):
    rows = planted(authors=24, sentences=20)
    for n, row in enumerate(rows):
        writer = n % 3
        row |= {"author": f"{row['year']} {writer}", "party": "Whig" if writer else "Tory"}
        row["text"] += f" {' '.join([CHATTY, FORMAL, OLD][writer])}." * 8
    study = study_of(rows)
    study.slice(every=100)
    table = study.balance()
    assert table.facts["unit"] == "document"
    assert "party" not in table["follows"].str.join().item()
