"""Charts as files and in notebooks, whatever their labels hold."""

import functools
import io
import json
import os
import re
import struct
import subprocess
import sys
import zipfile

import altair as alt
import lxml.etree
import lxml.html
import pypdf
import pytest
import vl_convert
from charts import chart_kit as kit

from wordtide import charts
from wordtide.charts import vega
from wordtide.charts.altair_charts import to_altair
from wordtide.runtime.errors import WordtideError

HOSTILE = ["</script><script>zq", "zq'\"]+a.b\\", "{zq} & <b>\x0c", "constructor", "__proto__"]


@pytest.fixture
def chart():
    return charts.neighbors(kit.neighbor_table(4, 2, stems=HOSTILE))


@pytest.mark.parametrize("name", kit.every_figure(HOSTILE))
def test_hostile_text_stays_text(name):
    chart = kit.every_figure(HOSTILE)[name]()
    svg = lxml.etree.fromstring(charts.render(chart, "svg"))
    assert HOSTILE[0] in "".join(svg.itertext())
    assert svg.find(".//{*}script") is None
    compiled = json.dumps(vl_convert.vegalite_to_vega(chart.to_dict()))
    code = re.findall(r'"(?:signal|expr|test|update|field)": "((?:[^"\\]|\\.)*)"', compiled)
    assert code
    assert [piece for piece in code if "zq" in piece] == []
    drawn, plain = kit.Drawing(chart), kit.Drawing(kit.every_figure(list("abcde"))[name]())
    for kind in ("symbol", "line"):
        assert len(drawn.marks(kind)) == len(plain.marks(kind))


@pytest.mark.parametrize("name", ["timeline", "ternary"])
def test_words_that_vega_s_own_language_reserves(name):
    makers = kit.every_figure(["toString", "if", "constructor", "a name long enough to be slanted"])
    assert b">if<" in charts.render(makers[name](), "svg")


def test_pictures(chart, tmp_path):
    for name in ("a.svg", "a.PNG", "a.pdf"):
        charts.save(chart, tmp_path / name)
    points = float(lxml.etree.parse(tmp_path / "a.svg").getroot().get("width"))
    (pixels,) = struct.unpack(">I", (tmp_path / "a.PNG").read_bytes()[16:20])
    assert pixels == pytest.approx(points * 300 / 72, abs=2)
    (page,) = pypdf.PdfReader(io.BytesIO((tmp_path / "a.pdf").read_bytes())).pages
    assert "constructor3" in page.extract_text()


def test_a_page_holds_all_that_it_needs_and_no_label_escapes(chart, tmp_path):
    charts.save(chart, str(tmp_path / "a.html"))
    page = lxml.html.parse(tmp_path / "a.html")
    library, spec, _ = page.xpath("//script")
    assert "vegaEmbed" in library.text
    assert json.loads(spec.text) == chart.to_dict()
    assert page.xpath("//*[@src or @href]") == []


def test_a_wrong_format_or_folder_says_what_to_do(chart, tmp_path, trained):
    with pytest.raises(WordtideError, match=r'"\.pdf", "\.html", "\.csv" or "\.xlsx"'):
        trained.plot.save(to_altair(chart), tmp_path / "a.jpg")
    with pytest.raises(WordtideError, match='"svg", "png" or "pdf"'):
        charts.render(chart, "jpg")
    with pytest.raises(WordtideError, match="folder that exists"):
        charts.save(chart, tmp_path / "missing" / "a.svg")
    assert list(tmp_path.iterdir()) == []


def test_a_large_chart_works_with_altair_as_it_comes(tmp_path):
    chart = to_altair(charts.drift(kit.drift_table(20_000), "1800", "1950", "context"))
    assert "text/html" in chart.copy()._repr_mimebundle_()
    chart.save(tmp_path / "a.svg")
    assert (tmp_path / "a.svg").read_text(encoding="utf-8").count("<path") >= 20_000
    assert (alt.theme.active, alt.data_transformers.active) == ("default", "default")


def test_a_script_with_no_font_is_named(caplog, monkeypatch):
    chart = charts.neighbors(kit.neighbor_table(2, 1, stems=["école", "жизнь"]))
    charts.render(chart, "png")
    assert caplog.messages == []
    # Whatever fonts are installed, have them all draw the box that stands for a missing letter.
    monkeypatch.setattr("wordtide.charts.export._drawn", lambda letter: b"box")
    charts.render(charts.neighbors(kit.neighbor_table(2, 1, stems=["銀行", "नदी"])), "png")
    assert "Noto Sans CJK" in caplog.text
    assert "Noto Sans Devanagari" in caplog.text


def test_if_the_drawing_process_is_killed_the_next_figure_gets_another(chart):
    with pytest.raises(ValueError, match="conversion failed"):
        vega.to_svg({"mark": "no such mark"})
    process = vega._process(os.getpid())
    process.kill()
    process.wait()
    assert b"constructor3" in charts.render(chart, "svg")


@pytest.fixture
def new_process(monkeypatch):
    """The next figure starts a drawing process, and the usual one is left as it is."""
    monkeypatch.setattr(vega, "_process", functools.cache(vega._process.__wrapped__))


def test_the_drawing_process_imports_as_this_one_and_its_crash_is_explained(
    new_process, monkeypatch, tmp_path
):
    (tmp_path / "vl_convert.py").write_text("raise SystemExit(7)")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(WordtideError, match="draws figures stopped, with the code 7"):
        vega.javascript()


def test_a_drawing_process_that_cannot_start_is_explained(new_process, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "gone"))
    vega.start()
    with pytest.raises(WordtideError, match="could not be started"):
        vega.javascript()


def test_a_layer_that_the_user_adds_keeps_its_data_and_the_others_theirs():
    own = {"name": "mine", "values": "x\n1", "format": {"type": "csv"}}
    layers = [{"data": {"name": "named"}}, {"data": own}, {"data": {"values": [{"x": 3}]}}]
    spec = charts.Chart({"layer": layers, "datasets": {"named": [{"x": 2}]}}).to_dict()
    first, second, third = (layer["data"] for layer in spec["layer"])
    assert second == own
    assert [spec["datasets"][data["name"]] for data in (first, third)] == [[{"x": 2}], [{"x": 3}]]


UNDER_A_LIMIT = """
import resource, sys

resource.setrlimit(resource.RLIMIT_AS, (48 * 2**30, 48 * 2**30))
import wordtide
from wordtide.web import write_report

study = wordtide.Study.open(sys.argv[1])
write_report(study, "report.html", top=1)
study.bundle("bundle.zip")
for name in ("a.png", "a.html"):
    try:
        study.plot.save(study.plot.neighbors("engine"), name)
    except wordtide.WordtideError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_limit_on_virtual_memory_costs_only_the_figures(trained, tmp_path):
    run = [sys.executable, "-c", UNDER_A_LIMIT, trained.path]
    done = subprocess.run(run, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    why = "virtual memory is limited to 48 GiB"
    assert done.stdout.count(why) == 2
    report = (tmp_path / "report.html").read_text("utf-8")
    assert why in report
    assert "engine" in report
    with zipfile.ZipFile(tmp_path / "bundle.zip") as bundle:
        assert any("drift" in name and name.endswith(".csv") for name in bundle.namelist())
        assert why in bundle.read("README.md").decode()
