"""A score and its concept in one integer, so that one comparison ranks results and breaks their ties.

A key is `the score's bits << 32 | LAST_ID - concept`: the higher, the better. 0 stands for no result.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Keys = NDArray[np.int64]

LAST_ID = 0x7FFFFFFF


def rank_keys(scores: NDArray[np.float32], concepts: NDArray[np.integer]) -> Keys:
    return np.asarray(scores.view(np.int32).astype(np.int64) << 32 | LAST_ID - concepts)


def score_matrix(keys: Keys, concepts: int) -> csr_array:
    """Queries × concepts, from a row of keys for each query."""
    found = keys[keys > 0]
    scores, ids = (found >> 32).astype(np.int32).view(np.float32), LAST_ID - found.astype(np.int32)
    starts = np.append(0, np.cumsum(np.count_nonzero(keys, axis=1)))
    matrix = csr_array(
        (scores, ids, starts.astype(np.int32 if len(ids) <= LAST_ID else np.int64)), (len(keys), concepts)
    )
    matrix.sort_indices()
    return matrix
