import inspect
import re

import pytest
from corpora import MOVER, QUICK, planted
from lxml import html

import wordtide
from wordtide.change.methods.context_test import fold_sums
from wordtide.charts import vega
from wordtide.concepts.cfidf import PASSAGE
from wordtide.embed.contexts import word_features
from wordtide.embed.word2vec import epochs, simd
from wordtide.publish.report import draft, writing
from wordtide.publish.report.passages import typical_passages
from wordtide.web import write_report

THREE = {"sea": ["ship"], "farm": ["barn"], "money": ["cash"]}


@pytest.fixture
def written(tmp_path):
    def write(study, **options):
        write_report(study, tmp_path / "report.html", **options)
        return html.fromstring((tmp_path / "report.html").read_bytes())

    return write


def words(page, section):
    return " ".join(page.get_element_by_id(section).text_content().split())


def test_findings_entries_and_methods(explored, written):
    page = written(explored, top=3, concepts=THREE)
    assert f"scores for change go to {MOVER}," in words(page, "findings")
    entries = page.find_class("entry")
    assert len(entries) == 3
    assert {text.lower() for text in entries[0].xpath(".//mark/text()")} == {MOVER}
    assert all(entry.xpath(".//figure//svg") for entry in entries)
    assert len(page.xpath("//section[@id='vocabulary']//figure")) == 2
    assert "The mix of" in words(page, "concepts")
    assert "1 document undated" in words(page, "corpus")
    methods = words(page, "methods")
    for fact in (
        "24 dimensions, a window of up to 5 words",
        f"block of up to {epochs._BLOCK} positions, and groups of up to {simd.GROUP} positions",
        "grouped into slices (every 50 years). Some were in no slice",
        "5 epochs",
        "unit was the author",
        f"the {word_features.REACH} words on each side",
        f"into {fold_sums.FOLDS} folds",
        f"{fold_sums.LEAST_USES} uses, in at least {fold_sums.LEAST_UNITS} folds",
        f"passages of {PASSAGE} words",
        "Khodak, M.",
        "Li, R.",
    ):
        assert fact in methods
    assert all(link.startswith(("#", "data:")) for link in page.xpath("//@href | //@src"))


@pytest.mark.parametrize("is_filtered", [False, True])
def test_its_passages_are_those_of_the_question(explored, is_filtered):
    pair = explored.drift(top=1).select("slice_from", "slice_to").row(0)
    first = explored.passages(MOVER, slice=pair[0], against=pair[1], top=1)["id"][0]
    where = f"id!={first}" if is_filtered else None
    terms = [MOVER, "the ship", "ship", "barn|cash"]
    found = typical_passages(explored._models, [*terms, "absent"], pair, where)
    assert all("absent" in str(side.error) for side in found["absent"])
    for term in terms:
        for side, (here, there) in zip(found[term], (pair, pair[::-1]), strict=True):
            asked = explored.passages(term, slice=here, against=there, where=where, top=2)
            assert len(asked) == 2
            assert side.value.rows() == asked.rows()


def test_the_methods_say_how_words_were_made_and_terms_counted(study_of, written):
    rows = planted()
    reprint = rows[0] | {"id": "reprint", "year": 1900}
    study = study_of([*rows, reprint], drop_repeated=True)
    study.slice(every=100)
    study.train(**QUICK | {"epochs": 1}, phrases=["the ship"], spelling={"coin": "cash"})
    methods = words(written(study, words=["ship|sail"]), "methods")
    defaults = inspect.signature(study.collocates).parameters
    for fact in (
        "Lines that recur across documents",
        "counted only in the earliest of them, and not at all if 20 or more held it",
        "That left 2,400 words (3.0%) out",
        "1 spelling variant counted as the usual form. 1 phrase counted as one word",
        "members were pooled",
        f"within {defaults['window'].default} words on each side of a term",
        f"at least {defaults['min_count'].default} times",
    ):
        assert fact in methods
    prose, references = methods.split("References")
    assert set(re.findall(r"\b20[0-2]\d[ab]?(?=[),;])", prose)) == set(
        re.findall(r"\((20\d\d[ab]?)\)", references)
    )


def test_figures_are_laid_out_for_paper(explored, written):
    page = written(explored, top=1, concepts=THREE | {"war": ["army"]})
    assert "about each concept" in words(page, "concepts")
    for svg in page.xpath("//figure//svg"):
        assert svg.get("width") == "170mm"
        assert float(svg.get("height").removesuffix("mm")) < 297 - 2 * 18


def test_the_same_study_gives_the_same_bytes(explored, tmp_path, monkeypatch):
    monkeypatch.setattr(draft.Draft, "_cached_svg", lambda self, spec: vega.draw(spec))
    paths = [tmp_path / "a.html", tmp_path / "b.html"]
    for path in paths:
        write_report(explored, path, top=1, method="jaccard", concepts={"sea": ["ship"]})
    assert paths[0].read_bytes() == paths[1].read_bytes()
    text = paths[0].read_text("utf-8")
    assert "Khodak" not in text
    assert str(explored.path.parent) not in text


def test_a_second_report_draws_only_the_figures_that_are_new(explored, written, monkeypatch):
    first = written(explored, words=[MOVER])
    drawn = []
    draw = vega.draw
    monkeypatch.setattr(vega, "draw", lambda spec: drawn.append(spec) or draw(spec))
    assert html.tostring(written(explored, words=[MOVER])) == html.tostring(first)
    assert not drawn

    page = written(explored, words=[MOVER, "sail"])
    assert "“sail”" in page.find_class("entry")[-1].xpath("string(.//figure//svg)")
    titles = " ".join(spec["description"] for spec in drawn)
    assert "neighbours of “sail”" in titles
    assert f"neighbours of “{MOVER}”" not in titles


def test_periods_are_written_out(tmp_path, written):
    study = wordtide.Study.create(tmp_path / "old.study")
    study.add([{"year": year, "text": f"A ship of {year}."} for year in (-400, 1850)])
    study.slice(periods={"ancient": (-500, 500), "modern": (1800, 1900)})
    methods = words(written(study), "methods")
    assert "400 BCE to 1850" in methods
    assert "by year: 500 BCE to 499 (“ancient”) and 1800 to 1899 (“modern”). No model" in methods


def test_what_does_not_fit_is_named(explored, written, monkeypatch):
    monkeypatch.setattr(draft, "FIGURE_BYTES", 1000)
    monkeypatch.setattr(writing, "MOST_ROWS", 4)
    monkeypatch.setattr(writing, "MOST_ENTRIES", 1)
    page = written(explored, top=0)
    assert not page.xpath("//figure")
    left_out = words(page, "corpus")
    assert f"first 4 of {len(explored.drift())} ranked words" in left_out
    assert f"Nearest neighbours of “{MOVER}”" in left_out


@pytest.mark.parametrize("lack", ["empty", "unsliced", "untrained", "undated", "unpooled", "tiny"])
def test_an_unfinished_study_gets_a_report_that_says_what_is_missing(unfinished, written, lack):
    page = written(unfinished[lack], top=1, concepts=THREE)
    assert ("There is no ranking" in words(page, "findings")) == (lack != "unpooled")
    assert ("could not be scored" in words(page, "concepts")) == (lack != "undated")
    assert str(unfinished[lack].path.parent) not in page.text_content()


@pytest.mark.parametrize(
    "mistake",
    [
        {"start": "1066"},
        {"method": "magic"},
        {"top": -1},
        {"by": "author"},
        {"concepts": {"sea": ["qqq"]}},
        {"concepts": THREE, "color": "hue"},
    ],
)
def test_a_mistaken_argument_raises_and_writes_nothing(explored, tmp_path, mistake):
    with pytest.raises(wordtide.WordtideError):
        write_report(explored, tmp_path / "report.html", **mistake)
    assert not any(tmp_path.iterdir())


def test_a_concept_with_no_seeds_left_is_not_said_to_come_from_nothing(explored, written):
    concepts = {"afloat": {"seeds": ["ship"], "exclude": ["ship"]}, "farm": ["barn"]}
    said = words(written(explored, top=1, concepts=concepts), "concepts")
    assert "from barn." in said
    assert "from ." not in said


def test_a_filter_reaches_every_part_and_is_stated(explored, written):
    page = written(explored, top=2, where="kind=a", unit="block", concepts=THREE)
    expected = explored.drift(top=2, where="kind=a", unit="block")
    scores = page.xpath("//table[@class='ranking']/tbody/tr/td[1]/text()")
    assert scores == [f"{score:.3f}" for score in expected["score"]]
    cited = {title.split()[-1] for title in page.xpath("//article//cite/text()")}
    assert cited and cited <= set(explored.documents(where="kind=a")["id"])
    assert "Only documents with kind=a" in words(page, "concepts")
    assert "only from the documents whose kind is “a”" in words(page, "methods")
