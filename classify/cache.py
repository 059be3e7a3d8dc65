"""Slow results that are kept between runs: part-of-speech tags, and the trials of experiments."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import orjson
import xxhash
import zstandard

from crawler import StorageError, cache_folder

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
    """Open a cache in the cache folder, or in memory if there is none. A `fresh` one only writes."""
    folder = cache_folder()
    path = folder / f"{name}-{VERSION}.db" if folder else ":memory:"
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as connection:
            connection.executescript(
                "pragma journal_mode = wal; pragma synchronous = normal;"
                "create table if not exists entries (key text primary key, value blob not null)"
            )
            yield Cache(connection, fresh)
    except (sqlite3.Error, zstandard.ZstdError, orjson.JSONDecodeError) as error:
        raise StorageError(f"Cannot use the cache {path} ({error}); delete it.") from error
