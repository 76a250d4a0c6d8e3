import gzip
import random
import textwrap

import pytest

from wordtide.runtime.errors import WordtideError

HEADER = """The Project Gutenberg EBook of Persuasion, by Jane Austen

Anyone may use this under the licence below.

Title: Persuasion
       A Novel

Author: Jane Austen

Release Date: June 5, 2008 [EBook #{number}]

Language: English

Character set encoding: ASCII

"""
START = "*** START OF THIS PROJECT GUTENBERG EBOOK PERSUASION ***\n"
WRAPPED = "***START OF THE PROJECT GUTENBERG EBOOK PERSUASION, A\nNOVEL***\n"
END = "\n\n*** END OF THIS PROJECT GUTENBERG EBOOK PERSUASION ***\n\nDonations are welcome.\n"
PRINT = """
***START**THE SMALL PRINT!**FOR PUBLIC DOMAIN ETEXTS**START***
Lawyers ask for this.

Royalties are due.
*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*
"""
LAST = "\n\nEnd of Project Gutenberg's Persuasion, by Jane\nAusten"
FRAMES = [(START, END), (WRAPPED, LAST + END), (PRINT, ""), (PRINT, LAST), (START, END + PRINT)]
FRAMES += [("", LAST + "\n" + PRINT), (PRINT + START, END), (START, "")]
CREDITS = [
    "",
    "Produced by volunteer 1 and the Online\nDistributed Proofreading Team at http://www.pgdp.net",
    "Transcribed from the 1818 edition by volunteer 1",
    "E-text prepared by volunteer 1\n\n\nNote: Project Gutenberg also has an HTML version.",
    "Transcriber's Note:\n\n  Italics are shown by underscores.\n\n  Spelling is unchanged.\n\n",
]
ASIDES = [
    "[Illustration]",
    "[Transcriber's note: see [3].\n\nIt was blurred.]",
    "<<THIS ELECTRONIC VERSION IS PROVIDED BY\nPROJECT GUTENBERG ETEXT>>",
    "[Not included in this ebook.]",
]
CLOSINGS = ["", "TRANSCRIBER’S NOTES\n\n\np. 4: teh -> the\n\np. 9: adn -> and"]


def etext(body="Sir Walter Elliot was a man.", number=105):
    return HEADER.format(number=number) + START + body + END


def test_any_frame_and_any_residue_leave_exactly_the_book(load, write):
    rng = random.Random(3)
    words = "the end of start project print produced by a original pretext notebook Gutenberg's"
    books, files = {}, {}
    for number in range(1, 201):
        body = [
            textwrap.fill("Then " + " so ".join(rng.choices(words.split(), k=30)))
            for _ in range(rng.choice([4, 20, 120]))
        ]
        books[f"{number}.txt"] = " ".join(body).split()
        for aside in rng.sample(ASIDES, 2):
            body.insert(rng.randrange(1, len(body)), aside)
        opening, ending = rng.choice(FRAMES)
        inside = "\n\n".join(["", rng.choice(CREDITS), *body, rng.choice(CLOSINGS)])
        text = HEADER.format(number=number) + opening + inside + ending
        files[f"{number}.txt"] = text.replace("\n", rng.choice(["\n", "\r\n"]))
    found = load(write("books", files)).by_id("text")
    assert {name: text.split() for name, text in found.items()} == books


def test_tags_go_and_the_books_own_words_stay(load, write):
    body = "A _very_ odd Mr. ____.\n\n[Illustration: The Cobb]\n\n[Footnote 2: At Lyme.]\n\n"
    rest = "Produced by long habit, it pleased the transcriber of Gutenberg's Bible. [Exit.]"
    (text,) = load(write("105.txt", etext(body + rest)))["text"]
    assert text == f"A very odd Mr. ____.\n\n[The Cobb]\n\n[At Lyme.]\n\n{rest}"


def test_an_etext_in_a_table_loses_its_licence_too(load):
    rows = [{"text": etext("The book.").replace("\n", "\r\n")}, {"text": "ON PROJECT GUTENBERG"}]
    assert load(rows)["text"] == ["The book.", "ON PROJECT GUTENBERG"]


def test_other_texts_are_left_alone(load, write):
    essay = (
        "Produced by hand.\n\nProject Gutenberg has _many_ books: http://a.example [Illustration]"
    )
    assert load(write("a.txt", essay))["text"] == [essay]


def test_every_work_survives_a_licence_that_recurs(load, write):
    for text in etext("one") + etext("two"), HEADER + PRINT + "one" + PRINT + "two":
        assert load(write("100.txt", text))["text"][0].split() == ["one", "two"]


def test_losing_most_of_a_file_is_reported(load, write):
    loaded = load(write("105.txt", etext() + "Text below the end marker.\n" * 2000))
    assert set(loaded.noted("mostly boilerplate")) == {"105.txt"}


def test_without_a_catalog_the_header_speaks_and_the_number_is_no_year(load, write):
    files = {"1091/pg1091.txt": etext(number=1091), "1810/1342.txt": etext(number=1342)}
    loaded = load(write("books", files))
    assert loaded["year"] == [None, 1810]
    row = loaded.documents["title", "author", "language", "ebook"].row(0)
    assert row == ("Persuasion A Novel", "Jane Austen", "en", "1091")


AUSTEN = ("Austen, Jane", 1775, 1817)
# Number: authors, translator, language, type, and the year worked out by the rule.
BOOKS = {
    1: ([AUSTEN], None, "en", "Text", 1796),
    2: ([("Marx, Karl", 1818, 1883), ("Engels, Friedrich", 1820, 1895)], None, "de", "Text", 1854),
    3: ([("Aeschylus", -525, -456)], ("Murray, Gilbert", 1866, 1957), "en", "Text", -491),
    4: ([("Defoe, Daniel", None, 1731)], None, "en", "Text", None),
    5: ([], None, "en", "Text", None),
    6: ([("Ovid", -43, 17)], None, "la", "Text", -13),
    7: ([AUSTEN], None, "en", "Sound", None),
}


def rdf(number, authors, translator, language, kind, _):
    def agent(role, name, birth, death):
        born = f"<p:birthdate>{birth}</p:birthdate>" if birth else ""
        life = f"{born}<p:deathdate>{death}</p:deathdate>"
        return f"<{role}><p:agent><p:name>{name}</p:name>{life}</p:agent></{role}>"

    return f"""<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
    xmlns:d="http://purl.org/dc/terms/" xmlns:p="http://www.gutenberg.org/2009/pgterms/"
    xmlns:m="http://id.loc.gov/vocabulary/relators/"><p:ebook r:about="ebooks/{number}">
    <d:issued>2008-06-05</d:issued><d:title>Book {number}</d:title>
    {"".join(agent("d:creator", *author) for author in authors)}
    {agent("m:trl", *translator) if translator else ""}
    <d:language><r:Description><r:value>{language}</r:value></r:Description></d:language>
    <d:type><r:Description><r:value>{kind}</r:value></r:Description></d:type></p:ebook></r:RDF>"""


def csv_row(number, authors, translator, language, kind, _):
    def credit(name, *life):
        years = ("" if y is None else f"{-y}? BCE" if y < 0 else str(y) for y in life)
        return f"{name}, {'-'.join(years)}"

    people = [credit(*author) for author in authors] + ["Lang, Andrew, 1844-1912 [Editor]"]
    people += [f"{credit(*translator)} [Translator]"] if translator else []
    return f'{number},{kind},2008-06-05,Book {number},{language},"{"; ".join(people)}"\n'


@pytest.fixture(params=["rdf", "csv"])
def catalog(request, write, tarred):
    if request.param == "rdf":
        records = {f"cache/epub/{n}/pg{n}.rdf": rdf(n, *book) for n, book in BOOKS.items()}
        return write("books/rdf-files.tar.bz2", tarred(records, "bz2"))
    rows = "".join(csv_row(n, *book) for n, book in BOOKS.items())
    table = f"Text#,Type,Issued,Title,Language,Authors\n{rows}"
    return write("books/pg_catalog.csv.gz", gzip.compress(table.encode()))


@pytest.fixture
def books(write):
    names = ["1-0.txt", "1.txt", "2-8.txt", "3.txt.utf-8", "pg4.txt", "5.txt", "6.txt", "7.txt"]
    unnumbered = etext().replace(" [EBook #105]", "")
    return write("books", {f"1950/{name}": unnumbered for name in [*names, "8.txt"]})


def test_the_catalog_alone_dates_books(load, books, catalog):
    loaded = load(books, catalog=catalog)
    years = dict(zip(loaded["ebook"], loaded["year"], strict=True))
    assert years == {str(n): book[-1] for n, book in BOOKS.items() if n != 7} | {"8": None}
    assert set(loaded["date_source"]) == {"author's life (estimate)", None}
    assert loaded.by_id("author")["1950/2-8.txt"] == "Engels, Friedrich; Marx, Karl"
    assert loaded.documents.filter(translated="true")["title"].to_list() == ["Book 3"]
    assert set(loaded.noted("same book")) == {"1950/1.txt"}
    assert set(loaded.noted("skipped")) == {"1950/7.txt"}
    assert set(loaded.noted("not in catalog")) == {"1950/8.txt"}
    assert set(loaded.noted("undated")) == {"1950/pg4.txt", "1950/5.txt"}


def test_metadata_wins_and_language_filters(load, books, catalog):
    loaded = load(books, catalog=catalog, language="en", metadata=[{"id": 1, "year": 1818}])
    assert loaded.documents["year", "date_source"].row(0) == (1818, "metadata")
    assert loaded.noted("other language") == {"1950/2-8.txt": "de", "1950/6.txt": "la"}


def test_another_table_is_no_catalog(load, books, write):
    with pytest.raises(WordtideError, match="--metadata"):
        load(books, catalog=write("list.csv", "file,year\n1.txt,1818\n"))


def test_a_file_named_for_its_year_is_not_taken_for_that_ebook(load, write):
    books = {
        f"{n}/1817.txt": HEADER.format(number=n) + START + f"Book {n}." + END for n in (84, 105)
    }
    loaded = load(write("books", books))
    assert loaded.by_id("ebook") == {"84/1817.txt": "84", "105/1817.txt": "105"}
    assert loaded["year"] == [1817, 1817]


def test_an_appeal_between_the_last_line_and_the_small_print_is_no_text(load, write):
    text = HEADER.format(number=7) + "The fox ran." + LAST + "\n\nPlease give.\n" + PRINT
    assert load(write("7.txt", text)).words() == [["The", "fox", "ran"]]
