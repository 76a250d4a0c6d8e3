import io
import re
import tarfile
import zipfile
from dataclasses import dataclass

import polars as pl
import pypdf
import pytest
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from wordtide.sources import ProblemLog, ReadOptions, read

NAMESPACES = ("office", "table", "text")


@dataclass
class Loaded:
    documents: pl.DataFrame
    problems: ProblemLog

    def __getitem__(self, column):
        return self.documents[column].to_list()

    def by_id(self, column):
        return dict(zip(self["id"], self[column], strict=True))

    def rows(self, *columns):
        return self.documents.select(columns).rows()

    def words(self):
        return [re.findall(r"[^\W\d]+", text) for text in self["text"]]

    def noted(self, kind):
        return dict(self.problems.table().filter(kind=kind).select("item", "reason").iter_rows())


@pytest.fixture
def load():
    def load(*sources, **options):
        problems = ProblemLog()
        batches = list(read(sources, ReadOptions(**options), problems))
        return Loaded(pl.concat(batches or [pl.DataFrame({"id": []})], how="diagonal"), problems)

    return load


@pytest.fixture
def write(tmp_path):
    """Write one file and give its path, or a dict of them and give their folder."""

    def write(name, content):
        path = tmp_path / name
        if isinstance(content, dict):
            for below, part in content.items():
                write(f"{name}/{below}", part)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(_bytes(content))
        return path

    return write


@pytest.fixture
def zipped():
    def zipped(files):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return buffer.getvalue()

    return zipped


@pytest.fixture
def tarred():
    def tarred(files, compression=""):
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
            for name, content in files.items():
                member = tarfile.TarInfo(name)
                member.size = len(_bytes(content))
                archive.addfile(member, io.BytesIO(_bytes(content)))
        return buffer.getvalue()

    return tarred


def _bytes(content):
    return content.encode() if isinstance(content, str) else content


@pytest.fixture
def pdf():
    """A PDF with these lines on each page, or with this content if it is given as bytes."""

    def entries(**values):
        return DictionaryObject({NameObject(f"/{k}"): v for k, v in values.items()})

    def pdf(*pages):
        writer, out = pypdf.PdfWriter(), io.BytesIO()
        font = entries(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
        for text in pages:
            page, content = writer.add_blank_page(200, 200), ContentStream(None, None)
            page.update(entries(Resources=entries(Font=entries(F=font))))
            if isinstance(text, str):
                lines = "".join(f"({line}) Tj 0 -14 Td " for line in text.split("\n"))
                text = f"BT /F 12 Tf 10 180 Td {lines}ET".encode()
            content.set_data(text)
            page.replace_contents(content)
            page.compress_content_streams()
        writer.write(out)
        return out.getvalue()

    return pdf


@pytest.fixture
def opendocument(zipped):
    def opendocument(kind, body):
        names = (f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in NAMESPACES)
        content = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
        root = "office:document-content"
        return zipped(
            {
                "mimetype": f"application/vnd.oasis.opendocument.{kind}",
                "META-INF/manifest.xml": "<manifest/>",
                "content.xml": f"<{root} {' '.join(names)}>{content}</{root}>",
            }
        )

    return opendocument
