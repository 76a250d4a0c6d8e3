"""Words that appear or vanish between two slices. They have no second side to be compared with."""

import polars as pl

from wordtide.change.flags import by_author, misleading
from wordtide.check.findings import flagged_words
from wordtide.compare.comparison import Comparison
from wordtide.compare.thresholds import LEAST_USES, NEW_TERM_RATIO
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import note
from wordtide.runtime.wording import counted


def turnover(comparison: Comparison, everything: bool) -> pl.DataFrame:
    """Words too rare to test in one slice, and far commoner in the other, most frequent first."""
    corpus = comparison.corpus
    before, after = map(comparison.counts, comparison.labels)
    first, last = (int(comparison.of(label)["tokens"].sum()) for label in comparison.labels)
    rates = {"per_million_from": 1e6 * before / first, "per_million_to": 1e6 * after / last}

    def gone(here: str, there: str) -> pl.Expr:
        # One use is added, so that a word is not missed from a slice too small to expect it in.
        ceiling = 1e6 * (pl.col(f"count_{there}") + 1) / (first if there == "from" else last)
        rare = (pl.col(f"count_{there}") < LEAST_USES) & (pl.col(f"count_{here}") >= LEAST_USES)
        return rare & (pl.col(f"per_million_{here}") >= NEW_TERM_RATIO * ceiling)

    change = (
        pl.when(gone("to", "from"))
        .then(pl.lit("appears"))
        .when(gone("from", "to"))
        .then(pl.lit("vanishes"))
    )
    table = pl.DataFrame({"word": corpus.words, "count_from": before, "count_to": after, **rates})
    table = table.select("word", change.alias("change"), pl.exclude("word")).drop_nulls("change")
    # A word is judged where it is common. Its few uses on the other side may well be one author's.
    old, new = (
        misleading(corpus.tokens, [by_author(comparison.of(x))], table["word"])
        for x in comparison.labels
    )
    found = flagged_words(corpus, comparison.labels)
    table = table.join(found, on="word", how="left", maintain_order="left")
    own = new.zip_with(table["change"] == "appears", old)
    table = table.with_columns(pl.col("flag").fill_null(own))
    flagged = table["flag"].count()
    if flagged and not everything:
        note(
            f"{counted(flagged, 'word')} set aside as names or for other flags.",
            Message(Option("all"), " shows them."),
        )
        table = table.filter(pl.col("flag").is_null())
    return table.sort(pl.max_horizontal(list(rates)), "word", descending=[True, False])
