from math import hypot, log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.stats import chi2_contingency
from sklearn.metrics import mutual_info_score

from indexer import CRITERIA, chi_squared, highest, idf, information_gain, ltc, odds_ratio


@given(st.tuples(*[st.integers(1, 100_000)] * 4))
def test_criteria_agree_with_their_definitions(cells):
    a, b, c, d = cells
    counts, table = (a, a + b, a + c, sum(cells)), np.array([[a, b], [c, d]])
    bits = mutual_info_score(None, None, contingency=table) / log(2)
    assert information_gain(*counts) == pytest.approx(bits, abs=1e-9)
    assert chi_squared(*counts) == pytest.approx(
        chi2_contingency(table, correction=False).statistic, abs=1e-9
    )
    assert odds_ratio(*counts) == pytest.approx(log((a + 0.5) * (d + 0.5) / (b + 0.5) / (c + 0.5)))


@pytest.mark.parametrize("criterion", CRITERIA.values())
def test_empty_cells_give_finite_scores(criterion):
    a, b, c, d = np.indices((2, 2, 2, 2)).reshape(4, -1)
    with np.errstate(all="raise"):
        assert np.isfinite(criterion(a, a + b, a + c, a + b + c + d)).all()


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3))), st.integers(0, 12))
def test_highest_equals_a_stable_sort(pairs, k):
    expected = sorted(range(len(pairs)), key=pairs.__getitem__, reverse=True)[:k]
    assert sorted(highest(np.array(pairs).reshape(-1, 2).T, k)) == sorted(expected)


def test_ltc():
    counts = csr_array([[3, 0.5, 9], [0, 0, 0], [0, 0, 2]])
    first = [(1 + log(3)) * log(8), 0.5 * log(4)]
    expected = [[first[0] / hypot(*first), first[1] / hypot(*first), 0], [0, 0, 0], [0, 0, 0]]
    assert ltc(counts, idf([1, 2, 8], 8)).toarray() == pytest.approx(np.array(expected))
    assert counts.data.tolist() == [3, 0.5, 9, 2]
