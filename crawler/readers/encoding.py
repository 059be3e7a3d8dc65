"""Bytes to text, as a browser reads them: by byte-order mark, declaration, or the bytes themselves."""

import codecs
import logging
import re
import unicodedata
from collections.abc import Iterator
from itertools import chain

from w3lib.encoding import html_encoding, html_to_unicode, to_unicode

log = logging.getLogger(__name__)

BYTE_ORDER_MARK = "\ufeff"
_REPLACEMENT = "\ufffd"
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_HIGH_BYTES = bytes(range(128, 256))


def decode_html(body: bytes, content_type: str | None = None) -> str:
    return html_to_unicode(content_type, _whole_tag(body))[1]


def html_as_utf8(body: bytes, content_type: str | None = None) -> bytes:
    """For a parser of UTF-8, which most pages are already."""
    is_utf8 = html_encoding(content_type, _whole_tag(body)) == "utf-8"
    return body if is_utf8 else decode_html(body, content_type).encode()


def _whole_tag(body: bytes) -> bytes:
    """frostwork 0.2.2, under w3lib, panics on a page that ends in "<meta"."""
    return body + b" " * (body[-5:].lower() == b"<meta")


def text_encoding(data: bytes) -> str:
    """The encoding of plain text, in which a quoted <meta charset> declares nothing.

    UTF-8 with some bad bytes is still UTF-8: in any other encoding, its good lines would be garbled.
    """
    encoding = html_encoding(None, data.replace(b"<", b" "))
    if encoding.startswith("utf"):
        return encoding
    lines = [line for line in data.decode(errors="replace").split("\n") if not line.isascii()]
    good_lines = sum(_REPLACEMENT not in line for line in lines)
    characters = _NOT_ASCII.findall("".join(lines))
    # Other encodings make valid UTF-8 by chance, but in few lines and in far from half of the characters.
    mixed = 10 * good_lines > len(lines) or 2 * characters.count(_REPLACEMENT) <= len(characters)
    return "utf-8" if mixed else encoding


def as_utf8(chunks: Iterator[bytes], encoding: str | None, where: str) -> Iterator[bytes]:
    """Recode a stream of text. Unless it is given, the encoding is told from the first chunk beyond ASCII.

    Bytes that the encoding does not allow are passed on as they are.
    """
    if encoding is None:
        for chunk in chunks:
            if not chunk.isascii():
                break
            yield chunk
        else:
            return
        more = b"" if chunk.endswith(b"\n") else next(chunks, b"")
        encoding = text_encoding((chunk + more).rstrip(_HIGH_BYTES) if more else chunk)
        chunks = chain([chunk, more], chunks)
        if not encoding.startswith("utf"):
            log.info("%s is not UTF-8; reading it as %s (see --encoding).", where, encoding)
    if encoding != "utf-8":
        texts = codecs.iterdecode(chunks, encoding, "surrogateescape")
        chunks = (text.encode(errors="surrogateescape") for text in texts)
    yield from chunks


def decode_text(data: bytes) -> str:
    return to_unicode(data, text_encoding(data)).removeprefix(BYTE_ORDER_MARK)


def tidy(text: str) -> str:
    """One spelling for text that looks the same: trimmed, accents composed, no NULs or no-break spaces."""
    if not text.isascii():
        whole = text.encode(errors="replace").decode()  # JSON and file names can hold lone surrogates
        text = unicodedata.normalize("NFC", whole).replace("\xa0", " ")
    return text.replace("\0", "").strip()
