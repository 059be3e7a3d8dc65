import multiprocessing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from crawler import InputError
from indexer.search import matching
from indexer.search.matching import Matcher


@pytest.fixture(params=["plain", "compiled"])
def search(request, monkeypatch):
    monkeypatch.setattr(matching, "COMPILED_FROM_WORK", 0 if request.param == "compiled" else 10**18)


def random_matrix(rng, rows, columns, densities, levels=None):
    """With few `levels` of weight, many scores tie."""
    values = rng.integers(1, levels + 1, (rows, columns)) / 8 if levels else rng.random((rows, columns)) ** 4
    present = rng.random((rows, columns)) < rng.choice(densities, (rows, 1))
    return csr_array((values * present).astype(np.float32))


def obvious(queries, postings, k, allowed=True):
    scores = np.zeros((queries.shape[0], postings.shape[1]), np.float32)
    for factors, weights in zip(queries.toarray().T, postings.toarray(), strict=True):
        scores += factors[:, None] * weights
    scores = np.maximum(scores, 0) * allowed
    np.put_along_axis(scores, np.argsort(-scores, axis=1, kind="stable")[:, k:], 0, axis=1)
    return scores


@settings(max_examples=60)
@given(
    seed=st.integers(0, 10**6),
    concepts=st.sampled_from([1, 3, 33, 700, 2176, 5000]),
    k=st.sampled_from([1, 3, 10, 600, 10**9]),
    levels=st.sampled_from([None, 1, 3]),
    share_allowed=st.sampled_from([0, 0.01, 0.5, 1]),
)
def test_equals_the_dense_product(search, seed, concepts, k, levels, share_allowed):
    rng = np.random.default_rng(seed)
    postings = random_matrix(rng, 30, concepts, [0, 0.002, 0.03, 0.3, 1], levels)
    queries = random_matrix(rng, 8, 30, [0, 0.05, 0.3, 1], levels)
    allowed = rng.random(concepts) < share_allowed
    found = Matcher(postings).top_concepts(queries, k, allowed)
    assert (found.data > 0).all()
    assert np.array_equal(found.toarray(), obvious(queries, postings, k, allowed))


def test_is_right_above_65536_concepts(search):
    rng = np.random.default_rng(1)
    postings = random_matrix(rng, 12, 140_000, [0.001, 0.2, 0.9])
    queries = random_matrix(rng, 10, 12, [0.4])
    found = Matcher(postings).top_concepts(queries, 10)
    assert found.indices.max() > 2**17
    assert np.array_equal(found.toarray(), obvious(queries, postings, 10))


def test_a_query_may_hold_negative_weights(search):
    rng = np.random.default_rng(2)
    postings = random_matrix(rng, 20, 3000, [0.01, 0.5])
    queries = random_matrix(rng, 20, 20, [0.4]) - random_matrix(rng, 20, 20, [0.4])
    assert np.array_equal(Matcher(postings).top_concepts(queries, 5).toarray(), obvious(queries, postings, 5))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_many_queries_run_in_threads_and_again_after_a_fork(search):
    rng = np.random.default_rng(3)
    postings, queries = random_matrix(rng, 20, 2500, [0.01, 0.5]), random_matrix(rng, 700, 20, [0.2])
    matcher, expected = Matcher(postings), obvious(queries, postings, 4)

    def check():
        assert np.array_equal(matcher.top_concepts(queries, 4).toarray(), expected)

    check()
    child = multiprocessing.get_context("fork").Process(target=check, daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_no_queries_give_no_rows(search):
    assert Matcher(csr_array(np.eye(3, dtype=np.float32))).top_concepts(csr_array((0, 3)), 5).shape == (0, 3)


def test_vectors_of_another_index_are_refused():
    with pytest.raises(InputError, match="4 terms"):
        Matcher(csr_array(np.eye(3, dtype=np.float32))).top_concepts(csr_array(np.eye(4)), 1)
