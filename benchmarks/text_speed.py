"""From HTML to an index, beside resiliparse and bm25s: `python -m benchmarks.text_speed news|manuals`.

Each site is ten real pages, drawn at random. Every figure is the CPU time of a whole command, with all its
processes. The first run has an empty cache of compiled code, as after an install.
"""

import argparse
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

POOLS = {
    "manuals": lambda: [
        page.read_text() for each in MANUALS.values() for page in sorted(each.rglob("*.html"))
    ],
    "news": lambda: [each["html"] for each in records("web/articles")],
}


def stored(kb: Path, sites: list[list[str]]) -> Path:
    listings = ({"topic": f"T{n % 20}/T{n % 500}", "url": f"http://{n}.test/"} for n in range(len(sites)))
    import_catalog(kb, write_lines(kb.with_suffix(".jsonl"), listings))
    with Store(kb) as store, store.transaction() as db:
        for site, pages in enumerate(sites, 1):
            save_pages(db, site, [page.encode() for page in pages])
    return kb


def main(folder: Path, pool: list[str], count: int) -> None:
    os.environ["NUMBA_CACHE_DIR"] = str(folder / "compiled")
    chance = random.Random(0)
    sites = [chance.sample(pool, 10) for _ in range(count)]
    kb = stored(folder / "kb", sites)
    peer = bm25s(write_lines(folder / "pages.jsonl", ({"pages": pages} for pages in sites)))
    index = "index", kb, "--full", "--reset", "--latent", 0
    runs = {
        "resiliparse and bm25s": peer,
        "`index`, first run": odpkit(*index),
        "`index`": odpkit(*index),
        "`index --workers 1`": odpkit(*index, "--workers", 1),
        "`export pages`": measure(
            ["sh", "-c", '"$0" -m odpkit export "$1" pages >/dev/null', sys.executable, kb]
        ),
    }
    print(f"{10 * count:,} pages, {sum(len(page) for pages in sites for page in pages) / 1e6:,.0f} MB:\n")
    rows = [
        (way, f"{run.seconds:.1f}", f"{run.cpu_seconds:.1f}", f"{peer.cpu_seconds / run.cpu_seconds:.1f}x")
        for way, run in runs.items()
    ]
    report(rows, ("Command", "Seconds", "CPU seconds", "Lead for each CPU second (target: 2x)"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pool", choices=POOLS)
    parser.add_argument("--sites", type=int, default=2000)
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        main(Path(scratch), POOLS[arguments.pool](), arguments.sites)
