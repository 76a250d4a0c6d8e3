"""One flipped byte in any stored file gives the same answers, or an error that names the file."""

import itertools
import json
import os
import re
import shutil
import zlib

import numpy as np
import pytest
from corpora import MOVER, QUICK, planted, vectors_of

from wordtide import Study, StudyError
from wordtide.embed.encoder import use_vectors
from wordtide.embed.word2vec import epochs, training

QUESTIONS = [
    lambda study: study.documents(),
    lambda study: study.problems(),
    lambda study: study.neighbors(MOVER),
    lambda study: study.passages(MOVER),
    lambda study: study.passages("the ship"),
    lambda study: study.drift(),
    lambda study: study.drift(method="jaccard", k=10),
    lambda study: study.cfidf({"sea": "ship"}),
]


def flip(path, at):
    """As a failing disk does it, leaving the size and the date."""
    data, status = bytearray(path.read_bytes()), path.stat()
    data[at] ^= 1 << at % 7
    path.write_bytes(data)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def places(path, n):
    """One in the header, one at the very end, and n anywhere."""
    size = path.stat().st_size
    return [20, size - 2, *np.random.default_rng(size).integers(size, size=n).tolist()]


def answers(path):
    study = Study.open(path)
    return [ask(study).rows() for ask in QUESTIONS]


@pytest.fixture
def copy_of(tmp_path):
    """A process checks a path only once, so each flip is made in a new copy."""
    numbers = itertools.count()
    return lambda path: shutil.copytree(path, tmp_path / f"copy{next(numbers)}")


@pytest.fixture(scope="module")
def asked(trained, tmp_path_factory):
    """A study whose cache holds what the questions need, and its answers."""
    path = tmp_path_factory.mktemp("asked") / "study"
    shutil.copytree(trained.path, path, ignore=shutil.ignore_patterns("cache"))
    return path, answers(path)


@pytest.mark.parametrize(
    "kind", ["documents", "vocabulary", "account", "text", "tokens", "case", "words", "inputs"]
)
def test_a_damaged_file_is_named_with_its_remedy(asked, copy_of, kind):
    names = [p.relative_to(asked[0]) for p in asked[0].glob(f"[cm]o*/*-{kind}.*")]
    remedy = "wordtide train" if kind in ("words", "inputs") else "Restore it"
    for i in range(5):
        path = copy_of(asked[0])
        for name in names:
            flip(path / name, places(path / name, 3)[i])
        if kind in ("tokens", "case"):  # what is cached of them was right, and stays so
            shutil.rmtree(path / "cache")
        with pytest.raises(StudyError, match=rf"(?s)is damaged: \S+-{kind}\..*{remedy}"):
            answers(path)


def test_training_again_mends_each_part_of_a_model(asked, copy_of):
    for part in ("words", "inputs", "outputs"):
        file = next(copy_of(asked[0]).glob(f"models/*-{part}.*"))
        right = file.read_bytes()
        flip(file, places(file, 1)[-1])
        Study.open(file.parents[1]).train(**QUICK)
        assert file.read_bytes() == right


def test_no_flip_in_the_manifest_changes_what_it_says(asked, copy_of):
    file = copy_of(asked[0]) / "wordtide.json"
    text, slices = file.read_bytes(), Study.open(asked[0]).slices()
    digits = [found.start() for found in re.finditer(rb"\d", text)]
    for at in {*places(file, 100), *digits[:40], *range(len(text) - 45, len(text))}:
        file.write_bytes(text)
        flip(file, at)
        try:
            assert Study.open(file.parent).slices().equals(slices)
        except StudyError as error:
            assert "is damaged: wordtide.json" in str(error)
        else:  # only the checksum's own name was hit
            assert json.loads(text).keys() - json.loads(file.read_bytes()).keys() == {"checksum"}


@pytest.mark.parametrize("place", range(4))
def test_a_damaged_cache_is_made_again(asked, copy_of, place):
    path, expected = copy_of(asked[0]), asked[1]
    right = {file: file.read_bytes() for file in path.glob("cache/*")}
    assert {"folds", "counts", "context", "index"} <= {file.name.split("-")[0] for file in right}
    for file in right:
        flip(file, places(file, 2)[place])
    assert answers(path) == expected
    # An index is checked only where it is read.
    wrong = [file for file, data in right.items() if file.read_bytes() != data]
    assert [file.name for file in wrong if not file.name.startswith("index")] == []


def test_a_small_read_checks_what_it_reads_and_no_more(study_of, copy_of):
    study = study_of(["a " * 50_000 + "rare bird " + "b " * 50_000 + "rare fish"])
    expected = study.passages("rare bird").rows()
    tokens, index = (next(study.path.glob(x)) for x in ("corpus/*tokens*", "cache/index*"))

    def ask(file, item):
        damaged = copy_of(study.path) / file.relative_to(study.path)
        flip(damaged, np.load(file, mmap_mode="r").offset + 4 * item)
        return Study.open(damaged.parents[1]).passages("rare bird").rows()

    assert len(expected) == 1
    assert ask(tokens, 25_000) == expected
    assert ask(index, np.load(index).tolist().index(50_001)) == expected
    with pytest.raises(StudyError, match=tokens.name):
        ask(tokens, 50_000)


def test_damaged_contextual_vectors_are_made_again(asked, copy_of, monkeypatch):
    def encode(_, texts, advance):
        seeds = [zlib.crc32(left.encode()) for left in texts["left"]]
        return np.array([np.random.default_rng(seed).normal(size=8) for seed in seeds])

    monkeypatch.setattr(use_vectors.UseEncoder, "_run", encode)
    expected = Study.open(whole := copy_of(asked[0])).senses(MOVER)
    entry = next(whole.glob("cache/uses*"))
    for at in places(entry, 1):
        flip(file := copy_of(whole) / "cache" / entry.name, at)
        assert Study.open(file.parents[1]).senses(MOVER).equals(expected)
        assert file.read_bytes() == entry.read_bytes()


def test_a_damaged_checkpoint_is_not_resumed(study_of, copy_of, monkeypatch):
    study, run_epoch = study_of(planted(authors=2)), epochs.Word2Vec.run_epoch

    def interrupted(self, tokens, spans, epoch, *rest):
        if epoch == 2:
            raise KeyboardInterrupt
        run_epoch(self, tokens, spans, epoch, *rest)

    def finished(path):
        Study.open(path).train(**QUICK)
        return vectors_of(Study.open(path))[1]

    expected = finished(copy_of(study.path))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training, "CHECKPOINT_TOKENS", 0)
        patch.setattr(epochs.Word2Vec, "run_epoch", interrupted)
        study.train(**QUICK)
    saved = next(study.path.glob("cache/checkpoint*"))
    for at in [*places(saved, 3), saved.read_bytes().index(b"done.npy") + 60]:
        flip(file := copy_of(study.path) / "cache" / saved.name, at)
        assert (finished(file.parents[1]) == expected).all()
