import re
from random import Random

import polars as pl
import pytest

import wordtide
from wordtide.corpus.slices.periods import round_periods

YEARS = [-5, 1790, 1809, 1810, 1914, 1945, None]
ANCIENT = {"a": -399, "b": -200, "c": -44, "d": 1100}


@pytest.fixture
def study(study_of):
    parties = ["Whig", "Tory"] * 4
    return study_of(
        {"id": f"d{i}", "year": year, "party": parties[i], "text": f"word{i} " * 100}
        for i, year in enumerate(YEARS)
    )


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        ({"every": 20}, "20BCE 1780 1800 1800 1900 1940 -"),
        ({"breaks": "1945,1914"}, "before-1914 " * 4 + "1914-1944 from-1945 -"),
        ({"periods": "early=1790..1810, late=1914.."}, "- early early - late late -"),
        ({"periods": {"x": (1810, 1914)}}, "- - - x - - -"),
        ({"preset": "paper"}, "- 1800 1800 - 1910 1950 -"),
        ({"by": "Party"}, "Whig Tory Whig Tory Whig Tory Whig"),
        ({"every": 100, "where": "party=whig"}, "100BCE - 1800 - 1900 - -"),
        ({"by": "party", "where": ["year=1800..1945", "id!=d3"]}, "- - Whig - Whig - -"),
    ],
)
def test_each_document_lands_in_its_slice(study, options, labels):
    sizes = study.slice(**options)
    assert study.documents()["slice"].fill_null("-").to_list() == labels.split()
    placed = [label for label in labels.split() if label != "-"]
    for label, documents, tokens in sizes.select("slice", "documents", "tokens").rows():
        assert (documents, tokens) == (placed.count(label), 100 * placed.count(label))


def test_what_is_left_out_is_said(study, said):
    study.slice(periods="1790..1810")
    assert "1 document undated, 4 documents outside the periods" in said.text


def test_round_periods_are_picked_and_hold_every_dated_document(study_of, said):
    study = study_of({"year": year, "text": "some words " * 60} for year in range(1803, 1897))
    sizes = study.slice()
    assert sizes["documents"].sum() == 94
    assert len(sizes) > 1
    assert (sizes["start"] % 5 == 0).all()
    assert "round periods" in said.text


@pytest.mark.parametrize(
    ("strays", "ends", "left_out"),
    [
        ([-491, 2017], (1800, 1900), 2),
        ([1799], (1799, 1900), 0),  # this stretches nothing much
        ([1500] * 12, (1500, 1900), 0),  # and these are too many to be strays
    ],
)
def test_a_few_far_documents_do_not_stretch_the_end_periods(study_of, said, strays, ends, left_out):
    years = [*range(1800, 1900), *strays]
    study = study_of({"year": year, "text": "some words " * 60} for year in years)
    names = study.slice()["slice"]
    assert (int(names[0].split("-")[0]), int(names[-1].split("-")[1]) + 1) == ends
    assert study.documents()["slice"].null_count() == left_out
    assert ("2 documents outside the periods" in said.text) == bool(left_out)


@pytest.mark.parametrize(("last_year", "last_period"), [(2022, "2010-2022"), (2026, "2020-2026")])
def test_a_stub_of_a_period_joins_its_neighbour(last_year, last_period):
    years = pl.DataFrame({"year": range(1947, last_year + 1)}).with_columns(tokens=130_000)
    names = [name for name, _, _ in round_periods(years)]
    assert (names[0], names[-1]) == ("1947-1959", last_period)


def test_a_later_document_finds_its_slice(study):
    study.slice(every=100)
    study.add([{"id": "new", "year": 2001, "text": "word"}])
    assert study.documents(where={"id": "new"})["slice"].to_list() == ["2000"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"every": 0}, "length of a period"),
        ({"every": 10, "by": "party"}, "only one"),
        ({"periods": "a=1800..1850,b=1840..1900"}, "overlap"),
        ({"periods": "a=1850..1800"}, "not a period"),
        ({"breaks": "war"}, "Give years"),
        ({"by": "parti"}, 'Did you mean "party"'),
        ({"every": 10, "where": "party=Wig"}, 'Did you mean "Whig"'),
    ],
)
def test_a_mistake_is_explained(study, options, message):
    with pytest.raises(wordtide.WordtideError, match=message):
        study.slice(**options)


def test_months_follow_their_dates(study_of):
    dates = {"April": "2020-04-01", "December": "2019-12-09", "February": "2020-02-29"}
    dates["November"] = "2019-11-30"
    study = study_of({"month": month, "date": x, "text": month} for month, x in dates.items())
    assert study.slice(by="month")["slice"].to_list() == sorted(dates, key=dates.get)


def test_years_before_the_common_era_read_as_such_and_may_be_typed_with_a_minus(study_of):
    study = study_of({"year": year, "text": f"{word} " * 100} for word, year in ANCIENT.items())
    labels = study.slice(breaks="-300,-100,100")["slice"].to_list()
    assert labels == ["before-300BCE", "300BCE-101BCE", "100BCE-99CE", "from-100"]
    for typed, word in {"before--300": "a", "-300--101": "b", "-100-99": "c"}.items():
        assert study.words(slice=typed)["word"].to_list() == [word]
    assert study.slice(every=100).select("slice", "start").row(0) == ("400BCE", -400)
    assert study.words(slice=-400)["word"].to_list() == ["a"]


def dated(years):
    return [{"id": f"d{year}", "year": year, "text": f"word{year} " * 100} for year in years]


def test_a_period_is_renamed_when_later_documents_outgrow_its_name(study_of, said):
    study = study_of(dated(range(1900, 1991, 2)))
    assert study.slice()["slice"][-1] == "1950-1990"
    study.add(dated([1995, 1999, 2010, 2020]))
    assert study.slices().select("slice", "documents").row(-1) == ("1950-1999", 23)
    assert "1950-1990 is now called 1950-1999" in said.text
    assert study.words(slice="1950-1990").equals(study.words(slice="1950-1999"))

    assert "leave out 2 documents of 2010 to 2020" in said.text
    breaks = re.search(r"--breaks ([\d,]+)", said.text)[1]
    before = study.slices()["documents"].to_list()
    assert study.slice(breaks=breaks)["documents"].to_list() == [*before, 2]


@pytest.mark.parametrize("seed", range(5))
def test_a_name_that_states_years_is_true_after_any_edit(study_of, seed):
    random = Random(seed)
    first = random.randrange(-300, 1900)
    years = random.sample(range(first - 40, first + 120), 40)
    study = study_of(dated(year for year in years if first <= year < first + 80 and year))
    study.slice()
    study.add(dated(year for year in years if year))
    moved = study.documents()["id"][0]
    study.annotate([{"id": moved, "year": first + 83}])
    for name, year in study.documents().select("slice", "year").drop_nulls().iter_rows():
        ends = [-int(n) if era else int(n) for n, era in re.findall(r"(\d+)(BCE)?", name)]
        assert ends[0] <= year <= ends[-1]


def test_only_names_that_state_their_years_are_widened(study_of):
    study = study_of(dated([1800, 1917, 1930, 1990]))
    sizes = study.slice(periods="1-2=..1900,1914-16=1900..1920,1925=1920..1950,1950-1980=1950..")
    assert sizes["slice"].to_list() == ["1-2", "1914-16", "1925", "1950-1990"]
