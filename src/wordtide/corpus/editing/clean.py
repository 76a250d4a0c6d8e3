"""Adding a step to a study's cleaning, or taking the last one back. No source is read again."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import polars as pl

from wordtide.corpus.cleaning import effects
from wordtide.corpus.cleaning.rules import PASSAGE, PATTERN, Cleaning, Step
from wordtide.corpus.cleaning.wording import described
from wordtide.corpus.copies.setting import setting_of
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.editing import problem_table
from wordtide.corpus.editing.writer import Writer
from wordtide.corpus.stored_documents import stored_documents
from wordtide.corpus.tokenizing.tokenizer import Tokenizer
from wordtide.output.result import Result
from wordtide.private_columns import SET_ASIDE
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Command, Message, Option
from wordtide.runtime.notes_and_progress import note, warn
from wordtide.runtime.threads import Workers
from wordtide.runtime.wording import counted
from wordtide.sources import ProblemLog


def in_force(corpus: Corpus, pool: Workers) -> Result:
    """What all the steps so far have set aside or repaired."""
    cleaning = corpus.cleaning
    for number, step in enumerate(cleaning.steps, 1):
        note(f"Step {number}: {described(step)}.")
    if not cleaning.steps:
        note("Nothing has been set aside or repaired.")
    found = effects.occurrences(corpus, cleaning, last_only=False, pool=pool)
    return Result.of(effects.summary(found), changes=False, steps=len(cleaning.steps))


def add_step(corpus: Corpus, asked: Step, preview: bool, pool: Workers) -> Result:
    """Whatever of the step would do nothing is reported, and is not recorded."""
    earlier = corpus.cleaning
    step = _new_in(asked, corpus)
    proposed = Cleaning([*earlier.steps, step])
    found = effects.occurrences(corpus, proposed, last_only=True, pool=pool)
    step = _that_acts(step, found)
    changes = step != Step()
    if changes:
        _describe(corpus, step, found, preview)
    else:
        note("Nothing would change." if preview else "Nothing changed.")
    if changes and not preview:
        _commit(corpus, Cleaning([*earlier.steps, step]), step.settings, found, pool)
    return Result.of(effects.summary(found), changes=changes)


def undo_step(corpus: Corpus, preview: bool, pool: Workers) -> Result:
    """The table has what the last step did."""
    if not corpus.cleaning.steps:
        raise WordtideError(
            Message(corpus.store.name, " has not been cleaned, so there is nothing to undo.")
        )
    *earlier, last = corpus.cleaning.steps
    found = effects.occurrences(corpus, corpus.cleaning, last_only=True, pool=pool)
    note(f"{'Would undo' if preview else 'Undid'} step {len(earlier) + 1}: {described(last)}.")
    if not preview:
        _commit(corpus, Cleaning(earlier), last.replaced, found, pool)
    return Result.of(effects.summary(found), changes=True)


def settings_for(corpus: Corpus, copies: str | None, new_rules: bool) -> dict[str, Any]:
    """The fields of the manifest that these options ask for."""
    settings: dict[str, Any] = {}
    if copies:
        settings["copies"] = copies
    if new_rules and corpus.stores_only_lemmas and not corpus.tokenizer.lemmatize:
        raise WordtideError(
            Message(corpus.store.name, " has lemmas in place of its texts' words."),
            advice="To have both, add the texts to a new study.",
        )
    if new_rules:
        settings["reading"] = asdict(replace(corpus.tokenizer, rules=Tokenizer().rules))
    return settings


def _new_in(step: Step, corpus: Corpus) -> Step:
    """The step without what is in force already."""
    earlier = corpus.cleaning
    patterns, passages = earlier.typed(PATTERN), earlier.typed(PASSAGE)
    documents = set(corpus.documents.filter(SET_ASIDE)["id"])
    present = {"copies": setting_of(corpus.store), "reading": asdict(corpus.tokenizer)}
    settings = {name: value for name, value in step.settings.items() if value != present[name]}
    new = Step(
        drop=[x for x in step.drop if x not in patterns],
        passages=[x for x in step.passages if x not in passages],
        documents={id_: x for id_, x in step.documents.items() if id_ not in documents},
        findings=step.findings,
        repair=step.repair and not earlier.repairs,
        settings=settings,
    )
    if new != step:
        note("Some or all of that was in force already.")
    return replace(
        new,
        findings=new.findings if new.documents else [],
        replaced={name: present[name] for name in settings},
    )


def _that_acts(step: Step, found: pl.DataFrame) -> Step:
    acting = set(found.select("kind", "rule").unique().iter_rows())
    for typed in step.drop:
        if (PATTERN, typed) not in acting:
            warn(
                f'The pattern "{typed}" matches nothing.',
                Message("Capitals count. For text as it stands, give ", Option("passage"), "."),
            )
    for typed in step.passages:
        if (PASSAGE, typed) not in acting:
            warn(
                f'No document has the passage "{typed}".',
                "Capitals and punctuation count, and it must begin and end with whole words.",
            )
    if step.repair and (effects.REPAIR, None) not in acting:
        warn("No garbled text was found that can be repaired.")
    return replace(
        step,
        drop=[x for x in step.drop if (PATTERN, x) in acting],
        passages=[x for x in step.passages if (PASSAGE, x) in acting],
        repair=(effects.REPAIR, None) in acting,
    )


def _describe(corpus: Corpus, step: Step, found: pl.DataFrame, preview: bool) -> None:
    number = len(corpus.cleaning.steps) + 1
    lead = "This would" if preview else f"Step {number}:"
    sizes = []
    mended = found.filter(kind=effects.REPAIR)
    if len(mended):
        documents = counted(mended["id"].n_unique(), "document")
        sizes.append(f"{counted(len(mended), 'repair')} in {documents}")
    aside = found.filter(pl.col("kind") != effects.REPAIR)
    words, of_study = int(aside["tokens"].sum()), int(corpus.documents["tokens"].sum())
    if len(aside):
        documents = counted(aside["id"].n_unique(), "document")
        sizes.append(f"{words:,} of {counted(of_study, 'word')}, in {documents}")
    note(f"{lead} {described(step)}." + (f" That is {', and '.join(sizes)}." if sizes else ""))
    if 2 * words > of_study:
        undo = Command("wordtide clean", corpus.store.name, Option("undo"))
        warn(
            "That is over half of the study's words.",
            "" if preview else Message("If you did not mean it: ", undo),
        )


def _commit(
    corpus: Corpus,
    cleaning: Cleaning,
    settings: Mapping[str, Any],
    found: pl.DataFrame,
    pool: Workers,
) -> None:
    """Make the tokens of the documents that a step touches anew, and store the rules with them."""
    store, fields = corpus.store, dict(settings)
    documents = stored_documents(store)
    touched = found.filter(pl.col("kind") != effects.DOCUMENT)["id"]
    tokenizer = corpus.tokenizer
    if "reading" in fields:
        tokenizer, touched = Tokenizer(**fields.pop("reading")), documents["id"]
    problems = problem_table.updated(store, ProblemLog(), documents, documents.clear())
    fields["cleaning"] = [asdict(step) for step in cleaning.steps]
    Writer(store, tokenizer, pool, cleaning).commit(documents, problems, touched, **fields)
