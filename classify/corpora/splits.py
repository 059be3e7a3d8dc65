"""Which side of a split a file's or folder's name puts it on."""

import re

_SIDE = re.compile(r"(?:^|[-_. ])(?:(test|testing)|train|training|dev|val|valid|validation)$", re.IGNORECASE)


def side_of(name: str) -> str | None:
    """Validation data counts as "train", because every method here holds out its own."""
    found = _SIDE.search(name)
    return None if not found else "test" if found[1] else "train"
