"""Numbering distinct tokens: in plain Python for a small input, and in compiled code for a large one."""

from collections import defaultdict
from itertools import count, islice
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

if TYPE_CHECKING:
    from ..kernels.token_table import TokenTable

Numbers = NDArray[np.int32]

COMPILED_FROM_BYTES = 4_000_000  # where the time saved pays for loading numba


def token_table(size: float) -> TokenTable | PlainTokenTable:
    """An empty table for a job of `size` bytes of text."""
    if size < COMPILED_FROM_BYTES:
        return PlainTokenTable()
    from ..kernels.token_table import TokenTable

    return TokenTable()


class PlainTokenTable:
    """The methods of the compiled `TokenTable` on a dictionary: slower, but ready at once."""

    def __init__(self) -> None:
        self._numbers: dict[bytes, int] = defaultdict(count().__next__)

    def __len__(self) -> int:
        return len(self._numbers)

    def number(self, data: bytes, fold: bytes | None = None) -> Numbers:
        tokens = data.translate(fold).split()
        return np.fromiter(map(self._numbers.__getitem__, tokens), np.int32, len(tokens))

    def text(self, start: int = 0) -> bytes:
        return b" ".join([*islice(self._numbers, start, None), b""])

    def tokens(self, numbers: NDArray[np.integer]) -> list[str]:
        tokens = [*self._numbers]
        return [tokens[number].decode() for number in numbers.tolist()]

    def alphabetical(self, numbers: NDArray[np.integer]) -> NDArray[np.intp]:
        return np.array(sorted(range(len(numbers)), key=self.tokens(numbers).__getitem__), np.intp)

    def reserve(self, tokens: int, text: int) -> None:
        """A dictionary grows by itself."""

    @staticmethod
    def tally(numbers: Numbers, starts: Numbers, targets: Numbers, width: int) -> tuple[Numbers, ...]:
        ends = np.append(0, np.flatnonzero(numbers == 0) + 1).astype(np.int32)
        counts = incidence(numbers, ends, len(starts) - 1) @ incidence(targets, starts, width)
        return counts.data, counts.indices, counts.indptr


def incidence(columns: Numbers, starts: Numbers, width: int) -> csr_array:
    """The matrix whose row i has a one in each of columns[starts[i]:starts[i + 1]]."""
    return csr_array((np.ones(len(columns), np.int32), columns, starts), shape=(len(starts) - 1, width))
