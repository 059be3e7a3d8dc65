import os

import pytest

from classify import FeatureSettings
from classify.features.registry import feature_set
from crawler import MissingExtraError


@pytest.fixture(scope="session")
def linguistic_extra():
    """Skips without spaCy, its model or WordNet, except in CI, which must have them."""
    try:
        feature_set("tokens+senses-first", None, FeatureSettings())
    except MissingExtraError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))
