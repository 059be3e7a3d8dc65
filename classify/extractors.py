"""What is counted in each document: its words, and the concepts that its contexts evoke."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from indexer import Analyzer, Index, ltc

from .contexts import paragraphs, sentences
from .corpus import Document
from .space import Block


@dataclass(frozen=True)
class Words:
    """The bag of stems."""

    analyzer: Analyzer
    title_weight: float = 2.0

    def __call__(self, documents: Sequence[Document]) -> Block:
        counted = self.analyzer.count([each.text for each in documents] + [each.title for each in documents])
        matrix, n = sparse.csr_array(counted.matrix, dtype=np.float32), len(documents)
        return Block(counted.stems, matrix[:n] + np.float32(self.title_weight) * matrix[n:])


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
        texts, owner, weight, sentence_texts, paragraph_of = [], [], [], [], []
        for row, document in enumerate(documents):
            title = [(document.title, self.title_weight)] if document.title else []
            for text, times in title + [(each, 1.0) for each in paragraphs(document.text)]:
                pieces = sentences(text) if "sentences" in self.contexts else [text]
                sentence_texts += pieces
                paragraph_of += [len(texts)] * len(pieces)
                texts.append(text)
                owner.append(row)
                weight.append(times)
        has_paragraph = _grouping(owner, len(documents), weight)
        has_sentence = _grouping(paragraph_of, len(texts))
        by_sentence = known_counts(self.index, sentence_texts)
        by_paragraph = has_sentence @ by_sentence
        by_document = has_paragraph @ by_paragraph

        if "words" in self.contexts:  # each distinct word is matched once
            used = np.unique(by_document.indices)
            yield by_document[:, used], _grouping(used, len(self.index.terms)).T.tocsr()
        if "windows" in self.contexts:
            has_window, by_window = self._windows(texts)
            yield has_paragraph @ has_window, by_window
        if "sentences" in self.contexts:
            yield has_paragraph @ has_sentence, by_sentence
        if "paragraphs" in self.contexts:
            yield has_paragraph, by_paragraph
        if "document" in self.contexts:
            yield _grouping(range(len(documents)), len(documents)), by_document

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
        by_window = _grouping(window_of, int(firsts[-1])) @ _grouping(terms, len(self.index.terms)).T
        return _grouping(np.repeat(np.arange(len(texts)), sizes), len(texts)), sparse.csr_array(by_window)


def known_counts(index: Index, texts: Sequence[str]) -> sparse.csr_array:
    """Texts × the index's terms."""
    counted = index.analyzer.count(texts)
    return sparse.csr_array(counted.matrix @ _grouping(index.term_ids(counted.stems), len(index.terms)).T)


def lineage(parents: NDArray[np.integer]) -> sparse.csr_array:
    """Concepts × concepts: 1 from each to itself and to its ancestors, less the root, which says nothing."""
    step = _grouping(np.where(parents[parents] >= 0, parents, -1), len(parents)).T.tocsr()
    total = reach = _grouping(range(len(parents)), len(parents))
    while reach.nnz:
        reach = reach @ step
        total = total + reach
    return total


def _grouping(
    group_of: Sequence[int] | NDArray[np.integer], groups: int, weight: Sequence[float] | None = None
) -> sparse.csr_array:
    """Groups × items, with each item's weight in the row of its group. Group -1 is none."""
    rows = np.asarray(group_of, dtype=np.int32)
    values = np.ones(len(rows), np.float32) if weight is None else np.asarray(weight, np.float32)
    items = np.flatnonzero(rows >= 0).astype(np.int32)
    return sparse.csr_array((values[items], (rows[items], items)), shape=(groups, len(rows)))
