"""What one request may ask for. The commands and the Python API have no such limits."""

from dataclasses import replace

from wordtide import WordtideError
from wordtide.questions.change.drift import DriftFigure
from wordtide.questions.change.timeline import TimelineFigure
from wordtide.questions.concepts.cfidf import HeatMapFigure, TrendFigure
from wordtide.questions.declaring import Options
from wordtide.questions.publishing_options import Article
from wordtide.questions.question import Question
from wordtide.questions.usage.associate import AssociateFigure
from wordtide.questions.usage.collocates import CollocatesFigure
from wordtide.questions.usage.neighbors import MapFigure, NeighborsFigure
from wordtide.questions.usage.passages import Passages
from wordtide.runtime.messages import Command, Message

MOST_PASSAGES, _USUAL_PASSAGES = 100_000, 100
# The most that a number may be, or the most values that a list may have.
_MOST: dict[type[Options], dict[str, int]] = {
    NeighborsFigure: {"k": 100, "slices": 6},
    MapFigure: {"k": 30, "slices": 30},
    TimelineFigure: {"words": 20},
    AssociateFigure: {"words": 20},
    CollocatesFigure: {"top": 40},
    DriftFigure: {"top": 100},
    HeatMapFigure: {"concepts": 40},
    TrendFigure: {"concepts": 20},
    Article: {"words": 20, "concepts": 20, "k": 100},
}
_ANYWHERE = {"size": 20_000}


def check(asked: Options) -> None:
    """Refuse, before any work, what would take gigabytes or hours, or could not be read."""
    given = asked.given()
    own_sizes = [concept.get("size", 0) for concept in given.get("concepts", {}).values()]
    given["size"] = max([given.get("size", 0), *own_sizes])
    for name, most in (_ANYWHERE | _MOST.get(type(asked), {})).items():
        value = given.get(name, 0)
        size = value if isinstance(value, int) else len(value)
        if size > most:
            said = f"is {size:,}" if isinstance(value, int) else f"has {size:,} values"
            raise WordtideError(
                f'"{name}" {said}, which is too much here.', advice=f"Give at most {most:,}."
            )
    if isinstance(asked, Passages) and not 0 < (asked.top or 0) <= MOST_PASSAGES:
        raise WordtideError(
            f'"top" is {asked.top}. Give 1 to {MOST_PASSAGES:,}.',
            advice=Message(Command("wordtide passages"), " can write them all."),
        )
    if isinstance(asked, DriftFigure) and asked.has_slow_method:
        raise WordtideError("The contextual method scores too few words to plot. Try drift.")
    if isinstance(asked, Article) and asked.has_slow_method:
        raise WordtideError("The contextual method is too slow here. Use the bundle command.")


def with_default_limit(question: Question) -> Question:
    """A route gives only the first passages, unless it is asked for more."""
    if isinstance(question, Passages) and question.top is None:
        return replace(question, top=_USUAL_PASSAGES)
    return question
