"""A concept whose hits were labelled right or wrong: its errors, and its scores without them."""

import polars as pl

from wordtide.compare.comparison import Comparison
from wordtide.compare.options import Comparing
from wordtide.concepts.lexicon import Lexicon
from wordtide.concepts.word_table import HOW_TO_STRIKE
from wordtide.corpus.labels.reading import RIGHT, WRONG, Labels, labels_of
from wordtide.corpus.labels.subjects import Subject, changes_to
from wordtide.corpus.search.uses import as_phrases, own_ids
from wordtide.output.result import Result
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import note, watching
from wordtide.runtime.wording import counted, listing
from wordtide.senses.sense_shares import shares
from wordtide.senses.suggestions import has_senses, suggest

_MOST_NAMED = 5  # words that err
_ADDED = ("labelled", "precision", "corrected")


def labelled_concepts(lexicon: Lexicon) -> list[Labels]:
    """The labels of each concept that has some hits labelled."""
    corpus = lexicon.models.corpus
    found = [
        labels_of(Subject.of_concept(corpus, concept.name, lexicon.uses(corpus.kept, concept.name)))
        for concept in lexicon.concepts
        if changes_to(corpus, "concept", concept.name)
    ]
    return list(filter(has_senses, found))


def errors(labels: Labels) -> pl.DataFrame:
    """For each word or phrase among the labelled hits, how many are `labelled` and `wrong`."""
    corpus = labels.subject.corpus
    judged = labels.uses.filter(pl.col("sense").is_in([RIGHT, WRONG]))
    words = as_phrases(corpus.words, pl.DataFrame(own_ids(corpus, judged), orient="row"))
    counts = (
        judged.with_columns(word=words)
        .group_by("word")
        .agg(labelled=pl.len(), wrong=(pl.col("sense") == WRONG).sum())
    )
    counts = counts.cast({"labelled": pl.Int64, "wrong": pl.Int64})
    return counts.sort("wrong", "labelled", "word", descending=[True, False, False])


def describe_errors(labels: Labels) -> None:
    words = errors(labels)
    total, wrong = int(words["labelled"].sum()), int(words["wrong"].sum())
    if not total:
        return
    text = f'Concept "{labels.subject.name}": of {counted(total, "labelled hit")}, '
    if not wrong:
        note(f"{text}none is wrong.", kind="finding")
        return
    worst = words.filter(pl.col("wrong") > 0).head(_MOST_NAMED)
    named = ", ".join(f'"{word}" ({errs:,} of {n:,})' for word, n, errs in worst.iter_rows())
    note(f"{text}{wrong:,} wrong, most often {named}.", HOW_TO_STRIKE, "finding")


def with_errors(words: Result, lexicon: Lexicon) -> Result:
    """The table of concepts' words, with `labelled` and `wrong` if any concept has labels."""
    tables = []
    for labels in labelled_concepts(lexicon):
        describe_errors(labels)
        tables.append(errors(labels).with_columns(concept=pl.lit(labels.subject.name)))
    if not tables:
        return words
    table = words.join(pl.concat(tables), on=["concept", "word"], how="left", maintain_order="left")
    return Result.of(table, **words.facts)


def corrected(scores: Result, lexicon: Lexicon, comparing: Comparing) -> Result:
    """Scores by slice, and perhaps by one more column, with their precision and their true part.

    Other scores stay as they are, since the sample was drawn to speak for slices.
    """
    labelled, models = labelled_concepts(lexicon), lexicon.models
    if not labelled:
        return scores
    keys = scores.columns[: scores.columns.index("concept")] if "unit" in scores.facts else []
    groups = [name for name in keys if name != "slice"]
    if "slice" not in keys or len(groups) > 1:
        note(
            f"These scores count the wrong hits of {listing(x.subject.name for x in labelled)}.",
            Message(Option("by", "slice"), " corrects them by the labels."),
        )
        return scores
    if groups and groups[0].startswith(_ADDED):
        raise WordtideError(
            f'"{groups[0]}" would name two columns.', advice="Rename that column of the documents."
        )

    comparison, tables = Comparison.of_any(models.corpus, comparing, with_copies=True), []
    for labels in labelled:
        labels.report()
        describe_errors(labels)
        with watching():  # the scores have said which documents are in no group
            table = shares(
                suggest(models, labels), comparison, next(iter(groups), None), models.settings.seed
            )
        if table.facts["sample"]:
            tables.append(_precision(table, groups))
    if not tables:
        note("No labelled hit was drawn at random, so the scores cannot be corrected.")
        return scores
    cells = scores.select("concept", pl.col(keys).cast(pl.String))
    added = cells.join(pl.concat(tables), on=cells.columns, how="left", maintain_order="left")
    added = added.drop(cells.columns)
    low, high = scores.columns[-3:-1]  # which have other names if the user's columns have these
    added = added.hstack(_products(added.hstack(scores.select("cfidf", low=low, high=high))))
    after = scores.columns.index("cfidf") + 1
    merged = pl.DataFrame([*scores.get_columns()[:after], *added, *scores.get_columns()[after:]])
    return Result.of(merged, **scores.facts, corrected=[x["concept"][0] for x in tables])


def _precision(table: pl.DataFrame, groups: list[str]) -> pl.DataFrame:
    """From a concept's shares, whose second column has any groups, those of its right hits."""
    cell = [pl.col("slice"), *(pl.nth(1).alias(name) for name in groups)]
    right = table.with_columns(pl.col("labelled").sum().over(cell)).filter(label=RIGHT)
    return right.select(
        *cell,
        "labelled",
        concept="word",
        precision="share",
        precision_low="low",
        precision_high="high",
    )


def as_drawn(scores: Result) -> pl.DataFrame:
    """With corrected scores in the place of the others. A slice with no label has none."""
    if "corrected" not in scores.facts:
        return scores
    is_corrected = pl.col("concept").is_in(scores.facts["corrected"])
    low, high = scores.columns[-3:-1]
    names = {"cfidf": "corrected", low: "corrected_low", high: "corrected_high"}
    replaced = (
        pl.when(is_corrected).then(new).otherwise(old).alias(old) for old, new in names.items()
    )
    return scores.with_columns(replaced).drop_nulls("cfidf")


def _products(table: pl.DataFrame) -> pl.DataFrame:
    """Score times precision. The errors of the two add as independent ones do."""
    score, precision = pl.col("cfidf"), pl.col("precision")
    moves = [score * (pl.col(end) - precision) for end in ("precision_low", "precision_high")]
    down = (pl.min_horizontal(moves) ** 2 + (precision * (score - pl.col("low"))) ** 2).sqrt()
    up = (pl.max_horizontal(moves) ** 2 + (precision * (pl.col("high") - score)) ** 2).sqrt()
    low, high = score * precision - down, score * precision + up
    # A score has the sign of its idf.
    return table.select(
        corrected=score * precision,
        corrected_low=pl.when(pl.col("low") >= 0).then(low.clip(lower_bound=0)).otherwise(low),
        corrected_high=high,
    )
