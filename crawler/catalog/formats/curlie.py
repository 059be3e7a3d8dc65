"""Curlie's archive: for each part, categories in rdf-<Part>-s.tsv and sites in rdf-<Part>-c.tsv."""

import logging
import re
from collections.abc import Iterable, Iterator

from ...common.errors import InputError
from ...readers.archives import Member, members
from ...readers.encoding import tidy
from ..entries import Entry, Listing, Reading, Topic
from ..topics import rooted

log = logging.getLogger(__name__)

_NAME = re.compile(r"rdf-(.+)-([cs])\.tsv")
_SITE_COLUMNS = ("url", "title", "description", "category id")
_CATEGORY_COLUMNS = ("category id", "path")  # and others, which vary and are not used
MAX_BAD_SHARE = 0.001  # with more, the format has changed


def recognises(file: Member) -> bool:
    return bool(_NAME.fullmatch(file.path.name))


def read(_: Iterable[Member], reading: Reading) -> Iterator[Entry]:
    """Read the source twice, since a part's sites may come before its categories."""
    source = reading.path
    lone_sites = re.fullmatch(r"(rdf-.+)-c(\.tsv.*)", source.name)
    partner = source.with_name(f"{lone_sites[1]}-s{lone_sites[2]}") if lone_sites else source
    paths: dict[str, str] = {}
    parts = set()
    for part, file in _files(members(partner), "s"):
        parts.add(part)
        for row in _rows(file, _CATEGORY_COLUMNS):
            paths[row[0]] = rooted(tidy(row[1]).split("/"))
            yield Topic(paths[row[0]])
    for part, file in _files(members(source), "c"):
        if part not in parts:
            raise InputError(f"{file.where} has no rdf-{part}-s.tsv beside it; import the whole archive.")
        lost = 0
        for url, title, description, category in _rows(file, _SITE_COLUMNS):
            if path := paths.get(category):
                yield Listing(path, url, tidy(title), tidy(description))
            else:
                lost += 1
        if lost:
            log.warning("%s: left out %d site(s) whose category is not in the archive.", file.where, lost)


def _files(files: Iterable[Member], kind: str) -> Iterator[tuple[str, Member]]:
    for file in files:
        if (name := _NAME.fullmatch(file.path.name)) and name[2] == kind:
            yield name[1], file


def _rows(file: Member, columns: tuple[str, ...]) -> Iterator[list[str]]:
    """The rows of a file, split at tabs alone, since Curlie quotes nothing."""
    category = columns.index("category id")
    bad, first_bad, number, fits = 0, "", 0, True
    for number, line in enumerate(file.lines("utf-8", newline="\n", errors="replace"), 1):
        row = line.rstrip("\r\n").split("\t")
        wide_enough = len(row) >= len(columns) if columns is _CATEGORY_COLUMNS else len(row) == len(columns)
        if fits := wide_enough and row[category].isdecimal():
            yield row
        elif not (fits := row == [""]):
            bad += 1
            first_bad = first_bad or f"line {number} has {len(row)}"
    if bad > MAX_BAD_SHARE * number or not fits:
        raise InputError(
            f"{file.where} should have {len(columns)} columns ({', '.join(columns)}), but {first_bad}, or no "
            "numeric id; download it again, or upgrade odpkit if Curlie has changed its format."
        )
    if bad:
        log.warning(
            "%s: left out %d line(s) without %d columns (%s).", file.where, bad, len(columns), first_bad
        )
