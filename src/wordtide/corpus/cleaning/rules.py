"""A study's cleaning rules, and what they do to one text.

Text that is set aside stays in its document and yields no tokens, so offsets do not move and a
passage is still quoted as it was written.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import polars as pl

from wordtide.private_columns import DIGEST
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option
from wordtide.sources.metadata.languages import UNSPACED_SCRIPTS

if TYPE_CHECKING:  # Most studies have no patterns, and need not wait for `regex` to load.
    from wordtide.sources.user_patterns import UserPattern

# A letter that the next one joins. In scripts without spaces, a word may end anywhere.
_JOINING = rf"[\p{{L}}\p{{M}}\p{{N}}](?<![{UNSPACED_SCRIPTS}])"
PATTERN, PASSAGE = "pattern", "passage"

Span = tuple[int, int]  # of characters


@dataclass(frozen=True)
class Step:
    """What one `clean` asked for."""

    drop: Sequence[str] = field(default_factory=list)  # regular expressions
    passages: Sequence[str] = field(default_factory=list)
    documents: Mapping[str, str] = field(default_factory=dict)  # from id to DIGEST
    findings: Sequence[str] = field(default_factory=list)  # by which some of those were chosen
    repair: bool = False
    settings: Mapping[str, Any] = field(default_factory=dict)  # fields of the manifest
    replaced: Mapping[str, Any] = field(default_factory=dict)  # what those had been


class Rule(NamedTuple):
    kind: str  # PATTERN or PASSAGE
    typed: str
    pattern: "UserPattern"

    def spans(self, text: str) -> list[Span]:
        matches = self.pattern.matches(text, most=2 * len(text) + 1)
        return [match.span() for match in matches if match[0].strip()]


@dataclass(frozen=True)
class Cleaning:
    """The steps that are in force. They apply to documents that are added later too."""

    steps: Sequence[Step] = ()

    @classmethod
    def stored_in(cls, manifest: Mapping[str, Any]) -> Self:
        return cls([Step(**step) for step in manifest.get("cleaning", [])])

    @property
    def repairs(self) -> bool:
        return any(step.repair for step in self.steps)

    @property
    def documents(self) -> pl.Expr:
        """Whether a document is set aside whole. One whose text has since been replaced is not."""
        pairs = [digest + id_ for step in self.steps for id_, digest in step.documents.items()]
        return (pl.col(DIGEST) + pl.col("id")).is_in(pairs) if pairs else pl.lit(False)

    @cached_property
    def rules(self) -> list[Rule]:
        """The patterns and passages, in the order in which they act."""
        from wordtide.sources.user_patterns import UserPattern

        advice = Message("For text that is to match as it stands, give ", Option("passage"), ".")
        rules = []
        for step in self.steps:
            for typed in step.drop:
                pattern = UserPattern("drop", typed, advice, multiline=True)
                rules.append(Rule(PATTERN, typed, pattern))
            for typed in step.passages:
                rules.append(Rule(PASSAGE, typed, _passage_pattern(self.repaired(typed))))
        return rules

    def typed(self, kind: str) -> list[str]:
        """The patterns or the passages, as they were given."""
        return [rule.typed for rule in self.rules if rule.kind == kind]

    def repaired(self, text: str) -> str:
        """The text as the study shows it."""
        return repair(text) if self.repairs else text

    def counted(self, text: str) -> str:
        """A text that is already repaired, with spaces in place of what is set aside."""
        return blanked(text, self.spans(text))

    def spans(self, text: str) -> list[Span]:
        """What is set aside of such a text: in order, and not overlapping."""
        merged: list[Span] = []
        for start, end in sorted(span for _, spans, _ in self.matches(text) for span in spans):
            if merged and start <= merged[-1][1]:
                merged[-1] = merged[-1][0], max(end, merged[-1][1])
            else:
                merged.append((start, end))
        return merged

    def matches(self, text: str) -> Iterator[tuple[Rule, list[Span], str]]:
        """Each rule with its spans, and the text that it met: what the earlier ones left."""
        spans: list[Span] = []
        for rule in self.rules:
            text = blanked(text, spans)
            spans = rule.spans(text)
            yield rule, spans, text


def blanked(text: str, spans: Sequence[Span]) -> str:
    """The text with spaces in the spans. Its length and its line breaks stay."""
    pieces, done = [], 0
    for start, end in spans:
        spaces = (" " * len(line) for line in text[start:end].split("\n"))
        pieces += [text[done:start], "\n".join(spaces)]
        done = end
    return "".join([*pieces, text[done:]])


def repair(text: str) -> str:
    """Mend text that was decoded wrongly before wordtide read it, such as cafÃ©.

    It goes line by line, since a file may have been put together from sound and garbled parts.
    """
    from ftfy import fix_encoding

    return "\n".join(line if line.isascii() else fix_encoding(line) for line in text.split("\n"))


def _passage_pattern(passage: str) -> "UserPattern":
    """It matches however the words are spaced, and never a part of a longer word."""
    import regex

    from wordtide.sources.user_patterns import UserPattern

    words = passage.split()
    if not words:
        raise WordtideError(
            Message(Option("passage"), " is empty."), advice="Give the words to set aside."
        )
    start = f"(?<!{_JOINING})" if regex.match(_JOINING, words[0][0]) else ""
    end = f"(?!{_JOINING})" if regex.match(_JOINING, words[-1][-1]) else ""
    # Each character is a class of its own, so that none is taken for a repeat.
    spelt = (regex.sub(r"\W", lambda m: f"[{regex.escape(m[0])}]", word) for word in words)
    return UserPattern("passage", start + r"\s+".join(spelt) + end, advice="")
