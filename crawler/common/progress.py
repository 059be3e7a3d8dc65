"""Progress bars, which are shown only on a terminal."""

import threading
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


class _Bar(tqdm):  # type: ignore[type-arg]
    """tqdm's own lock is a named semaphore, which starts a helper process and is leaked by a kill."""


_Bar.set_lock(threading.RLock())


def progress_bar[T = None](
    items: Iterable[T] | None = None, desc: str | None = None, **options: Any
) -> tqdm[T]:
    """A tqdm bar that is erased when it ends, unless `options` say otherwise."""
    return _Bar(items, desc, **{"disable": None, "leave": False} | options)  # type: ignore[arg-type]
