"""What some cleaning rules do to a study's texts, as a table that can be read before they apply."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

import polars as pl

from wordtide.corpus.cleaning.rules import Cleaning
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.shards import read_sources, read_texts
from wordtide.corpus.tokens import by_shard
from wordtide.runtime.notes_and_progress import progress
from wordtide.runtime.threads import Workers

REPAIR, DOCUMENT = "repair", "document"  # the kinds of rule, beside patterns and passages
_SHOWN = 200  # characters
_FOUND = pl.Schema(
    {
        "kind": pl.String,
        "rule": pl.String,
        "text": pl.String,
        "becomes": pl.String,
        "id": pl.String,
        "offset": pl.Int64,
        "tokens": pl.Int64,
    }
)
_Row = tuple[str, str | None, str, str | None, str, int | None, int | None]


def occurrences(corpus: Corpus, within: Cleaning, last_only: bool, pool: Workers) -> pl.DataFrame:
    """A row for each place where the steps act, or where the last of them does."""
    rules = Cleaning(within.steps[-1:]) if last_only else within
    found = [_documents(corpus, rules)]
    if rules.rules or rules.repairs:
        shards = by_shard(corpus.documents)
        with progress("Searching the texts", len(shards)) as advance:
            for table in pool.map(partial(_in_shard, corpus, rules, within), shards):
                found.append(table)
                advance(1)
    return pl.concat(found)


def summary(found: pl.DataFrame) -> pl.DataFrame:
    """A row for each text that differs, the largest first, with the place of its first use."""
    own_row = pl.when(pl.col("kind") == DOCUMENT).then("id").alias("document")
    table = (
        found.sort("id", "offset")
        .group_by("kind", "rule", "text", "becomes", own_row, maintain_order=True)
        .agg(
            pl.len().cast(pl.Int64).alias("times"),
            pl.col("id").n_unique().cast(pl.Int64).alias("documents"),
            pl.col("tokens").sum(),
            pl.col("id", "offset").first(),
        )
    )
    return table.drop("document").sort("tokens", "times", descending=True, maintain_order=True)


def _documents(corpus: Corpus, rules: Cleaning) -> pl.DataFrame:
    documents = corpus.documents.filter(rules.documents)
    tables = [pl.DataFrame(schema=_FOUND)]
    for some in by_shard(documents):
        texts = zip(some["id"], some["tokens"], read_texts(corpus.store, some), strict=True)
        rows: list[_Row] = [(DOCUMENT, id_, text, None, id_, 0, n) for id_, n, text in texts]
        tables.append(_shortened(pl.DataFrame(rows, _FOUND, orient="row")))
    return pl.concat(tables)


def _in_shard(
    corpus: Corpus, rules: Cleaning, within: Cleaning, documents: pl.DataFrame
) -> pl.DataFrame:
    rows: list[_Row] = []
    earlier_rules = len(within.rules) - len(rules.rules)
    for id_, source in zip(documents["id"], read_sources(corpus.store, documents), strict=True):
        text = within.repaired(source)
        if rules.repairs and text != source:
            rows += [(REPAIR, None, old, new, id_, None, None) for old, new in _mends(source, text)]
        for rule, spans, met in islice(within.matches(text), earlier_rules, None):
            rows += [(rule.kind, rule.typed, met[a:b], None, id_, a, None) for a, b in spans]
    table = pl.DataFrame(rows, _FOUND, orient="row")
    if table.is_empty():
        return table
    tokens = corpus.tokenizer.lengths(table["becomes"].fill_null(table["text"]))
    return _shortened(table.with_columns(tokens=tokens))


def _mends(source: str, text: str) -> Iterator[tuple[str, str]]:
    """Each word before and after the repair; or its line, where the repair joins words."""
    for old_line, new_line in zip(source.split("\n"), text.split("\n"), strict=False):
        if old_line != new_line:
            old = [word for word in old_line.split(" ") if not word.isascii()]
            new = [word for word in new_line.split(" ") if not word.isascii()]
            pairs = zip(old, new, strict=True) if len(old) == len(new) else [(old_line, new_line)]
            yield from (pair for pair in pairs if pair[0] != pair[1])


def _shortened(table: pl.DataFrame) -> pl.DataFrame:
    """On one line. A long text keeps its end too, which shows how far a pattern reaches."""
    text = pl.col("text", "becomes").str.replace_all(r"[ \t\n]+", " ").str.strip_chars(" ")
    start = text.str.head(_SHOWN * 2 // 3).str.replace(r" \S{0,20}$", "")
    end = text.str.tail(_SHOWN // 3).str.replace(r"^\S{0,20} ", "")
    return table.with_columns(
        pl.when(text.str.len_chars() > _SHOWN).then(start + " … " + end).otherwise(text)
    )
