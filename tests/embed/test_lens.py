"""The lenses in the package, and the choice of an encoder by a study's language."""

import numpy as np
import polars as pl
import pytest

from wordtide.corpus.corpus import Corpus
from wordtide.embed.encoder import use_vectors
from wordtide.embed.encoder.choice import MULTILINGUAL_ENCODER
from wordtide.embed.encoder.lens import lens_of
from wordtide.embed.encoder.transformer import DEFAULT_ENCODER
from wordtide.embed.encoder.use_vectors import UseEncoder
from wordtide.runtime.errors import WordtideError
from wordtide.senses.clusters import cluster
from wordtide.store import Store

ENGLISH = "The ship lay in the harbour, and we waited for a wind that would carry it to sea."
RIVER = [
    "We rowed along the muddy |bank| of the river.",
    "Willows grew on the |bank| of the stream.",
    "A heron stood fishing on the grassy |bank|.",
    "He swam across and climbed the far |bank|.",
    "The flood had washed away the steep |bank|.",
]
MONEY = [
    "She paid the cheque into the |bank| on Monday.",
    "The |bank| refused the firm a loan.",
    "He has an account with a |bank| in London.",
    "The |bank| failed, and its depositors were ruined.",
    "They borrowed the money from a |bank|.",
]


def encoder_of(study, **options):
    return UseEncoder(Corpus(Store(study.path)), **options)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ENGLISH, DEFAULT_ENCODER),
        ("Das Schiff lag im Hafen, und wir warteten auf den Wind.", MULTILINGUAL_ENCODER),
        (
            "Het schip lag in de haven, of het nu waaide of niet, en wij wachtten op de wind.",
            MULTILINGUAL_ENCODER,
        ),
        ("Корабль стоял в гавани, и мы ждали ветра.", MULTILINGUAL_ENCODER),
    ],
)
def test_the_language_chooses_the_encoder_unless_one_is_named(study_of, text, expected):
    study = study_of([{"year": 1900, "text": text}])
    assert encoder_of(study).model == expected
    assert encoder_of(study).lens is lens_of(expected) is not None
    assert encoder_of(study, name="another/model").model == "another/model"


def test_a_lens_goes_with_its_model_under_any_path():
    expected = lens_of(DEFAULT_ENCODER).axes
    for name in ("bert-base-uncased", "models/bert-base-uncased/"):
        np.testing.assert_array_equal(lens_of(name).axes, expected)
    assert lens_of("distilbert/distilbert-base-uncased") is None


def test_another_model_under_the_same_name_is_refused():
    with pytest.raises(WordtideError, match="384 dimensions"):
        lens_of(DEFAULT_ENCODER).project(np.zeros((2, 384)))


def test_the_default_encoder_splits_two_senses_and_keeps_one_whole(study_of):
    study = study_of([{"year": 1900, "text": ENGLISH}])
    rows = [sentence.split("|") for sentence in RIVER + MONEY]
    texts = pl.DataFrame(rows, ["left", "match", "right"], orient="row")
    encoder = encoder_of(study, device="cpu")
    vectors = encoder.encode_texts(texts)
    found = cluster(vectors, 0, encoder.lens).tolist()
    assert found in ([0] * 5 + [1] * 5, [1] * 5 + [0] * 5)
    assert not cluster(np.tile(vectors[:5], (2, 1)), 0, encoder.lens).any()

    whole = encoder_of(study, device="cpu", through_lens=False).encode_texts(texts)
    np.testing.assert_allclose(encoder.lens.project(whole), vectors, atol=0.01)
    use_vectors._loaded.cache_clear()
