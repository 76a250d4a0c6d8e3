import json
import subprocess
import sys
import threading

import polars as pl
import pytest
from click.testing import CliRunner
from corpora import MOVER
from lxml import html
from shells import split

from wordtide.cli import application
from wordtide.questions.answers import Answer
from wordtide.web import write_report

LACKS = ["empty", "unsliced", "untrained", "undated", "unpooled", "tiny"]


def read(client, path):
    return html.fromstring(client.get(path).raise_for_status().text)


def ranked(page):
    return page.xpath("//table[@class='ranking']/tbody/tr/th/a/text()")


@pytest.mark.parametrize("method", ["context", "jaccard"])
def test_command_python_site_and_report_give_the_same_top_20(
    client, explored, tmp_path, monkeypatch, method
):
    monkeypatch.setattr("wordtide.publish.report.writing.MOST_ENTRIES", 1)  # its table stays whole
    words = explored.drift(method=method)["word"].head(20).to_list()
    assert len(words) == 20
    command = ["drift", str(explored.path), "--method", method, "--top", "20", "--format", "json"]
    assert [
        row["word"] for row in json.loads(CliRunner().invoke(application(), command).stdout)
    ] == words
    assert ranked(read(client, f"/changes?method={method}")) == words
    write_report(explored, tmp_path / "r.html", method=method)
    rows = html.parse(tmp_path / "r.html").xpath("//table[@class='ranking']/tbody/tr")
    assert [row.xpath("string(th)").strip() for row in rows] == words


@pytest.mark.parametrize(
    "path",
    [
        "/",
        "/changes?start=1850&method=cosine&all=true",
        "/changes?min_count=300&sort=count_to&order=ascending",
        "/documents?where=kind=a&search=18&sort=year&order=descending",
        f"/word?word={MOVER}&end=1850&k=10&test=true",
        f"/word?word={MOVER}*&where=kind=a&toward=ship,sail&against=barn&spread=author&window=2",
        "/passages?word=the ship&collocate=sail&side=left&top=130",
        "/concepts?concept=sea = ship, sail&concept=barn&concept=cash&by=author&color=kind",
        "/concepts?concept=ship&concept=barn&threshold=ship=0.5&exclude=ship=mast",
        "/concepts?concept=ship&concept=barn&size=5&by=kind",
        "/passages?word=ship&concept=ship&threshold=ship=0.5&where=kind=a",
    ],
)
def test_each_command_writes_what_the_download_beside_it_holds(client, path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = read(client, path)
    for link in page.xpath("//a[text()='TOML']/@href"):
        (tmp_path / "concepts.toml").write_bytes(client.get(link).content)
    boxes = page.find_class("takeaway")
    assert boxes
    for box in boxes:
        program, *arguments = split(box.findtext(".//code"))
        if program == "python":
            subprocess.run([sys.executable, *arguments], check=True)
            written = tmp_path / "slices.csv"
        else:
            result = CliRunner().invoke(application(only=arguments), arguments)
            assert result.exit_code == 0, (arguments, result.exception)
            written = tmp_path / arguments[-1]
        (link,) = box.xpath(f".//a[text()='{written.suffix[1:].upper()}']/@href")
        if written.suffix == ".svg":  # gradients are numbered afresh each time
            drawn = (
                html.fromstring(svg) for svg in (written.read_bytes(), client.get(link).content)
            )
            assert len({(s.text_content(), *s.xpath("//@transform")) for s in drawn}) == 1
        else:
            assert written.read_bytes() == client.get(link).content, arguments


def test_a_words_page_begins_with_its_test(client, explored):
    cells = read(client, f"/word?word={MOVER}").xpath("//section[1]//td")
    cells = [cell.text_content() for cell in cells]
    row = explored.drift(method="context", words=[MOVER]).row(0, named=True)
    assert cells[0] == f"{row['score']:.3f}"
    assert cells[-2:] == [row["context_from"], row["context_to"]]


def test_sorting_filtering_and_paging(client, explored):
    table = explored.drift()
    assert ranked(read(client, "/changes?page=2")) == table["word"][20:40].to_list()
    assert ranked(read(client, "/changes?sort=word")) == sorted(table["word"])[:20]
    rows = table.to_dicts()
    significant = [row["word"] for row in rows if row["q"] < 0.05]
    assert MOVER in significant
    assert ranked(read(client, "/changes?only_significant=true")) == significant[:20]
    common = [row["word"] for row in rows if min(row["count_from"], row["count_to"]) >= 400]
    assert ranked(read(client, "/changes?min_count=400")) == common[:20]
    assert "No word is left" in client.get("/changes?min_count=999999").text


@pytest.mark.parametrize(
    "settings",
    ["min_count=300&sort=count_to", "sort=word&order=descending", "only_significant=true"],
)
def test_the_download_holds_the_rows_that_the_table_shows(client, settings):
    page = read(client, f"/changes?{settings}")
    table = pl.read_csv(
        client.get(page.xpath("//a[contains(@href, 'drift.csv')]/@href")[0]).content
    )
    assert ranked(page) == table["word"].head(20).to_list() != ranked(read(client, "/changes"))


def test_documents_are_sorted_filtered_and_searched(client, explored):
    def ids(settings):
        links = read(client, f"/documents?{settings}").xpath("//tbody//a/@href")
        return [link.partition("=")[2] for link in links]

    rows = explored.documents().to_dicts()
    dated = sorted((row for row in rows if row["year"]), key=lambda row: -row["year"])
    assert ids("sort=year&order=descending") == [row["id"] for row in dated] + ["undated"]
    assert ids("where=kind=b&search=SCRIPT 1850") == ["1850-1", "1850-3", "1850-5", "1850-7"]
    assert ids("where=slice=") == ["undated"]
    assert ids("search=(nothing") == []


def test_a_browser_gets_the_frame_while_an_answer_is_on_its_way(explored, client_of):
    client, release = client_of(explored), threading.Event()
    answers, browsing = client.app.state.studies.named("").answers, {"sec-fetch-mode": "navigate"}
    with pytest.raises(TimeoutError):
        answers.once("slow", lambda: Answer(release.wait()), 0)
    waiting = client.get("/changes", headers=browsing)
    release.set()
    assert waiting.status_code == 202
    assert html.fromstring(waiting.text).xpath("//main[@data-pending]")
    whole = client.get("/changes").text
    assert "data-pending" not in whole
    assert client.get("/changes", headers=browsing).text == whole


def test_arrivals_are_the_neighbours_that_the_slice_before_lacked(client, explored):
    near = explored.neighbors(MOVER, k=12).partition_by("slice")
    before, after = (set(part["neighbor"]) for part in near[1:])
    page = read(client, f"/word?word={MOVER.upper()}")
    assert (
        set(page.xpath("//div[contains(@class, 'neighbors')]/div[3]//ins/text()")) == after - before
    )
    assert after - before


def test_a_documents_pages_make_up_its_text_and_mark_the_offset(client, explored):
    text, pages, path = explored.text("1800-0"), [], ["/document?id=1800-0"]
    while path:
        page = read(client, path[0])
        pages.append(page.find_class("text")[0].text_content())
        path = page.xpath("//a[@rel='next']/@href")
    assert len(pages) > 1
    assert "".join(pages) == text
    for offset in (0, 8001, len(pages[0]) - 2, len(pages[0]), len(text) - 1):
        page = read(client, f"/document?id=1800-0&offset={offset}&length=1")
        assert page.get_element_by_id("use").text == text[offset]


def test_notes_do_not_send_a_reader_to_command_line_options(client):
    said = " ".join(read(client, f"/word?word={MOVER}").xpath("//*[@class='notes']//text()"))
    assert "even where nothing changed." in said
    assert "--" not in said


def test_a_rare_word_and_a_phrase_still_have_passages(client):
    page = read(client, "/word?word=zeppelin")
    assert page.xpath("//mark/text()") == ["Zeppelin"]
    assert "occurs 1 time" in page.text_content()
    assert {
        text.lower() for text in read(client, "/word?word=the ship").xpath("//mark/text()")
    } >= {"the ship"}


def test_senses_are_found_on_request(explored, client_of, markup):
    client = client_of(explored, encoder="sentence-transformers/all-MiniLM-L6-v2")
    _, link = read(client, "/word?word=zeppelin").xpath("//*[@id='senses']//a/@href")
    senses = read(client, link).get_element_by_id("senses")
    assert senses.xpath(".//mark/text()") == ["Zeppelin"]
    assert markup in senses.findtext(".//cite")
    assert senses.xpath(".//figure[@data-kind='senses']")
    assert "--encoder sentence-transformers/" in senses.findtext(".//code")


@pytest.mark.parametrize(
    ("path", "status", "said"),
    [
        ("/nowhere", 404, "no such page"),
        ("/word", 400, "No word"),
        ("/word?word=shipp", 404, '"ship"'),
        ("/word?word=ship&start=<b>qqq", 404, "<b>qqq"),
        ("/word?word=ship&start=1066", 404, '"1800"'),
        ("/changes?start=1800&end=1800", 400, "two different"),
        ("/changes?sort=colour", 404, '"score"'),
        ("/changes?page=99", 404, "no page 99"),
        ("/concepts?concept=qqq", 404, "no known seed"),
        ("/concepts?concept=ship&by=colour", 404, "no column"),
        ("/document?id=undated&offset=999", 404, "offset"),
    ],
)
def test_a_mistaken_address_gets_a_page_that_explains(client, path, status, said):
    response = client.get(path)
    assert response.status_code == status
    assert said in html.fromstring(response.text).find_class("missing")[0].text_content()


@pytest.mark.parametrize("lack", LACKS)
def test_an_unfinished_study_still_has_pages(unfinished, client_of, lack):
    client = client_of(unfinished[lack])
    for path in ("/", "/changes", "/concepts"):
        assert read(client, path).findtext(".//h1")
    assert client.get("/concepts?concept=ship").status_code == (200 if lack == "undated" else 400)
    if lack not in ("empty", "tiny"):
        assert read(client, "/word?word=ship").xpath("//mark")
    else:
        assert client.get("/word?word=ship").status_code == (400 if lack == "empty" else 200)


def test_a_word_of_one_slice_leads_to_its_passages(client):
    page = read(client, "/word?word=zeppelin")
    assert page.xpath("//section[@id='passages']//h3/text()") == ["1800"]
    assert "no use of it" not in page.text_content()


def test_a_slice_is_never_set_against_itself_and_what_it_is_set_against_can_be_seen(client):
    path = f"/passages?word={MOVER}&order=typical&against=1900&slice="
    chosen = "//select[@name='against']/option[@selected]/@value"
    assert read(client, path + "1800").xpath(chosen) == ["1900"]
    assert read(client, path + "1900").xpath(chosen) == []
    assert "against=" not in read(client, path + "1900").find_class("takeaway")[0].find(".//a").get(
        "href"
    )


def test_a_condition_is_offered_whole_and_finds_its_passages(client, explored):
    offered = read(client, "/condition?column=author").xpath("//input[@name='where']/@value")
    authors = explored.documents()["author"].drop_nulls()
    assert {f"author={name}" for name in authors} <= set(offered)
    found = client.get("/api/passages", params={"word": "ship", "where": offered[1]}).json()
    column, _, value = offered[1].partition("=")
    assert {row[column] for row in found} == {value}


def test_a_filter_reaches_every_table_and_figure_of_the_changes_page(client):
    page = read(client, "/changes?where=kind=a&unit=block")
    downloads = page.xpath("//a[text()='CSV']/@href")
    assert len(downloads) == 4 and any("keywords" in link for link in downloads)
    assert all("where=kind%3Da" in link for link in downloads)


def test_the_changes_page_takes_every_parameter_of_its_question(client, explored):
    assert ranked(read(client, "/changes?top=3")) == explored.drift(top=3)["word"].to_list()
    stable = explored.drift(top=20, stable=True)["word"].to_list()
    assert ranked(read(client, "/changes?stable=true")) == stable
    assert ranked(read(client, f"/changes?words=ship,{MOVER}")) == [MOVER, "ship"]
    assert "“k” has no effect" in read(client, "/changes?k=5").text_content()


def test_a_note_names_the_control_where_a_terminal_gets_a_flag(client):
    said = read(client, "/changes?method=cosine&unit=block").find_class("notes")[0].text_content()
    assert "“Independent unit” has no effect" in said


def test_two_notes_are_shown_and_the_rest_are_a_click_away(client):
    said = read(client, "/concepts?concept=ship,qqq&concept=barn,zzz&where=kind=a&size=6")
    (shown,) = said.xpath("//*[@id='said']/div/ul[@class='notes']")
    assert [item.get("class") for item in shown] == ["warning", "warning"]
    assert "idf counts only" in said.xpath("string(//*[@id='scores'])")
    assert "Concepts: ship" in said.xpath(
        "string(//*[@id='said']/div/details[@class='more-notes'])"
    )


def test_a_suggested_word_is_a_link_on_a_page_and_is_not_in_a_caption(client, explored):
    page = html.fromstring(client.get("/passages?word=ship|shipp").text)
    assert "word?word=ship" in page.xpath("//a[@data-instead-of='shipp']/@href")
    caption = " ".join(explored.plot.frequency("ship|shipp").to_dict()["title"]["subtitle"])
    assert '"shipp" does not occur' in caption and "mean" not in caption
