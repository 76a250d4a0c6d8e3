"""Studies whose words have lemmas and parts of speech."""

import random
import sys
import zipfile
from collections import Counter

import polars as pl
import pytest

from wordtide import Study, WordtideError
from wordtide.corpus.editing.add_and_remove import replace_all
from wordtide.corpus.tokenizing.tokenizer import Tokenizer
from wordtide.pipeline import reslice
from wordtide.publish.bundle.repeat import Repeat
from wordtide.runtime.threads import workers
from wordtide.store import Store
from wordtide.web import write_report

TINY = {"dim": 8, "epochs": 1, "window": 2, "min_count": 1}

# Each token is its form and then its words, as lemma/UPOS/XPOS.
TOKENS = [
    "go go/VERB/VB",
    "Went go/VERB/VBD",
    "saw see/VERB/VBD",
    "saw saw/NOUN/NN",
    "bank bank/NOUN/NN",
    "bank bank/VERB/VB",
    "banks bank/NOUN/NNS",
    "clean clean/ADJ/JJ",
    "clean clean/VERB/VB",
    "cleaner clean/ADJ/JJR",
    "energy energy/NOUN/NN",
    "and/or and/or/CCONJ/CC",
    "e-mail e-mail/NOUN/NN",
    "gonna go/VERB/VBG to/PART/TO",
    "to to/PART/TO",
    "example.org example.org/X/ADD",
    ", ,/PUNCT/,",
]


def conllu(name, year, tokens):
    lines, n = [f"# newdoc id = {name}", f"# date = {year}"], 1
    for token in tokens:
        form, *words = token.split()
        if words[1:]:
            lines.append(f"{n}-{n + len(words) - 1}\t{form}" + "\t_" * 8)
        for word in words:
            lines.append("\t".join([str(n), form, *word.rsplit("/", 2), *"_" * 5]))
            n += 1
    return "\n".join(lines) + "\n\n"


@pytest.fixture(scope="module")
def texts():
    rng = random.Random(5)
    return [rng.choices(TOKENS, k=150) for _ in range(8)]


@pytest.fixture(scope="module")
def treebank(texts, tmp_path_factory):
    path = tmp_path_factory.mktemp("treebank") / "a.conllu"
    documents = (conllu(n, 1800 + 100 * (n % 2), tokens) for n, tokens in enumerate(texts))
    path.write_text("".join(documents), "utf-8")
    return path


def study_from(path, *sources, **options):
    study = Study.create(path / "a.study")
    study.add(*sources, **options)
    return study


@pytest.fixture(scope="module", params=["form", "lemma", "lemma+pos"])
def counted(request, treebank, tmp_path_factory):
    study = study_from(tmp_path_factory.mktemp("counted"), treebank)
    study.slice(every=100)
    study.train(count_by=request.param, **TINY)
    return study


@pytest.fixture(scope="module")
def by_form(treebank, tmp_path_factory):
    study = study_from(tmp_path_factory.mktemp("by_form"), treebank)
    study.slice(every=100)
    return study


@pytest.fixture(scope="module")
def by_lemma(treebank, tmp_path_factory):
    return study_from(tmp_path_factory.mktemp("by_lemma"), treebank, lemmas=True)


def words_of(tokens):
    """For each word: its token's form, its lemma, its two tags, and if it is first and last."""
    return [
        (token.split()[0].lower(), *word.rsplit("/", 2), n == 0, n == token.count(" ") - 1)
        for token in tokens
        for n, word in enumerate(token.split()[1:])
        if token[0] != ","
    ]


def plain_count(texts, term):
    """Uses that do not overlap, of words that are form:X or lemma:X or *, perhaps with a tag."""

    def end_of_use(words, i):
        for part in term.split():
            if i == len(words):
                return None
            form, lemma, pos, tag, is_first, _ = words[i]
            names = ["*", f"lemma:{lemma}", f"form:{form}" if is_first else None]
            if part not in [*names, *(f"{name}/{t}" for name in names for t in (pos, tag))]:
                return None
            while part.startswith("form:") and not words[i][-1]:
                i += 1
            i += 1
        return i

    total = 0
    for words in map(words_of, texts):
        i = 0
        while i < len(words):
            end = end_of_use(words, i)
            total, i = total + bool(end), end or i + 1
    return total


def count(study, term):
    return study.words(term)["count"].sum()


def test_the_vocabulary_is_of_what_is_counted(counted, texts):
    words = [word for tokens in texts for word in words_of(tokens)]
    expected = {
        "form": Counter(form for form, *_, is_first, _ in words if is_first),
        "lemma": Counter(word[1] for word in words),
        "lemma+pos": Counter(f"{word[1]}/{word[2]}" for word in words),
    }[counted.info().facts["count_by"]]
    assert dict(counted.words().iter_rows()) == expected
    assert set(counted.drift(all=True, method="cosine")["word"]) == set(expected)
    # The name of an entry finds that entry, though "saw" is also a form of "see".
    assert {word: count(counted, word) for word in expected} == expected


def test_terms_find_the_same_whatever_is_counted(counted, texts):
    for term in [
        "lemma:go",
        "lemma:to",
        "form:went",
        "form:bank/NOUN",
        "lemma:bank/NNS",
        "*/ADJ",
        "*/ADJ form:energy",
        "*/VERB */PART",
        "*/PART */NOUN",
        "form:gonna */NOUN",
        "form:gonna form:gonna",
        "*/NOUN form:gonna lemma:bank",
        "form:and/or */VERB",
        "lemma:e-mail/NOUN",
    ]:
        assert count(counted, term) == plain_count(texts, term) > 0, term
    both = (
        plain_count(texts, "lemma:see") + plain_count(texts, "*/JJ") + plain_count(texts, "*/JJR")
    )
    assert count(counted, "lemma:see|*/jj*") == both


def test_passages_show_the_text_as_written(counted):
    passages = counted.passages("lemma:go", order="date")
    assert set(passages["match"]) == {"go", "Went", "gonna"}
    for id_, offset, match in passages.select("id", "offset", "match").head(20).iter_rows():
        assert counted.text(id_)[offset:].startswith(match)


def test_a_word_sketch_counts_one_part_of_speech(counted, texts):
    sketch = counted.collocates("lemma:bank", pos="verb", side="left", window=1, min_count=1)
    count_by = counted.info().facts["count_by"]
    pairs, frequencies = Counter(), Counter()
    for n, tokens in enumerate(texts):
        # By form, a contraction is one word, with the tag of its first part.
        words = [word for word in words_of(tokens) if word[4] or count_by != "form"]
        for (form, lemma, pos, *_), following in zip(words, [*words[1:], None], strict=True):
            name = {"form": form, "lemma": lemma, "lemma+pos": f"{lemma}/{pos}"}[count_by]
            if pos == "VERB":
                frequencies[n % 2, name] += 1
                pairs[n % 2, name] += following is not None and following[1] == "bank"
    rows = sketch.select(pl.col("slice").rle_id(), "collocate", "count", "frequency").rows()
    assert set(rows) == {(*key, n, frequencies[key]) for key, n in pairs.items() if n}
    row = sketch.filter(pl.col("collocate").str.starts_with("clean")).row(0, named=True)
    behind = {"collocate": row["collocate"], "pos": "VERB", "side": "left", "window": 1}
    assert len(counted.passages("lemma:bank", slice=row["slice"], **behind)) == row["count"]


def test_a_concordance_is_sorted_by_the_forms(by_lemma):
    lines = by_lemma.passages("energy", order="left")["left"]
    before = [line.replace(",", "").lower().split()[-1] for line in lines if line.strip(", ")]
    assert before == sorted(before) and "gonna" in before


def test_the_pages_offer_tags_and_ways_to_count(treebank, tmp_path, client_of):
    study = study_from(tmp_path, treebank)
    client = client_of(study)
    assert '<option value="lemma+pos">' in client.get("/periods").text
    reslice(study, {"every": 100}, "lemma+pos")
    assert "bank/NOUN" in study.words()["word"] and len(study.slices()) == 2
    page = client.get("/word", params={"word": "energy/NOUN", "pos": "ADJ", "window": 1}).text
    assert '<option value="ADJ" selected>' in page and "clean/ADJ" in page


def test_a_typed_word_finds_its_lemma_and_names_its_forms(by_lemma, texts, said):
    assert count(by_lemma, "Banks") == plain_count(texts, "lemma:bank")
    assert f"banks ({plain_count(texts, 'form:banks')})" in said.text
    assert count(by_lemma, "saw") == plain_count(texts, "lemma:saw")
    assert f'"saw" is also a form of see ({plain_count(texts, "lemma:see")})' in said.text
    assert count(by_lemma, "saw/VERB") == plain_count(texts, "lemma:see")
    assert count(by_lemma, "gonna") == plain_count(texts, "form:gonna")


def test_a_slash_may_be_part_of_a_word_or_stand_between_two(by_form, texts):
    assert count(by_form, "AND/OR") == count(by_form, "and/or") == plain_count(texts, "form:and/or")
    assert count(by_form, "bank/noun") == plain_count(texts, "form:bank/NOUN")
    with pytest.raises(WordtideError, match='Try it as "go to"'):
        by_form.words("go/to")


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("bank/NOUM", r'(?s)Did you mean "NOUN".*are .*"VERB"'),
        ("energy/VERB", r"It is tagged NOUN \(\d+\)"),
        ("lemma:went", 'It is a form of "go"'),
        ("lemma:*", "holds no word"),
    ],
)
def test_a_mistake_is_explained(by_form, term, message):
    with pytest.raises(WordtideError, match=message):
        by_form.words(term)


def test_plain_text_has_no_annotation_to_ask_for(study_of):
    study = study_of(["The bank and/or noun."])
    for ask in (
        lambda: study.words("*/NOUN"),
        lambda: study.words("lemma:bank"),
        lambda: study.train(count_by="lemma"),
    ):
        with pytest.raises(WordtideError, match=r"(?s)has none.*--tag"):
            ask()
    assert count(study, "form:bank") == count(study, "and/or") == 1


def test_other_tagsets_answer_to_universal_names(tmp_path, said):
    rows = ["banks\tbank\tnn2", "bank\tbank\tNN1-VVB", "bank\tbank\tvv0_nn1", "Bank\tbank\tnp1"]
    (tmp_path / "a.wlp").write_text("\n".join(["@@1\t\t", *rows, "in\tin\tii", ""]))
    study = study_from(tmp_path, tmp_path / "a.wlp")
    counts = [count(study, f"lemma:bank/{tag}") for tag in ("NOUN", "VERB", "PROPN", "nn2", "N*")]
    assert counts == [2, 1, 1, 1, 3]
    assert 'NOUN stands for the corpus\'s "NN1-VVB" and "NN2"' in said.text
    with pytest.raises(WordtideError, match=r'(?s)tag "ADP".*"II"'):
        study.words("*/ADP")


def test_a_corpus_that_is_partly_annotated_says_so(treebank, texts, tmp_path, said):
    study = study_from(tmp_path, [{"id": "plain", "text": "go went " * 100}])
    study.add(treebank)
    for ask in (lambda: study.words("*/VERB"), lambda: study.train(count_by="lemma", **TINY)):
        said.clear()
        ask()
        assert 'of the words, and none in 1 document ("plain")' in said.text
    assert count(study, "lemma:go") == plain_count(texts, "lemma:go") + 100


def test_the_methods_say_what_was_counted(treebank, tmp_path):
    study = study_from(tmp_path, treebank, lemmas=True)
    write_report(study, tmp_path / "a.html")
    methods = " ".join((tmp_path / "a.html").read_text("utf-8").split())
    assert "from the corpus itself: 100% of the words had a lemma" in methods
    assert "Words were counted by lemma." in methods


def test_annotation_outlasts_removal_and_follows_its_source(texts, tmp_path):
    source = tmp_path / "a.conllu"
    source.write_text(conllu("a", 1800, texts[0]) + conllu("b", 1900, texts[1]))
    study = study_from(tmp_path, source)
    study.remove("a.conllu:a")
    assert count(study, "*/ADJ form:energy") == plain_count(texts[1:2], "*/ADJ form:energy")
    study.train(count_by="lemma", **TINY)
    source.write_text(conllu("b", 1900, texts[1]).replace("\tsee\t", "\tbehold\t"))
    study.add(source)
    assert count(study, "behold") == plain_count(texts[1:2], "lemma:see")
    with pytest.raises(WordtideError, match="--count-by lemma"):  # The model is stale.
        study.neighbors("go")


def test_spellings_and_phrases_apply_to_lemmas(treebank, texts, tmp_path):
    study = study_from(tmp_path, treebank)
    study.train(count_by="lemma+pos", spelling={"see": "go"}, phrases=["clean energy"], **TINY)
    found = dict(study.words().iter_rows())
    assert found["go/VERB"] == plain_count(texts, "lemma:go") + plain_count(texts, "lemma:see")
    assert found["clean/ADJ energy/NOUN"] == plain_count(texts, "*/ADJ lemma:energy")


def test_copies_are_found_by_their_forms_however_they_are_tagged(texts, tmp_path):
    retagged = [token.replace("/NOUN/", "/PROPN/") for token in texts[0]]
    source = tmp_path / "a.conllu"
    source.write_text(conllu("a", 1800, [*texts[0], *texts[1]]) + conllu("b", 1900, retagged))
    words = study_from(tmp_path, source, lemmas=True).words()
    assert words["copied"].sum() == len(words_of(texts[0]))


THOUGHTS = "Meine Gedanken und deine Gedanken. Ein Gedanke. Des Gedankens Blässe."


def test_lemmatize_keeps_the_forms(study_of):
    study = study_of([THOUGHTS], lemmatize="de")
    assert list(study.passages("Gedanken", order="date")["match"]) == [*["Gedanken"] * 2, "Gedanke"]
    assert count(study, "form:Gedanken") == 2
    study.train(count_by="form", **TINY)
    assert (count(study, "Gedanken"), count(study, "lemma:Gedanke")) == (2, 3)


def test_a_study_that_stored_only_lemmas_keeps_them_and_warns(tmp_path, said):
    study = Study.create(tmp_path / "a.study")
    with Store(study.path).writing() as store, workers() as pool:
        first = pl.DataFrame(
            {"id": ["a"], "text": ["Anfang"], "source": "a", "_own_id": "a", "_digest": ["0"]}
        )
        replace_all(store, [first], Tokenizer(lemmatize="de", rules=2), pool)
    study.add([{"text": THOUGHTS}])
    assert list(study.passages("Gedanken")["match"]) == ["Gedankens"]
    assert 'written "gedanken" count here as "gedanke" (3 uses)' in said.text
    assert count(study, "lemma:Gedanke") == 3
    with pytest.raises(WordtideError, match="kept only their lemmas"):
        study.words("form:Gedanken")
    before = study.words()
    study.clean(new_rules=True)
    assert (count(study, "form:Gedanken"), count(study, "Gedanken")) == (2, 3)
    study.clean(undo=True)
    assert study.words().equals(before) and count(study, "Gedanken") == 1


def test_cleaning_keeps_each_word_with_its_annotation(tmp_path):
    tokens = ["Menu menu/NOUN/NN", "cafÃ©s cafÃ©/NOUN/NNS", "gonna go/VERB/VBG to/PART/TO"]
    (tmp_path / "a.conllu").write_text(conllu("a", 1800, tokens * 2), "utf-8")
    study = study_from(tmp_path, tmp_path / "a.conllu", lemmas=True)
    before = study.words()
    study.clean(repair=True, drop="Menu")
    assert dict(study.words().iter_rows()) == {"café": 2, "go": 2, "to": 2}
    assert list(study.passages("*/NOUN lemma:go")["match"]) == ["cafés gonna"] * 2
    study.clean(undo=True)
    assert study.words().equals(before)


@pytest.fixture(scope="module")
def pipeline(tmp_path_factory):
    """A spaCy pipeline that tags by rules. "bank" is a verb after "to"."""
    import spacy

    nlp = spacy.blank("en")
    ruler = nlp.add_pipe("attribute_ruler")
    for form, lemma, pos in [
        ("went", "go", "VERB"),
        ("do", "do", "AUX"),
        ("n't", "not", "PART"),
        ("bank", "bank", "NOUN"),
        ("governments", "government", "NOUN"),
        ("mr.", "Mr.", "PROPN"),
    ]:
        ruler.add([[{"LOWER": form}]], {"LEMMA": lemma, "POS": pos})
    ruler.add([[{"LOWER": "to"}, {"LOWER": "bank"}]], {"POS": "VERB"}, index=1)
    nlp.meta |= {"name": "rules", "version": "1.0"}
    folder = tmp_path_factory.mktemp("pipeline")
    nlp.to_disk(folder)
    return folder


PARAGRAPH = "Mr. Ñu 😀 _went_ to\n   bank. Don't! The govern-\nments’ bank--a.m.\n\n"


def test_tagging_changes_no_word_of_a_long_text(study_of, pipeline, monkeypatch):
    monkeypatch.setattr("wordtide.corpus.tagging.spacy_tagger._PIECE", 300)
    rows = [{"id": "book", "text": PARAGRAPH * 50}, {"id": "mark", "text": "?"}]
    study = study_of(rows)
    untagged = study.words()
    study.add(rows, tag=pipeline)
    assert study.words().equals(untagged) and len(study.documents()) == 2
    for term, written in {
        "lemma:go": "went",
        "bank/VERB": "bank",
        "lemma:not": "Don't",
        "lemma:do lemma:not the": "Don't! The",
        "lemma:government": "govern- ments",
        "lemma:mr/PROPN": "Mr",
    }.items():
        assert list(study.passages(term)["match"]) == [written] * 50, term
    study.add(rows)
    assert study.info().facts["annotated_by"] == "spaCy’s en_rules 1.0"


def test_a_tagger_that_cannot_be_had_is_explained(study_of, pipeline, tmp_path, monkeypatch):
    with pytest.raises(WordtideError, match="spacy download"):
        study_of(["x"], tag="xx_none")
    with pytest.raises(WordtideError, match="could not load"):
        study_of(["x"], tag=tmp_path)
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(WordtideError, match=r'pip install ".\[tag\]"'):
        study_of(["x"], tag=pipeline)


@pytest.mark.parametrize("with_texts", [False, True])
def test_a_bundle_finds_the_annotation_again(treebank, pipeline, tmp_path, with_texts):
    (tmp_path / "b.txt").write_text(PARAGRAPH, "utf-8")
    study = study_from(tmp_path, treebank, lemmas=True)
    study.add(tmp_path / "b.txt", tag=pipeline)
    study.bundle(tmp_path / "a.zip", texts=with_texts)
    zipfile.ZipFile(tmp_path / "a.zip").extractall(tmp_path / "bundle")
    sources = [str(treebank), str(tmp_path / "b.txt"), "--tag", str(pipeline)]

    def ask(again):
        for term in (None, "*/VERB"):
            assert Study.open(again.study).words(term).equals(study.words(term))

    assert Repeat.run(tmp_path / "bundle", ask, [] if with_texts else sources) == 0
