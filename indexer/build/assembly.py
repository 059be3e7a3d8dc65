"""The steps of a build, in order: prune, count what changed, compute the vectors, project them."""

import logging
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import orjson

from crawler import Executor, InputError, Store

from ..search.files import cache_path
from ..text.analyzer import Analyzer
from .cache import CountCache, DamagedCacheError
from .count import MAX_THREADS, refresh_counts
from .documents import Documents
from .latent import latent_vectors
from .settings import IndexSettings
from .snapshot import Catalog
from .vectors import Vectors, build_vectors

log = logging.getLogger(__name__)

SAMPLE_WORDS = 200


class Assembled(NamedTuple):
    contents: dict[str, Any]  # by file name
    facts: dict[str, Any]  # for the manifest
    revision: int
    analyzed: int


def assemble(
    store: Store, settings: IndexSettings, analyzer: Analyzer, rules: object, executor: Executor
) -> Assembled:
    """Compute all that an index holds. `rules` stands for whatever else decides a page's counts."""
    catalog = Catalog.read(store)
    documents = Documents.of(catalog, settings)
    _check_concepts(catalog, documents, settings)
    recipe = orjson.dumps([analyzer.to_json(), rules, settings.noise_filter]).decode()

    def attempt() -> tuple[int, Vectors, dict[str, int]]:
        with closing(CountCache(path, analyzer, recipe)) as cache:
            wanted = documents.parts["key"]
            analyzed = refresh_counts(
                cache, store, catalog, wanted, executor, analyzer, settings.noise_filter
            )

            names = analyzer.terms(" ".join(catalog.names.values()))
            vectors = build_vectors(documents, cache, names, settings, min(executor.slots, MAX_THREADS))
            return analyzed, vectors, cache.left_out(wanted)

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
        "dropped": len(catalog.listings) - listings,
        "left_out": left_out,
        "stemmer_sample": [" ".join(sample), " ".join(analyzer.stem(sample))],
    }
    return Assembled(_contents(documents, vectors, settings.latent), facts, catalog.revision, analyzed)


def _contents(documents: Documents, vectors: Vectors, dims: int) -> dict[str, Any]:
    contents = {
        "concepts.json": documents.tree.concepts,
        "parents.npy": np.array(documents.tree.parents, np.int32),
        "terms.json": vectors.terms,
        "words.json": vectors.words,
        "idf.npy": vectors.idf,
        "postings.data.npy": vectors.postings.data,
        "postings.indices.npy": vectors.postings.indices,
        "postings.indptr.npy": vectors.postings.indptr,
    }
    if dims:
        contents["latent.npy"] = latent_vectors(vectors.postings, dims)
    return contents


def _check_concepts(catalog: Catalog, documents: Documents, settings: IndexSettings) -> None:
    """Stop a build that would leave fewer than two concepts, and name what to change."""
    if len(documents.order) >= 2:
        return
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
