"""The reading pages' controls: the filter, the search box, and the settings of concepts."""

from urllib.parse import parse_qs

import pytest
from corpora import MOVER, WORDS
from lxml import html
from playwright.sync_api import expect

from wordtide.runtime.notes_and_progress import note, watching
from wordtide.web.page_notes import PageNotes


def read(client, path):
    return html.fromstring(client.get(path).raise_for_status().text)


def test_values_are_ticked_and_dates_are_typed(page, explored):
    page.goto("/passages?word=ship")
    add = page.get_by_label("Add a condition")
    add.select_option("author")
    page.get_by_label("Find a value of Author").fill("1850-")
    expect(page.locator(".values label")).to_have_count(8)
    for n in (1, 2):
        page.locator(".values label", has_text=f"1850-{n}").click()
    page.get_by_label("Whether Author").select_option("author")
    add.select_option("year")
    page.get_by_label("From", exact=True).fill("1850")
    page.get_by_label("Up to and including").fill("1900")
    page.get_by_role("button", name="Show").click()

    uses = explored.passages("ship", where=["year=1850..1901", "id!=1850-1", "id!=1850-2"])
    expect(page.locator("#total")).to_contain_text(f"{len(uses):,} uses")
    expect(page.locator(".values :checked")).to_have_count(2)
    expect(page.get_by_label("Up to and including")).to_have_value("1900")
    assert "--where year=1850..1901" in page.locator(".takeaway code").text_content()
    page.wait_for_load_state()  # A page's buttons can be found before its script has run.
    page.get_by_label("Remove the condition on Author").click()
    later = explored.passages("ship", where="year=1850..")
    expect(page.locator("#total")).to_contain_text(f"{len(later):,} uses")


@pytest.mark.parametrize("path", ["/word?word=ship&", "/changes?", "/concepts?concept=ship&"])
@pytest.mark.parametrize(
    ("wrong", "said"),
    [
        ("where=colour=red", 'no column "colour"'),
        ("where=id=1800-1", "No document would be left"),
        ("where_from=long ago", '"long ago" is no date'),
        ("where_from=1900&where_to=1800", "1900 is after 1800"),
    ],
)
def test_a_mistaken_condition_stays_beside_its_control_and_does_not_stick(
    client, path, wrong, said
):
    page = read(client, f"{path}where=kind=a&{wrong}")
    (mistake,) = page.xpath("//fieldset//*[@role='alert']")
    assert said in mistake.text_content()
    assert not mistake.xpath("ancestor::details[not(@open)]")
    mistake.drop_tree()
    sound = read(client, f"{path}where=kind=a")
    assert page.text_content().split() == sound.text_content().split()
    assert page.xpath("//@href | //input/@value") == sound.xpath("//@href | //input/@value")


def test_only_chosen_periods_are_passed_on(client):
    def carried(path):
        return dict(read(client, path).xpath("//form[@role='search']")[0].form_values())

    assert carried(f"/word?word={MOVER}") == carried("/changes") == {}
    assert carried("/changes?start=1850&where=kind=a") == {"start": "1850", "where": "kind=a"}
    for path in (f"/word?word={MOVER}", "/changes"):  # nor does pressing the button choose any
        sent = dict(read(client, path).xpath("//main//form")[0].form_values())
        assert sent["start"] == sent["end"] == ""


def test_the_ranking_is_cut_to_the_words_that_stand_out(client, explored):
    words = explored.drift().filter("stands_out")["word"].to_list()
    assert words == explored.drift(only_standing_out=True)["word"].to_list() == [MOVER]
    page = read(client, "/changes?only_standing_out=true")
    assert page.xpath("//table[@class='ranking']/tbody/tr/th/a/text()") == words


def test_a_word_that_was_left_out_of_a_pole_is_warned_of_and_not_claimed(client):
    page = read(client, f"/word?word={MOVER}&toward=ship,saill").get_element_by_id("association")
    assert page.xpath(".//*[@data-source]/@aria-label") == [f"Association of “{MOVER}” with “ship”"]
    assert page.xpath(".//li[@class='warning']/a/text()")[0] == "sail"
    assert len(page.xpath(".//tbody/tr")) == 3
    passages = read(client, page.xpath(".//a[@class='uses']/@href")[0])
    assert 'nearest to "ship" first' in passages.get_element_by_id("total").text


def test_a_suggested_word_takes_the_place_of_the_one_that_was_typed(page):
    page.goto(f"/word?word={MOVER}&where=kind=a&toward=ship,saill")
    link = page.locator("#association .warning a").first
    expect(link).to_have_attribute("href", f"/word?word={MOVER}&where=kind%3Da&toward=ship%2Csail")


@pytest.mark.parametrize(
    ("boxes", "expected"),
    [
        (["sea = ship", "barn"], {"exclude": ["sea=mast", "barn=hay"], "threshold": ["sea=0.5"]}),
        (["", "hay, barn"], {"exclude": ["hay=hay"]}),
        (["barn", "ship"], {"exclude": ["ship=mast", "barn=hay"], "threshold": ["ship=0.5"]}),
    ],
)
def test_a_concepts_settings_follow_it_when_it_is_renamed(client, boxes, expected):
    path = "/concepts?concept=ship&concept=barn&exclude=ship=mast&exclude=barn=hay"
    (form,) = read(client, f"{path}&threshold=ship=0.5").xpath("//form[@id='seeds']")
    for box, text in zip(form.xpath(".//input[@name='concept']"), boxes, strict=False):
        box.value = text
    landed = parse_qs(client.get("/concepts", params=form.form_values()).url.query.decode())
    assert {name: landed[name] for name in ("exclude", "threshold") if name in landed} == expected


def test_a_concept_offers_only_the_cut_that_chose_its_words(client, explored):
    def words(settings):
        page = read(client, f"/concepts?concept=ship&concept=barn{settings}")
        return page.xpath("//@data-setting"), page.xpath("//*[@id='words-1']//button/text()")

    assert words("&threshold=ship=0.5")[0] == ["threshold", "own_size"]
    sliders, six = words("&own_size=ship=6")
    assert sliders == ["own_size", "own_size"]
    assert six == explored.concepts({"ship": ["ship"]}, size=6)["word"].to_list()
    assert words("&own_size=ship=7")[1][:-1] == six


def test_an_address_may_strike_out_words_hundreds_of_times(client):
    struck = [("exclude", f"ship={word}") for word in WORDS["farm"] * 20]
    response = client.get("/concepts", params=[("concept", "ship"), *struck])
    assert len(html.fromstring(response.text).xpath("//del")) == len(WORDS["farm"])


def test_titles_are_found_without_accents_and_among_what_was_left_out(
    tmp_path, study_of, client_of
):
    (texts := tmp_path / "texts").mkdir()
    (texts / "L’Été à Łódź.txt").write_text("A ship.")
    (texts / "Hiver.txt").write_text("A barn.")
    (texts / "L'ete perdu.txt").write_text("")
    study = study_of(["A sail."])
    study.add(texts)
    page = read(client_of(study), "/documents?search=l'ete")
    assert page.xpath("//table[contains(@class, 'documents')]/tbody//a/text()") == ["L’Été à Łódź"]
    assert "L'ete perdu" in page.get_element_by_id("left-out").text_content()
    assert len(study.documents(search="LODZ l’été")) == 1


def test_a_note_that_no_part_of_a_page_showed_is_left_over():
    with watching() as said:
        note("First.")
        note("Second.")
    first, second = said.notes
    notes = PageNotes()
    notes.add(said.notes)
    assert notes.take([first]) == ([first], [])
    assert notes.take([first], "warnings") == ([], [first])
    assert notes.left_over() == [second]
