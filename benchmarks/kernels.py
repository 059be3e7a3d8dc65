"""What each hand-written kernel gains over the plain way: `python -m benchmarks.kernels`.

Figures are CPU seconds on one thread, the best of three runs, after compiling.
"""

import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from tempfile import TemporaryDirectory

from .generated_catalog import Writer
from .harness import records, report


def cpu_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def html_scan() -> tuple[float, float]:
    """The main text of 139 real pages. The library does less: it gives all their text, in one string."""
    from selectolax.lexbor import LexborHTMLParser

    from indexer import extract_text

    pages = [each["html"].encode() for each in (*records("web/articles"), *records("web/odp-html*"))]
    return (
        cpu_seconds(lambda: [LexborHTMLParser(page).text() for page in pages]),
        cpu_seconds(lambda: [extract_text(page) for page in pages]),
    )


def token_table() -> tuple[float, float]:
    """Numbering the tokens of 4,597 Wikipedia articles."""
    from indexer.kernels.token_table import TokenTable
    from indexer.text.token_table import PlainTokenTable

    texts = [each["text"].encode() for each in records("knowledge/wikipedia-schools")]
    buffers = [b" ".join(texts[start::20]) for start in range(20)]
    return tuple(
        cpu_seconds(lambda kind=kind: [*map(kind().number, buffers)])
        for kind in (PlainTokenTable, TokenTable)
    )


def large_vocabulary(prefetching: bool) -> float:
    """Looking up two million distinct words, as a build of the whole directory does."""
    import numba

    from indexer.kernels import intrinsics

    if not prefetching:
        intrinsics.prefetch = numba.njit(lambda array, position: None)
    from indexer.kernels.token_table import TokenTable

    words, table = Writer(0).words[-2_000_000:].tobytes().translate(None, b"\0"), TokenTable()
    return cpu_seconds(lambda: table.number(words))


def prefetch() -> tuple[float, float]:
    times = []
    for prefetching in (False, True):
        with TemporaryDirectory() as compiled, ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            os.environ["NUMBA_CACHE_DIR"] = compiled
            times.append(fresh.submit(large_vocabulary, prefetching).result())
    return tuple(times)


if __name__ == "__main__":
    rows = []
    for kernel, plain in ((html_scan, "lexbor's tree"), (token_table, "a dict"), (prefetch, "no prefetch")):
        theirs, ours = kernel()
        rows.append((kernel.__name__, f"{ours:.3f}", plain, f"{theirs:.3f}", f"{theirs / ours:.1f}x"))
    report(rows, ("Kernel", "CPU seconds", "The plain way", "CPU seconds", "Gain"))
