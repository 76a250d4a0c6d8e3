"""Commands about words and their change."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import wordtide
from wordtide.cli.options import (
    COMPARING,
    IN_CONTEXT,
    LEXICON,
    MEASURING,
    TABLE,
)
from wordtide.cli.parsing import takes
from wordtide.cli.screen import Destination, say
from wordtide.concepts.names import name_and_seeds
from wordtide.runtime.wording import number

if TYPE_CHECKING:
    import polars as pl


@takes(
    "STUDY* start end words top all stable min_count:rank only_significant sort",
    MEASURING,
    "encoder device",
    TABLE,
)
def drift(study: Path, out: Destination, **given: Any) -> None:
    """Rank words by how much they changed between two slices.

    wordtide drift demo.study --from 1900-1945 --to 1946-1980
    """
    if not given.keys() & {"words", "all"}:
        given["top"] = out.rows(given.get("top"))
    show_changes(
        wordtide.Study.open(study).drift(**given), out, "stable" in given, "words" in given
    )


def show_changes(
    table: "pl.DataFrame", out: Destination, stable: bool, chosen: bool = False
) -> None:
    import polars as pl

    if table.is_empty():
        return out.show(table, "No word is left to show")
    start, end = table["slice_from"][0], table["slice_to"][0]
    verdict = pl.col("^stands_out$").replace_strict({True: "yes", False: "no"})
    verdict = verdict.name.replace("_", " ")
    view = table.select("word", "score", *([] if stable else [verdict]), pl.col("^q$"))
    view = view.with_columns(table.select(uses=pl.format("{} → {}", "count_from", "count_to")))
    extras = {"changed in": "changed_in", "flag": "flag", "note": "note"}
    extras |= {f"near in {start}": "neighbors_from", f"near in {end}": "neighbors_to"}
    title = "Most stable words" if stable else "Largest changes"
    if chosen:
        extras |= {f"beside it in {start}": "context_from", f"beside it in {end}": "context_to"}
        title = "Changes"
    for heading, name in extras.items():
        if name in table.columns and table[name].count():
            cells = table[name]
            if name.startswith("neighbors"):
                cells = cells.str.split(", ").list.head(3).list.join(", ")
            view = view.with_columns(cells.alias(heading))
    return out.show(table, f"{title}, {start} to {end}", view)


@takes("STUDY* start end", COMPARING, TABLE)
def balance(study: Path, out: Destination, **given: Any) -> None:
    """Show how two slices differ in kind, and what balancing does.

    wordtide balance demo.study
    """
    import polars as pl

    table = wordtide.Study.open(study).balance(**given)
    if table.is_empty():
        return out.show(table, "Within each slice the texts are all alike, so there is no axis")
    first = pl.col("axis").is_first_distinct()
    ends = (
        table.with_columns(
            end=pl.lit(end), words=f"words_{end}",
            documents=pl.col(f"documents_{end}").str.replace_all(r"([^;]{28})[^;]{3,}", "${1}…"),
        )
        for end in ("low", "high")
    )  # fmt: skip
    shown = pl.col("axis", "gap", "gap_balanced", "follows")
    view = pl.concat(ends).sort("axis", maintain_order=True)
    view = view.select(
        pl.when(first).then(shown).name.replace("_", " "), "end", "words", "documents"
    )
    start, end = table["slice_from"][0], table["slice_to"][0]
    title = f"How far {end} lies above {start} on each axis of style, in standard deviations"
    return out.show(table, title, view)


@takes("STUDY* start end top all", TABLE)
def turnover(study: Path, out: Destination, top: int | None = None, **given: Any) -> None:
    """List words that appear or vanish between two slices.

    wordtide turnover demo.study --from 1946-1980
    """
    import polars as pl

    table = wordtide.Study.open(study).turnover(**given)
    appear = (table["change"] == "appears").sum()
    say(f"{appear:,} words appear and {len(table) - appear:,} vanish.")
    if rows := out.rows(top):
        table = table.filter(pl.int_range(pl.len()).over("change") < rows)
    out.show(table.sort("change", maintain_order=True))


@takes("STUDY* WORDS* by:lines", MEASURING, TABLE)
def timeline(study: Path, out: Destination, words: list[str], **given: Any) -> None:
    """Follow frequency and change, slice by slice.

    wordtide timeline demo.study "human rights" peace --by party
    """
    import polars as pl

    table = wordtide.Study.open(study).timeline(*words, **given)
    view = table.drop("first_slice", "unit", strict=False)
    if "per_million_low" in view.columns:  # beside the rate, where the headings can be short
        ends = (view.drop_in_place(f"per_million_{end}") for end in ("low", "high"))
        spans = [a and f"{a} to {b}" for a, b in zip(*map(_tenths, ends), strict=True)]
        place = view.columns.index("per_million") + 1
        view.insert_column(place, pl.Series("95% interval", spans, pl.String))
    view = view.select(pl.exclude("note"), "note")
    out.show(table, view=view.select(column for column in view if column.count()))


def _tenths(rates: "pl.Series") -> list[str]:
    return [number(rate, rates.name) for rate in rates]


@takes("STUDY* WORD* slice:many k", TABLE)
def neighbors(study: Path, out: Destination, **given: Any) -> None:
    """List the words that are used like a term, in each slice.

    wordtide neighbors demo.study energy --k 8
    """
    import polars as pl

    table = wordtide.Study.open(study).neighbors(**given)
    cell = pl.format(
        "{} {}", "neighbor", pl.col("similarity").map_elements("{:.2f}".format, pl.String)
    )
    view = table.select(pl.col("slice").fill_null("all"), cell=cell, **{"": "rank"}).pivot(
        "slice", index="", values="cell"
    )
    out.show(table, f"Neighbours of {table['word'][0]}, with cosines", view)


@takes(
    "STUDY* WORD:uses slice where top order against width toward:order",
    "collocate window:near side",
    LEXICON,
    IN_CONTEXT,
    TABLE,
)
def passages(study: Path, out: Destination, word: str | None = None, **given: Any) -> None:
    """Read a term, or a concept's hits, in the text.

    wordtide passages demo.study energy --slice 1981-now --order random
    """
    concepts = given.get("concepts", [])
    if word is None and len(concepts) == 1 and isinstance(concepts[0], str):
        word = name_and_seeds(concepts[0])[0]
    if word is None:
        raise wordtide.WordtideError(f"Name a word or a concept: wordtide passages {study} TERM")
    if not concepts:  # only they are encoded
        given.pop("device", None)
    given.setdefault("width", 50 if out.format == "table" else 100)
    given["top"] = out.rows(given.get("top"))
    table = wordtide.Study.open(study).passages(word, **given)
    has_dates = "iso_date" in table.columns and table["iso_date"].count() == table["year"].count()
    sources = [x for x in ("author", "iso_date" if has_dates else "year") if table[x].count()]
    view = table.select(
        *(["slice"] if table["slice"].count() else []), "left", "match", "right", *sources, "id"
    )
    out.show(table, f"Passages in {table['order'][0]} order" if len(table) else "No passages", view)


@takes("STUDY* WORD* encoder device", TABLE)
def senses(study: Path, out: Destination, **given: Any) -> None:
    """Cluster a term's uses into senses, with their shares by slice.

    wordtide senses demo.study energy
    """
    table = wordtide.Study.open(study).senses(**given)
    view = table.select("sense", "label", "slice", "uses", "share", "left", "match", "right")
    out.show(table, view=view)
