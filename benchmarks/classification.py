"""`auto` with a given knowledge base on six hard tasks, and models made from label descriptions.

python -m benchmarks.classification KB [hard] [labels]
"""

import sys
from pathlib import Path

import numpy as np

from classify import evaluate, read_labels, train_from_labels

from .harness import report
from .peers import corpus

FEW = {"per_class": 10, "repeats": 5}
TITLES = {"titles_only": True}
HARD = [
    ("Search snippets", "data-web-snippets", "accuracy", {}),
    ("Search snippets, 10 a class", "data-web-snippets", "accuracy", FEW),
    ("20 Newsgroups, subjects", "20news-bydate", "accuracy", TITLES),
    ("20 Newsgroups, 10 a class", "20news-bydate", "accuracy", FEW),
    ("OHSUMED, titles", "ohsumed-first-20000-docs", "macro_bep", TITLES),
    ("Reuters, titles", "reuters21578", "macro_bep", TITLES),
]


def hard(kb: str, features: tuple[str, ...] = ("words", "ngrams", "paper", "auto")) -> None:
    rows = []
    for title, name, measure, options in HARD:
        results = evaluate(corpus(name), kb, features=features, **options).results
        rows.append((title, measure, [getattr(result, measure) for result in results]))
    rows.append(("Mean", "", np.mean([figures for *_, figures in rows], axis=0)))
    cells = [(title, measure, *(f"{each:.3f}" for each in figures)) for title, measure, figures in rows]
    report(cells, ("Task", "Measure", *features))


def from_labels(kb: str) -> None:
    rows = []
    for name, file in (("data-web-snippets", "snippets"), ("20news-bydate", "newsgroups")):
        data, described = corpus(name), read_labels(Path(__file__).parent / "labels" / f"{file}.csv")
        figures = [evaluate(data, features="ngrams", **FEW).results[0].accuracy]
        for labels, unlabelled in ((list(described), ()), (described, ()), (described, data.train)):
            found = train_from_labels(labels, kb, unlabelled).predict(data.test)
            figures.append(np.mean([a == list(b.labels) for a, b in zip(found, data.test, strict=True)]))
        rows.append((data.name, *(f"{each:.3f}" for each in figures)))
    report(rows, ("Accuracy", "ngrams, 10 a class", "Names", "Descriptions", "+ unlabelled training texts"))


def main(kb: str, *parts: str) -> None:
    for part in parts or ("hard", "labels"):
        {"hard": hard, "labels": from_labels}[part](kb)


if __name__ == "__main__":
    main(*sys.argv[1:])
