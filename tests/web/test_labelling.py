import json
import re
import shutil
from contextlib import contextmanager

import lxml.html
import polars as pl
import pytest
from corpora import MOVER, WORDS
from crawling import crawl
from labelled import filled
from playwright.sync_api import expect
from servers import serving, serving_in_a_thread

from wordtide import Study
from wordtide.questions.change.drift import Drift
from wordtide.web.server import create_app
from wordtide.web.templating import render

OWN = {"Origin": "http://127.0.0.1"}
PAGE = f"/label?word={MOVER}"


@pytest.fixture
def study(explored, tmp_path):
    return Study.open(shutil.copytree(explored.path, tmp_path / "copy.study"))


@contextmanager
def labelling(browser, key):
    """The labelling page, in a tab that may write and must meet no error of its own."""
    with browser.new_context(base_url=key.partition("/?")[0]) as context:
        context.request.get(key, max_redirects=0)
        page, troubles = context.new_page(), []
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("console", lambda x: "Security Policy" in x.text and troubles.append(x.text))
        page.goto(PAGE)
        yield page
        assert troubles == []


def sense_of(left, right):
    """Each sentence of the corpus is on one topic."""
    sentence = f"{left.rpartition('.')[2]} {right.partition('.')[0]}".lower().split()
    return "sea" if set(sentence) & set(WORDS["sea"]) else "farm"


def sides(page):
    return page.evaluate("""() => {
        const mark = document.querySelector('#passage mark');
        return [mark.previousSibling?.data ?? '', mark.nextSibling?.data ?? ''] }""")


def test_sixty_uses_are_labelled_by_keyboard_alone(study, browser):
    with serving_in_a_thread(create_app(study)) as key, labelling(browser, key) as page:
        keys = page.keyboard
        expect(page.get_by_role("button", name="Draw a sample")).to_be_focused()
        keys.press("Enter")
        expect(page.get_by_label("A new sense")).to_be_focused()
        keys.press("Escape")

        named = []
        for n in range(60):
            sense = sense_of(*sides(page))
            if n == 3:  # the date is hidden until it is asked for, and then for one use
                expect(page.locator("#source")).to_be_empty()
                keys.type("dm")
                expect(page.locator("#source")).to_contain_text(re.compile(r"<script>.* 1[89]\d0"))
                expect(page.locator("#passage")).to_have_text(re.compile(r".{700}", re.DOTALL))
                keys.type("wa <b>note\n0u")
                expect(page.locator("#saved")).to_contain_text("Took back 1 label")
                expect(page.locator("#place")).to_have_text("Use 4 of 60")
                expect(page.locator("#source")).to_be_empty()
            if sense in named:
                keys.press(str(named.index(sense) + 1))
            else:
                named.append(sense)
                keys.type(f"n{sense}\n")
        expect(page.locator("#tally")).to_have_text("60 saved")
        assert page.locator("main b").count() == 0

        stored = study.label(MOVER)
        assert stored["sense"].to_list() == [sense_of(*x) for x in stored["left", "right"].rows()]
        assert stored["note"].drop_nulls().to_list() == [stored["note"][3]] == ["a <b>note"]

        keys.type("eas defined\n")
        expect(page.locator("#senses")).to_contain_text("as defined")
        keys.press("e")
        for pressed in ("Tab", "ArrowDown", "Tab", "Enter"):
            keys.press(pressed)
        expect(page.locator("#saved")).to_have_text(f'Merged "{named[0]}" into "{named[1]}".')
        assert set(study.label(MOVER)["sense"]) == {named[1]}
        keys.press("u")
        expect(page.locator("#senses button")).to_have_count(3)
        assert study.label(MOVER).facts["senses"] == {named[0]: "as defined", named[1]: ""}

        keys.press("f")
        link = page.locator("[data-kind=senses]").get_by_role("link", name="SVG")
        expect(page.locator("[data-kind=senses] svg")).to_contain_text("farm")
        for _ in range(15):  # it is near, since the link led to its section
            keys.press("Tab")
            if link.evaluate("element => element === document.activeElement"):
                break
        with page.expect_download() as download:
            keys.press("Enter")
        figure = download.value.path().read_text("utf-8")
        assert figure.startswith("<svg")
        assert "farm" in figure


def test_a_kill_loses_no_label_that_was_shown_as_saved(study, browser):
    study.label(MOVER, define=["farm=", "sea="], sample=40)
    with serving(study.path) as (server, key), labelling(browser, key) as page:
        # A busy server first sends a page that waits, and that lacks this one's script.
        waiting = {"status": 202, "content_type": "text/html", "body": render("waiting.html")}
        page.route("**/label?*", lambda route: route.fulfill(**waiting), times=1)
        page.reload()
        expect(page.locator("#place")).to_have_text("Use 1 of 40")

        page.keyboard.type("12" * 15)
        page.locator("#trail .saved").nth(4).wait_for()
        server.kill()
        server.wait()
        page.keyboard.type("12" * 5)
        expect(page.locator("#trouble")).to_contain_text("not saved yet")
        shown = page.locator("#trail .saved").count()
        assert 5 <= shown <= 30
        expect(page.locator("#tally")).to_have_text(f"{shown} saved")
        senses = study.label(MOVER)["sense"].to_list()
        assert len(senses) - shown in (0, 1)  # one may have been stored, and not yet answered
        assert senses == (["farm", "sea"] * 20)[: len(senses)]

        # The page has kept the rest, and sends them once wordtide is back.
        with serving(study.path, port=re.search(r":(\d+)/", key)[1]) as (_, key):
            page.context.request.get(key, max_redirects=0)
            page.get_by_role("button", name="Try again").click()
            expect(page.locator("#tally")).to_have_text("40 saved")
        assert study.label(MOVER)["sense"].to_list() == ["farm", "sea"] * 20


def sample_of(client, address=PAGE):
    return json.loads(
        lxml.html.fromstring(client.get(address).text).get_element_by_id("sample").text
    )


def test_only_the_explorers_own_pages_change_labels(study, client_of):
    study.label(MOVER, sample=2)
    client = client_of(study)
    sample = sample_of(client)
    sent = {"do": "label", "use": sample["passages"][0]["key"], "sense": "farm"}
    assert client.post(sample["save"], data=sent).status_code == 403  # it has no Origin
    for name in ("sample", "sheet", "rename", "define", "undo"):
        assert client.get(f"/api/label?word={MOVER}&{name}=1").status_code == 400
    for wrong in ({"use": "x"}, {"sense": " "}, {"do": "x"}, {"do": "undo"}, {"do": "rename"}):
        assert client.post(sample["save"], data=sent | wrong, headers=OWN).json()["error"]
    assert client.post(f"/draw?word={MOVER}", data={"size": 5000}, headers=OWN).status_code == 400
    client.cookies.clear()
    assert client.post(sample["save"], data=sent, headers=OWN).status_code == 403
    assert "may read, but not make changes" in client.get(PAGE).text
    assert study.label().select("labelled", "waiting").rows() == [(0, 2)]


def test_answers_follow_the_labels_and_rankings_are_not_made_again(study, client_of, monkeypatch):
    rankings, answer = [], Drift.answer
    monkeypatch.setattr(Drift, "answer", lambda *x: rankings.append(x) or answer(*x))
    client, sheet = client_of(study), filled(study.label(MOVER, sample=3), "farm")
    for n in range(3):
        assert len(client.get(f"/api/label?word={MOVER}").json()) == n
        assert client.get("/api/drift?method=cosine").status_code == 200
        study.label(MOVER, sheet[n])
    assert len(rankings) == 1


def test_the_model_chooses_uses_that_are_marked_as_its_own(study, client_of):
    sheet = study.label(MOVER, sample=30)
    senses = [sense_of(*row) for row in sheet["left", "right"].rows()]
    study.label(MOVER, filled(sheet, *senses))
    client = client_of(study)
    for sent in ({"size": 2, "doubtful": "true"}, {"earliest": "sea"}):
        assert client.post(f"/draw?word={MOVER}", data=sent, headers=OWN).status_code == 200
    chosen = [passage["chosen"] for passage in sample_of(client)["passages"]]
    assert chosen[:32] == ["random"] * 30 + ["doubtful"] * 2
    assert set(chosen[32:]) == {"earliest"}


def test_a_coder_sees_only_their_own_labels_and_every_link_leads_somewhere(study, client_of):
    sheet = study.label(MOVER, sample=4)
    study.label(MOVER, filled(sheet, "<b>farm"), coder="<b>First")
    study.label(MOVER, filled(sheet[:2], "<b>farm", "sea"), coder="Second")
    study.remove(sheet["id"][3])
    client = client_of(study)
    own = sample_of(client, f"{PAGE}&coder=second")["state"]["labels"].values()
    assert [label["sense"] for label in own] == ["<b>farm", "sea"]
    text = client.get(PAGE).text
    assert "agree on 1 of 2 uses" in text
    assert "document removed" in text
    starts = [PAGE, "/label?word=ship"]
    visited, faults = crawl(client, starts, skip=lambda address: "label" not in address)
    assert not faults
    assert any("label.xlsx" in address for address in visited)


def test_the_steps_lead_from_a_word_to_its_labels_and_their_figure(study, client_of):
    def links(path):
        return lxml.html.fromstring(client.get(path).text).xpath("//main//li/a/@href")

    client = client_of(study)
    steps = lxml.html.fromstring(client.get("/").text).xpath("//nav[@aria-label='Steps']/a")
    assert " ".join(a.text for a in steps) == "Add Check Find Read Label Measure Publish"
    for step in steps:
        page = lxml.html.fromstring(client.get(step.get("href")).raise_for_status().text)
        assert page.xpath("//nav[@aria-label='Steps']/a[@aria-current]/text()") == [step.text]

    sheet = study.label(MOVER, sample=2)
    assert (links("/label"), links("/senses")) == ([f"label?word={MOVER}"], [])
    study.label(MOVER, sheet.with_columns(sense=pl.lit("first")))
    assert links("/senses") == [f"word?word={MOVER}#senses"]


def test_a_concepts_hits_are_labelled_on_the_same_page(study, client_of):
    client, query = client_of(study), "word=sea&concept=sea=ship&size=5"
    assert client.post(f"/draw?{query}", data={"size": 3}, headers=OWN).status_code == 200
    sample = sample_of(client, f"/label?{query}")
    assert [sense["name"] for sense in sample["state"]["senses"]] == ["right", "wrong"]
    assert crawl(client, [f"/label?{query}"], skip=lambda address: "label" not in address)[1] == []

    study.add([{"id": "new", "year": 1900, "text": "A ship."}])  # it now has no pooled model
    sent = {"do": "label", "use": sample["passages"][1]["key"], "sense": "wrong"}
    assert client.post(sample["save"], data=sent, headers=OWN).json()["change"]
    study.remove("new")
    stored = study.label(concepts={"sea": "ship"}, size=5)
    assert stored.select("match", "sense").rows() == [(sample["passages"][1]["match"], "wrong")]
