"""`Index.match` beside sparse_dot_topn, on one thread: `python -m benchmarks.match_speed [KB]`.

The index is the reference knowledge base's, unless another is named. The texts are from Reuters-21578. The
peer is given vectors, while odpkit's time includes making them from text. Each row is measured in a new
process, so its first call includes loading numba and the compiled code.
"""

import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.sparse import csr_matrix

from indexer import Index

from .harness import data_folder, odpkit, report

TEXTS, K = 7600, 10


def news() -> dict[str, list[str]]:
    from classify import load_corpus, sentence_spans

    stories = [each.text for each in load_corpus(data_folder() / "corpora" / "reuters21578.tar.xz").documents]
    sentences = [text[start:end] for text in stories[:3000] for start, end in sentence_spans(text)]
    openings = [" ".join(words[:40]) for text in stories if len(words := text.split()) > 60]
    return {"Sentences": sentences[:TEXTS], "First 40 words": openings[:TEXTS], "Stories": stories[:TEXTS]}


def timed(work):
    """The result, the seconds of the first call, and those of the best of three more."""
    seconds = []
    for _ in range(4):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return result, seconds[0], min(seconds[1:])


def best_scores(matrix) -> np.ndarray:
    return np.array([np.sort(np.pad(row, (K, 0)))[-K:] for row in np.split(matrix.data, matrix.indptr[1:-1])])


def compare(kb: Path, texts: list[str]) -> tuple[str, ...]:
    from sparse_dot_topn import sp_matmul_topn

    index = Index.open(kb)
    ours, first, warm = timed(lambda: index.match(texts, k=K))
    queries, postings = csr_matrix(index.vectorize(texts)), csr_matrix(index.postings, copy=True)
    theirs, _, peer = timed(lambda: sp_matmul_topn(queries, postings, K))
    assert np.allclose(best_scores(ours), best_scores(theirs), atol=1e-6)
    return f"{peer:.2f}", f"{first:.2f}", f"{warm:.2f}", f"{peer / first:.1f}x", f"{peer / warm:.1f}x"


def main(kb: Path) -> None:
    if not kb.exists():
        odpkit("import", kb, *sorted(data_folder().glob("knowledge/*.jsonl.xz")))
        odpkit("index", kb)
    os.environ["NUMBA_NUM_THREADS"] = "1"
    kinds = news()
    Index.open(kb).match(kinds["Stories"])  # compiles, as the first call after an install does
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        rows = [(kind, *fresh.submit(compare, kb, texts).result()) for kind, texts in kinds.items()]
    leads = "Lead, first call (target: 2x)", "Lead, warm (target: 10x)"
    report(rows, (f"{TEXTS:,} texts", "sparse_dot_topn, s", "odpkit, first call", "odpkit, warm", *leads))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]) if sys.argv[1:] else Path(scratch, "kb"))
