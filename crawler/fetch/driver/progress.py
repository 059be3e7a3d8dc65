"""Watching a run: the progress bar, the pace that forecasts rest on, and the room on the disk."""

import logging
import shutil
import time

from tqdm import tqdm

from ...common.errors import StorageError
from ..settings import CrawlSettings
from .recorder import Ledger

log = logging.getLogger(__name__)

_ENOUGH_TO_WARN = 200  # sites


class Progress:
    def __init__(self, ledger: Ledger, total: int, settings: CrawlSettings) -> None:
        self._ledger, self._store, self._total = ledger, ledger.store, total
        self._began, self._first_size = time.time(), self._store.size
        self._noted, self._warned = self._began, False
        whole = shutil.disk_usage(self._store.folder).total
        self._reserve = min(500e6, whole / 50) if settings.reserve is None else settings.reserve * 1e6
        self._check_disk()
        self.bar = tqdm(total=total, unit=" sites", disable=None if total else True, smoothing=0.02)

    @property
    def seconds(self) -> float:
        return time.time() - self._began

    def update(self) -> None:
        outcomes = self._ledger.outcomes
        counts = ", ".join(f"{name} {count:,}" for name, count in outcomes.most_common(4))
        self.bar.set_postfix_str(f"{self._ledger.pages / self.seconds:,.0f} pages/s, {counts}", refresh=False)
        self.bar.update(outcomes.total() - self.bar.n)
        if time.time() > self._noted + 2:
            self.note_pace()
        if outcomes.total() < self._total:
            self._check_disk()

    def note_pace(self) -> None:
        """Remember the time and disk that a new site takes. Revisits alone say nothing of that."""
        self._noted, sites = time.time(), self._ledger.outcomes.total()
        if self._ledger.first_visits > sites / 2:
            each = (self._store.size - self._first_size) / self._ledger.first_visits
            self._store.remember("crawl_pace", {"seconds": self.seconds / sites, "bytes": each})

    def _check_disk(self) -> None:
        free, done = shutil.disk_usage(self._store.folder).free, self._ledger.outcomes.total()
        if free < self._reserve:
            raise StorageError(
                f"The disk has only {free / 1e6:,.0f} MB free, so the crawl has stopped; "
                "free some space and run the same command again."
            )
        if done >= _ENOUGH_TO_WARN and not self._warned:
            needed = (self._store.size - self._first_size) / done * (self._total - done)
            if needed > free - self._reserve:
                self._warned = True
                message = (
                    "The rest of the crawl needs about %.1f GB, but the disk has %.1f GB; it will stop early."
                )
                log.warning(message, needed / 1e9, free / 1e9)
