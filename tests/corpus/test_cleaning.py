"""`clean` gives what reading clean texts would have given, and can be taken back."""

import random
import re
import runpy
import sys
import zipfile
from collections import Counter

import polars as pl
import pytest
from corpora import MOVER, QUICK, planted

import wordtide
from wordtide import WordtideError

MENU = "Home | About us | Sign in (members+)"
ROWS = [
    {"id": "a", "year": 1850, "text": f"{MENU}\nThe ferry came home.\nPage 12\nIt was late."},
    {"id": "b", "year": 1900, "text": "Home  | About\nus | Sign in (members+) The cafÃ© shut."},
    {"id": "c, d", "year": 1900, "text": "Homer sang. NÃO, the café wasnâ€™t\nopen, Åsa said…"},
]


def counts(study):
    return dict(study.words().select("word", "count").iter_rows())


@pytest.fixture
def study(study_of):
    return study_of(ROWS)


def test_a_passage_goes_however_it_is_spaced_and_only_as_whole_words(study):
    table = study.clean(passage=[MENU, "Home"])
    assert table.select("text", "times", "documents", "tokens").rows() == [(MENU, 2, 2, 12)]
    found = counts(study)
    assert (found["home"], found["homer"]) == (1, 1)
    assert not {"about", "sign", "members"} & set(found)
    assert study.documents()["tokens"][0] == 8


def test_the_text_stays_as_written_and_offsets_still_index_it(study):
    study.clean(drop=r"^Page \d+$", passage=MENU)
    assert study.text("a") == ROWS[0]["text"]
    use = study.passages("late").row(0, named=True)
    assert use["left"].endswith("Page 12 It was ")
    assert use["offset"] == ROWS[0]["text"].index("late")
    assert "page" not in counts(study)


def test_a_preview_gives_the_same_table_and_changes_nothing(study):
    before = counts(study)
    shown = study.clean(drop=r"[A-Z]\w+", repair=True, preview=True)
    assert counts(study) == before
    assert shown.equals(study.clean(drop=r"[A-Z]\w+", repair=True))
    assert counts(study) != before
    assert shown.equals(study.clean())


def test_repair_mends_garbled_words_and_leaves_sound_ones(study):
    mended = study.clean(repair=True)
    assert set(mended.select("text", "becomes").rows()) == {
        ("cafÃ©", "café"),
        ("wasnâ€™t", "wasn’t"),
    }
    assert study.text("c, d") == "Homer sang. NÃO, the café wasn’t\nopen, Åsa said…"
    assert counts(study)["café"] == 2
    assert study.passages("shut")["offset"].item() == study.text("b").index("shut")


def test_each_step_can_be_undone_in_turn(study):
    states = []
    for step in [{"passage": MENU}, {"repair": True}, {"document": "c, d"}, {"copies": "all"}]:
        states.append((counts(study), study.text("b"), study.info().rows()))
        study.clean(**step)
    for state in reversed(states):
        study.clean(undo=True)
        assert (counts(study), study.text("b"), study.info().rows()) == state
    with pytest.raises(WordtideError, match="nothing to undo"):
        study.clean(undo=True)


def test_rules_hold_for_later_documents_and_outlast_a_removal(study, said):
    study.clean(passage=MENU, repair=True)
    study.add([*ROWS, {"id": "e", "text": f"{MENU} A naÃ¯ve pilot."}])
    assert "Added 1 document" in said.text
    assert "We set aside 18 words in 3 documents" in said.text
    study.remove("a")
    found = counts(study)
    assert (found["naïve"], found["café"], "members" in found) == (1, 2, False)
    study.clean(undo=True)
    assert study.text("b") == ROWS[1]["text"]
    assert counts(study)["members"] == 2


def test_a_whole_document_is_in_no_slice_until_its_text_is_replaced(tmp_path, said):
    for name in ("1850 a", "1851 b"):
        (tmp_path / "texts").mkdir(exist_ok=True)
        (tmp_path / "texts" / f"{name}.txt").write_text(f"wkh kduerxu {name[-1]}")
    study = wordtide.Study.create(tmp_path / "x.study")
    study.add(tmp_path / "texts")
    first = study.documents()["id"][0]
    study.clean(document=first)
    assert study.slice(every=10)["documents"].to_list() == [1]
    assert "1 document set aside" in said.text
    assert counts(study)["wkh"] == 1
    (tmp_path / "texts" / "1850 a.txt").write_text("the harbour")
    study.add(tmp_path / "texts")
    assert study.slices()["documents"].to_list() == [2]


def test_a_rule_that_does_nothing_is_reported_and_is_no_step(study, said):
    study.clean(passage=MENU)
    assert study.clean(drop="zebra", passage=[MENU, "home | about"]).is_empty()
    for words in ('"zebra" matches nothing', "No document has the passage", "in force already"):
        assert words in said.text
    study.clean(undo=True)
    assert counts(study)["members"] == 2


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"drop": "(open"}, "not a regular expression"),
        ({"passage": "  "}, "is empty"),
        ({"document": "z"}, 'no document "z"'),
        ({"copies": "twice"}, "once"),
        ({"undo": True, "repair": True}, "takes no --repair"),
    ],
)
def test_mistakes_are_named(study, asked, message):
    with pytest.raises(WordtideError, match=message):
        study.clean(**asked)


@pytest.mark.parametrize("seed", range(3))
def test_any_steps_count_what_plain_substitution_leaves(study_of, seed):
    rng = random.Random(seed)
    pieces = ["tide", "Quay", "mast", "<b>", "</b>", "[p. 7]", "\n", "rope,", "x<br>y", "\nNED:"]
    texts = [" ".join(rng.choices(pieces, k=1500)) for _ in range(3)]  # of several blocks each
    study = study_of(texts, skip="none")  # or reading would take out the HTML
    patterns = ["<[^>]+>", r"\[p\. \d+\]", "^ *NED:", r"Quay\s+mast", "ide rop"]
    for pattern in rng.sample(patterns, 4):
        study.clean(drop=pattern)
        texts = [re.sub(f"(?m){pattern}", lambda m: re.sub(".", " ", m[0]), x) for x in texts]
    assert counts(study) == Counter(re.findall("[a-z]+", " ".join(texts).lower()))


def test_labels_follow_their_uses_through_every_step(study_of, said):
    text = "A cafÃ© bank by the river. Menu: bank login. The naÃ¯ve bank failed."
    study = study_of([{"id": "a", "year": 1900, "text": text}])

    def senses():
        placed = study.label("bank").drop_nulls("sense").sort("offset")
        return [(study.text("a")[at:].split()[1], x) for at, x in placed["offset", "sense"].rows()]

    sheet = study.label("bank", sample=3).sort("offset")
    study.label("bank", sheet.with_columns(sense=pl.Series(["shore", "menu", "money"])))
    every = [("by", "shore"), ("login.", "menu"), ("failed.", "money")]
    study.clean(repair=True)
    assert senses() == every
    study.clean(passage="Menu: bank login. The naïve")
    assert study.passages("bank")["right"].to_list()[-1] == " failed."
    study.label("bank")
    assert "text set aside: 1" in said.text
    study.clean(undo=True)
    study.clean(undo=True)
    assert senses() == every


def test_a_cleaned_study_ranks_as_one_of_clean_texts_and_its_bundle_repeats(
    monkeypatch, study_of, tmp_path, said
):
    rows = planted()
    dirty = [row | {"text": row["text"].replace(". ", ". [ship coin] ", 30)} for row in rows]
    dirty[0]["text"] += " cafÃ©"
    dirty.append(rows[0] | {"id": "scan", "text": "wkh kduerxu " * 99})
    study = study_of(dirty)
    study.slice(every=100)
    study.train(**QUICK)
    before = study.drift(words=MOVER)
    study.clean(passage="[ship coin]", repair=True, document="scan")
    assert "Next, train again: wordtide train" in said.text
    with pytest.raises(WordtideError, match="for its present documents"):
        study.drift()
    study.train(**QUICK)
    assert counts(study) == counts(study_of(rows)) | {"café": 1}

    methods = study.info().facts["cleaning"]
    assert (
        f'{60 * len(rows):,} words in {len(rows)} documents: the passage "[ship coin]"' in methods
    )
    assert "ftfy in 1 document" in methods and "1 whole document" in methods
    study.bundle(tmp_path / "bundle.zip", texts=True)
    zipfile.ZipFile(tmp_path / "bundle.zip").extractall(tmp_path / "bundle")
    script = next((tmp_path / "bundle").rglob("repeat.py"))
    monkeypatch.setattr(sys, "argv", [str(script)])
    with pytest.raises(SystemExit, match=r"^0$"):
        runpy.run_path(str(script), run_name="__main__")

    study.clean(undo=True)  # The earlier models answer again, with no training.
    assert study.drift(words=MOVER).equals(before)


def test_the_command_shows_what_goes(study, command):
    done = command(f"clean {study.path} --drop '^Page [0-9]+$' --preview")
    assert done.code == 0
    assert "This would set aside what matches" in done.err and "Page 12" in done.out
    assert command(f"clean {study.path} --repair").code == 0
    assert "Step 1: repair garbled text." in command(f"clean {study.path}").err
