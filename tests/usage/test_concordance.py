"""Passages sorted by the words beside the match, and lined up on the screen."""

import numpy as np
import pytest
from rich.cells import cell_len


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_order_is_that_of_three_words_outward_over_all_the_uses(study_of, side):
    rng = np.random.default_rng(0)
    texts = [list(rng.choice(["ferry", "old", "big", "a"], rng.integers(1, 9))) for _ in range(60)]
    study = study_of([" ".join(words) for words in texts])

    def outward(before, after):
        return before[::-1][:3] if side == "left" else after[:3]

    expected = sorted(
        outward(words[:i], words[i + 1 :])
        for words in texts
        for i, word in enumerate(words)
        if word == "ferry"
    )
    for top in (None, 7):
        table = study.passages("ferry", order=side, top=top)
        found = [
            outward(left.split(), right.split()) for left, right in table["left", "right"].rows()
        ]
        assert found == expected[:top]


def test_case_punctuation_and_accents_do_not_part_neighbours(study_of):
    before = ["", "apple", "“Cote,”", "côte", "Éclair", "eel", "œuf", "Old", "zebra", "ил", "йод"]
    study = study_of([f"{word} ferry" for word in reversed(before)])
    assert study.passages("ferry", order="left")["left"].str.strip_chars().to_list() == before


def test_matches_line_up_beside_wide_characters(study_of, command, monkeypatch):
    study = study_of(["港口的旧 ferry came", "an old ferry 来了", "é " * 60 + "ferry"])
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "60")
    lines = command(f'passages "{study.path.as_posix()}" ferry --order left').out.splitlines()[2:]
    assert len(lines) == 3 and max(map(cell_len, lines)) <= 60
    assert len({cell_len(line.partition("ferry")[0]) for line in lines}) == 1


def test_right_to_left_text_has_what_comes_before_on_the_right(study_of, command):
    study = study_of(["אני רואה ספינה גדולה", "זו ספינה קטנה מאוד היום"])
    _, heading, *lines = command(
        f'passages "{study.path.as_posix()}" ספינה --order left'
    ).out.splitlines()
    assert heading.split()[:3] == ["right", "match", "left"]
    assert "\u2067קטנה מאוד היום\u2069  \u2067ספינה\u2069  \u2067זו\u2069" in lines[0]
    assert len({line.index("ספינה") for line in lines}) == 1
