"""Tables as Excel sees them. Workbooks are read back by calamine, and as plain XML."""

import csv
import datetime
import io
import zipfile

import polars as pl
import pytest

from wordtide import WordtideError

TEXTS = [
    *("007", "2020-03", "1e5", "TRUE", "MARCH1", " padded ", "two\nlines", "Ærø жизнь 銀行 😀"),
    *("=1+1", "{=A1}", "+44 20", "@home", "'tis", "https://example.org", "<r>a & b</r>"),
]


@pytest.fixture
def saved(trained, tmp_path):
    def save(table, name="table.xlsx"):
        trained.save_table(table, tmp_path / name)
        return (tmp_path / name).read_bytes()

    return save


def cells(workbook):
    return pl.read_excel(io.BytesIO(workbook), infer_schema_length=None)


def test_text_stays_text(saved):
    table = pl.DataFrame({"=name": TEXTS, "id": "007", "ID": "2020-03"})
    workbook = saved(table)
    assert cells(workbook).equals(table)
    sheet = zipfile.ZipFile(io.BytesIO(workbook)).read("xl/worksheets/sheet1.xml")
    assert sheet.count(b"<c ") == sheet.count(b't="inlineStr"') == 3 * (len(TEXTS) + 1)
    assert b"hyperlink" not in sheet
    assert saved(table) == workbook


def test_numbers_stay_numbers_unless_excel_would_change_them(saved):
    table = pl.DataFrame(
        {
            "count": [3, None],
            "score": pl.Series([0.7, float("nan")], dtype=pl.Float32),
            "p": [1.25e-30, -2.0],
            "kept": [True, False],
            "isbn": [12345678901234567, 1],
            "date": [datetime.date(1789, 7, 14), None],
        }
    )
    assert cells(saved(table)).rows() == [
        (3, 0.7, 1.25e-30, True, "12345678901234567", "1789-07-14"),
        (None, None, -2.0, False, "1", None),
    ]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"n": range(1_048_576)}, "1,048,576 rows"),
        ({"left": ["a" * 32_768]}, '"left" has 32,768 characters'),
        ({"left": ["😀" * 16_384]}, '"left" has 32,768 characters'),
    ],
)
def test_what_excel_would_cut_is_refused(saved, tmp_path, columns, message):
    with pytest.raises(WordtideError, match=message):
        saved(pl.DataFrame(columns))
    assert not (tmp_path / "table.xlsx").exists()


def test_the_longest_cell_and_an_empty_table_are_written(saved):
    assert cells(saved(pl.DataFrame({"left": ["a" * 32_767]}))).item() == "a" * 32_767
    assert saved(pl.DataFrame(schema={"word": pl.String})).startswith(b"PK")


def test_a_csv_file_holds_just_what_the_screen_gets(study_of, command, saved, tmp_path):
    documents = f"documents '{study_of([{'text': 'Un mot.', 'author': 'Émile'}]).path}'"
    plain = command(f"{documents} --format csv").out
    assert next(csv.DictReader(io.StringIO(plain)))["id"]
    command(f"{documents} -o documents.csv")
    assert (tmp_path / "documents.csv").read_bytes() == plain.encode()
    assert saved(pl.DataFrame({"word": ["été"]}), "a.csv") == "word\nété\n".encode()


def test_commands_write_whole_tables_and_a_figure_s_numbers(trained, command, tmp_path):
    assert command(f"words '{trained.path}' -o words.xlsx").code == 0
    assert cells((tmp_path / "words.xlsx").read_bytes()).rows() == trained.words().rows()
    assert command(f"plot '{trained.path}' neighbors ship -o near.xlsx").code == 0
    drawn = trained.plot.table(trained.plot.neighbors("ship"))
    near = cells((tmp_path / "near.xlsx").read_bytes())
    assert near.select("slice", "neighbor").equals(drawn.select("slice", "neighbor"))
    assert "-o FILE.xlsx" in command(f"words '{trained.path}' --format xlsx").err
