"""DMOZ's content.rdf.u8 and structure.rdf.u8.

The stream is cut between records and parsed a megabyte at a time. A part that is not well-formed is parsed
again record by record, so that a bad record costs that record at most. The prolog never reaches the parser,
so no entity can be declared.
"""

import html
import logging
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache, partial

from lxml import etree

from ..archives import MAX_DOCUMENT, MAX_DOCUMENT_BYTES, Member
from ..branches import rooted
from ..errors import InputError
from ..text import tidy
from .listing import Entry, Listing, Topic

log = logging.getLogger(__name__)

_ROOT = re.compile(rb"<((?:\w+:)?RDF)\b[^<>]*>")
_RECORD_STARTS = (b"<ExternalPage ", b"<Topic ", b"<Alias ")
_BEFORE_RECORD = re.compile(b"(?=%s)" % b"|".join(_RECORD_STARTS))
_EDGES = ("{*}narrow", "{*}narrow1", "{*}narrow2", "{*}letterbar")
_ILLEGAL = re.compile(r"[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]")
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)")
_BARE_BRACKET = re.compile(r"<(?![/!A-Za-z])")
_HTML_TAG = re.compile(r"</?(?:(p|br|li|ul|ol|div|img|hr)|a|b|i|u|em|strong|small|font|span)\b[^<>]*>", re.I)
_HTML_REFERENCE = re.compile(r"&#?\w{1,32};")


def is_dmoz(file: Member) -> bool:
    start = file.head[:100].lstrip(b"\xef\xbb\xbf \t\r\n")
    return start.startswith(b"<") and bool(_ROOT.search(file.head, 0, 1 << 16))


def dmoz_entries(file: Member) -> Iterator[Entry]:
    topic, lost = None, 0
    for record in _records(file):
        kind = "" if record is None else _local(record.tag)
        if record is None:
            topic, lost = None, lost + 1  # it may have been the Topic of the pages that follow
        elif kind == "Topic":
            name = _attribute(record, "id")
            topic = None if name is None else _path(name)
            yield from [Topic(topic)] if topic else []
            for edge in record.iterchildren(*_EDGES):
                if narrower := _attribute(edge, "resource"):
                    yield Topic(_path(narrower))
        elif kind == "ExternalPage":
            if listing := _listing(record, topic):
                yield listing
            else:
                lost += 1
    if lost:
        log.warning("%s: left out %d record(s) that could not be read or have no topic.", file.where, lost)


def _listing(page: etree._Element, topic_before: str | None) -> Listing | None:
    """Before mid-2003 a page names no topic, and belongs to the one before it."""
    fields = {}
    for each in page:
        fields[_local(each.tag)] = "".join(map(str, each.itertext())) if len(each) else each.text
    topic = _path(name) if (name := fields.get("topic")) else topic_before
    if topic is None:
        return None
    priority = (fields.get("priority") or "").strip()
    return Listing(
        topic,
        page.get("about") or _attribute(page, "about") or "",
        _plain(fields.get("Title") or ""),
        _plain(fields.get("Description") or ""),
        int(priority[:9]) if priority.isdecimal() else 0,
    )


@lru_cache(maxsize=256)
def _local(name: str) -> str:
    """A name without its namespace, which varies from dump to dump."""
    return name.rpartition("}")[2].rpartition(":")[2]


def _attribute(element: etree._Element, name: str) -> str | None:
    return next((str(value) for key, value in element.items() if _local(key) == name), None)


@lru_cache(maxsize=256)
def _path(name: str) -> str:
    return rooted(tidy(name).split("/"))


def _plain(text: str) -> str:
    """Editors' text without the HTML that some of it holds."""
    if "<" in text:
        text = " ".join(_HTML_TAG.sub(lambda tag: " " if tag[1] else "", text).split())
    if "&" in text:
        text = _HTML_REFERENCE.sub(lambda reference: html.unescape(reference[0]), text)
    return tidy(text)


def _records(file: Member) -> Iterator[etree._Element | None]:
    """Each child of the root, or None for one that is beyond repair.

    lxml releases the interpreter's lock, so the next part is inflated and parsed while this one is used.
    """
    root = _ROOT.search(file.head)
    assert root
    opening, closing = root[0], b"</%s>" % root[1]
    parsed = (_parse(part, opening, closing) for part in _parts(file, root.end(), closing))
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, parsed, None)
        while (records := coming.result()) is not None:
            coming = thread.submit(next, parsed, None)
            yield from records


def _parse(part: bytes, opening: bytes, closing: bytes) -> Iterable[etree._Element | None]:
    parser = partial(
        etree.XMLParser,
        resolve_entities=False,
        remove_blank_text=True,
        remove_comments=True,
        remove_pis=True,
        huge_tree=True,
    )
    with suppress(etree.XMLSyntaxError):
        return etree.fromstring(opening + part + closing, parser())
    lenient = parser(recover=True)
    records: list[etree._Element | None] = []
    for record in _BEFORE_RECORD.split(part):
        mended = etree.fromstring(opening + _mend(record) + closing, lenient)
        if mended is not None and len(mended):
            records.extend(mended)
        elif record.startswith(_RECORD_STARTS):
            records.append(None)
    return records


def _parts(file: Member, start: int, closing: bytes) -> Iterator[bytes]:
    """What is inside the root element, in runs of whole records."""
    pending = file.head[start:]
    for chunk in file.rest:
        cut = max(0, *(pending.rfind(each) for each in _RECORD_STARTS))
        yield pending[:cut]
        pending = pending[cut:] + chunk
        if len(pending) > MAX_DOCUMENT_BYTES:
            raise InputError(f"{file.where} has a record of over {MAX_DOCUMENT}; it is not a DMOZ dump.")
    last, found, after = pending.rpartition(closing)
    if not found or _BEFORE_RECORD.search(after):
        raise InputError(
            f"{file.where} is truncated: it does not end with {closing.decode()}; get a whole copy."
        )
    yield last


def _mend(record: bytes) -> bytes:
    text = _ILLEGAL.sub(" ", record.decode(errors="replace"))
    return _BARE_BRACKET.sub("&lt;", _BARE_AMPERSAND.sub("&amp;", text)).encode()
