"""Contextual CF-IDF: a candidate word's use counts only if its own vector is near the concept's."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from wordtide.concepts.definition import Concept
from wordtide.concepts.encoder_rule import Matcher, fit_matcher
from wordtide.corpus.copies.stretches import within
from wordtide.corpus.search.uses import first_ids, shuffled
from wordtide.embed.encoder.use_vectors import Advance, UseEncoder
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import note, progress, warn
from wordtide.runtime.wording import counted, listing

WIDEN = 2  # candidates for each word wanted, since about half of their uses will count
# The most uses that a rule is fitted on:
_SEED_USES = 60
_OTHER_USES = 200  # of the other candidate words
_PINNED_USES = 100  # of the words that the examples show
_QUICK_USES = 2000  # so few are encoded without an estimate of the time
_MOST_SECONDS = 600  # longer work needs the user to choose a sample
# Examples select no sense if this share of their words' uses counts, of at least so many.
_NEARLY_ALL = 0.95
_LEAST_PINNED_USES = 10
_MARKED = re.compile(r"(.*?)\*(\S.*?)\*(.*)", re.DOTALL)


def judge(
    encoder: UseEncoder,
    candidates: dict[Concept, pl.DataFrame],
    documents: pl.DataFrame,
    sample: int | None,
    seed: int,
) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each concept's name, and those of its candidate uses in `documents` that count."""
    if sample is not None and sample < 0:
        raise WordtideError(
            Message(Option("sample"), f" is {sample}."),
            advice="Give a number of uses, or 0 for all of them.",
        )
    corpus = encoder.corpus
    drawn = {c: shuffled(corpus, uses, seed) for c, uses in candidates.items()}
    drawn = {c: uses.with_columns(word_id=first_ids(corpus, uses)) for c, uses in drawn.items()}
    asked = {c: within(uses, documents) for c, uses in drawn.items()}
    total = sum(min(len(uses), sample or len(uses)) for uses in asked.values())
    if total > _QUICK_USES:
        _check_time(encoder, max(asked.values(), key=len), total, sample, len(asked))
    for concept, uses in asked.items():
        judged = uses.head(sample or len(uses))
        with progress(
            f"Encoding {concept.name}", len(judged) + _SEED_USES + _OTHER_USES
        ) as advance:
            matcher, pinned = _fit(encoder, concept, drawn[concept], advance)
            is_pinned = judged["word_id"].is_in(pinned).to_numpy()
            verdicts = np.zeros(len(judged), int)
            start = 0
            for vectors in encoder.chunks(judged, advance):
                end = start + len(vectors)
                verdicts[start:end] = matcher.counts(vectors, is_pinned[start:end])
                start = end
        hits = judged.with_columns(weight=verdicts)
        note(
            f'Concept "{concept.name}": {verdicts.sum():,} of {counted(len(judged), "use")} count.'
        )
        if sample:
            hits = _with_estimates(hits, uses.slice(len(judged)))
        yield concept.name, hits.filter(pl.col("weight") > 0).drop("word_id")


def _check_time(
    encoder: UseEncoder, uses: pl.DataFrame, total: int, sample: int | None, concepts: int
) -> None:
    """Say how long encoding will take, and refuse a long wait that was not asked for."""
    speed = encoder.uses_per_second(uses)
    minutes = counted(max(1, round(total / speed / 60)), "minute")
    cost = f"Encoding {total:,} uses takes about {minutes} here"
    if sample is None and total / speed > _MOST_SECONDS:
        offer = max(100, int(round(_MOST_SECONDS / 2 * speed / concepts, -2)))
        raise WordtideError(
            f"{cost}.",
            advice=Message(
                "Give ",
                Option("sample", offer),
                " to encode that many of each concept and estimate the rest, or ",
                Option("sample", 0),
                " to encode them all.",
            ),
        )
    note(f"{cost}, less any that are in the cache.", kind="cost")


def _with_estimates(judged: pl.DataFrame, rest: pl.DataFrame) -> pl.DataFrame:
    """A use outside the sample weighs the share of its word's sampled uses that counted."""
    overall = pl.lit(judged["weight"].mean(), pl.Float64)
    rates = judged.group_by("word_id").agg(
        weight=(pl.col("weight").sum() + overall) / (pl.len() + 1)
    )
    rest = rest.join(rates, on="word_id", how="left").with_columns(
        pl.col("weight").fill_null(overall)
    )
    if len(rest):
        note(f"The other {len(rest):,} are estimated from their words' rates, as fractions.")
    return pl.concat([judged, rest], how="vertical_relaxed")


def _fit(
    encoder: UseEncoder, concept: Concept, uses: pl.DataFrame, advance: Advance
) -> tuple[Matcher, list[int]]:
    """The concept's rule, and the ids of the words that its examples pin."""
    corpus = encoder.corpus
    examples = pl.DataFrame(
        [_example(encoder, concept, e) for e in concept.examples],
        ["left", "match", "right"],
        orient="row",
    )
    central = examples["match"] if concept.examples else concept.seeds
    words = [word for text in central for word in corpus.normalize(text)[:1]]
    ids = corpus.vocabulary.untagged_words.is_in(words).arg_true().to_list()
    own = uses.filter(pl.col("word_id").is_in(ids))
    others = uses.filter(~pl.col("word_id").is_in(ids)).head(_OTHER_USES)
    if others.is_empty() or (own.is_empty() and not concept.examples):
        raise WordtideError(
            Message(
                f'The concept "{concept.name}" needs uses both of its seeds and of related '
                "words for ",
                Option("contextual"),
                ".",
            ),
            advice=Message(
                "Give it commoner seeds, a larger ",
                Option("size"),
                " or a lower ",
                Option("threshold"),
                ".",
            ),
        )
    background = encoder.encode(others, advance)
    if not concept.examples:
        return fit_matcher(encoder.encode(own.head(_SEED_USES), advance), background), []
    pinned = encoder.encode(own.head(_PINNED_USES), advance) if len(own) else None
    matcher = fit_matcher(encoder.encode_texts(examples), background, pinned)
    verdicts = np.empty(0) if pinned is None else matcher.counts(pinned, True)
    if len(verdicts) >= _LEAST_PINNED_USES and verdicts.mean() >= _NEARLY_ALL:
        warn(
            f'Concept "{concept.name}": {verdicts.sum()} of {len(verdicts)} sampled uses of '
            f"{listing(dict.fromkeys(central))} count, so the examples pin nothing. Either these "
            "texts have only that sense, or the encoder cannot tell it from the others.",
            Message(
                "Read its passages. If they hold other senses, try another ",
                Option("encoder"),
                ": the default tells senses apart better than one made for whole sentences.",
            ),
        )
    return matcher, ids


def _example(encoder: UseEncoder, concept: Concept, sentence: str) -> tuple[str, str, str]:
    """A sentence split at its word: the one between asterisks, or else the first seed."""
    if marked := _MARKED.fullmatch(sentence):
        return marked[1], marked[2], marked[3]
    pieces = encoder.corpus.tokenizer.split(pl.Series([sentence]))[0].to_list()
    words = encoder.corpus.normalize(sentence)
    for seed in filter(None, map(encoder.corpus.normalize, concept.seeds)):
        for i in range(len(words)):
            if words[i : i + len(seed)] == seed:
                start, end = 2 * i + 1, 2 * (i + len(seed))
                return "".join(pieces[:start]), "".join(pieces[start:end]), "".join(pieces[end:])
    raise WordtideError(
        f'The example "{sentence}" of the concept "{concept.name}" holds none of its seeds.',
        advice="Put asterisks around the word that it shows: He paid it into the *bank*.",
    )
