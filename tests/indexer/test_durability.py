"""Kills, damage and a full disk: the old index or the new one, and no work done twice."""

import json
import resource
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest
from filelock import FileLock

from crawler import StorageError, current_build, publish, read_current
from indexer import Index
from tests.indexer.catalogs import FIVE_TOPICS, build, load, vectors

MORE = [{"topic": f"Music/{name}", "text": f"{name} concerts"} for name in ("Jazz", "Folk", "Opera", "Blues")]

#: Builds in the smallest steps, and is killed on entering the nth call of a function.
KILLED_BUILD = """
import os, pkgutil, sys
import indexer, indexer.build.assembly
kb, owner, name, calls = sys.argv[1], pkgutil.resolve_name(sys.argv[2]), sys.argv[3], int(sys.argv[4])
indexer.build.reading.BATCH_BYTES, indexer.build.cache.COMMIT_SECONDS = 1, -1
real = getattr(owner, name)
def fatal(*arguments, **options):
    global calls
    if (calls := calls - 1) == 0:
        os.kill(os.getpid(), 9)
    return real(*arguments, **options)
setattr(owner, name, fatal)
indexer.build_index(kb, full=True)
"""


@pytest.fixture
def kb(tmp_path):
    kb = load(tmp_path / "kb", FIVE_TOPICS)
    build(kb)
    return kb


@pytest.mark.parametrize(
    ("moment", "concepts", "left_to_analyze"),
    [
        (("indexer.build.cache:CountCache", "commit", 8), 7, 21 - 6),
        (("numpy", "save", 3), 7, 0),
        (("pathlib:Path", "replace", 1), 7, 0),
        (("shutil", "rmtree", 1), 12, 0),
    ],
)
def test_a_killed_build_leaves_a_whole_index_and_resumes(kb, moment, concepts, left_to_analyze):
    load(kb, FIVE_TOPICS + MORE)
    killed = subprocess.run([sys.executable, "-c", KILLED_BUILD, kb, *map(str, moment)])
    assert killed.returncode == -signal.SIGKILL
    assert len(vectors(kb)) == concepts

    resumed = build(kb, full=True)
    assert resumed.analyzed == left_to_analyze
    assert len(list(kb.glob("index/build-*"))) == 1
    assert build(kb, full=True) == replace(resumed, analyzed=21)


def test_an_open_index_outlives_a_rebuild(kb):
    old = Index.open(kb)
    build(load(kb, MORE))
    assert not old.folder.exists()
    assert "oven" in old.attributes("Cooking")


def test_a_reader_that_loses_the_race_reads_the_new_build(tmp_path):
    def write(text):
        with publish(tmp_path) as folder:
            (folder / "file").write_text(text)

    def slow_read(folder):
        if (folder / "file").read_text() == "old":
            write("new")
        return (folder / "file").read_text()

    assert read_current(tmp_path, slow_read) is None
    write("old")
    assert read_current(tmp_path, slow_read) == "new"


def use_all_of(kb):
    index = Index.open(kb)
    return (
        index.match(["oven"]),
        index.attributes("Cooking"),
        index.latent,
        index.concept_of("Top"),
        index.identifiers,
    )


def flip_a_bit(data):
    place = max(0, len(data) - 9)
    return data[:place] + bytes([data[place] ^ 64]) + data[place + 1 :]


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: b"", flip_a_bit, None])
def test_damage_to_any_file_is_named_and_then_repaired(kb, damage):
    expected = build(kb, latent=2).build_id
    for name in ["../CURRENT", *(file.name for file in Index.open(kb).folder.iterdir())]:
        file = current_build(kb / "index") / name
        file.write_bytes(damage(file.read_bytes())) if damage else file.unlink()
        with pytest.raises(StorageError, match=r"damaged|holds no index"):
            use_all_of(kb)
        report = build(kb, latent=2)
        assert (report.build_id, report.analyzed) == (expected, 0)


def test_a_newer_format_is_refused(kb):
    manifest = Index.open(kb).folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    with pytest.raises(StorageError, match="newer odpkit"):
        Index.open(kb)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database" * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data[:-16384] + bytes(16384),
        "UPDATE counts SET entries = zeroblob(length(entries))",
        "UPDATE counts SET entries = 'text'",
        "DELETE FROM counts",
        "DELETE FROM words",
        "UPDATE words SET stems = substr(stems, 1, 20)",
        "UPDATE parts SET size = NULL",
    ],
)
def test_a_damaged_cache_is_made_again(kb, damage):
    expected, cache = vectors(kb), kb / "index/counts.db"
    if callable(damage):
        cache.write_bytes(damage(cache.read_bytes()))
    else:
        with closing(sqlite3.connect(cache)) as db, db:
            db.execute(damage)
    assert build(kb, attributes=999).analyzed == 12
    assert vectors(kb) == expected


def test_a_second_build_is_refused(kb):
    with FileLock(kb / "index/build.lock"), pytest.raises(StorageError, match="Another"):
        build(kb)


def test_a_full_disk_leaves_the_old_index(kb, odpkit):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    before = vectors(kb)
    load(kb, FIVE_TOPICS + MORE)
    assert "free space" in odpkit("index", kb, "--full", fails=True, preexec_fn=small_disk).stderr
    assert vectors(kb) == before
    assert build(kb).concepts == 12
