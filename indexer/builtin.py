"""The built-in directory: a model-written catalog that ships as text, and is indexed on first use."""

import atexit
import logging
import os
import shutil
import stat
import tempfile
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path

from xxhash import xxh3_64

import crawler

from .search.files import current_index

log = logging.getLogger(__name__)


def locate_kb(kb: str | os.PathLike[str]) -> Path:
    """The path of a knowledge base. For "builtin" it is a folder in the cache, which is built if need be."""
    return _builtin(crawler.cache_folder() or _temporary_folder()) if kb == crawler.BUILTIN else Path(kb)


@cache
def _temporary_folder() -> Path:
    """A folder that only this user can write, and that later runs find, unless its name is taken."""
    folder = Path(tempfile.gettempdir(), f"odpkit-{os.getuid()}")
    with suppress(FileExistsError):
        folder.mkdir(0o700)
    status = folder.lstat()
    if status.st_uid == os.getuid() and status.st_mode == stat.S_IFDIR | 0o700:
        return folder
    folder = Path(tempfile.mkdtemp(prefix="odpkit-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


@cache
def _builtin(home: Path) -> Path:
    tables = sorted(Path(str(files("odpkit_data")), "directory").glob("*.tsv"))
    kb = home / f"builtin-{_edition(tables)}"
    if not current_index(kb):
        from filelock import FileLock

        from .build.pipeline import build_index

        kb.mkdir(parents=True, exist_ok=True)
        with FileLock(home / "builtin.lock"):
            if not current_index(kb):
                log.info("Indexing the built-in directory, which is done only once.")
                crawler.import_catalog(kb, *tables)
                build_index(kb)
    return kb


def _edition(tables: list[Path]) -> str:
    """A hash of the directory's text and of the code that indexes it, so that an upgrade indexes it anew."""
    digest = xxh3_64()
    for path in [*tables, *sorted(Path(__file__).parent.glob("[bt]*/*.py"))]:
        digest.update(path.read_bytes())
    return digest.hexdigest()
