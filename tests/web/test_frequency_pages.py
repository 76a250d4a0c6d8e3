"""The pages of frequencies, keywords and the concordance, which need no model and no slices."""

import html
import re

import pytest
from charts import chart_kit as kit
from corpora import planted

import wordtide


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    rows = planted(years=(1801, 1807, 1900), authors=8, sentences=20)
    for n, row in enumerate(rows):
        row["text"] += " the radio" * (4 + n % 3) if row["year"] == 1900 else ""
    made = wordtide.Study.create(tmp_path_factory.mktemp("pages") / "s.study")
    made.add(rows, copies="all")
    return made


@pytest.fixture(scope="module")
def client(study, client_of):
    return client_of(study)


def total(response):
    return int(re.search(r'id="total">(\d+) uses?', response.text)[1])


@pytest.mark.parametrize(
    "page",
    [
        "/frequency?words=ship,sail*&every=10&by=kind&where=year=1805..1950",
        "/keywords?where=kind=a",
        "/keywords?by=author&start=author+1900-0&where=year=1900",
    ],
)
def test_a_count_opens_exactly_its_uses(client, page):
    counts = re.findall(r'<a class="uses" href="(.*?)">(\d+)</a>', client.get(page).text)
    assert len(counts) > 0
    for link, count in counts[:4]:
        assert total(client.get(f"/{html.unescape(link)}")) == int(count), link


def test_a_point_opens_its_period_and_group_within_the_filter(study, client):
    asked = {"every": 10, "by": "kind", "where": "year=1805.."}
    point = kit.plotted(study.plot.frequency("ship", **asked), "dates_id")[0]
    place = {"at_word": "ship", "at_dates": point["dates_id"], "at_group": point["group_id"]}
    response = client.get(
        "/point", params={"of": "plot/frequency", "words": "ship"} | asked | place
    )
    assert (
        total(response)
        == point["count"]
        == len(study.passages("ship", where=["year=1807", "kind=a"]))
    )


def test_sides_that_were_chosen_for_another_column_are_forgotten(client):
    assert client.get("/keywords?by=kind&start=1900..&sides_of=slice").status_code == 200
    assert client.get("/keywords?by=kind&start=1900..&sides_of=kind").status_code == 404


def test_a_word_has_its_frequency_and_a_concordance_is_lined_up(client):
    assert "Frequency of" in client.get("/word?word=radio").text
    assert client.get("/passages?word=ship&order=right").text.count('class="lined-up"') == 25
    assert "lined-up" not in client.get("/passages?word=ship").text
