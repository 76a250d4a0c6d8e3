"""How often each claim is made of words that did not change, and of planted words that did.

python benchmarks/placebo.py STUDY benchmarks/basic_words/en.txt [--planted FOLDER]

The first slice is compared with the last, and every other option has its default. With --planted,
changes are also planted in a copy of the study's texts, which keep their own slices and so their
drift. The copy is made in that folder, and used again if it is there.
"""

import argparse
import logging
from pathlib import Path

import numpy as np
import polars as pl
from evidence import PAPERS, followed, has_planted, open_planted, plant_leaders
from planting import Books

import wordtide

PLANTED_WORDS = 60
COLLOCATES_LOOKED_AT = 20


def basic_words(path: Path) -> list[str]:
    lines = path.read_text("utf-8").splitlines()
    return [word for line in lines if not line.startswith("#") for word in line.split()]


def drift(study: wordtide.Study, words: list[str]) -> pl.DataFrame:
    return study.drift(words=words, method="context")


def timeline_dates(study: wordtide.Study, words: list[str]) -> pl.DataFrame:
    return study.timeline(*words, method="context").unique("word").select("word", "changed_in")


def spread_among_authors(study: wordtide.Study, word: str) -> pl.DataFrame:
    try:
        return study.spread(word, by="author")
    except wordtide.WordtideError:  # a refusal claims nothing
        return pl.DataFrame(schema={"share": float, "role": str, "adopted_in": str})


def association(study: wordtide.Study, word: str, pole: str) -> pl.DataFrame:
    return study.associate(word, toward=pole).drop_nulls("score")


def moved(table: pl.DataFrame) -> int:
    """1 if the last slice's interval lies above the first's, -1 if below, and otherwise 0."""
    if len(table) < 2:
        return 0
    first, last = table.row(0, named=True), table.row(-1, named=True)
    return int(last["low"] > first["high"]) - int(last["high"] < first["low"])


def placebo(study: wordtide.Study, words: list[str]) -> dict[str, list[str]]:
    """Each claim, and the words of which it is made."""
    first = study.slices()["slice"][0]
    verdicts = drift(study, words)
    claims = {
        "could be tested": verdicts.drop_nulls("q")["word"].to_list(),
        "more than chance": verdicts.filter(pl.col("q") < 0.05)["word"].to_list(),
        "stands out": verdicts.filter("stands_out")["word"].to_list(),
        "dated by drift": verdicts.drop_nulls("changed_in")["word"].to_list(),
        "dated by timeline": timeline_dates(study, words).drop_nulls()["word"].to_list(),
        "an author led": [],
        "an author adopted": [],
        "a share outside 0 to 1": [],
        "collocates differ": [],
        "association is not 0": [],
        "association differs": [],
    }
    # Each word's pole is the one half the list away, which is of another kind.
    for word, pole in zip(words, np.roll(words, len(words) // 2).tolist(), strict=True):
        if len(study.collocates(word, first, top=1)):
            claims["collocates differ"].append(word)
        scores = association(study, word, pole)
        if ((scores["low"] > 0) | (scores["high"] < 0)).any():
            claims["association is not 0"].append(word)
        if moved(scores):
            claims["association differs"].append(word)
        table = spread_among_authors(study, word)
        if "led" in table["role"]:
            claims["an author led"].append(word)
        if table["adopted_in"].count():
            claims["an author adopted"].append(word)
        if not table["share"].is_between(0, 1).all():
            claims["a share outside 0 to 1"].append(word)
    return claims


def has_donors_collocate(study: wordtide.Study, word: str, donor: str) -> bool:
    """Whether the collocate that heads the later slice's list was a strong one of the donor."""
    first = study.slices()["slice"][0]
    gained = study.collocates(word, first, top=1).filter(pl.col("change") > 0)["collocate"]
    donors = study.collocates(donor, top=COLLOCATES_LOOKED_AT)["collocate"]
    return len(gained) > 0 and gained[0] in donors


def power(study: wordtide.Study, truth: pl.DataFrame) -> pl.DataFrame:
    """How often each claim is rightly made, where the old use is lost and where it is kept."""
    words, pairs = truth["word"].to_list(), truth.select("word", "donor").rows()
    table = followed(study, truth).with_columns(
        collocate=pl.Series([has_donors_collocate(study, *pair) for pair in pairs]),
        association=pl.Series([moved(association(study, *pair)) > 0 for pair in pairs]),
    )
    unled = truth.filter(ahead=0)["word"]
    author_led = [word for word in unled if "led" in spread_among_authors(study, word)["role"]]
    table = table.join(drift(study, words), on="word")
    table = table.join(timeline_dates(study, words), on="word", suffix="_timeline")
    due = pl.col("general").cast(pl.String)
    led = pl.col("named") == pl.col("leader")
    claims = {
        "more than chance": pl.col("q") < 0.05,
        "stands out": pl.col("stands_out"),
        "dated by drift": pl.col("changed_in") == due,
        "dated by timeline": pl.col("changed_in_timeline") == due,
        "a paper led": led.filter(pl.col("ahead") > 0),
        "a paper led, where none did": (pl.col("named") != "").filter(pl.col("ahead") == 0),
        "an author led, where none did": pl.col("word").filter(ahead=0).is_in(author_led),
        "a paper adopted": pl.col("adopted"),
        "a paper adopted, in the right slice": pl.col("on_time"),
        "collocates differ": pl.col("collocate"),
        "association differs": pl.col("association"),
    }
    rates = {name: made.cast(float).fill_null(0).mean() for name, made in claims.items()}
    by_kind = table.group_by("loses").agg(**rates).sort("loses", descending=True).drop("loses")
    return by_kind.transpose(
        include_header=True, header_name="claim", column_names=["old use lost", "old use kept"]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path, help="trained, with four periods or more")
    parser.add_argument("words", type=Path, help="basic words in the study's language")
    parser.add_argument("--planted", type=Path, metavar="FOLDER")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    logging.getLogger("wordtide").setLevel(logging.ERROR)
    study, words = wordtide.Study.open(args.study), basic_words(args.words)
    for claim, found in placebo(study, words).items():
        examples = ", ".join(found) if len(found) <= 12 else ""
        print(f"{claim:24}{len(found):4} of {len(words)}  {examples}", flush=True)
    if args.planted:
        if not has_planted(args.planted):
            books = Books(study, study.slices()["slice"].to_list(), None)
            rng = np.random.default_rng(args.seed)
            paper = books.deal(np.full(PAPERS, 1 / PAPERS), rng)
            plant_leaders(books, books.period, paper, PLANTED_WORDS, args.planted, rng)
        with pl.Config(tbl_rows=-1, float_precision=2, fmt_str_lengths=40):
            print(power(*open_planted(args.planted)))


if __name__ == "__main__":
    main()
