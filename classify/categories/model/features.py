"""Texts as TF-IDF vectors of stems, pairs of stems and pieces of words.

A feature is known by a 64-bit hash, so a vocabulary of millions is one sorted array that needs no parsing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from xxhash import xxh3_64_intdigest

from indexer import Analyzer

from .tree import distinct

Keys = NDArray[np.uint64]

STEMS, PAIRS, PIECES = range(3)  # a key's two lowest bits give its kind
KIND_WEIGHTS = np.array([1, 0.6, 1], np.float32)
PIECE_LENGTHS = (3, 4, 5)
WORDS_FOR_PAIRS, WORDS_FOR_PIECES = 100, 50  # past a text's opening, they cost much and add little
MAX_FEATURES = 4_000_000
TEXTS_AT_ONCE = 50_000
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Counts(NamedTuple):
    """How often each text (row) holds each of the `keys`."""

    matrix: sparse.csr_array
    keys: Keys


def count_features(texts: Sequence[str], analyzer: Analyzer, kinds: Sequence[int]) -> Counts:
    split = [analyzer.words(text) for text in texts]
    number: dict[str, int] = {}
    tokens = np.fromiter((number.setdefault(word, len(number)) for word in chain(*split)), np.int32)
    rows = np.repeat(np.arange(len(texts), dtype=np.int32), [*map(len, split)])
    words = [*number]
    positions = np.arange(len(rows)) - rows.searchsorted(np.arange(len(texts), dtype=np.int32))[rows]
    stems = _stem_hashes(words, analyzer)

    found = [(rows, _keys(stems, STEMS)[tokens])]
    if PAIRS in kinds:
        first = np.flatnonzero((rows[:-1] == rows[1:]) & (positions[1:] < WORDS_FOR_PAIRS))
        found.append((rows[first], _keys(stems[tokens[first]] * _MIX + stems[tokens[first + 1]], PAIRS)))
    parts = [_tally(found, len(texts))]
    if PIECES in kinds:
        opening = positions < WORDS_FOR_PIECES
        by_word = _tally([(rows[opening], tokens[opening].astype(np.uint64))], len(texts))
        pieces = _pieces([words[token] for token in by_word.keys.tolist()])
        parts.append(Counts(by_word.matrix @ pieces.matrix, pieces.keys))
    matrix = sparse.hstack([part.matrix for part in parts], format="csr")
    return Counts(matrix, np.concatenate([part.keys for part in parts]))


def _stem_hashes(words: Sequence[str], analyzer: Analyzer) -> Keys:
    return np.fromiter((xxh3_64_intdigest(each.encode()) for each in analyzer.stem(words)), np.uint64)


def _pieces(words: list[str]) -> Counts:
    """Words × their character n-grams, with a space at either end of each word."""
    characters = np.frombuffer("".join(f" {word} " for word in words).encode("utf-32-le"), np.uint32)
    owners = np.repeat(np.arange(len(words), dtype=np.int32), [len(word) + 2 for word in words])
    hashes, found = characters.astype(np.uint64), []
    for length in range(2, max(PIECE_LENGTHS) + 1):
        hashes = (hashes[:-1] ^ hashes[:-1] >> np.uint64(29)) * _MIX + characters[length - 1 :]
        if length in PIECE_LENGTHS:
            inside = np.flatnonzero(owners[: len(hashes)] == owners[length - 1 :])
            found.append((owners[inside], _keys(hashes[inside], PIECES)))
    return _tally(found, len(words))


def _keys(hashes: Keys, kind: int) -> Keys:
    return hashes << np.uint64(2) | np.uint64(kind)


def _tally(parts: Sequence[tuple[NDArray[np.int32], Keys]], height: int) -> Counts:
    """From the row and the key of each occurrence."""
    rows, keys = map(np.concatenate, zip(*parts, strict=True))
    found, columns = np.unique(keys, return_inverse=True)
    entries = np.ones(len(rows), np.float32), (rows, columns.astype(np.int32))
    return Counts(sparse.csr_array(entries, (height, len(found))), found)


@dataclass(frozen=True)
class Vocabulary:
    analyzer: Analyzer
    kinds: tuple[int, ...]
    keys: Keys  # sorted
    idf: NDArray[np.float32]  # for each key, and then for an unknown one

    @classmethod
    def learn(
        cls, texts: Sequence[str], analyzer: Analyzer, kinds: tuple[int, ...]
    ) -> tuple[Self, sparse.csr_array]:
        """The commonest features of these texts, and the texts' vectors."""
        batches = [
            count_features(texts[first : first + TEXTS_AT_ONCE], analyzer, kinds)
            for first in range(0, len(texts), TEXTS_AT_ONCE)
        ]
        keys = distinct(np.concatenate([batch.keys for batch in batches]))
        df = np.zeros(len(keys), np.int32)
        for matrix, own in batches:
            df[keys.searchsorted(own)] += np.bincount(matrix.indices, minlength=len(own))
        if len(keys) > MAX_FEATURES:  # a rare stem tells more than a rare pair does
            worth = np.where(keys % 4 == STEMS, 2 * df, df)
            kept = worth > np.partition(worth, -MAX_FEATURES)[-MAX_FEATURES]
            keys, df = keys[kept], df[kept]
        idf = 1 + np.log((1 + len(texts)) / (1 + np.append(df, 1)))
        vocabulary = cls(analyzer, kinds, keys, idf.astype(np.float32))
        vectors = [vocabulary.weigh(batches.pop(0)) for _ in range(len(batches))]
        return vocabulary, sparse.vstack(vectors, format="csr")

    def vectorize(self, texts: Sequence[str]) -> sparse.csr_array:
        return self.weigh(count_features(texts, self.analyzer, self.kinds))

    def weigh(self, counts: Counts) -> sparse.csr_array:
        """(1 + ln tf) · idf, scaled to a fixed length for each kind.

        Unknown features count towards that length before they are dropped, so that one known word among
        many unknown ones is weak evidence.
        """
        matrix, height = counts.matrix, counts.matrix.shape[0]
        columns = self.columns(counts.keys)[matrix.indices]
        kinds = (counts.keys % 4).astype(np.int32)[matrix.indices]
        groups = len(KIND_WEIGHTS) * np.repeat(np.arange(height), np.diff(matrix.indptr)) + kinds
        weights = (1 + np.log(matrix.data)) * self.idf[columns]
        weights /= np.sqrt(np.bincount(groups, weights**2))[groups]
        weights *= (KIND_WEIGHTS / np.linalg.norm(KIND_WEIGHTS[[*self.kinds]]))[kinds]
        known = columns >= 0
        starts = np.append(0, np.cumsum(known))[matrix.indptr].astype(np.int32)
        return sparse.csr_array((weights[known], columns[known], starts), (height, len(self.keys)))

    def split(self, X: sparse.csr_array) -> tuple[sparse.csr_array, sparse.csr_array]:
        """The vectors' stems and pairs, and their pieces."""
        pieces = X.copy()
        pieces.data[self.keys[X.indices] % 4 != PIECES] = 0
        pieces.eliminate_zeros()
        return X - pieces, pieces

    def word_columns(self, words: Sequence[str]) -> NDArray[np.int32]:
        """The position of each word's stem, or -1."""
        return self.columns(_keys(_stem_hashes(words, self.analyzer), STEMS))

    def columns(self, keys: Keys) -> NDArray[np.int32]:
        """The position of each key, or -1."""
        places = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == keys, places, -1).astype(np.int32)
