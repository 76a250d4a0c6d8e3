"""Which words are copies: against a plain search for shared runs, and on copies made by hand."""

import itertools
import math
import os
from collections import Counter

import numpy as np
import polars as pl
import pytest

import wordtide
from wordtide import WordtideError
from wordtide.corpus import shards
from wordtide.corpus.copies import matching

LATIN, GREEK = "abcdefghijklmnop", "αβγδεζηθικλμνξοπ"


class Writer:
    """Draws words from a vocabulary so large that no run recurs by chance."""

    def __init__(self, seed=0, letters=LATIN):
        self.rng = np.random.default_rng(seed)
        self.vocabulary = ["".join(word) for word in itertools.product(letters, repeat=4)]

    def words(self, n):
        return [self.vocabulary[i] for i in self.rng.integers(0, len(self.vocabulary), n)]

    def misread(self, words, rate):
        """With some words changed, split or lost, as by OCR."""
        errors = self.rng.random(len(words)) < rate
        parts = (
            self.words(self.rng.integers(0, 3)) if is_wrong else [word]
            for word, is_wrong in zip(words, errors, strict=True)
        )
        return list(itertools.chain(*parts))


def rows_of(texts):
    return [{"id": f"d{n}", "year": 1800 + n, "text": " ".join(x)} for n, x in enumerate(texts)]


def left_out(study, where=None):
    """For each document's id, the positions that do not count."""
    corpus = study._corpus
    found = {id_: set(range(n)) for id_, n in corpus.of(where=where)["id", "tokens"].iter_rows()}
    for row in corpus.counted(where=where).iter_rows(named=True):
        for part in row.get("_stretches") or [{"start": 0, "end": row["tokens"]}]:
            found[row["id"]] -= set(range(part["start"], part["end"]))
    return found


def shared_runs(texts, most_seen=math.inf):
    """The positions in any run of 12 words that an earlier text has.

    A run is passed over if 8 of its words in a row were seen more than `most_seen` times.
    """
    seen, seeds_seen, found = set(), Counter(), {}
    for n, words in enumerate(texts):
        runs = [tuple(words[i : i + 12]) for i in range(len(words) - 11)]
        seeds = [tuple(words[i : i + 8]) for i in range(len(words) - 7)]
        found[f"d{n}"] = {
            position
            for i, run in enumerate(runs)
            if run in seen and all(seeds_seen[seed] <= most_seen for seed in seeds[i : i + 5])
            for position in range(i, i + 12)
        }
        seeds_seen.update(seeds)
        seen.update(runs)
    return found


def borrowing(writer, count=14):
    """Texts that take passages of any length from earlier ones, and from each other's copies."""
    texts = [writer.words(300)]
    for _ in range(count):
        words = []
        for _ in range(4):
            source = texts[writer.rng.integers(len(texts))]
            start, size = writer.rng.integers(len(source)), writer.rng.choice([7, 11, 12, 13, 60])
            words += source[start : start + size] + writer.words(30)
        texts.append(words[: len(words) - writer.rng.choice([0, 30])])
    return texts


@pytest.mark.parametrize(("seed", "letters"), [(0, LATIN), (1, GREEK), (2, LATIN), (3, LATIN)])
def test_exact_copies_are_those_that_a_plain_search_finds(study_of, seed, letters):
    texts = borrowing(Writer(seed, letters))
    expected = shared_runs(texts)
    assert sum(map(len, expected.values())) > 300
    found, certain = left_out(study_of(rows_of(texts))), shared_runs(texts, most_seen=2)
    assert all(certain[id_] <= found[id_] <= expected[id_] for id_ in expected)
    assert sum(map(len, found.values())) > 0.98 * sum(map(len, expected.values()))


def test_neither_shards_nor_jobs_nor_the_order_of_adding_matter(study_of, monkeypatch):
    writer = Writer()
    texts = [writer.misread(words, 0.03) for words in borrowing(writer, 25)]
    rows = [row | {"year": 1800 + n % 3} for n, row in enumerate(rows_of(texts))]
    whole = study_of(rows)
    monkeypatch.setattr(shards, "SHARD_BYTES", 2000)
    monkeypatch.setattr(matching, "BUCKET_TOKENS", 500)
    piecemeal = study_of([*rows[20:], {"id": "gone", "year": 1700, "text": rows[3]["text"]}])
    for first in (15, 0, 10, 5):
        piecemeal.add(rows[first : first + 5][::-1], jobs=1 + first % 2)
    piecemeal.remove("gone")
    assert len(whole._corpus.copied_spans) > 20
    assert piecemeal._corpus.copied_spans.equals(whole._corpus.copied_spans)


def test_a_copy_is_followed_through_errors_and_no_further(study_of):
    writer = Writer()
    article = writer.words(600)
    reprints = [writer.misread(article, 0.06) for _ in range(8)]
    texts = [writer.words(50) + words + writer.words(50) for words in reprints]
    found = left_out(study_of(rows_of(texts)))
    assert not found["d0"]
    for n in range(1, 8):
        assert found[f"d{n}"] <= set(range(50, 50 + len(reprints[n])))
        assert len(found[f"d{n}"]) > 0.98 * len(reprints[n])


@pytest.mark.parametrize("holders", [19, 20])
def test_what_very_many_documents_hold_does_not_count_at_all(study_of, holders):
    writer = Writer()
    menu = writer.words(15)
    study = study_of(rows_of([menu + writer.words(40) + menu for _ in range(holders)]))
    found, both = left_out(study), {*range(15), *range(55, 70)}
    assert found.pop("d0") == (both if holders == 20 else set())
    assert all(positions == both for positions in found.values())
    spans = study._corpus.copied_spans
    assert spans["passage"].n_unique() == 1
    assert set(spans["documents"]) == {holders}


def test_a_masthead_goes_though_it_varies_and_is_misread(study_of):
    writer = Writer()
    title, days, imprint = writer.words(3), writer.words(6), writer.words(20)
    mastheads = [writer.misread([*title, days[n % 6], *imprint], 0.05) for n in range(300)]
    texts = [words + writer.words(150) for words in mastheads]
    texts.append(writer.words(20) + imprint[:11] + writer.words(20))
    study = study_of(rows_of(texts))
    found = left_out(study)
    assert all(found[f"d{n}"] <= set(range(len(words))) for n, words in enumerate(mastheads))
    assert not found["d300"]
    left = study.words("|".join(days)).select(pl.col("count") - pl.col("copied"))
    assert left["count"].sum() <= 6  # of nearly 300
    assert sum(map(len, found.values())) > 0.98 * sum(map(len, mastheads))


def test_formulae_short_posts_and_refrains_stay(study_of):
    writer = Writer()
    formula, refrain = writer.words(11), writer.words(20)
    texts = [writer.words(20) + formula + writer.words(20) for _ in range(30)]
    study = study_of(rows_of([*texts, *[formula] * 30, refrain * 5, []]))
    assert study._corpus.copied_spans.is_empty()
    assert study.words().columns == ["word", "count"]


def test_the_earliest_counts_and_then_the_longest(study_of):
    writer = Writer()
    passage = writer.words(30)
    rows = [
        {"id": "excerpt", "date": "1900-05-02", "text": " ".join(passage)},
        {"id": "undated", "text": " ".join(passage + writer.words(90))},
        {"id": "whole", "date": "1900-05-02", "text": " ".join(passage + writer.words(9))},
        {"id": "a day later", "date": "1900-05-03", "text": " ".join(passage + writer.words(50))},
    ]
    study = study_of(rows)

    def originals():
        return [id_ for id_, positions in left_out(study).items() if not positions]

    assert originals() == ["whole"]
    study.annotate(pl.DataFrame({"id": ["undated"], "year": [1850]}))
    assert originals() == ["undated"]
    study.remove("undated", "whole")
    assert originals() == ["excerpt"]


def test_a_filter_that_leaves_out_the_original_counts_its_first_copy(study_of):
    writer = Writer(5)
    texts, menu = borrowing(writer, 21), writer.words(20)
    rows = rows_of([words + menu for words in texts])
    study = study_of([row | {"kind": "ab"[n % 2]} for n, row in enumerate(rows)])
    expected = shared_runs([words if n % 2 else [] for n, words in enumerate(texts)])
    assert left_out(study, "kind=b") == {
        f"d{n}": expected[f"d{n}"] | set(range(len(texts[n]), len(texts[n]) + 20))
        for n in range(1, 22, 2)
    }
    study.slice(where="kind=b")  # now the study is of 11 documents, which are not very many
    assert left_out(study)["d1"] == set()


def test_a_few_words_over_and_over_are_no_copy(study_of):
    study = study_of(rows_of([["fa", "la", "la"] * (1000 + n) for n in range(22)]))
    assert study._corpus.copied_spans.is_empty()


def test_a_line_over_and_over_is_not_matched_with_itself(study_of):
    line = Writer().words(6)
    study = study_of(rows_of([line * (1000 + n) for n in range(22)]))
    assert study._corpus.counted()["tokens"].sum() == 0


def test_a_study_that_cannot_be_written_to_finds_them_too(study_of, monkeypatch):
    texts = borrowing(Writer())
    study = study_of(rows_of(texts), copies="all")
    monkeypatch.setattr(os, "access", lambda *_: False)
    spans = study._corpus.copied_spans.filter(~pl.col("counts"))
    assert (spans["end"] - spans["start"]).sum() == sum(map(len, shared_runs(texts).values()))


def test_the_setting_lasts_and_is_checked(study_of):
    rows = rows_of([Writer().words(30)] * 3)
    study = study_of(rows[:1], copies="all")
    study.add(rows[1:2])
    assert not any(left_out(wordtide.Study.open(study.path)).values())
    study.add(rows[2:], copies="once")
    assert [len(positions) for positions in left_out(study).values()] == [0, 30, 30]
    with pytest.raises(WordtideError, match="once"):
        study.add(rows, copies="twice")
