"""What workers do for a build or an export: they turn stored pages into text, and text into counts."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from crawler import Crashed, Executor, StorageError, StoredPage, batches_by_size, fan_out, read_bundle

from ..html.main_text import PageText
from ..html.site_text import JudgedPage, judge_page, meta_document, read_page
from ..text.analyzer import Analyzer
from ..text.counting import WordCounts
from ..text.tokenizers import utf8
from .parts import Part

BATCH_BYTES = 8_000_000
BATCH_SECONDS = 120  # after which a worker counts as hung
MIN_SITE_TERMS = 5
TOO_SHORT = "too_short"
CRASHED = "crashed"
DAMAGED = "damaged"

LeftOut = list[tuple[str, str]]  # the URL of each page, and the reason
DAMAGED_SITE: LeftOut = [("", DAMAGED)]


class Counted(NamedTuple):
    """For each part, three rows of counts (title, description and text), and the pages left out."""

    counts: WordCounts
    left_out: list[LeftOut]


def process_parts[R](
    executor: Executor, task: Callable[..., R], parts: Iterable[Part]
) -> Iterator[tuple[list[Part], R]]:
    """Yield batches of parts with their results. A page that crashes or hangs its worker is skipped alone.

    The task is given a batch and a `job_size`, the bytes in the first batch, which is full in a large job.
    """
    batches = batches_by_size(parts, lambda part: part.size, BATCH_BYTES)
    if not (first := next(batches, None)):
        return
    task = partial(task, job_size=sum(part.size for part in first))
    run = partial(fan_out, executor, task, timeout=BATCH_SECONDS)
    for batch, result in run(chain([first], batches)):
        if isinstance(result, Crashed):
            part = batch[0]
            every = frozenset(range(len(read_bundle(part.bundle)) if part.bundle else 1))
            trials = run([part._replace(skip=every - {page})] for page in every)
            guilty = [every - trial.skip for (trial,), outcome in trials if isinstance(outcome, Crashed)]
            ((_, result),) = run([[part._replace(skip=frozenset().union(*guilty))]])
            if isinstance(result, Crashed):
                result = task([part._replace(skip=every)])
        yield batch, result


def count_parts(parts: list[Part], analyzer: Analyzer, filtered: bool, job_size: int) -> Counted:
    reader = _Reader(analyzer, filtered, job_size)
    texts: list[bytes] = []
    left_out: list[LeftOut] = []
    for part in parts:
        title, text = part.title, part.text
        reasons: LeftOut = []
        if part.bundle:
            try:
                stored = read_bundle(part.bundle)
            except StorageError:
                site, reasons = "", DAMAGED_SITE
            else:
                site, reasons = reader.site_text(stored, reader.pages(stored, part.skip))
            text = utf8(site)
        elif part.skip:
            text, reasons = b"", [("", CRASHED)]
        elif part.is_html:
            page = read_page(StoredPage("", "text/html; charset=utf-8", text), job_size)
            title, text = title or utf8(page.title), utf8(page.text)
        texts += title, part.description, text
        left_out.append(reasons)
    return Counted(analyzer.count_words(texts, job_size), left_out)


def page_records(
    sites: list[Part], analyzer: Analyzer, filtered: bool, job_size: int
) -> list[dict[str, Any]]:
    """What `export pages` gives for each page of these sites."""
    reader = _Reader(analyzer, filtered, job_size)
    records: list[dict[str, Any]] = []
    for site in sites:
        empty = {"site": site.url, "url": site.url, "title": "", "text": ""}
        try:
            stored = read_bundle(site.bundle)
        except StorageError:
            records.append({**empty, "left_out": DAMAGED})
            continue
        pages = [*reader.pages(stored, site.skip)]
        reasons = dict(reader.site_text(stored, pages)[1])
        read = {url: {"title": page.title, "text": page.text} for url, page, _ in pages}
        for url in (page.url for page in stored):
            records.append({**empty, "url": url, **read.get(url, {}), "left_out": reasons.get(url)})
    return records


class _Reader(NamedTuple):
    analyzer: Analyzer
    filtered: bool
    job_size: int

    def pages(self, stored: list[StoredPage], skip: frozenset[int]) -> Iterator[JudgedPage]:
        for position, page in enumerate(stored):
            if position in skip:
                yield JudgedPage(page.url, PageText("", []), CRASHED)
            else:
                yield judge_page(page, self.analyzer.language, self.filtered, self.job_size)

    def site_text(self, stored: list[StoredPage], pages: Iterable[JudgedPage]) -> tuple[str, LeftOut]:
        """A site's meta-document, which is empty with under five distinct terms, and what was left out."""
        text, left_out = meta_document(pages, self.filtered)
        opening = text[:200].rpartition(" ")[0]  # nearly always enough to tell
        if any(len(set(self.analyzer.terms(each))) >= MIN_SITE_TERMS for each in (opening, text)):
            return text, left_out
        reasons = dict(left_out)
        return "", [(page.url, reasons.get(page.url, TOO_SHORT)) for page in stored]
