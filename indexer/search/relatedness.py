"""Explicit Semantic Analysis (Gabrilovich and Markovitch 2007, section 6): relatedness in concept space."""

import os
from dataclasses import dataclass

import numpy as np

from crawler import InputError

from .index import Index

# In all concepts, any two long texts look alike: their common words evoke every concept a little.
STRONGEST_CONCEPTS = 1000


@dataclass(frozen=True)
class SharedConcept:
    """A concept that both texts evoke, and the part of their relatedness that it makes up."""

    concept: str
    score: float


@dataclass(frozen=True)
class Relatedness:
    """`score` goes from 0, for nothing in common or no known word, to 1. `shared` has its largest parts."""

    score: float
    shared: list[SharedConcept]


def relate(kb: Index | str | os.PathLike[str], a: str, b: str, k: int = 10) -> Relatedness:
    """The cosine of two texts' vectors of concept scores, and the k concepts that add most to it."""
    if k < 0:
        raise InputError(f"-k must be at least 0, not {k}.")
    index = kb if isinstance(kb, Index) else Index.open(kb)
    first, second = index.match([a, b], STRONGEST_CONCEPTS).toarray().astype(np.float64)
    both = np.flatnonzero(first * second)
    parts = first[both] * second[both] / (np.linalg.norm(first) * np.linalg.norm(second))
    largest = np.argsort(-parts, kind="stable")[:k]
    shared = [SharedConcept(index.concepts[both[i]], round(float(parts[i]), 7)) for i in largest]
    return Relatedness(round(float(parts.sum()), 7), shared)
