"""Watching a run: the progress bar, the record that `status` reads, and the room on the disk."""

import logging
import shutil
import sqlite3
import time
from contextlib import suppress
from typing import Self

from ...common.errors import StorageError
from ...common.progress import progress_bar
from ...store.status import RunRecord
from ..messages import Trouble
from ..settings import ACCESS, SELECTION, CrawlSettings
from .recorder import Recorder

log = logging.getLogger(__name__)

_ENOUGH_TO_WARN = 200  # sites
_NOTE_EVERY = 1.0  # seconds


class Progress:
    def __init__(self, recorder: Recorder, total: int, settings: CrawlSettings) -> None:
        self._recorder, self._store, self._total = recorder, recorder.store, total
        self._first_size, self._shown, self._warned = self._store.size, 0, False
        if last := RunRecord.read(self._store):
            recorder.recent.extend(each for each in last.recent if each not in settings.retry)
        self.record = RunRecord(
            total,
            refresh=settings.refresh is not None,
            limited=settings.limit is not None or bool(settings.under),
            resume_flags=settings.flags(*ACCESS, *SELECTION),
            access_flags=settings.flags(*ACCESS),
            recent=[],
        )
        whole = shutil.disk_usage(self._store.folder).total
        self._reserve = min(500e6, whole / 50) if settings.reserve is None else settings.reserve * 1e6
        self._check_disk()
        self.bar = progress_bar(
            total=total, unit=" sites", disable=None if total else True, leave=True, smoothing=0.02
        )

    def __enter__(self) -> Self:
        self._note()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.bar.close()
        self.record.state = "stopped" if error else "ended"
        self.record.problem = (error and str(error)) or None
        with suppress(sqlite3.Error):  # which may be what stopped the run
            self._note()

    @property
    def seconds(self) -> float:
        return time.time() - self.record.started_at

    def update(self, trouble: Trouble | None) -> None:
        outcomes = self._recorder.outcomes
        if outcomes.total() > self._shown:
            counts = ", ".join(f"{name} {count:,}" for name, count in outcomes.most_common(4))
            self.bar.set_postfix_str(
                f"{self._recorder.pages / self.seconds:,.0f} pages/s, {counts}", refresh=False
            )
            self.bar.update(outcomes.total() - self._shown)
            self._shown = outcomes.total()
            if self._shown < self._total:
                self._check_disk()
        if time.time() > self.record.updated_at + _NOTE_EVERY:
            self.record.problem = trouble and f"Waiting, because {trouble.reason}."
            self._note()

    def _note(self) -> None:
        """Write the run's record, and the time and disk that a new site takes (revisits tell nothing)."""
        recorder, record = self._recorder, self.record
        record.visited, record.pages = recorder.outcomes.total(), recorder.pages
        record.recent = list(recorder.recent)
        with self._store.transaction():
            record.write(self._store)
            if recorder.first_visits > record.visited / 2:
                each = (self._store.size - self._first_size) / recorder.first_visits
                self._store.remember("crawl_pace", {"seconds": self.seconds / record.visited, "bytes": each})

    def _check_disk(self) -> None:
        free, done = shutil.disk_usage(self._store.folder).free, self._recorder.outcomes.total()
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
