"""A site's pages, as fetched, in one zstd frame: they share a template, so they shrink best together.

Inside the frame, each page is three little-endian 32-bit lengths, then its URL and its Content-Type
header, both in UTF-8, then its body.
"""

import struct
import threading
from collections.abc import Iterable
from io import BytesIO
from typing import NamedTuple

import zstandard

from ..common.errors import StorageError

_LENGTHS = struct.Struct("<III")


class StoredPage(NamedTuple):
    url: str
    content_type: str
    body: bytes


class _Codecs(threading.local):
    """A codec is costly to make, and cannot be shared between threads."""

    def __init__(self) -> None:
        self.compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
        self.decompressor = zstandard.ZstdDecompressor()


_codecs = _Codecs()


def pack_bundle(pages: Iterable[StoredPage]) -> bytes:
    parts: list[bytes] = []
    for url, content_type, body in pages:
        fields = url.encode(), content_type.encode(errors="replace"), body
        parts += _LENGTHS.pack(*map(len, fields)), *fields
    stream, bundle = _codecs.compressor.compressobj(sum(map(len, parts))), BytesIO()
    bundle.writelines(map(stream.compress, parts))  # part by part, so that no large page is copied
    bundle.write(stream.flush())
    return bundle.getvalue()


def read_bundle(data: bytes) -> list[StoredPage]:
    try:
        raw = _codecs.decompressor.decompress(data)
    except (zstandard.ZstdError, MemoryError) as error:
        raise StorageError("A site's stored pages are damaged; fetch them with `crawl --refresh`.") from error
    pages, start = [], 0
    while start < len(raw):
        url, content_type, body = _LENGTHS.unpack_from(raw, start)
        a = start + _LENGTHS.size
        b, c, start = a + url, a + url + content_type, a + url + content_type + body
        pages.append(StoredPage(raw[a:b].decode(), raw[b:c].decode(), raw[c:start]))
    return pages
