"""What the reader of a catalog format is given, and the entries that it yields."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .settings import ImportSettings


@dataclass(frozen=True)
class Reading:
    """What a reader may need to know besides its files."""

    path: Path  # the source as the user gave it: a file, a folder or an archive
    settings: ImportSettings
    language: str | None = None  # the knowledge base's, if one has been given
    identified_topics: Callable[[], Mapping[str, str]] = dict  # the path for each identifier so far


class Listing(NamedTuple):
    """A site or a text that is filed under a topic."""

    topic: str
    url: str = ""
    title: str = ""
    description: str = ""
    priority: int = 0
    text: str = ""
    is_html: bool = False


class Topic(NamedTuple):
    """A topic that a source declares, with or without listings."""

    path: str
    identifier: str = ""  # the URI or id that the source gives it


class Language(NamedTuple):
    """The language that a source says it is in. A new knowledge base takes it."""

    code: str


Entry = Listing | Topic | Language
