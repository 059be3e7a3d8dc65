"""The date at which a user wants to see a site."""

import re
import time
from contextlib import suppress
from datetime import UTC, datetime

from ..common.errors import InputError


def time_of(date: str | None) -> float:
    """The Unix time of the middle of a day, a month or a year; by default, now."""
    if date is None:
        return time.time()
    if found := re.fullmatch(r"(\d{4})(?:-?(\d\d)(?:-?(\d\d))?)?", str(date).strip()):
        year, month, day = int(found[1]), int(found[2] or 7), int(found[3] or (15 if found[2] else 1))
        with suppress(ValueError):
            return datetime(year, month, day, 12, tzinfo=UTC).timestamp()
    raise InputError(f"--date cannot be {date!r}; give a year, a month or a day, such as 2010-06-30.")
