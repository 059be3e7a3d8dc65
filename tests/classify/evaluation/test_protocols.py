import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from classify import Corpus, Document, EvaluationSettings
from classify.corpora.corpus import label_matrix, label_names
from classify.evaluation.protocols import make_splits
from crawler import InputError


def documents(**sizes):
    return [Document(f"{label} {n}", labels=(label,)) for label, size in sizes.items() for n in range(size)]


def splits_of(train, test=(), **options):
    corpus = Corpus("c", train, test)
    Y = label_matrix(corpus.documents, label_names(corpus.documents))
    return Y, make_splits(corpus, Y, EvaluationSettings(**options))[1]


def test_the_default_is_the_own_split_or_five_stratified_folds():
    _, (own,) = splits_of(documents(a=3, b=3), documents(a=1, b=1))
    assert (own.train.tolist(), own.test.tolist()) == ([0, 1, 2, 3, 4, 5], [6, 7])
    Y, folds = splits_of(documents(a=50, b=10, c=5))
    assert [Y[each.test].sum(axis=0).tolist() for each in folds] == [[10, 2, 1]] * 5
    assert sorted(np.concatenate([each.test for each in folds])) == list(range(65))


def test_repeats_alone_are_different_splits_of_70_to_30_and_fewer_are_a_prefix():
    Y, splits = splits_of(documents(a=60, b=20), documents(c=20), repeats=20)
    assert [Y[each.test].sum(axis=0).tolist() for each in splits] == [[18, 6, 6]] * 20
    assert len({tuple(each.test) for each in splits}) == 20
    _, fewer = splits_of(documents(a=60, b=20), documents(c=20), repeats=3)
    assert [each.test.tolist() for each in fewer] == [each.test.tolist() for each in splits[:3]]


def test_per_class_draws_from_the_training_side_only():
    Y, splits = splits_of(documents(a=30, b=2), documents(c=5), per_class=3, repeats=4)
    assert [Y[each.train].sum(axis=0).tolist() for each in splits] == [[3, 2, 0]] * 4
    assert len({tuple(each.train) for each in splits}) == 4
    Y, (split,) = splits_of(documents(a=30, b=10), per_class=3)
    assert (Y[split.train].sum(axis=0).tolist(), Y[split.test].sum(axis=0).tolist()) == ([3, 3], [27, 7])


@given(
    st.lists(st.tuples(st.integers(0, 14), st.booleans(), st.sets(st.sampled_from("abc"))), min_size=8),
    st.sampled_from([{}, {"folds": 3, "repeats": 2}, {"repeats": 3}, {"per_class": 1}, {"test_share": 0.5}]),
    st.integers(0, 9),
)
def test_duplicates_never_straddle_a_split(rows, options, seed):
    corpus = [Document(f"TEXT  {n}" if loud else f"text {n}\n", labels=tuple(has)) for n, loud, has in rows]
    assume(any(each.labels for each in corpus))
    try:
        _, splits = splits_of(corpus, seed=seed, **options)
    except InputError:
        assume(False)
    for split in splits:
        assert {rows[row][0] for row in split.train}.isdisjoint(rows[row][0] for row in split.test)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 9}, "too few for 9 folds"),
        ({"per_class": 5}, "too few labelled documents"),
        ({"folds": 2, "test_share": 0.5}, "give one of them"),
    ],
)
def test_an_impossible_protocol_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        splits_of(documents(a=3, b=3), **options)
