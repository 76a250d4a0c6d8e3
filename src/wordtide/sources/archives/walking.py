"""The files below a path, through folders, archives and compression. Nothing is extracted."""

import io
import os
import re
import stat
import tarfile
import zipfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from wordtide.runtime.errors import NotFoundError, closest
from wordtide.runtime.messages import FileName, Message
from wordtide.sources.archives import limits
from wordtide.sources.archives.limits import ExpansionMeter, UnreadableError, parsing
from wordtide.sources.problems import ProblemLog
from wordtide.store import MANIFEST

_COMPRESSED = re.compile(r"\.(?:gz|bz2|xz|zst|tgz|tbz2?|txz)$", re.IGNORECASE)
_SYSTEM_FILE = re.compile(
    r"(?:^|/)(?:\.[^/]|__MACOSX|~\$|(?i:\$Recycle\.Bin)|System Volume Information"
    r"|(?:(?i:Thumbs\.db|desktop\.ini)|Icon\r)$)"
)
_README_OR_LICENCE = re.compile(r"(?:^|/)(?:(?i:read[-_ ]?me)|LICEN[CS]E|COPYING)(?:\.\w+)*$")
_ZIP_ENCRYPTED = 0x1  # flags of a member
_ZIP_UTF8_NAME = 0x800


@dataclass(frozen=True)
class File:
    """A file that is open until the walk moves on."""

    id: str
    """Its path below the source, or its name if it is the source."""
    stream: IO[bytes]
    """Its bytes, uncompressed."""
    path: Path | None = None
    """Where those very bytes are on disk, if they are."""
    is_source: bool = False
    meter: ExpansionMeter | None = None
    """The meter of the archive that it comes from."""

    def whole(self) -> bytes:
        """All its bytes, within the limits for one document."""
        data = limits.read_whole(self.stream, self.meter)
        if self.meter:
            limits.check_density(self.meter.packed, [data])
        return data

    def head(self) -> str:
        """Its first lines, still unread, as far as they are ASCII in any encoding."""
        with parsing("what its name says"):
            data = self.stream.peek(4096)[:4096]  # type: ignore[attr-defined]
        text = data.lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\0", b"").decode(errors="replace")
        return re.sub("\r\n?", "\n", text)


def existing(source: str | os.PathLike[str]) -> Path:
    """The path, if there is anything there."""
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's raises on "~$draft.docx")
    if os.fspath(source) and os.path.exists(path):  # noqa: PTH110 (Path's raises on long names)
        return path
    beside = [p.name for p in path.parent.glob("*")] if os.path.isdir(path.parent) else []  # noqa: PTH112
    name = FileName(printable(os.fspath(source))[:200])
    hint = closest(path.name[:200], beside) or " Check the path."
    raise NotFoundError(Message('There is no file or folder "', name, '".', hint))


def printable(name: str) -> str:
    """A file's name read as UTF-8, whatever the locale, with any other bytes spelt out."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def suffix(name: str) -> str:
    """The ending that tells a file's format: ".txt" for 11.txt.utf-8.gz, "" for "Mr. Gray"."""
    name = re.sub(r"\.t(?:gz|bz2?|xz)$", ".tar", name.lower())
    match = re.search(r"(\.[a-z][a-z0-9]{0,7})(?:\.utf-?8)?$", _COMPRESSED.sub("", name))
    return match[1] if match else ""


def walk(path: Path, problems: ProblemLog, inputs: Collection[Path] = ()) -> Iterator[File]:
    """Every file of a source, in order of name (in a tar archive, as stored), but for `inputs`."""
    if not path.is_dir():
        files = _on_disk(path, printable(path.name), problems, is_source=True)
    elif (path / MANIFEST).exists():
        raise UnreadableError(
            "It is a wordtide study.", advice="Give the folder that holds the texts."
        )
    else:
        files = _folder(path, problems, {p.resolve() for p in inputs})
    root = path.resolve()
    packed = {p.resolve() for p in inputs if archive_of(p)}
    yield from (file for file in files if not packed or root / file.id not in packed)


def is_archive(path: Path) -> bool:
    return suffix(path.name) in _ARCHIVES and os.path.isfile(path)  # noqa: PTH113 (long names)


def archive_of(path: Path) -> Path | None:
    """The archive that a path such as letters.zip/list.csv leads into."""
    return next((parent for parent in path.parents if is_archive(parent)), None)


def packed_file(path: Path, archive: Path) -> Iterator[File]:
    """The one file of an archive that `path` names, which is open until the walk moves on."""
    name, others = path.relative_to(archive).as_posix(), []
    for file in walk(archive, ProblemLog()):
        if file.id == name:
            yield file
            return
        others.append(file.id)
    hint = closest(name, others)
    raise NotFoundError(Message(FileName(archive), f' holds no file "{name}".{hint}'))


@contextmanager
def skipping(name: str, problems: ProblemLog, unless: bool = False) -> Iterator[None]:
    """Record an unreadable file and go on, `unless` it is one that the user named."""
    try:
        yield
    except UnreadableError as error:
        if unless:
            raise
        problems.record("skipped", name, error.reason)


def _folder(root: Path, problems: ProblemLog, inputs: set[Path]) -> Iterator[File]:
    visited = set()
    pending = [(root, "")]
    links: list[tuple[Path, str]] = []
    while pending or links:
        # Linked folders wait, so that files are known by their real names where they have both.
        path, name = pending.pop() if pending else links.pop(0)
        with skipping(name, problems, unless=not name), parsing("a file"):
            # By path and not by inode, since some network drives give every file the same one.
            status, real = path.stat(), path.resolve()
            if real in inputs:
                continue
            if stat.S_ISREG(status.st_mode):
                yield from _on_disk(path, name, problems)
            elif not stat.S_ISDIR(status.st_mode):
                raise UnreadableError("It is not an ordinary file.")
            elif real in visited:
                raise UnreadableError("It is a link to a folder that is read already.")
            elif (path / MANIFEST).exists():
                problems.record("not a document", name, "a wordtide study")
            else:
                visited.add(real)
                with os.scandir(path) as entries:
                    children = {printable(entry.name): entry for entry in entries}
                for child, entry in sorted(children.items(), reverse=True):
                    below = f"{name}/{child}" if name else child
                    if _wanted(below, problems):
                        linked = entry.is_symlink() and os.path.isdir(entry)  # noqa: PTH112
                        (links if linked else pending).append((path / entry.name, below))


def _wanted(name: str, problems: ProblemLog) -> bool:
    if stub := re.fullmatch(r"(.*/)?\.([^/]+)\.icloud", name):
        reason = "It is only in iCloud. Choose Download Now in the Finder, and add it again."
        problems.record("skipped", (stub[1] or "") + stub[2], reason)
    elif _SYSTEM_FILE.search(name):
        problems.record("not a document", name, "a hidden or system file")
    elif _README_OR_LICENCE.search(name):
        problems.record("not a document", name, "a note about the texts")
    else:
        return True
    return False


def _on_disk(
    path: Path, name: str, problems: ProblemLog, is_source: bool = False
) -> Iterator[File]:
    with parsing("an archive"), path.open("rb") as stream:
        if not _COMPRESSED.search(name) and suffix(name) not in _ARCHIVES:
            yield File(name, stream, path=path, is_source=is_source)
            return
        meter = ExpansionMeter(path.stat().st_size)
        yield from _unpack(File(name, meter.source(stream), is_source=is_source), meter, problems)


def _unpack(
    file: File, meter: ExpansionMeter, problems: ProblemLog, depth: int = 0
) -> Iterator[File]:
    # Browsers often undo the compression and leave the name, so xopen goes by the first bytes.
    stream = file.stream
    if _COMPRESSED.search(file.id):
        stream = xopen(file.stream, "rb", threads=0)
    if stream is not file.stream:
        stream = meter.output(stream)
    members = _ARCHIVES.get(suffix(file.id))
    if members is None:
        yield File(file.id, stream, is_source=file.is_source, meter=meter)
        return
    if depth == limits.NESTING:
        raise UnreadableError(
            f"Archives nest deeper than the limit of {depth}.", advice="Unpack it first."
        )
    for stored, member in members(stream, meter):
        parts = [p for p in re.split(r"[/\\]", printable(stored)) if p not in ("", ".")]
        name = "/".join(parts if file.is_source else [file.id, *parts])
        with skipping(name, problems), parsing("what its name says"):
            if ".." in parts:
                raise UnreadableError('Its path leads out of the archive, with "..".')
            if _wanted(name, problems):
                yield from _unpack(File(name, member()), meter, problems, depth + 1)
        meter.add(unpacked=limits.FILE_WEIGHT)  # This also lets a bomb end the whole archive.


_Members = Iterator[tuple[str, Callable[[], Any]]]


def _zip(stream: IO[bytes], meter: ExpansionMeter) -> _Members:
    on_disk = not isinstance(stream, tarfile.ExFileObject) and stream.seekable()
    with zipfile.ZipFile(stream if on_disk else io.BytesIO(limits.read_whole(stream))) as zipped:
        members = sorted(zipped.infolist(), key=lambda member: member.filename)
        meter.expect(sum(member.file_size for member in members))
        for member in members:
            if not member.filename.endswith(("/", "\\")):
                yield _zip_name(member), partial(_open_zipped, zipped, member, meter)


def _zip_name(member: zipfile.ZipInfo) -> str:
    """macOS and Linux write UTF-8 names without setting the flag that says so."""
    if member.flag_bits & _ZIP_UTF8_NAME:
        return member.filename
    try:
        return member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename


def _open_zipped(
    zipped: zipfile.ZipFile, member: zipfile.ZipInfo, meter: ExpansionMeter
) -> IO[bytes]:
    if member.flag_bits & _ZIP_ENCRYPTED:
        raise UnreadableError("It needs a password.", advice="Unpack the archive first.")
    if stat.S_ISLNK(member.external_attr >> 16):
        raise UnreadableError("It is a link inside an archive.")
    limits.check_member(member)
    return meter.output(zipped.open(member))


def _tar(stream: IO[bytes], meter: ExpansionMeter) -> _Members:
    with tarfile.open(fileobj=stream, mode="r|", bufsize=1 << 16, encoding="utf-8") as tar:
        while member := tar.next():
            tar.members.clear()  # type: ignore[attr-defined]  # or memory grows with the archive
            if not member.isdir():
                yield member.name, partial(_open_tarred, tar, member)


def _open_tarred(tar: tarfile.TarFile, member: tarfile.TarInfo) -> IO[bytes] | None:
    if not member.isreg() or member.issparse():
        raise UnreadableError("It is a link or a special file inside an archive.")
    return tar.extractfile(member)


_ARCHIVES = {".zip": _zip, ".tar": _tar}
