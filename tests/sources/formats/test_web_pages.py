"""Web pages: the writer's text, without the site's."""

import pytest

LINKS = '<a href="/">Home</a> | <a href="/speeches">Speeches</a>'
SPEECH = "<h1>On ferries</h1><p>Fellow citizens, the <a href='/f'>ferry</a> must run all year.</p>"


@pytest.mark.parametrize(
    "site",
    [
        "<nav>Home Speeches</nav>",
        f"<table><tr><td>{LINKS}</td></tr></table>",
        '<div role="banner">The Harbour Office</div>',
        '<footer>All rights reserved. <a href="/terms">Terms</a></footer>',
        '<div class="rightSidebar">Read our <a href="/blog">blog</a></div>',
        '<ol id="comments"><li><a href="/u">Pilot</a> says: hear, hear</ol>',
        "<form><label>Search</label><select><option>English</select><button>Go</button></form>",
    ],
)
def test_a_sites_parts_are_left_out_and_reported(load, write, site):
    path = write("a.html", f"<body>{site}<div>{SPEECH}</div>")
    loaded = load(path)
    assert loaded["text"] == ["On ferries\n\nFellow citizens, the ferry must run all year."]
    assert loaded.noted("parts left out")
    assert len(load(path, skip="none")["text"][0]) > len(loaded["text"][0])


def test_what_a_page_marks_as_its_main_text_is_that(load, write):
    path = write("a.html", f"<div>Office hours</div><main>{SPEECH}<p class=Note>Check.</p></main>")
    assert load(path).words()[0][0::10] == ["On", "Check"]
    assert load(path, skip="default,.note").words()[0][-1] == "year"
    assert load(path, skip=".note").words()[0][0] == "Office"


@pytest.mark.parametrize(
    "page",
    [
        "<header>Leith, 3 May</header><p>Sir, the ferry is late again.</p><footer>Yours</footer>",
        '<p>A song for the tide</p><p><a href="#1">Row out</a><br><a href="#2">Row in</a></p>',
        f'<div class="page sidebar-left">{SPEECH}</div>',
        f'<div class="category-social"><a href="/a">Tea</a> at six.</div><div>{SPEECH}</div>',
        f"<nav><p>Menu that is never closed {SPEECH}",
        f"<ul><li>{LINKS}</ul>",
        "<p>Yes.",
    ],
)
def test_none_of_a_writers_words_is_lost(load, write, page):
    path = write("a.html", page)
    loaded = load(path)
    assert loaded["text"] == load(path, skip="none")["text"]
    assert not loaded.noted("parts left out")


def test_page_numbers_are_no_words_and_divide_none(load, write):
    page = (
        '<p>The ferry came.<span class="pagenum"><a id="Page_5">[Pg 5]</a></span> The har<span '
        'class="pagenum">[Pg 6]</span>bour froze, and the town<span role="doc-pagebreak">xii</span>'
        " waited."
    )
    loaded = load(write("a.html", page))
    assert loaded["text"] == ["The ferry came. The harbour froze, and the town waited."]
    assert loaded.noted("parts left out") == {"a.html": "page numbers (5 words)"}


def article(date):
    return (
        f"<article><header><div>La Marée</div><div>Société, {date}, p. 4</div><p class=titre>Le bac"
        "</p><div class=docAuthors>Par Auteur A</div></header><section>Il coûtera plus.</section>"
        "<footer>Copie réservée à un usage privé.</footer></article>"
    )


def test_a_run_of_dated_articles_is_so_many_documents(load, write):
    articles = "".join(article(f"lundi 4 mai {year}") for year in (1998, 2005, 2012))
    loaded = load(write("a.html", f"<nav>Accueil</nav>{articles}"))
    assert loaded.rows("title", "author", "year", "text") == [
        ("Le bac", "Auteur A", year, "Le bac\n\nIl coûtera plus.") for year in (1998, 2005, 2012)
    ]
    assert "menus and lists of links (1 word)" in loaded.noted("parts left out")["a.html"]
    dated = '<meta name="date" content="2020">'
    for page in f"{SPEECH * 3}{articles}", article("lundi") * 3, dated + articles:
        assert load(write("b.html", page))["id"] == ["b.html"]
