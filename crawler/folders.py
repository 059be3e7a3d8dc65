"""A folder or archive of text and HTML files, whose subfolders are topics or labels."""

import logging
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from .archives import Member, members
from .tables import TABLE_SUFFIXES
from .text import decode_html, decode_text, tidy

log = logging.getLogger(__name__)

_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_NOT_PROSE = (".css", ".js", ".svg", ".map", ".ini", ".pdf", ".rtf", *TABLE_SUFFIXES)
_HTML_START = re.compile(r"\s*<(!doctype html|html)\b", re.IGNORECASE)
_BINARY = re.compile(rb"(?!\xff\xfe|\xfe\xff)[^\0]{0,256}\0[^\0]{0,256}\0")  # UTF-16 has NULs too


@dataclass(frozen=True, slots=True)
class FiledText:
    path: PurePosixPath  # its folders are its topic or label
    text: str
    is_html: bool


@dataclass(frozen=True)
class Layout:
    """What a folder or archive holds, by path."""

    documents: frozenset[PurePosixPath]
    tables: frozenset[PurePosixPath]
    others: frozenset[PurePosixPath]
    root: PurePosixPath  # an archive often wraps everything in one folder

    @classmethod
    def of(cls, source: str | os.PathLike[str]) -> "Layout":
        documents, tables, others = set(), set(), set()
        for file in members(source):
            (tables if file.suffix in TABLE_SUFFIXES else documents if _is_prose(file) else others).add(
                file.path
            )
        tops = {path.parts[0] if path.parent.name else "" for path in documents | tables}
        root = PurePosixPath(*tops) if len(tops) == 1 and not Path(source).is_dir() else PurePosixPath()
        return cls(frozenset(documents), frozenset(tables), frozenset(others), root)

    @property
    def filed(self) -> frozenset[PurePosixPath]:
        """The documents that are in a subfolder."""
        return frozenset(path for path in self.documents if path.parent != self.root)

    @property
    def holds_tables(self) -> bool:
        """Whether the tables are the data, and any text beside them is only a README or the like."""
        return bool(self.tables) and len(self.filed or self.documents) <= len(self.tables) + 2 * (
            not self.filed
        )


def _is_prose(file: Member) -> bool:
    return file.suffix not in _NOT_PROSE and not _BINARY.match(file.head)


def looks_like_html(text: str) -> bool:
    return bool(_HTML_START.match(text))


def filed_texts(
    source: str | os.PathLike[str], layout: Layout, wanted: frozenset[PurePosixPath]
) -> Iterator[FiledText]:
    """The `wanted` documents of a layout, with paths from its root. Says which files it leaves out."""
    unwanted = (layout.documents | layout.tables | layout.others) - wanted
    if left_out := [path for path in unwanted if "readme" not in path.name.lower()]:
        log.warning(
            "%s: left out %d file(s) that are not text or HTML, or are in no subfolder, such as %s.",
            *(source, len(left_out), min(left_out)),
        )
    for file in members(source):
        if file.path in wanted:
            is_html = file.suffix in _HTML_SUFFIXES or looks_like_html(file.head[:200].decode("latin-1"))
            text = (decode_html if is_html else decode_text)(file.read())
            yield FiledText(file.path.relative_to(layout.root), tidy(re.sub(r"\r\n?", "\n", text)), is_html)
