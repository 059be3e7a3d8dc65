"""Rocchio's classifier, and the Parameterized Rocchio Classifier (PRC) of Moschitti (2003)."""

from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..evaluation.metrics import break_even_hits
from ..features.space import Labels
from .sampling import duplicate_rows, hold_out
from .scorers import LinearScorer

Weights = NDArray[np.float32]

RHOS = np.arange(31, dtype=np.float32)
SAMPLES = 20
HELD_OUT = 0.3


def fit_rocchio(
    X: sparse.csr_array, Y: Labels, seed: int = 0, *, rho: float | Weights = 0.25
) -> LinearScorer:
    """The cosine with max(0, mean of positives − ρ · mean of negatives). β = 16, γ = 4 is ρ = 0.25."""
    positive, negative = centroids(X, Y)
    profiles = np.maximum(0, positive - rho * negative)
    profiles /= np.linalg.norm(profiles, axis=0).clip(1e-12)
    return LinearScorer(profiles, np.zeros(Y.shape[1], dtype=np.float32))


def estimate_rho(X: sparse.csr_array, Y: Labels, seed: int = 0) -> Weights:
    """PRC's ρ for each label: the mean, over held-out samples, of the ρ with the best break-even point.

    Values that tie count equally. A label that no sample could both learn and test gets ρ = 1.
    """
    X, groups, random = X.astype(np.float32), duplicate_rows(X), np.random.default_rng(seed)

    def winners(held: Labels) -> Weights:
        positive, negative = map(np.asfortranarray, centroids(X[~held], Y[~held]))
        columns, truth, best = X[held].tocsc(), Y[held], np.full(Y.shape[1], np.nan, np.float32)
        for label in np.flatnonzero(truth.any(axis=0) & Y[~held].any(axis=0)):
            hits = _hits_by_rho(columns, truth[:, label], positive[:, label], negative[:, label])
            best[label] = RHOS[hits == hits.max()].mean()
        return best

    with ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS) as threads:
        found = list(threads.map(winners, (hold_out(Y, groups, HELD_OUT, random) for _ in range(SAMPLES))))
    return np.asarray(np.ma.masked_invalid(found).mean(axis=0).filled(1), np.float32)


def _hits_by_rho(
    columns: sparse.csc_array, truth: Labels, positive: Weights, negative: Weights
) -> NDArray[np.int64]:
    """Break-even hits for every ρ at once. Past ρ = 0, only features commoner in the positives remain."""
    kept = np.flatnonzero(positive > RHOS[1] * negative)
    scores = columns[:, kept] @ np.maximum(0, positive[kept, None] - RHOS * negative[kept, None])
    scores[:, 0] = columns @ positive
    return break_even_hits(np.asfortranarray(scores), np.broadcast_to(truth[:, None], scores.shape))


def centroids(X: sparse.csr_array, Y: Labels) -> tuple[Weights, Weights]:
    """The mean of each label's documents, and of all other documents; both are features × labels."""
    inside = (X.T @ sparse.csr_array(Y, dtype=np.float32)).toarray()
    outside = (X.sum(axis=0).reshape(-1, 1) - inside).astype(np.float32)
    sizes = Y.sum(axis=0).astype(np.float32)
    return inside.astype(np.float32) / sizes.clip(1), outside / (len(Y) - sizes).clip(1)
