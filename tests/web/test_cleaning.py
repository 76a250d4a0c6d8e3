"""A reader selects a menu in a document, sees what will go, and can take it back."""

import pytest
from corpora import MOVER, QUICK, planted
from playwright.sync_api import expect
from servers import serving_in_a_thread

from wordtide.web.server import create_app

MENU = "Home & <b>News</b>\nSign in"


@pytest.fixture
def study(study_of):
    study = study_of([row | {"text": f"{MENU}\n{row['text']}"} for row in planted()])
    study.slice(every=100)
    study.train(**QUICK)
    return study


@pytest.fixture
def site(key):
    return key.partition("/?")[0]


@pytest.fixture
def key(study):
    with serving_in_a_thread(create_app(study)) as key:
        yield key


def test_from_a_selection_to_a_cleaned_study_and_back(page, key, study):
    documents = study.documents()
    document = f"/document?id={documents['id'][0]}"
    page.goto(key)
    page.goto(document)
    offer = page.get_by_role("link", name="Set this aside")
    expect(offer).to_be_hidden()
    select = (
        "(text, end) => getSelection().setBaseAndExtent(text.firstChild, 2, text.firstChild, end)"
    )
    page.locator(".text").evaluate(select, len(MENU) - 1)  # from within a word to within a word
    offer.click()

    cells = page.locator("tbody tr > *")
    n = len(documents)
    expect(cells).to_have_text([" ".join(MENU.split()), str(n), str(n), str(6 * n)])
    assert len(study.passages("sign")) == n
    page.get_by_role("button", name="Clean the texts").click()
    expect(page.locator(".said")).to_contain_text(f"That is {6 * n} of")
    assert "sign" not in study.words()["word"]
    assert study.drift()["word"][0] == MOVER  # the job has trained the models
    page.goto(document)
    expect(page.locator(".text s")).to_have_text(MENU)

    page.get_by_role("link", name="set aside", exact=True).click()
    page.get_by_role("link", name="Undo the last step").click()
    page.get_by_role("button", name="Undo it").click()
    expect(page.locator(".said")).to_contain_text("Undid step 1")
    assert len(study.passages("sign")) == n


def test_a_mistake_stays_beside_the_form_and_offers_no_button(client):
    for query, status in [("drop=(open", 400), ("drop=zebra", 200)]:
        answer = client.get(f"/clean?{query}")
        assert answer.status_code == status
        assert f'value="{query[5:]}"' in answer.text and "begin?job=clean" not in answer.text
