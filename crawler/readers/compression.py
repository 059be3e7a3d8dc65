"""Streams of bytes, inflated according to their first bytes. Damage and bombs are the user's errors."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from compression import zstd
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import IO, Any

import indexed_bzip2

from ..common.errors import InputError

CHUNK_BYTES = 1 << 20
MAX_INFLATION = 500  # text shrinks 3 to 10 times, and the most repetitive tables about 100
FREE_BYTES = 128 << 20  # up to here, anything may inflate as much as it likes

_DAMAGE = (
    EOFError,
    OSError,
    NotImplementedError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    zstd.ZstdError,
)


class _Joined(io.RawIOBase):
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._left = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._left = self._left or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._left))
        buffer[:size], self._left = self._left[:size], self._left[size:]
        return size


def as_stream(chunks: Iterable[bytes]) -> IO[bytes]:
    return io.BufferedReader(_Joined(chunks), 1 << 16)


def as_chunks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(stream.read, CHUNK_BYTES), b"")


@contextmanager
def reporting_damage(where: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(f"{where} is truncated or damaged ({error}); get a whole copy.") from error


def check_inflation(where: str, packed: int, unpacked: int) -> None:
    if unpacked > max(FREE_BYTES, MAX_INFLATION * packed):
        raise InputError(
            f"{where} inflates to over {MAX_INFLATION} times its size; if you trust it, unpack it first."
        )


def _bzip2_file(file: IO[bytes]) -> Iterator[bytes]:
    """Three times as fast as the bz2 module, which matters for Wikipedia's dumps, but it has to seek."""
    file.seek(0)
    try:
        with indexed_bzip2.open(file, parallelization=1) as content:
            yield from as_chunks(content)
    except (RuntimeError, ValueError) as error:
        raise OSError("its bzip2 data is not valid") from error


def _is_on_disk(stream: IO[bytes]) -> bool:
    return isinstance(getattr(stream, "raw", None), io.FileIO) and stream.seekable()


_INFLATERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
}
_MAGIC = tuple(_INFLATERS)


def inflated(stream: IO[bytes], where: str, live: bool = False) -> Iterator[bytes]:
    """The content of a plain, gzip, bzip2, xz or zstd stream, in chunks of CHUNK_BYTES.

    A plain stream that is `live` comes in whatever chunks have arrived, of which the first has a whole line.
    """
    packed = unpacked = 0

    def counted(chunks: Iterable[bytes]) -> Iterator[bytes]:
        nonlocal packed
        for chunk in chunks:
            packed += len(chunk)
            yield chunk

    with reporting_damage(where):
        arriving = iter(partial(stream.read1, CHUNK_BYTES), b"") if live else as_chunks(stream)  # type: ignore[attr-defined]
        head = next(arriving, b"")
        if live and b"\n" not in head:
            head += stream.readline(CHUNK_BYTES)
        chunks = counted(chain([head], arriving))
        if head.startswith(_MAGIC):
            inflate = next(each for magic, each in _INFLATERS.items() if head.startswith(magic))
            if inflate is bz2.open and _is_on_disk(stream):
                packed, chunks = stream.seek(0, io.SEEK_END), _bzip2_file(stream)
            else:
                chunks = as_chunks(inflate(as_stream(chunks)))
        for chunk in chunks:
            unpacked += len(chunk)
            check_inflation(where, packed, unpacked)
            yield chunk
