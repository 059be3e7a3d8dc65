"""`auto` beside TF-IDF in scikit-learn, with all of a corpus's training documents.

python -m benchmarks.all_labels [CORPUS]...
"""

import sys
import time
from typing import Any

import numpy as np
from sklearn.metrics import f1_score
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from classify import TextClassifier
from classify.corpora.corpus import label_matrix, label_names

from .harness import report
from .peers import corpus, five_lines, texts

CORPORA = [
    *("data-web-snippets", "banking77", "stackoverflow", "trec", "sms", "nlupp"),
    *(f"sib200-{language}" for language in ("chinese", "french", "german", "italian")),
    *("20news-bydate", "ohsumed-first-20000-docs", "reuters21578"),
]


def measure(name: str) -> list[float]:
    """For TF-IDF and then for odpkit: micro F1, macro F1 and the CPU seconds of training."""
    data = corpus(name)
    names = label_names(data.documents)
    train, test = label_matrix(data.train, names), label_matrix(data.test, names)
    several = bool((train.sum(axis=1) != 1).any())
    y, truth = (
        each.astype(int) if several else np.array(names)[each.argmax(axis=1)] for each in (train, test)
    )

    def figures(classifier: Any) -> list[float]:
        start = time.process_time()
        classifier.fit(texts(data.train), y)
        seconds, found = time.process_time() - start, classifier.predict(texts(data.test))
        return [
            *(f1_score(truth, found, average=each, zero_division=0) for each in ("micro", "macro")),
            seconds,
        ]

    return [*figures(five_lines(several)), *figures(TextClassifier())]


def main(*names: str) -> None:
    TextClassifier().fit(["a late goal", "a crisp crust"], ["sport", "food"])  # opens the directory
    rows = {name: measure(name) for name in tqdm(names or CORPORA, disable=None)}
    rows["Mean"] = np.mean([*rows.values()], axis=0)
    report(
        (
            (
                name,
                *(f"{row[at]:.{digits}f}, {row[at + 3]:.{digits}f}" for at, digits in enumerate((3, 3, 1))),
            )
            for name, row in rows.items()
        ),
        ("TF-IDF, odpkit", "Accuracy or micro F1", "Macro F1", "CPU seconds to train"),
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*sys.argv[1:])
