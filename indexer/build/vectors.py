"""BuildVectors (Gabrilovich and Markovitch 2007, figure 1), in two passes over the cached counts."""

from collections.abc import Iterable
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from crawler import batches_by_size

from ..kernels.entries import WORD_SHIFT, Chunk, amounts
from ..kernels.frequencies import frequencies
from ..selection import CRITERIA, highest
from ..text.analyzer import readable_words
from ..weighting import idf, ltc
from .cache import CountCache
from .documents import Documents
from .passes import Passes
from .pooling import pool_subtrees
from .settings import IndexSettings

MIN_DOCUMENTS = 5
LISTINGS_A_STEP = 250  # a small catalog's threshold starts at 1, and grows by 1 with each such number
ENTRIES_A_STEP = 2_000_000
ARENA_BYTES = 40_000_000  # glibc keeps freed blocks of up to 32 MiB for itself

Numbers = NDArray[np.int32]
Rows = dict[int, tuple[Numbers, NDArray[Any]]]  # for each concept, its terms and their frequencies


class ConceptVectors(NamedTuple):
    terms: list[str]
    words: list[str]
    idf: NDArray[np.float32]
    postings: csr_array


def build_vectors(
    documents: Documents, cache: CountCache, names: Iterable[str], settings: IndexSettings, threads: int
) -> ConceptVectors:
    """Count each term's documents, drop rare terms, then pool, select, weight and invert.

    The stems in the topics' `names` are never too rare. Nor, by default, are those of the user's own
    topics with the least text, since one word may be all that tells such a topic from the others.
    """
    n, passes = int(documents.listings.sum()), Passes(documents, cache, threads)
    spared = cache.stems.number(" ".join(names).encode())
    stem_of = cache.stem_of()
    counted = passes.run("Counting", lambda _, chunks: frequencies(chunks, stem_of, len(cache.stems)))
    stem_df, occurrences = (reduce(np.add, each) for each in zip(*counted, strict=True))
    del counted

    common = stem_df >= (settings.min_documents or min(MIN_DOCUMENTS, 1 + n // LISTINGS_A_STEP))
    common[spared] = True
    if not settings.min_documents:
        common[stem_of[cache.read(passes.of_short_topics()) >> WORD_SHIFT]] = True
    stems = np.flatnonzero(common & (stem_df > 0) & (stem_df < n))  # what every document holds weighs nothing
    term_of = _positions(stems, len(stem_df))[stem_of]  # all dropped stems share one last term
    by_name = cache.stems.alphabetical(stems)

    select = partial(_select, documents, term_of, stem_df[stems], _positions(by_name, len(stems)), settings)
    rows = {concept: row for lane in passes.run("Pooling", select) for concept, row in lane.items()}
    del passes  # inverting is the peak of a build's memory
    used, postings = _invert(rows, idf(stem_df[stems[by_name]], n))

    stems = stems[by_name[used]]
    term_of = _positions(stems, len(stem_df))[stem_of]
    words = np.flatnonzero((term_of < len(stems)) & (occurrences > 0))
    readable = readable_words(term_of[words], occurrences[words], cache.words.tokens(words))
    return ConceptVectors(cache.stems.tokens(stems), readable, idf(stem_df[stems], n), postings)


def _invert(rows: Rows, idfs: NDArray[np.float32]) -> tuple[NDArray[np.intp], csr_array]:
    """The terms that some concept has, and their postings with ltc weights. This empties `rows`.

    It takes some concepts at a time, since SciPy would hold several copies of the whole matrix.
    """
    steps = list(batches_by_size(range(len(rows)), lambda concept: len(rows[concept][0]), ENTRIES_A_STEP))
    sizes = np.zeros(len(idfs), np.int64)
    for terms, _ in rows.values():
        sizes[terms] += 1
    starts = np.append(0, np.cumsum(sizes)).astype(np.int32 if sizes.sum() < 2**31 else np.int64)
    weights, holders = np.empty(starts[-1], np.float32), np.empty(starts[-1], np.int32)
    free, concepts = np.array(starts[:-1], np.int64), len(rows)
    for step in steps:
        columns, data = zip(*map(rows.pop, step), strict=True)
        arrays = (
            np.concatenate(data, dtype=np.float32),
            np.concatenate(columns),
            np.cumsum([0, *map(len, columns)], dtype=np.int32),
        )
        by_term = ltc(csr_array(arrays, (len(step), len(idfs))), idfs).tocsc()
        added = np.diff(by_term.indptr)
        places = np.repeat(free - by_term.indptr[:-1], added) + np.arange(by_term.nnz)
        weights[places], holders[places] = by_term.data, by_term.indices + step[0]
        free += added
    used = np.flatnonzero(sizes)
    return used, csr_array((weights, holders, np.append(starts[used], starts[-1])), (len(used), concepts))


def _positions(chosen: NDArray[np.integer], size: int) -> Numbers:
    """For each number below `size`, its position in `chosen`, or else `len(chosen)`."""
    positions = np.full(size, len(chosen), np.int32)
    positions[chosen] = np.arange(len(chosen))
    return positions


def _select(
    documents: Documents,
    term_of: Numbers,
    df: NDArray[np.integer],
    rank: Numbers,
    settings: IndexSettings,
    concepts: list[int],
    chunks: Iterable[Chunk],
) -> Rows:
    """For each concept, its attributes by their `rank` in the alphabet, and their weighted term frequency.

    Ties in the criterion go to the higher weighted term frequency, and then to the first stem.
    """
    n, parents, k = documents.listings.sum(), documents.tree.parents, settings.attributes
    sizes = documents.listings.tolist()
    weights = amounts(settings.title_weight, settings.description_weight)
    rows, arena = {}, _Arena()
    for concept, (terms, hits, tf) in pool_subtrees(chunks, concepts, parents, len(df), term_of, weights):
        if parents[concept] >= 0:
            sizes[parents[concept]] += sizes[concept]
        if len(terms) > k:
            by_df = settings.select == "df"  # which has no use for the costly look-up of global frequencies
            scores = hits if by_df else CRITERIA[settings.select](hits, df.take(terms), sizes[concept], n)
            floor = np.partition(scores[: 16 * k], -k)[-k]  # a close one, as common terms are met first
            near = np.flatnonzero(scores >= floor)
            chosen = near[highest([scores[near], tf[near], -rank.take(terms[near])], k)]
            terms, tf = terms[chosen], tf[chosen]
        narrow = tf.astype(np.min_scalar_type(int(tf.max(initial=0))))
        rows[concept] = arena.copy(rank.take(terms)), arena.copy(narrow)
    return rows


class _Arena:
    """Keeps many small arrays in a few large ones, whose memory the system takes back when they are freed."""

    def __init__(self) -> None:
        self._free = np.empty(0, np.uint8)

    def copy(self, array: NDArray[Any]) -> NDArray[Any]:
        if array.nbytes > len(self._free):
            self._free = np.empty(max(array.nbytes, ARENA_BYTES), np.uint8)
        kept = self._free[: array.nbytes].view(array.dtype)
        kept[:] = array
        self._free = self._free[-(-array.nbytes // 8) * 8 :]
        return kept
