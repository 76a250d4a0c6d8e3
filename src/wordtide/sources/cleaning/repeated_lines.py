"""Lines that recur across many documents: rights lines, mastheads, [Chorus]."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from wordtide.private_columns import ANNOTATION
from wordtide.sources.annotation import moved
from wordtide.sources.problems import ProblemLog

_EDGE = 2000  # Characters at either end of a document, where such lines are looked for.
# A line is repeated if this share of the documents has it, and at least ten of them. In a small
# corpus half will do, down to three.
_SHARE = 0.02
_ENOUGH = 10
_FEWEST = 3
_HELD = 500_000  # The rarest lines beyond this many are forgotten.


def reported(batches: Iterable[pl.DataFrame], problems: ProblemLog) -> Iterator[pl.DataFrame]:
    """The batches as they are. Their repeated lines are recorded after the last."""
    counts = _LineCounts()
    for batch in batches:
        counts.add(batch["text"])
        yield batch
    for _, line, count in counts.repeated().iter_rows():
        problems.record("repeated line", line, f"in {count:,} documents")


def dropped(batches: Iterable[pl.DataFrame], problems: ProblemLog) -> Iterator[pl.DataFrame]:
    """The batches without their repeated lines. They wait on disk until all have been seen."""
    counts = _LineCounts()
    paths: list[Path] = []
    with tempfile.TemporaryDirectory(prefix="wordtide-") as folder:
        for batch in batches:
            counts.add(batch["text"])
            paths.append(Path(folder, f"{len(paths)}.arrow"))
            batch.write_ipc(paths[-1], compression="lz4")
        found = counts.repeated()
        for _, line, count in found.iter_rows():
            problems.record("dropped line", line, f"in {count:,} documents")
        kept = pl.element().filter(~_line_key(pl.element()).is_in(found["form"].implode()))
        for path in paths:
            text = pl.col("text").str.split("\n").list.eval(kept).list.join("\n")
            batch = pl.read_ipc(path.read_bytes())
            texts = batch.select(text.str.strip_chars()).to_series()
            if ANNOTATION in batch.columns:
                spans = map(moved, batch[ANNOTATION], batch["text"], texts)
                batch = batch.with_columns(pl.Series(ANNOTATION, list(spans), pl.String))
            yield batch.with_columns(texts)


def _line_key(line: pl.Expr) -> pl.Expr:
    """A line without what varies: "Verse 1" and "Verse 2" are one, as are two years' notices."""
    return line.str.replace_all(r"[\d\s]+", " ").str.strip_chars().hash()


class _LineCounts:
    """In how many documents each line stands."""

    def __init__(self) -> None:
        self.documents = 0
        self.counts = pl.DataFrame(schema={"form": pl.UInt64, "line": pl.String, "n": pl.UInt32})
        self.waiting: list[pl.DataFrame] = []

    def add(self, texts: pl.Series) -> None:
        text, line = pl.col("text"), pl.col("line")
        head = text.str.head(_EDGE).str.replace(r"[^\n]*$", "")
        tail = text.str.tail(_EDGE).str.replace(r"^[^\n]*", "")
        edges = pl.when(text.str.len_bytes() > 2 * _EDGE).then(head + tail).otherwise(text)
        self.documents += len(texts)
        lines = (
            texts.to_frame("text")
            .select(line=edges.str.strip_chars().unique())  # Copies of a text count once.
            .filter(line.str.contains("\n", literal=True))
            .with_row_index()
            .with_columns(line.str.split("\n"))
            .explode("line", empty_as_null=False)
            .with_columns(line.str.strip_chars())
            # The last word of a wrapped paragraph, such as "him.", recurs by chance.
            .filter(line.str.contains(r"\p{L}\p{L}") & ~line.str.contains(r"^\p{Ll}\S*( \S+)?\W$"))
        )
        counts = lines.group_by(form=_line_key(line)).agg(line.min(), n=pl.col("index").n_unique())
        self.waiting.append(counts.with_columns(line.str.head(200) + ""))  # a copy, not a view
        if sum(map(len, self.waiting)) > _HELD:
            self._merge()

    def _merge(self) -> None:
        merged = pl.concat([self.counts, *self.waiting]).group_by("form")
        self.counts = merged.agg(pl.col("line").min(), pl.col("n").sum()).top_k(
            _HELD, by=["n", "form"]
        )
        self.waiting = []

    def repeated(self) -> pl.DataFrame:
        self._merge()
        least = max(_SHARE * self.documents, min(_ENOUGH, self.documents / 2), _FEWEST)
        found = self.counts.filter(pl.col("n") >= least)
        return found.sort("n", "line", descending=[True, False])
