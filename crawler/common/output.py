"""The atomic folder swap, for indexes and models alike: immutable builds behind a pointer file.

    home/CURRENT            the name of the build in use
    home/build-3f9a.../     its files, which never change

A reader, or a writer that is killed, leaves `home` with the old build or the new one, never a mixture.
"""

import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from .errors import StorageError

T = TypeVar("T")

POINTER = "CURRENT"
BUILD_NAME = re.compile(r"build-[0-9a-f]{16}")


@contextmanager
def publish(home: Path) -> Iterator[Path]:
    """Yield an empty folder, which becomes the current build of `home` if the block ends well."""
    from filelock import FileLock

    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / f"{POINTER}.lock"):
        build = home / f"build-{os.urandom(8).hex()}"
        build.mkdir()
        try:
            yield build
            (build / POINTER).write_text(f"{build.name}\n", "ascii")
            for path in [*build.rglob("*"), build, home]:
                _flush(path)
        except BaseException:
            shutil.rmtree(build, ignore_errors=True)
            raise
        (build / POINTER).replace(home / POINTER)
        _flush(home)
        for old in home.iterdir():
            if BUILD_NAME.fullmatch(old.name) and old != build:
                shutil.rmtree(old, ignore_errors=True)  # whoever has its files open keeps them


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yield an empty folder whose files replace their namesakes in `folder`, once all of them are written."""
    with TemporaryDirectory(prefix=".odpkit-", dir=folder) as scratch:
        yield Path(scratch)
        for file in Path(scratch).iterdir():
            file.replace(folder / file.name)


def current_build(home: Path) -> Path | None:
    """The folder of the build in use, or None if none was ever published."""
    try:
        name = (home / POINTER).read_text("ascii", "replace").strip()
    except (FileNotFoundError, NotADirectoryError):
        return None
    if not BUILD_NAME.fullmatch(name):
        raise StorageError(f"{home / POINTER} is damaged; build {home} again.")
    return home / name


def read_current(home: Path, read: Callable[[Path], T]) -> T | None:
    """`read` the current build, if any, starting again should a newer one replace it meanwhile."""
    while build := current_build(home):
        try:
            return read(build)
        except (OSError, StorageError):
            if current_build(home) == build:
                raise
    return None


def _flush(path: Path) -> None:
    with suppress(PermissionError):  # Windows opens no folders
        descriptor = os.open(path, os.O_RDONLY if os.name == "posix" else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
