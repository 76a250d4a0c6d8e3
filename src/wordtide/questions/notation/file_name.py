"""A question as the name of the file that holds its answer."""

import re
from collections.abc import Mapping

from wordtide.questions.question import Question

_ABOUT = ("word", "words", "term", "concepts", "id")
_TELLING = ("toward", "against", "start", "end", "slice", "slices", "collocate", "by", "where")
_LONGEST = 60  # characters: even in Chinese, under the 255 bytes that systems allow


def subject_of(question: Question) -> list[str]:
    """The terms, concepts or document that it is about."""
    given = question.given()
    return next((_texts(given[name]) for name in _ABOUT if name in given), [])


def file_stem(question: Question) -> str:
    """Such as associate-energy-oil-gas-party. Every system takes it."""
    given = question.given()
    others = [text for name in _TELLING if name in given for text in _texts(given[name])]
    words = " ".join([question.name, *subject_of(question), *others])
    return "-".join(re.findall(r"[^\s!-/:-@\[-`{-\x9f\x00-\x1f]+", words))[:_LONGEST].strip("-")


def _texts(value: object) -> list[str]:
    values = value if isinstance(value, list | tuple | Mapping) else [value]
    return [str(one) for one in values if one is not None]
