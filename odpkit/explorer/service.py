"""What the server answers from: a knowledge base and a model, which others may replace while it runs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import Any

import classify
from crawler import BUILTIN, InputError, StorageError, Store, current_build, has_odp_source
from indexer import Index, index_status, locate_kb

from ..datasets import CURLIE_CREDIT
from ..status import kb_status
from .browsing import ConceptTree


class ServedKnowledge:
    """A knowledge base. It may lack an index, as during a first crawl, or crawl.db, as a pack does."""

    def __init__(self, kb: str | os.PathLike[str]) -> None:
        self._place = locate_kb(kb).absolute()
        self._name = BUILTIN if kb == BUILTIN else self._place.resolve().name
        self._tree: ConceptTree | None = None
        self._categorizer: classify.Categorizer | None = None
        self._lock = Lock()
        with self.store() as store:
            if not store or current_build(self._place / "index"):
                self.tree().index.match(["warm up"])

    def tree(self) -> ConceptTree:
        """That of the newest index. A request holds on to one, so it never sees parts of two."""
        with self._lock:
            if self._tree is None or not self._tree.index.is_current():
                self._tree = ConceptTree(Index.open(self._place))
            return self._tree

    def categorizer(self) -> classify.Categorizer:
        """That of the newest index. Its first use learns the topics, which is slow for a large directory."""
        index = self.tree().index
        if self._categorizer is None or self._categorizer.index is not index:
            self._categorizer = classify.Categorizer(index)
        return self._categorizer

    @contextmanager
    def store(self) -> Iterator[Store | None]:
        if (self._place / "crawl.db").exists():
            with Store(self._place) as store:
                yield store
        else:
            yield None

    def status(self) -> dict[str, Any]:
        """That of `odpkit status`, with the credit that the catalog asks for."""
        with self.store() as store:
            credit = CURLIE_CREDIT if store and has_odp_source(store) else None
        status = kb_status(self._place) if store else {"index": index_status(self._place)}
        return {"name": self._name, **status, "credit": credit}


class ServedModel:
    """A model's folder, which `train` may fill again."""

    def __init__(self, folder: str) -> None:
        self._folder = Path(folder).absolute()
        self._build = current_build(self._folder)
        self._model = classify.Model.load(folder)
        self._lock = Lock()

    def newest(self) -> classify.Model:
        with self._lock:
            if (build := current_build(self._folder)) not in (None, self._build):
                self._model, self._build = classify.Model.load(self._folder), build
            return self._model


class Service:
    """A knowledge base, a model, or both. With neither, it serves the built-in directory."""

    def __init__(self, kb: str | os.PathLike[str] | None, model: str | None) -> None:
        self._model = ServedModel(model) if model else None
        self._knowledge = None if model and kb in (None, "none") else ServedKnowledge(kb or BUILTIN)

    @property
    def knowledge(self) -> ServedKnowledge:
        if self._knowledge is None:
            raise InputError("This server has only a model; start it with a knowledge base, such as builtin.")
        return self._knowledge

    @property
    def index(self) -> Index:
        return self.knowledge.tree().index

    @property
    def model(self) -> classify.Model:
        if self._model is None:
            raise InputError("This server has no model; start it with --model MODEL.")
        return self._model.newest()

    def browsable(self, concepts: set[str]) -> list[str]:
        """Those of a model's concepts that are served. It may have learned from another knowledge base."""
        with suppress(StorageError):  # there is no index yet
            if concepts and self._knowledge:
                return sorted(filter(self._knowledge.tree().__contains__, concepts))
        return []

    def status(self) -> dict[str, Any]:
        model = self._model.newest() if self._model else None
        status = self._knowledge.status() if self._knowledge else {"name": None, "index": None}
        return status | {"labels": model and model.labels, "model_id": model and model.id}
