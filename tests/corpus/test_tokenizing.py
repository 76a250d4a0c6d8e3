"""Tokens, and the passages that lead back from them to the text."""

import unicodedata
from collections import Counter
from unittest import mock

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordtide
from wordtide.corpus.tokenizing.tokenizer import Tokenizer

PIECES = ["Ship", "l'âme", "don’t", "re-\nturn", "राजा", "ﬁn", "3rd", "1851", "ΟΔΟΣ", "e\u0301"]
PIECES += ["dell'", "n't", "l·l", "⸗\n", "=\n", "und"]
PIECES += ["U.", "S", "a.m", ".", "[", "]", "[T]", "gov[ern", "⟨", "sic", "_", "é", "Ph.D"]
PIECES += ['"', "צה", "ל", "״", "ἀλλ", "᾽", "ʼ", "θεὸς"]
PIECES += ["社会", "主义", "。", "こう", "ภาษา", "น้ำ", "\u200b", "/w"]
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
        ("The U.S., U.S.S.R and F.B.I.'s 9 a.m. Ph.D", "the u.s. u.s.s.r. and f.b.i.'s a.m. ph.d."),
        ("J.R.Müller, J.Smith, l'O.N.U., т.е. x.org", "j.r. müller j smith l' o.n.u. т.е. x org"),
        ("[T]he gov[ernmen]t wh[ich] GOV[ERN]OR λό⟨γ⟩ος", "the government which governor λόγος"),
        ("teh[sic] note[1] note[A] [the] [Exit]Enter", "teh sic note note a the exit enter"),
        ("gov[ernment of the peo]ple [Pg xii]town", "government of the people pg xii town"),
        ('צה"ל צה״ל מנכ”לית ו"שלום" ג׳ורג', 'צה"ל צה"ל מנכ"לית ו שלום ג\'ורג'),
        ("ἀλλ’ἐγὼ δ᾽ δ\u0313 παρʼ ‘λόγον’ ‘θεὸς’", "ἀλλ' ἐγώ δ' δ' παρ' λόγον θεός"),
        ("ἄνθρωπός τις, voilà", "ἄνθρωπος τις voilà"),
        ("我们研究历史，2020年的GDP增长。", "我们 研究 历史 年 的 gdp 增长"),
        ("学校でコーヒーとﾃｽﾄ", "学校 で コーヒー と テスト"),
        ("ฉันดื่มน้ำ ພາສາລາວ", "ฉัน ดื่ม น้ำ ພາສາ ລາວ"),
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


ANY_TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0"))
TOKENIZERS = st.builds(Tokenizer, tokenized=st.booleans(), rules=st.sampled_from([1, 2, 3, 3, 3]))


@settings(max_examples=40)
@given(TOKENIZERS, st.lists(TEXTS | ANY_TEXT, min_size=1, max_size=8))
def test_documents_and_queries_are_tokenised_alike(tokenizer, texts):
    tokens = tokenizer.encode(pl.Series(texts))
    words = [word for text in texts for word in tokenizer.words(text)]
    assert tokens.words.gather(tokens.ids).to_list() == words
    whole = "".join(texts)
    written = [whole[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]
    assert written == [part for parts in tokenizer.split(pl.Series(texts)) for part in parts[1::2]]


def test_words_that_differ_in_any_one_letter_stay_apart():
    words = [f"{'a' * i}b{'a' * (n - i)}" for n in range(40) for i in range(n + 1)] * 2
    tokens = Tokenizer().encode(pl.Series([" ".join(words)]))
    assert tokens.words.gather(tokens.ids).to_list() == words


@settings(max_examples=30)
@given(TOKENIZERS, TEXTS, st.integers(1, 12))
def test_no_way_of_cutting_blocks_changes_the_tokens(tokenizer, text, length):
    with mock.patch("wordtide.corpus.tokenizing.tokenizer._BLOCK_LENGTH", length):
        blocks = tokenizer.blocks(text)
    assert "".join(blocks) == text
    whole, cut = tokenizer.encode(pl.Series([text])), tokenizer.encode(pl.Series(blocks))
    for part in ("words", "ids", "starts", "ends"):
        assert list(getattr(cut, part)) == list(getattr(whole, part))


@settings(max_examples=40)
@given(TEXTS)
def test_the_unicode_form_does_not_change_the_words(text):
    words = [Tokenizer().words(unicodedata.normalize(form, text)) for form in ("NFC", "NFD")]
    assert words[0] == words[1]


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


def test_text_that_the_user_has_split_keeps_its_words_and_loses_its_punctuation(study_of):
    text = "我们的 研究 ， c++ “ bank_nn ” 。/w ._PUN ... 1851"
    words = study_of([text], tokenized=True).words()["word"]
    assert set(words) == {"我们的", "研究", "c++", "bank_nn", "1851"}
