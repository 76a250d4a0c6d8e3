"""Files of many documents, lines that many documents share, and the preview."""

import pytest

import wordtide
from wordtide.runtime.errors import WordtideError


def test_split_takes_columns_from_its_groups(load, write):
    path = write("diary.txt", "Preface\nDAY 4 March 1851 at Hull\nEbb.\nDAY 1852 at York\nFlood.\n")
    loaded = load(path, split=r"^DAY (?P<date>.+) at (?P<town>\w+)$")
    assert loaded.rows("id", "year", "town", "text") == [
        ("diary.txt:0", None, None, "Preface"),
        ("diary.txt:1", 1851, "Hull", "Ebb."),
        ("diary.txt:2", 1852, "York", "Flood."),
    ]


@pytest.mark.parametrize("text", ["one\n===\ntwo", "===\none\n===\ntwo\n", "one\n===\ntwo\n===\n"])
def test_a_separator_may_come_before_between_or_after(load, write, text):
    folder = write("f", {"1850/a.txt": text})
    loaded = load(folder, split="^===$", metadata=[{"file": "a.txt", "author": "Author A"}])
    assert loaded.rows("text", "year", "author") == [(t, 1850, "Author A") for t in ("one", "two")]
    assert loaded.problems.table().is_empty()


@pytest.mark.parametrize(
    "layout",
    [
        "Fares\n\nFull text: Dear.\n\nPublication year: {0}\n\nPublication date: May 24, {0}",
        "Fares\nSociété, lundi 24 mai {0}, p. 4\nDear.",
        "Fares\n24/05/{0}\nDear.",
    ],
)
def test_parts_are_dated_by_their_own_lines_and_not_by_their_export(write, tmp_path, layout):
    parts = [*map(layout.format, (1998, 2005, 2012)), "Contact us"]
    folder = write("f", {"export-2024-02-03.txt": "".join(f"______\n\n{p}\n\n" for p in parts)})
    study = wordtide.Study.create(tmp_path / "s")
    study.add(folder, split="^_+$")
    assert study.documents().select("title", "iso_date").rows() == [
        *(("Fares", f"{year}-05-24") for year in (1998, 2005, 2012)),
        ("Contact us", None),
    ]
    study.add(folder)
    assert study.documents()["id"].to_list() == ["export-2024-02-03.txt"]


def test_a_story_that_mentions_days_keeps_the_year_of_its_file(load, write):
    chapter = "CHAPTER\nIt was on the morning of 3 May {} that we first saw the harbour.\n"
    folder = write("f", {"1897.txt": chapter.format(1793) + chapter.format(1794)})
    assert load(folder, split="^CHAPTER")["year"] == [1897, 1897]


def test_a_part_has_a_century_only_if_the_order_of_its_date_is_given(load, write):
    path = write("a.txt", "= 13/03/21\nEbb.\n= 01/04/98\nFlood.")
    assert load(path, split="^= (?P<date>.+)")["year"] == [None, None]
    loaded = load(path, split="^= (?P<date>.+)", date_order="dmy")
    assert (loaded["year"], list(loaded.noted("century"))) == ([2021, 1998], ["a.txt"])


def test_a_pattern_that_cannot_split_is_named(load, write):
    path = write("a.txt", "one two")
    for pattern, cause in ("(", "not a regular expression"), ("x*", "everywhere"):
        with pytest.raises(WordtideError, match=cause):
            load(path, split=pattern)
    loaded = load(path, split="^===")
    assert loaded["id"] == ["a.txt"] and "--split" in loaded.noted("unused option")


def test_what_seems_to_be_many_documents_or_a_table_is_reported(load, write):
    files = {
        "labels.txt": "Title: Ebb\nIt fell.\n\n" * 3,
        "diary.txt": "4 March 1851\nIt fell.\n" * 5,
        "records.xml": "<all>" + "<letter><to>A</to>Ebb.</letter>" * 2 + "</all>",
        "tabs.txt": "1\tSpeaker 1\tIt fell.\n" * 4,
        "poem.txt": "The tide, it falls, it turns;\n" * 9,
    }
    loaded = load(write("f", files))
    assert set(loaded.noted("many documents")) == {"labels.txt", "diary.txt", "records.xml"}
    assert set(loaded.noted("table as text")) == {"tabs.txt"}


def test_the_preview_is_what_add_would_read(write, tmp_path):
    table = "text,year,genre\n" + "".join(f"Row {n} of Boats,{1800 + n},sea\n" for n in range(150))
    folder = write("f", {"a.jpg": "x", "b.txt": "123", "c.csv": table})
    before = set(tmp_path.rglob("*"))
    preview = wordtide.Study.preview(folder)
    assert set(tmp_path.rglob("*")) == before
    sample = preview.drop_nulls("first_words")
    assert len(sample) == 100 and sample["first_words"][1] == "row of boats"
    problems = dict(preview.select("id", "problem").drop_nulls().iter_rows())
    assert set(problems) == {"a.jpg", "b.txt"} and "OCR" in problems["a.jpg"]
    study = wordtide.Study.create(tmp_path / "s")
    study.add(folder)
    columns = ["id", "title", "author", "year", "date_source", "genre"]
    assert sample[columns].rows() == study.documents().head(100)[columns].rows()
    with pytest.raises(WordtideError, match='Did you mean "split"'):
        wordtide.Study.preview(folder, splt="x")


def test_the_preview_on_the_command_line_makes_no_study(command, write, tmp_path):
    path = write("a.txt", "= 1850\nOne boat\n= 1900\nTwo boats")
    done = command(f"add {tmp_path / 's'} {path} --preview --split '^= (?P<year>.*)'")
    assert done.code == 0 and "1900" in done.out and "two boats" in done.out
    assert not (tmp_path / "s").exists()
