"""A whole run, as a front end follows and stops it."""

import pytest
from corpora import MOVER, QUICK, planted

from wordtide import Study, pipeline
from wordtide.runtime.errors import CancelledError
from wordtide.runtime.notes_and_progress import watching

RECIPE = pipeline.Recipe([planted(authors=8)], slicing={"every": 100}, training=QUICK)


def run(path):
    return {asked.name: asked.put_to(Study.open(path)) for asked in pipeline.run(path, RECIPE, 3)}


def test_its_steps_notes_and_tables_are_values(tmp_path, said):
    with watching() as watch:
        tables = run(tmp_path / "s")
    assert tables["drift"]["word"][0] == MOVER
    training = next(step for step in watch.steps if step.label == "Training 3 models")
    assert (
        training.done == pytest.approx(training.total) == 2 * 5 * tables["slices"]["tokens"].sum()
    )
    assert any(str(note).startswith("Added 16 documents") for note in watch.notes)
    assert said.text == ""


def test_a_cancelled_run_keeps_its_finished_steps_and_can_go_on(tmp_path):
    with watching() as watch:
        stages = pipeline.run(tmp_path / "s", RECIPE, 3)
        next(stages)
        watch.cancel.set()
        with pytest.raises(CancelledError):
            next(stages)
    assert Study.open(tmp_path / "s").slices()["documents"].to_list() == [8, 8]
    assert run(tmp_path / "s")["drift"]["word"][0] == MOVER


def test_a_run_cancelled_while_reading_leaves_no_study(tmp_path):
    def rows():
        watch.cancel.set()
        yield {"text": "One text."}

    with watching() as watch, pytest.raises(CancelledError):
        list(pipeline.run(tmp_path / "s", pipeline.Recipe([rows()]), 3))
    assert not any(tmp_path.iterdir())
