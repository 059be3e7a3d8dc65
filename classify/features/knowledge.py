"""What features take from a knowledge base, as plain arrays that a model can keep."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from indexer import Analyzer, Index, Matcher

from .matrices import grouping, largest_in_rows, unit_rows

KnowledgeBase = str | os.PathLike[str] | Index | None
NO_KNOWLEDGE = "none"

BUILTIN_TERMS, OWN_TERMS = 60_000, 40_000
CONCEPTS_PER_TERM = 16
SHORTEST_ROOT = 5  # letters
LEVELS = np.arange(16, dtype=np.float32) - 7.5
STEP = 0.335  # of a standard deviation: the least squared error for 16 even levels of a normal variable


def open_index(kb: KnowledgeBase) -> Index | None:
    """The index of a knowledge base, or None for None and "none"."""
    if kb is None or kb == NO_KNOWLEDGE:
        return None
    return kb if isinstance(kb, Index) else Index.open(kb)


@dataclass(frozen=True, eq=False, repr=False)
class Knowledge:
    """An index's terms, with the concepts that each evokes and its vector in the latent space.

    It is the whole index or, if `dimensions` is set, a compact edition of a few megabytes. That has the
    commonest terms, the 16 best concepts of each, and vectors of so many dimensions at 4 bits each.
    """

    build_id: str
    under: tuple[str, ...]
    dimensions: int | None
    analyzer: Analyzer
    terms: list[str]
    concepts: list[str]
    idf: NDArray[np.float32]
    parents: NDArray[np.int32]
    postings: sparse.csr_array  # terms × concepts
    latent: NDArray[Any]  # terms × dimensions; in a compact edition, two dimensions to a byte
    scales: NDArray[np.float32]  # of a compact edition's vectors: one for each term, then each dimension
    is_builtin: bool = False

    @staticmethod
    @lru_cache(maxsize=4)
    def of(index: Index, under: tuple[str, ...] = (), dimensions: int | None = None) -> Knowledge:
        """With `under`, only those branches' concepts, and no latent space, which mixes all branches."""
        terms, idf, postings = index.terms, index.idf, index.postings
        latent: Any = None if under else index.latent
        latent = np.zeros((len(idf), 0), np.float32) if latent is None else latent
        scales = np.zeros(0, np.float32)
        if under:
            postings = postings @ sparse.diags_array(index.branches(under), dtype=np.float32)
            postings.sort_indices()
        if dimensions is not None:
            kept = np.sort(np.argsort(idf, kind="stable")[: BUILTIN_TERMS if index.is_builtin else OWN_TERMS])
            terms, idf, postings = [terms[each] for each in kept.tolist()], idf[kept], postings[kept]
            latent, scales = _quantized(_distinctive(latent[kept, :dimensions], postings.sum(axis=1)))
            postings = largest_in_rows(postings, CONCEPTS_PER_TERM)
            postings.data = postings.data.astype(np.float16).astype(np.float32)
        edition = (index.build_id, under, dimensions, index.analyzer, terms, index.concepts)
        return Knowledge(*edition, idf, index.parents, postings, latent, scales, index.is_builtin)

    @property
    def width(self) -> int:
        """The dimensions of the latent space; 0 if there is none."""
        return self.latent.shape[1] if self.dimensions is None else len(self.scales) - len(self.terms)

    def term_ids(self, stems: Iterable[str]) -> NDArray[np.int32]:
        """The position of each stem in `terms`, or -1.

        A compact edition takes an unknown stem for the longest term that it begins or ends with.
        """
        known = self._positions.get
        if self.dimensions is None:
            return np.array([known(stem, -1) for stem in stems], np.int32)
        return np.array([known(stem) or self._root(stem) for stem in stems], np.int32)

    def count(self, texts: Iterable[str]) -> sparse.csr_array:
        """Texts × terms."""
        return self.analyzer.count_known(texts, self.term_ids, len(self.terms))

    def match(self, vectors: sparse.csr_array, k: int) -> sparse.csr_array:
        """Rows × concepts: the scores of the k best concepts for each vector of terms."""
        if self.dimensions is None:
            return sparse.csr_array(self._matcher.top_concepts(vectors, k))
        return largest_in_rows(vectors @ self.postings, k)

    def vectors(self, terms: NDArray[np.integer]) -> NDArray[np.float32]:
        """These terms × the dimensions of the latent space."""
        if self.dimensions is None:
            return np.asarray(self.latent[terms])
        levels = _LEVELS_OF_BYTE.take(self.latent[terms], axis=0).reshape(
            len(terms), 2 * self.latent.shape[1]
        )
        return np.asarray(levels[:, : self.width] * self.scales[terms, None] * self.scales[len(self.terms) :])

    @cached_property
    def lineage(self) -> sparse.csr_array:
        """Concepts × concepts: 1 from each to itself and to each of its ancestors."""
        step = grouping(self.parents, len(self.parents)).T.tocsr()
        total = reach = grouping(range(len(self.parents)), len(self.parents))
        while reach.nnz:
            reach = reach @ step
            total = total + reach
        return total

    @property
    def reference(self) -> dict[str, Any]:
        """What names this edition in a stored model or feature space."""
        edition = {"build_id": self.build_id, "under": self.under, "dimensions": self.dimensions}
        return edition | {"builtin": self.is_builtin}

    def to_files(self, latent: bool) -> dict[str, Any]:
        """The contents of its files, by name, as `write_build` takes them; with the vectors if `latent`."""
        small = self.dimensions is not None and len(self.concepts) <= 2**16
        return {
            "names.json": {
                "analyzer": self.analyzer.to_json(),
                "terms": self.terms,
                "concepts": self.concepts,
            },
            **{f"{name}.npy": getattr(self, name) for name in _ARRAYS},
            "latent.npy": self.latent if latent else self.latent[:, :0],
            "postings.data.npy": self.postings.data.astype(np.float16 if small else np.float32),
            "postings.indices.npy": self.postings.indices.astype(np.uint16 if small else np.int32),
            "postings.indptr.npy": self.postings.indptr,
        }

    @classmethod
    def from_files(cls, named: Mapping[str, Any], read: Callable[[str], Any]) -> Self:
        """The knowledge that has this `reference`. `read` gives each of its files' contents."""
        names, arrays = read("names.json"), {name: read(f"{name}.npy") for name in _ARRAYS}
        data, indices, starts = (read(f"postings.{part}.npy") for part in ("data", "indices", "indptr"))
        postings = sparse.csr_array(
            (data.astype(np.float32, copy=False), indices.astype(np.int32, copy=False), starts),
            shape=(len(names["terms"]), len(names["concepts"])),
        )
        names["analyzer"] = Analyzer.from_json(names["analyzer"])
        edition: Any = {key: named[key] for key in ("build_id", "dimensions")} | {
            "under": tuple(named["under"])
        }
        return cls(**edition, **names, **arrays, postings=postings, is_builtin=named.get("builtin", False))

    def _root(self, stem: str) -> int:
        sizes = range(len(stem), min(len(stem), SHORTEST_ROOT) - 1, -1)
        parts = (part for size in sizes for part in (stem[:size], stem[-size:]))
        return next((self._positions[part] for part in parts if part in self._positions), -1)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return dict(zip(self.terms, range(len(self.terms)), strict=True))

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.postings)

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Knowledge) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        return f"<Knowledge {self.build_id}: under={self.under}, dimensions={self.dimensions}>"


_ARRAYS = ("idf", "parents", "latent", "scales")
_LEVELS_OF_BYTE = np.column_stack([np.repeat(LEVELS, 16), np.tile(LEVELS, 16)])


def _distinctive(vectors: NDArray[np.float32], uses: NDArray[np.float32]) -> NDArray[np.float32]:
    """Less the direction that all text shares, which says nothing about any."""
    common = unit_rows((uses @ vectors)[None])
    return vectors - vectors @ common.T @ common


def _quantized(vectors: NDArray[np.float32]) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """Each value as one of 16 levels, times a scale of its term and a scale of its dimension."""
    if not vectors.size:
        return np.zeros(vectors.shape, np.uint8), np.zeros(len(vectors), np.float32)
    by_dimension = np.sqrt(np.square(unit_rows(vectors)).mean(axis=0)).clip(1e-9)
    vectors = vectors / by_dimension
    by_term = np.maximum(STEP * np.sqrt(np.square(vectors).mean(axis=1)), np.abs(vectors).max(axis=1) / 12)
    codes = (vectors / by_term[:, None].clip(1e-20) + 8).clip(0, 15).astype(np.uint8)
    codes = np.pad(codes, [(0, 0), (0, codes.shape[1] % 2)])
    return codes[:, ::2] << 4 | codes[:, 1::2], np.append(by_term, by_dimension)
