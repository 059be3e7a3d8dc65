"""A page that a visit holds, and the test for duplicates."""

import re
import time
from collections.abc import Iterable
from dataclasses import dataclass

import xxhash

from ...common.html_scan import rough_text
from ...readers.encoding import decode_html
from ...store.bundles import StoredPage
from ...store.pages import PageInfo
from ..http.response import Response
from ..spool import Spooled
from .scope import Place, place_of

_TITLE = re.compile(rb"<title[^<>]*+>([^<]{0,300})", re.IGNORECASE)


@dataclass(slots=True, eq=False)
class Page:
    info: PageInfo
    content_type: str
    body: Spooled
    title: bytes
    keep: bool = True
    follow: bool = True
    broken: bool = False  # cut short by a failure
    duplicate: bool = False
    replaces: Place | None = None  # the page of the last visit of which it is a new version
    _text_hash: int | None = None

    @classmethod
    def from_store(cls, info: PageInfo, stored: StoredPage) -> Page:
        title = found[1] if (found := _TITLE.search(stored.body)) else b""
        return cls(info, stored.content_type, Spooled(stored.body), title)

    @classmethod
    def from_response(cls, response: Response) -> Page:
        # A 304 would not repeat X-Robots-Tag, so such a page is always fetched whole.
        revalidate = not response.cut and "x-robots-tag" not in response.headers
        etag = response.validator("etag") if revalidate else None
        modified = response.validator("last-modified") if revalidate else None
        url, body, when = response.url, response.body, response.fetched_at or int(time.time())
        info = PageInfo(url, len(body), response.cut, etag, modified, response.source, when)
        page = cls.from_store(info, StoredPage(url, response.content_type, body))
        page.broken = response.broken
        return page

    def stored(self) -> StoredPage:
        return StoredPage(self.info.url, self.content_type, self.body.read())

    def html(self) -> str:
        return decode_html(self.body.read(), self.content_type)

    def text_hash(self) -> int:
        if self._text_hash is None:
            html = self.html()
            self._text_hash = xxhash.xxh3_64_intdigest((rough_text(html) or html).encode(errors="replace"))
        return self._text_hash

    def repeats(self, others: Iterable[Page]) -> bool:
        """Whether another page has the same title and text; their links may differ, as with session ids."""
        alike = (each for each in others if each.title == self.title and _may_be_copies(each.info, self.info))
        return any(
            each.body.read() == self.body.read() or each.text_hash() == self.text_hash()
            for each in alike
            if each is not self
        )


def _may_be_copies(a: PageInfo, b: PageInfo) -> bool:
    return abs(a.size - b.size) <= 200 + a.size // 100 or place_of(a.url).path == place_of(b.url).path
