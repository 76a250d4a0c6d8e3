import wordtide


def test_repeated_lines_are_reported_and_can_be_dropped(load):
    own = [f"Of {a}{b}\nhim." for a in "abcde" for b in "abcdef"]
    texts = [f"THE COURIER, p. {n}\n{text}" + "\n[Chorus]" * (n < 10) for n, text in enumerate(own)]
    texts[:9] = [text + "\nSeen nine times" for text in texts[:9]]
    sources = [[{"text": text}] for text in texts]
    loaded = load(*sources)
    assert loaded["text"] == texts
    assert loaded.noted("repeated line") == {
        "THE COURIER, p. 0": "in 30 documents",
        "[Chorus]": "in 10 documents",
    }
    loaded = load(*map(iter, sources), drop_repeated=True)
    assert loaded["text"] == [text + "\nSeen nine times" * (n < 9) for n, text in enumerate(own)]
    assert len(loaded.noted("dropped line")) == 2


def test_dropping_lines_again_changes_nothing(write, tmp_path, said):
    folders = [
        write(name, {f"{n}.txt": f"All rights kept\n{name} {n}" for n in "xyz"}) for name in "ab"
    ]
    study = wordtide.Study.create(tmp_path / "s")
    for _ in range(2):
        study.add(*folders, drop_repeated=True)
    assert set(study.words()["word"]) == set("abxyz")
    assert "Nothing changed" in said.text
