"""Every option of every question, in every front end. The cases come from the declarations.

A new parameter fails these tests until `EXAMPLES` has a value for it.
"""

import inspect
import random
import zlib
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from corpora import MOVER, QUICK, WORDS, planted

import wordtide
from wordtide.cli import application
from wordtide.embed.encoder.use_vectors import UseEncoder
from wordtide.questions.answers import attempt
from wordtide.questions.building_options import Annotating, Reading, Running, Slicing, Training
from wordtide.questions.notation.address import as_query
from wordtide.questions.notation.command_line import as_command
from wordtide.questions.notation.python_line import as_python
from wordtide.questions.publishing_options import Article, Report
from wordtide.questions.question import Figure, Table
from wordtide.questions.registry import FIGURES, QUESTIONS, TABLES
from wordtide.runtime.messages import Option, flag
from wordtide.web import write_report

THREE = {"ship": {"seeds": "ship"}, "barn": {"seeds": "barn"}, "cash": {"seeds": "cash"}}
REQUIRED = {"word": MOVER, "words": [MOVER], "toward": ["ship"], "concepts": THREE, "id": "1800-0"}
ROWS = {"years": (1800, 1850, 1900), "authors": 12, "sentences": 60}
REQUIRED |= {"offset": 0, "match": planted(**ROWS)[0]["text"].split()[0]}
EXAMPLES = {
    "offset": 1,
    "match": "zebra",
    ("quote", "width"): 20,
    "word": "ship",
    "words": ["ship", "barn"],
    "term": "s*",
    "id": "1800-1",
    "start": "1850",
    "end": "1850",
    "slice": "1850",
    "slices": ["1850", "1900"],
    "where": ["kind=a"],
    "among": ["kind=a"],
    "unit": "pair",
    "balance": "genre",
    "by": "kind",
    "color": "kind",
    "method": "cosine",
    "k": 5,
    "top": 1,
    "min_count": 150,
    "search": "1850",
    "sort": "word:desc",
    "order": "date",
    "toward": ["barn"],
    "against": ["cash"],
    "collocate": "ship",
    "smooth": 2,
    "every": "100",
    "window": 2,
    "side": "left",
    "pos": "ADJ",
    "width": "85mm",
    "events": Path("events.csv"),
    "concepts": THREE | {"ship": {"seeds": "army"}},
    "threshold": 0.99,
    "size": 3,
    "vectors": Path("vectors.txt"),
    "idf": "document",
    "encoder": "another",
    "device": "cpu",
    "sample": 70,
    ("documents", "sort"): "year:desc",
    ("passages", "width"): 20,
    ("passages", "against"): "1850",
    ("passages", "concepts"): {MOVER: {"seeds": "army"}},
    ("neighbors", "slice"): ["1850"],
    ("cfidf", "by"): ["kind"],
}
CASES = [(kind, name) for kind in QUESTIONS for name in kind.parameters()]
EVERY_OPTION = {name for kind, name in CASES if not kind.parameters()[name].argument}
each_question = pytest.mark.parametrize("kind", QUESTIONS, ids=lambda kind: kind.route())


def example(kind, name):
    parameter = kind.parameters()[name]
    if parameter.is_switch:
        return True
    value = EXAMPLES.get((kind.name, name)) or EXAMPLES[name]
    return [value] if parameter.is_list and isinstance(value, str) else value


def plainest(kind):
    """The least that it can be asked with. Concepts are small, so that they differ."""
    values = {name: REQUIRED[name] for name, p in kind.parameters().items() if p.required}
    if kind.name == "passages":
        values["word"] = MOVER
    if "concepts" in values:
        values["size"] = 6
    return values


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """It has a name, words that come and go, and genres that the slices mix differently."""
    rows = planted(**ROWS)
    for n, row in enumerate(rows):
        late = row["year"] == 1900
        row |= {"pair": f"{row['year']} {n // 3}", "genre": "xy"[n % 12 < (8 if late else 4)]}
        row["text"] += " The ship of Ahab and the sail." * 8
        if row["year"] == 1800:
            row["text"] += " The quill and the wig." * 8
        if late:
            row["text"] += " The radio and the radar of Morse." * 8
    rows[0]["text"] += " Zounds."
    study = wordtide.Study.create(tmp_path_factory.mktemp("options") / "s.study")
    study.add(rows, copies="all")  # every document ends in the same sentences
    study.clean(passage="Zounds")
    study.slice(every=50)
    study.train(**QUICK)
    return study


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("events.csv").write_text("year,label\n1861,A war\n")
    words = [word for topic in WORDS.values() for word in topic]
    vectors = np.random.default_rng(0).normal(size=(len(words), 4))
    lines = [" ".join([word, *map(str, row)]) for word, row in zip(words, vectors, strict=True)]
    Path("vectors.txt").write_text("\n".join([f"{len(words)} 4", *lines]))


@pytest.fixture
def encoder_calls(monkeypatch):
    """Stands in for the language model, and records what it was given."""
    calls = []

    def encode(self, texts, advance=None):
        calls.append((self.name, self.device, len(texts)))
        seeds = [zlib.crc32("".join(row).encode()) for row in texts["left", "match"].rows()]
        return np.array([np.random.default_rng(seed).normal(size=8) for seed in seeds], np.float32)

    monkeypatch.setattr(UseEncoder, "encode_texts", encode)
    monkeypatch.setattr(UseEncoder, "uses_per_second", lambda *_: 1e6)
    return calls


def warns_of(answer, name):
    idle = [note.text for note in answer.notes if "has no effect" in str(note)]
    return any(Option(name) in message.mentions for message in idle)


@each_question
def test_an_option_changes_the_answer_or_is_refused(study, files, encoder_calls, kind):
    def outcome(values):
        line = as_python(kind(**values))
        encoder_calls.clear()
        answer = attempt(eval, line, {"study": study, "PosixPath": Path, "WindowsPath": Path})
        value = answer.value
        if isinstance(value, pl.DataFrame):
            value = value.write_json()
        elif issubclass(kind, Figure) and not answer.error:
            value = value.to_json(validate=False)
        return answer, (value, [*encoder_calls])

    plain, plain_value = outcome(plainest(kind))
    assert not plain.error
    silent = []
    for name in kind.parameters():
        answer, value = outcome(plainest(kind) | {name: example(kind, name)})
        if value == plain_value and not warns_of(answer, name):  # an error has no value
            silent.append(name)
    assert silent == []


@pytest.fixture
def received(monkeypatch):
    """The questions that reach the study. None is answered."""
    questions = []

    def record(self, models):
        questions.append(self)
        raise wordtide.WordtideError("Recorded.")

    for kind in QUESTIONS:
        monkeypatch.setattr(kind, "answer", record)
    return questions


@each_question
def test_an_option_arrives_through_python_a_route_and_a_command(
    study, client_of, command, received, kind
):
    client = client_of(study)
    for name, parameter in kind.parameters().items():
        question = kind(**plainest(kind) | {name: example(kind, name)})
        expected = question.given()
        received.clear()
        with pytest.raises(wordtide.WordtideError, match="Recorded"):
            question.put_to(study)
        assert _lists(received.pop().given()) == expected

        if name == "threshold":  # an address gives it for each concept
            expected = plainest(kind) | {"concepts": {"ship": {"seeds": "ship", name: 0.99}}}
            question = kind(**expected)
        query = as_query(question) if parameter.in_routes else as_query(question) | {name: "x"}
        error = client.get(f"/api/{kind.route()}", params=query).json()["error"]
        if parameter.in_routes:
            limit = {"top": 100} if kind.name == "passages" else {}
            assert _lists(received.pop().given()) == limit | expected
        else:
            assert f'does not take "{name}"' in error

        if kind.name not in ("text", "quote"):  # which have no command
            line = as_command(question, study.path.as_posix()).removeprefix("wordtide ")
            assert "Recorded" in command(line).err, line
            assert _as_concepts(_lists(received.pop().given())) == expected, line


def _lists(values):
    return {name: [*value] if isinstance(value, tuple) else value for name, value in values.items()}


def _as_concepts(values):
    """A command gives concepts as texts, and their thresholds apart."""
    if "concepts" not in values:
        return values
    thresholds = values.pop("threshold", {})
    concepts = {}
    for text in values["concepts"]:
        name = text.partition("=")[0]
        concepts[name] = {"seeds": text.rpartition("=")[2]}
        if name in thresholds:
            concepts[name]["threshold"] = thresholds[name]
    return values | {"concepts": concepts}


@each_question
def test_the_options_of_other_questions_are_refused(study, client_of, command, received, kind):
    client, question = client_of(study), kind(**plainest(kind))
    by_position, by_name = question.arguments()
    method = getattr(study.plot if issubclass(kind, Figure) else study, kind.name)
    foreign = EVERY_OPTION - kind.parameters().keys()
    for name in foreign:
        with pytest.raises(TypeError):
            method(*by_position, **by_name, **{name: "1"})
        response = client.get(f"/api/{kind.route()}", params=as_query(question) | {name: "1"})
        assert response.status_code == 400, name
    if issubclass(kind, Figure):
        foreign -= {"start", "end", "slice"} if "slices" in kind.parameters() else set()
        line = as_command(question, study.path.as_posix()).removeprefix("wordtide ")
        of_figures = foreign & {name for figure in FIGURES for name in figure.parameters()}
        for name in random.Random(kind.name).sample(sorted(of_figures), 5):  # one check refuses all
            other = next(figure for figure in FIGURES if name in figure.parameters())
            value = "" if other.parameters()[name].is_switch else "1"
            if name != "words":
                assert f"does not take {flag(name)}" in command(f"{line} {flag(name)} {value}").err
    elif issubclass(kind, Table) and kind.purpose:
        parser = application().commands[kind.name]
        assert not foreign & {p.name for p in parser.params}
    assert received == []


def defaults(function, but=("self", "path", "study", "sources", "options")):
    every = inspect.signature(function).parameters.values()
    return {p.name: None if p.default is p.empty else p.default for p in every if p.name not in but}


def declared(*kinds):
    return {name: p.default for kind in kinds for name, p in kind.parameters().items()}


def test_the_signatures_are_those_that_are_declared():
    study = wordtide.Study
    for kind in set(QUESTIONS) - set(FIGURES):
        assert defaults(getattr(study, kind.name)) == declared(kind), kind.name
    assert defaults(study.bundle) == declared(Article)
    assert defaults(study.add) == declared(Reading, Running)
    assert defaults(study.annotate) == declared(Annotating)
    assert defaults(study.slice) == declared(Slicing)
    assert defaults(study.train) == declared(Training, Running)
    assert defaults(write_report).items() <= declared(Report).items()


@pytest.mark.parametrize("kind", TABLES, ids=lambda kind: kind.name)
def test_a_table_has_its_declared_columns_and_a_view(study, encoder_calls, kind):
    question = kind(**plainest(kind))
    table = question.put_to(study)
    assert set(kind.columns) <= set(table.columns)
    assert question.view(table).table.width
