import subprocess
import sys

import numpy as np
import polars as pl
import pytest
import torch
import transformers

from wordtide.concepts.encoder_rule import fit_matcher
from wordtide.embed.encoder.transformer import Encoder
from wordtide.runtime.errors import WordtideError

SMALL = "sentence-transformers/all-MiniLM-L6-v2"


def uses(*sentences):
    """Uses from sentences in which the match stands between bars."""
    rows = [sentence.split("|") for sentence in sentences]
    return pl.DataFrame(rows, schema=["left", "match", "right"], orient="row")


@pytest.fixture(scope="module")
def encoder():
    return Encoder(SMALL, "cpu", float32=True)


@pytest.fixture(scope="module")
def whole():
    return (
        transformers.AutoTokenizer.from_pretrained(SMALL),
        transformers.AutoModel.from_pretrained(SMALL),
    )


def states(model, tokenizer, tokens, layer):
    ids = tokenizer.convert_tokens_to_ids(["[CLS]", *tokens, "[SEP]"])
    with torch.inference_mode():
        return model(torch.tensor([ids]), output_hidden_states=True).hidden_states[layer][0].numpy()


def test_a_vector_is_the_mean_of_the_matchs_subwords_in_the_whole_model(encoder, whole):
    tokenizer, model = whole
    table = uses(
        "The bank by the |bank| of the river.",
        "|Ichnography| is a ground plan.",
        "Café “naïve” 😀 and\r\n(|steam engine|), they said",
        "It was over at |last|",
        "A [SEP] is only |text| here.",
    )
    done = []
    vectors = encoder.encode(table, done.append)
    assert vectors.dtype == np.float32
    assert sum(done) == len(table)
    for vector, row in zip(vectors, table.rows(), strict=True):
        left, match, right = (tokenizer.tokenize(part.lower()) for part in row)
        expected = states(model, tokenizer, left + match + right, encoder.layer)
        np.testing.assert_allclose(
            vector, expected[1 + len(left) :][: len(match)].mean(0), atol=1e-4
        )


@pytest.mark.parametrize(
    ("given", "kept"), [((900, 900), (62, 63)), ((900, 5), (120, 5)), ((0, 900), (0, 125))]
)
def test_a_long_context_is_cut_around_the_match(encoder, given, kept):
    long, short = ("old " * left + "|bank|" + " new" * right for left, right in (given, kept))
    np.testing.assert_allclose(*encoder.encode(uses(long, short)), atol=1e-4)


def test_a_vector_does_not_depend_on_the_other_uses_or_much_on_precision(encoder):
    table = uses(*(f"{'very ' * (n % 3)}old |bank| number {n}" for n in range(30)))
    default = Encoder(SMALL)
    vectors = default.encode(table)
    np.testing.assert_allclose(default.encode(table[7:8])[0], vectors[7], atol=0.05)
    cosines = torch.cosine_similarity(torch.tensor(vectors), torch.tensor(encoder.encode(table)))
    assert cosines.min() > 0.995


def test_one_reading_of_a_passage_gives_the_vectors_of_several_words(encoder):
    apart = uses("|Ichnography| is a ground plan.", "Ichnography is a |ground plan|.")
    together = encoder.encode_spans("Ichnography is a ground plan.", [(0, 11), (17, 28)])
    np.testing.assert_allclose(together, encoder.encode(apart), atol=1e-4)


def test_no_uses_give_no_rows(encoder):
    assert encoder.encode(uses()).shape == (0, 384)


def test_examples_pick_out_a_sense(encoder):
    examples = uses(
        "She paid the cheque into the |bank| on Monday.",
        "The |bank| refused to lend him the money.",
        "His savings lay in a |bank| at four per cent.",
    )
    money = uses(
        "The |bank| raised its interest rate on loans.", "I have an account at the |bank|."
    )
    river = uses("Reeds grew on the muddy |bank| of the river.", "We swam to the far |bank|.")
    others = uses(
        "The |lender| wanted his money.",
        "He took out a |loan| to buy it.",
        "They rowed to the |shore| of the lake.",
        "A |stream| ran through the meadow.",
    )
    examples, money, river, others = map(encoder.encode, (examples, money, river, others))
    matcher = fit_matcher(examples, others)
    assert matcher.counts(others).tolist() == [True, True, False, False]
    direction = fit_matcher(examples, others, np.vstack([money, river])).pinned.direction
    assert (money @ direction).min() > (river @ direction).max()


def test_a_model_with_markers_reads_the_marked_sentence_to_its_last_layer(tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMALL)
    tokenizer.add_tokens(["<t>", "</t>"], special_tokens=True)
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(tokenizer), hidden_size=24, num_hidden_layers=4, intermediate_size=32
    )
    model = transformers.BertModel(config).eval()
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    vector = Encoder(str(tmp_path), "cpu", float32=True).encode(uses("the quick |fox| jumps"))[0]
    expected = states(model, tokenizer, ["the", "quick", "<t>", "fox", "</t>", "jumps"], -1)
    np.testing.assert_allclose(vector, expected.mean(0), atol=1e-5)


@pytest.mark.parametrize(
    ("match", "cause"), [("", "no character"), ("\u200b", "no character"), ("a " * 200, "too long")]
)
def test_an_unreadable_match_is_refused(encoder, match, cause):
    with pytest.raises(WordtideError, match=cause):
        encoder.encode(uses(f"before |{match}| after"))


def test_loading_is_silent(capfd):
    Encoder(SMALL)
    assert capfd.readouterr() == ("", "")


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(WordtideError, match=r"(?s)cannot be loaded.*--encoder"):
        Encoder(str(tmp_path))


def test_a_models_own_code_is_never_run(tmp_path):
    config = '{"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}'
    (tmp_path / "config.json").write_text(config)
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(WordtideError, match="custom code"):
        Encoder(str(tmp_path))
    assert not (tmp_path / "ran").exists()


def test_missing_weights_are_refused(tmp_path, whole):
    tokenizer, model = whole
    weights = {key: w for key, w in model.state_dict().items() if "layer.0" not in key}
    model.save_pretrained(tmp_path, state_dict=weights)
    tokenizer.save_pretrained(tmp_path)
    with pytest.raises(WordtideError, match="weights are missing"):
        Encoder(str(tmp_path))


def test_an_absent_device_is_refused():
    with pytest.raises(WordtideError, match=r'(?s)no device "cuda:99".*cpu'):
        Encoder(SMALL, "cuda:99")


def test_without_the_extra_the_error_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(WordtideError, match=r"pip install.*contextual"):
        Encoder()


def test_importing_does_not_load_torch():
    code = "import sys, wordtide.embed.encoder.use_vectors; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
