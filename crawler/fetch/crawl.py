"""One run of the crawler, from the lock to the report."""

import logging
import os
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from ..common.errors import StorageError
from ..common.executor import Executor
from ..common.local_pool import local_executor
from ..store.store import Store
from .driver.frontier import Frontier
from .driver.loop import Driver
from .driver.recorder import Ledger
from .messages import LEASE_TERM, warm_up
from .outcomes import Outcome
from .settings import CrawlSettings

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

    The options are the fields of CrawlSettings. `executor` does the work, or `workers` local processes do.
    """
    settings = CrawlSettings.of(**options)
    with Store(kb) as store, ExitStack() as stack:
        _lock(store, stack)
        executor = executor or stack.enter_context(local_executor(workers))
        executor.submit(next(iter(executor.workers()), ""), warm_up, None, timeout=120)
        from .driver.plan import plan_run  # NumPy loads while the first worker does
        from .driver.progress import Progress

        plan = plan_run(store, settings)
        ledger = Ledger(store, plan, settings.delay)
        driver = Driver(Frontier(plan, ledger), executor, settings)
        progress = Progress(ledger, len(plan.sites), settings)
        stack.enter_context(progress.bar)
        ledger.begin(outlive=LEASE_TERM if executor.remote else 0)
        try:
            while driver.frontier.left:
                driver.turn()
                if ledger.commit_due():
                    ledger.commit()
                    progress.update()
        finally:
            ledger.end(quiet_from=driver.stop())
        progress.update()
        progress.note_pace()
    if refused := ledger.outcomes[Outcome.PRIVATE_ADDRESS]:
        log.warning(
            "Refused %d sites at private or loopback addresses; if they are yours, add --allow-private.",
            refused,
        )
    return CrawlReport(dict(ledger.outcomes.most_common()), ledger.pages, progress.seconds)


def _lock(store: Store, stack: ExitStack) -> None:
    from filelock import FileLock, Timeout

    try:
        stack.enter_context(FileLock(store.folder / "crawl.lock", blocking=False))
    except Timeout:
        raise StorageError(f"Another crawl is running on {store.folder}; wait for it, or stop it.") from None
    except PermissionError:
        raise StorageError(f"{store.folder} cannot be written; check its permissions.") from None
