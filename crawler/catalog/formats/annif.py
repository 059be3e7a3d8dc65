"""Annif's files: a vocabulary, and documents that are labelled with the URIs of their subjects.

    <http://example.org/p1>  TAB  label  [TAB  notation]
    text of a document       TAB  <http://example.org/p1> <http://example.org/p2>

As CSV they have a header: uri and label_en, label_fi and so on; or text and subject_uris.
"""

import logging
import re
from codecs import BOM_UTF16_LE
from collections.abc import Iterable, Iterator

from ...common.errors import InputError
from ...readers.archives import Member
from ...readers.encoding import tidy
from ...readers.tables import read_table
from ..entries import Entry, Language, Listing, Reading
from ..hierarchy import Descriptor, choose_language, thesaurus_entries
from .mesh import MESH_URI

log = logging.getLogger(__name__)

_SUBJECT = re.compile(r"(?:<([^\s<>]+)>|(https?://\S+))\t([^\t]+)(?:\t.*)?")
_SUBJECTS = re.compile(r"(?: *(?:<[^\s<>]+>|https?://[^\s<>]++))*+ *")
_BRACKETED_URI = re.compile(r"<\w+:[^\s<>]+>")
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


def _plain(line: str) -> str:
    """A line without the empty cells, spaces and quotes that a spreadsheet adds."""
    first, *rest = (
        quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(cell)) else cell
        for cell in map(str.strip, line.split("\t"))
    )
    return first + "\t" + "\t".join(filter(None, rest)) if rest else first


def _first_lines(file: Member) -> list[str]:
    """Whole lines only. A table's header is among them, and fits neither of the TSV forms."""
    text = file.head.decode("utf-16" if file.head.startswith(BOM_UTF16_LE) else "utf-8-sig", "replace")
    lines = re.split(r"\r\n?|\n", text, maxsplit=20)
    return [_plain(line) for line in lines[:-1] or lines if line.strip()] or [""]


def _header(lines: list[str]) -> set[str]:
    return {name.strip('" ') for name in re.split("[,;\t]", lines[0][:1000].lower())}


def _is_csv_vocabulary(header: set[str]) -> bool:
    others = header - {"uri", "notation", ""}
    return "uri" in header and bool(others) and all(name.startswith("label_") for name in others)


def recognises_vocabulary(file: Member) -> bool:
    lines = _first_lines(file)
    is_tsv = _BRACKETED_URI.match(lines[0]) and _SUBJECT.fullmatch(lines[0])
    return bool(is_tsv) or _is_csv_vocabulary(_header(lines))


def recognises_documents(file: Member) -> bool:
    """The brackets, which Annif does not insist on, are what tells TSV from a table of names and URLs."""
    lines = _first_lines(file)
    labels = [line.partition("\t")[2] for line in lines]
    is_tsv = any(map(_BRACKETED_URI.search, labels)) and _SUBJECTS.fullmatch(labels[0])
    return bool(is_tsv) or "subject_uris" in _header(lines)


def _lines(file: Member, reading: Reading) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(file.lines(reading.settings.encoding), 1):
        if line.strip():
            yield f"{file.where}, line {number}", _plain(line)


def _labels(file: Member, reading: Reading) -> Iterator[tuple[str, dict[str, str]]]:
    """Each subject's URI, and its label by language. TSV names no language."""
    if _is_csv_vocabulary(_header(_first_lines(file))):
        for row in read_table(file, ["uri"], reading.settings):
            if not (uri := row.cells.get("uri", "").strip("<>")):
                raise row.error("the row has no uri; fill it in.")
            labelled = (name for name, cell in row.cells.items() if cell and name.startswith("label_"))
            yield uri, {name.removeprefix("label_"): row.cells[name] for name in labelled}
        return
    for where, line in _lines(file, reading):
        if not (found := _SUBJECT.fullmatch(line)) or not (name := tidy(found[3])):
            raise InputError(f"{where}: this is not a <URI>, a tab and a label; correct it.")
        yield found[1] or found[2], {"": name}


def read_vocabulary(files: Iterable[Member], reading: Reading) -> Iterator[Entry]:
    """A subject with no label at all is deprecated."""
    subjects = {uri: labels for file in files for uri, labels in _labels(file, reading) if labels}
    if subjects:
        language = choose_language(subjects.values(), reading)
        yield Language(language)
        yield from thesaurus_entries(
            {uri: Descriptor(labels.get(language) or labels[min(labels)]) for uri, labels in subjects.items()}
        )


def _documents(file: Member, reading: Reading) -> Iterator[tuple[str, str]]:
    """Each document's text, and its subjects' URIs."""
    if "subject_uris" in _header(_first_lines(file)):
        for row in read_table(file, ["text", "subject_uris"], reading.settings):
            if "text" not in row.cells:
                raise row.error(f"the row has no text; name one of the columns ({', '.join(row.cells)}) so.")
            yield row.cells["text"], row.cells.get("subject_uris", "")
        return
    for where, line in _lines(file, reading):
        text, tab, labels = line.rpartition("\t")
        if not (tab and _SUBJECTS.fullmatch(labels)):
            raise InputError(
                f"{where}: this is not a text, a tab and <URI>s; correct it, or get a whole copy."
            )
        yield text, labels


def read_documents(files: Iterable[Member], reading: Reading) -> Iterator[Entry]:
    """A document is listed under each of its subjects, which a thesaurus must have brought in."""
    topics = reading.identified_topics()
    unknown: set[str] = set()
    listed = unused = 0
    for text, labels in (each for file in files for each in _documents(file, reading)):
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
