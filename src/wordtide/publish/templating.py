"""The templates that the report and the explorer share, and how messages are worded in them."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

import wordtide
from wordtide.change.methods.catalog import METHODS
from wordtide.change.timeline_wording import date_phrase
from wordtide.compare.thresholds import SIGNIFICANT
from wordtide.questions.declaring import Parameter
from wordtide.runtime.messages import Command, Mention, Message, Option, StudyName, in_plain_words
from wordtide.runtime.notes_and_progress import foremost, more_notes
from wordtide.runtime.wording import counted, days_name, number, plural, year_name

STYLE = Path(__file__).with_name("static") / "edition.css"
_FORBIDDEN_IN_HTML = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f]")


class Templates:
    """`controls` are the options that its pages have a control for, by name."""

    def __init__(self, packages: list[str], controls: Mapping[str, Parameter]) -> None:
        import jinja2

        self._controls = controls
        self.environment = jinja2.Environment(
            loader=jinja2.ChoiceLoader([jinja2.PackageLoader(name) for name in packages]),
            autoescape=True,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self.environment.filters |= {
            "number": number,
            "rate": lambda value: number(value, "per_million"),
            "year": year_name,
            "days": days_name,
            "zip": zip,
            "plural": plural,
            "date_phrase": date_phrase,
            "counted": lambda n, noun: counted(int(n), noun),
            "worded": self._worded,
            "with_links": lambda text, _: text,  # the report has no pages to link to
            "if_possible_here": self._if_possible_here,
        }
        self.environment.globals |= {
            "foremost": foremost,
            "more_notes": more_notes,
            "needs_years": _needs_years,
            "version": wordtide.__version__,
            "significant": SIGNIFICANT,
            "methods": METHODS,
        }
        self.environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}

    def render(self, template: str, **values: Any) -> str:
        return _FORBIDDEN_IN_HTML.sub(" ", self.environment.get_template(template).render(values))

    def _worded(self, message: Message) -> str:
        """With no flag and no full path, and each option called what its control is."""
        text = message.worded(self._mention)
        starts_with_study = bool(message) and isinstance(message.parts[0], StudyName)
        return text[0].upper() + text[1:] if starts_with_study else text

    def _mention(self, mention: Mention) -> str:
        if not isinstance(mention, Option) or mention.name not in self._controls:
            return in_plain_words(mention)
        control = self._controls[mention.name]
        if mention.value is None or control.is_switch:
            return f"“{control.label}”"
        value = str(mention.value)
        return f"“{control.label}: {(control.choices or {}).get(value, value)}”"

    def _if_possible_here(self, advice: Message) -> str:
        """The advice, unless it needs a command, or an option that has no control."""
        for mention in advice.mentions:
            lacks_control = isinstance(mention, Option) and mention.name not in self._controls
            if lacks_control or isinstance(mention, Command):
                return ""
        return self._worded(advice)


def _needs_years(slices: pl.DataFrame) -> bool:
    """Whether a table of slices must give their years, or their names already do."""
    for name, start, end in slices.select("slice", "start", "end").drop_nulls().iter_rows():
        years = re.fullmatch(r"(\d+)-(\d+)", name)
        if not years or not start <= int(years[1]) <= int(years[2]) < end:
            return True
    return "first_day" in slices.columns
