"""A bundle, unpacked somewhere else, gives its tables again and holds no text."""

import hashlib
import io
import json
import runpy
import shutil
import sys
import zipfile
from pathlib import Path

import polars as pl
import pytest
from corpora import MOVER, QUICK, planted

import wordtide

SECRET = "a sentence that the owners of these texts would not have anybody publish"
PUBLISHED = """
import sys
from pathlib import Path

from wordtide import Study
from wordtide.bundle import Repeat


def repeat(again):
    study = Study.open(again.study)
    study.train(dim=24, epochs=1, **again.entries)
    again.check("tables/cfidf.csv", study.cfidf(again.concepts, idf="auto"))
    study.plot.save(study.plot.concepts(again.concepts), again.output("figures/concepts.svg"))


sys.exit(Repeat.run(Path(__file__).parent, repeat))
"""


@pytest.fixture(autouse=True)
def quick_figures(monkeypatch):
    """Charts are made, but not rendered, which the tests of figures do."""
    monkeypatch.setattr("wordtide.charts.vega.to_svg", lambda spec: "<svg/>")


@pytest.fixture
def repeat(tmp_path, monkeypatch, capsys):
    """Unpacks a bundle in an empty folder, once, and runs its script."""

    def run(bundle, *arguments):
        folder = tmp_path / "elsewhere"
        if not folder.exists():
            zipfile.ZipFile(bundle).extractall(folder)
        monkeypatch.chdir(folder)
        monkeypatch.setattr(sys, "argv", ["repeat.py", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            runpy.run_path("repeat.py", run_name="__main__")
        return ended.value.code, capsys.readouterr().out

    return run


def contents(bundle):
    with zipfile.ZipFile(bundle) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_the_script_gives_the_same_tables_from_moved_texts(tmp_path, repeat, said):
    rows = planted(authors=9, sentences=60)
    rows[0]["text"] += f" {SECRET}."
    texts, study = tmp_path / "texts", wordtide.Study.create(tmp_path / "s.study")
    texts.mkdir()
    for row in rows[:12]:
        (texts / f"{row['id']}.txt").write_text(row["text"], "utf-8")
    about = pl.DataFrame(rows).drop("text").with_columns(abstract=pl.format(SECRET + " {}", "id"))
    study.add(texts, metadata=about.head(12).with_columns(pl.col("id") + ".txt"))
    later = pl.DataFrame(rows[12:]).rename({"text": "said"}).with_columns(text=pl.lit("a decoy"))
    later.write_csv(tmp_path / "later.csv")
    study.add(tmp_path / "later.csv", text_column="said")
    study.remove("1800-1.txt")
    study.annotate(pl.DataFrame({"kind": ["a", "b"], "side": ["it's", '=1+"1']}), on="kind")
    study.slice(every=100)
    study.train(**QUICK, seed=5, phrases=["the ship"], spelling={"keel": "deck"})
    asked = {"words": [MOVER, "sa*|the ship"], "toward": "tide", "by": "side"}
    study.bundle(tmp_path / "b.zip", **asked, concepts=["sea=ship", "cash"], size=6)

    files = contents(tmp_path / "b.zip")
    stored = pl.read_parquet(files.pop("documents.parquet")).write_csv().encode()
    for content in (stored, *files.values()):
        assert b"owners of these" not in content
        assert tmp_path.name.encode() not in content
    assert not any(b",match," in content for content in files.values())
    assert 'seem to hold text: "abstract"' in said.text
    kinds = {Path(name).stem.split("-")[0] for name in files if name.startswith("tables/")}
    assert kinds >= {"drift", "timeline", "collocates", "associate", "spread", "cfidf", "trend"}
    assert {"tables/trend-groups.csv", "figures/trend-groups.svg"} < set(files)
    documents = pl.read_csv(files["documents.csv"])
    digest = hashlib.sha256(study.text("1800-0.txt").encode()).hexdigest()
    assert digest.startswith(documents.filter(id="1800-0.txt")["checksum"].item())
    scores = study.cfidf(["sea=ship", "cash"], size=6)["cfidf"].to_list()
    assert pl.read_csv(files["tables/cfidf.csv"])["cfidf"].to_list() == pytest.approx(scores)

    for i, path in enumerate(sorted(texts.iterdir(), reverse=True)):
        path.rename(texts / f"renamed {i}.txt")
    code, out = repeat(tmp_path / "b.zip", texts, tmp_path / "later.csv")
    tables = [name for name in files if name.startswith("tables/")]
    assert (code, out.splitlines()[-1]) == (0, f"The same: {len(tables)} of {len(tables)} tables.")
    again = wordtide.Study.open("repeated/again.study")
    assert again.documents().equals(study.documents().drop("abstract"))
    assert again.drift().equals(study.drift())
    assert all(Path("repeated", name).is_file() for name in files if name.startswith("figures/"))


@pytest.fixture
def songs(tmp_path):
    """A study with no model and no slices, whose file holds three documents."""
    (file := tmp_path / "songs.txt").write_text(
        "money and love\n***\ncash, cash\n***\nwar", "utf-8"
    )
    study = wordtide.Study.create(tmp_path / "songs.study")
    study.add(file, split=r"\*\*\*")
    return study, file, {"concepts": {"money": {"words": ["money", "cash"]}}}


def test_the_script_says_what_is_missing_and_what_differs(songs, tmp_path, repeat):
    study, file, asked = songs
    study.bundle(bundle := tmp_path / "b.zip", **asked)
    assert repeat(bundle, file)[0] == 0
    assert "holds no texts" in repeat(bundle)[1]
    table = Path("tables/cfidf.csv")
    table.write_bytes(table.read_bytes().replace(b"money,2,", b"money,3,"))
    code, out = repeat(bundle, file)
    assert code == 1
    assert "tables/cfidf.csv: differs in 1 of 3 rows, in hits" in out
    assert "NOT THE SAME: 1 of 2 tables" in out
    file.write_text(file.read_text().replace("war", "peace"))
    code, out = repeat(bundle, file)
    assert (code, "checksum of 1 of the 3 documents" in out) == (2, True)
    code, out = repeat(bundle, file, "--partial")
    assert (code, "without 1 document" in out, "2 rows, not 3" in out) == (1, True, True)


def test_a_script_that_version_0_2_wrote_still_runs(tmp_path, study_of, repeat):
    study = study_of(planted(authors=2, sentences=30))
    study.slice(every=100)
    study.train(**QUICK, phrases=["the ship"])
    concepts = {"sea": {"words": ["the ship"]}}
    study.bundle(tmp_path / "b.zip", concepts=concepts, texts=True, balance="auto")
    shutil.unpack_archive(tmp_path / "b.zip", tmp_path / "elsewhere")
    (tmp_path / "elsewhere" / "repeat.py").write_text(PUBLISHED)
    code, out = repeat(tmp_path / "b.zip")
    assert (code, out.splitlines()[-1]) == (0, "The same: 1 of 1 table.")
    assert Path("repeated/figures/concepts.svg").is_file()


def test_options_that_an_older_study_did_not_record_go_to_the_script(songs, tmp_path, repeat):
    study, file, asked = songs
    manifest = json.loads((study.path / "wordtide.json").read_bytes())
    del manifest["sources"], manifest["checksum"]
    (study.path / "wordtide.json").write_text(json.dumps(manifest))
    study.bundle(bundle := tmp_path / "b.zip", **asked)
    assert repeat(bundle, file)[0] == 2
    assert repeat(bundle, file, "--split", r"\*\*\*")[0] == 0


def test_with_its_texts_a_bundle_needs_nothing_else_and_is_the_same_each_time(
    songs, tmp_path, repeat
):
    study, _, asked = songs
    for name in ("a.zip", "b.zip"):
        study.bundle(tmp_path / name, **asked, texts=True)
    assert (tmp_path / "a.zip").read_bytes() == (tmp_path / "b.zip").read_bytes()
    texts = pl.read_ndjson(io.BytesIO(contents(tmp_path / "a.zip")["texts.jsonl"]))
    assert texts["text"].to_list() == [study.text(id_) for id_ in texts["id"]]
    assert repeat(tmp_path / "a.zip")[0] == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-o b.tar", ".zip"),
        ("-o b.zip --words enjin", "does not occur"),
        ("-o b.zip --with ship", "needs --words"),
        ("-o b.zip --by kid", 'Did you mean "kind"'),
        ("-o b.zip --balance genre", "no column"),
        ("-o b.zip --unit kid", "no column"),
        ("-o b.zip --method cosin", "cosine"),
        ("-o b.zip --width 85", "85mm"),
        ("-o b.zip --size 5", "No concept"),
        ("-o no/b.zip", "Cannot write"),
    ],
)
def test_a_mistake_is_an_error_and_writes_nothing(trained, command, tmp_path, options, message):
    outcome = command(f"bundle {trained.path.as_posix()} {options}")
    assert (outcome.code, message in outcome.err) == (2, True)
    assert list(tmp_path.iterdir()) == []
