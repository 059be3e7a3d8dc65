"""The pages of a visit: telling them apart, and packing them for the database."""

import re
import time

import xxhash

from ...common.errors import StorageError
from ...readers.encoding import decode_html
from ...store.bundles import StoredPage
from ...store.pages import PageInfo, SitePages
from ..http.response import Response
from .links import visible_text
from .scope import Place, place_of
from .state import Page

_TITLE = re.compile(rb"<title[^<>]*+>([^<]{0,300})", re.IGNORECASE)


def page_of(response: Response) -> Page:
    # A 304 would not repeat X-Robots-Tag, so such a page is always fetched whole.
    revalidate = not response.cut and "x-robots-tag" not in response.headers
    etag, modified = (response.validator(name) if revalidate else None for name in ("etag", "last-modified"))
    fetched_at = response.fetched_at or int(time.time())
    row = PageInfo(
        response.url, len(response.body), response.cut, etag, modified, response.source, fetched_at
    )
    return Page(row, StoredPage(response.url, response.content_type, response.body))


def html_of(page: Page) -> str:
    _, content_type, body = page.open()
    return decode_html(body, content_type)


def repeats(page: Page, others: list[Page]) -> bool:
    """Whether another page has the same title and text; their links may differ, as with session ids."""
    body = page.open().body
    page.title = found[1] if (found := _TITLE.search(body)) else b""
    alike = [each for each in others if each.title == page.title and _may_be_copies(each.row, page.row)]
    return any(each.open().body == body or _text_hash(each) == _text_hash(page) for each in alike)


def _may_be_copies(a: PageInfo, b: PageInfo) -> bool:
    return abs(a.size - b.size) <= 200 + a.size // 100 or place_of(a.url).path == place_of(b.url).path


def _text_hash(page: Page) -> int:
    if page.text_hash is None:
        html = html_of(page)
        page.text_hash = xxhash.xxh3_64_intdigest((visible_text(html) or html).encode(errors="replace"))
    return page.text_hash


def harvest_of(pages: list[Page]) -> SitePages:
    return SitePages.pack([(page.row, page.open()) for page in pages])


def pages_in(harvest: SitePages) -> dict[Place, Page]:
    try:
        stored = harvest.unpack()
    except StorageError:
        return {}  # a revisit is the cure
    return {place_of(row.url): Page(row, each) for row, each in stored}
