"""Tokens, and the passages that lead back from them to the text."""

import unicodedata
from collections import Counter

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordtide
from wordtide.corpus.tokenizing.tokenizer import Tokenizer, blocks

PIECES = ["Ship", "l'âme", "don’t", "re-\nturn", "राजा", "ﬁn", "3rd", "1851", "ΟΔΟΣ", "e\u0301"]
PIECES += ["dell'", "n't", "l·l", "⸗\n", "=\n", "und"]
TEXTS = st.lists(st.sampled_from([*PIECES, " ", " ", "\n", "-", ". ", "'", "“"])).map("".join)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don’t—won't, 'tis 1851 or 3rd", "don't won't tis or 3rd"),
        ("re-\nturn the well-known ﬁsh soft\xadly", "return the well known fish softly"),
        ("L'amour qu'il a aujourd'hui", "l' amour qu' il a aujourd'hui"),
        ("Die Größe über Ma\u0308nner", "die größe über männer"),
        ("हिन्दी भाषा की किताबें। राजा", "हिन्दी भाषा की किताबें राजा"),
        ("L'acqua dell’acqua, un'anatra com'è", "l' acqua dell' acqua un' anatra com' è"),
        ("All's well, Nell'll say 'for all'", "all's well nell'll say for all"),
        ("She did n't; il n'tient, n'a", "she did n't il n' tient n' a"),
        ("Una COL·LECCIÓ paraŀlela; SENATVS·LEX", "una col·lecció paral·lela senatvs lex"),
        ("Regie⸗\nrung Regie=\nrung Maͤnner", "regierung regierung männer"),
        ("Ein-\nund Aus⸗\noder Rück-\nundank, Ohi-\no", "ein und aus oder rückundank ohio"),
        ("Война и МИР, İstanbul ſea", "война и мир istanbul sea"),
    ],
)
def test_words_are_whole_in_any_script(study_of, text, words):
    assert dict(study_of([text]).words().rows()) == Counter(words.split())


def test_a_turkish_study_keeps_its_two_letters_i(tmp_path):
    study = wordtide.Study.create(tmp_path / "a.study")
    study.add([{"text": "Işık geldi. IŞIK İyi."}], language="Turkish")
    study.add([{"text": "Bu IŞIK iyi."}])
    assert dict(study.words().rows()) == {"ışık": 3, "iyi": 2, "geldi": 1, "bu": 1}
    assert len(study.passages("IŞIK")) == 3


@given(st.lists(TEXTS | st.text(), min_size=1, max_size=4))
def test_documents_and_queries_are_tokenised_alike(texts):
    tokens = Tokenizer().encode(pl.Series(texts))
    expected = [Tokenizer().words(text) for text in texts]
    assert tokens.words.gather(tokens.ids).to_list() == [w for words in expected for w in words]
    whole = "".join(texts)
    written = [whole[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]
    assert written == [
        part for parts in Tokenizer().split(pl.Series(texts)) for part in parts[1::2]
    ]


@given(TEXTS)
def test_neither_blocks_nor_unicode_form_change_the_words(text):
    text *= 4000 // (len(text) + 1)
    words = Tokenizer().words(text)
    assert "".join(blocks(text)) == text
    assert [word for block in blocks(text) for word in Tokenizer().words(block)] == words
    assert Tokenizer().words(unicodedata.normalize("NFC", text)) == words


def test_a_passage_quotes_the_original_and_knows_its_place(study_of):
    text = "Ein Schiff. " + "राजा की Größe, " * 900 + "“The SHIP’s\n  sails!” said he."
    study = study_of(["Before.", text, "After."])
    row = study.passages("ship's sails", width=14).row(0, named=True)
    assert (row["left"], row["match"], row["right"]) == (
        "Größe, “The ",
        "SHIP’s sails",
        "!” said he.",
    )
    assert study.text(row["id"])[row["offset"] :].startswith("SHIP’s")
    every = study.passages("राजा")
    assert every["offset"].to_list() == [12 + 15 * i for i in range(900)]


def test_no_phrase_runs_across_two_documents(study_of):
    assert study_of(["a civil", "war of a civil war"]).passages("civil war")["id"].to_list() == [
        "2"
    ]


def test_lemmas_are_counted_and_the_original_is_shown(study_of):
    study = study_of(["Die Häuser und das Haus."], lemmatize="de")
    assert dict(study.words().rows())["haus"] == 2
    for query in ("Häusern", "Haus", "haus"):  # on its own, "haus" would be the verb "hausen"
        assert study.passages(query)["match"].to_list() == ["Häuser", "Haus"]


def test_text_without_spaces_is_refused_until_it_is_split(study_of):
    with pytest.raises(wordtide.WordtideError, match="--tokenized"):
        study_of(["我们的研究讨论词义的历史变化"])
    study = study_of(["我们 的 研究 c++ bank_nn"], tokenized=True)
    assert set(study.words()["word"]) == {"我们", "的", "研究", "c++", "bank_nn"}
