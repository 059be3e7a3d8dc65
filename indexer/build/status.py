"""What a knowledge base remembers of its index, and whether that index is up to date."""

import os
from pathlib import Path
from typing import Any

from crawler import Store, sample_text

from ..builtin import locate_kb
from ..search.files import BuildFiles, current_index
from ..text.language import detect_language

# Keys in crawl.db's table of remembered values.
OPTIONS = "index_options"
BUILT = "index_built"  # the build's id, and the revision of the catalog that it was built from


def index_status(kb: str | os.PathLike[str]) -> dict[str, Any] | None:
    """The size and options of the current index, and whether the catalog has changed since; None if none."""
    kb = locate_kb(kb)
    files = current_index(kb)
    if files is None:
        return None
    facts = {key: files.manifest[key] for key in ("concepts", "terms", "documents", "left_out", "options")}
    return {**facts, "stale": _is_stale(kb, files), "build_id": files.manifest["id"]}


def language_of(store: Store) -> str:
    """The language that the user gave. If there is none, that of the user's own listings, or else English."""
    return store.recall("language") or detect_language(sample_text(store))


def is_current(store: Store, files: BuildFiles) -> bool:
    return bool(store.recall(BUILT) == [files.manifest["id"], store.revision])


def _is_stale(kb: str | os.PathLike[str], files: BuildFiles) -> bool:
    if not Path(kb, "crawl.db").exists():
        return False
    with Store(kb) as store:
        return not is_current(store, files)
