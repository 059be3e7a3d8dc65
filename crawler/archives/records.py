"""The records of WARC, WET and ARC files, loose or in a WACZ or a folder, as the responses that they hold."""

import html
import io
import os
import re
from collections import deque
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..common.errors import InputError, MissingExtraError
from ..common.urls import web_url
from ..fetch.http.decompression import decompress
from ..fetch.http.response import Response
from ..readers.archives import members
from ..readers.compression import as_stream, inflated, reporting_damage
from ..store.bundles import StoredPage

try:
    from fastwarc.warc import ArchiveIterator, HeaderMap
    from warcio import ArchiveIterator as StreamIterator
    from warcio.bufferedreaders import ChunkedDataReader
    from warcio.exceptions import ArchiveLoadFailed
except ImportError as error:
    raise MissingExtraError(
        "Web archives need more packages; run `pip install 'odpkit[formats]'`."
    ) from error

PAGE_LIST = "text/uri-list"  # the type of the metadata record in which odpkit lists a site's pages
FROM_TEXT = (
    "x-odpkit-from-text"  # marks a page that was made from the text of a WET file, and so has no links
)

_HEAD_BYTES = 64 * 1024
_FIRST_BYTES = re.compile(rb"\s*(WARC/\d+\.\d+\r?\n|filedesc://)")
_NO_PAGE = "request", "warcinfo"
_HEADERS = "content-type", "location", "refresh", "x-robots-tag", "etag", "last-modified"


class Record(NamedTuple):
    """A record's fields. `read` gives up to so many bytes of its content, until the next is asked for."""

    kind: str  # its WARC-Type
    url: str
    field: Callable[[str], str | None]  # by its WARC name
    read: Callable[[int], bytes]
    source: str  # the file's name

    @property
    def time(self) -> int | None:
        digits = re.sub(r"\D", "", self.field("WARC-Date") or "")[:14]
        try:
            return int(datetime.fromisoformat(f"{digits[:8]}T{digits[8:]}").replace(tzinfo=UTC).timestamp())
        except ValueError:
            return None

    def response(self, limit: int) -> Response | None:
        """What a client got, with up to `limit` bytes of body; None if it was no web request."""
        if not (url := web_url(self.url)):
            return None
        data, declared = self.read(limit + _HEAD_BYTES), self.field("Content-Type") or ""
        cut = len(data) == limit + _HEAD_BYTES or bool(self.field("WARC-Truncated"))
        if self.kind == "conversion":
            status, headers = 200, {"content-type": "text/html; charset=utf-8", FROM_TEXT: ""}
            data = _as_html(data.decode(errors="replace"))
        elif self.kind == "resource":
            status, headers = 200, {"content-type": declared}
        elif data.startswith(b"HTTP/"):
            status, headers, data = _split(data, limit)
        else:
            return None
        return Response(url, status, headers, data[:limit], cut or len(data) > limit, self.source, self.time)


def _split(message: bytes, limit: int) -> tuple[int, dict[str, str], bytes]:
    """An HTTP message's status, the headers that a crawl uses, and its decoded body."""
    head = HeaderMap()
    body = message[head.parse(io.BytesIO(message[:_HEAD_BYTES])) :]
    if "chunked" in (head.get("transfer-encoding") or "").lower():
        body = ChunkedDataReader(io.BytesIO(body)).read()
    if not body[:100].lstrip().startswith(b"<"):  # some archives decode a body, and keep its header
        body, _ = decompress(body, head.get("content-encoding") or "", limit + 1)
    values = {name: b"\n".join(head.get_bytes_multiple(name.encode())) for name in _HEADERS}
    headers = {name: value.decode(errors="surrogateescape") for name, value in values.items() if value}
    return head.status_code or 0, headers, body


def _as_html(text: str) -> bytes:
    """Common Crawl's text begins with the page's title."""
    title, *lines = html.escape(text).splitlines() or [""]
    return "\n<p>".join([f"<!doctype html><title>{title}</title>", *(lines or [title])]).encode()


def read_records(path: str | os.PathLike[str]) -> Iterator[Record]:
    """The records that may hold a page. A file that is damaged or cut short raises InputError."""
    found = False
    for member in members(path):
        if first := _FIRST_BYTES.match(member.head):
            found, name = True, (member.on_disk or Path(path)).name
            with reporting_damage(member.where):
                if first[1].startswith(b"WARC") and member.on_disk and _is_plain_or_gzip(member.on_disk):
                    yield from _with_fastwarc(member.on_disk)
                else:
                    yield from _with_warcio(member.chunks(), name)
        elif member.suffix in (".warc", ".wet", ".arc"):
            raise InputError(f"{member.where} does not begin as a web archive does; get a whole copy.")
    if not found:
        raise InputError(
            f"{path} is no web archive; give a WARC, WET, ARC or WACZ file, or a folder of them."
        )


def archived_pages(path: str | os.PathLike[str], page_bytes: int = 4 * 2**20) -> Iterator[StoredPage]:
    """Each HTML page of a web archive, in the file's order. The text of a WET file comes as HTML too."""
    for record in read_records(path):
        page = record.response(page_bytes) if record.kind not in ("revisit", "metadata") else None
        if page and page.status == 200 and page.is_html:
            yield StoredPage(page.url, page.content_type, page.body)


def _with_fastwarc(path: Path) -> Iterator[Record]:
    """FastWARC is much faster than warcio, but reads only WARCs, and only from a file that can seek."""
    name, position = path.name, 0
    with path.open("rb") as file:
        for record in ArchiveIterator(file, parse_http=False):
            field, reader, position = record.headers.get, record.reader, record.stream_pos
            if (kind := field("WARC-Type") or "") not in _NO_PAGE:
                yield Record(kind, (field("WARC-Target-URI") or "").strip("<>"), field, reader.read, name)
    with path.open("rb") as file:  # it does not notice that a file is cut, so warcio checks the last record
        file.seek(position)
        deque(_with_warcio(inflated(file, str(path)), name), maxlen=0)


def _with_warcio(chunks: Iterator[bytes], name: str) -> Iterator[Record]:
    try:
        for record in StreamIterator(as_stream(chunks), no_record_parse=True, arc2warc=True):
            field, content = record.rec_headers.get_header, record.raw_stream
            if not (field("Content-Length") or "").isdigit():
                raise EOFError("it ends inside a record's header")
            if record.rec_type not in _NO_PAGE:
                yield Record(record.rec_type, field("WARC-Target-URI") or "", field, content.read, name)
            deque(iter(partial(content.read, _HEAD_BYTES), b""), maxlen=0)
            if record.rec_type != "warcinfo" and content.tell() < record.length:
                raise EOFError("it ends inside a record")
    except ArchiveLoadFailed as error:
        raise EOFError("a record has no valid header") from error


def _is_plain_or_gzip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4).startswith((b"\x1f\x8b", b"WARC"))
