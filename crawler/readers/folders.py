"""A folder or archive of tables, or of text, HTML and mail files whose subfolders are topics or labels."""

import logging
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from .archives import Member, members
from .compression import CHUNK_BYTES
from .encoding import decode_html, decode_text, tidy
from .mail import is_mail, read_mail
from .tables import TABLE_SUFFIXES, TEXT_TABLE_SUFFIXES

log = logging.getLogger(__name__)

_HELD_BYTES = 128 << 20
_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_NOT_PROSE = (".css", ".js", ".svg", ".map", ".ini", ".pdf", ".rtf")
_HTML_START = re.compile(r"\s*<(!doctype html|html)\b", re.IGNORECASE)
_BINARY = re.compile(rb"(?!\xff\xfe|\xfe\xff)[^\0]{0,256}\0[^\0]{0,256}\0")  # UTF-16 has NULs too


@dataclass(frozen=True, slots=True)
class FiledText:
    path: PurePosixPath  # its folders are its topic or label
    text: str
    is_html: bool
    title: str = ""  # the subject of a mail message


class Folder:
    """What a folder or archive holds. A small one is kept in memory, and a large one is read again."""

    def __init__(self, source: Path) -> None:
        self.source = source
        self.documents: set[PurePosixPath] = set()
        self.tables: set[PurePosixPath] = set()
        self._others: set[PurePosixPath] = set()
        self._held: list[Member] = []
        self._room = _HELD_BYTES
        for file in members(source):
            if file.suffix in TABLE_SUFFIXES:
                self.tables.add(file.path)
            elif file.suffix in _NOT_PROSE or _BINARY.match(file.head):
                self._others.add(file.path)
                continue
            else:
                self.documents.add(file.path)
            self._hold(file)
        if text_tables := {path for path in self.tables if path.suffix.lower() in TEXT_TABLE_SUFFIXES}:
            self._others |= self.tables - text_tables  # a workbook beside a CSV file is most often its source
            self.tables = text_tables
        tops = {path.parts[0] if path.parts[1:] else "" for path in self.documents | self.tables}
        self._wrappers = int(len(tops) == 1 and tops != {""} and not source.is_dir())  # as archives have
        self.filed = {path for path in self.documents if len(path.parts) > self._wrappers + 1}

    def _hold(self, file: Member) -> None:
        self._room -= len(file.head) + 1000 if len(file.head) < CHUNK_BYTES else _HELD_BYTES
        if self._room > 0:
            self._held.append(replace(file, rest=iter(())))
        else:
            self._held.clear()

    @property
    def holds_tables(self) -> bool:
        """Whether the tables are the data, and any text beside them is only a note or two."""
        notes = len({path.parent for path in self.filed}) < 2 and len(self.documents) < len(self.tables) + 3
        return bool(self.tables) and notes

    def files(self, wanted: Collection[PurePosixPath]) -> Iterator[Member]:
        """The `wanted` files. Says which it leaves out."""
        unwanted = (self.documents | self.tables | self._others).difference(wanted)
        if left_out := [path for path in unwanted if "readme" not in path.name.lower()]:
            log.warning(
                "%s: left out %d other file(s), such as %s.", self.source, len(left_out), min(left_out)
            )
        return (file for file in self._held or members(self.source) if file.path in wanted)

    def texts(self, wanted: Collection[PurePosixPath], mail: bool = True) -> Iterator[FiledText]:
        """The `wanted` documents. Without `mail`, messages keep their headers and stay undecoded."""
        for file in self.files(wanted):
            yield filed_text(file, PurePosixPath(*file.path.parts[self._wrappers :]), mail)


def filed_text(file: Member, path: PurePosixPath, mail: bool = True) -> FiledText:
    """A whole file as one document."""
    if mail and is_mail(file):
        title, text, is_html = read_mail(file.read(), file.where)
    else:
        title, is_html = "", is_page(file)
        text = (decode_html if is_html else decode_text)(file.read())
    return FiledText(path, tidy(text.replace("\r\n", "\n").replace("\r", "\n")), is_html, tidy(title))


def is_page(file: Member) -> bool:
    return file.suffix in _HTML_SUFFIXES or looks_like_html(file.head[:200].decode("latin-1"))


def looks_like_html(text: str) -> bool:
    return bool(_HTML_START.match(text))
