"""Queries in many scripts: words that stay whole, other ways of writing them, and no spaces."""

import random
import unicodedata

import polars as pl
import pytest

import wordtide
from wordtide.corpus.tokenizing.tokenizer import Tokenizer

TEXTS = {
    "brackets": "Our gov[ernmen]t fell. [T]he gover[n]ment rose, and a government sat.",
    "abbrev": "The U.S. told us of the U.S.S.R., the F.B.I., the U. S. and the USSR. I left.",
    "hebrew": 'דובר צה"ל אמר כי צה״ל חזר אל ארה"ב. שָׁלוֹם שלום',
    "greek": "ἀλλ’ ἄγε, ἀλλʼ ἄγε, ἀλλ᾽ ἄγε, ἀλλ᾿ ἄγε, ἀλλ' ἄγε.",
    "accents": "Le café chaud, le cafe chaud. θεὸς ἦν, θεὸς ἔσται ὁ θεός. мой мои कुल कल",
    "arabic": "قرأت كتاب ثم كتـــاب ثم كِتَاب. أحمد احمد",
    "persian": "این کتاب و آن كتاب. کتاب‌ها کتابها",
}


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    study = wordtide.Study.create(tmp_path_factory.mktemp("scripts") / "a.study")
    study.add([{"id": name, "text": text} for name, text in TEXTS.items()])
    return study


@pytest.mark.parametrize(
    ("query", "matches", "family"),
    [
        ("government", ["gov[ernmen]t", "gover[n]ment", "government"], None),
        ("the government", ["[T]he gover[n]ment"], None),
        ("U.S.", ["U.S."], "u.s.|u. s."),
        ("U.S.S.R", ["U.S.S.R."], "u.s.s.r.|ussr"),
        ("USSR", ["USSR"], "ussr|u.s.s.r."),
        ("us", ["us"], None),
        ("I", ["I"], None),
        ('צה"ל', ['צה"ל', "צה״ל"], None),
        ("צה״ל", ['צה"ל', "צה״ל"], None),
        ("שלום", ["שלום"], "שלום|שָׁלוֹם"),
        ("ἀλλ’", ["ἀλλ’", "ἀλλʼ", "ἀλλ᾽", "ἀλλ᾿", "ἀλλ'"], None),
        ("θεός", ["θεὸς", "θεὸς", "θεός"], None),
        ("café", ["café"], "café|cafe"),
        ("cafe chaud", ["cafe chaud"], "cafe chaud|café chaud"),
        ("мой", ["мой"], None),
        ("कल", ["कल"], None),
        ("كتاب", ["كتاب", "كتـــاب", "كتاب"], "كتاب|كِتَاب|کتاب"),
        ("احمد", ["احمد"], "احمد|أحمد"),
        ("کتاب", ["کتاب"], "کتاب|كتاب|كِتَاب"),
        ("کتابها", ["کتابها"], "کتابها|کتاب‌ها"),
    ],
)
def test_a_word_is_found_whole_and_its_other_forms_are_offered(
    scripts, said, query, matches, family
):
    assert sorted(scripts.passages(query)["match"]) == sorted(matches)
    if family:
        assert f"ask for {unicodedata.normalize('NFC', family)}" in said.text
        assert len(scripts.passages(family)) > len(matches)
    else:
        assert "also have" not in said.text


def test_a_phrase_that_is_only_written_another_way_is_offered(scripts):
    with pytest.raises(wordtide.NotFoundError, match='Did you mean "θεός ἦν"'):
        scripts.passages("θεος ην")


CLAUSES = ["社会主义经济建设", "经济学家研究社会", "人人都说哈哈哈", "中华人民共和国"]
CLAUSES += ["東京都に住んでいる", "京都の学校へ行った", "ประเทศไทย", "มหาวิทยาลัย"]
CLAUSES += ["，", "。", "、", "\n\n"]


def test_characters_are_found_as_often_as_they_are_written(study_of):
    rng = random.Random(0)
    texts = ["".join(rng.choices(CLAUSES, k=k)) + "。" for k in (900, 3, 40)]
    study = study_of(texts)
    for query in ["经济", "会主", "人", "哈哈", "京都", "设经济学", "国，", "。社会", "ไทยมหา"]:
        found = study.passages(query, width=10)
        assert len(found) == sum(text.count(query) for text in texts) > 0
        assert set(found["match"]) == {query}
        assert found["left"].str.len_chars().max() == found["right"].str.len_chars().max() == 10
        stored = {id_: study.text(id_) for id_ in set(found["id"])}
        for id_, offset in found.select("id", "offset").iter_rows():
            assert stored[id_].startswith(query, offset)


def test_a_match_may_cross_a_line_or_a_block_but_no_sentence_or_document(study_of):
    long = "建设" * 999 + "社会\n主义。"
    study = study_of([long, "社会。主义，社会\n\n主义，社会", "主义，社会 主义"])
    assert study.passages("社会主义")["match"].to_list() == ["社会 主义"] * 2


def test_characters_are_found_in_any_of_unicodes_forms_and_not_within_others(study_of):
    text = "テスト、ﾃｽﾄ。かき、か\u3099き、がき。2021年、１年。⼈民、人民。ที่ ที"
    study = study_of([text])
    expected = {"テスト": 2, "かき": 1, "がき": 2, "か": 1, "1年": 1, "人民": 2, "ที": 1}
    assert {query: len(study.passages(query)) for query in expected} == expected


def test_quotation_marks_ask_for_whole_words_and_a_wildcard_for_words_as_divided(study_of, said):
    study = study_of(["手を洗う。相手に手紙を書く。"])
    assert len(study.passages("手")) == 3
    assert "3 times, 2 of them within longer words" in said.text
    assert study.passages('"手"')["offset"].to_list() == [0]
    assert set(study.words("手*")["word"]) == {"手", "手紙"}
    assert study.passages("* を")["match"].to_list() == ["手を", "手紙を"]


def test_the_users_own_words_are_never_cut_into(study_of):
    study = study_of(["社会主义 ， 社会 主义 。 反社会 主义 社会 ， 主义"], tokenized=True)
    assert study.passages("社会主义")["match"].to_list() == ["社会主义", "社会 主义"]
    assert len(study.passages("社会")) == 2


def test_a_study_of_earlier_rules_keeps_them_for_queries_and_later_texts(tmp_path, monkeypatch):
    study = wordtide.Study.create(tmp_path / "a.study")
    with monkeypatch.context() as patched:
        patched.setattr(Tokenizer, "chosen", lambda *_: Tokenizer(rules=2))
        study.add([{"text": "The U.S. and the gov[ernmen]t"}])
    study.add([{"text": "The U.S.S.R. ate at すきやばし次郎 near the station, and left."}])
    assert {"u", "s", "ernmen", "すきやばし次郎"} <= set(study.words()["word"])
    assert len(study.passages("U.S.")) == 2
    assert study.problems()["kind"].to_list() == ["unsplit"]
    with pytest.raises(wordtide.WordtideError, match="--new-rules"):
        study.add([{"text": "我们的研究讨论词义的历史变化"}])


def test_a_label_and_a_cleaning_rule_find_characters_inside_a_word(study_of):
    study = study_of(["手を洗う。相手に会う。（注：手紙は略す）手紙を書く。"])
    study.clean(drop=["（.*?）"])
    assert study.passages("手")["offset"].to_list() == [0, 6, 20]
    sheet = study.label("手", sample=3).with_columns(sense=pl.lit("hand"))
    study.label("手", sheet)
    stored = wordtide.Study.open(study.path).label("手").sort("offset")
    assert stored.select("offset", "sense").rows() == [(0, "hand"), (6, "hand"), (20, "hand")]


def test_numerals_and_lone_kana_are_flagged(study_of):
    rng = random.Random(0)
    words = ["学校", "先生", "電車", "十六", "が", "、", "音楽", "、"]
    texts = [{"text": "".join(rng.choices(words, k=300)), "year": 1900 + i} for i in range(12)]
    study = study_of(texts, copies="all")
    study.slice(every=6)
    study.train(dim=24, epochs=1)
    flags = dict(study.drift(words=["十六", "が", "学校"]).select("word", "flag").rows())
    assert flags == {"十六": "number", "が": "fragment", "学校": None}


def test_characters_are_found_within_one_word_and_across_text_set_aside(study_of):
    study = study_of(["全国の猫。", "吾輩《わがはい》は猫である。社会。［注］主義"])
    assert study.passages("全|国|全国の")["match"].to_list() == ["全国の"]
    assert study.passages("全|国")["match"].to_list() == ["全", "国"]
    study.clean(drop=["《.*?》", "［.*?］"])
    assert study.passages("吾輩は|猫")["match"].to_list() == ["猫", "吾輩《わがはい》は", "猫"]
    for absent in ("わがはい", "社会主義"):
        with pytest.raises(wordtide.NotFoundError):
            study.passages(absent)


def test_a_wildcard_that_no_lemma_fits_is_offered_as_a_form(study_of):
    study = study_of(["The mice went home."], lemmatize="en")
    with pytest.raises(wordtide.NotFoundError, match=r'ask for "form:mic\*"'):
        study.passages("mic*")


def test_a_post_loses_its_links_and_no_text_beside_them(study_of):
    text = "@ivo_1今日はhttps://t.co/Ab1見てください a.b@example.org連絡先"
    study = study_of([{"id": "a", "text": text, "created_at": "2020-01-05"}])
    assert study.text("a") == "今日は見てください 連絡先"
