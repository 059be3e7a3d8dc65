"""Which documents train, and which test."""

from dataclasses import dataclass, replace

import numpy as np

from crawler import InputError

from ..corpora.corpus import Corpus, Document
from ..features.space import Labels
from ..learners.sampling import Numbers, deal, duplicate_documents, hold_out
from .settings import EvaluationSettings

FOLDS = 5
TEST_SHARE = 0.3


@dataclass(frozen=True)
class Split:
    """Rows of `Corpus.documents`."""

    train: Numbers
    test: Numbers


def titles_only(corpus: Corpus) -> Corpus:
    """Each document's title as its whole text (Gabrilovich and Markovitch, section 5.9)."""
    if not any(each.title for each in corpus.train):
        raise InputError(f"{corpus.name} has no titles; name their column, or leave out --titles-only.")
    train, test = (
        [Document(each.title, "", each.labels, each.id) for each in part]
        for part in (corpus.train, corpus.test)
    )
    return replace(corpus, train=train, test=test)


def make_splits(corpus: Corpus, Y: Labels, settings: EvaluationSettings) -> tuple[str, list[Split]]:
    """The protocol in words, and its splits. No random split parts a document from its duplicates."""
    random, repeats = np.random.default_rng(settings.seed), settings.repeats or 1
    groups, rows = duplicate_documents(corpus.documents), np.arange(len(Y))
    distinct = int(groups.max()) + 1

    if settings.test_share or (settings.repeats and not (settings.folds or settings.per_class)):
        share = settings.test_share or TEST_SHARE
        name = f"{_counted(repeats, 'random split')}, {1 - share:.0%} to {share:.0%}"
        tests = [hold_out(Y, groups, share, random) for _ in range(repeats)]
    elif settings.folds or not (corpus.test or settings.per_class):
        folds = settings.folds or min(FOLDS, max(distinct, 2))
        if folds > distinct:
            raise InputError(
                f"{corpus.name} has {_counted(distinct, 'distinct document')}, too few for {folds} folds; "
                "add documents, or lower --folds."
            )
        name = f"{folds}-fold cross-validation" + (f", {repeats} times" if repeats > 1 else "")
        deals = [deal(Y, groups, random) % folds for _ in range(repeats)]
        tests = [dealt == fold for dealt in deals for fold in range(folds)]
    elif corpus.test:
        name = "the fixed split" + (f", {repeats} times" if repeats > 1 else "")
        tests = [rows >= len(corpus.train)] * repeats
    else:
        name = _counted(repeats, "random split")
        draws = [_draw(Y, rows, settings.per_class, random) for _ in range(repeats)]
        tests = [~np.isin(groups, groups[drawn]) for drawn in draws]

    splits = [Split(rows[~test], rows[test]) for test in tests]
    if settings.per_class:
        name += f", training on {settings.per_class} a class"
        splits = [replace(each, train=_draw(Y, each.train, settings.per_class, random)) for each in splits]
    if not all(Y[each.train].any() and Y[each.test].any() for each in splits):
        raise InputError(
            f"{corpus.name} has too few labelled documents for {name}; add some, or split it another way."
        )
    return name, splits


def _draw(Y: Labels, rows: Numbers, size: int | None, random: np.random.Generator) -> Numbers:
    """`size` random rows of each label, or all that it has. Rows with no label are a class of their own."""
    shuffled = random.permutation(rows)
    classes = [*Y[shuffled].T, ~Y[shuffled].any(axis=1)]
    return np.unique(np.concatenate([shuffled[members][:size] for members in classes]))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
