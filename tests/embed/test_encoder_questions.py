"""Senses, contextual drift and contextual CF-IDF through a study, with a real small model."""

import sys

import numpy as np
import polars as pl
import pytest
from corpora import FILLS, MONEY, QUICK, RIVER

import wordtide
from wordtide.embed.encoder import use_vectors

SMALL = {"encoder": "distilbert/distilbert-base-uncased", "device": "cpu"}


@pytest.fixture(autouse=True)
def short_contexts(monkeypatch):
    monkeypatch.setattr(use_vectors, "WIDTH", 70)  # about a sentence, and quick to encode


@pytest.fixture(scope="module")
def banks(tmp_path_factory):
    """In 1800 every bank is a river's. In 1900 three documents in four mean money."""
    rng, rows = np.random.default_rng(0), []
    for year in (1800, 1900):
        for n in range(12):
            sense = "money" if year == 1900 and n % 4 else "river"
            lines = [x.format(rng.choice(FILLS)) for x in (MONEY if sense == "money" else RIVER)]
            padding = " And so the day went by, as days do. " * 7
            rows.append({"year": year, "author": f"{year} {n}", "sense": sense})
            rows[-1]["text"] = padding.join(["", *lines, ""])
    study = wordtide.Study.create(tmp_path_factory.mktemp("banks") / "s")
    study.add(rows, copies="all")  # they are made of a few sentences
    study.slice(every=100)
    study.train(**QUICK, min_count=3)
    return study


def test_senses_and_their_shares(banks):
    table = banks.senses("bank", **SMALL)
    money = table.filter(pl.col("label").str.contains("loan|cash|savings|account|clerk|interest"))
    shares = money.group_by("slice").agg(pl.sum("share")).sort("slice")["share"]
    assert shares.to_list() == pytest.approx([0, 0.75])
    assert banks.plot.table(banks.plot.senses("bank", **SMALL)).equals(table)


def test_drift_tells_the_word_that_changed_from_one_that_did_not(banks):
    table = banks.drift(method="contextual", words=["days", "bank", "loan"], **SMALL)
    assert table["word"].to_list() == ["bank", "days", "loan"]
    assert table["p"][0] < 0.01
    assert table["score"][0] > 3 * abs(table["score"][1])
    assert "occurs 0 times in slice 1800" in table["note"][2]


def test_a_pinned_concept_counts_only_its_sense(banks, said):
    examples = ["The bank lent him money.", "I opened an account with a bank.", "A bank manager."]
    concepts = {"money": {"seeds": ["bank"], "examples": examples, "size": 2}}
    hits = banks.passages("money", concepts=concepts, contextual=True, **SMALL).filter(match="bank")
    senses = hits.join(banks.documents(), on="id")["sense"]
    assert (senses == "money").mean() > 0.9
    assert len(senses) >= 20
    static, judged = banks.cfidf(concepts), banks.cfidf(concepts, contextual=True, **SMALL)
    assert judged.columns == static.columns
    assert "cannot tell" not in said.text
    blunt = SMALL | {"encoder": "sentence-transformers/all-MiniLM-L6-v2"}
    banks.cfidf(concepts, contextual=True, **blunt)
    assert '72 of 72 sampled uses of "bank" count' in said.text


def test_a_concept_without_related_words_is_refused(banks):
    with pytest.raises(wordtide.WordtideError, match="a larger --size"):
        banks.cfidf({"money": {"seeds": ["bank"], "threshold": 1}}, contextual=True, **SMALL)


def test_vectors_come_from_the_cache_and_a_missing_extra_is_named(banks, monkeypatch):
    expected = banks.senses("bank", **SMALL)
    use_vectors._loaded.cache_clear()
    monkeypatch.setitem(sys.modules, "torch", None)
    assert banks.senses("bank", **SMALL).equals(expected)
    with pytest.raises(wordtide.WordtideError, match=r"\[contextual\]"):
        banks.senses("river", **SMALL)


def test_stable_words_are_drawn_from_the_stable_end(banks, monkeypatch):
    monkeypatch.setattr("wordtide.change.methods.encoder_test.scoring.SAMPLE_USES", 20)
    table = banks.drift(method="contextual", stable=True, top=1, **SMALL)
    assert table["word"][0] == banks.drift(stable=True)["word"][0] != banks.drift()["word"][0]


def test_typography_is_no_change(study_of):
    sentences = [x.format(fill) for x in MONEY for fill in FILLS[:2]]
    old = {"s": "ſ", "fi": "ﬁ", "count": "coun-\nt", "mort": "mort\xad"}
    printed = pl.Series(sentences).str.replace_many(old).to_list()
    rows = [
        {"year": year, "author": f"{year} {n}", "text": f"{text} ({n})"}
        for year, texts in {1700: printed, 1900: sentences}.items()
        for n, text in enumerate(texts * 4)
    ]
    study = study_of(rows, copies="all")
    study.slice(every=100)
    row = study.drift(method="contextual", words="bank", **SMALL).row(0, named=True)
    assert row["score"] <= 0  # each use has its twin in the other slice
    assert row["p"] > 0.9


def test_the_report_names_the_encoder_and_concepts_do_without_its_lens(
    banks, monkeypatch, tmp_path
):
    lenses = []

    def encode(self, texts, advance):
        lenses.append(self.lens)
        return np.random.default_rng(0).normal(size=(len(texts), 8))

    monkeypatch.setattr(use_vectors.UseEncoder, "_run", encode)
    monkeypatch.setattr(use_vectors, "encoder_for", lambda corpus: "FacebookAI/xlm-roberta-base")
    banks.cfidf({"money": {"seeds": ["bank"], "size": 2}}, contextual=True)
    assert set(lenses) == {None}
    wordtide.web.write_report(banks, tmp_path / "report.html", method="contextual", words=["bank"])
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "contextual vectors (FacebookAI/xlm-roberta-base)" in page
    assert "senses apart in SemCor" in page
    assert lenses[-1] is not None
