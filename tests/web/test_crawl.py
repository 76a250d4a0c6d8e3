import polars as pl
import pytest
from browsers import Chromium
from corpora import MOVER, QUICK, WORDS, planted
from crawling import crawl
from fastapi.testclient import TestClient
from servers import serving_in_a_thread

import wordtide
from wordtide.web.server import create_app

# Two values of the column that is also grouped by, a range of dates, and a value left out.
FILTER = "where=party=Whig&where=party=Tory&where=year=1800..1953&where=id!=1950-1"
THREE = "concept=sea=ship,sail&concept=barn&concept=cash&exclude=sea=mast&own_size=sea=8"
STARTS = [
    f"/word?word={MOVER}&{FILTER}&by=party&toward=ship,saill&against=barn,hay&spread=party"
    "&window=2&balance=paper#neighbors",
    f"/word?word={MOVER}&{FILTER}&smooth=2&collocates=slices",
    f"/changes?{FILTER}&start=1850&sort=count_to",
    f"/concepts?{THREE}&{FILTER}&by=paper&color=party",
    f"/concepts?concept=ship&concept=barn,qqq&{FILTER}&by=year",
    f"/passages?word=ship&{FILTER}&collocate=sail&page=2",
    f"/frequency?words={MOVER},ship&{FILTER}&by=party&every=25",
    f"/keywords?{FILTER}&by=party",
    "/check",
    "/",
]


def slow(address):
    """Groups of like uses, and pictures other than SVG, have tests of their own."""
    return any(part in address for part in ("senses=", ".png", ".pdf", "report.html"))


@pytest.fixture(scope="module")
def parties(tmp_path_factory):
    """A client of a running explorer. One paper begins late, so balancing gives it no weight."""
    rows = planted(years=(1800, 1850, 1900, 1950), authors=12, sentences=100)
    for n, row in enumerate(rows):
        paper = "Star" if n >= 45 else ["Times", "Post"][n % 2]
        row |= {"party": ["Whig", "Tory", "Radical"][n % 3], "paper": paper}
        row["year"] += n % 4
    rows[43]["text"] += rows[0]["text"][:4000]  # a Tory copies a Whig
    rows[39]["text"] += rows[2]["text"][:4000]  # and a Whig a Radical, whom the filter leaves out
    study = wordtide.Study.create(tmp_path_factory.mktemp("crawl") / "parties.study")
    study.add(rows)
    study.slice(every=50)
    study.train(**QUICK)
    sample = study.label(MOVER, sample=40)
    at_sea = (pl.col("left") + pl.col("right")).str.count_matches("|".join(WORDS["sea"])) > 6
    senses = pl.when(at_sea).then(pl.lit("sea")).otherwise(pl.lit("farm"))
    study.label(MOVER, sample.with_columns(sense=senses), coder="First")

    app = create_app(study)
    with serving_in_a_thread(app) as key:
        client = TestClient(app, key.partition("/?")[0])
        client.get(key, follow_redirects=False)
        yield client


def test_counts_open_their_passages_ways_lead_back_and_no_note_is_lost(parties, tab):
    goes_on = isinstance(tab, Chromium)
    visited, faults = crawl(parties, STARTS, skip=slow, tab=tab, only_clicks=not goes_on)
    assert not faults, "\n".join(faults)
    figures = ["timeline", "collocates", "associate", "spread", "senses", "ternary", "trend"]
    for part in (
        *(f"click {figure} to /point" for figure in [*figures, "concepts", "frequency"]),
        *("click drift to /word", "click /word to /document", "click /passages to /document"),
        *(["/periods?", "/problems", "drift.csv", "ternary.svg"] if goes_on else []),
    ):
        assert any(part in address for address in visited), part


def test_the_crawl_sees_a_wrong_count_and_a_lost_note(parties, monkeypatch):
    monkeypatch.setattr("wordtide.web.links.narrowed", lambda where, *more: [*where, *more])
    monkeypatch.setattr("wordtide.web.page_notes.PageNotes.take", lambda *_: ([], []))
    start = f"/frequency?words=ship&{FILTER}&by=party"
    faults = crawl(parties, [start], skip=lambda address: True)[1]
    assert any("a count of" in fault for fault in faults)
    assert any("lacks the note" in fault for fault in faults)


def test_markup_in_titles_and_authors_stays_text(client):
    starts = [f"/word?word={MOVER}", "/concepts?concept=ship&concept=barn&concept=cash&by=author"]
    faults = crawl(client, starts, skip=lambda address: "/api/" in address or slow(address))[1]
    assert not faults, "\n".join(faults)


def test_a_study_with_no_dates_one_slice_and_markup_in_its_columns(tmp_path, client_of, markup):
    rows = [
        {
            "text": row["text"],
            "title": markup,
            "<b>kind</b>": f"<img src=x> {row['kind']}=&",
            "all": "<b>",
        }
        for row in planted(authors=4)
    ]
    study = wordtide.Study.create(tmp_path / "<b>odd")
    study.add(rows)
    study.slice(by="all")
    study.train(**QUICK)
    starts = ["/", "/word?word=ship", "/concepts?concept=ship&concept=barn&by=<b>kind</b>"]
    visited, faults = crawl(client_of(study), starts, skip=slow)
    assert not faults, "\n".join(faults)
    assert any("/passages?" in address and "kind" in address for address in visited)


@pytest.mark.parametrize("lack", ["empty", "unsliced", "untrained", "unpooled", "tiny"])
def test_an_unfinished_study_says_which_control_finishes_it(unfinished, client_of, lack):
    client = client_of(unfinished[lack])
    assert crawl(client, ["/"], skip=lambda address: "?" in address or slow(address))[1] == []
    advice = client.get("/concepts?concept=ship").text
    assert "wordtide train" not in advice
    assert 'href="add"' in advice if lack in ("empty", "tiny") else 'href="periods"' in advice
