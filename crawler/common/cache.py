"""The folder where odpkit keeps what is slow to compute and safe to delete."""

import os
from pathlib import Path

from .output import can_write


def cache_folder() -> Path | None:
    """Make and return ODPKIT_CACHE, or else `odpkit` in the user's cache folder.

    The result is None if that folder cannot be written, as in many containers. The caller then does its
    work without keeping it.
    """
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "odpkit")
    try:
        folder = Path(os.environ.get("ODPKIT_CACHE") or default).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
    except OSError, RuntimeError:  # the second is a user with no home
        return None
    return folder if can_write(folder) else None
