"""counts.db: the word counts of every part that was ever analyzed, so that no page is parsed twice.

Counts are by word, not by stem, so that a build can tell which word best stands for each stem.
"""

import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import orjson
import zstandard
from numpy.typing import NDArray

from crawler import InputError

from ..kernels.entries import MAX_WORDS, WORD_SHIFT, Entries, pack
from ..kernels.token_table import TokenTable
from ..text.analyzer import Analyzer
from .parts import Part
from .reading import DAMAGED_SITE, Counted

COMMIT_SECONDS = 1  # the most work that a kill can lose
DISK_ERRORS = sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN
PART = np.dtype([("key", "i8"), ("content_hash", "i8"), ("size", "i8"), ("checksum", "u4")])
SCHEMA = """
    PRAGMA page_size = 16384;
    BEGIN;
    CREATE TABLE state (recipe TEXT NOT NULL, words INTEGER NOT NULL);
    CREATE TABLE words (first INTEGER PRIMARY KEY, words BLOB NOT NULL, stems BLOB NOT NULL);
    CREATE TABLE parts (key INTEGER PRIMARY KEY, content_hash, size, checksum, left_out TEXT);
    CREATE TABLE counts (key INTEGER PRIMARY KEY, entries BLOB NOT NULL);
"""


class DamagedCacheError(Exception):
    """The cache cannot be trusted. It holds nothing that cannot be made again."""


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Tell a file that is damaged from a disk that refuses."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in DISK_ERRORS:
            raise OSError(str(error)) from error
        raise DamagedCacheError from error


class CountCache:
    """Opens the cache, emptying it if its counts followed another `recipe`."""

    @_plain_errors()
    def __init__(self, path: Path, analyzer: Analyzer, recipe: str) -> None:
        self._analyzer, self._reading = analyzer, Lock()
        self._db = sqlite3.connect(path, check_same_thread=False)
        usable = False
        with suppress(sqlite3.DatabaseError):
            usable = [*self._query("SELECT recipe FROM state")] == [(recipe,)]
        if not usable:
            self.close()
            path.unlink()
            self._db = sqlite3.connect(path, check_same_thread=False)
            self._db.executescript(SCHEMA)
            self._query("INSERT INTO state VALUES (?, 0)", recipe)
        self.commit()
        self.words, self.stems = TokenTable(), TokenTable()
        self._stem_of = [np.empty(0, np.int32)]

    @_plain_errors()
    def load_words(self) -> None:
        rows = self._query("SELECT words, stems FROM words ORDER BY first")
        try:
            texts = [[*map(zstandard.decompress, packed)] for packed in rows]
        except (zstandard.ZstdError, TypeError, MemoryError) as error:
            raise DamagedCacheError from error
        with ThreadPoolExecutor(1) as thread:
            stem_of = thread.submit(_load, self.stems, [stems for _, stems in texts])
            _load(self.words, [words for words, _ in texts])
        self._stem_of.append(stem_of.result())
        if [*self._query("SELECT words FROM state")] != [(len(self.words),)]:
            raise DamagedCacheError

    def stem_of(self) -> NDArray[np.int32]:
        """For each of `words`, its number in `stems`."""
        return np.concatenate(self._stem_of)

    @_plain_errors()
    def parts(self) -> NDArray[Any]:
        """A PART record for everything cached, by key."""
        try:
            return np.fromiter(
                self._query("SELECT key, content_hash, size, checksum FROM parts ORDER BY key"), PART
            )
        except (TypeError, ValueError, OverflowError) as error:
            raise DamagedCacheError from error

    @_plain_errors()
    def forget(self, keys: NDArray[np.int64]) -> None:
        for table in ("parts", "counts"):
            self._query(f"DELETE FROM {table} WHERE key IN (SELECT value FROM json_each(?))", _json(keys))

    @_plain_errors()
    def add(self, batch: list[Part], counted: Counted) -> None:
        """Store a worker's counts, in the cache's own numbering of words."""
        entries, starts, checksums = pack(*counted.counts[:3], self._number(counted.counts.words))
        keys = [part.key for part in batch]
        # A damaged site's counts must not pass for those of the same pages, once they are fetched again.
        pairs = zip(batch, counted.left_out, strict=True)
        hashes = [0 if pages == DAMAGED_SITE else part.content_hash for part, pages in pairs]
        left_out = [_json(pages) if pages else None for pages in counted.left_out]
        parts = zip(keys, hashes, np.diff(starts).tolist(), checksums.tolist(), left_out, strict=True)
        self._db.executemany("REPLACE INTO parts VALUES (?, ?, ?, ?, ?)", parts)
        blobs = (entries.data[start:end] for start, end in pairwise(starts.tolist()))
        self._db.executemany("REPLACE INTO counts VALUES (?, ?)", zip(keys, blobs, strict=True))
        if time.monotonic() > self._committed + COMMIT_SECONDS:
            self.commit()

    @_plain_errors()
    def commit(self) -> None:
        self._db.commit()
        self._committed = time.monotonic()

    @_plain_errors()
    def read(self, parts: NDArray[Any]) -> Entries:
        """The entries of these PART records, end to end."""
        sql = (
            "SELECT CAST(entries AS BLOB) FROM json_each(?) AS wanted CROSS JOIN counts ON counts.key = value"
        )
        with self._reading:
            blobs = [blob or b"" for (blob,) in self._query(sql, _json(parts["key"]))]
        data = b"".join(blobs)
        if len(data) != 4 * parts["size"].sum():
            raise DamagedCacheError
        entries = np.frombuffer(data, np.uint32)
        adds_up = entries.sum(dtype=np.uint32) == parts["checksum"].sum(dtype=np.uint32)
        if not adds_up or (len(entries) and entries.max() >> WORD_SHIFT >= len(self.words)):
            raise DamagedCacheError
        return entries

    @_plain_errors()
    def left_out(self, keys: NDArray[np.int64]) -> dict[str, int]:
        """How many pages of these parts were left out, by reason."""
        sql = (
            "SELECT parts.key, json_extract(page.value, '$[1]') FROM parts, json_each(left_out) AS page"
            " WHERE left_out IS NOT NULL"
        )
        pages = np.fromiter(self._query(sql), [("key", "i8"), ("reason", "O")])
        return dict(sorted(Counter(pages["reason"][np.isin(pages["key"], keys)]).items()))

    def close(self) -> None:
        self._db.close()

    def _number(self, words: bytes) -> NDArray[np.int32]:
        """The numbers of these words. Those that are new are stemmed and stored."""
        known = len(self.words)
        numbers = self.words.number(words)
        if len(self.words) > MAX_WORDS:
            raise InputError(f"There are over {MAX_WORDS:,} distinct words; use --full, or --exclude some.")
        if new := self.words.text(known):
            stems = " ".join(self._analyzer.stem(new.decode().split())).encode()
            self._stem_of.append(self.stems.number(stems))
            compress = zstandard.ZstdCompressor(level=1, write_checksum=True).compress
            self._query("INSERT INTO words VALUES (?, ?, ?)", known, compress(new), compress(stems))
            self._query("UPDATE state SET words = ?", len(self.words))
        return numbers

    def _query(self, sql: str, *parameters: Any) -> Iterator[Any]:
        return self._db.execute(sql, parameters)


def _load(vocabulary: TokenTable, texts: list[bytes]) -> NDArray[np.int32]:
    data = b" ".join(texts)
    vocabulary.reserve(data.count(b" "), len(data))
    return vocabulary.number(data)


def _json(value: Any) -> str:
    return orjson.dumps(value.tolist() if isinstance(value, np.ndarray) else value).decode()
