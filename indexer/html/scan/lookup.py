"""Reading bytes, and looking names up by a hash that is computed as they are read."""

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.int64]

SLOTS = 1 << 13
_PRIME, _MASK = 1021, (1 << 53) - 1  # so that no product overflows 64 bits


def byte_at(html: bytes, at: int) -> int:
    """The byte, or ">" past the end, which ends whatever was being read."""
    return html[at] if at < len(html) else 62


def find(html: bytes, byte: int, start: int) -> int:
    """The place of the next such byte, or else the end."""
    found = html.find(byte, start)
    return found if found >= 0 else len(html)


def is_letter(byte: int) -> bool:
    return 97 <= byte | 32 <= 122


def hashed(key: int, byte: int) -> int:
    """The hash of a name with one more byte. That of the empty name is 0."""
    return (key * _PRIME + byte) & _MASK


def look_up(table: Table, key: int) -> int:
    """The value of the name that has this hash, or 0."""
    return int(table[slot_of(table, key), 1])


def slot_of(table: Table, key: int) -> int:
    slot = (key ^ key >> 13) % SLOTS
    while table[slot, 0] != key and table[slot, 0]:
        slot = (slot + 1) % SLOTS
    return slot


def table_of(values: dict[str, int]) -> Table:
    """A hash table of rows (key, value), by open addressing."""
    table = np.zeros((SLOTS, 2), np.int64)
    for name, value in values.items():
        key = 0
        for byte in name.encode():
            key = hashed(key, byte)
        table[slot_of(table, key)] = key, value
    return table
