"""Terms against plain regular expressions, and phrases and spellings in the vocabulary."""

import re

import numpy as np
import pytest
from corpora import MOVER, QUICK, WORDS, planted
from hypothesis import given, settings
from hypothesis import strategies as st

import wordtide
from wordtide.corpus.search import index

SPELT = ["a", "ab", "abb", "b", "ba", "bab", "c"]
RESPELT = {"coin": "favour", "troop": "armour", "psalm": "saviour", "door": "parlour"}


@pytest.fixture(scope="module")
def jumble(tmp_path_factory):
    rng, study = np.random.default_rng(0), wordtide.Study.create(tmp_path_factory.mktemp("terms"))
    texts, gaps = {}, [" "] * 8 + [", ", ". ", "\n", "-", " 12 ", "-52 ", " 125 "]
    for part in range(2):  # two shards
        for n in range(8):
            pairs = zip(rng.choice([*SPELT, "Ab", "B"], 150), rng.choice(gaps, 150), strict=True)
            texts[f"{part}-{n}"] = "".join(word + gap for word, gap in pairs)
        study.add([{"id": id_, "text": x} for id_, x in texts.items() if id_[0] == str(part)])
    return study, texts


slots = st.sampled_from([*SPELT, "a*", "*b", "b*b", "*a*"])
phrases = st.lists(slots, min_size=1, max_size=3) | st.tuples(slots, st.just("*"), slots).map(list)


def found(study, query):
    try:
        return set(study.passages(query, order="date").select("id", "offset", "match").rows())
    except wordtide.NotFoundError:
        return set()


def expected(texts, pattern):
    return {
        (id_, use.start(), " ".join(use[0].split()))
        for id_, text in texts.items()
        for use in re.finditer(pattern, text, re.IGNORECASE)
    }


def word(slot):
    return r"\b" + slot.replace("*", "[a-z]+" if slot == "*" else "[a-z]*") + r"\b"


@settings(max_examples=40)
@given(st.lists(phrases, min_size=1, max_size=3))
def test_words_phrases_wildcards_and_families(jumble, family):
    study, texts = jumble
    longest_first = sorted(family, key=len, reverse=True)
    pattern = "|".join("[^a-z]+".join(map(word, phrase)) for phrase in longest_first)
    assert found(study, "|".join(map(" ".join, family))) == expected(texts, pattern)


@pytest.mark.parametrize(("most_indexed", "most_compared"), [(135, 8), (0, 1)])
def test_words_too_common_for_the_index_are_found(jumble, monkeypatch, most_indexed, most_compared):
    study, texts = wordtide.Study.open(jumble[0].path), jumble[1]
    monkeypatch.setattr(index, "MOST_INDEXED_USES", most_indexed)
    monkeypatch.setattr(index, "_MOST_COMPARED", most_compared)
    for phrase in (["b"], ["*a*"], ["ab", "*b"]):
        pattern = "[^a-z]+".join(map(word, phrase))
        assert found(study, " ".join(phrase)) == expected(texts, pattern)


@settings(max_examples=40)
@given(slots, slots, st.sampled_from(["{}-{}", "{} 12 {}", "{}-52", "12 {}", "{}, {}"]))
def test_numbers_and_punctuation_are_searched_as_typed(jumble, first, second, shape):
    study, texts = jumble
    spaced = shape.replace(" ", r"\s*").replace("12", r"\b12\b").replace("52", r"52\b")
    pattern = spaced.format(word(first), word(second))
    assert found(study, shape.format(first, second)) == expected(texts, pattern)


def test_a_hyphen_may_end_a_line_but_a_solid_word_is_another(study_of):
    study = study_of(["To-day, to–day, to-\nday, today and to day."])
    assert study.passages("to-day")["match"].to_list() == ["To-day", "to–day", "to- day"]


def test_what_a_term_matched_and_missed_is_said(study_of, said):
    study = study_of(["The sovereign and the sovereigns lost sovereignty. A sovereign state."])
    counts = [("sovereign", 2), ("sovereigns", 1), ("sovereignty", 1)]
    assert study.words("Sovereign*|queen").rows() == counts
    assert "matches 3 words: sovereign (2), sovereigns (1), sovereignty (1)" in said.text
    assert '"queen" does not occur' in said.text
    assert study.words("the *").rows() == [("the sovereign", 1), ("the sovereigns", 1)]


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("1812", "beside a word"),
        ("*", "holds no word"),
        ("war|", "a part that holds no word"),
        ("war of 1813", 'Try it as "war of"'),
        ("of war", "Its words do"),
        ("war " * 3000, "at most 12 words"),
        ("|".join(["war"] * 101), "at most 100"),
    ],
    ids=lambda text: text[:12],
)
def test_a_query_that_cannot_be_searched_is_refused(study_of, query, reason):
    with pytest.raises(wordtide.WordtideError, match=reason):
        study_of(["The war of 1812."]).passages(query)


def test_a_study_with_its_own_tokens_keeps_those_that_look_like_terms(study_of):
    study = study_of(["f*ck a|b fuck a"], tokenized=True)
    assert [len(study.passages(query)) for query in ("f*ck", "a|b", "f*k")] == [1, 1, 2]


@pytest.fixture(scope="module")
def joined(tmp_path_factory):
    """The iron horse moves as MOVER does. Some words lose their u, and one changes alone."""
    rows = planted()
    for row in rows:
        text = re.sub(f"(?i){MOVER}", "iron horse", row["text"]) + " The iron gate."
        # A topic's dozen words are all alike, so each of these gets company of its own.
        for old, new in (RESPELT | {"prayer": "player"}).items():
            own = old[:3]
            text = re.sub(f"(?i){old}", f"{own}a {own}b {new} {own}c {own}d", text)
        later = text.replace("our", "or").replace("player", "prayer")
        row["text"] = later if row["year"] == 1900 else text
    study = wordtide.Study.create(tmp_path_factory.mktemp("joined"))
    study.add(rows, copies="all")
    study.slice(every=100)
    study.train(**QUICK)
    return study, " ".join(row["text"] for row in rows).lower()


def test_a_term_has_neighbours_with_no_training(joined):
    study, _ = joined
    study.train(**QUICK)
    near = study.neighbors("iron horse", k=3)
    assert set(near.filter(slice="1800")["neighbor"]) <= set(WORDS["farm"])
    assert set(near.filter(slice="1900")["neighbor"]) <= {*WORDS["sea"], "harbor"}
    assert set(study.neighbors("sail|ship", k=3)["neighbor"]) <= {
        *WORDS["sea"],
        "harbor",
        "iron",
        "horse",
    } - {"sail", "ship"}
    for method in ("jaccard", "cosine"):
        table = study.drift(method=method, words=["iron horse", "cash|loan"], k=5)
        assert table["word"].to_list() == ["iron horse", "cash|loan"]
        assert table["score"][0] > 0.5


@pytest.mark.parametrize("phrases", ["auto", ["Iron  horse", "iron horse shoe", "iron"]])
def test_phrases_become_entries(joined, phrases):
    study, text = joined
    study.train(**QUICK, phrases=phrases)
    counts = dict(study.words().rows())
    assert counts["iron horse"] == text.count("iron horse")
    assert "horse" not in counts
    assert len(study.passages("horse")) == text.count("horse")
    assert study.drift()["word"][0] == "iron horse"
    assert "iron horse" in study.neighbors("ship", slice=1900, k=14)["neighbor"]
    near = study.neighbors("iron horse", k=3)
    assert set(near.filter(slice="1800")["neighbor"]) <= set(WORDS["farm"])
    assert set(near.filter(slice="1900")["neighbor"]) <= {*WORDS["sea"], "harbor"}


@pytest.mark.parametrize("auto", [True, False])
def test_spellings_are_merged_and_passages_show_the_original(joined, tmp_path, auto):
    study, text = joined
    (tmp_path / "v.csv").write_text("Variant;Word\nArmor;armour\nkeel;hulk\nhulk;hull\n")
    study.train(**QUICK, spelling="auto" if auto else tmp_path / "v.csv")
    counts = dict(study.words().rows())
    (kept,) = counts.keys() & {"armor", "armour"}
    assert counts[kept] == len(re.findall("armou?r", text))
    assert set(study.passages("armor")["match"].str.to_lowercase()) == {"armor", "armour"}
    assert study.drift(words="armor")["score"][0] < 0.05
    assert {"player", "prayer"} <= counts.keys()
    assert counts.get("hull") == (None if auto else text.count("keel"))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("shew,show\n", '"variant" and "word"'),
        ("variant,word\na,b\na,c\n", "both"),
        ("variant,word\na,b\nb,a\n", "back to itself"),
        ("variant,word\nto day,today\n", "one word each"),
    ],
)
def test_a_faulty_table_of_spellings_is_explained(joined, tmp_path, table, message):
    (tmp_path / "v.csv").write_text(table + "x,y\n")
    with pytest.raises(wordtide.WordtideError, match=message):
        joined[0].train(**QUICK, spelling=tmp_path / "v.csv")


@pytest.mark.parametrize(
    ("typed", "meant"), [("cœur", "coeur"), ("ete", "été"), ("strasse", "straße"), ("lodz", "łódź")]
)
def test_a_word_typed_with_other_accents_or_ligatures_is_offered(study_of, typed, meant):
    study = study_of(["Le chœur, le coeur, cet été, die Straße, Łódź."])
    with pytest.raises(wordtide.NotFoundError, match=f'Did you mean "{meant}"\\?'):
        study.words(typed)


def test_a_count_says_which_way_of_writing_it_leaves_out(study_of, said):
    study = study_of(["Mon cœur, mon coeur, ton coeur. Ou où, schön schon, ещё еще."])
    for query in ("cœur|coeur", "ou|où", "ton"):
        study.words(query)
    assert "also have" not in said.text
    assert study.words("mon cœur")["count"].to_list() == [1]
    assert '"mon coeur" (1 use), which is not counted as "mon cœur"' in said.text
    study.words("еще")
    assert '"ещё" (1 use)' in said.text
