"""The first pass over the counts: how many documents hold each stem, and how often each word occurs."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from .entries import MAX_COUNT, WORD_SHIFT, Chunk
from .intrinsics import AHEAD, prefetch
from .jit import kernel

Rows = NDArray[np.uint32]  # of two numbers that are read together, and so share a cache line


def frequencies(
    chunks: Iterable[Chunk], stem_of: NDArray[np.int32], stems: int
) -> tuple[Rows, NDArray[np.int64]]:
    """The document frequency of each stem, and the occurrences of each word."""
    by_word, by_stem = np.zeros((len(stem_of), 2), np.uint32), np.zeros((stems, 2), np.uint32)
    by_word[:, 0] = stem_of
    for chunk in chunks:
        _count(chunk, by_word.ravel(), by_stem.ravel())
    return by_stem[:, 1], by_word[:, 1].astype(np.int64)


@kernel()
def _count(chunk: Chunk, by_word: Rows, by_stem: Rows) -> None:
    """by_word has (stem, occurrences), and by_stem has (last document + 1, documents)."""
    entries, last, one = chunk.entries, len(chunk.entries) - 1, np.uint32(1)
    found = np.empty(len(entries), np.uint32)
    for i, entry in enumerate(entries):
        prefetch(by_word, 2 * (entries[np.uint64(min(i + AHEAD, last))] >> WORD_SHIFT))
        word = np.uint32(2 * (entry >> WORD_SHIFT))
        found[i] = 2 * by_word[word]
        by_word[word + one] += entry % MAX_COUNT + 1
    for part, document in enumerate(chunk.documents + 1):
        for i in range(chunk.starts[part], chunk.starts[part + 1]):
            prefetch(by_stem, found[np.uint64(min(i + AHEAD, last))])
            stem = found[np.uint64(i)]
            by_stem[stem + one] += by_stem[stem] != document
            by_stem[stem] = document
