import codecs
import random

import pytest

from wordtide.runtime.errors import WordtideError
from wordtide.sources import decode
from wordtide.sources.archives import limits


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


@pytest.mark.parametrize("name", ["utf-8", "utf-16", "utf-32"])
def test_any_line_ends_become_newlines(name):
    for text in ("é\r\n\r\nb\r\n", "a\r\nb\rc", "a\r\r\nb", "a\r\nb\r", "\u0a0d\u0a0d"):
        assert decode(text.encode(name)) == text.replace("\r\n", "\n").replace("\r", "\n")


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


def test_nothing_is_guessed_or_replaced(capfd):
    for data in ("これは日本語の文章です。、潮".encode("shift_jis") * 9, codecs.BOM_UTF8 + b"\x81"):
        with pytest.raises(WordtideError, match="not text in UTF-8"):
            decode(data)
    assert capfd.readouterr().err == ""
