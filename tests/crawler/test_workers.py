import itertools
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from crawler import Crashed, fan_out, local_executor
from tests.faults import add_up
from tests.web import wait_until


def test_the_item_that_crashes_or_hangs_is_found_and_the_rest_are_done():
    with local_executor(2) as executor:
        results = list(fan_out(executor, add_up, [[1, "crash", 2, 4], [8, 16], ["hang"]], timeout=2))
    assert sum(result for _, result in results if not isinstance(result, Crashed)) == 31
    assert sorted(batch for batch, result in results if isinstance(result, Crashed)) == [["crash"], ["hang"]]


def test_batches_are_drawn_as_needed_and_errors_come_home():
    drawn = itertools.count()
    with local_executor(1) as executor:
        assert next(fan_out(executor, sum, ([number] for number in drawn), timeout=60)) in [
            ([0], 0),
            ([1], 1),
        ]
        assert next(drawn) <= 3
        with pytest.raises(KeyError, match="as asked"):
            list(fan_out(executor, add_up, [["raise"]], timeout=60))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a worker first finishes its task")
def test_a_script_needs_no_main_guard_and_its_workers_die_with_it(tmp_path):
    script, note = tmp_path / "script.py", tmp_path / "pid"
    script.write_text(
        f"import sys, pathlib, crawler; sys.path.append({str(Path(__file__).parents[2])!r})\n"
        "from tests.faults import note_pid_and_hang as task\n"
        "list(crawler.fan_out(crawler.local_executor(1), task, [[pathlib.Path('pid')]], timeout=300))"
    )
    with subprocess.Popen([sys.executable, script], cwd=tmp_path) as driver:
        try:
            wait_until(lambda: note.exists() and note.read_text())
        finally:
            driver.kill()

    def gone():
        try:
            return psutil.Process(int(note.read_text())).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(gone)
