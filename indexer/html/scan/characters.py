"""Writes a run of HTML text as a reader sees it: with references decoded, and single spaces."""

import numpy as np
from numpy.typing import NDArray

from .lookup import Table, byte_at, hashed, look_up

# What lies between the text so far and the next. A seam is where two elements touch, and may need a space.
NO_GAP, SEAM, STYLED_SEAM, SPACE, BREAK = range(5)
NEWLINE = 10

_AMPERSAND, _HASH, _SEMICOLON, _X = b"&#;x"
_BYTES = [bytes([byte]) for byte in range(256)]
_IS_PLAIN = np.array([byte > b" " and byte not in b"&\xc2" for byte in _BYTES])  # \xc2\xa0 is a space
_IS_ALPHANUMERIC = np.array([byte.isalnum() for byte in _BYTES])
_DIGITS = np.array([int(byte, 16) if byte in b"0123456789abcdefABCDEF" else 99 for byte in _BYTES])
_WINDOWS_1252 = np.array([ord(byte.decode("cp1252", "replace")) for byte in _BYTES])
# The slightest seam that is a space before each byte: "Pollen|Wax" is two words, and "un|seen" may be one.
_NEEDS_SPACE = np.array(
    [
        SEAM
        if byte.isupper() or byte.isdigit()
        else STYLED_SEAM
        if byte.isalpha() or b"\xc3" <= byte < b"\xe2"
        else SPACE
        for byte in _BYTES
    ]
)


def write_text(
    html: bytes, at: int, end: int, text: NDArray[np.uint8], size: int, gap: int, entities: Table
) -> tuple[int, int]:
    """Append html[at:end] to text[:size], after the gap. Returns the new size, and the gap that follows."""
    while at < end:
        code, at = byte_at(html, at), at + 1
        is_reference = code == _AMPERSAND
        if is_reference:
            code, at = _character_reference(html, at, entities)
        elif code == 0xC2 and byte_at(html, at) == 0xA0:
            code, at = 32, at + 1
        if code <= 32 or (code == 0xA0 and is_reference):
            gap = max(gap, SPACE)
            continue
        if gap >= SPACE or (
            gap >= _NEEDS_SPACE[code & 0xFF] and (_IS_ALPHANUMERIC[text[size - 1]] or text[size - 1] > 127)
        ):
            text[size], size = NEWLINE if gap == BREAK else 32, size + 1
        gap = NO_GAP

        more = (code > 0x7F) + (code > 0x7FF) + (code > 0xFFFF) if is_reference else 0  # bytes, in UTF-8
        text[size] = code >> 6 * more | (0xFF80 >> more & 0xFF if more else 0)
        for later in range(1, more + 1):
            text[size + later] = 0x80 | code >> 6 * (more - later) & 0x3F
        size += more + 1

        while at < end:  # the bulk of the work: plain characters, and single spaces before them
            byte = byte_at(html, at)
            if not (_IS_PLAIN[byte] | (byte == 32) & (at + 1 < end) & _IS_PLAIN[byte_at(html, at + 1)]):
                break
            text[size], size, at = byte, size + 1, at + 1
    return size, gap


def _character_reference(html: bytes, start: int, entities: Table) -> tuple[int, int]:
    """The code point of what follows an "&", and where that ends; or else the "&" itself."""
    code, at = 0, start
    if byte_at(html, at) == _HASH:
        base = 16 if byte_at(html, at + 1) | 32 == _X else 10
        at = first = at + 1 + (base == 16)
        while _DIGITS[byte_at(html, at)] < base:
            code, at = min(code * base + int(_DIGITS[html[at]]), 0x110000), at + 1
        if at > first:
            is_valid = 0 < code < 0xD800 or 0xE000 <= code < 0x110000
            code = 0xFFFD if not is_valid else int(_WINDOWS_1252[code]) if code < 256 else code
    else:
        key = 0
        while _IS_ALPHANUMERIC[byte_at(html, at)]:
            key, at = hashed(key, byte_at(html, at)), at + 1
        code = look_up(entities, hashed(key, _SEMICOLON) if byte_at(html, at) == _SEMICOLON else key)
    return (code, at + (byte_at(html, at) == _SEMICOLON)) if code else (_AMPERSAND, start)
