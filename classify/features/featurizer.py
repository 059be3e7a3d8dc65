"""A fitted feature set: the one road from documents to vectors for models, pipelines and feature files."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from scipy import sparse

from crawler import StorageError, batches_by_size
from indexer import Analyzer, Index

from ..corpora.corpus import Document
from .extractors import Words
from .registry import feature_set, language_of
from .settings import FeatureSettings
from .space import Extractor, FeatureSpace, Labels, extract

KnowledgeBase = str | os.PathLike[str] | Index | None

BATCH_CHARACTERS = 4_000_000
CHARACTERS_PER_ROW = 1000  # a vector takes about as much memory as this much more text would


@dataclass(frozen=True)
class Featurizer:
    name: str
    settings: FeatureSettings
    index: Index | None
    extractors: Mapping[str, Extractor]
    space: FeatureSpace

    @classmethod
    def fit(
        cls,
        name: str,
        kb: KnowledgeBase,
        settings: FeatureSettings,
        documents: Sequence[Document],
        labels: Labels,
    ) -> tuple[Self, sparse.csr_array]:
        """Learn the feature set `name`, and return it with the documents' own vectors."""
        index = open_index(kb)
        settings = replace(settings, language=language_of(index, settings))
        features = feature_set(name, index, settings)
        blocks = extract(features.extractors, documents)
        space = features.fit(blocks, labels)
        needed = None if name == "words" else index
        return cls(name, settings, needed, features.extractors, space), space.transform(blocks)

    def transform(self, documents: Iterable[Document]) -> sparse.csr_array:
        vectors = [
            self.space.transform(extract(self.extractors, each)) for each in [*batches(documents)] or [[]]
        ]
        return vectors[0] if len(vectors) == 1 else sparse.vstack(vectors, format="csr")

    def to_json(self) -> dict[str, Any]:
        words = self.extractors.get("word")
        return {
            "name": self.name,
            "settings": asdict(self.settings),
            "index": self.index and self.index.build_id,
            "analyzer": words.analyzer.to_json() if isinstance(words, Words) else None,
            "space": self.space.to_json(),
        }

    @classmethod
    def from_json(cls, record: Mapping[str, Any], kb: KnowledgeBase) -> Self:
        """Refuses any index but the one that the features were learned with."""
        index = open_index(kb) if record["index"] else None
        if record["index"] != (index and index.build_id):
            found = f"the knowledge base now holds build {index.build_id}" if index else "there is no --kb"
            raise StorageError(
                f"These features were fitted with index build {record['index']}, but {found}; "
                "fit them again, or use a saved model, which keeps its own index."
            )
        settings = FeatureSettings.of(**record["settings"])
        space = FeatureSpace.from_json(record["space"])
        offered = feature_set(record["name"], index, settings).extractors
        extractors = {each.kind: offered[each.kind] for bag in space.bags for each in bag.vocabularies}
        if record["analyzer"]:
            extractors["word"] = Words(Analyzer.from_json(record["analyzer"]), settings.title_weight)
        return cls(record["name"], settings, index, extractors, space)


def open_index(kb: KnowledgeBase) -> Index | None:
    return kb if kb is None or isinstance(kb, Index) else Index.open(kb)


def batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    return batches_by_size(documents, lambda each: len(each.text) + CHARACTERS_PER_ROW, BATCH_CHARACTERS)
