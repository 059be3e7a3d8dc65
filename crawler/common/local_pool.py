"""Worker processes on this machine.

The standard pools do not serve here: they import the caller's script again, lose every task when one
worker crashes, cannot end a task that hangs, and outlive a driver that is killed.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from .errors import InputError
from .executor import Executor, WorkerGoneError, WorkerLostError

_START = "import sys; sys.path[:] = sys.argv[1:]; from crawler.common.local_pool import serve; serve()"
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def local_executor(workers: int | None = None) -> Executor:
    """A pool of processes, by default one for each core. Each starts with its first task."""
    if workers is None:
        workers = os.process_cpu_count() or 1
    if workers < 1:
        raise InputError(f"--workers must be at least 1, not {workers}.")
    return LocalExecutor(workers)


class LocalExecutor(Executor):
    def __init__(self, workers: int) -> None:
        super().__init__()
        self._names = [f"worker {number + 1}" for number in range(workers)]
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._starting = threading.Lock()
        self._closed = False

    def workers(self) -> Sequence[str]:
        return self._names

    def run[T, R](self, worker: str, task: Callable[[T], R], argument: T, timeout: float) -> R:
        message = pickle.dumps((task, argument), pickle.HIGHEST_PROTOCOL)
        process = self._process(worker)
        assert process.stdin and process.stdout
        watchdog = threading.Timer(timeout, process.kill)
        watchdog.start()
        try:
            pickle.dump(message, process.stdin)
            process.stdin.flush()
            result: R
            result, error = pickle.load(process.stdout)
        except EOFError, OSError, pickle.UnpicklingError:
            _end(process)
            fate = f"took over {timeout:g} s" if watchdog.finished.is_set() else "crashed"
            raise WorkerLostError(f"the worker {fate}") from None
        finally:
            watchdog.cancel()
        if error:
            raise error
        return result

    def _process(self, worker: str) -> subprocess.Popen[bytes]:
        with self._starting:
            if self._closed:
                raise WorkerGoneError("the pool is closed")
            if worker in self._processes and self._processes[worker].poll() is not None:
                _end(self._processes.pop(worker))
            if worker not in self._processes:
                self._processes[worker] = subprocess.Popen(
                    [sys.executable, "-c", _START, *map(str, sys.path)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env={**_ONE_THREAD, **os.environ},
                    start_new_session=True,  # Ctrl-C is for the driver alone
                )
            return self._processes[worker]

    def close(self) -> None:
        with self._starting:
            self._closed = True
        for process in self._processes.values():
            process.kill()
        super().close()
        for process in self._processes.values():
            _end(process)


def _end(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), process:  # leaving the block closes the pipes and waits
        process.kill()


def serve() -> None:
    """A worker's life: read a task, write its result, until the driver's end of the pipe closes."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(1, 9)  # PR_SET_PDEATHSIG, SIGKILL: die with the driver even in mid-task
    gc.set_threshold(50_000, 10, 10)  # tasks make many small objects, and few cycles
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a task prints must not end up among the results
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            results.write(_answer(pickle.load(sys.stdin.buffer)))
            results.flush()
    os._exit(0)


def _answer(message: bytes) -> bytes:
    reply: tuple[Any, Exception | None]
    try:
        task, argument = pickle.loads(message)
        reply = task(argument), None
    except Exception as error:
        error.add_note("In the worker:\n" + traceback.format_exc())
        reply = None, error
    return pickle.dumps(reply, pickle.HIGHEST_PROTOCOL)
