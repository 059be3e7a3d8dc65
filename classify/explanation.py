"""Why a linear model gave a label: its score, split among the document's words and concepts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from indexer import split_words

from .corpus import Document
from .extractors import Latent, Words, pieces_of
from .featurizer import Featurizer

MOST_REASONS = 8
SLIGHT = 0.05  # of the largest part; smaller ones are noise


@dataclass(frozen=True)
class Reason:
    """A word or concept of the document, and what it added to the label's margin."""

    kind: str
    name: str
    weight: float


class Explainer:
    """What stems, pieces and latent directions add is credited to the words that they came from."""

    def __init__(self, featurizer: Featurizer) -> None:
        self._extractors = featurizer.extractors
        self._features = [name.split(":", 1) for name in featurizer.space.names]

    def reasons(
        self, document: Document, vector: sparse.csr_array, weights: NDArray[np.float32]
    ) -> list[Reason]:
        """The words, and then the concepts, that add most to `vector @ weights`."""
        reasons = []
        for kind, credit in self.credit(document, vector, weights).items():
            best = sorted(credit.items(), key=lambda item: -item[1])[:MOST_REASONS]
            reasons += [Reason(kind, name, round(float(weight), 4)) for name, weight in best]
        least = SLIGHT * max((each.weight for each in reasons), default=0)
        return [each for each in reasons if each.weight > max(least, 0)]

    def credit(
        self, document: Document, vector: sparse.csr_array, weights: NDArray[np.float32]
    ) -> dict[str, dict[str, float]]:
        """By kind and name, parts that add up to `vector @ weights`."""
        uses = Counter(split_words(f"{document.title}\n{document.text}"))
        sources = self._sources(uses)
        credit: dict[str, dict[str, float]] = {"word": defaultdict(float)}
        latent = []
        for column, value in zip(vector.indices.tolist(), vector.data.tolist(), strict=True):
            kind, name = self._features[column]
            if kind == "latent":
                latent.append((int(name), value, weights[column]))
            elif words := sources.get((kind, name)):
                for word, share in _shares(words, uses):
                    credit["word"][word] += share * value * weights[column]
            else:
                credit.setdefault(kind, defaultdict(float))[name] += value * weights[column]
        extractor = self._extractors.get("latent")
        if latent and isinstance(extractor, Latent):
            for word, part in _latent_parts(
                extractor, document, uses, *map(np.array, zip(*latent, strict=True))
            ):
                credit["word"][word] += part
        return credit

    def _sources(self, uses: Mapping[str, int]) -> dict[tuple[str, str], list[str]]:
        """For each stem and piece, the document's words that have it."""
        sources: dict[tuple[str, str], list[str]] = {}
        if isinstance(extractor := self._extractors.get("word"), Words):
            for word, stem in zip(uses, extractor.analyzer.stem([*uses]), strict=True):
                sources.setdefault(("word", stem), []).append(word)
        for word in uses if "piece" in self._extractors else ():
            for piece in pieces_of(word):
                sources.setdefault(("piece", piece), []).append(word)
        return sources


def _latent_parts(
    latent: Latent,
    document: Document,
    uses: Mapping[str, int],
    dimensions: NDArray[np.int64],
    values: NDArray[np.float64],
    weights: NDArray[np.float32],
) -> Iterator[tuple[str, float]]:
    """The latent vector is a scaled sum of term vectors, so its part of the margin splits by term."""
    terms, index = latent.terms([document]), latent.index
    vectors = terms.data[:, None] * latent.vectors[terms.indices][:, dimensions]
    parts = vectors @ weights * (np.linalg.norm(values) / np.linalg.norm(vectors.sum(axis=0)))
    words: dict[int, list[str]] = {}
    for word, term in zip(uses, index.term_ids(index.analyzer.stem([*uses])).tolist(), strict=True):
        words.setdefault(term, []).append(word)
    for term, part in zip(terms.indices.tolist(), parts.tolist(), strict=True):
        yield from ((word, share * part) for word, share in _shares(words[term], uses))


def _shares(words: Sequence[str], uses: Mapping[str, int]) -> list[tuple[str, float]]:
    total = sum(uses[word] for word in words)
    return [(word, uses[word] / total) for word in words]
