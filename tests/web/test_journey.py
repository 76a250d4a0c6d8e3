"""A user with no terminal, in Chromium and in Firefox."""

import json
import re
import shlex
import zipfile
from io import BytesIO

import polars as pl
import pytest
from browsers import Chromium
from corpora import MOVER, planted
from servers import serving, serving_in_a_thread

import wordtide
from wordtide.web.server import create_app

STATE = """[location.href, document.querySelector('main').innerText,
    [...document.querySelectorAll('main :is(input, select)')].map((e) => [e.value, e.checked]),
    [...document.querySelectorAll('main :is(a[download], code)')]
        .map((e) => e.href ?? e.textContent)]"""


@pytest.fixture(scope="module")
def dropped(tmp_path_factory):
    """A zip of texts, and a spreadsheet whose columns have no usual names."""
    folder, rows = tmp_path_factory.mktemp("dropped"), planted(years=(1800, 1850, 1900), authors=8)
    with zipfile.ZipFile(folder / "letters.zip", "w") as archive:
        for n, row in enumerate(rows):
            archive.writestr(f"letter {n}.txt", row["text"])
    facts = [(f"letter {n}.txt", row["year"], row["author"]) for n, row in enumerate(rows)]
    pl.DataFrame(facts, ["File", "Sent", "Hand"], orient="row").write_excel(folder / "list.xlsx")
    return [folder / "letters.zip", folder / "list.xlsx"]


def drop_files_and_find_the_changes(tab, address, dropped, command):
    tab.open(address)
    tab.choose_files(dropped)
    tab.says("No document has a date")
    tab.set("date_column", "Sent")
    tab.set("author_column", "Hand")
    tab.follow("Preview again")
    tab.says("24 dated (1800 to 1900), 24 with an author")
    tab.follow("Read the texts")
    tab.says("Added 24 documents")
    tab.set("every", "100")
    tab.follow("Divide")
    tab.follow("Cut at 1850")
    tab.follow("Find the changes")
    assert tab.until("document.querySelector('.ranking tbody a')?.textContent") == MOVER
    ranking = pl.read_csv(BytesIO(tab.saved("CSV")))
    assert tab.saved("PDF").startswith(b"%PDF")

    files = shlex.join(map(str, [dropped[0], "--metadata", dropped[1]]))
    command(f"run {files} --date-column Sent --author-column Hand --breaks 1850,1900 -o s")
    assert ranking.equals(command("drift s --format csv").table)


def test_from_dropped_files_to_a_figure_and_past_a_crash(tab, dropped, tmp_path, command):
    if not isinstance(tab, Chromium):  # The crash tries the server, so one browser is enough.
        with serving_in_a_thread(create_app(tmp_path / "studies")) as address:
            drop_files_and_find_the_changes(tab, address, dropped, command)
        return

    with serving("--folder", tmp_path / "studies") as (server, address):
        drop_files_and_find_the_changes(tab, address, dropped, command)

        # Ten thousand epochs outlast the test, so each job is still running when it is stopped.
        manifest = tmp_path / "studies" / "letters.study" / "wordtide.json"
        stored = json.loads(manifest.read_text())
        del stored["checksum"]
        stored["training"]["epochs"] = 10_000
        manifest.write_text(json.dumps(stored))
        tab.follow("Add")
        tab.follow("Choose periods")
        tab.follow("Remove the cut at 1850")
        tab.follow("Find the changes")
        tab.says("Training 3 models")
        tab.reload()
        tab.says("Training 3 models")
        tab.follow("Cancel")
        tab.says("Nothing is lost")
        assert json.loads(manifest.read_text()) == stored
        tab.follow("Carry on")
        tab.says("Training 3 models")
        server.kill()
        tab.says("wordtide has stopped")

    assert json.loads(manifest.read_text()) == stored
    stored["training"]["epochs"] = None
    manifest.write_text(json.dumps(stored))
    with serving("--folder", tmp_path / "studies") as (_, address):
        tab.open(address)
        tab.follow("letters")
        tab.follow("Carry on with it")
        tab.follow("Carry on")
        assert tab.until("document.querySelector('.ranking tbody a')?.textContent") == MOVER
    slices = wordtide.Study.open(manifest.parent).slices()
    assert slices["slice"].to_list() == ["before-1900", "from-1900"]


@pytest.mark.parametrize(
    ("path", "name", "value", "button"),
    [
        ("/changes?sort=word", "start", "1850", "Show"),
        ("/documents?sort=year&where=year=1800..1900", "where_to", "1800", "Show"),
        ("/concepts?concept=ship&concept=barn", "by", "kind", "Score"),
        (f"/word?word={MOVER}", "start", "1850", "Compare"),
        ("/passages?word=ship", "slice", "1850", "Show"),
        ("/periods", "breaks", "1820", "Cut"),
        ("/document?id=1800-0", None, None, "Next →"),
        ("/problems", None, None, "See which"),
        ("/", None, None, "Measure"),
    ],
)
def test_a_page_shows_one_state_after_back_and_reload(tab, site, key, path, name, value, button):
    tab.open(key)
    tab.open(site + path)
    first = tab.until(STATE)
    if name:
        tab.set(name, value)
    tab.follow(button)
    second = tab.until(STATE)
    assert second[1] != first[1]
    assert "sort" not in path or re.search(r"sort=\w+", path)[0] in second[0]
    tab.back()
    assert tab.until(STATE) == first
    if name:
        tab.set(name, value)
        tab.reload()
        assert tab.until(STATE) == first
