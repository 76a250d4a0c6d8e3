"""A reader takes no lock, and `remove` may delete any of its files at any moment."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from wordtide import Study, StudyError
from wordtide.store import Store, retry_if_changed


@pytest.fixture
def study(study_of):
    return study_of([{"id": name, "text": f"the ship of {name}"} for name in ("ann", "bob")])


def numbers(count):
    return np.arange(count)


def once_before(monkeypatch, method, folder, action):
    """Act just before the first call of a method of `Path` on a file in the folder."""
    original, pending = getattr(Path, method), [action]

    def interrupted(path, *arguments, **options):
        if pending and path.parent == folder:
            pending.pop()()
        return original(path, *arguments, **options)

    monkeypatch.setattr(Path, method, interrupted)
    return pending


@pytest.mark.parametrize(
    ("method", "folder"),
    [("replace", "cache"), ("open", "cache"), ("stat", "corpus")],
)
def test_a_question_is_answered_from_the_new_state(study, monkeypatch, method, folder):
    pending = once_before(monkeypatch, method, study.path / folder, lambda: study.remove("ann"))
    passages = retry_if_changed(lambda: Study.open(study.path).passages("ship"))
    assert passages["id"].to_list() == ["bob"]
    assert not pending


def test_a_reader_of_the_old_state_is_told_to_ask_again(study, monkeypatch):
    once_before(monkeypatch, "replace", study.path / "cache", lambda: study.remove("ann"))
    store = Store(study.path)
    with pytest.raises(StudyError, match="was changed while it was being read"):
        store.cached_array(numbers, 3)


def test_a_cache_that_is_deleted_while_it_is_written_is_made_again(study, monkeypatch):
    cache = study.path / "cache"
    pending = once_before(monkeypatch, "replace", cache, lambda: shutil.rmtree(cache))
    assert len(study.passages("ship")) == 2
    assert not pending


def test_a_file_may_go_between_two_looks_at_it_while_the_study_is_opened(study, monkeypatch):
    is_file, pending = Path.is_file, ["ann"]

    def then_removed(path):
        found = is_file(path)
        if pending and "documents" in path.name:
            study.remove(pending.pop())
        return found

    monkeypatch.setattr(Path, "is_file", then_removed)
    assert Study.open(study.path).documents()["id"].to_list() == ["bob"]
