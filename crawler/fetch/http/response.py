"""A response, and what its headers and body mean."""

import re
import time
import zlib
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple
from urllib.parse import quote

from ...common.urls import web_url

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_LOOKS_LIKE_HTML = re.compile(
    rb"<(?:!doctype html|html|head|body|title|frameset|h1|p|a|div)\b", re.IGNORECASE
)
_GZIP = b"\x1f\x8b"


class Response(NamedTuple):
    url: str
    status: int
    headers: Mapping[str, str]  # by lower-case name; repeated headers are joined by line breaks
    body: bytes
    cut: bool
    source: str | None = None  # the web archive that it comes from
    fetched_at: int | None = None  # when that archive got it

    @property
    def content_type(self) -> str:
        return self.headers.get("content-type", "").rpartition("\n")[2]

    @property
    def is_html(self) -> bool:
        if declared := self.content_type:
            return may_be_html(declared) and bool(self.body)
        return bool(_LOOKS_LIKE_HTML.search(self.body, 0, 1024))

    @property
    def location(self) -> str | None:
        """Where a redirect leads, if to a valid URL."""
        if self.status not in (301, 302, 303, 307, 308) or "location" not in self.headers:
            return None
        raw = self.headers["location"].partition("\n")[0].encode(errors="surrogateescape")
        return web_url(quote(raw, safe=bytes(range(32, 127))), self.url)

    @property
    def retry_after(self) -> float | None:
        """The seconds for which the server asks to be left alone."""
        value = self.headers.get("retry-after", "").partition("\n")[0].strip()
        if self.status < 400 or not value:
            return None
        if re.fullmatch(r"[0-9]+(\.[0-9]*)?", value):
            return float(value)
        # A date is on the server's clock, which may not be ours.
        until, now = _time_of(value), _time_of(self.headers.get("date", "")) or time.time()
        return None if until is None else max(0, until - now)

    def validator(self, name: str) -> str | None:
        value = self.headers.get(name, "")
        return value if 0 < len(value) <= 200 and value.isascii() and value.isprintable() else None


def _time_of(date: str) -> float | None:
    try:
        parts = parsedate_tz(date)
        return parts and mktime_tz(parts)
    except (ValueError, OverflowError):
        return None


def may_be_html(content_type: str) -> bool:
    return not content_type or content_type.lstrip().lower().startswith(_HTML_TYPES)


def inflate(raw: bytes, encoding: str, limit: int) -> tuple[bytes, bool]:
    """Undo a Content-Encoding, up to `limit` bytes. Return the body, and whether that is all of it."""
    if encoding == "deflate":  # which servers send with and without zlib's header
        window = zlib.MAX_WBITS if raw[:1] == b"x" else -zlib.MAX_WBITS
    elif raw.startswith(_GZIP):
        window = zlib.MAX_WBITS | 16
    elif encoding in ("br", "zstd", "compress"):  # never asked for
        return b"", True
    else:
        return raw[:limit], len(raw) <= limit
    body, stream = bytearray(), zlib.decompressobj(window)
    for start in range(0, len(raw), 4096):  # in pieces, so that damage costs only what follows it
        piece = raw[start : start + 4096]
        while piece:
            if stream.eof:
                if not piece.startswith(_GZIP[: len(piece)]):
                    return bytes(body), True
                stream = zlib.decompressobj(window)
            try:
                body += stream.decompress(piece, limit + 1 - len(body))
            except zlib.error:
                return bytes(body), False
            if len(body) > limit:
                return bytes(body[:limit]), False
            piece = stream.unused_data
    return bytes(body), stream.eof
