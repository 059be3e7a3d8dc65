"""The whole pipeline on a small bundled directory, with no network."""

import json
import logging
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from classify import Evaluation, evaluate
from crawler import CrawlReport, ImportReport, InputError, Store, crawl, import_catalog, imported_sources
from indexer import BuildReport, Index, build_index, find_concepts

from .demo_web import DATA, served_directory

log = logging.getLogger(__name__)

SOURCE = "odpkit demo"
CORPUS = ("train.csv", "test.csv")
SENTENCE = "The soprano's aria rose above the violins."


@dataclass(frozen=True)
class Demo:
    """What each stage gave. `concepts` are those of `sentence`, as `find_concepts` explains them."""

    imported: ImportReport
    crawled: CrawlReport
    built: BuildReport
    sentence: str
    concepts: list[dict[str, Any]]
    evaluation: Evaluation


def run_demo(folder: str | os.PathLike[str] = "odpkit-demo") -> Demo:
    """Import, crawl, index and evaluate, leaving kb, train.csv and test.csv in `folder`."""
    kb = Path(folder, "kb")
    _make_room(Path(folder), kb)
    train, test = (Path(folder, name) for name in CORPUS)
    for table in (train, test):
        table.write_bytes((DATA / table.name).read_bytes())
    with served_directory() as listings, TemporaryDirectory() as scratch:
        log.info("Importing and crawling a small directory, served on this machine...")
        catalog = Path(scratch, "directory.jsonl")
        catalog.write_text("\n".join(map(json.dumps, listings)), "utf-8")
        imported = import_catalog(kb, catalog, name=SOURCE)
        crawled = crawl(kb, delay=0, allow_private=True, workers=1)
    log.info("Indexing (the first run also compiles a few loops)...")
    built = build_index(kb, workers=1)
    (found,) = find_concepts(Index.open(kb), [("1", SENTENCE)], k=3, explain=True)
    log.info("Evaluating...")
    evaluation = evaluate(train, kb, test=test, features=("ngrams", "paper", "auto"))
    return Demo(imported, crawled, built, SENTENCE, found["concepts"], evaluation)


def _make_room(folder: Path, kb: Path) -> None:
    """Clear away what an earlier demo made, unless the user has put work of their own in its place."""
    tables = [folder / name for name in CORPUS]
    foreign = [
        each for each in tables if each.exists() and each.read_bytes() != (DATA / each.name).read_bytes()
    ]
    if folder.is_file() or (kb.exists() and not _is_the_demos(kb)):
        foreign.append(folder if folder.is_file() else kb)
    if foreign:
        raise InputError(
            f"{foreign[0]} is not as the demo left it; move it, or name another folder for the demo."
        )
    if (kb / "index").exists():
        shutil.rmtree(kb / "index")
    for name in ("crawl.db", "crawl.db-wal", "crawl.db-shm"):
        (kb / name).unlink(missing_ok=True)
    folder.mkdir(parents=True, exist_ok=True)


def _is_the_demos(kb: Path) -> bool:
    if not (kb / "crawl.db").exists():
        return kb.is_dir() and not any(kb.iterdir())
    with Store(kb) as store:
        return all(source.name == SOURCE for source in imported_sources(store))
