"""The files of a folder, a tar or zip archive, or one lone file, read the same way.

Nothing is ever unpacked to disk, so no name inside an archive can point outside it.
"""

import io
import logging
import os
import re
import sys
import tarfile
import zipfile
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO

from ..common.errors import InputError
from .compression import as_stream, check_inflation, inflated, reporting_damage
from .encoding import BYTE_ORDER_MARK, as_utf8, tidy

log = logging.getLogger(__name__)

MAX_DOCUMENT_BYTES = 64 << 20  # of one document, line or record
MAX_DOCUMENT = f"{MAX_DOCUMENT_BYTES >> 20} MB"
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
ZIP_MAGIC = b"PK\3\4"
_OFFICE_PARTS = {"[Content_Types].xml", "META-INF/manifest.xml"}
_ESCAPE = re.compile(r"^(\.*/)+")
_HIDDEN = re.compile(r"\.+[^.]|__MACOSX$|~\$")  # the last is the lock of an open workbook


@dataclass(frozen=True, slots=True)
class Member:
    """One file, inflated. It can be read once, and only until the next member is asked for."""

    path: PurePosixPath  # inside its folder or archive, without ".gz" and the like
    where: str  # how a message names it
    alone: bool  # it is in no folder or archive
    head: bytes  # the first megabyte, to recognise it by
    rest: Iterator[bytes]
    live: bool = False  # it is a pipe, and `head` is only what has arrived so far
    on_disk: Path | None = None

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def chunks(self) -> Iterator[bytes]:
        return chain([self.head], self.rest)

    def read(self) -> bytes:
        data = bytearray()
        for chunk in self.chunks():
            data += chunk
            if len(data) > MAX_DOCUMENT_BYTES:
                raise InputError(f"{self.where} is over {MAX_DOCUMENT}, the limit for a document; split it.")
        return bytes(data)

    def open(self) -> IO[bytes]:
        """The content as a file that can seek: the file on disk if it is not packed, or else a copy."""
        if self.on_disk and self.on_disk.is_file() and self.on_disk.suffix.lower() == self.suffix:
            return self.on_disk.open("rb")
        return io.BytesIO(self.read())

    def lines(
        self, encoding: str | None = None, newline: str | None = None, errors: str = "strict"
    ) -> Iterator[str]:
        """Lines that end in "\\n", whichever way the file ends them."""
        chunks = (chunk.replace(b"\r\r\n", b"\n") for chunk in as_utf8(self.chunks(), encoding, self.where))
        strict = errors == "strict"
        text = io.TextIOWrapper(as_stream(chunks), "utf-8", "surrogateescape" if strict else errors, newline)
        number = 1
        try:
            line = text.readline(MAX_DOCUMENT_BYTES + 1).removeprefix(BYTE_ORDER_MARK)
            while line:
                if len(line) >= MAX_DOCUMENT_BYTES:
                    raise InputError(f"{self.where} has a line of over {MAX_DOCUMENT}, the limit; split it.")
                if strict and not line.isascii():
                    line.encode()  # which fails on the bad bytes that were escaped
                yield line
                number += 1
                line = text.readline(MAX_DOCUMENT_BYTES)
        except UnicodeError as error:
            place = f"line {number}" if isinstance(error, UnicodeEncodeError) else f"line {number} or later"
            raise InputError(
                f"{self.where}, {place}: some bytes are not in the encoding of the rest; "
                "correct them, or give --encoding."
            ) from error


def is_pipe(path: str | os.PathLike[str]) -> bool:
    return not sys.stdin.buffer.seekable() if str(path) == "-" else Path(path).is_fifo()


def members(path: str | os.PathLike[str], live: bool = False) -> Iterator[Member]:
    """Each file of a folder or an archive, except hidden ones; or the file itself; `-` is standard input.

    With `live`, each line of a pipe can be read as soon as it arrives.
    """
    path = Path(path)
    if live and is_pipe(path):
        # Not sys.stdin itself: Python cannot exit while a thread waits in that.
        piped = str(path) == "-"
        with open(sys.stdin.fileno() if piped else path, "rb", closefd=not piped) as pipe:
            yield from _file_or_tar(pipe, path.name, "standard input" if piped else str(path), live)
    elif str(path) == "-":
        yield from _file_or_tar(sys.stdin.buffer, "stdin", "standard input")
    elif path.is_dir():
        yield from _folder(path, PurePosixPath(), {path.resolve()})
    elif not path.exists():
        raise InputError(f"{path} does not exist; check the path.")
    else:
        with path.open("rb") as stream:
            if stream.peek(4).startswith(ZIP_MAGIC) and not _is_office_file(path):
                yield from _zip(path, PurePosixPath())
            else:
                yield from (
                    replace(file, on_disk=path) if file.alone else file
                    for file in _file_or_tar(stream, path.name, str(path))
                )


def _member(
    stream: IO[bytes], name: str | PurePosixPath, where: str, alone: bool = False, live: bool = False
) -> Member:
    path = PurePosixPath(_ESCAPE.sub("", tidy(str(name))))
    chunks = inflated(stream, where, live)
    bare = path.with_suffix("") if path.suffix.lower() in COMPRESSED_SUFFIXES else path
    return Member(bare, where, alone, next(chunks, b""), chunks, live)


def _hidden(name: str) -> bool:
    return any(map(_HIDDEN.match, name.split("/")))


def _folder(folder: Path, inside: PurePosixPath, above: set[Path]) -> Iterator[Member]:
    for entry in sorted(folder.iterdir()):
        if _hidden(entry.name):
            continue
        if entry.is_dir():
            if entry.resolve() not in above:  # a link may lead back up
                yield from _folder(entry, inside / entry.name, above | {entry.resolve()})
        elif not entry.is_file():
            log.warning("Left out %s, which is not a file.", entry)
        elif entry.suffix.lower() == ".zip":
            yield from _zip(entry, inside / entry.stem)
        else:
            with entry.open("rb") as stream:
                yield replace(_member(stream, inside / entry.name, str(entry)), on_disk=entry)


def _is_office_file(path: Path) -> bool:
    """A workbook is a zip archive too, but it is read as one file."""
    with reporting_damage(str(path)), zipfile.ZipFile(path) as archive:
        return not _OFFICE_PARTS.isdisjoint(archive.namelist())


def _zip(path: Path, inside: PurePosixPath) -> Iterator[Member]:
    with reporting_damage(str(path)), zipfile.ZipFile(path) as archive:
        check_inflation(str(path), path.stat().st_size, sum(each.file_size for each in archive.infolist()))
        for entry in sorted(archive.infolist(), key=lambda each: each.filename):
            name = entry.filename.replace("\\", "/")
            if entry.flag_bits & 1:
                raise InputError(f"{path} is encrypted; unpack it first.")
            if not name.endswith("/") and not _hidden(name):
                with archive.open(entry) as stream:
                    yield _member(stream, inside / name.lstrip("/"), f"{name} in {path}")


def _file_or_tar(stream: IO[bytes], name: str, where: str, live: bool = False) -> Iterator[Member]:
    file = _member(stream, name, where, alone=True, live=live)
    if file.head[257:263] not in (b"ustar\0", b"ustar ") and file.suffix not in (".tar", ".tgz"):
        yield file
        return
    if not stream.seekable() or name == "stdin":
        raise InputError(f"An archive cannot be read from {where}, a pipe; give its path.")
    with reporting_damage(where), tarfile.open(fileobj=as_stream(file.chunks()), mode="r|") as archive:
        while entry := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # or it remembers every file
            if entry.isdir() or _hidden(entry.name):
                continue
            if entry.isfile() and not entry.issparse() and (content := archive.extractfile(entry)):
                yield _member(content, entry.name, f"{entry.name} in {where}")
            else:
                log.warning("Left out %s in %s, which is not a plain file.", entry.name, where)
        if archive.fileobj.tell() < archive.offset + tarfile.BLOCKSIZE:
            raise EOFError("the archive has no end mark")
    deque(file.rest, maxlen=0)  # the checksum comes last
