"""Sources in, batches of documents out."""

import itertools
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import cast

import polars as pl

from wordtide.private_columns import (
    GIVEN_ID,
)
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import note
from wordtide.runtime.wording import counted
from wordtide.sources import formats, parts, splitting
from wordtide.sources.archives import limits
from wordtide.sources.archives.limits import UnreadableError, naming
from wordtide.sources.archives.walking import File, existing, printable, skipping, suffix, walk
from wordtide.sources.batches import SCHEMA, complete, finish, from_rows, overlaid
from wordtide.sources.cleaning import repeated_lines, running_heads, social_posts
from wordtide.sources.cleaning.twin_pages import TwinPages
from wordtide.sources.decoding import check_encoding
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.formats.unsupported import conversion_advice
from wordtide.sources.gutenberg import etexts
from wordtide.sources.gutenberg.catalog import read_catalog
from wordtide.sources.metadata.metadata_table import Metadata
from wordtide.sources.metadata.path_patterns import Pattern
from wordtide.sources.metadata.path_years import PathYears, year_as_name
from wordtide.sources.options import ReadOptions
from wordtide.sources.problems import ProblemLog, digest
from wordtide.sources.tables import column_roles, html_cells, json_and_parquet
from wordtide.sources.tables.frames import (
    TABLE_READERS,
    TableReader,
    read_frames,
    table_path,
    table_reader_by_start,
)
from wordtide.sources.text_files import Row, TextReader, from_path


def read(
    sources: Sequence[object], options: ReadOptions, problems: ProblemLog
) -> Iterator[pl.DataFrame]:
    """Stream the documents of paths, data frames and iterables of dicts, in batches.

    A batch comes from one source and has the columns source, origin, id, title, author, year,
    date_source, folder and text, then further columns of strings, which may differ from batch to
    batch; WRITTEN_DATE is the date as written. `problems` gets whatever is left out or changed.
    """
    listed = [sources] if isinstance(sources, str) else sources
    checked = [_as_path(source) or source for source in listed]
    tables = (options.metadata, options.catalog)
    inputs = [table_path(table) for table in tables if isinstance(table, str | os.PathLike)]
    if options.encoding:
        check_encoding(options.encoding)
    if options.split:
        splitting.split_pattern(options.split)
    batches = _SourceReader(checked, options, inputs, problems).read()
    if options.drop_repeated:
        return repeated_lines.dropped(batches, problems)
    return repeated_lines.reported(batches, problems)


def _as_path(source: object) -> Path | None:
    return existing(source) if isinstance(source, str | os.PathLike) else None


def _first_rows(batches: Iterator[pl.DataFrame], most: int | None) -> Iterator[pl.DataFrame]:
    """The batches, as far as their first `most` rows."""
    if most is None:
        yield from batches
        return
    for batch in batches:
        yield batch.head(most)
        most -= batch.height
        if most <= 0:
            return


class _SourceReader:
    """Reads the sources of one `add`, and keeps what they share."""

    def __init__(
        self, sources: list[object], options: ReadOptions, inputs: list[Path], problems: ProblemLog
    ) -> None:
        self.sources = sources
        self.options = options
        self.inputs = inputs  # the metadata table and the catalog, which are no documents
        self.problems = problems
        self.renamed: set[str] = set()
        self.metadata = None
        if options.metadata is not None:
            self.metadata = Metadata(options, problems, self.renamed, self._file_ids)
        described = self.metadata.columns if self.metadata else []
        # The columns that the user named, and that only a table of texts can still supply.
        self.required = {
            role: name
            for role, name in column_roles.chosen(options).items()
            if role == "text" or not column_roles.find(described, [name])
        }
        self.pattern = Pattern(options.pattern) if options.pattern else None
        self.has_read_table = False
        self.described_tables: set[tuple[str, Message]] = set()
        catalog = read_catalog(options.catalog, problems) if options.catalog else None
        self.texts = TextReader(options, catalog, problems)

    def _file_ids(self) -> Iterator[str]:
        paths = (source for source in self.sources if isinstance(source, Path))
        return (file.id for path in paths for file in walk(path, ProblemLog(), self.inputs))

    def read(self) -> Iterator[pl.DataFrame]:
        for source in self.sources:
            if isinstance(source, Path):
                origin: str | None = printable(str(source.resolve()))
                name = printable(Path(os.path.abspath(source)).name)  # noqa: PTH100 (keeps a link's name)
                batches = self._from_path(source)
            else:
                origin, name = None, "table"
                batches = self._from_python(source)
            self.problems.origins.append(digest(origin))
            ids: Counter[str] = Counter()
            with naming(source if isinstance(source, Path) else name):
                for batch in _first_rows(batches, self.options.sample):
                    if self.pattern:
                        batch = overlaid(batch, self.pattern.facts(batch["id"], self.problems))
                    batch = self.metadata.apply(batch) if self.metadata else batch
                    for part in finish(batch, ids, self.options.language, self.problems):
                        yield part.select(
                            pl.lit(name).alias("source"),
                            pl.lit(origin, pl.String).alias("origin"),
                            pl.all(),
                        )
        if not self.options.sample:
            self._report_unused()

    def _report_unused(self) -> None:
        unmet = {} if self.has_read_table else self.required
        for role, column in unmet.items():
            if f"{role}_column" in self.texts.used:
                continue
            if self.metadata and role != "text":
                with naming(self.metadata.name):
                    raise column_roles.missing(role, self.metadata.columns, column)
            self.problems.record(
                "unused option", Option(f"{role}_column"), f'no table has "{column}"'
            )
        lacks = {"split": "no text file has a match", "lemmas": "no file has any"}
        for option, lack in lacks.items():
            if getattr(self.options, option) and option not in self.texts.used:
                self.problems.record("unused option", Option(option), lack)
        for name in parts.asked(self.options.skip):
            if name != parts.DEFAULT and name not in self.texts.parts_met:
                lack = f"what was read has no {parts.called(name)}"
                self.problems.record("unused option", Option("skip", name), lack)
        if self.metadata:
            self.metadata.report_unused()

    def _from_python(self, source: object) -> Iterator[pl.DataFrame]:
        yield from self._table_documents(json_and_parquet.from_python(source), "table")

    def _from_path(self, source: Path) -> Iterator[pl.DataFrame]:
        years = PathYears(lambda: (file.id for file in walk(source, ProblemLog(), self.inputs)))
        # The source's own name is often that of an export, so it counts only if it is a bare year.
        place = source.resolve()
        own = year_as_name(place.name) if place.is_dir() else year_as_name(place.parent.name)
        fallback: Row = (
            {"year": own, "date_source": "path"} if own and not self.options.catalog else {}
        )
        twins = TwinPages(self.options.join_pages, self.problems)
        found = self._contents(source, years, fallback)
        for is_row, run in itertools.groupby(found, key=lambda item: isinstance(item, dict)):
            if not is_row:
                yield from cast(Iterator[pl.DataFrame], run)
                continue
            rows = cast(Iterator[Row], run)
            rows = twins.once(rows)
            if self.options.join_pages:
                rows = running_heads.joined_pages(rows, self.problems)
            rows = itertools.islice(rows, self.options.sample)
            yield from map(from_rows, limits.batches(rows, lambda row: len(str(row["text"])) + 500))

    def _contents(
        self, source: Path, years: PathYears, fallback: Row
    ) -> Iterator[Row | pl.DataFrame]:
        """A row for each document of a text file, and batches for each table."""
        context = ReaderContext(
            self.options, self.problems.record, lambda: walk(source, ProblemLog(), self.inputs)
        )
        for file in walk(source, self.problems, self.inputs):
            with skipping(file.id, self.problems, unless=file.is_source):
                table, reader = self._readers(file, context)
                if table:
                    yield from self._table(file, read_frames(file, context, table), years, fallback)
                elif reader:
                    for row in self.texts.read(file, reader, context, years):
                        yield row if row.get("date_source") else row | fallback
                else:
                    ending = suffix(file.id)
                    raise UnreadableError(
                        f"wordtide does not read {ending} files.", advice=conversion_advice(ending)
                    )

    def _readers(
        self, file: File, context: ReaderContext
    ) -> tuple[TableReader | None, formats.Reader | None]:
        """A file's reader, of one kind or the other: by its start if its ending says little."""
        ending = suffix(file.id)
        table, reader = TABLE_READERS.get(ending), formats.BY_ENDING.get(ending or ".txt")
        if ending not in formats.AMBIGUOUS:
            return table, reader
        is_text = ending in ("", ".txt", ".text")
        if is_text and self.options.split:
            return None, reader
        head = file.head()
        if table := table_reader_by_start(head, context):
            return table, None
        if found := formats.by_start(head):
            return None, found
        is_table = is_text and self.options.text_column and file.is_source
        return (TABLE_READERS[".csv"], None) if is_table else (None, reader)

    def _table(
        self, file: File, frames: Iterator[pl.DataFrame], years: PathYears, fallback: Row
    ) -> Iterator[pl.DataFrame]:
        if file.is_source:
            own = year_as_name(file.id)
            yield from self._table_documents(
                frames, file.id, dated={"year": own, "date_source": "path"} if own else fallback
            )
        else:
            yield from self._table_documents(
                frames, file.id, file.id, fallback | from_path(file.id, years)
            )

    def _roles(self, columns: list[str]) -> dict[str, str]:
        """The column for each role. A table must have a text, and those that the user named."""
        for role, name in self.required.items():
            if not column_roles.find(columns, [name]):
                raise column_roles.missing(role, columns, name)
        found = column_roles.roles(columns, self.options)
        if "text" not in found:
            lack = column_roles.missing("text", columns)
            advice = Message(
                lack.advice, " If it describes files, give it as ", Option("metadata"), "."
            )
            raise UnreadableError(lack.cause, advice=advice, about=lack.about)
        return found

    def _describe(self, roles: dict[str, str]) -> None:
        """Say which columns were taken, for the first three kinds of table."""
        if len(self.described_tables) >= 3:
            return
        text, advice = column_roles.described(roles)
        if (text, advice) not in self.described_tables:
            self.described_tables.add((text, advice))
            note(text, advice)

    def _table_documents(
        self, frames: Iterable[pl.DataFrame], file: str, path: str = "", dated: Row | None = None
    ) -> Iterator[pl.DataFrame]:
        """The rows of a table as documents. In a folder, the table's path goes before each id."""
        self.has_read_table = True
        count = 0
        cleanings: Counter[str] = Counter()
        for table in frames:
            table, places = column_roles.placed(table)
            if not table.width:
                continue
            if "text" not in self.required:
                table = social_posts.with_own_text(table)
            found = self._roles(table.columns)
            self._describe(found)
            batch = complete(column_roles.standardise(table, found, self.renamed, self.problems))
            for text in batch["text"].filter(batch["text"].str.len_bytes() > limits.WORD):
                limits.check_words(text)
            batch = batch.with_columns(
                etexts.unwrap_cells(batch["text"]), places, pl.col("id").alias(GIVEN_ID)
            )
            is_usual = parts.has_default(self.options.skip)
            if is_usual:
                batch = batch.with_columns(html_cells.as_text(batch["text"], cleanings))
            batch = social_posts.cleaned(batch, table.columns, cleanings, keep_quoted=not is_usual)
            number = pl.int_range(count + 1, count + 1 + batch.height).cast(pl.String)
            count += batch.height
            batch = batch.with_columns(
                id=pl.lit(f"{path}:" if path else "") + pl.col("id").fill_null(number)
            )
            parent = pl.lit(path.rpartition("/")[0]) if path else pl.col("id").str.extract("^(.*)/")
            batch = batch.with_columns(pl.col("folder").fill_null(parent).fill_null(""))
            if dated and "date" not in found:
                batch = batch.with_columns(pl.lit(v, SCHEMA[k]).alias(k) for k, v in dated.items())
            yield batch
        if done := [f"{what}, in {counted(n, 'row')}" for what, n in cleanings.items() if n]:
            self.problems.record("cleaned", file, "; ".join(done))
        if not count:
            self.problems.record("empty", file, "it has no rows")
