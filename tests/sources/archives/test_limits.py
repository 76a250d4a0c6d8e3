"""Small files that would unfold to more than any corpus needs."""

import gzip
import io

import pytest
import xlsxwriter

from wordtide.runtime.errors import WordtideError
from wordtide.sources.archives import limits


@pytest.fixture
def refused(load, write):
    def refused(name, content, limit):
        with pytest.raises(WordtideError, match=f"limit of .*{limit}"):
            load(write(name, content))

    return refused


def test_an_endless_word(load, write, refused):
    word = "a" * limits.WORD
    assert len(load(write("a.txt", f"so {word} on"))["id"]) == 1
    refused("a.txt", f"so {word}a on", "without a space")
    refused("a.csv", f"text\n{word}a", "without a space")


@pytest.mark.parametrize(
    ("name", "start", "unit"),
    [
        ("a.txt", b"", b"a "),
        ("a.conllu", b"", b"1\ta\ta\n"),
        ("a.vrt", b"<text>\n", b"a\ta\n"),
        ("a.wlp", b"", b"@@1\n"),
        ("a.mbox", b"From \nTo: a\n\n", b"a\n"),
        ("a.jsonl", b'{"text": "', b"a "),
    ],
)
def test_a_compressed_document_is_held_to_its_size(refused, monkeypatch, name, start, unit):
    monkeypatch.setattr(limits, "PACKAGE_ALLOWANCE", 10_000)
    monkeypatch.setattr(limits, "ARCHIVE_ALLOWANCE", 5_000_000)
    refused(f"{name}.gz", gzip.compress(start + unit * 700_000), "100 times")


def test_a_text_that_many_cells_share(refused):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        book.add_worksheet().write_column(0, 0, ["text", *["word " * 6000] * 2000])
    refused("a.xlsx", out.getvalue(), "100 times")


@pytest.mark.parametrize(
    ("row", "cell", "text"),
    [
        ('table:number-rows-repeated="1000000"', "", "word " * 100),
        ("", 'table:number-columns-repeated="16000"', "word " * 1000),
        ("", "", '<text:s text:c="2000000000"/>'),
    ],
)
def test_repetition_in_opendocument(refused, opendocument, row, cell, text):
    cells = f'<table:table-cell office:value-type="string" {cell}><text:p>{text}</text:p>'
    rows = f"<table:table-row {row}>{cells}</table:table-cell></table:table-row>"
    refused("a.ods", opendocument("spreadsheet", f"<table:table>{rows}</table:table>"), "")


def test_a_pdf_that_draws_without_end(refused, pdf):
    refused("a.pdf", pdf(b"q Q " * 1_000_000), "drawing")


def test_the_limits_of_the_smaller_formats(refused):
    refused("a.srt", "1\n00:00:01,000 --> 00:00:02,000\n" + "<i " * limits.CUE, "one subtitle")
    refused("a.eml", "To: a\n\n" + "--part\n" * (limits.PARTS + 1), "parts")


def test_markup_that_is_all_tags(refused, opendocument):
    refused("a.odt", opendocument("text", "<text:p/>" * 400_000), "tags and lines")
    refused("a.xml.gz", gzip.compress(b"<a>%s</a>" % (b"<p/>" * 400_000)), "tags and lines")


@pytest.mark.parametrize(("name", "start"), [("a.jsonl.gz", b""), ("a.csv.gz", b"text\n")])
def test_a_compressed_table_of_countless_tiny_lines(refused, load, write, monkeypatch, name, start):
    refused(name, gzip.compress(start + b'{"text":"a"}\n' * 1_000_000), "300,000 lines")
    monkeypatch.setattr(limits, "DENSITY_ALLOWANCE", 100)
    monkeypatch.setattr(limits, "BATCH", 20_000)  # so that the start looks like any table's
    rows = start + b"".join(b'{"text":"a %d"}\n' % n for n in range(3000))
    assert len(load(write(name, gzip.compress(rows)))["id"]) == 3000
    refused(name, gzip.compress(rows + b'{"text":"a"}\n' * 30_000), "100 lines")


def test_compressed_rtf_is_held_to_less_but_its_pictures_are_free(refused, load, write):
    refused("a.rtf.gz", gzip.compress(rb"{\rtf1 %s}" % (b"a " * 1_500_000)), "2 MB")
    pictured = rb"{\rtf1 A ship{\pict %s}}" % (b"ff" * 1_500_000)
    assert load(write("a.rtf.gz", gzip.compress(pictured)))["text"] == ["A ship"]


def test_a_heading_that_many_speeches_share(refused):
    heading = f"<major-heading>{'word ' * 50_000}</major-heading>"
    refused("a.xml", f"<publicwhip>{heading}{'<speech>Aye</speech>' * 99}</publicwhip>", "columns")
