"""From HTML to an index, beside resiliparse and bm25s: `python -m benchmarks.text_speed [SITES]`.

Each site is ten real pages, drawn at random. Every figure is the CPU time of a whole command, with all its
processes. The first run has an empty cache of compiled code, as after an install.
"""

import os
import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from crawler import Store, import_catalog

from .generated_catalog import save_pages
from .harness import measure, odpkit, records, report, write_lines
from .index_speed import bm25s
from .loopback import MANUALS


def pools() -> dict[str, list[str]]:
    return {
        "Manuals": [page.read_text() for each in MANUALS.values() for page in sorted(each.rglob("*.html"))],
        "News": [each["html"] for each in records("web/articles")],
    }


def stored(kb: Path, sites: list[list[str]]) -> Path:
    listings = ({"topic": f"T{n % 20}/T{n % 500}", "url": f"http://{n}.test/"} for n in range(len(sites)))
    import_catalog(kb, write_lines(kb.with_suffix(".jsonl"), listings))
    with Store(kb) as store, store.transaction() as db:
        for site, pages in enumerate(sites, 1):
            save_pages(db, site, [page.encode() for page in pages])
    return kb


def main(folder: Path, count: int) -> None:
    os.environ["NUMBA_CACHE_DIR"] = str(folder / "compiled")
    for number, (name, pool) in enumerate(pools().items()):
        chance = random.Random(0)
        sites = [chance.sample(pool, 10) for _ in range(count)]
        kb = stored(folder / name, sites)
        peer = bm25s(write_lines(folder / "pages.jsonl", ({"pages": pages} for pages in sites)))
        index = "index", kb, "--full", "--reset", "--latent", 0
        runs = {"resiliparse and bm25s": peer} | ({} if number else {"`index`, first run": odpkit(*index)})
        runs["`index`"] = odpkit(*index)
        runs["`index --workers 1`"] = odpkit(*index, "--workers", 1)
        export = '"$0" -m odpkit export "$1" pages > /dev/null'
        runs["`export pages`"] = measure(["sh", "-c", export, sys.executable, kb])
        size = sum(len(page) for pages in sites for page in pages)
        print(f"{name}: {10 * count:,} pages, {size / 1e6:,.0f} MB\n")
        rows = [
            (
                way,
                f"{run.seconds:.1f}",
                f"{run.cpu_seconds:.1f}",
                f"{peer.cpu_seconds / run.cpu_seconds:.1f}x",
            )
            for way, run in runs.items()
        ]
        report(rows, ("Command", "Seconds", "CPU seconds", "Lead for each CPU second (target: 2x)"))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 2000)
