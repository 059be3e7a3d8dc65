"""A site's pages as one meta-document, without content noise."""

from collections.abc import Sequence

from crawler import StoredPage, decode_html, junk_kind

from .markup import Page, extract_text


def meta_document(
    pages: Sequence[StoredPage], language: str, filtered: bool = True
) -> tuple[str, list[tuple[str, str]]]:
    """The text of a site, and the (url, reason) of each page that was left out."""
    blocks: dict[str, None] = {}
    left_out = []
    for stored in pages:
        html = decode_html(stored.body, stored.content_type)
        if filtered and (reason := junk_kind(html)):
            left_out.append((stored.url, reason))
            continue
        page = extract_text(html)
        blocks.update(dict.fromkeys([page.title, *page.blocks]))
    return "\n".join(blocks), left_out


VERSION = 1


def read_page(stored: StoredPage) -> Page:
    return extract_text(decode_html(stored.body, stored.content_type))
