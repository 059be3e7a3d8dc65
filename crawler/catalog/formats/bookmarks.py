"""Browsers' bookmarks, in the HTML that all export or in Chrome's or Firefox's JSON. Folders are topics."""

import json
import logging
import re
from collections.abc import Iterable, Iterator
from html.parser import HTMLParser
from typing import Any

from ...common.errors import InputError
from ...readers.archives import Member
from ...readers.encoding import tidy
from ..entries import Entry, Listing, Reading
from ..topics import ROOT, child_path, topic_name, topic_of_url

log = logging.getLogger(__name__)

_HTML = re.compile(rb"(\xef\xbb\xbf)?\s*<!DOCTYPE NETSCAPE-Bookmark-file", re.IGNORECASE)
_JSON = re.compile(  # Chrome's and Firefox's
    rb'(\xef\xbb\xbf)?\s*\{([^{}]*"roots":\s*\{|.*?"guid":\s*"root_{8}")', re.DOTALL
)


def recognises(file: Member) -> bool:
    return bool(_HTML.match(file.head) or _JSON.match(file.head))


def read(files: Iterable[Member], reading: Reading) -> Iterator[Entry]:
    for file in files:
        others = 0
        for each in _from_html(file, reading) if _HTML.match(file.head) else _from_json(file):
            if each.url.lower().startswith(("http://", "https://", "ftp://")):
                yield each._replace(topic=topic_of_url(each.url)) if each.topic == ROOT else each
            else:
                others += 1
        if others:
            log.info(
                "%s: left out %d bookmark(s) of no web site, such as saved searches.", file.where, others
            )


class _BookmarkParser(HTMLParser):
    """<H3> names the folder that the next <DL> holds, <A> is a bookmark, and a <DD> after it describes it.

    The tags are followed as they come, since browsers leave most of them unclosed.
    """

    def __init__(self) -> None:
        super().__init__()
        self.folders = [ROOT]
        self.bookmarks: list[tuple[str, dict[str, str | None], list[str], list[str]]] = []
        self._heading: list[str] = []
        self._description: list[str] = []
        self._text: list[str] = []  # where text goes now

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "h3":
            self._text = self._heading = []
            self._description = []
        elif tag == "a":
            self._text, self._description = [], []
            self.bookmarks.append((self.folders[-1], dict(attrs), self._text, self._description))
        elif tag == "dd":
            self._text = self._description
        elif tag == "dl":
            self.folders.append(child_path(self.folders[-1], topic_name("".join(self._heading))))
            self._heading, self._text = [], []
        elif tag == "dt":
            self._heading, self._text = [], []
        else:
            self._text.append(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag == "dl" and self.folders[1:]:
            self.folders.pop()
        if tag in ("a", "h3", "dl"):
            self._text = []

    def handle_data(self, data: str) -> None:
        self._text.append(data)


def _from_html(file: Member, reading: Reading) -> Iterator[Listing]:
    parser = _BookmarkParser()
    for line in file.lines(reading.settings.encoding):
        parser.feed(line)
    if parser.folders[1:]:
        raise InputError(f"{file.where} is truncated: a folder has no </DL>; export the bookmarks again.")
    for folder, attributes, title, description in parser.bookmarks:
        url, tags = attributes.get("href") or "", attributes.get("tags") or ""
        yield _listing(folder, url, "".join(title), "".join(description), tags)


def _from_json(file: Member) -> list[Listing]:
    def walk(node: dict[str, Any], folder: str) -> Iterator[Listing]:
        name = node.get("name") or node.get("title") or ""
        if url := node.get("url") or node.get("uri"):
            yield _listing(folder, url, name, "", node.get("tags", ""))
        for child in node.get("children", ()):
            yield from walk(child, child_path(folder, topic_name(name)))

    try:
        top = json.loads(file.read())
        roots = [each for each in top.get("roots", {"": top}).values() if isinstance(each, dict)]
        return [listing for root in roots for listing in walk(root, ROOT)]
    except InputError:
        raise
    except (ValueError, AttributeError, TypeError, RecursionError) as error:
        raise InputError(f"{file.where} is truncated or damaged ({error}); get a whole copy.") from error


def _listing(folder: str, url: str, title: str, description: str, tags: str) -> Listing:
    title, description, tags = (" ".join(tidy(each).split()) for each in (title, description, tags))
    return Listing(folder, tidy(url), title, description, text=tags.replace(",", ", "))
