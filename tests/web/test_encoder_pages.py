"""The pages that need a language model, in a browser, with a real small one."""

import itertools
import re

import numpy as np
import polars as pl
import pytest
from corpora import FILLS, MONEY, QUICK, RIVER
from playwright.sync_api import expect
from servers import serving

import wordtide
from wordtide.embed.encoder.use_vectors import UseEncoder

PATIENCE = 600_000  # milliseconds. The first run downloads the model
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
STEADY = "Mother baked {} bread in the kitchen oven for supper."


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """In 1800 every bank is a river's, and in 1900 three in four hold money. Bread stays bread."""
    rng, rows = np.random.default_rng(0), []
    for year, n in itertools.product((1800, 1900), range(12)):
        for line in [*(MONEY if year == 1900 and n % 4 else RIVER), STEADY]:
            text = f"{line.format(rng.choice(FILLS))} ({n}, {year})"
            rows.append({"year": year, "author": f"{year} {n}", "text": text})
    study = wordtide.Study.create(tmp_path_factory.mktemp("banks") / "banks.study")
    study.add(rows, copies="all")  # they are made of a few sentences
    study.slice(every=100)
    study.train(**QUICK, min_count=3)
    return study


@pytest.fixture(scope="module")
def key(study):
    with serving(study.path, "--encoder", ENCODER) as (_, address):
        yield address


@pytest.fixture(scope="module")
def site(key):
    return key.partition("/?")[0]


@pytest.fixture(autouse=True)
def only_the_server_encodes(monkeypatch):
    """So Python can answer only if the server has stored this encoder's vectors of those uses."""
    monkeypatch.setattr(UseEncoder, "_run", lambda *_: pytest.fail("The vectors are not stored."))


def keep_and_open_report(page, result, note, folder):
    """Returns the result's section of the report."""
    box = result.locator("xpath=./div[@class='takeaway']/details[@class='keep']")
    box.locator("summary").click()
    box.get_by_label("Your note").fill(note)
    box.get_by_role("button", name="Keep it").click()
    box.get_by_role("link", name="See all that is kept").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the report").click()
    download.value.save_as(folder / "report.html")
    page.goto((folder / "report.html").as_uri())
    assert page.locator(".missing").count() == 0
    return page.locator(".kept-item", has_text=note)


def test_the_contextual_ranking_is_pythons_and_is_kept(page, key, study, tmp_path):
    page.set_default_timeout(PATIENCE)
    page.goto(key)
    page.goto("/changes?top=2")
    page.select_option("[name=method]", "contextual")
    page.get_by_role("button", name="Show").click()
    result = page.locator(".result:has(table.ranking)")
    result.locator("code", has_text=f"--encoder {ENCODER}").wait_for(state="attached")
    expect(page.locator("[data-pending]")).to_have_count(0, timeout=PATIENCE)

    expected = study.drift(method="contextual", top=2, encoder=ENCODER)
    words = expected["word"].to_list()
    assert words[0] == "bank" and expected["q"][0] < 0.05
    expect(result.locator("tbody th a")).to_have_text(words)
    scores = result.locator("tbody th + td").all_inner_texts()
    scores = [float(score.replace("−", "-")) for score in scores]
    assert scores == pytest.approx(expected["score"].to_list(), abs=0.0005)
    with page.expect_download() as download:  # which has every digit
        result.get_by_role("link", name="CSV").click()
    downloaded = pl.read_csv(download.value.path())
    for name in ("score", "q", "pairwise_distance"):
        assert downloaded[name].to_list() == pytest.approx(expected[name].to_list())
    expect(result).to_contain_text("p and q flatter them")

    item = keep_and_open_report(page, result, "By the encoder", tmp_path)
    expect(item.locator("tbody th")).to_have_text(words)
    expect(page.locator("#methods")).to_contain_text(f"contextual vectors ({ENCODER})")


def test_groups_of_like_uses_are_pythons_and_are_kept(page, key, study, tmp_path):
    page.set_default_timeout(PATIENCE)
    page.goto(key)
    page.goto("/word?word=bank")
    page.get_by_text("What senses does it have?").click()
    page.get_by_role("link", name="group like uses").click()
    figure = page.locator("[data-kind=senses] .result")
    figure.locator("svg").wait_for()
    expect(page.locator("[data-pending]")).to_have_count(0, timeout=PATIENCE)

    expected = study.senses("bank", encoder=ENCODER)
    groups = expected.partition_by("sense")
    shown = page.locator("#senses .sides > div")
    expect(shown).to_have_count(len(groups))
    money = []
    for group, box in zip(groups, shown.all(), strict=True):
        heading = f"Group {group['sense'][0]}: {group['label'][0]} {group['uses'].sum()} sampled"
        expect(box.locator("h3")).to_contain_text(heading)
        passages = group.drop_nulls("id").select("left", "match", "right").rows()
        quoted = box.locator("blockquote").all_inner_texts()
        assert sorted(quoted) == sorted(f"…{''.join(parts)}…" for parts in passages)
        if re.search("cheque|loan|clerk", "".join(quoted)):
            money.append(group["sense"][0])
    of_money = expected.filter(expected["sense"].is_in(money))
    shares = of_money.group_by("slice").agg(pl.sum("share")).sort("slice")["share"]
    assert shares.to_list() == pytest.approx([0, 0.75])

    item = keep_and_open_report(page, figure, "Groups of banks", tmp_path)
    for group in groups:
        expect(item.locator("svg")).to_contain_text(group["label"][0].split(", ")[0])
    expect(page.locator("#methods")).to_contain_text(ENCODER)
