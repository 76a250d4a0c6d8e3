"""Figures at a given width measure exactly that, and can be read."""

import io
import struct

import lxml.etree
import pypdf
import pytest
from charts import chart_kit as kit

from wordtide import charts
from wordtide.charts.altair_charts import from_altair, to_altair
from wordtide.runtime.errors import WordtideError

FIGURES = kit.every_figure(kit.WORDS[:4])


@pytest.mark.parametrize(
    ("width", "inches", "dots"),
    [
        ("85mm", 85 / 25.4, 1004),
        ("17 CM", 17 / 2.54, 2008),
        ("3.3in", 3.3, 990),
        ("240pt", 240 / 72, 1000),
        ("350px", 350 / 96, 350),
    ],
)
def test_each_format_measures_what_was_asked(width, inches, dots):
    chart = from_altair(to_altair(charts.fit(FIGURES["trend"], width)).properties(title=""))
    svg = lxml.etree.fromstring(charts.render(chart, "svg"))
    assert svg.get("width") == width.replace(" ", "").lower()
    (page,) = pypdf.PdfReader(io.BytesIO(charts.render(chart, "pdf"))).pages
    assert page.mediabox.width == pytest.approx(inches * 72, abs=0.01)
    png = charts.render(chart, "png")
    assert struct.unpack(">I", png[16:20]) == (dots,)
    (to_the_metre,) = struct.unpack(">I", png.partition(b"pHYs")[2][:4])
    assert dots / to_the_metre == pytest.approx(inches * 0.0254, rel=0.001)


@pytest.mark.parametrize("width", ["85", 85, "wide", "-3in", "nanmm", "59mm", "16in", ""])
def test_a_wrong_width_says_what_to_give(width):
    with pytest.raises(WordtideError, match=r"The width is .*\nGive .*mm"):
        charts.fit(FIGURES["trend"], width)


@pytest.mark.parametrize(
    ("width", "texts"),
    [("85mm", kit.LONG), ("170mm", kit.WORDS[:4])],
    ids=["column", "page"],
)
@pytest.mark.parametrize("name", FIGURES)
def test_every_figure_fills_its_width_with_text_that_can_be_read(name, width, texts):
    chart = charts.fit(kit.every_figure(texts)[name], width)
    drawing = kit.Drawing(chart)
    assert drawing.faults() == []
    svg = lxml.etree.fromstring(charts.render(chart, "svg"))
    across = float(svg.get("viewBox").split()[2])
    assert 0.93 * across < drawing.size[0] <= across
    least = min(float(text.get("font-size").removesuffix("px")) for text in svg.iter("{*}text"))
    assert least / across * int(width[:-2]) / 25.4 * 72 >= {"85mm": 7, "170mm": 8}[width]


def test_a_legend_moves_below_in_a_column_and_keeps_its_words():
    labels = [", ".join(kit.WORDS), "short"]
    drawing = kit.Drawing(charts.fit(lambda: charts.senses(kit.sense_table(labels)), "85mm"))
    assert " ".join(drawing.texts("legend-label")[0]) == f"0: {labels[0]}"
    for width, below in (("85mm", True), ("170mm", False)):
        drawing = kit.Drawing(charts.fit(kit.every_figure(list("abc"))["trend"], width))
        lowest = max(point.y for point in drawing.marks("symbol"))
        assert (drawing.marks("text", "legend-label")[0].y > lowest) == below


@pytest.mark.parametrize(("k", "shared"), [(1, 1), (20, 0), (20, 7), (20, 20)])
def test_a_column_names_each_neighbour_on_its_own_side(k, shared):
    table = kit.neighbor_table(k, shared, stems=kit.WORDS[1:])
    drawing = kit.Drawing(charts.fit(lambda: charts.neighbors(table), "85mm"))
    assert drawing.faults() == []
    x = {mark.item["text"]: mark.x for mark in drawing.marks("text")}
    first, second = (set(table.filter(slice=name)["neighbor"]) for name in kit.SLICES[:2])
    assert all(x[word] < x["1950"] for word in first - second)
    assert all(x["1950"] < x[word] < x["early"] for word in first & second)
    assert all(x["early"] < x[word] for word in second - first)


@pytest.mark.parametrize(("n", "numbered"), [(6, True), (14, False), (40, False)])
def test_a_crowded_heat_map_keeps_every_cell(n, numbered):
    table = kit.score_table(4, kit.numbered(n))
    chart = charts.fit(lambda: charts.concept_heatmap(table, "author"), "85mm")
    drawing = kit.Drawing(chart)
    assert drawing.faults() == []
    assert len({(cell.x, cell.y) for cell in drawing.marks("rect")}) == 4 * n
    assert ("numbers are" in kit.caption(chart)) == numbered


def test_what_cannot_fit_is_refused_and_leaves_later_figures_alone():
    before = FIGURES["trend"]().to_dict()
    with pytest.raises(WordtideError, match="does not fit in 85mm"):
        charts.fit(lambda: charts.Chart(FIGURES["trend"]().spec | {"width": 900}), "85mm")
    assert FIGURES["trend"]().to_dict() == before


def test_python_and_the_command_line_write_the_same_figure(trained, command, tmp_path):
    chart = trained.plot.timeline("ship", width="85mm")
    chart.save(tmp_path / "own.svg")
    assert command(f"plot '{trained.path}' timeline ship --width 85mm -o typed.svg").code == 0
    assert (tmp_path / "own.svg").read_bytes() == (tmp_path / "typed.svg").read_bytes()
    trained.plot.save(chart, tmp_path / "page.html")
    assert "svg { width: 85mm;" in (tmp_path / "page.html").read_text("utf-8")
    trained.plot.neighbors("ship", width="3in").properties(title="").save(tmp_path / "copy.pdf")
    assert pypdf.PdfReader(tmp_path / "copy.pdf").pages[0].mediabox.width == pytest.approx(216)
