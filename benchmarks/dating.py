"""How often a planted change gets a date, and whether its range holds the truth.

python benchmarks/dating.py STUDY [--pairs 50] [--longest 6000] [--seeds 3 4] [--keep FOLDER]
    [--split 8] [--basic WORDS.txt] [--variants]

The study's documents stay in their own slices, so the language drifts as it really did. Pairs of
equally frequent words trade a share of their uses: at once, or by even steps over several slices.
With `--split`, each slice is then dealt into that many thin ones, and a timeline gives the dates.
"""

import argparse
import logging
import shutil
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import wordtide

FIRST = 1901  # Slices are named by years, since only periods that follow one another date a change.
DATES = pl.col("changed_in", "changed_earliest", "changed_latest")
MOST_VARIANTS = 150
SHARES = (0.5, 0.8)
LEAST_USES, MOST_USES = 30, 400  # in each slice; and on average


def read(study: wordtide.Study, longest: int) -> pl.DataFrame:
    """Each document's slice as a number, and its first `longest` words."""
    labels = study.slices()["slice"]
    documents = study.documents().drop_nulls("slice")
    texts = pl.Series([study.text(id_)[: 10 * longest] for id_ in documents["id"]])
    return documents.select(
        "id",
        "author",
        place=pl.col("slice").replace_strict(labels, range(len(labels))),
        word=texts.str.to_lowercase().str.extract_all(r"\p{L}+").list.head(longest),
    )


def changes(uses: pl.DataFrame, pairs: int, rng: np.random.Generator) -> pl.DataFrame:
    """Two words, the share that they trade, and the first and last slice in which that grows."""
    slices = uses["place"].n_unique()
    counts = uses.group_by("word", "place").len()
    counts = counts.with_columns(rate=pl.col("len") / pl.col("len").sum().over("place"))
    words = counts.group_by("word").agg(
        uses=pl.col("len").mean(),
        everywhere=(pl.col("len") >= LEAST_USES).sum() == slices,
        # A word that is dying out would trade a larger share of its uses in some slices.
        steady=pl.col("rate").max() < 3 * pl.col("rate").min(),
    )
    pool = words.filter("everywhere", "steady", pl.col("uses") <= MOST_USES).sort("uses", "word")
    paired = pool["word"].head(len(pool) // 2 * 2).to_numpy().reshape(-1, 2)
    rows = []
    for n, (word, other) in enumerate(rng.permutation(paired)[:pairs]):
        steps = 1 if n % 2 == 0 else rng.integers(3, slices)
        first = rng.integers(1, slices - steps + 1)
        rows.append((word, other, SHARES[n // 2 % 2], first, first + steps - 1))
    return pl.DataFrame(rows, ["word", "other", "share", "first", "last"], orient="row")


def plant(source: pl.DataFrame, folder: Path, pairs: int, seed: int) -> None:
    """Write a trained study, and the truth beside it."""
    rng = np.random.default_rng(seed)
    uses = source.explode("word", empty_as_null=False).with_row_index("at")
    truth = changes(uses, pairs, rng)
    chosen = uses.filter(pl.col("word").is_in([*truth["word"], *truth["other"]]))
    places, replacements = [], []
    for word, other, share, first, last in truth.rows():
        for place in range(first, source["place"].max() + 1):
            own, others = (chosen.filter(word=x, place=place)["at"] for x in (word, other))
            progress = min(1, (place - first + 1) / (last - first + 1))
            size = round(share * progress * min(len(own), len(others)))
            for at, replacement in ((own, other), (others, word)):
                places += rng.choice(at, size, replace=False).tolist()
                replacements += [replacement] * size
    order = np.argsort(places)
    words = uses["word"].scatter(np.array(places)[order], pl.Series(replacements).gather(order))
    documents = uses.with_columns(words).group_by("id", maintain_order=True)
    study = wordtide.Study.create(folder / "planted.study")
    study.add(
        documents.agg(
            pl.col("author").first(),
            period=(FIRST + pl.col("place").first()).cast(pl.String),
            text=pl.col("word").str.join(" "),
        )
    )
    study.slice(by="period")
    study.train(seed=seed)
    both = pl.concat([truth.drop("other"), truth.drop("word").rename({"other": "word"})])
    both.write_csv(folder / "truth.csv")


def found(folder: Path) -> pl.DataFrame:
    """The truth, with each word's date and range as numbers of slices."""
    truth = pl.read_csv(folder / "truth.csv")
    table = wordtide.Study.open(folder / "planted.study").drift(words=truth["word"].to_list())
    return truth.join(table.select("word", DATES.cast(pl.Int64) - FIRST), on="word")


def found_in_thin_slices(folder: Path, parts: int) -> pl.DataFrame:
    """Likewise, with each slice split. A step comes at the first part of its slice."""
    truth = pl.read_csv(folder / "truth.csv")
    with tempfile.TemporaryDirectory() as scratch:
        study = wordtide.Study.open(shutil.copytree(folder / "planted.study", f"{scratch}/thin"))
        place = pl.col("period").cast(pl.Int64) - FIRST
        part = FIRST + parts * place + pl.int_range(pl.len()).over("period") % parts
        study.annotate(study.documents().select("id", part=part.cast(pl.String)))
        study.slice(by="part")
        table = study.timeline(*truth["word"])
    print(f"Windows of {table.facts['smooth']} slices.")
    dates = table.unique("word").select("word", DATES.cast(pl.Int64) - FIRST)
    return truth.with_columns(pl.col("first", "last") * parts).join(dates, on="word")


def basic_words_dated(study: wordtide.Study, words: list[str]) -> str:
    """In the study as it is. Few of these words can have changed their meaning."""
    table = study.drift(words=words, method="context").drop_nulls("score")
    dated = table.drop_nulls("changed_in")["word"]
    return f"{len(dated)} of {len(table)} testable basic words are dated: {', '.join(dated)}"


def variants_agreeing(study: wordtide.Study) -> str:
    """A word, and the same word with a wildcard that adds up to half as many uses again."""
    words = study.drift(method="context").filter("stands_out").head(MOST_VARIANTS)
    variants = study.drift(words=[f"{word}*" for word in words["word"]], method="context")
    both = words.join(variants.with_columns(pl.col("word").str.strip_suffix("*")), on="word")
    ratio = pl.sum_horizontal("^count_.*_right$") / pl.sum_horizontal("count_from", "count_to")
    both = both.filter(ratio > 1, ratio <= 1.5, "stands_out_right")
    labels = study.slices()["slice"]
    places = both.select(pl.col("^changed_.*$").replace_strict(labels, range(len(labels))))
    differing = places["changed_in"] != places["changed_in_right"]
    apart = places.filter(
        pl.max_horizontal("^changed_earliest.*$") > pl.min_horizontal("^changed_latest.*$")
    )
    return (
        f"Of {len(both)} dated pairs, {differing.sum()} differ in the likeliest slice, "
        f"and {len(apart)} have ranges that do not meet."
    )


def figures(words: pl.DataFrame) -> pl.DataFrame:
    """All but `dated` are among the dated words. A gradual change is due at its middle."""
    first, last, date = pl.col("first"), pl.col("last"), pl.col("changed_in")
    earliest, latest = pl.col("changed_earliest"), pl.col("changed_latest")
    middle, steps = (first + last) / 2, last - first + 1
    held = pl.min_horizontal(last, latest) - pl.max_horizontal(first, earliest) + 1
    kind = pl.when(steps == 1).then(pl.lit("sudden")).otherwise(pl.lit("gradual"))
    table = words.group_by(kind.alias("kind"), "share").agg(
        words=pl.len(),
        dated=date.is_not_null().mean(),
        right=((date - middle).abs() <= 0.5).mean(),
        in_range=((earliest <= middle.ceil()) & (middle.floor() <= latest)).mean(),
        steps_held=(held.clip(0) / steps).filter(date.is_not_null()).mean(),
        width=(latest - earliest + 1).mean(),
        true_width=steps.filter(date.is_not_null()).mean(),
        one_slice=(latest == earliest).mean(),
    )
    return table.sort("kind", "share", descending=[True, False])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("study", type=Path, help="with four or more slices in order of time")
    parser.add_argument("--pairs", type=int, default=50)
    parser.add_argument("--longest", type=int, default=6000, help="words to keep of a document")
    parser.add_argument("--seeds", type=int, nargs="+", default=[3, 4])
    parser.add_argument("--keep", type=Path, help="keep the planted studies here, to run again")
    parser.add_argument("--split", type=int, help="thin slices to make of each")
    parser.add_argument("--basic", type=Path, help="only count the dates of these words")
    parser.add_argument("--variants", action="store_true", help="only compare WORD and WORD*")
    args = parser.parse_args()
    logging.getLogger("wordtide").setLevel(logging.ERROR)
    if args.basic:
        lines = args.basic.read_text("utf-8").splitlines()
        words = " ".join(line for line in lines if not line.startswith("#")).split()
        print(basic_words_dated(wordtide.Study.open(args.study), words))
        return
    if args.variants:
        print(variants_agreeing(wordtide.Study.open(args.study)))
        return
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        for seed in args.seeds:
            folder = Path(args.keep or scratch, str(seed))
            if not (folder / "truth.csv").exists():
                folder.mkdir(parents=True)
                plant(read(wordtide.Study.open(args.study), args.longest), folder, args.pairs, seed)
            results.append(
                found_in_thin_slices(folder, args.split) if args.split else found(folder)
            )
    with pl.Config(tbl_cols=-1, tbl_width_chars=140, float_precision=2):
        print(figures(pl.concat(results)))


if __name__ == "__main__":
    main()
