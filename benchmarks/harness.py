"""What every benchmark needs: a measured command, the real data, and a table of results."""

import json
import lzma
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from tabulate import tabulate


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float  # of the process and all its descendants
    peak_mb: float  # of their resident memory added up, sampled five times a second
    stdout: str
    stderr: str


def measure(command: Sequence[Any], **popen: Any) -> Run:
    """Run a command to its end. It must succeed."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [str(part) for part in command], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **popen
    )
    root, before, done = psutil.Process(process.pid), os.times(), threading.Event()
    cpu: dict[int, float] = {}
    peak = 0

    def sample() -> None:
        nonlocal peak
        while not done.wait(0.2 if cpu else 0.05):
            with suppress(psutil.Error):
                tree = [root, *root.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in tree))
                cpu.update({each.pid: sum(each.cpu_times()[:2]) for each in tree})

    threading.Thread(target=sample, daemon=True).start()
    stdout, stderr = process.communicate()
    seconds, after = time.perf_counter() - start, os.times()
    done.set()
    if process.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{stderr[-2000:]}")
    reaped = after.children_user + after.children_system - before.children_user - before.children_system
    return Run(seconds, max(reaped, sum(cpu.values())), peak / 1e6, stdout, stderr)


def odpkit(*arguments: Any, **popen: Any) -> Run:
    return measure([sys.executable, "-m", "odpkit", *arguments], **popen)


def data_folder() -> Path:
    if not os.environ.get("ODPKIT_DATA"):
        raise SystemExit("Set ODPKIT_DATA to the folder that holds knowledge/, corpora/ and web/.")
    return Path(os.environ["ODPKIT_DATA"])


def records(pattern: str) -> Iterator[dict[str, Any]]:
    """The lines of the real data's files, such as "web/articles"."""
    for path in sorted(data_folder().glob(f"{pattern}.jsonl.xz")):
        with lzma.open(path) as lines:
            yield from map(json.loads, lines)


def write_lines(path: Path, rows: Iterable[dict[str, Any]]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return path


def report(rows: Iterable[Sequence[Any]], headers: Sequence[str] = ("What", "Measured", "Target")) -> None:
    """Print a Markdown table."""
    print(tabulate(rows, headers, tablefmt="github", disable_numparse=True), end="\n\n", flush=True)
