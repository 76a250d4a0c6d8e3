import json

import numpy as np
import polars as pl
import pytest
from corpora import MOVER, QUICK, WORDS, planted, vectors_of
from gensim.models import KeyedVectors, Word2Vec

import wordtide
from wordtide.embed import models
from wordtide.embed.word2vec import epochs as word2vec
from wordtide.embed.word2vec import training

ROWS = planted(authors=4)
TOPIC = {word: topic for topic, words in WORDS.items() for word in words}


def ready(study_of, rows=ROWS, **settings):
    study = study_of(rows)
    study.slice(every=100)
    study.train(**QUICK | settings)
    return study


def stored(study):
    return json.loads((study.path / "wordtide.json").read_text())["models"]


def purity(words, vectors):
    """The share of topic words' five nearest that are of their topic."""
    keep = [i for i, word in enumerate(words) if word in TOPIC]
    topics = np.array([TOPIC[words[i]] for i in keep])
    units = vectors[keep] / np.linalg.norm(vectors[keep], axis=1, keepdims=True)
    return (topics[np.argsort(-units @ units.T)[:, 1:6]] == topics[:, None]).mean()


@pytest.mark.parametrize("model", ["cbow", "skipgram"])
def test_topics_are_learnt_as_well_as_gensim_learns_them(study_of, model):
    ours = purity(*vectors_of(ready(study_of, model=model)))
    texts = [row["text"].lower().replace(".", "").split() for row in ROWS]
    peer = Word2Vec(texts, vector_size=24, window=5, sg=model == "skipgram", workers=1).wv
    assert ours > max(0.8, purity(peer.index_to_key, peer.vectors) - 0.05)


def test_one_seed_gives_one_result_whatever_the_jobs_or_the_order_of_reading(study_of):
    first = vectors_of(ready(study_of, jobs=1), "1900")[1]
    assert (vectors_of(ready(study_of, ROWS[::-1], jobs=3), "1900")[1] == first).all()
    assert (vectors_of(ready(study_of, seed=2), "1900")[1] != first).any()


@pytest.mark.parametrize("window", [20, 500])
def test_a_wide_window_on_a_tiny_vocabulary_stays_stable(study_of, window):
    assert np.abs(vectors_of(ready(study_of, window=window, epochs=30))[1]).max() < 50


def test_shared_threads_learn_and_say_that_they_do_not_repeat(study_of, said):
    assert purity(*vectors_of(ready(study_of, threads=2))) > 0.8
    assert "do not repeat" in said.text


def test_joint_models_share_a_space_and_show_the_change(study_of):
    study = ready(study_of, planted(), joint=True)
    (words, early), (later_words, late) = vectors_of(study, "1800"), vectors_of(study, "1900")
    a, b = early[words.index("ship")], late[later_words.index("ship")]
    assert a @ b / np.linalg.norm(a) / np.linalg.norm(b) > 0.9
    assert study.drift(method="cosine", words=[*TOPIC, MOVER])["word"][0] == MOVER


def test_only_what_changed_is_trained_again_and_no_stale_model_answers(study_of):
    study = ready(study_of)
    before, early = stored(study), study.neighbors("ship", slice=1800)
    study.add([{"id": "new", "year": 1900, "text": "The ship and the mast. " * 20}])
    assert study.neighbors("ship", slice=1800).equals(early)
    with pytest.raises(wordtide.WordtideError, match=r"(?s)present documents.*train .* --dim 24"):
        study.neighbors("ship", slice=1900)
    study.train(**QUICK)
    assert len(stored(study)) == len(before) + 2
    assert before.items() <= stored(study).items()


def test_an_earlier_slicing_finds_its_models(study_of):
    study = ready(study_of)
    before = study.neighbors("ship")
    study.slice(by="kind")
    study.train(**QUICK)
    study.slice(every=100)
    assert study.neighbors("ship").equals(before)


def test_an_interrupted_training_resumes_to_the_same_vectors(study_of, monkeypatch):
    unbroken = vectors_of(ready(study_of))[1]
    monkeypatch.setattr(training, "CHECKPOINT_TOKENS", 0)
    run_epoch, seen = word2vec.Word2Vec.run_epoch, []

    def failing_once(self, tokens, spans, epoch, *rest):
        seen.append(epoch)
        run_epoch(self, tokens, spans, epoch, *rest)
        if len(seen) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(word2vec.Word2Vec, "run_epoch", failing_once)
    study = study_of(ROWS)
    with pytest.raises(KeyboardInterrupt):
        study.train(**QUICK)
    study.train(**QUICK)
    assert seen == [0, 1, 2, 2, 3, 4]
    assert (vectors_of(study)[1] == unbroken).all()


def test_a_large_corpus_is_pooled_from_a_balanced_sample(study_of, monkeypatch):
    monkeypatch.setattr(models, "POOLED_TOKENS", 8 * 2400)
    rows = planted(authors={1800: 20, 1900: 4})
    for row in rows:
        row["text"] += f" of{row['year']}" * 10
    study = study_of(rows)
    study.slice(every=100)
    study.train(**QUICK, min_count=40)
    assert {"of1800", "of1900"} <= set(vectors_of(study)[0])
    assert next(m for m in stored(study).values() if m["pooled"])["documents"] == 8


@pytest.mark.parametrize("name", ["vectors.txt", "vectors.bin"])
def test_gensim_reads_our_vectors_and_we_read_its(trained, tmp_path, name):
    binary = name.endswith("bin")
    trained.export(tmp_path / name)
    peer = KeyedVectors.load_word2vec_format(tmp_path / name, binary=binary)
    words, cosines = zip(*peer.most_similar("ship", topn=5), strict=True)
    ours = trained.concepts({"ship": "ship"}, threshold=cosines[-1] - 1e-5)
    assert ours["word"].to_list() == ["ship", *words]
    assert ours["similarity"][1:].to_list() == pytest.approx(cosines, abs=1e-5)
    for header in [True] if binary else [True, False]:  # GloVe's files have none
        path = tmp_path / f"theirs-{name}.gz"
        peer.save_word2vec_format(str(path), binary=binary, write_header=header)
        theirs = trained.concepts({"ship": "ship"}, size=6, vectors=path)
        assert theirs["word"].equals(ours["word"])


@pytest.mark.parametrize("content", [b"", b"9 3\nship 1 2 3\n", b"ship 1 2\nsail 1\n", b"\xba\x16"])
def test_a_broken_file_of_vectors_is_named(trained, tmp_path, content):
    (tmp_path / "bad.vec").write_bytes(content)
    with pytest.raises(wordtide.WordtideError, match=r"bad\.vec is not a whole file"):
        trained.concepts(["ship"], vectors=tmp_path / "bad.vec")


def test_the_papers_preset_is_recorded(study_of):
    rows = [row | {"language": "en"} for row in planted(years=(1809, 1810, 1940), authors=2)]
    study = study_of([*rows, {"year": 1800, "language": "de", "text": "Das Schiff"}])
    sizes = study.slice(preset="paper").filter(pl.col("documents") > 0)
    assert sizes.select("slice", "documents").rows() == [("1800", 2), ("1950", 2)]
    study.train()
    info = dict(study.info().rows())
    settings = ["model", "dim", "window", "min_count", "epochs", "negatives", "method"]
    assert [info[name] for name in settings] == ["cbow", "100", "20", "10", "5", "5", "jaccard"]
    assert "jaccard" in study.drift().columns


@pytest.mark.parametrize(
    ("asked", "epochs", "rate"),
    [({}, "3", "0.05"), ({"epochs": 4}, "4", "0.025"), ({"model": "skipgram"}, "30", "0.025")],
)
def test_cbow_takes_fewer_and_longer_steps_over_a_large_text(
    study_of, monkeypatch, asked, epochs, rate
):
    monkeypatch.setattr("wordtide.embed.word2vec.settings._LARGE", {3: 1000})
    info = dict(ready(study_of, **{"epochs": None} | asked).info().rows())
    assert (info["epochs"], info["learning_rate"]) == (epochs, f"{rate} to 0.0001")
