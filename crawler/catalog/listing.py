"""What every catalog reader yields."""

from typing import NamedTuple


class Listing(NamedTuple):
    topic: str
    url: str = ""
    title: str = ""
    description: str = ""
    priority: int = 0
    text: str = ""
    is_html: bool = False


class Topic(NamedTuple):
    """A topic that a dump declares, with or without listings."""

    path: str


Entry = Listing | Topic
