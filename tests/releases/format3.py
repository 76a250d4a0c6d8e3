"""How `format3.zip` was made, at release 0.3, with the answers in it. It is never made again.

    PYTHONPATH=tests python tests/releases/format3.py

The study has what that format added: the places of tokens, lemmas and tags, copies that count once,
steps of cleaning, labels with every kind of change, and kept items.
"""

import shutil
import tempfile
from pathlib import Path

import polars as pl
from corpora import MOVER, QUICK, WORDS, planted

from wordtide import Study

MENU = "Home | Search | Help"
TREEBANK = """# newdoc id = treebank
# date = 1901
1	Geese	goose	NOUN	NNS	_	_	_	_	_
2	flew	fly	VERB	VBD	_	_	_	_	_

"""


def answers(study):
    """Those that follow from what is stored. A score may be improved by a later release."""
    ids = study.documents()["id"]
    texts = [(id_, study.text(id_), study.text(id_, counted=True)) for id_ in ids]
    return {
        "documents": study.documents(),
        "slices": study.slices(),
        "words": study.words(),
        "texts": pl.DataFrame(texts, ["id", "text", "counted"], orient="row"),
        "neighbors": study.neighbors(MOVER, k=3),
        "passages": study.passages("café|u.s.|图书馆", order="date"),
        "lemmas": study.passages("lemma:goose */VERB"),
        "labelled terms": study.label(),
        "labels": study.label(MOVER),
        "labels of a concept": study.label(concepts={"sea": {"words": ["ship"]}}),
        "kept": study.kept().select("id", "kind", "note"),
    }


def add_texts(study, folder):
    rows = planted(authors=6, sentences=40)
    rows[7]["text"] += " " + rows[0]["text"][:400]  # a copy
    rows[1]["text"] += " A cafÃ© in the U.S. 我们去图书馆。"
    rows = [row | {"text": f"{MENU}\n{row['text']}\nPage {n}"} for n, row in enumerate(rows)]
    study.add([*rows, {"id": "scan", "year": 1800, "text": "wkh kduerxu"}])
    (folder / "geese.conllu").write_text(TREEBANK, "utf-8")
    study.add(folder / "geese.conllu")


def label_uses(study):
    sample = study.label(MOVER, sample=20)
    at_sea = (pl.col("left") + pl.col("right")).str.count_matches("|".join(WORDS["sea"])) > 6
    senses = pl.when(at_sea).then(pl.lit("naval")).otherwise(pl.lit("farm"))
    study.label(MOVER, sample.with_columns(sense=senses), coder="First")
    second = sample.head(3).with_columns(sense=pl.lit("farm"), note=pl.lit("Not sure"))
    study.label(MOVER, second, coder="Second")
    study.label(MOVER, rename="naval=sea")
    study.label(MOVER, define="sea=of a ship")
    study.label(MOVER, rename="farm=mistake")
    study.label(MOVER, undo=True)
    study.label(MOVER, doubtful=2)

    sea = {"sea": {"words": ["ship"]}}
    hits = study.label(concepts=sea, sample=4)
    study.label(sheet=hits.with_columns(sense=pl.lit("right")), concepts=sea)


def make(folder):
    study = Study.create(folder / "stored" / "third.study")
    add_texts(study, folder)
    study.clean(passage=MENU, drop=r"^Page \d+$")
    study.clean(repair=True, document="scan")
    study.slice(every=100)
    study.train(**QUICK)
    label_uses(study)
    use = study.passages("café").row(0, named=True)
    study.keep("quote", use["id"], use["offset"], use["match"], note="A passage")
    study.keep("frequency", MOVER, where="kind=a", note="A table")
    study.keep("plot.senses", MOVER, note="A figure")

    (folder / "stored" / "answers").mkdir()
    for name, table in answers(study).items():
        table.write_parquet(folder / "stored" / "answers" / f"{name}.parquet")
    shutil.rmtree(study.path / "cache")
    shutil.make_archive(str(Path(__file__).with_suffix("")), "zip", folder / "stored")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        make(Path(temporary))
