"""The cache never changes an answer, whatever happened to the study before."""

import inspect
import os
import shutil
import subprocess
import sys
import zlib
from dataclasses import dataclass, field

import numpy as np
import polars as pl
import pytest
from corpora import MOVER, QUICK, planted
from polars.testing import assert_frame_equal

from wordtide import Study
from wordtide.embed.encoder.use_vectors import UseEncoder
from wordtide.store import Store

TERMS = [MOVER, "ship", "of the"]
QUESTIONS = {
    "words": lambda study: study.words(),
    "check": lambda study: study.check().drop("remedy"),  # which names the folder
    "variants": lambda study: study.variants(),
    "drift": lambda study: study.drift(all=True),
    "drift of terms": lambda study: study.drift(words=TERMS, balance="none", where="kind=a"),
    "drift by jaccard": lambda study: study.drift(method="jaccard"),
    "balance": lambda study: study.balance(),
    "keywords": lambda study: study.keywords(all=True),
    "frequency": lambda study: study.frequency(*TERMS),
    "turnover": lambda study: study.turnover(all=True),
    "timeline": lambda study: study.timeline(*TERMS),
    "neighbors": lambda study: study.neighbors("the of"),
    "passages": lambda study: study.passages(MOVER, top=20),
    "senses": lambda study: study.senses(MOVER),
    "label": lambda study: study.label("barn"),
    "senses of labels": lambda study: study.senses("barn"),
    "collocates of a sense": lambda study: study.collocates("barn#a"),
    "collocates": lambda study: study.collocates(MOVER, balance="auto"),
    "associate": lambda study: study.associate(MOVER, toward="ship", balance="auto"),
    "spread": lambda study: study.spread(MOVER, by="kind"),
    "concepts": lambda study: study.concepts(["ship"]),
    "cfidf": lambda study: study.cfidf(["ship"]),
}
COMPUTE_NOTHING = {"documents", "info", "preview", "problems", "slice", "slices"}
COMPUTE_NOTHING |= {"clean", "kept", "quote"}  # that is cached

ROWS = planted(authors=12, sentences=70)
LATER = [row | {"id": f"new {row['id']}"} for row in planted(authors=1, sentences=70, seed=1)]
ANNOTATIONS = pl.DataFrame({"id": ["1800-0", "1800-1"], "author": "one", "kind": "a"})
# Each is a change to the documents or slices, and the options of the training that follows.
EDITS = {
    "add": (lambda study: study.add(LATER), {}),
    "remove": (lambda study: study.remove("1800-0"), {}),
    "clean": (lambda study: study.clean(passage="the ship", document="1900-3"), {}),
    "annotate": (lambda study: study.annotate(ANNOTATIONS), {}),
    "slice": (lambda study: study.slice(every=50, where="id!=1900-2"), {}),
    "label": (lambda study: label(study, "ba"), {}),
    "train": (lambda study: None, {"seed": 2, "window": 3}),
    "phrases": (lambda study: None, {"phrases": ["of the", "ship sail"]}),
    "spelling": (lambda study: None, {"spelling": {"mast": "sail", "with": "for"}}),
}


def label(study, senses):
    """Label ten more uses of "barn", with the first sense in 1800 and the second after it."""
    sheet = study.label("barn", sample=10)
    sense = pl.when(slice="1800").then(pl.lit(senses[0])).otherwise(pl.lit(senses[1]))
    study.label("barn", sheet.with_columns(sense=sense))


def encode(self, texts, advance):
    seeds = [zlib.crc32(left.encode()) for left in texts["left"]]
    return np.array([np.random.default_rng(seed).normal(size=8) for seed in seeds])


@pytest.fixture(scope="module", autouse=True)
def stand_in_encoder():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(UseEncoder, "_run", encode)
        yield


def built(path):
    study = Study.create(path)
    study.add(ROWS)
    study.slice(every=50)
    study.train(**QUICK)
    label(study, "ab")
    return study


@pytest.fixture(scope="module")
def warm(tmp_path_factory, stand_in_encoder):
    """A study that has been asked every question."""
    study = built(tmp_path_factory.mktemp("warm") / "study")
    for ask in QUESTIONS.values():
        ask(study)
    return study


def without_cache(study, path):
    return Study.open(shutil.copytree(study.path, path, ignore=shutil.ignore_patterns("cache")))


def test_every_method_that_returns_a_table_is_compared():
    tables = {
        name
        for name, method in inspect.getmembers(Study, inspect.isfunction)
        if any(x in str(inspect.signature(method).return_annotation) for x in ("Frame", "Result"))
        and not name.startswith("_")
    }
    assert tables - COMPUTE_NOTHING == {name.split()[0] for name in QUESTIONS}


@pytest.mark.parametrize("edit", EDITS)
def test_warm_and_cold_answers_agree_after_an_edit(warm, edit, tmp_path):
    study = Study.open(shutil.copytree(warm.path, tmp_path / "warm"))
    change, training = EDITS[edit]
    change(study)
    study.train(**QUICK | training)
    cold = without_cache(study, tmp_path / "cold")
    # In the other order, so that what one question leaves for another shows too.
    expected = {name: QUESTIONS[name](cold) for name in reversed(QUESTIONS)}
    for name, ask in QUESTIONS.items():
        assert ask(study).equals(expected[name]), name


ASK_EVERY_QUESTION = """
from store.test_cache import QUESTIONS, UseEncoder, built, encode

UseEncoder._run = encode
study = built("study")
for name, ask in QUESTIONS.items():
    ask(study).write_parquet(f"{name}.parquet")
"""


def test_no_answer_depends_on_the_threads_of_polars(warm, tmp_path):
    """scripts/test gives Polars one thread, which could hide rows that come in a chance order."""
    paths = os.pathsep.join(sys.path)
    many = os.environ | {"POLARS_MAX_THREADS": "5", "PYTHONPATH": paths}
    subprocess.run([sys.executable, "-c", ASK_EVERY_QUESTION], cwd=tmp_path, env=many, check=True)
    for name, ask in QUESTIONS.items():
        assert_frame_equal(pl.read_parquet(tmp_path / f"{name}.parquet"), ask(warm))


def test_questions_that_weigh_the_same_documents_keep_their_own_words(study_of, tmp_path):
    # Balancing gives kind c no weight, but its uses still help a word over the threshold of 20.
    rows = [x | {"text": x["text"] + " zebra" * (1 if x["year"] == 1800 else 3)} for x in ROWS]
    for word in ("zebra", "ship"):
        rows.append({"id": word, "year": 1800, "kind": "c", "text": f"the {word} " * 30})
    study = study_of(rows)
    study.slice(every=50)
    study.train(**QUICK)
    cold = without_cache(study, tmp_path / "cold")
    assert "zebra" not in study.drift(balance="kind", where="id!=zebra", all=True)["word"]
    options = {"balance": "kind", "where": "id!=ship", "all": True}
    assert "zebra" in cold.drift(**options)["word"]
    assert_frame_equal(study.drift(**options), cold.drift(**options))


def test_a_new_column_leaves_the_costly_results_in_the_cache(warm, tmp_path):
    study = Study.open(shutil.copytree(warm.path, tmp_path / "warm"))
    before = set(study.path.glob("cache/*"))
    study.annotate(pl.DataFrame({"id": ["1800-0"], "shelf": ["top"]}))
    study.drift(all=True)
    study.passages(MOVER)
    assert all("context-words" in new.name for new in set(study.path.glob("cache/*")) - before)


@dataclass
class Labelled:
    value: object
    label: str = field(default="", compare=False)


def _random(value):
    return np.random.default_rng().random(2)


def test_a_result_is_kept_for_equal_arguments_alone(warm):
    store = Store(warm.path)
    table = pl.DataFrame({"a": ["x", None], "b": [1, 2]})
    values = [
        *(None, 1, "1", [1], {"a": 1}, Labelled(1), Labelled(2)),
        *(np.arange(4), np.arange(4).reshape(2, 2), np.arange(4).view(float)),
        *(table, table.reverse(), table.fill_null(""), table.rename({"b": "c"})),
        *(pl.DataFrame({"a": [a], "b": [b]}) for a, b in [(1, 2), (2, 1), (1, 1), (2, 2)]),
    ]
    first = [tuple(store.cached_array(_random, value)) for value in values]
    assert len(set(first)) == len(values)
    assert first == [tuple(store.cached_array(_random, value)) for value in values]
    assert tuple(store.cached_array(_random, Labelled(1, "other"))) in first


def test_what_could_be_read_without_being_in_the_key_is_refused(warm):
    store = Store(warm.path)
    with pytest.raises(TypeError, match="not in its key"):
        store.cached_array(lambda: np.zeros(1))
    with pytest.raises(TypeError, match="No cache key"):
        store.cached_array(_random, object())


KERNEL = """
from package.constants import STEP
from wordtide.runtime.numba_kernels import compiled

@compiled
def step():
    return STEP
"""


def test_machine_code_does_not_outlive_a_module_that_it_holds(tmp_path):
    package = tmp_path / "package"
    package.mkdir()
    (package / "kernel.py").write_text(KERNEL)
    for step in (1, 22):
        (package / "constants.py").write_text(f"STEP = {step}")
        program = [sys.executable, "-c", "from package.kernel import step; print(step())"]
        assert int(subprocess.check_output(program, cwd=tmp_path)) == step
