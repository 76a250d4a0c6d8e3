"""PDF with a text layer."""

import io
import logging
from collections.abc import Iterator

from wordtide.sources.archives import limits
from wordtide.sources.archives.limits import UnreadableError
from wordtide.sources.archives.walking import File
from wordtide.sources.cleaning import running_heads
from wordtide.sources.decoding import storable
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.formats.unsupported import OCR_ADVICE

_REMEDY = "If you trust it, save it as text."

# pypdf logs each flaw that it repairs; without a handler, Python would print them all.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def read(file: File, context: ReaderContext) -> Iterator[Document]:
    """Read the text, without running heads. Author and date are mostly the scanner's: not used."""
    texts = list(_pages(file.whole()))
    if not any(texts):
        raise UnreadableError("It is a scan: its pages are only pictures.", advice=OCR_ADVICE)
    blank = texts.count("")
    if 5 * blank > len(texts):
        context.record(
            "part unread", file.id, f"{blank} of {len(texts)} pages are blank or only pictures"
        )
    texts, heads = running_heads.without_heads(texts)
    if reason := running_heads.described(heads):
        context.record("running heads", file.id, reason)
    yield Document(running_heads.joined(texts))


def _pages(data: bytes) -> Iterator[str]:
    import pypdf

    pdf = pypdf.PdfReader(io.BytesIO(data))
    if pdf.is_encrypted and not pdf.decrypt(""):
        raise UnreadableError("It needs a password.", advice="Save a copy without one.")
    limits.check(len(pdf.pages), limits.PAGES, "pages", "Split it into parts.")
    # Pages may share their content, and forms may draw each other, so size bounds nothing.
    most = limits.DRAWING_ALLOWANCE + limits.DRAWING * len(data)
    drawn = size = 0

    def draw(amount: int) -> None:
        nonlocal drawn
        drawn += amount
        limits.check(drawn, most, "bytes of drawing for a PDF of its size", _REMEDY)

    for page in pdf.pages:
        content = page.get_contents()
        draw(0 if content is None else len(content.get_data()))
    drawn = 0
    for page in pdf.pages:
        text = page.extract_text(visitor_operand_before=lambda *_: draw(4))
        draw(0)  # pypdf passes over an error that is raised inside a form.
        size += len(text)
        limits.check_size(size)
        yield storable(text).strip()
