"""An index or model on disk: NumPy arrays and JSON lists, and a manifest that holds the checksum of each.

These files lie in a folder or, for a packed index, in a zip archive.
"""

import io
import mmap
import os
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

import numpy as np
import orjson
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from crawler import StorageError, read_current

MANIFEST = "manifest.json"
PACK_MARK = b"odpkit pack"  # the zip archive's comment, and so the last bytes of the file


class Format(NamedTuple):
    """What a build is, the newest version of it that this odpkit reads, and what to do if one is damaged."""

    noun: str
    version: int
    cure: str


INDEX = Format("index", 2, "rebuild it with `odpkit index`")
PACK = INDEX._replace(cure="get another copy of the pack")


def index_home(kb: str | os.PathLike[str]) -> Path:
    return Path(kb) / "index"


def cache_path(kb: str | os.PathLike[str]) -> Path:
    return index_home(kb) / "counts.db"


def write_build(folder: Path, format: Format, contents: Mapping[str, Any], facts: Mapping[str, Any]) -> str:
    """Write each array or list under its file name, and return the build's id: a hash of all of it."""
    files = {}
    for name, content in contents.items():
        if name.endswith(".npy"):
            np.save(folder / name, np.ascontiguousarray(content), allow_pickle=False)
        else:
            (folder / name).write_bytes(orjson.dumps(content))
        with _map(folder / name) as data:
            files[name] = {"bytes": len(data), "xxh3": xxh3_64_hexdigest(data)}
    manifest = {"kind": format.noun, "format": format.version, **facts, "files": files}
    build_id = _digest(manifest)
    (folder / MANIFEST).write_bytes(orjson.dumps({"id": build_id, **manifest}, option=orjson.OPT_INDENT_2))
    return build_id


class BuildFiles:
    """The files of one build, all mapped at once, so that they outlive the folder if it is cleared away.

    Sizes are checked on opening. A file's checksum is checked when it is read, so that a query never
    waits for arrays that it does not use.
    """

    def __init__(self, folder: Path, format: Format) -> None:
        self.folder = folder
        self._format = format
        self._maps: dict[str, mmap.mmap] = {}
        self.manifest = self._read_manifest()
        for name, entry in self.manifest["files"].items():
            if Path(name).name != name or self._size(name) != entry["bytes"]:
                raise self._damaged(name)

    def __contains__(self, name: str) -> bool:
        return name in self.manifest["files"]

    def array(self, name: str) -> NDArray[Any]:
        data = self.checked(name)
        header = io.BytesIO(data[:4096])
        np.lib.format.read_magic(header)
        shape, _, dtype = np.lib.format.read_array_header_1_0(header)
        return np.frombuffer(data, dtype, offset=header.tell()).reshape(shape)

    def json(self, name: str) -> Any:
        return orjson.loads(memoryview(self.checked(name)))

    def checked(self, name: str) -> bytes | mmap.mmap:
        data = self._read(name)
        if xxh3_64_hexdigest(data) != self.manifest["files"][name]["xxh3"]:
            raise self._damaged(name)
        return data

    def copy_to(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name in [MANIFEST, *self.manifest["files"]]:
            with (folder / name).open("xb") as file:
                file.write(self._read(name))

    def _read_manifest(self) -> dict[str, Any]:
        try:
            manifest: dict[str, Any] = orjson.loads(memoryview(self._read(MANIFEST)))
            if manifest["kind"] != self._format.noun:
                raise StorageError(f"{self.folder} holds no {self._format.noun}; choose another folder.")
            if manifest["format"] > self._format.version:
                raise StorageError(f"{self.folder} is from a newer odpkit; upgrade odpkit.")
            intact = manifest["id"] == _digest({key: manifest[key] for key in manifest.keys() - {"id"}})
        except ValueError, LookupError, TypeError, AttributeError:
            intact = False
        if not intact:
            raise self._damaged(MANIFEST)
        return manifest

    def _size(self, name: str) -> int:
        return len(self._read(name))

    def _read(self, name: str) -> bytes | mmap.mmap:
        if name not in self._maps:
            try:
                self._maps[name] = _map(self.folder / name)
            except FileNotFoundError, ValueError:  # an empty file cannot be mapped
                raise self._damaged(name) from None
        return self._maps[name]

    def _damaged(self, name: str) -> StorageError:
        return StorageError(f"{self.folder / name} is missing or damaged; {self._format.cure}.")


class PackedFiles(BuildFiles):
    """The files of an index in a zip archive, each inflated when it is read."""

    def __init__(self, path: Path) -> None:
        if not is_pack(path):
            raise StorageError(f"{path} is no knowledge base, nor a whole file from `odpkit pack`.")
        try:
            self._archive = ZipFile(io.BytesIO(path.read_bytes()))
        except BadZipFile, NotImplementedError, ValueError:
            raise StorageError(f"{path} is damaged; {PACK.cure}.") from None
        super().__init__(path, PACK)

    def _size(self, name: str) -> int:
        return self._archive.getinfo(name).file_size if name in self._archive.namelist() else -1

    def _read(self, name: str) -> bytes:
        try:
            return self._archive.read(name)
        except BadZipFile, EOFError, KeyError, RuntimeError, ValueError, zlib.error:
            raise self._damaged(name) from None


def is_pack(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - len(PACK_MARK)))
        return file.read() == PACK_MARK


def current_index(kb: str | os.PathLike[str]) -> BuildFiles | None:
    """The index of a knowledge base, of a pack, or of a build's own folder; None if there is none."""
    if Path(kb).is_file():
        return PackedFiles(Path(kb))
    files = read_current(index_home(kb), lambda folder: BuildFiles(folder, INDEX))
    return BuildFiles(Path(kb), INDEX) if files is None and Path(kb, MANIFEST).is_file() else files


def _map(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _digest(manifest: Mapping[str, Any]) -> str:
    return xxh3_64_hexdigest(orjson.dumps(manifest, option=orjson.OPT_SORT_KEYS))
