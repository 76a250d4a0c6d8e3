"""Training a study's missing models, side by side."""

import importlib.metadata
import platform
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import as_completed
from contextlib import contextmanager
from dataclasses import asdict, fields, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
import polars as pl

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.editing.phrases import Phrases, find_phrases
from wordtide.corpus.editing.spellings import Spelling, find_spellings
from wordtide.corpus.stored_documents import text_key
from wordtide.corpus.tagging import coverage
from wordtide.corpus.tokens import by_shard
from wordtide.corpus.vocabulary import COUNT_BY, LEMMA, LEMMA_AND_POS, Entries
from wordtide.embed.models import POOLED_TOKENS, Models, Plan, file_of
from wordtide.embed.word2vec.settings import FIRST_RATE, Settings
from wordtide.private_columns import DIGEST, FIRST_TOKEN, SHARD
from wordtide.runtime.errors import WordtideError, choice
from wordtide.runtime.messages import Message, Option, joined
from wordtide.runtime.notes_and_progress import note, progress, warn
from wordtide.runtime.threads import Workers
from wordtide.runtime.wording import counted, listing
from wordtide.store import Entry, Store, cache, discard

CHECKPOINT_TOKENS = 100_000_000  # a CBOW model of fewer is trained again in half a minute
_SMALL = 100_000  # tokens


def unmerged(store: Store, count_by: str | None) -> Corpus:
    """The corpus in which spellings are compared: its words are forms or lemmas, with no tags."""
    if count_by is None:
        return Corpus(store, Entries())
    corpus = Corpus(store, Entries(count_by=choice(Option("count_by"), count_by, COUNT_BY)))
    if corpus.stores_only_lemmas:
        raise WordtideError(
            Message(store.name, " kept only lemmas, so it cannot count by anything else."),
            advice=Message("Leave ", Option("count_by"), " out, or add the texts to a new study."),
        )
    for layer in coverage.layers_counted(corpus):
        coverage.require(corpus, layer, Option("count_by", count_by))
    return corpus.with_count_by(LEMMA) if count_by == LEMMA_AND_POS else corpus


def with_entries(
    corpus: Corpus, spelling: Spelling, phrases: Phrases, count_by: str | None = None
) -> Corpus:
    """The corpus with its variants merged, and then with its phrases joined."""
    merged = Corpus(corpus.store, Entries(find_spellings(corpus, spelling), count_by=count_by))
    if pairs := [f"{variant} → {word}" for variant, word in merged.entries.spelling.items()]:
        note(f"{counted(len(pairs), 'spelling')} merged: {listing(pairs, most=40)}.")
    found = find_phrases(merged, phrases, Models(merged).plan(None).documents)
    return Corpus(corpus.store, replace(merged.entries, phrases=found))


def train(corpus: Corpus, settings: Settings, pool: Workers) -> None:
    models = Models(corpus, settings)
    plans = _plans(models)
    _describe(models, plans, len(_missing(corpus.store, plans)))
    train_missing(corpus.store, plans, pool)
    corpus.store.commit(training=asdict(models.settings), entries=asdict(corpus.entries))


def train_where_copies_moved(before: Models, after: Models, pool: Workers) -> None:
    """After new dates, replace the models that still have their documents but not their copies.

    A copied passage counts in the earliest document that holds it, which may now be another.
    """
    old, new = before.corpus, after.corpus
    if not old.store.manifest["models"] or not new.has_copies:
        return
    if text_key(old.kept) != text_key(new.kept):
        return  # a filter on the dates now keeps other documents, so training is due anyway
    labels = [None, *(label for label in new.usable_slices if label in old.usable_slices)]
    outdated = [
        after.plan(label)
        for label in labels
        if before.has(label)
        and not after.has(label)
        and text_key(old.of(label)) == text_key(new.of(label))
        and after.can_learn(label)
    ]
    if outdated:
        note(
            "The new dates change which copy of a passage is the earliest. "
            f"Training {counted(len(outdated), 'model')} again."
        )
        train_missing(new.store, outdated, pool)


def train_missing(store: Store, plans: list[Plan], pool: Workers) -> None:
    """Each model is committed as it finishes, so a rerun goes on."""
    missing = _missing(store, plans)
    queue = sorted(missing.values(), key=lambda plan: -plan.work)  # longest first: no core idles
    first = [plan for plan in queue if plan.recipe["start"] is None]
    stopping = threading.Event()

    with progress(f"Training {counted(len(queue), 'model')}", sum(p.work for p in queue)) as bar:

        def advance(tokens: float) -> None:
            if stopping.is_set():
                raise KeyboardInterrupt
            bar(tokens)

        try:
            for wave in (first, [plan for plan in queue if plan not in first]):
                extra = [advance] if pool.local else []
                state = store.reopened()  # which the commits below leave as it is
                running = {pool.executor.submit(train_model, state, p, *extra): p for p in wave}
                for future in as_completed(running):
                    _record(store, running[future], *future.result())
                    bar(0 if pool.local else running[future].work)
        finally:
            stopping.set()


def train_model(
    store: Store, plan: Plan, advance: Callable[[float], None] = lambda _: None
) -> tuple[dict[str, Any], dict[str, Entry]]:
    """Train one model and write its files. It runs the same on a thread and on a cluster."""
    from wordtide.embed.word2vec.epochs import Word2Vec

    corpus, key, epochs = Corpus(store, plan.entries), plan.key, plan.recipe["epochs"]
    settings = Settings(
        **{f.name: plan.recipe[f.name] for f in fields(Settings) if f.name in plan.recipe}
    )
    counts = pl.DataFrame({"word": corpus.words, "count": corpus.counts(plan.documents)})
    words = counts.with_row_index("id").filter(pl.col("count") >= settings.min_count)
    words = words.sort("count", "word", descending=[True, False])
    model = Word2Vec(words["count"].to_numpy(), settings, plan.recipe.get("rate", FIRST_RATE))
    if start := plan.recipe["start"]:
        pooled = store.table(file_of(start, "words")).with_row_index("row")
        rows = words.with_row_index().join(pooled, on="word")
        model.inputs[rows["index"]] = store.array(file_of(start, "inputs"))[rows["row"]]
        model.outputs[rows["index"]] = store.array(file_of(start, "outputs"))[rows["row"]]

    checkpoint, done = store.cache_file("checkpoint", key, ".npz"), 0
    if cache.is_intact(checkpoint):
        with np.load(checkpoint) as saved:
            model.inputs[:], model.outputs[:] = saved["inputs"], saved["outputs"]
            done = int(saved["done"])
    if start:
        model.freeze_outputs()
    size = plan.work // epochs
    slow = size * (1 if settings.model == "cbow" else settings.window) >= CHECKPOINT_TOKENS
    advance(done * size)
    with _packed(corpus, plan.documents, words["id"].to_numpy()) as (tokens, spans):
        for epoch in range(done, epochs):
            model.run_epoch(tokens, spans, epoch, epochs, lambda n: advance(n * size / len(tokens)))
            if slow and epoch + 1 < epochs:
                with cache.unless_refused(), cache.writing(checkpoint) as file:
                    np.savez(file, inputs=model.inputs, outputs=model.outputs, done=epoch + 1)

    if not np.isfinite(model.inputs).all():
        raise WordtideError(
            f"Training {plan.name} diverged.",
            advice=Message("Try a smaller ", Option("window"), " or fewer ", Option("epochs"), "."),
        )
    files = store.write(file_of(key, "words"), words.drop("id"))
    files |= store.write(file_of(key, "inputs"), np.ascontiguousarray(model.inputs))
    if plan.label is None:
        files |= store.write(file_of(key, "outputs"), np.ascontiguousarray(model.outputs))
    return {"documents": len(plan.documents), "tokens": size, "words": len(words)}, files


@contextmanager
def _packed(
    corpus: Corpus, documents: pl.DataFrame, ids: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The documents' tokens as rows of the model, in a mapped temporary file, and its segments.

    Segments are listed by their documents' digests, so the order of reading changes nothing.
    """
    from wordtide.embed.word2vec.epochs import segments
    from wordtide.embed.word2vec.kernel import append_known

    row_of, parts = corpus.row_of(ids), []
    with tempfile.TemporaryFile(dir=corpus.store.cache) as file:
        for some in by_shard(documents):
            shard = corpus.shard(some[SHARD][0], "entries")
            rows, ends = np.empty(int(some["tokens"].sum()), np.int32), [0]
            for start, n in some.select(FIRST_TOKEN, "tokens").iter_rows():
                ends.append(append_known(shard[start : start + n], row_of, rows, ends[-1]))
            file.write(rows[: ends[-1]].data)
            parts.append(some.select(DIGEST, length=np.diff(ends)))
        file.flush()
        length = pl.col("length")
        table = pl.concat(parts).with_columns(start=length.cum_sum() - length)
        table = table.sort(DIGEST, maintain_order=True)  # a document's stretches stay in order
        spans = segments(table["start"].to_numpy(), table["length"].to_numpy())
        yield np.asarray(np.memmap(file, np.uint32, "r")), spans


def _plans(models: Models) -> list[Plan]:
    corpus = models.corpus
    if not models.settings.pooled:
        corpus.require_slices(0)
    labels = corpus.slices["slice"].to_list()
    if models.settings.pooled:
        labels.insert(0, None)
    usable = [None, *corpus.usable_slices]
    able = [x for x in labels if x in usable and (models.has(x) or models.can_learn(x))]
    if not able:
        raise models.too_little(labels[0])
    if unable := [x for x in labels if x not in able]:
        others = f" {counted(len(unable) - 1, 'other slice')} too." if unable[1:] else ""
        error = models.too_little(unable[0], f" It gets no model.{others}")
        warn(error.cause, error.advice)
    return list(map(models.plan, able))


def _missing(store: Store, plans: list[Plan]) -> dict[str, Plan]:
    return {plan.key: plan for plan in plans if not _is_stored(store, plan)}


def _is_stored(store: Store, plan: Plan) -> bool:
    parts = ["words", "inputs", *(["outputs"] if plan.label is None else [])]
    return all(store.is_intact(file_of(plan.key, part)) for part in parts)


def _record(store: Store, plan: Plan, sizes: dict[str, Any], files: dict[str, Entry]) -> None:
    versions = {name: importlib.metadata.version(name) for name in ("wordtide", "numpy", "numba")}
    record = plan.recipe | sizes
    record["trained"] = datetime.now(UTC).isoformat(timespec="seconds")
    record["versions"] = versions | {"python": platform.python_version()}
    record["platform"] = f"{platform.system()} {platform.machine()}"
    manifest = store.manifest
    store.commit(models=manifest["models"] | {plan.key: record}, files=manifest["files"] | files)
    discard(store.cache_file("checkpoint", plan.key, ".npz"))


def _describe(models: Models, plans: list[Plan], missing: int) -> None:
    settings, corpus = models.settings, models.corpus
    low, high = (pick(plan.recipe["epochs"] for plan in plans) for pick in (min, max))
    epochs = counted(high, "epoch") if low == high else f"{low} to {high} epochs"
    why = "" if settings.epochs else ", chosen from the size of the text"
    kept = f"; {len(plans) - missing} already trained" if missing < len(plans) else ""
    note(f"Training {counted(missing, 'model')} ({settings.model}, {epochs}{why}){kept}.")
    last = Models(corpus).settings
    if last.options() and not settings.options():
        again = joined(" ", [*last.options()])
        note(
            "These are the defaults.",
            Message("For the last training's models again, give ", again, "."),
        )
    if Corpus(corpus.store).entries.key and not corpus.entries.key:
        note(
            "Phrases and spellings are no longer merged.",
            Message("For that, give ", Option("phrases"), " or ", Option("spelling"), "."),
        )
    before = Corpus(corpus.store).count_by
    if before != corpus.count_by:
        again = Message("To go back, give ", Option("count_by", before), ".")
        note(f"Words are now counted by {corpus.count_by}.", again)
    coverage.warn_if_counted_in_part(corpus)
    if settings.pooled and corpus.counted()["tokens"].sum() > POOLED_TOKENS:
        note(f"The pooled model learns from {POOLED_TOKENS:,} words, drawn evenly from the slices.")
    if settings.threads > 1:
        warn(
            Message(
                "With ",
                Option("threads"),
                ", threads share a model, so results do not repeat exactly.",
            )
        )
    if small := sum(plan.work < _SMALL * plan.recipe["epochs"] for plan in plans):
        warn(
            f"{counted(small, 'model')} will learn from under {_SMALL:,} words: expect noisy "
            "neighbours."
        )
