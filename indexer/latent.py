"""A dense vector for each term, from the concepts that share it."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse


def latent_vectors(
    postings: sparse.csr_array, parents: NDArray[np.integer], dims: int
) -> NDArray[np.float32]:
    """Terms × dims: the leading left singular vectors of the terms × concepts matrix."""
    from sklearn.utils.extmath import randomized_svd

    left, _, _ = randomized_svd(
        postings.astype(np.float32), min(dims, *postings.shape), n_iter=3, random_state=0
    )
    return np.ascontiguousarray(left, dtype=np.float32)
