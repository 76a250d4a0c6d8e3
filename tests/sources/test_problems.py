import wordtide
from wordtide.runtime.messages import Option
from wordtide.sources import ProblemLog


def test_the_summary_counts_each_kind_in_a_plain_line():
    problems = ProblemLog()
    assert list(map(str, problems.notes())) == []
    for n in range(1200):
        problems.record("duplicate", f"\x1b[31m{n}.txt", "same as a.txt")
    problems.record("novel kind", "b.txt", "why")
    duplicates, other = list(map(str, problems.notes()))
    assert duplicates.startswith("1,200 documents") and "1,198 more" in duplicates
    assert duplicates.isprintable()
    assert "novel kind" in other and "b.txt" in other
    assert problems.table().height == 1201


def test_an_option_is_a_value_in_a_note_and_a_flag_in_the_table(load, write):
    loaded = load(write("f", {"a.txt": b"caf\x81", "b.txt": "tide"}), split="^===$")
    skipped, unused = loaded.problems.notes()
    assert skipped.message.mentions == [Option("encoding")]
    assert unused.message.mentions == [Option("split")]
    assert loaded.noted("unused option") == {"--split": "no text file has a match"}
    assert loaded.noted("skipped")["a.txt"] == (
        "It is not text in UTF-8, UTF-16 or cp1252. "
        "Name its encoding with --encoding, such as cp1250, cp1251 or shift_jis."
    )


def test_each_item_is_said_to_be_kept_or_left_out(write, tmp_path):
    files = {
        "a.txt": "ebb",
        "b.txt": "ebb",
        "c.jpg": "x",
        "d.txt": "café".encode("cp1252"),
        "e.html": "<html lang=fr><p>marée".encode("cp1252"),
        "f.html": "<nav>Home</nav><p>The flood came",
    }
    study, folder = wordtide.Study.create(tmp_path / "s"), write("f", files)
    for drop_duplicates, copy in (False, "kept"), (True, "left out"):
        study.add(folder, language="en", drop_duplicates=drop_duplicates)
        assert set(study.problems().select("item", "outcome").iter_rows()) == {
            ("b.txt", copy),
            ("c.jpg", "left out"),
            ("d.txt", "kept"),
            ("e.html", "left out"),
            ("f.html", "partly kept"),
        }
