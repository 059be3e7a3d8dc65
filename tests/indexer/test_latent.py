import numpy as np
import pytest
from scipy import sparse

from indexer.build.latent import latent_vectors


@pytest.mark.parametrize("shape", [(40, 7), (6, 30), (400, 180)])
def test_it_is_the_stated_svd(shape):
    postings = sparse.random_array(shape, density=0.3, format="csr", dtype=np.float32, rng=0)
    damping = (np.linalg.norm(postings.toarray(), axis=1, keepdims=True) + 1e-3) ** -0.5
    left, spectrum, _ = np.linalg.svd(damping * postings.toarray(), full_matrices=False)
    expected, found = damping * left * spectrum**0.75, latent_vectors(postings, 300)
    assert found.shape == (shape[0], min(shape))
    assert found @ found.T == pytest.approx(expected @ expected.T, abs=2e-3)


def test_equal_concepts_leave_it_finite():
    found = latent_vectors(sparse.csr_array(np.full((4, 3), 0.5, np.float32)), 3)
    assert np.abs(found[:, 1:]).max() < 0.01 < np.abs(found[:, 0]).min()


def test_a_truncation_keeps_the_leading_dimensions_of_the_exact_svd():
    rng = np.random.default_rng(0)
    subjects = (rng.integers(12, size=(900, 1)) == rng.integers(12, size=200)) * 0.5 + 0.002
    dense = (rng.random((900, 200)) < subjects).astype(np.float32)
    damping = (np.linalg.norm(dense, axis=1, keepdims=True) + 1e-3) ** -0.5
    left, spectrum, _ = np.linalg.svd(damping * dense, full_matrices=False)
    expected, found = (
        damping * left[:, :12] * spectrum[:12] ** 0.75,
        latent_vectors(sparse.csr_array(dense), 12),
    )
    assert found.shape == expected.shape
    assert np.linalg.norm(found @ found.T - expected @ expected.T) < 0.1 * np.linalg.norm(
        expected @ expected.T
    )
