"""What the indexer sees and what it makes, as records for `odpkit export`."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

from crawler import Crashed, Store, batches_by_size, fan_out, local_executor, read_bundle

from .build.analysis import BATCH_SECONDS, CRASHED, site_text
from .build.status import OPTIONS
from .html.main_text import PageText
from .html.site_text import read_page
from .search.index import Index
from .text.analyzer import Analyzer

_NEXT_SITES = """
    SELECT sites.id, url, data FROM bundles JOIN sites ON sites.id = site_id
    WHERE site_id > ? AND content_hash IS NOT NULL ORDER BY site_id LIMIT ?
"""
SITES_A_BATCH, BATCHES_A_WORKER = 8, 16

Site = tuple[int, str, bytes]


def export_pages(kb: str | os.PathLike[str]) -> Iterator[dict[str, Any]]:
    """Each stored page's `site`, `url`, `title` and main `text`, and why it is `left_out`, or None."""
    with Store(kb) as store, local_executor() as executor:
        analyzer = Analyzer(store.recall("language", "en"))
        filtered = store.recall(OPTIONS, {}).get("noise_filter", True)
        task = partial(_records, analyzer=analyzer, filtered=filtered)
        last, at_once = 0, SITES_A_BATCH * BATCHES_A_WORKER * executor.slots
        while sites := store.connection.execute(_NEXT_SITES, (last, at_once)).fetchall():
            batches = batches_by_size(sites, lambda _: 1, SITES_A_BATCH)
            done = fan_out(executor, task, batches, timeout=BATCH_SECONDS)
            for batch, records in sorted(done, key=lambda each: each[0][0][0]):
                yield from _crashed(batch[0]) if isinstance(records, Crashed) else records
            last = sites[-1][0]


def _records(sites: list[Site], analyzer: Analyzer, filtered: bool) -> list[dict[str, Any]]:
    records = []
    for _, site, bundle in sites:
        pages = read_bundle(bundle)
        reasons = dict(site_text(pages, analyzer, filtered)[1])
        records += [_record(site, each.url, read_page(each), reasons.get(each.url)) for each in pages]
    return records


def _crashed(site: Site) -> list[dict[str, Any]]:
    return [_record(site[1], each.url, PageText("", []), CRASHED) for each in read_bundle(site[2])]


def _record(site: str, url: str, page: PageText, left_out: str | None) -> dict[str, Any]:
    return {"site": site, "url": url, "title": page.title, "text": page.text, "left_out": left_out}


def export_concepts(kb: str | os.PathLike[str]) -> Iterator[dict[str, Any]]:
    """Each `concept` with its `attributes`: readable words and their weights, heaviest first."""
    index = Index.open(kb)
    vectors = index.postings.tocsc()
    for concept, (start, end) in zip(index.concepts, pairwise(vectors.indptr), strict=True):
        attributes = index.readable(vectors.indices[start:end], vectors.data[start:end])
        yield {"concept": concept, "attributes": attributes}
