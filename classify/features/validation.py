"""Choosing among feature spaces by holding out part of the training documents."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..learners.sampling import duplicate_rows
from ..learners.scorers import Scores
from .space import Blocks, Labels, take_rows

FOLDS = 3
MAX_DOCUMENTS = 3000
MAX_LABELS = 24
MARGIN = 0.1  # over √documents: the gain that is not mere chance

#: (training blocks, their labels, held-out blocks) → for each candidate, the vectors of both sides.
Candidates = Callable[[Blocks, Labels, Blocks], Iterable[tuple[sparse.csr_array, sparse.csr_array]]]


def choose(candidates: Candidates, blocks: Blocks, labels: Labels) -> int:
    """The position of the candidate with which an SVM has the best average precision; in doubt, the first.

    The cost is bounded: a large training set is thinned to 3,000 documents, tried on one fold, and judged
    on 24 labels that range from its commonest to its rarest.
    """
    from ..learners.svm import fit_svm

    found = []
    for train, held in _splits(blocks, labels):
        usable = np.flatnonzero(
            labels[train].any(axis=0) & labels[held].any(axis=0) & ~labels[held].all(axis=0)
        )
        if len(usable):
            usable = usable[np.argsort(labels[:, usable].sum(axis=0), kind="stable")]
            judged = labels[:, usable[_spread(len(usable), MAX_LABELS)]]
            pairs = candidates(take_rows(blocks, train), labels[train], take_rows(blocks, held))
            found.append(
                [
                    average_precision(fit_svm(X, judged[train]).scores(other), judged[held])
                    for X, other in pairs
                ]
            )
    if not found:
        return 0
    quality = np.mean(found, axis=0)
    quality[0] += MARGIN / np.sqrt(len(labels))
    return int(quality.argmax())


def average_precision(scores: Scores, truth: Labels) -> float:
    """The precision at each true document's rank, averaged within each label and then over labels."""
    ranked = np.take_along_axis(truth, np.lexsort((truth, -scores), axis=0), axis=0)
    precision = ranked.cumsum(axis=0) / np.arange(1, len(ranked) + 1)[:, None]
    return float(((precision * ranked).sum(axis=0) / ranked.sum(axis=0)).mean())


def _splits(blocks: Blocks, labels: Labels) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int64]]]:
    """Hold out runs of each label's documents, in their given order, and each text only once.

    Neighbours in a file tend to share a day, a thread or a query. A random fold would put them on both
    sides, and so favour memorising words over what carries to new text.
    """
    if not labels.size:
        return
    _, rows = np.unique(duplicate_rows(next(iter(blocks.values())).counts), return_index=True)
    rarity = np.argsort(labels.sum(axis=0), kind="stable")
    stratum = np.where(labels.any(axis=1), labels[:, rarity].argmax(axis=1), -1)
    rows = rows[np.lexsort((rows, stratum[rows]))]
    rows = rows[_spread(len(rows), MAX_DOCUMENTS)]
    first, end = (np.searchsorted(stratum[rows], stratum[rows], side) for side in ("left", "right"))
    fold = (np.arange(len(rows)) - first) * FOLDS // (end - first)
    for held in reversed(range(FOLDS)[-max(1, MAX_DOCUMENTS // len(rows)) :]):
        yield rows[fold != held], rows[fold == held]


def _spread(n: int, most: int) -> NDArray[np.int64]:
    """At most `most` evenly spaced positions among n."""
    return np.linspace(0, n - 1, min(n, most)).round().astype(np.int64)
