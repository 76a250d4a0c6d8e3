"""Subtitles in SubRip and WebVTT."""

import html
import itertools
import re
from collections.abc import Iterator

from wordtide.sources.archives import limits
from wordtide.sources.archives.limits import UnreadableError
from wordtide.sources.archives.walking import File
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext

START = re.compile(r"WEBVTT\b|\s*\d+\n\d\d:\d\d:\d\d,\d{3} --> ")
# Comments, styles and the names of cues, which pysubs2 would add to the cue before.
_NOT_SPOKEN = re.compile(r"\n\n(?:(?:NOTE|STYLE|REGION)\b(?:.+|\n(?!\n))*+|.+(?=\n[\d:.]+ --> ))")
_WORD_TIME = re.compile(r"<[\d:.]{5,20}>")  # It would take a line with two for a cue's times.


def read(file: File, context: ReaderContext) -> Iterator[Document]:
    """Read what is said, without times, styles and the names of voices."""
    import pysubs2

    source = context.text(file)
    limits.check(source.count("\n"), limits.CUE_LINES, "lines of subtitles", "Split it.")
    longest = max(map(len, re.split(r"-->", source)))
    limits.check(longest, limits.CUE, "characters for one subtitle", "If it is text, name it .txt.")
    is_vtt = source.lstrip().startswith("WEBVTT")
    source = _WORD_TIME.sub("", _NOT_SPOKEN.sub("\n", source)) if is_vtt else source
    cues = pysubs2.SSAFile.from_string(source, "vtt" if is_vtt else "srt")
    if not cues:
        raise UnreadableError("It has no timed lines.", advice="If it is plain text, name it .txt.")
    text = html.unescape(re.sub(r"<[^<>\n]*>", "", "\n".join(cue.plaintext for cue in cues)))
    lines = list(filter(None, map(str.strip, text.split("\n"))))
    # Automatic captions roll: each line is shown again with the next.
    once = [line for line, _ in itertools.groupby(lines)]
    rolls = "<c>" in source or 3 <= len(once) <= 0.6 * len(lines)
    yield Document("\n".join(once if rolls else lines), is_whole=True)
