"""The state of a knowledge base's crawl: its counts, and the record that a run keeps of itself."""

import os
import shlex
import socket
import time
from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

from .export import LISTED
from .store import Store

RECENT_SITES = 200
_SUSPICIOUS_SHARE, _SUSPICIOUS_COUNT = 0.6, 10
_SILENCE = 30  # seconds without a note, after which a run on another machine counts as killed


@dataclass
class RunRecord:
    """What a run notes every few seconds, and when it ends."""

    planned: int  # sites
    refresh: bool
    limited: bool  # by --limit or --under
    resume_flags: list[str]  # of the command that goes on with this run
    access_flags: list[str]  # of those, the ones that any run would need
    recent: list[str]  # the outcomes of the latest sites that had not failed before, over all runs
    visited: int = 0
    pages: int = 0
    state: str = "running"  # or "ended", or "stopped" by Ctrl-C or an error
    problem: str | None = None
    started_at: float = field(default_factory=time.time)
    updated_at: float = 0
    machine: str = field(default_factory=socket.gethostname)
    pid: int = field(default_factory=os.getpid)

    @classmethod
    def read(cls, store: Store) -> RunRecord | None:
        saved = store.recall("crawl_run")
        return cls(**saved) if saved else None

    def write(self, store: Store) -> None:
        self.updated_at = time.time()
        store.remember("crawl_run", asdict(self))

    def is_alive(self) -> bool:
        import psutil

        if self.machine != socket.gethostname():
            return time.time() < self.updated_at + _SILENCE
        try:
            process = psutil.Process(self.pid)
            return bool(
                process.status() != psutil.STATUS_ZOMBIE and process.create_time() < self.updated_at + 2
            )
        except psutil.Error:
            return False

    def warning(self) -> str | None:
        for outcome, count in Counter(self.recent).most_common(1):
            if outcome != "done" and count >= max(_SUSPICIOUS_COUNT, _SUSPICIOUS_SHARE * len(self.recent)):
                return (
                    f"{count} of the last {len(self.recent)} sites ended as {outcome}. If the cause is on "
                    f"your side, put it right and crawl with --retry {outcome}."
                )
        return None


def crawl_status(kb: str | os.PathLike[str]) -> dict[str, Any]:
    """Counts, the state of the latest run, and the seconds and bytes that the pending sites will take."""
    with Store(kb) as store:
        query = f"""
            SELECT outcome, count(*), sum(pages), total(retry_at <= ?), total(failures > 0)
            FROM sites WHERE {LISTED} GROUP BY 1 ORDER BY 2 DESC, 1"""
        rows = store.connection.execute(query, (time.time(),)).fetchall()
        sites = {"pending": 0, "done": 0} | {row[0]: row[1] for row in rows}
        due = sites["pending"] + int(sum(row[3] for row in rows))
        pace, run = store.recall("crawl_pace"), RunRecord.read(store)
        return {
            "language": store.recall("language", "en"),
            "topics": store.scalar("SELECT count(*) FROM topics"),
            "listings": store.scalar("SELECT count(*) FROM listings"),
            "pages": sum(row[2] for row in rows),
            "sites": sites,
            "incomplete": int(sum(row[4] for row in rows if row[0] == "done")),
            "bytes": store.size,
            "forecast": pace and {name: round(each * sites["pending"]) for name, each in pace.items()},
            "crawl": _describe(run, os.fspath(kb), sites["pending"], due),
            "crawl_options": store.recall("crawl_options", {}),
        }


def _describe(run: RunRecord | None, kb: str, pending: int, due: int) -> dict[str, Any]:
    if run is None:
        run, state = RunRecord(0, False, False, [], [], []), "none"
    elif run.state == "running":
        state = "killed" if not run.is_alive() else "refreshing" if run.refresh else "running"
    else:
        state = "limited" if run.state == "ended" and run.limited and pending else run.state
    active, seconds = state in ("running", "refreshing"), run.updated_at - run.started_at
    rate = run.visited / seconds if run.visited and seconds > 0 else None
    unfinished = state in ("killed", "stopped")
    command = ["odpkit", "crawl", kb, *(run.resume_flags if unfinished else run.access_flags)]
    return {
        "state": state,
        "started_at": run.started_at if run.updated_at else None,
        "updated_at": run.updated_at or None,
        "planned": run.planned,
        "visited": run.visited,
        "sites_per_minute": rate and 60 * rate,
        "pages_per_second": rate and run.pages / seconds,
        "seconds_left": round((run.planned - run.visited) / rate) if active and rate else None,
        "due": due,
        "next": shlex.join(command) if unfinished or (due and not active) else None,
        "problem": run.problem,
        "warning": run.warning(),
    }
