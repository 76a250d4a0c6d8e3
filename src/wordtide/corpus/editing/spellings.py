"""The user's table of spellings that are to count as one word."""

import os
from collections.abc import Mapping

from wordtide import sources
from wordtide.corpus.corpus import Corpus
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Text, file_name_or
from wordtide.runtime.notes_and_progress import note
from wordtide.runtime.wording import counted, listing

Spelling = str | os.PathLike[str] | Mapping[str, str] | None


def find_spellings(corpus: Corpus, given: Spelling) -> dict[str, str]:
    """From each variant to its entry, out of a table of those two columns."""
    if given is None:
        return {}
    name = file_name_or(given, "The spellings")
    rows = list(given.items()) if isinstance(given, Mapping) else _read(given, name)
    words: dict[str, str] = {}
    for row in rows:
        variant, word = _one_word_each(corpus, row, name)
        if variant != word and words.setdefault(variant, word) != word:
            raise WordtideError(
                Message(name, f' makes "{variant}" both "{words[variant]}" and "{word}".'),
                advice="Keep one of those rows.",
            )
    entries = {variant: _entry_of(variant, words, name) for variant in words}
    ids = corpus.ids(list(entries))
    if absent := [variant for variant, id_ in zip(entries, ids, strict=True) if id_ < 0]:
        note(f"{counted(len(absent), 'variant')} not in the texts: {listing(absent, most=5)}.")
    return entries


def _read(source: object, name: Text) -> list[tuple[str, str]]:
    table = sources.read_table(source)
    columns = {column.lower().strip(): column for column in table.columns}
    if "variant" not in columns or "word" not in columns:
        raise WordtideError(
            Message(name, f" has the columns {listing(table.columns)}."),
            advice='Give it a first row that names the columns "variant" and "word", and then '
            "rows such as: shew,show",
        )
    return table.select(columns["variant"], columns["word"]).fill_null("").rows()


def _one_word_each(corpus: Corpus, row: tuple[str, str], name: Text) -> tuple[str, str]:
    variant, word = map(corpus.normalize, row)
    if len(variant) != 1 or len(word) != 1:
        raise WordtideError(
            Message(name, f": {listing(row)} are not one word each."),
            advice="Take that row out. To follow phrases together, write them as one term: "
            "to-day|today",
        )
    return variant[0], word[0]


def _entry_of(variant: str, words: Mapping[str, str], name: Text) -> str:
    """The end of the chain, where a variant's word is itself a variant."""
    word, passed = variant, set()
    while word in words:
        if word in passed:
            raise WordtideError(
                Message(name, f' leads "{word}" back to itself.'),
                advice="Take one of its rows out.",
            )
        passed.add(word)
        word = words[word]
    return word
