"""DMOZ's content.rdf.u8 and structure.rdf.u8.

The stream is cut into records, so that a bad record costs that record at most. Those in the usual layout are
read by a pattern, which is much faster than a parser; any other is mended and given to lxml. The prolog
never reaches lxml, so no entity can be declared.
"""

import html
import logging
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from lxml import etree

from ...common.errors import InputError
from ...readers.archives import MAX_DOCUMENT, MAX_DOCUMENT_BYTES, Member
from ...readers.encoding import tidy
from ..entries import Entry, Listing, Reading, Topic
from ..topics import rooted

log = logging.getLogger(__name__)

_ROOT = re.compile(rb"<RDF\b[^<>]*>")
_END = b"</RDF>"
_RECORD_STARTS = (b"<ExternalPage ", b"<Topic ")
_RECORD = re.compile(
    r"""<(?:
        ExternalPage\ about="([^"<]+)">\s*
            <d:Title>([^<]*)</d:Title>\s* <d:Description>([^<]*)</d:Description>\s*
            (?:<priority>(\d+)</priority>\s*)? (?:<topic>([^<]*)</topic>\s*)? </ExternalPage>
        | Topic\ r:id="([^"<]+)">\s* <catid>\d+</catid>\s* (?:<link1?\ [^<>]*>(?:</link1?>)?\s*)*+ </Topic>
        | ((?:ExternalPage|Topic)\s (?:[^<]++|<(?!(?:ExternalPage|Topic|Alias)\s))*+)
    )""",
    re.VERBOSE,
)
_EDGES = ("{*}narrow", "{*}narrow1", "{*}narrow2", "{*}letterbar")
_CONTROLS_TO_SPACES = bytes(byte if byte >= 32 or byte in b"\t\n\r" else 32 for byte in range(256))
_XML_REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,8}|#x[0-9a-fA-F]{1,8});")
_BARE_AMPERSAND = re.compile(f"(?!{_XML_REFERENCE.pattern})&")
_BARE_BRACKET = re.compile(r"<(?![/!A-Za-z])")
_HTML_TAG = re.compile(r"</?(?:(p|br|li|ul|ol|div|img|hr)|a|b|i|u|em|strong|small|font|span)\b[^<>]*>", re.I)
_HTML_REFERENCE = re.compile(r"&#?\w{1,32};")


def recognises(file: Member) -> bool:
    start = file.head[:100].lstrip(b"\xef\xbb\xbf \t\r\n")
    return start.startswith(b"<") and bool(_ROOT.search(file.head, 0, 1 << 16))


def read(files: Iterable[Member], _: Reading) -> Iterator[Entry]:
    for file in files:
        yield from _entries(file)


def _entries(file: Member) -> Iterator[Entry]:
    """Read one dump. Before mid-2003 a listing names no topic, and belongs to the topic before it."""
    current, lost = "", 0
    for part in _parts(file):
        for url, title, description, priority, topic, declared, other in _RECORD.findall(part):
            if declared or other.startswith("Topic"):
                paths = [_path(_unescaped(declared))] if declared else _topic_and_subtopics(other)
                current, lost = paths[0] if paths else "", lost + (not paths)
                yield from map(Topic, paths)
                continue
            if other:
                url, title, description, priority, topic = _page_fields(other)
            elif "&" in url or "&" in title or "&" in description or "&" in topic:
                url, title, description, topic = map(_unescaped, (url, title, description, topic))
            if url and (topic or current):
                rank = int(priority[:9]) if priority.isdecimal() else 0
                yield Listing(
                    _path(topic) if topic else current, url, _plain(title), _plain(description), rank
                )
            else:
                lost += 1
    if lost:
        log.warning("%s: left out %d record(s) that could not be read or have no topic.", file.where, lost)


def _parts(file: Member) -> Iterator[str]:
    """The file up to the closing root tag, in runs of whole records."""
    pending = file.head
    for chunk in file.rest:
        cut = max(0, *map(pending.rfind, _RECORD_STARTS))
        yield _decoded(pending[:cut])
        pending = pending[cut:] + chunk
        if len(pending) > MAX_DOCUMENT_BYTES:
            raise InputError(f"{file.where} has a record of over {MAX_DOCUMENT}; it is not a DMOZ dump.")
    last, found, after = pending.rpartition(_END)
    if not found or any(start in after for start in _RECORD_STARTS):
        raise InputError(f"{file.where} is truncated: it does not end with </RDF>; get a whole copy.")
    yield _decoded(last)


def _decoded(part: bytes) -> str:
    return part.translate(_CONTROLS_TO_SPACES).decode(errors="replace")


def _parsed(record: str) -> etree._Element | None:
    mended = _BARE_BRACKET.sub("&lt;", _BARE_AMPERSAND.sub("&amp;", record))
    parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True, huge_tree=True)
    root = etree.fromstring(f'<RDF xmlns:r="r" xmlns:d="d"><{mended}</RDF>'.encode(), parser)
    return None if root is None else root.find("*")


def _topic_and_subtopics(record: str) -> list[str]:
    topic = _parsed(record)
    if topic is None or (name := _attribute(topic, "id")) is None:
        return []
    edges = (_attribute(edge, "resource") for edge in topic.iterchildren(*_EDGES))
    return [_path(each) for each in (name, *filter(None, edges))]


def _page_fields(record: str) -> list[str]:
    """URL, title, description, priority and topic; empty where they cannot be read."""
    if (page := _parsed(record)) is None:
        return [""] * 5
    fields = {_local(each.tag): "".join(map(str, each.itertext())) for each in page.iterchildren("*")}
    names = ("Title", "Description", "priority", "topic")
    return [_attribute(page, "about") or "", *(fields.get(name, "").strip() for name in names)]


def _local(name: str) -> str:
    """A name without its namespace, which varies from dump to dump."""
    return name.rpartition("}")[2].rpartition(":")[2]


def _attribute(element: etree._Element, name: str) -> str | None:
    return next((str(value) for key, value in element.items() if _local(str(key)) == name), None)


@lru_cache(maxsize=256)
def _path(name: str) -> str:
    return rooted(tidy(name).split("/"))


def _unescaped(text: str, references: re.Pattern[str] = _XML_REFERENCE) -> str:
    return references.sub(lambda reference: html.unescape(reference[0]), text) if "&" in text else text


def _plain(text: str) -> str:
    """Editors' text without the HTML that some of it holds."""
    if "<" in text:
        text = " ".join(_HTML_TAG.sub(lambda tag: " " if tag[1] else "", text).split())
    return tidy(_unescaped(text, _HTML_REFERENCE))
