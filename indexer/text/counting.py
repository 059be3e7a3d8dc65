"""Counts the words of many texts at once. Python sees only the distinct tokens that need the word rule."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .token_table import Numbers, token_table
from .tokenizers import MAX_WORD_LENGTH, Tokenizer, drop_full_stops

END = b" \xff "  # closes each text in a buffer of many; UTF-8 never holds this byte
LETTER, DIGIT, OTHER = 0, 1, 2
_KINDS = bytes(
    LETTER if each.isalpha() or each == b" " else DIGIT if each.isdigit() else OTHER
    for each in (bytes([byte]) for byte in range(256))
)


class WordCounts(NamedTuple):
    """Texts × words as the three arrays of a CSR matrix."""

    data: Numbers
    indices: Numbers
    indptr: Numbers
    words: bytes  # each followed by a space


def count_words(
    texts: Sequence[bytes], tokenizer: Tokenizer, stops: frozenset[str], codes: bool, job_size: float = 0
) -> WordCounts:
    """Count the words of UTF-8 texts that are no `stops`, and that the tokenizer keeps."""
    data = drop_full_stops(END.join([b"", *texts, b""]))
    token_numbers, word_numbers = (token_table(max(len(data), job_size)) for _ in range(2))
    numbers = token_numbers.number(data, tokenizer.cuts)[1:]  # END is token 0

    # Each token stands for `sizes` words, whose numbers are in `targets`.
    tokens = _Tokens(token_numbers.text())
    plain = tokens.kinds < OTHER
    names = token_numbers.number(" ".join(tokenizer.names).encode())
    plain[names[names < len(plain)]] = False
    sizes = np.ones(len(plain), np.int32)
    found, sizes[~plain] = _words_of(tokens.select(~plain), tokenizer)
    targets = np.empty(sizes.sum(), np.int32)
    targets[np.repeat(plain, sizes)] = word_numbers.number(tokens.select(plain).lower())
    targets[np.repeat(~plain, sizes)] = word_numbers.number(found)

    stopped = word_numbers.number(" ".join(stops).encode())
    words = _Tokens(word_numbers.text())
    kept = np.zeros(len(words.kinds), bool)
    kept[targets] = True
    kept[stopped] = False
    unusual = kept & ((words.kinds != LETTER) | (words.lengths == 1) | (words.lengths > MAX_WORD_LENGTH))
    kept[unusual] = [tokenizer.keeps(word, codes) for word in words.select(unusual).decode().split()]

    starts = running_sums(kept[targets])[running_sums(sizes)]
    columns = running_sums(kept)[targets[kept[targets]]]
    counts, indices, indptr = token_numbers.tally(numbers, starts, columns, int(kept.sum()))
    return WordCounts(counts, indices, indptr, words.select(kept))


def _words_of(tokens: bytes, tokenizer: Tokenizer) -> tuple[bytes, NDArray[np.intp]]:
    """The words of these tokens, between spaces, and how many each token has."""
    text = tokens.decode("utf-8", "replace")
    ends = np.flatnonzero(np.frombuffer(text.encode("utf-32-le"), "<u4") == ord(" "))
    words, starts = [], []
    for word, start, _ in tokenizer.find_words(text):
        words.append(word)
        starts.append(start)
    return " ".join(words).encode(), np.diff(np.searchsorted(starts, ends), prepend=0)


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


def running_sums(values: NDArray[np.integer | np.bool_]) -> Numbers:
    """The sum of the values before each one, and then of all."""
    return np.append(np.int32(0), np.cumsum(values, dtype=np.int32))
