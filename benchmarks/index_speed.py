"""The whole `index` command beside bm25s: `python -m benchmarks.index_speed [text] [scale]`."""

import shutil
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from crawler import import_catalog
from indexer import index_status

from . import generated_catalog
from .harness import Run, measure, odpkit, records, report, write_lines

HEADERS = "Indexer", "Seconds", "MB/s", "CPU seconds", "Peak MB", "Lead", "Lead for each CPU second"


def bm25s(table: Path) -> Run:
    return measure([sys.executable, Path(__file__).with_name("index_peer.py"), table, f"{table}.bm25s"])


def index(kb: Path, *options) -> Run:
    return odpkit("index", kb, "--full", "--reset", *options)


def compare(title: str, size: int, kb: Path, peer: str, theirs: Run) -> None:
    ways = [("--latent", "0"), ("--latent", "0", "--workers", "1"), ()]
    runs = {f"`{' '.join(['index', *way])}`": index(kb, *way) for way in ways} | {peer: theirs}
    rows = [
        (
            name,
            f"{run.seconds:.1f}",
            f"{size / run.seconds / 1e6:.0f}",
            f"{run.cpu_seconds:.1f}",
            f"{run.peak_mb:,.0f}",
            f"{theirs.seconds / run.seconds:.1f}x",
            f"{theirs.cpu_seconds / run.cpu_seconds:.1f}x",
        )
        for name, run in runs.items()
    ]
    print(f"{title}, {size / 1e6:,.0f} MB:\n")
    report(rows, HEADERS)


@cache
def reference(folder: Path) -> tuple[Path, Run]:
    table = write_lines(folder / "reference.jsonl", records("knowledge/*"))
    return table, bm25s(table)


def text(folder: Path) -> None:
    table, theirs = reference(folder)
    import_catalog(folder / "text", table)
    compare(
        "The reference knowledge base (target: 5x)", table.stat().st_size, folder / "text", "bm25s", theirs
    )
    print(f"With nothing changed: {odpkit('index', folder / 'text').seconds:.2f} s.\n")


def scale(folder: Path) -> None:
    """Up to a tenth of the Open Directory, against bm25s's rate on the reference text."""
    table, theirs = reference(folder)
    rate, rows = table.stat().st_size / theirs.seconds, []
    for sites in (70_000, 280_000):
        kb = folder / f"sites{sites}"
        size = generated_catalog.generate(kb, sites)
        runs = {"Full build": odpkit("index", kb, "--latent", 0)}
        generated_catalog.refresh(kb, 0.01)
        runs["1% of the sites changed"] = odpkit("index", kb)
        runs["Nothing changed"] = odpkit("index", kb)
        runs["Then with `--latent 300`"] = odpkit("index", kb, "--latent", 300)
        for name, run in runs.items():
            lead = f"{size / rate / run.seconds:,.0f}x"
            rows.append(
                (f"{sites:,}", f"{size / 1e9:.2f}", name, f"{run.seconds:.1f}", f"{run.peak_mb:,.0f}", lead)
            )
        cached = (kb / "index" / "counts.db").stat().st_size
        built = sum(path.stat().st_size for path in kb.glob("index/build-*/*"))
        status = index_status(kb)
        print(
            f"{sites:,} sites: {status['concepts']:,} concepts, {status['terms']:,} terms; "
            f"cached counts {cached / 1e6:,.0f} MB, index {built / 1e6:,.0f} MB."
        )
        shutil.rmtree(kb)
    print(f"bm25s ran at {rate / 1e6:.1f} MB/s. Targets: under 3,000 MB; 25x for the change of 1%.\n")
    report(rows, ("Sites", "GB of text", "Run", "Seconds", "Peak MB", "Lead over a bm25s rebuild"))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        odpkit("demo", scratch)  # compiles the loops, if this is odpkit's first run
        for part in (text, scale):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(Path(scratch))
