"""Our SVM solver beside `LinearSVC`, on the same vectors and to the same tolerance.

python -m benchmarks.svm
"""

import time

import numpy as np
from sklearn.svm import LinearSVC

from classify import ConceptFeatures
from classify.learners.svm import TOLERANCE, fit_svm

from .harness import report
from .peers import corpus


def measure(name: str) -> tuple[str, ...]:
    documents = corpus(name).train
    X = ConceptFeatures().fit_transform(documents)
    classes, y = np.unique([each.labels[0] for each in documents], return_inverse=True)
    Y = np.eye(len(classes), dtype=bool)[y]
    fit_svm(X[:9], Y[:9])  # loads the compiled code
    start = time.process_time()
    scorer = fit_svm(X, Y)
    between = time.process_time()
    peer = LinearSVC(dual=True, tol=TOLERANCE).fit(X, y)
    ours, theirs = between - start, time.process_time() - between
    gap = np.abs(scorer.scores(X) - peer.decision_function(X)).max()
    return name, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}", f"{gap:.3f}"


if __name__ == "__main__":
    report(
        map(measure, ("trec", "stackoverflow")),
        ("CPU seconds", "odpkit", "LinearSVC", "Ratio", "Largest difference in margin"),
    )
