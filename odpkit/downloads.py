"""Fetches Curlie, Wikipedia and the public corpora: resumable, and never a splice of two versions."""

import hashlib
import json
import logging
import os
import time
from collections import deque
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from importlib.metadata import version
from pathlib import Path
from ssl import SSLError
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

from filelock import FileLock, Timeout

from crawler import InputError, OdpkitError, StorageError, members, progress_bar

from .datasets import DATASETS, Dataset, wikipedia

log = logging.getLogger(__name__)

ATTEMPTS = 3  # in a row that get no further
PAUSE = 1.0  # seconds between them
TIMEOUT = 30


@dataclass(frozen=True)
class Version:
    """What tells one version of a remote file from the next. It is saved beside the download."""

    url: str
    validator: str  # a strong ETag, or else Last-Modified, or else nothing
    size: int | None

    @classmethod
    def of(cls, url: str, response: HTTPResponse) -> Version:
        tag = response.headers.get("ETag", "")
        validator = tag if tag and not tag.startswith("W/") else response.headers.get("Last-Modified", "")
        size = response.headers.get("Content-Range" if response.status == 206 else "Content-Length", "")
        total = size.rpartition("/")[2]
        return cls(url, validator, int(total) if total.isdecimal() else None)

    @classmethod
    def saved_for(cls, file: Path) -> Version | None:
        with suppress(OSError, ValueError, TypeError):
            if file.exists():
                return cls(**json.loads(_version_file(file).read_bytes()))
        return None


def _version_file(file: Path) -> Path:
    return file.with_name(f".{file.name}.json")


def _discard(part: Path) -> None:
    part.unlink(missing_ok=True)
    _version_file(part).unlink(missing_ok=True)


def download(
    name: str, folder: str | os.PathLike[str] = ".", *, url: str | None = None, language: str | None = None
) -> Path:
    """Fetch one of DATASETS into `folder`, from its publisher or a mirror's `url`, and return its path.

    `language` chooses a Wikipedia other than Simple English.
    The file appears only when it is whole. A later call fetches nothing unless there is a newer version.
    """
    if name not in DATASETS:
        raise InputError(f"There is no download {name!r}; choose from {', '.join(DATASETS)}.")
    if language and name != "wikipedia":
        raise InputError(f"--language chooses a Wikipedia; {name} is one file for all languages.")
    dataset = wikipedia(language) if language else DATASETS[name]
    url = url or dataset.url
    if not url.startswith(("http://", "https://")):
        raise InputError(f"--url must begin with http:// or https://, not {url!r}.")
    target = Path(folder) / dataset.file_name
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(target.with_name(f".{target.name}.lock"), timeout=0):
            _update(dataset, url, target)
    except Timeout:
        raise StorageError(f"Another odpkit is downloading {target}; wait for it.") from None
    log.info(dataset.credit)
    return target


def _update(dataset: Dataset, url: str, target: Path) -> None:
    have = Version.saved_for(target)
    if target.exists() and dataset.sha256 and _sha256(target) == dataset.sha256:
        return
    if target.exists() and (not have or dataset.sha256 or have.size not in (None, _size(target))):
        raise InputError(
            f"{target} exists, and odpkit did not download it as it is now; use it, or move it away."
        )
    part = target.with_name(f"{target.name}.part")
    if _size(part) and not _version_file(part).exists():  # such as a browser's unfinished download
        raise InputError(f"{part} exists, and odpkit did not download it; move it away.")
    if not _fetch_with_retries(url, part, have):
        log.info("%s is up to date.", target)
        return
    if fault := _fault(part, dataset):
        _discard(part)
        raise InputError(f"What {url} sent {fault}; try again, or give a mirror with --url.")
    part.replace(target)
    _version_file(part).replace(_version_file(target))


def _fetch_with_retries(url: str, part: Path, have: Version | None) -> bool:
    furthest, failures = _size(part), 0
    while True:
        try:
            return _fetch(url, part, have)
        except (URLError, HTTPException, ConnectionError, TimeoutError, SSLError) as error:
            if (
                isinstance(error, HTTPError)
                and error.code < 500
                and error.code != HTTPStatus.TOO_MANY_REQUESTS
            ):
                raise OdpkitError(f"{url} answered {error.code}; give a mirror with --url.") from error
            failures = 0 if _size(part) > furthest else failures + 1
            furthest = max(furthest, _size(part))
            if failures >= ATTEMPTS:
                cause = getattr(error, "reason", error)
                raise OdpkitError(
                    f"Could not fetch {url} ({cause}); the same command goes on from here."
                ) from error
            time.sleep(PAUSE * failures)


def _fetch(url: str, part: Path, have: Version | None) -> bool:
    """Complete `part`, unless the server's version is the one that we `have`."""
    begun = Version.saved_for(part)
    headers = {"User-Agent": f"odpkit/{version('odpkit')}"}
    start = 0
    if begun and begun.url == url and begun.validator and begun.size:
        start = min(_size(part), begun.size - 1)  # asking for no bytes at all would be an error
        headers |= {"Range": f"bytes={start}-", "If-Range": begun.validator}
    try:
        response: HTTPResponse = urlopen(Request(url, headers=headers), timeout=TIMEOUT)
    except HTTPError as error:
        if error.code != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            raise
        _discard(part)
        raise HTTPException("the file has changed") from error
    with response:
        now = Version.of(url, response)
        if now == have and now.validator:
            return False
        if response.status != HTTPStatus.PARTIAL_CONTENT:
            start = 0
        elif now != begun or not response.headers["Content-Range"].startswith(f"bytes {start}-"):
            _discard(part)  # some servers ignore If-Range
            raise HTTPException("the file has changed")
        _receive(response, part, start, now)
    return True


def _receive(response: HTTPResponse, part: Path, start: int, now: Version) -> None:
    bar = progress_bar(desc=part.stem, total=now.size, initial=start, unit="B", unit_scale=True, leave=True)
    with bar, part.open("ab") as file:
        file.truncate(start)  # first, so that the saved version never describes another's bytes
        _version_file(part).write_text(json.dumps(asdict(now)), "utf-8")
        for chunk in iter(partial(response.read1, 1 << 16), b""):
            bar.update(file.write(chunk))
        file.flush()
        os.fsync(file.fileno())
    if now.size is not None and _size(part) < now.size:
        raise HTTPException("the connection closed early")


def _fault(part: Path, dataset: Dataset) -> str | None:
    """What is wrong with a finished download. Where no checksum is published, it is read to its end."""
    log.info("Checking %s.", part.stem)
    if dataset.sha256:
        return None if _sha256(part) == dataset.sha256 else "does not have the published checksum"
    with suppress(InputError):
        if _is_wiki(part) if dataset.is_wiki else _is_archive(part):
            return None
    return f"is not a whole {'dump' if dataset.is_wiki else 'archive'}"


def _is_archive(path: Path) -> bool:
    return any(not file.alone for file in deque(members(path), maxlen=1))


def _is_wiki(path: Path) -> bool:
    return any(b"</mediawiki>" in b"".join(deque(file.chunks(), maxlen=2))[-100:] for file in members(path))


def _size(file: Path) -> int:
    return file.stat().st_size if file.exists() else 0


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
