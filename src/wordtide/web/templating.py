"""The explorer's templates, its links, and the controls that its messages may name."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any
from urllib.parse import urlencode

from wordtide.publish.templating import Templates
from wordtide.questions.building_options import Reading, Slicing
from wordtide.questions.change.drift import Drift
from wordtide.questions.declaring import Options, Parameter
from wordtide.questions.notation.address import written
from wordtide.questions.registry import QUESTIONS
from wordtide.questions.shared_options import Comparing, Expanding
from wordtide.questions.usage.passages import Passages
from wordtide.runtime.messages import flag
from wordtide.web import uploads

_DECLARED: list[type[Options]] = [*QUESTIONS, Comparing, Reading, Slicing]
_WITH_FORMS = (Reading, Drift, Passages, Expanding)
_ALSO_OF_TRAINING = ("min_count", "window")  # which a message more likely means, and has no control


def render(template: str, **values: Any) -> str:
    return _templates().render(template, **values)


def address(path: str, given: Mapping[str, Any] | None = None, /, **changes: Any) -> str:
    """A link within a study. It is relative, since a study may be served below a prefix.

    Values that are blank, None or False are left out, and a list repeats its name.
    """
    query = urlencode(written({**(given or {}), **changes}), doseq=True, safe=",")
    return f"{path.removeprefix('/') or './'}?{query}".removesuffix("?")


def condition(column: str, value: object) -> str:
    """COLUMN=VALUE. A column is found without its punctuation, which might read as an operator."""
    return f"{re.sub('[=!<>]', ' ', column).strip()}={'' if value is None else value}"


def _column_name(name: str) -> str:
    special = {"tokens": "Words", "iso_date": "ISO date"}
    return special.get(name) or name.replace("_", " ").capitalize()


def _stored_reason(text: str) -> str:
    """A study keeps the reasons for its problems as plain text, so their flags are found in it."""
    for name, parameter in Reading.parameters().items():
        label = parameter.label or name
        text = re.sub(rf"(?<![\w-]){flag(name)}(?![\w-])", f"“{label}”", text)
    return text


def _controls() -> dict[str, Parameter]:
    return {
        name: parameter
        for kind in _WITH_FORMS
        for name, parameter in kind.parameters().items()
        if parameter.label and name not in _ALSO_OF_TRAINING
    }


@cache
def _templates() -> Templates:
    templates = Templates(["wordtide.web", "wordtide.publish"], _controls())
    templates.environment.filters |= {"column_name": _column_name, "stored_reason": _stored_reason}
    templates.environment.globals |= {
        "address": address,
        "condition": condition,
        "uploads": uploads,
        # Such as declared.Drift.method, from which a control is made.
        "declared": {kind.__name__: kind.parameters() for kind in _DECLARED},
    }
    return templates
