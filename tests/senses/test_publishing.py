"""Labels in the report and in a bundle."""

import runpy
import sys
import zipfile

import lxml.html
import polars as pl
import pytest

from wordtide.web import write_report

SEA = {"sea": {"seeds": ["keel"], "words": ["keel", "craft#sea"]}}


@pytest.fixture
def two_coders(craft):
    sheet = craft.label(coder="A")
    second = sheet.head(20).with_columns(sense=pl.Series(["unclear", *sheet["sense"][1:20]]))
    craft.study.label("craft", second, coder="B", define={"sea": "a <b>vessel"})
    return craft.study


def test_the_report_gives_the_sample_the_definitions_and_the_accuracy(two_coders, tmp_path):
    write_report(two_coders, tmp_path / "report.html", words=["craft#sea"])
    page = lxml.html.parse(tmp_path / "report.html").getroot()
    methods = " ".join(page.get_element_by_id("methods").text_content().split())
    facts = two_coders.senses("craft").facts
    assert "a random sample of 45, stratified by slice, was labelled by 2 coders" in methods
    assert "as sea (a <b>vessel)" in methods
    assert f"right on {facts['accuracy']:.0%}" in methods
    assert f"agree on 19 of 20 uses: Krippendorff's alpha is {facts['alpha']:.2f}" in methods
    assert "Senses of “craft”" in page.get_element_by_id("senses").text_content()


def test_a_bundle_holds_the_labels_without_text_and_repeats_the_figure(
    two_coders, tmp_path, monkeypatch, capsys
):
    study, folder = two_coders, tmp_path / "bundle"
    hits = study.label("sea", sample=12, concepts=SEA).with_columns(sense=pl.lit("right"))
    study.label("sea", hits, concepts=SEA)
    # The ranking and the figures of concepts have tests of their own.
    monkeypatch.setattr("wordtide.publish.bundle.contents.about_change", lambda article: [])
    study.bundle(tmp_path / "b.zip", concepts=SEA)
    with zipfile.ZipFile(tmp_path / "b.zip") as archive:
        archive.extractall(folder)
        everything = b" ".join(map(archive.read, archive.namelist())).decode(errors="replace")
    for left in study.label("craft")["left"]:
        assert left[-25:] not in everything
    assert "Krippendorff's alpha is" in (folder / "README.md").read_text("utf-8")
    assert pl.read_csv(folder / "tables/labels-craft.csv")["differs"].sum() == 2
    assert "corrected" in pl.read_csv(folder / "tables/trend.csv").columns

    ids = study.documents()["id"].reverse()
    pl.DataFrame({"text": map(study.text, ids)}).write_csv(tmp_path / "texts.csv")
    monkeypatch.setattr(sys, "argv", ["repeat.py", str(tmp_path / "texts.csv")])
    with pytest.raises(SystemExit) as ended:
        runpy.run_path(str(folder / "repeat.py"), run_name="__main__")
    assert ended.value.code == 0, capsys.readouterr().out
    figure = "figures/senses-craft.svg"
    assert (folder / "repeated" / figure).read_bytes() == (folder / figure).read_bytes()
