"""Each finding is found in clean text that is given the fault, and its remedy undoes it."""

import random
import re

import polars as pl
import pytest
from corpora import QUICK, planted

from wordtide import NotFoundError, Study

CLEAN = [
    row | {"text": row["text"].replace(". ", ".\n")} for row in planted(authors=6, sentences=40)
]
FRENCH = "le la de et un une que dans pour sur mer port navire vent côte marée sel pluie".split()  # noqa: SIM905


def spoilt(change, rows=CLEAN):
    """The rows, with a change to the texts of the earlier slice."""
    return [row | {"text": change(row["text"])} if row["year"] == 1800 else row for row in rows]


def each_line(change):
    return lambda text: "\n".join(change(n, line) for n, line in enumerate(text.split("\n")))


def counts(study):
    return dict(study.words(top=0).select("word", "count").iter_rows())


def remedied(command, study, name):
    """Run the remedy of the finding, as it is printed."""
    remedy = study.check().filter(finding=name)["remedy"][0]
    for line in remedy.split("\n"):
        outcome = command(line.removeprefix("wordtide "))
        assert outcome.code == 0, outcome.err
    return study


@pytest.fixture(scope="module")
def clean_counts(tmp_path_factory):
    study = Study.create(tmp_path_factory.mktemp("clean") / "study")
    study.add(CLEAN)
    study.slice(every=100)
    assert study.check().is_empty()
    return counts(study)


@pytest.fixture
def sliced(study_of):
    def make(rows, **options):
        study = study_of(rows, **options)  # or reading would take out the HTML
        study.slice(every=100)
        return study

    return make


NAMES = ["Ada Quill", "Bram", "First Sailor"]
ADDITIONS = {
    "codes": ("markup", each_line(lambda n, line: f"[quote=a]{line}[/quote] {{{{stub}}}}")),
    "tagged words": ("markup", lambda text: re.sub(r"(\w+)\.?", r"\1/nn", text)),
    "coded lines": ("markup", lambda text: f"#+TITLE: Of ferries\n#+DATE: today\n{text}"),
    "record": (
        "field labels",
        lambda text: f"Title: Of ferries\nAuthor: Quill\nShelf: top\n{text}",
    ),
    "page numbers": ("page marks", each_line(lambda n, line: f"{line} [Pg {n}]")),
    "running heads": (
        "page marks",
        each_line(lambda n, line: line.replace(" the ", f"\n{n} OF FERRIES\nthe ", 1)),
    ),
    "names and colons": ("speakers", each_line(lambda n, line: f"{NAMES[n % 3]}: {line} [Sighs]")),
    "names above": ("speakers", each_line(lambda n, line: f"{NAMES[n % 3].upper()}\n{line}")),
    "times and names": (
        "speakers",
        each_line(lambda n, line: f"[00:{n % 60:02}:11] {NAMES[n % 3]}: {line}"),
    ),
    "applause": ("notes", each_line(lambda n, line: f"{line} (Applause.)" if n % 4 else line)),
    "a site's name": ("headers", lambda text: f"{text}\nThe Ferry Library\nHome | Search | Help"),
    "a break": (
        "headers",
        each_line(lambda n, line: f"{line}\nStation Break" if n == 20 else line),
    ),
    "private use": ("private-use letters", lambda text: f"{text} o\ue001ce"),
    "lost letters": ("garbled", lambda text: f"{text} caf\ufffd"),
}


@pytest.mark.parametrize("fault", ADDITIONS)
def test_what_was_added_is_found_and_set_aside(fault, sliced, command, clean_counts):
    name, change = ADDITIONS[fault]
    study = sliced(spoilt(change))
    found = study.check()
    assert found["finding"].to_list() == [name]
    added = sum(counts(study).values()) - sum(clean_counts.values())
    assert found.select("documents", "tokens").row(0) == (6, added)
    assert found["slice"][0] == study.slices()["slice"][0]
    assert counts(remedied(command, study, name)) == clean_counts


def test_the_writers_own_habits_are_no_finding(sliced):
    titled = each_line(lambda n, line: f"Mr. {line}" if n % 2 else f"Mrs. {line}")
    headed = each_line(lambda n, line: f"CHAPTER {n}\n{line}" if n % 5 == 0 else line)

    def letter(text):
        text = text.replace(" the ", " [the] ").replace(" ship ", " (ship) ")
        text = headed(titled(text.replace(" with ", " »daß« ")))
        return f"Dear Sir,\n{text}\nYours truly"

    assert sliced(spoilt(letter)).check().is_empty()


def test_garbled_letters_are_repaired_and_their_pieces_flagged(sliced, command):
    rows = [row | {"text": row["text"].replace("ship ", "ship’s café s ")} for row in CLEAN]
    study = sliced(spoilt(lambda text: text.encode().decode("cp1252"), rows))
    assert study.check()["finding"].to_list() == ["garbled"]
    study.train(**QUICK)
    assert study.drift(words="s")["flag"].to_list() == ["garbled"]
    assert dict(study.turnover(all=True).select("word", "flag").rows())["cafã"] == "garbled"
    assert counts(remedied(command, study, "garbled")) == counts(sliced(rows))


@pytest.mark.parametrize(
    ("encoding", "line"),
    [
        ("cp1251", "Паром отошёл от пристани поздно вечером, потому что ветер наконец стих."),
        ("iso8859-2", "Prom odpłynął wcześniej, a książki zostały."),
        ("cp1254", "Vapur geç kalktı, yolcuları bekledi."),
        ("cp874", "เรือข้ามฟากออกจากท่าตอนค่ำ เพราะลมสงบลงแล้ว"),
        ("euc_jp", "渡し船は夜に岸を離れた。風がやっと止んだのである。"),
    ],
)
def test_the_right_encoding_is_named(command, tmp_path, encoding, line):
    text = " ".join([line] * 5)
    (tmp_path / "1900.txt").write_bytes(text.encode(encoding))
    command("add x.study 1900.txt")
    assert remedied(command, Study.open("x.study"), "garbled").text("1900.txt") == text


def test_only_words_that_lie_largely_in_a_finding_are_flagged(sliced):
    study = sliced(spoilt(each_line(lambda n, line: f"{['Bishop', 'Captain'][n % 2]}: {line}")))
    study.train(**QUICK)
    flagged = study.drift(all=True).filter(flag="speakers")["word"]
    assert sorted(flagged) == ["bishop", "captain"]
    assert "bishop" not in study.drift()["word"]


def test_a_finding_flags_the_lemmas_of_its_words(sliced):
    labelled = each_line(lambda n, line: f"{['Bishops', 'Captains'][n % 2]}: {line}")
    study = sliced(spoilt(labelled), lemmatize="en")
    study.train(**QUICK)
    assert sorted(study.drift(all=True).filter(flag="speakers")["word"]) == ["bishop", "captain"]


def test_of_two_findings_of_one_size_the_uneven_one_is_first(sliced):
    marked = [row | {"text": row["text"] + " {{stub}}" * 20} for row in CLEAN]
    found = sliced(spoilt(lambda text: text + " [Pg 4]" * 38, marked)).check()
    assert found.select("finding", "tokens").rows() == [("page marks", 228), ("markup", 240)]


def shifted(text):
    return re.sub("[a-w]", lambda letter: chr(ord(letter[0]) + 3), text.lower())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("another language", " ".join(random.Random(0).choices(FRENCH, k=300))),
        ("not language", shifted(CLEAN[0]["text"])),
        ("not language", " ".join(CLEAN[0]["text"][:900])),
        ("twins", CLEAN[0]["text"].replace(" the ", " tbe ", 3)),
    ],
    ids=["french", "shifted", "spaced", "twin"],
)
def test_a_stray_document_is_set_aside(name, text, sliced, command, clean_counts):
    study = sliced([*CLEAN, {"id": "stray", "year": 1801, "text": text}])
    assert study.check().select("finding", "documents", "id").rows() == [(name, 1, "stray")]
    assert counts(remedied(command, study, name)) == clean_counts
    assert study.check().is_empty()
    with pytest.raises(NotFoundError, match="no finding"):
        study.clean(finding=name)


@pytest.mark.parametrize("length", [14, 60])
def test_a_menu_is_counted_once_and_then_set_aside(length, sliced, command, clean_counts):
    menu = " ".join(f"link{letter}" for letter in random.Random(0).choices("abcdefghi", k=length))
    rows = [row | {"text": row["text"].replace("\n", f" {menu} ", 1)} for row in CLEAN]
    study = sliced(rows, copies="all")
    assert study.check().select("finding", "serious").rows() == [("copies", True)]
    remedied(command, study, "copies")
    assert study.check().select("finding", "serious").rows() == [("copies", False)]
    assert counts(remedied(command, study, "copies")) == clean_counts


def misread(text):
    rng = random.Random(text)
    return re.sub(r"(?<=\w)e(?=\w)", lambda _: "c" if rng.random() < 0.08 else "e", text)


@pytest.mark.parametrize(
    ("name", "change"),
    [("spelling", lambda text: re.sub(r"(?<=\w)i", "y", text)), ("poor OCR", misread)],
)
def test_a_slices_variants_are_merged(name, change, sliced, command, clean_counts):
    study = sliced(spoilt(change))
    assert study.check().select("finding", "slice").rows() == [(name, study.slices()["slice"][0])]
    touched = study.check()["tokens"][0]
    listing, training = study.check()["remedy"][0].replace("wordtide ", "").split("\n")
    command(listing)
    assert command(f"{training} --dim 24 --epochs 1").code == 0
    unmerged = {word: n for word, n in counts(study).items() if word not in clean_counts}
    assert sum(unmerged.values()) <= 0.2 * touched
    assert all(n <= clean_counts.get(word, n) for word, n in counts(study).items())
    assert study.check().is_empty()
    assert set(study.variants()["variant"]) == set(pl.read_csv("variants.csv")["variant"])


def test_a_large_study_is_estimated_from_a_sample(sliced, monkeypatch):
    monkeypatch.setattr("wordtide.check.sample.READ", 2000)
    found = sliced(spoilt(each_line(lambda n, line: f"{line} [Pg {n}]"))).check()
    assert found.select("documents", "tokens", "estimated").rows() == [(6, 240, True)]


def test_run_the_preview_the_report_and_the_pages_show_a_finding(command, client_of, tmp_path):
    pl.DataFrame(spoilt(ADDITIONS["codes"][1])).write_csv("texts.csv")
    said = "Markup is counted as words: templates, forum codes."
    assert said in command("add x.study texts.csv --preview").err
    assert said in command("run texts.csv -o x.study --every 100 --dim 24 --epochs 1").err
    assert said in (tmp_path / "x.study" / "report.html").read_text("utf-8")
    client = client_of(Study.open("x.study"))
    assert said in client.get("/").text
    assert 'href="check">See them' in client.get("/changes").text
    page = client.get("/check").text
    assert "[quote=a]" in page
    button = re.search(r'class="button" href="(clean\?drop=[^"]*)"', page)[1]
    assert client.get(button.replace("&amp;", "&")).status_code == 200
