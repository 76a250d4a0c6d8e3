"""Adding documents to a study, slicing them and removing them."""

import hashlib
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import polars as pl

from wordtide import sources
from wordtide.argument_types import Where
from wordtide.corpus import shards
from wordtide.corpus.columns import annotations, value_variants
from wordtide.corpus.columns.selection import matching, natural
from wordtide.corpus.corpus import PLACE, SCHEMA, Corpus, by_shard, stored_documents
from wordtide.corpus.editing import duplicates
from wordtide.corpus.tokenizing.tokenizer import SPACELESS, UNSPLIT, Tokenizer
from wordtide.dates import months
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.feedback import note, progress, warn
from wordtide.runtime.threads import Workers, workers
from wordtide.runtime.wording import counted
from wordtide.store import Store
from wordtide.store.folder import new_name

# The options that decide what a document's text is. The study records them, to be read again.
SHAPING = ("text_column", "encoding", "split", "join_pages", "footnotes", "lemmas", "drop_repeated")


def add(
    store: Store,
    inputs: Sequence[Any],
    options: sources.ReadOptions,
    tokenizer: Tokenizer,
    drop_duplicates: bool,
    pool: Workers,
) -> None:
    """Read documents into the study. It changes all at once, at the end, or not at all."""
    before = stored_documents(store)
    tokenizer = _same_tokenizer(store, tokenizer) if len(before) else tokenizer
    options = replace(options, tokenized=tokenizer.tokenized)
    tokenizer.words("check")  # an unknown language should fail before an hour of reading
    account = sources.Account()
    seen: list[pl.DataFrame] = []

    def unread() -> Iterator[pl.DataFrame]:
        """Note every document that is read, and pass on those whose text has to be stored."""
        recognise = duplicates.Recogniser(before)
        with progress("Reading") as advance:
            for batch in sources.read(inputs, options, account):
                advance(len(batch))
                batch = recognise(_digested(batch))
                seen.append(batch.drop("text").filter(~pl.col("_fresh")))
                yield batch.filter("_fresh")

    writer = _Writer(store, tokenizer, pool)
    fresh = writer.write(unread())
    incoming = pl.concat([fresh, *seen], how="diagonal_relaxed")
    if incoming.is_empty():
        lines = ["No documents were found.", *(str(line.text) for line in account.notes())]
        cause = "\n".join([*lines, "Give a folder, an archive or a table of texts."])
        advice = " ".join(str(line.advice) for line in account.notes() if line.advice)
        raise WordtideError(cause, advice=advice)
    if not tokenizer.tokenized:
        _check_split(incoming, account)
    incoming = incoming.with_columns(months_of(incoming, options.date_order, account))
    incoming = incoming.drop("_date", strict=False)
    gone = duplicates.gone(before, incoming)
    merged = duplicates.merge(before, incoming, account)
    documents = duplicates.copies(merged, gone, account, drop=True) if drop_duplicates else merged
    for id_ in gone.filter(gone.is_in(documents["id"].implode())):
        account.record("gone", id_, "It stays in the study.")
    lapsed = before.filter(pl.col("id").is_in(incoming["_known"].implode()))
    way = {name: value for name in SHAPING if (value := getattr(options, name))}
    ways = [other for other in store.manifest.get("sources", []) if other != way] + [way]
    writer.commit(documents, _still_true(store, account, documents, lapsed), sources=ways)
    outcome = duplicates.outcome(before, documents, len(lapsed))
    _describe(store, outcome, annotations.applied(documents), account)


def months_of(documents: pl.DataFrame, order: str | None, account: sources.Account) -> pl.Series:
    """The documents' `_when`. A date whose day and month cannot be told apart is recorded."""
    found = months.found(documents, order).hstack(documents.select("id", "_origin"))
    for id_, origin, date in found.drop_nulls("doubt")["id", "_origin", "doubt"].iter_rows():
        if origin != account.origins[-1]:
            account.origins.append(origin)
        account.record("day or month", id_, f"{date} may have its day or its month first")
    return found["_when"]


def redescribe(store: Store, documents: pl.DataFrame, account: sources.Account) -> None:
    """Store the same documents with other columns."""
    with workers(1) as pool:
        writer = _Writer(store, Tokenizer(**store.manifest["reading"]), pool)
        writer.commit(documents, _still_true(store, account, documents, documents.clear()))


def replace_all(
    store: Store, batches: Iterable[pl.DataFrame], tokenizer: Tokenizer, pool: Workers
) -> None:
    """Make these the study's documents. They have their texts, and their stored columns."""
    writer = _Writer(store, tokenizer, pool)
    writer.commit(writer.write(batches), sources.Account().table())


def remove(corpus: Corpus, named: list[str], where: Where, pool: Workers) -> None:
    """Take documents out, along with their text and whatever the cache knows of them."""
    if not named and not where:
        raise WordtideError("No document was named.\nGive their ids, or --where COLUMN=VALUE.")
    store, documents = corpus.store, corpus.documents
    if named:
        documents = pl.concat(corpus.document(str(id_)) for id_ in dict.fromkeys(named))
    ids = documents.filter(matching(documents, where))["id"]
    before, leaving = stored_documents(store), pl.col("id").is_in(ids.implode())
    left = before.filter(~leaving)
    account = _still_true(store, sources.Account(), left, before.filter(leaving))
    _Writer(store, Tokenizer(**store.manifest["reading"]), pool).commit(left, account)
    shutil.rmtree(store.cache, ignore_errors=True)
    note(f"Removed {counted(len(ids), 'document')}; {len(left):,} remain.")


def _still_true(
    store: Store, account: sources.Account, documents: pl.DataFrame, lapsed: pl.DataFrame
) -> pl.DataFrame:
    """The study's account, less the sources read again and the `lapsed` documents, plus the new."""
    documents = annotations.applied(documents)
    account.origins.append("study")  # What is said of the whole study is worked out each time.
    duplicates.copies(documents, lapsed["id"].clear(), account, drop=False)
    for name, rarer in value_variants.variants(documents):
        for value, usual in rarer.items():
            account.record("respelt", f'{name} "{value}"', f'counts as "{usual}"')
    new, stored = account.table(), store.manifest["corpus"].get("account")
    old = pl.concat([new.clear(), *([store.table(stored)] if stored else [])], how="diagonal")
    left = set(lapsed["_origin"]) - set(documents["_origin"])  # moved, or wholly removed
    old = old.filter(
        ~pl.col("_origin").fill_null("").is_in([*filter(None, account.origins), *left])
    )
    items = lapsed.unpivot(["id", "_own_id"], index="_origin", value_name="item")
    # An entry without an origin, as a data frame gives, yields to any that is newer.
    done = pl.concat([items, pl.concat([items["item"], new["item"]]).to_frame()], how="diagonal")
    old = old.join(done, ["_origin", "item"], "anti", nulls_equal=True, maintain_order="left")
    dated = documents.drop_nulls("year").select("_origin", item="_own_id", kind=pl.lit("undated"))
    days = documents.drop_nulls("_when").select(
        "_origin", item="_own_id", kind=pl.lit("day or month")
    )
    cured = pl.concat([dated, days])
    old = old.join(cured, cured.columns, "anti", nulls_equal=True, maintain_order="left")
    return pl.concat([old, new])


class _Writer:
    """Gathers new shards and the vocabulary that they grow, until `commit`."""

    def __init__(self, store: Store, tokenizer: Tokenizer, pool: Workers) -> None:
        self.store, self.tokenizer, self.pool = store, tokenizer, pool
        self.names = dict(store.manifest["corpus"])
        self.files = dict(store.manifest["files"])
        self.sizes = stored_documents(store).group_by("_shard").len()
        name = self.names.get("vocabulary")
        self.words = store.table(name)["word"] if name else pl.Series("word", [], pl.String)
        self.known_words = len(self.words)

    def write(self, batches: Iterable[pl.DataFrame]) -> pl.DataFrame:
        """Store the batches' texts. Returns the other columns, with each document's place."""
        described: list[pl.DataFrame] = []

        def texts() -> Iterator[list[str]]:
            for batch in _regrouped(batches):
                described.append(batch.drop("text"))
                yield batch["text"].to_list()

        written = [pl.DataFrame(schema=SCHEMA)]
        for draft in self.pool.map(
            partial(shards.draft_shard, self.store, self.tokenizer), texts()
        ):
            self.words, files = shards.finish_shard(self.store, draft, self.words)
            self.files |= files
            written.append(described.pop(0).hstack(draft.places))
        table = pl.concat(written, how="diagonal_relaxed")
        self.sizes = pl.concat([self.sizes, table.group_by("_shard").len()])
        return table

    def commit(self, documents: pl.DataFrame, account: pl.DataFrame, **more: Any) -> None:
        """Make `documents` the study's. Shards that have lost a document are written anew."""
        whole = self.sizes.join(documents.group_by("_shard").len(), on=["_shard", "len"])
        moving = documents.join(whole, on="_shard", how="anti")
        written = self.store.with_files(self.files)
        moved = self.write(
            some.drop(PLACE).with_columns(text=pl.Series(shards.read_texts(written, some)))
            for some in by_shard(moving)
        )
        staying = documents.join(whole, on="_shard", how="semi")
        documents = pl.concat([staying, moved], how="diagonal_relaxed").sort(natural("id"), "id")

        tables = {"documents": documents, "account": account}
        if len(self.words) > self.known_words or "vocabulary" not in self.names:
            tables["vocabulary"] = self.words.to_frame()
        for kind, table in tables.items():
            self.names[kind] = new_name(kind)
            self.files |= self.store.write(self.names[kind], table)
        used = {name for shard in documents["_shard"].unique() for name in shards.files_of(shard)}
        used |= set(self.names.values())
        files = {n: e for n, e in self.files.items() if n in used or not n.startswith("corpus/")}
        self.store.commit(reading=asdict(self.tokenizer), corpus=self.names, files=files, **more)


def _regrouped(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Join small batches, so that a thousand small sources do not make a thousand shards."""
    waiting: list[pl.DataFrame] = []
    size = 0
    for batch in filter(len, batches):
        waiting.append(batch)
        size += int(batch["text"].str.len_bytes().sum())
        if size >= shards.SHARD_BYTES:
            yield pl.concat(waiting, how="diagonal_relaxed")
            waiting, size = [], 0
    if waiting:
        yield pl.concat(waiting, how="diagonal_relaxed")


def digests(texts: pl.Series) -> pl.Series:
    found = [hashlib.sha256(text).hexdigest()[:32] for text in texts.cast(pl.Binary)]
    return pl.Series(found, dtype=pl.String)


def _digested(batch: pl.DataFrame) -> pl.DataFrame:
    """Add what identifies each document. The source's path is kept only as a digest."""
    start = pl.col("text").str.slice(0, 2000)
    spaceless = start.str.count_matches(SPACELESS) / start.str.len_chars()
    return batch.drop("origin").with_columns(
        _own_id="id",
        _origin=pl.lit(sources.digest(batch["origin"][0]), pl.String),
        _digest=digests(batch["text"]),
        _unsplit=pl.when(start.str.contains(UNSPLIT)).then(spaceless),
    )


def _same_tokenizer(store: Store, asked: Tokenizer) -> Tokenizer:
    stored = Tokenizer(**store.manifest["reading"])
    if asked.lemmatize not in (None, stored.lemmatize) or asked.tokenized > stored.tokenized:
        raise WordtideError(
            f"{store.name} was read with other --lemmatize or --tokenized settings, and all of a "
            "study's words must be made the same way.\n"
            "Leave those options out, or start a new study."
        )
    if asked.dotless_i > stored.dotless_i:
        warn(
            f"{store.name} was begun without the Turkish rule for capitals, so I counts as i.",
            "To have it, add the texts to a new study with --language tr.",
        )
    return stored


def _check_split(incoming: pl.DataFrame, account: sources.Account) -> None:
    """Refuse texts that are mostly unsplit. A name or a quotation is only reported."""
    ids, mostly = (incoming.filter(pl.col("_unsplit") > share)["id"] for share in (0, 0.3))
    problem = "has no spaces between its words, as in Chinese, Japanese or Thai"
    remedy = "Split it into words with a segmenter for that language, and add it with --tokenized."
    if 2 * len(mostly) > len(incoming):
        raise WordtideError(f'The text of "{mostly[0]}" {problem}.', advice=remedy)
    for id_ in ids:
        account.record("unsplit", id_, f"Some of it {problem}. {remedy}")


def _describe(
    store: Store, outcome: str, documents: pl.DataFrame, account: sources.Account
) -> None:
    words = counted(int(documents["tokens"].sum()), "word")
    note(f"{outcome} The study holds {counted(len(documents), 'document')} and {words}.")
    dates = (
        documents["date_source"].value_counts(name="n").sort("n", "date_source", descending=True)
    )
    parts = [f"{n:,} from {how}" if how else f"{n:,} undated" for how, n in dates.iter_rows()]
    with_month = f"; {n:,} with a month" if (n := documents["_when"].count()) else ""
    note(f"Dates: {', '.join(parts)}{with_month}.")
    for line in account.notes():
        warn(line.text, line.advice)
    if len(account.table()):
        note("", f"The full list: wordtide documents {store.name} --problems")
