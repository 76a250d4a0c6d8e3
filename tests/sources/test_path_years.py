"""Years from the names of files and folders."""

import pytest


def test_years_come_from_the_innermost_name_that_has_one(load, write):
    years = {
        "1850/letter.txt": 1850,
        "1900/letter.txt": 1900,
        "1900/1905-03-04.txt": 1905,
        "1851_moby.txt": 1851,
        "01_preface.txt": None,
        "Session 35 - 1980/USA.txt": 1980,
        "times_18610412.txt": 1861,
        "scan123456.txt": None,
    }
    loaded = load(write("export 2024", dict.fromkeys(years, "words")))
    assert loaded.by_id("year") == years
    assert set(loaded["date_source"]) == {"path", None}


def test_a_folder_named_for_a_year_dates_what_it_holds(load, write):
    folder = write("1850", {"a.txt": "words"})
    assert load(folder)["year"] == load(folder / "a.txt")["year"] == [1850]


@pytest.mark.parametrize("packed", [False, True])
def test_a_serial_number_is_no_year(load, write, tarred, packed):
    files = dict.fromkeys(("1091.txt", "1850/1092.txt", "001.txt", "999.txt"), "words")
    loaded = load(write("a.tar", tarred(files)) if packed else write("a", files))
    assert loaded.by_id("year") == dict.fromkeys(files) | {"1850/1092.txt": 1850}
    assert "serial number" in loaded.noted("undated")["1091.txt"]


def test_names_that_are_all_years_are_years(load, write):
    assert load(write("annals", {"1066.txt": "a", "1091.txt": "b"}))["year"] == [1066, 1091]
