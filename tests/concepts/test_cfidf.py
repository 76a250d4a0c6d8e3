"""CF-IDF against arithmetic worked out here."""

from math import log

import numpy as np
import polars as pl
import pytest
from corpora import MOVER, WORDS
from scipy import stats

import wordtide

# cos(money, cash) = 0.8, cos(money, coin) = 0.6, cos(love, heart) = 0.8
VECTORS = "money 1 0 0\ncash 0.8 0 0.6\ncoin 0.6 0 0.8\nlove 0 1 0\nheart 0 0.8 -0.6\nwar 0 0 -1\n"
SONGS = [
    {"id": "a", "genre": "rap", "text": "Money, cash and coin; the money!"},
    {"id": "b", "genre": "rap", "text": "The heart and the cash"},
    {"id": "c", "genre": "pop", "text": "The love and love"},
    {"id": "d", "genre": "pop", "text": "The civil war, the war"},
]


@pytest.fixture
def songs(study_of):
    return study_of(SONGS)


@pytest.fixture
def given(tmp_path):
    (tmp_path / "glove.txt").write_text(VECTORS)
    return {"vectors": tmp_path / "glove.txt", "threshold": 0.7}


def exactly(values):
    return pytest.approx(values, rel=0, abs=1e-12)


def test_the_formula_with_positive_zero_and_negative_idf(songs, given, said):
    table = songs.cfidf(["money", "and", "the"], idf="document", wide=True, **given)
    assert table["money"].to_list() == exactly([3 / 6 * log(4 / 3), 1 / 5 * log(4 / 3), 0, 0])
    assert table["and"].to_list() == exactly([0, 0, 0, 0])  # in three of four: ln(4 / 4)
    assert table["the"].to_list() == exactly([x * log(4 / 5) for x in (1 / 6, 2 / 5, 1 / 4, 2 / 5)])
    assert "idf is zero or less" in said.text


def test_a_group_pools_its_hits_and_tokens(songs, given):
    table = songs.cfidf(["money", "love"], by="genre", **given)
    assert table.select("genre", "concept", "hits", "tokens").rows() == [
        *[("pop", "money", 0, 9), ("pop", "love", 2, 9)],
        *[("rap", "money", 4, 11), ("rap", "love", 1, 11)],
    ]
    assert table["cfidf"].to_list() == exactly([x * log(4 / 3) for x in (0, 2 / 9, 4 / 11, 1 / 11)])


def test_long_documents_get_an_idf_over_passages(study_of, given, said):
    study = study_of(["money " + "la " * 449, "la " * 300 + "cash cash"])
    table = study.cfidf(["money"], **given)
    assert table["cfidf"].to_list() == exactly([log(5 / 3) / 450, 2 * log(5 / 3) / 302])
    assert "idf counts passages" in said.text


def test_a_phrase_counts_once_and_every_hit_has_a_passage(songs, given):
    concepts = {"war": ["civil war", "war"]}
    assert songs.cfidf(concepts, **given)["hits"].to_list() == [0, 0, 0, 2]
    assert songs.passages("war", concepts=concepts, **given)["match"].to_list() == [
        *("civil war", "war")
    ]


def test_include_exclude_and_overlaps(songs, given, said):
    concepts = {
        "money": {"seeds": ["Money", "mony"], "exclude": ["cash"], "include": ["heart"]},
        "love": {"threshold": 0.8},
    }
    assert songs.concepts(concepts, **given).select("word", "count", "also_in").rows() == [
        *[("money", 2, None), ("heart", 1, "love")],
        *[("love", 2, None), ("heart", 1, "money")],
    ]
    assert '"mony" does not occur. Did you mean "money"?' in said.text


def test_a_written_file_gives_the_same_concepts_however_it_is_saved(trained, tmp_path):
    concepts = {'the "sea"': ["ship", "sail"], "money": {"seeds": ["cash"], "exclude": ["coin"]}}
    expected, text = trained.concepts(concepts, size=8), trained.concepts_toml(concepts, size=8)
    assert len(expected.filter(concept='the "sea"')) == 8
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        (tmp_path / "c.toml").write_text(text, encoding, newline="\r\n")
        assert trained.concepts(tmp_path / "c.toml").equals(expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[sea]\nseeds = [“ship”]", "curly quotes"),
        ('[sea]\nseed = ["ship"]', 'Did you mean "seeds"'),
        ('[sea]\nseeds = ["ship"]\nthreshold = 70', "Give a cosine"),
        ('[sea]\nseeds = ["zzz"]', "no known seed"),
        pytest.param("sea = " + "[" * 5000, "not valid TOML", id="deep"),
        pytest.param("size = " + "9" * 5000, "not valid TOML", id="long number"),
    ],
)
def test_a_faulty_file_is_explained(trained, tmp_path, text, message):
    (tmp_path / "c.toml").write_text(text, "utf-8")
    with pytest.raises(wordtide.WordtideError, match=message):
        trained.concepts(tmp_path / "c.toml")


def test_each_slice_can_have_its_own_words(trained):
    table = trained.concepts({"sea": ["ship"]}, size=13, per_slice=True)
    assert table.filter(word=MOVER).select("slice", "enters").rows() == [("1900", True)]
    assert set(table.filter(slice="1900")["word"]) == {*WORDS["sea"], MOVER}
    hits = trained.cfidf({"sea": ["ship"]}, size=13, per_slice=True, by="slice")["hits"]
    assert (
        hits.to_list()
        == table.group_by("slice").agg(pl.sum("count")).sort("slice")["count"].to_list()
    )


def test_a_trend_brackets_each_slices_score(trained):
    table = trained.plot.table(trained.plot.trend(["ship", "cash"], size=5))
    assert table["cfidf"].equals(trained.cfidf(["ship", "cash"], size=5, by="slice")["cfidf"])
    assert ((table["low"] < table["cfidf"]) & (table["cfidf"] < table["high"])).all()
    assert set(table["unit"]) == {"author"}


def test_a_groups_interval_is_over_its_authors_or_else_its_documents(study_of, given):
    rows = [
        {"author": f"Author {a}", "unit": side, "text": "money " * hits + "la " * (200 + d - hits)}
        for side, counts in {"x": [10, 30, 20, 40, 25], "y": [0] * 5, "z": [9]}.items()
        for a, hits in enumerate(counts)
        for d in range(2)
    ]
    study = study_of(rows)
    x, y, z = study.cfidf(["money"], by="unit", idf="document", **given).to_dicts()
    rates = np.array([10, 30, 20, 40, 25]) * 2 / 401
    step = stats.t.ppf(0.975, 4) * stats.sem(rates) / rates.mean() / 3
    ends = [x["cfidf"] * (1 + s) ** 3 for s in (-step, step)]
    assert [x["low"], x["high"]] == pytest.approx(ends, rel=1e-8)  # Student's t has nine figures
    assert (x["unit"], x["cfidf_unit"], y["low"], z["low"]) == ("x", "author", 0, None)
    assert 0 < y["high"] < x["low"]
    assert set(study.cfidf(["money"], by="author", **given)["unit"]) == {"document"}
    negative = study.cfidf(["la"], by="author", idf="document", **given)
    assert (negative["low"] < negative["cfidf"]).all()


def test_a_trend_by_group_takes_the_unit_that_is_asked_for(study_of, given):
    counts = {"x": [10, 30, 20, 40], "y": [5, 6, 9, 8]}
    study = study_of(
        {"year": year, "side": side, "author": side, "town": f"town {i // 2}"}
        | {"text": "money " * n + f"{word} " * (1000 - n)}
        for year, word in {1800: "la", 1900: "lo"}.items()
        for side, hits in counts.items()
        for i, n in enumerate(hits)
    )
    study.slice(every=100)
    chart = study.plot.trend(["money"], by="side", unit="town", **given)
    table = study.plot.table(chart)
    assert table.equals(study.cfidf(["money"], by=["slice", "side"], unit="town", **given))
    assert table["hits"].to_list() == [100, 28, 100, 28]
    step = stats.t.ppf(0.975, 1) * stats.sem([40, 60]) / 50 / 3
    assert table["high"][0] == pytest.approx(table["cfidf"][0] * (1 + step) ** 3, rel=1e-8)
    svg = chart._repr_mimebundle_()["image/svg+xml"]
    assert all(part in svg for part in (">x<", ">y<", "intervals over towns"))
    for wrong, message in [({}, "Give --by"), ({"by": "side"}, "cannot be a block")]:
        with pytest.raises(wordtide.WordtideError, match=message):
            study.cfidf(["money"], unit="block", **wrong, **given)


def test_a_figure_names_the_groups_that_rest_on_a_few_hits(study_of, given):
    study = study_of([*SONGS, {"id": "e", "genre": "rap", "text": "money " * 5}])
    chart = study.plot.concepts(["money", "love"], by="genre", **given)
    assert "under 10 hits in all: “pop”." in " ".join(chart.to_dict()["title"]["subtitle"])


def test_a_point_that_mixes_parties_has_the_colour_of_none(study_of):
    texts = [("Ann", "Whig", "a b c"), ("Ann", "Tory", "a"), ("Bo", "Whig", "b c")]
    rows = [{"author": author, "party": party, "text": text} for author, party, text in texts]
    study = study_of(rows + [{"author": "Cy", "text": f"other {word}"} for word in "wxyz"])
    concepts = {word: {"words": [word]} for word in "abc"}
    chart = study.plot.ternary(concepts, by="author", color="party")
    assert set(study.plot.table(chart).select("author", "color", "color_mix").rows()) == {
        ("Ann", "(mixed)", "Whig 75%, Tory 25%"),
        ("Bo", "Whig", None),
        ("Cy", None, None),
    }
    assert '"domain": ["Whig", "(mixed)"]' in chart.to_json(indent=None, validate=False)


def test_a_ternary_plot_refuses_an_idf_of_zero(songs, given):
    with pytest.raises(wordtide.WordtideError, match=r'(?s)"and" is zero or less.*--idf passage'):
        songs.plot.ternary(["money", "love", "and"], idf="document", **given)


@pytest.mark.parametrize("typed", ["m=money,love", {"m": ["money, love"]}, {"m": "money,love"}])
def test_commas_divide_seeds_wherever_they_are_typed(songs, given, typed):
    assert songs.concepts(typed, **given).filter(reason="seed")["word"].to_list() == [
        "money",
        "love",
    ]


def test_a_seed_phrase_that_never_occurs_is_named(songs, given, said):
    songs.concepts({"m": ["money love"]}, **given)
    assert 'the phrase "money love" never occurs' in said.text


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('[concepts]\nseeds = ["ship"]\nsize = 4', "concepts"),
        ('size = 4\n[concepts]\nseeds = ["ship"]', "concepts"),
        ('size = 4\n[concepts]\nsea = ["ship"]', "sea"),
        ('[concepts.seeds]\nseeds = ["ship"]\nsize = 4', "seeds"),
        ('size = 4\nsea = ["ship"]', "sea"),
    ],
)
def test_concepts_may_be_a_heading_or_a_name(trained, tmp_path, text, name):
    (file := tmp_path / "c.toml").write_text(text)
    expected = trained.concepts({name: ["ship"]}, size=4)
    assert trained.concepts(file).equals(expected)
    file.write_text(trained.concepts_toml(file))
    assert trained.concepts(file).equals(expected)


def test_a_threshold_given_beside_a_file_is_saved_in_it(trained, tmp_path):
    (file := tmp_path / "c.toml").write_text('sea = ["ship"]  # ours')
    file.write_text(trained.concepts_toml(file, threshold=0.9))
    assert trained.concepts(file).equals(trained.concepts({"sea": ["ship"]}, threshold=0.9))
    assert "# ours" in file.read_text()
