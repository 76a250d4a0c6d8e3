"""The parameters that several questions share, alone and in groups."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from wordtide import argument_types as types
from wordtide.change.methods.catalog import METHODS
from wordtide.compare import options as core
from wordtide.questions.declaring import Options, Parameter, declared
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option, Text
from wordtide.runtime.notes_and_progress import warn

if TYPE_CHECKING:
    from wordtide.compare.comparison import Comparison
    from wordtide.concepts.lexicon import ConceptOptions, Lexicon
    from wordtide.embed.models import Models

TERM_HELP = 'A word, or in quotes "human rights", "sovereign*" or "colour|color".'
_BALANCE_HELP = "Give the slices the same mix of a column; or auto, or none."

Term = Annotated[str, Parameter(TERM_HELP, "TERM", argument=True)]
Terms = Annotated[
    Sequence[str], Parameter(TERM_HELP, "TERM...", typed=list[str], commas=True, argument=True)
]
Slice = Annotated[
    types.Label,
    Parameter("Only this slice.", "SLICE", label="Slice", offers="slices", blank="All"),
]
Where = Annotated[
    types.Where,
    Parameter(
        "Only these documents. Also COLUMN!=VALUE and year=1800..1850.",
        "COLUMN=VALUE",
        typed=list[str],
        label="Only where",
        offers="conditions",
    ),
]
Unit = Annotated[
    str | None,
    Parameter(
        'What counts as independent: a column, "document" or "block". '
        "Default: the author, if there are enough.",
        "COLUMN",
        "Comparing",
        label="Independent unit",
        choices={"document": "document", "block": "block"},
        offers="columns",
        blank="Automatic",
    ),
]
Method = Annotated[
    str | None,
    Parameter(
        f"One of: {', '.join(METHODS)}. Default: context, or the preset's.",
        "NAME",
        "Comparing",
        label="Method",
        choices={name: method.label for name, method in METHODS.items()},
    ),
]
Neighbours = Annotated[int, Parameter("The number of neighbours.", "N", label="Neighbours")]
Top = Annotated[
    int | None, Parameter("How many rows; 0 for all. Default: 20 on screen, all in files.", "N")
]
Flagged = Annotated[
    bool, Parameter("Include names and other flagged words.", label="Names and flagged words too")
]
Sort = Annotated[str | None, Parameter("Sort by it. COLUMN:desc puts the largest first.", "COLUMN")]
Groups = Annotated[
    str | None,
    Parameter(
        "Follow each value of this column apart.",
        "COLUMN",
        label="A line for each",
        offers="columns",
        blank="One line for all",
    ),
]
Events = Annotated[
    types.Events,
    Parameter("Years and labels to mark on the axis.", "TABLE", typed=Path, in_routes=False),
]
PrintWidth = Annotated[
    str | None, Parameter("Lay out for print at this width: 85mm, 3.3in, cm, pt or px.", "LENGTH")
]
Idf = Annotated[
    str,
    Parameter(
        "What idf counts: document, passage, or auto to suit their length.", "KIND", "Concepts"
    ),
]
Color = Annotated[
    str | None,
    Parameter(
        "Colour a ternary plot's points by this column.",
        "COLUMN",
        "Concepts",
        label="Colour points by",
        offers="columns",
        blank="nothing",
    ),
]
EncoderName = Annotated[
    str | None,
    Parameter(
        "A Hugging Face encoder. Default: BERT for English, else XLM-RoBERTa.",
        "NAME",
        "Rarely needed",
        in_routes=False,
    ),
]
OptionalConcepts = Annotated[
    types.Concepts | None,
    Parameter("A file of concepts.", "FILE.toml", "Concepts", typed=Path),
]


def row_limit(top: int | None) -> int | None:
    """`top`, once it is known to be a number of rows."""
    if top is not None and top < 0:
        raise WordtideError(
            Message(Option("top"), f" is {top}."),
            advice="Give a number of rows, or 0 for all of them.",
        )
    return top


def warn_if_given(options: Options, names: Sequence[str], reason: Text) -> None:
    """Say that these parameters have no effect, if they were given."""
    for name in names:
        if name in options.given():
            warn(Message(Option(name), " has no effect ", reason, "."))


@declared
class TwoSlices(Options):
    start: Annotated[
        types.Label,
        Parameter(
            "Compare this slice. Default: the first.",
            "SLICE",
            positional=True,
            label="From",
            offers="slices",
        ),
    ] = None
    end: Annotated[
        types.Label,
        Parameter(
            "With this one. Default: the last.",
            "SLICE",
            positional=True,
            label="To",
            offers="slices",
        ),
    ] = None

    def between(self, models: "Models", options: core.Comparing) -> "Comparison":
        from wordtide.compare.comparison import Comparison

        return Comparison.between(models.corpus, self.start, self.end, options)


@declared
class Comparing(Options):
    """Which documents are compared, and how they count."""

    where: Where = None
    unit: Unit = None
    balance: Annotated[
        str | None,
        Parameter(
            f"{_BALANCE_HELP} Default: auto, by style.",
            "COLUMN",
            "Comparing",
            label="Balance",
            choices={"none": "none"},
            offers="columns",
            blank="Automatic",
        ),
    ] = None

    @property
    def comparing(self) -> core.Comparing:
        return cast(core.Comparing, _values(self, Comparing))

    @property
    def unit_of_hits(self) -> str | None:
        """A concept's hits are counted by document, so they have no blocks."""
        return None if self.unit == "block" else self.unit


@declared
class Describing(Comparing):
    """For a question that describes the texts and tests no change, balancing is on request."""

    balance: Annotated[
        str | None, Parameter(f"{_BALANCE_HELP} Default: none.", "COLUMN", "Comparing")
    ] = None


@declared
class Measuring(Comparing):
    """Which documents are compared, how they count, and how change is scored."""

    method: Method = None
    k: Annotated[
        int, Parameter("The number of neighbours that jaccard compares.", "N", "Rarely needed")
    ] = 20

    @property
    def measuring(self) -> core.Measuring:
        return cast(core.Measuring, _values(self, Measuring))

    @property
    def has_slow_method(self) -> bool:
        return self.method in METHODS and METHODS[self.method].slow

    def warn_of_unused(self, method: str) -> None:
        """Say which of the given parameters the method that was used does not read."""
        if method != "jaccard":
            warn_if_given(self, ["k"], f"on the {method} method")
        if not METHODS[method].slow:
            warn_if_given(self, ["encoder", "device"], f"on the {method} method")


@declared
class Encoding(Options):
    """Which language model reads the uses, and where it runs."""

    encoder: EncoderName = None
    device: Annotated[
        str,
        Parameter(
            "Where it runs: auto, cpu, cuda or mps.", "NAME", "Rarely needed", in_routes=False
        ),
    ] = "auto"


@declared
class Beside(Options):
    """Which words count as standing beside a use."""

    window: Annotated[
        int,
        Parameter(
            "How many words away one may stand.", "N", "Collocates", label="Words away, at most"
        ),
    ] = 5
    side: Annotated[
        str,
        Parameter(
            "left, right or both.",
            "SIDE",
            "Collocates",
            label="Side",
            choices={"left": "Before it", "right": "After it"},
            blank="Both",
        ),
    ] = "both"
    pos: Annotated[
        str | None,
        Parameter(
            "Only words of this part of speech, such as ADJ.",
            "TAG",
            "Collocates",
            label="Part of speech",
            blank="Any",
        ),
    ] = None


@declared
class Expanding(Options):
    """How the seeds of concepts become words."""

    threshold: Annotated[
        types.Threshold,
        Parameter(
            "How near a seed a word must be. Also NAME=COSINE.",
            "COSINE",
            "Concepts",
            typed=list[str],
        ),
    ] = None
    size: Annotated[
        int | None,
        Parameter(
            "Words in a concept, where no threshold is given. Default: 300.",
            "N",
            "Concepts",
            label="Words in each",
            blank="automatic",
        ),
    ] = None
    vectors: Annotated[
        types.PathLike | None,
        Parameter(
            "Use these word2vec, GloVe or fastText vectors.",
            "FILE",
            "Rarely needed",
            typed=Path,
            in_routes=False,
        ),
    ] = None
    per_slice: Annotated[
        bool, Parameter("Expand the seeds in each slice's own model.", section="Rarely needed")
    ] = False


@declared
class FindingHits(Encoding, Expanding):
    """How the seeds of concepts become words, and which uses of those words count."""

    contextual: Annotated[
        bool,
        Parameter(
            "Count a use only if it has the concept's sense.",
            section="Rarely needed",
            in_routes=False,
        ),
    ] = False
    sample: Annotated[
        int | None,
        Parameter(
            "Encode N uses of each concept and estimate the rest; 0 for all.",
            "N",
            "Rarely needed",
            in_routes=False,
        ),
    ] = None

    def lexicon_of(
        self, models: "Models", concepts: types.Concepts, only: str | None = None
    ) -> "Lexicon":
        from wordtide.concepts.lexicon import Lexicon

        if not self.contextual:
            warn_if_given(self, ["device"], Message("without ", Option("contextual")))
        return Lexicon(models, concepts, cast("ConceptOptions", _values(self, FindingHits)), only)


@declared
class AboutConcepts(FindingHits):
    """The parameters of every question that needs concepts."""

    concepts: Annotated[
        types.Concepts,
        Parameter("A file of concepts.", "FILE.toml", "Concepts", typed=Path, positional=True),
    ]

    def lexicon(self, models: "Models") -> "Lexicon":
        return self.lexicon_of(models, self.concepts)


def _values(options: Options, group: type[Options]) -> dict[str, Any]:
    return {name: getattr(options, name) for name in group.parameters()}
