"""Real `dask scheduler` and `dask worker` processes on loopback, each in its own folder."""

import json
import os
import subprocess
import sys
from pathlib import Path

from .web import wait_until


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = Path(folder), []
        card = self.folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", card)
        wait_until(lambda: card.exists() and card.read_text().endswith("}"))
        self.address = json.loads(card.read_text())["address"]

    def _start(self, *arguments, path=""):
        home = self.folder / f"process{len(self.processes)}"
        home.mkdir()
        loopback = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        with (home / "log").open("w") as log:
            command = [sys.executable, "-m", "dask", *arguments, *loopback]
            environment = {**os.environ, "PYTHONPATH": str(path)}
            self.processes.append(subprocess.Popen(command, cwd=home, stderr=log, env=environment))
        self.processes[-1].log = home / "log"
        return self.processes[-1]

    def add_workers(self, count, path=""):
        options = "--nthreads", "1", "--no-nanny", "--local-directory", "."
        workers = [self._start("worker", self.address, *options, path=path) for _ in range(count)]
        wait_until(lambda: all("Registered to" in worker.log.read_text() for worker in workers))
        return workers

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()
