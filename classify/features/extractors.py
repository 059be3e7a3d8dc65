"""What is counted in each document: its words, and the concepts that its contexts evoke."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from indexer import Analyzer, Index, ltc

from ..corpora.corpus import Document
from .contexts import paragraphs
from .matrices import grouping, unit_rows
from .space import Block

PIECE_LENGTH = 4
EVERY_WORD = Analyzer(codes=True, stops=frozenset(), version=1)


@dataclass(frozen=True)
class Words:
    """The bag of stems."""

    analyzer: Analyzer
    title_weight: float = 2.0

    def __call__(self, documents: Sequence[Document]) -> Block:
        counts, stems, _ = self.analyzer.count(_fields(documents))
        return Block(stems, _by_document(counts, self.title_weight))


@dataclass(frozen=True)
class Pieces:
    """The runs of four letters in every word, stop words too: "<hep", "hepa", ... "tis>".

    They tie a word to its kin where a stemmer does not: compounds, Greek and Latin roots, misspellings.
    """

    title_weight: float = 2.0

    def __call__(self, documents: Sequence[Document]) -> Block:
        counts, words = EVERY_WORD.by_word(_fields(documents))
        pieces = [pieces_of(word) for word in words]
        numbers: dict[str, int] = {}
        columns = [numbers.setdefault(piece, len(numbers)) for each in pieces for piece in each]
        rows = np.repeat(np.arange(len(words)), np.array([*map(len, pieces)], int))
        has_piece = grouping(rows, len(words)) @ grouping(columns, len(numbers)).T
        return Block([*numbers], _by_document(counts, self.title_weight) @ has_piece)


def pieces_of(word: str) -> list[str]:
    marked = f"<{word}>"
    return [marked[start : start + PIECE_LENGTH] for start in range(len(marked) - PIECE_LENGTH + 1)]


@dataclass(frozen=True)
class Latent:
    """A document's direction in the index's latent space: the ltc-weighted sum of its terms' vectors."""

    index: Index
    title_weight: float = 2.0

    @property
    def vectors(self) -> NDArray[np.float32]:
        assert self.index.latent is not None
        return self.index.latent

    def terms(self, documents: Sequence[Document]) -> sparse.csr_array:
        return ltc(_by_document(self.index.count(_fields(documents)), self.title_weight), self.index.idf)

    def __call__(self, documents: Sequence[Document]) -> Block:
        vectors = unit_rows(self.terms(documents) @ self.vectors)
        return Block([f"{dimension:03}" for dimension in range(vectors.shape[1])], sparse.csr_array(vectors))


@dataclass(frozen=True)
class Concepts:
    """FeatureGeneration (Figure 2): each context's best concepts and their ancestors, summed by score."""

    index: Index
    contexts: tuple[str, ...]
    window: int = 10
    k: int = 10
    ancestors: bool = True
    title_weight: float = 2.0
    under: tuple[str, ...] = ()

    def __call__(self, documents: Sequence[Document]) -> Block:
        counts = sparse.csr_array((len(documents), len(self.index.concepts)), dtype=np.float32)
        for owners, contexts in self._contexts(documents):
            counts += owners @ self.index.match_vectors(ltc(contexts, self.index.idf), self.k, self.under)
        if self.ancestors:
            counts = counts @ lineage(self.index.parents)
        return Block(self.index.concepts, counts)

    def _contexts(self, documents: Sequence[Document]) -> Iterator[tuple[sparse.csr_array, sparse.csr_array]]:
        """Pairs of (documents × contexts: how often each counts, contexts × terms).

        Text is tokenized once, by sentence; the larger contexts are sums of those rows.
        """
        texts: list[str] = []
        owner, weight, sentence_texts, paragraph_of = [], [], [], []
        for row, document in enumerate(documents):
            title = [(document.title, self.title_weight)] if document.title else []
            for text, times in title + [(each, 1.0) for each in paragraphs(document.text)]:
                pieces = self.index.analyzer.sentences(text) if "sentences" in self.contexts else [text]
                sentence_texts += pieces
                paragraph_of += [len(texts)] * len(pieces)
                texts.append(text)
                owner.append(row)
                weight.append(times)
        has_paragraph = grouping(owner, len(documents), weight)
        has_sentence = grouping(paragraph_of, len(texts))
        by_sentence = self.index.count(sentence_texts)
        by_paragraph = has_sentence @ by_sentence
        by_document = has_paragraph @ by_paragraph

        if "words" in self.contexts:  # each distinct word is matched once
            used = np.unique(by_document.indices)
            yield by_document[:, used], grouping(used, len(self.index.terms)).T.tocsr()
        if "windows" in self.contexts:
            has_window, by_window = self._windows(texts)
            yield has_paragraph @ has_window, by_window
        if "sentences" in self.contexts:
            yield has_paragraph @ has_sentence, by_sentence
        if "paragraphs" in self.contexts:
            yield has_paragraph, by_paragraph
        if "document" in self.contexts:
            yield grouping(range(len(documents)), len(documents)), by_document

    def _windows(self, texts: Sequence[str]) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Runs of `window` words that do not overlap, stop words aside."""
        stems = [self.index.analyzer.terms(text) for text in texts]
        sizes = [-(-len(each) // self.window) for each in stems]
        firsts = np.cumsum([0, *sizes])
        window_of = [
            first + j // self.window
            for first, each in zip(firsts, stems, strict=False)
            for j in range(len(each))
        ]
        terms = self.index.term_ids([stem for each in stems for stem in each])
        by_window = grouping(window_of, int(firsts[-1])) @ grouping(terms, len(self.index.terms)).T
        return grouping(np.repeat(np.arange(len(texts)), sizes), len(texts)), sparse.csr_array(by_window)


def lineage(parents: NDArray[np.integer]) -> sparse.csr_array:
    """Concepts × concepts: 1 from each to itself and to each of its ancestors."""
    step = grouping(parents, len(parents)).T.tocsr()
    total = reach = grouping(range(len(parents)), len(parents))
    while reach.nnz:
        reach = reach @ step
        total = total + reach
    return total


def _fields(documents: Sequence[Document]) -> list[str]:
    return [each.text for each in documents] + [each.title for each in documents]


def _by_document(counts: sparse.csr_array, title_weight: float) -> sparse.csr_array:
    """Add up the rows that were counted from `_fields`."""
    n = counts.shape[0] // 2
    return grouping(np.tile(np.arange(n), 2), n, np.repeat([1, title_weight], n)) @ counts.astype(np.float32)
