"""The kernel against word2vec written plainly in NumPy."""

import os
import subprocess
import sys
from itertools import product

import numba
import numpy as np
import pytest

from wordtide import WordtideError
from wordtide.embed.word2vec import kernel, simd
from wordtide.embed.word2vec.epochs import Word2Vec, chances_to_keep, noise_table, segments
from wordtide.embed.word2vec.settings import NEGATIVES, Settings

RATE, VOCABULARY = 0.05, 60


def weights(rng, dim, scale=1.0):
    matrix = simd.matrix(VOCABULARY, dim)
    matrix["values"] = rng.normal(0, scale / dim**0.25, (VOCABULARY, dim))
    return matrix


def drawn(words, seed):
    targets = np.zeros(
        (len(words) // simd.GROUP + 1 + simd.AHEAD, simd.GROUP + NEGATIVES), np.uint32
    )
    kernel.draw(
        words, noise_table(np.ones(VOCABULARY), np.random.default_rng(0)), np.uint64(seed), targets
    )
    return targets


def predict(hidden, true, targets, outputs, learn=True):
    """Each hidden row's error. Rows that lie `gap` apart share their negative samples."""
    gap, errors = -(-len(hidden) // simd.GROUP), np.zeros_like(hidden)
    for step, first in product(range(gap), range(0, simd.GROUP, simd.BATCH)):
        before, batch = outputs.copy(), list(range(step, len(hidden), gap))[first:][: simd.BATCH]
        lessons = [(true[i], 1, [i]) for i in batch]
        lessons += [(word, 0, batch) for word in targets[step, simd.GROUP :]]
        for word, label, some in lessons:
            dots = hidden[some] @ before[word]
            gains = RATE * (label - 1 / (1 + np.exp(-dots))) * (abs(dots) < 6)
            errors[some] += np.outer(gains, outputs[word])
            outputs[word] += gains @ hidden[some] * learn
    return errors


def assert_same_steps(ours, reference, start):

    assert np.abs(reference - start).max() > 1e-3
    step = reference - start
    assert np.linalg.norm(ours["values"] - reference) < 5e-4 * np.linalg.norm(step)


@pytest.mark.parametrize("dim", [24, 100])
@pytest.mark.parametrize(
    ("n", "start", "end", "reach"), [(2, 0, 2, 1), (50, 0, 50, 3), (90, 31, 62, 20), (9, 4, 9, 30)]
)
def test_cbow_is_word2vec(dim, n, start, end, reach):
    rng = np.random.default_rng(n)
    words = rng.integers(VOCABULARY, size=n).astype(np.uint32)
    inputs, outputs, targets = weights(rng, dim), weights(rng, dim), drawn(words[start:end], n)
    first_in, first_out = inputs["values"].astype(float), outputs["values"].astype(float)
    expected_in, expected_out = first_in.copy(), first_out.copy()
    windows = [[words[j] for j in range(n) if 0 < abs(j - i) <= reach] for i in range(start, end)]
    hidden = np.array([first_in[window].mean(axis=0) for window in windows])
    errors = predict(hidden, words[start:end], targets, expected_out)
    for window, error in zip(windows, errors, strict=True):
        np.add.at(expected_in, window, error)

    scratch = simd.matrix(64, dim)
    scratch["values"] = np.nan
    kernel.cbow(words, start, end, reach, targets, np.float32(RATE), inputs, outputs, scratch)
    assert_same_steps(inputs, expected_in, first_in)
    assert_same_steps(outputs, expected_out, first_out)


@pytest.mark.parametrize(("scale", "frozen"), [(1, False), (1, True), (2.5, True)])
def test_skipgram_is_word2vec(scale, frozen):
    rng = np.random.default_rng(0)
    words, true = rng.integers(VOCABULARY, size=(2, 23)).astype(np.uint32)
    inputs, outputs, targets = weights(rng, 24, scale), weights(rng, 24, scale), drawn(true, 1)
    outputs.flags.writeable = not frozen
    first_in, first_out = inputs["values"].astype(float), outputs["values"].astype(float)
    expected_in, expected_out = first_in.copy(), first_out.copy()
    errors = predict(first_in[words], true, targets, expected_out, learn=not frozen)
    np.add.at(expected_in, words, errors)

    kernel.skipgram(words, targets, np.float32(RATE), inputs, outputs, simd.matrix(24, 24))
    assert_same_steps(inputs, expected_in, first_in)
    if frozen:
        assert (outputs["values"] == first_out).all()
    else:
        assert_same_steps(outputs, expected_out, first_out)


def test_the_kernel_is_right_with_eight_lanes_and_no_special_instructions(tmp_path):
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    again = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "cbow_is and 100"]
    done = subprocess.run(again, env=os.environ | generic, capture_output=True, text=True)
    assert "4 passed" in done.stdout


def test_negative_samples_follow_their_weights():
    shares = np.random.default_rng(0).dirichlet(np.ones(30))
    noise, found = noise_table(shares, np.random.default_rng(1)), np.zeros(30)
    targets = np.zeros((25, simd.GROUP + NEGATIVES), np.uint32)
    for seed in range(2_000):
        kernel.draw(np.zeros(25 * simd.GROUP, np.uint32), noise, np.uint64(seed), targets)
        found += np.bincount(targets[:, simd.GROUP :].ravel(), minlength=30)
    assert np.abs(found / 250_000 - shares).max() < 0.003


def test_the_rarest_words_of_a_real_vocabulary_are_negative_samples_too():
    weights = (10**7 / np.arange(1, 100_001)) ** 0.75
    table = noise_table(weights, np.random.default_rng(0))
    assert np.bincount(table) / len(table) == pytest.approx(weights / weights.sum(), rel=0.13)


@pytest.mark.parametrize("seed", range(3))
def test_twice_the_longest_default_step_does_not_diverge(seed):
    shares = 1 / np.arange(1, 20_001)
    tokens = np.random.default_rng(seed).choice(20_000, 400_000, p=shares / shares.sum())
    network = Word2Vec(shares * 10**6, Settings(seed=seed), rate=0.1)
    spans = segments(np.array([0]), np.array([len(tokens)]))
    network.run_epoch(tokens.astype(np.uint32), spans, 0, 100)
    assert np.linalg.norm(network.inputs, axis=1).max() < 50


def test_frequent_words_are_thinned_as_word2vec_thins_them():
    counts = np.array([30, 900_000, 40_000, 3_000, 20, 10])
    tokens = np.arange(600_000, dtype=np.uint32) % 6
    kept = np.empty_like(tokens)
    n = kernel.subsample(tokens, chances_to_keep(counts), np.uint64(1), kept)
    threshold = 1e-3 * counts.sum()
    chances = np.minimum(1, (np.sqrt(counts / threshold) + 1) * threshold / counts)
    assert np.bincount(kept[:n]) / 100_000 == pytest.approx(chances, abs=0.005)


def test_segments_cover_every_token_and_cross_no_document():
    lengths = np.array([0, 1, 999, 1000, 1001, 25_003])
    starts = lengths.cumsum() - lengths
    spans = segments(starts, lengths)
    assert np.concatenate([np.arange(*span) for span in spans]).tolist() == [*range(lengths.sum())]
    assert set(starts) <= set(spans[:, 0])


@pytest.mark.parametrize("model", ["cbow", "skipgram"])
def test_every_word_of_a_long_document_is_trained_and_no_lone_word_is(model):
    tokens = np.arange(30_003, dtype=np.uint32)
    spans = segments(np.array([0, 30_000, 30_001, 30_002]), np.array([30_000, 1, 1, 1]))
    network = Word2Vec(np.ones(len(tokens)), Settings(model, dim=24))
    first = network.inputs.copy()
    for epoch in range(2):
        network.run_epoch(tokens, spans, epoch, 2)
    moved = (network.inputs != first).any(axis=1)
    assert moved[:30_000].all()
    assert not moved[30_000:].any()


def test_kernels_cached_by_different_processes_are_not_confused(tmp_path):
    def run(*dims):
        command = [sys.executable, "-c", TRAINING, *map(str, dims)]
        fresh = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.check_output(command, env=fresh).split()

    run(8)  # so that the next two find the same things cached, and number theirs alike
    assert run(24) + run(40) == run(24, 40)


def test_other_programs_records_keep_numbas_names():
    theirs = numba.from_dtype(np.dtype([("values", "f4", (24,))]))
    assert theirs.mangling_args == ("Record", (theirs._code,))


def test_an_unknown_numba_is_refused(monkeypatch):
    monkeypatch.setattr(numba.types.Record, "mangling_args", ("Record", (1,)))
    with pytest.raises(WordtideError, match="pip install"):
        simd._name_our_records()


TRAINING = """
import sys
import numpy as np
from wordtide.embed.word2vec.settings import Settings
from wordtide.embed.word2vec.epochs import Word2Vec, segments

tokens = np.random.default_rng(0).integers(500, size=5000, dtype=np.uint32)
for dim in sys.argv[1:]:
    model = Word2Vec(np.bincount(tokens), Settings(dim=int(dim)))
    model.run_epoch(tokens, segments(np.array([0]), np.array([len(tokens)])), 0, 1)
    print(np.abs(model.inputs).sum())
"""
