"""Bounds the memory that waiting pages take: beyond a budget, a process keeps them in a temporary file."""

import sqlite3
import threading
from io import BytesIO

import zstandard

from ..common.errors import StorageError

MEMORY_BYTES = 48 * 2**20  # for each process
_PIECE_BYTES = 2**20  # a row holds no more, since SQLite makes several copies of each


class _Spool:
    """SQLite's nameless database is a file that reuses freed space, and is gone when the process ends."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.in_memory = 0
        self.unused: list[int] = []
        self._db = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        self._db.executescript(
            "PRAGMA page_size = 32768; PRAGMA journal_mode = OFF; CREATE TABLE blobs (data)"
        )
        self._db.execute("PRAGMA secure_delete = OFF")
        self._compressor, self._decompressor = zstandard.ZstdCompressor(-1), zstandard.ZstdDecompressor()

    def write(self, data: memoryview) -> int:
        try:
            while self.unused:
                self._db.execute("DELETE FROM blobs WHERE rowid = ?", (self.unused.pop(),))
            row = self._db.execute("INSERT INTO blobs VALUES (?)", (self._compressor.compress(data),))
        except sqlite3.OperationalError as error:
            raise StorageError(
                f"Pages cannot be kept in a temporary file ({error}); set TMPDIR to a folder with room."
            ) from error
        return row.lastrowid or 0

    def read(self, key: int) -> bytes:
        (data,) = self._db.execute("SELECT data FROM blobs WHERE rowid = ?", (key,)).fetchone()
        return self._decompressor.decompress(data)


_spool = _Spool()


class Spooled:
    """Bytes that are in memory or on disk. Sent to another process, they come under its budget."""

    __slots__ = "_held", "size"

    def __init__(self, data: bytes) -> None:
        self.size = len(data)
        self._held: bytes | list[int] = b""
        with _spool.lock:
            if self.size < 1024 or _spool.in_memory + self.size <= MEMORY_BYTES:
                self._held = data
                _spool.in_memory += self.size
            else:
                view, starts = memoryview(data), range(0, self.size, _PIECE_BYTES)
                self._held = [_spool.write(view[start : start + _PIECE_BYTES]) for start in starts]

    def read(self) -> bytes:
        if isinstance(self._held, bytes):
            return self._held
        data = BytesIO()
        with _spool.lock:
            data.writelines(map(_spool.read, self._held))
        return data.getvalue()

    def __reduce__(self) -> tuple[type[Spooled], tuple[bytes]]:
        return Spooled, (self.read(),)

    def __del__(self, spool: _Spool = _spool) -> None:
        if isinstance(self._held, bytes):
            spool.in_memory -= len(self._held)
        else:
            spool.unused.extend(self._held)
