import io
import unicodedata

import polars as pl
import pytest
import xlsxwriter

import wordtide
from wordtide.runtime.errors import WordtideError


@pytest.mark.parametrize(
    "name",
    [
        "1850/Émile.txt",
        "Émile.txt",
        "émile",
        "1850\\Émile.TXT",
        "./texts/1850/Émile.txt",
        "C:\\texts\\1850\\Émile",
        unicodedata.normalize("NFD", "Émile.txt"),
    ],
)
def test_a_row_finds_its_file_and_wins_over_the_path(load, write, name):
    table = pl.DataFrame({"Filename": [name], "Date": ["4 May 1762"], "genre": ["treatise"]})
    loaded = load(write("texts", {"1850/Émile.txt": "words"}), metadata=table)
    assert loaded.documents["year", "date_source", "genre"].rows() == [
        (1762, "metadata", "treatise")
    ]


def test_what_matches_nothing_is_reported(load, write):
    table = "file,year\n1850/a.txt,\n1900/a.txt,1901\ngone.txt,1\n1900/a.txt,1999\n"
    folder = write("f", {"1850/a.txt": "x", "1900/a.txt": "y", "a.txt": "z", "about.csv": table})
    loaded = load(folder, metadata=folder / "about.csv")
    assert loaded.by_id("year") == {"1850/a.txt": 1850, "1900/a.txt": 1901, "a.txt": None}
    assert loaded["date_source"] == ["path", "metadata", None]
    assert set(loaded.noted("no metadata")) == {"a.txt"}
    assert set(loaded.noted("unused metadata")) == {"gone.txt", "1900/a.txt"}
    assert not loaded.noted("skipped")


def test_a_name_that_fits_two_files_is_reported(load, write):
    folder = write("f", {"a/x.txt": "1", "b/x.txt": "2"})
    assert set(load(folder, metadata=[{"file": "x.txt"}]).noted("shared metadata")) == {"b/x.txt"}


def test_files_match_by_name_and_rows_by_id(load, write):
    table = [{"id": 1, "file": "2.txt", "when": 1801}, {"id": 2, "file": "1.txt", "when": 1802}]
    files = write("f", {"1.txt": "x"})
    assert load(files, [{"text": "y"}], metadata=table, date_column="when")["year"] == [1802, 1801]


def test_a_column_that_is_not_there_is_an_error(load, write):
    folder = write("f", {"a.txt": "x"})
    with pytest.raises(WordtideError, match=r'(?s)"letter" and "when".*--id-column'):
        load(folder, metadata=[{"letter": "a", "when": 1850}])
    with pytest.raises(WordtideError, match='Did you mean "when"'):
        load(folder, metadata=[{"file": "a", "when": 1850}], date_column="whn")
    assert set(load(folder, date_column="when").noted("unused option")) == {"--date-column"}


def test_merged_cells_fill_their_rows_and_faults_give_the_sheets_row(load, write):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B3:D3", "Letters")
        sheet.write_row("B5", ["file", "author", "date"])
        sheet.write_column("B6", ["a.txt", "b.txt", "c.txt", "", "lost.txt"])
        sheet.merge_range("C6:C8", "Author A")
        sheet.write_column("D6", [1850, 1851, "18--", 1853])
    files = write("f", dict.fromkeys(["a.txt", "b.txt", "c.txt"], "Dear sir"))
    loaded = load(files, metadata=write("list.xlsx", out.getvalue()))
    assert loaded.rows("author", "year") == [("Author A", y) for y in (1850, 1851, None)]
    assert loaded.noted("vague date") == {"c.txt": "18--, in row 8 of the metadata"}
    unused = loaded.noted("unused metadata")
    assert set(unused) == {"row 9", "lost.txt"} and "row 10" in unused["lost.txt"]


def test_merged_cells_in_opendocument(load, write, opendocument):
    def row(*cells):
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    def cell(text, more=""):
        tag = "table:table-cell"
        return f'<{tag} office:value-type="string" {more}><text:p>{text}</text:p></{tag}>'

    rows = row(cell("author"), cell("text"))
    rows += row(cell("Author A", 'table:number-rows-spanned="2"'), cell("ebb"))
    rows += row("<table:covered-table-cell/>", cell("flood"))
    book = opendocument("spreadsheet", f'<table:table table:name="s">{rows}</table:table>')
    assert load(write("a.ods", book)).rows("author", "text") == [
        ("Author A", "ebb"),
        ("Author A", "flood"),
    ]


def test_zoteros_export_is_a_table_of_abstracts_or_of_its_files(load, write):
    table = write(
        "library.csv",
        "Key,Item Type,Publication Year,Author,Abstract Note,File Attachments\n"
        "K1,book,1987,Author A,On tides.,C:\\z\\X1\\page.html; C:\\z\\X2\\tides.txt\n",
    )
    assert load(table).rows("id", "year", "text") == [("K1", 1987, "On tides.")]
    loaded = load(write("storage", {"X2/tides.txt": "Ebb."}), metadata=table)
    assert loaded.rows("year", "author") == [(1987, "Author A")]


def test_a_blank_sheet_may_have_merged_cells(load, write):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        book.add_worksheet().merge_range("A1:A3", "")
        book.add_worksheet().write_column("A1", ["text", "ebb"])
    assert load(write("a.xlsx", out.getvalue()))["text"] == ["ebb"]


def test_a_row_fits_a_file_in_another_format_if_it_fits_no_other(load, write, tmp_path):
    folder = write("f", {"a.txt": "ebb", "b.htm": "flood", "b.txt": "neap", "1850/c.txt": "tide"})
    rows = [{"file": name, "author": name} for name in ("a.htm", "b.txt", "C.PDF")]
    authors = {"1850/c.txt": "C.PDF", "a.txt": "a.htm", "b.htm": None, "b.txt": "b.txt"}
    loaded = load(folder, metadata=rows)
    assert (loaded.by_id("author"), loaded.noted("unused metadata")) == (authors, {})
    study = wordtide.Study.create(tmp_path / "s")
    study.add(folder)
    study.annotate([{"id": row["file"], "author": row["author"]} for row in rows])
    assert dict(study.documents().select("id", "author").iter_rows()) == authors
