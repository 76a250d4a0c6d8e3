"""Exports from Nexis Uni, LexisNexis and Factiva."""

import io

import docx
import pytest

import wordtide

STORIES = [
    ("Ferry fares rise", "Author A", 1998, ["SUBJECT: the fare, said a memo.", "It will rise."]),
    ("Mill to close", "Author B", 2011, ["Copyright law is blamed.", "It shuts in autumn."]),
]
DATES = {
    "en": ["March 4, 1998 Wednesday", "June 9, 2011, Thursday, Late Edition"],
    "de": ["Mittwoch 4. März 1998", "9. Juni 2011 Donnerstag"],
    "fr": ["4 mars 1998", "jeudi 9 juin 2011"],
}
LABELS = {
    "en": ("{} of 2 DOCUMENTS", "BYLINE", "LENGTH", "LOAD-DATE", "LANGUAGE"),
    "de": ("Dokument {} von 2", "AUTOR", "LÄNGE", "UPDATE", "SPRACHE"),
    "fr": ("Document {} de 2", "AUTEUR", "LONGUEUR", "DATE-CHARGEMENT", "LANGUE"),
}
RIGHTS = "Copyright 2011 The Courier Company"
NUMBERS = ["COUR000019980304du3400001", "COUR000020110609e76900002"]


def lexisnexis(language):
    mark, byline, length, loaded, named = LABELS[language]
    yield from ["Time Of Request: Friday, March 20, 2020", "Terms: ferry"]
    for n, (title, author, _, body) in enumerate(STORIES):
        yield from [mark.format(n + 1), "The Courier", DATES[language][n], title]
        yield from [f"{byline}: By {author}", f"{length}: 9 words", *body]
        yield from [f"{loaded}: May 1, 2019", f"{named}: ENGLISH", RIGHTS, "All Rights Reserved"]


def nexis_uni(language):
    yield from ["Date and Time: Friday, 5. July 2019", "Documents (2)", "1. Ferry fares rise"]
    yield from ["Narrowed by", "Content Type: News"]
    for n, (title, author, _, body) in enumerate(STORIES):
        yield from [title, "The Courier", DATES[language][n], RIGHTS, "Length:\xa09 words"]
        yield from [f"Byline:\xa0{author}", "Body", *body, "Classification", "Language: ENGLISH"]
        yield from ["Unheard-of: FERRIES (90%)", "Load-Date: May 1, 2019", "End of Document"]


def factiva(language):
    yield "Dow Jones Factiva"
    for n, (title, author, year, body) in enumerate(STORIES):
        date = {"en": "4 March", "de": "4 März", "fr": "4 mars"}[language]
        yield from ["News", title, author, "1,009 words", f"{date} {year}", "09:30", "The Courier"]
        yield from ["COUR", "English", RIGHTS, *body, "Courier Ltd", f"Dokument {NUMBERS[n]}"]
    yield from ["Search Summary", "Text ferry"]


def factiva_with_codes(language):
    for n, (title, author, year, body) in enumerate(STORIES):
        yield from ["HD", title, "BY", author, "WC", "9 words", "PD", f"{year} 年 3 月 4 日"]
        yield from ["SN", "The Courier", "CY", RIGHTS, "LP", body[0], "TD", body[1]]
        yield from ["NS", "gcat : General News", "AN", f"Document {NUMBERS[n]}"]


def saved(paragraphs, ending):
    if ending == "docx":
        file, out = docx.Document(), io.BytesIO()
        for paragraph in paragraphs:
            file.add_paragraph(paragraph)
        file.save(out)
        return out.getvalue()
    if ending == "rtf":
        escaped = ("".join(c if c < "~" else f"\\u{ord(c)}?" for c in p) for p in paragraphs)
        return "{\\rtf1 " + "\\par ".join(escaped) + "}"
    joint = {"html": "<p>", "txt": "\r\n\r\n   ", "text": "\n"}[ending]
    return joint.join(paragraphs)


@pytest.mark.parametrize("layout", [lexisnexis, nexis_uni, factiva, factiva_with_codes])
@pytest.mark.parametrize(
    ("ending", "language"),
    [("txt", "en"), ("text", "de"), ("docx", "en"), ("rtf", "de"), ("html", "fr")],
)
def test_an_export_gives_its_articles(load, write, layout, ending, language):
    loaded = load(write(f"export_2024.{ending}", saved(layout(language), ending)))
    assert loaded.rows("title", "author", "year", "publication", "text") == [
        (title, author, year, "The Courier", "\n\n".join([title, *body]))
        for title, author, year, body in STORIES
    ]


@pytest.mark.parametrize("date", ["4 March 1998", "4 maj 1998", "4 марта 1998"])
def test_an_article_keeps_its_day_in_any_language(tmp_path, write, date):
    lines = [line.replace("4 March 1998", date) for line in factiva("en")]
    study = wordtide.Study.create(tmp_path / "s")
    study.add(write("export.txt", saved(lines, "txt")))
    month = 5 if "maj" in date else 3
    assert f"1998-0{month}-04" in study.documents()["iso_date"]


def test_factivas_page_marks_what_length_cannot_tell(load, write):
    page = f"""<div class="article enArticle"><div>Business and finance</div><div id="hd">Up</div>
    <div class="author">Author A</div><div>9 words</div><div>4 March 1998</div>
    <div>The Courier</div><div>COUR</div><div>Englisch</div><div>(c) 1998</div><p>Fares rose.</p>
    <p>Document {NUMBERS[0]}</p></div>"""
    loaded = load(write("a.html", page), language="en")
    assert loaded.rows("title", "author", "section") == [("Up", "Author A", "Business and finance")]


def test_factivas_xml(load, write):
    article = """<article><accessionNo>N{0}</accessionNo><headline><paragraph>Fares</paragraph>
    </headline><leadParagraph><paragraph>They <hlt>rise</hlt>.</paragraph></leadParagraph>
    <publicationDate><date>{0}-03-04</date></publicationDate><copyright>Ours</copyright></article>"""
    export = f"<PPSResponse>{article.format(1998)}{article.format(2011)}</PPSResponse>"
    assert load(write("a.xml", export)).rows("id", "year", "text") == [
        (f"a.xml:N{year}", year, "Fares\n\nThey rise.") for year in (1998, 2011)
    ]


def test_a_book_that_speaks_of_documents_is_no_export(load, write):
    text = "He read it through.\n\n1 of 2 DOCUMENTS\n\nThe will.\n\nEnd of Document\n\nHe wept."
    assert load(write("a.txt", text))["text"] == [text]
