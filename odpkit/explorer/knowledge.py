"""What the server answers from: a knowledge base that others may be crawling or rebuilding, and a model."""

import os
from pathlib import Path
from typing import Any

import classify
from crawler import Store, current_build
from indexer import Index, index_status

from ..datasets import CURLIE_CREDIT
from ..status import kb_status
from .browsing import ConceptTree, listings_of


class Knowledge:
    """It may lack an index, as during a first crawl, or crawl.db, but not both."""

    def __init__(self, kb: str | os.PathLike[str], model: str | None) -> None:
        self._kb = Path(kb).absolute()
        self._tree: ConceptTree | None = None
        self.model = classify.Model.load(model) if model else None
        if self._has_catalog():
            Store(kb).close()
        if not self._has_catalog() or current_build(self._kb / "index"):
            self.tree().index.match(["warm up"])

    def tree(self) -> ConceptTree:
        """That of the newest index. A request holds on to one, so it never sees parts of two."""
        tree, build = self._tree, current_build(self._kb / "index")
        if tree is None or build not in (None, tree.index.folder):
            tree = self._tree = ConceptTree(Index.open(self._kb))
        return tree

    def status(self) -> dict[str, Any]:
        """That of `odpkit status`, with the model's labels and the credit that the catalog asks for."""
        status: dict[str, Any] = {"name": self._kb.name, "labels": self.model and self.model.labels}
        if not self._has_catalog():
            return status | {"index": index_status(self._kb), "credit": None}
        with Store(self._kb) as store:
            from_odp = store.scalar("SELECT 1 FROM sources WHERE kind = 'odp'")
        return status | kb_status(self._kb) | {"credit": CURLIE_CREDIT if from_odp else None}

    def listings(self, typed: str, offset: int) -> dict[str, Any]:
        tree = self.tree()
        concept = tree.index.concepts[tree.number(typed)]
        if not self._has_catalog():
            return {"listings": [], "outcomes": {}, "total": 0}
        with Store(self._kb) as store:
            return listings_of(store, concept, offset)

    def _has_catalog(self) -> bool:
        return (self._kb / "crawl.db").exists()
