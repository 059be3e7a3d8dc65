"""Slow results that are kept between runs: part-of-speech tags, and the trials of experiments."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import orjson
import xxhash
import zstandard

from crawler import StorageError, cache_folder

VERSION = 1  # in the file's name, so that releases never read each other's formats


class Cache:
    """JSON values under the hash of JSON keys. Each is committed as it comes, so a stopped run resumes."""

    def __init__(self, connection: sqlite3.Connection, fresh: bool, edition: str) -> None:
        self._connection, self._fresh, self._edition = connection, fresh, edition

    def get(self, key: Any) -> Any:
        if self._fresh:
            return None
        query = "select value from entries where key = ?"
        row = self._connection.execute(query, [self._edition + digest(key)]).fetchone()
        return row and orjson.loads(zstandard.decompress(row[0]))

    def put(self, key: Any, value: Any) -> None:
        packed = zstandard.compress(orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY))
        self._connection.execute(
            "insert or replace into entries values (?, ?)", [self._edition + digest(key), packed]
        )


def digest(value: Any) -> str:
    return xxhash.xxh3_128_hexdigest(orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY))


def source_digest() -> str:
    """A hash of the code that makes features and classifiers."""
    root = Path(__file__).parents[1]
    files = sorted(file for package in ("classify", "indexer") for file in (root / package).rglob("*.py"))
    return xxhash.xxh3_64_hexdigest(b"".join(file.read_bytes() for file in files))


@contextmanager
def open_cache(name: str, fresh: bool = False, edition: str = "") -> Iterator[Cache]:
    """Open a cache in the cache folder, or in memory if there is none.

    A `fresh` one only writes. What was put under another `edition` is not found.
    """
    folder = cache_folder()
    path = folder / f"{name}-{VERSION}.db" if folder else ":memory:"
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as connection:
            connection.executescript(
                "pragma journal_mode = wal; pragma synchronous = normal;"
                "create table if not exists entries (key text primary key, value blob not null)"
            )
            yield Cache(connection, fresh, edition)
    except (sqlite3.Error, zstandard.ZstdError, orjson.JSONDecodeError) as error:
        raise StorageError(f"Cannot use the cache {path} ({error}); delete it.") from error
