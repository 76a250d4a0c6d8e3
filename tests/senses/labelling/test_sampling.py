import itertools

import polars as pl
import pytest
from labelled import filled, senses_in, witty

from wordtide import WordtideError
from wordtide.corpus.labels.reading import labels_of
from wordtide.corpus.labels.subjects import Subject
from wordtide.corpus.search.terms import term
from wordtide.senses.labelling.sampling import offer


def counts(table, column):
    return dict(table[column].value_counts().iter_rows())


def test_slices_get_equal_parts_and_authors_their_due(study_of):
    study = study_of(witty((20, 10, 10), [1800]) + witty((5, 5, 10), [1900], first=100))
    study.slice(every=100)
    sheet = study.label("wit", sample=16)
    assert sheet["sense"].is_null().all()
    assert counts(sheet, "id") == {
        **{"1800-0": 4, "1800-1": 2, "1800-2": 2},
        **{"1900-0": 2, "1900-1": 2, "1900-2": 4},
    }
    assert counts(sheet.head(8), "slice") == {"1800": 4, "1900": 4}  # for one who stops early
    assert not sheet["slice"].is_sorted()
    for id_, offset in sheet.select("id", "offset").iter_rows():
        assert study.text(id_)[offset : offset + 4] == "wit,"
    chances = dict(study.label("wit", filled(sheet, "a")).select("slice", "chance").iter_rows())
    assert chances == pytest.approx({"1800": 8 / 40, "1900": 8 / 20})


def test_asking_again_adds_until_every_use_is_drawn(study, said):
    sheets = [study.label("wit", sample=n) for n in (8, 8, 30, 5)]
    assert [len(sheet) for sheet in sheets] == [8, 8, 16, 0]
    assert len(senses_in(filled(pl.concat(sheets), "a"))) == 32
    assert 'Only 16 uses of "wit" remained' in said.text
    assert study.label("wit", sample=0).equals(pl.concat(sheets))
    for sheet, chance in zip(sheets, (1 / 4, 1 / 2, 1), strict=False):
        chances = study.label("wit", filled(sheet, "a"))["chance"]
        assert chances.to_list() == pytest.approx([chance] * len(chances))


def test_a_small_slice_is_taken_whole_and_the_others_make_up_for_it(study_of):
    study = study_of(witty((20,), [1800]) + witty((2,), [1900], first=50) + ["No date, but wit."])
    study.slice(every=100)
    stored = study.label("wit", filled(study.label("wit", sample=12), "a"))
    assert counts(stored, "slice") == {"1800": 10, "1900": 2}
    assert dict(stored.select("slice", "chance").rows()) == pytest.approx({"1800": 0.5, "1900": 1})


def test_a_sheet_that_is_partly_filled_lowers_the_chances(study):
    sheet = study.label("wit", sample=16)
    stored = study.label("wit", filled(sheet.head(4), "a"))
    assert stored["chance"].to_list() == pytest.approx([4 / 32] * 4)
    assert study.label("wit", sample=0).equals(sheet.tail(12))


def test_weights_give_true_counts_after_new_texts_new_slices_and_an_unfinished_sheet(study_of):
    """Each word is a trial. Over the trials, 1 / chance must add up to a document's uses."""
    words = ["".join(pair) for pair in itertools.product("bcdfg", "aeioux")]
    sizes = {1800: 40, 1850: 10, 1900: 10, 1950: 20, 1960: 30}
    rows = [{"year": year, "text": " ".join(words * n)} for year, n in sizes.items()]
    study = study_of(rows[:-1])
    study.slice(every=100)
    firsts = [study.label(word, sample=16) for word in words]
    study.add(rows[-1:])
    study.slice(breaks=[1850, 1950])
    stored = []
    for word, first in zip(words, firsts, strict=True):
        second = study.label(word, sample=24)
        stored.append(study.label(word, filled(pl.concat([first, second.head(12)]), "a")))
    found = pl.concat(stored).group_by("year").agg((1 / pl.col("chance")).sum() / len(words))
    assert dict(found.iter_rows()) == pytest.approx(sizes, rel=0.12)


def test_new_texts_are_reported_until_a_draw_reaches_them(study, said):
    study.label("wit", filled(study.label("wit", sample=16), "a"))
    study.add([row | {"id": "new"} for row in witty((8,), [1900], first=200)])
    study.label("wit")
    assert 'does not speak for 8 uses of "wit"' in said.text
    sheet = study.label("wit", sample=2)
    assert sheet["id"].to_list() == ["new", "new"]
    said.clear()
    study.label("wit", filled(sheet, "a"))
    assert "does not speak" not in said.text


def test_the_same_texts_give_the_same_sample_in_any_order(study, study_of):
    other = study_of(witty()[::-1])
    other.slice(every=100)
    assert other.label("wit", sample=9).equals(study.label("wit", sample=9))


def test_a_draw_can_be_kept_to_some_documents(study):
    assert set(study.label("wit", sample=4, where="author=author 2")["id"]) == {"1800-2", "1900-2"}


def test_picked_and_offered_uses_have_no_chance(study):
    picked = study.passages("wit", order="date", top=2)
    study.label("wit", filled(picked, "a"))
    subject = Subject.of_term(term(study._corpus, "wit"))
    offer(labels_of(subject), subject.uses.tail(2), "doubtful", groups=["x", "y"])
    offered = study.label("wit", sample=0)
    assert offered["group"].to_list() == ["x", "y"]
    stored = study.label("wit", filled(offered, "b"))
    assert stored["chosen"].to_list() == ["picked", "picked", "doubtful", "doubtful"]
    assert stored["chance"].is_null().all()
    assert len(study.label("wit", sample=32)) == 32  # they can still be drawn
    assert study.label("wit")["chosen"].to_list() == ["random"] * 4


def test_a_concepts_hits_are_right_or_wrong(study, said):
    def concept(*words):
        return {"fun": {"seeds": ["wit"], "words": [*words]}}

    sheet = study.label("fun", sample=20, concepts=concept("wit", "café"))
    assert set(sheet["match"]) == {"wit", "café"}
    verdicts = sheet.with_columns(sense=pl.col("match").replace({"wit": "Yes", "café": "FALSE"}))
    stored = study.label("fun", verdicts, concepts=concept("wit", "café"))
    assert set(stored.select("match", "sense").rows()) == {("wit", "right"), ("café", "wrong")}
    with pytest.raises(WordtideError, match="sampled as a concept"):
        study.label("fun")

    said.clear()
    corrected = study.label(concepts=concept("wit", "town"))
    assert set(corrected.filter(match="café")["problem"]) == {"no longer a use"}
    assert corrected.filter(match="wit")["chance"].mean() == pytest.approx(20 / 64)
    assert "does not speak for 24 uses" in said.text  # those of "town"


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"word": "wit", "sample": -1}, "is -1"),
        ({"word": "witt", "sample": 1}, 'Did you mean "wit"'),
        ({"word": "wit#joke", "sample": 1}, 'Label "wit"'),
        ({"sample": 1}, "No term"),
        ({"word": "wit", "undo": True}, "nothing to undo"),
        ({"word": "wit", "rename": "joke"}, 'no "="'),
        ({"word": "wit", "rename": "joke=pun"}, 'no sense "joke"'),
        ({"word": "wit", "define": "Unclear=x"}, "is kept for"),
    ],
)
def test_a_mistake_stores_nothing(study, arguments, error):
    with pytest.raises(WordtideError, match=error):
        study.label(**arguments)
    assert study.label().is_empty()
