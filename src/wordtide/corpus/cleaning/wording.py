"""Cleaning in words, for notes and for a methods paragraph."""

from wordtide.corpus.cleaning.rules import PASSAGE, PATTERN, Step
from wordtide.corpus.corpus import Corpus
from wordtide.private_columns import REPAIRED, SET_ASIDE, WORDS_ASIDE
from wordtide.runtime.wording import counted, listing

_COPIES = {"once": "count copies once", "all": "count every copy"}
_QUOTED = 60  # characters of a passage


def described(step: Step) -> str:
    """What a step asks for, as a list of commands."""
    asked = []
    if step.repair:
        asked.append("repair garbled text")
    if step.drop:
        asked.append(f"set aside what matches {listing(step.drop, last='or')}")
    if step.passages:
        asked.append(f"set aside {listing(map(_start_of, step.passages))}")
    if step.documents:
        chosen = f" ({', '.join(step.findings)})" if step.findings else ""
        asked.append(f"set aside {counted(len(step.documents), 'document')}{chosen}")
    if "copies" in step.settings:
        asked.append(_COPIES[step.settings["copies"]])
    if "reading" in step.settings:
        asked.append("divide the words by the latest rules")
    return "; ".join(asked)


def methods(corpus: Corpus) -> str:
    """Sentences on what cleaning has done to the present documents; none if it did nothing."""
    if not corpus.cleaning.steps:
        return ""
    cleaning, documents = corpus.cleaning, corpus.documents
    sentences = []
    if repaired := int((documents[REPAIRED] != "").sum()):
        holding = counted(repaired, "document")
        sentences.append(f"Wrongly decoded characters were repaired with ftfy in {holding}.")
    if words := int(documents[WORDS_ASIDE].sum()):
        patterns = cleaning.typed(PATTERN)
        passages = [_start_of(passage) for passage in cleaning.typed(PASSAGE)]
        what = []
        if patterns:
            noun = "regular expression" if len(patterns) == 1 else "regular expressions"
            what.append(f"what matched the {noun} {listing(patterns, most=len(patterns))}")
        if passages:
            noun = "passage" if len(passages) == 1 else "passages"
            what.append(f"the {noun} {listing(passages, most=len(passages))}")
        holding = counted(int((documents[WORDS_ASIDE] > 0).sum()), "document")
        sentences.append(
            f"We set aside {counted(words, 'word')} in {holding}: {', and '.join(what)}."
        )
    if whole := int(documents[SET_ASIDE].sum()):
        findings = dict.fromkeys(name for step in cleaning.steps for name in step.findings)
        chosen = f", among them those found as {listing(findings)}" if findings else ""
        sentences.append(f"We set aside {counted(whole, 'whole document')}{chosen}.")
    return " ".join(sentences)


def _start_of(passage: str) -> str:
    text = " ".join(passage.split())
    return text if len(text) <= _QUOTED else f"{text[:_QUOTED]}…"
