"""A random walk through the explorer ends in the study that the command line builds at once.

The walker reads each page's forms and sends them as a browser would. For more walks than the suite
takes, set WORDTIDE_WALKS.
"""

import csv
import io
import os
import shutil
import threading
import time
import zipfile
from dataclasses import dataclass, field, replace
from random import Random
from urllib.parse import urlencode, urljoin

import pytest
from corpora import planted
from fastapi.testclient import TestClient
from lxml import html

import wordtide
from wordtide.runtime.notes_and_progress import Watch
from wordtide.web.server import create_app

HERE = "http://127.0.0.1:8765"
STEPS = 10
YEARS = range(1800, 1960)
TEXTS = [row["text"] for row in planted(authors=9, sentences=25)]


@dataclass(frozen=True)
class Letter:
    """What the study should hold of one text."""

    text: str
    year: int
    author: str
    is_file: bool  # or else it came first as a table's row
    corrected_year: int | None = None


@dataclass
class Trap:
    """Holds a job at one of its safe points, so that it is stopped just there."""

    points_to_pass: int
    reached: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)


def sheet(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


class Walker:
    def __init__(self, folder, seed):
        self.folder, self.random = folder, Random(seed)
        self.letters, self.breaks, self.trap = {}, None, None
        self.start_server()
        self.page = self.client.post("/new", data={"name": "walk"})

    # The browser and the server

    def start_server(self):
        self.client = TestClient(create_app(self.folder), HERE, headers={"origin": HERE})
        self.client.get("/", params={"token": self.client.app.state.token})

    def stop_server(self):
        self.client.app.state.studies.close()

    def address(self, link):
        return urljoin(f"{HERE}/studies/walk.study/", link)

    def open(self, link):
        self.page = self.client.get(self.address(link)).raise_for_status()

    def api(self, name):
        return self.client.get(self.address(f"api/{name}"))

    @property
    def tree(self):
        return html.fromstring(self.page.text)

    def press(self, label, follow=True, **changes):
        """Press the button whose text or label starts so, with some fields changed."""
        named = "starts-with(normalize-space(), $label) or @aria-label = $label"
        button = self.tree.xpath(f"//main//button[{named}]", label=label)[0]
        form = button.xpath("ancestor::form")[0]
        assert set(changes) <= set(form.inputs.keys())
        fields = [pair for pair in form.form_values() if pair[0] not in changes]
        fields += changes.items()
        if button.get("name"):
            fields.append((button.get("name"), button.get("value")))
        link, body = button.get("formaction", form.action), urlencode(fields)
        if button.get("formmethod", form.method).lower() == "get":
            self.open(f"{link}?{body}")
        else:
            self.page = self.client.post(self.address(link), content=body, follow_redirects=follow)

    def drop(self, tray, files, arriving=None):
        together = {"tray": tray, "drop": f"{self.random.getrandbits(32):x}", "files": len(files)}
        for name, content in list(files.items())[:arriving]:
            query = together | {"name": name}
            self.client.post(
                self.address("upload"), params=query, content=content
            ).raise_for_status()
        self.open(tray)

    @property
    def jobs(self):
        return self.client.app.state.studies.named("walk.study").jobs

    def wait(self):
        """Until the job ends. One that is done leads on to a ranking, which is slow to draw."""
        while self.jobs.running:
            time.sleep(0.01)
        self.page = self.client.get(self.address("progress"), follow_redirects=False)

    def work(self, button):
        """Begin a job, which may be cancelled or killed. Returns whether it was done in the end."""
        fate = self.random.choice(["done", "done", "cancelled", "killed"])
        if fate == "done":
            self.press(button, follow=False)
        elif self.interrupted(button, fate):
            if self.random.random() < 0.3:
                self.press("Leave it", follow=False)
                return False
            self.press("Carry on", follow=False)
        self.wait()
        assert self.page.is_redirect, self.tree.text_content()
        return True

    def interrupted(self, button, fate):
        """Stop the job at a random point. Returns False if it ended before that."""
        before = self.answers()
        trap = self.trap = Trap(self.random.choice([0, 1, 2, 3, 5, 30, 100]))
        self.press(button, follow=False)
        while not trap.reached.wait(0.01):
            if not self.jobs.running:
                self.trap = None
                return False
        self.trap = None
        as_killed = self.folder.with_name("killed")
        if fate == "killed":  # A kill leaves the folder as it is at this moment.
            shutil.copytree(self.folder, as_killed, ignore=shutil.ignore_patterns(".wordtide-*"))
        self.client.post(self.address("cancel"), follow_redirects=False)
        trap.released.set()
        self.wait()
        if fate == "killed":
            self.stop_server()
            shutil.rmtree(self.folder)
            as_killed.rename(self.folder)
            self.start_server()
            self.open("progress")
        assert "Nothing is lost" in self.page.text
        assert self.answers() == before
        return True

    def answers(self):
        return [self.api(name).text for name in ("documents", "slices", "drift?method=cosine")]

    def at_a_safe_point(self):
        if trap := self.trap:
            trap.points_to_pass -= 1
            if trap.points_to_pass < 0:
                trap.reached.set()
                assert trap.released.wait(300)

    # The steps

    def upload(self):
        random = self.random
        packing = random.choice(["loose", "folder", "zip", "sheet in zip", "table"])
        letters = {}
        for n in random.sample(range(len(TEXTS)), random.randint(4, 9)):
            new = Letter(TEXTS[n], random.choice(YEARS), f"hand {n}", packing != "table")
            letter = self.letters.get(n, new)
            if random.random() < 0.3:
                letter = replace(letter, year=new.year)
            if letter.is_file and new.is_file and random.random() < 0.2:
                letter = replace(letter, text=f"{letter.text} A ship.")
            letters[n] = letter
        self.drop("add", self.packed(letters, packing))
        self.press("Preview again", date_column="Sent")
        if random.random() < 0.4:
            self.break_off_an_upload()
            self.press("Preview again", date_column="Sent")
        if packing != "table" and random.random() < 0.4:  # The chosen column must outlast this.
            self.drop("add", {"stray.txt": "Not wanted."})
            self.press("Preview again", date_column="Sent")
            self.press("Remove stray.txt")
        offered = set(self.tree.xpath("//input[@type='radio']/@name"))
        self.press("Preview again", **dict.fromkeys(offered, "true"))
        if self.work("Read the texts"):
            self.letters |= letters
        else:
            self.client.post(self.address("discard?tray=add"))

    def packed(self, letters, packing):
        """Files by their names. The column that is taken for the dates unasked is the wrong one."""
        box = f"box {self.random.choice('abc')}"
        rows = {n: {"Date": 2001, "Sent": x.year, "Author": x.author} for n, x in letters.items()}
        if packing == "table":
            table = [{"id": f"L{n}", "text": x.text} | rows[n] for n, x in letters.items()]
            return {f"{box}.csv": sheet(table)}
        texts = {f"letter {n}.txt": letter.text for n, letter in letters.items()}
        listed = {"list.csv": sheet([{"File": f"letter {n}.txt"} | rows[n] for n in letters])}
        boxed = {f"{box}/{name}": text for name, text in (texts | listed).items()}
        return {
            "loose": texts | listed,
            "folder": boxed,
            "zip": {f"{box}.zip": zipped(texts)} | listed,
            "sheet in zip": {"letters.zip": zipped(boxed)},
        }[packing]

    def break_off_an_upload(self):
        self.drop("add", {f"lost {n}.txt": "Never read." for n in range(3)}, arriving=2)
        assert "after 2 of its 3 files" in self.page.text

    def correct(self):
        """In the documents' own export, or in a sheet of one's own."""
        years = {n: self.random.choice(YEARS) for n in self.some_letters()}
        by_author = {self.letters[n].author: year for n, year in years.items()}
        rows = list(csv.DictReader(io.StringIO(self.api("documents.csv").text)))
        years = {n: year for n, year in years.items() if year != year_of(self.letters[n])}
        if self.random.random() < 0.5:
            rows = [row | {"year": by_author.get(row["author"], row["year"])} for row in rows]
            self.drop("columns", {"documents.csv": sheet(rows)})
        elif years:
            ids = {row["author"]: row["id"] for row in rows}
            rows = [{"id": ids[self.letters[n].author], "When": x} for n, x in years.items()]
            self.drop("columns", {"dates.csv": sheet(rows)})
            self.press("Preview again", date_column="When")
        else:
            return
        if self.work("Add the columns"):
            for n, year in years.items():
                self.letters[n] = replace(self.letters[n], corrected_year=year)
        else:
            self.client.post(self.address("discard?tray=columns"))

    def remove(self):
        leaving = self.some_letters()
        authors = [self.letters[n].author for n in leaving]
        if self.random.random() < 0.5:
            query = [("where", f"author={author}") for author in authors]
        else:
            query = [
                ("id", x["id"]) for x in self.api("documents").json() if x["author"] in authors
            ]
        self.open(f"remove?{urlencode(query)}")
        if self.work(f"Remove {len(leaving)} document"):
            self.letters = {n: x for n, x in self.letters.items() if n not in leaving}

    def some_letters(self):
        return self.random.sample(sorted(self.letters), min(2, len(self.letters)))

    def choose_periods(self):
        breaks = ",".join(map(str, sorted(self.random.sample(YEARS[40:120], 2))))
        self.open(f"periods?breaks={breaks}")
        if self.work("Find the changes"):
            self.breaks = breaks

    def confirm_periods(self):
        self.open("periods")
        assert "The present slices" in self.page.text
        self.work("Find the changes")

    def restart(self):
        self.stop_server()
        self.start_server()

    def step(self):
        steps = [self.upload]
        if self.letters and not self.breaks:
            steps = [self.choose_periods]
        elif self.letters:
            steps += [self.upload, self.upload, self.correct, self.correct, self.remove]
            steps += [self.choose_periods, self.confirm_periods, self.restart]
        chosen = self.random.choice(steps)
        print(chosen.__name__)
        chosen()
        held = [(row["author"], row["year"]) for row in self.api("documents").json()]
        assert sorted(held) == sorted((x.author, year_of(x)) for x in self.letters.values())


def year_of(letter):
    return letter.corrected_year or letter.year


def contents(study):
    """All but the ids, which tell how the files were packed."""
    rows = study.documents().select("id", "author", "year", "slice", "tokens").rows()
    return sorted((*facts, study.text(id_)) for id_, *facts in rows)


@pytest.mark.parametrize("seed", range(int(os.environ.get("WORDTIDE_WALKS", "3"))))
def test_a_walk_ends_in_the_study_that_the_command_line_builds(
    seed, tmp_path, command, monkeypatch
):
    walker, check = Walker(tmp_path / "studies", seed), Watch.check
    monkeypatch.setattr(Watch, "check", lambda watch: walker.at_a_safe_point() or check(watch))
    for _ in range(STEPS):
        walker.step()
    while not (walker.letters and walker.breaks):
        walker.step()
    walker.stop_server()

    (tmp_path / "letters").mkdir()
    rows = []
    for n, letter in walker.letters.items():
        (tmp_path / f"letters/{n}.txt").write_text(letter.text)
        rows.append({"file": f"{n}.txt", "year": year_of(letter), "author": letter.author})
    (tmp_path / "list.csv").write_text(sheet(rows), newline="")
    for line in (
        "add s letters --metadata list.csv",
        f"slice s --breaks {walker.breaks}",
        "train s",
    ):
        assert command(line).code == 0

    walked, built = map(wordtide.Study.open, ["studies/walk.study", "s"])
    assert contents(walked) == contents(built)
    assert not [name for name in walked.documents().columns if name.startswith("user_")]
    for question in ("slices", "words"):
        assert getattr(walked, question)().equals(getattr(built, question)())
    assert walked.info().facts["models"] == built.info().facts["models"] > 0
    for question in ("drift {}", "neighbors {} ship"):
        answers = [
            command(f"{question.format(x)} --format csv") for x in ("studies/walk.study", "s")
        ]
        assert (answers[0].code, answers[0].out) == (answers[1].code, answers[1].out)
