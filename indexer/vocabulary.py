"""The compiled tokenizer: a hash table in arrays that numbers the tokens of a buffer as it reads them."""

from typing import TypeVar

import numpy as np
from numba import njit
from numpy.typing import NDArray

T = TypeVar("T", bound=np.generic)

SPACE = 32
EXACT_BYTES = 7  # a token this short is its own key, so finding it compares no bytes
INEXACT = np.uint64(1 << 63)
BASE = np.uint64(257)
GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


class Vocabulary:
    """Distinct tokens, numbered in order of first appearance. Takes about 40 bytes a token."""

    def __init__(self) -> None:
        self._size = 0
        self._slots = np.full(1 << 18, -1, np.int32)  # open addressing, at most half full
        self._keys = np.empty(len(self._slots) // 2, np.uint64)
        self._starts = np.zeros(len(self._keys) + 1, np.int64)
        self._text = np.empty(0, np.uint8)  # every token, each followed by a space

    def __len__(self) -> int:
        return self._size

    def number(self, tokens: bytes) -> NDArray[np.int32]:
        """The number of each of the tokens, which must each be followed by one or more spaces."""
        data = np.frombuffer(tokens, np.uint8)
        if (room := self._starts[self._size] + len(data)) > len(self._text):
            self._text = _grown(self._text, max(room, 2 * len(self._text)))
        numbers = np.empty(len(data) // 2, np.int32)
        read = found = 0
        while True:
            table = self._slots, self._keys, self._starts, self._text, self._size
            read, count, self._size = _number(data, read, numbers[found:], *table)
            found += count
            if read == len(data):
                return numbers[:found]
            self._keys = _grown(self._keys, 2 * self._size)
            self._starts = _grown(self._starts, 2 * self._size + 1)
            self._slots = _slots_for(self._keys[: self._size], 4 * self._size)

    def text(self, start: int = 0) -> bytes:
        """The tokens from number `start` on, each followed by a space."""
        return self._text[self._starts[start] : self._starts[self._size]].tobytes()

    def tokens(self, numbers: NDArray[np.integer]) -> list[str]:
        """The tokens that have these numbers."""
        text = self._text.data
        spans = zip(self._starts[numbers].tolist(), self._starts[numbers + 1].tolist(), strict=True)
        return [str(text[start : end - 1], "utf-8") for start, end in spans]


def _grown(array: NDArray[T], size: int) -> NDArray[T]:
    grown = np.empty(size, array.dtype)
    grown[: len(array)] = array
    return grown


@njit(cache=True, nogil=True)
def _home(key: np.uint64, slots: int) -> np.uint64:
    """Fibonacci hashing, onto a power of two."""
    return (key * GOLDEN_RATIO >> np.uint64(32)) & np.uint64(slots - 1)


@njit(cache=True, nogil=True)
def _slots_for(keys: NDArray[np.uint64], size: int) -> NDArray[np.int32]:
    slots = np.full(size, -1, np.int32)
    for number in range(len(keys)):
        slot = _home(keys[number], size)
        while slots[slot] >= 0:
            slot = (slot + np.uint64(1)) & np.uint64(size - 1)
        slots[slot] = number
    return slots


@njit(cache=True, nogil=True, inline="always")
def _same_token(one: NDArray[np.uint8], i: int, other: NDArray[np.uint8], j: int) -> bool:
    while one[np.uint64(i)] == other[np.uint64(j)] and one[np.uint64(i)] != SPACE:
        i, j = i + 1, j + 1
    return bool(one[np.uint64(i)] == other[np.uint64(j)])


@njit(cache=True, nogil=True)
def _number(
    data: NDArray[np.uint8],
    read: int,
    numbers: NDArray[np.int32],
    slots: NDArray[np.int32],
    keys: NDArray[np.uint64],
    starts: NDArray[np.int64],
    text: NDArray[np.uint8],
    size: int,
) -> tuple[int, int, int]:
    """Number the tokens of data[read:] until the table is full. Returns (bytes read, tokens, table size)."""
    found, key, length = 0, np.uint64(0), 0
    for end in range(read, len(data)):
        byte = data[np.uint64(end)]
        if byte != SPACE:
            key = key * BASE + np.uint64(byte)
            length += 1
            continue
        if length == 0:
            continue
        start = end - length
        if length > EXACT_BYTES:
            key |= INEXACT
        slot = _home(key, len(slots))
        number = slots[slot]
        while number >= 0:
            if keys[np.uint32(number)] == key and (
                length <= EXACT_BYTES or _same_token(text, starts[np.uint32(number)], data, start)
            ):
                break
            slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
            number = slots[slot]
        if number < 0:
            if size == len(keys):
                return start, found, size
            slots[slot] = number = np.int32(size)
            keys[size] = key
            for offset in range(length + 1):
                text[starts[size] + offset] = data[start + offset]
            starts[size + 1] = starts[size] + length + 1
            size += 1
        numbers[np.uint64(found)] = number
        found, key, length = found + 1, np.uint64(0), 0
    return len(data), found, size
