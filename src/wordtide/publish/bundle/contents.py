"""The questions that a bundle holds: as calls of the study, and as lines of its script."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Any, Self

from wordtide.argument_types import Label, Words
from wordtide.change.methods.catalog import METHODS
from wordtide.compare.comparison import Comparison
from wordtide.corpus.columns.selection import column, conditions, names
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search import terms
from wordtide.options import Comparing, Measuring, declared
from wordtide.runtime.errors import WordtideError, choice


@dataclass(frozen=True)
class Call:
    name: str  # of its file
    method: str  # such as "drift" or "plot.drift"
    arguments: Sequence[Any] = ()
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def is_figure(self) -> bool:
        return self.method.startswith("plot.")

    @property
    def file(self) -> str:
        return f"figures/{self.name}.svg" if self.is_figure else f"tables/{self.name}.csv"

    @property
    def _given(self) -> dict[str, Any]:
        return {name: value for name, value in self.options.items() if value not in (None, [])}

    def ask(self, study: Any) -> Any:
        return attrgetter(self.method)(study)(*self.arguments, **self._given)

    def __str__(self) -> str:
        """As Python. The only path among the arguments is that of the frozen concepts."""
        parts = ["again.concepts" if isinstance(x, Path) else repr(x) for x in self.arguments]
        parts += [f"{name}={value!r}" for name, value in self._given.items()]
        return f"study.{self.method}({', '.join(parts)})"


@dataclass(frozen=True)
class Asked:
    """What an article discusses. It has only texts and numbers, which a script can hold."""

    pair: tuple[str, str] | None
    words: list[str]
    toward: list[str]
    against: list[str]
    by: str | None
    idf: str
    width: str | None
    measuring: Mapping[str, Any]

    @classmethod
    def checked(
        cls, corpus: Corpus, ends: tuple[Label, Label], lists: Sequence[Words],
        by: str | None, idf: str, width: str | None, measuring: Measuring,
    ) -> Self:  # fmt: skip
        """A mistake in what the user named is an error, and not a gap in the bundle."""
        from wordtide.charts.layout.print_width import Width

        typed = (",".join(names(given)).split(",") for given in lists)
        words, toward, against = (
            list(dict.fromkeys(terms.term(corpus, text).name for text in texts if text.strip()))
            for texts in typed
        )
        if (toward and not words) or (against and not toward):
            raise WordtideError("--with needs --words, and --against needs --with.\nGive both.")
        choice("--idf", idf, ("auto", "document", "passage"))
        choice("--method", measuring.get("method") or "context", list(METHODS))
        _ = (whole := Comparison(corpus, [], measuring)).balanced_by, whole.unit  # for their errors
        corpus.of(where=measuring.get("where"))
        pair, needs_pair = None, bool(words) or ends != (None, None)
        with suppress(*[] if needs_pair else [WordtideError]):  # concepts need no slices
            first, last = Comparison.between(corpus, *ends, measuring).labels
            pair = first, last
        by, width = by and column(corpus.documents, by), width and str(Width.parse(width))
        return cls(pair, words, toward, against, by, idf, width, measuring)

    @property
    def where(self) -> list[str]:
        return conditions(self.measuring.get("where"))

    def _both(self, name: str, method: str, /, *arguments: Any, **options: Any) -> Iterator[Call]:
        yield Call(name, method, arguments, options)
        yield Call(name, f"plot.{method}", arguments, {**options, "width": self.width})

    def of_change(self, pair: tuple[str, str], texts: bool) -> Iterator[Call]:
        comparing = {name: self.measuring.get(name) for name in declared(Comparing)}
        comparing["where"] = self.where
        measuring = {**self.measuring, **comparing}
        yield Call("drift", "drift", pair, {**measuring, "all": True})
        yield Call("drift", "plot.drift", pair, {**measuring, "width": self.width})
        if comparing["balance"] != "none":
            yield from self._both("balance", "balance", *pair, **comparing)
        if self.words:
            yield Call("words", "drift", pair, {"words": self.words, **measuring})
        for name, word in zip(_file_names(self.words), self.words, strict=True):
            yield from self._both(f"timeline-{name}", "timeline", word, by=self.by, **measuring)
            yield Call(f"neighbors-{name}", "neighbors", [word])
            yield Call(f"neighbors-{name}", "plot.neighbors", [word, *pair], {"width": self.width})
            yield Call(f"collocates-{name}", "collocates", [word], {"top": 100, **comparing})
            yield from self._both(
                f"collocates-change-{name}", "collocates", word, *pair, **comparing
            )
            if self.toward:
                poles = {"toward": self.toward, "against": self.against, "by": self.by}
                yield from self._both(f"associate-{name}", "associate", word, **poles, **comparing)
            if self.by:
                yield from self._both(
                    f"spread-{name}", "spread", word, *pair, by=self.by, **comparing
                )
            if texts:
                options = {"where": self.where, "order": "date"}
                yield Call(f"passages-{name}", "passages", [word], options)

    def of_concepts(self, file: Path, number: int) -> Iterator[Call]:
        scoring = {"where": self.where, "idf": self.idf}
        drawing = {**scoring, "width": self.width}
        unit = self.measuring.get("unit")
        grouping = {**scoring, "unit": None if unit == "block" else unit}  # hits have no blocks
        yield Call("concepts", "concepts", [file])
        yield Call("cfidf", "cfidf", [file], scoring)
        if self.by:
            yield Call("cfidf-groups", "cfidf", [file], {"by": self.by, **grouping})
        kind = "ternary" if number == 3 else "concepts"
        yield Call(kind, f"plot.{kind}", [file], {"by": self.by, **drawing})
        if self.pair:
            drawing |= grouping
            yield Call("trend", "cfidf", [file], {"by": "slice", **grouping})
            yield Call("trend", "plot.trend", [file], drawing)
        if self.pair and self.by not in (None, "slice"):
            yield Call("trend-groups", "cfidf", [file], {"by": ["slice", self.by], **grouping})
            yield Call("trend-groups", "plot.trend", [file], {"by": self.by, **drawing})


def _file_names(words: list[str]) -> list[str]:
    """Names that every system takes, and that differ."""
    stems = [re.sub(r"[\W_]+", "_", word).strip("_")[:40].lower() for word in words]
    alike = [stem.casefold() for stem in stems]  # to a Mac, maße and masse are one name
    return [x if alike.count(x.casefold()) == 1 else f"{x}-{i}" for i, x in enumerate(stems, 1)]
