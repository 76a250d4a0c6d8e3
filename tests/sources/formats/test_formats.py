import io
import zipfile

import docx
import pytest
from docx.enum.text import WD_BREAK
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn

import wordtide
from wordtide.runtime.errors import WordtideError

TEI = """<?xml version="1.0" encoding="iso-8859-1"?>
<!DOCTYPE TEI SYSTEM "absent.dtd">
<TEI xmlns="http://www.tei-c.org/ns/1.0" xml:lang="en"><teiHeader><fileDesc>
<titleStmt><title>Jane Eyre</title>
<author><forename>Charlotte</forename><surname>Brontë</surname></author></titleStmt>
<publicationStmt><date when="2019"/></publicationStmt>
<sourceDesc><bibl><date>1897</date></bibl><bibl><date when="1847-10-19"/></bibl></sourceDesc>
</fileDesc></teiHeader><text><body><p><hi>T</hi>here was no possi-
<lb break="no"/>bility<fw>Page 2</fw> of <choice><sic>takng</sic><corr>taking</corr></choice>
a<!-- remark --> <del>run</del> walk&mdash;none.</p>
<lg><l>One</l><l>Two</l></lg></body></text></TEI>"""


def facts(loaded):
    return loaded.documents["title", "author", "year", "date_source"].row(0)


def test_tei(load, write):
    loaded = load(write("1900/a.xml", TEI.encode("latin-1")))
    assert facts(loaded) == ("Jane Eyre", "Charlotte Brontë", 1847, "header")
    assert loaded["text"] == ["There was no possibility of taking a walk—none.\n\nOne\nTwo"]
    assert loaded["language"] == ["en"]


def test_html(load, write):
    page = """<title>Walden</title><meta name=author content=Thoreau>
    <meta name=DC.date content=1854>
    <style>p {}</style><nav>Home</nav><h1>Economy</h1><p>When I <b>w</b>rote<br>the caf&eacute;
    <script>alert(1)</script>pages<table><tr><td>a<td>b</table><pre>x\ny</pre>"""
    loaded = load(write("a.html", page))
    assert facts(loaded) == ("Walden", "Thoreau", 1854, "header")
    assert " ".join(loaded["text"][0].split()) == "Economy When I wrote the café pages a b x y"
    assert "x\ny" in loaded["text"][0]


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ('the war<sup><a href="#n">1</a></sup> of M<sup>r</sup> Gray', "the war of Mr Gray"),
        ("<html><body>Banner</body></HTML><p>The story", "Banner The story"),
        ("<!DOCTYPE html><title>t</title><main><p>The story</main><p>ends", "The story ends"),
        ("<span class=ocr_line>a gov-</span> <span class=ocr_line>ernment</span>", "a government"),
    ],
)
def test_a_page_has_the_words_that_a_browser_shows(tmp_path, write, page, words):
    study = wordtide.Study.create(tmp_path / "s")
    study.add(write("a.html", page))
    assert sorted(study.words()["word"]) == sorted(words.lower().split())


def test_a_word_in_capitals_declares_no_entity(load, write):
    source = '<!DOCTYPE a SYSTEM "a.dtd"><a>caf&eacute; IDENTITY</a>'
    assert load(write("a.xml", source))["text"] == ["café IDENTITY"]


def test_word_keeps_words_apart_and_reads_a_text_box_once(load, write):
    file, out = docx.Document(), io.BytesIO()
    paragraph = file.add_paragraph("The end")
    paragraph.add_run().add_break(WD_BREAK.PAGE)
    paragraph.add_run("Chapter two")
    paragraph.add_run("12").font.superscript = True
    box = "<w:txbxContent><w:p><w:r><w:t>Boxed</w:t></w:r></w:p></w:txbxContent>"
    inserted = f"<w:ins {nsdecls('w')}><w:r><w:pict>{box}</w:pict></w:r></w:ins>"
    paragraph._p.append(parse_xml(inserted))
    file.save(out)
    text = load(write("a.docx", out.getvalue()))["text"][0]
    assert text.split() == ["The", "end", "Chapter", "two", "12", "Boxed"]


def test_rtf_reads_text_boxes_and_not_what_was_deleted(load, write):
    source = (
        r"{\rtf1 {\deleted\revauthdel1 old}{\revised new} war{\super 1}\column next"
        r"{\shp{\*\shpinst\shpleft5{\sp{\sn shapeType}{\sv 202}}{\shptxt boxed\par}}}"
        r"\deleted\plain kept}"
    )
    assert load(write("a.rtf", source))["text"][0].split() == [
        "new",
        "war",
        "1",
        "next",
        "boxed",
        "kept",
    ]


def test_rtf_begins_in_its_default_font(load, write):
    source = r"{\rtf1\ansi\deff0{\fonttbl{\f0\fswiss\fcharset204 Arial;}}\'ec\'e8\'f0}"
    assert load(write("a.rtf", source))["text"] == ["мир"]


def test_captions_that_roll_or_time_each_word(load, write):
    lines = ["one", "one\ntwo", "two\nthree", "three\nfour"]
    rolling = "".join(
        f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{x}\n\n" for n, x in enumerate(lines, 1)
    )
    timed = "WEBVTT\n\n00:01.000 --> 00:02.000\nNever <00:01.200>drink <00:01.500>it\n"
    loaded = load(write("f", {"a.srt": rolling, "b.vtt": timed}))
    assert loaded["text"] == ["one\ntwo\nthree\nfour", "Never drink it"]


def test_markdown(load, write):
    page = '---\ntitle: "Walden"\nauthor: Thoreau\ndate: 1854-08-09\n---\nThe [pond](maps/a.png).'
    loaded = load(write("a.md", page))
    assert facts(loaded) == ("Walden", "Thoreau", 1854, "header")
    assert loaded["text"] == ["The [pond]."]


def test_epub_follows_the_spine(load, write, zipped):
    book = {
        "META-INF/container.xml": '<container><rootfile full-path="b/p.opf"/></container>',
        "b/p.opf": """<package xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>Emma</dc:title>
            <dc:creator>Austen</dc:creator><dc:date>1815</dc:date>
            <item id="a" href="a%20b.html"/><item id="z" href="z.html"/>
            <itemref idref="z"/><itemref idref="a"/></package>""",
        "b/a b.html": "<p>second</p>",
        "b/z.html": "<html><head><title/></head><body><p>first</p></body></html>",
    }
    loaded = load(write("a.epub", zipped(book)))
    assert facts(loaded) == ("Emma", "Austen", 1815, "header")
    assert loaded["text"] == ["first\n\nsecond"]


def test_word_keeps_tables_in_place_and_ignores_the_typist(load, write):
    file, out = docx.Document(), io.BytesIO()
    file.add_paragraph("be").add_run("fore")
    file.add_table(1, 1).cell(0, 0).text = "inside"
    file.add_paragraph("after")
    file.save(out)
    loaded = load(write("letter.docx", out.getvalue()))
    assert loaded["text"] == ["before\n\ninside\n\nafter"]
    assert facts(loaded) == ("letter", None, None, None)


@pytest.mark.parametrize("ending", ["xml", "epub", "docx", "pdf", "xlsx", "parquet", "json"])
def test_a_damaged_file_is_listed_and_the_work_goes_on(load, write, ending):
    loaded = load(write("f", {f"a.{ending}": "<damaged", "b.txt": "fine"}))
    assert loaded["id"] == ["b.txt"]
    assert set(loaded.noted("skipped")) == {f"a.{ending}"}


def test_entities_are_expanded_but_bombs_and_other_files_are_not(load, write):
    assert load(write("a.xml", '<!DOCTYPE a [<!ENTITY e "é">]><a>caf&e;</a>'))["text"] == ["café"]
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(WordtideError, match="XML bomb"):
        load(write("b.xml", f'<!DOCTYPE a [<!ENTITY e0 "ha">{levels}]><a>&e9;</a>'))
    other = write("other.txt", "private").as_uri()
    with pytest.raises(WordtideError, match="not well-formed"):
        load(write("c.xml", f'<!DOCTYPE a [<!ENTITY e SYSTEM "{other}">]><a>&e;</a>'))


def test_a_word_file_that_is_a_bomb_is_refused(load, write, zipped):
    with pytest.raises(WordtideError, match="archive bomb"):
        load(write("a.docx", zipped({"word/document.xml": b" " * 30_000_000})))


@pytest.mark.parametrize(
    "authors",
    [
        "author: [Author A, 'Author B']",
        "authors:\n  - Author A\n  - Author B",
        "author:\n- name: Author A\n  affiliation: None\n- name: Author B",
    ],
)
def test_front_matter_may_list_authors(load, write, authors):
    loaded = load(write("a.md", f"---\ntitle: >\n  On\n  tides\n{authors}\nlang: no\n...\nEbb."))
    assert facts(loaded)[:2] == ("On tides", "Author A; Author B")
    assert (loaded["text"], loaded["language"]) == (["Ebb."], ["no"])


def test_faulty_front_matter_is_reported(load, write):
    loaded = load(write("a.md", "---\ntitle: Tides: a life\n---\nEbb."))
    assert loaded["text"] == ["Ebb."]
    assert "YAML" in loaded.noted("part unread")["a.md"]


def test_word_reads_footnotes_when_asked(load, write, zipped):
    file, out = docx.Document(), io.BytesIO()
    run = file.add_paragraph().add_run("The tide.").element
    run.append(run.makeelement(qn("w:footnoteReference")))
    file.save(out)
    with zipfile.ZipFile(out, "a") as archive:
        note = "<w:footnote><w:p><w:r><w:t>A neap tide.</w:t></w:r></w:p></w:footnote>"
        archive.writestr("word/footnotes.xml", f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>")
    path = write("a.docx", out.getvalue())
    assert "--footnotes" in load(path).noted("part unread")["a.docx"]
    assert load(path, footnotes=True)["text"] == ["The tide.\n\nA neap tide."]


def test_odt(load, write, opendocument):
    body = (
        "<text:tracked-changes><text:p>struck</text:p></text:tracked-changes>"
        "<text:h>Tides</text:h><text:p>The har<text:soft-page-break/><text:span>bour</text:span>"
        "<text:s/>dries<text:note><text:note-citation>i</text:note-citation>"
        "<text:note-body><text:p>At neaps.</text:p></text:note-body></text:note>.</text:p>"
    )
    path = write("a.odt", opendocument("text", body))
    assert load(path)["text"] == ["Tides\n\nThe harbour dries."]
    assert load(path, footnotes=True)["text"] == ["Tides\n\nThe harbour dries.\n\nAt neaps."]


@pytest.mark.parametrize("name", ["a.rtf", "a.doc", "a.txt"])
def test_rtf(load, write, name):
    source = (
        r"{\rtf1\ansi{\fonttbl{\f0\froman\fcharset0 Times;}{\f1\fswiss\fcharset204 Arial;}}"
        r"Caf\'e9 {\f1 \'ec\'e8\'f0} \u8212?{\footnote aside}\par one\cell two\cell\row "
        r'{\field{\*\fldinst{HYPERLINK "http://example.org"}}{\fldrslt link}} \u-10179?\u-8704?}'
    )
    assert load(write(name, source))["text"] == ["Café мир —\n\none\n\ntwo\n\nlink 😀"]
    assert "aside" in load(write(name, source), footnotes=True).words()[0]


def test_subtitles(load, write):
    files = {
        "a.srt": "1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>Cast off</i>\r\n\r\n"
        "2\r\n00:00:03,000 --> 00:00:04,000\r\n{\\an8}Aye & aye\r\n",
        "b.vtt": "WEBVTT\nKind: captions\n\nfirst\n00:01.000 --> 00:02.000 align:start\n"
        "<v Speaker 1>Cast off\n\nNOTE checked\ntwice\n\nsecond\n00:03.000 --> 00:04.000\n"
        "Aye &amp; aye\n",
        "c.vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\nCast<00:00:01.500><c> off</c>\n\n"
        "00:02.000 --> 00:03.000\nCast off\nAye<c> & aye</c>\n",
    }
    assert load(write("f", files))["text"] == ["Cast off\nAye & aye"] * 3


@pytest.mark.parametrize(("text", "name"), [("Прилив", "windows-1251"), ("Łódź", "ISO-8859-2")])
def test_html_is_read_in_the_encoding_that_it_declares(load, write, text, name):
    heads = (
        f"<meta charset={name}>",
        f'<script charset="utf-8"></script><meta content="text/html; charset={name}">',
    )
    files = {f"{n}.html": f"{head}<p>{text}".encode(name) for n, head in enumerate(heads)}
    loaded = load(write("f", files | {"resaved.html": f"{heads[0]}<p>{text}"}))
    assert loaded["text"] == [text] * 3
    assert not loaded.noted("cp1252")


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("a.doc", "save it as a Word"),
        ("a.mobi", "ebook-convert"),
        ("a.tif", "OCR"),
        ("a.xyz", "as text"),
    ],
)
def test_another_format_is_refused_with_advice(load, write, name, advice):
    with pytest.raises(WordtideError, match=advice):
        load(write(name, b"\xd0\xcf"))


def test_an_epub_has_the_date_and_the_words_of_its_work(load, write, zipped):
    book = {
        "META-INF/container.xml": '<container><rootfile full-path="p.opf"/></container>',
        "p.opf": """<package xmlns:dc="http://purl.org/dc/elements/1.1/">
            <dc:creator>Author A</dc:creator><dc:creator>Author A</dc:creator>
            <dc:creator id="t">Translator B</dc:creator>
            <meta refines="#t" property="role">trl</meta>
            <dc:date>2018-12-05T00:19:55Z</dc:date>
            <item id="a" href="a.html"/><itemref idref="a"/></package>""",
        "a.html": '<section epub:type="imprint">This ebook is free.</section>'
        '<p>The har<span epub:type="pagebreak">7</span>bour<a epub:type="noteref">1</a> dries.',
    }
    loaded = load(write("f", {"1817/a.epub": zipped(book), "b.epub": zipped(book)}))
    assert loaded.rows("year", "author") == [(1817, "Author A"), (None, "Author A")]
    assert loaded["text"] == ["The harbour dries."] * 2
    assert "release" in loaded.noted("undated")["b.epub"]
