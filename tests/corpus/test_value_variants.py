"""One value, typed in several ways, is one author, one group and one slice."""

import unicodedata

import pytest

USUAL = "José O'Neil"
OTHERS = ["JOSÉ O'NEIL", "José  O’Neil", "José\xa0O'Neil", unicodedata.normalize("NFD", USUAL)]


@pytest.fixture
def study(study_of):
    names = [USUAL, USUAL, *OTHERS, "Other"]
    return study_of(
        {"text": "ship " * (n + 1), "author": name, "Hand / Scribe": name, "title": name}
        for n, name in enumerate(names)
    )


def test_variants_take_the_commonest_spelling_and_are_reported(study):
    assert study.documents()["author"].to_list() == [USUAL] * 6 + ["Other"]
    assert study.documents()["title"].to_list()[2:6] == OTHERS
    assert len(study.problems().filter(kind="respelt")) == 2 * len(OTHERS)


def test_slices_and_filters_agree(study):
    slices = study.slice(by="hand scribe").select("slice", "documents", "authors")
    assert slices.rows() == [(USUAL, 6, 1), ("Other", 1, 1)]
    for typed in OTHERS:
        assert len(study.documents(where={"author": typed})) == 6
