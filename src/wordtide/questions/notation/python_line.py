"""A question as the call that asks it in Python."""

from collections.abc import Callable
from typing import Any

from wordtide.questions.question import Question


def as_python(question: Question, literal: Callable[[Any], str] = repr) -> str:
    """Such as `study.timeline('energy', by='party')`. `literal` writes each value."""
    by_position, by_name = question.arguments()
    arguments = [literal(value) for value in by_position]
    arguments += [f"{name}={literal(value)}" for name, value in by_name.items()]
    return f"study.{question.route().replace('/', '.')}({', '.join(arguments)})"
