"""The drift table: any method's scores, ranked, flagged and explained."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import polars as pl

from wordtide.change.flags import flags, uninformative
from wordtide.change.methods.scorer import Scorer, scorer_of
from wordtide.change.same_uses import plainest_name
from wordtide.compare.comparison import Comparison, tokens_by_slice
from wordtide.compare.thin_ends import warn_of_thin_ends
from wordtide.compare.thresholds import SIGNIFICANT
from wordtide.corpus.columns.selection import ordered
from wordtide.corpus.search.terms import counts, listed, names_even_if_absent
from wordtide.corpus.tokens import Tokens
from wordtide.embed.encoder.use_vectors import UseEncoder
from wordtide.embed.models import Models
from wordtide.embed.term_vectors import vectors_with
from wordtide.embed.vectors import Vectors
from wordtide.output.result import Result
from wordtide.private_columns import LARGEST_CHANGE
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import note, warn
from wordtide.runtime.wording import counted
from wordtide.usage import neighbors

_SHORTLIST = 20  # words that a slow method takes from the default one
_WANTED_TOKENS = 100_000  # in a slice


def table(
    models: Models,
    comparison: Comparison,
    encoder: UseEncoder,
    words: str | Iterable[str] | None,
    top: int | None,
    everything: bool,
    stable: bool,
    min_count: int,
    only_significant: bool,
    only_standing_out: bool,
    sort: str | None,
) -> Result:
    """The ranking as the user gets it: explained, sorted, and with the facts of its method."""
    scorer = scorer_of(models, comparison, encoder)
    warn_of_thin_ends(comparison)
    terms = None if words is None else names_even_if_absent(models.corpus, listed(words))
    ranked = ranking(
        scorer, terms, top, everything, stable, min_count, only_significant, only_standing_out
    )
    say_if_small(comparison)
    ranked = ordered(explained(scorer, ranked, everything), sort)
    return Result.of(ranked, method=scorer.name, **scorer.facts())


def ranking(
    scorer: Scorer,
    words: list[str] | None = None,
    top: int | None = None,
    everything: bool = False,
    stable: bool = False,
    min_count: int = 0,
    only_significant: bool = False,
    only_standing_out: bool = False,
) -> pl.DataFrame:
    """Words by how much they changed. A word that was asked for always has a row."""
    models, comparison, method = scorer.models, scorer.comparison, scorer.method
    if words is None and method.slow:
        quick = scorer_of(
            models, replace(comparison, options=comparison.options | {"method": None})
        )
        words = ranking(quick, None, top or _SHORTLIST, everything, stable)["word"].to_list()
        warn("These words were picked because they seemed to change, so p and q flatter them.")
    measured = {x: plainest_name(models.corpus, x, comparison.documents) for x in words or []}
    table = scorer.scores(words and list(dict.fromkeys(measured.values())), stable)
    if method.flags:
        entries = table["word"].filter(models.corpus.ids(table["word"]) >= 0)
        table = table.join(flags(models, comparison, entries), on="word", how="left")
    hides_flagged = words is None and method.flags and not everything
    scorer.say_finding(table.drop_nulls("flag")["word"].to_list() if hides_flagged else [])
    if words is not None:
        table = _asked(scorer, table, measured)
    elif hides_flagged:
        table = _unflagged(table)

    before, after = (counts(models.corpus, table["word"], comparison.of(x)) for x in scorer.labels)
    table = table.with_columns(count_from=before, count_to=after)
    table = sifted(table, min_count, only_significant, only_standing_out)
    key = LARGEST_CHANGE if stable and LARGEST_CHANGE in table.columns else "score"
    commoner = pl.min_horizontal("count_from", "count_to")
    table = table.sort(key, commoner, "word", descending=[not stable, True, False], nulls_last=True)
    front = ["word", "score", *method.columns, "count_from", "count_to"]
    table = table.select(*front, pl.exclude(*front, "^_.*$")).head(top or len(table))
    weak = (table["q"] >= SIGNIFICANT).sum() if "q" in front else 0
    if weak and top and not stable:
        warn(
            f"For {weak:,} of these {len(table):,} words, the change could be mere chance "
            f"(q ≥ {SIGNIFICANT})."
        )
    start, end = map(pl.lit, scorer.labels)
    return table.with_columns(slice_from=start, slice_to=end)


def sifted(
    table: pl.DataFrame, min_count: int, only_significant: bool, only_standing_out: bool
) -> pl.DataFrame:
    """The words with `min_count` uses in both slices and, if so asked, a verdict of change."""
    if only_standing_out:
        if "stands_out" not in table.columns:
            raise WordtideError(
                "This method does not say which words stand out.", advice="Try the context method."
            )
        table = table.filter("stands_out")
    if only_significant and "q" not in table.columns:
        raise WordtideError(
            "This method has no test of significance.", advice="Try the context method."
        )
    kept = table.filter(pl.min_horizontal("count_from", "count_to") >= min_count)
    return kept.filter(pl.col("q") < SIGNIFICANT) if only_significant else kept


def say_if_small(comparison: Comparison) -> None:
    """Any two texts give a ranking, however little it can mean."""
    tokens = tokens_by_slice(comparison.documents)
    label = min(comparison.labels, key=lambda label: tokens.get(label, 0))
    size = tokens.get(label, 0)
    said = f"There are only {counted(size, 'word')} of text in {label}"
    wanted = f"A slice wants about {_WANTED_TOKENS:,}."
    if size < _WANTED_TOKENS // 10:
        warn(f"{said}, far too few to tell which words changed. {wanted}")
    elif size < _WANTED_TOKENS // 2:
        note(f"{said}, so only the commonest words can be ranked. {wanted}")


def explained(scorer: Scorer, table: pl.DataFrame, everything: bool) -> pl.DataFrame:
    """Add how each word changed. A term that has an entry's uses gets that entry's explanation."""
    corpus, names = scorer.models.corpus, table["word"].clone()
    for i in np.flatnonzero(corpus.ids(names) < 0).tolist():
        names[i] = plainest_name(corpus, names[i], corpus.counted())
    distinct = table.with_columns(names).unique("word", maintain_order=True)
    found = _explained(scorer, distinct, everything)
    rows = names.to_frame().join(found, on="word", how="left", maintain_order="left")
    return rows.with_columns(table["word"])


def _explained(scorer: Scorer, table: pl.DataFrame, everything: bool) -> pl.DataFrame:
    """Names and the like explain nothing, unless they are asked for."""
    models, corpus = scorer.models, scorer.models.corpus
    hidden = [
        np.zeros(len(corpus.words), bool) if everything else uninformative(corpus.tokens, side)
        for side in map(scorer.comparison.of, scorer.labels)
    ]
    for label, side, hide in zip(scorer.labels, ("from", "to"), hidden, strict=True):
        if models.has(label):
            near = corpus.store.cached_table(
                _neighbors, corpus.tokens, models.get(label), table["word"], hide
            ).to_series()
            for i in np.flatnonzero(corpus.ids(table["word"]) < 0).tolist():
                own = vectors_with(models, label, table["word"][i])
                shown = np.append(~hide, False)[corpus.ids(own.words)]
                near.scatter(i, neighbors.listed(own, table["word"][i : i + 1], shown))
            table = table.with_columns(near.alias(f"neighbors_{side}"))
    return scorer.explained(table, hidden) if len(table) else table


def _neighbors(
    tokens: Tokens, vectors: Vectors, words: pl.Series, hide: np.ndarray
) -> pl.DataFrame:
    return neighbors.listed(vectors, words, ~hide[tokens.ids(vectors.words)]).to_frame("near")


def _asked(scorer: Scorer, table: pl.DataFrame, measured: dict[str, str]) -> pl.DataFrame:
    """A row for each term, which was `measured` under its plainest name."""
    asked = pl.DataFrame({"word": list(measured.values())}, {"word": pl.String})
    asked = asked.join(table, on="word", how="left", maintain_order="left")
    asked = asked.with_columns(word=pl.Series(list(measured), dtype=pl.String))
    notes = [
        _why_unscored(scorer, word) if score is None else None
        for word, score in asked.select("word", "score").iter_rows()
    ]
    return asked.with_columns(note=pl.Series(notes, dtype=pl.String))


def _why_unscored(scorer: Scorer, word: str) -> str | None:
    reasons = (scorer.why_unscored(word, label) for label in scorer.labels)
    return next(filter(None, reasons), None)


def _unflagged(table: pl.DataFrame) -> pl.DataFrame:
    if total := table["flag"].count():
        found = table["flag"].drop_nulls().value_counts().sort("flag")
        kinds = ", ".join(f"{flag}: {n:,}" for flag, n in found.iter_rows())
        note(
            f"{counted(total, 'flagged word')} set aside, as likely to mislead ({kinds}).",
            Message(Option("all"), " shows them."),
        )
    return table.filter(pl.col("flag").is_null())
