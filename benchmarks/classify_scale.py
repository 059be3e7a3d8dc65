"""The time and memory of `train` on many short documents, and what `--explain` adds to `predict`.

    python -m benchmarks.classify_scale [DOCUMENTS]...

Each document joins the first half of one real search snippet to the second half of another of its class.
"""

import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .harness import odpkit, report, write_lines
from .peers import corpus

PREDICTED = 50_000


def documents(count: int) -> Iterator[dict[str, str]]:
    classes: dict[str, list[list[str]]] = {}
    for each in corpus("data-web-snippets").documents:
        classes.setdefault(each.labels[0], []).append(each.text.split())
    chance = random.Random(0)
    for label in chance.choices([*classes], k=count):
        first, second = chance.choices(classes[label], k=2)
        yield {"text": " ".join(first[: len(first) // 2] + second[len(second) // 2 :]), "label": label}


def main(*counts: str) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        table, model = Path(scratch, "documents.jsonl"), Path(scratch, "model")
        odpkit("train", write_lines(table, documents(100)), "-o", model)  # indexes and compiles
        for count in map(int, counts or (50_000, 500_000)):
            run = odpkit("train", write_lines(table, documents(count)), "-o", model)
            rows.append((f"`train`, {count:,}", run))
        size = sum(path.stat().st_size for path in model.rglob("*") if path.is_file())
        write_lines(table, documents(PREDICTED))
        for command in ("predict", "predict --explain"):
            rows.append((f"`{command}`, {PREDICTED:,}", odpkit(*command.split(), model, table)))
    cells = ((name, f"{run.cpu_seconds:.1f}", f"{run.peak_mb:,.0f}") for name, run in rows)
    report(cells, ("Command, documents", "CPU seconds", "Peak MB"))
    print(f"The last model takes {size / 1e6:.1f} MB.")


if __name__ == "__main__":
    main(*sys.argv[1:])
