"""Columns from paths and from tables, after reading."""

import shutil

import polars as pl
import pytest
from corpora import QUICK

import wordtide
from wordtide.sources import read_table

FILES = ["1980/FRA_35.txt", "1980/USA_35.txt", "1981/POL_36.txt", "1981/USA_36.txt", "notes.txt"]
COUNTRY = "(?P<country>[A-Z]{3})_"


@pytest.fixture
def texts(tmp_path):
    for name in FILES:
        path = tmp_path / "texts" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"The speech in {name}")
    return tmp_path / "texts"


@pytest.fixture
def study(texts):
    study = wordtide.Study.create(texts.with_name("un.study"))
    study.add(texts)
    return study


def cells(study, name):
    return study.documents()[name].to_list()


def test_a_pattern_and_then_a_table_give_groups(study, command, tmp_path):
    (tmp_path / "blocs.csv").write_text("Country;bloc\nusa ;West\nPOL;East\nDDR;East\nPOL;West\n")
    assert "1 document not matched" in command(f"annotate un.study --pattern '{COUNTRY}'").err
    said = command("annotate un.study blocs.csv --on country").err
    assert '"bloc" was set for 3 documents' in said
    assert cells(study, "bloc") == [None, "West", "East", "West", None]
    assert set(study.problems()["kind", "item"].rows()) == {
        ("no match", "notes.txt"),
        ("no row", "FRA"),
        ("no row", "a blank"),
        ("unused row", "DDR"),
        ("unused row", "POL"),
    }
    assert study.slice(by="bloc")["documents"].to_list() == [1, 2]


def test_rows_match_on_several_columns_under_other_names(study):
    rows = [{"ISO": "USA", "year": y, "Author": f"Speaker {y}"} for y in (1980.0, 1981.0)]
    study.annotate(rows, on=["country=ISO", "year"], pattern=COUNTRY)
    assert cells(study, "author") == [None, "Speaker 1980.0", None, "Speaker 1981.0", None]
    assert cells(study, "date_source") == ["path"] * 4 + [None]


def test_corrections_outlast_the_source_and_can_be_taken_back(study, texts):
    before = study.documents()
    study.annotate([{"file": "FRA_35", "date": "4 March 1979", "title": "Opening"}])
    study.annotate([{"id": "notes.txt", "year": 1990, "title": None}])
    corrected = study.documents()
    assert corrected["iso_date"].to_list() == ["1979-03-04", "1980", "1981", "1981", "1990"]
    assert corrected["title"].gather([0, 4]).to_list() == ["Opening", "notes"]
    study.add(texts)
    study.add(shutil.copytree(texts, texts.parent / "moved/texts"))
    assert study.documents().equals(corrected)
    study.annotate([{"id": FILES[0], "year": 1978}])
    assert "iso_date" not in study.documents().columns
    study.annotate(forget=["date", "title"])
    assert study.documents().equals(before)


def test_a_pattern_on_add_gives_columns_and_dates(command, texts):
    pattern = r"(?<year>\d{4})/(?P<author>\w{3})_\d(?P<month>\d)"
    assert "1 document not matched" in command(f"add a.study texts --pattern '{pattern}'").err
    command("add a.study texts")
    table = command("documents a.study --format csv").table
    assert table["author", "iso_date", "date_source"].row(2) == ("POL", "1981-06", "pattern")


def test_only_slices_whose_documents_change_are_trained_again(trained, tmp_path, said):
    study = wordtide.Study.open(shutil.copytree(trained.path, tmp_path / "copy"))
    near = study.neighbors("ship")
    study.annotate([{"kind": "a", "shelf": "top", "author": "Author A"}], on="kind")
    assert study.neighbors("ship").equals(near)
    study.annotate([{"id": "1800-0", "year": 1850}])
    study.train(**QUICK)
    assert "2 already trained" in said.text  # the pooled model, and that of 1900


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "nothing to annotate with"),
        ({"pattern": "[A-Z]{3}"}, "no named group"),
        ({"pattern": "(?P<a>["}, "not a regular expression"),
        ({"pattern": "(?P<a>xyz)"}, "matches no path"),
        ({"pattern": "(?P<id>.*)"}, "cannot change ids"),
        ({"table": [{"country": "USA", "bloc": "West"}]}, "--on COLUMN"),
        ({"table": [{"country": "USA"}], "on": "country", "pattern": COUNTRY}, "nothing to add"),
        ({"table": [{"folder": "1999", "a": "b"}], "on": "folder"}, 'it has "1999", where'),
        ({"table": pl.DataFrame(schema={"id": str, "a": str})}, "no rows"),
        ({"forget": "year"}, "does not come from annotate"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(study, options, message):
    before = study.documents()
    with pytest.raises(wordtide.WordtideError, match=message) as raised:
        study.annotate(**options)
    assert not any("--" in part for part in raised.value.message.parts if isinstance(part, str))
    assert study.documents().equals(before)


@pytest.mark.parametrize("name", ["1980/USA_35.txt", "usa_35", "C:\\un\\1980\\USA_35.TXT"])
def test_a_row_finds_the_same_document_as_it_would_in_metadata(study, texts, name):
    rows = [{"file": name, "bloc": "West"}, {"file": "DDR_35.txt", "bloc": "East"}]
    study.annotate(rows)
    other = wordtide.Study.create(texts.with_name("other.study"))
    other.add(texts, metadata=rows)
    assert cells(study, "bloc") == cells(other, "bloc") == [None, "West", None, None, None]


def test_any_column_may_give_the_dates_and_authors(study):
    rows = [{"file": "notes.txt", "Sent": "4 March 1979", "Hand": "A clerk"}]
    study.annotate(rows, date_column="sent", author_column="Hand")
    assert study.documents()["iso_date", "author"].row(-1) == ("1979-03-04", "A clerk")
    with pytest.raises(wordtide.WordtideError, match='Did you mean "Sent"'):
        study.annotate(rows, date_column="Send")


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_the_documents_own_export_corrects_only_what_was_changed(study, command, tmp_path, ending):
    rows = [{"id": f"n{n}", "Sent": f"{n} May 1982", "title": "=1", "text": "A"} for n in (1, 2, 3)]
    study.add(rows, date_column="Sent")
    before = study.documents()
    command(f"documents un.study -o all.{ending}")
    assert "Nothing changed" in command(f"annotate un.study all.{ending}").err
    assert study.documents().equals(before)

    sheet = {row["id"]: row for row in read_table(tmp_path / f"all.{ending}").to_dicts()}
    sheet[FILES[0]]["year"] = "1970"
    sheet["n1"]["iso_date"] = "1971-02-03"
    sheet["n2"]["Sent"] = "5 June 1972"
    sheet["n3"]["author"] = "A clerk"
    study.annotate(list(sheet.values()))
    after = study.documents()
    assert after.columns == before.columns
    changed = after.join(before, on=after.columns, how="anti", nulls_equal=True)
    assert changed.select("id", "iso_date", "year", "author").sort("id").rows() == [
        (FILES[0], "1970", 1970, None),
        ("n1", "1971-02-03", 1971, None),
        ("n2", "1972-06-05", 1972, None),
        ("n3", "1982-05-03", 1982, "A clerk"),
    ]
