"""Corpora that come with their tokens and lemmas, and mail."""

import gzip
import random

import pytest

from wordtide.sources.archives import limits


def conllu(*rows):
    return "".join("\t".join([*row.split(), *"_" * 7]) + "\n" for row in rows) + "\n"


def test_conllu_counts_no_word_twice(load, write):
    source = "# newdoc id = a\n# meta::author = Author A\n# date = 1850-03-04\n# sent_id = 1\n"
    source += conllu(
        "1 Boote Boot", "2-3 im _", "2 in in", "3 dem der", "3.1 sind sein", "4 Dock _"
    )
    source += "# text = Ja\n" + conllu("1 Ja ja") + "# newdoc\n" + conllu("1 Nein nein")
    path = write("a.conllu", source)
    assert load(path).rows("id", "author", "year", "text") == [
        ("a.conllu:a", "Author A", 1850, "Boote im Dock\nJa"),
        ("a.conllu:2", None, None, "Nein"),
    ]
    assert load(path, lemmas=True).words()[0] == ["Boot", "in", "der", "Dock", "ja"]


@pytest.mark.parametrize("line", ["{0}\tNNS\t{1}", "{0}\t{1}\tNNS", "{0}\t{0}\t{1}-n\tNNS"])
def test_a_vertical_file_gives_its_texts_and_finds_its_lemmas(load, write, line):
    def tokens(*pairs):
        return "\n".join(line.format(*pair.split("/")) for pair in pairs)

    source = f"""<corpus genre="sea &amp; shore">\n<text id="a" year="1850" source="Courier">\n<s>
{tokens("Boats/boat", "sailed/sail")}\n<g/>\n</s>\n</text>\n<text id='b' author='Author A'>
{tokens("sails/sail")}\n</text>\n</corpus>\n"""
    for path in write("a.vrt", source), write("a.txt", source):
        assert load(path).rows("year", "author", "genre", "user_source", "text") == [
            (1850, None, "sea & shore", "Courier", "Boats sailed"),
            (None, "Author A", "sea & shore", None, "sails"),
        ]
        assert load(path, lemmas=True)["text"] == ["boat sail", "sail"]
    assert load(path, author_column="source")["author"] == ["Courier", "Author A"]


@pytest.mark.parametrize(
    "source",
    [
        "@@101\n\n<p> Boats @ @ @ @ @ @ @ @ @ @ sailed\n@@102 <h> Home\n",
        "##101 Boats sailed\r\n##102 @!SPEAKER Home\r\n",
        "@@101\t\t\nBoats\tboat\tnn2\n<p>\t\tnull\nsailed\tsail\tvvd\n@@102\t\t\nHome\t\trl\n",
        "101\t1\t@@101\t\t\n101\t2\tBoats\tboat\tnn2\n101\t3\tsailed\tsail\tvvd\n"
        "102\t4\t@@102\t\t\n102\t5\tHome\t\trl\n",
    ],
)
def test_the_coha_family(load, write, source):
    path = write("fiction.txt", source)
    loaded = load(path, metadata=[{"textID": 101, "year": 1850}, {"textID": 102, "year": 1900}])
    assert (loaded["year"], loaded.words()) == ([1850, 1900], [["Boats", "sailed"], ["Home"]])
    loaded = load(path, lemmas=True)
    if "\t" in source:
        assert loaded.words() == [["boat", "sail"], ["Home"]]
    else:
        assert set(loaded.noted("no lemmas")) == {"fiction.txt"}


def test_the_coha_family_is_known_by_its_gaps_too(load, write):
    path = write("a.txt", "Boats @ @ @ @ @ @ @ @ @ @ sailed <p>\n##102 Home\n")
    assert load(path).words() == [["Boats", "sailed"], ["Home"]]


def test_a_stream_loses_nothing_between_its_pieces(load, write, monkeypatch):
    monkeypatch.setattr(limits, "MB", 50)
    rng = random.Random(4)
    texts = [rng.choices(["ebb", "flood", "neap"], k=rng.randint(1, 30)) for _ in range(60)]
    source = "".join(
        "# newdoc\n" + conllu(*(f"{n} {word} _" for n, word in enumerate(words, 1)))
        for words in texts
    )
    assert load(write("a.conllu.gz", gzip.compress(source.encode()))).words() == texts


def test_tokens_that_would_be_divided_are_reported_or_kept(study_of, write):
    path = write("a.conllu", conllu("1 e-mail _"))
    study = study_of(["x"])
    study.add(path)
    assert "e-mail" in study.problems().filter(kind="divided tokens")["reason"].item()
    study = study_of(["x"], tokenized=True)
    study.add(path)
    assert set(study.words()["word"]) == {"x", "e-mail"} and study.problems().is_empty()


def test_korp_dates_a_text_by_its_first_day(load, write):
    source = '<text datefrom="18510101" dateto="18511231">\nThe\tthe\ntide\ttide\n</text>\n'
    assert load(write("a.vrt", source))["year"] == [1851]


def test_a_file_that_gives_nothing_is_reported(load, write):
    files = {"a.vrt": "<text>\n</text>\n", "b.mbox": "", "c.txt": "From 10:30 we sailed\n"}
    loaded = load(write("f", files))
    assert (loaded["id"], set(loaded.noted("empty"))) == (["c.txt"], {"a.vrt", "b.mbox"})
