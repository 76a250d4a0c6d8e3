"""Chat logs: a date, a time, a sender and a message on each line, as WhatsApp and Signal write."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator

import polars as pl

from wordtide.dates.years import with_century
from wordtide.runtime.wording import counted
from wordtide.sources import parts
from wordtide.sources.archives import limits
from wordtide.sources.archives.walking import File
from wordtide.sources.cleaning import social_posts
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.formats.skipping import word_count

_STAMP = r"""
    [^\w\n]{0,4}
    (?P<date>\d{1,4}[-/.]\ ?\d\d?[-/.]\ ?\d{1,4})[^\w\n]{0,4}(?:[^\W\d]{1,9}[^\S\n]?)?
    (?<!\d)\d\d?[:.]\d\d(?:[:.]\d\d)?(?:[^\w\n]{1,2}(?i:[ap]\.?[^\S\n]?m\b\.?|uhr|[صم]))?
    (?:\]|\ -|:)?[^\S\n]
"""
_SENDER = r'(?:<(?P<nick>[^<>\n]{1,40})>|(?P<sender>[^:"“„«\n]{1,50}):(?![/\d]))'
START = re.compile(rf"\s*(?:.{{1,200}}\n+){{0,5}}?{_STAMP}", re.VERBOSE)  # A title may come first.
_MOST_LINES = 20  # of the average message
_MESSAGE = re.compile(rf"^{_STAMP}(?:{_SENDER})?", re.VERBOSE | re.MULTILINE)
# What an app writes, in any language, for a picture or a call. iPhones put U+200E before it.
_OF_THE_APP = re.compile(
    r"\A\u200e.*|\u200e(?:<.{1,200}>|\w{1,20} omitted)$|<[^\W\d][^<>\n]{0,30} [^<>\n]{1,99}>$"
    r"|\A\S{1,200}\.\w{3,4} (?:[(<].{1,40}[)>]|• .{1,80})$"
    r"|\A(?:This message was deleted|You deleted this message|null)\.?\Z",
    re.MULTILINE,
)
_UNSEEN = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")  # marks of direction


def read(file: File, context: ReaderContext) -> Iterator[Document]:
    """Read each message, without the app's notices. A diary with times is one text, as it was."""
    text = context.text(file)
    marks = list(itertools.islice(_MESSAGE.finditer(text), limits.SPLITS + 1))
    limits.check(len(marks), limits.SPLITS, "messages", "Divide the file.")
    senders = [_UNSEEN.sub("", mark["nick"] or mark["sender"] or "").strip() for mark in marks]
    if not _is_conversation(senders) or text.count("\n") > _MOST_LINES * len(marks):
        yield Document(text)
        return

    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    messages = [text[mark.end() : end].strip() for mark, end in zip(marks, ends, strict=True)]
    title = text[: marks[0].start()].strip()
    own = messages
    if "notices" in parts.asked(context.options.skip) or parts.has_default(context.options.skip):
        own = [
            _OF_THE_APP.sub("", m) if who else "" for who, m in zip(senders, messages, strict=True)
        ]
    notices = sum(map(word_count, [title, *messages])) - sum(map(word_count, own))
    with_links = pl.Series(own, dtype=pl.String).str.strip_chars()
    words = social_posts.without_links(with_links)
    if linked := int((words != with_links).sum()):
        context.record("cleaned", file.id, f"links and handles, in {counted(linked, 'message')}")

    dates = _with_centuries([mark["date"].replace(" ", "") for mark in marks])
    left_out = {"notices": notices}  # They are counted with the first message.
    for number, (date, sender, message) in enumerate(zip(dates, senders, words, strict=True), 1):
        if sender or message:
            yield Document(
                message,
                author=sender.removeprefix("~"),
                date=date,
                id=str(number),
                is_whole=True,
                is_post=True,
                left_out=left_out,
            )
            left_out = {}


def _is_conversation(senders: list[str]) -> bool:
    """Whether the words before the colons are names: most lines have one, and they recur."""
    counts = Counter(filter(None, senders))
    recur = len(counts) <= max(5, 0.8 * counts.total())
    return counts.total() > 1 and recur and 3 * counts.total() >= len(senders)


def _with_centuries(dates: list[str]) -> list[str]:
    """Dates with their years in full. 21/03/13 has its year first if that keeps them in order."""
    numbers = [[int(number) for number in re.findall(r"\d+", date)] for date in dates]

    def steps_back(*places: int) -> int:
        days = ([date[place] for place in places] for date in numbers)
        return sum(later < earlier for earlier, later in itertools.pairwise(days))

    is_short = max(map(max, numbers)) < 100
    if is_short and steps_back(0, 1, 2) < min(steps_back(2, 1, 0), steps_back(2, 0, 1)):
        return [f"20{year:02}-{month:02}-{day:02}" for year, month, day in numbers]
    return [with_century(date) for date in dates]
