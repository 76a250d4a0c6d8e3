"""Chats, as logs of lines and as JSON."""

import datetime
import json

import pytest

import wordtide

DAYS = [datetime.date(2021, 3, 13), datetime.date(2021, 3, 14), datetime.date(2022, 1, 2)]
SAID = ["the ferry is late: again", "take the bridge\nthen", "\u200eimage omitted"]


def read(path, tmp_path, **options):
    study = wordtide.Study.create(tmp_path / f"{path.name}.study")
    study.add(path, **options)
    documents = study.documents()
    return study, [
        (*row[1:], study.text(row[0])) for row in documents["id", "author", "iso_date"].rows()
    ]


@pytest.mark.parametrize(
    "layout",
    [
        "[{:%d/%m/%Y}, 09:10:00] {}: {}",
        "\u200e[{:%d.%m.%y}, 09:10:00] ~\u202f{}: {}",
        "{:%m/%d/%y}, 9:10\u202fp. m. - {}: {}",
        "{:%d.%m.%Y} klo 21.25 - {}: {}",
        "{:%y/%m/%d} 09:10 - {}: {}",
        "{:%Y-%m-%d} 09:10:00 <{}> {}",
    ],
)
def test_a_log_gives_dated_messages_by_their_senders(write, tmp_path, layout):
    rows = list(zip(DAYS, ["Sender A", "Sender B", "Sender A"], SAID, strict=True))
    log = write("_chat.txt", "\r\n".join(layout.format(*row) for row in rows))
    expected = [(who, str(day), "" if "omitted" in said else said) for day, who, said in rows]
    assert read(log, tmp_path)[1] == expected


def test_the_order_of_a_short_date_is_asked_for(write, tmp_path):
    log = write("a.txt", "01/02/21, 09:10 - A: ebb\n01/03/21, 09:10 - B: flood\n")
    study, rows = read(log, tmp_path, date_order="mdy")
    assert [date for _, date, _ in rows] == ["2021-01-02", "2021-01-03"]
    assert study.problems().is_empty()
    assert "day or month" in wordtide.Study.preview(log)["problem"][0]


def test_an_apps_notices_are_left_out_and_reported(load, write):
    lines = [
        'A created group "Ferry: news"',
        "A: <Media omitted>",
        "B: IMG-1.jpg (file attached)\nLow tide",
        "A: See https://example.org/tides <This message was edited>",
    ]
    log = write("a.txt", "Our chat\n\n" + "".join(f"13/03/2021, 09:10 - {x}\n" for x in lines))
    loaded = load(log)
    assert loaded["text"] == ["", "Low tide", "See"]
    assert loaded.noted("parts left out") == {"a.txt": "apps’ notices (16 words)"}
    assert load(log, skip="none")["text"][:2] == [lines[0], "<Media omitted>"]


def test_a_diary_with_times_is_no_chat(load, write):
    entries = ["Left the quay.", "Wind: north.", "Fog all day.", "Saw land.", "Anchored."]
    diary = "".join(f"1{n}/03/1921 09:10 {entry}\n" for n, entry in enumerate(entries))
    assert load(write("a.txt", diary))["text"] == [diary]


def test_rich_text_is_read_as_its_words(write, tmp_path):
    pieces = ["The ", {"type": "bold", "text": "fer"}, "ry runs ", {"type": "x", "text": "today"}]
    sent = {"date": "2021-03-13T09:00:00", "date_unixtime": "1615626000", "from": "Sender A"}
    chat = {"name": "Quay", "messages": [sent | {"text": pieces, "text_entities": pieces[1::2]}]}
    account = {"contacts": {"list": [{"name": "A"}] * 3}, "chats": {"list": [chat]}}
    for name, export in ("a.json", chat), ("b.json", account), ("c.json", [chat, {"messages": []}]):
        study, rows = read(write(name, json.dumps(export)), tmp_path)
        assert rows == [("Sender A", "2021-03-13", "The ferry runs today")]
        assert "text_entities" not in study.documents().columns


@pytest.mark.parametrize("as_bytes", [True, False])
@pytest.mark.parametrize("escaped", [True, False])
def test_a_thread_is_its_messages_with_their_accents(write, tmp_path, as_bytes, escaped):
    def spelt(text):
        return text.encode().decode("latin-1") if as_bytes else text

    said = ["Le café ferme ☕ »groß«", "Un café près du marché, en \\u00e9"]
    messages = [
        {"sender_name": spelt("Expéditeur"), "timestamp_ms": 1615626000000, "content": spelt(text)}
        for text in said
    ]
    thread = {"participants": [{"name": name} for name in "ABC"], "messages": messages}
    study, rows = read(write("a.json", json.dumps(thread, ensure_ascii=escaped)), tmp_path)
    assert rows == [("Expéditeur", "2021-03-13", text) for text in said]
    assert ("repaired" in study.problems()["kind"]) == as_bytes
