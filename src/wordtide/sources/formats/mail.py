"""Mailboxes, and single messages."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from wordtide.runtime.wording import counted
from wordtide.sources.archives import limits
from wordtide.sources.archives.limits import UnreadableError
from wordtide.sources.archives.walking import File
from wordtide.sources.decoding import WIDER, decode
from wordtide.sources.document import Document
from wordtide.sources.file_access import Reading
from wordtide.sources.formats import markup, webpage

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
_WRAPPED = re.compile(
    rf"(?m)^((?:On|Am|Le|El|Il|Op) (?=.{{0,40}}\d).{{0,200}})\n(?=.{{0,80}}(?:{_WROTE}|>) ?:\s*>)"
)


def mailbox(file: File, reading: Reading) -> Iterator[Document]:
    """Read each message of an mbox file."""
    # Each message names its own encoding, and Latin-1 gives back the bytes as they were.
    as_bytes = replace(reading, options=replace(reading.options, encoding="latin-1"))
    sections = (body for _, body in as_bytes.sections(file, _NEW) if body.strip())
    yield from _read((body.encode("latin-1") for body in sections), file, reading)


def message(file: File, reading: Reading) -> Iterator[Document]:
    """Read one saved message."""
    return _read(iter([file.whole()]), file, reading)


def loose(file: File, reading: Reading) -> Iterator[Document]:
    """Read a file that begins as a message does. If others follow it, it is plain text."""
    data = file.whole()
    if len(re.findall(rb"(?im)^message-id:", data)) > 1 and b"multipart/" not in data:
        return iter([Document(reading.text(file, data))])
    return _read(iter([data]), file, reading)


def _read(messages: Iterator[bytes], file: File, reading: Reading) -> Iterator[Document]:
    """What each sender wrote, without what they quoted, their signature or attachments."""
    import email.utils

    shortened = 0
    for number, data in enumerate(messages, 1):
        if file.meter:
            file.meter.add(unpacked=limits.MESSAGE_WEIGHT)
        limits.check(data.count(b"\n--"), limits.PARTS, "parts in one message", "Remove it.")
        try:
            mail = email.message_from_bytes(data)
            written = re.sub(r"(?m)^>From ", "From ", _body(mail, reading.options.encoding))
        except (UnreadableError, RecursionError) as error:
            reading.record("bad row", f"{file.id}, message {number}", str(error))
            continue
        own = _QUOTED.sub(_lead_in, _WRAPPED.sub(r"\1 ", _APPENDED.split(written, 1)[0]))
        shortened += own != written
        date, sender = _header(mail, "Date"), _header(mail, "From")
        with suppress(ValueError, OverflowError):
            date = email.utils.parsedate_to_datetime(date).date().isoformat()
        named = re.fullmatch(r'"?([^<>]*?)"? ?<[^<>]*>|[^()]* \((.+)\)', sender)
        author = (named and (named[1] or named[2])) or sender.strip("<>")
        facts = {"to": _header(mail, "To"), "list": _header(mail, "List-Id")}
        yield Document(
            own.strip(), _header(mail, "Subject"), author, date, None, str(number), facts
        )
    if shortened:
        reason = f"quoted lines and signatures, in {counted(shortened, 'message')}"
        reading.record("cleaned", file.id, reason)


def _lead_in(quoted: re.Match[str]) -> str:
    """The line before a quotation is the sender's own, unless it only says who wrote it."""
    line = quoted[0].partition("\n")[0]
    credit = re.search(rf"^\s*>|{_WROTE}|@", line)
    return "" if credit else f"{line}\n"


def _header(mail: Any, name: str) -> str:
    from email.errors import HeaderParseError
    from email.header import decode_header

    value = next((v for k, v in mail.raw_items() if k.lower() == name.lower()), "")[:2000]
    parts = [(value.encode("ascii", "surrogateescape"), None)]
    with suppress(HeaderParseError):
        parts = decode_header(value) if value.isascii() else parts
    with suppress(UnreadableError):
        value = "".join(p if isinstance(p, str) else _text(p, charset) for p, charset in parts)
    return " ".join(value.split())


def _body(part: Any, encoding: str | None) -> str:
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
    text = _text(part.get_payload(decode=True), part.get_content_charset(), encoding)
    if part.get_content_subtype() != "html":
        return text.replace("\r\n", "\n")
    text = markup.text_of(webpage.tree(text), markup.Style(markup.HTML.hidden, _quotation))
    return re.sub(r"(?m)^--$", "-- ", text)  # HTML has lost the space that marks a signature


def _quotation(element: Any, name: str) -> str | None:
    """The mark that plain mail has, by which the line that credits it is found."""
    return "\n>\n" if name == "blockquote" else None


def _text(data: bytes, charset: str | None, encoding: str | None = None) -> str:
    """Mail often names an encoding that it is not in, or one that does not exist."""
    with suppress(LookupError, ValueError):
        name = WIDER.get(charset, charset) if charset else "ascii"
        return data.decode(name).encode(errors="replace").decode()
    return decode(data, encoding)
