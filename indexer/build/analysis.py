"""What a worker does for a build: it turns listings and stored sites into counts of words."""

from typing import NamedTuple

from crawler import StorageError, StoredPage, read_bundle

from ..html.site_text import meta_document, read_page
from ..text.analyzer import Analyzer
from ..text.counting import WordCounts
from ..text.tokenize import utf8

BATCH_SECONDS = 120  # after which a worker counts as hung
MIN_SITE_TERMS = 5
TOO_SHORT = "too_short"
CRASHED = "crashed"

LeftOut = list[tuple[str, str]]  # the URL of each page, and the reason
DAMAGED_SITE: LeftOut = [("", "damaged")]


class Source(NamedTuple):
    """One part of a document to count: a listing's fields, a topic's name as a title, or a site's bundle."""

    key: int
    content_hash: int
    title: bytes = b""
    description: bytes = b""
    text: bytes = b""
    is_html: bool = False
    bundle: bytes = b""
    skip: frozenset[int] = frozenset()  # the positions of pages that must not be parsed


class Counted(NamedTuple):
    """For each source, three rows of counts (title, description and text), and the pages left out."""

    counts: WordCounts
    left_out: list[LeftOut]


def count_sources(sources: list[Source], analyzer: Analyzer, filtered: bool) -> Counted:
    texts: list[bytes] = []
    left_out: list[LeftOut] = []
    for source in sources:
        title, text = source.title, source.text
        reasons: LeftOut = []
        if source.bundle:
            text, reasons = _read_site(source, analyzer, filtered)
        elif source.is_html:
            page = read_page(StoredPage("", "text/html; charset=utf-8", text))
            title, text = title or utf8(page.title), utf8(page.text)
        texts += title, source.description, text
        left_out.append(reasons)
    return Counted(analyzer.count_words(texts), left_out)


def _read_site(source: Source, analyzer: Analyzer, filtered: bool) -> tuple[bytes, LeftOut]:
    try:
        pages = list(enumerate(read_bundle(source.bundle)))
    except StorageError:
        return b"", DAMAGED_SITE
    text, left_out = site_text([page for i, page in pages if i not in source.skip], analyzer, filtered)
    return utf8(text), left_out + [(page.url, CRASHED) for i, page in pages if i in source.skip]


def site_text(pages: list[StoredPage], analyzer: Analyzer, filtered: bool) -> tuple[str, LeftOut]:
    """A site's meta-document, which is empty if it has under five distinct terms, and what was left out."""
    text, left_out = meta_document(pages, analyzer.language, filtered)
    opening = text[:200].rpartition(" ")[0]  # nearly always enough to tell
    if any(len(set(analyzer.terms(part))) >= MIN_SITE_TERMS for part in (opening, text)):
        return text, left_out
    reasons = dict(left_out)
    return "", [(page.url, reasons.get(page.url, TOO_SHORT)) for page in pages]
