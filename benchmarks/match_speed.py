"""`Index.match` beside sparse_dot_topn, on 63,000 concepts: `python -m benchmarks.match_speed`.

Each concept is a random stretch of the reference articles. The queries are sentences of Reuters-21578.
The peer is given vectors, while odpkit's time includes making them from text.
"""

import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numba
import numpy as np
from scipy.sparse import csr_matrix
from sparse_dot_topn import sp_matmul_topn

from classify import load_corpus, sentence_spans
from crawler import import_catalog
from indexer import Index, build_index

from .harness import data_folder, records, report, write_lines

CONCEPTS, CHARACTERS, SENTENCES = 63_000, 20_000, 20_000


def large_index(folder: Path) -> Index:
    text, chance = " ".join(each["text"] for each in records("knowledge/wikipedia-*")), random.Random(0)
    starts = sorted(chance.randrange(len(text) - CHARACTERS) for _ in range(CONCEPTS))
    rows = ({"topic": f"C{n:05}", "text": text[start : start + CHARACTERS]} for n, start in enumerate(starts))
    import_catalog(folder / "kb", write_lines(folder / "concepts.jsonl", rows))
    build_index(folder / "kb", latent=0)
    return Index.open(folder / "kb")


def best_of_three(work):
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return result, min(seconds)


def best_scores(matrix) -> np.ndarray:
    return np.array(
        [np.sort(np.pad(row, (10, 0)))[-10:] for row in np.split(matrix.data, matrix.indptr[1:-1])]
    )


def main(folder: Path) -> None:
    index, rows = large_index(folder), []
    stories = load_corpus(data_folder() / "corpora" / "reuters21578.tar.xz").documents
    texts = [each.text[start:end] for each in stories for start, end in sentence_spans(each.text)][:SENTENCES]
    queries, postings = csr_matrix(index.vectorize(texts)), csr_matrix(index.postings, copy=True)
    for threads in (1, 2):
        numba.config.NUMBA_NUM_THREADS = threads
        ours, fast = best_of_three(lambda: index.match(texts, k=10))
        theirs, slow = best_of_three(lambda n=threads: sp_matmul_topn(queries, postings, 10, n_threads=n))
        assert np.allclose(best_scores(ours), best_scores(theirs), atol=1e-6)
        rows.append(
            (threads, f"{len(texts) / fast:,.0f}", f"{len(texts) / slow:,.0f}", f"{slow / fast:.1f}x")
        )
    print(f"{index}, {postings.nnz / len(index.concepts):.0f} attributes a concept. The scores agree.\n")
    report(rows, ("Threads", "odpkit, sentences/s", "sparse_dot_topn", "Lead (target: 10x)"))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
