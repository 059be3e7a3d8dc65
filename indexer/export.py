"""What the indexer sees and what it makes, as records for `odpkit export`."""

import os
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from crawler import Store, read_bundle

from .analysis import site_text
from .analyzer import Analyzer
from .index import Index
from .noise import read_page
from .status import OPTIONS

_NEXT_SITE = """
    SELECT sites.id, url, data FROM bundles JOIN sites ON sites.id = site_id
    WHERE site_id > ? AND content_hash IS NOT NULL ORDER BY site_id LIMIT 1
"""


def export_pages(kb: str | os.PathLike[str]) -> Iterator[dict[str, Any]]:
    """Each stored page's `site`, `url`, `title` and main `text`, and why it is `left_out`, or None."""
    with Store(kb) as store:
        analyzer = Analyzer(store.recall("language", "en"))
        filtered = store.recall(OPTIONS, {}).get("noise_filter", True)
        last = 0
        while rows := store.connection.execute(_NEXT_SITE, [last]).fetchall():  # no read outlasts a site
            ((last, site, bundle),) = rows
            pages = read_bundle(bundle)
            reasons = dict(site_text(pages, analyzer, filtered)[1])
            for stored in pages:
                page = read_page(stored)
                record = {"site": site, "url": stored.url, "title": page.title, "text": page.text}
                yield {**record, "left_out": reasons.get(stored.url)}


def export_concepts(kb: str | os.PathLike[str]) -> Iterator[dict[str, Any]]:
    """Each `concept` with its `attributes`: readable words and their weights, heaviest first."""
    index = Index.open(kb)
    vectors = index.postings.tocsc()
    for concept, (start, end) in zip(index.concepts, pairwise(vectors.indptr), strict=True):
        attributes = index.readable(vectors.indices[start:end], vectors.data[start:end])
        yield {"concept": concept, "attributes": attributes}
