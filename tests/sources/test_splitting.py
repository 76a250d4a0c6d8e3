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
