"""Digitised print: ALTO, hOCR, PAGE XML and PDF."""

import io
import random

import pypdf
import pytest

import wordtide


def alto(*lines):
    block = "".join(f"<TextLine>{line}</TextLine>" for line in lines)
    return (
        '<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#"><Description>scan.tif</Description>'
        '<Layout><Page><TopMargin><TextBlock><TextLine><String CONTENT="COURIER"/></TextLine>'
        f"</TextBlock></TopMargin><PrintSpace><TextBlock>{block}</TextBlock></PrintSpace></Page>"
        "</Layout></alto>"
    )


def part(content, number, whole):
    return f'<String CONTENT="{content}" SUBS_TYPE="HypPart{number}" SUBS_CONTENT="{whole}"/>'


FIRST = alto(
    f'<String CONTENT="The"/><SP/>{part("Har", 1, "Harbour")}<HYP CONTENT="-"/>',
    f'{part("bour", 2, "Harbour")}<SP/><String CONTENT="is"/><String CONTENT="sil"/><HYP/>',
    f'<String CONTENT="ted"/><SP/>{part("bad", 1, "badly")}<HYP CONTENT="-"/>',
)
SECOND = alto(f'{part("ly", 2, "badly")}<String CONTENT="now"/>')


def test_alto_gives_each_word_once(load, write):
    assert load(write("a.xml", FIRST)).words() == [["The", "Harbour", "is", "silted", "bad"]]


def test_the_pages_of_an_issue_can_be_one_document(load, write):
    files = {"c_18240217_9.xml": FIRST, "c_18240217_10.xml": SECOND, "c_18250101_1.xml": SECOND}
    folder = write("f", files | {"c_18240217_mets.xml": "<mets><title>Courier</title></mets>"})
    assert len(load(folder)["id"]) == 3
    loaded = load(folder, join_pages=True)
    assert loaded.rows("id", "year") == [("c_18240217", 1824), ("c_18250101_1.xml", 1825)]
    assert loaded.words()[0] == ["The", "Harbour", "is", "silted", "badly", "now"]


PAGES = [
    ["The harbour was frozen and the govern-", "ment sent two ships with coal for the town"],
    ["A second page tells of the harbour dues", "and of a fair held in the market"],
]


def scanned(lines):
    return alto(*("".join(f'<String CONTENT="{w}"/>' for w in line.split()) for line in lines))


@pytest.mark.parametrize(
    "paths",
    [
        ("1903/ed-1/seq-{}/ocr.txt", "1903/ed-1/seq-{}/ocr.xml"),
        ("txt/p{}.txt", "alto/p{}.alto.xml"),
    ],
)
def test_a_page_in_two_formats_counts_once(write, tmp_path, paths):
    files = {paths[0].format(n): "\n".join(lines) for n, lines in enumerate(PAGES, 1)}
    files |= {paths[1].format(n): scanned(lines) for n, lines in enumerate(PAGES, 1)}
    study, folder = wordtide.Study.create(tmp_path / "s"), write("f", files)
    for join_pages, documents in (False, 2), (True, 1):  # The issue takes the place of its pages.
        study.add(folder, join_pages=join_pages)
        counts = dict(study.words().select("word", "count").iter_rows())
        assert (len(study.documents()), sum(counts.values()), counts["market"]) == (
            documents,
            31,
            1,
        )
        assert study.problems().select("kind", "outcome").rows() == [("twin page", "left out")] * 2


def test_other_texts_of_one_name_stay_and_a_page_scanned_twice_is_not_lost(load, write):
    first, second = ("\n".join(lines) for lines in PAGES)
    files = {"a.txt": first, "a.xml": scanned(PAGES[1]), "b.txt": first, "b.md": first}
    assert len(load(write("f", files))["id"]) == 4
    loaded = load(write("g", {"1.txt": first, "2.txt": second, "3.txt": second}), join_pages=True)
    assert loaded.words()[0].count("market") == 2


@pytest.mark.parametrize("name", ["1850.hocr", "1850.xml"])
@pytest.mark.parametrize(
    ("line", "model", "language"),
    [("ocr_textfloat", "deu", "de"), ("ocr_header", "frk", "de"), ("ocr_line", "Latin", None)],
)
def test_hocr_has_its_lines_and_the_language_of_its_words(load, write, name, line, model, language):
    def span(kind, content):
        return f"<span class='{kind}'>{content}</span>"

    lines = "".join(
        span(line, "".join(span("ocrx_word", word) for word in words))
        for words in (["die", "neue", "Regie-"], ["rung", "sprach"])
    )
    page = (
        '<html xmlns="http://www.w3.org/1999/xhtml" lang="en"><head><title/></head><body>'
        f"<div class='ocr_page'><p class='ocr_par' lang='{model}'>{lines}</p></div></body></html>"
    )
    loaded = load(write(name, page), language="de")
    assert loaded.words() == [["die", "neue", "Regierung", "sprach"]]
    assert loaded.documents.get_column("language", default=[None])[0] == language


@pytest.mark.parametrize(
    "word",
    [
        "".join(f"\n <span class='ocrx_cinfo' title='x_conf 9'>{x}</span>" for x in "sea") + "\n",
        "<span class='alternatives'><ins class='alt'>sea</ins><del class='alt'>tea</del></span>",
        "sea\n <span class='ocrx_cinfo' id='lstm_choices_1'><span id='choice_1'>t</span></span>",
        "sea\n <span class='ocr_symbol'><span class='ocrx_cinfo'>t</span></span>",
    ],
)
def test_hocr_gives_a_word_whole_and_in_one_reading(load, write, word):
    words = "".join(f"<span class='ocrx_word'>{x}</span>" for x in ("the", word, "rose"))
    page = f"<div class='ocr_page'><span class='ocr_line'>{words}</span></div>"
    assert load(write("a.hocr", page)).words() == [["the", "sea", "rose"]]


def test_page_xml_gives_each_word_once_in_reading_order(load, write):
    def said(text):
        return f"<TextEquiv><Unicode>{text}</Unicode></TextEquiv>"

    def region(name, text, kind="paragraph"):
        lines = (
            f"<TextLine>{''.join(f'<Word>{said(w)}</Word>' for w in line.split())}{said(line)}"
            "</TextLine>"
            for line in text.split("\n")
        )
        return f'<TextRegion id="{name}" type="{kind}">{"".join(lines)}{said(text)}</TextRegion>'

    order = (
        '<RegionRefIndexed index="10" regionRef="a"/><RegionRefIndexed index="2" regionRef="b"/>'
    )
    regions = (
        region("h", "Courier", "header") + region("a", "ist leer") + region("b", "Der Ha¬\nfen")
    )
    page = f"<ReadingOrder><OrderedGroup>{order}</OrderedGroup></ReadingOrder>{regions}"
    source = f"<PcGts><Metadata><Creator>OCR</Creator></Metadata><Page>{page}</Page></PcGts>"
    assert load(write("a.xml", source))["text"] == ["Der Hafen\n\nist leer"]


def test_pdf(load, write, pdf):
    files = {"a.pdf": pdf("one", "two"), "half.pdf": pdf("one", ""), "scan.pdf": pdf("")}
    loaded = load(write("f", files))
    assert loaded["text"][0] == "one\n\ntwo"
    assert "1 of 2 pages" in loaded.noted("part unread")["half.pdf"]
    assert "OCR" in loaded.noted("skipped")["scan.pdf"]


def test_a_pdf_loses_its_running_heads_and_no_word(load, write, pdf):
    rng = random.Random(1)
    for count in (3, 4, 16):
        words = ["".join(rng.choices("abcdefgh", k=8)) for _ in range(5 * count)]
        pages = ["\n".join(words[n : n + 5]) for n in range(0, len(words), 5)]
        pages[:2] = pages[0] + "\nhar-", "bour\n" + pages[1]
        heads = ["{} A History of Ports", "The Harbour {}"][: count - 2] * count
        heads[12:] = ["A Short Chapter {}"] * 2 + ["The Last Chapter {}"] * 2
        printed = (f"{heads[n].format(n + 8)}\n{p}\n- {n} -" for n, p in enumerate(pages))
        loaded = load(write("a.pdf", pdf(*printed)))
        assert loaded.words() == [[*words[:5], "harbour", *words[5:]]]
        assert loaded.noted("running heads")


def test_a_pdf_that_is_locked_only_against_editing_is_read(load, write, pdf):
    writer, out = pypdf.PdfWriter(clone_from=io.BytesIO(pdf("The tide."))), io.BytesIO()
    writer.encrypt("", "owner", algorithm="AES-128")
    writer.write(out)
    assert load(write("a.pdf", out.getvalue()))["text"] == ["The tide."]


def test_abbyy_letters_make_words(load, write):
    letters = "".join(f"<charParams>{letter}</charParams>\n" for letter in "The ferry")
    page = f"<document><page><line><formatting>{letters}</formatting></line></page></document>"
    assert load(write("1900.xml", page)).words() == [["The", "ferry"]]
