"""A study with copies answers as one does from which they were cut out by hand."""

import json
import zipfile

import numpy as np
import polars as pl
import pytest
from corpora import MOVER, QUICK, planted, vectors_of
from polars.testing import assert_frame_equal

import wordtide
from wordtide import WordtideError

MENU = f"Home Login {MOVER} Search Archive ship Subscribe Contact About Help Privacy Terms Cookies"
ROWS = planted(authors=12, sentences=100)
SEA = {"sea": {"words": ["ship", "sail"]}}


def built(path, rows, **options):
    study = wordtide.Study.create(path)
    study.add(rows, **options)
    study.slice(every=100)
    study.train(**QUICK)
    return study


def halves(n):
    """A text in two. Words of its own stand at the cut, so that no match runs on by chance."""
    sentences, own = ROWS[n]["text"].split(". "), f"own{chr(97 + n)}"
    before, after = ". ".join(sentences[:40]), ". ".join(sentences[40:])
    return f"{before} {f'{own} ' * 7}{MOVER} {own}", f"{f'{own} ' * 9}{after}"


def reprints(rows):
    return [
        row | {"id": f"reprint {n}", "author": "the press", "year": 1900}
        for n, row in enumerate(rows[:3])
    ]


@pytest.fixture(scope="module")
def littered(tmp_path_factory):
    """A menu stands in the middle of every document, and three are reprinted."""
    rows = [row | {"text": f" {MENU} ".join(halves(n))} for n, row in enumerate(ROWS)]
    return built(tmp_path_factory.mktemp("copies") / "littered.study", rows + reprints(rows))


@pytest.fixture(scope="module")
def cut(tmp_path_factory):
    """The same texts, each as two documents."""
    rows = [
        row | {"id": f"{row['id']} {part}", "text": text}
        for n, row in enumerate(ROWS)
        for part, text in enumerate(halves(n))
    ]
    return built(tmp_path_factory.mktemp("copies") / "cut.study", rows, copies="all")


@pytest.mark.parametrize("term", [MOVER, "ship|sail", "the ship"])
@pytest.mark.parametrize(
    "options", [{}, {"where": "kind=a", "unit": "author"}, {"balance": "kind"}]
)
def test_no_window_of_a_collocate_reaches_into_a_copy_or_across_it(littered, cut, term, options):
    found, expected = (x.collocates(term, window=20, **options) for x in (littered, cut))
    assert_frame_equal(found.drop("documents"), expected.drop("documents"))


def test_rates_and_concepts_are_of_the_words_that_count(littered, cut):
    for ask in (
        lambda study: study.timeline(MOVER, "the ship")["word", "slice", "count", "per_million"],
        lambda study: study.cfidf(SEA, by="author", idf="passage")["author", "hits", "tokens"],
        lambda study: study.spread(MOVER, by="kind")["kind", "slice", "uses", "per_million"],
        lambda study: study.drift(all=True)["word", "count_from", "count_to"].sort("word"),
    ):
        assert_frame_equal(ask(littered), ask(cut), check_row_order=False)
    assert vectors_of(littered)[0] == vectors_of(cut)[0]
    assert littered.drift()["word"][0] == MOVER


def test_blocks_hold_only_the_words_that_count(littered, cut):
    found, expected = (x.collocates(MOVER, unit="block") for x in (littered, cut))
    assert_frame_equal(found.drop("documents", "units"), expected.drop("documents", "units"))
    assert littered.drift(unit="block")["word"][0] == MOVER


def test_a_family_is_tested_on_the_same_windows_as_a_word(littered):
    """One is read from the uses, and the other in a pass over the text."""
    scores = littered.drift(words=[MOVER, f"{MOVER}|login|{MOVER} cookies"])["score"]
    assert scores[0] == pytest.approx(scores[1], rel=0.01)


def test_reprints_change_neither_models_nor_scores(tmp_path, said):
    study = built(tmp_path / "s", ROWS)
    ranking, scores = study.drift(all=True), study.cfidf(SEA)
    study.add(reprints(ROWS))
    assert "Copies: 4,800 words (11%) repeat other documents." in said.text
    assert_frame_equal(study.drift(all=True), ranking)  # with no training
    assert_frame_equal(study.cfidf(SEA).head(24), scores)
    assert study.cfidf(SEA, wide=True).row(-1) == ("reprint 2", 0, None)
    assert "3 documents not scored, as wholly copied" in said.text

    study.add(ROWS[:1], copies="all")
    assert study.cfidf(SEA)["cfidf"].count() == 27
    with pytest.raises(WordtideError, match="does not have"):
        study.drift()


@pytest.mark.parametrize("joint", [False, True])
def test_dates_that_make_a_copy_the_original_leave_a_trained_study_ready(tmp_path, said, joint):
    """The two slices keep their documents, but the shared passage moves from one to the other."""
    rows = [row | {"half": "ab"[n % 2], "year": 1900} for n, row in enumerate(ROWS)]
    rows[0] |= {"text": f"{rows[0]['text']} {MENU}", "year": 1800}
    rows[1] |= {"text": f"{MENU} {rows[1]['text']}"}

    def trained(name):
        study = wordtide.Study.create(tmp_path / name)
        study.add(rows)
        study.slice(by="half")
        study.train(**QUICK, joint=joint)
        return study

    corrected = trained("corrected")
    corrected.annotate(pl.DataFrame({"id": [rows[2]["id"]], "year": [1850]}))
    assert "again" not in said.text
    corrected.annotate(pl.DataFrame({"id": [rows[1]["id"]], "year": [1700]}))
    assert "Training 3 models again" in said.text

    rows[1]["year"], rows[2]["year"] = 1700, 1850
    right_from_the_start = trained("right")
    for ask in (lambda study: study.drift(all=True), lambda study: study.neighbors(MOVER)):
        assert_frame_equal(ask(corrected), ask(right_from_the_start))


def test_counts_and_passages_keep_their_copies_and_mark_them(littered, cut):
    words = littered.words()
    assert words.filter(word="login").row(0) == ("login", 27, 27)
    own = words.select("word", count=pl.col("count") - pl.col("copied")).filter(pl.col("count") > 0)
    assert_frame_equal(own, cut.words(), check_row_order=False)

    uses = littered.passages(MOVER, order="date")
    assert len(uses) == words.filter(word=MOVER)["count"].item()
    assert (~uses["copied"]).sum() == cut.words(MOVER)["count"].item()
    reprinted = uses.filter(~pl.col("left").str.ends_with("Login "), id="reprint 1")
    assert set(reprinted["copy_of"]) == {"1800-1"}
    assert uses.filter(~pl.col("copied"))["copy_of"].count() == 0
    assert littered.passages(MOVER, order="typical")["copied"].is_sorted()
    assert not littered.passages("own*", where="author=the press")["copied"].any()


def test_the_marks_show(littered, command, client_of):
    screen = command(f"passages {littered.path} login --format table").out
    assert screen.count("copy") > 10
    page = client_of(littered).get("/passages", params={"word": "ownb", "order": "date"}).text
    assert "a copy; also in 1800-1" in page


def test_a_word_or_a_slice_that_is_all_copies_says_so(littered, study_of):
    notes = littered.drift(words=["login", MOVER])["note"].drop_nulls()
    assert "0 times in slice 1800, apart from copies" in notes.item()
    study = study_of(ROWS[:12] + reprints(ROWS))
    study.slice(every=100)
    with pytest.raises(WordtideError, match="Slice 1900 has too little text of its own"):
        study.turnover()
    assert len(study.passages(MOVER, slice="1900", order="date"))


def test_the_bundle_records_the_setting_and_is_rebuilt_with_it(littered, cut, tmp_path):
    from wordtide.publish.bundle.rebuilding import rebuild

    for name, study in {"once": littered, "all": cut}.items():
        study.bundle(tmp_path / f"{name}.zip", texts=True)
        zipfile.ZipFile(tmp_path / f"{name}.zip").extractall(tmp_path / name)
        settings = json.loads((tmp_path / name / "settings.json").read_text("utf-8"))
        assert settings["copies"] == name
        rebuild(tmp_path / name, settings, tmp_path / f"{name}.study", [], {}, False)
        again = wordtide.Study.open(tmp_path / f"{name}.study")
        again.train(**QUICK)
        assert again.info().facts["copies"] == name
        assert np.array_equal(vectors_of(again)[1], vectors_of(study)[1])
    copied = littered.words()["copied"].sum()
    assert littered.info().facts["copied_tokens"] == copied
