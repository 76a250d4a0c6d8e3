"""Narrowing a filter, and putting it into words."""

from random import Random

import pytest

from wordtide.corpus.columns.selection import described, matching, narrowed


def test_a_narrowed_filter_keeps_just_the_documents_that_meet_both(study_of):
    random = Random(0)
    rows = [
        {
            "text": "A ship.",
            "party": "abc"[n % 3],
            "date": f"{1800 + n // 6}-{1 + 2 * (n % 6):02}-15",
        }
        for n in range(36)
    ]
    documents = study_of(rows)._corpus.documents
    filters = ["party=a", "Party=b", "party!=c", "year=1801..1803", "date=1802-04..1804-06"]
    filters += ["year=1805", "year!=1802", "year=..1801"]
    points = ["party=a", "party=b", "year=1802", "year=1804", "year=1800..1803", "year=1804-05.."]
    tried = 0
    for _ in range(150):
        where, point = random.sample(filters, random.randrange(4)), random.choice(points)
        both = matching(documents, where, check=False) & matching(documents, point, check=False)
        if both.any():  # a point stands for some of the documents that the filter keeps
            tried += 1
            found = matching(documents, narrowed(where, point), check=False)
            assert found.to_list() == both.to_list(), (where, point)
    assert tried > 50


@pytest.mark.parametrize(
    ("where", "words"),
    [
        (["party=Whig", "party=Tory", "kind!=a"], "party=Whig or Tory, kind other than a"),
        ("year=1900..1946", "dates from 1900 to 1945"),
        ("date=..2020-03", "dates up to 2020-02"),
        ("date!=2020-03-01..2020-04-01", "dates not from 2020-03-01 to 2020-03-31"),
    ],
)
def test_a_range_is_described_with_its_last_date(where, words):
    assert described(where) == words
