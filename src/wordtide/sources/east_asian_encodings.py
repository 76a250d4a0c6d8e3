"""Telling the older encodings of Chinese, Japanese, Korean and Thai, which no file declares.

Most bytes are valid in several of them, but only the right one gives a language's commonest
letters. General detectors weigh other things, and took some Japanese books for Chinese.
"""

from typing import NamedTuple


class _Encoding(NamedTuple):
    called: str
    common_letters: str
    least_share: float  # of the letters beyond ASCII


_JAPANESE = "のにはをたがでてとしいなるかもすまられっノニハヲシテルトス"
_CHINESE = "的一是不了在有人之而以也其者曰和大中上我他为為这這们們国國，"
_ENCODINGS = {
    "cp932": _Encoding("Shift_JIS", _JAPANESE, 0.1),
    "euc_jp": _Encoding("EUC-JP", _JAPANESE, 0.1),
    "gb18030": _Encoding("GB18030", _CHINESE, 0.05),
    "cp950": _Encoding("Big5", _CHINESE, 0.05),
    "cp949": _Encoding("EUC-KR", "이다는의에을를하고가은지한서로기사", 0.1),
    "cp874": _Encoding("TIS-620", "านรอกงวยด", 0.28),  # With so few letters, more come by chance.
}
CALLED = {name: encoding.called for name, encoding in _ENCODINGS.items()}
_ASCII = bytes(range(128))
_LEAST_BYTES = 16  # beyond ASCII
_LEAST_KINDS = 4  # of the common letters, so that one accented letter cannot pass for them
_LEAST_DENSITY = 0.2  # the share of bytes beyond ASCII; languages in Latin letters have less
_SAMPLE = 20_000  # characters


def guessed(data: bytes) -> str | None:
    """The one in which the bytes are valid and read most like its language, if any does."""
    if len(data.translate(None, _ASCII)) < max(_LEAST_BYTES, _LEAST_DENSITY * len(data)):
        return None
    shares = {encoding: _share_of_common_letters(data, encoding) for encoding in _ENCODINGS}
    fitting = [name for name, share in shares.items() if share >= _ENCODINGS[name].least_share]
    return max(fitting, key=shares.__getitem__, default=None)


def _share_of_common_letters(data: bytes, encoding: str) -> float:
    try:
        text = data.decode(encoding)[:_SAMPLE]
    except UnicodeDecodeError:
        return 0
    counts = [text.count(letter) for letter in _ENCODINGS[encoding].common_letters]
    if sum(map(bool, counts)) < _LEAST_KINDS:
        return 0
    return sum(counts) / (len(text) - len(text.encode("ascii", "ignore")))
