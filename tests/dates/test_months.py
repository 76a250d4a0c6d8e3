"""Months and days: reading them, and slicing and selecting by them."""

import datetime
import random
from collections import Counter

import polars as pl
import pytest
from corpora import MOVER, QUICK, planted

import wordtide
from wordtide.runtime.notes_and_progress import watching
from wordtide.runtime.wording import days_name

WRITTEN = {
    "2020-03-15": [
        "2020-03-15",
        "2020/3/15",
        "20200315",
        "15 March 2020",
        "Mar. 15th, 2020",
        "15/03/2020",
        "03/15/2020",
        "15.III.2020",
        "15. März 2020",
        "15 de marzo de 2020",
        "15 марта 2020 г.",
        "2020年3月15日",
        "2020-03-15T23:30:00-05:00",
        "Sun Mar 15 10:00:00 +0000 2020",
        "43905",
        "1584273600",
        "1584273600123",
        "1584273600.5",
        "20200315120000",
        "15-Mar-2020",
    ],
    "2020-04-07": ["mar. 7 abril 2020", "7 kwietnia 2020", "7 d’abril de 2020", "7 Nisan 2020"],
    "2020-02": ["2020-02", "February 2020", "février 2020", "02/2020", "202002", "30 Feb 2020"],
    "2020": ["2020", "2020-21", "spring 2020", "March-April 2020", "2020.5", "2020-00-00"],
}
DAYS = ["2019-12-30", "2020-01-05", "2020-03-22", "2020-03-23", "2020-04-01", "2020-03", "2020"]


def dated(dates, **more):
    return [{"date": date, "text": f"word{i} " * 100} | more for i, date in enumerate(dates)]


def dates_of(study):
    documents = study.documents()
    return documents.get_column("iso_date", default=documents["year"].cast(str)).to_list()


def test_a_date_is_kept_as_fully_as_it_is_written(study_of):
    written = [(text, iso) for iso, texts in WRITTEN.items() for text in texts]
    documents = study_of(dated(text for text, _ in written)).documents()
    assert documents.select("date", "iso_date").rows() == written


@pytest.mark.parametrize("layout", ["%d/%m/%Y", "%m/%d/%Y, %I:%M %p", "%m.%d.%Y", "%b %d, %Y"])
def test_any_day_finds_its_week_month_and_quarter(study_of, layout):
    rng = random.Random(1)
    days = [
        datetime.date(1890, 1, 1) + datetime.timedelta(rng.randrange(50_000)) for _ in range(200)
    ]
    study = study_of(dated(day.strftime(layout) for day in days))
    for unit, name in {
        "week": lambda day: "{}-W{:02}".format(*day.isocalendar()),
        "month": lambda day: f"{day.year}-{day.month:02}",
        "quarter": lambda day: f"{day.year}-Q{(day.month + 2) // 3}",
    }.items():
        slices = study.slice(every=unit)
        assert slices.select("slice", "documents").rows() == sorted(
            Counter(map(name, days)).items()
        )
        for label, *ends in slices.select("slice", "first_day", "last_day").rows():
            for end, step in zip(map(datetime.date.fromisoformat, ends), (-1, 1), strict=True):
                assert name(end) == label != name(end + datetime.timedelta(step))


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("01/02/2024 25/02/2024", "2024-02-01 2024-02-25"),
        ("01/02/2024 02/25/2024", "2024-01-02 2024-02-25"),
        ("01/02/2024 02/25/2024 25/02/2024", "2024 2024-02-25 2024-02-25"),
        ("01.02.2024 05/05/2024", "2024-02-01 2024-05-05"),
        ("1908-09 1909-10", "1908 1909"),
        ("1908-09 1908-10", "1908-09 1908-10"),
    ],
)
def test_the_other_dates_settle_what_one_leaves_open(study_of, written, read):
    assert dates_of(study_of(dated(written.split()))) == read.split()


DUAL = {
    "20 December 1731": "1731-12-20",
    "12 Feb 1731/2": "1732-02-12",
    "3 January 1699/1700": "1700-01-03",
    "March 24, 1709/10": "1710-03-24",
    "12 February 1731-32": "1732-02-12",
    "12 Feb. 1731[/2]": "1732-02-12",
    "13/02/1731/2": "1732-02-13",
    "January 1731/2": "1732-01",
    "30 December 1731/2": "1731-12-30",
    "1731/2": "1731",
    "1731/2/12": "1731-02-12",
    "1701-02-12": "1701-02-12",
    "12 Feb 1732-3 March 1733": "1732",
    "5 May 1720 [i.e. 1721]": "1721-05-05",
    "5 [i.e. 6] May 1720": "1720-05-06",
    "5 May [recte June] 1720": "1720-06-05",
    "1620 [i.e. 5 June 1720]": "1720-06-05",
    "1720-05-05 [i.e. 1721]": "1721-05-05",
    "1720 [1721]": "1721",
}


def test_a_dual_or_corrected_date_is_in_the_year_that_we_would_call_it(study_of):
    assert dict(zip(DUAL, dates_of(study_of(dated(DUAL))), strict=True)) == DUAL


@pytest.mark.parametrize(
    ("other", "date"),
    [
        ("grudnia", "1918-11-11"),
        ("prosinca", "1918-10-11"),
        ("paz\u0301dziernika", "1918-11-11"),
        ("May", "1918"),
    ],
)
def test_the_other_dates_tell_the_language_of_a_month(study_of, other, date):
    study = study_of(dated(["11 listopada 1918", f"11 {other} 1918"]))
    assert dates_of(study)[0] == date
    assert study.problems()["kind"].to_list() == (["month name"] if date == "1918" else [])


def test_day_or_month_is_asked_and_not_guessed(study_of, said):
    rows = dated(["01/02/2024", "03/04/2024"])
    study = study_of(rows)
    assert "2 dates read only as a year" in said.text
    with pytest.raises(wordtide.WordtideError, match="No document's date gives its month"):
        study.slice(every="month")
    study.add(rows, date_order="mdy")
    assert dates_of(study) == ["2024-01-02", "2024-03-04"]
    assert study.problems().is_empty()


def test_a_number_among_full_dates_is_queried_if_it_is_far_from_them(study_of):
    study = study_of(dated(["1872-11-23", "1292", "1880-01-02", "1851"]))
    assert study.documents()["year"].to_list() == [1872, None, 1880, 1851]
    assert "1903-07-15" in study.problems()["reason"].item()
    assert dates_of(study_of(dated(["1350-11-23", "1292"]))) == ["1350-11-23", "1292"]


def test_columns_beside_the_year_complete_it_and_stay_as_they_are(study_of):
    parts = [("3", "15"), ("Oktober", None), (None, None)]
    study = study_of({"year": 2020, "month": m, "day": d, "text": "word"} for m, d in parts)
    assert dates_of(study) == ["2020-03-15", "2020-10", "2020"]
    assert study.documents().select("month", "day").rows() == parts
    assert dates_of(study_of(dated(["2020-03-15"], year=2020))) == ["2020-03-15"]
    assert dates_of(study_of(dated(["2020-03-15", "1999-01-01"], year=2020))) == ["2020"] * 2
    assert dates_of(study_of(dated(["2020-03-15"], iso_date="mine"))) == ["mine"]


@pytest.mark.parametrize(
    "files",
    [
        {"1850/a.txt": "1850", "2020-03/a.txt": "2020-03", "2020/04/15/a.txt": "2020-04-15"}
        | {"2020/May/a.txt": "2020-05", "May_2017.txt": "2017", "times_18610412.txt": "1861-04-12"},
        {"19960613.txt": "1996-06-13", "19970105.txt": "1997-01-05", "20050228.txt": "2005-02-28"}
        | {"200503102.txt": None, "1850.txt": "1850"},
        {"19960101.txt": None, "19960140.txt": None, "19960177.txt": None},
        {"1850-01.txt": "1850", "1850-37.txt": "1850", "1850/02.txt": "1850"},
    ],
)
def test_months_come_from_paths_but_not_from_serial_numbers(tmp_path, files):
    for name in [*files, "header.md"]:
        (path := tmp_path / "texts" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("---\ndate: 2001-09-11\n---\n" * (name not in files) + name)
    study = wordtide.Study.create(tmp_path / "a.study")
    study.add(tmp_path / "texts")
    assert dict(study.documents()["id", "iso_date"].rows()) == files | {"header.md": "2001-09-11"}


@pytest.mark.parametrize(
    ("options", "labels", "left_out"),
    [
        ({"every": "month"}, "2019-12 2020-01 2020-03 2020-03 2020-04 2020-03 -", "only by year"),
        ({"every": "week"}, "2020-W01 2020-W01 2020-W12 2020-W13 2020-W14 - -", "only by month"),
        (
            {"breaks": [datetime.date(2020, 3, 23)]},
            "before-2020-03-23 " * 3 + "from-2020-03-23 " * 2 + "- -",
            "1 document dated only by year, 1 document dated only by month",
        ),
        (
            {"breaks": "2020-04,2020,2020-03"},
            "before-2020 2020-to-2020-02 2020-03 2020-03 from-2020-04 2020-03 -",
            "only by year",
        ),
        ({"periods": "a=2019-12-31..2021"}, "- a a a a a a", "1 document outside"),
        ({"every": "1", "where": "date=2020-03..2020-04"}, "- - 2020 2020 - 2020 -", "too roughly"),
        ({"every": 1, "where": "date=2020-01"}, "- 2020 - - - - -", "6 documents filtered"),
    ],
)
def test_a_document_is_placed_only_where_all_its_days_lie(
    study_of, said, options, labels, left_out
):
    study = study_of(dated(DAYS))
    slices = study.slice(**options)
    assert study.documents()["slice"].fill_null("-").to_list() == labels.split()
    assert left_out in said.text
    assert slices["start", "end"].dtypes == [pl.Int64, pl.Int64]


def test_slices_by_a_column_follow_their_dates_in_any_language(study_of):
    names = {"2020-01-20": "tammikuu", "2020-02-03": "helmikuu", "2020-04-30": "Ostern"}
    study = study_of(dated([date], part=name, id=name)[0] for date, name in names.items())
    assert study.slice(by="part")["slice"].to_list() == list(names.values())
    assert study.info().facts["in_sequence"]
    study.add(dated(["2020-12-01"], part="tammikuu"))
    assert not study.info().facts["in_sequence"]


def test_passages_cite_their_days_in_order(study_of):
    study = study_of(dated(DAYS[4::-1], text="The tide turned."))
    assert study.passages("tide", order="date")["iso_date"].to_list() == DAYS[:5]


def test_a_corpus_of_one_year_is_sliced_by_month(study_of):
    assert study_of(dated(DAYS[1:])).slice()["slice"].to_list() == ["2020-01", "2020-03", "2020-04"]


@pytest.mark.parametrize(
    ("first", "last", "name"),
    [
        ("2020-02-01", "2020-02-29", "February 2020"),
        ("2020-01-01", "2020-03-31", "January to March 2020"),
        ("2020-03-02", "2020-03-08", "2 to 8 March 2020"),
        ("2019-12-30", "2020-01-05", "30 December 2019 to 5 January 2020"),
        ("2019-01-01", "2020-12-31", "2019 to 2020"),
    ],
)
def test_days_read_as_people_write_them(first, last, name):
    assert days_name(first, last) == name


def test_a_change_in_one_month_is_found_there(command, tmp_path):
    rows = pl.DataFrame(planted(years=(1, 2, 3, 4), changes_in=3))
    dates = pl.format("2020-0{}-15", "year")
    rows.with_columns(date=dates).drop("year").write_csv(tmp_path / "news.csv")
    (tmp_path / "rough.csv").write_text("year,text\n2020,ship\n")
    command("add news.study news.csv rough.csv")
    assert "2020-02  2020-02-01  2020-02-29" in command("slice news.study --every month").out
    study = wordtide.Study.open(tmp_path / "news.study")
    study.train(**QUICK)
    assert study.drift("2020-02", "2020-03")["word"][0] == MOVER
    assert study.drift().row(0, named=True)["changed_in"] == "2020-03"
    assert study.timeline(MOVER).drop_nulls("score").sort("score")["slice"][-1] == "2020-03"

    assert command("drift news.study --where date=2020-02..").err.count("too roughly") == 1
    for _ in range(2):  # The second time, the documents that meet the condition are remembered.
        with watching() as watch:
            study.keywords(where="date=2020-02..")
        assert any("too roughly" in str(note) for note in watch.notes)

    chart = study.plot.timeline(MOVER, events={"2020-03-16": "Order", "2021-01-01": "Later"})
    assert "2020-03-16 Order" in chart.to_json()
    assert "Outside these slices: 1 event" in chart.to_json()
    assert command("report news.study --top 1 -o a.html").code == 0
    assert "February 2020" in (tmp_path / "a.html").read_text("utf-8")
