"""Classifiers from ten examples a class, beside TF-IDF and sentence encoders on the same draws.

    python -m benchmarks.few_labels [accuracy] [encoders] [speed] [unfamiliar]

`encoders` needs sentence-transformers, and `speed` the `encoder` extra. The encoders' vectors are kept in
odpkit's cache folder: the first run takes about half an hour of CPU, and later ones two minutes.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from classify import Document, TextClassifier, load_encoder

from .harness import report
from .peers import MINILM, MPNET, Remembered, draws, encoder_and_regression, five_lines, tested, texts

CORPORA = {
    "Search snippets": "data-web-snippets",
    "20 Newsgroups": "20news-bydate",
    "Banking77": "banking77",
    "StackOverflow": "stackoverflow",
    "TREC": "trec",
    "SMS": "sms",
}


def labels(documents: list[Document]) -> list[str]:
    return [each.labels[0] for each in documents]


def fitted(classifier: Any, documents: list[Document]) -> Any:
    return classifier.fit(texts(documents), labels(documents))


def compare(classifiers: dict[str, Callable[[], Any]]) -> None:
    rows = {}
    for title, name in CORPORA.items():
        test = tested(name)
        rows[title] = [
            np.mean([fitted(make(), draw).score(texts(test), labels(test)) for draw in draws(name)])
            for make in classifiers.values()
        ]
    rows["Mean"] = np.mean([*rows.values()], axis=0)
    report(((title, *(f"{x:.3f}" for x in row)) for title, row in rows.items()), ("Accuracy", *classifiers))


def accuracy() -> None:
    compare(
        {"TF-IDF": five_lines, "`--kb none`": lambda: TextClassifier(kb="none"), "odpkit": TextClassifier}
    )


def encoders() -> None:
    compare(
        {
            "MiniLM": lambda: encoder_and_regression(MINILM),
            "odpkit with MiniLM": lambda: TextClassifier(encoder=Remembered(MINILM)),
            "mpnet": lambda: encoder_and_regression(MPNET),
        }
    )


def speed() -> None:
    """Texts labelled in a second of CPU. MiniLM only encodes them, on ONNX Runtime, and gets a sample."""

    def rate(work: Callable[[list[str]], Any], given: list[str]) -> float:
        work(given[:2])
        start = time.process_time()
        work(given)
        return len(given) / (time.process_time() - start)

    minilm, rows = load_encoder("Xenova/all-MiniLM-L6-v2"), []
    for title, name in CORPORA.items():
        test = texts(tested(name))
        ours = rate(fitted(TextClassifier(), draws(name)[0]).predict, test)
        theirs = rate(minilm.encode, test[::5])
        rows.append((title, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.0f}"))
    report(rows, ("Texts a second", "odpkit", "MiniLM", "Ratio"))


def unfamiliar() -> None:
    """How often a model is sure of another corpus's texts, and how far its scores are off on its own."""

    def measure(name: str, draw: list[Document]) -> list[float]:
        model, test = fitted(TextClassifier(), draw), tested(name)
        scores = model.predict_proba(texts(test))
        best, right = scores.max(axis=1), model.classes_[scores.argmax(axis=1)] == labels(test)
        error = np.abs(np.bincount((best * 10).astype(int), best - right)).sum() / len(test)
        others = (texts(tested(other)[:200]) for other in CORPORA.values() if other != name)
        sure = [np.mean(model.predict_proba(each).max(axis=1) >= 0.9) for each in others]
        return [error, np.mean(best >= 0.9), np.mean(sure), max(sure)]

    rows = []
    for title, name in CORPORA.items():
        error, *shares = np.mean([measure(name, draw) for draw in draws(name)[:3]], axis=0)
        rows.append((title, f"{error:.3f}", *(f"{each:.1%}" for each in shares)))
    report(rows, ("Model", "Calibration error", "Own texts at .9", "Other corpora's, mean", "At most"))


if __name__ == "__main__":
    with threadpool_limits(1):
        for part in sys.argv[1:] or ("accuracy", "speed", "unfamiliar"):
            {each.__name__: each for each in (accuracy, encoders, speed, unfamiliar)}[part]()
