"""A knowledge base's SQLite file: opening it, its format version, and transactions."""

import json
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ..common.errors import StorageError

if TYPE_CHECKING:
    import sqlite_utils

FORMAT_VERSION = 2
BUILTIN = "builtin"  # the name of the built-in directory, wherever a knowledge base is taken
APPLICATION_ID = int.from_bytes(b"ODPK")

_NETWORK_FILE_SYSTEM = re.compile("nfs|cifs|smb|afp|afs|sshfs|9p|lustre|gpfs|beegfs|ceph|gluster|webdav")

_UNWRITABLE = "cannot be written; check its folder's permissions, or copy the folder to a place of your own"
_TROUBLES = {
    sqlite3.SQLITE_NOTADB: "is not an odpkit database; choose another folder",
    sqlite3.SQLITE_CORRUPT: "is damaged; restore a copy, or salvage it with `sqlite3 crawl.db .recover`",
    sqlite3.SQLITE_FULL: "cannot grow, for the disk is full; free some space and run the command again",
    sqlite3.SQLITE_IOERR: "met a disk error; see that the disk has room, and run the command again",
    sqlite3.SQLITE_BUSY: "is locked by another program; run the command again when that has finished",
    sqlite3.SQLITE_READONLY: _UNWRITABLE,
    sqlite3.SQLITE_CANTOPEN: _UNWRITABLE,
}


class Store:
    """The catalog and the crawled pages of the knowledge base in `folder`.

    In a `with` block, trouble with the file or its disk is raised as a StorageError.
    """

    def __init__(self, folder: str | os.PathLike[str], *, create: bool = False) -> None:
        if folder == BUILTIN:
            raise StorageError("The built-in directory cannot be changed; for a folder, write ./builtin.")
        self.folder = Path(folder)
        self.path = self.folder / "crawl.db"
        if self.folder.is_file():
            raise StorageError(
                f"{self.folder} is a file, not a knowledge base's folder. A pack holds only an index."
            )
        if create:
            self.folder.mkdir(parents=True, exist_ok=True)
        elif not self.path.is_file():
            raise StorageError(f"{self.folder} holds no knowledge base; make one with `odpkit import`.")
        # In a read-only folder SQLite cannot make its log. Where none exists it can read without one, but it
        # then takes no locks, so we must notice for ourselves if the owner writes meanwhile.
        unlocked = not os.access(self.folder, os.W_OK) and not self.path.with_suffix(".db-wal").exists()
        self._unlocked_at = self._last_write() if unlocked else None
        self._journal_chosen = False
        address = self.path.absolute().as_uri() + ("?immutable=1" if unlocked else "")
        try:
            self.connection = sqlite3.connect(address, timeout=60, isolation_level=None, uri=True)
        except sqlite3.Error as error:
            self._explain(error)
            raise
        with ExitStack() as on_failure:
            on_failure.push(self)
            if create and not self.scalar("SELECT count(*) FROM sqlite_master"):
                self._create()
            self._check_format()
            self._migrate()
            self.connection.executescript("PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 67108864;")
            on_failure.pop_all()

    @cached_property
    def db(self) -> sqlite_utils.Database:
        """The same connection, as sqlite-utils sees it."""
        import sqlite_utils

        return sqlite_utils.Database(self.connection, execute_plugins=False)

    def _create(self) -> None:
        self.connection.executescript(
            f"PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; BEGIN; {_schema('1-')}{_schema('2-')}"
            f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
        )

    def _migrate(self) -> None:
        """Add the tables of format 2. A reader who cannot write gets empty ones that are not saved."""
        script = _schema("2-")
        tables = {name for (name,) in self.connection.execute("SELECT name FROM sqlite_master")}
        if tables.issuperset(re.findall(r"CREATE TABLE (\w+)", script)):
            return
        if self._unlocked_at or not os.access(self.path, os.W_OK):
            self.connection.executescript(script.replace("CREATE TABLE", "CREATE TEMP TABLE"))
        else:
            script = re.sub("CREATE (TABLE|INDEX|UNIQUE INDEX)", r"\g<0> IF NOT EXISTS", script)
            self.connection.executescript(
                f"BEGIN IMMEDIATE; {script} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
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
        if not self._journal_chosen:
            # A write-ahead log needs memory that all users of the file share, so they must be on one machine.
            journal = "DELETE" if _on_network(self.folder) else "WAL"
            self._journal_chosen = bool(self.scalar(f"PRAGMA main.journal_mode = {journal}"))
        self.connection.execute("BEGIN IMMEDIATE")
        with self.connection:
            yield self.connection

    def wait_for_locks(self, seconds: int) -> None:
        self.connection.execute(f"PRAGMA busy_timeout = {1000 * seconds}")

    def recall(self, key: str, default: Any = None) -> Any:
        """A remembered value, such as "language"."""
        value = self.scalar("SELECT value FROM meta WHERE key = ?", key)
        return default if value is None else json.loads(value)

    def remember(self, key: str, value: Any) -> None:
        self.connection.execute("REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))

    @property
    def size(self) -> int:
        """In bytes, with what is still in the log."""
        return int(self.scalar("PRAGMA page_count") * self.scalar("PRAGMA page_size"))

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

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.close()
        self._explain(error)

    def _last_write(self) -> tuple[int, int]:
        status = self.path.stat()
        return status.st_mtime_ns, status.st_size

    def _explain(self, error: BaseException | None) -> None:
        if (
            isinstance(error, Exception | None)
            and self._unlocked_at
            and self._unlocked_at != self._last_write()
        ):
            raise StorageError(
                f"{self.path} was changed while it was being read; run the command again."
            ) from error
        if trouble := _TROUBLES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
            raise StorageError(f"{self.path} {trouble}.") from error

    def __fspath__(self) -> str:
        return str(self.folder)


def _schema(prefix: str) -> str:
    """The SQL of the files in schema/ that one version of the format added."""
    scripts = sorted(files("crawler.store").joinpath("schema").iterdir(), key=str)
    return "".join(script.read_text("utf-8") for script in scripts if script.name.startswith(prefix))


def _on_network(folder: Path) -> bool:
    import psutil

    folder = folder.resolve()
    mounts = {each.mountpoint: each.fstype for each in psutil.disk_partitions(all=True)}
    kinds = (mounts[str(path)] for path in (folder, *folder.parents) if str(path) in mounts)
    return bool(_NETWORK_FILE_SYSTEM.search(next(kinds, "")))
