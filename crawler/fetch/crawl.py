"""One run of the crawler, from the lock to the report."""

import logging
import os
import shlex
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from ..common.errors import OdpkitError, StorageError
from ..common.executor import Executor
from ..common.local_pool import local_executor
from ..store.sites import most_pages
from ..store.store import Store
from .outcomes import Outcome
from .settings import REMEMBERED, CrawlSettings
from .worker.tasks import warm_up

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CrawlReport:
    """What one run did."""

    sites: dict[str, int]  # by outcome
    pages: int
    seconds: float

    def __str__(self) -> str:
        if not self.sites:
            return "No site is due for a visit."
        outcomes = ", ".join(f"{count:,} {name}" for name, count in self.sites.items())
        sites = sum(self.sites.values())
        return f"{self.pages:,} pages from {sites:,} sites in {self.seconds:,.1f} s: {outcomes}."


def crawl(
    kb: str | os.PathLike[str],
    *,
    executor: Executor | None = None,
    workers: int | None = None,
    **options: Any,
) -> CrawlReport:
    """Visit the sites of a knowledge base that are due; to resume, call it again.

    The options are the fields of CrawlSettings; those that say how to crawl are remembered for later runs.
    `executor` does the work, or `workers` local processes do.
    """
    CrawlSettings.of(**options)
    with Store(kb) as store, ExitStack() as stack:
        _lock(store, stack)
        executor = executor or stack.enter_context(local_executor(workers))
        executor.submit(next(iter(executor.workers()), ""), warm_up, None, timeout=120)
        from .driver.loop import run_crawl  # NumPy loads while the first worker does

        recorder, progress = run_crawl(store, executor, remembered_settings(store, options))
    if recorder.bugs:
        raise OdpkitError(
            f"A bug in odpkit left {recorder.bugs:,} sites due; please report the traceback above."
        )
    if refused := recorder.outcomes[Outcome.PRIVATE_ADDRESS]:
        log.warning(
            "Refused %d sites at private or loopback addresses; if they are yours, add --allow-private.",
            refused,
        )
    elif recorder.outcomes and (warning := progress.record.warning()):
        log.warning("%s", warning)
    return CrawlReport(dict(recorder.outcomes.most_common()), recorder.pages, progress.seconds)


def remembered_settings(store: Store, options: dict[str, Any]) -> CrawlSettings:
    """The options given, over those that the knowledge base remembers; it then remembers these."""
    given = {name: options[name] for name in REMEMBERED if options.get(name) is not None}
    with store.transaction():
        if (earlier := store.recall("crawl_options")) is None:
            earlier = _adopt_old_crawl(store, "pages" in given)
        store.remember("crawl_options", earlier | given)
    settings = CrawlSettings.of(**earlier | options | given)
    if flags := settings.flags(*(name for name in earlier if name not in given)):
        log.info("As in the last crawl: %s", shlex.join(flags))
    return settings


def _adopt_old_crawl(store: Store, pages_given: bool) -> dict[str, Any]:
    """Format 1 recorded no options, so its limit on pages is taken from its largest site."""
    most = most_pages(store)
    store.remember("unrecorded_page_limit", most if most and pages_given else max(most, CrawlSettings.pages))
    return {"pages": most} if most > CrawlSettings.pages else {}


def _lock(store: Store, stack: ExitStack) -> None:
    from filelock import FileLock, Timeout

    try:
        stack.enter_context(FileLock(store.folder / "crawl.lock", blocking=False))
    except Timeout:
        raise StorageError(f"Another crawl is running on {store.folder}; wait for it, or stop it.") from None
    except PermissionError:
        raise StorageError(f"{store.folder} cannot be written; check its permissions.") from None
