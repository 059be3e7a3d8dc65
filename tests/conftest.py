import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests import topical

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real corpora, dumps and pages, which are not part of the project."""
    if not os.environ.get("ODPKIT_DATA"):
        pytest.skip("ODPKIT_DATA is not set")
    return Path(os.environ["ODPKIT_DATA"])


@pytest.fixture(scope="session")
def odpkit():
    """Run the real command. With `fails=True` it must end in an error, and with no traceback."""

    def run(*arguments, fails=False, **options):
        command = [sys.executable, "-m", "odpkit", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        assert "Traceback" not in result.stderr, result.stderr
        assert (result.returncode != 0) == fails, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def topical_index(tmp_path_factory):
    """Of a knowledge base of three topics, which tests must not change."""
    return topical.knowledge_base(tmp_path_factory.mktemp("topical"))


@pytest.fixture(scope="session")
def kb(topical_index):
    return topical_index.folder.parents[1]


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["ODPKIT_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_is_heard():
    """A shell starts a background job with SIGINT ignored, and the commands under test would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
