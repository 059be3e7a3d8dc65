"""Slow results that are worth keeping between runs: tags, and the trials of experiments."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import orjson
import xxhash
import zstandard

from crawler import StorageError

VERSION = 1  # in the file's name, so that releases never read each other's formats


class Cache:
    """JSON values under the hash of JSON keys. Each is committed as it comes, so a stopped run resumes."""

    def __init__(self, connection: sqlite3.Connection, fresh: bool) -> None:
        self._connection, self._fresh = connection, fresh

    def get(self, key: Any) -> Any:
        if self._fresh:
            return None
        row = self._connection.execute("select value from entries where key = ?", [digest(key)]).fetchone()
        return row and orjson.loads(zstandard.decompress(row[0]))

    def put(self, key: Any, value: Any) -> None:
        packed = zstandard.compress(orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY))
        self._connection.execute("insert or replace into entries values (?, ?)", [digest(key), packed])


def digest(value: Any) -> str:
    return xxhash.xxh3_128_hexdigest(orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY))


@contextmanager
def open_cache(name: str, fresh: bool = False) -> Iterator[Cache]:
    """Open a cache in ODPKIT_CACHE, or else in the user's cache folder. A `fresh` one only writes."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "odpkit")
    path = Path(os.environ.get("ODPKIT_CACHE") or default).expanduser() / f"{name}-{VERSION}.db"
    cure = "delete it, or set ODPKIT_CACHE to a folder that can be written"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(f"Cannot make {path.parent} ({error.strerror}); set ODPKIT_CACHE.") from error
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as connection:
            connection.executescript(
                "pragma journal_mode = wal; pragma synchronous = normal;"
                "create table if not exists entries (key text primary key, value blob not null)"
            )
            yield Cache(connection, fresh)
    except (sqlite3.Error, zstandard.ZstdError, orjson.JSONDecodeError) as error:
        raise StorageError(f"Cannot use the cache {path} ({error}); {cure}.") from error
