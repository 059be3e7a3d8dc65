"""One run of the crawler, from the lock to the report."""

import logging
import os
import shlex
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..archives.dates import time_of
from ..common.batches import batches_by_size
from ..common.errors import InputError, OdpkitError, StorageError
from ..common.executor import Executor
from ..common.local_pool import local_executor
from ..store.sites import most_pages, read_site
from ..store.store import Store
from .outcomes import Outcome
from .settings import REMEMBERED, CrawlSettings
from .worker.tasks import warm_up

if TYPE_CHECKING:
    from .site.state import Visit

log = logging.getLogger(__name__)

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
_COMMIT_BYTES = 8 * 2**20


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
    archives: Paths | None = None,
    wayback: str | None = None,
    date: str | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    **options: Any,
) -> CrawlReport:
    """Visit the sites of a knowledge base that are due; to resume, call it again.

    The options are the fields of CrawlSettings; those that say how to crawl are remembered for later runs.
    `executor` does the work, or `workers` local processes do.

    With `archives`, pages come from those web archive files, and nothing from the network. With `wayback`,
    the sites that prove dead come from that Memento server. Both give the captures nearest to `date`.
    """
    CrawlSettings.of(**options)
    began, when = time.monotonic(), time_of(date)
    if archives is not None and wayback:
        raise InputError("--from uses no network; run it first, and then --wayback.")
    if date is not None and archives is None and not wayback:
        raise InputError("--date chooses among archived pages; give --from or --wayback with it.")
    with Store(kb) as store, ExitStack() as stack:
        _lock(store, stack)
        if archives is not None:
            from ..archives.from_files import visits_from_files

            files = [archives] if isinstance(archives, str | os.PathLike) else list(archives)
            visits = visits_from_files(store, remembered_settings(store, options), files, when)
            batches = batches_by_size(visits, lambda visit: visit.size + 4096, _COMMIT_BYTES)
            return _store_visits(store, batches, began)
        if wayback:
            from ..archives.from_wayback import visits_from_wayback
            from ..archives.memento import replay_address

            wayback = replay_address(wayback)
        executor = executor or stack.enter_context(local_executor(workers))
        executor.submit(next(iter(executor.workers()), ""), warm_up, None, timeout=120)
        settings = remembered_settings(store, options)
        report = _crawl_live(store, executor, settings)
        if wayback:
            visits = visits_from_wayback(store, settings, wayback, when, date)
            report = _store_visits(store, ([visit] for visit in visits), began, report)
        return report


def _store_visits(
    store: Store, batches: Iterable[list[Visit]], began: float, live: CrawlReport | None = None
) -> CrawlReport:
    """Commit each batch of visits to an archive, and count them in place of their `live` outcomes."""
    from .driver.recorder import write_visit

    outcomes, pages = Counter(live.sites if live else {}), live.pages if live else 0
    for batch in batches:
        with store.transaction():
            for visit in batch:
                if (before := read_site(store, visit.site_id)) and outcomes[before.outcome] and live:
                    outcomes[before.outcome] -= 1
                write_visit(store, visit)
                outcomes[str(visit.outcome)] += 1
                pages += len(visit.result.infos) if visit.result else 0
    return CrawlReport(dict((+outcomes).most_common()), pages, time.monotonic() - began)


def _crawl_live(store: Store, executor: Executor, settings: CrawlSettings) -> CrawlReport:
    from .driver.loop import run_crawl  # NumPy loads while the first worker does

    recorder, progress = run_crawl(store, executor, settings)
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
