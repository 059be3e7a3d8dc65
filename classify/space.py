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

from .corpus import Document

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


class Part(Protocol):
    """Some columns of a feature space."""

    @property
    def names(self) -> list[str]: ...

    def transform(self, blocks: Blocks) -> sparse.csr_array: ...


@dataclass(frozen=True)
class Vocabulary:
    """The names of one kind that became features, each with its column among them and its IDF."""

    kind: str
    columns: Mapping[str, int]
    idf: NDArray[np.float32]

    @classmethod
    def learn(cls, kind: str, block: Block, keep: NDArray[np.int64]) -> Self:
        ordered = sorted(keep.tolist(), key=block.names.__getitem__)
        weights = idf(block.document_frequency()[ordered], block.counts.shape[0]).astype(np.float32)
        return cls(kind, {block.names[j]: column for column, j in enumerate(ordered)}, weights)

    def counts(self, block: Block) -> sparse.csr_array:
        """The block's counts in our columns."""
        used = block.frequent(1)
        found = np.array([self.columns.get(block.names[j], -1) for j in used.tolist()], dtype=np.int32)
        rows, columns = used[found >= 0].astype(np.int32), found[found >= 0]
        shape = (len(block.names), len(self.columns))
        return block.counts @ sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)


@dataclass(frozen=True)
class Bag:
    """Vocabularies that are weighted and brought to length `weight` together."""

    vocabularies: tuple[Vocabulary, ...]
    weight: float = 1.0
    weighting: str = "ltc"  # SMART: log or binary frequency, IDF or none, cosine

    @classmethod
    def learn(cls, blocks: Blocks, keep: Mapping[str, NDArray[np.int64]], weighting: str = "ltc") -> Self:
        """A bag of the columns `keep[kind]` of each kind."""
        return cls(tuple(Vocabulary.learn(kind, blocks[kind], keep[kind]) for kind in keep), 1.0, weighting)

    @property
    def names(self) -> list[str]:
        return [f"{each.kind}:{name}" for each in self.vocabularies for name in each.columns]

    def transform(self, blocks: Blocks) -> sparse.csr_array:
        counts = side_by_side([each.counts(blocks[each.kind]) for each in self.vocabularies])
        weights = np.concatenate([each.idf for each in self.vocabularies])
        if self.weighting[0] == "b":
            counts.data[:] = 1
        if self.weighting[1] == "n":
            weights[:] = 1
        return ltc(counts, weights) * np.float32(self.weight)


@dataclass(frozen=True)
class FeatureSpace:
    """All that was learned from the training documents, as plain data."""

    parts: tuple[Part, ...]

    @property
    def names(self) -> list[str]:
        """Each column as `kind:name`, such as `word:copper` or `concept:Top/Science`."""
        return [name for part in self.parts for name in part.names]

    def transform(self, blocks: Blocks) -> sparse.csr_array:
        return side_by_side([part.transform(blocks) for part in self.parts])


class FeatureSet(Protocol):
    @property
    def extractors(self) -> Mapping[str, Extractor]: ...

    def fit(self, blocks: Blocks, labels: Labels) -> FeatureSpace: ...


def extract(features: FeatureSet, documents: Sequence[Document]) -> dict[str, Block]:
    return {kind: extractor(documents) for kind, extractor in features.extractors.items()}


def take_rows(blocks: Blocks, rows: Any) -> dict[str, Block]:
    return {kind: block[rows] for kind, block in blocks.items()}


def side_by_side(matrices: Sequence[sparse.csr_array]) -> sparse.csr_array:
    """Join columns, as float32 with the 32-bit indices that liblinear needs."""
    joined = sparse.csr_array(sparse.hstack(matrices, format="csr", dtype=np.float32))
    joined.indices, joined.indptr = sparse.safely_cast_index_arrays(joined, np.int32)
    return joined
