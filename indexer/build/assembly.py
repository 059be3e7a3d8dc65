"""The steps of a build, in order: prune, count what changed, compute the vectors."""

import logging
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import orjson
from scipy.sparse import csr_array

from crawler import Executor, InputError, Store, read_snapshot

from ..search.files import cache_path
from ..text.analyzer import Analyzer
from .cache import CountCache, DamagedCacheError
from .count import MAX_THREADS, refresh_counts
from .documents import Documents
from .reading import count_parts
from .settings import IndexSettings
from .vectors import ConceptVectors, build_vectors

log = logging.getLogger(__name__)

SAMPLE_WORDS = 200


class Assembled(NamedTuple):
    contents: dict[str, Any]  # by file name
    facts: dict[str, Any]  # for the manifest
    revision: int
    analyzed: int
    postings: csr_array


def assemble(
    store: Store, settings: IndexSettings, analyzer: Analyzer, rules: object, executor: Executor
) -> Assembled:
    """Compute all but the latent vectors. `rules` stands for all else that decides a page's counts."""
    documents = Documents.of(read_snapshot(store), settings)
    _check_concepts(documents, settings)
    recipe = orjson.dumps([analyzer.to_json(), rules, settings.noise_filter]).decode()

    def attempt() -> tuple[int, ConceptVectors, dict[str, int]]:
        with closing(CountCache(path, analyzer, recipe)) as cache:
            task = partial(count_parts, analyzer=analyzer, filtered=settings.noise_filter)
            analyzed = refresh_counts(cache, store, documents, executor, task)
            names = analyzer.terms(b" ".join(part.title for part in documents.names.values()).decode())
            vectors = build_vectors(documents, cache, names, settings, min(executor.slots, MAX_THREADS))
            return analyzed, vectors, cache.left_out(documents.parts["key"])

    path = cache_path(store)
    try:
        analyzed, vectors, left_out = attempt()
    except DamagedCacheError:
        log.warning("%s is damaged, so all text is analyzed again.", path)
        path.unlink()
        analyzed, vectors, left_out = attempt()
    if not vectors.terms:
        raise InputError(
            "The listings hold no words that tell their topics apart; "
            "run `odpkit crawl`, import more text, or lower --min-documents."
        )

    listings = int(documents.listings.sum())
    sample = vectors.words[:: 1 + len(vectors.words) // SAMPLE_WORDS]
    facts = {
        "concepts": len(documents.order),
        "terms": len(vectors.terms),
        "documents": listings,
        "dropped": len(documents.snapshot.listings) - listings,
        "left_out": left_out,
        "stemmer_sample": [" ".join(sample), " ".join(analyzer.stem(sample))],
    }
    contents, revision = _contents(documents, vectors), documents.snapshot.revision
    return Assembled(contents, facts, revision, analyzed, vectors.postings)


def _contents(documents: Documents, vectors: ConceptVectors) -> dict[str, Any]:
    topics, known = documents.concept_of_topics(), documents.snapshot.identifiers
    return {
        "concepts.json": documents.tree.concepts,
        "parents.npy": np.array(documents.tree.parents, np.int32),
        "topics.json": list(topics),
        "topic_concepts.npy": np.fromiter(topics.values(), np.int32),
        "identifiers.json": {path: known[path] for path in documents.tree.concepts if path in known},
        "terms.json": vectors.terms,
        "words.json": vectors.words,
        "idf.npy": vectors.idf,
        "postings.data.npy": vectors.postings.data,
        "postings.indices.npy": vectors.postings.indices,
        "postings.indptr.npy": vectors.postings.indptr,
    }


def _check_concepts(documents: Documents, settings: IndexSettings) -> None:
    """Stop a build that would leave fewer than two concepts, and name what to change."""
    if len(documents.order) >= 2:
        return
    catalog = documents.snapshot
    listed = len(catalog.listings)
    unfolded = Documents.of(catalog, replace(settings, min_listings=1))
    if len(unfolded.order) >= 2:
        cause, cure = "Folding small topics", "lower --min-listings, to 1 for all topics"
    elif len(Documents.of(catalog, replace(settings, min_listings=1, max_depth=1000)).order) >= 2:
        cause, cure = "Folding deep topics", "raise --max-depth"
    elif dropped := listed - documents.listings.sum():
        cause = f"Dropping branches with {dropped:,} of the {listed:,} listings"
        cure = "change --include, --exclude or --language, and perhaps --min-listings"
    else:
        cause, cure = "This catalog", "no --min-listings helps, so import listings under two topics or more"
    raise InputError(f"{cause} leaves fewer than two concepts; {cure}.")
