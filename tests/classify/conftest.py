import pytest

from classify import load_encoder
from crawler import InputError


@pytest.fixture(scope="session")
def minilm():
    """A real sentence encoder, from the model hub or its cache."""
    try:
        return load_encoder("Xenova/all-MiniLM-L6-v2")
    except InputError as error:
        pytest.skip(str(error))
