"""A knowledge base's SQLite file: opening it, its format version, and transactions."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

import sqlite_utils

from .errors import StorageError

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"ODPK")


class Store:
    """The catalog and the crawled pages of the knowledge base in `folder`; `db` is its sqlite-utils view."""

    def __init__(self, folder: str | os.PathLike[str], *, create: bool = False) -> None:
        self.folder = Path(folder)
        self.path = self.folder / "crawl.db"
        if create:
            self.folder.mkdir(parents=True, exist_ok=True)
        elif not self.path.is_file():
            raise StorageError(f"{self.folder} holds no knowledge base; make one with `odpkit import`.")
        self.connection = sqlite3.connect(self.path, timeout=60, isolation_level=None)
        self.db = sqlite_utils.Database(self.connection, execute_plugins=False)
        if create and not self.db.table_names():
            self._create()
        self._check_format()

    def _create(self) -> None:
        schema = files("crawler.schema")
        tables = "".join((schema / name).read_text("utf-8") for name in ("catalog.sql", "crawl.sql"))
        self.connection.executescript(
            f"PRAGMA journal_mode = WAL; BEGIN; {tables} PRAGMA application_id = {APPLICATION_ID};"
            f"PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
        )

    def _check_format(self) -> None:
        if self.scalar("PRAGMA application_id") != APPLICATION_ID:
            raise StorageError(f"{self.path} is not an odpkit database; choose another folder.")
        if (version := self.scalar("PRAGMA user_version")) > FORMAT_VERSION:
            raise StorageError(f"{self.path} has format {version}, from a newer odpkit; upgrade odpkit.")

    def scalar(self, sql: str, *parameters: Any) -> Any:
        """The first value of a query's first row, or None."""
        row = self.connection.execute(sql, parameters).fetchone()
        return None if row is None else row[0]

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Write all of a block's changes or none."""
        self.connection.execute("BEGIN IMMEDIATE")
        with self.connection:
            yield self.connection

    def recall(self, key: str, default: Any = None) -> Any:
        """A remembered value, such as "language"."""
        value = self.scalar("SELECT value FROM meta WHERE key = ?", key)
        return default if value is None else json.loads(value)

    def remember(self, key: str, value: Any) -> None:
        self.connection.execute("REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))

    @property
    def revision(self) -> int:
        """Grows with every commit that changes what an index is built from."""
        return int(self.recall("revision", 0))

    def mark_changed(self) -> None:
        self.remember("revision", self.revision + 1)

    def close(self) -> None:
        self.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __fspath__(self) -> str:
        return str(self.folder)
