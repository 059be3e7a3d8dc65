"""A Dask cluster as an executor, for the same driver and the same tasks as on one machine."""

import logging
import pickle
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from crawler import Executor, InputError, MissingExtraError, OdpkitError, WorkerGoneError, WorkerLostError

log = logging.getLogger(__name__)


_CONNECT_TIMEOUT = 5  # seconds, as are the rest
_FIRST_WORKER = 5
_POLL_EVERY = 0.5
# Sent as text: a worker without odpkit could not even unpickle a function of ours.
_VERSION = (
    "next((d.version for d in __import__('importlib.metadata').metadata.distributions(name='odpkit')), None)"
)


def dask_executor(address: str, *, patience: float = 120) -> Executor:
    """Connect to a Dask scheduler. Work stops with an error after `patience` seconds with no worker."""
    try:
        import distributed
    except ImportError:
        raise MissingExtraError(
            "--scheduler needs Dask; install it with `pip install 'odpkit[cluster]'`."
        ) from None
    try:
        connect: Any = distributed.Client
        client = connect(address, timeout=_CONNECT_TIMEOUT, set_as_default=False)
    except OSError, ValueError:
        raise InputError(
            f"No Dask scheduler answers at {address}; start one with `dask scheduler`, or check the address."
        ) from None
    executor = DaskExecutor(client, patience)
    try:
        executor.await_workers()
    except BaseException:
        executor.close()
        raise
    return executor


def _call(message: bytes) -> bytes:
    """Tasks travel as bytes, so that Dask neither searches nor hashes their contents."""
    task, argument = pickle.loads(message)
    return pickle.dumps(task(argument), pickle.HIGHEST_PROTOCOL)


class DaskExecutor(Executor):
    """Every task is tied to its worker, so that Dask can never run it again somewhere else."""

    remote = True

    def __init__(self, client: Any, patience: float) -> None:
        super().__init__()
        self._client, self._patience = client, patience
        self._present: list[str] = []
        self._compatible: dict[str, bool] = {}
        self._hung: dict[str, Any] = {}  # workers that have overrun, with the task
        self._last_seen = time.monotonic()
        self._closing = threading.Event()
        self._poller = threading.Thread(target=self._poll_workers, daemon=True)

    def await_workers(self) -> None:
        deadline = time.monotonic() + _FIRST_WORKER
        while not (workers := list(self._client.nthreads())):
            if time.monotonic() > deadline:
                address = self._client.scheduler.address
                raise InputError(f"The cluster has no workers; start some with `dask worker {address}`.")
            time.sleep(0.1)
        if problems := self._check_versions(workers):
            raise InputError(problems[0])
        self._poller.start()

    def _check_versions(self, workers: list[str]) -> list[str]:
        """Check the version of each new worker; return what is wrong with those that differ."""
        problems = []
        if new := [each for each in workers if each not in self._compatible]:
            ours = version("odpkit")
            for worker, theirs in self._client.run(
                eval, _VERSION, {}, workers=new, on_error="ignore"
            ).items():
                self._compatible[worker] = theirs == ours
                if theirs != ours:
                    has = f"odpkit {theirs}" if theirs else "no odpkit"
                    problems.append(f"The worker {worker} has {has}; install version {ours} there, as here.")
        self._present = [each for each in workers if self._compatible.get(each)]
        return problems

    def _poll_workers(self) -> None:
        while not self._closing.wait(_POLL_EVERY):
            try:
                for problem in self._check_versions(list(self._client.nthreads())):
                    log.warning("%s Until then it gets no work.", problem)
            except Exception:  # Dask has many ways to say that the scheduler is gone
                self._present = []

    def workers(self) -> Sequence[str]:
        self._hung = {worker: task for worker, task in self._hung.items() if not task.done()}
        if able := [each for each in self._present if each not in self._hung]:
            self._last_seen = time.monotonic()
        elif self._client.status == "closed":
            raise OdpkitError("The Dask scheduler is gone; start it, then run the same command again.")
        elif time.monotonic() > self._last_seen + self._patience:
            raise OdpkitError(
                "The cluster has lost all its workers; start some, then run the same command again."
            )
        return able

    def run[T, R](self, worker: str, task: Callable[[T], R], argument: T, timeout: float) -> R:
        if worker not in self._present or worker in self._hung or self._client.status != "running":
            raise WorkerGoneError("it has left the cluster")
        message, key = pickle.dumps((task, argument), pickle.HIGHEST_PROTOCOL), f"odpkit-{uuid.uuid4().hex}"
        future = self._client.submit(_call, message, key=key, workers=[worker], allow_other_workers=False)
        ended, deadline = threading.Event(), time.monotonic() + timeout
        future.add_done_callback(lambda _: ended.set())
        while not ended.wait(_POLL_EVERY):
            if worker not in self._present or self._closing.is_set():
                future.cancel()
                raise WorkerLostError("it died or left")
            if time.monotonic() > deadline:
                self._restart(worker, future)
                raise WorkerLostError(f"it took over {timeout:g} s")
        result: R = pickle.loads(self._result(future))
        return result

    def _result(self, future: Any) -> Any:
        from distributed import KilledWorker

        if future.status == "error" and not isinstance(error := future.exception(), KilledWorker):
            raise error
        try:
            return future.result(timeout=60)
        except Exception as error:  # the worker, or the scheduler, went between the work and its delivery
            raise WorkerLostError("it died or left") from error

    def _restart(self, worker: str, future: Any) -> None:
        """A hung worker gets no more work; its nanny, if it has one, replaces it."""
        self._hung = {**self._hung, worker: future}

        def ask_nanny() -> None:
            with suppress(Exception):
                self._client.restart_workers([worker], timeout=10, raise_for_error=False)

        threading.Thread(target=ask_nanny, daemon=True).start()

    def close(self) -> None:
        self._closing.set()
        super().close()
        self._client.close()
