"""A question to the study: one call of the Python API, as an address and as a command."""

import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from wordtide import NotFoundError, WordtideError
from wordtide.change.methods.catalog import METHODS
from wordtide.options import Comparing, Measuring, declared
from wordtide.runtime.errors import closest
from wordtide.runtime.messages import WINDOWS, as_typed, flag
from wordtide.runtime.wording import listing
from wordtide.web import parameters
from wordtide.web.parameters import Query
from wordtide.web.templating import address

_COMPARING, _MEASURING = (" ".join(declared(group)) for group in (Comparing, Measuring))
_LEXICON = "concept* threshold exclude include size per_slice"
_COLLOCATES = ("word*", f"start end window side min_count top {_COMPARING}")
_ASSOCIATE = ("words*", f"toward* against by {_COMPARING}")
_SPREAD = ("word*", f"start end by {_COMPARING}")
# Each route's parameters: those that the method takes by position, and the rest; * is required.
# Nothing that names a file (vectors, events, encoder, a concepts file) may ever be listed here.
ROUTES = {
    "info": ("", ""),
    "slices": ("", ""),
    "problems": ("", ""),
    "documents": ("", "where search sort"),
    "words": ("term", "slice where"),
    "text": ("id*", ""),
    "drift": ("", f"start end {_MEASURING} words top all stable min_count only_significant sort"),
    "balance": ("", f"start end {_COMPARING}"),
    "turnover": ("", "start end all"),
    "timeline": ("words*", f"by {_MEASURING}"),
    "neighbors": ("word*", "slice k"),
    "passages": (
        "word*",
        "slice where top order against width collocate window side toward "
        + _LEXICON.replace("*", ""),
    ),
    "collocates": ("word*", f"{_COLLOCATES[1]} by"),
    "associate": _ASSOCIATE,
    "spread": _SPREAD,
    "senses": ("word*", ""),
    "concepts": ("", _LEXICON),
    "cfidf": ("", f"{_LEXICON} by where idf wide unit"),
    "bundle": (
        "",
        f"start end words toward against by idf width texts {_MEASURING} "
        + _LEXICON.replace("*", ""),
    ),
    "plot/distribution": ("", "start end k"),
    "plot/k_sensitivity": ("", "start end"),
    "plot/drift": ("", f"start end {_MEASURING} top all min_count only_significant"),
    "plot/balance": ("", f"start end {_COMPARING}"),
    "plot/timeline": ("words*", f"by {_MEASURING}"),
    "plot/neighbors": ("word* slices", "k"),
    "plot/map": ("word* slices", "k"),
    "plot/senses": ("word*", ""),
    "plot/collocates": _COLLOCATES,
    "plot/associate": _ASSOCIATE,
    "plot/spread": _SPREAD,
    "plot/ternary": ("", f"{_LEXICON} by color where idf"),
    "plot/concepts": ("", f"{_LEXICON} by where idf"),
    "plot/trend": ("", f"{_LEXICON} by where idf unit"),
}


@dataclass(frozen=True)
class Question:
    """`route` is the method's name. The parameters are as they stand in the address."""

    route: str
    query: Query = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.route not in ROUTES:
            raise NotFoundError(
                f'There is no route "{self.route}".{closest(self.route, ROUTES)}\n'
                f"The routes are {listing(ROUTES, most=len(ROUTES))}."
            )
        listed = " ".join(ROUTES[self.route]).split() + ["width"] * self.route.startswith("plot/")
        known = [name.rstrip("*") for name in listed]
        for name in self.query:
            if name not in known:
                raise WordtideError(
                    f'{self.route} does not take "{name}".{closest(name, known)}\n'
                    f"It takes {listing(known, most=len(known)) or 'no parameters'}."
                )
        for name in listed:
            if name.endswith("*") and name[:-1] not in self.query:
                raise WordtideError(f'{self.route} needs "{name[:-1]}". Add it to the address.')

    @property
    def needs_encoder(self) -> bool:
        method = METHODS.get(self.query.get("method", [""])[0])
        return self.route.endswith("senses") or bool(method and method.slow)

    @property
    def needs_file(self) -> bool:
        """Whether the command reads concepts.toml, the only way to give it these parameters."""
        return bool(self.query.keys() & {"exclude", "include"})

    @property
    def id(self) -> str:
        """A name for the answer's place in a page."""
        return f"q{zlib.crc32(self.address().encode()):x}"

    def address(self, format: str = "") -> str:
        """A CSV file from a page's link is for a person, and so has the mark that Excel needs."""
        path = f"/api/{self.route}{format and '.'}{format}"
        return address(path, dict(sorted(self.query.items())), bom=format == "csv")

    def arguments(self) -> tuple[list[Any], dict[str, Any]]:
        """What the method is called with."""
        positional, named = self._split()
        value = partial(parameters.value, figure=self.route.startswith(("plot/", "bundle")))
        for name, values in self.query.items():
            value(name, values)  # for its complaints
        options = {
            name: value(name, values)
            for name, values in named.items()
            if name not in parameters.CONCEPT
        }
        if "by" in options and "concept*" not in ROUTES[self.route][1]:  # only they take several
            options["by"] = ",".join(options["by"])
        if named.keys() & parameters.CONCEPT:
            options["concepts"] = parameters.concepts(named)
        return positional, options

    def command(self, study: str, encoder: str | None = None) -> str:
        """The command that gives the same table or figure."""
        if self.route == "slices":  # `wordtide slice` would change the study
            # Python gets the kind of quotes that the shell does not.
            quoted = repr if WINDOWS else partial(json.dumps, ensure_ascii=False)
            opened, file = f"wordtide.Study.open({quoted(study)})", quoted("slices.csv")
            code = f"import wordtide; s = {opened}; s.save_table(s.slices(), {file})"
            return as_typed("python", "-c", code)
        verb, _, kind = self.route.replace("_", "-").partition("/")
        positional, named = self._split()
        options = list(self._options(named))
        if verb == "problems":
            verb, options = "documents", ["--problems"]
        if encoder and self.needs_encoder:
            options += ["--encoder", encoder]
        options += ["-o", f"{kind}.svg" if kind else f"{self.route}.csv"]
        if any(text.startswith("-") for text in positional):
            positional, options = [], [*options, "--", *positional]
        return as_typed("wordtide", verb, study, *kind.split(), *positional, *options)

    def _split(self) -> tuple[list[str], Query]:
        first = ROUTES[self.route][0].replace("*", "").split()
        positional = [text for name in first for text in self.query.get(name, [])]
        return positional, {name: v for name, v in self.query.items() if name not in first}

    def _options(self, named: Query) -> Iterator[str]:
        if self.needs_file:
            named = {name: v for name, v in named.items() if name not in parameters.CONCEPT}
            yield from ("--concepts", "concepts.toml")
        for name, values in named.items():
            typed = "-c" if name == "concept" else flag(name)
            if name not in parameters.SWITCHES:
                yield from (part for text in values for part in (typed, text))
            elif parameters.value(name, values):
                yield typed
