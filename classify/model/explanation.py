"""Why a linear model gave a label: its score, split among the document's words and concepts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from heapq import nlargest
from itertools import chain
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from indexer import split_words

from ..corpora.corpus import Document
from ..features.extractors import Latent, Words, pieces_of
from ..features.featurizer import Featurizer

MOST_REASONS = 8
SLIGHT = 0.05  # of the largest part; smaller ones are noise

Credit = dict[str, dict[str, float]]  # by kind and name
Row = tuple[NDArray[np.int32], NDArray[np.float32]]  # of a sparse matrix: columns and values


@dataclass(frozen=True)
class Reason:
    """A word or concept of the document, and what it added to the label's margin."""

    kind: str
    name: str
    weight: float


def reasons_in(credit: Credit) -> list[Reason]:
    """The words, and then the concepts, that add most."""
    best = [
        (kind, *each)
        for kind in credit
        for each in nlargest(MOST_REASONS, credit[kind].items(), itemgetter(1))
    ]
    least = SLIGHT * max([0, *(weight for *_, weight in best)])
    return [Reason(kind, name, round(weight, 4)) for kind, name, weight in best if weight > least]


class Explainer:
    """What stems, pieces and latent directions add is credited to the words that they came from."""

    def __init__(self, featurizer: Featurizer, weights: NDArray[np.float32]) -> None:
        self._weights, self._names = weights, featurizer.space.names
        self._columns = {name: column for column, name in enumerate(self._names)}
        self._is_latent = np.array([name.startswith("latent:") for name in self._names])
        words, latent = map(featurizer.extractors.get, ("word", "latent"))
        self._words = words if isinstance(words, Words) else None
        self._latent = latent if isinstance(latent, Latent) else None
        self._features_of = lru_cache(maxsize=100_000)(self._look_up)

    def credits(
        self, documents: Sequence[Document], vectors: sparse.csr_array, labels: Sequence[Sequence[int]]
    ) -> Iterator[list[Credit]]:
        """For each of each document's labels, parts that add up to its vector times that label's weights."""
        terms = self._latent.terms(documents) if self._latent else vectors
        for row, document in enumerate(documents):
            yield [self._credit(document, _row(vectors, row), _row(terms, row), j) for j in labels[row]]

    def _credit(self, document: Document, vector: Row, terms: Row, label: int) -> Credit:
        uses = Counter(split_words(f"{document.title}\n{document.text}"))
        own, times = [*map(self._features_of, uses)], np.array([*uses.values()])
        columns, parts = vector[0], vector[1] * self._weights[vector[0], label]
        by_word, traced = _share_out(columns, parts, [each for each, _ in own], times)
        if self._latent and (latent := self._is_latent[columns]).any():
            # The latent vector is a scaled sum of term vectors, so its part of the margin splits by term.
            summands = terms[1][:, None] * self._latent.vectors[terms[0]]
            scale = np.linalg.norm(vector[1][latent]) / np.linalg.norm(summands.sum(axis=0))
            first = self._columns["latent:000"]
            by_term = summands @ self._weights[first : first + summands.shape[1], label] * scale
            by_word += _share_out(terms[0], by_term, [each for _, each in own], times)[0]
            traced |= latent
        credit = {"word": dict(zip(uses, by_word.tolist(), strict=True))}
        for column, part in zip(columns[~traced].tolist(), parts[~traced].tolist(), strict=True):
            kind, name = self._names[column].split(":", 1)
            credit.setdefault(kind, {})[name] = part
        return credit

    def _look_up(self, word: str) -> tuple[list[int], list[int]]:
        """The columns of a word's stem and pieces, and its term in the latent space."""
        names = [f"piece:{piece}" for piece in pieces_of(word)]
        names += [f"word:{stem}" for stem in self._words.analyzer.terms(word)] if self._words else []
        index = self._latent and self._latent.index
        terms = index.term_ids(index.analyzer.terms(word)).tolist() if index else []
        return [self._columns[name] for name in names if name in self._columns], terms


def _row(matrix: sparse.csr_array, row: int) -> Row:
    start, end = matrix.indptr[row : row + 2]
    order = matrix.indices[start:end].argsort()
    return matrix.indices[start:end][order], matrix.data[start:end][order]


def _share_out(
    columns: NDArray[np.int32], parts: NDArray[np.floating], claims: list[list[int]], uses: NDArray[np.int64]
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Divide each column's part among the words that claim it, by their uses; and say which were claimed."""
    words = np.repeat(np.arange(len(claims)), np.fromiter(map(len, claims), int))
    claimed = np.fromiter(chain.from_iterable(claims), int)
    places = columns.searchsorted(claimed).clip(max=len(columns) - 1)
    valid = columns[places] == claimed
    words, places = words[valid], places[valid]
    totals = np.bincount(places, uses[words], len(columns))
    shares = parts[places] * uses[words] / totals[places]
    return np.bincount(words, shares, len(claims)).astype(float), totals > 0
