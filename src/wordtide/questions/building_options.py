"""The parameters of the steps that build a study: reading, annotating, slicing and training."""

from pathlib import Path
from typing import Annotated

from wordtide.questions.declaring import Options, Parameter, declared
from wordtide.questions.shared_options import Where

Pattern = Annotated[
    str | None,
    Parameter(
        "Columns from the path, such as '(?P<country>[A-Z]{3})_'.",
        "REGEX",
        "Reading",
        label="Columns from file names",
        blank="(?P<place>[A-Z]+)_",
    ),
]
DateColumn = Annotated[
    str | None, Parameter("The column of dates.", "COLUMN", "Reading", label="Column of dates")
]
AuthorColumn = Annotated[
    str | None, Parameter("The column of authors.", "COLUMN", "Reading", label="Column of authors")
]
DateOrder = Annotated[
    str | None,
    Parameter(
        "How to read 01/02/2024. Default: as the other dates show.",
        "dmy|mdy",
        "Rarely needed",
        label="01/02/2024 is in",
        choices={"dmy": "February", "mdy": "January"},
        blank="Automatic",
    ),
]
TextEncoding = Annotated[
    str | None,
    Parameter(
        "For files not in UTF-8, UTF-16 or cp1252.",
        "NAME",
        "Rarely needed",
        label="Encoding",
        blank="such as cp1251",
    ),
]


@declared
class Reading(Options):
    """The options of `Study.add`."""

    metadata: Annotated[
        Path | None,
        Parameter(
            "A table with a row for each file.",
            "TABLE",
            "Reading",
            typed=Path,
            in_routes=False,
            label="Table about the texts",
        ),
    ] = None
    catalog: Annotated[
        Path | None,
        Parameter(
            "Project Gutenberg's RDF or CSV catalog.",
            "FILE",
            "Rarely needed",
            typed=Path,
            in_routes=False,
        ),
    ] = None
    text_column: Annotated[
        str | None,
        Parameter(
            "The column of texts.",
            "COLUMN",
            "Reading",
            label="Column of texts",
            blank="its heading",
        ),
    ] = None
    date_column: DateColumn = None
    author_column: AuthorColumn = None
    id_column: Annotated[
        str | None,
        Parameter(
            "The column of ids or file names.", "COLUMN", "Rarely needed", label="Column of ids"
        ),
    ] = None
    language: Annotated[
        str | None,
        Parameter(
            "Leave out documents marked as another language.",
            "LANG",
            "Reading",
            label="Only this language",
            blank="such as en or fr",
        ),
    ] = None
    encoding: TextEncoding = None
    lemmatize: Annotated[
        str | None,
        Parameter("Count words by their dictionary forms.", "LANG", "Reading", in_routes=False),
    ] = None
    tag: Annotated[
        str | None,
        Parameter(
            "Get lemmas and parts of speech from this spaCy pipeline or folder.",
            "MODEL",
            "Reading",
            in_routes=False,
            label="Lemmas and parts of speech from",
        ),
    ] = None
    tokenized: Annotated[
        bool,
        Parameter(
            "The text is already split into words by spaces.",
            section="Rarely needed",
            in_routes=False,
        ),
    ] = False
    split: Annotated[
        str | None,
        Parameter(
            "What begins each of a file's documents.",
            "REGEX",
            "Reading",
            label="Divide files at this pattern",
            blank="such as ^CHAPTER",
        ),
    ] = None
    pattern: Pattern = None
    date_order: DateOrder = None
    join_pages: Annotated[
        bool,
        Parameter(
            "Make one document of files that differ in their last number.",
            section="Rarely needed",
            label="Numbered files are pages of one document",
        ),
    ] = False
    footnotes: Annotated[
        bool,
        Parameter(
            "Read the notes of Word, ODT, RTF and TEI files too.",
            section="Rarely needed",
            label="Read footnotes",
        ),
    ] = False
    skip: Annotated[
        list[str] | None,
        Parameter(
            "The parts of TEI or web pages to leave out, or none. Default: those around the work.",
            "ELEMENT,...",
            "Reading",
            typed=list[str],
            commas=True,
            label="Parts to leave out",
            blank="such as stage, or none",
        ),
    ] = None
    lemmas: Annotated[
        bool,
        Parameter(
            "Count the lemmas that an annotated corpus gives.",
            section="Rarely needed",
            in_routes=False,
        ),
    ] = False
    drop_repeated: Annotated[
        bool,
        Parameter(
            "Leave out lines that recur across many documents.",
            section="Reading",
            label="Leave out lines that many documents repeat",
        ),
    ] = False
    drop_duplicates: Annotated[
        bool,
        Parameter(
            "Keep one of each identical text.",
            section="Reading",
            label="Keep only one of identical texts",
        ),
    ] = False
    update: Annotated[
        bool,
        Parameter(
            "A text that the study has under another name updates that document.",
            section="Reading",
            label="Update the documents that are there",
        ),
    ] = False
    replace: Annotated[
        bool,
        Parameter(
            "A file with the name of a document replaces its text.",
            section="Rarely needed",
            label="Replace the texts that are there",
        ),
    ] = False
    copies: Annotated[
        str | None,
        Parameter(
            "How analyses count a passage that recurs. Default: once.",
            "once|all",
            "Rarely needed",
            label="Count a passage that recurs",
            choices={"once": "Once", "all": "Every time"},
            blank="As before, or once",
        ),
    ] = None


@declared
class Annotating(Options):
    """The arguments of `Study.annotate`."""

    table: Annotated[
        Path | None,
        Parameter(
            "A table of the new columns, and those to match on.", "TABLE", typed=Path, argument=True
        ),
    ] = None
    on: Annotated[
        list[str] | None,
        Parameter(
            "Match rows by this column, or by OURS=THEIRS. Default: id.",
            "COLUMN",
            typed=list[str],
            commas=True,
        ),
    ] = None
    pattern: Pattern = None
    forget: Annotated[
        list[str] | None,
        Parameter(
            "Take back the annotations of this column.", "COLUMN", typed=list[str], commas=True
        ),
    ] = None
    date_column: DateColumn = None
    author_column: AuthorColumn = None
    date_order: DateOrder = None
    encoding: TextEncoding = None


@declared
class Slicing(Options):
    """The options of `Study.slice`."""

    every: Annotated[
        str | None,
        Parameter(
            "Periods of this many years, or: quarter, month, week.",
            "YEARS",
            "Slicing",
            label="Or make each period",
        ),
    ] = None
    breaks: Annotated[
        str | None,
        Parameter(
            "Periods that start at these years or dates, such as 2020-03.",
            "YEAR,YEAR",
            "Slicing",
            label="Begin periods in",
        ),
    ] = None
    periods: Annotated[
        str | None,
        Parameter(
            'Such as "early=1790..1850,late=1900.."; the end is left out.',
            "LIST",
            "Slicing",
            in_routes=False,
        ),
    ] = None
    by: Annotated[
        str | None,
        Parameter(
            "A slice for each value of this column.",
            "COLUMN",
            "Slicing",
            label="Or group by a column",
            offers="columns",
            blank="None",
        ),
    ] = None
    preset: Annotated[
        str | None,
        Parameter(
            "The periods and settings of Li, Tian and Wang (2021).",
            "paper",
            "Rarely needed",
            in_routes=False,
        ),
    ] = None
    where: Where = None


@declared
class Training(Options):
    """The options of `Study.train`."""

    model: Annotated[str, Parameter("cbow or skipgram.", "NAME", "Rarely needed")] = "cbow"
    joint: Annotated[
        bool,
        Parameter(
            "Start each slice from the pooled model, so all share one space.",
            section="Rarely needed",
        ),
    ] = False
    dim: Annotated[int, Parameter("The length of a vector.", "N", "Rarely needed")] = 100
    window: Annotated[int, Parameter("Words of context on each side.", "N", "Rarely needed")] = 20
    min_count: Annotated[
        int, Parameter("The uses that a word needs to get a vector.", "N", "Training")
    ] = 10
    epochs: Annotated[
        int | None, Parameter("Passes over the text. Default: by its size.", "N", "Rarely needed")
    ] = None
    pooled: Annotated[
        bool,
        Parameter(
            "Train the pooled model, for concepts and the context test.", section="Rarely needed"
        ),
    ] = True
    seed: Annotated[
        int, Parameter("The same seed gives the same results.", "N", "Rarely needed")
    ] = 1
    phrases: Annotated[
        str | None,
        Parameter(
            "Make phrases vocabulary entries: found, or one to a line.", "auto|FILE", "Training"
        ),
    ] = None
    spelling: Annotated[
        str | None,
        Parameter(
            "Merge spellings: found, or a table of variant and word.", "auto|FILE", "Training"
        ),
    ] = None
    count_by: Annotated[
        str | None,
        Parameter("What is counted and ranked: form, lemma or lemma+pos.", "KIND", "Training"),
    ] = None
    threads: Annotated[
        int,
        Parameter(
            "Threads to a model. Above 1, results do not repeat exactly.", "N", "Rarely needed"
        ),
    ] = 1


@declared
class Running(Options):
    """Where the work of `Study.add` and `Study.train` is done."""

    jobs: Annotated[
        int | None,
        Parameter("Tasks to run at once. Default: one for each core.", "N", "Rarely needed"),
    ] = None
    scheduler: Annotated[
        str | None, Parameter("Run tasks on this Dask cluster.", "ADDRESS", "Rarely needed")
    ] = None
