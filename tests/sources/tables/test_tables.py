import csv
import datetime
import gzip
import io
import json
import random

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from wordtide.runtime.errors import WordtideError
from wordtide.sources import read_table
from wordtide.sources.archives import limits

HEADER = ["Text", "YEAR", "Author", "genre"]
ROWS = [
    ['"Reader," she said; café\nand more', "1847", "Brontë, Charlotte", "novel"],
    ["Call me Ishmael.", "1851", "Melville", "007"],
]
DICTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def delimited(rows, separator=",", **style):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, **style).writerows(rows)
    return out.getvalue()


def workbook(**sheets):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return out.getvalue()


def parquet():
    out = io.BytesIO()
    pl.DataFrame(DICTS).cast({"YEAR": pl.Float64}).write_parquet(out)
    return out.getvalue()


CLEAN = delimited([HEADER, *ROWS])
LINES = "".join(json.dumps(row) + "\n" for row in DICTS)
SAVED = {
    "clean.csv": CLEAN,
    "semicolons.csv": delimited([HEADER, *ROWS], ";"),
    "declared.csv": "sep=|\r\n" + delimited([HEADER, *ROWS], "|"),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "windows.csv": CLEAN.encode("cp1252"),
    "mac.csv": CLEAN.replace("\r\n", "\r"),
    "escaped.csv": CLEAN.replace('""Reader,""', '\\"Reader,\\"'),
    "unicode.tsv": delimited([HEADER, *ROWS], "\t").encode("utf-16"),
    "titled.csv": delimited([["My books", "", "", ""], ["Date:", "2020"], [], HEADER, *ROWS]),
    "gaps.csv": delimited([HEADER, [""] * 4, ROWS[0], [], HEADER, [*ROWS[1], "", ""]]),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "a.jsonl": LINES,
    "a.jsonl.gz": gzip.compress(f"\n{LINES}\n".encode("utf-8-sig")),
    "list.json": json.dumps(DICTS, indent=2),
    "wrapped.json": json.dumps({"count": 2, "items": DICTS}),
    "lines.json": LINES,
    "list.jsonl": json.dumps(DICTS, indent=2),
    "[a].parquet": parquet(),
    "a.parquet.gz": gzip.compress(parquet()),
    "a.xlsx": workbook(notes=[["Read me"]], books=[["My books"], [], HEADER, *ROWS]),
    "sheets.xlsx": workbook(a=[HEADER, ROWS[0]], b=[HEADER, ROWS[1]]),
}


def check(loaded):
    assert loaded["id"] == ["1", "2"]
    rows = loaded.documents.select("text", pl.col("year").cast(str), "author", "genre").rows()
    assert [list(row) for row in rows] == ROWS
    assert loaded["date_source"] == ["metadata"] * 2


@pytest.mark.parametrize("name", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(load, write, name):
    check(load(write(name, SAVED[name])))


def test_python_sources(load):
    for source in pl.DataFrame(DICTS), pl.LazyFrame(DICTS), pd.DataFrame(DICTS), iter(DICTS):
        loaded = load(source)
        check(loaded)
        assert (loaded["source"][0], loaded["origin"][0]) == ("table", None)
    for wrong in ["a text"], {"text": "a"}, 7:
        with pytest.raises(WordtideError, match="dict"):
            load(wrong)


def test_python_values_become_plain_strings(load):
    frame = pd.DataFrame(
        {"text": ["a", "b"], "date": pd.to_datetime(["1851-03-04", None]), "page": [3, None]},
        index=pd.Index(["x", "y"], name="id"),
    )
    assert load(frame).documents["id", "year", "page"].rows() == [
        ("x", 1851, "3"),
        ("y", None, None),
    ]
    record = {"text": ["a", "b\ud83d"], "tags": ["x", "y"], "meta": {"year": 1851, "ok": True}}
    documents = load([record]).documents
    assert documents["text", "tags", "meta.ok", "year"].rows() == [("a b?", "x; y", "true", 1851)]


def test_an_error_in_the_callers_generator_is_not_hidden(load):
    with pytest.raises(ZeroDivisionError):
        load({"text": str(1 / n)} for n in (1, 0))


def test_random_cells_survive(load, write, monkeypatch):
    monkeypatch.setattr(limits, "BATCH", 3000)
    rng = random.Random(2)
    for separator in ",;\t|" * 5:
        texts = [
            "é" + "".join(rng.choices('ab ,;\t|"\\\n', k=rng.randrange(90))) for _ in range(99)
        ]
        table = delimited([["text", "n"], *([text, "1"] for text in texts)], separator)
        assert load(write("a.csv", table.encode(rng.choice(["utf-8", "utf-16"]))))["text"] == texts


def test_a_value_is_not_taken_for_the_header(load, write):
    with pytest.raises(WordtideError, match='"prose" and "kind"'):
        load(write("a.csv", "prose,kind\none,speech\ntwo,letter\n"))


def test_a_single_column_needs_no_quotes(load, write):
    assert load(write("a.csv", "text\none, two\ntext\n"))["text"] == ["one, two", "text"]


def test_utf8_with_a_few_chinese_words(load, write):
    table = CLEAN.replace("Melville", "惠册艾解" * 5)
    assert load(write("a.csv", table))["author"][1] == "惠册艾解" * 5


def test_a_novel_in_one_cell(load, write):
    novel = 'It was a "dark" night,\n' * 250_000
    assert load(write("a.csv", delimited([["text"], [novel]])))["text"] == [novel]


def test_tabs_without_quoting_keep_their_quotation_marks(load, write):
    texts = ['"Go," he said', '"And never', "come back"]
    assert load(write("a.tsv", "n\ttext\n" + "".join(f"1\t{t}\n" for t in texts)))["text"] == texts


def test_excel_dates_and_numbers(load, write):
    rows = [["id", "text", "date"], [1, "a", datetime.date(1914, 7, 28)], [2, "b", 1851]]
    assert load(write("a.xlsx", workbook(s=rows))).by_id("year") == {"1": 1914, "2": 1851}


def test_a_nearly_blank_sheet_of_huge_size_is_refused(load, write):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD1048576", "stray")
    with pytest.raises(WordtideError, match=r"limit of .* cells"):
        load(write("a.xlsx", out.getvalue()))


def test_missing_columns_are_named_with_those_there_are(load, write):
    table = write("a.csv", "prose,when\nwords,1850\n")
    with pytest.raises(WordtideError, match=r'(?s)a\.csv.*"prose" and "when".*--text-column'):
        load(table)
    with pytest.raises(WordtideError, match='Did you mean "when"'):
        load(table, text_column="prose", date_column="whn")
    assert load(table, text_column="Prose", date_column="when")["year"] == [1850]


def test_columns_are_kept_under_names_that_are_free(load):
    row = {"lyrics": "la", "artist": "Bessie Smith", "date": "c. 1925", "slice": "a", "_n": "b"}
    loaded = load([row | {"user_slice": "c", "*": "d"}])
    (document,) = loaded.documents.to_dicts()
    assert document["author"] == document["artist"] == "Bessie Smith"
    assert (document["year"], document["date"]) == (1925, "c. 1925")
    assert [document[n] for n in ("user_slice_", "user_n", "user_slice", "user_*")] == list("abcd")
    assert set(loaded.noted("renamed column")) == {"slice", "_n", "*"}


def test_no_row_goes_in_silence(load, write):
    table = "id,text,year\na,one,18--\na,two,\na (2),three,\n,four,\nb,,1850\nc,six,oh,dear\n"
    loaded = load(write("a.csv", table))
    assert loaded["text"] == ["one", "two", "three", "four"]
    assert len(set(loaded["id"])) == 4
    assert loaded.noted("vague date") == {"a": "18--, in row 2"}
    assert "a" in loaded.noted("repeated id")
    assert set(loaded.noted("empty")) == {"b"}
    assert set(loaded.noted("bad row")) == {"a.csv, row 7"}
    assert load(write("b.csv", "text,year\n")).noted("empty")
    assert set(load(write("a.jsonl", LINES + "{cut")).noted("bad row")) == {"a.jsonl, line 3"}


def test_an_unclosed_quotation_mark_swallows_nothing(load, write):
    with pytest.raises(WordtideError, match="line 3"):
        load(write("a.csv", 'text,year\none,1850\n"two,1851\nthree,1852\n'))


def test_marks_that_were_not_doubled_are_text_if_the_row_is_plainly_whole(load, write):
    rows = 'text,year\n"one",1850\n""Away", she wrote",1851\n""At home"",1852\n"a ""b""",1853\n'
    with pytest.raises(WordtideError, match="line 3"):
        load(write("a.csv", rows))
    loaded = load(write("a.csv", rows.replace('", she', '" she')))
    assert loaded["text"] == ["one", '"Away" she wrote', '"At home"', 'a "b"']
    assert loaded["year"] == [1850, 1851, 1852, 1853]
    assert list(loaded.noted("stray quotes")) == ["a.csv, line 3", "a.csv, line 4"]
    with pytest.raises(WordtideError, match="line 2"):
        load(write("b.csv", 'year,text\n1850,"He said "no" and\nleft"\n'))


def test_tables_in_a_folder(load, write):
    loaded = load(write("f", {"1850/a.csv": "text\nx\ny\n", "list.csv": "file,year\na,1\n"}))
    assert loaded.by_id("year") == {"1850/a.csv:1": 1850, "1850/a.csv:2": 1850}
    assert loaded["folder"] == ["1850", "1850"]
    assert "--metadata" in loaded.noted("skipped")["list.csv"]


def test_language_filter_keeps_the_unknown(load):
    names = ["English", "en-GB", "fr; eng", None, "German"]
    loaded = load([{"text": "x", "lang": name} for name in names], language="en")
    assert loaded["language"] == ["en", "en", "en; fr", None]
    assert set(loaded.noted("other language")) == {"5"}


def test_read_table(write):
    table = read_table(write("events.csv", "Events\n\nyear;label\n1914; War, at last\n1918;\n"))
    assert table.to_dict(as_series=False) == {
        "year": ["1914", "1918"],
        "label": ["War, at last", None],
    }
    with pytest.raises(WordtideError, match="row 2"):
        read_table(write("bad.csv", "year,label\n1914,War, at last\n1918,Peace\n"))


def test_sheets_may_differ_in_the_case_and_order_of_their_columns(load, write):
    sheets = {
        "letters": [["Author", "Text", "Place"], ["one", "a ship", "Hull"]],
        "poems": [["text", "place", "author", "Notes"], ["a raft", "York", "two", "torn"]],
        "people": [["Author", "Born"], ["one", "1800"]],
    }
    loaded = load(write("a.xlsx", workbook(**sheets)))
    assert (loaded["author"], loaded["Place"]) == (["one", "two"], ["Hull", "York"])
    assert 'sheet "people" has no column "Text"' in loaded.noted("part unread")["a.xlsx"]


@pytest.mark.parametrize(
    "names",
    [
        ("bg", "bul", "Bulgarian", "bg-BG"),
        ("sk", "slo", "slk", "Slovak"),
        ("el", "gre", "Greek"),
        ("enm", "Middle English"),
        ("de", "ger", "Deutsch"),
    ],
)
def test_a_language_is_known_by_any_of_its_names(load, names):
    rows = [{"text": "x", "lang": name} for name in (*names, "English")]
    for name in names:
        assert load(rows, language=name)["language"] == [names[0]] * len(names)
