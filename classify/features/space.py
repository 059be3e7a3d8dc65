"""The two steps from documents to vectors, kept apart so that no test document can shape a feature.

1. An `Extractor` counts things in each document alone. It learns nothing, so its `Block` can be made once
   for a whole corpus and sliced for every fold.
2. A `FeatureSet` learns a `FeatureSpace` (which columns, their IDF, their weight) from training rows.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from indexer import idf, ltc

from ..corpora.corpus import Document
from .matrices import grouping, side_by_side

Labels = NDArray[np.bool_]  # documents × labels


@dataclass(frozen=True)
class Block:
    """Documents × names: how much of each name is in each document."""

    names: Sequence[str]
    counts: sparse.csr_array

    def __getitem__(self, rows: Any) -> Self:
        return replace(self, counts=self.counts[rows])

    def document_frequency(self) -> NDArray[np.int64]:
        return np.bincount(self.counts.indices, minlength=len(self.names))

    def frequent(self, min_documents: int) -> NDArray[np.int64]:
        """The columns that occur in at least this many documents."""
        return np.flatnonzero(self.document_frequency() >= min_documents)


Blocks = Mapping[str, Block]  # by kind: "word", "concept", ...


class Extractor(Protocol):
    """Hashable, and equal to another that gives the same block."""

    def __call__(self, documents: Sequence[Document]) -> Block: ...


@dataclass(frozen=True)
class Vocabulary:
    """The names of one kind that became features, each with its column among them and its IDF.

    A name that training never saw has no column. If `unseen_idf` is above 0, it still takes its share of
    a document's length, so that one known word among many new ones is not blown up to a whole vector.
    """

    kind: str
    columns: Mapping[str, int]
    idf: NDArray[np.float32]
    unseen_idf: float = 0.0

    @classmethod
    def learn(cls, kind: str, block: Block, keep: NDArray[np.int64], smooth: bool = False) -> Self:
        """With `smooth`, IDF allows for one more document, whose names may be new."""
        ordered = sorted(keep.tolist(), key=block.names.__getitem__)
        n = block.counts.shape[0] + smooth
        columns = {block.names[j]: column for column, j in enumerate(ordered)}
        return cls(kind, columns, idf(block.document_frequency()[ordered], n), float(idf(int(smooth), n)))

    def locate(self, block: Block) -> NDArray[np.int64]:
        """Our column for each of the block's names that occurs, or else -1."""
        used, found = block.frequent(1), np.full(len(block.names), -1)
        found[used] = [self.columns.get(block.names[j], -1) for j in used.tolist()]
        return found


@dataclass(frozen=True)
class Bag:
    """Vocabularies that are weighted and brought to length `weight` together.

    `weighting` is a SMART code: the log of frequency, binary or natural; IDF or none; cosine or none.
    """

    vocabularies: tuple[Vocabulary, ...]
    weight: float = 1.0
    weighting: str = "ltc"

    @classmethod
    def learn(cls, blocks: Blocks, keep: Mapping[str, NDArray[np.int64]], weighting: str = "ltc") -> Self:
        """A bag of the columns `keep[kind]` of each kind."""
        return cls(tuple(Vocabulary.learn(kind, blocks[kind], keep[kind]) for kind in keep), 1.0, weighting)

    @property
    def names(self) -> list[str]:
        return [f"{each.kind}:{name}" for each in self.vocabularies for name in each.columns]

    def transform(self, blocks: Blocks) -> sparse.csr_array:
        values = side_by_side([blocks[each.kind].counts for each in self.vocabularies])
        columns, weights, width = [], [], 0
        for each in self.vocabularies:
            found = each.locate(blocks[each.kind])
            columns.append(np.where(found < 0, -1, found + width))
            weights.append(
                np.append(each.idf, each.unseen_idf)[found] if "t" in self.weighting else found >= 0
            )
            width += len(each.columns)
        if self.weighting.startswith("b"):
            values.data[:] = 1
        if self.weighting != "nnn":
            values = ltc(values, np.concatenate(weights))
        return values @ (grouping(np.concatenate(columns), width).T * np.float32(self.weight))


@dataclass(frozen=True)
class FeatureSpace:
    """All that was learned from the training documents, as plain data."""

    bags: tuple[Bag, ...]

    @property
    def names(self) -> list[str]:
        """Each column as `kind:name`, such as `word:copper` or `concept:Top/Science`."""
        return [name for bag in self.bags for name in bag.names]

    def transform(self, blocks: Blocks) -> sparse.csr_array:
        vectors = side_by_side([bag.transform(blocks) for bag in self.bags])
        vectors.sort_indices()
        return vectors

    def to_json(self) -> list[dict[str, Any]]:
        return [
            vars(bag)
            | {
                "vocabularies": [
                    vars(each) | {"columns": [*each.columns], "idf": each.idf.tolist()}
                    for each in bag.vocabularies
                ]
            }
            for bag in self.bags
        ]

    @classmethod
    def from_json(cls, bags: list[dict[str, Any]]) -> Self:
        def vocabulary(kind: str, columns: list[str], idf: list[float], unseen_idf: float) -> Vocabulary:
            numbered = {name: column for column, name in enumerate(columns)}
            return Vocabulary(kind, numbered, np.array(idf, np.float32), unseen_idf)

        return cls(
            tuple(
                Bag(
                    tuple(vocabulary(**each) for each in bag["vocabularies"]), bag["weight"], bag["weighting"]
                )
                for bag in bags
            )
        )


class FeatureSet(Protocol):
    @property
    def extractors(self) -> Mapping[str, Extractor]: ...

    def fit(self, blocks: Blocks, labels: Labels) -> FeatureSpace: ...


def extract(extractors: Mapping[str, Extractor], documents: Sequence[Document]) -> dict[str, Block]:
    return {kind: extractor(documents) for kind, extractor in extractors.items()}


def take_rows(blocks: Blocks, rows: Any) -> dict[str, Block]:
    return {kind: block[rows] for kind, block in blocks.items()}
