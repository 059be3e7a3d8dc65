import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import f1_score

from classify.evaluation.metrics import Tally, break_even_hits
from classify.evaluation.significance import f1_standard_error, macro_sign_test, normal_test, paired_t_test


@given(st.lists(st.tuples(st.sampled_from([-np.inf, -1, 0, 0.5, 2]), st.booleans()), min_size=1, max_size=12))
def test_break_even_is_precision_at_r_with_ties_against(pairs):
    scores, truth = (np.array(column)[:, None] for column in zip(*pairs, strict=True))
    ranked = sorted(pairs, key=lambda pair: (-pair[0], pair[1]))
    assert break_even_hits(scores, truth) == [sum(true for _, true in ranked[: truth.sum()])]


def test_a_label_with_no_test_document_counts_only_against_micro_f1():
    random = np.random.default_rng(0)
    truth, scores = random.random((50, 4)) < [0.5, 0.2, 0.1, 0], random.random((50, 4))
    tally = Tally.of(scores, scores > 0.6, truth)
    assert tally.averages() == pytest.approx(
        {
            "micro_f1": f1_score(truth, scores > 0.6, average="micro"),
            "macro_f1": f1_score(truth[:, :3], scores[:, :3] > 0.6, average="macro"),
            "micro_bep": tally.hits.sum() / truth.sum(),
            "macro_bep": (tally.hits[:3] / truth[:, :3].sum(axis=0)).mean(),
        }
    )


@given(st.integers(0, 40), st.integers(0, 40), st.integers(0, 3))
def test_sign_test_is_the_exact_binomial(wins, losses, ties):
    ours = [0.9] * wins + [0.1] * losses + [0.1 + 0.2] * ties
    found = macro_sign_test(ours, [0.3] * len(ours))
    assert (found.wins, found.losses, found.ties) == (wins, losses, ties)
    assert found.p == pytest.approx(stats.binomtest(wins, wins + losses).pvalue if wins + losses else 1)


def test_paired_t_test():
    ours, theirs = [0.81, 0.84, 0.83, 0.86], [0.80, 0.81, 0.83, 0.82]
    assert paired_t_test(ours, theirs) == pytest.approx(stats.ttest_rel(ours, theirs).pvalue)
    assert paired_t_test(ours, ours) == 1


def test_the_interval_agrees_with_the_bootstrap():
    random = np.random.default_rng(0)
    truth = random.random((600, 5)) < 0.3
    counts = [
        np.column_stack([(predicted & truth).sum(axis=1), predicted.sum(axis=1) + truth.sum(axis=1)])
        for predicted in (truth ^ (random.random(truth.shape) < noise) for noise in (0.1, 0.2))
    ]
    samples = random.integers(600, size=(2000, 600))
    ours, theirs = (2 * each[samples, 0].sum(axis=1) / each[samples, 1].sum(axis=1) for each in counts)
    _, interval = normal_test((ours - theirs).mean(), f1_standard_error(*counts))
    assert interval == pytest.approx(np.quantile(ours - theirs, [0.025, 0.975]), abs=0.003)
    assert normal_test(0.0, f1_standard_error(counts[0], counts[0])) == (1, (0, 0))
