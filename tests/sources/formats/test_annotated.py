"""Corpora that come with their tokens and lemmas, and mail."""

import gzip
import random

import pytest

from wordtide import Study
from wordtide.sources.annotation import NEXT_PART, moved, spans_of
from wordtide.sources.archives import limits


def conllu(*rows):
    return "".join("\t".join([*row.split(), *"_" * 7]) + "\n" for row in rows) + "\n"


def analyses(loaded, cell="lemma"):
    """Each span of each document as FORM/CELL, with + between a contraction's parts."""
    spans = spans_of(loaded["_annotation"]).select("document", "start", "end", cell)
    return " ".join(
        f"{loaded['text'][n][start:end]}/{(value or '').replace(NEXT_PART, '+')}"
        for n, start, end, value in spans.iter_rows()
    )


def as_before(load, path):
    """The texts for a study of release 0.2 that was made with --lemmas."""
    return load(path, lemmas=True, keep_annotation=False)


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
    assert analyses(load(path)) == "Boote/Boot im/in+der Dock/ Ja/ja Nein/nein"
    assert as_before(load, path)["text"][0] == "Boot in der Dock\nja"


def test_the_text_is_spaced_as_it_was_written(load, write):
    no_space = "\t_" * 5 + "\tSpaceAfter=No\n"
    source = f"1\tL'\tle\tDET{no_space}2\teau\teau\tNOUN{no_space}" + conllu("3 . .")
    vertical = "<text>\nL'\tle\n<g/>\neau\teau\n<g/>\n.\t.\n</text>\n"
    words = """<w lemma="le" join="right">L'</w>\n<w lemma="eau">eau</w><pc>.</pc>"""
    tei = f"<TEI><teiHeader/><text><p>{words}</p></text></TEI>"
    for name, content in {"a.conllu": source, "a.vrt": vertical, "a.xml": tei}.items():
        path = write(name, content)
        assert load(path)["text"] == ["L'eau."]
        assert analyses(load(path)).startswith("L'/le eau/eau")
        assert load(path, keep_annotation=False)["text"] == ["L' eau ."]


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
        assert analyses(load(path)) == "Boats/boat sailed/sail sails/sail"
        assert analyses(load(path), "tag") == "Boats/NNS sailed/NNS sails/NNS"
        assert as_before(load, path)["text"] == ["boat sail", "sail"]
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
        assert analyses(loaded) == "Boats/boat sailed/sail Home/"
        assert analyses(loaded, "tag") == "Boats/nn2 sailed/vvd Home/rl"
        assert as_before(load, path).words() == [["boat", "sail"], ["Home"]]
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
    path = write("a.vrt", "<text>\ne-mail\n</text>\n")
    study = study_of(["x"])
    study.add(path)
    assert "e-mail" in study.problems().filter(kind="divided tokens")["reason"].item()
    study = study_of(["x"], tokenized=True)
    study.add(path)
    assert set(study.words()["word"]) == {"x", "e-mail"} and study.problems().is_empty()


@pytest.mark.parametrize(
    ("name", "source", "lemmas"),
    [
        (  # The file names its columns, and one has the parts of compounds.
            "a.vrt",
            "<!-- #vrt positional-attributes: word ref lemmacomp lemma pos -->\n<text>\n"
            "satamassa\t0\tsatama\tsatama\tN\nlaivastot\t1\tlaiva|sto\tlaivasto\tN\n</text>\n",
            {"satama", "laivasto"},
        ),
        (  # The first speech is too short to show which column has the lemmas.
            "a.vert",
            '<speech id="a">\nAye\tAye\taye\tINTJ\n</speech>\n<speech id="b">\n'
            "Tides\tTides\ttide\tNOUN\ntide\ttide\ttide\tNOUN\n</speech>\n",
            {"aye", "tide"},
        ),
        (
            "b.vert",
            "<text>\nolas\tolas\tola\tNOUN\ndel\tde|el\tde|el\tADP|DET\n</text>\n",
            {"ola", "de", "el"},
        ),
        ("b.vrt", "<text>\nbåtar\tNN\t|båt|båta|\nseglar\tVB\t|\n</text>\n", {"båt", "seglar"}),
        (
            "a.xml",
            '<TEI><teiHeader/><text><p><w lemma="ola">olas</w><w>del<w norm="de" lemma="de"/>'
            '<w norm="el" lemma="el"/></w><w hw="mar" c5="NN1">mares </w></p></text></TEI>',
            {"ola", "de", "el", "mar"},
        ),
    ],
)
def test_the_right_lemmas_are_counted(tmp_path, write, name, source, lemmas):
    study = Study.create(tmp_path / "a.study")
    study.add(write(name, source), lemmas=True)
    assert set(study.words()["word"]) == lemmas


def test_annotation_follows_its_words_through_splitting_and_joining(load, write):
    def sentence(text):
        return conllu(*(f"{n} {word} {word.upper()}" for n, word in enumerate(text.split(), 1)))

    path = write("a.conllu", sentence("ebb tide") + sentence("===") + sentence("a flood tide"))
    assert analyses(load(path, split="^===$")) == "ebb/EBB tide/TIDE a/A flood/FLOOD tide/TIDE"
    pages = {
        f"b-{n}.xml": f'<TEI><teiHeader/><text><w lemma="{word[:-1]}">{word}</w></text></TEI>'
        for n, word in enumerate(["boats", "sails"])
    }
    assert analyses(load(write("pages", pages), join_pages=True)) == "boats/boat sails/sail"


def test_annotation_follows_its_words_through_an_edit():
    before, after = "Menu\nun cafÃ© noir\nfin", "un café noir\nfin"
    annotation = "0\t4\tmenu\t\t\n1\t2\tun\t\t\n1\t5\tcafé\t\t\n1\t4\tnoir\t\t\n1\t3\tfin\t\t\n"
    loaded = {"text": [after], "_annotation": [moved(annotation, before, after)]}
    assert analyses(loaded) == "un/un café/café noir/noir fin/fin"


@pytest.mark.parametrize("padded", ["{}", "{} ", "  {}"])
def test_a_vertical_file_may_have_spaces_around_its_lines(load, write, padded):
    lines = ["<s>", "Boats\tboat-n", "<g/>", ",\t,-x", "a&para\ta&amp;b-n", "</s>", "</story>"]
    lines = ['<story year="1850">', *lines, '<story year="1900">', *lines]
    loaded = load(write("a.vrt", "".join(padded.format(line) + "\n" for line in lines)))
    assert loaded.rows("year", "text") == [(1850, "Boats, a&para"), (1900, "Boats, a&para")]
    assert analyses(loaded).startswith("Boats/boat ,/, a&para/a&b ")


def test_an_empty_node_joins_no_words(load, write):
    node = "1.1\tsail\tsail" + "\t_" * 6 + "\tSpaceAfter=No\n"
    source = conllu("1 We we").strip() + "\n" + node + conllu("2 too too")
    assert load(write("a.conllu", source))["text"] == ["We too"]


def test_a_line_of_conllu_that_is_no_word_is_reported(load, write):
    sound = "# newdoc\n" + conllu("1-2 im _", "1 in in", "2 dem der", "2.1 ist sein")
    loaded = load(write("f", {"a.conllu": sound, "b.conllu": (sound + "1 Boot Boot\n") * 2}))
    assert loaded.problems.table().filter(kind="part unread").select("item", "reason").rows() == [
        ("b.conllu", 'a line has no word\'s number: "1 Boot Boot"')
    ]


def test_conllu_plus_is_read_only_if_it_has_the_usual_columns(load, write):
    files = {
        "a.conllu": "# global.columns = ID FORM LEMMA\n1\tBoats\tboat\n",
        "b.conllu": "# global.columns = ID FORM UPOS LEMMA\n1\tBoats\tNOUN\tboat\n",
    }
    loaded = load(write("f", files))
    assert analyses(loaded) == "Boats/boat"
    assert "ID FORM UPOS LEMMA" in loaded.noted("skipped")["b.conllu"]


@pytest.mark.parametrize("lemma", ["", ' lemma="a"'])
def test_the_morphemes_of_a_word_in_tei_are_one_word(load, write, lemma):
    words = f"<w{lemma}>sail<m>ing</m></w> <w{lemma}>\n <m>un</m>\n <m>seen</m>\n</w>"
    tei = f"<TEI><teiHeader/><text><p>{words}</p></text></TEI>"
    assert load(write("a.xml", tei))["text"] == ["sailing unseen"]


def test_korp_dates_a_text_by_its_first_day(load, write):
    source = '<text datefrom="18510101" dateto="18511231">\nThe\tthe\ntide\ttide\n</text>\n'
    assert load(write("a.vrt", source))["year"] == [1851]


def test_a_file_that_gives_nothing_is_reported(load, write):
    files = {"a.vrt": "<text>\n</text>\n", "b.mbox": "", "c.txt": "From 10:30 we sailed\n"}
    loaded = load(write("f", files))
    assert (loaded["id"], set(loaded.noted("empty"))) == (["c.txt"], {"a.vrt", "b.mbox"})
