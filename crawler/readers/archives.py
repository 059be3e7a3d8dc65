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
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO

from ..common.errors import InputError
from .compression import CHUNK_BYTES, as_stream, check_inflation, inflated, reporting_damage
from .encoding import BYTE_ORDER_MARK, text_encoding, tidy

log = logging.getLogger(__name__)

MAX_DOCUMENT_BYTES = 64 << 20  # of one document, line or record
MAX_DOCUMENT = f"{MAX_DOCUMENT_BYTES >> 20} MB"
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
_OFFICE_PARTS = {"[Content_Types].xml", "META-INF/manifest.xml"}
_ESCAPE = re.compile(r"^(\.*/)+")
_HIGH_BYTES = bytes(range(128, 256))


@dataclass(frozen=True, slots=True)
class Member:
    """One file, inflated. It can be read once, and only until the next member is asked for."""

    path: PurePosixPath  # inside its folder or archive, without ".gz" and the like
    where: str  # how a message names it
    alone: bool  # it is in no folder or archive
    head: bytes  # the first megabyte, to recognise it by
    rest: Iterator[bytes]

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

    def lines(
        self, encoding: str | None = None, newline: str | None = None, errors: str = "strict"
    ) -> Iterator[str]:
        """Lines that end in "\\n", whichever way the file ends them."""
        if encoding is None:
            whole = len(self.head) < CHUNK_BYTES
            encoding = text_encoding(self.head if whole else self.head.rstrip(_HIGH_BYTES))
            if not encoding.startswith("utf"):
                log.info("%s is not UTF-8; reading it as %s (see --encoding).", self.where, encoding)
        text = io.TextIOWrapper(as_stream(self.chunks()), encoding, errors, newline)
        try:
            line = text.readline(MAX_DOCUMENT_BYTES + 1).removeprefix(BYTE_ORDER_MARK)
            while line:
                if len(line) >= MAX_DOCUMENT_BYTES:
                    raise InputError(f"{self.where} has a line of over {MAX_DOCUMENT}, the limit; split it.")
                yield line
                line = text.readline(MAX_DOCUMENT_BYTES)
        except UnicodeError as error:
            raise InputError(
                f"{self.where} is not {encoding} text throughout; save it as UTF-8, or give --encoding."
            ) from error


def members(path: str | os.PathLike[str]) -> Iterator[Member]:
    """Each file of a folder or an archive, except hidden ones; or the file itself; `-` is standard input."""
    path = Path(path)
    if str(path) == "-":
        yield from _file_or_tar(sys.stdin.buffer, "stdin", "standard input")
    elif path.is_dir():
        yield from _folder(path, PurePosixPath(), {path.resolve()})
    elif not path.exists():
        raise InputError(f"{path} does not exist; check the path.")
    else:
        with path.open("rb") as stream:
            if stream.peek(4).startswith(b"PK\3\4"):
                yield from _zip(path, PurePosixPath())
            else:
                yield from _file_or_tar(stream, path.name, str(path))


def _member(stream: IO[bytes], name: str | PurePosixPath, where: str, alone: bool = False) -> Member:
    path = PurePosixPath(_ESCAPE.sub("", tidy(str(name))))
    chunks = inflated(stream, where)
    bare = path.with_suffix("") if path.suffix.lower() in COMPRESSED_SUFFIXES else path
    return Member(bare, where, alone, next(chunks, b""), chunks)


def _hidden(name: str) -> bool:
    return any((part[:1] == "." and part.strip(".")) or part == "__MACOSX" for part in name.split("/"))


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
                yield _member(stream, inside / entry.name, str(entry))


def _zip(path: Path, inside: PurePosixPath) -> Iterator[Member]:
    with reporting_damage(str(path)), zipfile.ZipFile(path) as archive:
        if _OFFICE_PARTS.intersection(archive.namelist()):
            raise InputError(f"{path} is a spreadsheet or another office file; save it as CSV.")
        check_inflation(str(path), path.stat().st_size, sum(each.file_size for each in archive.infolist()))
        for entry in sorted(archive.infolist(), key=lambda each: each.filename):
            name = entry.filename.replace("\\", "/")
            if entry.flag_bits & 1:
                raise InputError(f"{path} is encrypted; unpack it first.")
            if not name.endswith("/") and not _hidden(name):
                with archive.open(entry) as stream:
                    yield _member(stream, inside / name.lstrip("/"), f"{name} in {path}")


def _file_or_tar(stream: IO[bytes], name: str, where: str) -> Iterator[Member]:
    file = _member(stream, name, where, alone=True)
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
