"""The one way to write an output: atomically, and never over anything that the user needs.

A file is written in a hidden folder beside its place, and then renamed. An index or a model is several
files, so it is kept as a build that never changes, behind a pointer:

    home/CURRENT            the name of the build in use
    home/build-3f9a.../     its files

Either way, readers see the old output or the new one, and a writer that fails or is stopped leaves nothing.
"""

import os
import re
import shutil
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from .errors import InputError, StorageError

Recogniser = Callable[[Path], bool]  # tells whether a file is an earlier output of the same kind

POINTER = "CURRENT"
BUILD_NAME = re.compile(r"build-[0-9a-f]{16}")
# For the file that marks a folder as ours: what the folder is, and the names that odpkit uses in it.
_RESERVED = {
    "crawl.db": ("knowledge base", re.compile(r"crawl\.(db(-\w+)?|lock)|index", re.IGNORECASE)),
    POINTER: ("model or index", re.compile(rf"{POINTER}(\.lock)?|{BUILD_NAME.pattern}", re.IGNORECASE)),
}
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def marked_with(*marks: bytes) -> Recogniser:
    """Recognise the files that have one of `marks` in their first 4 kB."""

    def recognises(path: Path) -> bool:
        with path.open("rb") as file:
            head = file.read(4096)
        return any(mark in head for mark in marks)

    return recognises


def check_output(path: str | os.PathLike[str], ours: Recogniser, inputs: Iterable[object] = ()) -> Path:
    """Return the real path of an output file, or refuse it. Call this before long work, to refuse early.

    A file that is already there is replaced only if it is empty or `ours`, and is not one of the `inputs`.
    Inputs that are not paths are ignored.
    """
    real = _outside_stores(path)
    if not real.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {Path(path).parent}; make it first.")
    if real.exists():
        sources = (Path(each) for each in inputs if isinstance(each, str | os.PathLike))
        if not real.is_file():
            raise InputError(f"{path} is not a plain file; name one for the output.")
        if any(source.exists() and real.samefile(source) for source in sources):
            raise InputError(f"{path} is an input of this command; choose another output.")
        if real.stat().st_size and not ours(real):
            raise InputError(
                f"{path} exists, and is not an earlier output of this kind; move it, or name another."
            )
    if not all(can_write(each) for each in (real.parent, real) if each.exists()):
        raise InputError(f"Cannot write {path}; choose an output in a folder that you can write.")
    return real


def check_output_folder(
    home: str | os.PathLike[str], ours: Recogniser, kind: str = "an earlier output of this kind"
) -> None:
    """Refuse to `publish` in a folder that holds anything but builds, of which the current one is `ours`."""
    real = _outside_stores(home)
    if real.exists():
        own_name = _RESERVED[POINTER][1].fullmatch
        if not (
            real.is_dir()
            and all(own_name(each.name) or each.name.startswith(".") for each in real.iterdir())
            and ((build := current_build(real)) is None or ours(build))
        ):
            raise InputError(f"{home} exists, and is not {kind}; choose another place.")
    nearest = next(each for each in (real, *real.parents) if each.exists())
    if not (nearest.is_dir() and can_write(nearest)):
        raise InputError(f"Cannot write {home}; choose an output in a folder that you can write.")


def can_write(path: Path) -> bool:
    return os.access(path, os.W_OK, effective_ids=os.access in os.supports_effective_ids)


def _outside_stores(path: str | os.PathLike[str]) -> Path:
    real = Path(os.path.realpath(path))
    for part in (real, *real.parents):
        for mark, (kind, reserved) in _RESERVED.items():
            if reserved.fullmatch(part.name) and (part.parent / mark).is_file():
                raise InputError(f"{path} is part of the {kind} in {part.parent}; choose another output.")
    return real


@contextmanager
def output_file(
    path: str | os.PathLike[str], ours: Recogniser, inputs: Iterable[object] = ()
) -> Iterator[Path]:
    """Yield a path to write, whose file takes the place of `path` if the block ends well."""
    with output_files([path], ours, inputs) as (draft,):
        yield draft


@contextmanager
def output_files(
    paths: Sequence[str | os.PathLike[str]], ours: Recogniser, inputs: Iterable[object] = ()
) -> Iterator[list[Path]]:
    """Yield a path to write for each of `paths`. None is replaced until all of them are written."""
    inputs = list(inputs)
    places = [check_output(path, ours, inputs) for path in paths]
    with (
        _cleaning_up_on_stop() as finish_first,
        TemporaryDirectory(prefix=".odpkit-", dir=places[0].parent) as scratch,
    ):
        drafts = [Path(scratch, Path(path).name) for path in paths]
        yield drafts
        for path, draft, place in zip(paths, drafts, places, strict=True):
            _flush(draft)
            if check_output(path, ours, inputs).exists():  # again, since the writing may have taken long
                shutil.copymode(place, draft)
        finish_first()
        for draft, place in zip(drafts, places, strict=True):
            draft.replace(place)
        _flush(places[0].parent)


@contextmanager
def publish(home: Path) -> Iterator[Path]:
    """Yield an empty folder, which becomes the current build of `home` if the block ends well."""
    from filelock import FileLock

    home.mkdir(parents=True, exist_ok=True)
    with _cleaning_up_on_stop() as finish_first, FileLock(home / f"{POINTER}.lock"):
        build = home / f"build-{os.urandom(8).hex()}"
        try:
            build.mkdir()
            yield build
            (build / POINTER).write_text(f"{build.name}\n", "ascii")
            for path in [*build.rglob("*"), build, home]:
                _flush(path)
            finish_first()
        except BaseException:
            shutil.rmtree(build, ignore_errors=True)
            raise
        (build / POINTER).replace(home / POINTER)
        _flush(home)
        for old in home.iterdir():
            if BUILD_NAME.fullmatch(old.name) and old != build:
                shutil.rmtree(old, ignore_errors=True)  # whoever has its files open keeps them


def current_build(home: Path) -> Path | None:
    """The folder of the build in use, or None if none was ever published."""
    try:
        name = (home / POINTER).read_text("ascii", "replace").strip()
    except FileNotFoundError, NotADirectoryError:
        return None
    if not BUILD_NAME.fullmatch(name):
        raise StorageError(f"{home / POINTER} is damaged; build {home} again.")
    return home / name


def read_current[T](home: Path, read: Callable[[Path], T]) -> T | None:
    """`read` the current build, if any, starting again should a newer one replace it meanwhile."""
    while build := current_build(home):
        try:
            return read(build)
        except OSError, StorageError:
            if current_build(home) == build:
                raise
    return None


@contextmanager
def _cleaning_up_on_stop() -> Iterator[Callable[[], None]]:
    """Make SIGTERM and SIGHUP unwind the block, as Ctrl-C does, before they end the process.

    Once the yielded function has been called, they wait for the block to finish. A program's own handlers
    are left alone.
    """
    received: list[int] = []
    finishing = threading.Event()

    def stop(number: int, frame: object) -> None:
        received.append(number)
        if len(received) == 1 and not finishing.is_set():
            raise SystemExit(128 + number)

    in_main_thread = threading.current_thread() is threading.main_thread()
    handled = [each for each in _STOP_SIGNALS if in_main_thread and signal.getsignal(each) is signal.SIG_DFL]
    try:
        for number in handled:
            signal.signal(number, stop)
        yield finishing.set
    finally:
        for number in handled:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


def _flush(path: Path) -> None:
    with suppress(PermissionError):  # Windows opens no folders
        descriptor = os.open(path, os.O_RDONLY if os.name == "posix" else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
