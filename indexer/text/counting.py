"""Counts the words of many texts at once, spending no Python on any one token."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .tokenize import ASCII_FOLD, MAX_WORD_LENGTH, are_terms, normalize

if TYPE_CHECKING:
    from ..kernels.token_table import TokenTable

Numbers = NDArray[np.int32]

COMPILED_FROM_BYTES = 6_000_000
END = b" \xff "  # closes each text in a buffer of many; UTF-8 never holds this byte
DIGIT, WIDE = 1, 2
_KINDS = bytes(WIDE if byte > 127 else DIGIT * chr(byte).isdigit() for byte in range(256))


class WordCounts(NamedTuple):
    """Texts × words as the three arrays of a CSR matrix, in which a row may repeat a column."""

    data: Numbers
    indices: Numbers
    indptr: Numbers
    words: bytes  # each followed by a space


def count_words(texts: Sequence[bytes], stops: frozenset[str], codes: bool) -> WordCounts:
    """Count those words of UTF-8 texts that `are_terms`."""
    data = END.join([b"", *texts, b""])
    vocabulary = _vocabulary_for(len(data))
    numbers = vocabulary.number(data, ASCII_FOLD)[1:]  # END is token 0

    # An ASCII token is one word. Any other stands for the words in it, which are numbered likewise.
    tokens = _Tokens(vocabulary.text())
    wide = tokens.kinds >= WIDE
    lines = tokens.select(wide).decode("utf-8", "replace").replace(" ", "\n")
    parts = vocabulary.number(normalize(lines).encode().replace(b"\n", END))
    sizes = np.ones(len(wide), np.int32)
    sizes[wide] = np.diff(np.flatnonzero(parts == 0), prepend=-1) - 1
    targets = np.repeat(np.arange(len(wide), dtype=np.int32), sizes)
    targets[np.repeat(wide, sizes)] = parts[parts != 0]

    stopped = vocabulary.number(" ".join(stops).encode())
    tokens = _Tokens(vocabulary.text())
    kept = np.zeros(len(tokens.kinds), bool)
    kept[targets] = True
    kept[stopped] = False
    wide = kept & (tokens.kinds >= WIDE)
    kept &= (tokens.lengths <= MAX_WORD_LENGTH) & (codes | (tokens.lengths > 1) & (tokens.kinds == 0))
    kept[wide] = are_terms(tokens.select(wide).decode().split(), stops, codes)

    starts = running_sums(kept[targets])[running_sums(sizes)]
    columns = running_sums(kept)[targets[kept[targets]]]
    counts, indices, indptr = vocabulary.tally(numbers, starts, columns, int(kept.sum()))
    return WordCounts(counts, indices, indptr, tokens.select(kept))


class _Tokens:
    """The length of each token in a buffer, and the `kinds` of bytes that it has beside ASCII letters."""

    def __init__(self, text: bytes) -> None:
        self._bytes = np.frombuffer(text, np.uint8)
        ends = np.flatnonzero(self._bytes == ord(" "))
        self.lengths = np.diff(ends, prepend=-1) - 1
        self.kinds = np.bitwise_or.reduceat(
            np.frombuffer(text.translate(_KINDS), np.uint8), ends - self.lengths
        )

    def select(self, chosen: NDArray[np.bool_]) -> bytes:
        return self._bytes[np.repeat(chosen, self.lengths + 1)].tobytes()


class PlainTokenTable:
    """The compiled `TokenTable` in plain Python and SciPy: a tenth as fast, but ready at once."""

    bytes_read = 0  # by this process, in all

    def __init__(self) -> None:
        self._numbers: dict[bytes, int] = {}

    def number(self, data: bytes, fold: bytes | None = None) -> Numbers:
        known = self._numbers
        return np.array(
            [known.setdefault(token, len(known)) for token in data.translate(fold).split()], np.int32
        )

    def text(self) -> bytes:
        return b" ".join([*self._numbers, b""])

    @staticmethod
    def tally(numbers: Numbers, starts: Numbers, targets: Numbers, width: int) -> tuple[Numbers, ...]:
        ends = np.append(0, np.flatnonzero(numbers == 0) + 1).astype(np.int32)
        counts = incidence(numbers, ends, len(starts) - 1) @ incidence(targets, starts, width)
        return counts.data, counts.indices, counts.indptr


def incidence(columns: Numbers, starts: Numbers, width: int) -> csr_array:
    """The matrix whose row i has a one in each of columns[starts[i]:starts[i + 1]]."""
    return csr_array((np.ones(len(columns), np.int32), columns, starts), shape=(len(starts) - 1, width))


def _vocabulary_for(size: int) -> "TokenTable | PlainTokenTable":
    """Use plain Python until that would have cost this process about as much as loading numba."""
    PlainTokenTable.bytes_read += size
    if PlainTokenTable.bytes_read < COMPILED_FROM_BYTES:
        return PlainTokenTable()
    from ..kernels.token_table import TokenTable

    return TokenTable()


def running_sums(values: NDArray[np.integer | np.bool_]) -> Numbers:
    """The sum of the values before each one, and then of all."""
    return np.append(np.int32(0), np.cumsum(values, dtype=np.int32))
