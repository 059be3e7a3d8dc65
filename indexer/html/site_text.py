"""A site's pages as one meta-document (Gabrilovich and Markovitch, section 3.3.1), without content noise."""

from collections.abc import Sequence
from html import escape

from crawler import MAX_JUNK_PROSE, InputError, StoredPage, decode_text, html_as_utf8, junk_kind

from ..text.language import other_language
from .main_text import PageText, extract_text, visible_text

VERSION = 1  # of the rules for what text is kept
MAX_SITE_CHARACTERS = 50_000
_SPARE = 5_000  # characters read beyond the cut, for blocks that turn out to be noise


def meta_document(
    pages: Sequence[StoredPage], language: str, filtered: bool = True
) -> tuple[str, list[tuple[str, str]]]:
    """The text of a site, and the (url, reason) of each page that was left out.

    A block that several pages repeat counts once, and pages past the cut are never parsed. Unless
    `filtered`, it is all the visible text of every page.
    """
    blocks: list[str] = []
    seen: set[str] = set()
    left_out, size = [], 0
    for stored in pages:
        if size >= MAX_SITE_CHARACTERS:
            break
        html = _html_of(stored)
        try:
            page = extract_text(html, MAX_SITE_CHARACTERS - size + _SPARE) if filtered else visible_text(html)
        except InputError:
            left_out.append((stored.url, "unreadable"))
            continue
        found = [page.title, *page.blocks]
        if filtered:
            if reason := _noise_kind(html, page, language):
                left_out.append((stored.url, reason))
                continue
            found = [block for block in found if block not in seen]
            seen.update(found)
        blocks += found
        size += sum(map(len, found))
    return _cut("\n".join(filter(None, blocks))), left_out


def read_page(stored: StoredPage) -> PageText:
    """A stored page's main text, before any site-wide filter; empty if it is past the parser's limits."""
    try:
        return extract_text(_html_of(stored))
    except InputError:
        return PageText("", [])


def _html_of(stored: StoredPage) -> bytes:
    if stored.content_type.lower().startswith("text/plain"):
        return escape(decode_text(stored.body)).replace("\r", "").replace("\n\n", "<p>").encode()
    return html_as_utf8(stored.body, stored.content_type)


def _noise_kind(html: bytes, page: PageText, language: str) -> str | None:
    text = page.text
    if len(text) <= MAX_JUNK_PROSE and (kind := junk_kind(html.decode(errors="replace"))):
        return kind
    return "other_language" if other_language([text], language) else None


def _cut(text: str) -> str:
    """At the limit, but not within a word."""
    if len(text) <= MAX_SITE_CHARACTERS:
        return text
    return text[: MAX_SITE_CHARACTERS + 1].rpartition(" ")[0] or text[:MAX_SITE_CHARACTERS]
