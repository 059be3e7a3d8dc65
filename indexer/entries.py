"""The cached form of word counts: 32 bits an entry, which hold a word's number, a field and a count.

    word number (27 bits) | field (2 bits) | count - 1 (3 bits)

A word that occurs more than eight times takes several entries.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

Entries = NDArray[np.uint32]

COUNT_BITS = 3
WORD_SHIFT = COUNT_BITS + 2
MAX_COUNT = 1 << COUNT_BITS
MAX_WORDS = 1 << (32 - WORD_SHIFT)
TAG_MASK = (1 << WORD_SHIFT) - 1  # an entry's tag is its field and its count


class Field(IntEnum):
    TITLE = 0
    DESCRIPTION = 1
    TEXT = 2


def pack(
    starts: NDArray[np.integer], words: NDArray[np.integer], counts: NDArray[np.integer], fields: list[Field]
) -> tuple[Entries, NDArray[np.integer]]:
    """The entries of a CSR matrix whose rows are these fields, and where each row's entries start."""
    tags = np.repeat(np.array(fields, np.uint32) << COUNT_BITS, np.diff(starts))
    whole = words.astype(np.uint32) << WORD_SHIFT | tags
    more = counts.astype(np.uint32) - 1
    long = np.flatnonzero(more >= MAX_COUNT)
    extra = np.repeat(long, more[long] >> COUNT_BITS)
    entries = np.insert(whole | more & (MAX_COUNT - 1), extra, whole[extra] | (MAX_COUNT - 1))
    return entries, starts + np.searchsorted(extra, starts)


def renumber(entries: Entries, numbers: NDArray[np.integer]) -> Entries:
    """The same entries, with word w as numbers[w]."""
    shifted = numbers.astype(np.uint32) << WORD_SHIFT
    return (shifted.take(entries >> WORD_SHIFT) | entries & TAG_MASK).astype(np.uint32, copy=False)


def amounts(title: int = 1, description: int = 1) -> NDArray[np.int64]:
    """What an entry with each tag adds to a term's frequency: its count times its field's weight."""
    return np.outer([title, description, 1], np.arange(1, MAX_COUNT + 1)).ravel()
