"""`Study`, the public face of wordtide. It delegates, and computes nothing."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import polars as pl

from wordtide.argument_types import Concepts, Label, PathLike, Threshold, Where, Words
from wordtide.corpus.columns.selection import names
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.slices.periods import Breaks, Periods
from wordtide.corpus.tokenizing.tokenizer import Tokenizer
from wordtide.embed import vector_files
from wordtide.embed.models import Models
from wordtide.embed.word2vec.settings import Settings
from wordtide.output import table_files
from wordtide.output.result import Result
from wordtide.questions import provenance, study_contents
from wordtide.questions.change.balance import Balance
from wordtide.questions.change.drift import Drift
from wordtide.questions.change.timeline import Timeline
from wordtide.questions.change.turnover import Turnover
from wordtide.questions.check import Check, Variants
from wordtide.questions.cleaning import Cleaning
from wordtide.questions.concepts.cfidf import Cfidf
from wordtide.questions.concepts.words import ConceptWords
from wordtide.questions.kept.options import Ids, KeptEdits
from wordtide.questions.publishing_options import Article
from wordtide.questions.question import Question
from wordtide.questions.usage.associate import Associate
from wordtide.questions.usage.collocates import Collocates
from wordtide.questions.usage.frequency import Frequency
from wordtide.questions.usage.keywords import Keywords
from wordtide.questions.usage.label import Labelling
from wordtide.questions.usage.neighbors import Neighbors
from wordtide.questions.usage.passages import Passages
from wordtide.questions.usage.quote import Quote
from wordtide.questions.usage.senses import Senses
from wordtide.questions.usage.spread import Spread
from wordtide.runtime.blas_threads import repeatable
from wordtide.runtime.output_files import writing_to
from wordtide.runtime.threads import workers
from wordtide.runtime.wording import counted
from wordtide.senses.sense_terms import find_sense
from wordtide.store import Store, retry_if_changed

if TYPE_CHECKING:
    from wordtide.plots import Plots


def _opened(store: Store) -> Models:
    models = Models(Corpus(store))
    models.corpus.find_sense = partial(find_sense, models)
    return models


def models_of(study: "Study") -> Models:
    """What lies behind a study, for the few things that a front end needs and no question gives."""
    return study._models


def on_store(study: "Study", store: Store) -> "Study":
    """The study as another state of its folder has it, such as a draft."""
    other = copy(study)
    other._state = _opened(store)
    return other


@repeatable
class Study:
    """A folder that holds one corpus and everything computed from it.

    Every question returns a Polars table. Start with `Study.create` or `Study.open`.
    """

    def __init__(self, path: PathLike) -> None:
        self._path = Path(path).expanduser()
        self._state = _opened(Store(self._path))

    @classmethod
    def create(cls, path: PathLike, *, exist_ok: bool = False) -> Self:
        """Make an empty study. With `exist_ok`, a study that is already there is opened."""
        Store.prepare(Path(path).expanduser(), exist_ok)
        return cls(path)

    @classmethod
    def open(cls, path: PathLike) -> Self:
        """Open an existing study."""
        return cls(path)

    @property
    def path(self) -> Path:
        """The study's folder."""
        return self._state.store.path

    @property
    def plot(self) -> "Plots":
        """The figures, such as `study.plot.neighbors("bishop")`."""
        from wordtide.plots import Plots

        return Plots(self._ask)

    def __repr__(self) -> str:
        documents, slices = len(self._corpus.documents), len(self._corpus.slices)
        return f"<Study {self._path}: {counted(documents, 'document')}, {counted(slices, 'slice')}>"

    @property
    def _models(self) -> Models:
        """The study as it now is, whichever process changed it."""
        if not self._state.store.is_current():
            self._state = _opened(self._state.store.reopened())
        return self._state

    @property
    def _corpus(self) -> Corpus:
        return self._models.corpus

    def _ask(self, kind: type[Question], arguments: Mapping[str, Any]) -> Any:
        """Answer a question. Each method passes its `locals()`, so no argument can be dropped."""
        question = kind.from_values(arguments)
        return retry_if_changed(lambda: question.ask(self._models))

    # Building

    def add(
        self,
        *sources: Any,
        metadata: Any = None,
        catalog: PathLike | None = None,
        text_column: str | None = None,
        date_column: str | None = None,
        author_column: str | None = None,
        id_column: str | None = None,
        encoding: str | None = None,
        language: str | None = None,
        lemmatize: str | None = None,
        tag: PathLike | None = None,
        tokenized: bool = False,
        drop_duplicates: bool = False,
        update: bool = False,
        replace: bool = False,
        split: str | None = None,
        join_pages: bool = False,
        footnotes: bool = False,
        skip: str | Sequence[str] | None = None,
        lemmas: bool = False,
        drop_repeated: bool = False,
        pattern: str | None = None,
        date_order: str | None = None,
        copies: str | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        """Read documents from paths, Polars or pandas frames, or iterables of dicts."""
        from wordtide.corpus.editing import add_and_remove
        from wordtide.sources import ReadOptions

        options = ReadOptions(
            metadata=metadata,
            catalog=catalog,
            text_column=text_column,
            date_column=date_column,
            author_column=author_column,
            id_column=id_column,
            encoding=encoding,
            language=language,
            split=split,
            join_pages=join_pages,
            footnotes=footnotes,
            skip=skip if skip is None or isinstance(skip, str) else ",".join(skip),
            lemmas=lemmas,
            drop_repeated=drop_repeated,
            pattern=pattern,
            date_order=date_order,
        )
        with self._state.store.writing() as store, workers(jobs, scheduler, self.path) as pool:
            tokenizer = Tokenizer.chosen(lemmatize, tokenized, language)
            joining = add_and_remove.Joining(update, replace, drop_duplicates)
            add_and_remove.add(store, sources, options, tokenizer, joining, copies, pool, tag)

    @staticmethod
    def preview(*sources: Any, **options: Any) -> pl.DataFrame:
        """How `add` would read the first documents of each source, and what is suspect.

        It takes the options of `add`, and writes nothing. Given a `study`, it also says which
        documents that has already.
        """
        from wordtide.check.wording import warn_of_sample
        from wordtide.corpus.editing.preview import preview

        study = options.pop("study", None)
        if study is not None and not isinstance(study, Study):
            study = Study.open(study)
        return preview(sources, options, study and study._corpus.store, warn_of_sample)

    def annotate(
        self,
        table: Any = None,
        *,
        on: str | Sequence[str] | None = None,
        pattern: str | None = None,
        forget: str | Sequence[str] | None = None,
        date_column: str | None = None,
        author_column: str | None = None,
        date_order: str | None = None,
        encoding: str | None = None,
    ) -> None:
        """Add or correct columns, from a table's rows or from the named groups of a `pattern`.

        Rows are matched `on` columns that the documents have too, by default their ids. `forget`
        takes back the annotations of some columns.
        """
        from wordtide.corpus.editing.annotating.annotate import annotate
        from wordtide.embed.word2vec.training import train_where_copies_moved
        from wordtide.sources import ReadOptions

        options = ReadOptions(
            encoding=encoding,
            date_order=date_order,
            date_column=date_column,
            author_column=author_column,
        )
        with self._state.store.writing() as store, workers() as pool:
            before = Models(Corpus(store.reopened()))
            before.corpus.require_documents()
            annotate(store, table, names(on), pattern, names(forget), options)
            train_where_copies_moved(before, Models(Corpus(store.reopened())), pool)

    def remove(self, *ids: str, where: Where = None) -> None:
        """Take out the documents with these ids, or those that meet the conditions."""
        from wordtide.corpus.editing import add_and_remove

        with self._state.store.writing() as store, workers() as pool:
            add_and_remove.remove(Corpus(store), list(ids), where, pool)

    def clean(
        self,
        *,
        passage: Words = None,
        drop: Words = None,
        document: Words = None,
        finding: Words = None,
        repair: bool = False,
        copies: str | None = None,
        new_rules: bool = False,
        undo: bool = False,
        preview: bool = False,
    ) -> pl.DataFrame:
        """Set text aside or repair it, reversibly. The table has each text that this touches.

        `drop` is a regular expression and `passage` is text as it stands; each may be a list. With
        no argument, it gives what all the steps so far have touched.
        """
        asked = Cleaning.from_values(locals())
        if not asked.writes:
            return retry_if_changed(lambda: asked.carry_out(self._corpus))
        with self._state.store.writing() as store:
            table = asked.carry_out(Corpus(store))
        self._models.remind_to_train()
        return table

    def slice(
        self,
        *,
        every: int | str | None = None,
        breaks: Breaks | None = None,
        periods: Periods | None = None,
        by: str | None = None,
        preset: str | None = None,
        where: Where = None,
    ) -> pl.DataFrame:
        """Group the documents, and return `slices()`.

        With no grouping given, the one that you last chose stays; failing that, round periods are
        picked. `every` is a number of years, "quarter", "month" or "week". Periods are half open,
        and start at years or dates. `where` keeps only some documents.
        """
        with self._state.store.writing() as store:
            corpus = Corpus(store).resliced(every, breaks, periods, by, preset, where)
            store.commit(slicing=asdict(corpus.slicing))
        provenance.describe_slices(self._corpus)
        return self.slices()

    def train(
        self,
        *,
        model: str = "cbow",
        joint: bool = False,
        dim: int = 100,
        window: int = 20,
        min_count: int = 10,
        epochs: int | None = None,
        pooled: bool = True,
        seed: int = 1,
        phrases: PathLike | Iterable[str] | None = None,
        spelling: PathLike | Mapping[str, str] | None = None,
        count_by: str | None = None,
        jobs: int | None = None,
        threads: int = 1,
        scheduler: str | None = None,
    ) -> None:
        """Train a model for each slice and a pooled one. Models already trained are kept.

        `phrases` and `spelling` make entries of the vocabulary. Each is "auto", a file or its rows.
        `count_by` is "form", "lemma" or "lemma+pos", in a study that has those.
        """
        from wordtide.change.spelling_changes import swaps
        from wordtide.embed.word2vec import training

        settings = Settings(model, dim, window, min_count, epochs, seed, joint, pooled, threads)
        with self._state.store.writing() as store, workers(jobs, scheduler, self.path) as pool:
            corpus = training.unmerged(store, count_by)
            merged = swaps(corpus, settings, pool) if spelling == "auto" else spelling
            training.train(training.with_entries(corpus, merged, phrases, count_by), settings, pool)

    # What is there

    def documents(
        self, *, where: Where = None, search: str | None = None, sort: str | None = None
    ) -> pl.DataFrame:
        """Every document, with its date, its slice and your own columns. `search` reads those."""
        return self._ask(study_contents.Documents, locals())

    def problems(self) -> pl.DataFrame:
        """What reading skipped, guessed or found twice, and why."""
        return self._ask(study_contents.Problems, locals())

    def check(self) -> pl.DataFrame:
        """What in the texts would mislead an analysis, the worst first, each with its remedy."""
        return self._ask(Check, locals())

    def variants(self) -> pl.DataFrame:
        """The spellings and misreadings by which a slice differs, for `train(spelling=...)`."""
        return self._ask(Variants, locals())

    def slices(self) -> pl.DataFrame:
        """The slices in order, with their years, documents, authors and tokens."""
        return self._ask(study_contents.Slices, locals())

    def words(
        self,
        term: str | None = None,
        *,
        slice: Label = None,
        where: Where = None,
        top: int | None = None,
    ) -> pl.DataFrame:
        """Every word, or all that a term matches, with its count, most frequent first."""
        return self._ask(study_contents.Vocabulary, locals())

    def text(self, id: str, *, counted: bool = False) -> str:
        """A document's whole text. A passage's `offset` is an index into it.

        If `counted`, it has spaces in place of what `clean` has set aside.
        """
        return self._ask(study_contents.DocumentText, locals())

    def info(self) -> Result:
        """Sizes, settings, seeds and versions."""
        return self._ask(study_contents.Info, locals())

    # What changed

    def drift(
        self,
        start: Label = None,
        end: Label = None,
        *,
        words: Words = None,
        top: int | None = None,
        all: bool = False,
        stable: bool = False,
        min_count: int = 0,
        only_significant: bool = False,
        only_standing_out: bool = False,
        sort: str | None = None,
        encoder: str | None = None,
        device: str = "auto",
        where: Where = None,
        unit: str | None = None,
        balance: str | None = None,
        method: str | None = None,
        k: int = 20,
    ) -> pl.DataFrame:
        """Words ranked by change, by default from the first slice to the last.

        `method` is "context", "jaccard", "cosine" or "contextual". Names and other flagged words
        are set aside unless `all` is set or they are among `words`.
        """
        return self._ask(Drift, locals())

    def balance(
        self,
        start: Label = None,
        end: Label = None,
        *,
        where: Where = None,
        unit: str | None = None,
        balance: str | None = None,
    ) -> pl.DataFrame:
        """How two slices differ in kind, axis by axis of style, and what balancing does to that."""
        return self._ask(Balance, locals())

    def keywords(
        self,
        start: Label = None,
        end: Label = None,
        *,
        by: str | None = None,
        where: Where = None,
        unit: str | None = None,
        min_count: int = 10,
        all: bool = False,
        top: int | None = None,
    ) -> pl.DataFrame:
        """How much commoner each word is in `end` than in `start`, the keywords first.

        The two are slices, ranges of dates or, with `by`, values of that column.
        """
        return self._ask(Keywords, locals())

    def turnover(
        self,
        start: Label = None,
        end: Label = None,
        *,
        where: Where = None,
        top: int | None = None,
        all: bool = False,
    ) -> pl.DataFrame:
        """Words that appear between two slices, then those that vanish: the `top` of each."""
        return self._ask(Turnover, locals())

    # One term

    def frequency(
        self,
        *words: str,
        every: int | str | None = None,
        smooth: int | None = None,
        by: str | None = None,
        where: Where = None,
        unit: str | None = None,
    ) -> pl.DataFrame:
        """Each term's uses and rate in every slice, or in periods of the length `every`."""
        return self._ask(Frequency, locals())

    def timeline(
        self,
        *words: str,
        by: str | None = None,
        start: Label = None,
        end: Label = None,
        smooth: int | None = None,
        where: Where = None,
        unit: str | None = None,
        balance: str | None = None,
        method: str | None = None,
        k: int = 20,
    ) -> pl.DataFrame:
        """Each term's frequency and change in every slice, and with `by` in each group."""
        return self._ask(Timeline, locals())

    def neighbors(
        self, word: str, *, slice: Label | Sequence[str | int] = None, k: int = 20
    ) -> pl.DataFrame:
        """The word's `k` nearest in each slice; in the pooled model if there are no slices."""
        return self._ask(Neighbors, locals())

    def passages(
        self,
        word: str | None = None,
        *,
        slice: Label = None,
        where: Where = None,
        top: int | None = None,
        order: str | None = None,
        against: Label | Words = None,
        width: int = 100,
        collocate: str | None = None,
        window: int = 5,
        side: str = "both",
        pos: str | None = None,
        toward: Words = None,
        without_copies: bool = False,
        among: Where = None,
        concepts: Concepts | None = None,
        threshold: Threshold = None,
        size: int | None = None,
        vectors: PathLike | None = None,
        per_slice: bool = False,
        contextual: bool = False,
        sample: int | None = None,
        encoder: str | None = None,
        device: str = "auto",
    ) -> pl.DataFrame:
        """The uses of a term in their text or, given `concepts`, of the one so named.

        `order` is "typical" (of `slice` as opposed to `against`), "random", "date", or "left" or
        "right" for a concordance. `collocate` keeps the uses that have it beside them. `toward`
        puts the nearest to some words first, and `against` is then the other pole, as in
        `associate`.
        """
        return self._ask(Passages, locals())

    def quote(self, id: str, offset: int, match: str, *, width: int = 100) -> pl.DataFrame:
        """One row of `passages`, by its `id`, `offset` and `match`."""
        return self._ask(Quote, locals())

    def label(
        self,
        word: str | None = None,
        sheet: Any = None,
        *,
        sample: int | None = None,
        doubtful: int | None = None,
        earliest: str | None = None,
        where: Where = None,
        coder: str | None = None,
        rename: Mapping[str, str] | Sequence[str] | str | None = None,
        define: Mapping[str, str] | Sequence[str] | str | None = None,
        undo: bool = False,
        concepts: Concepts | None = None,
        threshold: Threshold = None,
        size: int | None = None,
        vectors: PathLike | None = None,
        per_slice: bool = False,
        contextual: bool = False,
        encoder: str | None = None,
        device: str = "auto",
    ) -> pl.DataFrame:
        """With `sample`, more uses of a term or a concept to label. Otherwise, its stored labels.

        A `sheet` (a path, a frame or dicts) is stored first. `rename` maps senses to new names,
        and merges those that then have the same. `define` maps senses to their definitions.
        """
        # It is not asked again if the study changes meanwhile, since it may have written already.
        return Labelling.from_values(locals()).answer(self._models)

    def senses(
        self,
        word: str,
        *,
        by: str | None = None,
        where: Where = None,
        unit: str | None = None,
        contextual: bool = False,
        encoder: str | None = None,
        device: str = "auto",
        concepts: Concepts | None = None,
        threshold: Threshold = None,
        size: int | None = None,
        vectors: PathLike | None = None,
        per_slice: bool = False,
    ) -> pl.DataFrame:
        """Each labelled sense's share of each slice, with a 95% interval and a passage.

        With `concepts`, the shares of a concept's hits that are right and wrong. A term that has no
        labels is read by an encoder, which gives groups of like uses.
        """
        return self._ask(Senses, locals())

    def collocates(
        self,
        word: str,
        start: Label = None,
        end: Label = None,
        *,
        window: int = 5,
        side: str = "both",
        pos: str | None = None,
        min_count: int = 3,
        top: int | None = None,
        by: str | None = None,
        where: Where = None,
        unit: str | None = None,
        balance: str | None = None,
    ) -> pl.DataFrame:
        """A term's collocates in each slice. Given `start` or `end`, those that differ most."""
        return self._ask(Collocates, locals())

    def associate(
        self,
        *words: str,
        toward: Words,
        against: Words = None,
        by: str | None = None,
        where: Where = None,
        unit: str | None = None,
        balance: str | None = None,
    ) -> pl.DataFrame:
        """How near each term's uses lie to the words `toward`, as opposed to those `against`."""
        return self._ask(Associate, locals())

    def spread(
        self,
        word: str,
        start: Label = None,
        end: Label = None,
        *,
        by: str = "author",
        top: int | None = None,
        where: Where = None,
        unit: str | None = None,
        balance: str | None = None,
    ) -> pl.DataFrame:
        """Which groups took up a term's later use, and when. `top` counts groups."""
        return self._ask(Spread, locals())

    # Concepts

    def concepts(
        self,
        concepts: Concepts,
        *,
        threshold: Threshold = None,
        size: int | None = None,
        vectors: PathLike | None = None,
        per_slice: bool = False,
        contextual: bool = False,
        sample: int | None = None,
        encoder: str | None = None,
        device: str = "auto",
    ) -> pl.DataFrame:
        """The words that each concept covers.

        `concepts` maps names to seeds, or to dicts with `seeds`, `threshold`, `size`, `include`,
        `exclude`, `examples` and `words`. It may also be the path of a TOML file of the same shape.
        """
        return self._ask(ConceptWords, locals())

    def concepts_toml(
        self,
        concepts: Concepts,
        *,
        freeze: bool = False,
        threshold: Threshold = None,
        size: int | None = None,
        vectors: PathLike | None = None,
        per_slice: bool = False,
        contextual: bool = False,
        sample: int | None = None,
        encoder: str | None = None,
        device: str = "auto",
    ) -> str:
        """The concepts as the text of a TOML file: to edit or, with `freeze`, as exact words."""
        question = ConceptWords.from_values(locals())
        return retry_if_changed(lambda: question.as_toml(self._models, freeze))

    def cfidf(
        self,
        concepts: Concepts,
        *,
        by: str | Sequence[str] | None = None,
        where: Where = None,
        idf: str = "auto",
        wide: bool = False,
        unit: str | None = None,
        threshold: Threshold = None,
        size: int | None = None,
        vectors: PathLike | None = None,
        per_slice: bool = False,
        contextual: bool = False,
        sample: int | None = None,
        encoder: str | None = None,
        device: str = "auto",
    ) -> Result:
        """How much each document, or each group `by` some columns, is about each concept."""
        return self._ask(Cfidf, locals())

    # Publishing

    def keep(
        self,
        method: str,
        /,
        *arguments: Any,
        note: str = "",
        rows: Sequence[int] | None = None,
        link: str | None = None,
        **options: Any,
    ) -> int:
        """Keep the answer of a method, such as "plot.timeline" or "quote", and return its id.

        `rows` is the first row of a table to keep, from 0, and how many. `link` is the explorer's
        page that shows it.
        """
        from wordtide.questions.kept import editing

        question = editing.question_named(method, arguments, options)
        return retry_if_changed(lambda: editing.keep(self._models, question, note, rows, link))

    def kept(
        self, *, order: Ids = None, remove: Ids = None, note: Mapping[int, str] | Words = None
    ) -> pl.DataFrame:
        """What is kept, in the order in which it is published, after any of these changes.

        `order` puts some ids first, and `note` maps ids to new notes.
        """
        from wordtide.questions.kept import editing

        return editing.listed(self._models.store, KeptEdits.from_values(locals()))

    # Files

    def save_table(self, table: pl.DataFrame, path: PathLike) -> None:
        """Write any table as .xlsx, .csv or .json, so that its text stays text in a spreadsheet."""
        table_files.save(table, path)

    def export(self, path: PathLike, *, slice: Label = None) -> None:
        """Write a slice's vectors, or the pooled ones, in word2vec format: binary for .bin."""
        vectors = self._models.get(None if slice is None else self._corpus.label(slice))
        with writing_to(path) as file:
            vector_files.write_vectors(vectors, file)

    def bundle(
        self,
        path: PathLike,
        start: Label = None,
        end: Label = None,
        *,
        words: Words = None,
        toward: Words = None,
        against: Words = None,
        by: str | None = None,
        concepts: Concepts | None = None,
        threshold: Threshold = None,
        size: int | None = None,
        vectors: PathLike | None = None,
        per_slice: bool = False,
        idf: str = "auto",
        width: str | None = None,
        texts: bool = False,
        kept: bool = False,
        where: Where = None,
        unit: str | None = None,
        balance: str | None = None,
        method: str | None = None,
        k: int = 20,
    ) -> None:
        """Write a zip file of settings, tables and figures, with a script that repeats them.

        It covers the ranking, and the `words` and `concepts`; or else just what is `kept`. Only
        with `texts` does it hold text.
        """
        from wordtide.publish.bundle.writing import write_bundle

        write_bundle(self._models, path, Article.from_values(locals()))
