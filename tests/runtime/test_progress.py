"""Steps of work, where no bar can be drawn."""

import sys
from types import SimpleNamespace

import pytest

from wordtide.runtime.notes_and_progress import progress, watching


@pytest.mark.parametrize("stream", [None, SimpleNamespace(write=len)])
def test_a_step_advances_whatever_stands_for_standard_error(monkeypatch, stream):
    monkeypatch.setattr(sys, "stderr", stream)
    with watching() as watch, progress("Counting", 3) as advance:
        advance(2)
    assert watch.steps[0].done == 2
