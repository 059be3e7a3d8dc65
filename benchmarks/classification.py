"""The quality of `auto` beside `words` and `paper`, and of a model made from label descriptions.

python -m benchmarks.classification KB [hard] [full] [labels]
"""

import sys
from functools import cache
from pathlib import Path

import numpy as np

from classify import Corpus, evaluate, load_corpus, read_labels, train_from_labels

from .harness import data_folder, report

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
FULL = [
    ("Reuters", "reuters21578", "micro_bep macro_bep micro_f1 macro_f1", {}),
    ("OHSUMED", "ohsumed-first-20000-docs", "micro_bep macro_bep micro_f1 macro_f1", {}),
    ("20 Newsgroups", "20news-bydate", "accuracy", {}),
    ("Movie reviews, 5 folds", "review_polarity", "accuracy", {}),
]


@cache
def corpus(name: str) -> Corpus:
    return load_corpus(data_folder() / "corpora" / f"{name}.tar.xz")


def compare(kb: str, tasks: list[tuple], features: list[str], target: str, mean: bool) -> None:
    rows = []
    for title, name, measures, options in tasks:
        results = evaluate(corpus(name), kb, features=features, **options).results
        rows += [(title, each, [getattr(result, each) for result in results]) for each in measures.split()]
    if mean:
        rows.append(("Mean", "", np.mean([figures for *_, figures in rows], axis=0)))
    cells = [(title, measure, *(f"{each:.3f}" for each in figures)) for title, measure, figures in rows]
    report(cells, ("Task", "Measure", *features))
    print(f"Target: {target}.\n")


def from_labels(kb: str) -> None:
    rows = []
    for name, file in (("data-web-snippets", "snippets"), ("20news-bydate", "newsgroups")):
        data, described = corpus(name), read_labels(Path(__file__).parent / "labels" / f"{file}.csv")
        figures = [evaluate(data, features="words", **FEW).results[0].accuracy]
        for labels, unlabelled in ((list(described), ()), (described, ()), (described, data.train)):
            found = train_from_labels(labels, kb, unlabelled).predict(data.test)
            figures.append(np.mean([a == list(b.labels) for a, b in zip(found, data.test, strict=True)]))
        rows.append((data.name, *(f"{each:.3f}" for each in figures)))
    report(rows, ("Accuracy", "words, 10 a class", "Names", "Descriptions", "+ unlabelled training texts"))


def main(kb: str, *parts: str) -> None:
    if not parts or "hard" in parts:
        compare(kb, HARD, ["words", "paper", "auto"], "a mean of 0.690 for auto", mean=True)
    if not parts or "full" in parts:
        compare(kb, FULL, ["words", "auto"], "auto is never more than 0.005 under words", mean=False)
    if not parts or "labels" in parts:
        from_labels(kb)


if __name__ == "__main__":
    main(*sys.argv[1:])
