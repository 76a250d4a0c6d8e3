"""Records from Reddit, Twitter, Bluesky, JSTOR and Genius."""

import bz2
import json

import pytest
from xopen import zstd


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def long_window(data):
    """As the Reddit dumps are packed."""
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 30})
    return packer.compress(data) + packer.flush()


@pytest.mark.parametrize(
    ("name", "pack"), [("RC_x", bytes), ("RC_x.bz2", bz2.compress), ("RC_x.zst", long_window)]
)
def test_reddit(load, write, name, pack):
    comments = lines(
        {
            "author": "a",
            "subreddit": "s",
            "body": "&gt; Why?\nSee [this](https://x.example/a), u/b_c",
        },
        {"author": "[deleted]", "subreddit": "s", "body": "[deleted]"},
    )
    loaded = load(write(name, pack(comments)))
    assert (loaded["author"], loaded.words()) == (["a", None], [["See", "this"], []])
    posts = lines(
        {"title": "Low tide", "selftext": "Mud.", "subreddit": "s"},
        {"title": "High tide", "selftext": "[removed]", "subreddit": "s"},
    )
    assert load(write(name, pack(posts)))["text"] == ["Low tide\n\nMud.", "High tide"]


def test_a_comment_is_read_without_what_it_quotes_and_links_to(load):
    body = (
        "&gt; words of the other poster\n>> and a third\n\nMy own &gt;!answer!&lt; &amp;#x200B; "
        "![gif](giphy|abc123|downsized) [here](/r/ferries/wiki) pilot@example.org"
    )
    rows = [{"subreddit": "s", "body": body}]
    loaded = load(rows)
    assert loaded.words() == [["My", "own", "answer", "here"]]
    assert "quoted lines, in 1 row" in loaded.noted("cleaned")["table"]
    assert "poster" in load(rows, skip="none").words()[0]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (
            '<p class="lead">The ferry&nbsp;left.</p><p>Coal &amp; salt<br>were dear.</p>',
            "The ferry\xa0left.\n\nCoal & salt\nwere dear.",
        ),
        ("&lt;p&gt;Caf&amp;eacute;&lt;/p&gt;", "Café"),
        ("It&#8217;s caf&eacute; R&D; fine", "It’s café R&D; fine"),
        ("If <few came<br />we <3 left", "If <few came\nwe <3 left"),
        ("The tag <script> & x < y", "The tag <script> & x < y"),
    ],
)
def test_a_cell_of_html_is_read_as_it_would_be_shown(load, cell, text):
    loaded = load([{"text": cell}])
    assert (loaded["text"], bool(loaded.noted("cleaned"))) == ([text], cell != text)
    assert load([{"text": cell}], skip="none")["text"] == [cell]


def test_posts_without_words_are_documents_and_no_copies(study_of):
    study = study_of({"text": text, "subreddit": "s"} for text in ("[deleted]", "ebb", "[removed]"))
    assert study.documents()["tokens"].to_list() == [0, 1, 0]
    assert study.problems()["kind"].to_list() == ["cleaned"]
    assert (study.text("1"), len(study.passages("ebb"))) == ("", 1)


def test_twitter(load, write):
    user = {"id": 7, "screen_name": "a", "created_at": "2009-01-01", "lang": "fr"}
    tweet = {"created_at": "Wed Oct 10 20:19:24 +0000 2018", "user": user}
    loaded = load(
        write(
            "a.jsonl",
            lines(
                tweet | {"text": "RT @b: tea &amp; toast https://t.co/x #quay"},
                tweet | {"text": "The fer…", "extended_tweet": {"full_text": "The ferry"}},
                tweet | {"full_text": "Late", "quoted_status": {"text": "Another's"}},
            ),
        )
    )
    assert loaded.rows("id", "author", "year") == [(n, "a", 2018) for n in "123"]
    assert loaded.words() == [["tea", "toast", "quay"], ["The", "ferry"], ["Late"]]

    own = {"id": "1", "author_id": "7", "text": "Ebb", "created_at": "2021-04-08T19:00:00Z"}
    included = {"users": [{"id": "7", "name": "A", "username": "a"}], "tweets": [{"text": "No"}]}
    page = lines({"data": [own], "includes": included})
    archive = "window.YTD.tweets.part0 = " + json.dumps([{"tweet": own}])
    loaded = load(write("f", {"a.jsonl": page, "b.json": page, "tweets.js": archive}))
    assert loaded.rows("text", "year") == [("Ebb", 2021)] * 3
    assert loaded["author"][:2] == ["a", "a"]


def test_bluesky(load, write):
    post = {
        "uri": "at://1",
        "embed": {"record": {"value": {"text": "Another's", "createdAt": "2023-01-01"}}},
        "author": {"handle": "a.example", "createdAt": "2022-01-01"},
        "record": {"text": "Mills, @b.example: site.example/mi...", "createdAt": "2025-06-01"},
    }
    for record in post, {"post": post, "reply": {"parent": {"record": {"text": "No"}}}}:
        loaded = load(write("a.jsonl", lines(record)))
        assert loaded.rows("id", "author", "year") == [("at://1", "a.example", 2025)]
        assert loaded.words() == [["Mills"]]


@pytest.mark.parametrize("field", ["unigramCount", "counts"])
def test_a_wide_record_has_few_columns(load, write, field):
    counts = {f"w{n}": 1 for n in range(25_000)} | {"text": 1}
    record = {"publicationYear": 1950, field: counts, "fullText": ["Of har-", "bours", "and docks"]}
    loaded = load(write("a.jsonl", lines(record)))
    assert loaded.rows("year", "text") == [(1950, "Of harbours\n\nand docks")]
    assert loaded.documents.width < 12 and loaded.noted("part unread")


def test_keys_that_differ_from_record_to_record_make_no_columns(load, write):
    records = ({"text": "x", "media": {f"m{n}": {"size": 1}}} for n in range(300))
    assert load(write("a.jsonl", lines(*records))).documents.width < 12


def test_genius(load):
    song = (
        "3 ContributorsEbb Lyrics[Verse 1: Singer]\nRow out\nYou might also like[Hook]\nRow7Embed"
    )
    assert load([{"lyrics": song}]).words() == [["Row", "out", "Row"]]


def test_other_texts_keep_their_links_and_brackets(load):
    text = "[Chorus] See https://example.org &amp; @home"
    assert load([{"text": text, "year": 2000}])["text"] == [text]


@pytest.mark.parametrize(
    "header", ["Date\tName\tParty\tText", "speechdate\tspeaker_name\tparty\tspeech_text"]
)
def test_a_table_of_speeches_named_txt(load, write, header):
    loaded = load(
        write("f", {"a.txt": f"Debates\r{header}\r2010-01-28\tSpeaker 1\tBlue\tDredge it.\r"})
    )
    assert loaded.rows("author", "year", "text") == [("Speaker 1", 2010, "Dredge it.")]


@pytest.mark.parametrize("included", [3, {"users": 3}, {"users": ["a", {"id": []}]}])
def test_a_page_with_faulty_users_still_gives_its_tweets(load, included):
    assert load([{"data": [{"text": "Ebb", "author_id": []}], "includes": included}])["text"] == [
        "Ebb"
    ]
