"""The words that make texts match concepts, each with its share of the cosine."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..weighting import log_frequency

if TYPE_CHECKING:
    from .index import Index

type Ids = NDArray[np.integer]


def word_shares(
    index: Index, texts: Sequence[str], concepts: Ids, most: int | None = None, digits: int = 9
) -> list[dict[str, float]]:
    """For each cell of `concepts` (texts × k, read row by row), the `most` largest shares, largest first.

    Words of one stem count together, under the one that the text uses most.
    """
    counts, words = index.analyzer.by_word(texts)
    terms, rows, shown, uses = _uses_of_terms(counts, words, index.term_ids(index.analyzer.stem(words)))
    parts = _weights(index.postings, terms, concepts[rows])
    parts *= (log_frequency(uses.astype(np.float32)) * index.idf[terms])[:, None]

    entries, places = np.nonzero(parts)
    cells, values = rows[entries] * concepts.shape[1] + places, parts[entries, places]
    order = np.argsort(cells << 32 | ~values.view(np.uint32), kind="stable")  # by cell, then by falling value
    totals, sizes = np.bincount(cells, values, concepts.size), np.bincount(cells, minlength=concepts.size)
    if most is not None:
        order = order[np.arange(len(order)) - np.repeat(sizes.cumsum() - sizes, sizes) < most]
        sizes = sizes.clip(max=most)
    names = np.array(words, object)[shown[entries[order]]].tolist()
    shares = (values[order] / totals[cells[order]]).round(digits).tolist()
    spans = pairwise([0, *sizes.cumsum().tolist()])
    return [dict(zip(names[start:end], shares[start:end], strict=True)) for start, end in spans]


def _uses_of_terms(counts: csr_array, words: list[str], term_of: Ids) -> tuple[Ids, Ids, Ids, Ids]:
    """For each term of each text, sorted by term: the term, the text, its commonest word there, its count."""
    alphabetical = np.argsort(sorted(range(len(words)), key=words.__getitem__))
    entries = counts.tocoo()
    known = term_of[entries.col] >= 0
    rows, columns, uses = entries.row[known].astype(np.int64), entries.col[known], entries.data[known]
    pairs = term_of[columns].astype(np.int64) << 32 | rows
    order = np.lexsort((alphabetical[columns] - uses.astype(np.int64) * len(words), pairs))
    starts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
    first = order[starts]
    return term_of[columns[first]], rows[first], columns[first], np.add.reduceat(uses[order], starts)


def _weights(postings: csr_array, terms: Ids, concepts: Ids) -> NDArray[np.float32]:
    """postings[terms[i], concepts[i, j]] for sorted terms, by binary search; SciPy would read rows whole."""
    holders, starts = postings.indices, postings.indptr
    concepts, places = concepts.astype(holders.dtype), np.empty(concepts.shape, np.int64)
    for first, last in pairwise([*np.flatnonzero(np.diff(terms, prepend=-1)).tolist(), len(terms)]):
        start, end = starts[terms[first] : terms[first] + 2]
        places[first:last] = holders[start : end - 1].searchsorted(concepts[first:last])
    places += starts[terms, None]
    return np.where(holders[places] == concepts, postings.data[places], 0)
