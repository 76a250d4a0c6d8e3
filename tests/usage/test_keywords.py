"""Keywords, against a plain reference, and what must not make one."""

from collections import Counter, defaultdict

import numpy as np
import pytest
from corpora import planted
from scipy import stats

import wordtide
from wordtide import WordtideError

EARLY, LATE = 1800, 1900


def rows():
    """Later authors all write "radio". One of them harps on "whale", in three books."""
    found = planted(years=(EARLY, LATE), authors={EARLY: 9, LATE: 14}, sentences=30)
    for n, row in enumerate(found):
        row["text"] += " the radio" * (3 + n % 4) if row["year"] == LATE else " the quill" * 4
        row["text"] += " and the mill" * (n % 7) ** 2
    whaler = found[-1]
    return found + [
        whaler | {"id": f"whale {n}", "text": f"{whaler['text']}{' the whale' * (150 + n)}"}
        for n in range(3)
    ]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    made = wordtide.Study.create(tmp_path_factory.mktemp("keywords") / "s.study")
    made.add(rows(), copies="all")
    made.slice(every=100)
    return made


def reference(documents, side_of):
    """For each word: its two counts, log ratio, p and q."""
    authors = defaultdict(Counter), defaultdict(Counter)
    for row in documents:
        authors[side_of(row)][row["author"]].update(row["text"].lower().replace(".", "").split())
    totals = [sum(side.values(), Counter()) for side in authors]
    sizes = [total.total() for total in totals]
    m = min(np.median([words.total() for words in side.values()]) for side in authors)
    found = {}
    for word, uses in (totals[0] + totals[1]).items():
        if uses >= 10:
            a, b = (total[word] for total in totals)
            x, y = ([np.log(1 + m * w[word] / w.total()) for w in s.values()] for s in authors)
            cells = [[a, sizes[0] - a], [b, sizes[1] - b]]
            p = max(
                stats.chi2_contingency(cells, correction=False, lambda_="log-likelihood").pvalue,
                stats.ttest_ind(x, y).pvalue,
                stats.ttest_ind(x, y, equal_var=False).pvalue,
            )
            agree = (np.mean(y) > np.mean(x)) == (b / sizes[1] > a / sizes[0])
            ratio = np.log2(((b or 0.5) / sizes[1]) / ((a or 0.5) / sizes[0]))
            found[word] = [a, b, ratio, p if agree else 1]
    q = stats.false_discovery_control([row[-1] for row in found.values()])
    return {word: [*row, own] for (word, row), own in zip(found.items(), q, strict=True)}


@pytest.mark.parametrize(
    ("asked", "side_of"),
    [
        ({}, lambda row: row["year"] == LATE),
        ({"start": "1850.."}, lambda row: row["year"] == EARLY),
        ({"by": "kind"}, lambda row: row["kind"] == "b"),
        ({"by": "kind", "start": "B"}, lambda row: row["kind"] == "a"),
    ],
)
def test_they_match_a_plain_reference(study, asked, side_of):
    table = study.keywords(**asked, all=True)
    expected = reference(rows(), side_of)
    assert set(table["word"]) == set(expected)
    for word, *numbers in table["word", "count_from", "count_to", "log_ratio", "p", "q"].rows():
        assert numbers == pytest.approx(expected[word], rel=1e-6), word


def test_one_author_cannot_make_a_keyword(study):
    table = study.keywords(all=True)
    assert set(table["word"][:2]) == {"radio", "quill"} and table["is_keyword"][:2].all()
    whale = table.filter(word="whale").row(0, named=True)
    assert whale["log_likelihood"] == table["log_likelihood"].max()
    assert whale["p"] > 0.3 and (whale["units_from"], whale["units_to"]) == (0, 1)
    assert study.keywords(top=1)["word", "commoner_in"].sort("word").rows() == [
        ("quill", "1800"),
        ("radio", "1900"),
    ]


def test_a_word_that_a_small_side_lacks_by_chance_is_none(study_of):
    """Every long text has "rare" once. The short ones together are too short to expect it."""
    short = [{"side": "a", "text": "one two " * (10 + n)} for n in range(20)]
    long = [{"side": "b", "text": "one two " * (2000 + n) + "rare"} for n in range(20)]
    assert (
        not study_of(short + long, copies="all").keywords(by="side", all=True)["is_keyword"].any()
    )


def test_it_needs_no_slices_and_warns_if_authors_are_too_few(study_of, said):
    unsliced = study_of(rows(), copies="all")
    assert unsliced.keywords().facts["conditions"] == [["year=..1900"], ["year=1900.."]]
    assert "can make a keyword" not in said.text
    table = unsliced.keywords(end="author 1900-13", by="author", where="year=1900", all=True)
    assert table.facts["labels"] == ["the rest", "author 1900-13"]
    assert "so one author can make a keyword" in said.text


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"start": "1800..", "end": "1900.."}, "share documents"),
        ({"start": "a", "end": "c", "by": "kind"}, 'No document has "c"'),
        ({"by": "kind", "where": "kind=a"}, "has 1 value here"),
        ({"unit": "year"}, "single year in 1800"),
        ({"start": "1850"}, 'no slice "1850"'),
    ],
)
def test_what_cannot_be_compared_says_why(study, asked, message):
    with pytest.raises(WordtideError, match=message):
        study.keywords(**asked)


def test_the_help_offers_keywords_and_turnover_still_runs(study, command):
    listed = command("--help-all").out
    assert "keywords" in listed and "turnover" not in listed
    assert "radio" in command(f'turnover "{study.path.as_posix()}"').out
