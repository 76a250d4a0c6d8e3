"""The manual is true: its examples run, and it names exactly what the code offers."""

import inspect
import json
import re
import shlex
import shutil
import zipfile
from pathlib import Path

import polars as pl
import pytest
from corpora import MOVER, planted

import wordtide
import wordtide.web
from wordtide.cli import application, main
from wordtide.cli.plot import KINDS

ROOT = Path(__file__).parent.parent
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
COMMANDS = application().commands
SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
ONLY_PARSED = re.compile(r"^serve\b|--scheduler|txt-files")  # endless, a cluster, or 10 GB


def text(page):
    return PAGES[page].read_text("utf-8")


def rows(page):
    """The cells of every row of the page's tables."""
    lines = [line for line in text(page).splitlines() if line.startswith("|")]
    return [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines]


def options(cell):
    return set(re.findall(r"--[a-z-]+", cell))


def blocks(page):
    return re.findall(r"```(sh|python|toml)\n(.*?)```", text(page), re.DOTALL)


def test_each_command_is_listed_with_exactly_its_options():
    table = [row for row in rows("commands.md") if len(row) == 3]
    listed = {}
    for usage, _, given in table:
        if usage.startswith("`"):
            groups = re.findall(r"[a-z]+", re.sub(r"`.*?`", "", given))
            shared = [options(cell) for group, cell, _ in table if group in groups]
            listed[usage.strip("`").split()[0]] = options(given).union(*shared)
    assert listed == {
        name: options(" ".join(o for p in command.params for o in p.opts + p.secondary_opts))
        for name, command in COMMANDS.items()
    }
    assert all(f"`{kind}" in text("commands.md").partition("## Figures")[2] for kind in KINDS)


def test_every_command_and_option_has_help():
    for command in COMMANDS.values():
        assert command.help
        assert [p.name for p in command.params if not p.help] == []


def test_the_public_api_is_exactly_what_the_manual_promises(trained):
    def arguments(function):
        """Those by position in order, and the others as a set."""
        every = inspect.signature(function).parameters.values()
        bare = [p.replace(annotation=p.empty, default=p.empty) for p in every]
        return listed(str(inspect.Signature(bare))[1:-1])

    def listed(cell):
        cell = cell.replace("`", "").replace("concept options", ", ".join(concept_options))
        first, star, rest = cell.partition("*")
        return first, star, set(rest.split(", "))

    (sentence,) = re.findall(r"The concept options are (.*?)\.\n", text("python.md"), re.DOTALL)
    concept_options = re.findall(r"`(\w+)`", sentence)

    def public(prefix, owner):
        found = inspect.getmembers(owner, inspect.isroutine)
        return {
            f"{'Study' if name in ('create', 'open', 'preview') else prefix}.{name}": arguments(
                function
            )
            for name, function in found
            if not name.startswith("_")
        }

    promised = {row[0].strip("`"): listed(row[1]) for row in rows("python.md") if "." in row[0]}
    assert promised == (
        public("study", trained)
        | public("study.plot", trained.plot)
        | public("wordtide.web", wordtide.web)
    )
    assert wordtide.__all__ == [
        "NotFoundError",
        "Study",
        "StudyError",
        "WordtideError",
        "__version__",
    ]


def test_tables_have_the_promised_columns(trained):
    named = {row[0]: set(re.findall(r"`(\w+)`", row[-1])) for row in rows("python.md")}
    sea = {"sea": ["ship"]}
    tables = {
        "`documents`": [trained.documents().drop("kind")],
        "`problems`": [trained.problems()],
        "`check`": [trained.check()],
        "`variants`": [trained.variants()],
        "`slices`": [trained.slices()],
        "`words`": [trained.words()],
        "`info`": [trained.info()],
        "`drift`": [trained.drift(words=MOVER, method="cosine").drop("flag")],
        "`balance`": [trained.balance()],
        "`keywords`": [trained.keywords()],
        "`frequency`": [trained.frequency(MOVER)],
        "`turnover`": [trained.turnover()],
        "`timeline`": [trained.timeline(MOVER, method=m) for m in ("context", "jaccard")],
        "`neighbors`": [trained.neighbors(MOVER)],
        "`passages`": [trained.passages(MOVER)],
        "`concepts`": [trained.concepts(sea, per_slice=True)],
        "`collocates`": [trained.collocates(MOVER, 1800)],
        "`associate`": [trained.associate(MOVER, toward="ship")],
        "`spread`": [trained.spread(MOVER, by="kind").drop("kind")],
        "`cfidf`": [trained.cfidf(sea), trained.cfidf(sea, by="kind").drop("kind")],
    }
    not_columns = {"words", "context", "per_slice", "by"}
    for name, found in tables.items():
        assert {c for table in found for c in table.columns} == named[name] - not_columns, name
    assert set(trained.drift(words=MOVER).columns) == (
        named["`drift`"] - not_columns | named["… `context`"]
    )


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text(page)):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


@pytest.fixture(scope="module")
def workplace(tmp_path_factory):
    """A folder with the demo, and the files that the examples speak of."""
    folder = tmp_path_factory.mktemp("workplace")
    with pytest.raises(SystemExit, match="0"):
        main(["demo", "-o", str(folder / "demo.study")])
    texts = pl.DataFrame(planted()).with_columns(
        pl.col("text").str.replace_many({"army": "war", "coin": "money", "aunt": "love"})
    )
    texts.select("text", genre="kind", released="year").write_csv(folder / "songs.csv")
    texts.select("author", "year", file=pl.col("id") + ".txt").write_excel(folder / "list.xlsx")
    (folder / "news.csv").write_text("date,text\n2020-03-15,Shut.\n2020-09-01,Open.\n")
    (folder / "blocs.csv").write_text("country,bloc\nUSA,West\n")
    (folder / "speeches").mkdir()
    (folder / "speeches/USA_35_1980.txt").write_text("Peace.")
    (folder / "letters").mkdir()
    with zipfile.ZipFile(folder / "letters.zip", "w") as archive:
        for name, letter in texts.select("id", "text").iter_rows():
            (folder / "letters" / f"{name}.txt").write_text(letter)
            archive.writestr(f"{name}.txt", letter)
    return folder


def test_the_demo_gives_a_full_ranking_and_a_report(workplace):
    ranking = wordtide.Study.open(workplace / "demo.study").drift()
    assert (ranking["q"] < 0.05).sum() > 100
    standing = set(ranking.filter("stands_out")["word"])
    assert {"issues", "uniform", "want"} <= standing
    assert not {"year", "years", "two", "men"} & standing
    assert ranking["stands_out"].head(20).all()
    assert "Democratic" in (workplace / "demo.study/report.html").read_text("utf-8")


def tutorial_says(pattern):
    """What the pattern's groups find. If you reword the tutorial, reword the pattern."""
    found = re.search(pattern, " ".join(text("tutorial.md").split()))
    assert found, f"The tutorial no longer says: {pattern}"
    return found.groups()


def test_the_demo_gives_the_verdicts_that_the_tutorial_says(workplace):
    demo = wordtide.Study.open(workplace / "demo.study")
    tutorial_says(r"In the demo it finds nothing")
    assert demo.check().is_empty()
    (near_the_top,) = tutorial_says(r"Among the top twenty, \*(\w+)\*")
    assert near_the_top in demo.drift(top=20)["word"]

    word, date = tutorial_says(r"\*(\w+)\* stands out, and most likely changed in ([\w-]+)")
    assert demo.drift(words=word).select("stands_out", "changed_in").row(0) == (True, date)
    word, flag = tutorial_says(r"\*(\w+)\* does not stand out, .*? the flag `(\w+)`")
    verdict = demo.drift(words=word)
    assert verdict.select("stands_out", "changed_in", "flag").row(0) == (False, None, flag)
    assert verdict["q"][0] < 0.01
    (word,) = tutorial_says(r"\*(\w+)\* has a low `q`, but its score lies near the line")
    score, q = demo.drift(words=word).select("score", "q").row(0)
    assert q < 0.01
    assert score == pytest.approx(demo.drift().filter("stands_out")["score"].min(), abs=0.15)


def test_a_range_of_dates_that_reaches_the_present_is_worded_so(workplace, caplog):
    caplog.set_level("INFO", "wordtide")
    demo = wordtide.Study.open(workplace / "demo.study")
    dated = demo.drift().filter(changed_earliest="1850-1899", changed_latest="1981-now")
    demo.timeline(dated["word"][0])
    assert "between 1850 and now, most likely around" in caplog.text


def test_the_demo_gives_the_evidence_that_the_tutorial_says(workplace):
    demo = wordtide.Study.open(workplace / "demo.study")
    beside = demo.collocates("energy", *tutorial_says(r"energy --from (\S+) --to (\S+)"), top=10)
    for pattern in (r"\*(\w+)\* goes from (\d+) to (\d+)", r"and \*(\w+)\* from (\d+) to (\d+)"):
        word, before, after = tutorial_says(pattern)
        assert beside.filter(collocate=word)["count"].to_list() == [int(before), int(after)]

    toward, against = tutorial_says(r"--with (\S+) --against (\S+)")
    early, late = tutorial_says(r"courage in ([\w-]+), and nearer to fuel in ([\w-]+)")
    leaning = demo.associate("energy", toward=toward, against=against)
    assert leaning.filter(slice=early)["high"].item() < 0 < leaning.filter(slice=late)["low"].item()

    (start,) = tutorial_says(r"energy --by party --from (\S+)")
    tutorial_says(r"both parties took up the later use, and that no party led that change")
    parties = demo.spread("energy", by="party", start=start)
    assert set(parties.drop_nulls("adopted_in")["party"]) == {"Democratic", "Republican"}
    assert "led" not in parties["role"]
    assert demo.spread("year", by="party")["adopted_in"].count() == 0


def test_the_notebook_gives_the_curve_that_the_tutorial_says(workplace, tmp_path, monkeypatch):
    shutil.copytree(workplace / "demo.study", tmp_path / "demo.study")
    shutil.copy(ROOT / "examples/energy_labels.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    notebook = json.loads((ROOT / "examples/sense_curve.ipynb").read_bytes())
    names = {}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            assert (cell["outputs"], cell["execution_count"]) == ([], None)
            exec(compile("".join(cell["source"]), cell["id"], "exec"), names)

    # If another sample is drawn, its passages must be read and labelled again.
    assert names["labels"]["chosen"].to_list() == ["random"] * 60
    assert Path("energy.pdf").read_bytes().startswith(b"%PDF")
    assert ">fuel<" in names["curve"]._repr_mimebundle_()["image/svg+xml"]
    sense, first, last = tutorial_says(r"\*(\w+)\* goes from (\d+)% of the uses to (\d+)%")
    percents = 100 * names["shares"].filter(label=sense)["share"]
    assert [percents[0], percents[-1]] == pytest.approx([int(first), int(last)], abs=1)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)])
def test_examples_run(page, workplace, command, tmp_path, monkeypatch):
    monkeypatch.setattr("wordtide.change.methods.encoder_test.scoring.SAMPLE_USES", 20)
    for size in ("_SENSE_USES", "_LEAST_IN_SLICE"):
        monkeypatch.setattr(f"wordtide.senses.like_uses.{size}", 20)
    monkeypatch.setattr("wordtide.embed.encoder.use_vectors.WIDTH", 40)
    shutil.copytree(workplace, tmp_path, dirs_exist_ok=True)
    names = {}
    for language, code in blocks(page):
        if language == "toml":
            Path("example.toml").write_text(code, "utf-8")
            assert command("concepts demo.study --concepts example.toml").code == 0
        elif language == "python":
            exec(compile(code, page, "exec"), names)
        for line in re.findall(r"(?:^|bin/)wordtide (.*)", code.replace("\\\n", ""), re.MULTILINE):
            name, *rest = shlex.split(line, comments=True)
            if ONLY_PARSED.search(line):
                COMMANDS[name].make_context(name, rest)
                continue
            if "senses" in line or "contextual" in line:
                rest += ["--encoder", SMALL_ENCODER]
            done = command(shlex.join([name, *rest]))
            assert done.code == 0, f"{line}\n{done.err}"
