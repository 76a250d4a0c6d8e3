"""What is kept from the pages is what the report and the bundle hold."""

import io
import re
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import polars as pl
import pytest
from corpora import MOVER, WORDS
from fastapi.testclient import TestClient
from lxml import html

import wordtide
from wordtide import NotFoundError, StudyError, WordtideError
from wordtide.embed.encoder.use_vectors import UseEncoder
from wordtide.web import write_report
from wordtide.web.server import create_app

HERE = "http://127.0.0.1"
STRUCK = WORDS["sea"][1]
CONCEPTS = f"concept=sea=ship&concept=barn&concept=cash&size=5&exclude=sea={STRUCK}"


@pytest.fixture
def study(trained, tmp_path):
    return wordtide.Study.open(shutil.copytree(trained.path, tmp_path / "my.study"))


@pytest.fixture
def user(study):
    with TestClient(create_app(study), HERE, headers={"origin": HERE}) as client:
        client.get("/", params={"token": client.app.state.token})
        yield client


def press_keep(user, address, of, note):
    """Send the first Keep form of that kind on a page. Returns the page, and the form's box."""
    page = html.fromstring(user.get(address).text)
    forms = page.xpath("//details[@class='keep']/form")
    form = next(x for x in forms if re.search(f"[?&]of={of}(&|$)", x.action.replace("%2F", "/")))
    done = user.post(f"/{form.action}", data={"note": note}, headers={"referer": HERE + address})
    assert done.url.path == "/kept", done.text
    return form.getparent().getparent()


def downloaded(user, box, ending, **more):
    (link,) = box.xpath(f".//a[text()='{ending.upper()}']/@href")
    return user.get(f"/{link}" + "".join(f"&{k}={v}" for k, v in more.items()))


def drawing(svg):
    """A picture's marks and words, without the ids that a page of several must renumber."""
    return [(x.tag, x.get("d"), x.get("fill"), x.get("transform"), x.text) for x in svg.iter()]


def test_a_report_and_a_bundle_repeat_five_kinds_of_item_exactly(user, study, tmp_path):
    word = f"/word?word={MOVER}&toward=ship,zebra&against=barn&where=kind%3Da"
    poles = press_keep(user, word, "plot/associate", "<b>Poles</b>\nand a filter")
    ternary = press_keep(user, f"/concepts?{CONCEPTS}&by=author&color=kind", "plot/ternary", "")
    ranking = press_keep(user, "/changes?start=1850&sort=word&order=descending", "drift", "=1+1")
    passage = press_keep(user, f"/passages?word={MOVER}&order=date&page=2", "quote", "Quoted")
    words = press_keep(user, f"/concepts?{CONCEPTS}", "concepts", "Struck")
    assert study.kept()["kind"].to_list() == ["figure", "figure", "table", "passage", "table"]

    answer = user.get("/report.html?kept=true")
    assert "my-report.html" in answer.headers["content-disposition"]
    report = html.fromstring(answer.text)
    items = report.xpath("//section[@class='kept-item']")
    assert [x.xpath("string(p[@class='own-note'])") for x in items] == (
        ["<b>Poles</b>\nand a filter", "", "=1+1", "Quoted", "Struck"]
    )
    for item, box in zip(items, (poles, ternary), strict=False):
        seen = html.fromstring(downloaded(user, box, "svg", width="170mm").text)
        assert drawing(item.xpath(".//svg")[0]) == drawing(seen)
    assert "zebra" in items[0].xpath("string(.//svg)")  # the warning that it was left out
    on_page = ranking.getparent().xpath(".//tbody/tr/th/a/text()")
    assert items[2].xpath(".//tbody/tr/th/text()") == on_page == sorted(on_page, reverse=True)
    assert items[3].xpath("string(.//blockquote)") == passage.xpath("string(blockquote)")
    sea = [row.xpath("string(td[1])") for row in items[4].xpath(".//tbody/tr[th='sea']")]
    assert "ship" in sea and STRUCK not in sea
    methods = report.xpath("string(//section[@id='methods'])")
    assert "Associations." in methods and "CF-IDF" in methods and "16 folds" in methods
    assert "Collocates." not in methods and "has changed" not in answer.text

    bundle = zipfile.ZipFile(io.BytesIO(user.get("/bundle.zip?kept=true&texts=true").content))
    tables = sorted(name for name in bundle.namelist() if re.match(r"tables/\d", name))
    assert tables[0] == f"tables/01-associate-{MOVER}-ship-zebra-barn-kind-a.csv"
    for name, box in zip(tables, (poles, ternary, ranking, None, words), strict=True):
        if box is not None:
            held = pl.read_csv(bundle.read(name), infer_schema=False)
            seen = pl.read_csv(downloaded(user, box, "csv").content, infer_schema=False)
            assert held.equals(seen.head(len(on_page)) if box is ranking else seen), name
    bundle.extractall(tmp_path / "bundle")
    script = tmp_path / "bundle/repeat.py"
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert "The same: 6 of 6 tables" in done.stdout, done.stdout + done.stderr
    for name in bundle.namelist():
        if name.startswith("figures/"):
            again = html.fromstring((tmp_path / "bundle/repeated" / name).read_bytes())
            assert drawing(again) == drawing(html.fromstring(bundle.read(name)))


def test_long_tables_are_kept_as_far_as_they_were_seen(user, study, tmp_path):
    words = "&".join(f"words={word}" for word in WORDS["sea"] + WORDS["farm"])
    counts = press_keep(user, f"/frequency?{words}&page=2", "frequency", "")
    press_keep(user, "/keywords?by=kind", "keywords", "")
    study.keep("keywords", rows=(0, 6))
    study.keep("cfidf", {"sea": {"words": ["ship"]}}, by="kind")
    assert study.kept()["settings"][1] == "by = kind; top = 10"

    write_report(study, tmp_path / "r.html", kept=True)
    report = html.fromstring((tmp_path / "r.html").read_bytes())
    frequency, keywords, sliced, scores = report.xpath("//section[@class='kept-item']")
    assert len(frequency.xpath(".//tbody/tr")) == len(counts.getparent().xpath(".//tbody/tr")) == 22
    assert sorted(keywords.xpath(".//tbody/tr/td[1]/text()")) == ["a"] * 10 + ["b"] * 10
    assert set(sliced.xpath(".//tbody/tr/th/text()")) == set(study.keywords()["word"][:6])
    assert "95% interval" in scores.text_content()


def test_the_report_encodes_no_word_beyond_a_kept_ranking(study, tmp_path, monkeypatch):
    encoded = set()

    def encode(self, texts, advance):
        encoded.update(texts["match"].str.to_lowercase())
        return np.random.default_rng(0).normal(size=(len(texts), 8))

    monkeypatch.setattr(UseEncoder, "_run", encode)
    study.keep("drift", method="contextual", top=1, encoder="another")
    write_report(study, tmp_path / "r.html", kept=True)
    assert encoded == {MOVER}
    assert "contextual vectors (another)" in (tmp_path / "r.html").read_text("utf-8")


def test_the_report_describes_each_choice_of_words_and_outlasts_a_move(study, tmp_path):
    for size, by in ((3, "kind"), (5, "kind"), (3, "year")):
        study.keep("cfidf", {"sea": ["ship"]}, size=size, by=by)
    for name in ("info", "check", "problems"):
        study.keep(name)
    moved = wordtide.Study.open(study.path.rename(tmp_path / "moved.study"))
    write_report(moved, tmp_path / "r.html", kept=True)
    text = " ".join(html.fromstring((tmp_path / "r.html").read_bytes()).text_content().split())
    assert re.search(r"In items 1, 3, concepts.*sea, 3 words.*In item 2, .*sea, 5 words", text)
    assert "The table has no rows." in text
    assert str(tmp_path) not in text and "has changed" not in text


def test_the_page_orders_annotates_and_removes_and_leads_back(user, study):
    for word in ("ship", "barn", "cash"):
        press_keep(user, f"/passages?word={word}&slice=1800", "passages", word)

    def press(item, label, note):
        page = html.fromstring(user.get("/kept").text)
        (button,) = page.xpath(f"//li[@id='item-{item}']//button[text()='{label}']")
        sent = {"id": item, "note": note, button.get("name", ""): button.get("value", "")}
        user.post("/edit-kept", data=sent).raise_for_status()
        return study.kept().select("id", "note").rows()

    assert press(3, "Move up", "money") == [(1, "ship"), (3, "money"), (2, "barn")]
    assert press(1, "Move down", "") == [(3, "money"), (1, ""), (2, "barn")]
    assert press(1, "Remove", "") == [(3, "money"), (2, "barn")]
    assert user.post("/edit-kept", data={"id": 1, "remove": 1}).status_code == 404
    back = html.fromstring(user.get("/kept").text).xpath("//ol//h2/a/@href")
    assert back == ["./passages?word=cash&slice=1800", "./passages?word=barn&slice=1800"]


def test_the_command_line_keeps_files_contents_and_publishes(study, command, tmp_path):
    (tmp_path / "c.toml").write_text('[sea]\nwords = ["ship", "sail"]\n')
    (tmp_path / "events.csv").write_text("year,label\n1860,Steam\n")
    path = study.path
    for line in (
        f"cfidf {path} --concepts c.toml --by kind --keep ''",
        f"plot {path} frequency {MOVER} --events events.csv -o x.svg --keep First",
        f"plot {path} frequency {MOVER} --events events.csv -o x.svg --keep ''",
        f"kept {path} --order 2 --note 1=a=b",
    ):
        assert (done := command(line)).code == 0, done.err
    assert study.kept().select("id", "note").rows() == [(2, "First"), (1, "a=b")]
    for name in ("c.toml", "events.csv"):
        (tmp_path / name).unlink()
    assert "Warning" not in command(f"report {path} --kept -o r.html").err
    report = html.fromstring((tmp_path / "r.html").read_bytes())
    assert "Steam" in report.xpath("string(//section[@id='item-1']//svg)")
    assert "sea, 2 words" in report.text_content()
    assert "takes no --words" in command(f"bundle {path} --kept --words ship -o b.zip").err


def test_a_passage_outlasts_edits_and_a_changed_answer_is_marked(study_of, tmp_path, said):
    rows = [{"id": "a", "text": "A cafÃ© by the old\n  harbour."}, {"id": "b", "text": "A quay."}]
    study = study_of(rows)
    use = study.passages("old harbour").row(0, named=True)
    study.keep("quote", use["id"], use["offset"], use["match"], width=4)
    study.keep("words", "a|quay", where={"source": "table"})

    def sections():
        write_report(study, tmp_path / "r.html", kept=True)
        report = html.fromstring((tmp_path / "r.html").read_bytes())
        return [x.text_content() for x in report.xpath("//section[@class='kept-item']")]

    study.clean(repair=True)
    assert "the old harbour." in sections()[0] and "changed" not in "".join(sections())
    study.bundle(tmp_path / "b.zip", kept=True)
    with zipfile.ZipFile(tmp_path / "b.zip") as bundle:
        assert not any(b"the old" in bundle.read(name) for name in bundle.namelist())
    study.remove("a")
    lost, counts = sections()
    assert "document removed" in lost and "has changed since this was kept" in counts
    assert "kept item 2 is no longer what you saw" in said.text


def test_mistakes_keep_nothing(study, tmp_path):
    with pytest.raises(WordtideError, match="nothing kept"):
        study.bundle(tmp_path / "b.zip", kept=True)
    with pytest.raises(NotFoundError, match=r"plot\.timeline"):
        study.keep("plot.timelines", MOVER)
    with pytest.raises(NotFoundError, match='does not have "zebra"'):
        study.keep("quote", "1800-0", 0, "zebra")
    with pytest.raises(WordtideError, match="not with --sample"):
        study.keep("label", MOVER, sample=3)
    assert study.kept().is_empty() and not (study.path / "labels").exists()
    study.keep("slices", note="Mine")
    file = study.path / "kept.json"
    file.write_text(file.read_text().replace("Mine", "Mind"))
    with pytest.raises(StudyError, match=r"kept\.json"):
        study.keep("slices")
    assert "Mind" in file.read_text()
