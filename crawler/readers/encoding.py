"""Bytes to text, as a browser reads them: by byte-order mark, declaration, or the bytes themselves."""

import unicodedata

from w3lib.encoding import html_encoding, html_to_unicode, to_unicode

BYTE_ORDER_MARK = "\ufeff"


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
    """The encoding of plain text, in which a quoted <meta charset> declares nothing."""
    return html_encoding(None, data.replace(b"<", b" "))


def decode_text(data: bytes) -> str:
    return to_unicode(data, text_encoding(data)).removeprefix(BYTE_ORDER_MARK)


def tidy(text: str) -> str:
    """One spelling for text that looks the same: trimmed, accents composed, no NULs or no-break spaces."""
    if not text.isascii():
        whole = text.encode(errors="replace").decode()  # JSON and file names can hold lone surrogates
        text = unicodedata.normalize("NFC", whole).replace("\xa0", " ")
    return text.replace("\0", "").strip()
