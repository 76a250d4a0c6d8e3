"""Mailboxes, and single messages."""

import email.policy
import email.utils
import re
from collections.abc import Iterator
from contextlib import suppress
from email.headerregistry import HeaderRegistry
from functools import lru_cache
from typing import Any

from wordtide.runtime.wording import counted
from wordtide.sources.archives import limits
from wordtide.sources.archives.limits import UnreadableError
from wordtide.sources.archives.walking import File
from wordtide.sources.decoding import decode, encoding_of_label, storable
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.formats import markup
from wordtide.sources.formats.web import webpage

_FROM = r"^From (?:.{0,200}\d:\d\d.{0,40}|-?\d{1,20})?\n"  # Usenet's archives give a number
START = re.compile(rf"{_FROM}[\w-]{{1,80}}:")
LOOSE = re.compile(
    r"(?:Return-Path|Received|Delivered-To): .*\n[\w \t]"
    r"|(?:[\w-]{1,80}:.*\n(?:[ \t].*\n)*+)*?(?i:Message-ID): {0,9}<"
)
_NEW = re.compile(rf"{_FROM}(?=[\w-]{{1,80}}:|\Z)", re.MULTILINE)
_QUOTED = re.compile(r"^(?:.{0,300}: {0,9}\n(?: {0,9}\n)?)?(?:[ \t]{0,8}>.*\n?)+", re.MULTILINE)
_APPENDED = re.compile(
    r"""^(?:--[ ] | Begin[ ]forwarded[ ]message: | -{3,20}[ ]?(?:next[ ]part
        | (?:Original|Forwarded)[ ]Message | (?:Ursprüngliche|Weitergeleitete)[ ]Nachricht
        | Message[ ]d['’]origine | Mensaje[ ]original | Messaggio[ ]originale
        | Oorspronkelijk[ ]bericht)[ ]?-{3,20})[ ]*$
    | ^(?:_{9,99}\n\n?)?\*?(?:From|Von|De|Da|Van)\s?:.{0,300}\n  # Outlook repeats the headers
        \*?(?:Sent|Gesendet|Envoyé|Enviado(?:[ ]el)?|Inviato|Verzonden|Date:.{0,80}\nTo)\s?:""",
    re.MULTILINE | re.IGNORECASE | re.VERBOSE,
)
_WROTE = "wrote|writes|schrieb|écrit|escribió|scritto|schreef"
_WRAPPED_CREDIT = re.compile(
    rf"(?m)^((?:On|Am|Le|El|Il|Op) (?=.{{0,40}}\d).{{0,200}})\n(?=.{{0,80}}(?:{_WROTE}|>) ?:\s*>)"
)
_LONGEST_HEADER = 2000  # characters
_CHARSET_LABEL = re.compile(r"(?<==\?)[\w-]+(?=\?[bqBQ]\?)")  # as in =?iso-8859-1?q?caf=E9?=
# Every header is parsed as text: the parser of addresses would lose "ann at example.org (Ann)".
_TEXT_HEADERS = HeaderRegistry(use_default_map=False)


@lru_cache(maxsize=1024)  # A message's Content-Type is parsed anew whenever it is looked at.
def _parsed_header(name: str, value: str) -> Any:
    value = value[:_LONGEST_HEADER]
    with suppress(UnreadableError):  # Headers should be ASCII, but are often typed as they stand.
        value = decode(value.encode("utf-8", "surrogateescape"))
    value = _CHARSET_LABEL.sub(lambda label: encoding_of_label(label[0]) or label[0], value)
    return _TEXT_HEADERS(name, value)


_POLICY = email.policy.default.clone(header_factory=_parsed_header)


def mailbox(file: File, context: ReaderContext) -> Iterator[Document]:
    """Read each message of an mbox file."""
    # Each message names its own encoding, and Latin-1 gives back the bytes as they were.
    sections = (body for _, body in context.sections(file, _NEW, "latin-1") if body.strip())
    yield from _read((body.encode("latin-1") for body in sections), file, context)


def message(file: File, context: ReaderContext) -> Iterator[Document]:
    """Read one saved message."""
    return _read(iter([file.whole()]), file, context)


def loose(file: File, context: ReaderContext) -> Iterator[Document]:
    """Read a file that begins as a message does. If others follow it, it is plain text."""
    data = file.whole()
    if len(re.findall(rb"(?im)^message-id:", data)) > 1 and b"multipart/" not in data:
        return iter([Document(context.text(file, data))])
    return _read(iter([data]), file, context)


def _read(messages: Iterator[bytes], file: File, context: ReaderContext) -> Iterator[Document]:
    """What each sender wrote, without what they quoted, their signature or attachments."""
    shortened = 0
    for number, data in enumerate(messages, 1):
        if file.meter:
            file.meter.add(unpacked=limits.MESSAGE_WEIGHT)
        limits.check(data.count(b"\n--"), limits.PARTS, "parts in one message", "Remove it.")
        try:
            mail = email.message_from_bytes(data, policy=_POLICY)
            written = re.sub(r"(?m)^>From ", "From ", _body(mail, context.options.encoding))
        except (UnreadableError, RecursionError) as error:
            reason = error.reason if isinstance(error, UnreadableError) else str(error)
            context.record("bad row", f"{file.id}, message {number}", reason)
            continue
        own = _own_words(written)
        if own != written:
            shortened += 1
        yield Document(
            own.strip(),
            title=_header(mail, "Subject"),
            author=_sender(_header(mail, "From")),
            date=_day(_header(mail, "Date")),
            id=str(number),
            facts={"to": _header(mail, "To"), "list": _header(mail, "List-Id")},
        )
    if shortened:
        removed = f"quoted lines and signatures, in {counted(shortened, 'message')}"
        context.record("cleaned", file.id, removed)


def _own_words(body: str) -> str:
    above_signature = _APPENDED.split(body, 1)[0]
    unwrapped = _WRAPPED_CREDIT.sub(r"\1 ", above_signature)
    return _QUOTED.sub(_lead_in, unwrapped)


def _lead_in(quoted: re.Match[str]) -> str:
    """The line before a quotation is the sender's own, unless it only says who wrote it."""
    line = quoted[0].partition("\n")[0]
    credit = re.search(rf"^\s*>|{_WROTE}|@", line)
    return "" if credit else f"{line}\n"


def _header(mail: Any, name: str) -> str:
    return " ".join(mail.get(name, "").split())


def _sender(header: str) -> str:
    """The name in "Ann <ann@example.org>" or "ann at example.org (Ann)", or else the address."""
    named = re.fullmatch(r'"?([^<>]*?)"? ?<[^<>]*>|[^()]* \((.+)\)', header)
    return (named and (named[1] or named[2])) or header.strip("<>")


def _day(header: str) -> str:
    """The date as 2003-11-04, or as written if it is not in the form that mail uses."""
    try:
        return email.utils.parsedate_to_datetime(header).date().isoformat()
    except (ValueError, OverflowError):
        return header


def _body(part: Any, encoding: str | None) -> str:
    """The text of all the parts that are shown. The policy's `get_body` gives only one."""
    if part.get_content_disposition() == "attachment":
        return ""
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        texts = filter(str.strip, (_body(inner, encoding) for inner in part.get_payload()))
        is_choice = part.get_content_subtype() == "alternative"  # The plainest comes first.
        return next(texts, "") if is_choice else "\n\n".join(texts)
    if part.get_content_type() not in ("text/plain", "text/html") and (
        part.get_content_maintype() != "multipart"  # Archives keep the label and drop the parts.
    ):
        return ""
    declared = encoding_of_label(part.get_content_charset())
    text = storable(decode(part.get_payload(decode=True), encoding, declared))
    if part.get_content_subtype() != "html":
        return text
    text = markup.text_of(
        webpage.tree(text), markup.Style({*markup.HTML.hidden, "nav"}, _quotation)
    )
    return re.sub(r"(?m)^--$", "-- ", text)  # HTML has lost the space that marks a signature


def _quotation(element: Any, name: str) -> str | None:
    """The mark that plain mail has, by which the line that credits it is found."""
    return "\n>\n" if name == "blockquote" else None
