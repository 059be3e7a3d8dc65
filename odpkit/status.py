"""The state of a whole knowledge base."""

import os
from typing import Any

import crawler
import indexer


def kb_status(kb: str | os.PathLike[str]) -> dict[str, Any]:
    """What `odpkit status --json` prints: the catalog's and the crawl's counts, a forecast, and the index.

    A pack has only the index.
    """
    place = indexer.locate_kb(kb)
    status = {} if place.is_file() else crawler.crawl_status(place)
    index = status["index"] = indexer.index_status(place)
    if index and not index["stale"]:  # which may have told the language from the text
        status["language"] = index["options"]["language"]
    return status
