"""Records from social media and lyrics sites: their own text, without what the site added."""

import html
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from wordtide.private_columns import (
    WORDLESS,
)
from wordtide.runtime.wording import bare
from wordtide.sources.metadata.languages import UNSPACED_SCRIPTS

_COLUMNS_OF_POSTS = {
    "createdat",
    "createdutc",
    "subreddit",
    "tweet",
    "tweetid",
    "tweettext",
    "screenname",
    "retweetcount",
    "timestamputc",
    "permalink",
    "timestampms",
    "dateunixtime",
    "clientmsgid",
}
_FULLEST_FIRST = ("extended_tweet.full_text", "note_tweet.text", "full_text", "text")
_DELETED = r"^\s*\[(?:deleted|removed|deleted by user| ?Removed by \w+ ?)\]\s*$"
# An address or a handle in other letters ends where text without spaces begins.
_IN_NAME = rf"[[\w-]--[{UNSPACED_SCRIPTS}]]"
_IN_LINK = rf"[^\s)\]{UNSPACED_SCRIPTS}]"
_NOT_WORDS = (
    rf"^RT @\w+:?|\B@(?:[^\W{UNSPACED_SCRIPTS}]{_IN_NAME}*(?:\.{_IN_NAME}+)*|\w[\w-]*)"
    rf"|/?\bu/{_IN_NAME}{{3,}}|(?:https?:|\bwww\.){_IN_LINK}*|\bhtt(?:ps?)?…"
    rf"|\b[a-z0-9-]+(?:\.[a-z0-9-]+)*\.(?:[a-z]{{2,9}}/{_IN_LINK}*|(?:com|org|net)\b)"
)
_ADDRESSES = (
    r"!\[[^\[\]\n]{0,200}\]\([^()\s]{0,500}\)"  # a picture, in Markdown
    rf"|[^\W{UNSPACED_SCRIPTS}][{_IN_NAME}.+]*@{_IN_NAME}+(?:\.{_IN_NAME}+)+|<[@#!][^<>\s]{{1,80}}>|\u200b"
)
_LINK_TARGET = r"\]\((?:/|mailto:|#)[^()\s]{0,500}\)"
# On Reddit, such a line is another's. ">!" begins a spoiler, which is the writer's own.
_QUOTED_LINE = r"(?m)^[ \t]*>(?:[^!\n].*)?(?:\n|$)"
_COLUMNS_OF_FORUMS = {"subreddit", "permalink", "createdutc"}
_GENIUS = r"^\d+ Contributors?.*?Lyrics|\d*(?:\.\dK)?(?:Embed|EmbedShare URLCopyEmbedCopy)\s*$"
_GENIUS_PARTS = (
    r"\[[^\[\]\n]{0,200}\]|You might also like|See .{1,60} LiveGet tickets as low as \$\d+"
)


def unpacked(records: Iterable[Any]) -> Iterator[Any]:
    """The records, with each page from Twitter's second API replaced by its tweets."""
    for record in records:
        post = record.get("post") if isinstance(record, dict) else None
        if isinstance(post, dict) and "record" in post:  # an item of a Bluesky feed
            record = post
        data = record.get("data") if isinstance(record, dict) else None
        tweets = [data] if isinstance(data, dict) else data
        if not isinstance(tweets, list) or not record.keys() & {"includes", "meta", "__twarc"}:
            yield record
            continue
        users = record.get("includes")
        users = users.get("users") if isinstance(users, dict) else None
        listed = users if isinstance(users, list) else []
        by_id = {str(user.get("id")): user for user in listed if isinstance(user, dict)}
        for tweet in tweets:
            author = by_id.get(str(tweet.get("author_id"))) if isinstance(tweet, dict) else None
            yield {"author": author} | tweet if author else tweet


def with_own_text(table: pl.DataFrame) -> pl.DataFrame:
    """The table with a column "text" that has all of each post, where a site keeps it in parts."""

    def given(name: str) -> pl.Expr:
        return pl.col(name).replace("", None)

    tweets = [name for name in _FULLEST_FIRST if name in table.columns]
    if len(tweets) > 1 and "created_at" in table.columns:
        return table.with_columns(text=pl.coalesce(map(given, tweets))).drop(set(tweets) - {"text"})
    if {"title", "selftext"} <= set(table.columns) and "text" not in table.columns:  # Reddit
        parts = [name for name in ("title", "selftext", "body") if name in table.columns]
        own = (given(name).str.replace(_DELETED, "") for name in parts)
        text = pl.concat_str(own, separator="\n\n", ignore_nulls=True).str.strip_chars()
        return table.with_columns(text=text).drop(parts[1:])
    return table


def without_links(texts: pl.Series) -> pl.Series:
    """Posts without their links, addresses and handles."""
    return _without_addresses(texts).str.replace_all(_NOT_WORDS, "").str.strip_chars()


def _without_addresses(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all(_ADDRESSES, "").str.replace_all(_LINK_TARGET, "]")


def cleaned(
    batch: pl.DataFrame, columns: Iterable[str], done: Counter[str], keep_quoted: bool
) -> pl.DataFrame:
    """A batch without links and the like, which `done` counts. A post with no words left stays.

    With `keep_quoted`, it keeps what it quotes of others: their lines, pictures and addresses.
    """
    names = {bare(name.rpartition(".")[2]) for name in columns}
    texts = original = batch["text"].fill_null("")
    is_post = texts.str.contains(r"^RT @|://t\.co/")
    is_post |= not names.isdisjoint(_COLUMNS_OF_POSTS)
    if is_post.any():
        rows = (is_post & texts.str.contains(r"&#?\w+;")).arg_true()
        plain = [html.unescape(html.unescape(text)) for text in texts.gather(rows)]
        texts = texts.clone().scatter(rows, plain) if plain else texts
        if names & _COLUMNS_OF_FORUMS and not keep_quoted:
            done["quoted lines"] += int(texts.str.contains(_QUOTED_LINE).sum())
            texts = texts.str.replace_all(_QUOTED_LINE, "")
        words = texts if keep_quoted else _without_addresses(texts)
        words = words.str.replace(_DELETED, "").str.replace_all(_NOT_WORDS, "").str.strip_chars()
        texts = words.zip_with(is_post, texts)
        done["links, handles, entities and [deleted]"] += int((texts != original).sum())
        batch = batch.with_columns(pl.col("author").replace("[deleted]", None))
    is_song = texts.str.slice(0, 30).str.contains(r"^\d+ Contributor")
    is_song |= texts.str.slice(-40).str.contains(r"[^\s](?:Embed|EmbedCopy)\s*$")
    if is_song.any():
        words = texts.str.replace_all(f"{_GENIUS}|{_GENIUS_PARTS}", "").str.strip_chars()
        texts = words.zip_with(is_song, texts)
        done["the headings and labels of Genius"] += int(is_song.sum())
    is_wordless = (texts == "") & (original != "")
    return batch.with_columns(texts.alias("text"), is_wordless.alias(WORDLESS))
