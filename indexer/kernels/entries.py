"""The cached form of word counts: 32 bits an entry, which hold a word's number, a field and a count.

    word number (27 bits) | field (2 bits) | count - 1 (3 bits)

A word that occurs more than eight times takes several entries.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .jit import kernel

Entries = NDArray[np.uint32]

COUNT_BITS = 3
WORD_SHIFT = COUNT_BITS + 2
MAX_COUNT = 1 << COUNT_BITS
MAX_WORDS = 1 << (32 - WORD_SHIFT)
TAG_MASK = (1 << WORD_SHIFT) - 1  # an entry's tag is its field and its count
FIELDS = 3  # title, description and text


class Chunk(NamedTuple):
    """The counts of consecutive parts. Part i has entries[starts[i]:starts[i + 1]]."""

    entries: Entries
    starts: NDArray[np.int64]
    documents: NDArray[np.int32]
    weights: NDArray[np.int32]
    concepts: NDArray[np.int32]


@kernel()
def pack(
    counts: NDArray[np.int32], columns: NDArray[np.int32], rows: NDArray[np.int32], numbers: NDArray[np.int32]
) -> tuple[Entries, NDArray[np.int64], Entries]:
    """Pack a CSR matrix that has a row for each field of each part, with column c as word numbers[c].

    Returns the entries, where those of each part start, and their sum for each part as a checksum.
    """
    entries = np.empty(len(counts) + counts.sum() // MAX_COUNT, np.uint32)
    parts = (len(rows) - 1) // FIELDS
    starts, checksums = np.zeros(parts + 1, np.int64), np.empty(parts, np.uint32)
    size = 0
    for part in range(parts):
        for field in range(FIELDS):
            row = FIELDS * part + field
            for i in range(rows[row], rows[row + 1]):
                entry = numbers[np.uint32(columns[np.uint64(i)])] << WORD_SHIFT | field << COUNT_BITS
                count = counts[np.uint64(i)]
                while count > 0:
                    entries[np.uint64(size)] = entry | min(count, MAX_COUNT) - 1
                    size, count = size + 1, count - MAX_COUNT
        starts[part + 1], checksums[part] = size, entries[starts[part] : size].sum()
    return entries[:size], starts, checksums


def amounts(title: int = 1, description: int = 1) -> NDArray[np.int64]:
    """What an entry with each tag adds to a term's frequency: its count times its field's weight."""
    return np.outer([title, description, 1], np.arange(1, MAX_COUNT + 1)).ravel()
