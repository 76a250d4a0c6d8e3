import codecs
import random

import pytest

from wordtide.runtime.errors import WordtideError
from wordtide.sources import decode
from wordtide.sources.archives import limits

JAPANESE = "港の朝は早い。潮が引くと、船は静かに沖へ出て行くのであった。"
JAPANESE += "町の人たちは、その日も海を見ながら、いつものように仕事をしていました。"
JAPANESE += "コーヒーを飲んでから、私は友だちと一緒に駅まで歩くことにした。"


def test_encodings(load, write):
    text = "Brontë’s café – “naïve”, she said."
    files = {f"{name}.txt": text.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")}
    loaded = load(write("f", files))
    assert loaded["text"] == [text] * 3
    assert set(loaded.noted("cp1252")) == {"cp1252.txt"}
    assert decode("Łódź".encode("cp1250"), "cp1250") == "Łódź"
    with pytest.raises(WordtideError, match='no encoding called "klingon"'):
        load(write("a.txt", "x"), encoding="klingon")


def test_valid_utf8_is_always_utf8(load, write):
    rng = random.Random(0)
    letters = "ab ,é滬Łя’Ã©"
    for _ in range(300):
        text = "".join(rng.choices(letters, k=rng.randrange(1, 12)))
        assert decode(text.encode()) == text
    loaded = load(write("a.csv", "text\n滬 滬 滬\n"))
    assert loaded["text"] == ["滬 滬 滬"]
    assert not loaded.noted("cp1252")


@pytest.mark.parametrize("padding", ["", "a", "aa"])
def test_a_long_first_line_is_not_judged_by_half_a_character(load, write, monkeypatch, padding):
    monkeypatch.setattr(limits, "BATCH", 8192)
    text = padding + " ".join(["滬甬閩粵滬甬閩"] * 900)
    loaded = load(write("a.jsonl", f'{{"text": "{text}"}}\n'))
    assert (loaded["text"], loaded.noted("cp1252")) == ([text], {})


@pytest.mark.parametrize("name", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_is_obeyed(load, write, name):
    table = write("a.csv", "\ufefftext\r\nŁódź\r\n".encode(name))
    assert load(table)["text"] == load(table, encoding="cp1251")["text"] == ["Łódź"]
    assert decode("\ufeff".encode(name)) == ""


def test_a_named_encoding_is_for_the_files_that_are_not_utf8(load, write):
    folder = write("f", {"a.txt": "Łódź", "b.txt": "Łódź".encode("cp1250")})
    assert load(folder, encoding="cp1250")["text"] == ["Łódź", "Łódź"]
    assert decode("潮".encode("iso2022_jp"), "iso-2022-jp") == "潮"


def test_a_named_encoding_holds_after_a_start_in_ascii(load, write, monkeypatch):
    monkeypatch.setattr(limits, "BATCH", 8192)
    table = write("a.csv", ("text\n" + "tide\n" * 3000 + "Łódź\n").encode("cp1250"))
    assert load(table, encoding="cp1250")["text"][-1] == "Łódź"


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.html", "a.jsonl"])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_without_a_mark_is_refused(load, write, name, encoding):
    with pytest.raises(WordtideError, match="--encoding"):
        load(write(name, "text\nThe tide is out\n".encode(encoding)))


def test_utf16_without_a_mark_is_read_when_named(load, write):
    path = write("a.txt", "The tide".encode("utf-16-be"))
    assert load(path, encoding="utf-16-be")["text"] == ["The tide"]


@pytest.mark.parametrize(
    ("encoding", "called", "text"),
    [
        ("shift_jis", "Shift_JIS", JAPANESE),
        ("euc_jp", "EUC-JP", JAPANESE),
        ("euc_kr", "EUC-KR", "배는 아침에 항구를 떠나고, 사람들은 바다를 보고 있었다."),
        ("gb18030", "GB18030", "我们的研究讨论词义在历史上的变化，这是一个很有意思的问题。"),
        ("big5", "Big5", "我們的研究討論詞義在歷史上的變化，這是一個很有意思的問題。"),
        ("tis_620", "TIS-620", "เรือออกจากท่าในตอนเช้า เมื่อน้ำขึ้นและลมพัดมาจากทางทะเล"),
    ],
)
def test_east_asian_and_thai_encodings_are_recognised_and_named(
    load, write, encoding, called, text
):
    loaded = load(write("a.txt", (text * 4).encode(encoding)))
    assert loaded["text"] == [text * 4]
    assert loaded.noted("encoding guessed") == {"a.txt": called}


def test_nothing_else_is_guessed_or_replaced(capfd):
    for data in (
        "Ѓ. Корабль вышел из гавани утром. ".encode("cp1251") * 9,
        codecs.BOM_UTF8 + b"\x81",
    ):
        with pytest.raises(WordtideError, match="not text in UTF-8"):
            decode(data)
    assert capfd.readouterr().err == ""
