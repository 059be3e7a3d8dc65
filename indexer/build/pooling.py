"""Pooling (Gabrilovich and Markovitch 2007, figure 1): a concept's text is that of its whole subtree."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..kernels.entries import Chunk
from ..kernels.term_pool import Pool, Pooled


def pool_subtrees(
    chunks: Iterable[Chunk],
    order: Sequence[int],
    parents: Sequence[int],
    terms: int,
    term_of: NDArray[np.int32],
    amounts: NDArray[np.int64],
) -> Iterator[tuple[int, Pooled]]:
    """Each concept with the pool of its subtree, children first. Memory is one pool for each level."""
    runs = _runs(chunks)
    run = next(runs, None)
    pools: list[Pool] = []
    path: list[int] = []
    for concept in [*order, None]:
        while path and (concept is None or path[-1] != parents[concept]):
            level = len(path) - 1
            yield path.pop(), pools[level].contents
            if not level:
                pools[0].clear()
                continue
            if pools[level].size > pools[level - 1].size:  # it is quicker to add the smaller to the larger
                pools[level - 1], pools[level] = pools[level], pools[level - 1]
            pools[level - 1].absorb(pools[level])
        if concept is None:
            return
        path.append(concept)
        if len(pools) < len(path):
            pools.append(Pool(terms))
        while run is not None and run[0] == concept:
            pools[len(path) - 1].add_documents(*run[1:], term_of, amounts)
            run = next(runs, None)


def _runs(chunks: Iterable[Chunk]) -> Iterator[tuple[int, Chunk, int, int]]:
    """Cut each chunk where the concept changes: (concept, chunk, first part, last part + 1)."""
    for chunk in chunks:
        concepts = chunk.concepts.tolist()
        for first, last in pairwise(np.flatnonzero(np.diff(chunk.concepts, prepend=-1, append=-1)).tolist()):
            yield concepts[first], chunk, first, last
