"""Bytes to text, as a browser reads them: by byte-order mark, declaration, or the bytes themselves."""

import unicodedata

from w3lib.encoding import html_encoding, html_to_unicode, to_unicode

BYTE_ORDER_MARK = "\ufeff"


def decode_html(body: bytes, content_type: str | None = None) -> str:
    cut_in_meta = body[-5:].lower() == b"<meta"  # on which frostwork 0.2.2, under w3lib, panics
    return html_to_unicode(content_type, body + b" " * cut_in_meta)[1]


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
