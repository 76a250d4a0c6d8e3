import re
import shutil
from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest
from corpora import QUICK, WORDS, planted

import wordtide

SEA_SHARES = {1800: 0.1, 1850: 0.5, 1900: 0.9}


@dataclass
class Craft:
    """A study in which "craft" replaces some words of the sea and of the farm."""

    study: wordtide.Study
    truth: pl.DataFrame  # id, offset, sense, slice and kind

    def label(self, sample=45, word="craft", **options):
        """Draw a sample, and label it without a mistake."""
        sheet = self.study.label(word, sample=sample, **options).select("id", "offset")
        sheet = sheet.join(self.truth.select("id", "offset", "sense"), on=["id", "offset"])
        self.study.label(word, sheet, **options)
        return sheet

    def true_shares(self, *columns):
        return self.truth.group_by("slice", *columns).agg(true=(pl.col("sense") == "sea").mean())


@pytest.fixture(scope="session")
def unlabelled_craft(tmp_path_factory):
    rng, truth = np.random.default_rng(0), []
    rows = planted(years=tuple(SEA_SHARES), authors=10, sentences=80)
    sense_of = {word: topic for topic in ("sea", "farm") for word in WORDS[topic][:6]}
    for row in rows:
        chances = {"sea": SEA_SHARES[row["year"]], "farm": 1 - SEA_SHARES[row["year"]]}
        text = ""
        for piece in re.split(r"(\W+)", row["text"]):
            if piece in sense_of and rng.random() < 0.4 * chances[sense_of[piece]]:
                truth.append((row["id"], len(text), sense_of[piece], str(row["year"]), row["kind"]))
                piece = "craft"
            text += piece
        row["text"] = text
    study = wordtide.Study.create(tmp_path_factory.mktemp("craft") / "craft.study")
    study.add(rows)
    study.slice(every=50)
    study.train(**QUICK)
    return Craft(
        study, pl.DataFrame(truth, ["id", "offset", "sense", "slice", "kind"], orient="row")
    )


@pytest.fixture
def craft(unlabelled_craft, tmp_path):
    """A copy that a test may label."""
    path = shutil.copytree(unlabelled_craft.study.path, tmp_path / "craft.study")
    return Craft(wordtide.Study.open(path), unlabelled_craft.truth)
