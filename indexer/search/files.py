"""An index or model on disk: NumPy arrays and JSON lists, and a manifest that holds the checksum of each."""

import io
import mmap
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from crawler import StorageError, read_current

MANIFEST = "manifest.json"


class Format(NamedTuple):
    """What a build is, the newest version of it that this odpkit reads, and what to do if one is damaged."""

    noun: str
    version: int
    cure: str


INDEX = Format("index", 2, "rebuild it with `odpkit index`")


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
            if Path(name).name != name or len(self._open(name)) != entry["bytes"]:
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

    def checked(self, name: str) -> mmap.mmap:
        if xxh3_64_hexdigest(self._maps[name]) != self.manifest["files"][name]["xxh3"]:
            raise self._damaged(name)
        return self._maps[name]

    def copy_to(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in self._maps.items():
            try:
                os.link(self.folder / name, folder / name)
            except OSError:  # another file system, or the build has been cleared away
                with (folder / name).open("xb") as file:
                    file.write(data)

    def _read_manifest(self) -> dict[str, Any]:
        try:
            manifest: dict[str, Any] = orjson.loads(memoryview(self._open(MANIFEST)))
            if manifest["kind"] != self._format.noun:
                raise StorageError(f"{self.folder} holds no {self._format.noun}; choose another folder.")
            if manifest["format"] > self._format.version:
                raise StorageError(f"{self.folder} is from a newer odpkit; upgrade odpkit.")
            intact = manifest["id"] == _digest({key: manifest[key] for key in manifest.keys() - {"id"}})
        except (ValueError, LookupError, TypeError, AttributeError):
            intact = False
        if not intact:
            raise self._damaged(MANIFEST)
        return manifest

    def _open(self, name: str) -> mmap.mmap:
        try:
            self._maps[name] = _map(self.folder / name)
        except (FileNotFoundError, ValueError):  # an empty file cannot be mapped
            raise self._damaged(name) from None
        return self._maps[name]

    def _damaged(self, name: str) -> StorageError:
        return StorageError(f"{self.folder / name} is missing or damaged; {self._format.cure}.")


def current_index(kb: str | os.PathLike[str]) -> BuildFiles | None:
    return read_current(index_home(kb), lambda folder: BuildFiles(folder, INDEX))


def _map(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _digest(manifest: Mapping[str, Any]) -> str:
    return xxh3_64_hexdigest(orjson.dumps(manifest, option=orjson.OPT_SORT_KEYS))
