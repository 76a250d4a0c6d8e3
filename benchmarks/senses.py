"""The labelling loop, with a coder who knows the true senses.

    python benchmarks/senses.py planted books.study --slices 1890 1910
    python benchmarks/senses.py authors
    python benchmarks/senses.py dwug books.study dwug_en --slices 1890 1910 --vectors vectors.npy
    python benchmarks/senses.py speed books.study car train lot

`planted` deals the books' authors into six periods, and writes some uses of real words as one
invented word. `authors` simulates authors who keep to their own senses. `dwug` takes DWUG EN's
human clusters for the coder. Its sentences are too few to train on, so the books go with them.
"""

import argparse
import itertools
import logging
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from planting import FIRST, Books
from scipy.special import expit, logit

import wordtide
from wordtide.compare.comparison import Comparison
from wordtide.corpus.labels.reading import labels_of
from wordtide.corpus.labels.subjects import Subject
from wordtide.corpus.search.terms import parse
from wordtide.embed.encoder.lens import lens_of
from wordtide.embed.encoder.transformer import DEFAULT_ENCODER
from wordtide.private_columns import ROW
from wordtide.senses.estimator import Evidence, estimate
from wordtide.senses.sense_shares import shares
from wordtide.senses.suggestions import suggest

USE = ["id", "offset"]
PERIODS, USES, LABELS = 6, 200, 60  # USES is for each period
RISING = [0.05, 0.1, 0.3, 0.5, 0.75, 0.9]
RARE = [0.02, 0.03, 0.04, 0.05, 0.06, 0.08]
JUMP = [0.05, 0.05, 0.05, 0.9, 0.9, 0.9]
TURN = [0.1, 0.1, 0.8, 0.1, 0.1, 0.1]
# The shares of every sense but the last, and whether each sense is a real word of its own.
CASES = {
    "rising": ([RISING], True),
    "jump": ([JUMP], True),
    "turning back": ([TURN], True),
    "steady": ([[0.4] * PERIODS], True),
    "rare third sense": ([RARE, RISING], True),
    "rising, labels unrelated to contexts": ([RISING], False),
    "turning back, labels unrelated": ([TURN], False),
}


def show(rows: pl.DataFrame) -> None:
    with pl.Config(
        tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, fmt_str_lengths=50, float_precision=3
    ):
        print(rows, flush=True)


def label(study: wordtide.Study, word: str, truth: pl.DataFrame, **request: int) -> None:
    sheet = study.label(word, **request).select(USE)
    study.label(word, sheet.join(truth.select(*USE, "sense"), on=USE))


def against_truth(table: pl.DataFrame, truth: pl.DataFrame) -> pl.DataFrame:
    """Each true sense in each slice. One that no label has counts as a share of 0 that missed."""
    senses = truth.filter(pl.col("sense") != "unclear").select("slice", label="sense")
    cells = senses.select("slice").unique().join(senses.select("label").unique(), how="cross")
    cells = cells.join(senses.group_by("slice", "label").len(), on=["slice", "label"], how="left")
    cells = cells.join(table, on=["slice", "label"], how="left")
    cells = cells.with_columns(pl.col("len", "share", "low", "high", "labelled").fill_null(0))
    return cells.select(
        "label",
        "share",
        "low",
        "high",
        true=pl.col("len") / pl.col("len").sum().over("slice"),
        by_hand=pl.col("labelled") / pl.col("labelled").sum().over("slice"),
        is_named=pl.col("label").is_in(table["label"].implode()),
    )


def scores() -> dict[str, pl.Expr]:
    true = pl.col("true")
    return {
        "error": ((pl.col("share") - true) ** 2).mean().sqrt(),
        "by_hand": ((pl.col("by_hand") - true) ** 2).mean().sqrt(),
        "coverage": true.is_between("low", "high").mean(),
        "width": (pl.col("high") - pl.col("low")).mean(),
    }


def accuracy(study: wordtide.Study, word: str, truth: pl.DataFrame) -> float:
    """Of the senses of all the uses, with those that were labelled."""
    found = study.passages(word, order="date", width=0).join(truth, on=USE)
    return (found["sense"] == found["sense_right"]).mean()


def plant(books: Books, path: Path, words: int, seed: int) -> tuple[wordtide.Study, pl.DataFrame]:
    """A trained study, and the true sense of each use of its invented words."""
    rng = np.random.default_rng(seed)
    period = books.deal(np.full(PERIODS, 1 / PERIODS), rng)
    book = np.repeat(np.arange(len(period)), books.lengths)
    counts = np.bincount(
        books.tokens * PERIODS + period[book], minlength=len(books.words) * PERIODS
    )
    is_fit = (counts.reshape(-1, PERIODS).min(axis=1) >= USES) & (books.counts < 6000)
    real = iter(rng.permutation(np.flatnonzero(is_fit)))
    candidates = np.flatnonzero(is_fit[books.tokens])
    names = map("".join, itertools.product("bcdfghklmnprstvw", repeat=2))

    rows = []
    for (case, (courses, are_apart)), _ in itertools.product(CASES.items(), range(words)):
        name = f"zq{next(names)}"
        sizes = np.rint(USES * np.array(courses)).astype(int)
        sizes = np.vstack([sizes, USES - sizes.sum(axis=0)])
        sources = [next(real) for _ in sizes] if are_apart else [next(real)] * len(sizes)
        uses_of = {x: rng.permutation(candidates[books.tokens[candidates] == x]) for x in sources}
        for sense, source in enumerate(sources):
            for n, size in enumerate(sizes[sense]):
                skipped = 0 if are_apart else sizes[:sense, n].sum()
                places = uses_of[source][period[book[uses_of[source]]] == n][skipped:][:size]
                rows += [(case, name, "abc"[sense], place) for place in places.tolist()]
    truth = pl.DataFrame(rows, ["case", "word", "sense", "place"], orient="row")

    tokens = books.words.gather(books.tokens).scatter(truth["place"], truth["word"])
    table = pl.DataFrame({"book": book, "token": tokens})
    step = pl.col("token").str.len_chars() + 1
    places = table.select("book", offset=(step.cum_sum() - step).over("book").cast(pl.Int64))
    texts = table.group_by("book", maintain_order=True).agg(pl.col("token").str.join(" "))["token"]
    documents = books.table.with_columns(slice=(FIRST + period).astype(str))
    places = places[truth["place"]]
    truth = truth.hstack(documents.select("id", "slice")[places["book"]]).hstack([places["offset"]])

    study = wordtide.Study.create(path)
    study.add(documents.rename({"slice": "period"}).with_columns(text=texts))
    study.train(seed=seed)  # before slicing, since only the pooled model is needed
    study.slice(by="period")
    return study, truth


def planted(given: argparse.Namespace, folder: Path) -> None:
    books = Books(wordtide.Study.open(given.study), given.slices, None)
    study, truth = plant(books, folder / "planted.study", given.words, given.seed)
    cells, taught = [], []
    for (case, word), own in truth.group_by("case", "word", maintain_order=True):
        label(study, word, own, sample=LABELS)
        table = study.senses(word)
        called = pl.lit((table["change_p"] < 0.05).any())
        facts = {"case": pl.lit(case), "called": called, "accuracy": table.facts["accuracy"]}
        cells.append(against_truth(table, own).with_columns(**facts))
        if case in ("rising", "steady"):
            taught.append(more_labels(study, word, own))
    every = pl.concat(cells)
    rare = every.filter(case="rare third sense", label="a").with_columns(case=pl.lit("  it alone"))
    by_case = pl.concat([every, rare]).group_by("case", maintain_order=True)
    show(by_case.agg(pl.col("accuracy", "called").mean(), **scores()))
    print("Uses with the right sense, before and after 20 more labels")
    show(pl.DataFrame(taught).mean())


def more_labels(study: wordtide.Study, word: str, truth: pl.DataFrame) -> dict[str, float]:
    """The labels are put back as they were after each way of choosing more."""
    found = {"before": accuracy(study, word, truth)}
    files = set(study.path.glob("labels/*/*.json"))
    for how in ("sample", "doubtful"):
        label(study, word, truth, **{how: 20})
        found[how] = accuracy(study, word, truth)
        for file in set(study.path.glob("labels/*/*.json")) - files:
            file.unlink()
    return found


def simulated(
    rng: np.random.Generator, course: list[float], authors: list[int], likeness: float
) -> Evidence:
    """Authors' shares vary about the period's. The scores would be right on 77% of even odds."""
    slices = np.arange(PERIODS).repeat(sum(authors))
    units = np.arange(PERIODS * len(authors)).repeat(authors * PERIODS)
    means, strength = np.repeat(course, len(authors)), 1 / likeness - 1
    has_sense = rng.random(len(units)) < rng.beta(strength * means, strength * (1 - means))[units]
    drawn = np.concatenate([rng.permutation(sum(authors)) < LABELS / PERIODS for _ in course])
    log_odds = 1.5 * (1.5 * (has_sense - 0.5) + rng.normal(size=len(units)))
    return Evidence(slices, units, expit(log_odds + logit(np.mean(course))), drawn * 1.0, has_sense)


def authors(given: argparse.Namespace, folder: Path) -> None:
    """The truth here is the share in the language, and not in the texts at hand."""
    rng, rows = np.random.default_rng(given.seed), []
    hands = {"20 alike": [10] * 20, "3 alike": [67] * 3, "one has 81%": [162] + [2] * 19}
    for (name, sizes), likeness in itertools.product(hands.items(), (0.1, 0.5, 0.9)):
        for _ in range(given.runs):
            low, high = estimate(simulated(rng, RISING, sizes, likeness)).interval()
            p = estimate(simulated(rng, [0.3] * PERIODS, sizes, likeness)).change_p(given.seed)
            covered = np.mean((low <= RISING) & (high >= RISING))
            rows.append((name, likeness, covered, np.mean(high - low), p < 0.05))
    columns = ["authors", "likeness", "coverage", "width", "steady called changed"]
    table = pl.DataFrame(rows, columns, orient="row")
    show(table.group_by("authors", "likeness", maintain_order=True).mean())


class Encoded:
    """Stands in for the encoder, with the vectors that it gave for DWUG's uses."""

    def __init__(self, study: wordtide.Study, vectors: np.ndarray) -> None:
        self.vectors, self.ids = vectors, study.documents()["id"]

    def encode(self, uses: pl.DataFrame, advance: object) -> np.ndarray:
        return self.vectors[self.ids.gather(uses[ROW]).str.strip_prefix("use ").cast(int)]


def with_books(uses: pl.DataFrame, given: argparse.Namespace, folder: Path) -> wordtide.Study:
    """A study of the uses, each a document, and of some books that are in no slice."""
    text = pl.format("{} {} {}", "left", "word", "right")
    books = wordtide.Study.open(given.study)
    ids = books.documents(where={"slice": given.slices})["id"]
    study = wordtide.Study.create(folder / "dwug.study")
    documents = uses.select("id", text=text, period="slice", author=pl.format("text {}", "unit"))
    study.add(documents, copies="all")  # two uses may have been given the same passage
    study.add(pl.DataFrame({"id": ids, "text": map(books.text, ids)}))
    study.train(seed=given.seed)
    study.slice(by="period")
    return study


def dwug(given: argparse.Namespace, folder: Path) -> None:
    from dwug import read_uses

    uses = read_uses(given.dwug).with_columns(
        id=pl.format("use {}", "row"),
        word="zq" + pl.col("word").str.replace("_", ""),  # one token, whatever its ending
        offset=pl.col("left").str.len_chars().cast(pl.Int64) + 1,
        slice=pl.when("later").then(pl.lit("1960")).otherwise(pl.lit("1810")),
        sense=pl.col("sense").cast(pl.String).replace("-1", "unclear"),
    )
    study = with_books(uses, given, folder)
    models, cells = study._models, []
    encoders = {"none": None}
    if given.vectors:
        lens = lens_of(DEFAULT_ENCODER)
        encoders["encoder"] = Encoded(study, lens.project(np.load(given.vectors)))
    comparison = Comparison.of_any(models.corpus, {})

    for (word,), truth in uses.group_by("word", maintain_order=True):
        clear = truth.filter(pl.col("sense") != "unclear")["sense"]
        commonest = clear.value_counts()["count"].max() / len(clear)
        for total, more in ((20, 20), (40, 20), (80, 40)):
            label(study, word, truth, sample=more)
            labels = labels_of(Subject.of_term(parse(models.corpus, word)))
            ids = models.corpus.documents["id"].gather(labels.subject.uses[ROW])
            true = ids.replace_strict(truth["id"], truth["sense"]).to_numpy()
            for name, encoder in encoders.items():
                found = suggest(models, labels, encoder)
                unseen = ~found.is_read & (true != "unclear")
                right = np.array(found.names)[found.senses] == true
                table = against_truth(shares(found, comparison, None, given.seed), truth)
                cells.append(
                    table.with_columns(
                        word=pl.lit(word),
                        several=commonest < 0.9,
                        labels=total,
                        encoder=pl.lit(name),
                        accuracy=right[unseen].mean(),
                        claimed=pl.lit(found.accuracy or found.commonest, pl.Float64),
                        commonest=commonest,
                    )
                )
    every = pl.concat(cells)
    for title, some in (
        ("All words", every),
        ("Commonest sense under 90%", every.filter("several")),
    ):
        print(f"{title}: {some['word'].n_unique()}. Shares are of the senses that some label has.")
        keys = ["encoder", "labels"]
        of_words = some.unique([*keys, "word"]).group_by(keys)
        table = of_words.agg(pl.col("accuracy", "claimed", "commonest").mean())
        of_cells = some.filter("is_named").group_by(keys).agg(**scores())
        missed = (pl.col("true") * ~pl.col("is_named")).sum() / pl.col("true").sum()
        table = table.join(of_cells, on=keys).join(some.group_by(keys).agg(unnamed=missed), on=keys)
        show(table.sort(keys, descending=[True, False]))


def speed(given: argparse.Namespace, folder: Path) -> None:
    """Seconds from a stored label to the shares, on a copy of the study, with any senses."""
    study, rows = wordtide.Study.open(shutil.copytree(given.study, folder / "copy.study")), []
    for word in given.terms:
        sheet = study.label(word, sample=LABELS + 5).select(USE)
        sheet = sheet.with_columns(sense=pl.Series(["one", "two", "three"] * LABELS)[: len(sheet)])
        seconds = []
        for some in (sheet[:LABELS], *sheet[LABELS:].iter_slices(1)):
            study.label(word, some)
            start = time.perf_counter()
            uses = study.senses(word).facts["uses"]
            seconds.append(time.perf_counter() - start)
        rows.append((word, uses, seconds[0], statistics.median(seconds[1:])))
    show(pl.DataFrame(rows, ["term", "uses", "first", "after each label"], orient="row"))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    parsers = {run: commands.add_parser(run.__name__) for run in (planted, authors, dwug, speed)}
    for run, one in parsers.items():
        one.set_defaults(run=run)
        one.add_argument("--seed", type=int, default=0)
        if run is not authors:
            one.add_argument("study", type=Path)
        if run in (planted, dwug):
            one.add_argument("--slices", nargs="+", required=True, help="whose books to use")
    parsers[planted].add_argument("--words", type=int, default=15, help="for each case")
    parsers[authors].add_argument("--runs", type=int, default=200)
    parsers[dwug].add_argument("dwug", type=Path)
    parsers[dwug].add_argument("--vectors", type=Path, help="the --cache of dwug.py")
    parsers[speed].add_argument("terms", nargs="+")
    given = parser.parse_args()
    logging.getLogger("wordtide").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as folder:
        given.run(given, Path(folder))


if __name__ == "__main__":
    main()
