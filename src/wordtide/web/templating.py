"""The explorer's templates, its links, and the controls that its messages may name."""

import re
from functools import cache
from typing import Any

from markupsafe import Markup, escape

from wordtide.corpus.columns.selection import condition as condition
from wordtide.corpus.columns.selection import described
from wordtide.publish.templating import Templates
from wordtide.questions.building_options import Reading, Slicing
from wordtide.questions.change.drift import Drift
from wordtide.questions.declaring import Options, Parameter
from wordtide.questions.registry import QUESTIONS
from wordtide.questions.shared_options import Comparing, Expanding
from wordtide.questions.usage.passages import Passages
from wordtide.runtime.messages import Message, Suggestion, flag
from wordtide.web.building import uploads
from wordtide.web.links import address as address
from wordtide.web.links import to_stories

_DECLARED: list[type[Options]] = [*QUESTIONS, Comparing, Reading, Slicing]
_WITH_FORMS = (Reading, Drift, Passages, Expanding)
_ALSO_OF_TRAINING = ("min_count", "window")  # which a message more likely means, and has no control


def render(template: str, **values: Any) -> str:
    return _templates().render(template, **values)


def _column_name(name: str) -> str:
    special = {"tokens": "Words", "iso_date": "ISO date"}
    return special.get(name) or name.replace("_", " ").capitalize()


def _stored_reason(text: str) -> str:
    """A study keeps the reasons for its problems as plain text, so their flags are found in it."""
    for name, parameter in Reading.parameters().items():
        label = parameter.label or name
        text = re.sub(rf"(?<![\w-]){flag(name)}(?![\w-])", f"“{label}”", text)
    return text


def _with_links(text: str, message: Message) -> Markup:
    """The `text` of a message, in which each suggested word leads to its story."""
    html = escape(text)
    link = Markup('"<a href="{}" data-instead-of="{}">{}</a>"')
    for one in message.mentions:
        if isinstance(one, Suggestion):
            linked = escape(one)
            for word in one.words:
                to_story = link.format(address("/word", word=word), one.typed, word)
                linked = linked.replace(escape(f'"{word}"'), to_story)
            html = html.replace(escape(one), linked)
    return html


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
    templates.environment.filters |= {
        "column_name": _column_name,
        "stored_reason": _stored_reason,
        "with_links": _with_links,
    }
    templates.environment.globals |= {
        "address": address,
        "condition": condition,
        "described": described,
        "to_stories": to_stories,
        "uploads": uploads,
        # Such as declared.Drift.method, from which a control is made.
        "declared": {kind.__name__: kind.parameters() for kind in _DECLARED},
    }
    return templates
