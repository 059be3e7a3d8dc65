"""What the indexer sees and what it makes, as records for `odpkit export`."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

from crawler import Store, local_executor, sites_with_pages

from .build.parts import SITE, read_parts
from .build.reading import page_records, process_parts
from .build.status import OPTIONS, language_of
from .builtin import locate_kb
from .search.index import Index
from .text.analyzer import Analyzer

SITES_A_WORKER = 256  # whose records wait in memory, so that they come out in order


def export_pages(kb: str | os.PathLike[str]) -> Iterator[dict[str, Any]]:
    """Each stored page's `site`, `url`, `title` and main `text`, and why it is `left_out`, or None."""
    with Store(locate_kb(kb)) as store, local_executor() as executor:
        analyzer = Analyzer(language_of(store))
        filtered = store.recall(OPTIONS, {}).get("noise_filter", True)
        task = partial(page_records, analyzer=analyzer, filtered=filtered)
        keys, at_once = SITE + sites_with_pages(store)["id"], SITES_A_WORKER * executor.slots
        for first in range(0, len(keys), at_once):
            done = process_parts(executor, task, read_parts(store, {}, keys[first : first + at_once]))
            for _, records in sorted((batch[0].key, records) for batch, records in done):
                yield from records


def export_concepts(kb: str | os.PathLike[str]) -> Iterator[dict[str, Any]]:
    """Each `concept` with its `attributes`: readable words and their weights, heaviest first."""
    index = Index.open(kb)
    vectors = index.postings.tocsc()
    for concept, (start, end) in zip(index.concepts, pairwise(vectors.indptr), strict=True):
        attributes = index.readable(vectors.indices[start:end], vectors.data[start:end])
        yield {**index.record_of(concept), "attributes": attributes}
