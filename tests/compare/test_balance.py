"""Comparing like with like, on corpora whose slices differ in genre."""

import re

import numpy as np
import polars as pl
import pytest
from corpora import MOVER, QUICK, WORDS, planted

import wordtide
from wordtide.runtime.notes_and_progress import watching
from wordtide.web import write_report

TALKED = {"mast": "psalm", "psalm": "mast", "coin": "sword", "sword": "coin"}
VOICES = {
    "novel": "oh you said she would come here now and tell him why we do not know",
    "essay": "thus such facts which are being shown by these may therefore also be its own case",
}
NOVELS = {1800: 8, 1850: 16, 1900: 24}  # of 32 authors


def two_genres(novels=NOVELS, authors=32, seed=0):
    """In every period, novels have phrases of their own and use four words in other senses."""
    rows = planted(years=list(novels), authors=authors, sentences=100, seed=seed)
    for n, row in enumerate(rows):
        row["genre"] = "novel" if n % authors < novels[row["year"]] else "essay"
        if row["genre"] == "novel":
            row["text"] = re.sub("[a-z]+", lambda m: TALKED.get(m[0], m[0]), row["text"])
        row["text"] += f" {VOICES[row['genre']]}." * 8
    return rows


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    study = wordtide.Study.create(tmp_path_factory.mktemp("mixed") / "mixed.study")
    study.add(two_genres(), copies="all")  # a genre's voice is one sentence, in each of its texts
    study.slice(every=50)
    study.train(**QUICK)
    return study


@pytest.fixture
def sliced(study_of):
    def make(rows):
        study = study_of(rows, copies="all")
        study.slice(every=50)
        return study

    return make


def called(table):
    return set(table.filter(pl.col("q") < 0.05)["word"])


def test_genre_passes_for_change_unless_the_slices_are_balanced(mixed, said):
    assert called(mixed.drift(balance="none", all=True)) >= set(TALKED)
    assert "genre is “essay” fall from 75% to 25% of the text. The slices were not" in said.text
    for balance in (None, "auto", "Genre"):
        table = mixed.drift(balance=balance, all=True)
        assert not called(table) & set(TALKED)
        assert table.select("word", "stands_out", "changed_in").row(0) == (MOVER, True, "1900")
        assert table["stands_out"].sum() == 1


@pytest.mark.parametrize("balance", ["auto", "genre"])
def test_a_timeline_gives_all_its_slices_one_mix(mixed, balance):
    plain = mixed.timeline("mast", balance="none")
    assert plain["score_from_first"][2] > 0.2
    assert plain["changed_in"][0] is not None
    table = mixed.timeline("mast", MOVER, balance=balance)
    assert table.filter(word="mast")["score_from_first"].abs().max() < 0.05
    assert table["changed_in"].to_list() == [None] * 3 + ["1900"] * 3


@pytest.mark.parametrize("balance", ["auto", "genre", "none"])
def test_balancing_takes_one_note_which_leads_with_the_column(mixed, balance):
    with watching() as watch:
        mixed.plot.balance(balance=balance)
    [said] = watch.notes
    assert str(said).startswith(
        "Documents whose genre is “essay” fall from 75% to 25% of the text."
    )
    assert said.warning == (balance == "none")


def test_the_weights_and_the_remaining_sample_are_those_worked_by_hand(mixed, said):
    # A quarter are novels on one side and three quarters on the other, so the common mix is even.
    units = mixed.plot.table(mixed.plot.balance(balance="genre")).filter(axis=1, slice="1800")
    novel = units["document"].str.slice(5).cast(int) < 8
    assert units["weight"].to_numpy() == pytest.approx(np.where(novel, 2, 2 / 3))
    row = mixed.balance(balance="genre").row(0, named=True)
    assert [row["kept_from"], row["kept_to"]] == pytest.approx([1 / (4 / 4 + 3 / 4 * 4 / 9)] * 2)
    assert "like having 75% of the text in 1800" in said.text
    assert "novel 25% → 75%" in said.text


def test_the_first_axis_is_the_genre(mixed, command):
    row = command(f"balance {mixed.path} --format csv").table.row(0, named=True)
    assert row["follows"].startswith("genre (9")
    assert set(row["words_high"].split(", ")) <= set(VOICES["novel"].split())
    assert set(row["words_low"].split(", ")) <= set(VOICES["essay"].split())
    genres = dict(mixed.documents().select("id", "genre").rows())
    assert {genres[id_] for id_ in row["documents_high"].split("; ")} == {"novel"}
    # Half of the authors moved, between two points that lie 1 / √(1/4 × 3/4) deviations apart.
    assert row["gap"] == pytest.approx(0.5 / np.sqrt(3 / 16), abs=0.1)
    assert abs(row["gap_balanced"]) < 0.02
    assert row["words_high"] in command(f"balance {mixed.path}").out


def test_an_author_of_both_genres_is_weighed_document_by_document(sliced):
    rows = two_genres({1800: 8, 1900: 24})
    study = sliced(row | {"author": f"{row['year']} {n % 8}"} for n, row in enumerate(rows))
    table = study.balance(balance="genre")
    assert table.facts["unit"] == "author"
    assert table["kept_from"][0] == pytest.approx(0.75)


def test_slices_that_do_not_overlap_are_said_to(sliced, said):
    rows = two_genres({1800: 0, 1900: 16}, authors=16)
    for n, row in enumerate(rows):  # some essays and novels are more so than others
        row["text"] += f" {VOICES[row['genre']]}." * (n % 8)
    study = sliced(rows)
    with pytest.raises(wordtide.WordtideError, match='do not overlap in "genre"'):
        study.balance(balance="genre")
    assert study.balance()["gap_balanced"].max() > 3
    assert "1900 of “" in said.text
    assert "Too few texts are alike to even this out" in said.text
    assert "Each slice has one genre" in said.text
    with pytest.raises(wordtide.NotFoundError, match='no column "gnere"'):
        study.balance(balance="gnere")


@pytest.mark.parametrize("alike", [6, 12])
def test_a_few_odd_authors_are_not_made_to_stand_for_a_period(sliced, alike):
    """A few of 80 late authors write as the early ones did, and at greater length than the rest."""
    rows = two_genres({1800: 0, 1900: 80 - alike}, authors=80)
    for row in rows:
        if row["year"] == 1900 and row["genre"] == "novel":
            row["text"] = row["text"][-1000:]
    study = sliced(rows)
    units = study.plot.table(study.plot.balance()).filter(axis=1, slice="1900")
    plain, weighed = units["mass"], units["mass"] * units["weight"]
    worth = [mass.sum() ** 2 / (mass**2).sum() for mass in (plain, weighed)]
    assert worth[1] >= worth[0] / 5
    assert (units["weight"].max() > 2) == (alike == 12)


def test_a_kind_that_one_slice_lacks_is_left_out_of_both(sliced, said):
    study = sliced(two_genres({1800: 0, 1850: 16, 1900: 8}, authors=16))
    study.train(**QUICK)
    table = study.drift(balance="genre")
    assert table.facts["kept"] == pytest.approx({"1800": 1, "1900": 0.5})
    assert not called(table) & set(TALKED)
    assert table["word"][0] == MOVER
    # The slice between has no essays, so it cannot say on which side of it the change lies.
    assert table.select("changed_earliest", "changed_latest").row(0) == ("1850", "1900")


@pytest.mark.parametrize("seed", range(4))
def test_weights_stay_sound_on_few_and_odd_units(sliced, seed):
    rng = np.random.default_rng(seed)
    rows = planted(authors={1800: 1 + 3 * seed, 1900: int(rng.integers(1, 20))}, sentences=10)
    for row in rows[1:-1]:
        row |= {"text": row["text"][: rng.integers(3, 900)], "age": [None, 30, 40][rng.integers(3)]}
    study = sliced([rows[0] | {"age": 30}, *rows[1:-1], rows[-1] | {"age": 30}])
    for balance in ("auto", "age"):
        units = study.plot.table(study.plot.balance(balance=balance))
        means = units.group_by("slice").agg(pl.col("weight").dot("mass") / pl.col("mass").sum())
        assert means["weight"].to_numpy() == pytest.approx(1)
        assert units["weight"].min() >= 0


def test_names_explain_nothing_unless_asked_for(sliced):
    rows = planted()
    for row in rows:
        row["text"] = re.sub(
            rf" ({'|'.join(WORDS['sea'][2:])})", lambda m: m[0].title(), row["text"]
        )
        row["text"] += " Tale II the barn and the mill. Tale IV the tax in a purse."
    study = sliced(rows)
    study.train(**QUICK)
    names = set(WORDS["sea"][2:])
    clean, whole = (study.drift(words=MOVER, all=x).row(0, named=True) for x in (False, True))
    for column in ("neighbors_to", "context_to"):
        assert set(whole[column].split(", ")) & names
        assert set(clean[column].split(", ")[:2]) == {"ship", "sail"}
        assert not set(clean[column].split(", ")) & names
    assert study.drift(words="tale")["flag"][0] == "not prose"


def test_a_papers_report_sets_its_ranking_beside_ours(study_of, tmp_path):
    rows = two_genres({1800: 4, 1900: 12}, authors=16)
    study = study_of(rows, copies="all")
    study.slice(preset="paper")
    study.train(**QUICK)
    write_report(study, tmp_path / "report.html", top=1, balance="genre")
    page = (tmp_path / "report.html").read_text("utf-8")
    rivals = page.partition('id="rivals"')[2].partition("</section>")[0]
    theirs, ours = re.findall('<th scope="row"[^>]*>(.*?)</th>', rivals)
    assert (theirs, ours) == (study.drift()["word"][0], MOVER)
    assert "differ in kind" in page
    assert re.search(r"mix of “genre”\.\s+Uneven .* with 75% of the text in 1800", page)
