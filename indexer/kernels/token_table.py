"""The compiled tokenizer: a hash table in arrays that numbers the tokens of a buffer as it reads them.

It is 7 times as fast as a dict (`python -m benchmarks.kernels`).
The loops avoid branches that depend on the text, since a mispredicted one costs as much as a lookup.
Indexes are unsigned, which spares numba its test for negative ones.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .intrinsics import AHEAD, prefetch
from .jit import kernel

Bytes = NDArray[np.uint8]
Numbers = NDArray[np.int32]

SPACE = 32
PIECE_BYTES = 1 << 19  # small enough for the processor's cache
UNCHANGED = bytes(range(256))
GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
FIRST_BYTES = np.array([(1 << 8 * n) - 1 for n in range(9)], np.uint64)
HASHED = np.uint64(0xFFFF)  # no token starts with these two bytes, so they can mark a key as a hash


class TokenTable:
    """Distinct tokens, numbered in order of first appearance. Takes about 40 bytes a token."""

    def __init__(self) -> None:
        self._size = 0
        self._slots = np.full(2, -1, np.int32)  # open addressing, at most half full
        self._keys = np.empty(1, np.uint64)  # a token of up to 8 bytes is its own key
        self._starts = np.zeros(2, np.int64)
        self._text = np.empty(0, np.uint8)  # every token, each followed by a space

    def __len__(self) -> int:
        return self._size

    def number(self, data: bytes, fold: bytes = UNCHANGED) -> Numbers:
        """The number of each token in `data.translate(fold).split(b" ")`, empty ones aside."""
        numbers = np.empty((len(data) + 1) // 2, np.int32)
        start = found = 0
        while start < len(data):
            end = data.find(b" ", start + PIECE_BYTES) + 1 or len(data)
            piece = np.frombuffer(data, np.uint8, end - start, start)
            folded, edges = _split(piece, np.frombuffer(fold, np.uint8))
            self.reserve(self._size + len(edges) // 2, self._starts[self._size] + len(folded))
            table = self._slots, self._keys, self._starts, self._text, self._size
            eights = np.ndarray(len(folded) - 7, "<u8", folded, strides=(1,))
            self._size = _number(folded, eights, edges, numbers[found:], *table)
            start, found = end, found + len(edges) // 2
        return numbers[:found]

    def text(self, start: int = 0) -> bytes:
        """The tokens from number `start` on, each followed by a space."""
        return self._text[self._starts[start] : self._starts[self._size]].tobytes()

    def tokens(self, numbers: NDArray[np.integer]) -> list[str]:
        """The tokens that have these numbers."""
        starts, sizes = self._starts[numbers], self._starts[numbers + 1] - self._starts[numbers]
        places = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
        return str(self._text[places].data, "utf-8").split(" ")[:-1]

    def alphabetical(self, numbers: NDArray[np.integer]) -> NDArray[np.intp]:
        """The order that sorts these tokens. Their first eight bytes settle most of it."""
        text = np.append(self._text[: self._starts[self._size]], np.zeros(8, np.uint8))
        prefixes = np.ndarray(len(text) - 7, ">u8", text, strides=(1,))[self._starts[numbers]].astype(
            np.uint64
        )
        order = np.argsort(prefixes)
        same = np.flatnonzero(np.diff(prefixes[order]) == 0)
        tied = np.union1d(same, same + 1)
        tokens = self.tokens(numbers[order[tied]])
        order[tied] = order[tied][sorted(range(len(tied)), key=tokens.__getitem__)]
        return order

    @staticmethod
    def tally(numbers: Numbers, starts: Numbers, targets: Numbers, width: int) -> tuple[Numbers, ...]:
        """Count the tokens of each text, where token 0 ends a text: the data, indices and indptr of a CSR.

        Token t counts in the columns targets[starts[t]:starts[t + 1]].
        """
        counted: tuple[Numbers, ...] = _tally(numbers, starts, targets, width)
        return counted

    def reserve(self, tokens: int, text: int) -> None:
        """Make room for so many tokens and bytes in all."""
        if text > len(self._text):
            self._text = _grown(self._text, 2 * text)
        if tokens > len(self._keys):
            room = 1 << tokens.bit_length()
            self._keys, self._starts = _grown(self._keys, room), _grown(self._starts, room + 1)
            self._slots = _slots_for(self._keys[: self._size], 2 * room)


def _grown[T: np.generic](array: NDArray[T], size: int) -> NDArray[T]:
    grown = np.empty(size, array.dtype)
    grown[: len(array)] = array
    return grown


@kernel()
def _split(data: Bytes, fold: Bytes) -> tuple[Bytes, NDArray[np.uint32]]:
    """fold[data] with eight spaces after it, and the start and the end of each token in that."""
    folded = np.full(len(data) + 9, SPACE, np.uint8)
    edges = np.empty(len(data) + 2, np.uint32)
    for i in range(len(data)):
        folded[i] = fold[data[i]]
    is_edge = np.empty(len(data) + 1, np.uint8)
    is_edge[0] = folded[0] != SPACE
    for i in range(len(data)):
        is_edge[i + 1] = (folded[i] == SPACE) != (folded[i + 1] == SPACE)
    found = np.uint64(0)
    for i in range(len(is_edge)):
        edges[found] = i  # written always and kept only at an edge
        found += np.uint64(is_edge[i])
    return folded, edges[:found]


@kernel(inline="always")
def _home(key: np.uint64, slots: int) -> np.uint64:
    """Fibonacci hashing onto a power of two. The shift first lets a key's high bytes count too."""
    return ((key ^ key >> np.uint64(32)) * GOLDEN_RATIO >> np.uint64(32)) & np.uint64(slots - 1)


@kernel()
def _slots_for(keys: NDArray[np.uint64], size: int) -> Numbers:
    slots = np.full(size, -1, np.int32)
    for number in range(len(keys)):
        slot = _home(keys[number], size)
        while slots[slot] >= 0:
            slot = (slot + np.uint64(1)) & np.uint64(size - 1)
        slots[slot] = number
    return slots


@kernel()
def _number(
    data: Bytes,
    eights: NDArray[np.uint64],
    edges: NDArray[np.uint32],
    numbers: Numbers,
    slots: Numbers,
    keys: NDArray[np.uint64],
    starts: NDArray[np.int64],
    text: Bytes,
    size: int,
) -> int:
    """Find or add each token, and return the new size. eights[i] is data[i:i + 8] as one number."""
    found = np.empty(len(edges) // 2, np.uint64)
    for token in range(len(found)):
        start: Any = np.int64(edges[np.uint64(2 * token)])
        end: Any = np.int64(edges[np.uint64(2 * token + 1)])
        length = end - start
        key = eights[np.uint64(start)] & FIRST_BYTES[np.uint64(min(length, 8))]
        if length > 8:
            for offset in range(start + 8, end, 8):
                key = (key ^ key >> np.uint64(29)) * GOLDEN_RATIO
                key ^= eights[np.uint64(offset)] & FIRST_BYTES[np.uint64(min(end - offset, 8))]
            key = key * GOLDEN_RATIO | HASHED
        found[token] = key
    for token, key in enumerate(found):
        prefetch(slots, np.int64(_home(found[np.uint64(min(token + AHEAD, len(found) - 1))], len(slots))))
        start = np.int64(edges[np.uint64(2 * token)])
        length = np.int64(edges[np.uint64(2 * token + 1)]) - start
        slot = _home(key, len(slots))
        while True:
            number = slots[slot]
            if number < 0:
                slots[slot] = number = np.int32(size)
                keys[size] = key
                for offset in range(length + 1):
                    text[np.uint64(starts[size] + offset)] = data[np.uint64(start + offset)]
                starts[size + 1] = starts[size] + length + 1
                size += 1
                break
            if keys[np.uint32(number)] == key:
                if length <= 8:
                    break
                known, same = starts[np.uint32(number)], 0
                for _ in range(length + 1):
                    if text[np.uint64(known + same)] != data[np.uint64(start + same)]:
                        break
                    same += 1
                if same > length:
                    break
            slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
        numbers[token] = number
    return size


@kernel()
def _tally(numbers: Numbers, starts: Numbers, targets: Numbers, width: int) -> tuple[Numbers, ...]:
    room = rows = 0
    for token in numbers:
        room += starts[np.uint32(token + 1)] - starts[np.uint32(token)]
        rows += token == 0
    data, indices, indptr = (
        np.empty(room, np.int32),
        np.empty(room + 1, np.int32),
        np.zeros(rows + 1, np.int32),
    )
    counts, seen = np.zeros(len(starts), np.int32), np.empty(len(starts), np.uint32)
    totals = np.zeros(width, np.int32)  # of the row's columns, as `counts` are of its tokens
    distinct = entries = np.uint64(0)
    row = 0
    for token in numbers:
        seen[distinct] = token
        distinct += np.uint64(counts[np.uint32(token)] == 0)
        counts[np.uint32(token)] += 1
        if token == 0:
            for each in seen[:distinct]:
                for column in targets[starts[each] : starts[np.uint64(each + 1)]]:
                    indices[entries] = column
                    entries += np.uint64(totals[np.uint32(column)] == 0)
                    totals[np.uint32(column)] += counts[each]
                counts[each] = 0
            for entry in range(indptr[row], np.int64(entries)):
                data[entry], totals[indices[entry]] = totals[indices[entry]], 0
            distinct, row = np.uint64(0), row + 1
            indptr[row] = entries
    return data[:entries], indices[:entries], indptr
