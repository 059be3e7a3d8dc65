"""What workers do for a build or an export: they turn stored pages into text, and text into counts."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeVar

from crawler import Crashed, Executor, StorageError, StoredPage, batches_by_size, fan_out, read_bundle

from ..html.site_text import meta_document, read_page
from ..text.analyzer import Analyzer
from ..text.counting import WordCounts
from ..text.tokenizers import utf8
from .parts import Part

R = TypeVar("R")

BATCH_BYTES = 8_000_000
BATCH_SECONDS = 120  # after which a worker counts as hung
MIN_SITE_TERMS = 5
TOO_SHORT = "too_short"
CRASHED = "crashed"

LeftOut = list[tuple[str, str]]  # the URL of each page, and the reason
DAMAGED_SITE: LeftOut = [("", "damaged")]


class Counted(NamedTuple):
    """For each part, three rows of counts (title, description and text), and the pages left out."""

    counts: WordCounts
    left_out: list[LeftOut]


def process_parts[R](
    executor: Executor, task: Callable[[list[Part]], R], parts: Iterable[Part]
) -> Iterator[tuple[list[Part], R]]:
    """Yield batches of parts with their results. A page that crashes or hangs its worker is skipped alone."""
    run = partial(fan_out, executor, task, timeout=BATCH_SECONDS)
    for batch, result in run(batches_by_size(parts, lambda part: part.size, BATCH_BYTES)):
        if isinstance(result, Crashed):
            part = batch[0]
            every = frozenset(range(len(read_bundle(part.bundle)) if part.bundle else 1))
            trials = run([part._replace(skip=every - {page})] for page in every)
            guilty = [every - trial.skip for (trial,), outcome in trials if isinstance(outcome, Crashed)]
            ((_, result),) = run([[part._replace(skip=frozenset().union(*guilty))]])
            if isinstance(result, Crashed):
                result = task([part._replace(skip=every)])
        yield batch, result


def count_parts(parts: list[Part], analyzer: Analyzer, filtered: bool) -> Counted:
    texts: list[bytes] = []
    left_out: list[LeftOut] = []
    for part in parts:
        title, text = part.title, part.text
        reasons: LeftOut = []
        if part.bundle:
            site, reasons = site_text(part, analyzer, filtered)
            text = utf8(site)
        elif part.skip:
            text, reasons = b"", [("", CRASHED)]
        elif part.is_html:
            page = read_page(StoredPage("", "text/html; charset=utf-8", text))
            title, text = title or utf8(page.title), utf8(page.text)
        texts += title, part.description, text
        left_out.append(reasons)
    return Counted(analyzer.count_words(texts), left_out)


def site_text(site: Part, analyzer: Analyzer, filtered: bool) -> tuple[str, LeftOut]:
    """A site's meta-document, which is empty if it has under five distinct terms, and what was left out."""
    try:
        stored = read_bundle(site.bundle)
    except StorageError:
        return "", DAMAGED_SITE
    pages = [page for position, page in enumerate(stored) if position not in site.skip]
    text, left_out = meta_document(pages, analyzer.language, filtered)
    opening = text[:200].rpartition(" ")[0]  # nearly always enough to tell
    if not any(len(set(analyzer.terms(each))) >= MIN_SITE_TERMS for each in (opening, text)):
        reasons = dict(left_out)
        text, left_out = "", [(page.url, reasons.get(page.url, TOO_SHORT)) for page in pages]
    return text, left_out + [(stored[position].url, CRASHED) for position in sorted(site.skip)]


def page_records(sites: list[Part], analyzer: Analyzer, filtered: bool) -> list[dict[str, Any]]:
    """What `export pages` gives for each page of these sites."""
    records = []
    for site in sites:
        reasons = dict(site_text(site, analyzer, filtered)[1])
        empty = {"site": site.url, "url": site.url, "title": "", "text": "", "left_out": reasons.get("")}
        try:
            pages = read_bundle(site.bundle)
        except StorageError:
            records.append(empty)
            continue
        for position, stored in enumerate(pages):
            records.append(empty | {"url": stored.url, "left_out": reasons.get(stored.url)})
            if position not in site.skip:
                page = read_page(stored)
                records[-1] |= {"title": page.title, "text": page.text}
    return records
