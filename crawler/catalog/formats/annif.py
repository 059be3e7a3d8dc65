"""Annif's TSV files: a vocabulary, and documents that are labelled with the URIs of their subjects.

<http://example.org/p1>  TAB  label  [TAB  notation]
text of a document       TAB  <http://example.org/p1> <http://example.org/p2>
"""

import logging
import re
from collections.abc import Iterable, Iterator

from ...common.errors import InputError
from ...readers.archives import Member
from ...readers.encoding import tidy
from ..entries import Entry, Listing, Reading
from ..hierarchy import Descriptor, thesaurus_entries
from .mesh import MESH_URI

log = logging.getLogger(__name__)

_SUBJECT = re.compile(r"(?:<([^\s<>]+)>|(https?://\S+))\t([^\t]+)(?:\t[^\t]*)?")
_SUBJECTS = re.compile(r"(?: *(?:<[^\s<>]+>|https?://[^\s<>]++))*+ *")
_BRACKETED_URI = re.compile(r"<\w+:[^\s<>]+>")


def _first_lines(file: Member) -> list[str]:
    """Whole lines only. A table's header is among them, and fits neither of Annif's forms."""
    lines = file.head.decode("utf-8-sig", "replace").split("\n", 20)
    return [line.rstrip("\r") for line in lines[:-1] or lines if line.strip()]


def recognises_vocabulary(file: Member) -> bool:
    return any(_BRACKETED_URI.match(line) and _SUBJECT.fullmatch(line) for line in _first_lines(file)[:1])


def recognises_documents(file: Member) -> bool:
    """The brackets, which Annif does not insist on, are what tells these from a table of names and URLs."""
    labels = [line.partition("\t")[2] for line in _first_lines(file)]
    return any(map(_BRACKETED_URI.search, labels)) and bool(_SUBJECTS.fullmatch(labels[0]))


def _lines(files: Iterable[Member], reading: Reading) -> Iterator[tuple[str, str]]:
    for file in files:
        for number, line in enumerate(file.lines(reading.settings.encoding), 1):
            if line.strip():
                yield f"{file.where}, line {number}", line.rstrip("\n")


def read_vocabulary(files: Iterable[Member], reading: Reading) -> Iterator[Entry]:
    descriptors = {}
    for where, line in _lines(files, reading):
        if not (found := _SUBJECT.fullmatch(line)) or not (name := tidy(found[3])):
            raise InputError(f"{where}: this is not a <URI>, a tab and a label; correct it.")
        descriptors[found[1] or found[2]] = Descriptor(name)
    yield from thesaurus_entries(descriptors)


def read_documents(files: Iterable[Member], reading: Reading) -> Iterator[Entry]:
    """A document is listed under each of its subjects, which a thesaurus must have brought in."""
    topics = reading.identified_topics()
    unknown: set[str] = set()
    listed = unused = 0
    for where, line in _lines(files, reading):
        text, tab, labels = line.rpartition("\t")
        if not (tab and _SUBJECTS.fullmatch(labels)):
            raise InputError(
                f"{where}: this is not a text, a tab and <URI>s; correct it, or get a whole copy."
            )
        found = {
            uri: topics.get(uri) or topics.get(uri.removeprefix(MESH_URI))
            for uri in re.findall(r"[^\s<>]+", labels)
        }
        unknown.update(uri for uri, path in found.items() if not path)
        paths = sorted(set(filter(None, found.values())))
        listed, unused = listed + len(paths), unused + (not paths)
        yield from (Listing(path, text=tidy(text)) for path in paths)
    if not listed:
        raise InputError(
            f"The subjects of {reading.path}, such as {min(unknown, default='')}, are not in the knowledge "
            "base; import their thesaurus first, or in the same command."
        )
    if unknown:
        log.warning(
            "%s: %d subject(s), such as %s, are in no thesaurus.", reading.path, len(unknown), min(unknown)
        )
    if unused:
        log.warning("%s: left out %d document(s) with no known subject.", reading.path, unused)
