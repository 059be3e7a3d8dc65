"""BuildVectors (Gabrilovich and Markovitch 2007, figure 1), in two passes over the cached counts."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .analyzer import readable_words
from .cache import CountCache
from .documents import Chunk, Documents
from .entries import amounts
from .pooling import Pool, add_occurrences, pool_subtrees
from .selection import CRITERIA, highest
from .settings import IndexSettings
from .weighting import idf, ltc

MIN_DOCUMENTS = 5
LISTINGS_A_STEP = 250  # a small catalog's threshold starts at 1, and grows by 1 with each such number


class Vectors(NamedTuple):
    terms: list[str]
    words: list[str]
    idf: NDArray[np.float32]
    postings: csr_array


def build_vectors(
    documents: Documents,
    chunks: Callable[[str], Iterator[Chunk]],
    cache: CountCache,
    names: Iterable[str],
    settings: IndexSettings,
) -> Vectors:
    """Count each term's documents, drop rare terms, then pool, select, weight and invert.

    `chunks(label)` starts a pass over the counts. The stems in the topics' `names` are never too rare.
    """
    n = int(documents.listings.sum())
    spared = cache.stems.number(" ".join(names).encode())
    stem_of = cache.stem_of()
    stem_df, occurrences = _frequencies(chunks("Counting"), stem_of, len(cache.stems))

    common = stem_df >= (settings.min_documents or min(MIN_DOCUMENTS, 1 + n // LISTINGS_A_STEP))
    common[spared] = True
    stems = np.flatnonzero(common & (stem_df > 0) & (stem_df < n))  # what every document holds weighs nothing
    terms = cache.stems.tokens(stems)
    by_name = sorted(range(len(terms)), key=terms.__getitem__)
    stems, df = stems[by_name], stem_df[stems[by_name]]
    term_of_stem = np.full(len(stem_df), len(stems), np.int32)  # all dropped stems share one last term
    term_of_stem[stems] = np.arange(len(stems))
    term_of = term_of_stem[stem_of]

    attributes = _select(documents, chunks("Pooling"), term_of, df, settings)
    postings = ltc(attributes, idf(df, n)).T.tocsr()

    used = np.flatnonzero(np.diff(postings.indptr))
    place = np.full(len(stems) + 1, -1)
    place[used] = np.arange(len(used))
    words = np.flatnonzero((place[term_of] >= 0) & (occurrences > 0))
    starts = np.append(postings.indptr[used], postings.indptr[-1:])
    return Vectors(
        cache.stems.tokens(stems[used]),
        readable_words(place[term_of[words]], occurrences[words], cache.words.tokens(words)),
        idf(df[used], n),
        csr_array((postings.data, postings.indices, starts), shape=(len(used), len(documents.order))),
    )


def _frequencies(
    chunks: Iterable[Chunk], stem_of: NDArray[np.int32], stems: int
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """How many documents hold each stem, and how often each word occurs."""
    everything, counts = Pool(stems), amounts()
    occurrences = np.zeros(len(stem_of), np.int64)
    for chunk in chunks:
        everything.add_documents(chunk, 0, len(chunk.documents), stem_of, counts)
        add_occurrences(chunk.entries, counts, occurrences)
    pooled = everything.drain()
    df = np.zeros(stems, np.int32)
    df[pooled.terms] = pooled.df
    return df, occurrences


def _select(
    documents: Documents,
    chunks: Iterable[Chunk],
    term_of: NDArray[np.int32],
    df: NDArray[np.int32],
    settings: IndexSettings,
) -> csr_array:
    """Concepts × terms: the weighted term frequency of each concept's attributes.

    Ties in the criterion go to the higher weighted term frequency, and then to the first stem.
    """
    n, parents = documents.listings.sum(), documents.tree.parents
    sizes = documents.listings.tolist()
    weights = amounts(settings.title_weight, settings.description_weight)
    rows = {}
    for concept, (terms, hits, tf) in pool_subtrees(
        chunks, documents.order, parents, len(df), term_of, weights
    ):
        if parents[concept] >= 0:
            sizes[parents[concept]] += sizes[concept]
        if len(terms) > settings.attributes:
            scores = CRITERIA[settings.select](hits, df.take(terms), sizes[concept], n)
            chosen = highest([scores, tf, -terms], settings.attributes)
            terms, tf = terms[chosen], tf[chosen]
        rows[concept] = terms, tf.astype(np.float32)
    columns, data = zip(*(rows.pop(concept) for concept in range(len(parents))), strict=True)
    starts = np.cumsum([0, *map(len, columns)])
    starts = starts.astype(np.int32) if starts[-1] < 2**31 else starts
    return csr_array((np.concatenate(data), np.concatenate(columns), starts), shape=(len(parents), len(df)))
