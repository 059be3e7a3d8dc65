"""The two steps from documents to vectors, kept apart so that no test document can shape a feature.

1. An `Extractor` counts things in each document alone. It learns nothing, so its `Block` can be made once
   for a whole corpus and sliced for every fold.
2. A `FeatureSet` learns a `FeatureSpace` (which columns, their IDF, their weight) from training rows.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from itertools import repeat
from typing import Any, Concatenate, Protocol, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from indexer import idf as plain_idf
from indexer import ltc

from ..corpora.corpus import Document
from .matrices import grouping, side_by_side

Labels = NDArray[np.bool_]  # documents × labels
Rarity = Callable[[Any, int], Any]  # (documents with a name, all documents) → its weight, such as IDF


@dataclass(frozen=True)
class Block:
    """Documents × names: how much of each name is in each document."""

    names: Sequence[str]
    counts: sparse.csr_array

    def __getitem__(self, rows: Any) -> Self:
        return replace(self, counts=self.counts[rows])

    def document_frequency(self) -> NDArray[np.int64]:
        found = np.zeros(len(self.names), np.int64)
        np.add.at(found, self.counts.indices, 1)  # `bincount` would copy the indices at twice their size
        return found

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
    def learn(cls, kind: str, block: Block, keep: NDArray[np.int64], rarity: Rarity = plain_idf) -> Self:
        """The names in the columns `keep`, in sorted order."""
        ordered, n = sorted(keep.tolist(), key=block.names.__getitem__), block.counts.shape[0]
        weights = rarity(block.document_frequency()[ordered], n)
        return cls.of(kind, [*map(block.names.__getitem__, ordered)], weights, float(rarity(0, n)))

    @classmethod
    def of(cls, kind: str, columns: Sequence[str], idf: Any, unseen_idf: float = 0.0) -> Self:
        numbered = dict(zip(columns, range(len(columns)), strict=True))
        return cls(kind, numbered, np.asarray(idf, np.float32), unseen_idf)

    def locate(self, block: Block) -> NDArray[np.int32]:
        """Our column for each of the block's names that occurs, or else -1."""
        used, found = block.frequent(1), np.full(len(block.names), -1, np.int32)
        names = block.names if len(used) == len(found) else map(block.names.__getitem__, used.tolist())
        found[used] = np.fromiter(map(self.columns.get, names, repeat(-1)), np.int32, len(used))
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

    @classmethod
    def dense(cls, kind: str, names: Sequence[str], weight: float = 1.0) -> Self:
        """A bag that takes the first dimensions of dense vectors as they are."""
        return cls((Vocabulary.of(kind, names, np.ones(len(names))),), weight, "nnn")

    @property
    def names(self) -> list[str]:
        return [f"{each.kind}:{name}" for each in self.vocabularies for name in each.columns]

    @property
    def width(self) -> int:
        return sum(len(each.columns) for each in self.vocabularies)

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
        moved = np.concatenate(columns).take(values.indices)
        values.data *= (moved >= 0) * np.float32(self.weight)
        vectors = sparse.csr_array((values.data, moved.clip(0), values.indptr), (values.shape[0], width or 1))
        vectors.eliminate_zeros()
        return vectors if width else vectors[:, :0]


@dataclass(frozen=True)
class FeatureSpace:
    """All that was learned from the training documents, as plain data."""

    bags: tuple[Bag, ...]

    @property
    def names(self) -> list[str]:
        """Each column as `kind:name`, such as `word:copper` or `concept:Top/Science`."""
        return [name for bag in self.bags for name in bag.names]

    @property
    def width(self) -> int:
        return sum(bag.width for bag in self.bags)

    @property
    def spans(self) -> dict[str, slice]:
        """The columns of each kind."""
        spans, start = {}, 0
        for each in (each for bag in self.bags for each in bag.vocabularies):
            spans[each.kind] = slice(start, start := start + len(each.columns))
        return spans

    def transform(self, blocks: Blocks) -> sparse.csr_array:
        """The documents' vectors. A row has its entries bag by bag, but in no order within a bag."""
        return side_by_side([bag.transform(blocks) for bag in self.bags])

    def to_json(self) -> list[dict[str, Any]]:
        return [
            vars(bag)
            | {"vocabularies": [vars(each) | {"columns": [*each.columns]} for each in bag.vocabularies]}
            for bag in self.bags
        ]

    @classmethod
    def from_json(cls, bags: list[dict[str, Any]]) -> Self:
        return cls(
            tuple(
                Bag(
                    tuple(Vocabulary.of(**each) for each in bag["vocabularies"]),
                    bag["weight"],
                    bag["weighting"],
                )
                for bag in bags
            )
        )


class FeatureSet(Protocol):
    @property
    def extractors(self) -> Mapping[str, Extractor]: ...

    def fit(self, blocks: Blocks, labels: Labels) -> FeatureSpace: ...


class Batch(list[Document]):
    """Documents that several extractors will read, and the work that they have in common."""

    def __init__(self, documents: Iterable[Document]) -> None:
        super().__init__(documents)
        self.shared: dict[Hashable, Any] = {}


def once_per_batch[**P, T](
    function: Callable[Concatenate[Sequence[Document], P], T],
) -> Callable[Concatenate[Sequence[Document], P], T]:
    """Keep a function's result with the `Batch` that it was given."""

    @wraps(function)
    def kept(documents: Sequence[Document], /, *arguments: P.args, **options: P.kwargs) -> T:
        shared: dict[Hashable, T] = documents.shared if isinstance(documents, Batch) else {}
        if (key := (function, *arguments, *options.items())) not in shared:
            shared[key] = function(documents, *arguments, **options)
        return shared[key]

    return kept


def extract(extractors: Mapping[str, Extractor], documents: Sequence[Document]) -> dict[str, Block]:
    batch = documents if isinstance(documents, Batch) else Batch(documents)
    return {kind: extractor(batch) for kind, extractor in extractors.items()}


def fields_of(documents: Sequence[Document]) -> list[str]:
    """Every text, and then every title."""
    return [each.text for each in documents] + [each.title for each in documents]


def by_document(counts: sparse.csr_array, title_weight: float) -> sparse.csr_array:
    """Add up the rows that were counted from `fields_of`."""
    n = counts.shape[0] // 2
    owners = grouping(np.tile(np.arange(n), 2), n, np.repeat([1, title_weight], n))
    return owners @ sparse.csr_array(
        (counts.data.astype(np.float32), counts.indices, counts.indptr), counts.shape
    )


def take_rows(blocks: Blocks, rows: Any) -> dict[str, Block]:
    return {kind: block[rows] for kind, block in blocks.items()}
