"""`categorize` on a generated catalog: `python -m benchmarks.category_scale [--listings N] [--kb KB]`.

With --kb it takes an indexed knowledge base that has learned nothing yet, and generates none.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from indexer import index_status

from .dumps import directory, write_curlie
from .harness import odpkit, report

TEXTS = 20_000


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listings", type=int, default=3_000_000)
    parser.add_argument("--kb", type=Path)
    options = parser.parse_args()
    kb = options.kb or folder / "kb"
    if not options.kb:
        odpkit("import", kb, write_curlie(folder / "curlie.tar.gz", directory(options.listings)))
        odpkit("index", kb, "--latent", 0)
    texts = [f"{title} {description}" for _, sites in directory(TEXTS) for _, title, description in sites]
    (lines := folder / "texts.txt").write_text("\n".join(texts))

    runs = {
        ("Learning", "900 s, 4,000 MB"): odpkit("categorize", "--kb", kb, texts[0]),
        (f"{TEXTS:,} short texts", "10 s"): odpkit("categorize", "--kb", kb, "--input", lines, "--json"),
        ("One text", "1 s"): odpkit("categorize", "--kb", kb, texts[1]),
    }
    stored = sum(path.stat().st_size for path in kb.glob("index/categories/*/build-*/*"))
    print(f"{index_status(kb)['concepts']:,} concepts; the model takes {stored / 1e6:,.0f} MB.\n")
    rows = [
        (name, f"{run.seconds:.2f}", f"{run.cpu_seconds:.2f}", f"{run.peak_mb:,.0f}", target)
        for (name, target), run in runs.items()
    ]
    report(rows, ("Run", "Seconds", "CPU seconds", "Peak MB", "Target"))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
