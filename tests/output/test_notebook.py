"""Tables and charts simply show."""

import pandas as pd
import pytest
from corpora import MOVER


def test_passages_show_whole(trained):
    table = trained.passages(MOVER, top=20)
    assert all(left in table._repr_html_() for left in table["left"])


def test_a_chart_is_an_image_that_needs_no_network(trained):
    assert f">{MOVER}<" in trained.plot.neighbors(MOVER)._repr_mimebundle_()["image/svg+xml"]


ROWS = [{"year": 1861, "label": "War"}]


@pytest.mark.parametrize("events", [{1861: "War"}, ROWS, pd.DataFrame(ROWS)])
def test_events_stand_over_slices_named_by_their_years(trained, events):
    svg = trained.plot.timeline(MOVER, events=events)._repr_mimebundle_()["image/svg+xml"]
    assert ">1861 War<" in svg
    assert ">1850–1899<" in svg
