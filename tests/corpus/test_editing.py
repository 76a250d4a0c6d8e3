"""Adding to a study later, and taking documents out."""

import shutil
import zipfile

import polars as pl
import pytest
from corpora import QUICK, planted

import wordtide


@pytest.fixture
def study(tmp_path):
    return wordtide.Study.create(tmp_path / "s")


def folder(path, **texts):
    path.mkdir(exist_ok=True)
    for name, text in texts.items():
        (path / f"{name}.txt").write_text(text)
    return path


def test_reading_a_source_again_adds_only_what_is_new(study, tmp_path):
    study.add(folder(tmp_path / "letters", a="one ship", b="two ships"))
    study.add(folder(tmp_path / "letters", b="two boats", c="a raft"))
    assert study.documents()["id"].to_list() == ["a.txt", "b.txt", "c.txt"]
    assert set(study.words()["word"]) == {"one", "ship", "two", "boats", "a", "raft"}
    assert study.problems().select("kind", "item").rows() == [("replaced", "b.txt")]


def test_two_sources_with_one_id_both_stay(study, tmp_path):
    study.add(folder(tmp_path / "left", a="one ship"), folder(tmp_path / "right", a="a raft"))
    assert [study.text(id_) for id_ in ("left/a.txt", "right/a.txt")] == ["one ship", "a raft"]


@pytest.mark.parametrize(("drop", "kept"), [(False, 3), (True, 2)])
def test_copies_are_reported(study_of, drop, kept):
    study = study_of(["a ship", "a raft", "a ship"], drop_duplicates=drop)
    assert len(study.documents()) == kept
    assert study.problems().select("kind", "item").rows() == [("duplicate", "3")]


def test_another_file_of_an_ebook_added_later_is_a_copy(study, tmp_path):
    book = "*** START OF THE PROJECT GUTENBERG EBOOK TALE ***\n\n{}\n"
    study.add(folder(tmp_path / "old", **{"105": book.format("A naive tale.")}))
    study.add(folder(tmp_path / "new", pg105=book.format("A plain tale.")), drop_duplicates=True)
    assert study.documents()["id"].to_list() == ["105.txt"]
    assert "duplicate" in study.problems()["kind"]


def test_removing_leaves_what_never_adding_would(study_of):
    rows = planted(authors=9)
    secret = {"id": "secret", "year": 1800, "text": "The ship of Zanzibar."}
    clean, edited = study_of(rows), study_of([*rows[:5], secret])
    edited.add(rows[5:])
    edited.passages("ship")
    edited.remove("secret")
    for study in (clean, edited):
        study.slice(every=100)
        study.train(**QUICK)
    assert edited.words().equals(clean.words())
    assert edited.drift().equals(clean.drift())
    assert edited.passages("ship").equals(clean.passages("ship"))
    texts = pl.read_parquet(edited.path / "corpus/*-text.parquet")["text"]
    assert not texts.str.contains("Zanzibar").any()


def test_a_study_outlives_its_sources_its_place_and_its_cache(study, tmp_path):
    study.add(folder(tmp_path / "letters", a="one ship"))
    before = study.passages("ship")
    shutil.rmtree(tmp_path / "letters")
    shutil.rmtree(study.path / "cache")
    moved = study.path.rename(tmp_path / "new [1] place")
    assert wordtide.Study.open(moved).passages("ship").equals(before)


def test_a_failed_add_changes_nothing(study_of):
    study = study_of(["a ship"])

    def rows():
        yield {"text": "a raft"}
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        study.add(rows())
    assert set(study.words()["word"]) == {"a", "ship"}


def test_a_row_deleted_from_its_source_is_reported(study, tmp_path):
    (table := tmp_path / "t.csv").write_text("id,text\na,one ship\nb,a raft\n")
    study.add(table)
    table.write_text("id,text\na,one ship\n")
    study.add(table)
    assert study.documents()["id"].to_list() == ["a", "b"]
    assert study.problems().select("kind", "item").rows() == [("gone", "b")]


def test_the_newer_reading_of_a_source_outlasts_its_duplicate(study, tmp_path):
    (table := tmp_path / "t.csv").write_text("shelf,by,text\nC1,one,a ship\nC2,two,a raft\n")
    study.add(table)
    study.add(table, id_column="shelf", author_column="by", drop_duplicates=True)
    assert study.documents().select("id", "author").rows() == [("C1", "one"), ("C2", "two")]


def test_add_says_which_columns_it_took(study, said):
    study.add([{"Document": "Letter 1", "Transcription": "Dear sir", "Hand": "x"}])
    assert 'text from "Transcription", no date' in said.text
    assert "no author." in said.text
    assert "--author-column names one" in said.text


def test_mac_is_no_french_elision(study_of):
    words = study_of(["M'Carthy, m'aimes-tu?"]).words()["word"]
    assert set(words) == {"m'carthy", "m'", "aimes", "tu"}


def test_the_papers_preset_keeps_a_book_in_english_and_french(study_of):
    languages = ["English and French", "de, en", "fr"]
    study = study_of({"text": x, "language": x, "year": 1800} for x in languages)
    study.slice(preset="paper")
    assert study.documents()["slice"].to_list() == ["1800", "1800", None]


def test_the_account_keeps_what_still_holds(study, tmp_path):
    def problems():
        return set(study.problems().select("kind", "item").rows())

    first, second = (
        folder(tmp_path / "first", a="one ship"),
        folder(tmp_path / "second", b="a raft"),
    )
    for place in (first, second):
        (place / "scan.jpg").write_text("x")
    (first / "c.txt").write_bytes("a café".encode("cp1252"))
    study.add(first)
    study.add(second, [{"id": "d", "text": "one ship", "year": "18--"}])
    assert study.problems().columns == ["kind", "item", "reason", "outcome"]
    assert study.problems()["item"].to_list().count("scan.jpg") == 2
    lasting = {("skipped", "scan.jpg"), ("cp1252", "c.txt")}
    assert problems() == lasting | {("vague date", "d"), ("duplicate", "d")}
    study.remove("d")
    assert problems() == lasting
    (first / "scan.jpg").unlink()
    study.add(first)
    assert problems() == lasting and len(study.problems()) == 2
    study.add(second.rename(folder(tmp_path / "moved") / "second"))
    study.remove("c.txt")
    assert study.problems()["item"].to_list() == ["scan.jpg"]


def test_add_says_what_it_changed(study, tmp_path, said):
    letters = folder(tmp_path / "letters", a="one ship", b="one ship", c="a raft")
    for options, report in [
        ({}, "Added 3 documents."),
        ({}, "Nothing changed; 3 had been read before."),
        ({"metadata": [{"file": "c.txt", "year": 1850}]}, "Updated the columns of 1 document;"),
        ({"drop_duplicates": True}, "Dropped 1 document;"),
    ]:
        said.clear()
        study.add(letters, **options)
        assert report in said.text


def test_numbered_paragraphs_are_no_table(study_of, tmp_path):
    (tmp_path / "speech.txt").write_text("".join(f"{n}.\tWe met again.\n" for n in range(20)))
    study = study_of(["A text."])
    study.add(tmp_path / "speech.txt")
    assert "table as text" not in study.problems()["kind"]


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


def test_texts_are_known_loose_or_in_another_archive(study, tmp_path):
    files = {"1850/a.txt": "one ship", "1850/b.txt": "a raft", "1851/b.txt": "a raft"}
    titles = [{"file": "a.txt", "title": "Arrival"}]
    study.add(zipped(tmp_path / "first.zip", files), metadata=titles)
    before = study.documents()
    study.add(folder(tmp_path / "loose", a="one ship") / "a.txt")
    study.add(zipped(tmp_path / "second.zip", {f"all/{name}": x for name, x in files.items()}))
    assert study.documents().equals(before)
    study.add(zipped(tmp_path / "third.zip", {"1852/b.txt": "a raft"}))
    assert study.documents()["year"].to_list() == [1850, 1850, 1851, 1852]


def test_a_corrected_table_is_previewed_and_updates_its_documents(study, command, tmp_path):
    rows = "text,Printed,Sent\none ship,1990,1850\na ship too,1990,1860\n"
    (tmp_path / "t.csv").write_text(rows)
    (tmp_path / "t, corrected.csv").write_text(rows + "a raft,1990,1870\n")
    study.add(tmp_path / "t.csv", date_column="Printed")
    sheet = study.label("ship", sample=2)
    study.label("ship", sheet.with_columns(sense=pl.lit("boat")))

    line = "add s 't, corrected.csv' --date-column Sent"
    shown = command(f"{line} --preview")
    assert "under another name: 2 of 3" in shown.err and "--update" in shown.err
    assert "would add 3 documents." in shown.err and "same text" in shown.out
    shown = command(f"{line} --preview --update")
    assert "would add 1 document, update the columns of 2 documents." in shown.err
    assert len(study.documents()) == 2
    assert "Added 1 document, updated the columns of 2" in command(f"{line} --update").err
    assert study.documents()["year"].to_list() == [1850, 1860, 1870]
    assert study.label("ship").select("sense", "problem").rows() == [("boat", None)] * 2


def test_a_reprint_stays_one_and_a_namesake_replaces_only_when_asked(study, tmp_path):
    study.add(folder(tmp_path / "first", a="one ship", b="a raft"))
    later = folder(tmp_path / "later", a="one boat", c="a raft")
    preview = wordtide.Study.preview(later, study=study)
    assert preview["in_study", "likeness"].rows() == [
        ("a.txt", "same name"),
        ("b.txt", "same text"),
    ]
    study.add(later, replace=True)
    texts = {id_: study.text(id_) for id_ in study.documents()["id"]}
    assert texts == {"a.txt": "one boat", "b.txt": "a raft", "c.txt": "a raft"}


def test_the_parts_of_a_file_take_its_place_but_not_a_namesakes(study, tmp_path):
    study.add(folder(tmp_path / "first", log="= one ship = a raft"))
    study.add(folder(tmp_path / "other", log="= a cart = a horse"), split="=")
    assert len(study.documents()) == 3
    study.add(folder(tmp_path / "again", log="= one ship = a raft"), split="=")
    texts = sorted(map(study.text, study.documents()["id"]))
    assert texts == ["a cart", "a horse", "a raft", "one ship"]


def test_a_new_date_that_a_correction_hides_is_said(study, tmp_path, said):
    letters = folder(tmp_path / "letters", a="one ship")
    study.add(letters)
    study.annotate([{"id": "a.txt", "year": 1850}])
    study.add(letters, metadata=[{"file": "a.txt", "year": 1860}])
    assert "new dates of 1 document are not used" in said.text


@pytest.mark.parametrize("source", ["letters.zip", "."])
def test_the_metadata_may_lie_inside_the_archive(study, tmp_path, source):
    (tmp_path / "in").mkdir()
    files = {"l/a.txt": "one ship", "l/list.csv": "file,year,text\na.txt,1850,a note\n"}
    archive = zipped(tmp_path / "in/letters.zip", files)
    study.add(tmp_path / "in" / source, metadata=archive / "l/list.csv")
    assert study.documents()["year"].to_list() == [1850]
    with pytest.raises(wordtide.NotFoundError, match=r'Did you mean "l/list\.csv"'):
        study.add(archive, metadata=archive / "list.csv")


def test_a_row_for_each_word_is_reported(study_of, said):
    study_of(["The ferry left.", "It came back."] * 50)
    assert "single word" not in said.text
    study_of(["The", "ferry", "left", "."] * 50)
    assert "Nearly every document is a single word" in said.text
