"""A site's pages as one meta-document (Gabrilovich and Markovitch, section 3.3.1), without content noise."""

from collections.abc import Iterable
from html import escape
from itertools import compress
from typing import NamedTuple

from crawler import (
    MAX_JUNK_PROSE,
    InputError,
    StoredPage,
    decode_text,
    has_junk_sign,
    html_as_utf8,
    junk_kind,
)

from ..text.language import other_language
from .main_text import THIN, PageText, extract_text, main_text
from .outline import outline_of

VERSION = 2  # of the rules for what text is kept
MAX_SITE_CHARACTERS = 50_000


class JudgedPage(NamedTuple):
    url: str
    content: PageText
    left_out: str | None  # the reason


def judge_page(stored: StoredPage, language: str, filtered: bool = True, job_size: int = 0) -> JudgedPage:
    """A page's main text, and whether it is noise. Unless `filtered`, it is all the visible text."""
    html = _html_of(stored)
    try:
        outline = outline_of(html, job_size)
    except InputError:
        return JudgedPage(stored.url, PageText("", []), "unreadable")
    if not filtered:
        return JudgedPage(stored.url, PageText(outline.title, outline.blocks), None)
    page = main_text(html, outline)
    text, reason = page.text, None
    if len(text) <= MAX_JUNK_PROSE:
        lines = compress(outline.blocks, outline.has_plain_text)
        if len(text) < THIN or has_junk_sign({outline.title, *page.blocks, *lines}):
            reason = junk_kind(html.decode(errors="replace"))
    if not reason and other_language([text], language):
        reason = "other_language"
    return JudgedPage(stored.url, page, reason)


def meta_document(pages: Iterable[JudgedPage], filtered: bool = True) -> tuple[str, list[tuple[str, str]]]:
    """The text of a site, and the (url, reason) of each page that was left out.

    If `filtered`, a block that several pages repeat counts once. Pages past the cut are never asked for.
    """
    blocks: list[str] = []
    seen: set[str] = set()
    left_out, size = [], 0
    for url, page, reason in pages:
        if reason:
            left_out.append((url, reason))
            continue
        found = [page.title, *page.blocks]
        if filtered:
            found = [block for block in found if block not in seen]
            seen.update(found)
        blocks += found
        size += sum(map(len, found))
        if size >= MAX_SITE_CHARACTERS:
            break
    return _cut("\n".join(filter(None, blocks))), left_out


def read_page(stored: StoredPage, job_size: int = 0) -> PageText:
    """A stored page's main text, before any site-wide filter; empty if it is past the parser's limits."""
    try:
        return extract_text(_html_of(stored), job_size=job_size)
    except InputError:
        return PageText("", [])


def _html_of(stored: StoredPage) -> bytes:
    if stored.content_type.lower().startswith("text/plain"):
        return escape(decode_text(stored.body)).replace("\r", "").replace("\n\n", "<p>").encode()
    return html_as_utf8(stored.body, stored.content_type)


def _cut(text: str) -> str:
    """At the limit, but not within a word."""
    if len(text) <= MAX_SITE_CHARACTERS:
        return text
    return text[: MAX_SITE_CHARACTERS + 1].rpartition(" ")[0] or text[:MAX_SITE_CHARACTERS]
