"""Why a linear model gave a label: its margin, split among the document's words and concepts."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..corpora.corpus import Document
from ..features.extractors import Concepts, Encoded, Latent, Words, term_vectors
from ..features.featurizer import Featurizer
from ..features.matrices import grouping, largest_in_rows, row_numbers
from ..features.ngrams import CharacterNgrams, Openings, Sequences, Shapes, WordNgrams, cased_tokens
from ..features.records import FourLetters
from ..features.space import Batch, Block, Vocabulary

MOST_REASONS = 8
SLIGHT = 0.05  # of the largest part; smaller ones are noise

Numbers = NDArray[np.intp]


@dataclass(frozen=True)
class Reason:
    """A word or concept of the document, and what it added to the label's margin."""

    kind: str
    name: str
    weight: float


class Explainer:
    """What n-grams, stems, shapes and latent directions add is credited to the words that they came from."""

    def __init__(self, featurizer: Featurizer, weights: NDArray[np.float32]) -> None:
        self._featurizer, self._weights = featurizer, weights
        self._vocabularies = {each.kind: each for bag in featurizer.space.bags for each in bag.vocabularies}
        self._names = [name for each in self._vocabularies.values() for name in each.columns]

    def reasons(
        self, documents: Sequence[Document], vectors: sparse.csr_array, rows: Numbers, labels: Numbers
    ) -> list[list[Reason]]:
        """For each pair of a row and a label, the words and then the concepts that add most."""
        found: list[list[Reason]] = [[] for _ in rows]
        parts = self.parts(documents, vectors, rows, labels)
        best = {kind: largest_in_rows(block.counts.maximum(0), MOST_REASONS) for kind, block in parts.items()}
        least = np.zeros(len(rows))
        for each in best.values():
            np.maximum.at(least, row_numbers(each), SLIGHT * each.data)
        for kind, each in best.items():
            order = np.lexsort((-each.data, pair := row_numbers(each)))
            order = order[
                (each.data[order] > least[pair]) & (np.arange(each.nnz) - each.indptr[pair] < MOST_REASONS)
            ]
            entries = (pair[order], each.indices[order], each.data[order].astype(float).round(4))
            for at, column, weight in zip(*(array.tolist() for array in entries), strict=True):
                found[at].append(Reason(kind, parts[kind].names[column], weight))
        return found

    def parts(
        self, documents: Sequence[Document], vectors: sparse.csr_array, rows: Numbers, labels: Numbers
    ) -> dict[str, Block]:
        """By kind, pairs × names. All of a pair's parts add up to its vector times its label's weights."""
        tokens = cased_tokens(documents).counted(1)
        words = Batch(map(Document, tokens.names))
        uses, by_token = tokens.counts[rows], np.zeros(tokens.counts[rows].nnz)
        added = vectors[rows]
        added.data *= self._weights[added.indices, labels[row_numbers(added)]]
        blocks: dict[str, list[Block]] = {"word": []}
        for kind, span in self._featurizer.space.spans.items():
            extractor, own = self._featurizer.extractors[kind], added[:, span]
            if isinstance(extractor, Latent):
                terms = term_vectors(documents, extractor.knowledge, extractor.title_weight)[rows]
                own = _by_term(extractor, terms, self._weights[span], labels, own.sum(axis=1))
                names, claims = extractor.knowledge.terms, extractor.knowledge.count(tokens.names)
            elif isinstance(extractor, Encoded):
                names, claims, own = ["the whole text"], None, sparse.csr_array(own.sum(axis=1)[:, None])
            else:
                names, claims = self._names[span], self._claims(self._vocabularies[kind], words, own)
            if claims is not None:
                by_token += _share_out(own, claims, uses)
            named = "word" if claims is not None else "concept" if isinstance(extractor, Concepts) else kind
            if own.nnz:
                blocks.setdefault(named, []).append(Block(names, own))
        lowered = Sequences.of([map(str.lower, tokens.names)])
        credited = sparse.csr_array((by_token.astype(np.float32), uses.indices, uses.indptr), uses.shape)
        blocks["word"].append(Block(lowered.names, credited @ grouping(lowered.ids, len(lowered.names)).T))
        return {kind: _merged(each) for kind, each in blocks.items()}

    def _claims(
        self, vocabulary: Vocabulary, words: Batch, used: sparse.csr_array
    ) -> sparse.csr_array | None:
        """Words × the vocabulary's columns: the features that each word gives, or has a part in."""
        extractor = self._featurizer.extractors[vocabulary.kind]
        if isinstance(extractor, Words | CharacterNgrams | FourLetters | Shapes):
            block = extractor(words)
            return block.counts @ grouping(vocabulary.locate(block), len(vocabulary.columns)).T
        if not isinstance(extractor, WordNgrams | Openings):
            return None
        columns, start = np.unique(used.indices), self._featurizer.space.spans[vocabulary.kind].start
        names = [each.text.lower() for each in words] + [self._names[start + j] for j in columns.tolist()]
        members = Sequences.of(map(str.split, names)).matrix()
        return members[: len(words)] @ members[len(words) :].T @ grouping(columns, len(vocabulary.columns)).T


def _by_term(
    latent: Latent,
    terms: sparse.csr_array,
    weights: NDArray[np.float32],
    labels: Numbers,
    totals: NDArray[np.float32],
) -> sparse.csr_array:
    """A latent vector is a scaled sum of its terms' vectors, so its part of the margin splits by term."""
    used, places = np.unique(terms.indices, return_inverse=True)
    pair = row_numbers(terms)
    terms.data *= (latent.knowledge.vectors(used)[:, : len(weights)] @ weights)[places, labels[pair]]
    sums = terms.sum(axis=1)
    terms.data *= np.divide(totals, sums, out=np.zeros_like(sums), where=sums != 0)[pair]
    return terms


def _share_out(
    parts: sparse.csr_array, claims: sparse.csr_array, uses: sparse.csr_array
) -> NDArray[np.float64]:
    """Divide each part among the words of its row that claim its column, by their uses.

    The result has a share for each entry of `uses`. What no word claims is left in `parts`.
    """
    if not parts.nnz:
        return np.zeros(uses.nnz)
    parts.sort_indices()
    claimed = sparse.csr_array(claims)[uses.indices]
    word, width = row_numbers(claimed), parts.shape[1]
    keys, wanted = (
        row_numbers(parts) * width + parts.indices,
        row_numbers(uses)[word] * width + claimed.indices,
    )
    place = keys.searchsorted(wanted).clip(max=len(keys) - 1)
    amounts = uses.data[word] * claimed.data * (keys[place] == wanted)
    totals = np.bincount(place, amounts, parts.nnz)
    shares = np.bincount(word, amounts * (parts.data / totals.clip(1e-9))[place], uses.nnz)
    parts.data[totals > 0] = 0
    parts.eliminate_zeros()
    return shares.astype(np.float64)


def _merged(blocks: Sequence[Block]) -> Block:
    """One block, in which each name that occurs has one column."""
    used = [block.frequent(1) for block in blocks]
    names = Sequences.of(
        [block.names[j] for j in each.tolist()] for block, each in zip(blocks, used, strict=True)
    )
    moved = (
        block.counts[:, each] @ grouping(names.ids[start:end], len(names.names)).T
        for block, each, (start, end) in zip(blocks, used, pairwise(names.starts), strict=True)
    )
    return Block(names.names, sparse.csr_array(sum(moved, next(moved)), dtype=np.float32))
