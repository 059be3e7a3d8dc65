"""What is counted in each document: its stems, the concepts that it evokes, and its dense vectors."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from indexer import Analyzer, ltc

from ..corpora.corpus import Document
from .encoders import Encoder, encode
from .knowledge import Knowledge
from .matrices import as_sparse, grouping, unit_rows
from .space import Block, by_document, fields_of, once_per_batch

_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n")


@dataclass(frozen=True)
class Words:
    """The bag of stems."""

    analyzer: Analyzer
    title_weight: float = 2.0

    def __call__(self, documents: Sequence[Document]) -> Block:
        counts, stems, _ = self.analyzer.count(fields_of(documents))
        return Block(stems, by_document(counts, self.title_weight))


@once_per_batch
def term_vectors(
    documents: Sequence[Document], knowledge: Knowledge, title_weight: float
) -> sparse.csr_array:
    """Documents × the terms of `knowledge`: unit ltc vectors."""
    return ltc(by_document(knowledge.count(fields_of(documents)), title_weight), knowledge.idf)


@dataclass(frozen=True)
class Latent:
    """A document's direction in the latent space: the ltc-weighted sum of its terms' vectors."""

    knowledge: Knowledge
    title_weight: float = 2.0

    def __call__(self, documents: Sequence[Document]) -> Block:
        return _dense(unit_rows(self.sums(term_vectors(documents, self.knowledge, self.title_weight))))

    def sums(self, terms: sparse.csr_array) -> NDArray[np.float32]:
        used = np.flatnonzero(np.bincount(terms.indices))
        return np.asarray(terms[:, used] @ self.knowledge.vectors(used))


@dataclass(frozen=True, eq=False)
class Encoded:
    """A sentence encoder's vector of the title and text. A blank document has none."""

    encoder: Encoder

    def __call__(self, documents: Sequence[Document]) -> Block:
        texts = [f"{each.title}\n\n{each.text}".strip() for each in documents]
        vectors = encode(self.encoder, texts or ["text"])[: len(texts)]
        return _dense(vectors * np.array([*map(bool, texts)], np.float32)[:, None])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Encoded) and other.encoder is self.encoder

    def __hash__(self) -> int:
        return id(self.encoder)


def _dense(vectors: NDArray[np.float32]) -> Block:
    return Block([f"{dimension:03}" for dimension in range(vectors.shape[1])], as_sparse(vectors))


@dataclass(frozen=True)
class Concepts:
    """FeatureGeneration (Figure 2): each context's best concepts and their ancestors, summed by score."""

    knowledge: Knowledge
    contexts: tuple[str, ...]
    window: int = 10
    k: int = 10
    ancestors: bool = True
    title_weight: float = 2.0

    def __call__(self, documents: Sequence[Document]) -> Block:
        known = self.knowledge
        if self.contexts == ("document",):
            counts = known.match(term_vectors(documents, known, self.title_weight), self.k)
        else:
            counts = sparse.csr_array((len(documents), len(known.concepts)), dtype=np.float32)
            for owners, contexts in self._contexts(documents):
                counts += owners @ known.match(ltc(contexts, known.idf), self.k)
        return Block(known.concepts, counts @ known.lineage if self.ancestors else counts)

    def _contexts(self, documents: Sequence[Document]) -> Iterator[tuple[sparse.csr_array, sparse.csr_array]]:
        """Pairs of (documents × contexts: how often each counts, contexts × terms).

        Text is tokenized once, by sentence; the larger contexts are sums of those rows.
        """
        texts: list[str] = []
        owner, weight, sentence_texts, paragraph_of = [], [], [], []
        for row, document in enumerate(documents):
            title = [(document.title, self.title_weight)] if document.title else []
            for text, times in title + [(each, 1.0) for each in paragraphs(document.text)]:
                pieces = self.knowledge.analyzer.sentences(text) if "sentences" in self.contexts else [text]
                sentence_texts += pieces
                paragraph_of += [len(texts)] * len(pieces)
                texts.append(text)
                owner.append(row)
                weight.append(times)
        has_paragraph = grouping(owner, len(documents), weight)
        has_sentence = grouping(paragraph_of, len(texts))
        by_sentence = self.knowledge.count(sentence_texts)
        by_paragraph = has_sentence @ by_sentence
        whole = has_paragraph @ by_paragraph

        if "words" in self.contexts:  # each distinct word is matched once
            used = np.unique(whole.indices)
            yield whole[:, used], grouping(used, len(self.knowledge.terms)).T.tocsr()
        if "windows" in self.contexts:
            has_window, by_window = self._windows(texts)
            yield has_paragraph @ has_window, by_window
        if "sentences" in self.contexts:
            yield has_paragraph @ has_sentence, by_sentence
        if "paragraphs" in self.contexts:
            yield has_paragraph, by_paragraph
        if "document" in self.contexts:
            yield grouping(range(len(documents)), len(documents)), whole

    def _windows(self, texts: Sequence[str]) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Runs of `window` words that do not overlap, stop words aside."""
        stems = [self.knowledge.analyzer.terms(text) for text in texts]
        sizes = [-(-len(each) // self.window) for each in stems]
        firsts = np.cumsum([0, *sizes])
        window_of = [
            first + j // self.window
            for first, each in zip(firsts, stems, strict=False)
            for j in range(len(each))
        ]
        terms = self.knowledge.term_ids([stem for each in stems for stem in each])
        by_window = grouping(window_of, int(firsts[-1])) @ grouping(terms, len(self.knowledge.terms)).T
        return grouping(np.repeat(np.arange(len(texts)), sizes), len(texts)), sparse.csr_array(by_window)


def paragraphs(text: str) -> list[str]:
    return [each for each in _PARAGRAPH_BREAK.split(text) if each and not each.isspace()]


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends, without the space around it. None crosses a paragraph break."""
    return Analyzer().sentence_spans(text)
