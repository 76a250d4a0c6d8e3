"""What a study holds and how it was made: enough for a methods paragraph."""

from typing import Any

import polars as pl

from wordtide.change.methods.scorer import default_method
from wordtide.corpus.cleaning.wording import methods as cleaning_methods
from wordtide.corpus.columns.selection import parsed
from wordtide.corpus.copies.marks import copied_tokens
from wordtide.corpus.copies.rules import SHORTEST, VERY_MANY
from wordtide.corpus.copies.setting import setting_of
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search.annotated_words import tags
from wordtide.corpus.slices.later_documents import renaming
from wordtide.corpus.tagging import coverage
from wordtide.corpus.tokenizing.tokenizer import Tokenizer
from wordtide.embed.models import Models
from wordtide.embed.word2vec import settings as fixed
from wordtide.output.result import Result
from wordtide.private_columns import (
    ANNOTATION_DIGEST,
    DAY,
    KEPT,
    NAMED_AUTHOR,
    SET_ASIDE,
    SKIPPED_PARTS,
    TAGGER,
)
from wordtide.runtime.messages import Command, Message, Option, flag
from wordtide.runtime.notes_and_progress import note, warn
from wordtide.runtime.wording import counted
from wordtide.sources import parts


def info(models: Models) -> Result:
    """A row for each fact, as `setting` and `value`. A fact that does not apply is null."""
    corpus, settings, manifest = models.corpus, models.settings, models.store.manifest
    documents, slicing = corpus.documents, corpus.slicing
    labels = [None, *corpus.usable_slices] if len(documents) else []
    records = [manifest["models"][models.plan(x).key] for x in labels if models.has(x)]
    dates = documents["date_source"].fill_null("undated").value_counts().sort("date_source")
    read_with = sorted({name for way in manifest.get("sources", []) for name in way})
    facts: dict[str, Any] = {
        "path": models.store.path,
        "format": manifest["format"],
        "documents": len(documents),
        "authors": documents[NAMED_AUTHOR].drop_nulls().n_unique(),
        "tokens": documents["tokens"].sum(),
        "first_year": documents["year"].min(),
        "last_year": documents["year"].max(),
        "dates": "; ".join(f"{how}: {n}" for how, n in dates.iter_rows()),
        "lemmatize": corpus.tokenizer.lemmatize,
        **_annotation(corpus),
        "tokenized": corpus.tokenizer.tokenized,
        "read_with": ", ".join(map(flag, read_with)),
        "parts_left_out": ", ".join(map(parts.called, _skipped_parts(documents))),
        "copies": setting_of(models.store),
        "copied_tokens": copied_tokens(corpus) or None,
        "cleaning": cleaning_methods(corpus),
        "phrases": len(corpus.entries.phrases) or None,
        "spellings": len(corpus.entries.spelling) or None,
        "slicing": _slicing(corpus),
        "preset": slicing.preset,
        "where": "; ".join(slicing.where),
        "kept_documents": len(corpus.kept) if slicing.where else None,
        "kept_tokens": corpus.kept["tokens"].sum() if slicing.where else None,
        "slices": ", ".join(corpus.slices["slice"]),
        "left_out": "; ".join(left_out(corpus)),
        "method": default_method(models),
        "models": len(records),
        "pooled": bool(labels) and models.has(None),
    }
    if records:
        epochs = sorted({record["epochs"] for record in records})
        latest = max(records, key=lambda record: record["trained"])
        facts |= {name: getattr(settings, name) for name in ("model", "dim", "window", "min_count")}
        facts["epochs"] = epochs[0] if len(epochs) == 1 else f"{epochs[0]} to {epochs[-1]}"
        facts |= {"negatives": fixed.NEGATIVES, "sample": fixed.SAMPLE}
        rates = sorted({str(record.get("rate", fixed.FIRST_RATE)) for record in records})
        facts["learning_rate"] = f"{' or '.join(rates)} to {fixed.LAST_RATE}"
        facts |= {name: getattr(settings, name) for name in ("joint", "threads", "seed")}
        facts |= {"trained": latest["trained"], "platform": latest["platform"]}
        facts["versions"] = ", ".join(f"{name} {v}" for name, v in latest["versions"].items())
    values = [str(v).lower() if isinstance(v, bool) else v for v in facts.values()]
    table = {"setting": list(facts), "value": [None if v in (None, "") else str(v) for v in values]}
    facts |= {"periods": slicing.periods, "conditions": list(map(parsed, slicing.where))}
    facts["has_latest_rules"] = corpus.tokenizer.rules == Tokenizer().rules
    facts |= {"estimated": corpus.estimated, "in_sequence": corpus.in_sequence}
    facts |= {"copy_rules": {"shortest": SHORTEST, "very_many": VERY_MANY}}
    facts["tags"] = tags(corpus) if facts["with_pos"] else []
    facts |= {"reading": read_with, "where_given": list(slicing.where)}
    return Result.of(pl.DataFrame(table), **facts)


def _skipped_parts(documents: pl.DataFrame) -> list[str]:
    """The names of the parts that any document was read without."""
    if SKIPPED_PARTS not in documents.columns:
        return []
    lists = documents[SKIPPED_PARTS].drop_nulls().unique()
    return sorted({name for names in lists for name in names.split(",") if name})


def _annotation(corpus: Corpus) -> dict[str, str | None]:
    """Where lemmas and parts of speech came from, how many words have them, and what is counted."""
    documents = corpus.documents
    if documents.is_empty() or corpus.vocabulary.analyses is None:
        return dict.fromkeys(["annotated_by", "with_lemmas", "with_pos", "count_by"])
    sources = []
    if ANNOTATION_DIGEST in documents.columns:
        annotated = documents.drop_nulls(ANNOTATION_DIGEST)
        taggers = annotated[TAGGER] if TAGGER in annotated.columns else [None] * len(annotated)
        sources = [f"spaCy’s {name}" if name else "the corpus itself" for name in set(taggers)]
    shares = [coverage.share_with(corpus, layer) for layer in coverage.LAYERS]
    # Rounded down, so that 100% means all.
    lemmas, pos = (f"{int(share * 1000) / 10:g}%" if share else None for share in shares)
    return {
        "annotated_by": " and ".join(sorted(sources)),
        "with_lemmas": lemmas,
        "with_pos": pos,
        "count_by": corpus.count_by,
    }


def left_out(corpus: Corpus) -> list[str]:
    """How many documents are in no slice, and why."""
    slicing, loose = corpus.slicing, corpus.documents.filter(pl.col("slice").is_null())
    kept = loose.filter(KEPT)
    undated = kept["year"].null_count()
    filtered = "not in English" if slicing.preset and not slicing.where else "filtered out"
    aside = int(loose[SET_ASIDE].sum())
    reasons = {"set aside": aside, filtered: len(loose) - len(kept) - aside}
    if slicing.by:
        reasons[f"with no {slicing.by}"] = len(kept)
    elif slicing.groups:
        rough = kept.filter(slicing.too_rough)
        reasons |= {
            "undated": undated,
            "dated only by year": rough[DAY].null_count(),
            "dated only by month": rough[DAY].count(),
            "outside the periods": len(kept) - undated - len(rough),
        }
    return [f"{counted(n, 'document')} {why}" for why, n in reasons.items() if n]


def describe_slices(corpus: Corpus, just_chosen: bool = True) -> None:
    if not corpus.slicing.groups:
        note(
            "There are no periods, since too few documents have dates. Concepts need none.",
            Message("For drift, ", Command("slice", Option("by")), " a column."),
        )
    elif corpus.slicing.automatic and just_chosen:
        note(
            f"Chose {corpus.slicing.every}s, since the documents are of one year."
            if corpus.slicing.every
            else "Chose round periods to suit the amount of text.",
            Message(
                "To set your own: ",
                Option("every"),
                ", ",
                Option("breaks"),
                " or ",
                Option("periods"),
                ".",
            ),
        )
    for old, new in corpus.renamed_slices.items():
        note(renaming(old, new))
    if reasons := left_out(corpus):
        note(f"In no slice: {', '.join(reasons)}.")
    if small := [label for label in corpus.slices["slice"] if label not in corpus.usable_slices]:
        others = f" {counted(len(small) - 1, 'other slice')} too." if small[1:] else ""
        error = corpus.slice_errors.too_small(small[0], others)
        warn(error.cause, error.advice)


def _slicing(corpus: Corpus) -> str | None:
    slicing = corpus.slicing
    if isinstance(slicing.every, str):
        return f"every {slicing.every}"
    if slicing.by or slicing.every:
        return f"by {slicing.by}" if slicing.by else f"every {counted(slicing.every or 0, 'year')}"
    ends = (
        (name, *("" if year is None else year for year in span)) for name, *span in slicing.periods
    )
    return ", ".join("{}={}..{}".format(*period) for period in ends)
