"""Every error that odpkit raises on purpose. Its message is one line: the cause, then the cure.

OdpkitError
├── InputError          a file, text or option that cannot be used (also a ValueError)
├── StorageError        a knowledge base, index or model that is missing, busy, damaged or too new
└── MissingExtraError   an optional dependency that is not installed (also an ImportError)
"""


class OdpkitError(Exception):
    """Something that the user can put right."""


class InputError(OdpkitError, ValueError):
    """A file, text or option that cannot be used."""


class StorageError(OdpkitError):
    """A knowledge base, index or model that cannot be read or written."""


class MissingExtraError(OdpkitError, ImportError):
    """An optional dependency that is not installed."""
