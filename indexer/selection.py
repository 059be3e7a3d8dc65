"""Selection criteria (Sebastiani 2002, table I), for a concept's attributes and a corpus's features alike.

Each scores terms for one class from four counts of documents, which may be arrays that broadcast:
`hits` in the class with the term, `df` with the term, `size` in the class, and `n` in all.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Scores = NDArray[np.float64]
Criterion = Callable[[ArrayLike, ArrayLike, ArrayLike, ArrayLike], Scores]


def document_frequency(hits: ArrayLike, df: ArrayLike, size: ArrayLike, n: ArrayLike) -> Scores:
    """The number of the class's documents that hold the term."""
    return np.asarray(hits, np.float64)


def information_gain(hits: ArrayLike, df: ArrayLike, size: ArrayLike, n: ArrayLike) -> Scores:
    """The mutual information of term and class, in bits: Σ P(t, c) · log₂(P(t, c) / (P(t) · P(c)))."""
    a, b, c, d = _contingency(hits, df, size, n)
    total = a + b + c + d
    cells = (a, a + b, a + c), (b, a + b, b + d), (c, c + d, a + c), (d, c + d, b + d)
    bits = [cell * np.log2(_ratio(cell * total, row * column) + (cell == 0)) for cell, row, column in cells]
    return np.maximum(_ratio(np.sum(bits, axis=0), total), 0)


def chi_squared(hits: ArrayLike, df: ArrayLike, size: ArrayLike, n: ArrayLike) -> Scores:
    """n · (ad − bc)² / ((a + b)(c + d)(a + c)(b + d))."""
    a, b, c, d = _contingency(hits, df, size, n)
    return _ratio((a + b + c + d) * (a * d - b * c) ** 2, (a + b) * (c + d) * (a + c) * (b + d))


def odds_ratio(hits: ArrayLike, df: ArrayLike, size: ArrayLike, n: ArrayLike) -> Scores:
    """ln(ad / bc), with a half added to each cell so that an empty one leaves it finite."""
    a, b, c, d = (cell + 0.5 for cell in _contingency(hits, df, size, n))
    return np.log(_ratio(a * d, b * c))


CRITERIA: dict[str, Criterion] = {
    "df": document_frequency,
    "ig": information_gain,
    "chi2": chi_squared,
    "odds": odds_ratio,
}


def highest(keys: Sequence[NDArray[Any]], k: int) -> NDArray[np.intp]:
    """The positions of the k highest, in no order and in linear time. Each key breaks the last one's ties."""
    tied = np.arange(len(keys[0]))
    chosen = []
    for key in keys:
        if not 0 < k < len(tied):
            break
        values = key.take(tied)
        lowest = np.partition(values, -k)[-k]
        chosen.append(tied.compress(values > lowest))
        k -= len(chosen[-1])
        tied = tied.compress(values == lowest)
    return np.concatenate([*chosen, tied[:k]])


def _contingency(hits: ArrayLike, df: ArrayLike, size: ArrayLike, n: ArrayLike) -> tuple[Scores, ...]:
    """Documents with the term, in the class (a) and outside it (b); and without it, in (c) and out (d)."""
    a, with_term, inside, total = (np.asarray(count, np.float64) for count in (hits, df, size, n))
    cells = np.broadcast_arrays(a, with_term - a, inside - a, total - inside - with_term + a)
    return tuple(np.maximum(cell, 0) for cell in cells)


def _ratio(above: Scores, below: Scores) -> Scores:
    ratio: Scores = np.divide(above, below, out=np.zeros_like(above), where=below > 0)
    return ratio
