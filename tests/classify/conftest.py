import pytest

from tests import topical


@pytest.fixture(scope="session")
def kb(tmp_path_factory):
    """The folder of a knowledge base of three topics. Tests must not change it."""
    folder = tmp_path_factory.mktemp("topical")
    topical.knowledge_base(folder)
    return folder / "kb"
