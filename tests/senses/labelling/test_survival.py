"""Labels are never lost."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from labelled import filled, senses_in, witty

from wordtide import Study, StudyError

RELEASES = Path(__file__).parents[2] / "releases"


@pytest.fixture
def given(study):
    sheet = filled(study.label("wit", sample=16), "joke", "mind", "unclear")
    study.label("wit", sheet)
    return senses_in(sheet)


def placed(study, word="wit"):
    stored = Study.open(study.path).label(word)
    assert stored["problem"].is_null().all()
    assert stored["chance"].to_list() == pytest.approx([0.5] * len(stored))
    return senses_in(stored)


def test_they_outlast_new_slices_new_texts_and_a_deleted_cache(study, given):
    study.slice(by="author")
    study.add(witty(years=[1700], first=200))
    shutil.rmtree(study.path / "cache")
    study.remove("1700-0")
    assert placed(study) == given
    assert set(study.label("wit")["slice"]) == {f"author {n}" for n in range(4)}


def test_they_go_to_a_study_with_other_tokens_and_other_ids(study, given, study_of):
    rows = [row | {"id": f"new {row['id']}"} for row in witty()]
    lemmas = study_of(rows, lemmatize="en")
    shutil.copytree(study.path / "labels", lemmas.path / "labels")
    assert placed(lemmas, "wits") == given


def test_a_label_is_found_by_its_character_where_tokens_have_moved(study_of):
    text = "Well-a-day, don't—1850 " * 300 + "the wit of it. " + "So-so it is. " * 300
    study, other = study_of([text]), study_of([text], tokenized=True)
    study.label("wit", filled(study.label("wit", sample=1), "joke"))
    shutil.copytree(study.path / "labels", other.path / "labels")
    assert other.label("wit").select("match", "offset", "sense", "problem").rows() == [
        ("wit", text.index("wit"), "joke", None)
    ]


def test_a_family_has_its_labels_in_any_order_and_a_phrase_with_its_marks(study):
    for typed, again in [("wit|town", "Town|wit"), ("much wit,", "much wit,")]:
        sheet = filled(study.label(typed, sample=3), "a")
        study.label(typed, sheet)
        assert study.label(again).select("id", "offset").equals(sheet.select("id", "offset"))


def test_they_follow_a_corrected_text_and_are_reported_where_it_changed(tmp_path, said):
    folder = tmp_path / "texts"
    folder.mkdir()
    texts = {f"{n}.txt": row["text"] for n, row in enumerate(witty(years=[1800]))}
    for name, text in texts.items():
        (folder / name).write_text(text, "utf-8")
    study = Study.create(tmp_path / "s.study")
    study.add(folder)
    sheet = filled(study.label("wit", sample=16), "joke", "mind")
    study.label("wit", sheet)
    ids = study.documents()["id"].sort()

    (folder / "0.txt").write_text(f"A preface. {texts['0.txt']}", "utf-8")
    (folder / "1.txt").write_text("Another wit altogether.", "utf-8")
    study.add(folder)
    study.remove(ids[2])
    stored = study.label("wit")
    assert senses_in(stored) == senses_in(sheet)
    problems = dict(stored.select("id", "problem").unique().iter_rows())
    assert [problems[id_] for id_ in ids] == [None, "text changed", "document removed", None]
    assert stored.filter(id=ids[0])["chance"].to_list() == pytest.approx([1] * 4)
    assert stored.filter(id=ids[0])["offset"].min() == len("A preface. The café had much ")
    assert '8 labels of "wit" cannot be placed' in said.text

    (folder / "1.txt").write_text(texts["1.txt"], "utf-8")
    study.add(folder)
    assert study.label("wit")["problem"].is_null().all()


def test_they_are_saved_while_a_writer_holds_the_study(study):
    with study._corpus.store.writing():
        with pytest.raises(StudyError, match="Another wordtide"):
            Study.open(study.path).slice()
        sheet = filled(study.label("wit", sample=16), "joke")
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda n: Study.open(study.path).label("wit", sheet[n]), range(16)))
    assert placed(study) == senses_in(sheet)


KILLED = """
import os, signal, sys, wordtide
os.replace = lambda *_: os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
wordtide.Study.open(sys.argv[1]).label("wit", rename="joke=pun")
"""


def test_a_kill_while_saving_costs_only_that_change(study, given):
    killed = subprocess.run([sys.executable, "-c", KILLED, study.path], capture_output=True)
    assert killed.returncode
    assert not killed.stderr
    assert list(study.path.glob("labels/*/.wordtide-*"))
    assert placed(study) == given
    assert "pun" in study.label("wit", rename="joke=pun")["sense"]


def test_a_full_disk_is_an_error_and_costs_nothing(study, given, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(StudyError, match="No space left"):
        patch.setattr("os.fsync", full)
        study.label("wit", rename="joke=pun")
    assert placed(study) == given


def test_a_damaged_file_is_named_and_costs_no_other(study, given, said):
    study.label("wit", rename="joke=pun")
    latest = max(study.path.glob("labels/*/*.json"))
    latest.write_bytes(latest.read_bytes().replace(b"pun", b"puns"))
    assert placed(study) == given
    assert f"{latest.name} in" in said.text


def test_a_clock_that_is_set_back_keeps_the_order(study, given, monkeypatch):
    monkeypatch.setattr("time.time_ns", lambda: 10**18)
    assert "pun" in study.label("wit", rename="joke=pun")["sense"]


def test_two_copies_of_a_study_are_merged_by_copying_their_labels(study, tmp_path):
    sheet = study.label("wit", sample=16)
    copy = Study.open(shutil.copytree(study.path, tmp_path / "copy.study"))
    study.label("wit", filled(sheet, "joke", "mind"), coder="First")
    copy.label("wit", filled(sheet, "Joke", "Mind"), coder="Second")
    shutil.copytree(copy.path / "labels", study.path / "labels", dirs_exist_ok=True)
    assert study.label("wit").facts["alpha"] == 1


@pytest.mark.parametrize("format", [1, 2])
def test_a_study_of_an_earlier_format_takes_labels_and_stays_whole(tmp_path, format):
    shutil.unpack_archive(RELEASES / f"format{format}.zip", tmp_path)
    manifest = next(tmp_path.rglob("wordtide.json"))
    study = Study.open(manifest.parent)
    documents, near = study.documents(), study.neighbors("engine")
    assert study.label("engine").is_empty()
    assert json.loads(manifest.read_bytes())["format"] == format  # reading changes nothing

    sheet = filled(study.label("engine", sample=6), "farm", "sea")
    study.label("engine", sheet)
    assert json.loads(manifest.read_bytes())["format"] == 3
    assert study.documents().equals(documents)
    assert study.neighbors("engine").equals(near)
    assert study.label("engine").select(sheet.columns).equals(sheet)


SPEECHES = ["What wit he has for a pilot", "Your wit is duller than the tide", "Some wit", "No wit"]


@pytest.mark.parametrize(
    ("name", "layout", "first_reading"),
    [
        ("a.xml", "<sp><speaker>Pilot {0}</speaker><p>{1}</p></sp>", {"skip": "none"}),
        ("a.txt", "1{0}/03/2021, 09:10 - Pilot {0}: {1}\n", {"split": "^==="}),
    ],
)
def test_they_follow_a_file_that_is_read_in_another_way(tmp_path, name, layout, first_reading):
    text = "".join(layout.format(n, speech) for n, speech in enumerate(SPEECHES, 3))
    play = f"<TEI><teiHeader/><text><body>{text}</body></text></TEI>"
    (tmp_path / name).write_text(play if name == "a.xml" else text, "utf-8")
    study = Study.create(tmp_path / "s.study")
    study.add(tmp_path / name, **first_reading)
    sheet = filled(study.label("wit", sample=4).sort("offset"), "a", "b", "c", "d")
    study.label("wit", sheet)
    study.add(tmp_path / name)
    assert study.documents()["tokens"].sum() == len(" ".join(SPEECHES).split())
    stored = study.label("wit").sort("sense")
    assert stored["problem"].to_list() == [None] * 4
    for (id_, offset), speech in zip(stored["id", "offset"].rows(), SPEECHES, strict=True):
        assert study.text(id_)[offset - speech.index("wit") :].startswith(speech)
