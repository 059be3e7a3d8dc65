"""Stratified random choices that keep duplicates together."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..corpora.corpus import Document
from ..features.space import Labels

Numbers = NDArray[np.int64]

ROWS_AT_ONCE = 5000


def duplicate_documents(documents: Sequence[Document]) -> Numbers:
    """A group number for each document, shared by those that differ only in case and spacing."""
    return _numbered(" ".join(f"{each.title} {each.text}".casefold().split()) for each in documents)


def duplicate_rows(X: sparse.csr_array) -> Numbers:
    """A group number for each row, shared by equal rows."""
    direction = np.random.default_rng(0).random(X.shape[1])
    parts = (X[start : start + ROWS_AT_ONCE] @ direction for start in range(0, X.shape[0], ROWS_AT_ONCE))
    return _numbered(key for part in parts for key in part.tolist())


def deal(Y: Labels, groups: Numbers, random: np.random.Generator) -> Numbers:
    """Each document's place in a shuffled deck of groups, sorted by their rarest label.

    Every k-th place is thus a stratified sample, and `deal(...) % k` gives k folds.
    """
    rarity = np.argsort(Y.sum(axis=0), kind="stable")
    rarest = np.where(Y.any(axis=1), Y[:, rarity].argmax(axis=1), Y.shape[1])
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    deck = np.lexsort((random.random(len(first)), rarest[first]))
    return np.argsort(deck)[group]


def hold_out(Y: Labels, groups: Numbers, share: float, random: np.random.Generator) -> NDArray[np.bool_]:
    """True for a stratified random `share` of the documents."""
    return (deal(Y, groups, random) * share + random.random()) % 1 < share


def _numbered(keys: Iterable[Hashable]) -> Numbers:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.int64)
