"""Contextual CF-IDF: a candidate word's use counts only if its own vector is near the concept's."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from wordtide.concepts.definition import Concept
from wordtide.concepts.encoder_rule import Matcher, fit_matcher
from wordtide.corpus.search.uses import first_ids, shuffled
from wordtide.embed.encoder.use_vectors import Advance, UseEncoder
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.feedback import note, progress, warn
from wordtide.runtime.wording import counted, listing

WIDEN = 2  # candidates for each word wanted, since about half of their uses will count
_ANCHORS, _OTHERS, _PINNED = 60, 200, 100  # uses that a rule is fitted on
_FEW, _PATIENCE = 2000, 600  # uses that need no estimate; seconds that need no consent
_NEARLY_ALL, _TELLING = 0.95, 10  # a share of a pinned word's uses, and how many must be seen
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
        raise WordtideError(f"--sample is {sample}. Give a number of uses, or 0 for all of them.")
    corpus = encoder.corpus
    drawn = {c: shuffled(corpus, uses, seed) for c, uses in candidates.items()}
    drawn = {c: uses.with_columns(_word=first_ids(corpus, uses)) for c, uses in drawn.items()}
    asked = {
        c: uses.filter(pl.col("_row").is_in(documents["_row"].implode()))
        for c, uses in drawn.items()
    }
    total = sum(min(len(uses), sample or len(uses)) for uses in asked.values())
    if total > _FEW:
        _estimate(encoder, max(asked.values(), key=len), total, sample, len(asked))
    for concept, uses in asked.items():
        judged = uses.head(sample or len(uses))
        with progress(f"Encoding {concept.name}", len(judged) + _ANCHORS + _OTHERS) as advance:
            matcher, pinned = _fit(encoder, concept, drawn[concept], advance)
            is_pinned, verdicts = (
                judged["_word"].is_in(pinned).to_numpy(),
                np.zeros(len(judged), int),
            )
            at = 0
            for vectors in encoder.chunks(judged, advance):
                part = slice(at, at := at + len(vectors))
                verdicts[part] = matcher.counts(vectors, is_pinned[part])
        hits = judged.with_columns(weight=verdicts)
        note(
            f'Concept "{concept.name}": {verdicts.sum():,} of {counted(len(judged), "use")} count.'
        )
        if sample:
            hits = _with_estimates(hits, uses.slice(len(judged)))
        yield concept.name, hits.filter(pl.col("weight") > 0).drop("_word")


def _estimate(
    encoder: UseEncoder, uses: pl.DataFrame, total: int, sample: int | None, concepts: int
) -> None:
    speed = encoder.uses_per_second(uses)
    minutes = counted(max(1, round(total / speed / 60)), "minute")
    cost = f"Encoding {total:,} uses takes about {minutes} here"
    if sample is None and total / speed > _PATIENCE:
        offer = max(100, int(round(_PATIENCE / 2 * speed / concepts, -2)))
        raise WordtideError(
            f"{cost}.\nGive --sample {offer} to encode that many of each concept and estimate the "
            "rest, or --sample 0 to encode them all."
        )
    note(f"{cost}, less any that are in the cache.")


def _with_estimates(judged: pl.DataFrame, rest: pl.DataFrame) -> pl.DataFrame:
    """A use outside the sample weighs the share of its word's sampled uses that counted."""
    overall = pl.lit(judged["weight"].mean(), pl.Float64)
    rates = judged.group_by("_word").agg(weight=(pl.col("weight").sum() + overall) / (pl.len() + 1))
    rest = rest.join(rates, on="_word", how="left").with_columns(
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
    ids = corpus.ids([word for text in central for word in corpus.normalize(text)[:1]]).tolist()
    own = uses.filter(pl.col("_word").is_in(ids))
    others = uses.filter(~pl.col("_word").is_in(ids)).head(_OTHERS)
    if others.is_empty() or (own.is_empty() and not concept.examples):
        raise WordtideError(
            f'The concept "{concept.name}" needs uses both of its seeds and of related words for '
            "--contextual.\nGive it commoner seeds, a larger --size or a lower --threshold."
        )
    background = encoder.encode(others, advance)
    if not concept.examples:
        return fit_matcher(encoder.encode(own.head(_ANCHORS), advance), background), []
    pinned = encoder.encode(own.head(_PINNED), advance) if len(own) else None
    matcher = fit_matcher(encoder.encode_texts(examples), background, pinned)
    verdicts = np.empty(0) if pinned is None else matcher.counts(pinned, True)
    if len(verdicts) >= _TELLING and verdicts.mean() >= _NEARLY_ALL:
        warn(
            f'Concept "{concept.name}": {verdicts.sum()} of {len(verdicts)} sampled uses of '
            f"{listing(dict.fromkeys(central))} count, so the examples pin nothing. Either these "
            "texts have only that sense, or the encoder cannot tell it from the others.",
            "Read its passages. If they hold other senses, try another --encoder: the default "
            "tells senses apart better than one made for whole sentences.",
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
        f'The example "{sentence}" of the concept "{concept.name}" holds none of its seeds.\n'
        "Put asterisks around the word that it shows: He paid it into the *bank*."
    )
