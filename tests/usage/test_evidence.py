"""Collocates against plain counts; associations, spread and groups against planted truth."""

import re
from collections import Counter
from math import log2

import numpy as np
import polars as pl
import pytest
from corpora import MOVER, QUICK, WORDS, planted

import wordtide
from wordtide.usage import spread_leaders

SEA, FARM = WORDS["sea"][:3], WORDS["farm"][:3]


def counted_plainly(texts, phrase, reach, side):
    """collocate -> count, logDice, frequency and documents."""
    near, held, all_words, uses = Counter(), Counter(), Counter(), 0
    for words in (re.findall("[a-z]+", text.lower()) for text in texts):
        all_words.update(words)
        own = []
        for i in range(len(words)):
            if words[i : (end := i + len(phrase))] == phrase:
                uses += 1
                own += words[max(0, i - reach) : i] * (side != "right")
                own += words[end : end + reach] * (side != "left")
        near.update(own)
        held.update(set(own))
    return {
        word: (n, 14 + log2(2 * n / (uses + all_words[word])), all_words[word], held[word])
        for word, n in near.items()
    }


@pytest.fixture(scope="module")
def short(tmp_path_factory):
    """Documents so short that most windows reach an end."""
    rng, words = np.random.default_rng(0), ["a", "b", "c", "d", "e", "f", "g"]
    rows = [
        {
            "year": year,
            "kind": "xy"[n % 2],
            "text": " ".join(rng.choice(words[year % 3 :], 1 + n % 9)),
        }
        for year in (1800, 1900)
        for n in range(120)
    ]
    study = wordtide.Study.create(tmp_path_factory.mktemp("short"))
    study.add(rows)
    study.slice(every=100)
    return study, pl.DataFrame(rows)


@pytest.mark.parametrize(
    ("query", "window", "side", "kinds"),
    [("c", 5, "both", "xy"), ("c", 1, "left", "x"), ("c d", 3, "right", "xy")],
)
def test_collocates_equal_plain_counts(short, query, window, side, kinds):
    study, rows = short
    asked = {"window": window, "side": side}
    table = study.collocates(query, min_count=1, where={"kind": list(kinds)}, **asked)
    for year in (1800, 1900):
        texts = rows.filter(pl.col("kind").is_in(list(kinds)), year=year)["text"]
        expected = counted_plainly(texts, query.split(), window, side)
        own = table.filter(slice=str(year))
        found = own.select("collocate", "count", "logdice", "frequency", "documents").rows()
        assert {word: pytest.approx(tuple(rest)) for word, *rest in found} == expected
        assert own["logdice"].is_sorted(descending=True)
    for near in ("e", "e|zzz"):  # a word, and a term
        shown = study.passages(query, collocate=near, where={"kind": list(kinds)}, **asked)
        assert shown["id"].n_unique() == table.filter(collocate="e")["documents"].sum()


def test_collocates_that_differ_most(short, said):
    study, rows = short
    before, after = (
        counted_plainly(rows.filter(year=y)["text"], ["c"], 5, "both") for y in (1800, 1900)
    )
    table = study.collocates("c", 1800, 1900, top=1)
    assert table["collocate"][-1] == "a"  # which the later slice lacks
    assert table.select("count", "logdice", "frequency").row(-1) == (0, None, 0)
    tokens = [" ".join(rows.filter(year=y)["text"]).split() for y in (1800, 1900)]
    rates = [side.count("c") / len(side) for side in tokens]
    for word, change in table.select("collocate", "change").rows():
        dice = []
        for side, words, rate in zip((before, after), tokens, rates, strict=True):
            count, scale = side.get(word, [0])[0], max(rates) / rate
            dice.append(2 * scale * count / (scale * words.count("c") + words.count(word)))
        assert change == pytest.approx(dice[1] - dice[0])
    assert table["change"][0] > 0
    assert "This is no test" in said.text


def test_a_term_that_only_grew_commoner_keeps_its_collocates(study_of, said):
    def text(uses, second):
        said = "my land " * uses + f"{second} land " * uses
        return said + "my hat " * (200 - uses) + "old hat " * (200 - uses)

    study = study_of(
        {"year": year, "text": text(uses, second)}
        for year, uses, second in [(1800, 10, "old"), (1900, 100, "new")]
    )
    study.slice(every=100)
    table = study.collocates("land", 1800, window=1, side="left")
    assert table.select("collocate", "count").rows() == [
        ("new", 0),
        ("new", 100),
        ("old", 10),
        ("old", 0),
    ]
    assert '"land" has 20 uses in 1800, so a collocate may be missing' in said.text


@pytest.mark.parametrize("pair", [(), (1800, 1900)])
def test_collocates_by_group_are_those_of_each_group_alone(short, pair, command):
    study, _ = short
    table = study.collocates("c", *pair, by="kind")
    for kind in "xy":
        alone = study.collocates("c", *pair, where={"kind": kind})
        assert table.filter(kind=kind).drop("kind").equals(alone)
    line = f"collocates {study.path.as_posix()} c --by kind --top 1 {'--from 1800' * bool(pair)}"
    shown = [row.split() for row in command(line).out.splitlines()[2:]]
    first = table.filter(kind="y")["collocate"][0]
    assert first in next(row for row in shown if row[0] == "y")


def test_a_group_of_one_slice_has_no_collocates_that_changed(study_of, said):
    study = study_of(
        {"year": year, "kind": kind, "text": f"{word} tea " * 60}
        for year, kind, word in [(1800, "x", "hot"), (1900, "x", "iced"), (1900, "y", "cold")]
    )
    study.slice(every=100)
    assert set(study.collocates("tea", 1800, by="kind")["kind"]) == {"x"}
    assert "y: There is enough text only in 1900" in said.text


def test_collocates_need_no_dates_and_no_model(study_of):
    table = study_of(["Strong tea, strong tea and strong tea."]).collocates(
        "tea", window=1, side="left"
    )
    assert table.select("slice", "collocate", "count", "logdice").rows() == [
        ("all", "strong", 3, 14)
    ]


def test_balanced_collocates_lose_what_only_the_mix_of_genres_changed(study_of):
    texts = {"sermon": "holy grace " * 30, "manual": "easy grace " * 30}
    mixes = {1800: {"sermon": 12, "manual": 4}, 1900: {"sermon": 4, "manual": 12}}
    study = study_of(
        {
            "year": year,
            "genre": genre,
            "author": f"{year} {genre} {n}",
            "text": texts[genre] + "x" * (n + 1),
        }
        for year, mix in mixes.items()
        for genre, size in mix.items()
        for n in range(size)
    )
    study.slice(every=100)
    plain, even = (
        study.collocates("grace", 1800, window=1, side="left", balance=by).filter(collocate="easy")
        for by in (None, "genre")
    )
    assert plain["change"][0] == pytest.approx(2 * 12 / (16 + 12) - 2 * 4 / (16 + 4))
    assert even["change"].abs().sum() < 1e-3


def test_a_planted_association_is_found_and_leads_to_its_passages(trained):
    table = trained.associate(MOVER, "cash", toward=SEA, against=FARM)
    moved, steady = table.partition_by("word")
    assert moved["high"][0] < 0 and moved["high"][1] < 0 < moved["low"][2]
    assert steady["score"].abs().max() < moved["score"].abs().min() / 3
    assert trained.associate(MOVER, toward=SEA, by="kind")["kind"].to_list() == [*"aaabbb"]
    assert set(trained.passages(MOVER, toward=SEA, top=8)["slice"]) == {"1900"}
    with pytest.raises(wordtide.WordtideError, match="poles are the same"):
        trained.associate(MOVER, toward="ship", against="ship")


def test_passages_take_both_poles_of_an_association(trained):
    forth = trained.passages(
        MOVER, slice=1800, where="author=author 1800-0", toward=SEA, against=FARM
    )
    back = trained.passages(
        MOVER, slice=1800, where="author=author 1800-0", toward=FARM, against=SEA
    )
    assert len(forth) > 5
    assert forth["offset"].to_list() == back["offset"].reverse().to_list()


def test_groups_whose_intervals_have_different_units_are_named(study_of, caplog):
    rows = planted(sentences=40)
    study = study_of(row | {"author": "Anon"} if row["kind"] == "b" else row for row in rows)
    study.slice(every=100)
    study.train(**QUICK)
    chart = study.plot.associate(MOVER, toward=SEA, by="kind")
    caption = " ".join(chart.to_dict()["title"]["subtitle"])
    assert "over authors for “a”; over documents for “b”" in caption
    assert "different units" in caplog.text


@pytest.mark.parametrize("dominant", [False, True])
def test_intervals_of_an_association_cover_the_truth(study_of, dominant):
    """Each of many terms is a new draw: every author has their own chance of using it at sea."""
    rng, rows = np.random.default_rng(0), planted(years=(1800,), changes_in=None)
    terms = [f"x{a}{b}" for a in "abcdefghijklmno" for b in "abcdefghij"]
    for n, row in enumerate(rows):
        uses = 40 if dominant and n < 2 else 2
        at_sea = rng.random((len(terms), uses)) < rng.beta(3, 3, (len(terms), 1))
        around = np.where(at_sea, "ship " * 5, "barn " * 5)
        row["text"] += "".join(
            f" {x}{term} {x}" for term, own in zip(terms, around, strict=True) for x in own
        )
        row["text"] += " " + "ship " * 5 + "half " + "barn " * 5  # whose score is the truth
        row["text"] = row["text"].replace(". ", ".\n")
    study = study_of(rows)
    study.train(**QUICK | {"epochs": 1})
    table = study.associate("half", *terms, toward="ship", against="barn")
    truth = table["score"][0]
    assert 0.9 <= ((table["low"] < truth) & (truth < table["high"]))[1:].mean() <= 0.99


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    """Paper A moves "engine" to the sea in 1820, and the others in 1840. "iron horse" moves
    with it; "zeppelin" is new, first in paper C; and paper B alone moves "mill", in 1830."""
    rows, rng = [], np.random.default_rng(0)
    for n, paper in enumerate("ABCD"):
        years = range(1800, 1860, 10)
        own = planted(years, 4, sentences=80, changes_in=1820 if paper == "A" else 1840, seed=n)
        for row in own:
            text = re.sub(MOVER, lambda _: rng.choice([MOVER, "iron horse"]), row["text"].lower())
            text += " the iron gate and the horse." * 20
            if row["year"] >= (1820 if paper == "C" else 1840):
                text = text.replace("truce", "zeppelin")
            if paper == "B" and row["year"] >= 1830:
                text = text.replace("mill", "hay").replace("coin", "mill")
            rows.append(
                row
                | {
                    "id": paper + row["id"],
                    "author": paper + row["id"],
                    "paper": paper,
                    "text": text,
                }
            )
    study = wordtide.Study.create(tmp_path_factory.mktemp("papers"))
    study.add(rows)
    study.slice(every=10)
    study.train(**QUICK)
    return study


@pytest.mark.parametrize(("word", "leader"), [(MOVER, "A"), ("iron horse", "A"), ("zeppelin", "C")])
def test_the_leader_is_named_with_its_first_passages(papers, word, leader):
    table = papers.spread(word, by="paper")
    roles = {
        paper: (role, when)
        for paper, role, when in table.select("paper", "role", "adopted_in").rows()
    }
    assert roles == dict.fromkeys("ABCD", ("followed", "1840")) | {leader: ("led", "1820")}
    first = table.filter(paper=leader, slice="1820").row(0, named=True)
    assert (first["id"][:5], first["match"]) == (f"{leader}1820", word)
    assert f"{leader} (led)" in papers.plot.spread(word, by="paper").to_json()


@pytest.mark.parametrize(("groups", "texts"), [(4, 5), (20, 5)])
def test_leaders_are_named_where_there_is_one_and_not_for_habit(groups, texts):
    def named(head_start, seed):
        rng = np.random.default_rng(seed)
        time, group, _ = np.indices((6, groups, texts)).reshape(3, -1)
        later = 1 / (1 + np.exp(-2 * (time - 3 + head_start * (group == 0))))
        uses = rng.integers(2, 30, len(time))
        noise = rng.normal(0, 0.1, groups)[group] + rng.normal(0, np.sqrt(0.01 + 0.5 / uses))
        columns = {"_time": time, "year": time, "group": group.astype(str), "mass": np.sqrt(uses)}
        table = pl.DataFrame(columns | {"value": later + noise}).with_row_index("_text")
        return spread_leaders.leaders(table, seed).filter(pl.col("p") < 0.05)["group"].to_list()

    assert np.mean([named(2, seed) == ["0"] for seed in range(40)]) >= 0.8
    assert np.mean([bool(named(0, seed)) for seed in range(40)]) <= 0.1


def test_a_change_in_a_phrase_is_found_and_dated(papers):
    table = papers.drift(words=["iron horse", "iron gate", "cash|loan"], where="paper!=A")
    top = table.row(0, named=True)
    assert (top["word"], top["changed_in"]) == ("iron horse", "1840")
    assert top["q"] < 0.01
    assert top["score"] > 5 * table["score"][1]
    assert top["count_to"] == len(papers.passages("iron horse", slice=1850, where="paper!=A"))
    for column in ("context_to", "neighbors_to"):
        assert set(top[column].split(", ")) <= {*WORDS["sea"], MOVER, "iron", "horse"}


def test_a_term_that_is_one_word_in_effect_is_scored_as_that_word(explored):
    # "zeppelin" occurs once. Without it, the term would be given the word's stored sums.
    both = [MOVER, f"{MOVER}|zeppelin"]
    ranking = explored.drift(words=both)
    word, term = (ranking.filter(word=name).row(0, named=True) for name in both)
    assert term["count_from"] == word["count_from"] + 1
    assert term["score"] == pytest.approx(word["score"], abs=0.01)
    assert term["stands_out"] and word["stands_out"]

    word, term = explored.timeline(*both).partition_by("word")
    for name in ("score_from_first", "low", "high"):
        assert term[name].to_list() == pytest.approx(word[name].to_list(), abs=0.01)
    assert term["changed_in"].equals(word["changed_in"])


def test_a_change_in_one_group_alone_is_found(papers):
    table = papers.timeline("mill", by="paper")
    last = table.filter(slice="1850")
    assert dict(last.select("paper", "changed_in").rows()) == dict.fromkeys("ACD") | {"B": "1830"}
    assert (last["low"] > 0.1).to_list() == [False, True, False, False]
    alone = papers.timeline("mill", where="paper=B")
    assert table.filter(paper="B").select(alone.columns).equals(alone)
    assert (
        table["per_million"].is_between(table["per_million_low"], table["per_million_high"]).all()
    )
    with pytest.raises(wordtide.WordtideError, match="whole slices"):
        papers.timeline("mill", by="paper", method="cosine")


def test_a_timeline_names_the_terms_whose_scores_are_chance(trained, said, command):
    trained.timeline(MOVER, "cash")
    assert "“cash” changed no more than chance explains" in said.text
    row = trained.timeline("cash", by="kind").row(0, named=True)
    shown = command(f"timeline {trained.path.as_posix()} cash --by kind").out
    rate, low, high = (f"{row[f'per_million{end}']:,.1f}" for end in ("", "_low", "_high"))
    assert f"{rate}  {low} to {high}" in shown


def test_collocates_count_the_units_that_hold_them(study_of):
    rows = [
        {"text": f"{word} tea " + "cup " * n, "paper": paper}
        for n, (word, paper) in enumerate([("strong", "A"), ("strong", "A"), ("strong", "B")])
    ]
    study = study_of(rows)
    for unit, units in {"document": 3, "paper": 2}.items():
        table = study.collocates("tea", side="left", unit=unit)
        assert table.columns[-1] == "units"
        assert table.select("collocate", "documents", "units").row(0) == ("strong", 3, units)
