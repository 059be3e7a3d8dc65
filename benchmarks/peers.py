"""The classifiers that odpkit is measured against, and the draws of documents that all of them get."""

import random
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

from classify import Corpus, Document, load_corpus
from classify.cache import open_cache

from .harness import data_folder

MINILM, MPNET = "sentence-transformers/all-MiniLM-L6-v2", "sentence-transformers/all-mpnet-base-v2"
PER_CLASS = 10
TESTED, TESTED_IF_LONG = 1000, 500


@cache
def corpus(name: str) -> Corpus:
    return load_corpus(data_folder() / "corpora" / f"{name}.tar.xz")


def texts(documents: Sequence[Document]) -> list[str]:
    return [f"{each.title}\n\n{each.text}".strip() for each in documents]


def draws(name: str) -> list[list[Document]]:
    """Three to ten draws of ten training documents a class; the fewer the classes, the more draws."""
    classes: dict[tuple[str, ...], list[Document]] = {}
    for each in corpus(name).train:
        classes.setdefault(each.labels, []).append(each)
    chance = random.Random(0)
    return [
        [each for members in classes.values() for each in chance.sample(members, PER_CLASS)]
        for _ in range(np.clip(60 // len(classes), 3, 10))
    ]


def tested(name: str) -> list[Document]:
    """A sample of the test documents, small enough for mpnet on a CPU."""
    test = list(corpus(name).test)
    long = np.mean([len(each.text) for each in test]) > 500
    return random.Random(0).sample(test, min(len(test), TESTED_IF_LONG if long else TESTED))


def five_lines(multilabel: bool = False) -> Any:
    """What a user of scikit-learn writes: TF-IDF of word and character n-grams, and a linear SVM."""
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    svm = OneVsRestClassifier(LinearSVC()) if multilabel else LinearSVC()
    return make_pipeline(make_union(words, characters), svm)


@cache
def transformer(name: str) -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(name, device="cpu")


class Remembered:
    """A sentence encoder whose vectors are kept in odpkit's cache folder from one run to the next."""

    def __init__(self, name: str) -> None:
        self.name = name

    def encode(self, texts: list[str]) -> np.ndarray:
        with open_cache("benchmark-vectors") as kept:
            new = sorted((text for text in set(texts) if not kept.get([self.name, text])), key=len)
            for start in range(0, len(new), 16):
                batch = new[start : start + 16]
                for text, vector in zip(batch, transformer(self.name).encode(batch), strict=True):
                    kept.put([self.name, text], vector)
            return np.array([kept.get([self.name, text]) for text in texts], np.float32)


def encoder_and_regression(name: str) -> Any:
    """Sentence vectors and logistic regression, with a weak penalty, as suits vectors of length 1."""
    return make_pipeline(
        FunctionTransformer(Remembered(name).encode), LogisticRegression(alpha=1 / 30, max_iter=1000)
    )
