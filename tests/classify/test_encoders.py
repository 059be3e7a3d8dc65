import pickle
import shutil

import numpy as np
import pytest

from classify import encode, load_encoder
from crawler import InputError

TEXTS = ["A dog barks at the postman", "", "The puppy is growling " * 400, "Interest rates rose \ud800"]


def test_a_text_has_one_vector_whatever_its_neighbours(minilm):
    together = encode(minilm, TEXTS)
    assert together == pytest.approx(np.vstack([encode(minilm, [each]) for each in TEXTS]), abs=1e-4)
    assert together.shape == (4, 384) and together[0] @ together[2] > together[0] @ together[3] + 0.2


def test_a_pickle_outlives_the_folder(minilm, tmp_path):
    (tmp_path / "model.onnx").write_bytes(minilm.network)
    (tmp_path / "tokenizer.json").write_text(minilm.tokenizer, "utf-8")
    stored = pickle.dumps(load_encoder(tmp_path))
    shutil.rmtree(tmp_path)
    assert encode(pickle.loads(stored), TEXTS[:1]) == pytest.approx(encode(minilm, TEXTS[:1]))


def test_what_is_no_encoder_is_named(tmp_path):
    class Flat:
        def encode(self, texts):
            return [1.0] * len(texts)

    with pytest.raises(InputError, match=r"no onnx/model\.onnx"):
        load_encoder(tmp_path)
    with pytest.raises(InputError, match="object with `encode`"):
        load_encoder(3)
    with pytest.raises(InputError, match="one vector"):
        encode(load_encoder(Flat()), TEXTS)
