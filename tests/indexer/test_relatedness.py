import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer import relate
from tests.topical import TOPICS

texts = st.lists(st.sampled_from([*" ".join(TOPICS.values()).split(), "the", "xyzzy"]), max_size=6).map(
    " ".join
)


@given(texts, texts)
def test_relatedness_is_a_symmetric_cosine_made_of_its_shared_concepts(topical_index, a, b):
    found = relate(topical_index, a, b)
    assert found == relate(topical_index, b, a)
    assert 0 <= found.score <= 1
    assert sum(each.score for each in found.shared) == pytest.approx(found.score, abs=1e-5)
    assert relate(topical_index, a, a).score == (topical_index.match([a]).nnz > 0)


def test_texts_with_no_word_in_common_are_related_through_a_concept(odpkit, kb):
    near, far = (
        json.loads(odpkit("relate", kb, "copper", word, "--json").stdout) for word in ("ore", "canoe")
    )
    assert near["score"] > 0.9 and near["shared"][0]["concept"] == "Top/Business/Mining"
    assert far == {"score": 0, "shared": []}
