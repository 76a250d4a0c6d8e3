import re
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Option
from wordtide.sources import user_patterns

ENDLESS = r"^(?P<letters>(a|aa)+)$"


@pytest.fixture
def short_limit(monkeypatch):
    monkeypatch.setattr(user_patterns, "SECONDS", 0.3)


def test_a_repeat_within_a_repeat_ends(load, write):
    prose = "the tide came in over the long flat sands and went out again before the morning."
    path = write("a.txt", f"First letter:\n{prose}\nSecond letter:\n{prose}")
    assert load(path, split=r"^(\w+ ?)+:$")["text"] == [prose, prose]


@pytest.mark.parametrize("option", ["split", "pattern"])
def test_an_endless_pattern_is_stopped_on_any_thread(load, write, short_limit, option):
    folder = write("f", {"a" * 80 + ".txt": "a" * 80 + "!"})
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(load, folder, **{option: ENDLESS})
        with pytest.raises(WordtideError, match="was stopped") as caught:
            reading.result(timeout=60)
    assert caught.value.cause.mentions == [Option(option)]


def test_other_threads_run_during_a_match(short_limit):
    pattern = user_patterns.UserPattern("split", ENDLESS, "")
    turns = 0
    with ThreadPoolExecutor(1) as pool:
        matching = pool.submit(pattern.matches, "a" * 80 + "!", most=1)
        while wait([matching], timeout=0.005).not_done:
            turns += 1
    assert isinstance(matching.exception(), WordtideError)
    assert turns > 3


@pytest.mark.parametrize(
    "typed",
    [
        r"(?<=\n\n)(?=LETTER)",
        r"^([=*])\1+$",
        r"(?i)^letter (?P<id>\d+)(?!\.)",
        r"^(?P<c>=)(?P=c){2,}",
    ],
)
def test_patterns_match_as_in_python(typed):
    text = "LETTER 1\none\n===\n\nLETTER 22\ntwo\n**\nletter 3.\n=*"
    found = user_patterns.UserPattern("split", typed, "", multiline=True).matches(text, most=9)
    expected = [(m.span(), m.groupdict()) for m in re.finditer(typed, text, re.MULTILINE)]
    assert expected
    assert [(m.span(), m.groupdict()) for m in found] == expected


@pytest.mark.parametrize("typed", ["a{999999999}", "((a{999}){999}){999}"])
def test_a_pattern_too_large_to_compile_is_refused(load, write, typed):
    with pytest.raises(WordtideError, match="repeats its parts too often"):
        load(write("a.txt", "tide"), split=typed)
