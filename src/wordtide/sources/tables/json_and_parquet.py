"""Tables made by programs: JSON, Parquet, data frames and dicts, as tables of strings."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import polars as pl

from wordtide.runtime.wording import bare
from wordtide.sources.archives import limits
from wordtide.sources.archives.limits import UnreadableError
from wordtide.sources.archives.walking import File
from wordtide.sources.cleaning import running_heads, social_posts, spelt_bytes
from wordtide.sources.decoding import decode, storable
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.tables.column_roles import USUAL, find
from wordtide.sources.tables.csv_and_headers import unique_names

_ROWS = 1024
_AS_LINES = "Save it as JSON Lines."
_TEXTS = ("text", "fulltext", "selftext")
TWITTER_ARCHIVE = re.compile(r"\Awindow\.YTD\.\w+\.part\d+ = ")
_VALUE = re.compile(r"\S")
_COPY_OF_THE_TEXT = "text_entities"  # Telegram


def json_lines(file: File, context: ReaderContext) -> Iterator[pl.DataFrame]:
    """Read one JSON object from each line."""
    if file.head().lstrip().startswith("["):  # A list, under the wrong name.
        return json_whole(file, context)

    def objects() -> Iterator[Mapping[str, object]]:
        for number, line in enumerate(context.lines(file)[1], 1):
            try:
                value = json.loads(line.rstrip().removesuffix(","), strict=False)
            except (ValueError, RecursionError):
                value = None
            if isinstance(value, dict):
                yield value
            elif not line.isspace():
                context.record("bad row", f"{file.id}, line {number}", "It is not a JSON object.")

    return from_dicts(objects(), _too_wide(file, context))


def json_whole(file: File, context: ReaderContext) -> Iterator[pl.DataFrame]:
    """Read a list of objects, an object that holds such a list, or objects one after another."""
    text = TWITTER_ARCHIVE.sub("", context.text(file), 1)
    if restored := spelt_bytes.restored(text):
        text = restored
        context.record("repaired", file.id, 'it spells UTF-8 byte by byte, as "Ã©" for "é"')
    limits.check(text.count("{") + text.count("["), limits.TAGS, "objects", _AS_LINES)
    limits.check(text.count(","), limits.CELLS, "values", _AS_LINES)
    values: list[Any] = []
    parser, position = json.JSONDecoder(strict=False), 0
    while start := _VALUE.search(text, position):
        value, position = parser.raw_decode(text, start.start())
        values.extend(value if isinstance(value, list) else [value])
    values = list(social_posts.unpacked(values))
    if len(values) == 1 and isinstance(values[0], dict) and not find(list(values[0]), _TEXTS):
        values = _records_in(values[0], context.options.text_column)
    elif values and all(isinstance(value, dict) and "messages" in value for value in values):
        has_texts = _have_texts(values, context.options.text_column)
        values = values if has_texts else list(_messages(values))
    return from_dicts(values, _too_wide(file, context))


def _records_in(whole: dict[str, Any], text_column: str | None) -> list[Any]:
    """The table in an object: its longest list of texts, else its chats' messages, else any."""
    lists = [v for v in whole.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    of_texts = [records for records in lists if _have_texts(records, text_column)]
    messages = [] if of_texts else list(_messages(whole))
    return messages or max(of_texts or lists, key=len, default=[whole])


def _have_texts(records: list[Any], text_column: str | None) -> bool:
    first = [record for record in records[:_ROWS] if isinstance(record, dict)]
    columns = list({name: None for record in first for name in _flattened(record, 0, {})})
    return find(columns, [text_column] if text_column else USUAL["text"].split()) is not None


def _messages(value: Any) -> Iterator[dict[str, Any]]:
    """The messages of all the chats in an export, each with the name of its chat."""
    if isinstance(value, dict) and isinstance(value.get("messages"), list):
        chat = {"chat": value.get("name") or value.get("title")}
        yield from (chat | message for message in value["messages"] if isinstance(message, dict))
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _messages(inner)


def _too_wide(file: File, context: ReaderContext) -> Callable[[str], None]:
    reason = f'"{{}}" has over {limits.FIELDS} keys, so it gives no columns'
    return lambda name: context.record("part unread", file.id, reason.format(name))


def parquet(file: File, context: ReaderContext) -> Iterator[pl.DataFrame]:
    """Read a Parquet file, a few rows at a time."""
    return from_python(pl.scan_parquet(file.path or file.whole(), glob=False))


def from_python(source: Any) -> Iterator[pl.DataFrame]:
    """Read a Polars frame, a pandas frame or an iterable of dicts."""
    if isinstance(source, pl.DataFrame):
        return iter([_strings(source)])
    if isinstance(source, pl.LazyFrame):
        return map(_strings, source.collect_batches(chunk_size=_ROWS))
    if hasattr(source, "itertuples"):
        return from_dicts(_pandas_rows(source))
    if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable):
        raise UnreadableError(
            f"It is of type {type(source).__name__}.",
            advice="Give a path, a Polars or pandas frame, or an iterable of dicts.",
        )
    return from_dicts(source)


def _pandas_rows(frame: Any) -> Iterator[dict[str, object]]:
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = unique_names(map(str, frame.columns))
    for row in frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None):
        yield dict(zip(names, row, strict=True))


def from_dicts(
    records: Iterable[Any], too_wide: Callable[[str], None] = lambda name: None
) -> Iterator[pl.DataFrame]:
    """Dicts as tables. A key, once seen, is a column of every later table."""
    names: dict[str, None] = {}
    nested: dict[str, set[object]] = {}
    wide: set[str] = set()
    rows = (
        _flattened(record, n, nested) for n, record in enumerate(social_posts.unpacked(records), 1)
    )
    for batch in limits.batches(
        rows, lambda row: sum(map(len, row.values())) + 40 * len(row) + 160
    ):
        names.update((name, None) for row in batch for name in row)
        for prefix in [p for p, keys in nested.items() if len(keys) > limits.FIELDS]:
            names = {name: None for name in names if not name.startswith(prefix)}
            if prefix not in wide:
                wide.add(prefix)
                too_wide(prefix[:-1])
        limits.check(len(names), limits.COLUMNS, "fields", "Keep only those that you need.")
        limits.check_table(len(batch), len(names))
        yield pl.DataFrame(
            [
                pl.Series(title, [row.get(name) for row in batch], pl.String)
                for name, title in zip(names, unique_names(names), strict=True)
            ]
        )


def _flattened(
    record: object, number: int, nested: dict[str, set[object]], prefix: str = ""
) -> dict[str, str]:
    """{"meta": {"year": 1851}} as {"meta.year": "1851"}. `nested` has the keys met below each."""
    if not isinstance(record, Mapping):
        raise UnreadableError(
            f"Item {number:,} is of type {type(record).__name__}.",
            advice='Each must be a dict, such as {"text": "Call me Ishmael.", "year": 1851}.',
        )
    row = {}
    for name, value in record.items():
        name = storable(f"{prefix}{name}")
        if isinstance(value, dict):
            # An object with ever new keys is a table of its own, as JSTOR's counts of words are.
            keys = nested.setdefault(f"{name}.", set())
            keys.update(value if len(keys) <= limits.FIELDS else ())
            if len(keys) <= limits.FIELDS and not name.endswith("gramCount"):
                row.update(_flattened(value, number, nested, f"{name}."))
        elif isinstance(value, list) and bare(name) == "fulltext":
            row[name] = running_heads.joined([cell_text(page, " ") for page in value])
        elif name == _COPY_OF_THE_TEXT and "text" in record:
            continue
        elif isinstance(value, list) and any(_is_styled_text(piece) for piece in value):
            row[name] = _rich_text(value)
        else:
            row[name] = cell_text(value, " " if name.lower() == "text" else "; ")
    return row


def _is_styled_text(piece: object) -> bool:
    return isinstance(piece, dict) and isinstance(piece.get("text"), str)


def _rich_text(pieces: list[Any]) -> str:
    """The words of a list such as ["The ", {"type": "bold", "text": "ferry"}]."""
    texts = [cell_text(p.get("text") if isinstance(p, dict) else p, " ") for p in pieces]
    # Runs of one sentence bring their own spaces. Paragraphs and subtitles do not.
    are_runs = any(isinstance(p, str) for p in pieces) or any(t != t.strip() for t in texts)
    return ("" if are_runs else "\n").join(texts)


def cell_text(value: object, separator: str) -> str:
    """Any value as text, with `separator` between the items of a list."""
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, bytes):
        return decode(value)
    if isinstance(value, list | tuple) or getattr(value, "ndim", False):
        return separator.join(cell_text(item, separator) for item in value)  # type: ignore[attr-defined]
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):  # A gap in a column of whole numbers turns them all to floats.
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    return "" if value is None else str(value)


def _strings(frame: pl.DataFrame) -> pl.DataFrame:
    if not all(_is_plain(kind) for kind in frame.dtypes):
        return pl.concat(from_dicts(frame.iter_rows(named=True)), how="diagonal")
    return pl.DataFrame(
        [
            column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
            if column.dtype.is_float()
            else column.cast(pl.String)
            for column in frame
        ]
    )


def _is_plain(kind: pl.DataType) -> bool:
    return not kind.is_nested() and kind not in (pl.Object, pl.Binary, pl.Duration)
