"""Stored listings and sites as plain text. Workers parse the pages, so one that crashes costs only itself."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from crawler import StorageError, Store, StoredPage, listing_contents, local_executor, read_bundle

from .build.parts import Part
from .build.reading import process_parts
from .html.site_text import read_page


def site_texts(bundles: Iterable[tuple[int, bytes]], limit: int) -> dict[int, str]:
    """For each numbered bundle of pages, about `limit` characters of their titles and main text."""
    return dict(_parsed((Part(number, 0, bundle=bundle) for number, bundle in bundles if bundle), limit))


def listing_texts(store: Store, ids: NDArray[np.int64], limit: int) -> Iterator[tuple[int, str]]:
    """The id of each listing, with about `limit` characters of its title, description and own text."""
    pages = []
    for number, _, is_html, *fields in listing_contents(store, ids):
        if is_html:
            pages.append(number)
        else:
            yield number, b"\n".join(filter(None, fields))[: 4 * limit].decode(errors="ignore")[:limit]
    yield from _parsed((Part(*row) for row in listing_contents(store, pages)), limit)


def _parsed(parts: Iterable[Part], limit: int) -> Iterator[tuple[int, str]]:
    with local_executor() as executor:
        for batch, texts in process_parts(executor, partial(_summaries, limit=limit), parts):
            yield from zip((part.key for part in batch), texts, strict=True)


def _summaries(parts: list[Part], limit: int, job_size: int) -> list[str]:
    return [_summary(part, limit, job_size) for part in parts]


def _summary(part: Part, limit: int, job_size: int) -> str:
    """Each page but the last may take half of the room that is left. A repeated block counts once."""
    try:
        pages = (
            read_bundle(part.bundle)
            if part.bundle
            else [StoredPage("", "text/html; charset=utf-8", part.text)]
        )
    except StorageError:
        pages = []
    texts, seen = [part.title.decode(errors="ignore"), part.description.decode(errors="ignore")], set()
    for position, stored in enumerate(pages):
        if position not in part.skip and limit >= 100:
            page = read_page(stored, job_size)
            blocks = [block for block in (page.title, *page.blocks) if block not in seen]
            seen.update(blocks)
            texts.append("\n".join(blocks)[: limit if stored is pages[-1] else limit // 2])
            limit -= len(texts[-1])
    return "\n".join(filter(None, texts))
